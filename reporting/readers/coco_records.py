"""COCO's records. Fields not named here are never decoded."""

import json
import math
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from layout_report.errors import InputError
from layout_report.readers.json_files import Json, decode, is_list
from layout_report.readers.source import Id

Row = TypeVar("Row")


class Bbox(msgspec.Struct, gc=False, frozen=True, array_like=True, forbid_unknown_fields=True):
    x: float = math.nan
    y: float = math.nan
    width: float = math.nan
    height: float = math.nan


class Extras(msgspec.Struct, gc=False):
    """CVAT and Datumaro put Pascal VOC's fields under `attributes`."""

    difficult: Any = None
    pose: Any = None


class Annotation(msgspec.Struct, gc=False):
    image_id: Id | None = None
    category_id: Id | None = None
    bbox: Bbox = Bbox()
    score: float | None = None
    confidence: Any = None
    area: float | None = None
    iscrowd: int | bool | None = None
    precedence: int | None = None
    ssu_id: Id | None = None
    file_name: str | None = None
    category_name: str | None = None
    category: Any = None
    label: Any = None
    difficult: Any = None
    pose: Any = None
    attributes: Extras | list[Any] | str | None = None


class _Measured(msgspec.Struct):
    bbox: Annotated[list[Any], msgspec.Meta(max_length=4)] | None = None


class Category(msgspec.Struct):
    id: Id
    name: str | int | None = None


class Image(msgspec.Struct, gc=False):
    id: Id
    file_name: str | int | None = None
    width: float | None = None
    height: float | None = None
    doc_name: str | int | None = None
    page_no: int | None = None
    precedence: int | None = None


class Rle(msgspec.Struct):
    size: tuple[int, int]  # height, width
    counts: Any  # text, bytes or a list


class Segmented(msgspec.Struct, gc=False):
    segmentation: list[list[float] | float] | Rle | None = None


class DataSet(msgspec.Struct, Generic[Row]):
    annotations: list[Row] | None = None
    images: list[dict[str, Any]] | None = None  # any key can be a slice
    categories: list[Category] | None = None


def decode_coco(content: Json, name: str, row: type[Row]) -> DataSet[Row]:
    """A data set, or a results list as one with annotations alone."""
    try:
        return _decode(content, name, row)
    except InputError:
        if not isinstance(content, bytes):
            return _decode(without_arrays(content, name), name, row)
        if b"NaN" not in content and b"Infinity" not in content:
            raise
        # Python writes these though JSON forbids them. Reading them lets the error name the record.
        try:
            lenient = json.loads(content)
        except (ValueError, RecursionError):
            lenient = content
        return _decode(lenient, name, row)


def _decode(content: Json, name: str, row: Any) -> DataSet[Any]:
    try:
        return DataSet(_typed(content, name, list[row])) if is_list(content) else _typed(content, name, DataSet[row])
    except InputError as error:
        if "at most length 4" in str(error) and row is not _Measured:
            _decode(content, name, _Measured)  # msgspec does not say which `Bbox` is too long
        raise


def decode_images(records: list[dict[str, Any]], name: str) -> list[Image]:
    return _typed({"images": records}, name, dict[str, list[Image]])["images"]


def _typed(content: Json, name: str, shape: type[Row]) -> Row:
    try:
        return decode(content, name, shape)
    except UnicodeEncodeError as error:
        raise InputError(f"{name} has {error.object!a} where a number belongs. Mend that record.") from None


def without_arrays(content: Any, name: str) -> Any:
    """A copy in which NumPy's and PyTorch's values are Python's own."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    try:
        return msgspec.to_builtins(content, enc_hook=plain, builtin_types=(bytes,))
    except (TypeError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as COCO: {error}.") from None
