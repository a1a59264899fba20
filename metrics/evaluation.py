"""A data set's scores. Counts are kept per page, added up for any group of pages, and divided last."""

from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.cote import CoteAreas, cote_areas, page_figures
from layout_report.metrics.detection import Detection, counted_regions
from layout_report.metrics.matrices import Confusion, GroupMatrices
from layout_report.metrics.model import Dataset
from layout_report.metrics.overlay import state_rectangles
from layout_report.metrics.pixel import pixel_confusion
from layout_report.metrics.polygons import shapes_of
from layout_report.metrics.pose import PoseScores, pose_scores
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.settings import Settings
from layout_report.metrics.units import Claims, Units

FIGURES = (
    *("map", "map50", "precision", "recall", "f1", "mean_iou", "pixel_f1"),
    *("cote", "coverage", "overlap", "trespass", "excess", "cote_ceiling"),
)
CLASS_FIGURES = ("ap", "ap50", "precision", "recall", "f1", "pixel_precision", "pixel_recall", "pixel_f1")


class Evaluation:
    """Each part is computed when first asked for, once. A figure outside `settings.metrics` is NaN."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.is_kept: Bools = dataset.predictions.score >= settings.min_score
        self.kept_rows: Ints = np.flatnonzero(self.is_kept)
        self.is_counted = counted_regions(dataset.truth, settings.protocol)

    @cached_property
    def detection(self) -> Detection:
        return Detection.of(self.dataset, self.settings)

    @cached_property
    def pixels(self) -> GroupMatrices:
        """The pixel confusion matrix of each page."""
        dataset = self.dataset
        sides = (
            self.truth_shapes,
            dataset.truth.label,
            self.predicted_shapes.of_sources(self.is_kept),
            dataset.predictions.label,
        )
        return pixel_confusion(*sides, dataset.pages.size, len(dataset.classes))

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
    def pose(self) -> PoseScores | None:
        if not self.dataset.poses or not self.has_class_aware("ap"):
            return None
        matches = self.detection.matches
        hits = np.flatnonzero(matches.is_hit() & self.is_kept)
        return pose_scores(self.dataset, np.flatnonzero(self.detection.counted), matches.truth[hits], hits)

    def has_class_aware(self, metric: str) -> bool:
        return metric in self.settings.metrics and self.dataset.shares_classes

    def on_pages(self, pages: Ints) -> "Evaluation":
        """Some pages alone, renumbered from 0 in the order given."""
        return Evaluation(self.dataset.on_pages(pages), self.settings)

    def overlay(self) -> Rectangles:
        return state_rectangles(self.units, self.kept_on_page, self.claims)

    def confusion(self, pages: Ints | None = None) -> Confusion:
        """The pixel matrix of some pages, or of all."""
        return Confusion(self.pixels.total(pages))

    def figures(self, page_group: Ints | None = None, groups: int = 1) -> dict[str, Floats | Ints]:
        """The counts and `FIGURES` of each group of pages, or of the benchmark. A page of group -1 is left out."""
        dataset = self.dataset
        group = np.zeros(len(dataset.pages), np.int64) if page_group is None else page_group

        def total(per_page: Floats | Ints | Bools) -> Floats:
            return sum_by(group + 1, per_page, groups + 1)[1:]

        def boxes(page: Ints) -> Ints:
            return total(np.bincount(page, minlength=len(group))).astype(np.int64)

        figures: dict[str, Floats | Ints] = {
            "pages": total(np.ones(len(group))).astype(np.int64),
            "truth_boxes": boxes(dataset.truth.page[self.is_counted]),
            "predictions": boxes(dataset.predictions.page),
        }
        figures |= {key: np.full(groups, np.nan) for key in FIGURES}
        if "ap" in self.settings.metrics:
            counted = self.detection.counted
            iou, truth = (
                sum_by(dataset.truth.page, v, len(group)) for v in (self.detection.table.best_iou * counted, counted)
            )
            figures["mean_iou"] = ratio(total(iou), total(truth))
        if self.has_class_aware("ap"):
            ap = self.detection.benchmark_ap if page_group is None else self.detection.class_ap(page_group)
            counts = self.page_box_counts
            counts = BoxCounts(total(counts.hits), total(counts.false), total(counts.truth))
            figures |= {"map": ap.mean_over_classes(groups), "map50": ap.mean_over_classes(groups, 0)}
            figures |= {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
        if self.has_class_aware("pixel"):
            figures["pixel_f1"] = self.pixels.regrouped(group).mean_f1(groups)
        if "cote" in self.settings.metrics:
            for key, values in self.page_cote.items():
                figures[key] = ratio(total(np.nan_to_num(values)), total(~np.isnan(values)))
        return figures

    @cached_property
    def totals(self) -> dict[str, Floats | Ints]:
        """`figures` of the benchmark."""
        return self.figures()

    def benchmark_only_figures(self) -> tuple[dict[str, float], list[float]]:
        """The figures that no smaller group has, and COCO's twelve."""
        figures = dict.fromkeys(("map_uncapped", "map_any_class", "f1_any_class", "cote_pooled"), np.nan)
        if self.has_class_aware("ap"):
            figures["map_uncapped"] = self.detection.map_uncapped()
        if "ap" in self.settings.metrics:
            f1 = self.detection.page_counts(self.is_kept, any_class=True).of_pages(slice(None)).f1
            figures |= {"map_any_class": self.detection.map_any_class(), "f1_any_class": float(f1)}
        if "cote" in self.settings.metrics:
            figures["cote_pooled"] = float(ratio(self.cote_areas.net.sum(), self.cote_areas.units.sum()))
        return figures, self.detection.coco_figures() if self.has_class_aware("ap") else [np.nan] * 12

    def class_figures(self) -> dict[str, Floats | Ints]:
        """The counts and `CLASS_FIGURES` of each class."""
        truth, predictions, classes = self.dataset.truth, self.dataset.predictions, len(self.dataset.classes)
        figures: dict[str, Floats | Ints] = {
            "truth_boxes": np.bincount(truth.label[self.is_counted], minlength=classes),
            "ignored_boxes": np.bincount(truth.label[~self.is_counted], minlength=classes),
            "predictions": np.bincount(predictions.label, minlength=classes),
        }
        figures |= {key: np.full(classes, np.nan) for key in CLASS_FIGURES}
        if self.has_class_aware("ap"):
            ap = self.detection.benchmark_ap
            figures["ap"][ap.label], figures["ap50"][ap.label] = ap.ap.mean(axis=1), ap.ap[:, 0]
            counts = self.detection.class_counts(self.is_kept)
            figures |= {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
        if self.has_class_aware("pixel"):
            matrix = self.confusion()
            rates = {"pixel_precision": matrix.precision, "pixel_recall": matrix.recall, "pixel_f1": matrix.f1}
            figures |= {key: rate.diagonal()[1:].copy() for key, rate in rates.items()}
        return figures

    @cached_property
    def page_box_counts(self) -> BoxCounts:
        return self.detection.page_counts(self.is_kept)

    @cached_property
    def truth_shapes(self) -> Rectangles:
        return shapes_of(self.dataset.truth, self.dataset.pages.size)

    @cached_property
    def predicted_shapes(self) -> Rectangles:
        return shapes_of(self.dataset.predictions, self.dataset.pages.size)
