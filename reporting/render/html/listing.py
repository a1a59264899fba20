"""A `PageList`, packed for the script that filters and sorts it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from layout_report.metrics.arrays import Floats, Ints, is_run_start, stable_order
from layout_report.metrics.batches import cut_by_work
from layout_report.reporting.blocks.column import thousandths
from layout_report.reporting.blocks.pages import DocumentRows, Groups, PageAmounts, PageList, PageSet
from layout_report.reporting.blocks.table import Field
from layout_report.reporting.render.html.packing import pack, pack_numbers, script_json

_NEVER_ABRIDGED = 2000  # the worst pages
_HEAD, _TAIL = 12, 10  # the characters that a shortened name keeps
_DIGITS, _FEWER_DIGITS = 3, 2  # of a share of a page
_LONG_LIST = 20_000  # pages, past which a third digit would take megabytes
_LEAST_SHARE = 1e-9
_AMOUNTS_A_BATCH = 200_000


@dataclass(frozen=True)
class Listing:
    pages: Ints  # worst first
    is_abridged: bool
    json: Markup

    @property
    def size(self) -> int:
        return len(self.json.encode())


def listing(page_list: PageList, page_set: PageSet, count: int, *, abridged: bool = False) -> Listing:
    """The `count` worst pages, and those that are cited.

    Names that are hashes do not compress, so an `abridged` list has short names and no views for most pages.
    """
    order = page_set.order
    pages = order[(np.arange(len(order)) < count) | np.isin(order, page_set.cited)]
    row_of_page = np.full(len(order), -1)
    row_of_page[pages] = np.arange(len(pages))
    # A view's name repeats its page's, so side by side they compress to little more than one of them.
    is_whole = (np.arange(len(pages)) < _NEVER_ABRIDGED) | np.isin(pages, page_set.cited) | (not abridged)
    names: list[str | None] = []
    for page, whole in zip(pages.tolist(), is_whole.tolist(), strict=True):
        name = page_set.names[page]
        names += (name, page_set.files[page]) if whole else (_shortened(name), None)
    digits = _FEWER_DIGITS if abridged or len(order) > _LONG_LIST else _DIGITS
    content = {
        "namesAndViews": pack(names),
        "total": len(order),
        "pages": _columns(page_list.fields, pages),
        "leading": page_list.leading.column.key,
        "documents": page_list.documents and _groups(page_list.documents, pages),
        "documentRows": _document_rows(page_list.document_rows.get(None), pages),
        "slices": [
            {
                "key": key,
                "names": pack(groups.names),
                "ofPage": pack_numbers(groups.of_page[pages]),
                "documentRows": None if abridged else _document_rows(page_list.document_rows.get(key), pages),
            }
            for key, groups in page_list.slices.items()
        ],
        "lists": {name: _by_cell(cells, row_of_page, digits) for name, cells in page_list.cells.items()},
    }
    return Listing(pages, not is_whole.all(), script_json(content))


def _groups(groups: Groups, pages: Ints) -> dict[str, Any]:
    listed, row = np.unique(groups.of_page[pages], return_inverse=True)
    return {"names": pack([groups.names[group] for group in listed.tolist()]), "ofPage": pack_numbers(row)}


def _document_rows(rows: DocumentRows | None, pages: Ints) -> dict[str, Any] | None:
    if rows is None:
        return None
    listed, row = np.unique(rows.of_page[pages], return_inverse=True)
    return {"ofPage": pack_numbers(row), "columns": _columns(rows.fields, listed)}


def _columns(fields: Sequence[Field], rows: Ints) -> list[dict[str, Any]]:
    def described(field: Field) -> dict[str, Any]:
        values = np.asarray(field.values)[rows]
        numbers = values if field.column.kind == "count" else thousandths(values)
        return {**vars(field.column), "values": pack_numbers(numbers)}

    return [described(field) for field in fields]


def _shortened(name: str) -> str:
    return name if len(name) <= _HEAD + _TAIL + 1 else f"{name[:_HEAD]}…{name[-_TAIL:]}"


def _by_cell(cells: PageAmounts, row_of_page: Ints, digits: int) -> dict[str, Any]:
    """Cell after cell, the listed pages that have it, each as its distance from the one before."""
    width = np.int64(cells.column.max(initial=0) + 1)  # the columns may be narrow, and the keys are not
    cell = np.where(row_of_page[cells.page] >= 0, cells.row * width + cells.column, -1)
    filled, length = np.unique(cell[cell >= 0], return_counts=True)
    steps, amounts = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    for batch in cut_by_work(length, _AMOUNTS_A_BATCH):
        order = np.flatnonzero((cell >= filled[batch][0]) & (cell <= filled[batch][-1]))
        order = order[stable_order(cell[order] * len(row_of_page) + row_of_page[cells.page[order]])]
        page, amount = row_of_page[cells.page[order]], cells.amount[order]
        steps.append(np.where(is_run_start(cell[order]), page, np.diff(page, prepend=0)).astype(np.int32))
        amounts.append((_significant(amount, digits) if cells.are_shares else amount).astype(np.int32))
    row, column = np.divmod(filled, width)
    columns = {"row": row, "column": column, "length": length}
    columns |= {"step": np.concatenate(steps), "amount": np.concatenate(amounts)}
    return {key: pack_numbers(values) for key, values in columns.items()} | {"digits": digits * cells.are_shares}


def _significant(shares: Floats, digits: int) -> Floats:
    """Each one's power of ten, and then its first digits, as one whole number. A small share never becomes 0."""
    power = np.floor(np.log10(shares.clip(_LEAST_SHARE)))
    leading = np.rint(shares.clip(_LEAST_SHARE) / 10 ** (power + 1 - digits))
    carries = leading == 10**digits
    codes: Floats = (power + carries) * 10**digits + np.where(carries, leading / 10, leading)
    return codes
