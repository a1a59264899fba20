"""Turning the values in a file into numbers, ids and names."""

import math
import struct
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.source import Id, Locate
from layout_report.reporting.wording import HAS_TAG, tag_attribute

Key = TypeVar("Key", bound=Hashable)
Number = str | bytes | float | None  # as the file has it: XML gives text, and None for what is missing

_NO_TAG = {"", "None"}  # the latter is how OmniDocBench writes an empty list
_MOST_TAGS = 100

TRUE_WORDS = frozenset({"1", "1.0", "true", "yes", "wahr", "ja"})
FALSE_WORDS = frozenset({"", "0", "0.0", "false", "no", "falsch", "nein", "unspecified"})


def to_floats(values: Sequence[Any], locate: Locate, what: str) -> Floats:
    """Convert them all at once; only a failure looks at them one by one."""
    if values and not isinstance(values[0], str | bytes):
        with suppress(struct.error):  # three times as fast, for what is numbers already
            return np.frombuffer(bytearray(struct.Struct(f"{len(values)}d").pack(*values)))
    try:
        return np.fromiter(map(float, values), np.float64, len(values))
    except (TypeError, ValueError):
        place = next(place for place, value in enumerate(values) if not _is_number(value))
    problem = "is missing" if values[place] is None else f"is {quoted(values[place])}, which is not a number"
    raise InputError(f"{locate(place)}: {what} {problem}. Mend that record, or export again.")


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def as_id(text: str) -> Id:
    """An integer where the text is exactly one; 007 is a name."""
    digits = text.removeprefix("-")
    return int(text) if digits.isdecimal() and len(digits) < 20 and str(int(text)) == text else text


def as_flag(text: str) -> bool | None:
    """None for a word that means neither yes nor no."""
    word = text.strip().lower()
    return True if word in TRUE_WORDS else False if word in FALSE_WORDS else None


def as_pose(text: str | None) -> str | None:
    pose = (text or "").strip()
    return None if pose.lower() in ("", "unspecified") else pose


def as_numbers(values: Sequence[object] | Floats) -> Floats:
    """NaN for what is not a number."""
    try:
        return np.array(values, np.float64).reshape(len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array(list(map(as_number, values)))


def as_order(places: Sequence[object] | Floats) -> Ints | None:
    """Whole numbers in the same order, with -1 for what is missing or negative. None unless two of them differ."""
    numbers = as_numbers(places)
    stated = numbers[numbers >= 0]
    if not len(stated) or stated.min() == stated.max():
        return None
    are_whole = stated.max() < 2**31 and (stated == np.floor(stated)).all()
    order = np.full(len(numbers), -1)
    order[numbers >= 0] = stated if are_whole else np.unique(stated, return_inverse=True)[1]
    return order


def attribute_columns(key: str, values: Sequence[object]) -> dict[str, Sequence[str | None]]:
    """A field of every page as attributes. A page has one value of each, so a list of tags gives one for each tag."""
    if list not in map(type, values):
        texts = list(map(_as_attribute, values))
        return {key: texts} if any(texts) else {}
    lists = (value if isinstance(value, list) else [value] for value in values)
    tags = [{tag.strip() for tag in listed if isinstance(tag, str)} - _NO_TAG for listed in lists]
    uses = Counter(tag for own in tags for tag in sorted(own))
    commonest = sorted(tag for tag, _ in uses.most_common(_MOST_TAGS))
    return {tag_attribute(key, tag): [HAS_TAG if tag in own else None for own in tags] for tag in commonest}


def _as_attribute(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    return str(value).lower() if isinstance(value, int | float) else None


def flattened(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """With {"box": {"x": 1}} as {"box.x": 1}, to a depth of three."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def without_keys(record: Mapping[str, Any], keys: Container[str]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}


def number_in_order(keys: Iterable[Key], known: Iterable[Key] = ()) -> tuple[Ints, list[Key]]:
    """Number keys as they first appear, after those already known: (each key's number, the distinct keys)."""
    fresh = count()
    number = defaultdict(fresh.__next__, zip(dict.fromkeys(known), fresh, strict=False))
    return np.fromiter(map(number.__getitem__, keys), np.int64), list(number)


def base_name(path: str) -> str:
    """The last part of a path that was written on any system."""
    return path.strip().replace("\\", "/").rpartition("/")[2]


def page_name(document: str, page_no: object) -> str:
    """The name of a page that has no file of its own."""
    stem, _, ending = document.rpartition(".")
    is_extension = stem and ending.isalpha() and ending.isascii() and len(ending) <= 4
    return f"{stem if is_extension else document}_page_{page_no}"


def unless_all_none(column: list[Any]) -> list[Any] | None:
    return None if column.count(None) == len(column) else column


def unless_all_nan(column: Floats | None) -> Floats | None:
    return None if column is None or np.isnan(column).all() else column


def as_number(value: object) -> float:
    """NaN for anything else."""
    if isinstance(value, bool):
        return math.nan
    try:
        return float(str(value).replace(",", ".").removesuffix("%"))
    except ValueError:
        return math.nan


def is_pdf(name: object) -> bool:
    return str(name).lower().endswith(".pdf")
