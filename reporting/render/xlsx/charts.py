"""Native charts in the palette. Their numbers are on a hidden sheet, so that sorting a table cannot change them."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Floats
from layout_report.reporting import palette
from layout_report.reporting.blocks.charts import BarChart, LineChart, StackedBars
from layout_report.reporting.blocks.column import thousandths
from layout_report.reporting.blocks.table import Values
from layout_report.reporting.render.xlsx.book import Book
from layout_report.reporting.render.xlsx.cells import Value
from layout_report.reporting.render.xlsx.sheet import Sheet
from layout_report.reporting.render.xlsx.styles import BODY, NUMBER_FORMATS
from layout_report.reporting.render.xlsx.text import fitted, popup_text
from layout_report.reporting.wording import shortened

Chart = BarChart | StackedBars | LineChart

DATA_SHEET = "Chart data"
_FONT = {"name": "Calibri", "size": 9, "color": palette.INK}
_GRID = {"visible": True, "line": {"color": palette.RULE, "width": 0.5}}
_CATEGORIES = {"reverse": True, "num_font": _FONT, "line": {"color": palette.MUTED}, "major_tick_mark": "none"}
_CATEGORIES |= {"label_position": "low", "interval_unit": 1}
_DASHES = ("solid", "dash", "round_dot", "dash_dot", "long_dash", "square_dot")
_GAP = 14  # from the cells to the left
_FRAME, _LEGEND, _BAR, _LINE_CHART = 56, 26, 19, 250  # heights: of a title, a legend, one bar, and a whole chart
_ROOM_FOR_LABELS = 1.15


@dataclass(frozen=True)
class ChartPlace:
    """A chart's top left cell, and its size in pixels."""

    row: int
    column: int
    width: int
    height: int
    down: int = 0  # from the top of that cell


def least_height(chart: Chart) -> int:
    if isinstance(chart, LineChart):
        return _LINE_CHART
    return (
        _FRAME
        + _BAR * len(chart.categories) * (len(chart.series) if isinstance(chart, BarChart) else 1)
        + _LEGEND * _has_legend(chart)
    )


def insert_chart(book: Book, sheet: Sheet, chart: Chart, frame: ChartPlace) -> None:
    match chart:
        case BarChart():
            native = _bars(book, chart, frame.width)
        case StackedBars():
            native = _stacks(book, chart, frame.width)
        case LineChart():
            native = _lines(book, chart)
    title = popup_text(shortened(chart.title, 120))
    native.set_title({"name": title, "name_font": _FONT | {"size": 11, "bold": True}})
    native.set_legend({"position": "bottom", "font": _FONT} if _has_legend(chart) else {"none": True})
    native.set_chartarea({"border": {"color": palette.RULE}})
    native.set_size({"width": frame.width - _GAP - 2, "height": frame.height - 2})
    options = {"x_offset": _GAP, "y_offset": frame.down, "description": title, "object_position": 2}
    sheet.worksheet.insert_chart(frame.row, frame.column, native, options)
    sheet.has_charts = True


def _has_legend(chart: Chart) -> bool:
    return isinstance(chart, StackedBars) or len(chart.series) > 1


def _stacks(book: Book, chart: StackedBars, width: int) -> Any:
    native = book.workbook.add_chart({"type": "bar", "subtype": "percent_stacked"})
    shown = {part: shares for part, shares in zip(chart.parts, chart.shares.T, strict=True) if shares.any()}
    names = [fitted(name, BODY, width // 3) for name in chart.categories]
    for part, ranges in zip(shown, _stored(book, names, {part.label: shown[part] for part in shown}), strict=True):
        native.add_series(ranges | {"fill": {"color": part.colour}, "border": {"color": palette.PAPER}, "gap": 30})
    native.set_y_axis(_CATEGORIES | {"visible": len(names) > 1})
    native.set_x_axis({"visible": False, "major_gridlines": {"visible": False}})
    return native


def _bars(book: Book, chart: BarChart, width: int) -> Any:
    native = book.workbook.add_chart({"type": "bar"})
    number = NUMBER_FORMATS[chart.kind]
    labels = {"value": True, "num_format": number, "font": _FONT | {"size": 8}, "position": "outside_end"}
    names = [fitted(name, BODY, width // 3) for name in chart.categories]
    shown = {name: thousandths(values) / 1000 for name, values in chart.series.items()}
    for ranges, colour in zip(_stored(book, names, shown), itertools.cycle(palette.SERIES)):
        look = {"fill": {"color": colour}, "gap": 45, "data_labels": labels}
        native.add_series(ranges | look | {"points": [{"fill": {"color": own}} for own in chart.colours]})
    native.set_y_axis(_CATEGORIES)
    x_axis: dict[str, Any] = {"visible": False, "major_gridlines": {"visible": False}}
    if chart.kind == "score":
        ends = _ROOM_FOR_LABELS * np.nan_to_num([0, 1, *np.concatenate(list(shown.values()))])
        x_axis |= {"min": 2 * ends.min(), "max": ends.max()}
    native.set_x_axis(x_axis)
    return native


def _lines(book: Book, chart: LineChart) -> Any:
    """They are told apart by dash as well as colour."""
    native = book.workbook.add_chart({"type": "line"} if chart.dates else {"type": "scatter", "subtype": "straight"})
    stored = _stored(book, [str(date) for date in chart.dates] or chart.x, chart.series)
    for ranges, colour, dash in zip(stored, itertools.cycle(palette.SERIES), itertools.cycle(_DASHES)):
        native.add_series(ranges | {"line": {"color": colour, "width": 2, "dash_type": dash}})
    axis = {"num_font": _FONT, "name_font": _FONT | {"bold": False}, "label_position": "low"}
    x_axis: dict[str, Any] = {"line": {"color": palette.MUTED}}
    if not chart.dates:
        x_axis |= {"name": chart.x_title, "min": min(0, *chart.x), "max": max(1, *chart.x), "num_format": "0.0"}
    native.set_x_axis(axis | x_axis)
    y_axis: dict[str, Any] = {"min": 0, "num_format": "#,##0"}
    if chart.kind != "count":
        values = np.concatenate([chart.y_range, *chart.series.values()])
        y_axis = {"min": np.floor(20 * np.nanmin(values)) / 20, "max": np.ceil(20 * np.nanmax(values)) / 20}
        y_axis["num_format"] = "0.00"
    native.set_y_axis(axis | {"line": {"none": True}, "major_gridlines": _GRID} | y_axis)
    return native


def _stored(book: Book, categories: Values, series: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """Write the numbers, and return each series' ranges."""
    data = book.hidden_sheet(DATA_SHEET)
    top, bottom = data.row, data.row + len(categories)
    columns: list[list[Value]] = [[None, *categories], *([name, *values] for name, values in series.items())]
    for column, values in enumerate(columns):
        data.widen(column, 160)
        for row, value in enumerate(values, top):
            data.put(row, column, value)
            # XlsxWriter copies its own cells into the chart, for the viewers that do not look them up.
            if isinstance(value, str) or value is None or np.isnan(value):
                data.worksheet.write_string(row, column, value if isinstance(value, str) else "")
            else:
                data.worksheet.write_number(row, column, value)
    data.row = bottom + 2
    return [
        {
            "name": [DATA_SHEET, top, column],
            "categories": [DATA_SHEET, top + 1, 0, bottom, 0],
            "values": [DATA_SHEET, top + 1, column, bottom, column],
        }
        for column in range(1, len(columns))
    ]
