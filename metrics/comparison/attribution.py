"""Which shift accounts for which change."""

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, ratio, sum_by
from layout_report.metrics.comparison.changes import EVERY, Changes, slice_sums
from layout_report.metrics.comparison.figure_terms import COTE_PARTS
from layout_report.metrics.comparison.shifts import Events, Shift
from layout_report.metrics.evaluation import Evaluation

# The components that a cause can move. Any other shift can move them all.
_MOVES = {
    "duplicate": ("cote", "overlap", "excess"),
    "merge": ("cote", "overlap", "trespass", "excess"),
    "split": ("cote", "coverage", "overlap"),
    "spurious": ("excess",),
    "missed": ("cote", "coverage"),
}
_FEWEST_IN_CLASS = 3  # regions, for a shift that is spread over classes to explain one class's change
# Most of the pixels of such a box still have the right class.
_PIXELS_SPOILT = {"duplicate": 0.3, "merge": 0.2, "split": 0.1}


def accounted_for(shift: Shift, changes: Changes, rows: Ints, evaluation: Evaluation) -> Floats:
    """Roughly what share of each of some changes the shift would cause, weighing boxes as that metric does."""
    dataset, events = evaluation.dataset, shift.events
    pages, truth = dataset.pages, dataset.truth
    regions = np.bincount(truth.label, minlength=len(dataset.classes))

    def by_slice(page: Ints, weight: Floats | float) -> Floats:
        return slice_sums(pages, sum_by(page, np.broadcast_to(weight, page.shape), len(pages)))

    share = np.zeros(len(rows))
    for metric, label in set(zip(changes.metric[rows].tolist(), changes.label[rows].tolist(), strict=True)):
        if metric in COTE_PARTS and metric not in _MOVES.get(shift.kind, COTE_PARTS):
            continue
        is_named = events.label == label
        if metric != "recall":
            is_named |= events.other_label == label
        amount = events.amount * (is_named if label != EVERY else 1)
        if shift.label is None and label != EVERY and amount.sum() < _FEWEST_IN_CLASS:
            continue
        counted = np.flatnonzero(truth.label == label) if label != EVERY else np.arange(len(truth))
        weight: Floats | float = 1.0
        whole: Floats | float = 1.0
        if metric in COTE_PARTS:
            weight, whole = events.area * events.reshapes, truth.area[counted]
        if metric == "pixel_f1":
            weight, whole = events.area * _PIXELS_SPOILT.get(shift.kind, 1), truth.area[counted]
        if metric in ("map", "pixel_f1") and label == EVERY:
            size = sum_by(truth.label, np.broadcast_to(whole, counted.shape), len(regions))
            weight, whole = np.nan_to_num(ratio(weight, size[events.label])), ratio(whole, size[truth.label])
        if metric == "pixel_f1" and label == EVERY:
            weight = weight + _share_of_absent_class(events, regions)
        effect = ratio(by_slice(events.page, amount * weight), by_slice(truth.page[counted], np.nan_to_num(whole)))
        which = np.flatnonzero((changes.metric[rows] == metric) & (changes.label[rows] == label))
        share[which] = ratio(effect[changes.slice[rows[which]]], np.abs(changes.change[rows[which]]))
    return np.nan_to_num(share)


def _share_of_absent_class(events: Events, regions: Ints) -> Floats:
    """Predicting a class that the truth lacks adds a 0 to the mean of the classes, however little of it there is."""
    area = events.area * (np.append(regions, 1)[events.other_label] == 0)
    return np.nan_to_num(ratio(area, sum_by(events.other_label + 1, area, 0)[events.other_label + 1]))
