"""All that the rule needs to know of one run. It holds no predictions, so a history's scorecards fit in memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, mean_of_defined, narrowed, number_distinct, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.comparison.ap_credit import ap_credit
from layout_report.metrics.comparison.ranking import RankedBoxes, share_of_thresholds
from layout_report.metrics.comparison.scopes import EVERY, Scopes
from layout_report.metrics.content import fates
from layout_report.metrics.detection import Detection
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Boxes
from layout_report.metrics.objects import shows_objects
from layout_report.metrics.spill import page_out

TESTED = ("map", "f1", "cote")  # against chance, in every scope
CONTENT = ("intact", "order", "read")  # these count only by a large drop in the benchmark
DECIDING = (*TESTED, *CONTENT)
MAP, F1, COTE, INTACT, ORDER, READ = range(len(DECIDING))
COUNTS_TOWARDS = {INTACT: fates.is_intact, READ: fates.is_read}  # the figures that are a share of the regions


@dataclass(frozen=True)
class PageCounts:
    """A row for each page as a whole (of class EVERY), in their order, and then for each class with boxes on a page."""

    page: Ints
    label: Ints
    regions: Floats
    hits: Floats
    false: Floats
    credit: Floats  # towards AP
    wrong: Floats  # the kept boxes, each by the share of AP's thresholds that it fails
    misranked: Floats  # the same, each times the share of its class's right boxes that it comes before


@dataclass(frozen=True)
class Scorecard:
    scopes: Scopes
    truth: Boxes
    region_share: float  # of its page's content, for the region that a typical piece of content lies in
    ignores_class: bool  # the model's classes are not the truth's, so mAP and F1 are those for any class
    has_scores: bool
    figures: Floats  # (DECIDING, scopes), NaN where undefined or not judged. A class has its AP, and no COTe
    counts: PageCounts
    page_cote: Floats
    region_box: Floats  # per region: the `box_keys` of its match at any score, or NaN
    region_fit: Floats  # the share of AP's IoU thresholds that this match meets

    @classmethod
    def of(cls, model: Diagnosis, page_cote: Floats | None = None) -> Self:
        """`page_cote` saves computing it, where it is known."""
        dataset, detection, truth = model.evaluation.dataset, model.judged.detection, model.evaluation.dataset.truth
        page_cote = model.evaluation.page_cote["cote"] if page_cote is None else page_cote
        counts = _page_counts(model)
        has_regions = (counts.label != EVERY) & (counts.regions > 0)
        scopes = Scopes(dataset, counts.page[has_regions], counts.label[has_regions])
        f1 = BoxCounts(*scopes.totals(counts.page, counts.label, counts.hits, counts.false, counts.regions)).f1
        cote = ratio(*scopes.totals(np.arange(len(page_cote)), EVERY, np.nan_to_num(page_cote), ~np.isnan(page_cote)))
        figures = np.array([_average_precision(scopes, detection), f1, cote, *_content(model.evaluation, len(scopes))])

        match = matches_of_regions(detection)
        box = np.append(box_keys(dataset.predictions), np.nan)[match]
        fit = np.append(share_of_thresholds(detection, detection.matches.hit), np.nan)[match]
        share = np.nan_to_num(ratio(truth.area, sum_by(truth.page, truth.area, 0)[truth.page]))
        region_share = float(np.nan_to_num(ratio(share @ share, share.sum()), nan=1))
        return cls(
            scopes, truth, region_share, model.ignores_class, dataset.scores_rank, figures, counts, page_cote, box, fit
        )


def box_keys(boxes: Boxes) -> Floats:
    """A number that a box shares with the very same box, at the very same score, of another run."""
    page_out(len(boxes))
    key: Floats = boxes.corners.sum(axis=0) + boxes.score
    return key


def matches_of_regions(detection: Detection) -> Ints:
    """Per truth box: the prediction that matches it at any score, or -1."""
    hits, match = np.flatnonzero(detection.matches.is_hit()), narrowed(np.full(len(detection.dataset.truth), -1))
    match[detection.matches.truth[hits]] = hits
    return match


def _content(evaluation: Evaluation, scopes: int) -> Floats:
    """(CONTENT, scopes): the benchmark's alone. Objects in pictures have no content to judge."""
    figures = np.full((len(CONTENT), scopes), np.nan)
    if not shows_objects(evaluation):
        fate, order = evaluation.fates.fate, evaluation.order
        intact, read = (
            ratio(COUNTS_TOWARDS[each](fate).sum(), (fate != fates.NO_FATE).sum()) for each in (INTACT, READ)
        )
        figures[:, 0] = intact, mean_of_defined(order.page_order) if order else np.nan, read
    return figures


def _page_counts(model: Diagnosis) -> PageCounts:
    dataset, detection, is_kept = model.evaluation.dataset, model.judged.detection, model.judged.is_kept
    truth, predictions, pages = dataset.truth, dataset.predictions, len(dataset.pages)
    page, label = np.concatenate([truth.page, predictions.page]), np.concatenate([truth.label, predictions.label])
    row, first = number_distinct(label * pages + page)
    truth_row, prediction_row = np.split(row, [len(truth)])
    hits, false = detection.matches.is_hit() & is_kept, detection.matches.is_false() & is_kept
    ranking = RankedBoxes.of(detection)
    wrong = ranking.wrong * is_kept
    of_classes = [sum_by(truth_row, detection.counted, len(first))]
    for per_prediction in (hits, false, ap_credit(detection), wrong, wrong * ranking.outranks):
        of_classes.append(sum_by(prediction_row, per_prediction, len(first)))
    of_pages = [np.arange(pages), np.full(pages, EVERY), *(sum_by(page[first], each, pages) for each in of_classes)]
    if model.ignores_class:
        return PageCounts(*of_pages)
    columns: list[Any] = list(map(np.append, of_pages, [page[first], label[first], *of_classes]))
    return PageCounts(*columns)


def _average_precision(scopes: Scopes, detection: Detection) -> Floats:
    """Per scope: a group's mAP, or a class's AP in it."""
    ap, classes = np.full(len(scopes), np.nan), len(scopes.classes)
    for partition in np.unique(scopes.partition).tolist():
        curves = detection.class_ap(scopes.page_groups[partition]) if partition else detection.benchmark_ap
        own = scopes.partition == partition
        ap[own] = curves.mean_over_classes(scopes.group[own].max() + 1)[scopes.group[own]]
        own &= scopes.label != EVERY
        curve = np.searchsorted(curves.group * classes + curves.label, scopes.group[own] * classes + scopes.label[own])
        ap[own] = curves.ap[curve].mean(axis=1)
    return ap
