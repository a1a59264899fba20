"""What is marked on an example page: the boxes that its findings are about, and any other faults that differ."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.harm_table import CUT_OFF, NAMING
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    FALSE_BOXES,
    FIT,
    MISSING_CLASS,
    SCORES,
    STACKED,
    WEAK_BOXES,
    Shift,
)
from layout_report.metrics.comparison.turnover import kinds_of
from layout_report.metrics.content.fates import INTACT
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.harms import Way
from layout_report.metrics.diagnosis.placement import boxes_over
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.blocks.pages import Mark
from layout_report.reporting.comparison.findings import ChangeFinding
from layout_report.reporting.comparison.sentences import KIND_LABELS
from layout_report.reporting.views.page_view.boxes import in_units, scale_of
from layout_report.reporting.wording import first_few, percent

MOST_MARKS = 500  # of one finding on one side of a page, and of the other faults there
_SHOWN_BY_BOXES = (Way.CALLED, Way.MISNAMED, Way.SPECKLED, *CUT_OFF, NAMING)
_MOST_MEASURED = 6  # boxes that are marked for their fit or their score


def differing_marks(
    difference: Difference, findings: Mapping[int, ChangeFinding], page: int, faults: Sequence[list[Mark]]
) -> list[list[Mark]]:
    """The baseline's and the candidate's, from a mark for each of their `faults`. Findings are by their numbers."""
    runs, turnover = (difference.baseline, difference.candidate), difference.turnover
    unused = {run: {mark.fault: mark for mark in marks} for run, marks in zip(runs, faults, strict=True)}
    differing = {difference.baseline: turnover.gone, difference.candidate: turnover.came}
    marks: dict[Run, list[Mark]] = {run: [] for run in runs}

    def take(run: Run, rows: Ints) -> list[Mark]:
        wanted = set(rows[run.diagnosis.faults.page[rows] == page].tolist())
        taken = [unused[run].pop(fault) for fault in list(unused[run]) if fault in wanted]
        return [taken[at] for at in np.linspace(0, len(taken) - 1, min(len(taken), MOST_MARKS), dtype=int)]

    for number, finding in findings.items():
        if page not in finding.pages:
            continue
        (better, worse), shift = difference.ordered(worse=finding.change.is_worse), finding.change.shift
        faults_behind = differing[worse] if shift is None else finding.faults
        if shift and shift.kind == FALSE_BOXES:
            faults_behind = np.setdiff1d(worse.diagnosis.faults.of_prediction[shift.boxes], -1)
        elif shift and shift.kind == STACKED:
            boxes = boxes_over(worse.evaluation, shift.regions[worse.dataset.truth.page[shift.regions] == page])[1]
            faults_behind = np.setdiff1d(worse.diagnosis.faults.of_prediction[boxes], -1)
        elif shift and shift.kind == MISSING_CLASS:
            faults_behind = np.flatnonzero(np.isin(worse.diagnosis.faults.region, shift.regions))
        # A fault that both models have, with other fates, is framed only for want of a new one.
        own = {better: [], worse: take(worse, _alike(worse, differing[worse], faults_behind))}
        own[worse] = own[worse] or take(worse, faults_behind)
        if (
            shift
            and shift.kind != EMPTY_PAGES
            and len(shift.came)
            and not (own[worse] and _faults_show(shift, worse, page))
        ):
            own[worse] = _of_blamed_boxes(worse, shift, page)
        if shift and shift.kind in (FIT, SCORES, WEAK_BOXES):
            for run, boxes in zip((better, worse), _measured_boxes(better, worse, shift, page), strict=True):
                own[run] += [_of_box(run, box, shift.kind) for box in boxes.tolist() if box >= 0]
        elif shift and shift.way in CUT_OFF:
            own[better] = _of_whole_boxes(better, worse, shift, page)
        marks[worse] += [replace(mark, finding=number, outcome="worse") for mark in own[worse]]
        marks[better] += [replace(mark, outcome="better") for mark in own[better]]
    return [marks[run] + take(run, differing[run]) for run in runs]


def _faults_show(shift: Shift, run: Run, page: int) -> bool:
    """A box that repeats a region can count as a merge, whose mark would not show the repetition."""
    if shift.way != Way.DOUBLED:
        return shift.way not in _SHOWN_BY_BOXES
    blamed = run.harms.harms.box[shift.came[run.harms.page[shift.came] == page]]
    return bool(2 * (run.diagnosis.causes.predictions.cause[blamed] == Cause.MERGE).sum() <= len(blamed))


def _alike(run: Run, rows: Ints, others: Ints) -> Ints:
    """Those of some faults that are of the same kind, on the same region, as one of the others."""
    faults, dataset = run.diagnosis.faults, run.dataset
    key = kinds_of(faults, len(dataset.classes)) * (len(dataset.truth) + 1) + faults.region + 1
    return rows[np.isin(key[rows], key[others])]


def _of_blamed_boxes(run: Run, shift: Shift, page: int) -> list[Mark]:
    harms, classes, marks = (
        run.harms.harms.take(shift.came[run.harms.page[shift.came] == page]),
        run.dataset.classes,
        [],
    )
    for box in np.setdiff1d(harms.box, -1)[:MOST_MARKS].tolist():
        under = run.dataset.truth.label[harms.region[(harms.box == box) & (harms.region >= 0)]]
        names = first_few([classes[label] for label in np.unique(under)]) if len(under) else ""
        called = classes[run.dataset.predictions.label[box]]
        if shift.way in CUT_OFF:
            cut = run.evaluation.fates.share[harms.region[harms.box == box][0]]
            text = f"{len(under):,} regions of {names}" if len(under) > 1 else f"{names}, {percent(cut)} cut off"
        elif shift.way == Way.SPECKLED:
            text = f"{called} box on {names}"
        elif len(under) > 1:
            text = f"{called} box over {len(under):,} regions of {names}"
        else:
            text = f"{called} box" if names in ("", called) else f"{names} called {called}"
        marks.append(Mark(KIND_LABELS[shift.kind], text, _corners(run, box)))
    return marks


def _of_whole_boxes(better: Run, worse: Run, shift: Shift, page: int) -> list[Mark]:
    """The better model's, on the regions that the worse one clips."""
    regions = worse.harms.region[shift.came[worse.harms.page[shift.came] == page]][:MOST_MARKS]
    is_whole = (better.evaluation.fates.fate[regions] == INTACT) & ~better.is_unfound[regions]
    return [_of_box(better, box, FIT) for box in better.match[regions[is_whole]].tolist()]


def _corners(run: Run, box: int) -> list[int]:
    boxes = run.dataset.predictions
    corners: list[int] = in_units(boxes.corners[:, box], scale_of(run.dataset, boxes.page[[box]])).tolist()
    return corners


def _measured_boxes(better: Run, worse: Run, shift: Shift, page: int) -> tuple[Ints, Ints]:
    """The predictions of each model that show the shift most clearly, or -1."""
    if shift.kind == SCORES:
        boxes = shift.boxes[worse.dataset.predictions.page[shift.boxes] == page][: _MOST_MEASURED // 2]
        return np.array([_nearest(better, worse.dataset.predictions.corners[:, box], page) for box in boxes]), boxes
    regions = shift.regions[worse.dataset.truth.page[shift.regions] == page]
    if shift.kind == FIT:
        loss = better.diagnosis.causes.truth.iou[regions] - worse.diagnosis.causes.truth.iou[regions]
        order = np.argsort(-loss, kind="stable")
        regions = regions[order[loss[order] >= loss.max() / 2]]
    else:
        regions = regions[worse.match[regions] < 0]
    return better.match[regions[:_MOST_MEASURED]], worse.match[regions[:_MOST_MEASURED]]


def _nearest(run: Run, corners: Floats, page: int) -> int:
    """The prediction that lies where those corners do, or -1."""
    boxes = np.arange(*np.searchsorted(run.dataset.predictions.page, [page, page + 1]))
    size = np.tile(corners[2:] - corners[:2], 2)
    distance = np.abs(run.dataset.predictions.corners[:, boxes].T - corners)
    is_near = (distance <= size / 4).all(axis=1)
    return int(boxes[is_near][distance[is_near].sum(axis=1).argmin()]) if is_near.any() else -1


def _of_box(run: Run, box: int, kind: str) -> Mark:
    boxes, iou = run.dataset.predictions, run.diagnosis.causes.predictions.iou[box]
    corners = _corners(run, box)
    name, fit = run.dataset.classes[boxes.label[box]], f"IoU {format_value(iou, 'score')}"
    if kind == FIT:
        return Mark(KIND_LABELS[FIT], f"{name}, {fit}", corners)
    state = "wrong" if not (run.match == box).any() else "right" if np.isnan(iou) else fit
    return Mark(KIND_LABELS[SCORES], f"{name}, {state}, score {format_value(boxes.score[box], 'score')}", corners)
