"""Confusion matrices: kept sparse per page, added up for any pages, and divided last."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Floats,
    Ints,
    concat_columns,
    first_rows,
    mean_of_defined,
    narrowed,
    number_distinct,
    ratio,
    rows_with,
    sum_by,
)
from layout_report.metrics.batches import cut_by_work
from layout_report.metrics.model import Manifest, renumbering

BACKGROUND = 0  # class c is row and column c + 1
_ENTRIES_A_BATCH = 100_000


@dataclass(frozen=True)
class GroupMatrices:
    """The entries that are not 0 of a square matrix per group, ordered by group, row and column. Rows are truth."""

    side: int
    group: Ints
    row: Ints
    column: Ints
    value: Floats

    @classmethod
    def added_up(cls, side: int, group: Ints, row: Ints, column: Ints, value: Floats) -> Self:
        key = (group.astype(np.int64) * side + row) * side + column
        if key.max(initial=0) < len(key):  # no sorting is needed
            total = sum_by(key, value, 0)
            key = filled = np.flatnonzero(total)
        else:
            entry, first = number_distinct(key)
            total = sum_by(entry, value, len(first))
            key = key[first[filled := np.flatnonzero(total)]]
        line, column = np.divmod(key, side)
        group, row = np.divmod(line, side)
        return cls(side, narrowed(group), narrowed(row), narrowed(column), total[filled])

    @classmethod
    def summed(cls, side: int, parts: Sequence["GroupMatrices"]) -> Self:
        nothing = (*np.zeros((3, 0), np.int64), np.zeros(0))
        entries = [(part.group, part.row, part.column, part.value) for part in parts]
        return cls.added_up(side, *concat_columns([nothing, *entries]))

    @classmethod
    def concat(cls, parts: Sequence["GroupMatrices"], manifests: Sequence[Manifest], whole: Manifest) -> Self:
        """The pages' matrices of some data sets, as those of the `whole` that they were joined into."""
        entries, first_page = [], first_rows([len(manifest.pages) for manifest in manifests])
        for part, manifest, first in zip(parts, manifests, first_page, strict=True):
            index = np.append(BACKGROUND, renumbering(manifest.classes, whole.classes) + 1)
            entries.append((part.group + first, index[part.row], index[part.column], part.value))
        return cls.added_up(len(whole.classes) + 1, *concat_columns(entries))

    def regrouped(self, new_group: Ints) -> Self:
        """The matrices of larger groups. `new_group` has an entry per present group; -1 leaves that group out."""
        group = narrowed(new_group)[self.group]
        rows = slice(None) if new_group.min(initial=0) >= 0 else np.flatnonzero(group >= 0)
        return self.added_up(self.side, group[rows], self.row[rows], self.column[rows], self.value[rows])

    def total(self, groups: Ints | None = None) -> Floats:
        """One dense matrix: the sum over `groups`, or over all."""
        rows = slice(None) if groups is None else rows_with(self.group, groups)[1]
        entry = self.row[rows] * self.side + self.column[rows]
        return sum_by(entry, self.value[rows], self.side**2).reshape(self.side, self.side)

    def _class_totals(self) -> tuple[Ints, Ints, Floats, Floats]:
        """For each class present in each group: (group, class, its diagonal entry, its row sum + column sum)."""
        group, index = np.tile(self.group.astype(np.int64), 2), np.concatenate([self.row, self.column])
        entry, first = number_distinct(group * self.side + index)
        both_sums = sum_by(entry, np.tile(self.value, 2), len(first))
        diagonal = sum_by(entry[: len(self.value)], self.value * (self.row == self.column), len(first))
        classes = np.flatnonzero(index[first] != BACKGROUND)
        return group[first[classes]], index[first[classes]] - 1, diagonal[classes], both_sums[classes]

    def mean_f1(self, groups: int) -> Floats:
        """Each group's F1, averaged over the classes present on either side, without Background."""
        mean = np.full(groups, np.nan)
        for rows in cut_by_work(np.ones(len(self.group), np.int64), _ENTRIES_A_BATCH, together=self.group):
            some = type(self)(self.side, self.group[rows], self.row[rows], self.column[rows], self.value[rows])
            group, _, diagonal, both_sums = some._class_totals()
            present, group = np.unique(group, return_inverse=True)
            mean[present] = sum_by(group, 2 * diagonal / both_sums, 0) / np.bincount(group)
        return mean

    def weighted_mean_f1(self, weights: Floats) -> Floats:
        """The same for weighted sums of the groups' matrices. `weights` is (sums, groups)."""
        group, label, diagonal, both_sums = self._class_totals()
        by_group = np.zeros((2, weights.shape[1], self.side - 1))
        by_group[:, group, label] = 2 * diagonal, both_sums
        return mean_of_defined(ratio(*(weights @ by_group)), axis=1)


@dataclass(frozen=True)
class Confusion:
    """A dense matrix with truth down and predictions across, and the rates that follow from it."""

    values: Floats

    @property
    def recall(self) -> Floats:
        return ratio(self.values, self.values.sum(axis=1, keepdims=True))

    @property
    def precision(self) -> Floats:
        return ratio(self.values, self.values.sum(axis=0, keepdims=True))

    @property
    def f1(self) -> Floats:
        """The harmonic mean of the two, in a form that is 0, not undefined, for a class that one side lacks."""
        return ratio(2 * self.values, self.values.sum(axis=1, keepdims=True) + self.values.sum(axis=0, keepdims=True))

    @property
    def collapsed(self) -> "Confusion":
        """The 2 × 2 matrix of background and content."""
        rows = np.array([self.values[0], self.values[1:].sum(axis=0)])
        return Confusion(np.column_stack([rows[:, 0], rows[:, 1:].sum(axis=1)]))
