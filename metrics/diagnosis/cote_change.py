"""How COTe changes when predictions are added or removed, from the edited places alone.

S is the units' area. Since Overlap is the predictions' area on units less the covered area,

    COTe × S = 2 × covered − Σ (each prediction's area on units + its trespass).

The sum is a penalty per prediction. Only the covered area depends on the others, and only where they touch an edit.
A trial is one page in one scenario; the geometry takes it for a page of its own.
"""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import (
    Floats,
    Ints,
    concat_columns,
    first_rows,
    is_run_start,
    members_of,
    number_distinct,
    stable_order,
    sum_by,
)
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.content.extents import extents_of
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.units import Units


@dataclass(frozen=True)
class PenalisedShapes:
    """Boxes that can be put on their pages or taken off."""

    shapes: Rectangles  # clipped, and ordered by source
    penalty: Floats  # per box

    @classmethod
    def of(cls, units: Units, shapes: Rectangles, count: int) -> "PenalisedShapes":
        return cls(shapes, units.claims(shapes, count).penalty)


@dataclass(frozen=True)
class Edits:
    """A row per box that a scenario adds or removes."""

    boxes: PenalisedShapes
    scenario: Ints
    box: Ints
    sign: int  # 1 adds and -1 removes


def net_area_changes(units: Units, present: Rectangles, edits: list[Edits]) -> tuple[Ints, Ints, Floats]:
    """The (scenario, page, change in COTe × S) for each page that a scenario edits. Scenarios are independent."""
    pages = len(units.area)
    edited, scenario, sign, penalty = _edited_rectangles(edits)
    trial, first = number_distinct(scenario * pages + edited.page)
    extents, parts = _extents(edited)
    by_page, own_trial = _ordered(extents), trial[first_rows(parts)]
    sides = [
        _ordered(replace(edited.numbered(), page=trial)),
        _touching(by_page, own_trial, present),
        _touching(by_page, own_trial, units.pieces),
    ]

    def newly_covered(cells: Cells) -> tuple[Ints, Floats]:
        # A removed box is also among those present, so its -1 cancels it.
        after = cells.depth(cells.per_rectangle(sign, 1, 0)) != 0
        before = cells.depth(cells.per_rectangle(0, 1, 0)) > 0
        on_unit = cells.depth(cells.per_rectangle(0, 0, 1)) > 0
        return cells.sum_by_page(cells.area * on_unit * (after.astype(np.int8) - before))

    change = -sum_by(trial, sign * penalty, len(first))
    for trials, (covered,) in map_cells(sides, newly_covered):
        change[trials] += 2 * covered
    return scenario[first], edited.page[first], change


def _edited_rectangles(edits: list[Edits]) -> tuple[Rectangles, Ints, Ints, Floats]:
    """The rectangles of each edit in turn, with each one's scenario, sign and share of the penalty."""
    columns, done = [], 0
    for edit in edits:
        shapes = edit.boxes.shapes
        parts = np.bincount(shapes.source, minlength=len(edit.boxes.penalty))
        which, row = members_of(parts, edit.box)
        box = edit.box[which]
        penalty = edit.boxes.penalty[box] / parts[box]
        sign = np.full(len(row), edit.sign)
        some = shapes.take(row)
        columns.append((done + which, some.page, some.corners, edit.scenario[which], sign, penalty))
        done += len(edit.box)
    source, page, corners, scenario, sign, penalty = concat_columns(columns)
    return Rectangles(source, page, corners), scenario, sign, penalty


def _extents(shapes: Rectangles) -> tuple[Rectangles, Ints]:
    """The box around each shape, numbered from 0, and how many rectangles each has."""
    is_first = is_run_start(shapes.source)
    shape, page = np.cumsum(is_first) - 1, shapes.page[is_first]
    around = extents_of(replace(shapes, source=shape), len(page))
    return Rectangles(np.arange(len(page)), page, around), np.bincount(shape)


def _touching(edited: Rectangles, trial: Ints, others: Rectangles) -> Rectangles:
    """A copy of each shape of `others` in every trial where its extent touches an edit's.

    One that misses the edit itself changes nothing, and a pile of masks has too many pairs of rectangles to try.
    """
    extents, parts = _extents(others)

    def distinct(pairs: Overlaps) -> Ints:
        return _sorted_distinct(trial[pairs.first] * len(extents) + pairs.second)

    keys = map_overlaps(edited, extents, distinct)
    in_trial, shape = np.divmod(_sorted_distinct(np.concatenate(keys)), max(len(extents), 1))
    which, row = members_of(parts, shape)
    return Rectangles(row, in_trial[which], others.corners.take(row, axis=1))


def _sorted_distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _ordered(rectangles: Rectangles) -> Rectangles:
    return rectangles.take(stable_order(rectangles.page))
