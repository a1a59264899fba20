"""How COTe changes when predictions are added or removed, from the edited places alone.

Since Overlap is the predictions' area on units less the covered area,

    COTe × S = 2 × covered − Σ (each prediction's area on units + its trespass).

The sum is a price per prediction. Only the covered area depends on the others, and only where they touch an edit.
"""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, members_of, number_distinct, stable_order, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.units import Units

# Three counters in one running sum.
_AFTER, _BEFORE, _UNIT = 1, 1 << 24, 1 << 48


@dataclass(frozen=True)
class Stock:
    """Boxes that can be put on their pages or taken off."""

    shapes: Rectangles  # clipped, and ordered by source
    price: Floats  # per box: its area on units + its trespass

    @classmethod
    def of(cls, units: Units, shapes: Rectangles, boxes: int) -> "Stock":
        return cls(shapes, units.claims(shapes, boxes).price)


@dataclass(frozen=True)
class Edits:
    """A row per box that a scenario adds or removes."""

    stock: Stock
    scenario: Ints
    box: Ints
    sign: int  # 1 adds and -1 removes


def net_area_changes(units: Units, present: Rectangles, edits: list[Edits]) -> tuple[Ints, Ints, Floats]:
    """The (scenario, page, change in COTe × S) for each page that a scenario edits. Scenarios are independent."""
    pages = len(units.area)
    edited, scenario, sign, price = _edited_rectangles(edits)
    scene, first = number_distinct(scenario * pages + edited.page)
    by_page = _ordered(replace(edited, source=np.arange(len(edited))))
    sides = [
        _ordered(Rectangles(sign * _AFTER, scene, edited.corners)),
        _touching(by_page, scene, present, _BEFORE + _AFTER),
        _touching(by_page, scene, units.pieces, _UNIT),
    ]
    change = -sum_by(scene, sign * price, len(first))
    for scenes, (covered,) in map_cells(sides, _newly_covered):
        change[scenes] += 2 * covered
    return scenario[first], edited.page[first], change


def _edited_rectangles(edits: list[Edits]) -> tuple[Rectangles, Ints, Ints, Floats]:
    """The rectangles of the edited boxes, in no order, with each one's scenario, sign and share of the price."""
    columns = []
    for edit in edits:
        shapes = edit.stock.shapes
        parts = np.bincount(shapes.source, minlength=len(edit.stock.price))
        which, row = members_of(parts, edit.box)
        box = edit.box[which]
        price = edit.stock.price[box] / parts[box]
        sign = np.full(len(row), edit.sign)
        columns.append((shapes.page[row], shapes.corners.take(row, axis=1), edit.scenario[which], sign, price))
    page, corners, scenario, sign, price = (np.concatenate(column, axis=-1) for column in zip(*columns, strict=True))
    return Rectangles(page, page, corners), scenario, sign, price


def _touching(edited: Rectangles, scene: Ints, others: Rectangles, weight: int) -> Rectangles:
    """A copy of each of `others` in every scene where it touches an edit."""

    def distinct(pairs: Overlaps) -> Ints:
        return _sorted_distinct(scene[pairs.first] * len(others) + pairs.second)

    keys = map_overlaps(edited, replace(others, source=np.arange(len(others))), distinct)
    in_scene, row = np.divmod(_sorted_distinct(np.concatenate(keys)), max(len(others), 1))
    return Rectangles(np.full(len(row), weight), in_scene, others.corners.take(row, axis=1))


def _sorted_distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _ordered(rectangles: Rectangles) -> Rectangles:
    return rectangles.take(stable_order(rectangles.page))


def _newly_covered(cells: Cells) -> tuple[Ints, Floats]:
    depth = cells.depth(cells.source)
    before, after = depth & (_UNIT - _BEFORE) != 0, depth & (_BEFORE - _AFTER) != 0
    return cells.sum_by_page(cells.area * (depth >= _UNIT) * (after.astype(np.int8) - before))
