"""A JSON list of records that are in no tool's format: a box each, or a page each with its boxes.

{"image": "a.png", "label": "text", "x1": 10, …}
{"image": "a.png", "boxes": [{"label": "text", "x1": 10, …}, …]}
{"image": "a.png", "objects": {"label": ["text", …], "bbox": [[10, …], …]}}

They become a table's rows, so that a key means what a column of that name does.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.formats import COCO, FORMATS, JSON_RECORDS, Format
from layout_report.reporting.readers.json_files import (
    Json,
    JsonFile,
    decode_leniently,
    is_list,
    leading_records,
    recognise_json,
)
from layout_report.reporting.readers.json_lines import place_of
from layout_report.reporting.readers.json_pieces import Record, transposed, without_records
from layout_report.reporting.readers.source import Locate, Request, Source
from layout_report.reporting.readers.values import flattened
from layout_report.reporting.readers.vocabulary import IMAGE, box_columns, key_of, spelling_of

_COCO_OUTLINES = frozenset({"segmentation", "poly", "rbox"})
_PAGE_SIDES = {"width": "page_width", "height": "page_height"}


def format_of_json(content: Json, likely: Format | None = None) -> Format | None:
    """`likely` is that of the files beside it, which saves asking every other."""
    if likely and likely.signature and isinstance(content, bytes) and re.search(b'"(?:%b)' % likely.signature, content):
        return likely
    if not is_list(content):
        return recognise_json(content)
    first = next(leading_records(content), None) or _before_its_text(content)
    for format in FORMATS:
        if format.record_key and format.record_key in first and format.reader.recognises(first):
            return format
    by_key = recognise_json(content)
    if by_key is not None and by_key.signature and _is_converted(first):
        by_key = None
    # Plain records share their keys with the formats that keep every box in one list.
    if by_key is not None and not by_key.is_one_file:
        return by_key
    for record in islice(leading_records(content), 100):
        if _is_coco(record):
            return COCO
        if _has_a_box(record) or _boxes_within(record):
            return JSON_RECORDS
    return by_key


def _is_converted(record: Record) -> bool:
    """Records that a script made from an engine's output can keep some of its keys."""
    if found := box_columns(map(key_of, flattened(record))):
        return "image_bbox" not in record or found[1] != ("bboxes",)  # which are Surya's own
    return bool(spelling_of(IMAGE, record) and _boxes_within(record))


def _before_its_text(content: Json) -> Record:
    """The start of a first record that a language model never finished."""
    cut = isinstance(content, bytes) and re.search(rb',\s*"text"', content[:200])
    return next(leading_records(cut.string[: cut.start()] + b"}"), {}) if cut else {}


def _is_coco(record: Record) -> bool:
    bbox = record.get("bbox")
    if isinstance(bbox, dict) or (_is_list_of_boxes(bbox) and (bbox or not record.get("segmentation"))):
        return False
    has_outline = not _COCO_OUTLINES.isdisjoint(record)
    if "bbox" not in record:
        return has_outline and not _has_a_box(record) and _parallel_boxes(record) is None
    return has_outline or "image_id" in record or "file_name" in record


def _has_a_box(record: Record) -> bool:
    found = box_columns(map(key_of, flattened(record)))
    return found is not None and _parallel_boxes(record) is None


def _is_list_of_boxes(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(box, list | tuple) for box in value[:1])


def _parallel_boxes(record: Record) -> list[Any] | None:
    """The list of boxes, if the record has a list for each field."""
    lists = (value for key, value in record.items() if _is_list_of_boxes(value) and box_columns([key_of(key)]))
    return next(lists, None)


def _boxes_within(page: Record) -> tuple[str | None] | None:
    """The key under which a page's record has its boxes: (None,) for the record itself. None if it has none."""
    if _parallel_boxes(page) is not None:
        return (None,)
    for key, value in page.items():
        if isinstance(value, dict) and _parallel_boxes(value) is not None:
            return (key,)
        if isinstance(value, list) and value and isinstance(value[0], dict) and _has_a_box(value[0]):
            return (key,)
    return None


def read(files: Iterable[JsonFile], request: Request) -> Source:
    # Not at the top, since every JSON file comes here to be recognised, and Arrow is slow to import.
    from layout_report.reporting.readers.table import read_tables
    from layout_report.reporting.readers.table_files import RawTable, TablePieces

    tables: list[RawTable] = []
    for file in files:
        if file.content == []:
            tables.append(tables[0].as_blank_page(file.name))
            continue
        try:
            pieces = TablePieces()
            place = _add_records(file, pieces.add)
        except InputError:  # only the whole file gives a message the right record and line
            pieces = TablePieces()
            place = _add_records(file.whole(), pieces.add)
        tables.append(pieces.table(file.name, place))
    return read_tables(tables, request, files_name_pages=request.given_as != "data")


def _add_records(file: JsonFile, add: Callable[[int, dict[str, list[Any]]], None]) -> Locate:
    """`add` is given a number of rows, and their columns by heading. Returns each row's place in the file."""
    name, reopen = file.name, file.reopen
    rows_of_record = array("q")
    within: tuple[str | None] | None = None

    def take(piece: Json) -> None:
        nonlocal within
        rows = records = decode_leniently(piece, name, list[Record])
        if not rows_of_record and not any(map(_has_a_box, records[:1])):
            within = next(filter(None, map(_boxes_within, records[:100])), None)
        if within:
            pages = [_rows_of_page(record, *within) for record in records]
            rows = list(chain.from_iterable(pages))
        rows_of_record.extend(map(len, pages) if within else [1] * len(records))
        add(len(rows), dict(_columns(rows)))

    take(without_records(file.chunks(), {"": take}) if file.large_file else file.content)
    return lambda row: place_of(reopen().content, int(np.searchsorted(np.cumsum(rows_of_record), row, "right")))


def _rows_of_page(page: Record, key: str | None) -> list[Record]:
    """A page without boxes gets a row of its own, which makes it a blank page."""
    boxes: Any = page if key is None else page.get(key)
    if isinstance(boxes, dict):
        count = len(_parallel_boxes(boxes) or ())
        lists = {name: value for name, value in boxes.items() if isinstance(value, list) and len(value) == count}
        if key is None:
            lists.pop("tags", None)  # the page's, even where they are as many as its boxes
        shared = {name: value for name, value in boxes.items() if name not in lists}
        page = shared if key is None else page | shared
        boxes = [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    about = {_PAGE_SIDES.get(name, name): value for name, value in page.items() if name not in (key, "id")}
    if not isinstance(boxes, list):
        return [about]
    # What is not a record is kept as a class without a box, which the table refuses.
    return [about | (box if isinstance(box, dict) else {"label": str(box)}) for box in boxes] or [about]


def _columns(rows: list[Record], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, values in transposed(rows).items():
        if not prefix and isinstance(next(filter(None, values), None), dict):
            yield from _columns([value if isinstance(value, dict) else {} for value in values], f"{key}.")
        else:
            yield f"{prefix}{key}", values
