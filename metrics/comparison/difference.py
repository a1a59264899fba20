"""Everything that differs between two models. Each part is computed when first asked for, once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by
from layout_report.metrics.comparison.attribution import accounted_for
from layout_report.metrics.comparison.breakage import Collapses, collapsed_documents, emptied_pages
from layout_report.metrics.comparison.changes import EVERY, Changes, measure_changes, resampling_for
from layout_report.metrics.comparison.shifts import Shift, Turnover
from layout_report.metrics.comparison.subpixel import settled
from layout_report.metrics.comparison.swings import recall_swings
from layout_report.metrics.diagnosis.causes import NO_CAUSE
from layout_report.metrics.diagnosis.concentration import DOCUMENT, Place
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation

EMPTY_PAGES, COLLAPSED_DOCUMENT = "empty_pages", "collapsed_document"
BREAKAGE = (EMPTY_PAGES, COLLAPSED_DOCUMENT)
MOST_NAMED_DOCUMENTS = 3  # more collapses than this are a habit of the model, and are explained as one
_LEAST_SHARE = 0.2  # of a change, for a shift to be one of its causes


@dataclass(frozen=True)
class Explanation:
    shift: Shift
    is_worse: bool
    changes: Ints  # the counted changes that it helps to account for
    leads: Ints  # those of them of which it is the main cause


class Difference:
    """The two models have the same truth, pages and classes. `tries` is as for `measure_changes`."""

    def __init__(self, baseline: Diagnosis, candidate: Diagnosis, min_change: float, tries: int = 1) -> None:
        self.baseline, self.candidate, self.min_change, self.tries = baseline, candidate, min_change, tries
        self.dataset = candidate.evaluation.dataset
        self.resampling = resampling_for(self.dataset)

    @cached_property
    def settled(self) -> Diagnosis:
        """The candidate without its moves of less than a pixel: the candidate itself, unless it has many."""
        dataset = settled(self.baseline.evaluation.dataset, self.dataset)
        return Diagnosis(Evaluation(dataset, self.candidate.evaluation.settings)) if dataset else self.candidate

    @cached_property
    def changes(self) -> Changes:
        changes = self._as_given
        if changes.counts.any() and self.settled is not self.candidate:
            steady = self._measured(self.settled)
            holds = {key for key, counts in zip(_keys(steady), steady.counts, strict=True) if counts}
            changes = replace(changes, counts=changes.counts & np.array([key in holds for key in _keys(changes)]))
        return Changes.joined([changes, recall_swings(self.baseline, self.settled, self.resampling, self.tries)])

    @property
    def discounted(self) -> int:
        """How many changes would count, but for coming from moves of less than a pixel."""
        return int(self._as_given.counts.sum() - self.changes.counts[: len(self._as_given)].sum())

    @cached_property
    def emptied(self) -> Ints:
        return emptied_pages(self.baseline.evaluation, self.candidate.evaluation)

    @cached_property
    def collapses(self) -> Collapses:
        return collapsed_documents(self.baseline, self.settled, self.emptied)

    @property
    def is_worse(self) -> bool:
        return bool(len(self.counted(worse=True)) or len(self.emptied) or len(self.collapses.document))

    @property
    def is_better(self) -> bool:
        return bool(len(self.counted(worse=False)))

    def counted(self, *, worse: bool) -> Ints:
        return np.flatnonzero(self.changes.counts & ((self.changes.gain < 0) == worse))

    @cached_property
    def turnover(self) -> Turnover:
        return Turnover(self.baseline, self.settled)

    @cached_property
    def broken_and_fixed(self) -> tuple[Bools, Bools]:
        """Per truth box: found by the baseline alone, and by the candidate alone."""
        was, now = (model.causes.truth.cause == NO_CAUSE for model in (self.baseline, self.settled))
        return was & ~now, now & ~was

    @cached_property
    def page_faults(self) -> tuple[Floats, Floats]:
        """Per page: the faults that are new, and those that are gone."""
        turnover, pages = self.turnover, len(self.dataset.pages)
        new, gone = self.settled.faults.page[turnover.new], self.baseline.faults.page[turnover.gone]
        return count_by(new, pages), count_by(gone, pages)

    @cached_property
    def page_changes(self) -> Floats:
        """(2, pages): the change in each page's F1 and COTe."""
        before, after = (
            np.array([model.judged.page_box_counts.f1, model.evaluation.page_cote["cote"]])
            for model in (self.baseline, self.candidate)
        )
        change: Floats = after - before
        return change

    @property
    def page_loss(self) -> Floats:
        loss: Floats = -np.nansum(self.page_changes, axis=0)
        return loss

    @cached_property
    def explanations(self) -> list[Explanation]:
        """All breakage, and each shift that accounts for a fair part of a counted change."""
        found = []
        if self.is_worse:
            breakage, left_out = self._breakage()
            found += self._attributed([*breakage, *self.turnover.shifts(left_out)], is_worse=True)
        if self.is_better:
            shifts = Turnover(self.settled, self.baseline).shifts(self.emptied)
            found += self._attributed(shifts, is_worse=False)
        return found

    @cached_property
    def _as_given(self) -> Changes:
        return self._measured(self.candidate)

    def _measured(self, candidate: Diagnosis) -> Changes:
        evaluations = (self.baseline.evaluation, candidate.evaluation)
        churn = self._churn if self.resampling.unit == "pages" else 0  # swapping documents allows for their luck
        return measure_changes(*evaluations, self.resampling, self.min_change, self.tries, churn)

    @property
    def _churn(self) -> float:
        """Of the regions that the better model does not find, the share that the other does."""
        was, now = (model.causes.truth.cause != NO_CAUSE for model in (self.baseline, self.candidate))
        return float(min((was & ~now).sum(), (now & ~was).sum()) / max(min(was.sum(), now.sum()), 1))

    def _breakage(self) -> tuple[list[Shift], Ints]:
        """The breakage as shifts, and the pages whose faults it explains."""
        documents, collapsed = self.dataset.pages.documents, self.collapses.document
        shifts = [self.turnover.on_pages(EMPTY_PAGES, self.emptied)] if len(self.emptied) else []
        pages = np.setdiff1d(np.flatnonzero(np.isin(documents.index, collapsed)), self.emptied)
        if len(collapsed) > min(MOST_NAMED_DOCUMENTS, len(documents.names) / 2):
            return [*shifts, self.turnover.on_pages(COLLAPSED_DOCUMENT, pages)], self.emptied
        for document in collapsed:
            place = Place(DOCUMENT, documents.names[document], pages[documents.index[pages] == document])
            shifts.append(self.turnover.on_pages(COLLAPSED_DOCUMENT, place.pages, place))
        return shifts, np.union1d(self.emptied, pages)

    def _attributed(self, shifts: list[Shift], *, is_worse: bool) -> list[Explanation]:
        rows = self.counted(worse=is_worse)
        shares = np.zeros((len(shifts), len(rows)))
        for number, shift in enumerate(shifts):
            # Many collapsed documents are the symptom of the other shifts, not a cause beside them.
            if shift.kind != COLLAPSED_DOCUMENT or shift.place:
                shares[number] = accounted_for(shift, self.changes, rows, self.candidate.evaluation)
            # Where most pages are empty, that is the cause even of what was wrong on them already.
            if shift.kind == EMPTY_PAGES and len(self.emptied) > len(self.dataset.pages) / 2:
                shares[number] = shares[number].clip(_LEAST_SHARE)
        # The shares are rough, so together they can come to more than the whole.
        together = shares.clip(0).sum(axis=0)
        is_cause = shares >= _LEAST_SHARE * np.maximum(together, 1)
        largest = shares.argmax(axis=0) if shifts else 0
        is_main = (together >= _LEAST_SHARE) & (np.arange(len(shifts))[:, None] == largest)
        # A habit that is spread over classes, and is a lesser cause in one of them, is no finding of its own.
        is_spread = np.array([shift.label is None for shift in shifts], bool)
        is_cause[is_spread & ~is_main.any(axis=1)] &= self.changes.label[rows] == EVERY
        return [
            Explanation(shift, is_worse, rows[causes], rows[leads])
            for shift, causes, leads in zip(shifts, is_cause | is_main, is_main, strict=True)
            if causes.any() or shift.kind in BREAKAGE
        ]


def _keys(changes: Changes) -> list[tuple[str, int, int, bool]]:
    columns = (changes.metric, changes.label, changes.slice, changes.gain < 0)
    return list(zip(*(column.tolist() for column in columns), strict=True))
