"""The data behind the list of pages."""

import numpy as np

from layout_report.metrics.matrices import GroupMatrices
from layout_report.reporting.blocks.pages import PageAmounts
from layout_report.reporting.render.html import listing


def test_each_cell_lists_its_own_pages_with_many_classes_and_pages(monkeypatch):
    monkeypatch.setattr(listing, "pack_numbers", np.ndarray.tolist)
    page, label = np.array([0, 1, 2, 999]), np.array([2000, 1, 1500, 2000])
    cells = GroupMatrices.added_up(2001, page, label, label, np.array([5.0, 6, 7, 8]))
    listed = listing._by_cell(PageAmounts(cells.group, cells.row, cells.column, cells.value), np.arange(1000), 3)
    assert (listed["row"], listed["length"]) == ([1, 1500, 2000], [1, 1, 2])
    assert (listed["step"], listed["amount"]) == ([1, 2, 0, 999], [6, 7, 5, 8])
