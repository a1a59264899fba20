"""The faults that differ between two models on the same truth."""

import numpy as np

from layout_report.metrics.arrays import Ints, number_distinct, place_in_run, stable_order
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.faults import Faults

_SIZES = 4  # of a merge: it loses under 2 regions, under 4, under 8, or more


class Turnover:
    """`gone` are the rows of `old` that `new` lacks, and `came` the rows of `new` that `old` lacks."""

    def __init__(self, first: Diagnosis, second: Diagnosis) -> None:
        self.dataset = second.evaluation.dataset
        self.old, self.new = sides = first.faults, second.faults
        self.merged = [_merged_regions(model) for model in (first, second)]
        # A box that merges two regions is not the fault that one over the whole page is.
        self._kinds = [
            fault_kinds(faults, len(self.dataset.classes)) * _SIZES + np.frexp(merged // 2)[1].clip(max=_SIZES - 1)
            for faults, merged in zip(sides, self.merged, strict=True)
        ]
        # A fault is the same in both if it is of one kind on one region or, where it has none, on one page.
        spots = [np.where(f.region >= 0, f.region, len(self.dataset.truth) + f.page) for f in sides]
        self.gone, self.came = self._cancel([np.arange(len(faults)) for faults in sides], spots)

    def surplus(self, gone: Ints, came: Ints) -> Ints:
        """What is left of `came` when faults of one kind cancel, nearby ones first, as between two training runs."""
        pages, rows = self.dataset.pages, [gone, came]
        for grouping in sorted([pages.documents, *pages.attributes.values()], key=lambda each: -len(each.names)):
            rows = self._cancel(rows, [grouping.index[faults.page] + 1 for faults in (self.old, self.new)])
        return self._cancel(rows, [0 * self.old.page, 0 * self.new.page])[1]

    def _cancel(self, rows: list[Ints], spots: list[Ints]) -> list[Ints]:
        """What is left of each side's `rows` when faults of one kind in one spot cancel in pairs."""
        kinds = _SIZES * len(Cause) * (len(self.dataset.classes) + 1) ** 2
        keys = [spot[some] * kinds + kind[some] for some, spot, kind in zip(rows, spots, self._kinds, strict=True)]
        if not len(keys[0]) or not len(keys[1]):
            return rows
        number, first = number_distinct(np.concatenate(keys))
        numbers = np.split(number, [len(keys[0])])
        left = []
        for some, own, other in zip(rows, numbers, reversed(numbers), strict=True):
            # A fixed shuffle, so that the early pages are not the ones that always cancel.
            order = np.random.default_rng(0).permutation(len(own))
            order = order[stable_order(own[order])]
            is_left = place_in_run(own[order]) >= np.bincount(other, minlength=len(first))[own[order]]
            left.append(np.sort(some[order[is_left]]))
        return left


def _merged_regions(model: Diagnosis) -> Ints:
    """Per fault: the regions that go unfound because it merges them."""
    return np.bincount(model.faults.of_truth[model.causes.truth.cause == Cause.MERGE], minlength=len(model.faults))


def fault_kinds(faults: Faults, classes: int) -> Ints:
    """A number for each cause, class and, for a wrong class, the class that was given."""
    called = np.where(faults.cause == Cause.WRONG_CLASS, faults.predicted_label, -1) + 1
    kind: Ints = (faults.cause * (classes + 1) + faults.label) * (classes + 1) + called
    return kind
