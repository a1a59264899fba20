"""The one table of (prediction, truth) pairs that every matching starts from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, concat_columns, is_run_start, stable_order
from layout_report.metrics.detection import Detection, best_first, counted_regions, ignored_conditions
from layout_report.metrics.footprints import Footprints
from layout_report.metrics.matching import (
    AT_IOU,
    COCO_IOUS,
    Candidates,
    Matches,
    match,
    outside_band,
    reachable,
)
from layout_report.metrics.model import Dataset
from layout_report.metrics.pairs import Overlaps
from layout_report.metrics.settings import Settings


@dataclass(frozen=True)
class PairTable:
    dataset: Dataset
    settings: Settings
    ranked: Ints  # the predictions, best first
    rank: Ints  # each prediction's place in that order
    candidates: Candidates  # the pairs that reach any threshold, of any classes
    best_iou: Floats  # per truth box, with any prediction at or above the score threshold
    regions: Footprints
    predicted: Footprints
    outside: Ints  # per prediction: the conditions whose size band it is not in
    ignored: Ints  # per truth box: those under which it is ignored

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        ranked = best_first(dataset)
        rank = np.empty(len(ranked), np.int64)
        rank[ranked] = np.arange(len(rank))
        sides = [Footprints.of(side, dataset.pages.size, settings) for side in (dataset.truth, dataset.predictions)]
        prediction, box, iou, best_iou = _close_pairs(dataset, settings, *sides)
        # On equal IoU, COCO takes the later truth box and VOC the earlier.
        order = _by_rank_and_preference(rank[prediction], iou, -box if settings.protocol == "coco" else box)
        candidates = Candidates(prediction[order], box[order], iou[order])
        outside = outside_band(dataset.predictions.stated_area)
        ignored = ignored_conditions(dataset.truth, settings.protocol)
        return cls(dataset, settings, ranked, rank, candidates, best_iou, sides[0], sides[1], outside, ignored)

    def among(self, survives: Bools) -> Self:
        """As if only some predictions had been made. Rows keep their numbers."""
        candidates = self.candidates.take(np.flatnonzero(survives[self.candidates.prediction]))
        return replace(self.among_all(), ranked=self.ranked[survives[self.ranked]], candidates=candidates)

    def among_all(self) -> Self:
        """Matched by score alone, whatever the classes' thresholds."""
        return replace(self, settings=replace(self.settings, class_min_scores=()))

    def detection(self) -> Detection:
        """The matching within each class."""
        truth, predictions, pairs = self.dataset.truth, self.dataset.predictions, self.candidates
        same_class = np.flatnonzero(predictions.label[pairs.prediction] == truth.label[pairs.truth])
        pairs, group = pairs.take(same_class), self.dataset.page_and_class(predictions)
        matches = self._match(pairs, group)
        if self.dataset.erased_from:
            matches = self.with_kept_first(matches, pairs)
        return Detection(self.dataset.manifest(), self.settings, self.ranked, matches)

    def match_any_class(self, pairs: Candidates) -> Matches:
        return self._match(pairs, self.dataset.predictions.page)

    def with_kept_first(self, any_class: Matches, pairs: Candidates) -> Matches:
        """At the user's IoU, a box under its class's threshold must not take the region of a weaker, kept one."""
        if not self.settings.class_min_scores:
            return any_class
        is_dropped = ~self.dataset.is_kept(self.settings)[pairs.prediction]
        again, at_iou = self.match_any_class(pairs.take(np.argsort(is_dropped, kind="stable"))), 1 << AT_IOU
        hit = (any_class.hit & ~at_iou) | (again.hit & at_iou)
        return Matches(hit, (any_class.ignored & ~at_iou) | (again.ignored & at_iou), again.truth)

    def _match(self, pairs: Candidates, group: Ints) -> Matches:
        truth, protocol = self.dataset.truth, self.settings.protocol
        if protocol != "coco":
            # VOC offers a detection its best box only, taken or not.
            pairs = pairs.take(np.flatnonzero(is_run_start(pairs.prediction)))
        return match(pairs, self.settings.iou, group, self.outside, self.ignored, ~counted_regions(truth, protocol))


def _close_pairs(
    dataset: Dataset, settings: Settings, regions: Footprints, predicted: Footprints
) -> tuple[Ints, Ints, Floats, Floats]:
    truth, is_kept = dataset.truth, dataset.is_kept(settings)
    lowest = min(reachable(settings.iou), COCO_IOUS[0])
    any_crowd = settings.protocol == "coco" and truth.crowd.any()
    best_iou = np.zeros(len(truth))

    def iou_of(pairs: Overlaps) -> Floats:
        predicted_area = predicted.area[pairs.second]
        union = predicted_area + regions.area[pairs.first] - pairs.area
        return pairs.area / (np.where(truth.crowd[pairs.first], predicted_area, union) if any_crowd else union)

    def could_match(at_most: Overlaps) -> Bools:
        return iou_of(at_most) >= lowest

    def could_only_be_best(at_most: Overlaps) -> Bools:
        iou = iou_of(at_most)
        return is_kept[at_most.second] & (iou < lowest) & (iou > best_iou[at_most.first])

    def close(pairs: Overlaps) -> tuple[Ints, Ints, Floats]:
        box, prediction, iou = pairs.first, pairs.second, iou_of(pairs)
        np.maximum.at(best_iou, box, iou * is_kept[prediction])
        rows = np.flatnonzero(iou >= lowest)
        return prediction[rows], box[rows], iou[rows]

    prediction, box, iou = concat_columns(regions.map_overlaps(predicted, close, could_match))
    if regions.masks:
        regions.map_overlaps(predicted, close, could_only_be_best)
    return prediction, box, iou, np.minimum(best_iou, 1)


def _by_rank_and_preference(rank: Ints, iou: Floats, tie_break: Ints) -> Ints:
    order = stable_order(rank)
    has_choice = np.flatnonzero(np.bincount(rank)[rank[order]] > 1)
    rows = order[has_choice]
    order[has_choice] = rows[np.lexsort((tie_break[rows], -iou[rows], rank[rows]))]
    return order
