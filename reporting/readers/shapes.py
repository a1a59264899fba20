"""Shapes other than upright boxes, as rings of points. A ring is a flat list: x, y, x, y…"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Floats, Ints, first_rows
from layout_report.metrics.batches import in_parallel
from layout_report.metrics.model import Outlines
from layout_report.reporting.options import BoxFormat

Corners = tuple[float, float, float, float]  # left, top, right, bottom

MOST_MASK_PIXELS = 200_000_000
_MOSTLY = 0.8
_CLOCKWISE = np.array([[0, 2, 2, 0], [1, 1, 3, 3]])  # a rectangle's x and y, among left, top, right and bottom
_ELLIPSE_POINTS = 64  # the ring's area is then 0.16% short


def rectangle(left: float, top: float, right: float, bottom: float) -> list[float]:
    return [left, top, right, top, right, bottom, left, bottom]


def ellipse(x: float, y: float, radius_x: float, radius_y: float) -> list[float]:
    angles = (math.tau * step / _ELLIPSE_POINTS for step in range(_ELLIPSE_POINTS))
    return [value for angle in angles for value in (x + radius_x * math.cos(angle), y + radius_y * math.sin(angle))]


def rotated(ring: list[float], degrees: float, about_x: float, about_y: float) -> list[float]:
    """Turn a ring clockwise, as seen on a page whose y runs down."""
    angle = math.radians(degrees % 360)
    turn, pivot = complex(math.cos(angle), math.sin(angle)), complex(about_x, about_y)
    points = ((complex(x, y) - pivot) * turn + pivot for x, y in zip(ring[::2], ring[1::2], strict=True))
    return [value for point in points for value in (point.real, point.imag)]


def rotated_box(left: float, top: float, right: float, bottom: float, degrees: float) -> list[float]:
    """Turned about its centre."""
    return rotated(rectangle(left, top, right, bottom), degrees, (left + right) / 2, (top + bottom) / 2)


def corners_around(ring: Sequence[float]) -> Corners:
    return min(ring[::2]), min(ring[1::2]), max(ring[::2]), max(ring[1::2])


def lies_within(part: Corners, whole: Corners) -> bool:
    """Mostly, since neither people nor engines keep a part exactly inside."""
    across = min(part[2], whole[2]) - max(part[0], whole[0])
    down = min(part[3], whole[3]) - max(part[1], whole[1])
    return min(across, down) >= 0 and across * down >= _MOSTLY * (part[2] - part[0]) * (part[3] - part[1])


def corners_of(coordinates: Floats, box_format: BoxFormat) -> Floats:
    """For the three formats that readers give."""
    first, second = coordinates[:2], coordinates[2:]
    with np.errstate(invalid="ignore", over="ignore"):
        start = first - second / 2 if box_format == "cxcywh" else first
        return coordinates if box_format == "xyxy" else np.concatenate([start, start + second])


def corners_and_outlines(box: Ints, length: Ints, points: Floats) -> tuple[Floats, Outlines]:
    """The box around each ring, as (4, rings), and the rings that say more: neither lines nor upright rectangles."""
    start = np.cumsum(length) - length
    corners = np.concatenate([np.minimum.reduceat(points, start, axis=1), np.maximum.reduceat(points, start, axis=1)])
    around = np.repeat(corners, length, axis=1)
    at_low, at_high = points == around[:2], points == around[2:]
    # Each of the box's corners has one of four bits, and any other point the fifth.
    on_edge, far = at_low | at_high, at_high.view(np.uint8)
    bit = np.where(on_edge[0] & on_edge[1], 1 << (far[0] + 2 * far[1]), 0b10000)
    only_the_four_corners = np.bitwise_or.reduceat(bit, start) == 0b1111
    is_flat = (corners[:2] == corners[2:]).any(axis=0)
    keep = (length >= 3) & ~only_the_four_corners & ~is_flat
    return corners, Outlines(box[keep], length[keep], points.compress(np.repeat(keep, length), axis=1))


def rectangle_outlines(box: Ints, parts: Sequence[NDArray[Any]]) -> Outlines:
    """A ring for each rectangle of some masks. The parts are (4, rectangles) each, and `box` is for them all."""
    points, start = np.empty((2, len(box), 4)), first_rows([corners.shape[1] for corners in parts])

    def fill(part: int) -> None:
        points[:, start[part] : start[part] + parts[part].shape[1]] = parts[part][_CLOCKWISE].transpose(0, 2, 1)

    in_parallel(fill, range(len(parts)))
    return Outlines(box, np.full(len(box), 4), points.reshape(2, -1))


def joined(parts: list[Outlines]) -> Outlines:
    columns = zip(*((part.box, part.length, part.points) for part in (Outlines(), *parts)), strict=True)
    return Outlines(*(np.concatenate(column, axis=-1) for column in columns))
