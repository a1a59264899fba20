"""Causes of a drop that are no one habit: more boxes on the same regions, and more wrong boxes of one sort.

They explain what a change of threshold or of post-processing does where both models harm the same regions anyway.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, count_by, ratio, sum_by
from layout_report.metrics.comparison.losses import BoxLosses, Losses
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.shifts import FALSE_BOXES, STACKED, Shift
from layout_report.metrics.comparison.subsets import Subset
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.placement import speckled_text

SPECK = len(Cause)  # in place of a `Cause`: a small box of a picture or a table, on text
SORTS = (*(cause for cause in Cause if cause != Cause.MISSED), SPECK)
_A_LAYER = 0.5  # of a region's area


def stacked(better: Run, worse: Run, place: Subset | None, is_inside: Bools) -> Shift:
    """`before` and `after` count the regions that lie under more boxes in the better model, and in the worse."""
    was, now, truth = better.region_cote, worse.region_cote, worse.dataset.truth
    layers = np.nan_to_num(ratio(now.overlap - was.overlap, now.area)) * is_inside[truth.page]
    changed = np.flatnonzero(np.abs(layers) >= _A_LAYER)
    page, is_deeper = truth.page[changed], layers[changed] > 0
    lost = ratio(was.net[changed] - now.net[changed], worse.evaluation.cote_areas.units[page])
    is_rescued = is_deeper & (worse.soundness[changed] > better.soundness[changed])  # by its first right box
    return Shift(
        STACKED,
        sum_by(page, np.sign(layers[changed]) * ~is_rescued, len(is_inside)),
        place=place,
        before=(~is_deeper).sum(),
        after=is_deeper.sum(),
        regions=changed[is_deeper],
        box_losses=BoxLosses(cote=Losses(changed, page, truth.label[changed], np.nan_to_num(lost))),
    )


def false_boxes(better: Run, worse: Run, label: int | None, place: Subset | None, is_inside: Bools) -> list[Shift]:
    """One for each sort, with the regions that only one model finds, where the other has such a box on them."""
    runs, truth = (better, worse), worse.dataset.truth
    sorts, shifts = [_sorts(run, label, is_inside) for run in runs], []
    for sort in SORTS:
        rows = [np.flatnonzero(each == sort) for each in sorts]
        if len(rows[1]) <= len(rows[0]):
            continue
        false, unfound = [], []
        for run, other, own, sign in zip(runs, runs[::-1], rows, (-1.0, 1.0), strict=True):
            boxes, causes = run.dataset.predictions, run.diagnosis.causes
            false.append(Losses(own, boxes.page[own], boxes.label[own], np.full(len(own), sign)))
            lost = np.flatnonzero(run.is_unfound & ~other.is_unfound & np.isin(causes.truth.partner, own))
            unfound.append(Losses(lost, truth.page[lost], truth.label[lost], np.full(len(lost), sign)))
        losses = BoxLosses(false=Losses.joined(*false), unfound=Losses.joined(*unfound))
        per_page = count_by(false[1].page, len(is_inside)) - count_by(false[0].page, len(is_inside))
        was, now = (_per_region(run, own) for run, own in zip(runs, rows, strict=True))
        shifts.append(
            Shift(
                FALSE_BOXES,
                per_page,
                label,
                place=place,
                before=len(rows[0]),
                after=len(rows[1]),
                regions=np.flatnonzero(now > was),
                boxes=rows[1],
                sort=sort,
                box_losses=losses,
            )
        )
    return shifts


def _sorts(run: Run, label: int | None, is_inside: Bools) -> Ints:
    """Per prediction, or -1 for one that is right or out of the scope."""
    boxes, causes = run.dataset.predictions, run.diagnosis.causes
    sort = np.where(speckled_text(run.evaluation, causes) >= 0, SPECK, causes.predictions.cause)
    is_own = run.is_false & is_inside[boxes.page] & (label is None or boxes.label == label)
    return np.where(is_own, sort, -1)


def _per_region(run: Run, boxes: Ints) -> Ints:
    causes = run.diagnosis.causes
    region = np.maximum(causes.predictions.partner[boxes], causes.host[boxes])
    return np.bincount(region[region >= 0], minlength=len(run.dataset.truth))
