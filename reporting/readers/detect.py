"""Recognising the format of whatever the user gives, and handing it to that format's reader."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from layout_report.reporting.errors import InputError
from layout_report.reporting.garbage import gc_paused
from layout_report.reporting.options import PathLike
from layout_report.reporting.paths import user_path
from layout_report.reporting.readers.class_list import YAML_SUFFIXES
from layout_report.reporting.readers.collecting import collect_files
from layout_report.reporting.readers.collector import PLACEHOLDERS, is_placeholder
from layout_report.reporting.readers.files import SPLITS, File, as_text, list_files
from layout_report.reporting.readers.formats import COCO, ENGINES, FORMATS, JSON_RECORDS, TABLE, TEXTRACT, Format
from layout_report.reporting.readers.json_files import (
    LARGE_BYTES,
    JsonFile,
    as_bytes,
    is_list,
    json_in_memory,
    leading_records,
    parse_json,
    parse_start,
)
from layout_report.reporting.readers.json_lines import JSON_LINES, JsonLines
from layout_report.reporting.readers.json_records import format_of_json
from layout_report.reporting.readers.source import Note, Request, Source

SKIPPED = Note("other_files", "Files in {name} that are in no known format, and were left out: {count}.")
OTHER_SIDE = Note(
    "other_sides_files",
    "Files in {name} that are the other side's, since those marked .gt are the truth: {count}.",
)

_NAMES = [format.name for format in FORMATS if format is not TABLE and format not in ENGINES]
_KNOWN = f"{', '.join(_NAMES)}, an engine's own output, or a CSV, XLSX, Parquet or JSON Lines table"
_JSON = (".json", *JSON_LINES)
_SIGNED_TEXT = {format: re.compile(format.signature) for format in FORMATS if format.signature and format.suffixes}
_SIGNATURE_BYTES = 1 << 16
_FILES_TRIED = 20  # for a signature, before a folder is taken to have none
_MINERU_FILE = re.compile(r"(middle(?:_json)?|model(?:_output)?|structured_content|content_list(?:_v2)?)\.json$")
_COMPANIONS = ("mets.xml", "metadata.xml", "doc.xml", "notes.json")  # what export tools put beside the labels


@gc_paused()
def read_source(
    given: Any,
    *,
    polygons: bool | None = None,
    as_predictions: bool = False,
    class_list: PathLike | None = None,
    split: Literal["val", "train"] = "val",
) -> Source:
    """Read a file, a folder, decoded JSON, a `pycocotools.COCO` object or a DataFrame, which is left unchanged.

    `polygons` None takes shapes as annotated, except in COCO, whose segmentations are read only when it is True.
    `as_predictions` has scores looked for under every name, and picks the model's boxes from a Label Studio export.
    `class_list` is --classes, which settles which of several lists names YOLO's classes.
    `split` is the part of the data set that a data.yaml stands for.
    """
    source = _read(given, Request("the given data", polygons, as_predictions, class_list), split)
    if source.boxes.score is None or not is_placeholder(source.boxes.score):
        return source
    return replace(source, boxes=replace(source.boxes, score=None)).noting(PLACEHOLDERS, len(source.boxes))


def _read(given: Any, request: Request, split: str) -> Source:
    if isinstance(given, str | os.PathLike):
        path = Path(os.path.abspath(user_path(given)))  # noqa: PTH100 (links keep their names)
        if given == "" or not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise InputError(f"There is no file or folder at '{os.fspath(given)}'.")
        data_yaml = path if path.suffix in YAML_SUFFIXES and path.is_file() else None
        path = path.parent if data_yaml else path
        request = replace(request, name=as_text(path.name), path=path, data_yaml=data_yaml, given_as="folder")
        if data_yaml:
            from layout_report.reporting.readers.yolo import read_data_yaml

            return read_data_yaml(data_yaml, split, request, read_folder=lambda: _Folder(request).read())
        return _Folder(request).read() if path.is_dir() else _read_file(replace(request, given_as="file"))
    if "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame):
        from layout_report.reporting.readers.table import read_data_frame

        return read_data_frame(given, replace(request, name="DataFrame"))
    given = getattr(given, "dataset", given)
    if isinstance(given, dict | list):
        return _read_json(json_in_memory(request.name, given), request)
    raise InputError(f"A value of type {type(given).__name__} cannot be read. Give a path, COCO data or a DataFrame.")


def _known_by_suffix() -> list[Format]:
    return [format for format in FORMATS if format.suffixes and not format.signature]


def _read_as(format: Format, files: Iterable[Any], request: Request) -> Source:
    read = getattr(format.reader, "read", partial(collect_files, format))
    return read(files, request)


def _read_json(file: JsonFile, request: Request) -> Source:
    # What shows no format, such as an empty list or a damaged file, gets the error of the likeliest one.
    format = format_of_json(file.content)
    if format is None:
        format = JSON_RECORDS if is_list(file.content) and any(leading_records(file.content)) else COCO
        if not is_list(file.content) and not _is_like_coco(file.decode(object)):
            raise InputError(f"{file.name} is in no known format. Give {_KNOWN}.")
    elif format in ENGINES:
        file = file._replace(content=as_bytes(file.content) or file.content)
    return _read_as(format, [file], request)


def _is_like_coco(value: object) -> bool:
    return isinstance(value, dict) and ("images" in value or "annotations" in value)


def _read_file(request: Request) -> Source:
    file = File.at(request.path)
    if not request.path.is_file():
        file = file._replace(content=file.read())
    content = next(file.chunks(LARGE_BYTES))
    start = content[:4096].lstrip()[:1]
    if start not in (b"{", b"[", b'"') or file.suffix in (".csv", ".tsv"):
        for format, signature in _SIGNED_TEXT.items():
            is_anothers = file.suffix in TABLE.suffixes and file.suffix not in format.suffixes
            if not is_anothers and signature.search(content, 0, _SIGNATURE_BYTES):
                return _read_as(format, [file], request)
    for format in _known_by_suffix():
        if file.suffix in format.suffixes and format.reader.own_files([file], request, alone=True):
            return _read_as(format, [file], request)
    if not start and file.suffix not in JSON_LINES:
        raise InputError(f"{file.name} is empty. Export it again.")
    if file.suffix in _JSON or start in (b"{", b"[") or content.startswith(b"```json"):
        large = parse_start(file, content) if file.content is None and len(content) > LARGE_BYTES // 2 else None
        if large and format_of_json(large.content) in (COCO, JSON_RECORDS):  # whose readers take it piece by piece
            return _read_json(large, request)
        return _read_json(parse_json(file, file.read()), request)
    if file.suffix == ".xml" or start == b"<":
        from layout_report.reporting.readers.xml_files import parse_xml

        xml = parse_xml(file, file.read())
        if xml.format:
            return _read_as(xml.format, [xml], request)
    elif file.suffix == ".txt":
        return _read_as(TABLE, [file], request)
    advice = "Unpack it first." if content.startswith((b"PK", b"\x1f\x8b")) else f"Give {_KNOWN}."
    raise InputError(f"{file.name} is in no known format. {advice}")


class _Folder:
    """A folder's label files, of one format and one split. Each is parsed only when its reader is ready for it."""

    def __init__(self, request: Request) -> None:
        self._request = request
        files, self._other_side = _one_side(list(list_files(str(request.path))), request.as_predictions)
        self._files = [(file, file.suffix) for file in files]
        self._format: Format | None = None
        self._first_name = ""  # of the file that showed the format
        self._splits: set[str] = set()
        self._skipped: list[File] = []

    def read(self) -> Source:
        name = self._request.name
        files = chain(self._xml_files(), self._json_files(), self._textract_jobs(), self._other_files())
        first = next(files, None)
        if self._format is None:
            raise InputError(f"The folder {name} holds no labels. Give {_KNOWN}.")
        source = _read_as(self._format, chain([first], files), self._request)
        unknown = tuple(file.name for file in self._skipped if file.base_name.lower() not in _COMPANIONS)
        source = source.noting(OTHER_SIDE, self._other_side, name).noting(SKIPPED, len(unknown), name)
        return replace(source, skipped_files=unknown)

    def _ending_in(self, *suffixes: str) -> list[File]:
        return [file for file, suffix in self._files if suffix in suffixes]

    def _xml_files(self) -> Iterator[object]:
        if files := self._ending_in(".xml"):
            from layout_report.reporting.readers.xml_files import parse_xml

        for file in files:
            xml = parse_xml(file, file.read())
            if format := xml.format:
                self._admit(format, file)
                yield xml
            else:
                self._skipped.append(file)

    def _json_files(self) -> Iterator[object]:
        empty: list[File] = []
        for file in _without_lesser_copies(self._ending_in(*_JSON)):
            parsed = parse_json(file, file.read())
            if format := format_of_json(parsed.content, self._format):
                self._admit(format, file)
                yield parsed
            # A damaged file is an error even if it shows no format, but logs are kept as JSON Lines too.
            elif not isinstance(parsed.content, JsonLines) and parsed.decode(object) == []:
                empty.append(file)
            else:
                self._skipped.append(file)
        if self._format and self._format.empty_list_is_a_page:
            yield from (json_in_memory(file.name, []) for file in empty)
        else:
            self._skipped += empty

    def _textract_jobs(self) -> Iterator[object]:
        """In S3, a job's output is a folder of parts called 1, 2, 3…, which together are one document."""
        jobs: dict[str, list[File]] = {}
        for file in self._ending_in(""):
            if file.base_name.isdecimal():
                jobs.setdefault(file.name.rpartition("/")[0] or self._request.name, []).append(file)
        for name, parts in jobs.items():
            if format_of_json(parts[0].read()) is TEXTRACT:
                self._admit(TEXTRACT, parts[0])
                yield TEXTRACT.reader.joined_parts(name, parts)

    def _other_files(self) -> Iterator[object]:
        """Beside another format, text files and tables are transcripts or logs unless they read as labels."""
        if self._format is None and (signed := self._signed_files()):
            yield from signed
            return
        candidates = [(format, files) for format in _known_by_suffix() if (files := self._ending_in(*format.suffixes))]
        taken: set[File] = set()
        for format, files in candidates:
            alone = self._format is None and format is candidates[-1][0]
            for file in format.reader.own_files([file for file in files if file not in taken], self._request, alone):
                taken.add(file)
                self._admit(format, file)
                yield file

    def _signed_files(self) -> list[File]:
        """Those of the first text format that shows. Engines write several at once, and transcripts beside them."""
        for format, signature in _SIGNED_TEXT.items():
            candidates = self._ending_in(*format.suffixes)
            tried = (file for ending in format.suffixes for file in self._ending_in(ending)[:_FILES_TRIED])
            if any(signature.search(file.read(), 0, _SIGNATURE_BYTES) for file in tried):
                if hasattr(format.reader, "own_files"):
                    files: list[File] = format.reader.own_files(candidates)
                else:
                    files = [file for file in candidates if signature.search(file.read(), 0, _SIGNATURE_BYTES)]
                    suffixes, taken = {file.suffix for file in files}, set(files)
                    self._skipped += [file for file in candidates if file.suffix in suffixes and file not in taken]
                for file in files:
                    self._admit(format, file)
                return files
        return []

    def _admit(self, format: Format, file: File) -> None:
        name = self._request.name
        if self._format is None:
            self._format, self._first_name = format, file.name
        elif self._format.is_one_file and format.is_one_file:
            raise InputError(f"{name} holds both {self._first_name} and {file.name}. Give one of them.")
        elif self._format is not format:
            raise InputError(
                f"{name} holds both {self._format.name} ({self._first_name}) and {format.name} ({file.name}). "
                "Give the file or the folder that has just one of them."
            )
        if "/" in file.name:
            self._splits.update(SPLITS.intersection(file.name.lower().split("/")))
            if len(self._splits) > 1:
                raise InputError(
                    f"{name} holds several splits ({', '.join(sorted(self._splits))}). "
                    f"Give the folder of just one, such as {name}/{file.name.rpartition('/')[0]}."
                )


def _without_lesser_copies(files: list[File]) -> list[File]:
    """MinerU saves a document several times over. Its middle.json has the most, and then its content list."""
    kinds = {file: (file.name[: at.start()], at[1]) for file in files if (at := _MINERU_FILE.search(file.name))}
    saved = set(kinds.values())

    def is_lesser(document: str, kind: str) -> bool:
        best = next((one for one in ("middle", "middle_json", "content_list") if (document, one) in saved), kind)
        return kind != best

    return [file for file in files if file not in kinds or not is_lesser(*kinds[file])]


def _one_side(files: list[File], as_predictions: bool) -> tuple[list[File], int]:
    """OCR tools keep a.gt.xml beside the engine's a.xml. Gives one side's files, and how many are the other's."""
    marked = {(file.name.partition(".gt.")[0], file.suffix) for file in files if ".gt." in file.base_name}
    suffixes = {suffix for _, suffix in marked} & {".xml", *_JSON, *TABLE.suffixes}
    if not suffixes:
        return files, 0
    labels = [file for file in files if file.suffix in suffixes and file.base_name.lower() not in _COMPANIONS]
    truth = {file for file in labels if ".gt." in file.base_name}
    output = set(labels) - truth
    stems = ((file.name[: dot.start()], file.suffix) for file in output for dot in re.finditer(r"\.", file.name))
    if marked.isdisjoint(stems):
        return files, 0
    other = truth if as_predictions else output
    return [file for file in files if file not in other], len(other)
