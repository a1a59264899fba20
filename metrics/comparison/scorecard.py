"""All that the rule needs to know of one run. It holds no boxes, so a long history's scorecards fit in memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, number_distinct, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.comparison.ap_credit import ap_credit
from layout_report.metrics.comparison.ranking import Ranking
from layout_report.metrics.comparison.scopes import EVERY, Partition, Scopes
from layout_report.metrics.detection import Detection
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matching import as_mask
from layout_report.metrics.model import Boxes, Dataset

DECIDING = ("map", "f1", "cote")
MAP, F1, COTE = range(len(DECIDING))


@dataclass(frozen=True)
class Cells:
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
class Regions:
    """A row per truth box, about the prediction that matches it at any score."""

    page: Ints
    label: Ints
    box: Floats  # as in `box_keys`; NaN where there is none
    fit: Floats  # the share of AP's IoU thresholds that it meets; NaN where there is none


@dataclass(frozen=True)
class Scorecard:
    scopes: Scopes
    figures: Floats  # (DECIDING, scopes), NaN where undefined. A class has its AP, and no COTe
    cells: Cells
    regions: Regions
    page_cote: Floats
    region_share: float  # of its page's content, for the region that a typical piece of content lies in
    ignores_class: bool  # the model's classes are not the truth's, so mAP and F1 are those for any class

    @classmethod
    def of(cls, evaluation: Evaluation | Diagnosis, page_cote: Floats | None = None) -> Self:
        """`page_cote` saves computing it, where it is known."""
        model = evaluation if isinstance(evaluation, Diagnosis) else Diagnosis(evaluation)
        dataset, detection = model.evaluation.dataset, model.judged.detection
        page_cote = model.evaluation.page_cote["cote"] if page_cote is None else page_cote
        cells = _cells(model)
        is_named = (cells.label != EVERY) & (cells.regions > 0)
        scopes = Scopes.of(dataset, cells.page[is_named], cells.label[is_named])
        figures = np.hstack([_figures(each, detection, cells, page_cote) for each in scopes.partitions])

        truth = dataset.truth
        share = np.nan_to_num(ratio(truth.area, sum_by(truth.page, truth.area, 0)[truth.page]))
        region_share = float(np.nan_to_num(ratio(share @ share, share.sum()), nan=1))
        return cls(scopes, figures, cells, _regions(dataset, detection), page_cote, region_share, model.ignores_class)


def box_keys(boxes: Boxes) -> Floats:
    """A number that a box shares with the very same box, at the very same score, of another run."""
    key: Floats = boxes.corners.sum(axis=0) + boxes.score
    return key


def _cells(model: Diagnosis) -> Cells:
    dataset, detection, is_kept = model.evaluation.dataset, model.judged.detection, model.judged.is_kept
    truth, predictions, pages = dataset.truth, dataset.predictions, len(dataset.pages)
    page, label = np.concatenate([truth.page, predictions.page]), np.concatenate([truth.label, predictions.label])
    cell, first = number_distinct(label * pages + page)
    of_truth, of_prediction = np.split(cell, [len(truth)])
    matches, ranking = detection.matches, Ranking.of(detection)
    amounts = [matches.is_hit() & is_kept, matches.is_false() & is_kept, ap_credit(detection)]
    amounts += [ranking.wrong * is_kept, ranking.wrong * is_kept * ranking.outranks]
    of_classes = [sum_by(of_truth, detection.counted, len(first))]
    of_classes += [sum_by(of_prediction, amount, len(first)) for amount in amounts]
    columns = [np.append(sum_by(page[first], column, pages), column) for column in of_classes]
    page, label = np.append(np.arange(pages), page[first]), np.append(np.full(pages, EVERY), label[first])
    rows = slice(pages if model.ignores_class else None)
    return Cells(page[rows], label[rows], *(column[rows] for column in columns))


def _regions(dataset: Dataset, detection: Detection) -> Regions:
    truth, matches, thresholds = dataset.truth, detection.matches, detection.ap_conditions
    hits = np.flatnonzero(matches.is_hit())
    box, fit = np.full((2, len(truth)), np.nan)
    box[matches.truth[hits]] = box_keys(dataset.predictions)[hits]
    fit[matches.truth[hits]] = np.bitwise_count(matches.hit[hits] & as_mask(thresholds)) / len(thresholds)
    return Regions(truth.page, truth.label, box, fit)


def _figures(partition: Partition, detection: Detection, cells: Cells, page_cote: Floats) -> Floats:
    scope, scopes = partition.scope_of(cells.page, cells.label) + 1, len(partition.keys)

    def total(per_cell: Floats) -> Floats:
        return sum_by(scope[: len(per_cell)], per_cell, scopes + 1)[1:]

    group, label = partition.keys // partition.width, partition.keys % partition.width - 1
    curves = detection.class_ap(partition.group) if partition.scopes.start else detection.benchmark_ap
    ap = curves.mean_over_classes(group[-1] + 1)[group]
    of_class = np.flatnonzero(label != EVERY)
    curve = np.searchsorted(curves.group * partition.width + curves.label + 1, partition.keys[of_class])
    ap[of_class] = curves.ap[curve].mean(axis=1)
    f1 = BoxCounts(total(cells.hits), total(cells.false), total(cells.regions)).f1
    return np.array([ap, f1, ratio(total(np.nan_to_num(page_cote)), total(1.0 - np.isnan(page_cote)))])
