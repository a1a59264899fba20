"""Telling the JSON formats apart by their first telling key, and decoding them with messages for people."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from layout_report.errors import InputError

T = TypeVar("T")
Json = bytes | dict[str, Any] | list[Any]

_FORMAT_OF_KEY = {
    **dict.fromkeys(["images", "image_id", "category_id", "segmentation", "iscrowd"], "coco"),
    **dict.fromkeys(["schema_name", "texts", "furniture"], "docling"),
    **dict.fromkeys(["result", "annotation_id", "file_upload", "total_annotations"], "label_studio"),
    **dict.fromkeys(["layout_dets", "page_info"], "omnidocbench"),
    "results": "omnidocbench_results",
}
_SHARED_LISTS = ("annotations", "predictions", "completions")  # only their first record tells
_HEAD_BYTES = 1 << 16
_KEY = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*)"\s*:\s*')
_LIST_START = re.compile(r"\s*\[")


def recognise_json(content: Json) -> str | None:
    """The reader for some JSON, or None. Of a large file this usually looks at the first few bytes only."""
    if not isinstance(content, bytes):
        return _first_telling(_keys_of_value(content))
    head = _first_telling(_keys_of_text(content[:_HEAD_BYTES].decode(errors="replace")))
    return head or _first_telling(_keys_of_text(content.decode(errors="replace")))


def _first_telling(keys: Iterator[str]) -> str | None:
    try:
        return next((_FORMAT_OF_KEY[key] for key in keys if key in _FORMAT_OF_KEY), None)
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
        _, at = json.JSONDecoder().raw_decode(text, key.end())


def decode(content: Json, name: str, shape: type[T]) -> T:
    try:
        if isinstance(content, bytes):
            return msgspec.json.decode(content, type=shape, strict=False)
        return msgspec.convert(content, shape, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        record = place.strip("`").removeprefix("$").removeprefix(".")
        raise InputError(
            f"{name}{record and ', '}{record}: {problem[:200]}. Mend that record, or export again."
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(_explain_damage(content, name, str(error))) from None


def _explain_damage(content: Json, name: str, problem: str) -> str:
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
