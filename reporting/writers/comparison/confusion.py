"""How the difference of two confusion matrices is shaded and explained, in every format."""

import numpy as np

from layout_report.comparison.pair import Pair
from layout_report.metrics.arrays import Bools, Floats
from layout_report.palette import WRONG_FROM

READING = (
    "Each cell is the change, in percentage points, in the share of the row's pixels that are given the column's "
    "class. Orange is a change for the worse, and blue for the better."
)


def shown_change(pair: Pair) -> tuple[Floats, Bools]:
    """The whole matrix, with 0 for what is too small to show, and where the change is for the better."""
    change = np.nan_to_num(pair.confusion_change)
    change[np.abs(change) < WRONG_FROM[0]] = 0
    return change, (change > 0) == np.eye(len(change), dtype=bool)
