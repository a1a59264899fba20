"""Turns coordinates as written into corners in the truth's pixels, with no arithmetic that is not needed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.model import Outlines
from layout_report.reporting.inputs import stated
from layout_report.reporting.inputs.frames import NORMALISED, UNSCALED, Frame
from layout_report.reporting.options import BoxFormat, InputOptions, Origin
from layout_report.reporting.readers.source import Source

X_FIRST_TWIN: dict[BoxFormat, BoxFormat] = {"yxhw": "xywh", "yxyx": "xyxy", "cycxhw": "cxcywh", "yyxx": "xxyy"}
# Which of a format's numbers to take, to get those of a plainer one.
_REORDERED: dict[BoxFormat, tuple[list[int], BoxFormat]] = {
    "yxhw": ([1, 0, 3, 2], "xywh"),
    "xyhw": ([0, 1, 3, 2], "xywh"),
    "yxwh": ([1, 0, 2, 3], "xywh"),
    "whxy": ([2, 3, 0, 1], "xywh"),
    "yxyx": ([1, 0, 3, 2], "xyxy"),
    "xxyy": ([0, 2, 1, 3], "xyxy"),
    "yyxx": ([2, 0, 3, 1], "xyxy"),
    "cycxhw": ([1, 0, 3, 2], "cxcywh"),
}


@dataclass(frozen=True)
class Reading:
    """One way to understand a side's numbers. Each field but the last is an option."""

    box_format: BoxFormat
    frame: Frame | None = None  # None for the size that the file states, or else the page's
    origin: Origin = "top-left"
    rotation: int = 0  # degrees clockwise, from the truth's page to the model's image
    offset: tuple[float, float] = (0, 0)  # added last, in the truth's pixels
    in_fractions: bool = False  # does the format itself count in fractions of the image?

    @classmethod
    def as_written(cls, source: Source) -> Self:
        boxes = source.boxes
        return cls(boxes.box_format, NORMALISED if boxes.normalised else None, in_fractions=boxes.normalised)

    @classmethod
    def stated(cls, predictions: Source, options: InputOptions) -> Self:
        written = cls.as_written(predictions)
        is_turned = options.origin == "bottom-left" and predictions.format.states_origin
        return replace(
            written,
            box_format=options.box_format or written.box_format,
            frame=stated.prediction_frame(options) or written.frame,
            origin="top-left" if is_turned else options.origin or "top-left",
            rotation=stated.rotation(options),
            offset=stated.offset(options),
        )

    def options_from(self, other: Self) -> dict[str, str]:
        """The options that make `other` this reading, by their keywords."""
        frame = self.frame or UNSCALED
        options = {
            "box_format": ("box_format", self.box_format),
            "origin": ("origin", self.origin),
            "rotation": ("rotation", str(self.rotation)),
            "frame": ("letterbox" if frame.kind == "letterbox" else "prediction_size", str(frame)),
            "offset": ("offset", "{:g},{:g}".format(*self.offset)),
        }
        return dict(option for field, option in options.items() if getattr(self, field) != getattr(other, field))

    @property
    def mirrored(self) -> tuple[bool, bool]:
        """Do x and y count from the far edge?"""
        return self.origin.endswith("right"), self.origin.startswith("bottom")

    @property
    def is_relative(self) -> bool:
        """Do the boxes grow with the page?"""
        return self.frame is not None and self.frame.kind != "factor"

    @property
    def needs_page_size(self) -> bool:
        return self.is_relative or any(self.mirrored) or self.rotation != 0

    def extents(self, coordinates: Floats) -> Floats:
        """(2, boxes): widths and heights as written, which are negative where a box is inside out.

        Along an axis that counts from the far edge, tools differ on which side comes first, so either order is taken.
        """
        numbers, box_format = _in_plain_order(coordinates, self.box_format)
        extents = numbers[2:] - numbers[:2] if box_format == "xyxy" else numbers[2:]
        return np.where(np.array(self.mirrored)[:, None], np.abs(extents), extents) if any(self.mirrored) else extents


@dataclass(frozen=True)
class Placement:
    """How one side's pages lie on the truth's."""

    reading: Reading
    page_size: Floats  # (2, the truth's pages)
    own_size: Floats  # the same, as the side's own file states it, or NaN

    @cached_property
    def is_rescaled(self) -> Bools:
        return np.asarray((self._frame != self._turned_size).any(axis=0))

    def boxes(self, coordinates: Floats, page: Ints) -> tuple[Floats, Floats]:
        """(corners, areas). A box that is inside out covers nothing, but keeps its signed area, as in pycocotools."""
        extents = self.reading.extents(coordinates)
        if self.is_rescaled.any():
            extents = self._rescaled(extents, page)
        return self.corners(coordinates, page), extents[0] * extents[1]

    def corners(self, coordinates: Floats, page: Ints) -> Floats:
        corners = to_corners(coordinates, self.reading.box_format).reshape(2, 2, -1)
        is_inside_out = (corners[1] < corners[0]) & ~np.array(self.reading.mirrored)[:, None]
        if is_inside_out.any():
            corners = np.where(is_inside_out, corners[0], corners)
        corners = self._placed(corners, page)
        if any(self.reading.mirrored) or self.reading.rotation:
            corners = np.stack([np.minimum(*corners), np.maximum(*corners)])
        return corners.reshape(4, -1)

    def outlines(self, outlines: Outlines, page: Ints) -> Outlines:
        if not len(outlines):
            return outlines
        points = outlines.points[::-1] if self.reading.box_format in X_FIRST_TWIN else outlines.points
        needs_pages = (
            self.reading.frame or self.reading.rotation or any(self.reading.mirrored) or self.is_rescaled.any()
        )
        point_page = np.repeat(page[outlines.box], outlines.length) if needs_pages else page[:0]
        return replace(outlines, points=np.ascontiguousarray(self._placed(points, point_page)))

    @cached_property
    def _turned_size(self) -> Floats:
        return self.page_size[::-1] if self.reading.rotation % 180 else self.page_size

    @cached_property
    def _frame(self) -> Floats:
        """(2, pages): how large each page is in the side's own numbers."""
        frame = self.reading.frame
        if frame is None:
            return np.where((self.own_size > 0).all(axis=0), self.own_size, self._turned_size)
        return frame.sides(self._turned_size) / self._unit

    @cached_property
    def _margin(self) -> Floats | None:
        margin = None if self.reading.frame is None else self.reading.frame.margin(self._turned_size)
        return None if margin is None else margin / self._unit

    @cached_property
    def _unit(self) -> Floats | float:
        """Fractions of a letterbox are fractions of the whole, padding and all."""
        frame = self.reading.frame
        if frame is not None and frame.kind == "letterbox" and self.reading.in_fractions:
            return np.array([[frame.width], [frame.height]])
        return 1.0

    def _placed(self, points: Floats, page: Ints) -> Floats:
        """`points` is (…, 2, points)."""
        reading = self.reading
        if self._margin is not None:
            points = points - self._margin.take(page, axis=1)
        if any(reading.mirrored):
            points = np.where(np.array(reading.mirrored)[:, None], self._frame.take(page, axis=1) - points, points)
        if self.is_rescaled.any():
            points = self._rescaled(points, page)
        if reading.rotation:
            points = _turned_back(points, reading.rotation, self.page_size.take(page, axis=1))
        return points + np.array(reading.offset)[:, None] if any(reading.offset) else points

    def _rescaled(self, points: Floats, page: Ints) -> Floats:
        """Rounding takes off the last bit's error, which would make 100.00000000000001 snap out to 101."""
        scaled = np.round(points * (self._turned_size / self._frame).take(page, axis=1), 9)
        return np.where(self.is_rescaled[page], scaled, points)


def to_corners(coordinates: Floats, box_format: BoxFormat) -> Floats:
    """Left, top, right, bottom: the same array, if it has those already."""
    numbers, box_format = _in_plain_order(coordinates, box_format)
    first, second = numbers[:2], numbers[2:]
    if box_format == "cxcywh":
        return np.concatenate([first - second / 2, first + second / 2])
    corners = np.array(numbers, np.float64, order="C", copy=box_format == "xywh" or None)
    if box_format == "xywh":
        corners[2:] += first
    return corners


def _in_plain_order(coordinates: Floats, box_format: BoxFormat) -> tuple[Floats, BoxFormat]:
    """The same boxes as xywh, xyxy or cxcywh."""
    if box_format == "xbwh":
        x, bottom, width, height = coordinates
        return np.stack([x, bottom - height, width, height]), "xywh"
    if box_format in _REORDERED:
        order, plainer = _REORDERED[box_format]
        return coordinates[order], plainer
    return coordinates, box_format


def _turned_back(points: Floats, rotation: int, page_size: Floats) -> Floats:
    x, y, (width, height) = points[..., 0, :], points[..., 1, :], page_size
    if rotation == 90:
        return np.stack([y, height - x], axis=-2)
    return np.stack([width - x, height - y] if rotation == 180 else [width - y, x], axis=-2)
