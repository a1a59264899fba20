"""The pixel-level multi-label confusion matrix."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, stable_order
from layout_report.metrics.class_sets import Entries, class_set_matrices, every_pairing
from layout_report.metrics.matrices import GroupMatrices
from layout_report.metrics.rectangles import Rectangles


def pixel_confusion(
    truth: Rectangles, truth_label: Ints, predicted: Rectangles, predicted_label: Ints, page_size: Floats, classes: int
) -> GroupMatrices:
    """Each page's matrix, from shapes snapped outwards to whole pixels."""
    size = np.ceil(page_size)
    truth, predicted = (
        replace(shapes, source=label[shapes.source]).snapped_outwards().clipped(size)
        for shapes, label in ((truth, truth_label), (predicted, predicted_label))
    )
    # Every page starts as Background on Background, and each covered pixel takes itself out of that cell.
    pages = np.arange(size.shape[1])
    blank = GroupMatrices(classes + 1, pages, 0 * pages, 0 * pages, size.prod(axis=0))
    return GroupMatrices.joined(
        classes + 1, [blank, *class_set_matrices(truth, predicted, classes, _in_place_of_blank)]
    )


def multi_label_rule(truth: Bools, predicted: Bools) -> Entries:
    """What one pixel adds, for each combination of a truth set T and a predicted set P.

    Each class in T has 1 to give. A missed class gives it all to the extra classes or, with none, to those in P. Where
    nothing is missed, each class gives 1/|P| to every extra class and keeps the rest.
    """
    missed, extra = truth & ~predicted, predicted & ~truth
    any_missed, any_extra = missed.sum(axis=1) > 0, extra.sum(axis=1) > 0
    givers = np.where(any_missed[:, None], missed, truth & any_extra[:, None])
    takers = np.where(any_extra[:, None], extra, predicted)
    gift = 1 / np.where(any_missed, takers.sum(axis=1), predicted.sum(axis=1))
    kept = np.where(any_missed, 1, truth.sum(axis=1) / predicted.sum(axis=1))
    wrong, row, column = every_pairing(givers, takers)
    right, shared = np.nonzero(truth & predicted)
    return _together((wrong, row, column, gift[wrong]), (right, shared, shared, kept[right]))


def _in_place_of_blank(truth: Bools, predicted: Bools) -> Entries:
    each = np.arange(len(truth))
    return _together(multi_label_rule(truth, predicted), (each, 0 * each, 0 * each, -np.ones(len(each))))


def _together(first: Entries, second: Entries) -> Entries:
    order = stable_order(np.concatenate([first[0], second[0]]))
    combination, row, column, weight = (np.concatenate(both)[order] for both in zip(first, second, strict=True))
    return combination, row, column, weight
