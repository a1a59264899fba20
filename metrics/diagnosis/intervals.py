"""95% intervals for the benchmark's COTe, F1 and pixel F1."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, mean_of_defined, ratio
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.resampling import Resampling, interval


@dataclass(frozen=True)
class Intervals:
    unit: str  # what was resampled: "documents", or "pages" where there are fewer than ten documents
    bounds: dict[str, tuple[float, float]]  # by figure; NaN where it is undefined, or there is a single page


def find_intervals(evaluation: Evaluation) -> Intervals:
    resampling = Resampling.of(evaluation.dataset.pages)
    bounds = dict.fromkeys(("cote", "f1", "pixel_f1"), (np.nan, np.nan))
    if resampling.lots > 1:
        bounds["cote"] = interval(resampling.means(evaluation.page_cote["cote"]))
        if evaluation.dataset.shares_classes:
            counts = evaluation.page_box_counts
            bounds["f1"] = interval(BoxCounts(*map(resampling.sums, (counts.hits, counts.false, counts.truth))).f1)
            bounds["pixel_f1"] = interval(resampled_pixel_f1(evaluation, resampling))
    return Intervals(resampling.unit, bounds)


def resampled_pixel_f1(evaluation: Evaluation, resampling: Resampling) -> Floats:
    lot, label, diagonal, both_sums = evaluation.pixels.regrouped(resampling.lot).class_totals()
    by_lot = np.zeros((2, resampling.lots, len(evaluation.dataset.classes)))
    by_lot[:, lot, label] = 2 * diagonal, both_sums
    return mean_of_defined(ratio(*(resampling.draws @ by_lot)), axis=1)
