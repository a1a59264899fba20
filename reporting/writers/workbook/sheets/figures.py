"""Which figures a model's sheets show, and how."""

from collections.abc import Sequence
from dataclasses import replace

from layout_report.columns import Column
from layout_report.report import Report
from layout_report.writers.workbook.table import Field

_WITH_BARS = ("cote", "map", "ap", "f1", "pixel_f1")
_BY_CLASS = ("map50_gain", "f1_gain", "f1_change", "map_change")


def with_bars(fields: Sequence[Field]) -> list[Field]:
    """A bar for the leading scores only: one in every column would hide the numbers."""
    return [replace(field, shade="bar") if field.column.key in _WITH_BARS else field for field in fields]


def cause_columns(report: Report) -> dict[str, Column]:
    """The columns, as the causes and fixes use them: between two taxonomies, those ignore class."""
    if not report.diagnosis.ignores_class:
        return report.columns
    renamed = {key: replace(report.columns[key], label=f"{report.columns[key].label} (any class)") for key in _BY_CLASS}
    return report.columns | renamed
