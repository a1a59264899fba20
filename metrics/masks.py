"""Shapes as the pixels that pycocotools gives them, held so that the cost goes by their corners and not their size.

COCO rounds a ring's points to fifths of a pixel, walks each edge in such steps, and notes the row at which it passes
the middle of each column. Here an edge is cut straight into treads, the stretches of columns with one such row. A mask
is cut into slabs at the ends of its treads, so that all of a slab's columns have the same runs of pixels.

      ┌─────┐
    ┌─┘ ┌─┐ │      five treads and four slabs, of which the third has two runs
    │   └─┘ │
    └───────┘
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import (
    Floats,
    Ints,
    concat_columns,
    expand_ranges,
    first_rows,
    is_run_start,
    narrowed,
    number_distinct,
    sum_by,
)
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.metrics.model import Boxes, Outlines
from layout_report.metrics.polygons import in_box_order, next_point, of_boxes, outline_lengths, upright_rings
from layout_report.metrics.rectangles import unite_spans

_STEPS = 5  # to a pixel
_WORK_A_BATCH = 400_000
_RUNS_A_BATCH = 20_000
_PITCH = 1 << 20  # more than a page's side, so that `number * _PITCH + pixel` sorts by both


@dataclass(frozen=True)
class Masks:
    """Slabs are in the order of their masks and from the left; runs in the order of their slabs and from the top."""

    area: Floats  # per mask
    extent: Floats  # (4, masks): the box around its pixels
    slabs: Ints  # per mask
    left: Ints  # per slab, as `mask * _PITCH + column`, as is the next
    right: Ints
    runs: Ints
    top: Ints  # per run
    bottom: Ints

    def shared(self, rows: Ints, other: "Masks", other_rows: Ints) -> Floats:
        """The pixels that each of some pairs of masks has in common."""
        first = self._first_slab
        runs = self._first_run[first[rows + 1]] - self._first_run[first[rows]]
        batches = cut_by_work(runs + other.slabs[other_rows], _RUNS_A_BATCH)
        return np.concatenate([np.zeros(0), *(self._shared(rows[at], other, other_rows[at]) for at in batches)])

    def _shared(self, rows: Ints, other: "Masks", other_rows: Ints) -> Floats:
        pair, slab = expand_ranges(self._first_slab[rows], self.slabs[rows])
        shift = ((other_rows - rows) * _PITCH)[pair]
        left, right = self.left[slab] + shift, self.right[slab] + shift
        low, high = other._first_slab[[other_rows.min(), other_rows.max() + 1]]
        first = np.searchsorted(other.right[low:high], left, "right")
        own, facing = expand_ranges(first + low, np.searchsorted(other.left[low:high], right) - first)
        width = np.minimum(right[own], other.right[facing]) - np.maximum(left[own], other.left[facing])
        slab = slab[own]
        meeting, run = expand_ranges(self._first_run[slab], self.runs[slab])
        height = other._pixels_between(facing[meeting], self.top[run], self.bottom[run])
        return sum_by(pair[own[meeting]], width[meeting] * height, len(rows))

    def _pixels_between(self, slab: Ints, top: Ints, bottom: Ints) -> Ints:
        """In one column of each slab."""
        run = self._first_run[slab]
        pixels: Ints = np.maximum(np.minimum(bottom, self.bottom[run]) - np.maximum(top, self.top[run]), 0)
        if len(several := np.flatnonzero(self.runs[slab] > 1)):
            start = slab[several] * _PITCH
            pixels[several] = self._pixels_before(start + bottom[several]) - self._pixels_before(start + top[several])
        return pixels

    def _pixels_before(self, place: Ints) -> Ints:
        start, before = self._runs_end_to_end
        run = np.maximum(np.searchsorted(start, place) - 1, 0)
        pixels: Ints = before[run] + np.clip(place - start[run], 0, self.bottom[run] - self.top[run])
        return pixels

    @cached_property
    def _runs_end_to_end(self) -> tuple[Ints, Ints]:
        return np.repeat(np.arange(len(self.runs)) * _PITCH, self.runs) + self.top, first_rows(self.bottom - self.top)

    @cached_property
    def _first_slab(self) -> Ints:
        return first_rows(np.append(self.slabs, 0))

    @cached_property
    def _first_run(self) -> Ints:
        return first_rows(np.append(self.runs, 0))


def masks_of(boxes: Boxes, page_size: Floats) -> Masks:
    """A box without an outline is its own ring. What lies off the page is in no mask."""
    outlines = in_box_order(boxes.outlines, len(boxes))
    size = np.ceil(page_size).clip(max=_PITCH - 1).astype(np.int64).take(boxes.page, axis=1)
    # Treads are about as many as the lesser of the two lengths, and cross at most the columns that the outline does.
    across, down = outline_lengths(outlines, size.astype(np.float64))
    work = (4 + np.minimum(across, down) + across / 32).astype(np.int64)
    rings = of_boxes(outlines)

    def draw(batch: slice) -> tuple[NDArray[Any], ...]:
        return _draw(rings(batch), boxes.corners[:, batch], size[:, batch], batch.start)

    parts = in_parallel(draw, cut_by_work(work, _WORK_A_BATCH) or [slice(0, 0)])
    return Masks(*in_parallel(partial(np.concatenate, axis=-1), list(zip(*parts, strict=True))))


def _draw(outlines: Outlines, corners: Floats, size: Ints, first_mask: int) -> tuple[NDArray[Any], ...]:
    """The fields of `Masks`."""
    count = size.shape[1]
    block_mask, blocks, outlines = upright_rings(outlines)
    is_bare = np.bincount(np.append(block_mask, outlines.box), minlength=count) == 0
    block_mask, blocks = np.append(block_mask, np.flatnonzero(is_bare)), np.hstack([blocks, corners[:, is_bare]])
    limit = size.take(block_mask, axis=1)
    block_left, block_top, block_right, block_bottom = _pixel(_in_steps(blocks), np.vstack([limit, limit]))
    ring, tread_left, tread_right, row = _treads(outlines, size)

    start = np.append(block_mask, outlines.box[ring]) * _PITCH
    ends = np.concatenate([block_left, tread_left, block_right, tread_right]) + np.tile(start, 2)
    cut, example = number_distinct(ends)
    first, end = cut.reshape(2, -1)
    spanned, blocks_count = end - first, len(block_mask)

    block, block_slab = expand_ranges(first[:blocks_count], spanned[:blocks_count])
    tread, tread_slab = expand_ranges(first[blocks_count:], spanned[blocks_count:])
    # Within one ring and slab, successive treads enclose a run.
    rings = max(len(outlines), 1)
    crossing = np.sort((tread_slab * rings + ring[tread]) * _PITCH + row[tread])
    slab = np.append(block_slab, crossing[::2] // (rings * _PITCH))
    row = crossing & (_PITCH - 1)
    top, bottom = np.append(block_top[block], row[::2]), np.append(block_bottom[block], row[1::2])
    real = np.flatnonzero(bottom > top)
    slab, top, bottom = unite_spans(slab[real], top[real], bottom[real])

    first_run = np.flatnonzero(is_run_start(slab))
    left, right = ends[example[slab[first_run]]], ends[example[slab[first_run] + 1]]
    mask = left // _PITCH
    area = sum_by(mask, (right - left) * np.add.reduceat(bottom - top, first_run), count)
    extent, first_slab = np.zeros((4, count)), np.flatnonzero(is_run_start(mask))
    extent[:, mask[first_slab]] = (
        left[first_slab] % _PITCH,
        np.minimum.reduceat(top, first_run[first_slab]),
        np.maximum.reduceat(right, first_slab) % _PITCH,
        np.maximum.reduceat(bottom, first_run[first_slab]),
    )
    slabs, runs, shift = np.bincount(mask, minlength=count), np.diff(first_run, append=len(slab)), first_mask * _PITCH
    return area, extent, slabs, left + shift, right + shift, *map(narrowed, (runs, top, bottom))


def _in_steps(coordinate: Floats) -> Ints:
    return (_STEPS * coordinate + 0.5).astype(np.int64)


def _pixel(step: Ints, limit: Ints) -> Ints:
    """The first pixel whose middle lies beyond a step."""
    return np.minimum(np.maximum((step + _STEPS // 2) // _STEPS, 0), limit)


def _treads(outlines: Outlines, size: Ints) -> list[Ints]:
    """Each tread's ring, first column, end column and row."""
    ring = np.repeat(np.arange(len(outlines)), outlines.length)
    width, height = size.take(outlines.box[ring], axis=1)
    (x, y), following = _in_steps(outlines.points), next_point(outlines)
    column = _pixel(x, width)
    start = np.flatnonzero(column != column[following])
    end = following[start]
    is_steep = np.abs(x[end] - x[start]) < np.abs(y[end] - y[start])
    # An edge is walked along its longer axis, upwards in that coordinate.
    is_backwards = np.where(is_steep, y[start] > y[end], x[start] > x[end])
    start, end = np.where(is_backwards, end, start), np.where(is_backwards, start, end)
    parts = []
    for cut, edges in ((_shallow_treads, np.flatnonzero(~is_steep)), (_steep_treads, np.flatnonzero(is_steep))):
        a, b = start[edges], end[edges]
        first, last = np.minimum(column[a], column[b]), np.maximum(column[a], column[b]) - 1
        edge, *treads = cut(x[a], y[a], x[b] - x[a], y[b] - y[a], first, last, height[a])
        parts.append((ring[a][edge], *treads))
    return concat_columns(parts)


def _shallow_treads(x: Ints, y: Ints, run: Ints, rise: Ints, first: Ints, last: Ints, height: Ints) -> tuple[Ints, ...]:
    """A tread for each row. Where it starts is estimated, and then settled by COCO's own arithmetic."""
    slope = rise / run
    lead = _STEPS // 2 + (rise < 0) - x  # of the two steps about a column's middle, the higher one counts

    def row_at(column: Ints, edge: Ints | slice) -> Ints:
        step = y[edge] + slope[edge] * (_STEPS * column + lead[edge]) + 0.5
        return _pixel(step.astype(np.int64), height[edge])

    first_row = row_at(first, slice(None))
    edge, place = expand_ranges(np.zeros_like(x), np.abs(row_at(last, slice(None)) - first_row) + 1)
    direction = np.sign(rise)[edge]
    row, left, right = first_row[edge] + place * direction, first[edge], last[edge] + 1
    later = np.flatnonzero(place)
    own, direction = edge[later], direction[later]
    threshold = _STEPS * (row[later] - direction / 2)
    near = np.rint(((threshold - y[own]) / slope[own] - lead[own]) / _STEPS).astype(np.int64)
    left[later] = right[later - 1] = near + ((row_at(near, own) - row[later]) * direction < 0)
    return edge, left, right, row


def _steep_treads(x: Ints, y: Ints, run: Ints, rise: Ints, first: Ints, last: Ints, height: Ints) -> tuple[Ints, ...]:
    """A tread for each column, in the row of the last step before its middle."""
    edge, column = expand_ranges(first, last + 1 - first)
    x, slope, middle = x[edge], (run / rise)[edge], _STEPS * (column + 0.5)
    near = np.rint((middle - x) / slope)
    is_past = (np.trunc(x + slope * near + 0.5) > middle) == (slope > 0)
    return edge, column, column + 1, _pixel(y[edge] + near.astype(np.int64) - is_past, height[edge])
