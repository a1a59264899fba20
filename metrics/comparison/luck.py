"""A training run can be lucky with a whole document. Where pages are swapped, that would pass for a real change.

A few documents cannot show how large such luck is, so it is assumed: generously for two training runs, and not at all
for two models that make their errors in the same places.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, ratio
from layout_report.metrics.comparison.agreement import agreement
from layout_report.metrics.comparison.significance import FEWEST_FOR_INTERVAL
from layout_report.metrics.comparison.terms import Terms
from layout_report.metrics.model import Pages
from layout_report.metrics.resampling import Resampling

# On one document, luck moves a figure at most this far, and at most this many times the better model's shortfall.
_MOST, _SHORTFALLS = 0.6, 5
_STANDARD_ERRORS = 4  # for the luck of single pages, which comes on top
_MOST_FOR_BENCHMARK = 0.25  # however few the documents, nobody would let such a loss through


class Luck:
    """`churn`, from 0 to 1, is how far the two models make their errors in different places."""

    def __init__(self, pages: Pages, resampling: Resampling, churn: float) -> None:
        self._churn = churn
        if self._churn:
            self._pages = np.zeros((len(pages.documents.names), resampling.lots))
            np.add.at(self._pages, (pages.documents.index, resampling.lot), 1)

    def could_explain(
        self, baseline: Terms, candidate: Terms, ideal: int, level: float, *, is_benchmark: bool
    ) -> Bools:
        """Is each change within reach of luck, while the documents do not agree on it at the p-value `level`?"""
        if not self._churn:
            return np.zeros(len(baseline.value), bool)
        pages = self._pages @ (baseline.has_data | candidate.has_data)
        shortfalls = np.abs([baseline.value - ideal, candidate.value - ideal])
        shortfall = shortfalls.min(axis=0)
        if not is_benchmark:  # among many classes and slices, some are near perfect by luck
            shortfall = np.maximum(shortfall, shortfalls.mean(axis=0) / 2)
        left_after_averaging = ratio(np.sqrt((pages**2).sum(axis=0)), pages.sum(axis=0))
        of_documents = np.minimum(_SHORTFALLS * shortfall, _MOST) * left_after_averaging
        # A real change adds to the noise of the difference, but not to that of the steadier model.
        noises = (candidate.influence - baseline.influence, 2 * baseline.influence, 2 * candidate.influence)
        of_pages = _STANDARD_ERRORS * np.linalg.norm(noises, axis=1).min(axis=0)
        reach = self._churn * np.hypot(of_documents, of_pages)
        if is_benchmark:
            reach = np.minimum(reach, _MOST_FOR_BENCHMARK)
        part = (self._pages / self._pages.sum(axis=0)) @ (candidate.part - baseline.part)
        is_within: Bools = np.abs(candidate.value - baseline.value) < reach
        return is_within & (agreement(part, pages, FEWEST_FOR_INTERVAL) > level)
