"""Compares the proportions of an image with those of its page."""

import math

Size = tuple[float, float]

_TOLERANCE = 0.02  # more than rounding or a trimmed edge, and less than Letter against A4


def shape_error(size: Size, other: Size) -> float:
    """By how much one would have to be stretched, beyond what rounding each side to a whole number explains."""
    stretch = abs(math.log(size[0] / size[1] * other[1] / other[0]))
    return max(0.0, stretch - sum(0.5 / side for side in (*size, *other) if side > 1))


def is_same_shape(size: Size, other: Size) -> bool:
    return shape_error(size, other) <= _TOLERANCE
