"""COCO's pages: those that a data set lists as `images`, or those that its results name."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers import vocabulary
from layout_report.reporting.readers.coco_columns import UNLISTED, Columns, first_row, look_up, stated
from layout_report.reporting.readers.coco_records import Image, ListedImages, key_for
from layout_report.reporting.readers.json_files import decode
from layout_report.reporting.readers.json_pieces import Record, transposed
from layout_report.reporting.readers.source import Id, Locate, SourcePages
from layout_report.reporting.readers.values import (
    attribute_columns,
    is_pdf,
    number_in_order,
    page_name,
    unless_all_none,
    without_keys,
)
from layout_report.reporting.readers.vocabulary import page_numbers, spelling_of

Images = dict[str, list[Any]]  # by key
# For each of COCO's keys that the images have under another name: that name, and the values.
OtherKeys = dict[str, tuple[str, list[Any]]]

REDUNDANT = -2  # in place of a page

# Each key of an image, its other names, and what its values are.
_IMAGE_KEYS = {
    "file_name": (vocabulary.IMAGE, str),
    "width": (vocabulary.PAGE_WIDTH, int | float),
    "height": (vocabulary.PAGE_HEIGHT, int | float),
    "doc_name": (vocabulary.DOCUMENT, str | int),
    "page_no": (vocabulary.PAGE_NO, object),
}


def listed_pages(
    written: Images, others: OtherKeys, columns: Columns, name: str, locate: Locate
) -> tuple[SourcePages, Ints]:
    respelled = {
        key: [other if own is None else own for own, other in zip_longest(written.get(key, ()), values)]
        for key, (_, values) in others.items()
    }
    images = written | _checked(written | respelled, name)
    page_of: dict[Id | None, int] = {page_id: row for row, page_id in enumerate(images["id"])}
    if len(page_of) < len(images["id"]) or any(images["precedence"]):
        kept = _first_annotated(images, name)
        images = {key: [values[row] for row in kept] for key, values in images.items()}
        page_of = dict.fromkeys(page_of, REDUNDANT) | {page_id: row for row, page_id in enumerate(images["id"])}

    number, ids = columns.image_ids.numbered()
    if None in ids:
        raise InputError(f"{locate(first_row(number, ids, None))}: there is no image_id. Give each box its page's id.")
    page = look_up(ids, page_of)
    if len(page) and (page == UNLISTED).all():
        raise InputError(f"{locate(0)}: the image_id {ids[number[0]]} is not in 'images', nor is any other. Mend them.")
    return _page_columns(images), page[number]


def other_image_keys(images: Images, first: list[Record]) -> OtherKeys:
    found: OtherKeys = {}
    keys = dict.fromkeys(chain.from_iterable(first))
    for key, (meaning, kind) in _IMAGE_KEYS.items():
        if key not in keys and (other := spelling_of(meaning, keys)) and other in images:
            values = page_numbers(other, images[other]) if key == "page_no" else images[other]
            if values and all(value is None or isinstance(value, kind) for value in values):
                found[key] = other, values
    return found


def _checked(images: Images, name: str) -> Images:
    """A column for each of `Image`'s fields, of its type."""
    absent = [None] * max(map(len, images.values()), default=1)
    try:
        return {key: decode(images.get(key, absent), name, list[kind]) for key, kind in Image.__annotations__.items()}  # type: ignore[valid-type]
    except InputError:
        # As records, the message names the image and the key.
        rows = zip(absent, *images.values(), strict=True)
        records = [
            {key: value for key, value in zip(images, row, strict=True) if value is not None} for _, *row in rows
        ]
        decode({"images": records}, name, ListedImages)
        raise


def _first_annotated(images: Images, name: str) -> list[int]:
    """The rows that are neither copies of earlier ones nor DocLayNet's second and third annotations of a page."""
    first: dict[Id, int] = {}
    for row, page_id in enumerate(images["id"]):
        earlier = first.setdefault(page_id, row)
        if earlier != row and any(images[key][earlier] != images[key][row] for key in Image.__struct_fields__):
            raise InputError(f"{name}, images[{row}]: another image has the id {page_id}. Give each its own.")
    return [row for row in first.values() if not images["precedence"][row]]


def _page_columns(images: Images) -> SourcePages:
    ids, file_names = images["id"], images["file_name"]
    documents = list(map(_document, images["doc_name"], file_names, images["page_no"]))
    return SourcePages(
        size=np.array([images["width"], images["height"]], np.float64),
        names=[str(name or page_id) for name, page_id in zip(file_names, ids, strict=True)]
        if any(file_names)
        else None,
        ids=ids,
        documents=documents if any(documents) else None,
        page_no=images["page_no"],
        attributes=_attributes(without_keys(images, Image.__struct_fields__), is_outermost=True),
    )


def _document(stated_name: object, file_name: object, page_no: int | None) -> str | None:
    if stated_name not in (None, ""):
        return str(stated_name)
    return str(file_name) if page_no is not None and is_pdf(file_name) else None


def _attributes(images: Images, *, is_outermost: bool) -> dict[str, Sequence[str | None]]:
    """The images' other fields that hold words, whole numbers or tags, and such fields one level down."""
    columns: dict[str, Sequence[str | None]] = {}
    for key, values in islice(images.items(), 100):  # with a key of its own on each page, there is a column for each
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {str}:
            columns[str(key)] = values
        elif kinds and kinds <= {str, int, bool}:
            columns[str(key)] = [None if value is None else str(value) for value in values]
        elif list in kinds:
            columns |= attribute_columns(str(key), values)
        elif kinds == {dict} and is_outermost:
            columns = _attributes(transposed([value or {} for value in values]), is_outermost=False) | columns
    return columns


class _PageKey(NamedTuple):
    """All that a result says of its page."""

    file_name: str | None
    id: Id | None
    document: str | None
    number: int | None


def implied_pages(columns: Columns, locate: Locate) -> tuple[SourcePages, Ints]:
    """By `image_id`, `file_name`, or a document and a page number."""
    by_id, ids = columns.image_ids.numbered()
    written, names = columns.rare.get("page_no"), columns.rare.get("file_name")
    numbers = page_numbers(key_for(columns.schema, "page_no"), written) if written else None
    has_numbers = numbers is not None and numbers.count(None) < len(numbers)
    is_named = any(names[:1])
    if not is_named and not has_numbers:
        if None in ids:
            row = first_row(by_id, ids, None)
            raise InputError(f"{locate(row)}: there is no image_id. Give each box its page's id.")
        return SourcePages(np.full((2, len(ids)), np.nan), ids=stated(ids)), by_id
    if is_named and None in names:
        raise InputError(f"{locate(names.index(None))}: there is no file_name, though other boxes have one. Add it.")
    documents = [name if isinstance(name, str | int) else None for name in columns.rare.get("doc_name")]
    page, keys = number_in_order(zip_longest(names if is_named else (), by_id.data, documents, numbers or ()))
    pages = [_PageKey(name, ids[page_id], _document(of, name, at), at) for name, page_id, of, at in keys]
    numbered = {(one.file_name, one.id) for one in pages if one.number is not None}
    for row, one in enumerate(pages):
        is_unnamed = one.file_name is None and one.id is None and one.document is None
        if is_unnamed or (one.number is None and (one.file_name, one.id) in numbered):
            missing = "page number, though other boxes have one" if one.number is None else "image_id"
            raise InputError(f"{locate(int(np.argmax(page == row)))}: there is no {missing}. Add it.")
    return _pages_of_keys(pages), page


def _pages_of_keys(pages: list[_PageKey]) -> SourcePages:
    """A page number joins the name only where the name or the id is a whole document's."""
    is_divided = len({(one.file_name, one.id, one.document) for one in pages}) < len(pages)
    names, documents = [], []
    for one in pages:
        whole = str(one.file_name or one.document or one.id)
        is_paged = is_divided or is_pdf(one.id) or (one.id is None and (one.file_name is None or is_pdf(whole)))
        is_paged &= one.number is not None
        names.append(page_name(whole, one.number) if is_paged else one.file_name)
        documents.append(one.document or (whole if is_paged else None))
    ids = stated([one.id for one in pages])
    has_ids = len(set(ids)) == len(pages) or (len(ids) == len(pages) and all(one.number is None for one in pages))
    if None in names and not has_ids:
        names = [
            name or page_name(str(one.document or one.id), one.number) for name, one in zip(names, pages, strict=True)
        ]
    return SourcePages(
        size=np.full((2, len(pages)), np.nan),
        names=None if None in names else list(map(str, names)),
        ids=ids if has_ids else None,
        documents=documents if any(documents) else None,
        page_no=unless_all_none([one.number for one in pages]),
    )
