"""Each page's COTe and box counts at every score threshold, from one pass over the cells."""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, mean_of_defined, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.detection import Detection
from layout_report.metrics.diagnosis.cote_change import Stock
from layout_report.metrics.evaluation import Evaluation


@dataclass(frozen=True)
class ThresholdSweep:
    """Arrays of (pages, thresholds)."""

    thresholds: Floats
    cote: Floats
    hits: Floats
    false: Floats
    truth: Floats  # per page

    def mean_cote(self, pages: Bools) -> Floats:
        return mean_of_defined(self.cote[pages], axis=0)

    def counts(self, pages: Bools) -> BoxCounts:
        return BoxCounts(self.hits[pages].sum(axis=0), self.false[pages].sum(axis=0), self.truth[pages].sum())


def thresholds_to_try(min_score: float) -> Floats:
    return np.union1d(np.arange(1, 20) / 20, [min_score])


def sweep_thresholds(evaluation: Evaluation, stock: Stock, thresholds: Floats) -> ThresholdSweep:
    """`stock` has every prediction that reaches the lowest threshold."""
    predictions, units, matches = evaluation.dataset.predictions, evaluation.units, evaluation.detection.matches
    steps, pages = len(thresholds) + 1, len(units.area)
    passed = np.searchsorted(thresholds, predictions.score, "right")

    def at_each_threshold(by_step: Floats) -> Floats:
        return np.cumsum(by_step.reshape(pages, steps)[:, :0:-1], axis=1)[:, ::-1]

    def total(per_prediction: Floats | Bools) -> Floats:
        return at_each_threshold(sum_by(predictions.page * steps + passed, per_prediction, pages * steps))

    def covered_by_step(cells: Cells) -> tuple[int, Floats]:
        on_unit = cells.depth((cells.source == 0).astype(np.int64))
        strongest = cells.paint(np.maximum, cells.source.astype(np.int8), 0)
        return cells.page[0] * steps, sum_by((cells.page - cells.page[0]) * steps + strongest, cells.area * on_unit, 0)

    sides = [
        replace(units.pieces, source=np.zeros(len(units.pieces), np.int64)),
        replace(stock.shapes, source=passed[stock.shapes.source]),
    ]
    covered = np.zeros(pages * steps)
    for first, area in map_cells(sides, covered_by_step):
        covered[first : first + len(area)] += area
    cote = ratio(2 * at_each_threshold(covered) - total(stock.price), units.area[:, None])
    counts = evaluation.page_box_counts
    return ThresholdSweep(thresholds, cote, total(matches.is_hit()), total(matches.is_false()), counts.truth)


def map50_above(detection: Detection, thresholds: Floats) -> Floats:
    """The benchmark's `map50` if the predictions below each threshold were deleted."""
    curves, matches, condition = detection.curves(), detection.matches, 1 << detection.ap_conditions[0]
    score = detection.dataset.predictions.score[curves.prediction]
    hit, ignored = (mask[curves.prediction] & condition != 0 for mask in (matches.hit, matches.ignored))
    # Weak predictions end their curves, so without their hits they count for nothing.
    ap = [
        curves.average_precision(hit & (score >= lowest), ignored, detection.settings.protocol) for lowest in thresholds
    ]
    return mean_of_defined(np.array(ap), axis=1)
