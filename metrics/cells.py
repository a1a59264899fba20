"""Cuts pages into cells that each lie wholly inside or outside every rectangle, so that areas are exact.

A page is cut into slabs at every top and bottom edge, and each slab into cells at the left and right edges of the
rectangles that cross it. A strip is one rectangle's part of one slab: a range of consecutive cells.

    ┌─────────┐              ┌─────────┐          slab 0: cell 0          strips: A is cell 0,
    │ A   ┌───┼───┐          ├─────┬───┼───┐                                      A is cells 1 and 2,
    └─────┼───┘ B │    →     └─────┼───┴───┤      slab 1: cells 1, 2, 3           B is cells 2 and 3,
          └───────┘                └───────┘      slab 2: cell 4                  B is cell 4

What covers a cell comes from running sums and range updates over the strips. The (rectangle, cell) pairs are never
listed, since on a crowded page there are cubically many.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import (
    Floats,
    Ints,
    concat_columns,
    first_rows,
    is_run_start,
    rising_order,
    stable_order,
    sum_by,
)
from layout_report.metrics.batches import Outcome, cut_by_work, in_parallel
from layout_report.metrics.rectangles import Rectangles, stack_spans

Value = TypeVar("Value", bound=np.generic)

_RECTANGLES_A_BATCH = 8_000
_STRIPS_A_WINDOW = 60_000


@dataclass(frozen=True)
class _Grid:
    """The slabs and vertical edges of a batch of pages. Edge e is rectangle e's left; e + rectangles is its right."""

    side_sources: list[Ints]  # per side and rectangle
    source: Ints  # per rectangle, side after side
    first_slab: Ints
    end_slab: Ints
    slab_top: Floats
    slab_page: Ints
    edge_by_x: Ints
    sorted_x: Floats

    @classmethod
    def of(cls, sides: list[Rectangles]) -> "_Grid":
        source, page, corners = concat_columns([(side.source, side.page, side.corners) for side in sides])
        count = len(source)
        x, y, page = corners[::2].ravel(), corners[1::2].ravel(), np.tile(page, 2)
        by_y, _ = rising_order(y)
        by_y = by_y[stable_order(page[by_y])]
        starts = is_run_start(y[by_y], page[by_y])
        slab = np.empty(2 * count, np.int64)
        slab[by_y] = np.cumsum(starts) - 1
        opening = by_y[np.flatnonzero(starts)]
        by_x, sorted_x = rising_order(x)
        side_sources = [side.source for side in sides]
        return cls(side_sources, source, slab[:count], slab[count:], y[opening], page[opening], by_x, sorted_x)

    def windows(self) -> list[slice]:
        """Ranges of slabs with a bounded number of strips."""
        slabs = len(self.slab_top)
        change = np.bincount(self.first_slab, minlength=slabs) - np.bincount(self.end_slab, minlength=slabs)
        # Each window goes through every rectangle, so windows of one size would take their number squared.
        return cut_by_work(np.cumsum(change), max(_STRIPS_A_WINDOW, len(self.source) // 2))


class Cells:
    """The cells of consecutive slabs, in reading order. Cell i runs from the i-th edge to the next.

    Arrays "per rectangle" follow `source`. A cell that nothing covers has no meaningful area.
    """

    def __init__(self, grid: _Grid, slabs: slice) -> None:
        self._grid = grid
        self.source = grid.source
        self._first_slab = np.clip(grid.first_slab, slabs.start, slabs.stop)
        self._strips = np.clip(grid.end_slab, slabs.start, slabs.stop) - self._first_slab
        self._slab, self._left_edge = self._sorted_edges()
        width = np.diff(grid.sorted_x[self._left_edge], append=0)
        self.area: Floats = width * np.diff(grid.slab_top, append=0)[self._slab]

    def _sorted_edges(self) -> tuple[Ints, Ints]:
        """Each cell's slab, and its left edge's place in `sorted_x`: one integer, so that a plain sort does it."""
        edge_by_x = self._grid.edge_by_x
        bits = len(edge_by_x).bit_length()
        strips = np.tile(self._strips, 2)[edge_by_x]
        slab_shift = np.tile(self._first_slab, 2)[edge_by_x] - first_rows(strips)
        key_type = np.uint32 if bits <= 16 else np.uint64
        edge_key = (slab_shift << bits) + np.arange(len(edge_by_x))
        key = np.repeat(edge_key.astype(key_type), strips)
        # An edge's k-th strip is in its first slab + k, which is its `slab_shift` + the strip's row.
        key += np.arange(len(key), dtype=key.dtype) << bits
        key.sort()
        wide_key = key.astype(np.int64)
        return wide_key >> bits, wide_key & ((1 << bits) - 1)

    def __len__(self) -> int:
        return len(self.area)

    @cached_property
    def page(self) -> Ints:
        return self._grid.slab_page[self._slab]

    def sum_by_page(self, *columns: Floats) -> tuple[Ints, Floats]:
        """The pages that have cells here, and (columns, pages) sums."""
        starts = np.flatnonzero(is_run_start(self.page))
        return self.page[starts], np.array([np.add.reduceat(column, starts) for column in columns])

    def per_rectangle(self, *by_side: Ints | int) -> Ints:
        """A value for each rectangle. Each side gives one for all, or an array with one per source."""
        values = [
            np.full(len(source), value) if isinstance(value, int) else value[source]
            for value, source in zip(by_side, self._grid.side_sources, strict=True)
        ]
        return np.concatenate(values)

    def depth(self, weight: Ints) -> Ints:
        """For each cell, the sum of the weights of the rectangles that cover it."""
        step_at_edge = np.concatenate([weight, -weight])[self._grid.edge_by_x]
        return np.cumsum(step_at_edge[self._left_edge])

    def paint(self, combine: np.ufunc, value: NDArray[Value], blank: Any) -> NDArray[Value]:
        """For each cell, the minimum, maximum or bitwise or of the values of the rectangles that cover it.

        A strip is two overlapping blocks of 2**level cells. Blocks are then halved, level by level, down to cells.
        """
        levels, left_block, right_block = self._blocks
        strip_value = np.repeat(value, self._strips)
        table = np.full(levels * len(self), blank, value.dtype)
        table[left_block] = strip_value
        table[right_block] = combine(table[right_block], strip_value)
        blocks = table.reshape(levels, len(self))
        for level in range(levels - 1, 0, -1):
            whole, halves, half = blocks[level], blocks[level - 1], 1 << (level - 1)
            combine(halves, whole, out=halves)
            combine(halves[half:], whole[:-half], out=halves[half:])
        return table[: len(self)]

    def summing_under(self, cells: Ints) -> Callable[[Floats], Floats]:
        """A function that is given a value for each of `cells`, which rise, and gives each rectangle's sum of them."""
        cells_before = np.cumulative_sum(np.bincount(cells, minlength=len(self)), include_initial=True)
        first, end = (cells_before[edge] for edge in self._strip_cells)
        strips = np.flatnonzero(end > first)
        first, end, rectangle = first[strips], end[strips], np.repeat(np.arange(len(self.source)), self._strips)[strips]

        def sum_under(values: Floats) -> Floats:
            before = np.cumulative_sum(values, include_initial=True)
            return sum_by(rectangle, before[end] - before[first], len(self.source))

        return sum_under

    def as_rectangles(self, source: Ints) -> Rectangles:
        """The cells as few rectangles. `source` has each cell's shape, or -1 to leave it out."""
        x_number = np.cumsum(is_run_start(self._grid.sorted_x), dtype=np.int64)
        column = x_number[self._left_edge]
        cell = np.flatnonzero((source[:-1] >= 0) & (column[1:] > column[:-1]))
        starts = is_run_start(source[cell], self._slab[cell])
        starts[1:] |= column[cell[1:]] != column[cell[:-1] + 1]
        first, end = cell[starts], cell[np.roll(starts, -1)] + 1
        top, bottom = stack_spans(source[first], column[first], column[end], self._slab[first])
        x, y = self._grid.sorted_x, self._grid.slab_top
        left, right = x[self._left_edge[first[top]]], x[self._left_edge[end[top]]]
        corners = np.array([left, y[self._slab[first[top]]], right, y[self._slab[first[bottom]] + 1]])
        return Rectangles(source[first[top]], self.page[first[top]], corners)

    @cached_property
    def _strip_cells(self) -> tuple[Ints, Ints]:
        """Each strip's first cell and the cell after its last; strips are in the order of their rectangles."""
        strips = len(self) // 2
        shift = first_rows(self._strips) - self._first_slab
        edge_shift = np.concatenate([shift, shift + strips])[self._grid.edge_by_x]
        cell = np.empty(len(self), np.int64)
        cell[edge_shift[self._left_edge] + self._slab] = np.arange(len(self))
        return cell[:strips], cell[strips:]

    @cached_property
    def _blocks(self) -> tuple[int, Ints, Ints]:
        """The number of levels, and where each strip's two blocks are. No two strips start or end on one cell."""
        first, end = self._strip_cells
        length = end - first
        level = np.log2(np.arange(length.max() + 1).clip(1)).astype(np.int64)
        row = level * len(self)
        return int(level[-1]) + 1, first + row[length], end + (row - (1 << level))[length]


def map_cells(sides: list[Rectangles], reduce: Callable[[Cells], Outcome]) -> list[Outcome]:
    """Call `reduce` on all the cells that some sets of rectangles, the sides, make, a window at a time.

    Every rectangle must have area. A crowded page can span several windows, so outcomes must add up.
    """
    pages = max((int(side.page[-1]) + 1 for side in sides if len(side)), default=0)
    on_page = sum((np.bincount(side.page, minlength=pages) for side in sides), np.zeros(pages, np.int64))

    def windows(batch: slice) -> Iterator[Cells]:
        grid = _Grid.of([side.take(side.rows_of_pages(batch.start, batch.stop - 1)) for side in sides])
        return (Cells(grid, slabs) for slabs in grid.windows())

    def run(batch: slice) -> list[Outcome]:
        return [reduce(cells) for cells in windows(batch) if len(cells)]

    batches = in_parallel(run, cut_by_work(on_page, _RECTANGLES_A_BATCH))
    return [outcome for outcomes in batches for outcome in outcomes]
