"""Finds what stands side by side, so that reading across would run the lines of one into the other's."""

from collections.abc import Callable

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group, is_run_start
from layout_report.metrics.content.cores import inset_for
from layout_report.metrics.content.extents import in_one_column
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles


def row_beside(
    group: Ints,
    extent: Floats,
    margin: Floats,
    unit: Ints,
    is_asked: Bools,
    may_share: Callable[[Ints, Ints], Bools] | None = None,
) -> Ints:
    """For each row that is asked about, the row beside it for the longest stretch, or -1.

    That is a row of the same group (which is sorted) and of another unit, which is in another column and reaches the
    height of this one's core. Pairs of rows that `may_share` a line are passed over.
    """
    beside = np.full(len(group), -1)
    if not is_asked.any():
        return beside
    rows, top, bottom = np.arange(len(group)), extent[1], extent[3]
    inset = inset_for(bottom - top, margin)
    # With each group as a page, and everything equally wide, what overlaps is what shares a height.
    page = np.cumsum(is_run_start(group), dtype=np.int64)
    left, right = np.zeros(len(group)), np.ones(len(group))
    bands = Rectangles(rows, page, np.array([left, top, right, bottom]))
    core_bands = Rectangles(rows, page, np.array([left, top + inset, right, bottom - inset]))

    def record(pairs: Overlaps) -> None:
        apart = np.flatnonzero(unit[pairs.first] != unit[pairs.second])
        apart = apart[~in_one_column(extent.take(pairs.first[apart], 1), extent.take(pairs.second[apart], 1))]
        if may_share and len(apart):
            apart = apart[~may_share(pairs.first[apart], pairs.second[apart])]
        # Pairs come in no particular order, and a tie must not depend on it.
        apart = apart[np.argsort(pairs.second[apart])]
        longest = apart[best_in_group(pairs.first[apart], pairs.area[apart])]
        beside[pairs.first[longest]] = pairs.second[longest]

    map_overlaps(core_bands.of_sources(is_asked), bands, record)
    return beside
