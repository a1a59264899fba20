"""The habits by which one model spoils more content than the other, whether or not any figure shows it.

A gain in one place can hide a loss in another from every score, and a reader wants to know of both.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, count_by
from layout_report.metrics.comparison.explanations import FEW
from layout_report.metrics.comparison.harm_table import GIVING_A_CLASS, WAYS
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.shifts import FAIR_NET, Shift
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.diagnosis.habits import Habit, find_habits
from layout_report.metrics.diagnosis.harms import Way, mishaps

_FEWEST, LEAST_SHARE = 5, 0.025  # regions, net; and of all
_FEWEST_OF_A_CLASS = 3  # will do, if they are a third of it
_BESIDE_THE_CONTENT = (Way.SPECKLED, Way.FRAGMENT, Way.JUMP)  # to tell of these is not to tell of a region's fate


def content_shifts(better: Run, worse: Run, told: list[Shift]) -> list[Shift]:
    """Without the regions of the shifts that are `told` already.

    `came` has the harms of regions that sank, and `gone` those of regions that rose from the same way. `before` and
    `after` count every region, of its class if it has one, with the fate that most of those that sank have.
    """
    if not worse.of_content:
        return []
    was, now, label = better.soundness, worse.soundness, worse.dataset.truth.label
    fates, has_sunk, shifts = [run.evaluation.fates.fate for run in (better, worse)], now < was, list[Shift]()
    for shift in told:
        if shift.way not in _BESIDE_THE_CONTENT:
            has_sunk[np.setdiff1d(worse.harms.region[shift.came], -1)] = False
    least = max(_FEWEST, LEAST_SHARE * np.count_nonzero(fates[1] != NO_FATE))
    for habit in find_habits(worse.evaluation, worse.harms.harms.take(_deciding(worse, has_sunk))):
        regions = habit.harms.region
        own_label = _minor_class(label, regions)
        is_own = np.ones(len(label), bool) if own_label is None else label == own_label
        gone = _deciding(better, is_own & (now > was))
        gone = gone[better.harms.cause[gone] == habit.way]
        fate = np.bincount(fates[1][regions]).argmax()
        before, after = (int(np.sum(is_own & (each == fate))) for each in fates)
        net = min(round(habit.harm - better.harms.harms.weight[gone].sum(), 6), after - before)
        is_much = net >= max(min(least, max(_FEWEST_OF_A_CLASS, is_own.sum() / 3)), FAIR_NET * habit.harm)
        if is_much and mishaps(habit.harms.box) > FEW and not any(_tells_of(each, habit) for each in [*told, *shifts]):
            called, per_page = (
                habit.called if habit.way in GIVING_A_CLASS else None,
                count_by(habit.page, len(worse.dataset.pages)),
            )
            came = worse.harms.of_fate[regions]
            shifts.append(
                Shift(WAYS[habit.way], per_page, own_label, called, None, before, after, came=came, gone=gone)
            )
    return shifts


def _deciding(run: Run, is_region: Bools) -> Ints:
    """The harms that decide the fates of some regions."""
    return np.flatnonzero(run.harms.harms.decides_fate & np.append(is_region, False)[run.harms.region])


def _minor_class(label: Ints, regions: Ints) -> int | None:
    """That of all of some regions, unless it has most of the truth's anyway."""
    own = label[regions[0]]
    return int(own) if (label[regions] == own).all() and np.mean(label == own) < 1 / 2 else None


def _tells_of(shift: Shift, habit: Habit) -> bool:
    """Is the habit only a lesser part of the same? Counts that cover its regions can leave it up to twice as large."""
    is_alike = shift.way == habit.way and shift.other_label in (None, habit.called)
    is_wider = shift.place is None and shift.label in (None, habit.label)
    return is_alike and len(habit.harms) < (1 + is_wider) * len(shift.came)
