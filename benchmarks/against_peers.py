"""Times layout-report beside its peers, on 5,000 pages, in one run."""

import sys
import sysconfig
from pathlib import Path

from harness import COMMAND, Bench, Run, run, sides, table_head, table_row, time_ours, time_peer

PAGES, PICTURED_PAGES, VIEWED_PAGES, REPEAT = 5000, 20, 1000, 5
MOST_SEARCH_SHARE, MOST_WITH_VIEWS = 0.1, 1.3
FAST_PEERS = ("hotcoco", "ultrafast-pycocotools")
HOTCOCO_COMMAND = Path(sysconfig.get_path("scripts")) / "coco"


def row(work: str, ours: Run, beside: str, seconds: float, ratio: str, target: str, is_met: bool) -> None:
    verdict = target if is_met else f"{target} (missed)"
    table_row(work, f"{ours.seconds:.3g} s", f"{ours.megabytes:.0f} MB", beside, f"{seconds:.3g} s", ratio, verdict)


def peer_row(work: str, ours: Run, peer: str, seconds: float, target: float) -> None:
    ratio = seconds / ours.seconds
    row(work, ours, peer, seconds, f"{ratio:.1f}×", f"{target:g}×", ratio >= target)


def fastest_peer_row(work: str, ours: Run, folder: Path, target: float, job: str = "") -> None:
    runs = {peer: time_peer(peer + job, folder, REPEAT) for peer in FAST_PEERS}
    if any(abs(each.printed.get("map", 0) - ours.printed.get("map", 0)) > 1e-9 for each in runs.values()):
        sys.exit(f"{work}: the peers' mAP is not ours.")
    fastest = min(runs, key=lambda peer: runs[peer].seconds)
    peer_row(work, ours, fastest, runs[fastest].seconds, target)


def search_row(folder: Path) -> None:
    search = time_ours("search", folder, REPEAT)
    scoring = search.printed["scoring_seconds"]
    share, target = search.seconds / scoring, f"at most {MOST_SEARCH_SHARE:.0%}"
    work = "The search for the right reading"
    row(work, search, "our scoring, which includes it", scoring, f"{share:.1%}", target, share <= MOST_SEARCH_SHARE)


def scoring_rows(folder: Path, output: Path) -> None:
    coco, docling, mote = (time_peer(name, folder).seconds for name in ("pycocotools", "docling", "mote"))
    together = coco + docling + mote
    ap, pixel, cote = (time_ours("scoring", folder, REPEAT, metrics=[name]) for name in ("ap", "pixel", "cote"))
    peer_row('`metrics=["ap"]`', ap, "pycocotools", coco, 30)
    fastest_peer_row('`metrics=["ap"]`', ap, folder, 1)
    peer_row('`metrics=["pixel"]`', pixel, "docling", docling, 100)
    peer_row('`metrics=["cote"]`', cote, "mote_error", mote, 15)
    peer_row("All three metrics", time_ours("scoring", folder, REPEAT), "all three", together, 50)
    search_row(folder)
    peer_row("Causes, findings, fixes and intervals", time_ours("diagnosis", folder, REPEAT), "all three", together, 50)
    whole = run(*COMMAND, "evaluate", *sides(folder), "--pages", "none", "-o", output, repeat=REPEAT)
    peer_row("The `evaluate --pages none` command", whole, "all three", together, 35)
    viewed = run(*COMMAND, "evaluate", *sides(folder), "-o", output, repeat=REPEAT)
    times, target = viewed.seconds / whole.seconds, f"at most {MOST_WITH_VIEWS}"
    work = "The same, with a view of every page"
    row(work, viewed, "the row above", whole.seconds, f"{times:.2f} times", target, times <= MOST_WITH_VIEWS)


def training_rows(bench: Bench, pages: int) -> None:
    raw = bench.inputs(pages, "raw")
    fastest_peer_row('`metrics=["ap"]` on raw', time_ours("scoring", raw, REPEAT, metrics=["ap"]), raw, 0.75)
    for shape in ("report", "raw"):
        folder = bench.inputs(pages, shape)
        ours = time_ours("batches", folder, REPEAT)
        fastest_peer_row(f"`Evaluator` on {shape}, in batches of 16", ours, folder, 2, "-batches")


def mask_rows(bench: Bench, pages: int) -> None:
    for shape, results in (("polygons", "polygons"), ("rle", "RLE")):
        folder = bench.inputs(pages, shape)
        ours = time_ours("scoring", folder, REPEAT, metrics=["ap"], iou_type="segm")
        peer_row(
            f"Mask AP, results as {results}", ours, "pycocotools", time_peer("pycocotools-masks", folder).seconds, 20
        )


def view_row(bench: Bench) -> None:
    pictured, viewed = bench.capped(PICTURED_PAGES), bench.capped(VIEWED_PAGES)
    pictures = time_peer("mote-pictures", bench.inputs(pictured, images=True))
    views = time_ours("views", bench.inputs(viewed, images=True), REPEAT)
    a_view = Run(views.seconds / viewed, views.megabytes)
    peer_row("One page's view, with its image", a_view, "mote_error", pictures.seconds / pictured, 150)


def compare_row(folder: Path, output: Path) -> None:
    truth, baseline, candidate = (*sides(folder), folder / "model_b.json")
    theirs = run(HOTCOCO_COMMAND, "compare", "--gt", truth, "--dt-a", baseline, "--dt-b", candidate, "--bootstrap=1000")
    ours = run(*COMMAND, "compare", truth, baseline, candidate, "-o", output, repeat=REPEAT)
    peer_row("The `compare` command", ours, "hotcoco", theirs.seconds, 10)


def main() -> None:
    bench = Bench(__doc__)
    pages = bench.capped(PAGES)
    folder, output = bench.inputs(pages), bench.scratch / "output"
    table_head(f"Work, on {pages:,} pages", "Time", "Memory", "Peer", "Its time", "Ratio", "Target")
    scoring_rows(folder, output)
    training_rows(bench, pages)
    mask_rows(bench, pages)
    view_row(bench)
    compare_row(folder, output)


if __name__ == "__main__":
    main()
