"""Gives each drop that counts to the shift that accounts for most of it, if one accounts for a fair part."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio
from layout_report.metrics.comparison.changes import Changes
from layout_report.metrics.comparison.effects import Effects
from layout_report.metrics.comparison.places import Place, place_of
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scopes import EVERY, KINDS
from layout_report.metrics.comparison.scorecard import COTE, MAP
from layout_report.metrics.comparison.shifts import EMPTY_PAGES, Shift, Shifts
from layout_report.metrics.diagnosis.concentration import DOCUMENT

MOST, FAIR_PART = 0.5, 0.2  # of a drop
_ENOUGH = 0.8  # of a drop in the benchmark or a class: no further cause is sought for it
_CLASS = KINDS.index("class")
_MOST_LOCAL_SEARCHES = 12


@dataclass(frozen=True)
class Explanation:
    shift: Shift | None  # None for the drops that nothing accounts for
    rows: Ints  # of the changes: those of which it accounts for a fair part
    shares: Floats  # of each of those
    leads: Ints  # those of which it accounts for more than any other does
    benchmark_drop: float = 0.0  # the larger of those that it causes in mAP and COTe


def explain(better: Run, worse: Run, changes: Changes, rows: Ints, emptied: Ints) -> list[Explanation]:
    """`rows` are the changes that count, and in which `worse` is the lower."""
    return _Search(Shifts(better, worse, emptied), changes, rows).explanations() if len(rows) else []


class _Search:
    def __init__(self, shifts: Shifts, changes: Changes, rows: Ints) -> None:
        self.shifts, self.changes, self.counted = shifts, changes, rows
        # The benchmark's figures come last, for what each shift costs.
        self.rows = np.append(rows, np.setdiff1d(np.flatnonzero(changes.scope == 0), rows))
        self.figure, self.scope = changes.figure[self.rows], changes.scope[self.rows]
        self.effects = Effects(shifts, self.figure, self.scope)
        self.drop = changes.change[self.rows] * np.sign(changes.change[rows[0]])
        self.chosen: list[tuple[Shift, Floats]] = []

    def explanations(self) -> list[Explanation]:
        for shift in self.shifts.of_the_benchmark():
            self._try(shift, self.effects.of(shift))
        self._search_locally()

        shares = np.array([self._shares(effect) for _, effect in self.chosen]).reshape(-1, len(self.counted))
        is_cause, is_whole = shares >= FAIR_PART, (self.scope == 0) & np.isin(self.figure, [MAP, COTE])
        is_lead = is_cause & (shares == shares.max(axis=0, initial=0))
        found = [
            Explanation(shift, self.counted[own], share[own], self.counted[leads], effect[is_whole].max(initial=0))
            for (shift, effect), share, own, leads in zip(self.chosen, shares, is_cause, is_lead, strict=True)
        ]
        is_open = ~is_cause.any(axis=0) & (self._explained < MOST) & ~self._is_beside_a_finding
        rest = self.counted[is_open]
        return [*found, Explanation(None, rest, np.zeros(len(rest)), rest)] if len(rest) else found

    def _shares(self, effect: Floats) -> Floats:
        return ratio(effect, self.drop)[: len(self.counted)]

    @property
    def _explained(self) -> Floats:
        return self._shares(sum((effect for _, effect in self.chosen), np.zeros(len(self.rows))))

    @property
    def _is_beside_a_finding(self) -> Bools:
        """Per drop: is it in a narrow scope that has some of the place of a shift that is told?"""
        scopes, scope = self.changes.scopes, self.scope[: len(self.counted)]
        is_met = np.zeros(len(scope), bool)
        for shift, _ in self.chosen:
            pages = np.flatnonzero(shift.per_page) if shift.kind == EMPTY_PAGES else np.arange(len(shift.per_page))
            pages = shift.place.pages if shift.place else pages
            is_met |= np.concatenate([each.meets(pages) for each in scopes.partitions])[scope]
        return is_met & (self.changes.kind[self.counted] > _CLASS)

    def _try(self, shift: Shift, effect: Floats) -> None:
        """A shift is told if it is a fair part of a drop in the benchmark or a class, or most of any other."""
        share, explained, is_wide = self._shares(effect), self._explained, self.changes.kind[self.counted] <= _CLASS
        is_needed = np.where(
            is_wide, (share >= FAIR_PART) & (explained < _ENOUGH), (share >= MOST) & (explained < MOST)
        )
        if is_needed.any() and shift.size > 0 and not self._is_side_effect(shift):
            self.chosen.append((shift, effect))

    def _is_side_effect(self, shift: Shift) -> bool:
        return any(self.shifts.is_side_effect(shift, of) for of, _ in self.chosen)

    def _search_locally(self) -> None:
        """Seeks a cause in the scope of each drop that is still open, the clearest first."""
        is_open = self._explained < np.where(self.changes.kind[self.counted] <= _CLASS, MOST, FAIR_PART)
        for _ in range(_MOST_LOCAL_SEARCHES):
            if not is_open.any():
                break
            row = int(np.argmax(np.where(is_open, self.changes.evidence[self.counted], -1)))
            for shift in self._local_shifts(row, is_open):
                effect = self.effects.of(shift)
                is_own = is_open & (self._shares(effect) >= FAIR_PART)
                if is_own[row] and shift.size > 0 and (shift.is_clear or self._is_most_of_a_tested_drop(effect)):
                    is_open &= ~is_own
                    is_noise = self._is_side_effect(shift) or not shift.is_clear
                    if not (is_noise and self._is_beside_a_finding[row]):
                        self.chosen.append((shift, effect))
                    break
            is_open[row] = False

    def _is_most_of_a_tested_drop(self, effect: Floats) -> bool:
        """Then it is as far beyond chance as that drop. The benchmark's can count for their size, or for one part."""
        return bool(((self._shares(effect) >= MOST) & (self.scope[: len(self.counted)] != 0)).any())

    def _local_shifts(self, row: int, is_open: Bools) -> list[Shift]:
        """The likely causes of one drop, each in all the places of the same kind whose open drops it accounts for."""
        label, told = self.changes.scopes.label[self.scope[row]], [shift for shift, _ in self.chosen]
        faults = self.effects.main_faults(row, told)

        def candidates(place: Place | None) -> list[Shift]:
            if len(faults):
                return [self.shifts.like(faults, place, told)]
            ways = (self.shifts.of_fit, self.shifts.of_ranking, self.shifts.of_weak_boxes)
            return [way(None if label == EVERY else int(label), place) for way in ways]

        key, shifts = self._key(self.scope[row]), []
        for number, everywhere in enumerate(candidates(None)):
            rows = np.flatnonzero(is_open & (self._shares(self.effects.of(everywhere)) >= FAIR_PART))
            alike = [each for each in rows.tolist() if self._key(self.scope[each]) == key]
            shifts.append(candidates(self._place(np.array([row, *alike])))[number])
        return [shift for shift in shifts if len(faults) or not any(_repeats(shift, each) for each in told)]

    def _key(self, scope: int) -> str | None:
        scopes = self.changes.scopes
        if scopes.document[scope] != EVERY:
            return DOCUMENT
        return None if scopes.slice[scope] == EVERY else scopes.slices[scopes.slice[scope]][0]

    def _place(self, rows: Ints) -> Place | None:
        scopes, key = self.changes.scopes, self._key(self.scope[rows[0]])
        groups = dict.fromkeys(scopes.group(scope) for scope in self.scope[rows].tolist())
        return None if key is None else place_of(scopes.layout, key, np.array(list(groups)))


def _repeats(shift: Shift, told: Shift) -> bool:
    is_alike = shift.kind == told.kind and (None in (shift.label, told.label) or shift.label == told.label)
    return is_alike and bool(((shift.per_page > 0) & (told.per_page > 0)).any())
