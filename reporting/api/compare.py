"""`compare`: a baseline against one or more candidates, from results or from files."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from layout_report.metrics.comparison.thresholds import MAX_DROP, MIN_CHANGE, Thresholds
from layout_report.metrics.settings import ALL_METRICS, Settings
from layout_report.reporting.api.comparison import Comparison
from layout_report.reporting.api.evaluate import paths_among
from layout_report.reporting.api.min_scores import with_known_classes
from layout_report.reporting.api.result import Result
from layout_report.reporting.comparison.candidates import review_candidates
from layout_report.reporting.comparison.review import checked_thresholds
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.load import load_many
from layout_report.reporting.options import InputOptions
from layout_report.reporting.report import Report


def compare(
    baseline: Result, *candidates: Result, min_change: float = MIN_CHANGE, max_drop: float = MAX_DROP
) -> Comparison:
    """Say whether each candidate is worse or better than `baseline`, where, and why.

    Each is a result of `evaluate`, with the same truth and settings; `InputError` is raised otherwise. A drop of
    `max_drop` in F1, or twice that in mAP, COTe, `intact`, `order` or `read`, always counts. A smaller one, of at least
    `min_change`, counts where losses outweigh gains beyond chance.
    """
    results = (baseline, *candidates)
    if not all(isinstance(result, Result) for result in results):
        raise InputError("compare takes results of evaluate: compare(evaluate(truth, old), evaluate(truth, new)).")
    files = tuple(path for result in results for path in result._input_files)
    thresholds = checked_thresholds(min_change, max_drop)
    return Comparison(review_candidates([result.report for result in results], thresholds, files))


def compare_files(
    truth: Any,
    baseline: Any,
    candidates: Sequence[Any],
    options: InputOptions,
    settings: Settings,
    date: datetime.date,
    thresholds: Thresholds,
) -> Comparison:
    """The same from inputs, reading the truth once."""
    models = load_many(truth, [baseline, *candidates], options)
    settings = replace(with_known_classes(settings, models), metrics=ALL_METRICS)
    settings = replace(settings, protocol=models[0].protocol, iou_type=models[0].iou_type)
    files = paths_among(truth, baseline, *candidates, options.classes, options.class_map, options.train)
    return Comparison(review_candidates([Report(inputs, settings, date) for inputs in models], thresholds, files))
