"""Which of two models' harms to count together. The diagnosis sorts one model's; a selection applies to both."""

from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import Ints, sum_by
from layout_report.metrics.comparison.harm_table import GIVING_A_CLASS, NAMING
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.diagnosis.habits import MOSTLY, find_habits
from layout_report.metrics.diagnosis.harms import Harms, Way, classes_of

MINOR, NEARLY_ALL = 1 / 3, 0.9


class Selection(NamedTuple):
    way: int
    label: int | None = None  # None for every class
    predicted_label: int | None = None


def selections_among(run: Run, rows: Ints) -> list[Selection]:
    """One for each habit that some of its harms form. Narrower ones come first."""
    table = run.harms
    is_naming = table.cause[rows] == NAMING
    habits = find_habits(run.evaluation, table.harms.take(rows[~is_naming]))
    selections = [_selection_of(run, habit.harms) for habit in habits] + [Selection(NAMING)] * bool(is_naming.any())
    return sorted(dict.fromkeys(selections), key=lambda selection: selection.count(None))


def selections_like(run: Run, rows: Ints) -> list[Selection]:
    """For some harms of one way: that of their largest habit, and then that of them all."""
    harms = run.harms.harms.take(rows)
    habits = [] if harms.way[0] == NAMING else find_habits(run.evaluation, harms)
    largest = max((habit.harms for habit in habits), key=len, default=harms)
    return list(dict.fromkeys(_selection_of(run, each) for each in (largest, harms)))


def _selection_of(run: Run, harms: Harms) -> Selection:
    """Of harms of one way: with their class, and the class that nearly all of them are given for it."""
    way, (label, called) = int(harms.way[0]), classes_of(harms, run.dataset)
    if way == NAMING and (harms.region < 0).any():
        return Selection(NAMING)
    count, names = np.bincount(label), np.bincount(called[(called >= 0) & (called != label)], minlength=1)
    regions = sum_by(run.dataset.truth.label, run.evaluation.is_counted, len(run.dataset.classes))
    has_one_name = way in GIVING_A_CLASS and names.max() >= NEARLY_ALL * len(harms)
    # Most of them is enough for a class that has few of the regions. That boxes of the usual class merge says nothing.
    is_minor = regions[count.argmax()] < MINOR * regions.sum()
    has_one_class = count.max() >= (MOSTLY if is_minor else NEARLY_ALL) * len(harms) and (is_minor or way != Way.MERGED)
    return Selection(way, int(count.argmax()) if has_one_class else None, int(names.argmax()) if has_one_name else None)
