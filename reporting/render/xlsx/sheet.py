"""A worksheet that is filled from the top down, and then sized to what it holds. Sizes are in pixels."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from xlsxwriter.utility import xl_range

from layout_report.reporting.render.xlsx.cells import Cells, SharedTexts, Value
from layout_report.reporting.render.xlsx.links import Links
from layout_report.reporting.render.xlsx.printing import set_up_printing
from layout_report.reporting.render.xlsx.styles import BODY, HEADING, NOTE, TITLE, Style, as_link
from layout_report.reporting.render.xlsx.text import height_of

GRID_COLUMNS, GRID_WIDTH = 24, 49
_COLUMN, _ROW, _TALLEST_ROW = 64, 20, 545
_PROSE_WIDTHS = (760, 1300)


class Sheet:
    """`worksheet` is XlsxWriter's, for all but the cells, merges and links."""

    def __init__(self, workbook: Any, name: str, styles: dict[Style, int], texts: SharedTexts) -> None:
        self.workbook, self.worksheet, self.name = workbook, workbook.add_worksheet(name), name
        self.cells, self.links = Cells(texts), Links()
        self.merged: list[str] = []
        self.heights: dict[int, int] = {}
        self.row = 0  # the first that is free
        self.list_start = 0  # the first row of its list, if it has one
        self.has_charts = False
        self._styles = styles
        self._widths: dict[int, int] = {}
        self._wrapped: list[tuple[int, int, int, Sequence[str | None], Style]] = []
        self._prose: list[tuple[int, str, Style]] = []
        self._section_starts: list[int] = []
        self._printed_header = range(0)

    def number_of(self, style: Style) -> int:
        """By which `cells` knows it."""
        return self._styles.setdefault(style, len(self._styles))

    def title(self, text: str, note: str = "") -> None:
        self.heighten(self.row, 38)
        self.paragraph(text, TITLE)
        if note:
            self.paragraph(note)

    def heading(self, text: str, note: str = "", span: int | None = None) -> None:
        """Start a section. It is not split between printed pages if it fits on one."""
        self._section_starts.append(self.row)
        self.heighten(self.row, 36)
        self.paragraph(text, HEADING, span)
        if note:
            self.paragraph(note, NOTE, span)

    def paragraph(self, text: str, style: Style = NOTE, span: int | None = None) -> None:
        """A row of text that wraps: over `span` columns, or else over as many as are good to read."""
        if span:
            self.put(self.row, 0, text, replace(style, wrap=True), span)
        else:
            self._prose.append((self.row, text, replace(style, wrap=True)))
        self.row += 1

    def skip(self, height: int = 8) -> None:
        self.heighten(self.row, height)
        self.row += 1

    def put(self, row: int, column: int, value: Value, style: Style = BODY, span: int = 1) -> None:
        """Write a cell, or `span` merged ones. The row grows to fit text that wraps."""
        number = self.number_of(style)
        self.cells.set(row, column, number, value)
        if span > 1:
            self.merge([row], column, span, [number])
        if style.wrap and isinstance(value, str):
            self.wrap(row, column, span, [value], style)

    def put_formula(
        self, row: int, column: int, formula: str, value: Value, style: Style = BODY, span: int = 1
    ) -> None:
        """`value` is the formula's result, for the viewers that do not calculate."""
        if span > 1:
            self.put(row, column, None, style, span)
        self.cells.set_formula(row, column, self.number_of(style), formula, value)

    def put_link(
        self, row: int, column: int, target: str, text: str, style: Style = BODY, span: int = 1, tip: str | None = None
    ) -> None:
        self.put(row, column, text, as_link(style), span)
        self.links.add(row, column, target, tip)

    def merge(self, rows: Iterable[int], column: int, span: int, styles: Iterable[int]) -> None:
        """In each row. The covered cells carry the borders."""
        for row, style in zip(rows, styles, strict=True):
            self.merged.append(xl_range(row, column, row, column + span - 1))
            for covered in range(column + 1, column + span):
                self.cells.set(row, covered, style, None)

    def wrap(self, top: int, column: int, span: int, texts: Sequence[str | None], style: Style) -> None:
        """Have the rows from `top` down grow to fit these."""
        self._wrapped.append((top, column, span, texts, style))

    def widen(self, column: int, width: int) -> None:
        self._widths[column] = max(self._widths.get(column, 0), width)

    def heighten(self, row: int, height: int) -> None:
        self.heights[row] = min(max(self.heights.get(row, 0), height), _TALLEST_ROW)

    def grid(self) -> None:
        """Equal columns, for a sheet whose tables differ in shape and so span them. Its cells need no letters."""
        self.worksheet.hide_row_col_headers()
        for column in range(GRID_COLUMNS):
            self.widen(column, GRID_WIDTH)

    def width(self, first: int, span: int) -> int:
        return sum(self._widths.get(column, _COLUMN) for column in range(first, first + span))

    def span_of(self, first: int, width: int) -> int:
        """How many columns from this one it takes to make up a width."""
        return next(span for span in itertools.count(1) if self.width(first, span) >= width)

    def height_since(self, first: int) -> int:
        """From this row down to the first free one, with the columns as wide as they are now."""
        self._fit_wrapped()
        return sum(self.heights.get(row, _ROW) for row in range(first, self.row))

    def pin(self, header: range, columns: int = 1, *, repeat: bool = True) -> None:
        """Keep the rows down to the header, and the first columns, on the screen. `repeat` it on each printed page."""
        self.worksheet.freeze_panes(header.stop, columns)
        if repeat:
            self._printed_header = header

    def finish(self) -> None:
        used = max(self._widths, default=0) + 1
        prose_span = self._prose_span(used)
        for row, text, style in self._prose:
            self.put(row, 0, text, style, prose_span)
        self._fit_wrapped()
        self.cells.finish()
        for column, width in self._widths.items():
            self.worksheet.set_column_pixels(column, column, width)
        if self.has_charts:  # XlsxWriter places them by the rows' heights
            for row, height in self.heights.items():
                self.worksheet.set_row_pixels(row, height)
        self.worksheet.hide_gridlines(2)
        # Names such as 0001 are text on purpose.
        self.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        tops = [0, *itertools.accumulate(self.heights.get(row, _ROW) for row in range(self.row))]
        width = self.width(0, max(used, prose_span))
        set_up_printing(self.worksheet, width, tops, self._section_starts, self._printed_header)

    def _prose_span(self, used: int) -> int:
        least, most = _PROSE_WIDTHS
        span = self.span_of(0, least)
        while span < used and self.width(0, span + 1) <= most:
            span += 1
        return span

    def _fit_wrapped(self) -> None:
        for top, column, span, texts, style in self._wrapped:
            width = self.width(column, span)
            for row, text in enumerate(texts, top):
                if text:
                    self.heighten(row, height_of(text, style, width))
        self._wrapped.clear()
