"""A sheet's cells as arrays, and as XML many at a time. XlsxWriter would take ten times as long, cell by cell."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray
from xlsxwriter.utility import xl_col_to_name

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.batches import cut_by_work
from layout_report.reporting.render.xlsx.text import cut_to

Value = str | float | None
"""None and NaN are blank. A string is always text."""

_BLANK, _NUMBER, _TEXT, _FORMULA = range(4)
_OPENINGS = ('"/>', '"><v>', '" t="s"><v>', '"')  # by kind, after the style
_ENDINGS = np.array(["", "</v></c>", "</v></c>", "</v></c>"], object)
_CELLS_A_BATCH = 20_000
_LONGEST_TEXT = 32_767
# What XML cannot hold is written as _x0007_, so an underscore that would begin such a code is too.
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_CODED = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")


class SharedTexts:
    """A workbook holds each text once, and its cells hold the text's number."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def numbers(self, texts: Iterable[str | None]) -> list[float]:
        """NaN for no text."""
        numbers = self._numbers
        return [numbers.setdefault(text, len(numbers)) if text else math.nan for text in texts]

    def xml(self) -> Iterator[str]:
        texts = list(self._numbers)
        for first in range(0, len(texts), _CELLS_A_BATCH):
            batch = texts[first : first + _CELLS_A_BATCH]
            yield "".join([f'<si><t xml:space="preserve">{_escaped(text)}</t></si>' for text in batch])


class _Run(NamedTuple):
    """An entry per cell, by rising row."""

    row: Ints
    column: Ints
    style: Ints
    kind: Ints
    value: Floats  # a number, or that of a text or formula; NaN is blank


class Cells:
    """A style is a number here. A cell is set once, except that a single one may replace a single one."""

    def __init__(self, texts: SharedTexts) -> None:
        self._texts = texts
        self._runs: list[_Run] = []
        self._single: dict[tuple[int, int], tuple[int, int, float]] = {}
        self._formulas: list[str] = []

    def set(self, row: int, column: int, style: int, value: Value) -> None:
        if value is None or isinstance(value, str):
            self._single[row, column] = style, _TEXT, self._texts.numbers([value])[0]
        else:
            self._single[row, column] = style, _NUMBER, value

    def set_formula(self, row: int, column: int, style: int, formula: str, result: Value) -> None:
        self._single[row, column] = style, _FORMULA, self._formula_number(formula, result)

    def set_numbers(self, rows: Ints, columns: ArrayLike, styles: ArrayLike, numbers: ArrayLike) -> None:
        """The rows rise. The others have an entry per cell, or one for all."""
        self._runs.append(_Run(*np.broadcast_arrays(rows, columns, styles, _NUMBER, numbers)))

    def set_texts(
        self,
        rows: Ints,
        column: int,
        styles: ArrayLike,
        texts: Sequence[str | None],
        formulas: Iterable[tuple[int, str]] = (),
    ) -> None:
        """`formulas` are by their places among the texts, which are then their results."""
        values = np.array(self._texts.numbers(texts), float)
        kinds = np.full(len(values), _TEXT, np.int8)
        for at, formula in formulas:
            kinds[at], values[at] = _FORMULA, self._formula_number(formula, texts[at])
        self._runs.append(_Run(*np.broadcast_arrays(rows, column, styles, kinds, values)))

    def finish(self) -> None:
        """Call it once all are set."""
        single = np.array([(*place, *cell) for place, cell in sorted(self._single.items())], float).reshape(-1, 5).T
        row, column, style, kind = single[:4].astype(np.int64)
        self._runs.append(_Run(row, column, style, kind, single[4]))
        self._single.clear()

    def last_cell(self) -> tuple[int, int]:
        ends = np.max([(run.row.max(initial=0), run.column.max(initial=0)) for run in self._runs], axis=0)
        return int(ends[0]), int(ends[1])

    def xml(self, style_ids: Sequence[str], heights: dict[int, int]) -> Iterator[str]:
        """The rows, a batch at a time. `style_ids` are the file's own, and heights are in pixels."""
        last_row, last_column = self.last_cell()
        cell_count = np.zeros(max([last_row, *heights]) + 1, np.int64)
        for run in self._runs:
            np.add.at(cell_count, run.row, 1)
        letters = np.array([f'<c r="{xl_col_to_name(column)}' for column in range(last_column + 1)], object)
        openings = np.array([[f'" s="{style}{opening}' for opening in _OPENINGS] for style in style_ids], object)
        formulas = np.array(self._formulas, object)
        for batch in cut_by_work(cell_count + 1, _CELLS_A_BATCH):
            row, column, style, kind, value = self._in_order(batch)
            kind = np.where(np.isfinite(value), kind, _BLANK)
            row_names = np.array([str(each + 1) for each in range(batch.start, batch.stop)], object)
            contents = _written(value)
            contents[kind == _BLANK] = ""
            contents[kind == _FORMULA] = formulas[value[kind == _FORMULA].astype(np.int64)]
            pieces = [letters[column], row_names[row - batch.start], openings[style, kind], contents, _ENDINGS[kind]]
            yield _rows(batch, row, np.column_stack(pieces), heights)

    def _formula_number(self, formula: str, result: Value) -> int:
        if isinstance(result, str):
            kind, stored = ' t="str"', _escaped(result)
        else:
            kind, stored = "", "" if result is None or not math.isfinite(result) else str(result)
        self._formulas.append(f"{kind}><f>{_escaped(formula.removeprefix('='))}</f><v>{stored}")
        return len(self._formulas) - 1

    def _in_order(self, rows: slice) -> _Run:
        parts = []
        for run in self._runs:
            first, end = np.searchsorted(run.row, (rows.start, rows.stop))
            parts.append([array[first:end] for array in run])
        cells = _Run(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((cells.column, cells.row))
        return _Run._make(array[order] for array in cells)


def _rows(rows: slice, row_of_cell: Ints, pieces: NDArray[Any], heights: dict[int, int]) -> str:
    """`pieces` has a line for each cell."""
    flat = pieces.ravel().tolist()
    edges = (np.searchsorted(row_of_cell, np.arange(rows.start, rows.stop + 1)) * pieces.shape[1]).tolist()
    parts = []
    for row, first, end in zip(range(rows.start, rows.stop), edges, edges[1:], strict=False):
        height = f' ht="{heights[row] * 0.75}" customHeight="1"' if row in heights else ""
        parts.append(f'<row r="{row + 1}"{height}>{"".join(flat[first:end])}</row>')
    return "".join(parts)


def _written(numbers: Floats) -> NDArray[np.object_]:
    """Each with the fewest digits that give it back exactly, which is what JSON encoders are fast at."""
    listed = msgspec.json.encode([*numbers.tolist(), 0]).decode()
    return np.array(listed[1:].replace(".0,", ",").split(",")[:-1], object)


def _escaped(text: str) -> str:
    text = cut_to(text, _LONGEST_TEXT)
    if not text.isprintable() or "_x" in text:
        text = _CODED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return escape(text, quote=False)
