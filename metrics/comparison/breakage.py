"""Failures that lie in too few documents for resampling to confirm, and are too large to be chance.

Chance is measured by what got better: between equally good models, rises are as large as falls.
"""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.comparison.changes import EVERY, Changes, slice_sums
from layout_report.metrics.comparison.terms import Layout
from layout_report.metrics.diagnosis.causes import NO_CAUSE
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.resampling import Resampling

_LEAST_FALL = 0.3
_DOCUMENT_KEEPS, _CLASS_KEEPS = 0.5, 0.6  # the most of its figure that something collapsed still has
_FEWEST_IN_DOCUMENT, _FEWEST_IN_CLASS = 3, 10  # regions
_LONG_PAGES, _LONG_REGIONS = 3, 20  # a document of this size does not collapse by chance
_BEYOND_LARGEST_RISE = 1.5
_CHANCE = 0.004


@dataclass(frozen=True)
class Collapses:
    """A row per collapsed document, the largest loss first."""

    document: Ints
    metric: list[str]  # "f1" or "cote", whichever fell further
    baseline: Floats
    candidate: Floats


def emptied_pages(baseline: Evaluation, candidate: Evaluation) -> Ints:
    """Pages where the baseline captured content and the candidate has no box.

    Boxes below the score threshold still count as boxes where one or two scores may just have slipped under it.
    """
    pages = len(candidate.dataset.pages)
    had, has, has_any = (
        np.bincount(boxes.page, minlength=pages)
        for boxes in (baseline.kept, candidate.kept, candidate.dataset.predictions)
    )
    return np.flatnonzero((baseline.cote_areas.covered > 0) & (has == 0) & ((has_any == 0) | (had > 2)))


def collapsed_documents(baseline: Diagnosis, candidate: Diagnosis, emptied: Ints) -> Collapses:
    """Documents whose F1 or COTe fell to half or less, leaving aside the `emptied` pages."""
    documents = candidate.evaluation.dataset.pages.documents
    group, groups = documents.index + 1, len(documents.names) + 1
    group[emptied] = 0

    def total(per_page: Floats | Bools) -> Floats:
        return sum_by(group, per_page, groups)[1:]

    def figures(model: Diagnosis) -> Floats:
        counts, cote = model.judged.page_box_counts, model.evaluation.page_cote["cote"]
        f1 = BoxCounts(*map(total, (counts.hits, counts.false, counts.truth))).f1
        return np.array([f1, ratio(total(np.nan_to_num(cote)), total(~np.isnan(cote)))])

    before, after = figures(baseline), figures(candidate)
    truth = candidate.judged.page_box_counts.truth
    regions, fall = total(truth), np.nan_to_num(before - after)
    swing = fall * np.sqrt(regions)
    rise = np.maximum(-swing, 0)
    usual = np.sqrt(2 * (rise**2).mean(axis=1, keepdims=True)) * _deviations(swing.size)
    stands_out = swing > np.maximum(usual, _BEYOND_LARGEST_RISE * rise.max(axis=1, keepdims=True))
    is_long = (total(truth > 0) >= _LONG_PAGES) & (regions >= _LONG_REGIONS)
    is_halved = (fall >= _LEAST_FALL) & (before >= _LEAST_FALL) & (after <= _DOCUMENT_KEEPS * before)
    loss = swing * (is_halved & (is_long | stands_out) & (regions >= _FEWEST_IN_DOCUMENT))
    rows = np.flatnonzero(loss.any(axis=0))
    rows = rows[np.argsort(-loss.max(axis=0)[rows], kind="stable")]
    which = loss[:, rows].argmax(axis=0)
    return Collapses(rows, [("f1", "cote")[index] for index in which], before[which, rows], after[which, rows])


def collapsed_classes(baseline: Diagnosis, candidate: Diagnosis, resampling: Resampling, tries: int) -> Changes:
    """Classes that lost two fifths of their recall, overall or in one slice: a counted row for the clearest place."""
    dataset = candidate.evaluation.dataset
    pages, truth, classes = dataset.pages, dataset.truth, len(dataset.classes)
    counted = candidate.judged.detection.counted
    was_found, is_found = (counted & (model.causes.truth.cause == NO_CAUSE) for model in (baseline, candidate))
    layout = Layout.whole(resampling)
    gained = layout.table(resampling.lot[truth.page], truth.label, is_found * 1.0 - was_found, classes).clip(0)
    regions, unrest = sum_by(truth.label, counted, classes), 2 * (gained**2).sum(axis=0)
    variance = np.fmax(ratio(unrest, regions), ratio(unrest.sum(), regions.sum()))

    rows = []
    for label in np.flatnonzero(sum_by(truth.label, was_found & ~is_found, classes) >= _LEAST_FALL * _FEWEST_IN_CLASS):
        boxes = np.flatnonzero(truth.label == label)
        per_page = [sum_by(truth.page[boxes], flag[boxes], len(pages)) for flag in (counted, was_found, is_found)]
        size, before, after = (slice_sums(pages, count) for count in per_page)
        lost, on_pages = before - after, slice_sums(pages, (per_page[1] > per_page[2]).astype(float))
        is_large = (lost >= _LEAST_FALL * size) & (after <= _CLASS_KEEPS * before) & (size >= _FEWEST_IN_CLASS)
        # A region that is lost by chance has a variance too, even where none was gained.
        noise = np.sqrt(np.maximum(size * variance[label], lost / 4))
        clarity = np.nan_to_num(ratio(lost, noise)) * (is_large & (on_pages > 1))
        if clarity.max() > _deviations(len(size) * classes * tries):
            best = len(size) - 1 - clarity[::-1].argmax()  # all pages, where no slice is clearer
            at = EVERY if best == len(size) - 1 else best
            rows.append((label, at, before[best] / size[best], after[best] / size[best]))
    labels, slices, before, after = np.array(rows).reshape(-1, 4).T
    blank, metric = np.full(len(rows), np.nan), np.full(len(rows), "recall")
    return Changes(metric, labels.astype(int), slices.astype(int), before, after, blank, blank, blank, after < before)


def _deviations(tests: int) -> float:
    """How many standard deviations none of `tests` changes is likely to reach."""
    return float(np.sqrt(2 * np.log(tests / _CHANCE)))
