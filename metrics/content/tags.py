"""A tag is a number, a bullet or the like. Some label sets box it apart from what it marks, and most models do not."""

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.content.cores import LINE_HEIGHT
from layout_report.metrics.content.roles import FORMULA, IN_ONE_PIECE
from layout_report.metrics.content.white_space import TALLEST_LINE

_WIDEST = 7  # margins: room for "(12.3a)" or "Table 4:"


def are_tags(extent: Floats, margin: Floats, role: Ints) -> Bools:
    width, height = extent[2:] - extent[:2]
    is_written: Bools = (role == FORMULA) | ~np.isin(role, IN_ONE_PIECE)
    is_small: Bools = (width <= _WIDEST * margin) & (height <= TALLEST_LINE * margin)
    return is_written & is_small


def are_tagged(extent: Floats, margin: Floats, role: Ints, first: Ints, second: Ints) -> Bools:
    """Of pairs of rows: is one the other's tag? Beside a later line, it would be read in the middle of a sentence."""
    is_tag = are_tags(extent, margin, role)
    is_level = np.abs(extent[1, first] - extent[1, second]) <= LINE_HEIGHT * margin[first]
    bearer = np.where(is_tag[first], second, first)
    tagged: Bools = (is_tag[first] != is_tag[second]) & (is_level | (role[bearer] == FORMULA))
    return tagged
