"""What a regression is followed by. A score would not do: gains elsewhere can hide a fault, and losses outlast it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from layout_report.comparison.findings import ChangeFinding
from layout_report.history.record import RunFaults
from layout_report.history.scored_runs import Ruling, ScoredRuns
from layout_report.history.store import StoredRun
from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, ratio, sum_by
from layout_report.metrics.comparison.rule import is_beyond_chance
from layout_report.metrics.comparison.scopes import EVERY, Scope
from layout_report.metrics.comparison.shifts import EMPTY_PAGES, FIT
from layout_report.metrics.diagnosis.causes import Cause

_CAUSES = {cause.key: cause for cause in Cause} | {EMPTY_PAGES: Cause.MISSED}
_OF_BOXES = (Cause.DUPLICATE, Cause.SPURIOUS)
_REGIONS_AN_IOU = 2  # over COCO's ten thresholds, losing 0.5 of IoU loses the region


@dataclass(frozen=True)
class Habit:
    """One kind of fault, in one class or all, on some of the latest run's pages."""

    kind: str
    class_name: str | None
    other_class: str | None
    pages: Bools

    @classmethod
    def of(cls, finding: ChangeFinding, compared: Bools) -> Self:
        """`compared` are the pages of the finding's pair."""
        place = finding.pages if finding.kind == EMPTY_PAGES else finding.place
        every = np.arange(len(compared))
        pages = np.isin(every, every if place is None else every[compared][place])
        return cls(finding.kind, finding.class_name, finding.other_class, pages)

    def includes(self, other: "Habit") -> bool:
        """Is the other this habit, or a part of it?"""
        is_alike = self.kind == other.kind and self.class_name in (None, other.class_name)
        is_inside = 2 * (self.pages & other.pages).sum() > other.pages.sum()
        return bool(is_alike and self.other_class in (None, other.other_class) and is_inside)


class Loss:
    """What one scope lost between two runs: the faults that it gained, and the fit of its regions."""

    def __init__(self, scored: ScoredRuns, scope: int, figures: Bools, before: StoredRun, after: StoredRun) -> None:
        shared, truth = scored.footing.shared(before, after), scored.footing.dataset.truth
        self.figures, self.label = figures, int(scored.scopes.label[scope])
        self.pages = np.isin(np.arange(len(shared)), scored.scopes.pages(scope)) & shared
        self._old, self._new = scored.faults[before], scored.faults[after]
        self._regions = np.flatnonzero(self.pages[truth.page] & self._has_class(truth.label))
        self.total = self.in_faults(lambda faults: faults.page >= 0) + self.in_fit(truth.page >= 0)

    def in_faults(self, is_chosen: Callable[[RunFaults], Bools]) -> float:
        old, new = (int((is_chosen(faults) & self._is_inside(faults)).sum()) for faults in (self._old, self._new))
        return new - old

    def in_fit(self, is_chosen: Bools) -> float:
        regions = self._regions[is_chosen[self._regions]]
        return _REGIONS_AN_IOU * float(np.nansum(self._old.iou[regions] - self._new.iou[regions]))

    def _is_inside(self, faults: RunFaults) -> Bools:
        return self.pages[faults.page] & (self._has_class(faults.label) | self._has_class(faults.predicted_label))

    def _has_class(self, label: Ints) -> Bools:
        return np.equal(label, self.label) | (self.label == EVERY)


class OwnFault(ABC):
    """A habit, and how much of it each run has."""

    measure: str
    is_count = False

    def __init__(self, scored: ScoredRuns, habit: Habit) -> None:
        self.scored, self.habit, self.dataset = scored, habit, scored.footing.dataset
        self.regions = habit.pages[self.dataset.truth.page]
        if habit.class_name and habit.kind != Cause.SPURIOUS.key:
            self.regions &= self.dataset.truth.label == self.dataset.classes.index(habit.class_name)

    @abstractmethod
    def amount(self, run: StoredRun, pages: Bools) -> float:
        """In `measure`, as the outputs show it."""

    @abstractmethod
    def excess(self, before: StoredRun, after: StoredRun) -> float:
        """How much worse it became, on the scale of a score."""

    @abstractmethod
    def grew_beyond_chance(self, before: StoredRun, after: StoredRun, tries: int = 1) -> bool: ...

    @abstractmethod
    def share_of(self, loss: Loss) -> float: ...

    def among(self, faults: RunFaults) -> Bools:
        """The faults that are of this kind."""
        return np.zeros(len(faults.page), bool)

    def is_covered(self, before: StoredRun, after: StoredRun) -> bool:
        """Are most of its regions lost for other reasons? One with no box is no longer misnamed, nor mended."""
        regions = self.regions & self.scored.footing.shared(before, after)[self.dataset.truth.page]
        old, new = self.scored.faults[before], self.scored.faults[after]
        could_show = [np.isfinite(each.iou[regions]).sum() + self.among(each).sum() for each in (old, new)]
        return bool(2 * could_show[1] < could_show[0] or (self.regions.any() and not regions.any()))

    def _is_beyond_chance(self, page_gain: Floats, regions: Bools, tries: int) -> bool:
        pages = self.dataset.pages
        return is_beyond_chance(pages, page_gain, count_by(self.dataset.truth.page[regions], len(pages)), tries)


class CountedFault(OwnFault):
    """One of the causes that a diagnosis counts."""

    is_count = True

    def __init__(self, scored: ScoredRuns, habit: Habit, cause: Cause) -> None:
        super().__init__(scored, habit)
        self.cause, self.measure = cause, "boxes" if cause in _OF_BOXES else "regions"

    def among(self, faults: RunFaults) -> Bools:
        is_own: Bools = (faults.cause == self.cause) & self.habit.pages[faults.page]
        for label, name in ((faults.label, self.habit.class_name), (faults.predicted_label, self.habit.other_class)):
            if name is not None:
                is_own &= label == self.dataset.classes.index(name)
        return is_own

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(self._per_page(run)[pages].sum())

    def excess(self, before: StoredRun, after: StoredRun) -> float:
        shared = self.scored.footing.shared(before, after)
        regions = int((self.regions & shared[self.dataset.truth.page]).sum())
        return (self.amount(after, shared) - self.amount(before, shared)) / max(regions, 1)

    def grew_beyond_chance(self, before: StoredRun, after: StoredRun, tries: int = 1) -> bool:
        shared = self.scored.footing.shared(before, after)
        gain = (self._per_page(before) - self._per_page(after)) * shared
        return self._is_beyond_chance(gain, self.regions & shared[self.dataset.truth.page], tries)

    def share_of(self, loss: Loss) -> float:
        return loss.in_faults(self.among) / max(loss.total, 1)

    def _per_page(self, run: StoredRun) -> Floats:
        faults = self.scored.faults[run]
        return count_by(faults.page[self.among(faults)], len(self.dataset.pages))


class LooserFit(OwnFault):
    """Boxes that still match, but less closely."""

    measure = "mean IoU"

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return _mean(self.scored.faults[run].iou[self.regions & pages[self.dataset.truth.page]])

    def excess(self, before: StoredRun, after: StoredRun) -> float:
        return -_mean(self._gain(before, after))

    def grew_beyond_chance(self, before: StoredRun, after: StoredRun, tries: int = 1) -> bool:
        gain = self._gain(before, after)
        page_gain = sum_by(self.dataset.truth.page, np.nan_to_num(gain), len(self.dataset.pages))
        return self._is_beyond_chance(page_gain, np.isfinite(gain), tries)

    def share_of(self, loss: Loss) -> float:
        return loss.in_fit(self.regions) / max(loss.total, 1)

    def _gain(self, before: StoredRun, after: StoredRun) -> Floats:
        """Per region, or NaN unless it is one of its own and both runs find it."""
        change = self.scored.faults[after].iou - self.scored.faults[before].iou
        return np.where(self.regions, _REGIONS_AN_IOU * change, np.nan)


class FallenFigure(OwnFault):
    """Where no fault accounts for a drop, as with spoilt scores, the figure that showed it most clearly."""

    def __init__(self, scored: ScoredRuns, habit: Habit, scopes: Collection[Scope], ruling: Ruling) -> None:
        super().__init__(scored, habit)
        is_own = np.isin(np.arange(len(scored.scopes)), [scored.row_of[scope] for scope in scopes])
        clearness = np.where(ruling.counts & is_own, np.nan_to_num(ruling.evidence), -1)
        figure, scope = self.at = divmod(int(clearness.argmax()), len(scored.scopes))
        name = scored.scopes.names[scope]
        label = ("AP" if name.class_name else "mAP", "F1", "COTe")[figure]
        where = name.document or (name.slice or "").partition("=")[2]
        self.measure = " ".join(filter(None, [name.class_name, label, where and f"in {where}"]))

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(self.scored.figures[run][self.at])

    def excess(self, before: StoredRun, after: StoredRun) -> float:
        return self.scored.drop(before, after, self.at)

    def grew_beyond_chance(self, before: StoredRun, after: StoredRun, tries: int = 1) -> bool:
        return bool(self.scored.ruling(before, after).evidence[self.at] >= 1)

    def share_of(self, loss: Loss) -> float:
        """All of a drop in its own figure alone, within its class and pages."""
        is_own_class = loss.label == EVERY or self.habit.class_name in (None, self.dataset.classes[loss.label])
        is_own_figure = np.flatnonzero(loss.figures).tolist() == [self.at[0]]
        return float(is_own_class and is_own_figure and (self.habit.pages & loss.pages).any())


def own_fault(scored: ScoredRuns, finding: ChangeFinding, runs: tuple[StoredRun, StoredRun], tries: int) -> OwnFault:
    """The finding is one of those two runs' pair."""
    habit = Habit.of(finding, scored.footing.shared(*runs))
    fault: OwnFault | None = None
    if finding.kind in _CAUSES:
        fault = CountedFault(scored, habit, _CAUSES[finding.kind])
    elif finding.kind == FIT:
        fault = LooserFit(scored, habit)
    if fault and fault.excess(*runs) > 0:
        return fault
    return FallenFigure(scored, habit, finding.scopes, scored.ruling(*runs, tries))


def _mean(values: Floats) -> float:
    return float(ratio(np.nansum(values), np.isfinite(values).sum()))
