"""The match table of a data set under one protocol, and the figures that come from it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    dense_rank,
    is_run_start,
    mean_of_defined,
    place_in_run,
    stable_order,
    sum_by,
)
from layout_report.metrics.average_precision import RECALL_POINTS, ClassAp, Curves
from layout_report.metrics.matching import (
    AT_IOU,
    COCO_IOUS,
    EVERY_CONDITION,
    Candidates,
    Matches,
    as_mask,
    band_conditions,
    conditions_met,
    match,
    outside_band,
    reachable,
)
from layout_report.metrics.model import Boxes, Dataset
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.settings import Protocol, Settings

COCO_CAP = 100  # detections per page and class


def as_measured(boxes: Boxes, protocol: Protocol) -> tuple[Rectangles, Floats]:
    """The boxes and their areas as a protocol's IoU sees them: VOC counts the last row and column of pixels too."""
    rectangles = Rectangles.of_boxes(boxes)
    if protocol == "coco":
        return rectangles, boxes.area
    inclusive = replace(rectangles, corners=boxes.corners + np.array([[0], [0], [1], [1]]))
    return inclusive, inclusive.area


class Detection:
    """Everything is computed when first asked for, once."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.is_coco = settings.protocol == "coco"
        truth = dataset.truth
        self.truth_counts: Bools = ~truth.crowd if self.is_coco else ~(truth.crowd | truth.difficult)
        self.ap_conditions = band_conditions("all") if self.is_coco else range(AT_IOU, AT_IOU + 1)
        self.ranked = _best_first(dataset)
        self._candidates, self.best_iou = self._find_candidates()

    @cached_property
    def matches(self) -> Matches:
        truth, predictions, pairs = self.dataset.truth, self.dataset.predictions, self._candidates
        same_class = np.flatnonzero(predictions.label[pairs.prediction] == truth.label[pairs.truth])
        return self._match(pairs.take(same_class), self._page_and_class)

    @cached_property
    def matches_any_class(self) -> Matches:
        return self._match(self._candidates, self.dataset.predictions.page)

    @cached_property
    def place(self) -> Ints:
        """Each prediction's place, from 0, among those of its page and class."""
        order = self.ranked[stable_order(self._page_and_class[self.ranked])]
        place = np.empty(len(order), np.int64)
        place[order] = place_in_run(self._page_and_class[order])
        return place

    @cached_property
    def ranked_within_cap(self) -> Ints:
        """The predictions that `map` uses, best first."""
        if not self.is_coco or self.place.max(initial=0) < COCO_CAP:
            return self.ranked
        return self.ranked[self.place[self.ranked] < COCO_CAP]

    @cached_property
    def cap_binds(self) -> bool:
        """Does a page have more truth boxes of one class than COCO lets a model find?"""
        truth = self.dataset.truth
        key = (truth.page * len(self.dataset.classes) + truth.label)[self.truth_counts]
        return self.is_coco and bool(place_in_run(np.sort(key)).max(initial=0) >= COCO_CAP)

    def curves(self, page_group: Ints | None = None, *, capped: bool = True) -> Curves:
        """A curve per class, or per group and class with key `group * classes + class`. Group -1 is left out."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        ranked = self.ranked_within_cap if capped else self.ranked
        truth_key, ranked_key = truth.label[self.truth_counts], predictions.label[ranked]
        if page_group is not None:
            offset = page_group * len(self.dataset.classes)
            truth_key = truth_key + offset[truth.page[self.truth_counts]]
            ranked_key = ranked_key + offset[predictions.page[ranked]]
            grouped = np.flatnonzero(ranked_key >= 0)
            truth_key, ranked, ranked_key = truth_key[truth_key >= 0], ranked[grouped], ranked_key[grouped]
        return Curves.of(truth_key, ranked, ranked_key)

    def class_ap(self, page_group: Ints | None = None, *, capped: bool = True) -> ClassAp:
        curves = self.curves(page_group, capped=capped)
        group, label = np.divmod(curves.key, max(len(self.dataset.classes), 1))
        return ClassAp(group, label, self._ap(curves, self.matches, self.ap_conditions))

    @cached_property
    def benchmark_ap(self) -> ClassAp:
        return self.class_ap()

    def map_uncapped(self) -> float:
        capped = len(self.ranked_within_cap) < len(self.ranked)
        return float((self.class_ap(capped=False) if capped else self.benchmark_ap).mean_over_classes(1)[0])

    def map_any_class(self) -> float:
        curves = Curves.of(np.zeros(self.truth_counts.sum(), np.int64), self.ranked, np.zeros_like(self.ranked))
        return float(mean_of_defined(self._ap(curves, self.matches_any_class, self.ap_conditions)))

    def precision_recall_curves(self) -> Floats:
        """(classes, 101): precision at each recall point, at the IoU of `map50`; NaN for a class with no truth."""
        curves, condition = self.curves(), 1 << self.ap_conditions[0]
        hit, ignored = (mask[curves.prediction] & condition != 0 for mask in (self.matches.hit, self.matches.ignored))
        precision = np.full((len(self.dataset.classes), len(RECALL_POINTS)), np.nan)
        precision[curves.key] = curves.precision_at_recall_points(hit, ignored)
        return precision

    def coco_figures(self) -> list[float]:
        """COCO's 12 figures in pycocotools' order, whatever the protocol."""
        if not self.is_coco:
            return Detection(self.dataset, replace(self.settings, protocol="coco")).coco_figures()
        ap, bands = self.benchmark_ap.ap, ("small", "medium", "large")
        figures = [
            *(ap, ap[:, 0], ap[:, 5]),
            *(self._band_ap(band) for band in bands),
            *(self._average_recall("all", cap) for cap in (1, 10, COCO_CAP)),
            *(self._average_recall(band, COCO_CAP) for band in bands),
        ]
        return [float(mean_of_defined(values)) for values in figures]

    def _band_labels(self, band: str) -> Ints:
        return self.dataset.truth.label[np.flatnonzero(self._truth_ignored & 1 << band_conditions(band)[0] == 0)]

    def _band_ap(self, band: str) -> Floats:
        conditions, ranked = band_conditions(band), self.ranked_within_cap
        ever_counts = ~self.matches.ignored & as_mask(conditions) != 0
        ranked = ranked[np.flatnonzero(ever_counts[ranked])]
        curves = Curves.of(self._band_labels(band), ranked, self.dataset.predictions.label[ranked])
        return self._ap(curves, self.matches, conditions)

    def _average_recall(self, band: str, cap: int) -> Floats:
        classes = len(self.dataset.classes)
        hits = np.bitwise_count(self.matches.hit & as_mask(band_conditions(band))) * (self.place < cap)
        truth_count = np.bincount(self._band_labels(band), minlength=classes)
        found = sum_by(self.dataset.predictions.label, hits, classes)
        return found[truth_count > 0] / (truth_count[truth_count > 0] * len(COCO_IOUS))

    def _ap(self, curves: Curves, matches: Matches, conditions: range) -> Floats:
        """(curves, conditions)"""
        hit, ignored = (
            (mask[curves.prediction] >> conditions.start).astype(np.uint16) for mask in (matches.hit, matches.ignored)
        )
        bits = [1 << place for place in range(len(conditions))]
        protocol = self.settings.protocol
        return np.column_stack([curves.average_precision(hit & b != 0, ignored & b != 0, protocol) for b in bits])

    @cached_property
    def _page_and_class(self) -> Ints:
        return self.dataset.predictions.page * len(self.dataset.classes) + self.dataset.predictions.label

    @cached_property
    def _truth_ignored(self) -> Ints:
        return np.where(self.truth_counts, outside_band(self.dataset.truth.stated_area), EVERY_CONDITION)

    def _match(self, pairs: Candidates, rivalry: Ints) -> Matches:
        if not self.is_coco:
            # VOC offers a detection its best box only, taken or not.
            pairs = pairs.take(np.flatnonzero(is_run_start(pairs.prediction)))
        outside = outside_band(self.dataset.predictions.area)
        return match(pairs, rivalry, outside, self._truth_ignored, ~self.truth_counts)

    def _find_candidates(self) -> tuple[Candidates, Floats]:
        """The pairs that reach any threshold, of any classes; and each truth box's best IoU with a kept prediction."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        truth_boxes, truth_area = as_measured(truth, self.settings.protocol)
        predicted_boxes, predicted_area = as_measured(predictions, self.settings.protocol)
        is_kept = predictions.score >= self.settings.min_score
        lowest = min(reachable(self.settings.iou), COCO_IOUS[0])
        any_crowd = self.is_coco and truth.crowd.any()
        best_iou = np.zeros(len(truth))

        def reaching(pairs: Overlaps) -> tuple[Ints, Ints, Floats]:
            box, prediction = pairs.first, pairs.second
            union = predicted_area[prediction] + truth_area[box] - pairs.area
            iou = pairs.area / (np.where(truth.crowd[box], predicted_area[prediction], union) if any_crowd else union)
            np.maximum.at(best_iou, box, iou * is_kept[prediction])
            rows = np.flatnonzero(iou >= lowest)
            return prediction[rows], box[rows], iou[rows]

        parts = map_overlaps(truth_boxes, predicted_boxes, reaching)
        prediction, box, iou = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = self._by_rank_and_preference(prediction, box, iou)
        iou = iou[order]
        return Candidates(prediction[order], box[order], iou, conditions_met(iou, self.settings.iou)), best_iou.clip(
            0, 1
        )

    def _by_rank_and_preference(self, prediction: Ints, box: Ints, iou: Floats) -> Ints:
        rank = np.empty(len(self.ranked), np.int64)
        rank[self.ranked] = np.arange(len(rank))
        order = stable_order(rank[prediction])
        has_choice = np.flatnonzero(np.bincount(prediction)[prediction[order]] > 1)
        rows = order[has_choice]
        # On equal IoU, COCO takes the later truth box and VOC the earlier.
        order[has_choice] = rows[
            np.lexsort((-box[rows] if self.is_coco else box[rows], -iou[rows], rank[prediction[rows]]))
        ]
        return order


def _best_first(dataset: Dataset) -> Ints:
    predictions = dataset.predictions
    if not dataset.scored:
        return stable_order(predictions.position)
    tie_rank = dataset.pages.tie_rank
    return stable_order(dense_rank(-predictions.score) * (tie_rank.max(initial=0) + 1) + tie_rank[predictions.page])
