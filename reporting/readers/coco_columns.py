"""Turns COCO's annotations into columns, by the quickest ways found.

A file is decoded a piece at a time, so that a piece's records are still in the CPU's cache when they are copied out,
and their memory is used again for the next. Cutting JSON at a guess is safe: a piece that starts between two records
is a valid list only if it also ends between two.
"""

import re
import struct
from dataclasses import dataclass, field

import msgspec
import numpy as np

from layout_report.errors import InputError
from layout_report.metrics.arrays import Floats, Ints
from layout_report.readers.coco_records import Annotation, DataSet, decode_coco
from layout_report.readers.json_files import Json, is_list
from layout_report.readers.source import Id
from layout_report.readers.values import number_in_order

_PIECE_BYTES = 200_000
_BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*(?=\{)")
_ANNOTATIONS = re.compile(rb'"annotations"\s*:\s*\[')
_PIECE = msgspec.json.Decoder(list[Annotation], strict=False)
_PLAIN = Annotation()
# MessagePack writes a box as a byte, then four times a byte and a double.
_PACKED_BBOX = np.dtype([("header", "u1"), ("numbers", [("tag", "u1"), ("value", ">f8")], 4)])


@dataclass
class Columns:
    """A row per annotation."""

    image_ids: list[Id | None] = field(default_factory=list)
    category_ids: list[Id | None] = field(default_factory=list)
    records: list[Annotation] = field(default_factory=list)  # for the fields that most files lack, if `has_rare_fields`
    has_rare_fields: bool = False
    first_nan_score: int | None = None
    _bboxes: list[Floats] = field(default_factory=list)
    _scores: list[Floats] = field(default_factory=list)
    _areas: list[Floats] = field(default_factory=list)

    def add(self, boxes: list[Annotation]) -> None:
        scores = [box.score for box in boxes]
        if boxes and scores[0] is None and isinstance(boxes[0].confidence, float | int):
            scores = [box.confidence if isinstance(box.confidence, float | int) else None for box in boxes]
        self._scores.append(_floats(scores))
        unscored = np.count_nonzero(np.isnan(self._scores[-1]))
        if unscored and unscored > scores.count(None) and self.first_nan_score is None:
            self.first_nan_score = len(self.records) + next(row for row, score in enumerate(scores) if score != score)
        self._areas.append(_floats([box.area for box in boxes]))
        self._bboxes.append(_bboxes(boxes))
        self.image_ids += [box.image_id for box in boxes]
        self.category_ids += [box.category_id for box in boxes]
        has_rare_fields = _has_rare_fields(boxes)
        self.records += boxes if has_rare_fields else [_PLAIN] * len(boxes)
        self.has_rare_fields |= has_rare_fields

    def bboxes(self) -> Floats:
        """(4, boxes)."""
        return np.concatenate(self._bboxes, axis=1, out=np.empty((4, len(self.records))))

    def scores(self) -> Floats | None:
        return _if_any(np.concatenate(self._scores))

    def areas(self) -> Floats | None:
        return _if_any(np.concatenate(self._areas))


def read_columns(content: Json, name: str) -> tuple[DataSet[Annotation], Columns]:
    """The data set with an empty list in place of its annotations, and those as columns."""
    columns = Columns()
    rest = _add_pieces(content, columns) if isinstance(content, bytes) else content
    try:
        data = decode_coco(rest, name, Annotation)
    except InputError:
        if rest is content:
            raise
        # Only the whole file gives the message the right record and line.
        columns, data = Columns(), decode_coco(content, name, Annotation)
    columns.add(data.annotations or [])
    return DataSet(None if data.annotations is None else [], data.images, data.categories), columns


def _add_pieces(content: bytes, columns: Columns) -> bytes:
    """Take annotations off the front for as long as that works, and return the file without them."""
    if len(content) < 2 * _PIECE_BYTES or (first := _start_of_annotations(content)) is None:
        return content
    view, start = memoryview(content), first
    while cut := _BETWEEN_RECORDS.search(content, start + _PIECE_BYTES):
        try:
            columns.add(_PIECE.decode(b"".join((b"[", view[start : cut.start() + 1], b"]"))))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            break
        start = cut.end()
    return content if start == first else b"".join((view[:first], view[start:]))


def _start_of_annotations(content: bytes) -> int | None:
    if is_list(content):
        return content.index(b"[") + 1
    key = _ANNOTATIONS.search(content)
    if key is None:
        return None
    try:
        # This closes the file only if the key is at its top level.
        msgspec.json.decode(content[: key.end()] + b"]}", type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return None
    return key.end()


def _has_rare_fields(boxes: list[Annotation]) -> bool:
    for box in boxes:
        if box.iscrowd or box.precedence or box.ssu_id is not None or box.difficult or box.pose or box.attributes:
            return True
        if box.file_name or box.category_name or box.category or box.label:
            return True
    return False


def _bboxes(boxes: list[Annotation]) -> Floats:
    """Going through MessagePack takes half the time of any conversion that NumPy has."""
    packed = msgspec.msgpack.encode([box.bbox for box in boxes])
    rows = np.frombuffer(packed, _PACKED_BBOX, offset=len(packed) - len(boxes) * _PACKED_BBOX.itemsize)
    return np.ascontiguousarray(rows["numbers"]["value"].T, np.float64)


def _floats(values: list[float | None]) -> Floats:
    """NaN for a value that is missing."""
    try:
        return np.frombuffer(struct.pack(f"{len(values)}d", *values))
    except struct.error:
        is_empty = values.count(None) == len(values)
        return np.full(len(values), np.nan) if is_empty else np.array(values, np.float64)


def _if_any(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def number_ids(ids: list[Id | None]) -> tuple[Ints, list[Id | None]]:
    """(each id's number, the distinct ids). Small integers, which most are, need no hashing."""
    try:
        values = np.frombuffer(struct.pack(f"{len(ids)}q", *ids), np.int64)
    except struct.error:
        return number_in_order(ids)
    if not len(ids) or values.min() < 0 or values.max() > 4 * len(ids):
        distinct, number = np.unique(values, return_inverse=True)
        return number, distinct.tolist()
    is_used = np.bincount(values) > 0
    return (np.cumsum(is_used, dtype=np.int64) - 1)[values], [*np.flatnonzero(is_used).tolist()]
