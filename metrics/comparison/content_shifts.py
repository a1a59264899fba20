"""The habits by which one model spoils more content than the other, whether or not any figure shows it.

A gain in one place can hide a loss in another from every score, and a reader wants to know of both.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, count_by
from layout_report.metrics.comparison.harm_table import GIVING_A_CLASS, WAYS
from layout_report.metrics.comparison.moves import soundness
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.shifts import Shift
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.diagnosis.habits import Habit, find_habits

_FEWEST, _LEAST_SHARE = 5, 0.025  # regions, net; and of all
_FAIR_NET = 1 / 3  # of those that sank


def content_shifts(better: Run, worse: Run, told: list[Shift]) -> list[Shift]:
    """Each has the harms of regions that sank in `came`, and in `gone` those of regions that rose from the same habit.

    The regions of the shifts that are `told` already are left out.
    """
    if not worse.of_content:
        return []
    was, now = soundness(better), soundness(worse)
    has_sunk = now < was
    for shift in told:
        has_sunk[worse.harms.region[shift.came[worse.harms.region[shift.came] >= 0]]] = False
    least = max(_FEWEST, _LEAST_SHARE * np.count_nonzero(worse.evaluation.fates.fate != NO_FATE))
    if has_sunk.sum() < least:
        return []
    risen, shifts = _deciding(better, now > was), []
    for habit in find_habits(worse.evaluation, worse.harms.harms.take(_deciding(worse, has_sunk))):
        gone = risen[_is_like(habit, better, risen)]
        net = round(habit.harm - better.harms.harms.weight[gone].sum(), 6)
        if net >= max(least, _FAIR_NET * habit.harm) and not any(_tells_of(each, habit) for each in told):
            came, per_page = worse.harms.of_fate[habit.harms.region], count_by(habit.page, len(worse.dataset.pages))
            called = habit.called if habit.way in GIVING_A_CLASS else None
            shifts.append(Shift(WAYS[habit.way], per_page, habit.label, called, came=came, gone=gone))
    return shifts


def _deciding(run: Run, is_region: Bools) -> Ints:
    """The harms that decide the fates of some regions."""
    return np.flatnonzero(run.harms.harms.decides_fate & np.append(is_region, False)[run.harms.region])


def _is_like(habit: Habit, run: Run, rows: Ints) -> Bools:
    """A habit of one class is offset only in that class, unless that class has most of the regions anyway."""
    is_like: Bools = run.harms.cause[rows] == habit.way
    if habit.label is not None and 2 * np.mean(run.dataset.truth.label == habit.label) < 1:
        is_like &= run.harms.label[rows] == habit.label
    return is_like


def _tells_of(shift: Shift, habit: Habit) -> bool:
    """Do its counts cover the habit's regions, or is the habit only a lesser part of the same?"""
    is_alike = shift.way == habit.way and shift.other_label in (None, habit.called)
    is_wider = shift.place is None and shift.label in (None, habit.label)
    return is_alike and (is_wider or len(habit.harms) < len(shift.came))
