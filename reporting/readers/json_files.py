"""JSON files: their keys, their first records, and their decoding with messages for people."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, takewhile, tee
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.files import File
from layout_report.reporting.readers.formats import FORMAT_OF_KEY, FORMATS, Format
from layout_report.reporting.readers.json_lines import JsonLines, as_one_list, as_one_value
from layout_report.reporting.readers.source import FieldUses

T = TypeVar("T")
Json = bytes | dict[str, Any] | list[Any]

_SHARED_LISTS = ("annotations", "predictions", "completions")  # only their first record tells
_OPENING_BYTES = 300
_HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 200_000
LARGE_BYTES = 1 << 19
_KEY = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*)"\s*:\s*')
_LIST_START = re.compile(r"\s*\[")
_RECORD_START = re.compile(r"[\s,]*(?=\{)")
_SIGNED = [format for format in FORMATS if format.signature and not format.suffixes]
_SIGNATURE = re.compile(b'"(?:%b)' % b"|".join(b"(?:%b)()" % (format.signature or b"") for format in _SIGNED))
_DECODER = json.JSONDecoder()


class JsonFile(NamedTuple):
    name: str
    content: Json
    reopen: Callable[[], "JsonFile"]  # for messages and for `check`, so that the content need not stay in memory
    large_file: File | None = None  # of which `content` is only the start

    def chunks(self) -> Iterator[bytes]:
        """All of the file, a little at a time."""
        if self.large_file:
            chunks = self.large_file.chunks(_CHUNK_BYTES)
            return as_one_list(chunks) if isinstance(self.content, JsonLines) else chunks
        text = as_bytes(self.content)
        return (text[at : at + _CHUNK_BYTES] for at in range(0, len(text), _CHUNK_BYTES))

    def whole(self) -> "JsonFile":
        return self.reopen() if self.large_file else self

    def decode(self, schema: type[T]) -> T:
        return decode(self.content, self.name, schema)

    def records(self, schema: Any) -> list[Any]:
        """Of a list, or the one record that the file is."""
        return self.decode(list[schema]) if is_list(self.content) else [self.decode(schema)]

    def leading_records(self) -> Iterator[dict[str, Any]]:
        return leading_records(self.content if is_list(self.content) else [self.decode(object)])

    def fields(self, schema: Any) -> FieldUses:
        return json_fields(self.records(object), schema)

    def with_key_renamed(self, old: str, new: str) -> "JsonFile":
        return self if old == new else self._replace(content=_renamed(self.decode(object), old, new))


def parse_json(file: File, content: bytes) -> JsonFile:
    return JsonFile(file.name, as_one_value(file, content), lambda: parse_json(file, file.read()))


def parse_start(file: File, start: bytes) -> JsonFile | None:
    """A large file by its first bytes, if they are of an object, or of a list or lines with a whole record."""
    parsed = parse_json(file, start)._replace(large_file=file)
    if parsed.content is not start and not isinstance(parsed.content, JsonLines):
        return None
    return parsed if not is_list(parsed.content) or any(leading_records(parsed.content)) else None


def json_in_memory(name: str, content: Json) -> JsonFile:
    return JsonFile(name, content, lambda: json_in_memory(name, content))


def recognise_json(content: Json) -> Format | None:
    """The format of some JSON, or None. Of a large file this usually looks at the first few bytes only."""
    if not isinstance(content, bytes):
        start = content[:1] if isinstance(content, list) else content
        by_key = _format_of_keys(_keys_of_value(content))
        is_sure = by_key is not None and not (
            isinstance(content, dict) and "result" in content
        )  # Label Studio's key is also PaddleX's
        return by_key if is_sure else _format_of_signature(as_bytes(start)) or by_key
    return (
        _format_of_signature(content[:_OPENING_BYTES])
        or _format_of_keys(_keys_of_text(content[:_HEAD_BYTES].decode(errors="replace")))
        or _format_of_signature(content[:_HEAD_BYTES] if is_list(content) else content)
        or _format_of_keys(_keys_of_text(content.decode(errors="replace")))
    )


def as_bytes(content: Json) -> bytes:
    """Empty for values that JSON cannot hold."""
    try:
        return (
            content if isinstance(content, bytes) else msgspec.json.encode(content, enc_hook=lambda one: one.tolist())
        )
    except (AttributeError, TypeError, ValueError, RecursionError):
        return b""


def _format_of_signature(content: bytes) -> Format | None:
    found = _SIGNATURE.search(content)
    return _SIGNED[found.lastindex - 1] if found and found.lastindex else None


def _format_of_keys(keys: Iterator[str]) -> Format | None:
    try:
        return next((FORMAT_OF_KEY[key] for key in keys if key in FORMAT_OF_KEY), None)
    except (ValueError, RecursionError):
        return None


def _keys_of_value(value: object) -> Iterator[str]:
    """The keys of an object, or of a list's first object, and those of the first record of each shared list."""
    record = value[0] if isinstance(value, list) and value else value
    if isinstance(record, dict):
        for key, member in record.items():
            yield key
            if key in _SHARED_LISTS:
                yield from _keys_of_value(member)


def _keys_of_text(text: str, at: int = 0) -> Iterator[str]:
    """The same keys, each given before its value is parsed."""
    if opening := _LIST_START.match(text, at):
        at = opening.end()
    while key := _KEY.match(text, at):
        yield key[1]
        if key[1] in _SHARED_LISTS:
            yield from _keys_of_text(text, key.end())
        _, at = _DECODER.raw_decode(text, key.end())


def decode(content: Json, name: str, schema: type[T]) -> T:
    try:
        if isinstance(content, bytes):
            return msgspec.json.decode(content, type=schema, strict=False)
        return msgspec.convert(content, schema, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        record = place.strip("`").removeprefix("$").removeprefix(".")
        if isinstance(content, JsonLines) and (row := re.match(r"\[(\d+)\]\.?", record)):
            record = f"line {content.line_of(int(row[1]))}, {record[row.end() :]}".removesuffix(", ")
        raise InputError(
            f"{name}{record and ', '}{record}: {problem[:200]}. Mend that record, or export again."
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(_explain_damage(content, name, str(error))) from None


def decode_leniently(content: Json, name: str, schema: type[T]) -> T:
    """Python writes NaN and Infinity though JSON forbids them. Reading them lets an error name the record."""
    try:
        return decode(content, name, schema)
    except InputError:
        if not isinstance(content, bytes) or (b"NaN" not in content and b"Infinity" not in content):
            raise
        try:
            lenient = json.loads(content)
        except (ValueError, RecursionError):
            lenient = content
        return decode(lenient, name, schema)


def leading_records(content: object, start: int | None = None) -> Iterator[dict[str, Any]]:
    """The first records of a list, for as long as they are cheap to get. `start` is just after its bracket."""
    if not isinstance(content, bytes):
        records = content if isinstance(content, list) else []
        yield from takewhile(lambda record: isinstance(record, dict), records)
        return
    start = content.find(b"[") + 1 if start is None else start
    for end in (start + _HEAD_BYTES, start + 64 * _HEAD_BYTES):  # one record can hold an image
        text, at = content[start:end].decode(errors="replace"), 0
        with suppress(ValueError, RecursionError):
            while opening := _RECORD_START.match(text, at):
                record, at = _DECODER.raw_decode(text, opening.end())
                yield record
        if at:
            return


def _renamed(value: Any, old: str, new: str) -> Any:
    """A copy of decoded JSON."""
    if isinstance(value, list):
        return [_renamed(item, old, new) for item in value] if value and isinstance(value[0], dict) else value
    if not isinstance(value, dict):
        return value
    copy = {key: _renamed(member, old, new) for key, member in value.items() if key != old}
    return copy | {new: value[old]} if old in value else copy


def _explain_damage(content: Json, name: str, problem: str) -> str:
    if isinstance(content, JsonLines) and (line := content.first_damaged_line()):
        return f"{name}, line {line}: the JSON is damaged or cut short. Mend or remove that line."
    found = re.search(r" \(byte (\d+)\)", problem)
    if not found or not isinstance(content, bytes) or b"\0" in content[:8]:
        return f"{name} is damaged, or is not UTF-8 JSON ({problem}). Export it again."
    at = int(found[1])
    line = content.count(b"\n", 0, at) + 1
    column = at - content.rfind(b"\n", 0, at)
    if number := re.search(rb"NaN|Infinity", content[max(at - 1, 0) : at + 9]):
        return (
            f"{name}, line {line}, column {column}: {number[0].decode()} is not a number. Mend or remove that record."
        )
    cause = problem[: found.start()].removeprefix("JSON is malformed: ")
    return f"{name}, line {line}, column {column}: the JSON is damaged ({cause}). Mend it, or export again."


def is_list(content: Json) -> bool:
    return bool(re.match(rb"\s*\[", content)) if isinstance(content, bytes) else isinstance(content, list)


def json_fields(records: Iterable[Any], schema: Any) -> FieldUses:
    """Dotted paths. `schema` is the type that the reader decodes a record as, so they cannot fall out of step."""
    return _fields(records, inspect.type_info(schema), "")


def _fields(values: Iterable[Any], schema: inspect.Type, prefix: str) -> Iterator[tuple[str, bool]]:
    """`values` are lazy, so those of a type that has no keys are never looked at."""
    match schema:
        case inspect.UnionType(types=types):
            for member, own_values in zip(types, tee(values, len(types)), strict=True):
                yield from _fields(own_values, member, prefix)
        case inspect.ListType(item_type=item_type) | inspect.VarTupleType(item_type=item_type):
            items = (item for value in values if isinstance(value, list | tuple) for item in value)
            yield from _fields(items, item_type, prefix)
        case inspect.DictType(value_type=value_type):
            members = (member for value in values if isinstance(value, dict) for member in value.values())
            yield from _fields(members, value_type, prefix)
        case inspect.StructType(fields=fields):
            records = [value for value in values if isinstance(value, dict)]
            known = {field.encode_name: field.type for field in fields}
            for key in dict.fromkeys(chain.from_iterable(records)):
                path, members = f"{prefix}{key}", (record.get(key) for record in records)
                within = list(_fields(members, known[key], f"{path}.")) if key in known else []
                # A box's own l, t, r and b need no mention.
                is_plain = bool(prefix) and all(is_read for _, is_read in within)
                yield from [(path, key in known)] if is_plain or not within else within
