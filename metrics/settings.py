"""The choices that change a score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints

Protocol = Literal["coco", "voc", "voc07"]
IouType = Literal["bbox", "segm"]
Figure = Literal["intact", "cote", "f1", "map", "order"]  # to rank by
Metric = Literal["ap", "pixel", "cote", "fates"]
ALL_METRICS: tuple[Metric, ...] = ("ap", "pixel", "cote", "fates")


@dataclass(frozen=True)
class Settings:
    min_score: float = 0.25  # for every figure except AP; a score equal to it is kept
    protocol: Protocol = "coco"
    iou: float = 0.5  # for VOC AP, and for box precision, recall and F1
    metrics: tuple[Metric, ...] = ALL_METRICS
    capped: bool = True  # does COCO's `map` keep only 100 detections per page and class?
    class_min_scores: tuple[tuple[str, float], ...] = ()  # by predicted class, sorted; these replace `min_score`
    iou_type: IouType = "bbox"  # is every IoU that of the boxes, or of the masks?

    def thresholds(self, classes: Sequence[str]) -> Floats:
        own = dict(self.class_min_scores)
        return np.array([own.get(name, self.min_score) for name in classes], float)

    def keeps(self, classes: Sequence[str], label: Ints, score: Floats) -> Bools:
        return score >= (self.thresholds(classes)[label] if self.class_min_scores else self.min_score)
