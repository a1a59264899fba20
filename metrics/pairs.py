"""Finds the pairs of rectangles that overlap, without trying every pair on a page.

Two rectangles share a stretch of y only if one's top lies within the other's height. With the pages laid end to end
and each side sorted by its tops, those candidates are ranges that a binary search finds.

    ┌───┐
    │ A │ ┌───┐          B's top lies within A's height: a candidate, which is then tried in x
    └───┘ │ B │ ┌───┐    C's top lies within B's height, but not within A's
          └───┘ └─C─┘

Where very many rectangles stand side by side, as a jagged polygon's do, each page is first cut into upright lanes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, concat_columns, expand_ranges, rising_order
from layout_report.metrics.batches import Outcome, cut_by_work, in_parallel
from layout_report.metrics.rectangles import Rectangles

# A batch has at most this many pairs even if everything on its pages overlaps, and at most 10,000 rectangles.
_PAIRS_A_BATCH = 2_000_000
_WORK_A_RECTANGLE = 200
_MOST_CANDIDATES_A_RECTANGLE = 16  # without lanes
_MOST_LANES = 4096
# Such pairs are kept in tables, which for a pile of boxes grow as its square. This many take up to 2 GB.
MOST_NESTED_PAIRS = 10_000_000


@dataclass(frozen=True)
class Overlaps:
    """A row per pair of rectangles with area in common, in no particular order."""

    first: Ints  # the two rectangles' sources
    second: Ints
    area: Floats


def map_overlaps(first: Rectangles, second: Rectangles, reduce: Callable[[Overlaps], Outcome]) -> list[Outcome]:
    """Call `reduce` on each of at least one batch of overlaps. All the pairs of a source in `first` come together."""
    if not len(first):
        return [reduce(_overlaps(first, first))]
    others_on_page = np.bincount(second.page, minlength=first.page[-1] + 1)[first.page]

    def run(batch: slice) -> Outcome:
        some = first.take(batch)
        others = second.take(second.rows_of_pages(some.page[0], some.page[-1]))
        # A crowded page takes many batches, and each need only sort what is near it.
        return reduce(_overlaps(some, _near(others, some) if some.page[0] == some.page[-1] else others))

    return in_parallel(run, cut_by_work(others_on_page + _WORK_A_RECTANGLE, _PAIRS_A_BATCH, together=first.source))


def overlapping_pairs(
    first: Rectangles, second: Rectangles, keep: Callable[[Overlaps], Overlaps] = lambda overlaps: overlaps
) -> Overlaps:
    """Every overlap that `keep` returns from its batch."""
    parts = map_overlaps(first, second, keep)
    return Overlaps(*concat_columns([(part.first, part.second, part.area) for part in parts]))


def overstacked_page(first: Rectangles, second: Rectangles) -> int | None:
    """A page with over `MOST_NESTED_PAIRS` pairs of which one lies mostly in the other, or None."""
    pages = max(first.page.max(initial=0), second.page.max(initial=0)) + 1
    possible = np.bincount(first.page, minlength=pages) * np.bincount(second.page, minlength=pages)
    for page in np.flatnonzero(possible > MOST_NESTED_PAIRS).tolist():
        if _nested_pairs(*(side.take(side.rows_of_pages(page, page)) for side in (first, second))) > MOST_NESTED_PAIRS:
            return int(page)
    return None


def _nested_pairs(first: Rectangles, second: Rectangles) -> int:
    area, other_area = first.area, second.area

    def count(pairs: Overlaps) -> int:
        return int(np.count_nonzero(2 * pairs.area >= np.minimum(area[pairs.first], other_area[pairs.second])))

    return sum(map_overlaps(first.numbered(), second.numbered(), count))


def _near(rectangles: Rectangles, others: Rectangles) -> Rectangles:
    (left, top, right, bottom), low, high = rectangles.corners, others.corners.min(axis=1), others.corners.max(axis=1)
    return rectangles.take(np.flatnonzero((right > low[0]) & (bottom > low[1]) & (left < high[2]) & (top < high[3])))


def _overlaps(first: Rectangles, second: Rectangles) -> Overlaps:
    below_a, below_b = _sharing_height(first, second)
    most = max(_MOST_CANDIDATES_A_RECTANGLE * (len(first) + len(second)), _PAIRS_A_BATCH // 4)
    is_crowded = below_a.length.sum() + below_b.length.sum() > most
    a, b = _sharing_lane(first, second) if is_crowded else _listed(below_a, below_b)
    (a_left, a_top, a_right, a_bottom), (b_left, b_top, b_right, b_bottom) = first.corners, second.corners
    width = np.minimum(a_right[a], b_right[b]) - np.maximum(a_left[a], b_left[b])
    wide = np.flatnonzero(width > 0)
    a, b = a[wide], b[wide]
    area = width[wide] * (np.minimum(a_bottom[a], b_bottom[b]) - np.maximum(a_top[a], b_top[b]))
    real = np.flatnonzero(area > 0)
    return Overlaps(first.source[a[real]], second.source[b[real]], area[real])


class _Below(NamedTuple):
    """For each of one side's rectangles, the range of the other side's whose tops lie within its height."""

    order: Ints  # this side's rows by their tops, which the other two and the other side's ranges follow
    start: Ints
    length: Ints


def _sharing_height(first: Rectangles, second: Rectangles) -> tuple[_Below, _Below]:
    """Rounding here can add a candidate, but never loses or repeats one."""
    pitch = 4 * max(np.abs(side.corners[1::2]).max(initial=1) for side in (first, second))
    (a_order, a_top, a_bottom), (b_order, b_top, b_bottom) = (_end_to_end(side, pitch) for side in (first, second))
    start = _count_up_to(b_top, a_top)
    below_a = _Below(a_order, start, _count_up_to(b_top, a_bottom) - start)
    start = np.cumsum(np.bincount(start, minlength=len(b_top) + 1)[:-1])  # past those that have it as a candidate
    return below_a, _Below(b_order, start, _count_up_to(a_top, b_bottom) - start)


def _count_up_to(rising: Floats, limits: Floats) -> Ints:
    """`searchsorted` from the right, or by rounding one more. `interp` searches from its last find, which is near."""
    if not len(rising):
        return np.zeros(len(limits), np.int64)
    count: Floats = np.interp(limits, rising, np.arange(1.0, len(rising) + 1), left=0)
    return count.astype(np.int64)


def _listed(a: _Below, b: _Below) -> tuple[Ints, Ints]:
    """The candidates, as rows of the two sides."""
    (higher_a, lower_b), (higher_b, lower_a) = expand_ranges(a.start, a.length), expand_ranges(b.start, b.length)
    return a.order[np.concatenate([higher_a, lower_a])], b.order[np.concatenate([lower_b, higher_b])]


def _sharing_lane(first: Rectangles, second: Rectangles) -> tuple[Ints, Ints]:
    """Candidates, with each lane as a page. Lanes are twice the mean width, so most rectangles are in one or two."""
    left, right = np.hstack([first.corners[::2], second.corners[::2]])
    origin, reach = left.min(), right.max() - left.min()
    width = max(2 * float(np.mean(right - left)), reach / _MOST_LANES) or 1
    sides, is_first_lane = [], []
    for side in (first, second):
        start, end = ((side.corners[::2] - origin) / width).astype(np.int64)
        row, lane = expand_ranges(start, end - start + 1)
        page = (side.page[row] - first.page[0]) * (_MOST_LANES + 1) + lane
        sides.append(Rectangles(row, page, side.corners.take(row, axis=1)))
        is_first_lane.append(lane == start[row])
    a, b = _listed(*_sharing_height(*sides))
    # A pair that shares several lanes counts in the first of them.
    once = np.flatnonzero(is_first_lane[0][a] | is_first_lane[1][b])
    return sides[0].source[a[once]], sides[1].source[b[once]]


def _end_to_end(rectangles: Rectangles, pitch: float) -> tuple[Ints, Floats, Floats]:
    """Away from 0, where two tops could be too close to interpolate between."""
    top, bottom = rectangles.corners[1::2] + (rectangles.page + 1) * pitch
    order, top = rising_order(top)
    return order, top, bottom[order]
