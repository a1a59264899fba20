"""Shapes other than upright boxes, as rings of points. A ring is a flat list: x, y, x, y…"""

import math

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.model import Outlines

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


def enclosing_corners(length: Ints, points: Floats) -> Floats:
    """(4, rings): left, top, right and bottom of each ring, none of which may be empty."""
    start = np.cumsum(length) - length
    return np.concatenate([np.minimum.reduceat(points, start, axis=1), np.maximum.reduceat(points, start, axis=1)])


def telling_outlines(box: Ints, length: Ints, points: Floats, corners: Floats) -> Outlines:
    """The rings that say more than the box around them (`corners`): neither lines nor upright rectangles."""
    ring = np.repeat(np.arange(len(length)), length)
    start = np.cumsum(length) - length
    around = corners[:, ring]
    at_low, at_high = points == around[:2], points == around[2:]
    corner_bit = np.where((at_low | at_high).all(axis=0), 1 << (at_high[0] + 2 * at_high[1]), 16)
    only_the_four_corners = np.bitwise_or.reduceat(corner_bit, start) == 15
    is_flat = (corners[:2] == corners[2:]).any(axis=0)
    keep = (length >= 3) & ~only_the_four_corners & ~is_flat
    return Outlines(box[keep], length[keep], points[:, keep[ring]])
