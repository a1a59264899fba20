"""Everything that differs between two models. Each part is computed when first asked for, once."""

from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by
from layout_report.metrics.comparison.changes import Changes, list_changes
from layout_report.metrics.comparison.explanations import CauseSearch, Explanation
from layout_report.metrics.comparison.rule import Drops, find_drops
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scopes import KINDS
from layout_report.metrics.comparison.scorecard import F1
from layout_report.metrics.comparison.shifts import Shifts
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.comparison.turnover import Turnover, turnover_of_faults
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.faults import Faults

_FEWEST_TO_EMPTY = 3  # boxes: a page that had one or two has only missed them


class Difference:
    """The two models have the same truth, pages and classes. `comparisons` share the chance of a false alarm."""

    def __init__(self, baseline: Diagnosis, candidate: Diagnosis, thresholds: Thresholds, comparisons: int = 1) -> None:
        self.baseline, self.candidate = Run(baseline), Run(candidate)
        self.dataset, self.thresholds, self.comparisons = self.candidate.dataset, thresholds, comparisons

    @cached_property
    def falls(self) -> Drops:
        return find_drops(self.baseline.scorecard, self.candidate.scorecard, self.thresholds, self.comparisons)

    @cached_property
    def rises(self) -> Drops:
        return find_drops(self.candidate.scorecard, self.baseline.scorecard, self.thresholds, self.comparisons)

    @property
    def is_worse(self) -> bool:
        return bool(self.falls.counts.any())

    @property
    def is_better(self) -> bool:
        return bool(self.rises.counts.any())

    @property
    def has_scores(self) -> bool:
        """Both models. Else AP means little."""
        return self.baseline.dataset.scores_rank and self.candidate.dataset.scores_rank

    @cached_property
    def changes(self) -> Changes:
        return list_changes(self.baseline.scorecard, self.candidate.scorecard, self.falls, self.rises)

    def ordered(self, *, worse: bool) -> tuple[Run, Run]:
        """The model that is ahead in a regression or in an improvement, and the one that is behind."""
        return (self.baseline, self.candidate) if worse else (self.candidate, self.baseline)

    def explanations(self, *, worse: bool) -> list[Explanation]:
        rows = np.flatnonzero(self.changes.counts & ((self.changes.change < 0) == worse))
        if not len(rows):
            return []
        shifts = Shifts(*self.ordered(worse=worse), self.emptied if worse else self.filled)
        return CauseSearch(shifts, self.changes, rows).explanations()

    @cached_property
    def emptied(self) -> Ints:
        """Pages where the baseline captured content with several boxes, and the candidate keeps no box."""
        return _emptied(self.baseline, self.candidate)

    @cached_property
    def filled(self) -> Ints:
        """The reverse."""
        return _emptied(self.candidate, self.baseline)

    @cached_property
    def vanished(self) -> Ints:
        """The classes of which the baseline finds regions and the candidate none, where no drop counts for that."""
        before, after = (run.scorecard.figures[F1] for run in (self.baseline, self.candidate))
        scopes = self.candidate.scorecard.scopes
        is_class = scopes.kind == KINDS.index("class")
        labels: Ints = scopes.label[is_class & (before > 0) & (after == 0) & ~self.falls.counts.any(axis=0)]
        return labels

    @cached_property
    def turnover(self) -> Turnover[Faults]:
        return turnover_of_faults(self.baseline.diagnosis, self.candidate.diagnosis)

    @cached_property
    def broken_and_fixed(self) -> tuple[Bools, Bools]:
        """Per truth box: found by the baseline alone, and by the candidate alone."""
        was, now = self.baseline.is_unfound, self.candidate.is_unfound
        return now & ~was, was & ~now

    @cached_property
    def page_faults(self) -> tuple[Floats, Floats]:
        """Per page: the faults that are new, and those that are gone."""
        turnover, pages = self.turnover, len(self.dataset.pages)
        return count_by(turnover.new.page[turnover.came], pages), count_by(turnover.old.page[turnover.gone], pages)

    @cached_property
    def page_changes(self) -> Floats:
        """(2, pages): the change in each page's F1 and COTe."""
        before, after = (
            np.array([run.diagnosis.judged.page_box_counts.f1, run.scorecard.page_cote])
            for run in (self.baseline, self.candidate)
        )
        change: Floats = after - before
        return change

    @property
    def page_loss(self) -> Floats:
        loss: Floats = -np.nansum(self.page_changes, axis=0)
        return loss


def _emptied(better: Run, worse: Run) -> Ints:
    had, has = (
        count_by(run.dataset.predictions.page[run.evaluation.kept_rows], len(run.dataset.pages))
        for run in (better, worse)
    )
    return np.flatnonzero((better.evaluation.cote_areas.covered > 0) & (had >= _FEWEST_TO_EMPTY) & (has == 0))
