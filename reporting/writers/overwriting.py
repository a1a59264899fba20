"""Where `--write-fixed` may write. A report needs no such rules: it replaces only the files of an earlier one."""

import os
from pathlib import Path

from layout_report.errors import InputError
from layout_report.readers.files import list_files
from layout_report.writers.folder import is_part_of_a_report
from layout_report.writers.outputs import REPORT_ENTRIES
from layout_report.writers.workspace import HIDDEN_PREFIX


def check_fixed_file(file: Path, inputs: tuple[Path, ...]) -> None:
    """Refuse an input, any place in an input folder, a report's file, and an existing file that is not JSON."""
    for path in inputs:
        if _is_same(file, path):
            _refuse(f"would overwrite the input {file}")
        if path.is_dir() and _is_read_with(file, path):
            _refuse(f"would write {file} among the inputs in the folder {path.name or path}")
    if file.name.startswith(HIDDEN_PREFIX) or is_part_of_a_report(file):
        _refuse(f"would overwrite {file}, which is part of a report")
    # This covers what is read without being named, such as page images and a data set's list of classes.
    if os.path.exists(file) and not _may_be_json(file):  # noqa: PTH110 (never raises)
        _refuse(f"would overwrite {file}, which is not a JSON file")


def check_apart_from_report(file: Path, folder: Path) -> None:
    """Refuse a place that the report in `folder` is about to take."""
    place, home = (Path(os.path.realpath(path).casefold()) for path in (file, folder))
    if home.is_relative_to(place) or any(place.is_relative_to(home / name) for name in REPORT_ENTRIES):
        _refuse(f"would write {file}, where the report goes")


def _refuse(reason: str) -> None:
    raise InputError(f"--write-fixed {reason}. Give it another name.")


def _is_same(one: Path | str, other: Path | str) -> bool:
    try:
        return os.path.samefile(one, other)  # noqa: PTH121
    except OSError:
        return False


def _is_read_with(file: Path, folder: Path) -> bool:
    """Is it within the folder, or what a link in the folder leads to?"""
    home = Path(os.path.realpath(file.parent))
    if any(_is_same(parent, folder) for parent in (home, *home.parents)):
        return True
    return os.path.isfile(file) and any(_is_same(file, each.path) for each in list_files(str(folder)))  # noqa: PTH113


def _may_be_json(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.suffix.lower() == ".json":
        return True
    try:
        with file.open("rb") as stream:
            return stream.read(1) in (b"", b"[", b"{")
    except OSError:
        return False
