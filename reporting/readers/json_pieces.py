"""Takes the records of a JSON list a piece at a time, so that a large file is never held whole.

A piece's records are still in the CPU's cache when they are copied out, and their memory is used again for the next.
Cutting JSON at a guess is safe: a piece that starts between two records is a valid list only if it ends between two.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import msgspec

from layout_report.reporting.errors import InputError

Record = dict[str, Any]
Take = Callable[[bytes], None]  # is given a JSON list, and raises `InputError` if it takes none of it

MOST_KEYS = 500

_BETWEEN = rb"\}\s*,\s*(?=\{%b)"
_FIRST_KEY = re.compile(rb'\s*\{\s*("[^"]*")')
_FIRST_PIECE_BYTES = 1 << 16  # at least, since its records say what the file calls its fields


def without_records(chunks: Iterator[bytes], takers: Mapping[str, Take]) -> bytes:
    """Hand over the records of the lists under some top-level keys, or under "" those of the list that the file is.

    Returns the rest of the file. Each list in it still has the records that were not taken, which are its last.
    """
    opening = re.compile(rb"\A\s*()\[" if "" in takers else rb'"(%b)"\s*:\s*\[' % "|".join(takers).encode())
    rest, searched, waiting = bytearray(), 0, dict(takers)
    for chunk in chunks:
        rest += chunk
        while waiting and (found := opening.search(rest, searched)):
            key, searched = found[1].decode(), found.end()
            # Only a key's first use is tried, since each check reads the file from its start.
            if (take := waiting.pop(key, None)) and (not key or _is_at_top_level(rest[:searched])):
                rest[searched:] = _take_pieces(bytes(rest[searched:]), chunks, take)
        searched = max(searched, len(rest) - 1000)  # a key can lie across two chunks
    return bytes(rest)


def _is_at_top_level(up_to_bracket: bytearray) -> bool:
    try:
        msgspec.json.decode(up_to_bracket + b"]}", type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _take_pieces(start: bytes, chunks: Iterator[bytes], take: Take) -> bytes:
    """Returns what was read and not taken."""
    while len(start) < _FIRST_PIECE_BYTES and (more := next(chunks, None)) is not None:
        start += more
    # Records within a record seldom start with the same key as it does.
    first_key = _FIRST_KEY.match(start)
    between = re.compile(_BETWEEN % (rb"\s*" + re.escape(first_key[1]) if first_key else b""))
    held: list[bytes | memoryview] = [start]
    for chunk in chunks:
        if not (cut := between.search(chunk) or re.search(_BETWEEN % b"", chunk)):
            held.append(chunk)
            continue
        try:
            take(b"".join((b"[", *held, chunk[: cut.start() + 1], b"]")))
        except InputError:
            return b"".join((*held, chunk))
        held = [memoryview(chunk)[cut.end() :]]
    return b"".join(held)


def transposed(records: list[Record]) -> dict[str, list[Any]]:
    """Most files give every record the same keys, which saves looking through them all for others."""
    if len(set(map(len, records))) == 1 and len(first := list(records[0])) > 1:
        with suppress(KeyError):
            cells = list(chain.from_iterable(map(itemgetter(*first), records)))
            return {key: cells[place :: len(first)] for place, key in enumerate(first)}
    keys = islice(dict.fromkeys(chain.from_iterable(records)), MOST_KEYS)
    return {key: [record.get(key) for record in records] for key in keys}


class SparseColumns:
    """Python's values by key, None where a record has none. A text that many records have is held once."""

    def __init__(self) -> None:
        self.count = 0
        self._columns: dict[str, list[Any]] = {}  # each up to the last piece that has it
        self._texts: dict[str, str] = {}

    def add(self, count: int, piece: Mapping[str, list[Any]]) -> None:
        for key, values in piece.items():
            if key in self._columns or len(self._columns) < MOST_KEYS:
                column = self._columns.setdefault(key, [])
                column += [None] * (self.count - len(column)) + shared(values, self._texts)
        self.count += count

    def get(self, key: str) -> list[Any]:
        """Empty if no record has the key."""
        if column := self._columns.get(key, []):
            column += [None] * (self.count - len(column))
        return column

    def by_key(self) -> dict[str, list[Any]]:
        return {key: self.get(key) for key in self._columns}


def shared(values: list[Any], texts: dict[str, str]) -> list[Any]:
    """With one copy of each text. `texts` has those seen so far."""
    with suppress(TypeError):
        "".join(values)  # the quickest test that all are text
        return list(map(texts.setdefault, values, values))
    return [texts.setdefault(value, value) if type(value) is str else value for value in values]
