"""Recognising the format of whatever the user gives, and handing it to that format's reader."""

import os
from pathlib import Path
from typing import Any

from layout_report.errors import InputError
from layout_report.readers.files import File
from layout_report.readers.json_files import Json, recognise_json
from layout_report.readers.source import Source


def read_source(given: Any, *, polygons: bool | None = None) -> Source:
    """Read a file, a folder, decoded JSON, a `pycocotools.COCO` object or a DataFrame, which is left unchanged.

    `polygons` None takes shapes as annotated, except in COCO, whose outlines are read only when it is True.
    """
    if isinstance(given, str | os.PathLike):
        file = File.at(Path(given))
        return _read_json(file.read(), file.name, polygons)
    given = getattr(given, "dataset", given)
    if isinstance(given, dict | list):
        return _read_json(given, "the given data", polygons)
    raise InputError(f"A {type(given).__name__} cannot be read. Give a path, COCO data or a DataFrame.")


def _read_json(content: Json, name: str, polygons: bool | None) -> Source:
    from layout_report.readers.coco import read_coco

    if recognise_json(content) not in ("coco", None):
        raise InputError(f"{name} is not COCO.")
    return read_coco(content, name, polygons=bool(polygons))
