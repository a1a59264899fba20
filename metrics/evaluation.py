"""Measures a data set: the geometry and the matching behind its `Statistics`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, PageRatio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.content.fates import INTACT, Fates, count_fates, fates_of
from layout_report.metrics.content.order import ReadingOrder, reading_order
from layout_report.metrics.content.pieces import pieces_of
from layout_report.metrics.content.roles import number_roles
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.cote import CoteAreas, cote_areas, page_figures
from layout_report.metrics.detection import Detection, counted_regions
from layout_report.metrics.matrices import Confusion, GroupMatrices
from layout_report.metrics.model import Dataset
from layout_report.metrics.overlay import state_rectangles
from layout_report.metrics.pair_table import PairTable
from layout_report.metrics.pixel import pixel_confusion
from layout_report.metrics.polygons import shapes_of
from layout_report.metrics.pose import PoseScores
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.settings import Metric, Settings
from layout_report.metrics.statistics import Matchings, Statistics
from layout_report.metrics.units import Claims, Units


class Evaluation:
    """Each part is computed when first asked for, once."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.is_kept = dataset.is_kept(settings)
        self.kept_rows: Ints = np.flatnonzero(self.is_kept)
        self.is_counted = counted_regions(dataset.truth, settings.protocol)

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
            counts = self.page_box_counts
            best_iou = sum_by(self.dataset.truth.page, self.pairs.best_iou * self.is_counted, len(counts.truth))
            matches = self.pairs.with_kept_first(self._matchings.any_class, self.pairs.candidates)
            any_class = replace(self.detection, matches=matches).page_counts(self.is_kept)
            ratios |= counts.ratios
            ratios["mean_iou"] = PageRatio(best_iou, counts.truth)
            ratios["f1_any_class"] = any_class.ratios["f1"]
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
        return self.pairs.detection()

    @cached_property
    def detection_by_score(self) -> Detection:
        """Its matches hold at any shared threshold, even where classes with their own compete for a region."""
        return self.pairs.among_all().detection() if self.settings.class_min_scores else self.detection

    @cached_property
    def _matchings(self) -> Matchings:
        coco = self.detection
        if not coco.is_coco:
            coco = PairTable.of(self.dataset, replace(self.settings, protocol="coco")).detection()
        return Matchings(self.detection, self.pairs.match_any_class(self.pairs.candidates), coco.matches)

    @cached_property
    def pixels(self) -> GroupMatrices:
        """The pixel confusion matrix of each page."""
        return pixel_confusion(self.dataset, self.truth_shapes, self.predicted_shapes.of_sources(self.is_kept))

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
        return cote_areas(self.units, self.dataset.predictions, self.kept_on_page, self.claims)

    @cached_property
    def page_cote(self) -> dict[str, Floats]:
        """COTe, its components and its ceiling, for each page."""
        return page_figures(self.cote_areas, self.units, self.dataset.pages)

    @cached_property
    def role(self) -> Ints:
        """Per class."""
        dataset = self.dataset
        return number_roles(
            [dataset.meanings.roles.get(name) for name in dataset.classes], dataset.truth_has, dataset.model_has
        )

    @cached_property
    def fates(self) -> Fates:
        return fates_of(self._scene())

    @cached_property
    def order(self) -> ReadingOrder | None:
        """None unless both sides state a reading order."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        if truth.order is None or predictions.order is None:
            return None
        return reading_order(truth, truth.order, predictions.order, pieces_of(self._scene()), len(self.dataset.pages))

    def _scene(self) -> Scene:
        return Scene.of(self.dataset, self.truth_shapes, self.kept_on_page, self.is_counted, self.role)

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
