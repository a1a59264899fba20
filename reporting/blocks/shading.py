"""The one colouring of matrices. A shade is a number: 0 for none, and then five steps of each hue."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.reporting import palette

FILLS = (None, *palette.RIGHT_STEPS, *palette.WRONG_STEPS, *palette.NEUTRAL_STEPS)
"""By shade."""


@dataclass(frozen=True)
class Scale:
    first: int  # its palest shade
    starts: tuple[float, ...]  # the rate at which each step begins

    def shades(self, rates: Floats) -> Ints:
        step = np.less_equal.outer(self.starts, rates).sum(axis=0, dtype=np.int8).astype(np.int64)
        return np.where(step > 0, self.first + step - 1, 0)

    @property
    def legend(self) -> list[tuple[str, int]]:
        labels = [f"< {self.starts[1]:.0%}", *(f"≥ {start:.0%}" for start in self.starts[1:])]
        return [(label, shade) for shade, label in enumerate(labels, self.first)]


# The scales are fixed, so two reports can be compared by eye. All but the first start low, so that a 2% confusion
# shows beside a 95% diagonal.
_FROM_LOW = (0.0005, 0.01, 0.05, 0.15, 0.4)
RIGHT = Scale(1, (0.0005, 0.5, 0.7, 0.85, 0.95))
BETTER = Scale(1, _FROM_LOW)
WRONG = Scale(6, _FROM_LOW)
NEUTRAL = Scale(11, _FROM_LOW)


def confusion_shades(rates: Floats, is_right: Bools, is_neutral: Bools | bool = False) -> Ints:
    return np.where(is_right, RIGHT.shades(rates), np.where(is_neutral, NEUTRAL.shades(rates), WRONG.shades(rates)))


def count_rates(recall: Floats, precision: Floats, is_background_row: Bools) -> Floats:
    """What shades a count: its share of its row. Background's row dwarfs its cells, so there it is of its column."""
    return np.where(is_background_row, precision, recall)
