"""Gives each drop that counts to the shift that accounts for most of it, if one accounts for a fair part."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio
from layout_report.metrics.comparison.box_shifts import false_boxes, stacked
from layout_report.metrics.comparison.changes import Changes
from layout_report.metrics.comparison.effects import Effects
from layout_report.metrics.comparison.moves import moves_of
from layout_report.metrics.comparison.scopes import EVERY, KINDS
from layout_report.metrics.comparison.scorecard import COTE, F1, MAP
from layout_report.metrics.comparison.selections import selections_like
from layout_report.metrics.comparison.shifts import EMPTY_PAGES, FAIR_NET, HANDFUL, SCORES, Shift, Shifts
from layout_report.metrics.comparison.subsets import Subset, subset_of
from layout_report.metrics.diagnosis.harms import Way

MOST, FAIR_PART = 0.5, 0.2  # of a drop
_ENOUGH = 0.8  # of a drop in the benchmark or a class: no further cause is sought for it
_MOST_LOCAL_SEARCHES = 12
FEW = 2  # regions


@dataclass(frozen=True)
class Explanation:
    shift: Shift | None  # None for the drops that nothing accounts for
    rows: Ints  # of the changes: those of which it accounts for a fair part
    shares: Floats  # of each of those
    leads: Ints  # those of which it accounts for more than any other does
    benchmark_drop: float = 0.0  # the larger of those that it causes in mAP and COTe


class CauseSearch:
    """`rows` are the changes that count, and in which the worse model of `shifts` is the lower: the drops."""

    def __init__(self, shifts: Shifts, changes: Changes, rows: Ints) -> None:
        self.shifts, self.rows, self.scopes, self.scope = shifts, rows, changes.scopes, changes.scope[rows]
        self.drop, self.evidence = np.abs(changes.change[rows]), changes.evidence[rows]
        self.figure = changes.figure[rows]
        self.is_wide = changes.kind[rows] <= KINDS.index("class")
        # The benchmark's figures come last, for what each shift costs.
        measured = np.append(rows, np.setdiff1d(np.flatnonzero(changes.scope == 0), rows))
        self.effects = Effects(shifts, changes.figure[measured], changes.scope[measured])
        self.is_cost = (changes.scope[measured] == 0) & np.isin(changes.figure[measured], [MAP, COTE])
        self.told: list[Shift] = []
        self.shares = np.zeros((0, len(rows)))  # of each drop, for each shift that is told
        self.costs: list[float] = []
        self.is_beside_a_finding = np.zeros(len(rows), bool)  # a narrow drop with some of a told shift's pages

    def explanations(self) -> list[Explanation]:
        self._search_the_benchmark()
        self._search_locally()
        for at in reversed(range(len(self.told))):  # a symptom can be found before its cause
            if self._is_symptom(self.told[at], self.shares[at]):
                self._retract(at)
        self._search_the_boxes()
        rows, is_cause = self.rows, self.shares >= FAIR_PART
        is_lead = is_cause & (self.shares == self.shares.max(axis=0, initial=0))
        apart = [self.shifts.apart_from(shift, self.told) for shift in self.told]
        told = zip(apart, self.shares, is_cause, is_lead, self.costs, strict=True)
        found = [Explanation(shift, rows[own], share[own], rows[lead], cost) for shift, share, own, lead, cost in told]
        is_explained = is_cause.any(axis=0) | self._in_explained_scope
        rest = rows[~is_explained & ~self.is_beside_a_finding]
        return [*found, Explanation(None, rest, np.zeros(len(rest)), rest)] if len(rest) else found

    @property
    def _in_explained_scope(self) -> Bools:
        """Per drop: is most of it, or of another in its scope, accounted for? AP's parts fail where it collapses."""
        return np.isin(self.scope, self.scope[self.shares.sum(axis=0) >= MOST])

    def _search_the_benchmark(self) -> None:
        """A shift is told if it is a fair part of a drop in the benchmark or a class, or most of any other."""
        least_share, enough = np.where(self.is_wide, FAIR_PART, MOST), np.where(self.is_wide, _ENOUGH, MOST)
        for shift in self.shifts.of_the_benchmark():
            share, cost = self._share_and_cost(shift)
            is_needed = (share >= least_share) & (self.shares.sum(axis=0) < enough)
            if (
                is_needed.any()
                and self._can_be_named(shift)
                and not (self._is_side_effect(shift) or self._is_symptom(shift, share))
            ):
                self._tell(shift, share, cost)

    def _search_locally(self) -> None:
        """Seeks a cause in the scope of each drop that is still open, the clearest first."""
        is_open = self.shares.sum(axis=0) < np.where(self.is_wide, MOST, FAIR_PART)
        for _ in range(_MOST_LOCAL_SEARCHES):
            if not is_open.any():
                break
            drop = int(np.argmax(np.where(is_open, self.evidence, -1)))
            for shift in self._local_shifts(drop, is_open):
                share, cost = self._share_and_cost(shift)
                # Most of a drop is as real as that drop, if the counts show it. COTe goes by area, which they may not.
                is_by_area = self.figure[drop] == COTE and len(shift.gone) and shift.size < HANDFUL
                is_shown = shift.shows_in_counts and not is_by_area
                is_real = shift.is_significant or (is_shown and (share >= MOST).any())
                if (
                    share[drop] >= FAIR_PART
                    and is_real
                    and self._can_be_named(shift)
                    and not self._is_symptom(shift, share)
                ):
                    is_needed = (is_open & (share >= MOST) & ~self.is_beside_a_finding).any()
                    is_open &= ~(share >= FAIR_PART)
                    is_stray = self._is_side_effect(shift) or not (shift.is_significant or is_needed)
                    if not (is_stray and (self.is_beside_a_finding | self._in_explained_scope)[drop]):
                        self._tell(shift, share, cost)
                    break
            is_open[drop] = False

    def _search_the_boxes(self) -> None:
        """Where no habits make up most of a drop in F1 or COTe, one sort of box may. The widest drops come first."""
        better, worse, scopes = self.shifts.better, self.shifts.worse, self.scopes
        drops = np.flatnonzero(np.isin(self.figure, (F1, COTE)))
        drops = drops[np.lexsort((-self.evidence[drops], scopes.kind[self.scope[drops]]))]
        for drop in drops[self._lacks_a_cause[drops]][:_MOST_LOCAL_SEARCHES].tolist():
            if not self._lacks_a_cause[drop]:
                continue
            scope = self.scope[drop]
            label, key = self._label_of(scope), scopes.partition_keys[scopes.partition[scope]]
            place = None if key is None else subset_of(scopes.layout, key, scopes.group[[scope]])
            is_inside = self.shifts.is_inside(place)
            if self.figure[drop] == COTE:
                shifts = [stacked(better, worse, place, is_inside)]
            else:
                shifts = false_boxes(better, worse, label, place, is_inside)
            priced = [(shift, *self._share_and_cost(shift)) for shift in shifts if self._is_news(shift)]
            if priced := [each for each in priced if each[1][drop] >= MOST]:
                self._tell(*max(priced, key=lambda each: each[1][drop]))

    @property
    def _lacks_a_cause(self) -> Bools:
        """Per drop. What moves AP moves F1 too, but COTe goes by area, and so needs a cause of its own."""
        is_explained = np.where(self.figure == COTE, self.shares.sum(axis=0) >= MOST, self._in_explained_scope)
        return ~(is_explained | self.is_beside_a_finding)

    def _is_news(self, shift: Shift) -> bool:
        """A habit that is told for most of the same regions says more, unless it is only that they are boxed twice."""
        habits = [self.shifts.worse.harms.region[each.came] for each in self.told if each.way != Way.DOUBLED]
        is_told = any(np.isin(shift.regions, regions).sum() > MOST * len(shift.regions) for regions in habits)
        return shift.size >= max(HANDFUL, FAIR_NET * len(shift.regions)) and not is_told

    def _label_of(self, scope: int) -> int | None:
        return None if self.scopes.label[scope] == EVERY else int(self.scopes.label[scope])

    def _local_shifts(self, drop: int, is_open: Bools) -> list[Shift]:
        """The likely causes of one drop, each in all the places of the same kind whose open drops it accounts for."""
        scopes, scope, harms = self.scopes, self.scope[drop], self.effects.main_harms(drop, self.told)
        label = self._label_of(scope)
        others = (self.shifts.of_fit, self.shifts.of_ranking, self.shifts.of_weak_boxes)
        candidates: list[Callable[[Subset | None], Shift]] = [partial(shift_of, label) for shift_of in others]
        if len(harms):
            selections = selections_like(self.shifts.worse, harms)
            candidates = [partial(self.shifts.like, selection, told=self.told) for selection in selections]

        key, shifts = scopes.partition_keys[scopes.partition[scope]], []
        is_alike = is_open & (scopes.partition[self.scope] == scopes.partition[scope])
        for candidate in candidates:
            shift = candidate(None)
            if key is not None:
                alike = self.scope[is_alike & (self._share_and_cost(shift)[0] >= FAIR_PART)]
                groups = dict.fromkeys(scopes.group[[scope, *alike]].tolist())
                local = candidate(subset_of(scopes.layout, key, np.array(list(groups))))
                # A place is named only if it has half of the change, at twice the rate of the other pages.
                inside = self.shifts.is_inside(local.place).mean()
                stands_out = local.size >= max(1, 2 * inside / (1 - inside or 1)) * (shift.size - local.size)
                shift = shift if len(shift.came) and shift.shows_in_counts and not stands_out else local
            if len(harms) or not any(_repeats(shift, each) for each in self.told):
                shifts.append(shift)
        return shifts

    def _share_and_cost(self, shift: Shift) -> tuple[Floats, float]:
        effect = self.effects.of(shift)
        return ratio(effect[: len(self.rows)], self.drop), effect[self.is_cost].max(initial=0)

    def _tell(self, shift: Shift, share: Floats, cost: float) -> None:
        """What it includes is not told again."""
        for at in reversed(range(len(self.told))):
            if shift.includes(self.told[at]):
                shift = self.shifts.joined(shift, self._retract(at))
                share, cost = self._share_and_cost(shift)
        self.told.append(shift)
        self.costs.append(cost)
        self.shares = np.vstack([self.shares, share])
        pages = np.flatnonzero(shift.per_page) if shift.kind == EMPTY_PAGES else np.arange(len(shift.per_page))
        is_met = self.scopes.meets(shift.place.pages if shift.place else pages)
        self.is_beside_a_finding |= is_met[self.scope] & ~self.is_wide

    def _retract(self, at: int) -> Shift:
        self.shares = np.delete(self.shares, at, axis=0)
        del self.costs[at]
        return self.told.pop(at)

    def _can_be_named(self, shift: Shift) -> bool:
        """One or two regions that only swap faults may share a box with the cause, but do not describe it."""
        runs = self.shifts.better, self.shifts.worse
        return shift.size > 0 and not (0 < len(shift.came) <= FEW and moves_of(shift, *runs).is_change_of_fault)

    def _is_side_effect(self, shift: Shift) -> bool:
        return any(self.shifts.is_side_effect(shift, of) for of in self.told)

    def _is_symptom(self, shift: Shift, share: Floats) -> bool:
        """Any new wrong boxes move the ranking, so beside another cause it must be most of a drop in its own class."""
        is_own = self.scopes.label[self.scope] == (EVERY if shift.label is None else shift.label)
        is_most = (share >= MOST) & is_own & (self.scopes.document[self.scope] == EVERY)
        has_other_cause = any(each.way is not None or each.kind == EMPTY_PAGES for each in self.told)
        is_lesser = shift.kind == SCORES and has_other_cause and not is_most.any()
        return is_lesser or self.shifts.is_symptom(shift, self.told)


def _repeats(shift: Shift, told: Shift) -> bool:
    is_alike = shift.kind == told.kind and (None in (shift.label, told.label) or shift.label == told.label)
    return is_alike and bool(((shift.per_page > 0) & (told.per_page > 0)).any())
