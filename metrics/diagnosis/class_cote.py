"""COTe by class: which predicted classes cover, overlap and trespass on which truth classes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import reduce
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.class_sets import Entries, class_set_matrices, every_pairing
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import BACKGROUND, GroupMatrices
from layout_report.metrics.model import Manifest, renumbering
from layout_report.metrics.pairs import Overlaps, map_overlaps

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


@dataclass(frozen=True)
class ClassCoteAreas:
    """In square pixels, over all pages. Matrices have truth classes down and predicted classes across."""

    covered: Floats  # under any prediction of the class
    claimed: Floats  # the same, counted once for each prediction
    alone: Floats  # under one prediction and no other
    trespassed: Floats
    shared: Floats  # per predicted class: its even part of the area under several predictions
    missed: Floats  # per truth class
    truth: Floats

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        parts = (vars(cls._of_shard(shard)).values() for shard, _ in evaluation.shards())
        return cls(*reduce(lambda total, part: list(map(np.add, total, part)), map(list, parts)))

    @classmethod
    def _of_shard(cls, evaluation: Evaluation) -> Self:
        dataset, pieces, classes = evaluation.dataset, evaluation.units.pieces, len(evaluation.dataset.classes)
        parts = class_set_matrices(dataset, pieces, evaluation.kept_on_page, _each_with_each)
        under = GroupMatrices.summed(classes + 1, parts).total()
        claimed, trespassed = _claimed_areas(evaluation)
        alone, shared = _alone_and_shared_areas(evaluation)
        truth = sum_by(dataset.truth.label[pieces.source], pieces.area, classes)
        return cls(under[1:, 1:], claimed, alone, trespassed, shared, under[1:, BACKGROUND], truth)

    @classmethod
    def merge(cls, parts: Sequence["ClassCoteAreas"], manifests: Sequence[Manifest], whole: Manifest) -> Self:
        labels = [renumbering(manifest.classes, whole.classes) for manifest in manifests]

        def added_up(name: str) -> Floats:
            class_axes = getattr(parts[0], name).ndim
            total = np.zeros([len(whole.classes)] * class_axes)
            for part, label in zip(parts, labels, strict=True):
                total[np.ix_(*[label] * class_axes)] += getattr(part, name)
            return total

        return cls(*(added_up(column.name) for column in fields(cls)))

    def shares(self) -> ClassCote:
        def of_column(area: Floats) -> Floats:
            return ratio(area, area.sum(axis=0))

        overlapped = self.claimed - self.alone
        overlapped = np.where(overlapped > 1e-9 * self.claimed, overlapped, 0)  # less is left over from rounding
        return ClassCote(
            coverage=of_column(self.covered),
            overlap=of_column(overlapped),
            trespass=of_column(self.trespassed),
            coverage_share=of_column(self.alone.sum(axis=0) + self.shared),
            overlap_share=of_column(np.maximum(overlapped.sum(axis=0) - self.shared, 0)),
            trespass_share=of_column(self.trespassed.sum(axis=0)),
            missed_share=of_column(self.missed),
            missed_rate=np.minimum(ratio(self.missed, self.truth), 1),
        )


def _alone_and_shared_areas(evaluation: Evaluation) -> tuple[Floats, Floats]:
    dataset, classes = evaluation.dataset, len(evaluation.dataset.classes)
    truth_label_from_one = dataset.truth.label + 1

    def areas(cells: Cells) -> tuple[_Sparse, Floats]:
        is_prediction, label = cells.per_rectangle(0, 1), cells.per_rectangle(0, dataset.predictions.label)
        predictions = cells.depth(is_prediction)
        truth_label = cells.depth(cells.per_rectangle(truth_label_from_one, 0)) - 1
        sole = np.flatnonzero((predictions == 1) & (truth_label >= 0))
        # Under a single prediction, the sum of the labels is its label.
        entry = truth_label[sole] * classes + cells.depth(label)[sole]
        several = np.flatnonzero((predictions > 1) & (truth_label >= 0))
        even_part = cells.summing_under(several)(cells.area[several] / predictions[several])
        return _sparse(entry, cells.area[sole]), sum_by(label, even_part * is_prediction, classes)

    alone, shared = np.zeros((classes, classes)), np.zeros(classes)
    for (entry, area), by_class in map_cells([evaluation.units.pieces, evaluation.kept_on_page], areas):
        alone.ravel()[entry] += area
        shared += by_class
    return alone, shared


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
    for entry, area in map_overlaps(evaluation.kept_on_page, evaluation.units.pieces, areas):
        total[entry] += area
    on_owner, trespassed = total.reshape(2, classes, classes)
    return on_owner + trespassed, trespassed


def _sparse(entry: Ints, area: Floats) -> _Sparse:
    """Sums by entry, without the zeros: a batch's dense matrix would be large with thousands of classes."""
    total = sum_by(entry, area, 0)
    filled = np.flatnonzero(total)
    return filled, total[filled]
