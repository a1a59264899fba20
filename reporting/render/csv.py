"""Rows as CSV in UTF-8."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_RUNS_AS_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(header: Iterable[str], rows: Iterable[Iterable[Any]], path: Path) -> None:
    """An undefined value is empty. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_RUNS_AS_FORMULA) else value
    return value if value == value else None
