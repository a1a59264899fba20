"""One model's regressions, found by replaying its runs in order. Nothing but the runs and acceptances is kept.

Each run opens one for each cause of a drop that counts, and closes those whose own fault is back at its earlier level.
A drop is from the run before; from the runs before a regression that recedes; or, for a drift, from a better run.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.batches import in_parallel
from layout_report.metrics.comparison.onset import onset
from layout_report.metrics.comparison.scopes import KINDS
from layout_report.metrics.comparison.shifts import FALSE_BOXES, STACKED
from layout_report.metrics.comparison.significance import ROUNDING
from layout_report.reporting.comparison.findings import ChangeFinding
from layout_report.reporting.history.scored_runs import BATCH, ScoredRuns
from layout_report.reporting.history.store import StoredRun
from layout_report.reporting.history.tracked_faults import ScopeLoss, TrackedFault, track

_BASELINE_RUNS = 3
_EQUAL_RUNS = 20  # the best of this many equal runs is not taken for a better one
_WORTH_TESTING = 0.5  # of the margin of error since the run before: a smaller gap from an earlier run is not tested


@dataclass(eq=False)
class Regression:
    fault: TrackedFault
    finding: ChangeFinding  # that opened it
    found_between: tuple[StoredRun, StoredRun]  # the runs of that finding
    baselines: list[StoredRun]  # the run that it was found against, and those before it that chance cannot tell from it
    began: StoredRun
    opened: StoredRun
    attributed: Ints  # per scope: the index of the last run whose drop there was put down to this, or 0
    worsened: StoredRun | None = None
    ended: StoredRun | None = None
    is_accepted: bool = False

    @property
    def reference(self) -> StoredRun:
        return self.baselines[0]

    def recedes(self, before: StoredRun, run: StoredRun) -> bool:
        """Is most of what was left of it gone?"""
        was, left = (self.fault.growth(self.reference, each) for each in (before, run))
        return left < was / 2

    def is_mended_in(self, run: StoredRun, open_faults: list[TrackedFault]) -> bool:
        """It must be nearer its level than where it opened, and what is left too small to count, or within chance."""
        fault = self.fault.apart_from(open_faults)
        left, at_first = (fmean(fault.growth(each, end) for each in self.baselines) for end in (run, self.opened))
        if not left <= max(at_first, 0) / 2 or self.fault.is_covered(self.reference, run):
            return False
        is_small = left < fault.scored.thresholds.min_change
        return bool(is_small or not all(fault.grew_significantly(each, run) for each in self.baselines))


@dataclass(frozen=True)
class _Comparison:
    """Drops that count between two runs, given by their indices, and the causes of those drops."""

    earlier: int
    index: int
    scopes: Bools
    causes: list[ChangeFinding]


class Ledger:
    def __init__(self, scored: ScoredRuns, accepted: Collection[StoredRun]) -> None:
        self.scored, self.runs = scored, scored.timeline.runs
        self.regressions: list[Regression] = []
        self._start = 0  # no run before an accepted one is a baseline
        self._last_good = 0  # the earliest run that a regression was found against, since the gate turned red
        for first in range(0, len(self.runs), BATCH):
            indices = range(first, min(first + BATCH, len(self.runs)))
            scored.prepare([self.runs[index] for index in indices])
            for index, step in zip(indices, in_parallel(self._step, indices), strict=True):
                self._replay(index, step, is_accepted=self.runs[index] in accepted)

    @property
    def open(self) -> list[Regression]:
        return [each for each in self.regressions if each.ended is None]

    def _replay(self, index: int, step: _Comparison | None, *, is_accepted: bool) -> None:
        run, was_open = self.runs[index], self.open
        grown = self._attribute(step) if step else []
        self._close_mended([each for each in was_open if each not in grown], index)
        best_runs = self._best_runs(index)
        in_parallel(lambda earlier: self.scored.drops(self.runs[earlier], run), best_runs)  # fills the cache
        for earlier in best_runs:
            self._check_drift(earlier, index)
        if is_accepted:
            self._start = index
            for each in self.open:
                each.ended, each.is_accepted = run, True
        references = [self.runs.index(each.reference) for each in self.open]
        self._last_good = min(self._last_good, *references) if references else index

    def _step(self, index: int) -> _Comparison | None:
        before, run = self.runs[index - 1], self.runs[index]
        if not index or not self._overlap(before, run):
            return None
        return self._explained(index - 1, index, self.scored.drops(before, run).counts)

    def _close_mended(self, regressions: list[Regression], index: int) -> None:
        """Closes those that are mended. A bad run is no baseline, so what follows one is held to the runs before."""
        before, run, open_faults = self.runs[index - 1], self.runs[index], [each.fault for each in self.open]
        for each in regressions:
            each.ended = run if each.is_mended_in(run, open_faults) else None
        if good := {each.reference for each in regressions if each.ended or each.recedes(before, run)}:
            for earlier in sorted({self._last_good, *map(self.runs.index, good)}, reverse=True):
                self._compare_with(earlier, index)

    def _compare_with(self, earlier: int, index: int) -> None:
        good, run = self.runs[earlier], self.runs[index]
        if not self._overlap(good, run):
            return
        is_level = earlier == self._start or self._is_confirmed(earlier, run)
        counts = self._unaccounted(self.scored.drops(good, run).counts & is_level, good, index)
        if comparison := self._explained(earlier, index, counts):
            causes = [each for each in comparison.causes if self._counts_from_every_baseline(each, earlier, run)]
            if causes:
                self._attribute(replace(comparison, causes=causes))

    def _counts_from_every_baseline(self, cause: ChangeFinding, earlier: int, run: StoredRun) -> bool:
        """The run before a regression was often a lucky one, so the drop must count from each of its baselines."""
        baselines = self._baselines(track(self.scored, cause, (self.runs[earlier], run)), earlier)
        counts = [self.scored.drops(each, run).counts for each in baselines if self._overlap(each, run)]
        return bool(np.all(counts, axis=0)[:, self._rows(cause)].any())

    def _check_drift(self, earlier: int, index: int) -> None:
        best, run = self.runs[earlier], self.runs[index]
        counts = self._unaccounted(self.scored.drops(best, run).counts & (self._drift_start() <= earlier), best, index)
        if counts.any() and (comparison := self._explained(earlier, index, counts & self._is_confirmed(earlier, run))):
            self._attribute(comparison)

    def _unaccounted(self, counts: Bools, best: StoredRun, index: int) -> Bools:
        """Takes out the drops that are the doing of open regressions, and attributes them to those."""
        for scope in np.flatnonzero(counts.any(axis=0)).tolist():
            if known := self._accounting_for(scope, counts[:, scope], best, self.runs[index]):
                known.attributed[scope], counts[:, scope] = index, False
        return counts

    def _explained(self, earlier: int, index: int, counts: Bools) -> _Comparison | None:
        if not counts.any():
            return None
        scopes, pair = np.asarray(counts.any(axis=0)), self.scored.pair(self.runs[earlier], self.runs[index], "")
        causes = [each for each in pair.all_findings if each.change.is_worse and scopes[self._rows(each)].any()]
        return _Comparison(earlier, index, scopes, causes)

    def _attribute(self, comparison: _Comparison) -> list[Regression]:
        """Returns the regressions that it was put down to."""
        earlier, index = comparison.earlier, comparison.index
        runs, is_step = (self.runs[earlier], self.runs[index]), earlier == index - 1
        run, unexplained, regressions = runs[1], comparison.scopes.copy(), []
        for finding in comparison.causes:
            fault = track(self.scored, finding, runs)
            regression = self._same_as(fault, runs, is_step=is_step)
            if regression is None:
                began = run if is_step else self._onset(fault, earlier, index)
                attributed = np.where(fault.group.touches(self.scored.scopes), index, 0)
                regression = Regression(fault, finding, runs, self._baselines(fault, earlier), began, run, attributed)
                self.regressions.append(regression)
            elif is_step and regression.opened is not run:
                regression.worsened = run
            elif regression.ended and earlier < self.runs.index(regression.reference):
                regression.baselines = self._baselines(regression.fault, earlier)  # it only matched a bad run
            regressions.append(regression)
            regression.ended, regression.attributed[self._rows(finding)] = None, index
            unexplained[self._rows(finding)] = False
        for regression in self.open:  # what no finding tells is a side effect of one of them
            regression.attributed[unexplained] = index
        return regressions

    def _rows(self, finding: ChangeFinding) -> list[int]:
        return [self.scored.row_of[scope] for scope in finding.change.scopes]

    def _drift_start(self) -> Ints:
        """Per scope, the first run that a drift is measured from. A drop that is open already is not found again."""
        since = np.full(len(self.scored.scopes), self._start)
        for regression in self.open:
            since = np.maximum(since, regression.attributed)
        return since

    def _best_runs(self, index: int) -> list[int]:
        """For each kind of scope, the best earlier run of the figure that is now most clearly below its best."""
        if index - 1 <= self._start or not self._overlap(*self.runs[index - 1 : index + 1]):
            return []
        scored, (before, run) = self.scored, self.runs[index - 1 : index + 1]
        earlier = np.arange(index - 1, self._start - 1, -1)  # so that of equals, the latest is picked
        figures = np.nan_to_num([scored.figures[self.runs[each]] for each in earlier], nan=-np.inf)
        figures = np.where(earlier[:, None, None] >= self._drift_start(), figures, -np.inf)
        best, now = figures.argmax(axis=0), scored.figures[run]
        least = min(scored.thresholds.min_change, scored.thresholds.max_drop)
        is_candidate = (best > 0) & (figures.max(axis=0) - now > least - ROUNDING)
        held_twice = np.minimum(figures[1:], figures[:-1]).max(axis=0)
        step = scored.drops(before, run)
        margin = np.fmin(step.margin, step.least)  # a large drop counts within chance too
        clearness = (held_twice - now) / np.fmax(margin, ROUNDING)
        chosen = []
        for kind in range(len(KINDS)):
            of_kind = np.where(is_candidate & (scored.scopes.kind == kind), clearness, 0)
            if of_kind.max() >= _WORTH_TESTING:
                chosen.append(int(earlier[best.flat[of_kind.argmax()]]))
        return [each for each in dict.fromkeys(chosen) if self._overlap(self.runs[each], run)]

    def _is_confirmed(self, earlier: int, run: StoredRun) -> Bools:
        """The best of many runs was partly lucky, so a neighbour must show a drop too, unless it really beat both."""
        best, drops = self.runs[earlier], self.scored.drops
        indices = [each for each in (earlier - 1, earlier + 1) if each >= self._start]
        neighbours = [self.runs[each] for each in indices if self._overlap(self.runs[each], best, run)]
        is_seconded = np.any([drops(each, run).counts for each in neighbours], axis=0)
        stood_out = np.all([drops(best, each).evidence >= 1 for each in neighbours], axis=0)
        return np.asarray(is_seconded | stood_out)

    def _accounting_for(self, scope: int, figures: Bools, before: StoredRun, after: StoredRun) -> Regression | None:
        """The open regression that does most to lower some figures of a scope, if the open ones do most of it."""
        if not self.open:
            return None
        loss = ScopeLoss(self.scored, scope, figures, before, after)
        shares = np.array([each.fault.share_of(loss) for each in self.open]).clip(0)
        return self.open[shares.argmax()] if shares.sum() > 1 / 2 else None

    def _same_as(self, fault: TrackedFault, runs: tuple[StoredRun, StoredRun], *, is_step: bool) -> Regression | None:
        """One that has only just closed has not. A part of one is new if it fell suddenly, or outlasts the whole."""
        for each in self.regressions:
            own = each.fault.group
            is_same = own.includes(fault.group) and (fault.group.includes(own) or not (is_step or each.ended))
            if fault.group.kind in (STACKED, FALSE_BOXES):
                is_same = is_same or each.fault.draws_false_boxes(fault.group.pages, *runs)
            if each.ended in (None, runs[1]) and (is_same or each.fault.makes_most_of(fault, *runs)):
                return each
        return None

    def _baselines(self, fault: TrackedFault, earlier: int) -> list[StoredRun]:
        """Several runs, so that one lucky run does not set a level that no later one can reach."""
        baselines = [self.runs[earlier]]
        for run in reversed(self.runs[max(earlier + 1 - _BASELINE_RUNS, self._start) : earlier]):
            orders = ((run, baselines[0]), (baselines[0], run))
            if not self._overlap(run, baselines[0]) or any(self._really_grew(fault, *order) for order in orders):
                break
            baselines.append(run)
        return baselines

    def _really_grew(self, fault: TrackedFault, before: StoredRun, after: StoredRun) -> bool:
        """Beyond chance, and with a drop that counts somewhere in its pages."""
        if not fault.grew_significantly(before, after, _EQUAL_RUNS):
            return False
        dropped = np.flatnonzero(self.scored.drops(before, after, _EQUAL_RUNS).counts.any(axis=0))
        return any(fault.group.pages[self.scored.scopes.pages(scope)].any() for scope in dropped.tolist())

    def _onset(self, fault: TrackedFault, earlier: int, index: int) -> StoredRun:
        """A fault that came back began after it last ended."""
        alike = [each for each in self.regressions if each.fault.group.includes(fault.group)]
        ends = [self.runs.index(each.ended) for each in alike if each.ended]
        runs = self.runs[max([earlier, *(end for end in ends if end < index)]) : index + 1]
        growth = [fault.growth(runs[0], run) if self._overlap(runs[0], run) else np.nan for run in runs]
        return runs[onset(-np.array(growth))]

    def _overlap(self, *runs: StoredRun) -> bool:
        return bool(self.scored.timeline.shared(*runs).any())
