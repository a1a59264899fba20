"""A labelled matrix: truth down, predicted across, with a boxed diagonal and margins of totals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from layout_report import palette
from layout_report.columns import Kind
from layout_report.metrics.arrays import Bools, Floats
from layout_report.writers.workbook.sheet import Sheet
from layout_report.writers.workbook.styles import CELL, HEADER, NOTE, NUMBER_FORMATS, Style
from layout_report.writers.workbook.text import widest, width_of

CellKind = Kind | Literal["pixels"]
Fills = Sequence[Sequence[str | None]]

# A scale's fills, and the rate at which each begins.
RIGHT = (palette.RIGHT_STEPS, palette.RIGHT_FROM)
WRONG = (palette.WRONG_STEPS, palette.WRONG_FROM)
NEUTRAL = (palette.NEUTRAL_STEPS, palette.WRONG_FROM)

_MOST_ROOMY = 16  # with more columns than this, they are narrow and their labels stand upright
_LABEL_WIDTHS = (130, 300)
_HEAD = replace(HEADER, colour=palette.INK, fill=palette.WASH, align="center", wrap=True, rule=palette.MUTED)
_AXIS = replace(HEADER, valign="vcenter", indent=1)
_LABEL = replace(CELL, size=10, bold=True, fill=palette.WASH, indent=1, wrap=True)
_VALUE = Style(align="right", indent=1, rule=palette.RULE)
_IN_THOUSANDS = '[>=999500]#,##0.0,,"M";[>=999.5]0,"k";#'

# A format has room for two conditions, so one of a pair guards against a false 0 and the other against a false 1.
NEAR_ZERO = {"share": '[=0]"·";[<0.0005]"<0.1%";0.0%', "score": '[=0]"·";[<0.0005]"<0.001";0.000'}
NEAR_ONE = {
    "share": '[>=0.999999999]0%;[>=0.9995]">99.9%";0.0%',
    "score": '[>=0.999999999]0.000;[>=0.9995]">0.999";0.000',
}


@dataclass(frozen=True)
class Axes:
    rows: Sequence[str]
    columns: Sequence[str]
    same: Bools  # (rows, columns): the diagonal, which is not straight where the two sides' classes differ

    @classmethod
    def square(cls, labels: Sequence[str]) -> "Axes":
        return cls(labels, labels, np.eye(len(labels), dtype=bool))

    @property
    def is_large(self) -> bool:
        return len(self.columns) > _MOST_ROOMY


@dataclass(frozen=True)
class Cells:
    """A matrix's body, or one of its margins."""

    values: Floats
    kind: CellKind
    label: str = ""  # of a margin
    fills: Fills | None = None  # of a body
    formula: Callable[..., str | None] | None = None  # from an index of `values` to the formula that gives it


def rate_fills(rates: Floats, right: Bools, neutral: Bools | None = None) -> list[list[str | None]]:
    """The palette's fixed scales: one hue where `right`, grey where `neutral`, and the other hue elsewhere."""

    def fills(steps: Sequence[str], starts: Sequence[float]) -> NDArray[np.object_]:
        return np.array([None, *steps])[np.searchsorted(starts, np.nan_to_num(rates), "right")]

    others = np.where(neutral if neutral is not None else False, fills(*NEUTRAL), fills(*WRONG))
    chosen: list[list[str | None]] = np.where(right, fills(*RIGHT), others).tolist()
    return chosen


def write_legend(sheet: Sheet, scales: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """A row for each named scale of (label, fill) steps."""
    swatch = Style(size=9, align="center", box=palette.PAPER)
    for name, steps in scales.items():
        caption = replace(NOTE, size=9, align="right", valign="vcenter", indent=1)
        sheet.put(sheet.row, 0, name, caption)
        sheet.widen(0, width_of(name, caption))
        for column, (label, fill) in enumerate(steps, 1):
            sheet.put(sheet.row, column, label, replace(swatch, fill=fill))
            sheet.widen(column, width_of(label, swatch))
        sheet.heighten(sheet.row, 18)
        sheet.row += 1


def rate_scale(steps: Sequence[str], starts: Sequence[float]) -> list[tuple[str, str]]:
    """One of the palette's scales, for `write_legend`."""
    return list(zip([f"< {starts[1]:.0%}", *(f"≥ {start:.0%}" for start in starts[1:])], steps, strict=True))


def write_heads(sheet: Sheet, axes: Axes, margins: Sequence[str] = (), *, compact: bool | None = None) -> range:
    """The names of the axes and of the columns. Returns their rows."""
    compact = axes.is_large if compact is None else compact
    top, labels = sheet.row, [*axes.columns, *margins]
    sheet.put(top, 0, None, _AXIS)
    sheet.put(top, 1, "Predicted →", _AXIS, len(labels))
    sheet.put(top + 1, 0, "Truth ↓", replace(_AXIS, valign="bottom"))
    style = replace(_HEAD, size=9, rotation=90) if compact else replace(_HEAD, align="right", indent=1)
    for column, label in enumerate(labels, 1):
        sheet.put(top + 1, column, label, replace(style, wrap=not compact))
    if compact:
        sheet.heighten(top + 1, min(widest(labels, style), _LABEL_WIDTHS[1]))
    else:
        width = min(widest([word for label in labels for word in label.split(" ")], style) + 2, _LABEL_WIDTHS[0])
        for column in range(len(labels)):
            sheet.widen(column + 1, width)
    sheet.row += 2
    return range(top, sheet.row)


def write_body(
    sheet: Sheet,
    axes: Axes,
    body: Cells,
    beside: Sequence[Cells] = (),
    below: Sequence[Cells] = (),
    *,
    compact: bool | None = None,
) -> None:
    """The rows under `write_heads`. A margin `below` may run on under those `beside`."""
    compact = axes.is_large if compact is None else compact
    top, (rows, columns) = sheet.row, body.values.shape
    value = replace(_VALUE, size=9, align="center", indent=0) if compact else _VALUE
    total = replace(value, fill=palette.WASH)
    labels = [*axes.rows, *(margin.label for margin in below)]
    for row, label in enumerate(labels, top):
        sheet.put(row, 0, label, _LABEL)
        sheet.heighten(row, 20 if compact else 24)
    sheet.widen(0, min(max(widest(labels, _LABEL) + 2, _LABEL_WIDTHS[0]), _LABEL_WIDTHS[1]))
    for row, column in np.ndindex(rows, columns):
        style = replace(value, bold=True, box=palette.INK) if axes.same[row, column] else value
        if body.fills and body.fills[row][column]:
            style = replace(style, fill=body.fills[row][column])
        _put(sheet, top + row, 1 + column, body, (row, column), style, compact)
    for column in range(columns):
        sheet.widen(1 + column, _width(body, value, compact))
    for column, margin in enumerate(beside, 1 + columns):
        sheet.widen(column, _width(margin, total, compact))
        for row in range(rows):
            _put(sheet, top + row, column, margin, (row,), total, compact)
    for row, margin in enumerate(below, top + rows):
        for column in range(len(margin.values)):
            one = replace(margin, values=margin.values[column : column + 1])
            sheet.widen(1 + column, _width(one, total, compact))
            _put(sheet, row, 1 + column, margin, (column,), total, compact)
    sheet.row += len(labels)


def _number_format(cells: Cells, value: float, compact: bool) -> str:
    if cells.kind in NEAR_ZERO:
        # A formula's value will change, and whoever colours it also guards the upper end.
        return (NEAR_ONE if value > 0.5 and not cells.formula else NEAR_ZERO)[cells.kind]
    if cells.kind == "pixels" and compact:
        return _IN_THOUSANDS
    if cells.kind in ("pixels", "count"):
        return f'{NUMBER_FORMATS["count"]};"·"'
    return '+0.0%;−0.0%;"·"' if cells.kind == "change" else "General"


def _width(cells: Cells, style: Style, compact: bool) -> int:
    """Of the widest value. What a formula gives is never larger than what it was stored with."""
    largest = np.nanmax(np.abs(cells.values), initial=0)
    if cells.kind == "pixels" and compact:
        text = f"{largest / 1e6:,.1f}M" if largest >= 1e7 else "9.9M"
    else:
        text = f"{largest:,.0f}" if cells.kind in ("pixels", "count") else ">99.9%"
    return max(width_of(text, replace(style, bold=True)) + 2, 0 if compact else 72)


def _put(
    sheet: Sheet, row: int, column: int, cells: Cells, index: tuple[int, ...], style: Style, compact: bool
) -> None:
    value = float(cells.values[index])
    style = replace(style, number=_number_format(cells, value, compact))
    if formula := cells.formula and cells.formula(*index):
        sheet.put_formula(row, column, formula, value, style)
    else:
        sheet.put(row, column, value, style)
