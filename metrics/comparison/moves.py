"""Where the regions of a shift were in the better model, and so what it does to the content."""

from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import Ints, take_or
from layout_report.metrics.comparison.run import SOUND, Run
from layout_report.metrics.comparison.shifts import FAIR_NET, Shift
from layout_report.metrics.content.fates import INTACT
from layout_report.metrics.diagnosis.harms import Way


class Moves(NamedTuple):
    came: int = 0  # the regions whose fate it decides in the worse model alone
    from_intact: int = 0  # those of them that are intact in the better one
    spoilt: int = 0  # those, less the regions that moved the other way
    from_as_bad: int = 0  # of a harmless shift's regions, those that have a worse fate in the better model
    origin: int | None = None  # the way in which it harms most of those that it does not leave intact
    from_origin: int = 0
    sunk: int = 0  # of a harmless shift's regions, those that some other harm leaves worse off
    split: int = 0  # of a harmless shift's regions, those that are in several boxes
    is_change_of_fault: bool = False  # its regions are hardly better off in the better model
    worse_off: int = 0  # net: the regions that went from intact to damaged or unread, or from damaged to unread


def swapped_for_worse(shift: Shift, better: Run, worse: Run) -> Ints:
    """Its regions that are spared it in the better model only by a worse fate."""
    regions = np.setdiff1d(worse.harms.region[shift.came], -1)
    return regions[(better.evaluation.fates.fate[regions] < worse.evaluation.fates.fate[regions]) & worse.of_content]


def moves_of(shift: Shift, better: Run, worse: Run) -> Moves:
    if not worse.of_content:
        return Moves()
    if shift.box_losses:
        was, now = (run.soundness[shift.regions] for run in (better, worse))
        spoilt = int((was == SOUND).sum() - (now == SOUND).sum())
        net = int(np.sign(was - now).sum())
        return Moves(len(was), spoilt=spoilt, is_change_of_fault=net < -FAIR_NET * len(was), worse_off=net)
    if shift.is_harmless:
        return _harmless_moves(shift, better, worse)
    came, gone = (
        run.harms.region[rows[run.harms.harms.decides_fate[rows] | (shift.way == Way.DOUBLED)]]
        for run, rows in ((worse, shift.came), (better, shift.gone))
    )
    came, gone = np.setdiff1d(came, gone), np.setdiff1d(gone, came)
    was, now = better.evaluation.fates.fate, worse.evaluation.fates.fate
    from_intact, to_intact = int((was[came] == INTACT).sum()), int((now[gone] == INTACT).sum())
    sank = np.sign(better.soundness - worse.soundness)
    net = int((sank[came] > 0).sum() - (sank[gone] < 0).sum())
    moves = Moves(len(came), from_intact, from_intact - to_intact, 0, *_origin(better, came[was[came] != INTACT]))
    is_change_of_fault = net < FAIR_NET * (len(came) - len(gone)) or net <= 0 < len(came)
    return moves._replace(is_change_of_fault=is_change_of_fault, worse_off=net)


def _harmless_moves(shift: Shift, better: Run, worse: Run) -> Moves:
    swapped, is_split = swapped_for_worse(shift, better, worse), np.append(worse.diagnosis.causes.is_split, False)
    moves = Moves(len(shift.came), len(shift.came) - len(swapped), 0, len(swapped), *_origin(better, swapped))
    regions, has_sunk = worse.harms.region[shift.came], np.append(worse.soundness < better.soundness, False)
    sunk, split = int(has_sunk[regions].sum()), int(is_split[regions].sum())
    return moves._replace(sunk=sunk, split=split, is_change_of_fault=2 * len(swapped) > len(regions))


def _origin(run: Run, regions: Ints) -> tuple[int | None, int]:
    """The way in which most of some regions are harmed, and how many that is."""
    ways = take_or(run.harms.cause, run.harms.of_fate[regions])
    count = np.bincount(ways[ways >= 0], minlength=1)
    return int(count.argmax()) if 2 * count.max() > len(ways) else None, int(count.max())
