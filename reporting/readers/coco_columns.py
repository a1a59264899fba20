"""Turns COCO's annotations into columns, a piece of the file at a time, and keeps no record."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import attrgetter
from types import NoneType
from typing import Any

import msgspec
import numpy as np

from layout_report.metrics.arrays import Floats, Ints, number_by_value
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.coco_outlines import Segmentations
from layout_report.reporting.readers.coco_records import (
    COMMON_FIELDS,
    Annotation,
    Attributes,
    Category,
    annotation_schema,
    decode_coco,
    plain_decoder,
    shaped_schema,
    without_arrays,
)
from layout_report.reporting.readers.json_files import Json, JsonFile, decode_leniently, is_list, leading_records
from layout_report.reporting.readers.json_pieces import Record, SparseColumns, Take, shared, transposed, without_records
from layout_report.reporting.readers.source import Id
from layout_report.reporting.readers.unread import SAMPLE_SIZE
from layout_report.reporting.readers.values import number_in_order

UNLISTED = -1

LEADING_RECORDS = 10  # those whose keys say what the file calls its fields
LEADING_IMAGES = 100
_PIECE_RECORDS = 2_000
_RARE = [field for field in Annotation.__struct_fields__ if field not in (*COMMON_FIELDS, "attributes")]
_NO_ATTRIBUTES = Attributes()
_NAN = struct.pack("d", np.nan)
_PACKED_BBOX = np.dtype([("length", "u1"), ("numbers", [("kind", "u1"), ("value", ">f8")], 4)])
_NO_BBOX = (np.nan,) * 4


class IdColumn:
    """Packed for as long as all are integers, which most are."""

    def __init__(self) -> None:
        self._packed = bytearray()
        self._listed: list[Id | None] = []
        self._texts: dict[str, str] = {}

    def add(self, ids: list[Id | None]) -> None:
        if not self._listed:
            try:
                self._packed += struct.Struct(f"{len(ids)}q").pack(*ids)
                return
            except struct.error:
                self._listed, self._packed = np.frombuffer(self._packed, np.int64).tolist(), bytearray()
        self._listed += shared(ids, self._texts)

    def values(self) -> Ints | list[Id | None]:
        return self._listed or np.frombuffer(self._packed, np.int64)

    def numbered(self) -> tuple[Ints, list[Id | None]]:
        """(each id's number, the distinct ids)."""
        if isinstance(values := self.values(), list):
            return number_in_order(values)
        number, distinct = number_by_value(values)
        return number, distinct.tolist()


class Columns:
    """A row per annotation, and `images` with a row per image."""

    def __init__(self, *, with_geometry: bool) -> None:
        self.schema = Annotation  # with the fields under the file's own keys
        self.written: list[dict[str, Any]] = []  # the first records
        self.first_images: list[Record] = []
        self.images = SparseColumns()  # any key can be a slice
        self.rare = SparseColumns()  # the fields that most files lack, such as "pose" or "attributes.pose"
        self.image_ids, self.category_ids = IdColumn(), IdColumn()
        self.ids: IdColumn | None = None  # if the first has one
        self.segmentations = Segmentations() if with_geometry else None
        self.first_nan_score: int | None = None
        self._bboxes, self._scores, self._areas = bytearray(), bytearray(), bytearray()

    @property
    def count(self) -> int:
        return self.rare.count

    def take_images(self, piece: bytes) -> None:
        self.add_images(decode_leniently(piece, "", list[Record]))

    def add_images(self, records: list[Record]) -> None:
        if not self.images.count:
            self.first_images = records[:LEADING_IMAGES]
        self.images.add(len(records), transposed(records))

    def start(self, written: Iterator[dict[str, Any]]) -> None:
        self.written = list(islice(written, SAMPLE_SIZE))
        schema = annotation_schema(self.written[:LEADING_RECORDS])
        self.schema = shaped_schema(schema) if self.segmentations else schema

    def take(self, piece: bytes) -> None:
        if not self.count:
            self.start(leading_records(piece))
        try:
            keys = frozenset(chain.from_iterable(self.written[:LEADING_RECORDS]))
            boxes, are_plain = plain_decoder(self.schema, keys).decode(piece), True
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            boxes, are_plain = decode_leniently(piece, "", list[self.schema]), False  # type: ignore[name-defined]
        self.add(boxes, are_plain=are_plain)

    def add(self, boxes: list[Annotation], *, are_plain: bool = False) -> None:
        # What no record has is a None of their class.
        scores = [] if type(boxes[0]).score is None else [box.score for box in boxes]
        areas = [] if type(boxes[0]).area is None else [box.area for box in boxes]
        unscored = np.count_nonzero(np.isnan(_extend(self._scores, self.count, scores)))
        if unscored and unscored > scores.count(None) and self.first_nan_score is None:
            self.first_nan_score = self.count + next(row for row, score in enumerate(scores) if score != score)
        _extend(self._areas, self.count, areas)
        self._bboxes += _bboxes(boxes).data
        self.image_ids.add([box.image_id for box in boxes])
        self.category_ids.add([box.category_id for box in boxes])
        if not self.count and isinstance(boxes[0].id, int | str):
            self.ids = IdColumn()
        if self.ids:
            self.ids.add([box.id for box in boxes])
        if self.segmentations:
            self.segmentations.add(enumerate(boxes, self.count))
        self.rare.add(len(boxes), {} if are_plain or _are_plain(boxes) else _rare_fields(boxes))

    def bboxes(self) -> Floats:
        """(4, boxes). To be asked for once, since the columns let go of them."""
        rows, self._bboxes = self._bboxes, bytearray()
        return np.frombuffer(rows).reshape(-1, 4).T.copy()

    def scores(self) -> Floats | None:
        return _filled(self._scores, self.count) if self._scores else None

    def areas(self) -> Floats | None:
        return _filled(self._areas, self.count) if self._areas else None


def read_columns(file: JsonFile, *, with_geometry: bool) -> tuple[list[Category], Columns]:
    if isinstance(file.content, bytes):
        columns = Columns(with_geometry=with_geometry)
        takers: dict[str, Take] = {"annotations": columns.take, "images": columns.take_images}
        rest = without_records(file.chunks(), {"": columns.take} if is_list(file.content) else takers)
        with suppress(InputError):  # only the whole file gives a message the right record and line
            return _with_last_records(rest, file.name, columns)
    return _with_last_records(file.whole().content, file.name, Columns(with_geometry=with_geometry))


def _with_last_records(content: Json, name: str, columns: Columns) -> tuple[list[Category], Columns]:
    if not columns.count:
        columns.start(_written_annotations(content, name))
    data = decode_coco(content, name, columns.schema)
    if data.annotations is None and data.images is None:
        raise InputError(f"{name} has neither 'images' nor 'annotations'. Give a COCO data set or a list of results.")
    annotations, images = data.annotations or [], data.images or []
    for row in range(0, len(annotations), _PIECE_RECORDS):
        columns.add(annotations[row : row + _PIECE_RECORDS])
    columns.add_images(images if isinstance(content, bytes) else without_arrays(images, name))
    return data.categories or [], columns


def _written_annotations(content: Json, name: str) -> Iterator[dict[str, Any]]:
    if is_list(content):
        return leading_records(content)
    if isinstance(content, dict):
        return leading_records(content.get("annotations"))
    return leading_records(decode_coco(content, name, object).annotations)


def _are_plain(boxes: list[Annotation]) -> bool:
    """One loop, with no generator, since every box of every file goes through it."""
    for box in boxes:
        if box.iscrowd or box.precedence or box.ssu_id is not None or box.difficult or box.pose or box.attributes:
            return False
        if box.file_name or box.category_name or box.page_no is not None or box.order is not None:
            return False
    return True


def _rare_fields(boxes: list[Annotation]) -> dict[str, list[Any]]:
    columns = {field: list(map(attrgetter(field), boxes)) for field in _RARE}
    if any(attributes := [box.attributes for box in boxes]):
        inner = [each if isinstance(each, Attributes) else _NO_ATTRIBUTES for each in attributes]
        columns |= {
            f"attributes.{field}": list(map(attrgetter(field), inner)) for field in _NO_ATTRIBUTES.__struct_fields__
        }
    return {field: values for field, values in columns.items() if set(map(type, values)) != {NoneType}}


def _bboxes(boxes: list[Annotation]) -> Floats:
    """(boxes, 4), with NaN for what a bbox lacks. MessagePack lays the floats out in one call, at a fixed pitch."""
    size = len(boxes) * _PACKED_BBOX.itemsize
    packed = msgspec.msgpack.encode([box.bbox for box in boxes])
    if len(packed) <= size:
        packed = msgspec.msgpack.encode([(box.bbox + _NO_BBOX)[:4] for box in boxes])
    return np.frombuffer(packed, _PACKED_BBOX, offset=len(packed) - size)["numbers"]["value"].astype(np.float64)


def _extend(column: bytearray, rows: int, values: list[float | None]) -> Floats:
    """Put `values` after so many rows, and return them, with NaN for what is missing. Nothing but NaN is left out."""
    try:
        numbers = np.frombuffer(struct.Struct(f"{len(values)}d").pack(*values))
    except struct.error:
        numbers = np.full(len(values), np.nan) if values.count(None) == len(values) else np.array(values, np.float64)
    if not np.isnan(numbers).all():
        _filled(column, rows)
        column += numbers.data
    return numbers


def _filled(column: bytearray, rows: int) -> Floats:
    column += _NAN * (rows - len(column) // len(_NAN))
    return np.frombuffer(column)


def look_up(ids: list[Id | None], rows: dict[Id | None, int]) -> Ints:
    """Each id's row, or UNLISTED. The id 7 and the id "7" are the same where only one of them is listed."""
    if not rows.keys() >= set(ids):
        by_text = {str(key): row for key, row in rows.items()}
        rows = {key: rows.get(key, by_text.get(str(key), UNLISTED)) for key in ids}
    return np.fromiter(map(rows.__getitem__, ids), np.int64, len(ids))


def first_row(number: Ints, distinct: list[Id | None], value: Id | None) -> int:
    return int(np.argmax(number == distinct.index(value)))


def stated(ids: list[Id | None]) -> list[Id]:
    return [value for value in ids if value is not None]
