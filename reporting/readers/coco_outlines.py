"""Gathers COCO's segmentations as the records go by, so that they need not all be held as Python's lists and text."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.model import Outlines
from layout_report.metrics.polygons import in_box_order
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.coco_records import Geometry, Rle
from layout_report.reporting.readers.rle import MaskError, mask_rectangles
from layout_report.reporting.readers.shapes import joined, rectangle_outlines
from layout_report.reporting.readers.source import Locate

_MASKS_AT_ONCE = 10_000


class Segmentations:
    def __init__(self) -> None:
        self.rotated: dict[int, Geometry] = {}  # the records that have a poly or an rbox, by row
        self._boxes: list[int] = []  # per ring, as is the next
        self._numbers: list[int] = []
        self._coordinates = array("d")
        self._masks: dict[int, Rle] = {}
        self._rectangles: list[tuple[Ints, Ints]] = []
        self._problems: dict[int, str] = {}

    def add(self, records: Iterable[tuple[int, Any]]) -> None:
        """Each is a row, and a record with `Geometry`'s fields."""
        add_box, add_count, add_ring = self._boxes.append, self._numbers.append, self._coordinates.fromlist
        for box, record in records:
            if record.poly or record.rbox:
                self.rotated[box] = record
            if type(shape := record.segmentation) is Rle:
                self._masks[box] = shape
            elif shape:
                for ring in shape if len(shape) == 1 and type(shape[0]) is list else self._rings(box, shape):
                    if (count := len(ring)) % 2:
                        self._problems[box] = "the polygon has an odd number of coordinates"
                    elif count >= 6:
                        add_box(box)
                        add_count(count)
                        add_ring(ring)
        if len(self._masks) >= _MASKS_AT_ONCE:
            self._decode_masks()

    def outlines(self, boxes: int, locate: Locate) -> Outlines:
        self._decode_masks()
        for box in sorted(self._problems):
            raise InputError(f"{locate(box)}: {self._problems[box]}. Mend its segmentation, or export again.")
        points = np.ascontiguousarray(np.asarray(self._coordinates).reshape(-1, 2).T)
        polygons = Outlines(np.array(self._boxes, np.int64), np.array(self._numbers, np.int64) // 2, points)
        if not self._rectangles:
            return polygons
        return in_box_order(joined([polygons, self._mask_outlines()]), boxes) if polygons else self._mask_outlines()

    def _rings(self, box: int, segmentation: list[Any]) -> list[Any]:
        rings = [ring for ring in segmentation if isinstance(ring, list)]
        if not rings:
            return [segmentation]
        if len(rings) < len(segmentation):
            self._problems[box] = "the polygon mixes numbers and lists"
        are_points = len(rings) > 2 and all(len(point) == 2 for point in rings)
        return [list(chain.from_iterable(rings))] if are_points else rings

    def _decode_masks(self) -> None:
        masks, self._masks = self._masks, {}
        if not masks:
            return
        try:
            mask, corners = mask_rectangles(list(masks.values()))
            self._rectangles.append((np.array(list(masks))[mask], corners))
        except MaskError as error:
            self._problems[list(masks)[error.mask]] = str(error)

    def _mask_outlines(self) -> Outlines:
        boxes, corners = zip(*self._rectangles, strict=True)
        return rectangle_outlines(np.concatenate(boxes), corners)
