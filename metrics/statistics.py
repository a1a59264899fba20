"""What scoring keeps of each page and box: no coordinates, and nothing divided yet. Figures are derived from it last.

Pages are scored apart from each other, so the statistics of any shards merge into those of the whole. Most figures
are a `PageRatio`. The exceptions are AP, which needs a row per prediction, and pixel F1, which needs a matrix per page.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, PageRatio, ratio, sum_in_groups
from layout_report.metrics.content.fates import INTACT, NO_FATE, count_fates
from layout_report.metrics.detection import Detection, best_first, counted_regions
from layout_report.metrics.matching import Matches
from layout_report.metrics.matrices import Confusion, GroupMatrices
from layout_report.metrics.model import Manifest
from layout_report.metrics.pose import PoseScores, pose_scores
from layout_report.metrics.resampled_map import resampled_map
from layout_report.metrics.resampling import Intervals, Resampling, interval
from layout_report.metrics.settings import Settings

FIGURES = (
    *("map", "map50", "precision", "recall", "f1", "mean_iou", "pixel_f1"),
    *("cote", "coverage", "overlap", "trespass", "excess", "cote_ceiling"),
    *("intact", "order"),
)
BENCHMARK_ONLY_FIGURES = ("map_uncapped", "map_any_class", "f1_any_class", "cote_pooled")
CLASS_FIGURES = ("ap", "ap50", "precision", "recall", "f1", "pixel_precision", "pixel_recall", "pixel_f1", "intact")
_WITH_INTERVALS = ("cote", "intact", "order", "map", "map50", "f1", "pixel_f1")
_ANY_CLASS = ("map_any_class", "f1_any_class")  # these have intervals where they take the others' place
_CLASS_AWARE_RATIOS = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Matchings:
    """The three ways in which the same predictions are matched."""

    detection: Detection  # class by class, under the protocol of the settings
    any_class: Matches
    coco: Matches  # for COCO's twelve figures, whatever the protocol

    @classmethod
    def merge(cls, parts: Sequence["Matchings"], whole: Manifest) -> Self:
        concat = partial(Matches.concat, truth_boxes=[len(part.detection.dataset.truth) for part in parts])
        settings, matches = parts[0].detection.settings, concat([part.detection.matches for part in parts])
        return cls(
            Detection(whole, settings, best_first(whole), matches),
            concat([part.any_class for part in parts]),
            matches if settings.protocol == "coco" else concat([part.coco for part in parts]),
        )

    @cached_property
    def as_one_class(self) -> Detection:
        own = self.detection
        return Detection(own.dataset.as_one_class(), replace(own.settings, capped=False), own.ranked, self.any_class)

    def map_any_class(self) -> float:
        return float(self.as_one_class.benchmark_ap.mean_over_classes(1)[0])

    def coco_figures(self) -> list[float]:
        own = self.detection
        coco = own if own.is_coco else replace(own, settings=replace(own.settings, protocol="coco"), matches=self.coco)
        return coco.coco_figures()


@dataclass(frozen=True)
class Statistics:
    """A figure outside `settings.metrics` is NaN, as is a class-aware one where the two sides share no class."""

    manifest: Manifest
    settings: Settings
    ratios: dict[str, PageRatio]  # by figure
    matchings: Matchings | None
    pixels: GroupMatrices | None  # a confusion matrix per page
    fates: Ints | None  # per truth box

    @classmethod
    def merge(cls, parts: Sequence["Statistics"]) -> Self:
        """The statistics of all the parts' pages, joined as in `Manifest.concat`. Each call copies every row once."""
        manifests = [part.manifest for part in parts]
        whole, first = Manifest.concat(manifests), parts[0]
        for part in parts:
            if part.settings != first.settings:
                raise ValueError(f"Scores with different settings do not merge: {first.settings} and {part.settings}.")
        matchings = [part.matchings for part in parts if part.matchings]
        pixels = [part.pixels for part in parts if part.pixels]
        fates = [part.fates for part in parts if part.fates is not None]
        return cls(
            whole,
            first.settings,
            {key: PageRatio.concat([part.ratios[key] for part in parts]) for key in first.ratios},
            Matchings.merge(matchings, whole) if matchings else None,
            GroupMatrices.concat(pixels, manifests, whole) if pixels else None,
            np.concatenate(fates) if fates else None,
        )

    def figures(self, page_group: Ints | None = None, groups: int = 1) -> dict[str, Floats | Ints]:
        """The counts and `FIGURES` of each group of pages, or of the benchmark. A page of group -1 is left out."""
        pages, truth, predictions = self.manifest.pages, self.manifest.truth, self.manifest.predictions
        group = np.zeros(len(pages), np.int64) if page_group is None else page_group

        def count(page: Ints) -> Ints:
            return sum_in_groups(group, np.bincount(page, minlength=len(pages)), groups).astype(np.int64)

        figures: dict[str, Floats | Ints] = {
            "pages": count(np.arange(len(pages))),
            "truth_boxes": count(truth.page[counted_regions(truth, self.settings.protocol)]),
            "predictions": count(predictions.page),
        }
        figures |= {key: np.full(groups, np.nan) for key in FIGURES}
        figures |= self._ratio_figures(FIGURES, lambda per_page: sum_in_groups(group, per_page, groups))
        if detection := self._class_aware_detection:
            ap = detection.benchmark_ap if page_group is None else detection.class_ap(page_group)
            figures |= {"map": ap.mean_over_classes(groups), "map50": ap.mean_over_classes(groups, 0)}
            del ap  # by page, it is the largest table of all
        if pixels := self._class_aware_pixels:
            is_by_page = np.array_equal(group, np.arange(len(pages)))
            figures["pixel_f1"] = (pixels if is_by_page else pixels.regrouped(group)).mean_f1(groups)
        return figures

    def benchmark_only_figures(self) -> tuple[dict[str, float], list[float]]:
        """`BENCHMARK_ONLY_FIGURES`, and COCO's twelve."""
        figures, coco = dict.fromkeys(BENCHMARK_ONLY_FIGURES, np.nan), [np.nan] * 12
        figures |= {key: float(value) for key, value in self._ratio_figures(BENCHMARK_ONLY_FIGURES, np.sum).items()}
        if self.matchings:
            figures["map_any_class"] = self.matchings.map_any_class()
            if self.manifest.shares_classes:
                figures["map_uncapped"], coco = self.matchings.detection.map_uncapped(), self.matchings.coco_figures()
        return figures, coco

    def class_figures(self) -> dict[str, Floats | Ints]:
        """The counts and `CLASS_FIGURES` of each class."""
        truth, predictions, classes = self.manifest.truth, self.manifest.predictions, len(self.manifest.classes)
        is_counted = counted_regions(truth, self.settings.protocol)
        figures: dict[str, Floats | Ints] = {
            "truth_boxes": np.bincount(truth.label[is_counted], minlength=classes),
            "ignored_boxes": np.bincount(truth.label[~is_counted], minlength=classes),
            "predictions": np.bincount(predictions.label, minlength=classes),
        }
        figures |= {key: np.full(classes, np.nan) for key in CLASS_FIGURES}
        if detection := self._class_aware_detection:
            ap, counts = detection.benchmark_ap, detection.class_counts()
            figures["ap"][ap.label], figures["ap50"][ap.label] = ap.ap.mean(axis=1), ap.ap[:, 0]
            figures |= {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
        if pixels := self._class_aware_pixels:
            matrix = Confusion(pixels.total())
            rates = {"pixel_precision": matrix.precision, "pixel_recall": matrix.recall, "pixel_f1": matrix.f1}
            figures |= {key: rate.diagonal()[1:].copy() for key, rate in rates.items()}
        counts_of_fates = self.fates_by_class()
        figures["intact"] = ratio(counts_of_fates[:, INTACT], counts_of_fates.sum(axis=1))
        return figures

    def class_figures_in_groups(self, page_group: Ints, groups: int) -> dict[str, Floats | Ints]:
        """A row for each `group` and `label` that has a counted region. A page of group -1 is left out."""
        truth, classes = self.manifest.truth, len(self.manifest.classes)
        is_counted = counted_regions(truth, self.settings.protocol) & (page_group >= 0)[truth.page]
        key = (page_group[truth.page] * classes + truth.label)[is_counted]
        keys = np.flatnonzero(count := np.bincount(key))
        figures: dict[str, Floats | Ints] = {"group": keys // classes, "label": keys % classes}
        figures["truth_boxes"] = count[keys]
        figures |= {name: np.full(len(keys), np.nan) for name in ("intact", "ap", "precision", "recall", "f1")}
        if self.fates is not None:
            counts_of_fates = count_fates(self.fates[is_counted], key, len(count))[keys]
            figures["intact"] = ratio(counts_of_fates[:, INTACT], counts_of_fates.sum(axis=1))
        if detection := self._class_aware_detection:
            ap, counts = detection.class_ap(page_group), detection.class_counts_in_groups(page_group, groups)
            figures["ap"][np.searchsorted(keys, ap.group * classes + ap.label)] = ap.ap.mean(axis=1)
            figures |= {name: part.value[keys + classes] for name, part in counts.ratios.items()}
        return figures

    def fates_by_class(self) -> Ints:
        """(classes, fates): the number of regions."""
        label = self.manifest.truth.label
        fates = np.full(len(label), NO_FATE) if self.fates is None else self.fates
        return count_fates(fates, label, len(self.manifest.classes))

    def intervals(self) -> Intervals:
        resampling, resampled = Resampling.of(self.manifest.pages), {}
        if resampling.clusters > 1:
            resampled = self._ratio_figures(_WITH_INTERVALS + _ANY_CLASS, resampling.sums)
            if pixels := self._class_aware_pixels:
                resampled["pixel_f1"] = pixels.regrouped(resampling.cluster).weighted_mean_f1(resampling.draws)
            if detection := self._class_aware_detection:
                resampled["map"], resampled["map50"] = resampled_map(detection, resampling)
            if self.matchings and not self.manifest.classes_mostly_agree:
                resampled["map_any_class"], _ = resampled_map(self.matchings.as_one_class, resampling)
        keys = _WITH_INTERVALS + _ANY_CLASS * (not self.manifest.classes_mostly_agree)
        return Intervals(resampling.unit, {key: interval(resampled.get(key, np.zeros(0))) for key in keys})

    def pose(self) -> PoseScores | None:
        detection = self._class_aware_detection
        return pose_scores(detection) if detection and self.manifest.poses else None

    def _ratio_figures(self, keys: Sequence[str], total: Callable[[Floats], Floats]) -> dict[str, Floats]:
        undefined = () if self.manifest.shares_classes else _CLASS_AWARE_RATIOS
        return {key: self.ratios[key].over(total) for key in keys if key in self.ratios and key not in undefined}

    @property
    def _class_aware_detection(self) -> Detection | None:
        return self.matchings.detection if self.matchings and self.manifest.shares_classes else None

    @property
    def _class_aware_pixels(self) -> GroupMatrices | None:
        return self.pixels if self.manifest.shares_classes else None
