"""Classes and slices whose recall collapsed or recovered, in too few documents for resampling to confirm it.

Chance is measured on the rest of the benchmark: the more the two models differ there, the more it takes.
"""

from statistics import NormalDist

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, ratio, sum_by
from layout_report.metrics.comparison.changes import EVERY, Changes, slice_sums
from layout_report.metrics.comparison.terms import Layout
from layout_report.metrics.diagnosis.causes import NO_CAUSE
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.resampling import Resampling

_CLASS_FALL, _CLASS_KEEPS, _FEWEST_IN_CLASS = 0.3, 0.6, 10
_FEWEST_TO_VANISH = 5  # regions that the better model found, of a class that the other no longer predicts
_SLICE_FALL, _FEWEST_IN_SLICE = 0.25, 30
_FEWEST_PAGES = 2
_CHANCE = 0.003  # of a false alarm, for classes and for slices
_SLICE_MARGIN = 1.5  # a slice may be one long document, whose luck the shorter ones understate

Swing = tuple[int, int, float, float]
"""A class or EVERY, a slice or EVERY, and the two recalls."""


def recall_swings(baseline: Diagnosis, candidate: Diagnosis, resampling: Resampling, tries: int) -> Changes:
    """A counted row for each such slice, and for the clearest place of each such class."""
    falls, rises = (_Falls(*models, resampling, tries) for models in ((baseline, candidate), (candidate, baseline)))
    rows = [*falls.of_classes(), *falls.of_slices()]
    rows += [(label, at, after, before) for label, at, before, after in (*rises.of_classes(), *rises.of_slices())]
    labels, slices, before, after = np.array(rows).reshape(-1, 4).T
    blank, metric = np.full(len(rows), np.nan), np.full(len(rows), "recall")
    counts = np.ones(len(rows), bool)
    return Changes(metric, labels.astype(int), slices.astype(int), before, after, blank, blank, blank, counts, ~counts)


class _Falls:
    def __init__(self, better: Diagnosis, worse: Diagnosis, resampling: Resampling, tries: int) -> None:
        self.dataset, self.resampling, self.tries = worse.evaluation.dataset, resampling, tries
        counted = worse.judged.detection.counted
        was_found, is_found = (counted & (model.causes.truth.cause == NO_CAUSE) for model in (better, worse))
        self.flags = (counted, was_found, is_found)
        self.gain = is_found.astype(float) - was_found
        self.whole = self._tally(counted)
        model, classes = worse.evaluation, len(self.dataset.classes)
        is_predicted = sum_by(model.dataset.predictions.label, model.is_kept, classes) > 0
        before, after = (sum_by(self.dataset.truth.label, flag, classes) for flag in (was_found, is_found))
        self.has_vanished = (before >= _FEWEST_TO_VANISH) & (after == 0) & ~is_predicted

    def of_classes(self) -> list[Swing]:
        truth, classes = self.dataset.truth, len(self.dataset.classes)
        gained = Layout.whole(self.resampling).table(self.resampling.lot[truth.page], truth.label, self.gain, classes)
        # Between equally good models, losses are as large as gains.
        regions, unrest = sum_by(truth.label, self.flags[0], classes), 2 * (gained.clip(0) ** 2).sum(axis=0)
        variance = np.fmax(ratio(unrest, regions), ratio(unrest.sum(), regions.sum()))
        all_size, all_lost = self.whole[0], self.whole[1] - self.whole[2]
        clearest, tests = [], 0
        for label in np.flatnonzero((regions >= _FEWEST_IN_CLASS) | self.has_vanished).tolist():
            size, before, after, pages = self._tally(truth.label == label)
            lost, is_tried = before - after, size >= _FEWEST_IN_CLASS
            tests += int(is_tried.sum())
            is_large = (lost >= _CLASS_FALL * size) & (after <= _CLASS_KEEPS * before) & (pages >= _FEWEST_PAGES)
            # What the other classes lost on the same pages is those pages' bad luck, or else a wider regression.
            shared = size * np.nan_to_num(ratio(all_lost - lost, all_size - size)).clip(0)
            clarity = _clarity(lost - shared, size * variance[label]) * (is_large & is_tried)
            if self.has_vanished[label] and pages[EVERY] >= _FEWEST_PAGES:
                clarity[EVERY] = np.inf
            at = EVERY if clarity[EVERY] == clarity.max() else int(clarity.argmax())
            clearest.append((clarity[at], (label, at, before[at] / size[at], after[at] / size[at])))
        return [swing for clarity, swing in clearest if clarity > self._needed(tests)]

    def of_slices(self) -> list[Swing]:
        lot, lots, page = self.resampling.lot, self.resampling.lots, self.dataset.truth.page
        regions = sum_by(page, self.flags[0], len(lot))
        of_lot = np.nan_to_num(ratio(sum_by(lot[page], self.gain, lots) ** 2, sum_by(lot, regions, lots)))
        unrest = slice_sums(self.dataset.pages, of_lot[lot] * regions)
        size, before, after, pages = self.whole
        outside, lost = size[EVERY] - size, before - after
        clarity = _clarity(lost, size * ratio(unrest[EVERY] - unrest, outside))
        is_large = (lost >= _SLICE_FALL * size) & (size >= _FEWEST_IN_SLICE) & (pages >= _FEWEST_PAGES)
        is_clear = (clarity > _SLICE_MARGIN * self._needed(len(size))) & (outside >= size)
        return [
            (EVERY, at, before[at] / size[at], after[at] / size[at])
            for at in np.flatnonzero(is_large & is_clear).tolist()
        ]

    def _tally(self, chosen: Bools) -> Floats:
        """By slice: the chosen regions, those that each model finds, and the pages that lost some."""
        pages, boxes = self.dataset.pages, np.flatnonzero(chosen)
        size, before, after = (sum_by(self.dataset.truth.page[boxes], flag[boxes], len(pages)) for flag in self.flags)
        return np.array([slice_sums(pages, each) for each in (size, before, after, (before > after).astype(float))])

    def _needed(self, tests: int) -> float:
        """How many standard deviations none of the falls and rises is likely to reach."""
        return -NormalDist().inv_cdf(_CHANCE / (2 * max(tests, 1) * self.tries))


def _clarity(lost: Floats, variance: Floats) -> Floats:
    """In standard deviations. Regions that are lost by chance vary in number even where nothing else does."""
    return np.nan_to_num(ratio(lost, np.sqrt(np.maximum(variance, lost / 2).clip(0)))).clip(0)
