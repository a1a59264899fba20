"""The matches of a data set under one protocol, and the figures that come from them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    is_run_start,
    mean_of_defined,
    place_in_run,
    stable_order,
    sum_by,
)
from layout_report.metrics.average_precision import RECALL_POINTS, ClassAp, Curves
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.matching import (
    AT_IOU,
    COCO_IOUS,
    EVERY_CONDITION,
    Candidates,
    Matches,
    as_mask,
    band_conditions,
    match,
    outside_band,
)
from layout_report.metrics.model import Boxes, Dataset
from layout_report.metrics.pair_table import PairTable
from layout_report.metrics.settings import Protocol, Settings

COCO_CAP = 100  # detections per page and class


def counted_regions(truth: Boxes, protocol: Protocol) -> Bools:
    """Per truth box: is a model expected to find it? The others are ignored."""
    return ~truth.crowd if protocol == "coco" else ~(truth.crowd | truth.difficult)


class Detection:
    """Everything is computed when first asked for, once."""

    def __init__(self, dataset: Dataset, settings: Settings, table: PairTable) -> None:
        self.dataset, self.settings, self.table = dataset, settings, table
        self.is_coco = settings.protocol == "coco"
        self.ranked = table.ranked
        self.counted = counted_regions(dataset.truth, settings.protocol)
        self.ap_conditions = band_conditions("all") if self.is_coco else range(AT_IOU, AT_IOU + 1)

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Detection":
        return cls(dataset, settings, PairTable.of(dataset, settings))

    def among(self, survives: Bools) -> "Detection":
        """As if only some predictions had been made. Rows keep their numbers."""
        return Detection(self.dataset, self.settings, self.table.among(survives))

    @cached_property
    def matches(self) -> Matches:
        truth, predictions, pairs = self.dataset.truth, self.dataset.predictions, self.table.candidates
        same_class = np.flatnonzero(predictions.label[pairs.prediction] == truth.label[pairs.truth])
        return self.match(pairs.take(same_class), self._page_and_class)

    @cached_property
    def matches_any_class(self) -> Matches:
        return self.match(self.table.candidates, self.dataset.predictions.page)

    @cached_property
    def place(self) -> Ints:
        """Each prediction's place, from 0, among those of its page and class."""
        order = self.ranked[stable_order(self._page_and_class[self.ranked])]
        place = np.zeros(len(self.dataset.predictions), np.int64)
        place[order] = place_in_run(self._page_and_class[order])
        return place

    @cached_property
    def ranked_within_cap(self) -> Ints:
        """The predictions that `map` uses, best first."""
        if not (self.is_coco and self.settings.capped) or self.place.max(initial=0) < COCO_CAP:
            return self.ranked
        return self.ranked[self.place[self.ranked] < COCO_CAP]

    @cached_property
    def cap_binds(self) -> bool:
        """Does a page have more truth boxes of one class than COCO lets a model find?"""
        truth = self.dataset.truth
        key = (truth.page * len(self.dataset.classes) + truth.label)[self.counted]
        return self.is_coco and bool(place_in_run(np.sort(key)).max(initial=0) >= COCO_CAP)

    def page_counts(self, is_kept: Bools, *, any_class: bool = False) -> BoxCounts:
        dataset, matches = self.dataset, self.matches_any_class if any_class else self.matches
        return self._counts(matches, is_kept, dataset.truth.page, dataset.predictions.page, len(dataset.pages))

    def class_counts(self, is_kept: Bools) -> BoxCounts:
        dataset = self.dataset
        return self._counts(self.matches, is_kept, dataset.truth.label, dataset.predictions.label, len(dataset.classes))

    def curves(self, page_group: Ints | None = None, *, capped: bool = True) -> Curves:
        """A curve per class, or per group and class with key `group * classes + class`. Group -1 is left out."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        ranked = self.ranked_within_cap if capped else self.ranked
        truth_key, ranked_key = truth.label[self.counted], predictions.label[ranked]
        if page_group is not None:
            offset = page_group * len(self.dataset.classes)
            truth_key = truth_key + offset[truth.page[self.counted]]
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
        curves = Curves.of(np.zeros(self.counted.sum(), np.int64), self.ranked, np.zeros_like(self.ranked))
        return float(mean_of_defined(self._ap(curves, self.matches_any_class, self.ap_conditions)))

    def precision_recall_curves(self) -> Floats:
        """(classes, 101): precision at each recall point, at the IoU of `map50`; NaN for a class with no truth."""
        curves, hit, ignored = self._curves_of_map50()
        precision = np.full((len(self.dataset.classes), len(RECALL_POINTS)), np.nan)
        precision[curves.key] = curves.precision_at_recall_points(hit, ignored)
        return precision

    def map50_above(self, thresholds: list[float]) -> Floats:
        """The benchmark's `map50` if the predictions below each score were deleted."""
        curves, hit, ignored = self._curves_of_map50()
        score, protocol = self.dataset.predictions.score[curves.prediction], self.settings.protocol
        # Weak predictions end their curves, so without their hits they count for nothing.
        ap = [curves.average_precision(hit & (score >= lowest), ignored, protocol) for lowest in thresholds]
        return mean_of_defined(np.array(ap), axis=1)

    def coco_figures(self) -> list[float]:
        """COCO's 12 figures in pycocotools' order, whatever the protocol."""
        if not self.is_coco:
            return Detection.of(self.dataset, replace(self.settings, protocol="coco")).coco_figures()
        ap, bands = self.benchmark_ap.ap, ("small", "medium", "large")
        figures = [
            *(ap, ap[:, 0], ap[:, 5]),
            *(self._band_ap(band) for band in bands),
            *(self._average_recall("all", cap) for cap in (1, 10, COCO_CAP)),
            *(self._average_recall(band, COCO_CAP) for band in bands),
        ]
        return [float(mean_of_defined(values)) for values in figures]

    def _curves_of_map50(self) -> tuple[Curves, Bools, Bools]:
        curves, condition = self.curves(), 1 << self.ap_conditions[0]
        hit, ignored = (mask[curves.prediction] & condition != 0 for mask in (self.matches.hit, self.matches.ignored))
        return curves, hit, ignored

    def _counts(self, matches: Matches, is_kept: Bools, truth_group: Ints, group: Ints, groups: int) -> BoxCounts:
        hits, false = (sum_by(group, outcome & is_kept, groups) for outcome in (matches.is_hit(), matches.is_false()))
        return BoxCounts(hits, false, sum_by(truth_group, self.counted, groups))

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
        return np.where(self.counted, outside_band(self.dataset.truth.stated_area), EVERY_CONDITION)

    def match(self, pairs: Candidates, rivalry: Ints) -> Matches:
        if not self.is_coco:
            # VOC offers a detection its best box only, taken or not.
            pairs = pairs.take(np.flatnonzero(is_run_start(pairs.prediction)))
        outside = outside_band(self.dataset.predictions.stated_area)
        return match(pairs, rivalry, outside, self._truth_ignored, ~self.counted)
