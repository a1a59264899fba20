"""YOLO text labels: a file a page, and a line a box or polygon, in fractions of the page.

class  centre-x centre-y width height  [confidence]
class  x y  x y  x y …                 [confidence]
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.metrics.arrays import Floats, Ints, expand_ranges
from layout_report.metrics.model import Outlines
from layout_report.readers.class_list import read_class_list
from layout_report.readers.collector import Note
from layout_report.readers.files import IMAGE_SUFFIXES, SPLITS, File, list_files
from layout_report.readers.shapes import enclosing_corners, telling_outlines
from layout_report.readers.source import Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.readers.values import number_in_order, to_floats

FORMAT = "YOLO"

BLANK = Note(
    "images_without_labels", "Images beside {name} that have no label file, and count as blank pages: {count}."
)

Locate = Callable[[int], str]

_ROW = re.compile(rb"\s*\d+(\.0*)?([ \t]+[-+.,\deE]+){4}")
_COMPANIONS = re.compile(
    r"(classes|labels|names|notes|train|val|valid|test|trainval|requirements|readme.*|licen[cs]e.*)\.txt", re.IGNORECASE
)
_NAME_FILES = ("data.yaml", "*.yaml", "*.yml", "obj.names", "*.names", "classes.txt")
_LABEL_FOLDER = re.compile(r"labels|obj_\w+_data")


def starts_with_a_row(file: File) -> bool:
    return bool(_ROW.match(file.read()))


def label_files(files: list[File]) -> list[File]:
    """Without the lists and notes that come with a data set. A page may still be called test.jpg."""
    return [file for file in files if not _COMPANIONS.fullmatch(file.base_name) or starts_with_a_row(file)]


def read(files: list[File], given: Path, *, polygons: bool) -> Source:
    page, line, length, values = _read_rows(files)

    def locate(box: int) -> str:
        return f"{files[page[box]].name}, line {line[box]}"

    if len(short := np.flatnonzero(length < 5)):
        raise InputError(
            f"{locate(int(short[0]))}: this is not a YOLO row (class, centre x, centre y, width, height). "
            "Mend it, or move the file away if it holds no labels."
        )
    numbers = to_floats(values, lambda at: locate(int(np.searchsorted(np.cumsum(length), at, "right"))), "a value")
    start = np.cumsum(length) - length
    scored = length % 2 == 0
    label, classes = _classes(numbers[start], _find_class_list(files, given), locate)
    coordinates, outlines = _geometry(numbers, start + 1, (length - 1) // 2, locate)
    boxes = SourceBoxes(
        page=page,
        label=label,
        coordinates=coordinates,
        box_format="cxcywh",
        locate=locate,
        normalised=True,
        score=np.where(scored, numbers[start + length - 1], np.nan) if scored.any() else None,
        outlines=outlines if polygons else Outlines(),
    )
    names = [file.stem for file in files]
    if len(set(names)) < len(names):
        names = [file.name_without_suffix for file in files]
    blank = _images_without_labels(files) if given.is_dir() else []
    checks: tuple[Check, ...] = (BLANK.check(given.name, len(blank)),) if blank else ()
    pages = SourcePages(np.full((2, len(names) + len(blank)), np.nan), names + blank)
    return Source(given.name, FORMAT, pages, classes, boxes, checks)


def _read_rows(files: list[File]) -> tuple[Ints, Ints, Ints, list[str]]:
    """Each row's page, line number and count of values, and then all the values."""
    line_counts = []
    lengths: list[int] = []
    values: list[str] = []
    for file in files:
        # Spaces part the values, so a comma can only be a decimal one.
        rows = [line.split() for line in file.text().replace(",", ".").splitlines()]
        line_counts.append(len(rows))
        lengths += map(len, rows)
        values += chain.from_iterable(rows)
    page, line = expand_ranges(np.ones(len(files), np.int64), np.array(line_counts, np.int64))
    length = np.array(lengths, np.int64)
    return page[length > 0], line[length > 0], length[length > 0], values


def _geometry(numbers: Floats, first: Ints, pairs: Ints, locate: Locate) -> tuple[Floats, Outlines]:
    coordinates = numbers[first + np.arange(4)[:, None]]
    largest = np.abs(coordinates).max(axis=0, initial=0)
    outlines = Outlines()
    if len(box := np.flatnonzero(pairs > 2)):
        ring, point = expand_ranges(np.zeros_like(box), pairs[box])
        points = numbers[first[box][ring] + 2 * point + np.arange(2)[:, None]]
        corners = enclosing_corners(pairs[box], points)
        largest[box] = np.abs(corners).max(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            coordinates[:, box] = np.concatenate([(corners[:2] + corners[2:]) / 2, corners[2:] - corners[:2]])
        outlines = telling_outlines(box, pairs[box], points, corners)
    if len(outside := np.flatnonzero(largest >= 2)):
        raise InputError(
            f"{locate(int(outside[0]))}: {largest[outside[0]]:g} is not a fraction of the page. "
            "YOLO coordinates run from 0 to 1, so divide pixels by the page's width and height."
        )
    return coordinates, outlines


def _classes(class_id: Floats, class_list: Path | None, locate: Locate) -> tuple[Ints, SourceClasses]:
    if len(bad := np.flatnonzero(~((class_id >= 0) & (class_id < 2**53) & (class_id == np.floor(class_id))))):
        raise InputError(f"{locate(int(bad[0]))}: the class, {class_id[bad[0]]:g}, must be a whole number from 0.")
    used, label = np.unique(class_id.astype(np.int64), return_inverse=True)
    if class_list is None:
        return label, SourceClasses(ids=used.tolist())
    classes = read_class_list(class_list)
    listed = list(classes.ids or ())
    row = number_in_order(used.tolist(), listed)[0][label]
    if len(unknown := np.flatnonzero(row >= len(listed))):
        raise InputError(
            f"{locate(int(unknown[0]))}: class {class_id[unknown[0]]:.0f} is not among the {len(listed)} "
            f"in {class_list.name}, which counts from 0. Add it there, or mend the line."
        )
    return row, classes


def _find_class_list(files: list[File], given: Path) -> Path | None:
    for folder in _folders_of_the_data_set(Path(files[0].path).absolute().parent, given):
        for path in chain.from_iterable(sorted(folder.glob(pattern)) for pattern in _NAME_FILES):
            is_other_yaml = path.suffix in (".yaml", ".yml") and not re.search(rb"(?m)^names\b", File.at(path).read())
            if not path.name.startswith(".") and not is_other_yaml:
                return path
    return None


def _folders_of_the_data_set(labels: Path, given: Path) -> Iterator[Path]:
    """From the labels upwards: within the folder given, and out of labels/val, val/labels or obj_train_data."""
    is_usual = any(_LABEL_FOLDER.fullmatch(part) for part in labels.parts[-2:])
    in_split = labels.parent.name == "labels" or labels.parent.name.lower() in SPLITS
    for height, folder in enumerate((labels, *labels.parents)):
        if height == 0 or folder.is_relative_to(given) or (is_usual and height <= 1 + in_split):
            yield folder


def _images_without_labels(files: list[File]) -> list[str]:
    """Where labels/ has a twin called images/, YOLO needs no label file for a page with nothing on it."""
    blank = []
    labelled = {file.stem for file in files}
    for folder in dict.fromkeys(file.path[: -len(file.base_name)] for file in files):
        parts = list(Path(folder).parts)
        if "labels" in parts[-2:]:
            parts[-1 if parts[-1] == "labels" else -2] = "images"
            images = list_files(str(Path(*parts))) if Path(*parts).is_dir() else ()
            blank += [
                image.name
                for image in images
                if image.suffix in IMAGE_SUFFIXES and "/" not in image.name and image.stem not in labelled
            ]
    return blank
