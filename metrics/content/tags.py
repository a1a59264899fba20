"""A tag is a number, a bullet or the like. Some label sets box it apart from what it marks, and most models do not."""

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.content.cores import LINE_HEIGHT
from layout_report.metrics.content.roles import FORMULA, IN_ONE_PIECE
from layout_report.metrics.content.white_space import TALLEST_LINE

_WIDEST = 6  # margins: about as many characters as "(12.3a)" has


def are_tags(extent: Floats, margin: Floats, role: Ints) -> Bools:
    width, height = extent[2:] - extent[:2]
    is_written: Bools = (role == FORMULA) | ~np.isin(role, IN_ONE_PIECE)
    is_small: Bools = (width <= _WIDEST * margin) & (height <= TALLEST_LINE * margin)
    return is_written & is_small


def can_bear_tags(extent: Floats, margin: Floats, role: Ints) -> Bools:
    """A formula, or a line or two. Beside more lines, a tag would be read in the middle of a sentence."""
    bears: Bools = (role == FORMULA) | (extent[3] - extent[1] <= 2 * LINE_HEIGHT * margin)
    return bears & ~are_tags(extent, margin, role)
