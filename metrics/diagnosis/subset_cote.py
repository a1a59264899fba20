"""Each page's COTe for many subsets of the predictions, from one pass over the cells. A subset is one bit."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, is_run_start, number_distinct, ratio, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.diagnosis.cote_change import Stock
from layout_report.metrics.units import Units


def cote_of_subsets(units: Units, stock: Stock, page: Ints, subsets: list[Bools]) -> Floats:
    """(subsets, pages). `page` and each of at most 30 subsets have an entry per box of the stock."""
    member_of = sum((subset.astype(np.int64) << bit for bit, subset in enumerate(subsets)), np.zeros_like(page))
    shapes = replace(stock.shapes, source=member_of[stock.shapes.source])
    on_unit = 1 << len(subsets)
    pieces = replace(units.pieces, source=np.full(len(units.pieces), on_unit))

    def covered_by_page(cells: Cells) -> tuple[Ints, Floats]:
        bits = cells.paint(np.bitwise_or, cells.source.astype(np.int32), 0)
        cell = np.flatnonzero(bits > on_unit)
        part, first = number_distinct((cells.page[cell] - cells.page[0]) << len(subsets) + 1 | bits[cell])
        area = (bits[cell[first]] >> np.arange(len(subsets))[:, None] & 1) * sum_by(part, cells.area[cell], len(first))
        part_page = cells.page[cell[first]]
        starts = np.flatnonzero(is_run_start(part_page))
        return part_page[starts], np.add.reduceat(area, starts, axis=1)

    covered = np.zeros((len(subsets), len(units.area)))
    for pages, area in map_cells([pieces, shapes], covered_by_page):
        covered[:, pages] += area
    price = np.array([sum_by(page, stock.price * subset, len(units.area)) for subset in subsets])
    return ratio(2 * covered - price, units.area)
