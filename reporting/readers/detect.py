"""Recognising the format of whatever the user gives, and handing it to that format's reader.

Each reader is imported when its format turns up, so that COCO never waits for lxml or pyarrow.
"""

import os
import sys
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from layout_report.errors import InputError
from layout_report.garbage import gc_paused
from layout_report.readers.collector import Collector, Note
from layout_report.readers.files import SPLITS, File, as_text, first_few, list_files
from layout_report.readers.json_files import Json, decode, recognise_json
from layout_report.readers.source import Source

SKIPPED = Note("other_files", "Files in {name} that are in no known format, and were left out: {count}.")

_KNOWN = (
    "COCO, Pascal VOC XML, YOLO, PAGE XML, ALTO, Docling JSON, CVAT XML, Label Studio JSON, OmniDocBench, "
    "or a CSV, XLSX or Parquet table"
)
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".pq")
_WHOLE_FILE_FORMATS = {"coco": "COCO", "omnidocbench_results": "OmniDocBench results"}
_COMPANIONS = ("mets.xml", "metadata.xml", "doc.xml", "notes.json")  # what export tools put beside the labels


@gc_paused()
def read_source(given: Any, *, polygons: bool | None = None, as_predictions: bool = False) -> Source:
    """Read a file, a folder, decoded JSON, a `pycocotools.COCO` object or a DataFrame, which is left unchanged.

    `polygons` None takes shapes as annotated, except in COCO, whose outlines are read only when it is True.
    `as_predictions` picks the model's boxes from a Label Studio export that holds people's too.
    """
    if isinstance(given, str | os.PathLike):
        path = Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 (links keep their names)
        if path.suffix in (".yaml", ".yml") and path.is_file():
            path = path.parent
        reading = _Reading(as_text(path.name), polygons, as_predictions)
        if given == "" or not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise InputError(f"There is no file or folder at '{os.fspath(given)}'.")
        return reading.folder(path) if path.is_dir() else reading.file(path)
    if "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame):
        from layout_report.readers.table import read_tables
        from layout_report.readers.table_files import from_data_frame

        return read_tables([from_data_frame(given)], "DataFrame")
    given = getattr(given, "dataset", given)
    if isinstance(given, dict | list):
        return _Reading("the given data", polygons, as_predictions).json(given)
    raise InputError(f"A value of type {type(given).__name__} cannot be read. Give a path, COCO data or a DataFrame.")


class _Reading:
    """One side's files on their way to a reader. They must all be in one format."""

    def __init__(self, name: str, polygons: bool | None, as_predictions: bool) -> None:
        self.name, self.polygons, self.as_predictions = name, polygons, as_predictions
        self.collector: Collector | None = None
        self.first: tuple[str, str] | None = None  # the format, and the file that showed it
        self.splits: set[str] = set()

    def file(self, path: Path) -> Source:
        file = File.at(path)
        if file.suffix in _TABLES:
            return self._tables([file], in_folder=False)
        content = file.read()
        start = content[:4096].lstrip()[:1]
        if not start and file.suffix != ".txt":
            raise InputError(f"{file.name} is empty. Export it again.")
        if file.suffix == ".json" or start in (b"{", b"["):
            return self.json(content)
        if file.suffix == ".xml" or start == b"<":
            if self._add_xml(file, content) and self.collector is not None:
                return self.collector.finish()
        elif file.suffix == ".txt":
            from layout_report.readers import yolo

            if start.isdigit() or not start:
                return yolo.read([file], path, polygons=self.polygons is not False)
            return self._tables([file], in_folder=False)
        advice = "Unpack it first." if content.startswith((b"PK", b"\x1f\x8b")) else f"Give {_KNOWN}."
        raise InputError(f"{file.name} is in no known format. {advice}")

    def json(self, content: Json) -> Source:
        # What tells nothing, such as an empty list or a damaged file, gets the COCO reader's answer.
        reader = recognise_json(content) or "coco"
        if reader == "coco":
            from layout_report.readers.coco import read_coco

            return read_coco(content, self.name, polygons=bool(self.polygons))
        if reader == "omnidocbench_results":
            from layout_report.readers.omnidocbench_results import read

            return read(content, self.name)
        return self._collect(reader, content, self.name).finish()

    def folder(self, path: Path) -> Source:
        by_suffix: dict[str, list[File]] = {}
        for file in list_files(str(path)):
            by_suffix.setdefault(".csv" if file.suffix in _TABLES else file.suffix, []).append(file)
        skipped = [file for file in by_suffix.get(".xml", []) if not self._add_xml(file, file.read())]
        whole = None
        for file in by_suffix.get(".json", []):
            content = file.read()
            if (reader := recognise_json(content)) is None:
                decode(content, file.name, object)  # a damaged file is an error, even if it shows no format
                skipped.append(file)
            elif reader in _WHOLE_FILE_FORMATS:
                if whole is not None:
                    raise InputError(f"{self.name} holds both {whole[0]} and {file.name}. Give one of them.")
                self._found(_WHOLE_FILE_FORMATS[reader], file.name)
                whole = file.name, content
            else:
                self._collect(reader, content, file.name)
        labels = self._yolo_files(by_suffix.get(".txt", []), others=bool(by_suffix.get(".csv")))
        tables = self._table_files(by_suffix.get(".csv", []))
        if self.collector is not None:
            source = self.collector.finish()
        elif whole is not None:
            source = _Reading(whole[0], self.polygons, self.as_predictions).json(whole[1])
        elif labels:
            from layout_report.readers import yolo

            source = yolo.read(labels, path, polygons=self.polygons is not False)
        elif tables:
            source = self._tables(tables, in_folder=True)
        else:
            raise InputError(f"The folder {self.name} holds no labels. Give {_KNOWN}.")
        unknown = [file.name for file in skipped if file.base_name.lower() not in _COMPANIONS]
        if not unknown:
            return source
        check = SKIPPED.check(self.name, len(unknown))
        named = replace(check, text=f"{check.text.removesuffix('.')} ({first_few(unknown)}).")
        return replace(source, checks=(*source.checks, named))

    def _found(self, format_name: str, file_name: str) -> None:
        self.first = self.first or (format_name, file_name)
        if self.first[0] != format_name:
            raise InputError(
                f"{self.name} holds both {self.first[0]} ({self.first[1]}) and {format_name} ({file_name}). "
                "Give the file or the folder that has just one of them."
            )
        if "/" in file_name:
            self.splits.update(SPLITS.intersection(file_name.lower().split("/")))
            if len(self.splits) > 1:
                raise InputError(
                    f"{self.name} holds several splits ({', '.join(sorted(self.splits))}). "
                    f"Give the folder of just one, such as {self.name}/{file_name.rpartition('/')[0]}."
                )

    def _collect(self, reader: str, document: object, file_name: str) -> Collector:
        name = f"layout_report.readers.{reader}"
        module = sys.modules.get(name) or import_module(name)
        self._found(module.FORMAT, file_name)
        if self.collector is None:
            polygons = self.polygons is not False
            self.collector = Collector(
                self.name, module.FORMAT, module.RECORD, polygons=polygons, as_predictions=self.as_predictions
            )
        self.collector.file = file_name
        module.collect(document, self.collector)
        return self.collector

    def _add_xml(self, file: File, content: bytes) -> bool:
        from layout_report.readers.xml_files import parse_xml

        xml = parse_xml(file, content)
        if reader := xml.reader:
            self._collect(reader, xml, file.name)
        return bool(reader)

    def _yolo_files(self, files: list[File], *, others: bool) -> list[File]:
        """Beside another format, text files are transcripts or lists unless they read as labels."""
        if not files:
            return []
        from layout_report.readers import yolo

        labels = yolo.label_files(files)
        if (self.first or others) and not any(map(yolo.starts_with_a_row, islice(labels, 50))):
            return []
        for file in labels:
            self._found(yolo.FORMAT, file.name)
        return labels

    def _table_files(self, files: list[File]) -> list[File]:
        """Beside another format, tables are logs or metadata unless they have columns for boxes."""
        if files and self.first:
            from layout_report.readers.table_files import holds_boxes

            files = list(filter(holds_boxes, files))
        for file in files:
            self._found("a table", file.name)
        return files

    def _tables(self, files: list[File], *, in_folder: bool) -> Source:
        from layout_report.readers.table import read_tables
        from layout_report.readers.table_files import load_table

        return read_tables([load_table(file) for file in files], self.name, files_name_pages=in_folder)
