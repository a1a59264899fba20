"""YOLO text labels: a file a page, and a line a box or polygon, in fractions of the page."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, concat_columns, expand_ranges
from layout_report.metrics.model import Outlines
from layout_report.reporting.errors import InputError
from layout_report.reporting.paths import user_path
from layout_report.reporting.readers.class_list import read_class_list, read_yaml
from layout_report.reporting.readers.files import File, as_text
from layout_report.reporting.readers.formats import YOLO
from layout_report.reporting.readers.shapes import corners_and_outlines
from layout_report.reporting.readers.source import (
    Fields,
    Locate,
    Note,
    Request,
    Source,
    SourceBoxes,
    SourceClasses,
    SourcePages,
)
from layout_report.reporting.readers.values import number_in_order, to_floats
from layout_report.reporting.readers.yolo_data_set import (
    Split,
    find_class_lists,
    find_split,
    images_without_labels,
    keypoint_shape,
    listed_split,
    lists_images,
    refuse_pooled_splits,
    split_entries,
)
from layout_report.reporting.readers.yolo_rows import NumberRows, with_class_first, without_keypoints, without_tracks

BLANK = Note(
    "images_without_labels", "Images beside {name} that have no label file, and count as blank pages: {count}."
)
REORDERED = Note(
    "class_not_first",
    "Rows in {name} whose class was taken from the one column of whole numbers, which is not the first: {count}.",
)
KEYPOINTS = Note("keypoints", "Rows in {name} that have keypoints after the box, which were left out: {count}.")
TRACKS = Note("track_ids", "Rows in {name} that end in a tracker's id, which was left out: {count}.")
NO_SPLIT = Note(
    "split_not_found",
    "The split that {name} names is not there, so every label file beside it was read. Pages: {count}.",
    prominent=True,
)

_FILES_AT_ONCE = 200
_ROW = re.compile(rb"\s*[.\d][-+.,\deE]*([ \t]+[-+.,\deE]+){4}")
_COMPANIONS = re.compile(
    r"(classes|labels|names|notes|train|val|valid|test|trainval|requirements|readme.*|licen[cs]e.*)\.txt", re.IGNORECASE
)


def _starts_with_a_row(file: File) -> bool:
    return bool(_ROW.match(file.read()))


def label_files(files: list[File]) -> list[File]:
    """Without the lists and notes that come with a data set. A page may still be called test.jpg."""
    return [file for file in files if not _COMPANIONS.fullmatch(file.base_name) or _starts_with_a_row(file)]


def own_files(files: list[File], request: Request, alone: bool) -> list[File]:
    if request.given_as == "file":
        content = files[0].read()
        start = content[:4096].lstrip()[:1]
        return files if start.isdigit() or start in (b"", b".") or lists_images(content) else []
    labels = label_files(files)
    return labels if alone or any(map(_starts_with_a_row, labels[:50])) else []


def read(files: Iterable[File], request: Request) -> Source:
    labels, path = list(files), request.path
    if request.given_as == "folder":
        if request.data_yaml is None:
            refuse_pooled_splits(path, labels)
        return _read_split(Split(labels, images_without_labels(labels)), request)
    if lists_images(labels[0].read()):
        return _read_split(listed_split(path, []), replace(request, path=path.parent))
    return _read_split(Split(labels, []), request)


def read_data_yaml(data_yaml: Path, split: str, request: Request, read_folder: Callable[[], Source]) -> Source:
    """One split of the data set or, where that cannot be found, the whole folder in whatever format it has."""
    found = find_split(data_yaml, split)
    if found and any(map(_starts_with_a_row, found.labels)):
        return _read_split(Split(label_files(found.labels), found.blank), request)
    source, file = read_folder(), File.at(data_yaml)
    if source.format is YOLO and split_entries(read_yaml(file), split):
        return source.noting(NO_SPLIT, len(source.pages), file.name)
    return source


def _read_split(split: Split, request: Request) -> Source:
    files, name = split.labels, request.name
    class_lists = find_class_lists(files, request)
    # The model's own list can give a kpt_shape too.
    model_lists = [user_path(request.class_list)] if request.as_predictions and request.class_list else []
    batches = range(0, max(len(files), 1), _FILES_AT_ONCE)
    page, line, length, numbers = concat_columns([_read_rows(files, first) for first in batches])
    locate = partial(_locate, files, page, line)
    rows, notes = _plain_rows(NumberRows(numbers, length), class_lists + model_lists)
    scored = rows.length % 2 == 0
    label, classes = _classes(rows.column(0), class_lists[0] if class_lists else None, locate)
    coordinates, outlines = _geometry(rows.numbers, rows.start + 1, (rows.length - 1) // 2, locate)
    boxes = SourceBoxes(
        page=page,
        label=label,
        coordinates=coordinates,
        box_format="cxcywh",
        locate=locate,
        normalised=True,
        score=np.where(scored, rows.column(-1), np.nan) if scored.any() else None,
        outlines=outlines if request.polygons is not False else Outlines(),
    )
    names = [file.stem for file in files]
    if len(set(names)) < len(names):
        names = [file.name_without_suffix for file in files]
    notes[BLANK] = len(split.blank)
    checks = tuple(note.check(name, count) for note, count in notes.items() if count)
    pages = SourcePages(np.full((2, len(names) + len(split.blank)), np.nan), names + split.blank)
    fields = _fields(rows.length, notes, class_lists)
    return Source(name, YOLO, pages, classes, boxes, checks, lambda: fields)


def _plain_rows(rows: NumberRows, class_lists: list[Path]) -> tuple[NumberRows, Counter[Note]]:
    """NumberRows of a class, a shape and perhaps a confidence, and what it took to get them."""
    notes: Counter[Note] = Counter()
    if reordered := with_class_first(rows):
        rows, notes[REORDERED] = reordered, len(rows.length)
    stated = keypoint_shape(class_lists) if rows.length.max(initial=0) > 6 else None
    if boxes := without_keypoints(rows, stated):
        rows, notes[KEYPOINTS] = boxes, int(np.count_nonzero(boxes.length < rows.length))
    elif untracked := without_tracks(rows):
        rows, notes[TRACKS] = untracked, len(rows.length)
    return rows, notes


def _fields(length: Ints, notes: Counter[Note], class_lists: list[Path]) -> Fields:
    """The columns have no names, so they go by what they were taken for."""
    is_there = {
        f"class (named by {as_text(class_lists[0].name)})" if class_lists else "class": len(length),
        "centre x, centre y, width, height": (length < 7).any(),
        "polygon": (length >= 7).any(),
        "confidence": (length % 2 == 0).any(),
    }
    unread = [field for field, note in (("keypoints", KEYPOINTS), ("track id", TRACKS)) if notes[note]]
    return Fields(tuple(field for field, is_read in is_there.items() if is_read), tuple(unread))


def _locate(files: list[File], page: Ints, line: Ints, box: int) -> str:
    return f"{files[page[box]].name}, line {line[box]}"


def _read_rows(files: list[File], first: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Of a batch of the files: each row's page, line number and count of values, and then all the values."""
    line_counts = []
    lengths: list[int] = []
    values: list[str] = []
    for file in files[first : first + _FILES_AT_ONCE]:
        # Spaces part the values, so a comma can only be a decimal one.
        rows = [line.split() for line in file.text().replace(",", ".").splitlines()]
        line_counts.append(len(rows))
        lengths += map(len, rows)
        values += chain.from_iterable(rows)
    page, line = expand_ranges(np.ones(len(line_counts), np.int64), np.array(line_counts, np.int64))
    length = np.array(lengths, np.int64)
    page, line, length = page[length > 0] + first, line[length > 0], length[length > 0]
    locate = partial(_locate, files, page, line)
    if len(short := np.flatnonzero(length < 5)):
        raise InputError(
            f"{locate(int(short[0]))}: this is not a YOLO row (class, centre x, centre y, width, height). "
            "Mend it, or move the file away if it holds no labels."
        )
    numbers = to_floats(values, lambda at: locate(int(np.searchsorted(np.cumsum(length), at, "right"))), "a value")
    return page, line, length, numbers


def _geometry(numbers: Floats, first: Ints, pairs: Ints, locate: Locate) -> tuple[Floats, Outlines]:
    coordinates = numbers[first + np.arange(4)[:, None]]
    largest = np.abs(coordinates).max(axis=0, initial=0)
    outlines = Outlines()
    if len(box := np.flatnonzero(pairs > 2)):
        ring, point = expand_ranges(np.zeros_like(box), pairs[box])
        points = numbers[first[box][ring] + 2 * point + np.arange(2)[:, None]]
        corners, outlines = corners_and_outlines(box, pairs[box], points)
        largest[box] = np.abs(corners).max(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            coordinates[:, box] = np.concatenate([(corners[:2] + corners[2:]) / 2, corners[2:] - corners[:2]])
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
