"""JSON as it is written a line at a time, made into the list that it stands for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import msgspec

from layout_report.reporting.readers.files import File

JSON_LINES = (".jsonl", ".ndjson")

_START = re.compile(rb"\s*(\S)")
_LIST_OF_LISTS = re.compile(rb"\s*\[\s*\[\s*[{\]]")
_NEXT_VALUE = re.compile(rb"\s*[{\[]")


class JsonLines(bytes):
    """A JSON list with a record on each line, where the file had it."""

    def line_of(self, record: int) -> int:
        return [number for number, line in enumerate(self.split(b"\n"), 1) if line.strip(b"[ \t\r")][record]

    def first_damaged_line(self) -> int | None:
        for number, line in enumerate(self[1:-1].split(b"\n"), 1):
            try:
                msgspec.json.decode(line.removesuffix(b",") or b"{}")
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                return number
        return None


class JsonBatches(bytes):
    """The records of a file that has several lists, on a line each or in one list."""


def as_one_value(file: File, content: bytes) -> bytes:
    """The content as one JSON value. Lines keep their numbers."""
    start = _START.match(content)
    if start is None:
        return b"[]" if file.suffix in JSON_LINES else content
    if start[1] == b"`":  # a language model's code fence
        return content.strip().strip(b"`").removeprefix(b"json")
    if start[1] == b'"':  # what json.dump() makes of text that was JSON already
        with suppress(msgspec.DecodeError, UnicodeError):
            text = msgspec.json.decode(content, type=str).encode()
            return text if text.lstrip().startswith((b"[", b"{")) else content
    if start[1] == b"[" and _LIST_OF_LISTS.match(content):
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            batches = msgspec.json.decode(content, type=list[list[msgspec.Raw]])
            return JsonBatches(msgspec.json.encode([record for batch in batches for record in batch]))
    if file.suffix in JSON_LINES and b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    if not _has_several_values(content, start.end()) and not _is_a_lone_record(file, content, start[1]):
        return content
    if start[1] == b"[":
        lines = [line.strip().removeprefix(b"[").removesuffix(b"]").strip() for line in content.split(b"\n")]
        return JsonBatches(b"[%b]" % _with_commas(lines))
    return JsonLines(b"[%b]" % _as_members(content))


def as_one_list(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The same for a file of records, a chunk at a time. Lines lose their numbers."""
    yield b"["
    held: list[bytes] = []
    comma = b""
    for chunk in chain(chunks, [b"\n"]):
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            if members := _as_members(b"".join([*held, lines])):
                yield comma + members
                comma = b","
            held = []
        held.append(rest)
    yield b"]"


def _as_members(lines: bytes) -> bytes:
    lines = lines.rstrip()
    if lines.startswith(b"{") and lines.count(b"\n") == lines.count(b"\n{"):  # no blank line
        return lines.replace(b"\n", b",\n")
    return _with_commas([line.strip() for line in lines.split(b"\n")])


def _has_several_values(content: bytes, start: int) -> bool:
    """In one value, a bracket never closes at the end of a line with another opening on the next."""
    line_end = content.find(b"\n", start)
    if line_end < 0:
        return False
    ending = content[max(line_end - 80, 0) : line_end].rstrip()
    return ending.endswith((b"}", b"]")) and bool(_NEXT_VALUE.match(content, line_end))


def _is_a_lone_record(file: File, content: bytes, opening: bytes) -> bool:
    if file.suffix not in JSON_LINES or opening != b"{":
        return False
    try:
        keys = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return True  # as a list, the damage is reported with its line
    return "categories" not in keys or keys.keys().isdisjoint(("images", "results"))


def _with_commas(lines: list[bytes]) -> bytes:
    return b"\n".join([line and line + b"," for line in lines]).rstrip().removesuffix(b",")


def place_of(content: object, record: int) -> str:
    """A record of a list, as the user would find it."""
    return f"line {content.line_of(record)}" if isinstance(content, JsonLines) else f"record [{record}]"
