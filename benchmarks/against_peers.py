"""Times layout-report beside its peers, on 5,000 pages, in one run."""

import sys

from harness import COMMAND, Bench, Run, run, sides, table_head, table_row, time_api

PAGES, OVERLAID_PAGES, VIEWED_PAGES, REPEAT = 5000, 20, 1000, 5
_AFTER_SCORING = """
import json, sys, time, layout_report
report = layout_report.evaluate(*sys.argv[1:3]).report
{prepare}
start = time.perf_counter()
{work}
print(json.dumps({{"seconds": time.perf_counter() - start}}))
"""
_DIAGNOSIS = _AFTER_SCORING.format(
    prepare="", work="d = report.diagnosis; report.findings, d.box_confusion, d.class_cote, d.fixes, d.intervals"
)
_VIEWS = _AFTER_SCORING.format(
    prepare="""
import pathlib, tempfile
from layout_report.progress import silent
from layout_report.tables import view_paths
from layout_report.writers.html.page_files import write_page_views
folder = pathlib.Path(tempfile.mkdtemp(dir=sys.argv[3]))""",
    work="write_page_views(report, folder, view_paths(report.dataset.pages, report.page_order), silent)",
)


def row(work: str, ours: Run, peer: str, seconds: float, target: float) -> None:
    ratio = seconds / ours.seconds
    verdict = f"{target:g}×" + ("" if ratio >= target else " (missed)")
    table_row(
        work, f"{ours.seconds:.3g} s", f"{ours.megabytes:.0f} MB", peer, f"{seconds:.3g} s", f"{ratio:.1f}×", verdict
    )


def main() -> None:
    bench = Bench(__doc__)
    folder, output = bench.inputs(PAGES), bench.scratch / "output"
    coco, docling, mote = (bench.peer(name, folder).seconds for name in ("pycocotools", "docling", "mote"))
    together = coco + docling + mote
    table_head("Work", "Time", "Memory", "Peer", "Its time", "Ratio", "Target")
    ap = time_api(folder, REPEAT, metrics=["ap"])
    row('`metrics=["ap"]`', ap, "pycocotools", coco, 30)
    row('`metrics=["ap"]`', ap, "hotcoco", bench.peer("hotcoco", folder, repeat=REPEAT).seconds, 1)
    row('`metrics=["pixel"]`', time_api(folder, REPEAT, metrics=["pixel"]), "docling", docling, 100)
    row('`metrics=["cote"]`', time_api(folder, REPEAT, metrics=["cote"]), "mote_error", mote, 15)
    row("All three metrics", time_api(folder, REPEAT), "all three", together, 50)
    diagnosis = run(sys.executable, "-c", _DIAGNOSIS, *sides(folder), repeat=REPEAT)
    row("Causes, findings, fixes and intervals", diagnosis, "all three", together, 50)
    whole = run(*COMMAND, "evaluate", *sides(folder), "--pages", "none", "-o", output, repeat=REPEAT)
    row("The `evaluate --pages none` command", whole, "all three", together, 15)

    few, many = (bench.inputs(pages, images=True) for pages in (OVERLAID_PAGES, VIEWED_PAGES))
    overlays = bench.peer("mote-overlay", few, "--images", few / "images", "--out", bench.scratch / "overlays")
    views = run(sys.executable, "-c", _VIEWS, *sides(many), bench.scratch, repeat=REPEAT)
    a_view = Run(views.seconds / VIEWED_PAGES, views.megabytes)
    row("One page's view, with its image", a_view, "mote_error", overlays.seconds / OVERLAID_PAGES, 150)

    truth, baseline, candidate = (*sides(folder), folder / "model_b.json")
    theirs = run(
        bench.peer_program("coco"),
        "compare",
        "--gt",
        truth,
        "--dt-a",
        baseline,
        "--dt-b",
        candidate,
        "--bootstrap",
        1000,
    )
    ours = run(*COMMAND, "compare", truth, baseline, candidate, "-o", output, repeat=REPEAT)
    row("The `compare` command", ours, "hotcoco", theirs.seconds, 4)


if __name__ == "__main__":
    main()
