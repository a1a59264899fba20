"""Recognising the format of whatever the user gives, and handing it to that format's reader.

Each reader is imported when its format turns up, so that COCO never waits for lxml or pyarrow.
"""

import os
import sys
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from layout_report.errors import InputError
from layout_report.garbage import gc_paused
from layout_report.options import PathLike
from layout_report.paths import user_path
from layout_report.readers.class_list import YAML_SUFFIXES, read_yaml
from layout_report.readers.collector import Collector, Note
from layout_report.readers.files import SPLITS, File, as_text, list_files
from layout_report.readers.json_files import Json, decode, recognise_json
from layout_report.readers.source import Source
from layout_report.readers.yolo_data_set import (
    Split,
    chosen_lists,
    class_lists_beside,
    find_split,
    images_without_labels,
    listed_split,
    lists_images,
    names_classes,
    refuse_pooled_splits,
    split_entries,
)

SKIPPED = Note("other_files", "Files in {name} that are in no known format, and were left out: {count}.")
NO_SPLIT = Note(
    "split_not_found",
    "The split that {name} names is not there, so every label file beside it was read. Pages: {count}.",
    prominent=True,
)

_KNOWN = (
    "COCO, Pascal VOC XML, YOLO, PAGE XML, ALTO, Docling JSON, CVAT XML, Label Studio JSON, OmniDocBench, "
    "or a CSV, XLSX or Parquet table"
)
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".pq")
_WHOLE_FILE_FORMATS = {"coco": "COCO", "omnidocbench_results": "OmniDocBench results"}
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

    `polygons` None takes shapes as annotated, except in COCO, whose outlines are read only when it is True.
    `as_predictions` picks the model's boxes from a Label Studio export that holds people's too.
    `class_list` is --classes, which settles which of several lists names YOLO's classes.
    `split` is the part of the data set that a data.yaml stands for.
    """
    if isinstance(given, str | os.PathLike):
        path = Path(os.path.abspath(user_path(given)))  # noqa: PTH100 (links keep their names)
        if given == "" or not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise InputError(f"There is no file or folder at '{os.fspath(given)}'.")
        is_yaml = path.suffix in YAML_SUFFIXES and path.is_file()
        reading = _Reading(as_text((path.parent if is_yaml else path).name), polygons, as_predictions, class_list)
        if is_yaml:
            return reading.data_yaml(path, split)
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

    def __init__(
        self, name: str, polygons: bool | None, as_predictions: bool, class_list: PathLike | None = None
    ) -> None:
        self.name, self.polygons, self.as_predictions = name, polygons, as_predictions
        self.class_list = class_list
        self.given_yaml: Path | None = None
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
            if lists_images(content):
                return self._yolo(listed_split(path, []), path.parent)
            if start.isdigit() or start in (b"", b"."):
                return self._yolo(Split([file], []), path)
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

    def data_yaml(self, path: Path, split: str) -> Source:
        from layout_report.readers import yolo

        self.given_yaml = path
        found = find_split(path, split)
        if found and any(map(yolo.starts_with_a_row, found.labels)):
            return self._yolo(found._replace(labels=yolo.label_files(found.labels)), path.parent)
        source = self.folder(path.parent)
        if source.format != yolo.FORMAT or not split_entries(read_yaml(File.at(path)), split):
            return source
        return replace(source, checks=(*source.checks, NO_SPLIT.check(as_text(path.name), len(source.pages))))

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
            if self.given_yaml is None:
                refuse_pooled_splits(path, labels)
            source = self._yolo(Split(labels, images_without_labels(labels)), path)
        elif tables:
            source = self._tables(tables, in_folder=True)
        else:
            raise InputError(f"The folder {self.name} holds no labels. Give {_KNOWN}.")
        unknown = [file.name for file in skipped if file.base_name.lower() not in _COMPANIONS]
        if not unknown:
            return source
        checks = (*source.checks, SKIPPED.check(self.name, len(unknown)))
        return replace(source, checks=checks, skipped_files=tuple(unknown))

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

    def _yolo(self, split: Split, given: Path) -> Source:
        from layout_report.readers import yolo

        if self.given_yaml is not None and names_classes(self.given_yaml):
            lists = [self.given_yaml]
        else:
            lists = class_lists_beside(split.labels, given)
            lists = chosen_lists(lists, self.class_list, is_overridden=self.as_predictions)
        return yolo.read(split, self.name, lists, polygons=self.polygons is not False)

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
