"""COCO's records. Fields not named here are never decoded."""

import math
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import Annotated, Any, Generic, Literal, TypeVar, get_type_hints

import msgspec

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers import vocabulary
from layout_report.reporting.readers.json_files import Json, decode_leniently, is_list
from layout_report.reporting.readers.source import Id
from layout_report.reporting.readers.values import as_number
from layout_report.reporting.readers.vocabulary import spelling_of

Row = TypeVar("Row")

COMMON_FIELDS = ("id", "image_id", "category_id", "bbox", "score", "area")


class Attributes(msgspec.Struct, gc=False):
    """CVAT and Datumaro put Pascal VOC's fields, and their own, under `attributes`."""

    rotation: Any = None
    score: Any = None
    difficult: Any = None
    pose: Any = None
    order: Any = None
    reading_order: Any = None


class Annotation(msgspec.Struct, gc=False):
    id: Any = None
    image_id: Id | None = None
    category_id: Id | None = None
    bbox: Annotated[tuple[float, ...], msgspec.Meta(max_length=4)] = ()
    score: float | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    precedence: int | None = None
    ssu_id: Id | None = None
    file_name: str | None = None
    doc_name: Any = None
    page_no: Any = None
    category_name: Any = None
    difficult: Any = None
    pose: Any = None
    order: Any = None
    attributes: Attributes | list[Any] | str | None = None


class _Bbox(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """Quicker to make than a tuple."""

    x: float
    y: float
    width: float
    height: float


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


class ListedImages(msgspec.Struct):
    images: list[Image]


class Rle(msgspec.Struct, gc=False):
    size: tuple[int, int]  # height, width
    counts: Any  # text, bytes or a list


class Geometry(msgspec.Struct, gc=False):
    segmentation: list[list[float] | float] | Rle | None = None
    poly: Any = None
    rbox: Any = None


class DataSet(msgspec.Struct, Generic[Row]):
    annotations: list[Row] | None = None
    images: list[dict[str, Any]] | None = None  # any key can be a slice
    categories: list[Category] | None = None


def annotation_schema(records: Sequence[dict[str, Any]]) -> type[Annotation]:
    """`Annotation`, with whatever these first records lack taken from the key that the vocabulary gives it."""
    values = {key: value for record in reversed(records) for key, value in record.items() if value is not None}
    others = {
        key: value for key, value in values.items() if isinstance(key, str) and key not in Annotation.__struct_fields__
    }
    texts = [key for key, value in others.items() if isinstance(value, str)]
    whole = [key for key, value in others.items() if isinstance(value, Integral)]
    names = [key for key in texts if key in ("category", "label") or "category_id" not in values]
    renames = {
        "image_id": spelling_of(vocabulary.IMAGE_ID, texts + whole),
        "file_name": None if "image_id" in values else spelling_of(vocabulary.IMAGE, texts),
        "doc_name": spelling_of(vocabulary.DOCUMENT, texts + whole),
        "page_no": spelling_of(vocabulary.PAGE_NO, others),
        "category_id": spelling_of(vocabulary.LABEL, whole),
        "category_name": "category" if "category" in names else spelling_of(vocabulary.LABEL, names),
        "score": spelling_of(vocabulary.SCORE, _with_numbers(others)),
        "iscrowd": spelling_of(vocabulary.CROWD, whole),
        "ssu_id": spelling_of(vocabulary.UNIT, texts + whole),
    }
    attributes = values.get("attributes")
    inner_score = spelling_of(vocabulary.SCORE, _with_numbers(attributes)) if isinstance(attributes, dict) else None
    # The first boxes are often headers, whose place is null.
    keys = [key for record in records for key in record if isinstance(key, str)]
    if (order := spelling_of(vocabulary.ORDER, keys)) != "order":
        renames["order"] = order
    wanted = tuple((field, key) for field, key in renames.items() if key and field not in values)
    return _renamed(wanted, inner_score or "score")


def _with_numbers(record: dict[str, Any]) -> list[str]:
    return [str(key) for key, value in record.items() if not math.isnan(as_number(value))]


@lru_cache(maxsize=32)
def _renamed(renames: tuple[tuple[str, str], ...], inner_score: str) -> type[Annotation]:
    kinds = Annotation.__annotations__
    fields = [(field, kinds[field], msgspec.field(default=None, name=key)) for field, key in renames]
    if inner_score != "score":
        extras: Any = msgspec.defstruct(
            "Attributes", [("score", Any, msgspec.field(default=None, name=inner_score))], bases=(Attributes,), gc=False
        )
        fields.append(("attributes", extras | list[Any] | str | None, None))
    schema: Any = msgspec.defstruct("Annotation", fields, bases=(Annotation,), gc=False) if fields else Annotation
    return schema  # type: ignore[no-any-return]


@lru_cache(maxsize=32)
def shaped_schema(schema: type[Annotation]) -> type[Annotation]:
    """With `Geometry`'s fields too, which saves a second pass over the file."""
    fields = [(field, kind, None) for field, kind in Geometry.__annotations__.items()]
    shaped: Any = msgspec.defstruct("Annotation", fields, bases=(schema,), gc=False)
    return shaped  # type: ignore[no-any-return]


@lru_cache(maxsize=32)
def plain_decoder(schema: type[Annotation], keys: frozenset[str]) -> msgspec.json.Decoder[Any]:
    """A quicker one, which refuses records that have other keys than these or say anything rare."""
    kinds = get_type_hints(schema, include_extras=True)
    kinds |= {"bbox": _Bbox, "iscrowd": Literal[0], "precedence": Literal[0]}
    key_of = dict(zip(schema.__struct_fields__, schema.__struct_encode_fields__, strict=True))
    plain = [field for field in (*COMMON_FIELDS, "iscrowd", "precedence") if key_of[field] in keys]
    plain += [field for field in Geometry.__struct_fields__ if field in key_of]
    fields: list[Any] = [(field, kinds[field], msgspec.NODEFAULT if field == "bbox" else None) for field in plain]
    unread = {f"unread{at}": key for at, key in enumerate(filter(str.isidentifier, keys - {*key_of.values()}))}
    fields += [(field, msgspec.Raw, msgspec.Raw()) for field in unread]
    absent = {field: () if field == "bbox" else None for field in COMMON_FIELDS if field not in plain}
    record = msgspec.defstruct(
        "Plain", fields, rename=key_of | unread, namespace=absent, forbid_unknown_fields=True, kw_only=True, gc=False
    )
    return msgspec.json.Decoder(list[record], strict=False)  # type: ignore[valid-type]


def key_for(schema: type[Annotation], field: str) -> str:
    """What the file calls one of `Annotation`'s fields."""
    return schema.__struct_encode_fields__[schema.__struct_fields__.index(field)]


def decode_coco(content: Json, name: str, row: Any) -> DataSet[Any]:
    """A data set, or a results list as one with annotations alone."""
    schema: Any = list[row] if is_list(content) else DataSet[row]
    try:
        decoded = decode_leniently(content, name, schema)
    except InputError:
        if isinstance(content, bytes):
            raise
        decoded = decode_leniently(without_arrays(content, name), name, schema)
    return decoded if isinstance(decoded, DataSet) else DataSet(decoded)


def without_arrays(content: Any, name: str) -> Any:
    """A copy in which NumPy's and PyTorch's values are Python's own."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    try:
        return msgspec.to_builtins(content, enc_hook=plain, builtin_types=(bytes,))
    except (TypeError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as COCO: {error}.") from None
