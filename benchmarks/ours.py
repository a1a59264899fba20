"""Does one job with layout-report, and prints its time as JSON. `time_ours` starts this in a fresh process.

The package loads its parts on first use. Those that a job needs are imported here before its clock starts.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Stopwatch, preload, sides
from training_batches import training_batches

from layout_report import Evaluator, evaluate
from layout_report.reporting.inputs import loading

Figures = dict[str, float]


def scoring(folder: Path, watch: Stopwatch, **options: Any) -> Figures:
    """From files to numbers: by default, those that the peers give too."""
    with watch:
        evaluate(*sides(folder), **{"metrics": ("ap", "pixel", "cote"), **options})
    return {}


def batches(folder: Path, watch: Stopwatch) -> Figures:
    classes, given = training_batches(folder)
    with watch:
        evaluator = Evaluator(classes, metrics=["ap"])
        for predictions, targets in given:
            evaluator.update(predictions, targets)
        return {"map": evaluator.compute().benchmark["map"]}


def search(folder: Path, watch: Stopwatch) -> Figures:
    """The part of scoring that looks for the right reading of the boxes and of the class ids."""

    def watched(step: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            with watch:
                return step(*arguments, **keywords)

        return call

    loading.find_readings = watched(loading.find_readings)
    loading.with_fitting_class_ids = watched(loading.with_fitting_class_ids)
    whole = Stopwatch()
    scoring(folder, whole)
    return {"scoring_seconds": whole.seconds}


def diagnosis(folder: Path, watch: Stopwatch) -> Figures:
    preload("numpy.random")
    report = evaluate(*sides(folder)).report
    found = report.diagnosis
    with watch:
        _ = report.findings, found.box_confusion, found.class_cote, found.fixes, found.intervals
    return {}


def views(folder: Path, watch: Stopwatch) -> Figures:
    """A view of every page, with its image."""
    from layout_report.reporting.progress import silent
    from layout_report.reporting.render.html.page_files import write_page_files
    from layout_report.reporting.tables import view_paths
    from layout_report.reporting.views.model.pages import page_set

    preload("layout_report.reporting.images.prepare", "layout_report.templates")
    report = evaluate(*sides(folder)).report
    with tempfile.TemporaryDirectory(dir=folder.parent) as output, watch:
        pages = page_set(report, view_paths(report.dataset.pages, report.page_order))
        write_page_files(pages, report.name, Path(output), silent)
    return {}


def writing(folder: Path, watch: Stopwatch, kind: str, **options: Any) -> Figures:
    """One kind of output. Loading the writer's own libraries counts, since only those who use it pay for that."""
    result = evaluate(*sides(folder), **options)
    result.write(folder / "output", formats="json")  # so that the diagnosis is not in the writer's time
    with watch:
        result.write(folder / "output", formats=kind, pages="none")
    return {}


JOBS = {job.__name__: job for job in (scoring, batches, search, diagnosis, views, writing)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("folder", type=Path, help="one that generator.py wrote")
    parser.add_argument("keywords", type=json.loads, nargs="?", default={}, help="the job's, as a JSON object")
    options = parser.parse_args()
    preload("layout_report.reporting.readers.coco", "numpy.ma")
    watch = Stopwatch()
    figures = JOBS[options.job](options.folder, watch, **options.keywords)
    watch.print_with(figures)


if __name__ == "__main__":
    main()
