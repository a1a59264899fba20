"""Pages and documents that broke. Resampling cannot confirm what happens in one document, so these have rules."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation

_LEAST_FALL = 0.3
_DOCUMENT_KEEPS = 0.5  # the most of its figure that a collapsed document still has
_FEWEST_IN_DOCUMENT = 3  # regions
_LONG_PAGES, _LONG_REGIONS = 5, 40  # a document of this size does not collapse by chance
_WIPED_REGIONS = 12  # nor does a shorter one lose this many, if that is nearly all that it had
_WIPED_PAGE_KEEPS, _WIPED_KEEPS = 0.1, 0.3
_BEYOND_OTHERS = 3  # any other must swing this many times as far as every document that held up


@dataclass(frozen=True)
class Collapses:
    """A row per collapsed document, the largest loss first."""

    document: Ints
    metric: list[str]  # "f1" or "cote", whichever fell further
    baseline: Floats
    candidate: Floats
    doubtful: Ints  # other documents, which fell as far but are short enough to have done so by chance


def emptied_pages(baseline: Evaluation, candidate: Evaluation) -> Ints:
    """Pages where the baseline captured content and the candidate has no box.

    Boxes below the score threshold still count as boxes where one or two scores may just have slipped under it.
    """
    pages = len(candidate.dataset.pages)
    had, has, has_any = (
        np.bincount(model.dataset.predictions.page[rows], minlength=pages)
        for model, rows in ((baseline, baseline.kept_rows), (candidate, candidate.kept_rows), (candidate, slice(None)))
    )
    return np.flatnonzero((baseline.cote_areas.covered > 0) & (has == 0) & ((has_any == 0) | (had > 2)))


def collapsed_documents(baseline: Diagnosis, candidate: Diagnosis, emptied: Ints) -> Collapses:
    """Documents whose F1 or COTe fell to half or less, or that alone fell far, leaving aside the `emptied` pages."""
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
    has_fallen = (fall >= _LEAST_FALL) & (before >= _LEAST_FALL)
    is_halved = has_fallen & (after <= _DOCUMENT_KEEPS * before)
    is_long = (total(truth > 0) >= _LONG_PAGES) & (regions >= _LONG_REGIONS)
    keeps = np.where(total(truth > 0) > 1, _WIPED_KEEPS, _WIPED_PAGE_KEEPS)
    is_wiped = (after[0] <= keeps * before[0]) & (fall[0] * regions >= _WIPED_REGIONS)
    swing = fall * np.sqrt(regions)
    is_suspect = is_halved | (has_fallen & (has_fallen.any(axis=0).sum() == 1 < len(regions)))
    others = np.abs(swing) * ~is_suspect.any(axis=0)
    stands_out = swing > _BEYOND_OTHERS * others.max(axis=1, keepdims=True)
    is_collapsed = (is_halved & (is_long | is_wiped)) | (is_suspect & stands_out)
    loss = swing * (is_collapsed & (regions >= _FEWEST_IN_DOCUMENT))
    rows, doubtful = _largest_first(loss), _largest_first(swing * is_halved * ~loss.any(axis=0))
    which = loss[:, rows].argmax(axis=0)
    metrics = [("f1", "cote")[index] for index in which]
    return Collapses(rows, metrics, before[which, rows], after[which, rows], doubtful)


def _largest_first(loss: Floats) -> Ints:
    """The documents with a loss in either figure."""
    rows = np.flatnonzero(loss.any(axis=0))
    return rows[np.argsort(-loss.max(axis=0)[rows], kind="stable")]
