"""The rows of one table or of a folder of them, as numbers and as text, however the spreadsheet spelled them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.source import Id, Locate
from layout_report.reporting.readers.table_files import RawTable
from layout_report.reporting.readers.values import (
    as_flag,
    as_order,
    number_in_order,
    quoted,
    to_floats,
    unless_all_nan,
    unless_all_none,
)
from layout_report.reporting.readers.vocabulary import BOX_ID, NUMERIC, ORDER, key_of

_OTHER_MARK = {".": ",", ",": "."}
_NO_NUMBER = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "-"]
_SPACES = "[ '’\u00a0\u202f]"


@dataclass(frozen=True)
class Categorical:
    """A column as its distinct values, and which of them each row has."""

    index: Ints  # -1 for an empty cell
    values: list[str]

    def at(self, index: Ints) -> list[str | None]:
        values = [*self.values, None]
        return [values[at] for at in index.tolist()]

    def merged(self, keys: Sequence[str]) -> "Categorical":
        """With the values that have the same key as one, spelled as it first appears."""
        number, _ = number_in_order(keys)
        _, first = np.unique(number, return_index=True)
        return Categorical(np.append(number, -1)[self.index], [self.values[at] for at in first])


class Rows:
    def __init__(self, tables: list[RawTable]) -> None:
        self.tables = tables
        lengths = [len(table.columns[0]) for table in tables]
        # It outlives the table, so it holds none of the columns.
        self.locate: Locate = partial(_locate, [(each.name, each.place) for each in tables], [0, *accumulate(lengths)])
        self.table = np.repeat(np.arange(len(tables)), lengths)
        self.headings = {key_of(heading): heading.strip() for table in tables for heading in table.headings}
        self.headings.pop("", None)
        self.unread = dict(self.headings)
        self._columns: dict[str, Any] = {}
        self._keys = [[key_of(heading) for heading in table.headings] for table in tables]
        numeric = (self._column(key) for key in self.headings if key in NUMERIC)
        self._mark = _decimal_mark(numeric, comma_separated=all(table.comma_separated for table in tables))

    def __len__(self) -> int:
        return len(self.table)

    def refuse(self, wrong: Bools, problem: str) -> None:
        if wrong.any():
            raise InputError(f"{self.locate(int(wrong.argmax()))}: {problem}")

    def find(self, keys: Iterable[str]) -> str | None:
        return next((key for key in keys if key in self.unread), None)

    def texts(self, keys: Iterable[str]) -> Categorical | None:
        """The first of these columns that the table has, unless it is empty. It then counts as read."""
        if (key := self.find(keys)) is None:
            return None
        heading = self.unread.pop(key)
        if (texts := self.peek(key)) is None:
            raise InputError(f"{self.tables[0].name}: each cell of {heading} must hold one value, as text or a number.")
        return texts if texts.values else None

    def peek(self, key: str) -> Categorical | None:
        return _as_texts(self._column(key))

    def numbers(self, keys: Iterable[str]) -> Floats | None:
        if (key := self.find(keys)) is None:
            return None
        return _as_numbers(self._column(key), self.unread.pop(key), self._mark, self.locate)

    def stated_numbers(self, keys: Iterable[str], rows: Ints) -> Floats | None:
        """Those rows of the first of these columns that is not empty."""
        columns = (unless_all_nan(self.numbers([key])) for key in keys)
        return next((unless_all_nan(column[rows]) for column in columns if column is not None), None)

    def order(self, rows: Ints) -> Ints | None:
        """A column called "order" can be something else than numbers, and is then left unread."""
        for key in filter(self.unread.__contains__, ORDER):
            if (texts := self.peek(key)) and (order := as_order([*texts.values, None])) is not None:
                del self.unread[key]
                return order[texts.index[rows]]
        return None

    def ids(self, rows: Ints) -> list[Id | None] | Ints | None:
        if (key := self.find(BOX_ID)) is None:
            return None
        column = self._column(key).take(rows)
        with suppress(pa.ArrowException):
            numbers = column.cast(pa.int64())
            column = numbers if not _is_text(column) or numbers.cast(column.type).equals(column) else column
        if not _is_text(column) and not pa.types.is_integer(column.type):
            return None
        del self.unread[key]
        if pa.types.is_signed_integer(column.type) and len(column) and not column.null_count:
            return np.array(column, np.int64)
        return unless_all_none([None if cell == "" else cell for cell in column.to_pylist()])

    def tag_lists(self, key: str) -> Categorical | None:
        """A column of lists of words, with each cell as a CSV file would have it."""
        try:
            return _as_texts(pc.binary_join_element_wise('["', pc.binary_join(self._column(key), '", "'), '"]', ""))
        except pa.ArrowException:
            return None

    def unread_cells(self, rows: Ints) -> dict[str, list[object]]:
        """Of the unread columns that hold text or numbers, by heading."""
        cells = {}
        for key, heading in self.unread.items():
            column = self._column(key)
            if _is_text(column) or pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
                cells[heading] = [None if cell == "" else cell for cell in column.take(rows).to_pylist()]
        return cells

    def flags(self, keys: Sequence[str], rows: Ints) -> Bools | None:
        """None unless one of those rows is flagged."""
        if (texts := self.texts(keys)) is None:
            return None
        flags = [as_flag(text) for text in texts.values]
        if None in flags:
            word = flags.index(None)
            self.refuse(texts.index == word, f"{keys[0]} is {quoted(texts.values[word])}. It must be 0 or 1.")
        column: Bools = np.array([*flags, False])[texts.index[rows]]
        return column if column.any() else None

    def four_numbers(self, key: str) -> Floats:
        """(4, rows), from cells such as [10, 20, 30, 40]."""
        column, heading = self._column(key), self.unread.pop(key)
        if _is_text(column):
            column = pc.utf8_trim(column, "[]() ")
            column = pc.split_pattern_regex(pc.if_else(pc.equal(column, ""), None, column), r"\s*,\s*|\s+")
        try:
            length = pc.list_value_length(column).fill_null(0).to_numpy()
        except pa.ArrowException:
            length = column.is_valid().to_numpy(zero_copy_only=False).astype(np.int64)
        self.refuse((length != 0) & (length != 4), f"{heading} must hold four numbers.")
        rows = np.flatnonzero(length)
        numbers = np.full((4, len(self)), np.nan)
        if len(rows):
            flat = _as_numbers(column.flatten(), heading, ".", lambda at: self.locate(int(rows[at // 4])))
            numbers[:, rows] = flat.reshape(-1, 4).T
        return numbers

    def _column(self, key: str) -> Any:
        if key not in self._columns:
            self._columns[key] = self._join_column(key)
        return self._columns[key]

    def _join_column(self, key: str) -> Any:
        parts = []
        for table, keys in zip(self.tables, self._keys, strict=True):
            found = [table.columns[at] for at, other in enumerate(keys) if other == key]
            if not all(column.equals(found[0]) for column in found[1:]):
                raise InputError(f"{table.name} has several columns called {self.headings[key]}. Keep one of them.")
            parts.append(found[0] if found else pa.nulls(len(table.columns[0])))
        try:
            joined = pa.concat_tables([pa.table({key: part}) for part in parts], promote_options="permissive")
        except pa.ArrowException:
            raise InputError(
                f"{self.headings[key]} holds numbers in some of the files and text in others. Save them all alike."
            ) from None
        column = joined.column(0)
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _locate(tables: list[tuple[str, Locate]], starts: list[int], row: int) -> str:
    table = bisect_right(starts, row) - 1
    name, place = tables[table]
    return f"{name}, {place(row - starts[table])}"


def _is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _as_texts(column: Any) -> Categorical | None:
    """None for lists, pictures and the like."""
    try:
        encoded = pc.dictionary_encode(column)
        distinct = encoded.dictionary.cast(pa.string()).to_pylist()
    except pa.ArrowException:
        return None
    # Arrow writes 3.0 as 3, which undoes what a blank cell does to a column of integers in pandas.
    renumbered, values = number_in_order([(text or "").strip() for text in distinct], [""])
    index = np.append(renumbered - 1, -1)[encoded.indices.fill_null(-1).to_numpy()]
    return Categorical(index, values[1:])


def _has_mark(column: Any, mark: str) -> bool:
    """Might any cell of a text column have it? Its cells lie end to end in one buffer, which is quick to search."""
    characters = column.buffers()[2]
    return characters is not None and bool((np.frombuffer(characters, np.uint8) == ord(mark)).any())


def _commas_to_points(column: Any) -> Any:
    """Swapping the bytes in that buffer is several times faster than replacing text cell by cell."""
    valid, offsets, characters = column.buffers()
    swapped = pa.py_buffer(bytes(characters or b"").replace(b",", b"."))
    return pa.Array.from_buffers(column.type, len(column), [valid, offsets, swapped], offset=column.offset)


def _decimal_mark(columns: Iterable[Any], *, comma_separated: bool) -> str | None:
    """The mark that some number shows to be the decimal one: 0,5 or 1.234,5 does, but 1,234 does not."""
    texts = [column for column in columns if _is_text(column)]
    marks = [mark for mark in ".," if any(_has_mark(column, mark) for column in texts)]
    if comma_separated and "," not in marks:
        return "."
    for rows in (200, None):
        for mark in marks:
            other = _OTHER_MARK[mark]
            telling = rf"(^\s*[+-]?0?|\d{{4}}|\d[{other}]\d{{3}})[{mark}]\d|[{mark}](\d\d?|\d{{4,}})(\s*$|[eE])"
            if any(pc.any(pc.match_substring_regex(column[:rows], telling)).as_py() for column in texts):
                return mark
    return None


def _as_numbers(column: Any, heading: str, mark: str | None, locate: Locate) -> Floats:
    """NaN for an empty cell."""
    if _is_text(column):
        column = _with_decimal_points(column, heading, mark, locate)
    try:
        if not pa.types.is_boolean(column.type):
            numbers: Floats = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return numbers
    except pa.ArrowException:
        pass
    if _is_text(column):
        cells = column.to_pylist()
    else:  # the message names the type, as the value may be a picture
        cells = [column.type if is_valid else None for is_valid in column.is_valid().to_pylist()]
    return to_floats([np.nan if cell is None else cell for cell in cells], locate, heading)


def _with_decimal_points(written: Any, heading: str, mark: str | None, locate: Locate) -> Any:
    with suppress(pa.ArrowInvalid):  # clean columns need none of the rest
        if mark == ".":
            return written.cast(pa.float64())
        if not _has_mark(written, "."):
            return (_commas_to_points(written) if mark else written).cast(pa.float64())
    column = pc.utf8_trim_whitespace(written)
    column = pc.if_else(pc.is_in(column, pa.array(_NO_NUMBER, column.type)), None, column)
    for other in _OTHER_MARK[mark] if mark else ".,":
        has_other = pc.match_substring(column, other)
        if not pc.any(has_other).as_py():
            continue
        in_thousands = pc.match_substring_regex(column, rf"^[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?$")
        doubtful = pc.and_not(has_other, in_thousands) if mark else in_thousands
        if (row := pc.index(doubtful, True).as_py()) >= 0:
            problem = (
                f"but other numbers have {mark!r} as their decimal mark"
                if mark
                else f"where {other!r} could mark decimals or thousands"
            )
            raise InputError(
                f"{locate(row)}: {heading} is {quoted(column[row].as_py())}, {problem}. "
                "Save the numbers with one decimal mark and no thousands separator, or as XLSX."
            )
        if mark:
            column = pc.replace_substring(column, other, "")
    if mark == ",":
        column = _commas_to_points(column)
    try:
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return pc.replace_substring(pc.replace_substring_regex(column, rf"(\d){_SPACES}(\d{{3}})", r"\1\2"), "−", "-")
