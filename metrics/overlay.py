"""The COTe state of every part of a page, from the same cells as the score."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.units import Claims, Units


class State(IntEnum):
    """Exclusive. The first four are a unit's area under predictions; bit 0 is overlap, bit 1 trespass."""

    COVERAGE = 0
    OVERLAP = 1
    TRESPASS = 2
    OVERLAP_TRESPASS = 3
    EXCESS = 4
    MISSED = 5


def state_rectangles(units: Units, shapes: Rectangles, claims: Claims) -> Rectangles:
    """Disjoint rectangles ordered by page and state; their `source` is the `State`."""
    nobody = np.iinfo(np.int32).max

    def states(cells: Cells) -> Rectangles:
        # A source is a unit and a side. A prediction without an owner lies on no unit, so its unit is never used.
        is_prediction, unit = (cells.source & 1).astype(bool), (cells.source >> 1).astype(np.int32)
        cell_unit = cells.depth(np.where(is_prediction, 0, unit + 1).astype(np.int64)) - 1
        predictions = cells.depth(is_prediction.astype(np.int64))
        lowest_owner = cells.paint(np.minimum, np.where(is_prediction, unit, nobody), nobody)
        highest_owner = cells.paint(np.maximum, np.where(is_prediction, unit, -1), -1)
        trespassed = (lowest_owner != cell_unit) | (highest_owner != cell_unit)
        on_unit = np.where(predictions == 0, State.MISSED, (predictions > 1) + 2 * trespassed)
        return cells.merged(np.where(cell_unit >= 0, on_unit, np.where(predictions > 0, State.EXCESS, -1)))

    sides = [
        replace(units.pieces, source=2 * units.unit[units.pieces.source]),
        replace(shapes, source=2 * claims.owner[shapes.source] + 1),
    ]
    return Rectangles.joined(map_cells(sides, states))
