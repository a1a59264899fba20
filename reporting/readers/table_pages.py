"""The pages of a table: which rows belong together, and what those rows say about their page."""

from collections.abc import Sequence

import numpy as np

from layout_report.errors import InputError
from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.readers import table_columns as columns
from layout_report.readers.collector import page_in_two_files
from layout_report.readers.source import Id, SourcePages
from layout_report.readers.table_cells import Texts
from layout_report.readers.table_rows import Rows
from layout_report.readers.values import as_id, page_name

_ABOUT_A_BOX = (
    "id",
    "index",
    "indexlevel0",
    "unnamed0",
    "annotationid",
    "text",
    "truncated",
    "occluded",
    "segmentation",
)


def read_pages(rows: Rows, has_box: Bools, files_name_pages: bool) -> tuple[Ints, SourcePages]:
    """Each row's page, or -1 for an empty row, and the pages without their sizes and attributes."""
    can_name = any(map(rows.find, (columns.IMAGE, columns.IMAGE_ID, columns.DOCUMENT, columns.PAGE_NO)))
    image, ids, document, number = map(rows.texts, (columns.IMAGE, columns.IMAGE_ID, columns.DOCUMENT, columns.PAGE_NO))
    if number and not all(text.isdecimal() and len(text) < 10 for text in number.values):
        image, number = image or number, None  # a column called "page" may hold names
    if number and not (image or ids or document):
        image, number = number, None
    if not can_name and not files_name_pages:
        raise InputError(f"{rows.tables[0].name} has no column for the page. Name one 'image'.")
    if not can_name:
        image = Texts(rows.table, [table.name.rpartition(".")[0] for table in rows.tables])
    main = image or ids or document or Texts(np.full(len(rows), -1), [])
    rows.refuse(has_box & (main.index < 0), "the page is missing. Fill it in on every row.")

    page, count = main.index, len(main.values)
    # Two documents can each have a 1.png, and one PDF has many pages.
    dividers = []
    for column in (document, number, ids):
        if column and _per_page(column.index, page, count) is None:
            rows.refuse((page >= 0) & (column.index < 0), "the document or page number is missing. Fill it in.")
            page, count = _divide(page, column.index)
            dividers.append(column)
    _refuse_pages_in_two_files(rows, page, count, main)

    def of_pages(column: Texts | None) -> list[str | None]:
        index = None if column is None else _per_page(column.index, page, count)
        return [None] * count if column is None or index is None else column.at(index)

    names = [name or "" for name in of_pages(main)] if dividers else main.values
    documents, numbers = of_pages(document), [int(text) if text else None for text in of_pages(number)]
    is_paged = main is document or any(one is number for one in dividers) or all(map(_is_pdf, names))
    if any(one is document for one in dividers):
        names = [f"{folder}/{name}" for folder, name in zip(documents, names, strict=True)]
    elif number and is_paged:
        documents = [stated or name for stated, name in zip(documents, names, strict=True)]
        names = [name if at is None else page_name(name, at) for name, at in zip(names, numbers, strict=True)]
    page_ids = _ids(of_pages(ids) if ids else names, integers_only=ids is None)
    only_ids = main is ids and page_ids is not None and all(isinstance(one, int) for one in page_ids)
    return page, SourcePages(
        size=np.full((2, count), np.nan),
        names=None if only_ids else names,
        ids=page_ids,
        documents=documents if any(documents) else None,
        page_no=numbers if number else None,
    )


def page_sizes(rows: Rows, page: Ints, count: int, corners: Floats | None) -> Floats:
    width, height = rows.numbers(columns.PAGE_WIDTH), rows.numbers(columns.PAGE_HEIGHT)
    if width is None and height is None and corners is not None:
        # Beside corners, width and height are the page's (as in TensorFlow's CSV), unless they are the box's.
        width, height = rows.numbers(["width"]), rows.numbers(["height"])
        with np.errstate(invalid="ignore", over="ignore"):
            if width is not None and not (np.abs(corners[2] - corners[0] - width) > 1.5).any():
                width = None
    size = np.full((2, count), np.nan)
    if width is None or height is None:
        return size
    for axis, stated in enumerate((width, height)):
        has = (page >= 0) & ~np.isnan(stated) & (stated != 0)
        size[axis, page[has][::-1]] = stated[has][::-1]
        if has.any():
            rows.refuse(
                has & (size[axis, page] != stated), "the page's size differs from an earlier row's. Give it one."
            )
    size[:, np.isnan(size).any(axis=0)] = np.nan
    return size


def page_attributes(rows: Rows, page: Ints, count: int) -> dict[str, Sequence[str | None]]:
    """The columns that are still unread, where they are constant within each page."""
    attributes: dict[str, Sequence[str | None]] = {}
    for key, heading in rows.unread.items():
        column = None if key in _ABOUT_A_BOX or key in columns.NUMERIC else rows.peek(key)
        column = column and column.folded()
        if column and column.values and (index := _per_page(column.index, page, count)) is not None:
            attributes[heading] = column.at(index)
    return attributes


def _per_page(index: Ints, page: Ints, count: int) -> Ints | None:
    """Each page's value, or None if a page has two. Empty cells don't count."""
    has = (index >= 0) & (page >= 0)
    value = np.full(count, -1)
    value[page[has]] = index[has]
    return value if np.array_equal(value[page[has]], index[has]) else None


def _divide(page: Ints, by: Ints) -> tuple[Ints, int]:
    """Split pages by a column, numbering the new ones as they first appear."""
    has = page >= 0
    _, first, number = np.unique(page[has] * (by.max() + 1) + by[has], return_index=True, return_inverse=True)
    divided = np.full(len(page), -1)
    divided[has] = np.argsort(np.argsort(first))[number]
    return divided, len(first)


def _refuse_pages_in_two_files(rows: Rows, page: Ints, count: int, names: Texts) -> None:
    if len(rows.tables) > 1 and _per_page(rows.table, page, count) is None:
        last = np.zeros(count + 1, np.int64)
        np.maximum.at(last, page, rows.table)
        row = np.argmax((page >= 0) & (last[page] != rows.table))
        files = rows.tables[rows.table[row]].name, rows.tables[last[page[row]]].name
        raise page_in_two_files(names.values[names.index[row]], *files)


def _is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def _ids(texts: Sequence[str | None], *, integers_only: bool) -> list[Id] | None:
    ids: list[Id] = []
    for text in texts:
        if text is None or (isinstance(one := as_id(text), str) and integers_only):
            return None
        ids.append(one)
    return ids if ids and len(set(ids)) == len(ids) else None
