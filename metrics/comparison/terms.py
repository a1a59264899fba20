"""Figures written as sums over documents, so that resampling them is one matrix product.

A lot is what is resampled: a document, a page, or a few documents together.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.resampling import Resampling


@dataclass(frozen=True)
class Terms:
    """One model's figure for each of some classes or groups of pages. The matrices are (lots, figures)."""

    value: Floats
    influence: Floats  # how far the figure moves when the lot is drawn once more; a column adds up to 0
    part: Floats  # what the lot contributes to the figure; a column adds up to it
    has_data: Bools

    @classmethod
    def of_ratio(cls, top: Floats, bottom: Floats, truth: Floats | None = None) -> Self:
        """A ratio of sums. Where `bottom` depends on the model, `truth` is the part of it that does not."""
        total = bottom.sum(axis=0)
        value = ratio(top.sum(axis=0), total)
        level = np.nan_to_num(value)
        influence = (top - level * bottom) * _inverse(total)
        truth = bottom if truth is None else truth
        return cls(value, influence, influence + level * truth * _inverse(truth.sum(axis=0)), bottom > 0)

    def undefined(self) -> Self:
        return replace(self, value=np.full(len(self.value), np.nan))


@dataclass(frozen=True)
class Layout:
    """Where each page's counts go: its lot, and its group or -1."""

    lot: Ints
    lots: int
    group: Ints
    groups: int

    @classmethod
    def whole(cls, resampling: Resampling) -> Self:
        """All pages in one group."""
        return cls(resampling.lot, resampling.lots, 0 * resampling.lot, 1)

    def by_group(self, per_page: Floats) -> Floats:
        return self.table(self.lot, self.group, per_page, self.groups)

    def table(self, lot: Ints, column: Ints, values: Floats | Bools, columns: int) -> Floats:
        """(lots, columns) sums. Column -1 is left out."""
        return sum_by(lot * (columns + 1) + column + 1, values, self.lots * (columns + 1)).reshape(self.lots, -1)[:, 1:]


def _inverse(total: Floats) -> Floats:
    return np.nan_to_num(ratio(1, total))
