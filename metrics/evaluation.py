"""Measures a data set: the geometry and the matching behind its `Statistics`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import Any, cast

import numpy as np

from layout_report.metrics import shards
from layout_report.metrics.arrays import Floats, Ints, PageRatio, narrowed, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.content.fates import INTACT, Fates, count_fates, fates_of
from layout_report.metrics.content.order import ReadingOrder, reading_order
from layout_report.metrics.content.pieces import pieces_of
from layout_report.metrics.content.roles import roles_of
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.cote import CoteAreas, cote_areas, page_figures
from layout_report.metrics.detection import Detection, best_first, counted_regions
from layout_report.metrics.matching import Matches
from layout_report.metrics.matrices import Confusion, GroupMatrices
from layout_report.metrics.model import Dataset
from layout_report.metrics.overlay import state_rectangles
from layout_report.metrics.pair_table import PairTable
from layout_report.metrics.pixel import pixel_confusion
from layout_report.metrics.polygons import shapes_of
from layout_report.metrics.pose import PoseScores
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.settings import Metric, Settings
from layout_report.metrics.shards import Columns, FirstRows, in_whole, joined, shards_of
from layout_report.metrics.statistics import Matchings, Statistics
from layout_report.metrics.units import Claims, Units


class Evaluation:
    """Each part is computed when first asked for, once.

    A large data set is scored shard by shard. The geometry of the whole (`pairs`, `units`, `claims` and the shapes) is
    then made only for those who ask for it, and `in_shards` spares them that.
    """

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.is_kept = dataset.is_kept(settings)
        self.is_counted = counted_regions(dataset.truth, settings.protocol)
        self._is_large = len(dataset.truth) + len(dataset.predictions) > shards.BOXES_A_SHARD
        self._scores: dict[Metric, Any] = {}

    @property
    def kept_rows(self) -> Ints:
        return np.flatnonzero(self.is_kept)

    def shards(self) -> Iterator[tuple["Evaluation", FirstRows]]:
        """A small data set is its own shard, and so keeps its geometry."""
        if not self._is_large:
            yield self, FirstRows()
            return
        for dataset, first in shards_of(self.dataset):
            shard = Evaluation(dataset, self.settings)
            shard._is_large = False
            yield shard, first

    def in_shards(self, work: Callable[["Evaluation", FirstRows], Columns]) -> Columns:
        """What `work` gives for each shard, `joined`."""
        return joined(starmap(work, self.shards())) if self._is_large else work(self, FirstRows())

    def _scored(self, metric: Metric) -> Any:
        """A shard's geometry is not kept, so it serves all of the settings' metrics at once."""
        if metric not in self._scores:
            wanted = [each for each in (metric, *self.settings.metrics * self._is_large) if each not in self._scores]
            scorers = {each: _SCORERS[each] for each in wanted}
            scores = self.in_shards(lambda *shard: {each: score(*shard) for each, score in scorers.items()})
            self._scores |= self.dataset.for_keeping(scores)
        return self._scores[metric]

    def statistics(self) -> Statistics:
        """All that `settings.metrics` need, to be merged with other pages' statistics."""
        return self._statistics_of(self.settings.metrics)

    @cached_property
    def own_statistics(self) -> Statistics:
        """Those that these pages' own figures need: without a class in common, no figure comes from the pixels."""
        shares_classes = self.dataset.shares_classes
        return self._statistics_of([metric for metric in self.settings.metrics if shares_classes or metric != "pixel"])

    def _statistics_of(self, metrics: Sequence[Metric]) -> Statistics:
        """A new figure is one more ratio here, and its name in `statistics.FIGURES`."""
        ratios: dict[str, PageRatio] = {}
        if "ap" in metrics:
            ratios |= self.page_box_counts.ratios | self._scored("ap").ratios
        if "cote" in metrics:
            ratios |= {key: PageRatio.mean_of(per_page) for key, per_page in self.page_cote.items()}
            ratios["cote_pooled"] = PageRatio(self.cote_areas.net, self.cote_areas.units)
        if "fates" in metrics:
            pages = len(self.dataset.pages)
            counts_of_fates = count_fates(self.fates.fate, self.dataset.truth.page, pages)
            ratios["intact"] = PageRatio(
                counts_of_fates[:, INTACT].astype(float), counts_of_fates.sum(axis=1, dtype=float)
            )
            ratios["order"] = PageRatio.mean_of(self.order.page_order if self.order else np.full(pages, np.nan))
        fates = self.fates.fate if "fates" in metrics else None
        matchings = self._matchings if "ap" in metrics else None
        pixels = self.pixels if "pixel" in metrics else None
        return Statistics(self.dataset.manifest(), self.settings, ratios, matchings, pixels, fates)

    def figures(self, page_group: Ints | None = None, groups: int = 1) -> dict[str, Floats | Ints]:
        return self.own_statistics.figures(page_group, groups)

    @cached_property
    def totals(self) -> dict[str, Floats | Ints]:
        """`figures` of the benchmark."""
        return self.figures()

    def benchmark_only_figures(self) -> tuple[dict[str, float], list[float]]:
        return self.own_statistics.benchmark_only_figures()

    def class_figures(self) -> dict[str, Floats | Ints]:
        return self.own_statistics.class_figures()

    @cached_property
    def pose(self) -> PoseScores | None:
        return self.own_statistics.pose()

    @cached_property
    def pairs(self) -> PairTable:
        return PairTable.of(self.dataset, self.settings)

    @cached_property
    def detection(self) -> Detection:
        if not self._is_large:
            return self.pairs.detection()
        ranked = self.dataset.for_keeping(best_first(self.dataset))
        return Detection(self.dataset.manifest(), self.settings, ranked, self._scored("ap").own)

    @cached_property
    def detection_by_score(self) -> Detection:
        """Its matches hold at any shared threshold, even where classes with their own compete for a region."""
        return self.pairs.among_all().detection() if self.settings.class_min_scores else self.detection

    @cached_property
    def _matchings(self) -> Matchings:
        matched: _Matched = self._scored("ap")
        return Matchings(self.detection, matched.any_class, matched.coco or self.detection.matches)

    @cached_property
    def pixels(self) -> GroupMatrices:
        """The pixel confusion matrix of each page."""
        return cast(GroupMatrices, self._scored("pixel"))

    @cached_property
    def units(self) -> Units:
        return Units.of(self.truth_shapes, self.dataset.truth.unit, self.dataset.pages.size)

    @cached_property
    def kept_on_page(self) -> Rectangles:
        """The shapes of the predictions at or above the threshold, clipped."""
        return self.predicted_shapes.of_sources(self.is_kept).clipped(self.dataset.pages.size)

    @cached_property
    def claims(self) -> Claims:
        """A row per prediction. One below the threshold claims nothing."""
        return self.units.claims(self.kept_on_page, len(self.dataset.predictions))

    @cached_property
    def cote_areas(self) -> CoteAreas:
        return cast(CoteAreas, self._scored("cote")[0])

    @cached_property
    def page_cote(self) -> dict[str, Floats]:
        """COTe, its components and its ceiling, for each page."""
        return cast(dict[str, Floats], self._scored("cote")[1])

    @cached_property
    def role(self) -> Ints:
        """Per class."""
        return roles_of(self.dataset)

    @cached_property
    def fates(self) -> Fates:
        return cast(Fates, self._scored("fates")[0])

    @cached_property
    def order(self) -> ReadingOrder | None:
        """None unless both sides state a reading order."""
        if self.dataset.truth.order is None or self.dataset.predictions.order is None:
            return None
        return cast(ReadingOrder, self._scored("fates")[1])

    def on_pages(self, pages: Ints) -> "Evaluation":
        """Some pages alone, renumbered from 0 in the order given."""
        return Evaluation(self.dataset.on_pages(pages), self.settings)

    def overlay(self) -> Rectangles:
        return state_rectangles(self.units, self.kept_on_page, self.claims)

    def confusion(self, pages: Ints | None = None) -> Confusion:
        """The pixel matrix of some pages, or of all."""
        return Confusion(self.pixels.total(pages))

    @cached_property
    def page_box_counts(self) -> BoxCounts:
        return self.detection.page_counts(self.is_kept)

    @cached_property
    def truth_shapes(self) -> Rectangles:
        return shapes_of(self.dataset.truth, self.dataset.pages.size)

    @cached_property
    def predicted_shapes(self) -> Rectangles:
        return shapes_of(self.dataset.predictions, self.dataset.pages.size)


@dataclass(frozen=True)
class _Matched:
    own: Matches
    any_class: Matches
    coco: Matches | None  # unless that is the own protocol
    ratios: dict[str, PageRatio]


def _match(shard: Evaluation, first: FirstRows) -> _Matched:
    def renumbered(matches: Matches) -> Matches:
        return replace(matches, truth=in_whole(matches.truth, first.region))

    dataset, pairs, detection = shard.dataset, shard.pairs, shard.detection
    any_class, coco = pairs.match_any_class(pairs.candidates), None
    if not detection.is_coco:
        coco = renumbered(PairTable.of(dataset, replace(shard.settings, protocol="coco")).detection().matches)
    counts = replace(detection, matches=pairs.with_kept_first(any_class, pairs.candidates)).page_counts(shard.is_kept)
    best_iou = sum_by(dataset.truth.page, pairs.best_iou * shard.is_counted, len(dataset.pages))
    ratios = {"mean_iou": PageRatio(best_iou, counts.truth), "f1_any_class": counts.ratios["f1"]}
    return _Matched(renumbered(detection.matches), renumbered(any_class), coco, ratios)


def _pixels(shard: Evaluation, first: FirstRows) -> GroupMatrices:
    matrices = pixel_confusion(shard.dataset, shard.truth_shapes, shard.predicted_shapes.of_sources(shard.is_kept))
    return replace(matrices, group=in_whole(matrices.group, first.page))


def _cote(shard: Evaluation, _: FirstRows) -> tuple[CoteAreas, dict[str, Floats]]:
    areas = cote_areas(shard.units, shard.dataset.predictions, shard.kept_on_page, shard.claims)
    return areas, page_figures(areas, shard.units, shard.dataset.pages)


def _content(shard: Evaluation, first: FirstRows) -> tuple[Fates, ReadingOrder | None]:
    dataset, truth = shard.dataset, shard.dataset.truth
    scene = Scene.of(dataset, shard.truth_shapes, shard.kept_on_page, shard.is_counted, shard.role)
    own = fates_of(scene)
    box, other = in_whole(own.box, first.prediction), in_whole(own.other, first.region)
    fates = Fates(narrowed(own.fate, np.int8), box, other, own.share)
    if truth.order is None or dataset.predictions.order is None:
        return fates, None
    order = reading_order(truth, truth.order, dataset.predictions.order, pieces_of(scene), len(dataset.pages))
    regions = order.sequence, order.jumps.after, order.jumps.read, order.jumps.expected
    sequence, after, read, expected = (in_whole(rows, first.region) for rows in regions)
    return fates, replace(
        order, sequence=sequence, jumps=replace(order.jumps, after=after, read=read, expected=expected)
    )


_SCORERS: dict[Metric, Callable[[Evaluation, FirstRows], object]] = {
    "ap": _match,
    "pixel": _pixels,
    "cote": _cote,
    "fates": _content,
}
