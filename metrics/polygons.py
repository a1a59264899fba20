"""Turns polygons into disjoint rectangles: their pixel rows, merged where they are equal.

A pixel belongs to a ring if its centre does, by the even-odd rule, and to a shape if it belongs to any of its rings.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, expand_ranges, is_run_start, stable_order, sum_by
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.metrics.model import Boxes, Outlines
from layout_report.metrics.rectangles import Rectangles, stack_spans

_CROSSINGS_A_BATCH = 100_000


def shapes_of(boxes: Boxes, page_size: Floats) -> Rectangles:
    """Each box's shape, not yet clipped. An upright rectangle, or a polygon too thin for any pixel, is its box."""
    whole = Rectangles.of_boxes(boxes)
    if not len(boxes.outlines):
        return whole
    shaped = np.flatnonzero(_differs_from_box(boxes.outlines, whole))
    rings_height = np.bincount(boxes.outlines.box, minlength=len(boxes)) + whole.corners[3] - whole.corners[1]
    outlines = boxes.outlines.take(shaped)
    point_start = np.append(outlines.start, outlines.points.shape[1])

    def fill(batch: slice) -> Rectangles:
        first, end = np.searchsorted(outlines.box, [batch.start, batch.stop])
        points = outlines.points[:, point_start[first] : point_start[end]]
        part = Outlines(outlines.box[first:end] - batch.start, outlines.length[first:end], points)
        box, corners = _fill(part, page_size[:, boxes.page[shaped[batch]]])
        return Rectangles(shaped[batch][box], boxes.page[shaped[batch][box]], corners)

    parts = in_parallel(fill, cut_by_work(2 * rings_height[shaped].astype(np.int64), _CROSSINGS_A_BATCH))
    filled = np.zeros(len(boxes), bool)
    for part in parts:
        filled[part.source] = True
    return Rectangles.joined([whole.of_sources(~filled), *parts])


def _next_point(outlines: Outlines) -> Ints:
    following = np.arange(1, outlines.points.shape[1] + 1)
    following[outlines.start + outlines.length - 1] = outlines.start
    return following


def _differs_from_box(outlines: Outlines, whole: Rectangles) -> Bools:
    """A single ring with its box's own area can only be that box."""
    point_box = np.repeat(outlines.box, outlines.length)
    x, y = outlines.points - whole.corners[:2].take(point_box, axis=1)
    following = _next_point(outlines)
    ring_area = np.abs(sum_by(point_box, x * y[following] - x[following] * y, len(whole))) / 2
    rings = np.bincount(outlines.box, minlength=len(whole))
    differs: Bools = (rings > 1) | ((rings == 1) & ~np.isclose(ring_area, whole.area, rtol=1e-9, atol=0))
    return differs


def _fill(outlines: Outlines, page_size: Floats) -> tuple[Ints, Floats]:
    """The (box, corners) of the rectangles that make up the outlines. `page_size` has a column per box."""
    box, row, left, right = _ring_spans(outlines, np.ceil(page_size))
    if not is_run_start(outlines.box).all():
        box, row, left, right = _unite_spans(box, row, left, right)
    top, bottom = stack_spans(box, left, right, row)
    return box[top], np.array([left[top], row[top], right[top], row[bottom] + 1], dtype=np.float64)


def _ring_spans(outlines: Outlines, page_size: Floats) -> tuple[Ints, Ints, Ints, Ints]:
    """The (box, row, left, right) of the stretches between a ring's successive crossings of a pixel row."""
    ring = np.repeat(np.arange(len(outlines)), outlines.length)
    width, height = page_size.take(outlines.box[ring], axis=1)
    x, y = outlines.points
    following = _next_point(outlines)
    point_row = np.clip(np.ceil(y - 0.5), 0, height).astype(np.int64)
    edge, row = expand_ranges(np.minimum(point_row, point_row[following]), np.abs(point_row - point_row[following]))
    run, rise = x[following] - x, y[following] - y
    crossing = x[edge] + (row + 0.5 - y[edge]) * run[edge] / rise[edge]
    column = np.clip(np.ceil(crossing - 0.5), 0, width[edge]).astype(np.int64)

    rows, columns = int(height.max()) + 1, int(width.max()) + 1
    key = np.sort((ring[edge] * rows + row) * columns + column)
    line, left = np.divmod(key[::2], columns)
    right = key[1::2] - line * columns
    wide = np.flatnonzero(right > left)
    span_ring, span_row = np.divmod(line[wide], rows)
    return outlines.box[span_ring], span_row, left[wide], right[wide]


def _unite_spans(box: Ints, row: Ints, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Merge the spans of one box and row that touch or overlap."""
    line_start = (box * (row.max(initial=0) + 1) + row) * (right.max(initial=0) + 1)
    order = stable_order(line_start + left)
    box, row, left, line_start = box[order], row[order], left[order], line_start[order]
    reach = np.maximum.accumulate(line_start + right[order])
    starts = np.ones(len(box), bool)
    starts[1:] = (line_start + left)[1:] > reach[:-1]
    return box[starts], row[starts], left[starts], (reach - line_start)[np.roll(starts, -1)]
