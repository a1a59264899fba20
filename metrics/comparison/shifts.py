"""Shifts in a model's habits: what one model does wrong more often than the other, and where.

Everything here looks one way, at what `worse` has beyond `better`; improvements are the same with the two swapped.
"""

import math
import sys
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, ratio, sum_by
from layout_report.metrics.comparison.losses import Losses, fit_losses, rank_losses, weak_losses
from layout_report.metrics.comparison.places import Place, find_place, groupings_of
from layout_report.metrics.comparison.ranking import Ranking
from layout_report.metrics.comparison.rule import is_beyond_chance
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scorecard import box_keys
from layout_report.metrics.comparison.turnover import Turnover
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.faults import Faults
from layout_report.metrics.diagnosis.patterns import Pattern, find_patterns

EMPTY_PAGES, FIT, SCORES, WEAK_BOXES = "empty_pages", "fit", "scores", "weak_boxes"
_PER_FAULT = ("cause", "page", "region", "label", "predicted_label", "area", "merges_own_class")
_MINOR, _MOSTLY, _NEARLY_ALL = 1 / 3, 2 / 3, 0.9
_EVIDENCE = 2.5  # standard deviations, if what came and went did so by chance
_FEWEST_TO_JOIN = 3  # classes
_FEWEST_TO_EMPTY = 3  # boxes: a page that had one or two has only missed them


def _no_rows() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shift:
    """Everything in it lies in its place."""

    kind: str  # a cause's key, or one of the four above
    per_page: Floats  # the net loss, in faults or regions
    label: int | None = None
    other_label: int | None = None
    place: Place | None = None
    before: float = np.nan  # in `better`: the faults, the mean IoU, or the misranked share
    after: float = np.nan
    chances: float = np.nan  # the boxes that could have had the fault
    gone: Ints = field(default_factory=_no_rows)  # faults that only `better` has
    came: Ints = field(default_factory=_no_rows)  # and that only `worse` has
    gross: float = 0  # what those lose, as `per_page` counts it
    merged: tuple[int, int] = (0, 0)  # the regions that each model loses in those of its faults that are merges
    regions: Ints = field(default_factory=_no_rows)  # of a change in fit, or in weak hits
    boxes: Ints = field(default_factory=_no_rows)  # those of `worse` that are misranked, the worst first
    is_clear: bool = True  # beyond chance by itself

    @property
    def size(self) -> float:
        return float(self.per_page.sum())


def emptied_pages(better: Run, worse: Run) -> Ints:
    """Pages where one captured content with several boxes, and the other has no box at the score threshold."""
    had, has = (
        count_by(run.dataset.predictions.page[run.evaluation.kept_rows], len(run.dataset.pages))
        for run in (better, worse)
    )
    return np.flatnonzero((better.evaluation.cote_areas.covered > 0) & (had >= _FEWEST_TO_EMPTY) & (has == 0))


class Shifts:
    def __init__(self, better: Run, worse: Run, emptied: Ints) -> None:
        """What happened on the `emptied` pages is one shift, and part of no other."""
        self.better, self.worse, self.dataset, self.emptied = better, worse, worse.dataset, emptied
        self.turnover = Turnover(better.diagnosis, worse.diagnosis)
        self.fit_losses, self.rank_losses = fit_losses(better, worse), rank_losses(better, worse)
        self._runs, self._sides = (better, worse), (self.turnover.old, self.turnover.new)
        self._is_free_page = ~np.isin(np.arange(len(self.dataset.pages)), emptied)
        self.weak_losses = weak_losses(better, worse, self.turnover.came)

    def of_the_benchmark(self) -> list[Shift]:
        """The patterns that stand out from what came and went by chance, the largest first."""
        turnover, classes = self.turnover, len(self.dataset.classes)
        is_free = [self._is_free_page[faults.page] for faults in self._sides]
        surplus = turnover.surplus(*self._changed(is_free))
        patterns = find_patterns(
            replace(turnover.new, **{name: getattr(turnover.new, name)[surplus] for name in _PER_FAULT}),
            sum_by(self.dataset.truth.label, self.worse.diagnosis.judged.detection.counted, classes),
            count_by(self.dataset.predictions.label[self.worse.evaluation.kept_rows], classes),
        )
        shifts = []
        for pattern in self._joined([self._narrowed(each.cause, surplus[each.faults]) for each in patterns]):
            # Narrower patterns come first, and a fault belongs to the first that it fits.
            fits = [free & _fits(faults, pattern) for faults, free in zip(self._sides, is_free, strict=True)]
            is_free = [free & ~taken for free, taken in zip(is_free, fits, strict=True)]
            page, loss = self._events(*self._changed(fits))
            place = find_place(self.dataset.pages, page, loss, self.worse.diagnosis.chances(pattern))
            shift = self._of_faults(pattern, fits, place)
            if shift.is_clear:
                shifts.append(shift)
        shifts += [self.of_fit(*each) for each in self._extents(self.fit_losses, self.fit_losses)]
        shifts += [self.of_weak_boxes(*each) for each in self._extents(self.weak_losses, self.weak_losses)]
        if _clear_labels(self.rank_losses):
            # One slice's scores move the ranks of every other's boxes, but not the ranks within their documents.
            local = rank_losses(self.better, self.worse, self.dataset.pages.documents.index)
            shifts += [self.of_ranking(*each) for each in self._extents(self.rank_losses, local)]
        if len(self.emptied):
            gone, came = self._changed([~self._is_free_page[faults.page] for faults in self._sides])
            lost = sum_by(self.dataset.truth.page, ~self.better.is_unfound, len(self._is_free_page)).clip(1)
            shifts.append(Shift(EMPTY_PAGES, lost * ~self._is_free_page, gone=gone, came=came))
        return sorted(shifts, key=lambda shift: -shift.size)

    def like(self, faults: Ints, place: Place | None, told: list[Shift]) -> Shift:
        """The shift, in a place, of the kind that some of `worse`'s faults have. It takes none from those `told`."""
        was_free, is_free = (self._is_free_page[each.page] for each in self._sides)
        for shift in told:
            was_free[shift.gone], is_free[shift.came] = False, False
        pattern = self._narrowed(Cause(self.turnover.new.cause[faults[0]]), faults)
        return self._of_faults(pattern, [was_free, is_free], place)

    def of_fit(self, label: int | None, place: Place | None) -> Shift:
        """Of the regions whose box changed."""
        found = self._within(self.fit_losses, label, place)
        changed, ious = found.where(found.amount != 0), [run.diagnosis.causes.truth.iou for run in self._runs]
        before, after = (float(ratio(iou[changed.source].sum(), len(changed.source))) for iou in ious)
        per_page = self._per_page(changed)
        return Shift(FIT, per_page, label, None, place, before, after, len(found.source), regions=changed.source)

    def of_ranking(self, label: int | None, place: Place | None) -> Shift:
        group = self._is_inside(place) - 1
        was, now = (Ranking.of(run.diagnosis.judged.detection, group) for run in self._runs)
        was_chosen, is_chosen = (_is_of(run.dataset.predictions.label, label) for run in self._runs)
        before, after, blame = was.misranked(was_chosen), now.misranked(is_chosen), now.blame * is_chosen
        boxes = np.argsort(-blame, kind="stable")[: np.count_nonzero(blame)]
        losses = rank_losses(self.better, self.worse, group) if place else self.rank_losses
        per_page = self._per_page(self._within(losses, label, place)) * (
            after > before and self._are_rescored(label, place)
        )
        return Shift(SCORES, per_page, label, None, place, before, after, boxes=boxes)

    def of_weak_boxes(self, label: int | None, place: Place | None) -> Shift:
        """Regions that neither model finds at the score threshold. AP still credits a box below it."""
        own = self._within(self.weak_losses, label, place)
        return Shift(WEAK_BOXES, self._per_page(own), label, None, place, regions=own.source)

    def is_side_effect(self, shift: Shift, of: Shift) -> bool:
        """In a far larger shift's place: a handful of faults, or ones that were wrong before in another way."""
        is_inside = self._is_inside(of.place)[shift.per_page > 0].mean() >= _MOSTLY
        if EMPTY_PAGES in (shift.kind, of.kind) or shift.size > _MINOR * of.size or not is_inside:
            return False
        if shift.size < _EVIDENCE**2 or not len(shift.came):
            return shift.size < _EVIDENCE**2
        region, was_wrong = self.turnover.new.region[shift.came], np.append(self.better.is_unfound, False)
        was_wrong[self.turnover.old.region] = True
        return bool(was_wrong[region[region >= 0]].sum() >= _MOSTLY * len(region))

    def _narrowed(self, cause: Cause, faults: Ints) -> Pattern:
        """With their class, and the class that nearly all of them are given for it."""
        called = None
        if cause == Cause.WRONG_CLASS:
            count = np.bincount(self.turnover.new.predicted_label[faults])
            called = int(count.argmax()) if count.max() >= _NEARLY_ALL * len(faults) else None
        return Pattern(cause, faults, self._class_of(faults), called)

    def _class_of(self, faults: Ints) -> int | None:
        """The one that has nearly all of some new faults, or most of them though it has few of the regions."""
        count = np.bincount(self.turnover.new.label[faults])
        is_minor = (self.dataset.truth.label == count.argmax()).sum() < _MINOR * len(self.dataset.truth)
        return int(count.argmax()) if count.max() >= (_MOSTLY if is_minor else _NEARLY_ALL) * len(faults) else None

    def _of_faults(self, pattern: Pattern, is_own: list[Bools], place: Place | None) -> Shift:
        """Its counts are of all the faults in the place that fit the pattern, even those that another shift has."""
        is_inside = self._is_inside(place)
        fits = [_fits(faults, pattern) & is_inside[faults.page] for faults in self._sides]
        gone, came = self._changed([each & own for each, own in zip(fits, is_own, strict=True)])
        page, loss = self._events(gone, came)
        was, now = (int(merged[each].sum()) for merged, each in zip(self.turnover.merged, fits, strict=True))
        return Shift(
            pattern.cause.key,
            sum_by(page, loss, len(is_inside)),
            pattern.label,
            pattern.predicted_label,
            place,
            before=fits[0].sum(),
            after=fits[1].sum(),
            chances=self.worse.diagnosis.chances(pattern)[is_inside].sum(),
            gone=gone,
            came=came,
            gross=loss.clip(0).sum(),
            merged=(was, now),
            is_clear=loss.sum() > _chance(loss) and self._is_beyond_chance(pattern, is_own, place),
        )

    def _is_beyond_chance(self, pattern: Pattern, is_own: list[Bools], place: Place | None) -> bool:
        """By the rule's test: over all pages, or in its place, allowing for all the kinds and places there are."""
        if not (self.better.is_unfound & ~self.worse.is_unfound).any():
            return True
        fits = [_fits(faults, pattern) & own for faults, own in zip(self._sides, is_own, strict=True)]
        pages, (page, loss) = self.dataset.pages, self._events(*self._changed(fits))
        test = partial(is_beyond_chance, pages, -sum_by(page, loss, len(pages)), self.worse.diagnosis.chances(pattern))
        kinds = len(Cause) * (1 if pattern.label is None else len(self.dataset.classes))
        if place is None:
            return test(kinds)
        places = math.comb(len(groupings_of(pages)[place.key].names), len(place.values))
        return test(kinds) or test(min(kinds * places, sys.maxsize), self._is_inside(place))

    def _are_rescored(self, label: int | None, place: Place | None) -> bool:
        """Adding or deleting boxes moves the others' ranks too, but is not the doing of the scores."""
        sides = (run.dataset.predictions for run in self._runs)
        was, now = (box_keys(each)[self._is_inside(place)[each.page] & _is_of(each.label, label)] for each in sides)
        return not (np.isin(was, now).all() or np.isin(now, was).all())

    def _joined(self, patterns: list[Pattern]) -> list[Pattern]:
        """Several classes that are all given one wrong class are one habit, unless it is really that of one."""
        faults: dict[int, list[Ints]] = {}
        for each in patterns:
            if each.predicted_label is not None:
                faults.setdefault(each.predicted_label, []).append(each.faults)
        shared = [
            label
            for label, own in faults.items()
            if len(own) >= _FEWEST_TO_JOIN and self._class_of(np.concatenate(own)) is None
        ]
        joined = [Pattern(Cause.WRONG_CLASS, _no_rows(), None, label) for label in shared]
        return joined + [each for each in patterns if each.predicted_label not in shared]

    def _extents(self, losses: Losses, local: Losses) -> list[tuple[int | None, Place | None]]:
        """The classes in which some losses are clear, each with the place in which the `local` ones lie."""
        pages, extents = self.dataset.pages, []
        for label in _clear_labels(losses):
            own = self._within(local, label, None)
            extents.append((label, find_place(pages, own.page, own.amount, count_by(own.page, len(pages)))))
        return extents

    def _within(self, losses: Losses, label: int | None, place: Place | None) -> Losses:
        return losses.where(self._is_inside(place)[losses.page] & _is_of(losses.label, label))

    def _per_page(self, losses: Losses) -> Floats:
        """Nothing, unless the net loss stands out from the gains."""
        is_clear = losses.amount.sum() > _chance(losses.amount)
        return sum_by(losses.page, losses.amount * is_clear, len(self.dataset.pages))

    def _changed(self, is_chosen: list[Bools]) -> tuple[Ints, Ints]:
        gone, came = self.turnover.gone, self.turnover.came
        return gone[is_chosen[0][gone]], came[is_chosen[1][came]]

    def _events(self, gone: Ints, came: Ints) -> tuple[Ints, Floats]:
        """Each fault's page and what it loses: 1 or, for a merge, its unfound regions."""
        page = np.concatenate([self.turnover.old.page[gone], self.turnover.new.page[came]])
        old, new = (merged.clip(1) for merged in self.turnover.merged)
        return page, np.concatenate([-1.0 * old[gone], new[came]])

    def _is_inside(self, place: Place | None) -> Bools:
        pages = np.arange(len(self.dataset.pages))
        return np.isin(pages, place.pages if place else pages)


def _chance(losses: Floats) -> float:
    """The net loss that chance could give, if the gains among these are its doing."""
    gains = losses.clip(max=0)
    return float(_EVIDENCE * np.sqrt(2 * gains @ gains))


def _clear_labels(losses: Losses) -> list[int | None]:
    """One or two classes that have nearly all of the loss, or else None for all classes, if the loss is clear."""
    net, variance = (sum_by(losses.label, each, 1) for each in (losses.amount, losses.amount**2))
    clear = np.flatnonzero(net > _EVIDENCE * np.sqrt(variance))
    largest = clear[np.argsort(-net[clear], kind="stable")][:2]
    rest = np.setdiff1d(np.arange(len(net)), largest)
    if len(largest) and net[rest].sum() <= max(
        _EVIDENCE * np.sqrt(variance[rest].sum()), (1 - _NEARLY_ALL) * net.sum()
    ):
        return list(largest.tolist())
    return [None] if net.sum() > _EVIDENCE * np.sqrt(variance.sum()) else []


def _is_of(labels: Ints, label: int | None) -> Bools:
    return np.ones(len(labels), bool) if label is None else np.equal(labels, label)


def _fits(faults: Faults, pattern: Pattern) -> Bools:
    is_named = _is_of(faults.label, pattern.label) & _is_of(faults.predicted_label, pattern.predicted_label)
    return is_named & np.equal(faults.cause, pattern.cause)
