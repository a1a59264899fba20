"""The run in which an open regression began."""

from functools import lru_cache

import numpy as np

from layout_report.columns import CAUSES
from layout_report.comparison.findings import ChangeFinding
from layout_report.comparison.pair import Pair
from layout_report.comparison.review import LEADING
from layout_report.history.run_file import read_inputs
from layout_report.history.store import StoredRun
from layout_report.history.trend import Trend
from layout_report.metrics.arrays import Floats, Ints, mean_of_defined
from layout_report.metrics.comparison.alignment import Prints, only_pages, page_prints
from layout_report.metrics.comparison.changes import LOWER_IS_BETTER
from layout_report.metrics.comparison.onset import onset
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset
from layout_report.metrics.settings import Settings

_TRACED_PAGES = 200
_NEARBY = 4  # runs on each side of a first estimate


class Dating:
    """Stored figures give a first estimate. Boxes are read again only to settle it, or where there is no figure."""

    def __init__(self, trend: Trend, settings: Settings) -> None:
        self.trend, self.settings = trend, settings
        self._read = lru_cache(2 * _NEARBY + 1)(read_inputs)

    def began(self, reference: StoredRun, pair: Pair, finding: ChangeFinding) -> StoredRun:
        """`pair` has the latest run against `reference`, which does not have the regression."""
        first = self.trend.runs.index(reference)
        runs, series = self.trend.runs[first:], self._stored_series(pair, finding)[first:]
        if np.isnan(series[[0, -1]]).any():
            return self._by_walking_back(runs, pair, finding)
        estimate = onset(series)
        return runs[self._by_counting(runs, estimate, pair, finding) if finding.kind in CAUSES else estimate]

    def _stored_series(self, pair: Pair, finding: ChangeFinding) -> Floats:
        """Of the figure that the finding quotes, or the nearest F1. More is better."""
        if finding.lead is None:
            return np.full(len(self.trend.runs), np.nan)
        key = self.trend.nearest(*(pair.changes[column][finding.lead] for column in ("metric", "class", "slice")))
        return self.trend.series(*key) * (-1 if key[0] in LOWER_IS_BETTER else 1)

    def _by_counting(self, runs: list[StoredRun], estimate: int, pair: Pair, finding: ChangeFinding) -> int:
        """The fault's own count is far steadier from run to run than a score that it lowers."""
        pages = _spread(_pages_in_question(pair.dataset, finding))
        prints = self._shared(page_prints(pair.dataset)[pages])
        counts = np.full(len(runs), np.nan)
        for place in sorted({0, *range(max(estimate - _NEARBY, 0), min(estimate + _NEARBY + 1, len(runs)))}):
            counts[place] = _count(Diagnosis(self._scored(runs[place], prints)), finding) if len(prints) else np.nan
        return onset(-counts) if np.nanmax(counts, initial=0) > counts[0] else estimate

    def _by_walking_back(self, runs: list[StoredRun], pair: Pair, finding: ChangeFinding) -> StoredRun:
        """To the last run that had the finding's pages nearer right than wrong."""
        prints = self._shared(page_prints(pair.dataset)[finding.pages[:_TRACED_PAGES]])
        if not len(prints):
            return runs[-1]
        halfway = (_merit(self._scored(runs[0], prints)) + _merit(self._scored(runs[-1], prints))) / 2
        place = len(runs) - 1
        while place > 1 and _merit(self._scored(runs[place - 1], prints)) < halfway:
            place -= 1
        return runs[place]

    def _shared(self, prints: Prints) -> Prints:
        return np.intersect1d(prints, self.trend.prints)

    def _scored(self, run: StoredRun, prints: Prints) -> Evaluation:
        pages = np.flatnonzero(np.isin(run.prints, prints))
        return Evaluation(only_pages(self._read(run.path).dataset, pages), self.settings)


def _pages_in_question(dataset: Dataset, finding: ChangeFinding) -> Ints:
    """Where the fault could be. The pages that show it now would flatter the earlier runs."""
    pages = dataset.pages
    is_inside = np.ones(len(pages), bool)
    if finding.place is not None:
        is_inside = np.isin(np.arange(len(pages)), finding.place)
    if finding.class_name and finding.kind != Cause.SPURIOUS.key:
        has_class = dataset.truth.page[dataset.truth.label == dataset.classes.index(finding.class_name)]
        is_inside &= np.isin(np.arange(len(pages)), has_class)
    return np.flatnonzero(is_inside)


def _spread(pages: Ints) -> Ints:
    return pages[:: len(pages) // _TRACED_PAGES + 1]


def _count(model: Diagnosis, finding: ChangeFinding) -> int:
    faults, names = model.faults, np.array([*model.evaluation.dataset.classes, None])
    fits = faults.cause == Cause[finding.kind.upper()]
    for label, name in ((faults.label, finding.class_name), (faults.predicted_label, finding.other_class)):
        if name is not None:
            fits &= names[label] == name
    return int(fits.sum())


def _merit(evaluation: Evaluation) -> float:
    return float(mean_of_defined(np.array([evaluation.totals[key][0] for key in LEADING])))
