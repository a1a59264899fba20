"""The matches of a data set under one protocol, and the figures that come from them. No geometry is needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    count_by,
    mean_of_defined,
    narrowed,
    place_in_run,
    ratio,
    rising_order,
    stable_order,
    sum_by,
)
from layout_report.metrics.average_precision import RECALL_POINTS, ClassAp, Curves
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.matching import (
    AT_IOU,
    COCO_IOUS,
    EVERY_CONDITION,
    SIZE_BANDS,
    Matches,
    as_mask,
    band_conditions,
    outside_band,
)
from layout_report.metrics.model import Boxes, BoxRows, Manifest
from layout_report.metrics.settings import Protocol, Settings
from layout_report.metrics.spill import page_out

COCO_CAP = 100  # detections per page and class


def counted_regions(truth: BoxRows | Boxes, protocol: Protocol) -> Bools:
    """Per truth box: is a model expected to find it? The others are ignored."""
    return ~truth.crowd if protocol == "coco" else ~(truth.crowd | truth.difficult)


def ignored_conditions(truth: BoxRows | Boxes, protocol: Protocol) -> Ints:
    """Per truth box: the conditions under which it is ignored."""
    return np.where(counted_regions(truth, protocol), outside_band(truth.stated_area), EVERY_CONDITION)


def best_first(dataset: Manifest) -> Ints:
    """The predictions by falling score, or in the file's order where they have none."""
    predictions, tie_rank = dataset.predictions, dataset.pages.tie_rank
    if not dataset.scored:
        return stable_order(predictions.position)
    if (tie_rank[1:] > tie_rank[:-1]).all():
        return rising_order(-predictions.score)[0]
    by_page = stable_order(tie_rank[predictions.page])
    return by_page[rising_order(-predictions.score[by_page])[0]]


@dataclass(frozen=True)
class Detection:
    dataset: Manifest
    settings: Settings
    ranked: Ints  # the predictions that take part, best first
    matches: Matches

    @property
    def is_coco(self) -> bool:
        return self.settings.protocol == "coco"

    @property
    def ap_conditions(self) -> range:
        return band_conditions("all") if self.is_coco else range(AT_IOU, AT_IOU + 1)

    @property
    def is_kept(self) -> Bools:
        return self.dataset.is_kept(self.settings)

    @cached_property
    def counted(self) -> Bools:
        return counted_regions(self.dataset.truth, self.settings.protocol)

    @cached_property
    def place(self) -> Ints:
        """Each prediction's place, from 0, among those of its page and class, as far as the cap."""
        page_and_class = self.dataset.page_and_class(self.dataset.predictions)
        order = self.ranked[stable_order(page_and_class[self.ranked])]
        place = narrowed(np.zeros(len(self.dataset.predictions), np.int64), np.int8)
        place[order] = np.minimum(place_in_run(page_and_class[order]), COCO_CAP)
        return place

    @cached_property
    def ranked_within_cap(self) -> Ints:
        """The predictions that `map` uses, best first."""
        could_bind = np.bincount(self.dataset.predictions.page).max(initial=0) > COCO_CAP
        if not (self.is_coco and self.settings.capped and could_bind) or self.place.max(initial=0) < COCO_CAP:
            return self.ranked
        return self.ranked[self.place[self.ranked] < COCO_CAP]

    @cached_property
    def cap_binds(self) -> bool:
        """Does a page have more truth boxes of one class than COCO lets a model find?"""
        key = self.dataset.page_and_class(self.dataset.truth)[self.counted]
        return self.is_coco and bool(place_in_run(np.sort(key)).max(initial=0) >= COCO_CAP)

    def page_counts(self, is_kept: Bools) -> BoxCounts:
        dataset = self.dataset
        return self._counts(is_kept, dataset.truth.page, dataset.predictions.page, len(dataset.pages))

    def class_counts(self) -> BoxCounts:
        dataset = self.dataset
        return self._counts(self.is_kept, dataset.truth.label, dataset.predictions.label, len(dataset.classes))

    def class_counts_in_groups(self, page_group: Ints, groups: int) -> BoxCounts:
        """By `(group + 1) * classes + class`, so that the pages of no group come first."""
        dataset, classes = self.dataset, len(self.dataset.classes)
        keys = ((page_group[side.page] + 1) * classes + side.label for side in (dataset.truth, dataset.predictions))
        return self._counts(self.is_kept, next(keys), next(keys), (groups + 1) * classes)

    def curves(self, page_group: Ints | None = None, *, capped: bool = True) -> Curves:
        """A curve per class, or per group and class with key `group * classes + class`. Group -1 is left out."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        page_out(len(predictions))
        ranked = self.ranked_within_cap if capped else self.ranked
        truth_key, ranked_key = truth.label[self.counted], predictions.label[ranked]
        if page_group is not None:
            offset = page_group * len(self.dataset.classes)
            truth_key = truth_key + offset[truth.page[self.counted]]
            ranked_key = ranked_key + offset[predictions.page[ranked]]
            if page_group.min(initial=0) < 0:
                grouped = np.flatnonzero(ranked_key >= 0)
                truth_key, ranked, ranked_key = truth_key[truth_key >= 0], ranked[grouped], ranked_key[grouped]
        return Curves.of(truth_key, ranked, ranked_key)

    def outcomes(self, curves: Curves, conditions: range) -> Iterator[tuple[Bools, Bools]]:
        """For each of up to 16 conditions: which rows of the curves are hits, and which are ignored."""
        hit_bits = (self.matches.hit[curves.prediction] >> conditions.start).astype(np.uint16)
        ignored_bits = (self.matches.ignored[curves.prediction] >> conditions.start).astype(np.uint16)
        for place in range(len(conditions)):
            bit = 1 << place
            yield (hit_bits & bit) != 0, (ignored_bits & bit) != 0

    def class_ap(self, page_group: Ints | None = None, *, capped: bool = True) -> ClassAp:
        curves = self.curves(page_group, capped=capped)
        ap = self._ap(curves, self.ap_conditions)
        group, label = np.divmod(curves.key, max(len(self.dataset.classes), 1))
        return ClassAp(group, label, ap)

    @cached_property
    def benchmark_ap(self) -> ClassAp:
        return self.class_ap()

    def map_uncapped(self) -> float:
        capped = len(self.ranked_within_cap) < len(self.ranked)
        return float((self.class_ap(capped=False) if capped else self.benchmark_ap).mean_over_classes(1)[0])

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
        """COCO's 12 figures in pycocotools' order. The protocol must be COCO's."""
        ap, bands = self.benchmark_ap.ap, ("small", "medium", "large")
        figures = [
            *(ap, ap[:, 0], ap[:, 5]),
            *(self._band_ap(band) for band in bands),
            *self._average_recalls([("all", 1), ("all", 10), *((band, COCO_CAP) for band in SIZE_BANDS)]),
        ]
        return [float(mean_of_defined(values)) for values in figures]

    def _curves_of_map50(self) -> tuple[Curves, Bools, Bools]:
        curves = self.curves()
        return curves, *next(self.outcomes(curves, self.ap_conditions))

    def _counts(self, is_kept: Bools, truth_group: Ints, prediction_group: Ints, groups: int) -> BoxCounts:
        return BoxCounts(
            hits=count_by(prediction_group.compress(self.matches.is_hit() & is_kept), groups),
            false=count_by(prediction_group.compress(self.matches.is_false() & is_kept), groups),
            truth=sum_by(truth_group, self.counted, groups),
        )

    @cached_property
    def _truth_by_band(self) -> dict[str, Ints]:
        """Per class: the number of truth boxes that count."""
        truth, classes = self.dataset.truth, len(self.dataset.classes)
        return {
            band: np.bincount(
                truth.label.compress(self.counted & (truth.stated_area >= smallest) & (truth.stated_area <= largest)),
                minlength=classes,
            )
            for band, (smallest, largest) in SIZE_BANDS.items()
        }

    def _band_ap(self, band: str) -> Floats:
        conditions, ranked, truth_count = band_conditions(band), self.ranked_within_cap, self._truth_by_band[band]
        if not truth_count.any():
            return np.zeros(0)
        ever_counts = (self.matches.ignored & as_mask(conditions)) != as_mask(conditions)
        ranked, labels = ranked.compress(ever_counts[ranked]), np.flatnonzero(truth_count)
        curves = Curves.of_counts(labels, truth_count[labels], ranked, self.dataset.predictions.label[ranked])
        return self._ap(curves, conditions)

    def _average_recalls(self, bands_and_caps: list[tuple[str, int]]) -> Iterator[Floats]:
        rows = np.flatnonzero(self.matches.hit != 0)
        hit, label, place = self.matches.hit[rows], self.dataset.predictions.label[rows], self.place[rows]
        for band, cap in bands_and_caps:
            thresholds_met = np.bitwise_count(hit & as_mask(band_conditions(band)))
            found = sum_by(label, thresholds_met * (place < cap), len(self.dataset.classes))
            yield ratio(found, self._truth_by_band[band] * len(COCO_IOUS))

    def _ap(self, curves: Curves, conditions: range) -> Floats:
        """(curves, conditions)"""
        is_always_false = ((self.matches.hit | self.matches.ignored) & as_mask(conditions)) == 0
        curves = curves.without_false(is_always_false[curves.prediction])
        ap = np.empty((len(curves.key), len(conditions)))
        for column, outcome in zip(ap.T, self.outcomes(curves, conditions), strict=True):
            column[:] = curves.average_precision(*outcome, self.settings.protocol)
        return ap
