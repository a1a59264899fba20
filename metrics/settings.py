"""The choices that change a score."""

from dataclasses import dataclass
from typing import Literal

Protocol = Literal["coco", "voc", "voc07"]
Metric = Literal["ap", "pixel", "cote"]
ALL_METRICS: tuple[Metric, ...] = ("ap", "pixel", "cote")


@dataclass(frozen=True)
class Settings:
    min_score: float = 0.25  # for every figure except AP; a score equal to it is kept
    protocol: Protocol = "coco"
    iou: float = 0.5  # for VOC AP, and for box precision, recall and F1
    metrics: tuple[Metric, ...] = ALL_METRICS
    capped: bool = True  # does COCO's `map` keep only 100 detections per page and class?
