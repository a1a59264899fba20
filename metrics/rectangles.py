"""Upright rectangles: the one form in which boxes, polygons and masks enter the geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    concat_columns,
    expand_ranges,
    is_run_start,
    number_distinct,
    row_numbers,
    stable_order,
)
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.metrics.model import Boxes

_RECTANGLES_A_BATCH = 20_000


@dataclass(frozen=True)
class Rectangles:
    """Ordered by page. Rectangles of one source are adjacent and do not overlap each other."""

    source: Ints  # the number of the shape that each is a part of, such as a box's row
    page: Ints
    corners: Floats  # (4, rectangles): left, top, right, bottom

    @classmethod
    def of_boxes(cls, boxes: Boxes) -> Self:
        return cls(row_numbers(len(boxes)), boxes.page, boxes.corners)

    @classmethod
    def joined(cls, parts: Sequence["Rectangles"]) -> Self:
        """All the parts' rectangles, ordered by page and source."""
        nothing = (*np.zeros((2, 0), np.int64), np.zeros((4, 0)))
        source, page, corners = concat_columns([nothing, *((part.source, part.page, part.corners) for part in parts)])
        return cls(source, page, corners).take(stable_order(page * (source.max(initial=0) + 1) + source))

    def __len__(self) -> int:
        return len(self.page)

    @property
    def area(self) -> Floats:
        left, top, right, bottom = self.corners
        area: Floats = (right - left) * (bottom - top)
        return area

    def take(self, rows: Ints | slice) -> Self:
        corners = self.corners[:, rows] if isinstance(rows, slice) else self.corners.take(rows, axis=1)
        return type(self)(self.source[rows], self.page[rows], corners)

    def numbered(self) -> Self:
        """Each rectangle as a shape of its own, whose number is its row."""
        return replace(self, source=row_numbers(len(self)))

    def of_sources(self, is_wanted: Bools) -> Self:
        return self if is_wanted.all() else self.take(np.flatnonzero(is_wanted[self.source]))

    def rows_of_pages(self, first: int, last: int) -> slice:
        return slice(*np.searchsorted(self.page, [first, last + 1]).tolist())

    def snapped_outwards(self) -> Self:
        corners = np.empty_like(self.corners)
        np.floor(self.corners[:2], out=corners[:2])
        np.ceil(self.corners[2:], out=corners[2:])
        return replace(self, corners=corners)

    def clipped(self, page_size: Floats) -> Self:
        """What lies on the page, without the rectangles that this leaves empty."""
        left, top, right, bottom = self.corners
        is_plain = (left >= 0) & (top >= 0) & (right > left) & (bottom > top)
        is_plain &= (right <= page_size[0][self.page]) & (bottom <= page_size[1][self.page])
        if is_plain.all():
            return self  # the usual case, in which no copy need be kept
        rows, corners = np.flatnonzero(~is_plain), self.corners.copy()
        cut = corners[:, rows] = corners[:, rows].clip(0, np.tile(page_size[:, self.page[rows]], (2, 1)))
        is_plain[rows] = (cut[2:] > cut[:2]).all(axis=0)
        clipped = replace(self, corners=corners)
        return clipped if is_plain.all() else clipped.take(np.flatnonzero(is_plain))


def stack_spans(source: Ints, left: Ints, right: Ints, row: Ints) -> tuple[Ints, Ints]:
    """Find the runs of equal spans on consecutive rows, as (top span, bottom span) of each.

    The spans of one source must come in the order of their rows.
    """
    order = stable_order(source * (left.max(initial=0) + 1) + left)
    starts = is_run_start(source[order], left[order], right[order], row[order] - np.arange(len(order)))
    return order[starts], order[np.roll(starts, -1)]


def unite_spans(line: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
    """Merge the spans of one line that touch or overlap, and sort them."""
    bits = int(end.max(initial=0)).bit_length()
    # Starts and ends sort apart: a stretch is uncovered wherever the next start comes after as many ends.
    opening, closing = np.sort((line << bits) + start), np.sort((line << bits) + end)
    is_apart = opening[1:] > closing[:-1]
    if not is_apart.all():
        opening, closing = opening[np.append(True, is_apart)], closing[np.append(is_apart, True)]
    return opening >> bits, opening & ((1 << bits) - 1), closing & ((1 << bits) - 1)


def in_longest_rows(shapes: Rectangles) -> Rectangles:
    """Each source's area, cut into rows that are as long as can be. Its rectangles may overlap.

    Sides that lie against each other cancel first, so the work goes by the length of the outline and not by the area.
    """
    batches = cut_by_work(np.ones(len(shapes), np.int64), _RECTANGLES_A_BATCH, together=shapes.source)
    return Rectangles.joined(in_parallel(lambda batch: _in_longest_rows(shapes.take(batch)), batches))


def _in_longest_rows(shapes: Rectangles) -> Rectangles:
    (x, column), (y, y_rank) = (np.unique(shapes.corners[axis::2].ravel(), return_inverse=True) for axis in (0, 1))
    shape = np.cumsum(is_run_start(shapes.source), dtype=np.int64)
    slab, opening = number_distinct(np.tile(shape, 2) * len(y) + y_rank)
    slabs, slab_top, slab_shape = len(opening), y[y_rank[opening]], opening % len(shapes)
    # Going down one x, a left side adds 1 to the depth from its top to its bottom, and a right side takes 1 off.
    corner = (column.reshape(2, 1, -1) * slabs + slab.reshape(1, 2, -1)).ravel()
    order = stable_order(corner)
    step = np.cumsum(np.repeat([1, -1, -1, 1], len(shapes))[order])
    corner = corner[order]
    sides = np.flatnonzero((step[:-1] != 0) & (corner[1:] > corner[:-1]))
    side, slab = expand_ranges(corner[sides] % slabs, corner[sides + 1] - corner[sides])
    order = stable_order(slab)
    side, slab = sides[side[order]], slab[order]
    is_inside = np.cumsum(step[side]) > 0
    turns = np.flatnonzero(is_inside != np.roll(is_inside, 1))
    slab, (left, right) = slab[turns[::2]], (corner[side[turns]] // slabs).reshape(-1, 2).T
    top, bottom = stack_spans(shape[slab_shape[slab]], left, right, slab)
    rows = slab_shape[slab[top]]
    corners = np.array([x[left[top]], slab_top[slab[top]], x[right[top]], slab_top[slab[bottom] + 1]])
    return Rectangles(shapes.source[rows], shapes.page[rows], corners)
