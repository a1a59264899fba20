"""The hidden sheet behind the Drill-down sheet: a row for each choice, and a column for each matrix cell that occurs.

    |     | A       | B       | C    | D          | E          |
    | 1   |         | the row |      | Background | Text       |  truth
    | 2   |         |         |      | Text       | Text       |  predicted
    | 3   |         | a hint  |      |            |            |  shown when nothing matches
    | 4 … | choices | figures | view | pixels     | pixels     |  a zero is not stored

So one exact search finds the row, and each cell of a matrix is a plain INDEX.
"""

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from layout_report.metrics.arrays import Bools
from layout_report.reporting.blocks.matrix import Axes, DrillDown
from layout_report.reporting.render.xlsx.book import Book
from layout_report.reporting.render.xlsx.sheet import Sheet
from layout_report.reporting.render.xlsx.styles import BODY

DATA_SHEET = "Drill-down data"
FIGURES, VIEW = 1, 2
_FIRST_ROW, _FIRST_COLUMN = 3, 3
_LONGEST_CHOICE = 240  # Excel cuts a choice at 255 characters, and counts an emoji as two


class DataSheet:
    """It reads the name Choice, and defines Choices and ChosenRow."""

    def __init__(self, book: Book, drill_down: DrillDown) -> None:
        sheet, axes = book.hidden_sheet(DATA_SHEET), drill_down.matrices["values"][1].axes
        self._last_row = _FIRST_ROW + len(drill_down.choices)
        cells, cell = np.unique(drill_down.row * len(axes.columns) + drill_down.column, return_inverse=True)
        self._column_of = {divmod(each, len(axes.columns)): at for at, each in enumerate(cells.tolist(), _FIRST_COLUMN)}
        self._write_header(sheet, axes)
        taken, style, rows = set[str](), sheet.number_of(BODY), np.arange(_FIRST_ROW, self._last_row)
        choices = [_distinct(name, taken) for name in drill_down.choices]
        for column, texts in enumerate((choices, drill_down.figures, drill_down.files)):
            sheet.cells.set_texts(rows, column, style, texts)
        sheet.cells.set_numbers(_FIRST_ROW + drill_down.choice, _FIRST_COLUMN + cell, style, drill_down.pixels)
        if drill_down.neutral.any():
            self._write_neutral_cells(sheet, drill_down.neutral)

    def lookup(self, column: int) -> str:
        """An expression for the chosen row's entry in a column."""
        letters = xl_col_to_name(column)
        return f"INDEX('{DATA_SHEET}'!${letters}$1:${letters}${self._last_row},ChosenRow)"

    def formula(self, row: int, column: int) -> str | None:
        """For a cell of the pixel matrix; None if it is 0 for every choice."""
        return f"={self.lookup(self._column_of[row, column])}+0" if (row, column) in self._column_of else None

    def _write_neutral_cells(self, sheet: Sheet, neutral: Bools) -> None:
        """Below the choices: a 1 in the place of each cell that is neither right nor wrong."""
        top, (rows, columns) = self._last_row + 1, neutral.shape
        for row, column in np.argwhere(neutral).tolist():
            sheet.put(top + row, column, 1)
        cells = xl_range_abs(top, 0, top + rows - 1, columns - 1)
        sheet.workbook.define_name("NeutralCells", f"='{DATA_SHEET}'!{cells}")

    def _write_header(self, sheet: Sheet, axes: Axes) -> None:
        sheet.workbook.define_name("Choices", f"='{DATA_SHEET}'!$A${_FIRST_ROW + 1}:$A${self._last_row}")
        sheet.workbook.define_name("ChosenRow", f"='{DATA_SHEET}'!$B$1")
        sheet.put(0, 0, "The row that the Drill-down sheet shows")
        # MATCH and SUMIFS would read * and ? as wildcards, and ignore case.
        sheet.put_formula(0, 1, f"=MAX({_FIRST_ROW},SUMPRODUCT(EXACT(Choices,Choice)*ROW(Choices)))", _FIRST_ROW + 1)
        sheet.put(0, VIEW, "Truth")
        sheet.put(1, VIEW, "Predicted")
        sheet.put(_FIRST_ROW - 1, FIGURES, "Nothing has that name. Pick one from the list.")
        for (row, column), number in self._column_of.items():
            sheet.put(0, number, axes.rows[row])
            sheet.put(1, number, axes.columns[column])
            sheet.widen(number, 110)
        for column in range(_FIRST_COLUMN):
            sheet.widen(column, 400)


def _distinct(name: str, taken: set[str]) -> str:
    half = _LONGEST_CHOICE // (4 if max(name) > "\uffff" else 2)
    short = choice = name if len(name) <= 2 * half else f"{name[:half]}…{name[-half:]}"
    if choice in taken:
        choice = f"{short} (#{len(taken) + 1})"
    taken.add(choice)
    return choice
