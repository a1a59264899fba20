"""COTe by class: which predicted classes cover, overlap and trespass on which truth classes."""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.class_sets import Entries, class_set_matrices, every_pairing
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import GroupMatrices
from layout_report.metrics.pairs import Overlaps, map_overlaps

# Three fields of one running sum: the predictions' count, the truth's class + 1, and the predictions' classes.
_COUNT_BITS, _CLASS_BITS = 20, 14
_Sparse = tuple[Ints, Floats]


@dataclass(frozen=True)
class ClassCote:
    """Matrices have truth classes down and predicted classes across. A column adds up to 1, or is NaN if empty."""

    coverage: Floats  # where a predicted class's area on the truth lands
    overlap: Floats  # where its area that is shared with other predictions lands
    trespass: Floats  # where its area on units other than their owners lands
    coverage_share: Floats  # per predicted class: its part of the total, shared areas being divided evenly
    overlap_share: Floats
    trespass_share: Floats
    missed_share: Floats  # per truth class: its part of all the missed area
    missed_rate: Floats  # per truth class: the part of its own area that is missed


def class_cote(evaluation: Evaluation) -> ClassCote:
    classes, pieces, shapes = len(evaluation.dataset.classes), evaluation.units.pieces, evaluation.kept_on_page
    truth = replace(pieces, source=evaluation.dataset.truth.label[pieces.source])
    predicted = replace(shapes, source=evaluation.dataset.predictions.label[shapes.source])
    under = GroupMatrices.joined(classes + 1, class_set_matrices(truth, predicted, classes, _each_with_each)).total()[
        1:
    ]
    missed, covered = under[:, 0], under[:, 1:]
    claimed, trespassed = _claimed_areas(evaluation)

    def sole_and_shared(cells: Cells) -> tuple[_Sparse, Floats]:
        depth = cells.depth(cells.source)
        count, truth_class = depth & (1 << _COUNT_BITS) - 1, depth >> _COUNT_BITS & (1 << _CLASS_BITS) - 1
        sole = np.flatnonzero((count == 1) & (truth_class > 0))
        cell = (truth_class[sole] - 1) * classes + (depth[sole] >> _COUNT_BITS + _CLASS_BITS)
        share = cells.sum_under(cells.area * ((count > 1) & (truth_class > 0)) / np.maximum(count, 1))
        shared = sum_by(cells.source >> _COUNT_BITS + _CLASS_BITS, share * (cells.source & 1), classes)
        return _sparse(cell, cells.area[sole]), shared

    sides = [
        replace(truth, source=truth.source + 1 << _COUNT_BITS),
        replace(predicted, source=(predicted.source << _COUNT_BITS + _CLASS_BITS) + 1),
    ]
    alone, even_shares = np.zeros((classes, classes)), np.zeros(classes)
    for (cell, area), shared in map_cells(sides, sole_and_shared):
        alone.ravel()[cell] += area
        even_shares += shared
    overlapped = np.where(claimed - alone > 1e-9 * claimed, claimed - alone, 0)
    by_class = (alone.sum(axis=0) + even_shares, np.maximum(overlapped.sum(axis=0) - even_shares, 0))
    matrices = [ratio(area, area.sum(axis=0)) for area in (covered, overlapped, trespassed)]
    shares = [ratio(area, area.sum()) for area in (*by_class, trespassed.sum(axis=0), missed)]
    missed_rate = np.minimum(ratio(missed, sum_by(truth.source, truth.area, classes)), 1)
    return ClassCote(*[*matrices, *shares, missed_rate])


def _each_with_each(truth: Bools, predicted: Bools) -> Entries:
    combination, row, column = every_pairing(truth, predicted)
    return combination, row, column, np.ones(len(row))


def _claimed_areas(evaluation: Evaluation) -> tuple[Floats, Floats]:
    """(truth class, predicted class) sums over predictions: their area on units, and the part that trespasses."""
    truth, classes = evaluation.dataset.truth, len(evaluation.dataset.classes)
    owner, label = evaluation.claims.owner, evaluation.dataset.predictions.label

    def areas(pairs: Overlaps) -> _Sparse:
        trespasses = owner[pairs.first] != truth.unit[pairs.second]
        return _sparse((trespasses * classes + truth.label[pairs.second]) * classes + label[pairs.first], pairs.area)

    total = np.zeros(2 * classes * classes)
    for cell, area in map_overlaps(evaluation.kept_on_page, evaluation.units.pieces, areas):
        total[cell] += area
    on_owner, trespassed = total.reshape(2, classes, classes)
    return on_owner + trespassed, trespassed


def _sparse(cell: Ints, area: Floats) -> _Sparse:
    """Sums by cell, without the zeros: a batch's dense matrix would be large with thousands of classes."""
    total = sum_by(cell, area, 0)
    filled = np.flatnonzero(total)
    return filled, total[filled]
