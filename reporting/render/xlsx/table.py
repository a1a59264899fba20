"""A table with a header, whose columns are as wide as their content."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Ints
from layout_report.reporting import palette
from layout_report.reporting.blocks.shading import WRONG
from layout_report.reporting.blocks.table import MOST_SHEET_ROWS, Field, Table
from layout_report.reporting.render.xlsx.sheet import GRID_WIDTH, Sheet
from layout_report.reporting.render.xlsx.styles import (
    CAUTION,
    CELL,
    HEADER,
    NUMBER_FORMATS,
    OUTCOME_FILLS,
    Style,
    as_link,
    number_formats,
)
from layout_report.reporting.render.xlsx.text import popup_text, widest, width_of

_WIDEST_TEXT = 560
_WIDEST_LABEL = 125  # on one line
_FILTER_BUTTON = 16


def write_table(sheet: Sheet, table: Table, grid_columns: int | None, least_span: int = 0) -> None:
    """On a grid, each field spans what it needs of `grid_columns`. Else its column is fitted to it.

    Beside a matrix whose columns must stay narrow, numbers take `least_span` of them.
    """
    if (room := MOST_SHEET_ROWS - sheet.row) < len(table):
        sheet.paragraph(f"Excel has room for only the first {room:,} of these {len(table):,} rows.", CAUTION)
        table = table.first(room)
    fields = [part for field in table.fields for part in (field, field.change) if part]
    spans = _spans(fields, grid_columns) if grid_columns else [0] + [least_span] * (len(fields) - 1)
    top, is_list = sheet.row, table.pinned is not None
    starts = [0, *itertools.accumulate(span or 1 for span in spans)]
    if any(field.band for field in fields):
        _write_bands(sheet, fields, starts)
    rows = range(sheet.row + 1, sheet.row + 1 + len(table))
    row_numbers = np.arange(rows.start, rows.stop)
    for field, column, span in zip(fields, starts, spans, strict=False):
        _write_header(sheet, field, column, span, has_filter=is_list)
        _write_values(sheet, field, row_numbers, column, span)
        if field.shade and rows:
            _shade(sheet, field, (rows.start, column, rows.stop - 1, column))
    if table.pinned is not None:
        sheet.worksheet.autofilter(sheet.row, 0, rows.stop - 1, starts[-1] - 1)
        sheet.pin(range(top, rows.start), table.pinned)
        sheet.list_start = rows.start
    sheet.row = rows.start
    # The filters' buttons get a strip of their own under the labels.
    sheet.heighten(rows.start - 1, max(sheet.height_since(rows.start - 1), 22) + (_FILTER_BUTTON if is_list else 4))
    sheet.row = rows.stop


def _spans(fields: Sequence[Field], columns: int) -> list[int]:
    """Where there is too little room, the widest gives way, and its text wraps."""
    widths = [max(_header_width(field), _values_width(field)) for field in fields]
    spans = [min(math.ceil(width / GRID_WIDTH), columns) for width in widths]
    while sum(spans) > max(columns, len(spans)):
        spans[spans.index(max(spans))] -= 1
    return spans


def _cell_style(field: Field) -> Style:
    kind = field.column.kind
    return replace(CELL, align="left" if kind == "text" else "right", indent=1, number=NUMBER_FORMATS[kind])


def _header_width(field: Field) -> int:
    style, label = replace(HEADER, indent=1), field.column.label
    words = label.split(" ")
    two_lines = [[" ".join(words[:cut]), " ".join(words[cut:])] for cut in range(len(words))]
    one_line = width_of(label, style)
    needed = one_line if one_line <= _WIDEST_LABEL else min(widest(lines, style) for lines in two_lines)
    return min(needed, _WIDEST_TEXT) + 2


def _values_width(field: Field) -> int:
    if field.column.kind == "text":
        return widest((text or "" for text in field.values), _cell_style(field))
    values = np.asarray(field.values, float)
    extremes = map(field.column.text, (np.nanmin(values, initial=0), np.nanmax(values, initial=0)))
    return max(widest(extremes, _cell_style(field)) + 2, 84 if field.shade == "bar" else 62)


def _write_bands(sheet: Sheet, fields: Sequence[Field], starts: list[int]) -> None:
    style = replace(HEADER, colour=palette.INK, fill=palette.RULE, align="center", gutter=True, wrap=True)
    for band, group in itertools.groupby(range(len(fields)), lambda number: fields[number].band):
        numbers = list(group)
        if band:
            sheet.put(sheet.row, starts[numbers[0]], band, style, starts[numbers[-1] + 1] - starts[numbers[0]])
    sheet.row += 1


def _write_header(sheet: Sheet, field: Field, column: int, span: int, *, has_filter: bool) -> None:
    label, meaning = field.column.label, field.column.meaning
    style = replace(HEADER, align=_cell_style(field).align, valign="top" if has_filter else "vcenter", indent=1)
    sheet.put(sheet.row, column, label, replace(style, wrap=True), span or 1)
    if not span:
        sheet.widen(column, _header_width(field))
    if meaning:
        tip = {"validate": "any", "input_title": popup_text(label, 32), "input_message": popup_text(meaning)}
        sheet.worksheet.data_validation(sheet.row, column, sheet.row, column, tip)


def _write_values(sheet: Sheet, field: Field, rows: Ints, column: int, span: int) -> None:
    is_text, width = field.column.kind == "text", _values_width(field)
    style = replace(_cell_style(field), wrap=is_text and bool(span or field.outcomes or width > _WIDEST_TEXT))
    styles = _styles(sheet, field, style)
    if not span:
        sheet.widen(column, min(width, _WIDEST_TEXT))
    if span > 1:
        sheet.merge(rows.tolist(), column, span, styles.tolist())
    if not is_text:
        sheet.cells.set_numbers(rows, column, styles, np.asarray(field.values, float))
        return
    texts = list(field.values)
    if style.wrap:
        sheet.wrap(sheet.row + 1, column, span or 1, texts, style)
    links, room = [(at, file) for at, file in enumerate(field.files) if file], sheet.links.room
    for at, file in links[:room]:
        sheet.links.add(sheet.row + 1 + at, column, file)
    formulas = ((at, f"HYPERLINK({_quoted(file)},{_quoted(texts[at])})") for at, file in links[room:])
    sheet.cells.set_texts(rows, column, styles, texts, formulas)


def _styles(sheet: Sheet, field: Field, usual: Style) -> NDArray[np.int32]:
    """Each row's, by number."""
    styles = np.full(len(field.values), sheet.number_of(usual), np.int32)
    unusual: dict[int, Style] = {}
    if field.column.kind != "text":
        with_format = cache(lambda number: replace(usual, number=number))
        formats = number_formats(np.asarray(field.values, float), field.column.kind)
        unusual = {at: with_format(number) for at, number in formats.items()}
    for at, outcome in enumerate(field.outcomes):
        if outcome:
            unusual[at] = replace(unusual.get(at, usual), fill=OUTCOME_FILLS[outcome])
    styles[list(unusual)] = [sheet.number_of(style) for style in unusual.values()]
    if any(field.files):
        styles[[bool(file) for file in field.files]] = sheet.number_of(as_link(replace(usual, wrap=False)))
    return styles


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _shade(sheet: Sheet, field: Field, cells: tuple[int, int, int, int]) -> None:
    """By rule and on fixed scales, so that it survives sorting and two workbooks can be compared by eye."""
    if field.shade == "bar":
        scale = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
        scale |= {"min_length": 0, "max_length": 100}
        colours = {"bar_color": palette.RIGHT_STEPS[1], "bar_negative_color": palette.WRONG_STEPS[2]}
        bar = {"type": "data_bar", "bar_solid": True, "bar_no_border": True, "bar_axis_position": "none"}
        sheet.worksheet.conditional_format(*cells, bar | scale | colours)
        return
    above, below = palette.WRONG_STEPS, palette.RIGHT_STEPS
    if field.shade == "change" and field.column.better != "lower":
        above, below = below, above
    # The palest step is left out: in a long table it would tint nearly every cell.
    for step in range(len(WRONG.starts) - 1, 0, -1):
        start = WRONG.starts[step]
        rules = [(">=", start, above), ("<=", -start, below)] if field.shade == "change" else [(">=", start, above)]
        for criteria, value, steps in rules:
            fill = sheet.workbook.add_format({"bg_color": steps[step - 1]})
            rule = {"type": "cell", "criteria": criteria, "value": value, "format": fill, "stop_if_true": True}
            sheet.worksheet.conditional_format(*cells, rule)
