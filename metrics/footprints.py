"""What IoU is measured on: one side's boxes as a protocol sees them, or its masks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.batches import Outcome, on_one_thread
from layout_report.metrics.masks import Masks, masks_of
from layout_report.metrics.model import Boxes
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.settings import Settings


@dataclass(frozen=True)
class Footprints:
    extents: Rectangles
    area: Floats
    masks: Masks | None = None

    @classmethod
    def of(cls, boxes: Boxes, page_size: Floats, settings: Settings) -> Self:
        rectangles = Rectangles.of_boxes(boxes)
        if settings.iou_type == "segm":
            masks = masks_of(boxes, page_size)
            return cls(replace(rectangles, corners=masks.extent), masks.area, masks)
        if settings.protocol == "coco":
            return cls(rectangles, boxes.area)
        # VOC counts the last row and column of pixels too.
        inclusive = replace(rectangles, corners=boxes.corners + np.array([[0], [0], [1], [1]]))
        return cls(inclusive, inclusive.area)

    def among(self, is_wanted: Bools) -> Self:
        """For `map_overlaps`. Rows keep their numbers."""
        return replace(self, extents=self.extents.of_sources(is_wanted))

    def shared(self, rows: Ints, other: "Footprints", other_rows: Ints) -> Floats:
        """The area that each of some pairs has in common."""
        if self.masks and other.masks:
            return self.masks.shared(rows, other.masks, other_rows)
        own, others = self.extents.corners.take(rows, axis=1), other.extents.corners.take(other_rows, axis=1)
        width, height = np.maximum(np.minimum(own[2:], others[2:]) - np.maximum(own[:2], others[:2]), 0)
        area: Floats = width * height
        return area

    def map_overlaps(
        self,
        other: "Footprints",
        reduce: Callable[[Overlaps], Outcome],
        could_matter: Callable[[Overlaps], Bools] = lambda at_most: at_most.area > 0,
    ) -> list[Outcome]:
        """As `pairs.map_overlaps`. `could_matter` is given the most that masks can share, and spares the rest."""
        if not self.masks:
            with on_one_thread():  # its NumPy calls are so short that threads would only take turns
                return map_overlaps(self.extents, other.extents, reduce)

        def of_masks(pairs: Overlaps) -> Outcome:
            at_most = np.minimum(pairs.area, np.minimum(self.area[pairs.first], other.area[pairs.second]))
            rows = np.flatnonzero(could_matter(replace(pairs, area=at_most)))
            rows = rows[np.argsort(pairs.second[rows])]  # neighbours in memory together
            first, second = pairs.first[rows], pairs.second[rows]
            area = self.shared(first, other, second)
            return reduce(Overlaps(first[area > 0], second[area > 0], area[area > 0]))

        return map_overlaps(self.extents, other.extents, of_masks)
