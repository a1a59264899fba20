"""Shifts in a model's habits: the kinds of fault that one model makes more often than the other.

Two training runs break and fix many boxes by chance. So faults of one kind first cancel between the models, nearby
ones first, and patterns are sought in what is left. Everything here looks one way, at the faults that `worse` has
beyond `better`; improvements are the same with the models swapped.
"""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    count_by,
    number_distinct,
    place_in_run,
    stable_order,
    sum_by,
)
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.concentration import Place, concentration
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.faults import Faults
from layout_report.metrics.diagnosis.patterns import Pattern, find_patterns

_PER_FAULT = ("cause", "page", "region", "label", "predicted_label", "area")
_MINOR, _MOSTLY, _NEARLY_ALL = 1 / 3, 2 / 3, 0.9
_EVIDENCE = 2.5  # standard deviations, if the faults that came and went did so by chance
_LEAST_IOU_CHANGE = 0.004
_REGIONS_AN_IOU = 2  # over COCO's ten thresholds, losing 0.5 of IoU loses the region


@dataclass(frozen=True)
class Events:
    """A row per fault that came (a positive amount) or went."""

    page: Ints
    label: Ints
    other_label: Ints  # the predicted class, or -1
    area: Floats
    amount: Floats  # in regions
    reshapes: Bools  # a wrong class alone does not, and COTe cannot see it


@dataclass(frozen=True)
class Shift:
    kind: str  # a cause's key, "fit", or a kind of breakage
    events: Events
    faults: Ints  # those of `worse` that are left after cancelling
    label: int | None = None
    other_label: int | None = None
    place: Place | None = None
    before: float = np.nan  # in the place: the faults of `better` and of `worse` or, for "fit", their mean IoU
    after: float = np.nan
    chances: float = np.nan  # in the place: the boxes that could have had the fault


class Turnover:
    """The faults that differ between two models on the same truth."""

    def __init__(self, better: Diagnosis, worse: Diagnosis) -> None:
        self.better, self.worse = better, worse
        self.dataset = dataset = worse.evaluation.dataset
        self._sides = (better.faults, worse.faults)
        self._kinds = [_kind(faults, len(dataset.classes)) for faults in self._sides]
        # A fault is the same in both if it is of one kind on one region or, where it has none, on one page.
        spots = [np.where(f.region >= 0, f.region, len(dataset.truth) + f.page) for f in self._sides]
        self.gone, self.new = self._cancel([np.arange(len(faults)) for faults in self._sides], spots)

    def on_pages(self, kind: str, pages: Ints, place: Place | None = None) -> Shift:
        """Everything that changed on some pages, named after its commonest new fault."""
        old, new = self._sides
        gone, came = self.gone[np.isin(old.page[self.gone], pages)], self.new[np.isin(new.page[self.new], pages)]
        return Shift(kind, self._events(gone, came), came, place=place)

    def shifts(self, left_out: Ints) -> list[Shift]:
        """The patterns among the faults that are not on the pages `left_out`."""
        old, new = self._sides
        is_free = [~np.isin(faults.page, left_out) for faults in self._sides]
        rows = [self.gone[is_free[0][self.gone]], self.new[is_free[1][self.new]]]
        pages = self.dataset.pages
        for grouping in sorted([pages.documents, *pages.attributes.values()], key=lambda each: -len(each.names)):
            rows = self._cancel(rows, [grouping.index[faults.page] + 1 for faults in self._sides])
        surplus = self._cancel(rows, [0 * old.page, 0 * new.page])[1]

        classes, kept = len(self.dataset.classes), self.worse.evaluation.kept_rows
        regions = sum_by(self.dataset.truth.label, self.worse.judged.detection.counted, classes)
        columns = {name: getattr(new, name)[surplus] for name in _PER_FAULT}
        patterns = find_patterns(
            replace(new, **columns), regions, count_by(self.worse.evaluation.dataset.predictions.label[kept], classes)
        )
        found = [self._measured(replace(each, faults=surplus[each.faults]), is_free) for each in patterns]
        shifts = [shift for shift in found if shift] + self._looser_fits(left_out)
        largest = max((shift.events.amount.sum() for shift in shifts), default=0)
        return [shift for shift in shifts if not self._is_side_effect(shift, largest)]

    def _is_side_effect(self, shift: Shift, largest: float) -> bool:
        """Spoiling a box that was wrong already only renames the faults around it."""
        if not len(shift.faults) or shift.events.amount.sum() > _MINOR * largest:
            return False
        was, region = self.better.causes, self.worse.faults.region[shift.faults]
        was_wrong = np.append(was.truth.cause != NO_CAUSE, False)
        was_wrong[self.better.faults.region] = True
        return bool(was_wrong[region[region >= 0]].sum() >= _MOSTLY * len(region))

    def _measured(self, pattern: Pattern, is_free: list[Bools]) -> Shift | None:
        """Counts the pattern in both models, among the faults that no narrower pattern has taken."""
        if pattern.cause != Cause.WRONG_CLASS:
            pattern = replace(pattern, predicted_label=None)
        old, new = self._sides
        by_class = np.bincount(new.label[pattern.faults])
        if by_class.max() >= _NEARLY_ALL * len(pattern.faults):
            label = int(by_class.argmax())
            pattern = replace(pattern, label=label, faults=pattern.faults[new.label[pattern.faults] == label])
        fits = [free & _fits(faults, pattern) for faults, free in zip(self._sides, is_free, strict=True)]
        for free, taken in zip(is_free, fits, strict=True):
            free &= ~taken
        pages, chances = self.dataset.pages, self.worse.chances(pattern)
        place = concentration(pages, count_by(new.page[pattern.faults], len(pages)), chances)
        is_inside = np.isin(np.arange(len(pages)), place.pages) if place else np.ones(len(pages), bool)
        events = self._events(self.gone[fits[0][self.gone]], self.new[fits[1][self.new]])
        amount = events.amount[is_inside[events.page]]
        if amount.sum() < min(_EVIDENCE * np.sqrt(len(amount)), max(len(amount), 1)):
            return None
        before, after = (float(is_inside[f.page[fit]].sum()) for f, fit in zip((old, new), fits, strict=True))
        labels = (pattern.label, pattern.predicted_label)
        return Shift(pattern.cause.key, events, pattern.faults, *labels, place, before, after, chances[is_inside].sum())

    def _looser_fits(self, left_out: Ints) -> list[Shift]:
        """Regions that both models find, but `worse` less closely: in a few classes, or else in all."""
        truth, was, now = self.dataset.truth, self.better.causes.truth, self.worse.causes.truth
        is_found = (was.cause == NO_CAUSE) & (now.cause == NO_CAUSE) & ~np.isnan(was.iou + now.iou)
        found = np.flatnonzero(is_found & ~np.isin(truth.page, left_out))
        loss, label = (was.iou - now.iou)[found], truth.label[found]

        def is_clear(group: Ints) -> Bools:
            total = sum_by(group, loss, 1)
            needed = np.maximum(_LEAST_IOU_CHANGE * count_by(group, 1), _EVIDENCE * np.sqrt(sum_by(group, loss**2, 1)))
            return np.greater(total, needed)

        def shift(rows: Ints, only: int | None) -> Shift:
            pages, regions = self.dataset.pages, found[rows]
            page, amount = truth.page[regions], _REGIONS_AN_IOU * loss[rows]
            lost, chances = sum_by(page, amount, len(pages)).clip(0), count_by(page, len(pages))
            place = concentration(pages, lost, chances)
            events = Events(page, label[rows], 0 * page - 1, truth.area[regions], amount, page >= 0)
            inside = regions[np.isin(page, place.pages)] if place else regions
            ious = (float(was.iou[inside].mean()), float(now.iou[inside].mean()))
            return Shift("fit", events, rows[:0], only, None, place, *ious, len(inside))

        labels = np.flatnonzero(is_clear(label))
        if len(labels) <= 2 and len(labels):
            return [shift(np.flatnonzero(label == each), int(each)) for each in labels]
        return [shift(np.arange(len(found)), None)] if len(labels) or is_clear(0 * label)[0] else []

    def _events(self, gone: Ints, came: Ints) -> Events:
        old, new = self._sides
        page, label, other, area, cause = (
            np.concatenate([getattr(old, name)[gone], getattr(new, name)[came]])
            for name in ("page", "label", "predicted_label", "area", "cause")
        )
        amount = np.repeat([-1.0, 1.0], [len(gone), len(came)])
        return Events(page, label, other, area, amount, cause != Cause.WRONG_CLASS)

    def _cancel(self, rows: list[Ints], spots: list[Ints]) -> list[Ints]:
        """What is left of each side's `rows` when faults of one kind in one spot cancel in pairs."""
        kinds = len(Cause) * (len(self.dataset.classes) + 1) ** 2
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


def _kind(faults: Faults, classes: int) -> Ints:
    called = np.where(faults.cause == Cause.WRONG_CLASS, faults.predicted_label, -1) + 1
    kind: Ints = (faults.cause * (classes + 1) + faults.label) * (classes + 1) + called
    return kind


def _fits(faults: Faults, pattern: Pattern) -> Bools:
    fits: Bools = faults.cause == pattern.cause
    if pattern.label is not None:
        fits &= faults.label == pattern.label
    if pattern.predicted_label is not None:
        fits &= faults.predicted_label == pattern.predicted_label
    return fits
