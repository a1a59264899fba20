"""Gathers COCO's segmentations as the records go by, so that they need not all be held as Python's lists and text."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Ints, first_rows
from layout_report.metrics.batches import in_parallel
from layout_report.metrics.model import Outlines
from layout_report.metrics.polygons import in_box_order
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.coco_records import Geometry, Rle
from layout_report.reporting.readers.rle import MaskError, mask_rectangles
from layout_report.reporting.readers.shapes import joined
from layout_report.reporting.readers.source import Locate

_MASKS_AT_ONCE = 10_000
_CLOCKWISE = np.array([[0, 2, 2, 0], [1, 1, 3, 3]])  # a rectangle's x and y, among left, top, right and bottom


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
        box = np.concatenate([box for box, _ in self._rectangles])
        points, start = np.empty((2, len(box), 4)), first_rows([len(some) for some, _ in self._rectangles])

        def fill(part: int) -> None:
            some, corners = self._rectangles[part]
            points[:, start[part] : start[part] + len(some)] = corners[_CLOCKWISE].transpose(0, 2, 1)

        in_parallel(fill, range(len(start)))
        return Outlines(box, np.full(len(box), 4), points.reshape(2, -1))
