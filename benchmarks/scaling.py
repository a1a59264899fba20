"""Times every command, the API and each writer on small, large and awkward inputs."""

import json
import random
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from harness import COMMAND, Bench, Run, run, sides, table_head, table_row, time_ours

import layout_report.sample_data

Box = dict[str, Any]
HUGE = 500_000  # pages. It takes twenty minutes and 10 GB of disk, so it runs only with --pages 500000
_WEEKS = """
import datetime, json, random, sys, layout_report
truth, boxes = (json.load(open(path)) for path in sys.argv[1:3])
for week in range(52):
    random.seed(week)
    date = datetime.date(2026, 1, 5) + datetime.timedelta(weeks=week)
    found = [box for box in boxes if random.random() > 0.01]
    for label, begins in enumerate(map(int, sys.argv[4:]), 1):  # from that week, half of a class's boxes are missed
        found = [box for box in found if week < begins or box["category_id"] != label or random.random() < 0.5]
    layout_report.evaluate(truth, found, name="model", history=sys.argv[3], date=date)
"""


def derived(source: Path, name: str, change: Callable[[Box], Box], classes: int = 0) -> Path:
    folder = source.with_name(name)
    folder.mkdir()
    for file in ("truth.json", "model_a.json", "model_b.json"):
        content = json.loads((source / file).read_text())
        if file == "truth.json":
            content["annotations"] = [change(box) for box in content["annotations"]]
            content["categories"] = [{"id": n, "name": f"class {n}"} for n in range(classes)] or content["categories"]
        (folder / file).write_text(json.dumps(content if file == "truth.json" else [change(box) for box in content]))
    return folder


def as_polygon(box: Box) -> Box:
    """A paragraph on a slightly skewed scan, with a short last line."""
    x, y, w, h = box["bbox"]
    lean, line = min(w / 4, h / 50), h * 0.8
    ring = [x + lean, y, x + w, y, x + w - lean, y + line, x + w / 2, y + line, x + w / 2, y + h, x, y + h]
    return box | {"segmentation": [ring]}


def in_70_classes(box: Box) -> Box:
    return box | {"category_id": (box["category_id"] + 11 * box["image_id"]) % 70}


def crowded_page(folder: Path, largest: int, rng: random.Random) -> Path:
    """One page with 5,000 randomly placed regions, and a prediction near each."""
    regions = [
        [rng.uniform(0, 4000 - largest), rng.uniform(0, 6000 - largest), *(rng.uniform(10, largest) for _ in "wh")]
        for _ in range(5000)
    ]
    boxes = [{"id": n, "image_id": 1, "category_id": n % 11, "bbox": box} for n, box in enumerate(regions)]
    images = [{"id": 1, "file_name": "crowded.png", "width": 4000, "height": 6000}]
    categories = [{"id": n, "name": f"class {n}"} for n in range(11)]
    folder.mkdir()
    (folder / "truth.json").write_text(json.dumps({"images": images, "categories": categories, "annotations": boxes}))
    for model in ("model_a", "model_b"):
        found = [box | {"bbox": [v + rng.uniform(0, 6) for v in box["bbox"]], "score": rng.random()} for box in boxes]
        (folder / f"{model}.json").write_text(json.dumps(found))
    return folder


def shown(timed: Run) -> str:
    return f"{timed.seconds:.2f} s, {timed.megabytes:.0f} MB"


def measure(name: str, folder: Path, **options: Any) -> None:
    flags = [part for key, value in options.items() for part in (f"--{key.replace('_', '-')}", value)]
    output, repeat = folder / "output", 1 if sides(folder)[1].stat().st_size > 2e7 else 2
    writers = [time_ours("writing", folder, kind=kind, **options).seconds for kind in ("json", "xlsx", "html")]
    table_row(
        name,
        shown(time_ours("scoring", folder, repeat, **options)),
        f"{run(*COMMAND, 'check', *sides(folder), repeat=repeat).seconds:.2f} s",
        shown(run(*COMMAND, "evaluate", *sides(folder), "--pages", 100, "-o", output, *flags, repeat=repeat)),
        " / ".join(f"{seconds:.2f}" for seconds in writers),
        shown(run(*COMMAND, "compare", *sides(folder), folder / "model_b.json", "-o", output, *flags, repeat=repeat)),
    )
    shutil.rmtree(output)


def main() -> None:
    bench = Bench(__doc__, needs_peers=False)
    pages, newspaper_pages = bench.capped(5000), bench.capped(500)
    rng, usual = random.Random(bench.options.seed), bench.inputs(pages)
    table_head("Input", "API", "`check`", "`evaluate --pages 100`", "JSON / xlsx / HTML (s)", "`compare`")
    for size in sorted({bench.capped(size) for size in (1, 50, 5000, 8086, 80863)}):
        measure(f"report, {size:,} page{'s' * (size > 1)}", bench.inputs(size))
    if bench.options.pages == HUGE:
        measure(f"report, {HUGE:,} pages", bench.inputs(HUGE))
    measure(f"raw, {pages:,} pages", bench.inputs(pages, "raw"))
    measure("raw, `--min-score 0`", bench.inputs(pages, "raw"), min_score=0)
    measure(f"newspaper, {newspaper_pages:,} pages", bench.inputs(newspaper_pages, "newspaper"))
    # In another process, because a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        polygons = pool.submit(derived, usual, "polygons", as_polygon).result()
        many_classes = pool.submit(derived, usual, "classes", in_70_classes, 70).result()
    measure(f"polygons, {pages:,} pages", polygons, shapes="polygon")
    measure(f"70 classes, {pages:,} pages", many_classes)
    for largest in (150, 1000):
        measure(
            f"1 page, 5,000 boxes of up to {largest:,} px", crowded_page(bench.scratch / f"page{largest}", largest, rng)
        )

    history, output = bench.scratch / "history", bench.scratch / "output"
    run(sys.executable, "-c", _WEEKS, *sides(usual), history)
    regressed = bench.scratch / "regressed"
    run(sys.executable, "-c", _WEEKS, *sides(usual), regressed, 5, 20, 30, 40)
    table_head("Command", "Time and memory")
    for name, arguments in {
        "`--help`": ["--help"],
        "`evaluate` on the demo's pages": ["evaluate", *sides(layout_report.sample_data.FOLDER), "-o", output],
        "`demo`": ["demo", "-o", output],
        f"`evaluate` on {pages:,} pages, a view for each": ["evaluate", *sides(usual), "-o", output],
        f"`weekly` over 52 runs of {pages:,} pages": ["weekly", history, "-o", output],
        "The same, with four regressions open": ["weekly", regressed, "-o", output],
    }.items():
        table_row(name, shown(run(*COMMAND, *arguments, repeat=3)))
    print(f"\nThe largest stored run has {max(path.stat().st_size for path in history.rglob('*')) / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
