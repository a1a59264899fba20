"""A folder of outputs as lines of text, to compare with a frozen copy."""

import datetime
import json
import re

from support.workbooks import values_of

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WEEK = re.compile(rf"week (\d+)(?= \(({_DATE.pattern})\))")


def frozen_lines(folder):
    """Every JSON value and workbook cell. Dates count back from today, since the demo's do."""
    lines = []
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix == ".json":
            lines += _json_lines(path.name, json.loads(path.read_text("utf-8")))
        elif path.suffix == ".jsonl":
            lines += _json_lines(path.name, [json.loads(row) for row in path.read_text("utf-8").splitlines()])
        elif path.suffix == ".xlsx":
            lines += _cell_lines(path)
    return [_DATE.sub(_days_ago, _WEEK.sub(_week_of_its_date, line)) for line in lines]


def _json_lines(name, value):
    """A line for each innermost record, so that a change shows as a short difference."""
    if isinstance(value, dict):
        nested = {key: part for key, part in value.items() if _holds_records(part)}
        flat = {key: part for key, part in value.items() if key not in nested}
        lines = [f"{name}: {_text(flat)}"] if flat else []
        return lines + [line for key, part in nested.items() for line in _json_lines(f"{name} {key}", part)]
    if _holds_records(value):
        return [line for part in value for line in _json_lines(name, part)]
    return [f"{name}: {_text(value)}"]


def _holds_records(value):
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(part, dict) for part in value))


def _cell_lines(path):
    for sheet in values_of(path):
        for row in sheet.values:
            if cells := [_text(cell) for cell in row if cell not in (None, "")]:
                yield f"{path.name} {sheet.title}: {' | '.join(cells)}"


def _text(value):
    if isinstance(value, float):
        return f"{round(value, 9) + 0:.6g}"  # the last digits differ between processors
    if isinstance(value, dict):
        return " ".join(f"{key}={_text(part)}" for key, part in value.items())
    if isinstance(value, list):
        return f"[{' '.join(map(_text, value))}]"
    return " ".join(str(value).split())


def _week_of_its_date(match):
    """A wrong number stays, and so differs from the frozen copy."""
    return "week N" if int(match[1]) == datetime.date.fromisoformat(match[2]).isocalendar().week else match[0]


def _days_ago(match):
    return f"day{(datetime.date.fromisoformat(match[0]) - datetime.date.today()).days:+}"
