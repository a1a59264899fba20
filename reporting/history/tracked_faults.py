"""What a regression is followed by. A score would not do: gains elsewhere can hide a fault, and losses outlast it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from copy import copy
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, mean_of_defined, ratio, sum_by
from layout_report.metrics.comparison.harm_table import COUNTED_IN_BOXES, WAYS
from layout_report.metrics.comparison.losses import REGIONS_PER_IOU
from layout_report.metrics.comparison.rule import Drops
from layout_report.metrics.comparison.scopes import EVERY, Scope
from layout_report.metrics.comparison.scorecard import MAP
from layout_report.metrics.comparison.shifts import EMPTY_PAGES, FIT, SCORES
from layout_report.metrics.comparison.significance import is_significant
from layout_report.metrics.diagnosis.harms import ABOUT_BOXES, Way
from layout_report.reporting.comparison.findings import ChangeFinding
from layout_report.reporting.history.fault_group import FaultGroup
from layout_report.reporting.history.record import RunFaults
from layout_report.reporting.history.scored_runs import ScoredRuns
from layout_report.reporting.history.store import StoredRun

_WAYS = {key: way for way, key in enumerate(WAYS)} | {EMPTY_PAGES: Way.MISSED}
_UNITS = {WAYS[way]: "boxes" for way in COUNTED_IN_BOXES} | {EMPTY_PAGES: "regions on empty pages"}


class ScopeLoss:
    """What one scope, in which some `figures` fell, lost between two runs: by its faults, and in fit."""

    def __init__(self, scored: ScoredRuns, scope: int, figures: Bools, before: StoredRun, after: StoredRun) -> None:
        shared, truth = scored.timeline.shared(before, after), scored.timeline.dataset.truth
        self.figures, self.label = figures, int(scored.scopes.label[scope])
        self.pages = np.isin(np.arange(len(shared)), scored.scopes.pages(scope)) & shared
        self.runs = old, new = scored.faults[before], scored.faults[after]
        self.is_inside = [
            self.pages[run.page] & (self._has_class(run.label) | self._has_class(run.predicted_label))
            for run in self.runs
        ]
        is_own_region = self.pages[truth.page] & self._has_class(truth.label)
        self.in_fit = REGIONS_PER_IOU * np.nan_to_num(old.iou - new.iou) * is_own_region
        self.total = max(float(self.is_inside[1].sum() - self.is_inside[0].sum() + self.in_fit.sum()), 1)

    def _has_class(self, label: Ints) -> Bools:
        return np.equal(label, self.label) | (self.label == EVERY)


class TrackedFault(ABC):
    """How much of a group of faults each run has."""

    measure: str
    is_count = False
    higher_is_worse = True
    figure = MAP  # the one that shows it, if only one does

    def __init__(self, scored: ScoredRuns, group: FaultGroup) -> None:
        self.scored, self.group = scored, group
        self.dataset, self._shared = scored.timeline.dataset, scored.timeline.shared
        self.regions = group.pages[self.dataset.truth.page]
        if group.class_name and _WAYS.get(group.kind) not in ABOUT_BOXES:
            self.regions &= self.dataset.truth.label == self.dataset.classes.index(group.class_name)

    @abstractmethod
    def amount(self, run: StoredRun, pages: Bools) -> float:
        """In `measure`, as the outputs show it."""

    @abstractmethod
    def growth(self, before: StoredRun, after: StoredRun) -> float:
        """How much worse it became, on the scale of a score."""

    @abstractmethod
    def grew_significantly(self, before: StoredRun, after: StoredRun, tests: int = 1) -> bool: ...

    def share_of(self, loss: ScopeLoss) -> float:
        """For a fault that only one figure shows: all of a drop in that figure alone, within its class and pages."""
        is_own_class = loss.label == EVERY or self.group.class_name in (None, self.dataset.classes[loss.label])
        is_own_figure = np.flatnonzero(loss.figures).tolist() == [self.figure]
        return float(is_own_class and is_own_figure and (self.group.pages & loss.pages).any())

    def among(self, faults: RunFaults) -> Bools:
        """The faults that are of this kind."""
        return np.zeros(len(faults.page), bool)

    def apart_from(self, others: "list[TrackedFault]") -> Self:
        """Without the narrower faults among those, which are followed on their own."""
        return self

    def is_covered(self, before: StoredRun, after: StoredRun) -> bool:
        """Are most of its regions lost for other reasons? One with no box is no longer misnamed, nor mended."""
        regions, runs = self._regions_on(self._shared(before, after)), [self.scored.faults[r] for r in (before, after)]
        could_show, can_show = (np.isfinite(run.iou[regions]).sum() + self.among(run).sum() for run in runs)
        return bool(can_show < could_show / 2 or (self.regions.any() and not regions.any()))

    def makes_most_of(self, wider: "TrackedFault", before: StoredRun, after: StoredRun) -> bool:
        """Of what a wider fault grew by."""
        old, new = self.scored.faults[before], self.scored.faults[after]
        own, whole = (fault.among(new).sum() - fault.among(old).sum() for fault in (self, wider))
        return bool(wider.group.includes(self.group) and 0 < whole < 2 * own)

    def draws_false_boxes(self, pages: Bools, before: StoredRun, after: StoredRun) -> bool:
        """Are most of the false boxes that some pages gained on the regions that have this fault?"""
        old, new = (self.scored.faults[run] for run in (before, after))
        own = new.false @ (self.among(new) & pages[new.page]) - old.false @ (self.among(old) & pages[old.page])
        return bool(0 < new.false @ pages[new.page] - old.false @ pages[old.page] < 2 * own)

    def _regions_on(self, pages: Bools) -> Bools:
        return self.regions & pages[self.dataset.truth.page]

    def _is_significant(self, page_gain: Floats, regions: Bools, tests: int) -> bool:
        pages = self.dataset.pages
        return is_significant(pages, page_gain, count_by(self.dataset.truth.page[regions], len(pages)), tests)


class CountedFault(TrackedFault):
    """One kind of harm, or the missed regions of pages that have no box at all."""

    is_count = True

    def __init__(self, scored: ScoredRuns, group: FaultGroup) -> None:
        super().__init__(scored, group)
        self.measure, self._left_out = _UNITS.get(group.kind, "regions"), list[TrackedFault]()

    def apart_from(self, others: list[TrackedFault]) -> Self:
        rest, own = copy(self), self.group
        rest._left_out = [each for each in others if own.includes(each.group) and not each.group.includes(own)]
        return rest

    def among(self, faults: RunFaults) -> Bools:
        group, pages = self.group, self.group.pages.copy()
        if group.kind == EMPTY_PAGES:
            pages[self.dataset.truth.page[np.isfinite(faults.iou)]] = False
            pages[faults.page[faults.cause != Way.MISSED]] = False
        is_own: Bools = (faults.cause == _WAYS[group.kind]) & pages[faults.page]
        for label, name in ((faults.label, group.class_name), (faults.predicted_label, group.other_class)):
            if name is not None:
                is_own &= label == self.dataset.classes.index(name)
        for narrower in self._left_out:
            is_own &= ~narrower.among(faults)
        return is_own

    def is_covered(self, before: StoredRun, after: StoredRun) -> bool:
        return self.group.kind != EMPTY_PAGES and super().is_covered(before, after)

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(self._per_page(run)[pages].sum())

    def growth(self, before: StoredRun, after: StoredRun) -> float:
        shared = self._shared(before, after)
        return (self.amount(after, shared) - self.amount(before, shared)) / max(int(self._regions_on(shared).sum()), 1)

    def grew_significantly(self, before: StoredRun, after: StoredRun, tests: int = 1) -> bool:
        shared = self._shared(before, after)
        gain = (self._per_page(before) - self._per_page(after)) * shared
        return self._is_significant(gain, self._regions_on(shared), tests)

    def share_of(self, loss: ScopeLoss) -> float:
        old, new = (self.among(run)[inside].sum() for run, inside in zip(loss.runs, loss.is_inside, strict=True))
        return float(new - old) / loss.total

    def _per_page(self, run: StoredRun) -> Floats:
        faults = self.scored.faults[run]
        return count_by(faults.page[self.among(faults)], len(self.dataset.pages))


class LooserFit(TrackedFault):
    """Boxes that still match, but less closely."""

    measure, higher_is_worse = "mean IoU", False

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(mean_of_defined(self.scored.faults[run].iou[self._regions_on(pages)]))

    def growth(self, before: StoredRun, after: StoredRun) -> float:
        return -float(mean_of_defined(self._gain(before, after)))

    def grew_significantly(self, before: StoredRun, after: StoredRun, tests: int = 1) -> bool:
        gain = self._gain(before, after)
        page_gain = sum_by(self.dataset.truth.page, np.nan_to_num(gain), len(self.dataset.pages))
        return self._is_significant(page_gain, np.isfinite(gain), tests)

    def share_of(self, loss: ScopeLoss) -> float:
        return float(loss.in_fit[self.regions].sum()) / loss.total

    def _gain(self, before: StoredRun, after: StoredRun) -> Floats:
        """Per region, or NaN unless it is one of its own and both runs find it."""
        change = self.scored.faults[after].iou - self.scored.faults[before].iou
        return np.where(self.regions, REGIONS_PER_IOU * change, np.nan)


class Misranking(TrackedFault):
    """Scores that put wrong boxes before right ones."""

    measure = "share of wrong boxes ranked above right ones"

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(ratio(*self._per_page(run, pages).sum(axis=1)))

    def growth(self, before: StoredRun, after: StoredRun) -> float:
        shared = self._shared(before, after)
        rise = np.nan_to_num(self.amount(after, shared)) - np.nan_to_num(self.amount(before, shared))
        # The ranking costs AP in proportion to the wrong boxes that there are to rank.
        wrong_per_region = self._per_page(before, shared)[1].sum() / max(int(self._regions_on(shared).sum()), 1)
        return float(rise * min(wrong_per_region, 1))

    def grew_significantly(self, before: StoredRun, after: StoredRun, tests: int = 1) -> bool:
        shared = self._shared(before, after)
        misranked, wrong = np.stack([self._per_page(run, shared) for run in (before, after)], axis=1)
        beyond_usual = misranked - wrong * np.nan_to_num(ratio(misranked.sum(), wrong.sum()))
        return self._is_significant(beyond_usual[0] - beyond_usual[1], self._regions_on(shared), tests)

    def _per_page(self, run: StoredRun, pages: Bools) -> Floats:
        """(2, pages): the misranked boxes, and all the wrong ones."""
        run_faults, name = self.scored.faults[run], self.group.class_name
        page, label = run_faults.ranked_page, self.dataset.classes.index(name) if name else EVERY
        is_own = (run_faults.ranked_label == label) & (pages & self.group.pages)[page]
        return np.array([sum_by(page, each * is_own, len(pages)) for each in (run_faults.misranked, run_faults.wrong)])


class FallenFigure(TrackedFault):
    """Where none of those accounts for a drop, the figure that showed it most clearly."""

    higher_is_worse = False

    def __init__(self, scored: ScoredRuns, group: FaultGroup, scopes: Collection[Scope], drops: Drops) -> None:
        super().__init__(scored, group)
        is_own = np.isin(np.arange(len(scored.scopes)), [scored.row_of[scope] for scope in scopes])
        evidence = np.where(drops.counts & is_own, np.nan_to_num(drops.evidence), -1)
        self.figure, self.scope = divmod(int(evidence.argmax()), len(scored.scopes))
        name = scored.scopes.names[self.scope]
        label = ("AP" if name.class_name else "mAP", "F1", "COTe", "Intact", "Order", "Share read")[self.figure]
        where = name.document or (name.slice or "").partition("=")[2]
        self.measure = " ".join(filter(None, [name.class_name, label, where and f"in {where}"]))

    def amount(self, run: StoredRun, pages: Bools) -> float:
        return float(self.scored.figures[run][self.figure, self.scope])

    def growth(self, before: StoredRun, after: StoredRun) -> float:
        return float(self.scored.untested_drops(before, after)[self.figure, self.scope])

    def grew_significantly(self, before: StoredRun, after: StoredRun, tests: int = 1) -> bool:
        return bool(self.scored.drops(before, after).evidence[self.figure, self.scope] >= 1)


def track(scored: ScoredRuns, finding: ChangeFinding, runs: tuple[StoredRun, StoredRun]) -> TrackedFault:
    """The finding is one of those two runs' pair."""
    group = FaultGroup.of(finding, scored.timeline.shared(*runs))
    fault: TrackedFault | None = None
    if group.kind in _WAYS:
        fault = CountedFault(scored, group)
    elif group.kind == FIT:
        fault = LooserFit(scored, group)
    elif group.kind == SCORES:
        fault = Misranking(scored, group)
    if fault and fault.growth(*runs) > 0:
        return fault
    return FallenFigure(scored, group, finding.change.scopes, scored.drops(*runs))
