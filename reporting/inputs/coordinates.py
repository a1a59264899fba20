"""Turns coordinates as written into corners in the truth's pixels, with no arithmetic that is not needed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.inputs.stated import Frame, prediction_frame
from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.model import Outlines
from layout_report.options import BoxFormat, InputOptions
from layout_report.readers.source import Source

NORMALISED = Frame(1, 1)


@dataclass(frozen=True)
class Reading:
    """One way to understand a side's numbers."""

    box_format: BoxFormat
    frame: Frame | None = None  # None for each page's own size
    upwards: bool = False  # does y count from the bottom?

    @classmethod
    def as_written(cls, source: Source) -> Self:
        return cls(source.boxes.box_format, NORMALISED if source.boxes.normalised else None)

    @classmethod
    def stated(cls, predictions: Source, options: InputOptions) -> Self:
        written = cls.as_written(predictions)
        return cls(
            options.box_format or written.box_format,
            prediction_frame(options) or written.frame,
            # Docling states each box's origin, so its reader has already turned them.
            options.origin == "bottom-left" and not predictions.format.startswith("Docling"),
        )

    def frames(self, page_size: Floats, own_size: Floats) -> Floats:
        """(2, pages): the size of what the coordinates refer to. `own_size` is as their file states it, or NaN."""
        if self.frame is None:
            return np.where((own_size > 0).all(axis=0), own_size, page_size)
        sides: Floats = np.array([[self.frame.width], [self.frame.height]])
        return page_size * sides if self.frame.is_factor else np.broadcast_to(sides, page_size.shape)


@dataclass(frozen=True)
class Placement:
    """How one side's pages lie on the truth's."""

    reading: Reading
    frame: Floats  # (2, the truth's pages)
    page_size: Floats

    @cached_property
    def is_rescaled(self) -> Bools:
        return np.asarray((self.frame != self.page_size).any(axis=0))

    def boxes(self, coordinates: Floats, page: Ints) -> tuple[Floats, Floats]:
        """(corners, areas)."""
        box_format = self.reading.box_format
        corners = to_corners(coordinates, box_format)
        sides = corners[2:] - corners[:2] if box_format == "xyxy" else coordinates[2:]
        if self.reading.upwards:
            corners[1::2] = np.sort(self.frame[1, page] - corners[1::2], axis=0)
            sides = np.stack([sides[0], np.abs(sides[1])])
        if self.is_rescaled.any():
            corners = self._rescaled(corners.reshape(2, 2, -1), page).reshape(4, -1)
            sides = self._rescaled(sides, page)
        return corners, sides[0] * sides[1]

    def outlines(self, outlines: Outlines, page: Ints) -> Outlines:
        if not len(outlines):
            return outlines
        point_page = np.repeat(page[outlines.box], outlines.length)
        points = outlines.points
        if self.reading.upwards:
            points = np.stack([points[0], self.frame[1, point_page] - points[1]])
        return replace(outlines, points=self._rescaled(points, point_page) if self.is_rescaled.any() else points)

    def _rescaled(self, points: Floats, page: Ints) -> Floats:
        """Rounding takes off the last bit's error, which would make 100.00000000000001 snap out to 101."""
        scaled = np.round(points * (self.page_size / self.frame).take(page, axis=1), 9)
        return np.where(self.is_rescaled[page], scaled, points)


def to_corners(coordinates: Floats, box_format: BoxFormat) -> Floats:
    """A new array of left, top, right, bottom."""
    first, second = coordinates[:2], coordinates[2:]
    if box_format == "cxcywh":
        return np.concatenate([first - second / 2, first + second / 2])
    corners = np.array(coordinates, np.float64, order="C")
    if box_format == "xywh":
        corners[2:] += first
    return corners
