"""A table with a row a box: CSV, XLSX, Parquet or a DataFrame. A row with a page and nothing else is a blank page."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from layout_report.metrics.arrays import Floats, Ints
from layout_report.reporting.errors import InputError
from layout_report.reporting.options import BoxFormat
from layout_report.reporting.readers import vocabulary
from layout_report.reporting.readers.collector import noting_page_index
from layout_report.reporting.readers.files import File
from layout_report.reporting.readers.formats import TABLE
from layout_report.reporting.readers.shapes import corners_and_outlines
from layout_report.reporting.readers.source import Fields, Note, Request, Source, SourceBoxes, SourceClasses
from layout_report.reporting.readers.table_files import RawTable, from_data_frame, holds_boxes, load_table
from layout_report.reporting.readers.table_pages import page_attributes, page_sizes, read_pages
from layout_report.reporting.readers.table_rows import Rows
from layout_report.reporting.readers.unread import SAMPLE_SIZE, FieldSample, refuse_unread_fields
from layout_report.reporting.readers.values import as_id, as_pose
from layout_report.reporting.readers.vocabulary import box_columns, key_of

BLANK = Note("rows_without_boxes", "Rows in {name} that name a page but no box: {count}.")

_INTEGER = re.compile(r"(-?\d{1,18})([.,]0+)?")


def own_files(files: list[File], request: Request, alone: bool) -> list[File]:
    return files if alone else list(filter(holds_boxes, files))


def read(files: Iterable[File], request: Request) -> Source:
    source = read_tables(list(map(load_table, files)), request, files_name_pages=request.given_as == "folder")
    pa.default_memory_pool().release_unused()  # nothing else would use it
    return source


def read_data_frame(frame: Any, request: Request) -> Source:
    return read_tables([from_data_frame(frame)], request, files_name_pages=False)


def read_tables(tables: list[RawTable], request: Request, *, files_name_pages: bool) -> Source:
    """With `files_name_pages`, a table that has no column for the page is one page, named after its file."""
    rows = Rows(tables)
    box_format, coordinates, corner_points = _coordinates(rows)
    label, classes = _classes(rows)
    has_box = (label >= 0) | ~np.isnan(coordinates).all(axis=0)
    rows.refuse(
        has_box & (label < 0), "the label is missing. Fill it in, or remove the row if it is a total or a note."
    )
    rows.refuse(has_box & np.isnan(coordinates).any(axis=0), "a coordinate is missing. Fill it in, or remove the row.")
    page, pages = read_pages(rows, has_box, files_name_pages)
    kept, locate = np.flatnonzero(has_box), rows.locate
    boxes = SourceBoxes(
        page=page[kept],
        label=label[kept],
        coordinates=coordinates[:, kept],
        box_format=box_format,
        locate=lambda box: locate(int(kept[box])),
        score=rows.stated_numbers(vocabulary.SCORE, kept),
        stated_area=rows.stated_numbers(vocabulary.AREA, kept),
        crowd=rows.flags(vocabulary.CROWD, kept),
        difficult=rows.flags(vocabulary.DIFFICULT, kept),
        order=rows.order(kept),
        ids=rows.ids(kept),
    )
    if corner_points is not None and request.polygons is not False and len(kept):
        points = corner_points[:, :, kept].transpose(1, 2, 0).reshape(2, -1)
        _, outlines = corners_and_outlines(np.arange(len(kept)), np.full(len(kept), 4), points)
        boxes = replace(boxes, outlines=outlines)
    if units := rows.texts(vocabulary.UNIT):
        ids = [*map(as_id, _without_decimals(units.values) or units.values), None]
        boxes = replace(boxes, unit=[ids[at] for at in units.index[kept].tolist()])
    if (poses := rows.texts(vocabulary.POSE)) and any(map(as_pose, poses.values)):
        boxes = replace(boxes, pose=[as_pose(pose) for pose in poses.at(poses.index[kept])])
    count = len(pages)
    size = page_sizes(rows, page, count, coordinates if box_format == "xyxy" else None)
    pages = replace(pages, size=size, attributes=page_attributes(rows, page, count))
    fields = Fields.of((heading, key not in rows.unread) for key, heading in rows.headings.items())
    source = Source(request.name, replace(TABLE, name=tables[0].format), pages, classes, boxes, fields=lambda: fields)
    if rows.unread:
        first = np.argsort(boxes.page, kind="stable")[: 5 * SAMPLE_SIZE]  # whole pages, as the rows may be in any order
        sample = FieldSample.of_rows(source, first, rows.unread_cells(kept[first]))
        refuse_unread_fields(source, sample, request.as_predictions)
    blank = int(np.count_nonzero(page >= 0)) - len(kept)
    return noting_page_index(source.noting(BLANK, blank), fields.read)


def _coordinates(rows: Rows) -> tuple[BoxFormat, Floats, Floats | None]:
    """The last is (4 points, x and y, rows), for boxes that are given by all their corners."""
    first, *others = rows.tables
    found = box_columns(map(key_of, first.headings))
    assert found, "a table is loaded from the header that names these columns"
    box_format, keys = found
    for other in others:
        if box_columns(map(key_of, other.headings)) != found:
            raise InputError(
                f"{first.name} and {other.name} name the columns of their boxes differently. Name them alike."
            )
    prefix = keys[0][:-2]
    if {f"{prefix}x3", f"{prefix}y3"} <= rows.headings.keys() or {"x3", "y3"} <= rows.headings.keys():
        corners = [[f"{prefix}{axis}{point}" for axis in "xy"] for point in "1234"]
        if not all(key in rows.unread for point in corners for key in point) or f"{prefix}x5" in rows.headings:
            raise InputError(f"{first.name} has points (x3, y3), not boxes. Give two corners, or four up to x4, y4.")
        points = np.array([[rows.numbers([key]) for key in point] for point in corners])
        return "xyxy", np.concatenate([points.min(axis=0), points.max(axis=0)]), points
    if len(keys) == 1:
        return box_format, rows.four_numbers(keys[0]), None
    return box_format, np.array([rows.numbers([key]) for key in keys]), None


def _classes(rows: Rows) -> tuple[Ints, SourceClasses]:
    """A column of integers gives ids, any other gives names, and two that agree row for row give both."""
    if rows.find(vocabulary.LABEL) is None:
        raise InputError(
            f"{rows.tables[0].name} has no column for the class. Name one 'label'. "
            "For an engine without classes, add that column and fill it with 'block'."
        )
    labels = rows.texts(vocabulary.LABEL)
    if labels is None:
        return np.full(len(rows), -1), SourceClasses(names=[])
    spellings = [labels.values]
    for key in filter(rows.unread.__contains__, vocabulary.LABEL):
        # Both are numbered in order of appearance, so columns that say the same are numbered alike.
        if (other := rows.peek(key)) and np.array_equal(labels.index, other.index):
            spellings.append(other.values)
            del rows.unread[key]
    names = next((values for values in spellings if not _without_decimals(values)), None)
    integers = next(filter(None, map(_without_decimals, spellings)), None)
    if integers is None:
        return labels.index, SourceClasses(names)
    ids, first, merged = np.unique([int(text) for text in integers], return_index=True, return_inverse=True)
    return np.append(merged, -1)[labels.index], SourceClasses(names and [names[at] for at in first], ids.tolist())


def _without_decimals(values: list[str]) -> list[str] | None:
    """The values as integers, if they all are: 3 or 3.0."""
    matches = [match[1] for match in map(_INTEGER.fullmatch, values) if match]
    return matches if len(matches) == len(values) else None
