"""Every figure's change between two models, with its interval, and whether it counts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints, number_distinct, sum_by
from layout_report.metrics.comparison.figure_terms import class_terms, group_terms
from layout_report.metrics.comparison.luck import Luck
from layout_report.metrics.comparison.significance import Family, random_signs
from layout_report.metrics.comparison.terms import Layout, Terms
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset, Pages
from layout_report.metrics.resampling import Resampling

ALPHA = 0.05
# How the chance of a false alarm is shared between benchmark, classes and slices. The rest is left for collapses.
_SHARES = (0.3, 0.25, 0.15)
_AGREEMENT = 0.1  # of a family's chance of a false alarm, for each change that pages have confirmed already
LOWER_IS_BETTER = ("overlap", "trespass", "excess")
EVERY = -1
_OFFSET = 0.7
_MOST_CELLS = 500_000  # of lots × classes, or of lots × slices at a time


@dataclass(frozen=True)
class Changes:
    """A row per figure: those of the benchmark, then of the classes, then of the slices."""

    metric: NDArray[np.str_]
    label: Ints  # a class, or EVERY
    slice: Ints  # into `slice_names`, or EVERY
    baseline: Floats
    candidate: Floats
    low: Floats  # the 95% interval of the change
    high: Floats
    p_value: Floats  # corrected, so that it is compared with ALPHA; NaN for a collapse, which has its own rule
    counts: Bools
    may_be_luck: Bools  # it would count, if there were more documents than these few

    @classmethod
    def joined(cls, parts: Sequence["Changes"]) -> Self:
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    def __len__(self) -> int:
        return len(self.metric)

    @property
    def change(self) -> Floats:
        return self.candidate - self.baseline

    @property
    def gain(self) -> Floats:
        """The change, signed so that more is better."""
        return np.where(np.isin(self.metric, LOWER_IS_BETTER), -self.change, self.change)


def slice_names(pages: Pages) -> list[tuple[str, str]]:
    return [(key, value) for key, grouping in pages.attributes.items() for value in grouping.names]


def slice_sums(pages: Pages, per_page: Floats) -> Floats:
    """The sum for each slice and, last so that EVERY picks it, for all pages."""
    groupings = pages.attributes.values()
    return np.concatenate([*(sum_by(g.index + 1, per_page, len(g.names) + 1)[1:] for g in groupings), [per_page.sum()]])


def resampling_for(dataset: Dataset) -> Resampling:
    pages = dataset.pages
    resampling = Resampling.of(pages, most_lots=_MOST_CELLS // max(len(dataset.classes), 1))
    if resampling.unit == "documents" or resampling.lots == len(pages):
        return resampling
    # Pages that share a lot should share their document too, for `Luck` to tell the documents apart.
    place = np.argsort(np.argsort(pages.documents.index, kind="stable"))
    return replace(resampling, lot=place * resampling.lots // len(pages))


def measure_changes(
    baseline: Evaluation, candidate: Evaluation, resampling: Resampling, min_change: float, tries: int, churn: float
) -> Changes:
    """`tries` is the number of comparisons that this one is among, or was picked from. `churn` is as for `Luck`."""
    pages, signs = candidate.dataset.pages, random_signs(resampling.lots)
    whole, luck = Layout.whole(resampling), Luck(pages, resampling, churn)
    benchmark, classes, slices = (_Rows(Family(resampling, signs), luck, share / tries) for share in _SHARES)
    benchmark.add(group_terms(baseline, whole), group_terms(candidate, whole), EVERY, EVERY)
    labels = np.arange(len(candidate.dataset.classes))
    classes.add(class_terms(baseline, whole), class_terms(candidate, whole), labels, EVERY)
    first_slice, at_once = 0, _MOST_CELLS // resampling.lots
    for grouping in pages.attributes.values():
        for first in range(0, len(grouping.names), at_once):
            groups = min(at_once, len(grouping.names) - first)
            group = np.where(grouping.index < first + groups, grouping.index - first, -1).clip(-1)
            layout = Layout(resampling.lot, resampling.lots, group, groups)
            numbers = first_slice + first + np.arange(groups)
            slices.add(group_terms(baseline, layout), group_terms(candidate, layout), EVERY, numbers)
        first_slice += len(grouping.names)
    changes = Changes.joined([rows.judged(min_change) for rows in (benchmark, classes, slices) if rows.columns])
    is_own = ~_is_offset(changes)
    return replace(changes, counts=changes.counts & is_own, may_be_luck=changes.may_be_luck & is_own)


def _is_offset(changes: Changes) -> Bools:
    """Parts of COTe that only move with each other.

    A model that finds more also overlaps more, and one that stops trespassing covers less. Neither is a regression.
    """
    scope = number_distinct((changes.label + 1) * (changes.slice.max(initial=0) + 2) + changes.slice + 1)[0]
    change = np.nan_to_num(changes.change)

    def in_scope(*metrics: str) -> Floats:
        return sum_by(scope, change * np.isin(changes.metric, metrics), len(scope))[scope]

    other = np.isin(changes.metric, LOWER_IS_BETTER) * in_scope("coverage")
    other += (changes.metric == "coverage") * in_scope("overlap", "trespass")
    return np.greater(other * np.sign(change), _OFFSET * np.abs(change))


class _Rows:
    """The rows of one family of tests, which has a `share` of the chance of a false alarm."""

    def __init__(self, family: Family, luck: Luck, share: float) -> None:
        self.family, self.luck, self.share = family, luck, share
        self.columns: list[list[NDArray[np.generic]]] = []

    def add(self, baseline: dict[str, Terms], candidate: dict[str, Terms], label: Ints | int, at: Ints | int) -> None:
        level, is_benchmark = _AGREEMENT * ALPHA * self.share, bool(np.all(label == EVERY) and np.all(at == EVERY))
        for metric, before in baseline.items():
            after, ideal = candidate[metric], int(metric not in LOWER_IS_BETTER)
            found = self.family.add(before, after)
            is_lucky = self.luck.could_explain(before, after, ideal, level, is_benchmark=is_benchmark)
            figures = (found.baseline, found.candidate, found.low, found.high, found.statistic, found.tail, is_lucky)
            self.columns.append(list(np.broadcast_arrays(metric, label, at, *figures)))

    def judged(self, min_change: float) -> Changes:
        *described, statistic, tail, is_lucky = map(np.concatenate, zip(*self.columns, strict=True))
        _, label, at, before, after, _, _ = described
        p_value = np.minimum(self.family.p_values(statistic, tail) / self.share, 1)
        is_clear = (p_value <= ALPHA) & (np.abs(after - before) >= min_change - 1e-12)
        rows = np.lexsort((at, label))
        rows = rows[~(np.isnan(before) & np.isnan(after))[rows]]
        return Changes(*(column[rows] for column in (*described, p_value, is_clear & ~is_lucky, is_clear & is_lucky)))
