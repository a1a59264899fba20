"""The words for a change in a figure, and the sentence that joins it to its cause."""

from collections.abc import Sequence

import numpy as np

from layout_report.metrics.arrays import Ints, mean_of_defined
from layout_report.metrics.comparison.changes import COTE_PARTS
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.explanations import MOST
from layout_report.metrics.comparison.harm_table import CUT_OFF, WAYS
from layout_report.metrics.comparison.scopes import EVERY
from layout_report.metrics.comparison.scorecard import F1, MAP
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    FALSE_BOXES,
    FIT,
    MISSING_CLASS,
    SCORES,
    STACKED,
    WEAK_BOXES,
    Shift,
)
from layout_report.metrics.content.fates import FATES, INTACT, count_fates
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.harms import Way
from layout_report.reporting.blocks.column import Column
from layout_report.reporting.comparison.cause_words import MOST_NAMED, VISIBLE, CauseWording, moved
from layout_report.reporting.comparison.way_words import WAY_WORDS
from layout_report.reporting.wording import as_field_and_value, counted, first_few, listed, sentences

UNEXPLAINED = "unexplained"
KIND_LABELS = {
    **{WAYS[way]: words.label for way, words in WAY_WORDS.items()},
    FIT: "Fit",
    SCORES: "Scores",
    WEAK_BOXES: "Scores",
    STACKED: "Stacked boxes",
    FALSE_BOXES: "False boxes",
    MISSING_CLASS: "Missing class",
    UNEXPLAINED: "No main cause found",
    EMPTY_PAGES: "Empty pages",
}
_PART_OF_COTE = {
    **{WAYS[way]: "coverage" for way in (Way.MISSED, *CUT_OFF)},
    **{WAYS[way]: "trespass" for way in (Way.MERGED, Way.REGROUPED)},
    **dict.fromkeys((WAYS[Way.DOUBLED], STACKED), "overlap"),
    EMPTY_PAGES: "coverage",
}
_NO_CAUSE = "No main cause was found. "
_MOST_FATES = 3
_NEARLY_ALL = 0.8  # of a change


class Wording:
    def __init__(self, difference: Difference, columns: dict[str, Column], now: str = " now") -> None:
        self.now, self.causes = now, CauseWording(difference, now)
        self.difference, self.columns, self.dataset = difference, columns, difference.dataset

    @property
    def in_retrospect(self) -> "Wording":
        return Wording(self.difference, self.columns, now="")

    def finding(self, shift: Shift | None, row: int, share: float) -> str:
        """A change, and a shift that accounts for some share of it."""
        degree = int(np.searchsorted([MOST, _NEARLY_ALL], share, "right"))
        if shift is None:
            return sentences(f"{self.change(row)}.", self._what_moved(row).rstrip())
        if self._is_wider(shift, row):
            where = self._where(shift, row) or "overall, "
            result = ("Partly as a result", "Largely as a result", "As a result")[degree]
            return f"{where[0].upper()}{where[1:]}{self.causes.of(shift, row)}. {result}, {self.change(row, shift)}."
        link = (". Among the causes: ", ". The main cause: ", ": ")[degree]
        return f"{self.change(row, shift)}{link}{self._where(shift, row)}{self.causes.of(shift, row)}."

    def summary(self, shift: Shift | None) -> str:
        """The cause in a few words, for a table's cell."""
        kind = KIND_LABELS[shift.kind if shift else UNEXPLAINED]
        if shift is None:
            return kind
        names = [self.dataset.classes[label] for label in (shift.label, shift.other_label) if label is not None]
        called = " as ".join(["any class"] * (shift.label is None and bool(names)) + names)
        what = ": ".join(filter(None, [kind, called]))
        return f"{what}, in {first_few(_spoken(shift.place.key, shift.place.values)[1])}" if shift.place else what

    def vanished_classes(self) -> str:
        truth, names = self.dataset.truth, []
        for label in self.difference.vanished.tolist():
            own = (truth.label == label) & self.difference.baseline.diagnosis.judged.detection.counted
            found = (own & ~self.difference.baseline.is_unfound).sum()
            names.append(f"{self.dataset.classes[label]} ({found:,} of {own.sum():,} before)")
        return f"no longer finds any region of {listed(names, 'or')}"

    def change(self, row: int, shift: Shift | None = None) -> str:
        """ "List-item AP in manuals fell from 0.500 to 0.463"."""
        changes = self.difference.changes
        scope, name = changes.scopes.names[changes.scope[row]], self.columns[changes.metric[row]].label
        figure = " ".join(filter(None, [scope.class_name, name.replace(", any class", " (any class)")]))
        if place := self._place_of(row):
            key, value = as_field_and_value(*place)
            figure += f" in {value}" + f" ({key})" * (key != DOCUMENT)
        change = f"{figure} {moved(changes.baseline[row], changes.candidate[row])}"
        return f"{change} ({self._part_of_cote(row, shift)})" if changes.metric[row] == "cote" else change

    def _part_of_cote(self, row: int, shift: Shift | None) -> str:
        """The one that the shift bears on, if that moved COTe its way, or else the one that moved it furthest."""
        changes, runs = self.difference.changes, (self.difference.baseline, self.difference.candidate)
        pages, moves = changes.scopes.pages(changes.scope[row]), []
        for key, sign in zip(COTE_PARTS, (1, -1, -1), strict=False):
            before, after = (float(mean_of_defined(run.evaluation.page_cote[key][pages])) for run in runs)
            part = sign * (after - before) * np.sign(changes.change[row])
            is_own = shift is not None and _PART_OF_COTE.get(shift.kind) == key and part >= VISIBLE
            moves.append((is_own, part, self.columns[key].label, before, after))
        *_, name, before, after = max(moves)
        return f"{name} {moved(before, after)}"

    def _place_of(self, row: int) -> tuple[str, str] | None:
        scopes, scope = self.difference.changes.scopes, self.difference.changes.scope[row]
        if scopes.document[scope] != EVERY:
            return DOCUMENT, self.dataset.pages.documents.names[scopes.document[scope]]
        return None if scopes.slice[scope] == EVERY else scopes.slices[scopes.slice[scope]]

    def _is_wider(self, shift: Shift, row: int) -> bool:
        """Is the cause told for more classes or pages than the figure is?"""
        place, quoted = shift.place, self._place_of(row)
        is_of_any_class = shift.label is None or shift.way == Way.MERGED
        has_more_classes = is_of_any_class and self.difference.changes.label[row] != EVERY
        has_more_pages = quoted is not None and (place is None or quoted != (place.key, *place.values))
        return shift.kind != EMPTY_PAGES and bool(has_more_classes or has_more_pages)

    def _where(self, shift: Shift, row: int) -> str:
        place, quoted = shift.place, self._place_of(row)
        if place is None:
            return ""
        if quoted == (place.key, *place.values) and not self._is_wider(shift, row):
            return "there, "
        key, values = _spoken(place.key, place.values)
        return f"in {first_few(values, MOST_NAMED)}{f' ({key})' * (key != DOCUMENT)}, "

    def _what_moved(self, row: int) -> str:
        """In a change's own pages and class: the fates or, for F1 and AP, the hits and false boxes."""
        changes, counts = self.difference.changes, []
        if changes.figure[row] not in (MAP, F1):
            is_inside = np.isin(self.dataset.truth.page, changes.scopes.pages(changes.scope[row]))
            return _NO_CAUSE + _fate_moves(
                *(run.evaluation.fates.fate[is_inside] for run in (self.difference.baseline, self.difference.candidate))
            )
        for run in (self.difference.baseline, self.difference.candidate):
            own = run.scorecard.counts
            totals = changes.scopes.totals(own.page, own.label, own.hits, own.false, own.regions)
            counts.append(totals[:, changes.scope[row]].astype(int).tolist())
        (had, was_false, _), (has, false, regions) = counts
        return (
            f"{_NO_CAUSE}Of {counted(regions, 'region')}, {counted(has, 'is', 'are')}{self.now} found, from {had:,}; "
            f"{counted(false, 'box is', 'boxes are')} false, from {was_false:,}."
        )


def _fate_moves(was: Ints, now: Ints) -> str:
    """The three fates whose numbers changed most."""
    before, after = (count_fates(fate, 0 * fate, 1)[0] for fate in (was, now))
    change = np.abs(after - before)[:INTACT]
    moved_most = [fate for fate in np.argsort(-change, kind="stable")[:_MOST_FATES] if change[fate]]
    parts = [f"{after[fate]:,} {FATES[fate]} (from {before[fate]:,})" for fate in moved_most]
    return f"Regions by fate: {listed(parts)}." * bool(parts)


def _spoken(key: str, values: Sequence[str]) -> tuple[str, list[str]]:
    places = [as_field_and_value(key, value) for value in values]
    return places[0][0], [value for _, value in places]
