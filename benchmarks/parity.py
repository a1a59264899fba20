"""The largest difference from pycocotools, docling and mote_error, on each shape of benchmark. Fails above 1e-9."""

import json
import sys
from pathlib import Path

import numpy as np
from harness import Bench, run, sides, table_head, table_row
from numpy.typing import ArrayLike

import layout_report

SHAPES = {"report": 5000, "raw": 1000, "newspaper": 40}
TOLERANCE = 1e-9


def gap(ours: ArrayLike, theirs: ArrayLike) -> float:
    """Absolute for rates, and relative for pixel counts. NaN, which fails, if one side alone is undefined."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    differences = np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1)
    return float(np.where(np.isnan(ours) & (theirs == -1), 0, differences).max())


def compare_shape(bench: Bench, folder: Path) -> list[float]:
    result = layout_report.evaluate(*sides(folder))
    coco, docling, mote = (bench.peer(name, folder).printed for name in ("pycocotools", "docling", "mote"))
    pages, keys = result.pages.set_index("page"), ["cote", "coverage", "overlap", "trespass", "excess"]
    return [
        gap([*result.benchmark["coco"], *result.classes["ap"]], [*coco["stats"], *coco["ap"].values()]),
        gap(result.confusion().loc[docling["labels"], docling["labels"]], docling["confusion"]),
        gap(pages.loc[list(mote["pages"]), keys], [[page[key] for key in keys] for page in mote["pages"].values()]),
    ]


def compare_class_cote(bench: Bench) -> float:
    """mote_error's class matrices come from rasters, so the boxes are first rounded to whole pixels."""
    files = sides(bench.inputs(60))
    truth, predictions = (json.loads(path.read_text()) for path in files)
    for box in [*truth["annotations"], *predictions]:
        box["bbox"] = [round(value) for value in box["bbox"]]
    for path, content in zip(files, (truth, predictions), strict=True):
        path.write_text(json.dumps(content))
    theirs = run(bench.peer_program("python"), Path(__file__).with_name("mote_by_class.py"), *files).printed
    ours = layout_report.evaluate(*files).report.diagnosis.class_cote
    del theirs["seconds"]
    return max(gap(np.nan_to_num(getattr(ours, key)).T, values) for key, values in theirs.items())


def main() -> None:
    bench, gaps = Bench(__doc__), []
    table_head("Shape", "Pages", "pycocotools", "docling", "mote_error")
    for shape, pages in SHAPES.items():
        gaps += compare_shape(bench, bench.inputs(pages, shape))
        table_row(shape, f"{pages:,}", *(f"{value:.0e}" for value in gaps[-3:]))
    gaps.append(compare_class_cote(bench))
    table_row("report, COTe by class", 60, "", "", f"{gaps[-1]:.0e}")
    sys.exit(0 if all(value <= TOLERANCE for value in gaps) else "Some figures differ.")


if __name__ == "__main__":
    main()
