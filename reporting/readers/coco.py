"""COCO: a whole data set, or a list of results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.model import Outlines
from layout_report.readers.coco_columns import Columns, number_ids, read_columns
from layout_report.readers.coco_records import (
    Annotation,
    Category,
    DataSet,
    Extras,
    Image,
    Segmented,
    decode_coco,
    decode_images,
    without_arrays,
)
from layout_report.readers.json_files import Json, is_list
from layout_report.readers.masks import enclosing_boxes, read_outlines
from layout_report.readers.source import ULTRALYTICS, Id, Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.readers.values import number_in_order
from layout_report.wording import counted

Locate = Callable[[int], str]
_UNLISTED, _REDUNDANT = -1, -2  # in place of a page


def read_coco(content: Json, name: str, *, polygons: bool) -> Source:
    """Read COCO from bytes or from decoded JSON, which is left unchanged. Outlines are read only with `polygons`."""
    data, columns = read_columns(content, name)
    if data.annotations is None and data.images is None:
        raise InputError(f"{name} has neither 'images' nor 'annotations'. Give a COCO data set or a list of results.")
    records = "record " if is_list(content) else "annotations"

    def locate(row: int) -> str:
        return f"{name}, {records}[{row}]"

    if columns.first_nan_score is not None:
        raise InputError(f"{locate(columns.first_nan_score)}: the score is NaN. Give it a number, or remove the box.")
    if data.images:
        images = data.images if isinstance(content, bytes) else without_arrays(data.images, name)
        pages, page = _listed_pages(images, columns, name, locate)
    else:
        pages, page = _implied_pages(columns, locate)
    classes, label = _classes(data, columns, name, locate)
    coordinates, outlines = _shapes(content, columns.bboxes(), name, locate, polygons)
    boxes = SourceBoxes(
        page,
        label,
        coordinates,
        "xywh",
        locate,
        score=columns.scores(),
        stated_area=columns.areas(),
        outlines=outlines,
    )
    if columns.has_rare_fields:
        boxes = _with_rare_fields(boxes, columns.records)
    checks = _left_out(boxes.page, len(data.images or ()) - pages.size.shape[1], name)
    if checks:
        boxes = boxes.take(np.flatnonzero(boxes.page >= 0))
    format_name = "COCO" if data.images else ULTRALYTICS if _is_from_ultralytics(columns) else "COCO results"
    return Source(name, format_name, pages, classes, boxes, checks)


def _is_from_ultralytics(columns: Columns) -> bool:
    """Its results have a file_name, and that name's stem as their image_id."""
    if not columns.records or not (file_name := columns.records[0].file_name):
        return False
    return str(columns.image_ids[0]).lstrip("0") == file_name.rpartition(".")[0].lstrip("0")


def _listed_pages(
    records: list[dict[str, Any]], columns: Columns, name: str, locate: Locate
) -> tuple[SourcePages, Ints]:
    images = decode_images(records, name)
    page_of: dict[Id | None, int] = {image.id: row for row, image in enumerate(images)}
    if len(page_of) < len(images) or any(image.precedence for image in images):
        kept = _first_annotated(images, name)
        images, records = [images[row] for row in kept], [records[row] for row in kept]
        page_of = dict.fromkeys(page_of, _REDUNDANT) | {image.id: row for row, image in enumerate(images)}

    number, ids = number_ids(columns.image_ids)
    if None in ids:
        raise InputError(f"{locate(_first(number, ids, None))}: there is no image_id. Give each box its page's id.")
    page = _look_up(ids, page_of)
    if len(page) and (page == _UNLISTED).all():
        raise InputError(f"{locate(0)}: the image_id {ids[number[0]]} is not in 'images', nor is any other. Mend them.")
    return _page_columns(images, records), page[number]


def _first_annotated(images: list[Image], name: str) -> list[int]:
    """The rows that are neither copies of earlier ones nor DocLayNet's second and third annotations of a page."""
    first: dict[Id, int] = {}
    for row, image in enumerate(images):
        if images[first.setdefault(image.id, row)] != image:
            raise InputError(f"{name}, images[{row}]: another image has the id {image.id}. Give each its own.")
    return [row for row in first.values() if not images[row].precedence]


def _page_columns(images: list[Image], records: list[dict[str, Any]]) -> SourcePages:
    names = [str(image.file_name or image.id) for image in images]
    documents = [None if image.doc_name in (None, "") else str(image.doc_name) for image in images]
    return SourcePages(
        size=np.array([[image.width for image in images], [image.height for image in images]], np.float64),
        names=names if any(image.file_name for image in images) else None,
        ids=[image.id for image in images],
        documents=documents if any(documents) else None,
        page_no=[image.page_no for image in images],
        attributes=_attributes(records, skip=Image.__struct_fields__),
    )


def _attributes(records: list[dict[str, Any]], skip: Sequence[str] = ()) -> dict[str, Sequence[str | None]]:
    """The images' other fields that hold words or whole numbers, and such fields one level down."""
    columns: dict[str, Sequence[str | None]] = {}
    keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if key not in skip]
    for key in keys[:100]:  # with a key of its own on each page, there would be a column for each
        values = [record.get(key) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {str}:
            columns[str(key)] = values
        elif kinds and kinds <= {str, int, bool}:
            columns[str(key)] = [None if value is None else str(value) for value in values]
        elif kinds == {dict} and skip:
            columns = _attributes([value or {} for value in values]) | columns
    return columns


def _implied_pages(columns: Columns, locate: Locate) -> tuple[SourcePages, Ints]:
    """The pages that results speak of, by `image_id`, `file_name` or both."""
    ids, annotations = columns.image_ids, columns.records
    if not annotations or not annotations[0].file_name:
        page, distinct = number_ids(ids)
        if None in distinct:
            raise InputError(f"{locate(ids.index(None))}: there is no image_id. Give each box its page's id.")
        return SourcePages(np.full((2, len(distinct)), np.nan), ids=_stated(distinct)), page
    names = [annotation.file_name for annotation in annotations]
    if None in names:
        raise InputError(f"{locate(names.index(None))}: there is no file_name, though other boxes have one. Add it.")
    page, pairs = number_in_order(list(zip(names, ids, strict=True)))
    page_ids = _stated([page_id for _, page_id in pairs])
    size = np.full((2, len(pairs)), np.nan)
    return SourcePages(size, [str(name) for name, _ in pairs], page_ids if len(page_ids) == len(pairs) else None), page


def _classes(data: DataSet[Annotation], columns: Columns, name: str, locate: Locate) -> tuple[SourceClasses, Ints]:
    number, ids = number_ids(columns.category_ids)
    annotations = columns.records
    if None in ids or (annotations and not data.categories and _class_name(annotations[0])):
        names = list(map(_class_name, annotations))
        if None not in names:
            declared = [str(category.name) for category in data.categories or () if category.name]
            number, distinct = number_in_order([*declared, *map(str, names)])
            return SourceClasses(names=distinct), number[len(declared) :]
        if None in ids:
            raise InputError(f"{locate(_first(number, ids, None))}: there is no category_id. Give each box its class.")
    if not data.categories:
        return SourceClasses(ids=_stated(ids)), number
    categories = _distinct_categories(data.categories, name)
    label = _look_up(ids, {category.id: row for row, category in enumerate(categories)})
    if (label < 0).any():
        stray = ids[int(label.argmin())]
        raise InputError(
            f"{locate(_first(number, ids, stray))}: the category_id {stray} is not in the file's 'categories'. "
            "Add it there, or mend the ids."
        )
    stated = [str(category.id if category.name in (None, "") else category.name) for category in categories]
    is_named = any(category.name for category in categories)
    return SourceClasses(stated if is_named else None, [category.id for category in categories]), label[number]


def _class_name(annotation: Annotation) -> str | None:
    names = (annotation.category_name, annotation.category, annotation.label)
    return next((name for name in names if name and isinstance(name, str)), None)


def _distinct_categories(categories: list[Category], name: str) -> list[Category]:
    by_id: dict[str, Category] = {}
    for row, category in enumerate(categories):
        if by_id.setdefault(str(category.id), category).name != category.name:
            raise InputError(f"{name}, categories[{row}]: another class has the id {category.id}. Give each its own.")
    return list(by_id.values())


def _shapes(content: Json, coordinates: Floats, name: str, locate: Locate, polygons: bool) -> tuple[Floats, Outlines]:
    has_no_bbox = np.isnan(coordinates[0])
    if not polygons and not has_no_bbox.any():
        return coordinates, Outlines()
    outlines = read_outlines(decode_coco(content, name, Segmented).annotations or [], locate)
    if has_no_bbox.any():
        has_no_bbox = np.isnan(coordinates).all(axis=0)
        coordinates[:, has_no_bbox] = enclosing_boxes(outlines, coordinates.shape[1])[:, has_no_bbox]
    return coordinates, outlines if polygons else Outlines()


def _with_rare_fields(boxes: SourceBoxes, annotations: list[Annotation]) -> SourceBoxes:
    extras = [box.attributes if isinstance(box.attributes, Extras) else box for box in annotations]
    both = list(zip(annotations, extras, strict=True))
    units = [box.ssu_id for box in annotations]
    poses = [pose if isinstance(pose := box.pose or extra.pose, str) else None for box, extra in both]
    return replace(
        boxes,
        page=np.where(_flags([box.precedence for box in annotations]), _REDUNDANT, boxes.page),
        crowd=_flags([box.iscrowd for box in annotations]),
        difficult=_flags([str(box.difficult or extra.difficult).lower() in ("1", "true") for box, extra in both]),
        unit=units if units.count(None) < len(units) else None,
        pose=poses if any(poses) else None,
    )


def _left_out(page: Ints, pages_left_out: int, name: str) -> tuple[Check, ...]:
    checks = []
    if redundant := int(np.count_nonzero(page == _REDUNDANT)):
        text = f"Left out {counted(redundant, 'redundant annotation')} of {name} (precedence above 0)."
        checks.append(Check("redundant_annotations", redundant, text))
    if pages_left_out > 0:
        text = f"Left out {counted(pages_left_out, 'page')} that {name} lists again or with a precedence above 0."
        checks.append(Check("redundant_pages", pages_left_out, text))
    if unlisted := int(np.count_nonzero(page == _UNLISTED)):
        text = f"Left out {counted(unlisted, 'box', 'boxes')} of {name} whose image_id is not in its 'images'."
        checks.append(Check("unlisted_pages", unlisted, text))
    return tuple(checks)


def _look_up(ids: list[Id | None], rows: dict[Id | None, int]) -> Ints:
    """Each id's row, or -1. The id 7 and the id "7" are the same where only one of them is listed."""
    if not rows.keys() >= set(ids):
        by_text = {str(key): row for key, row in rows.items()}
        rows = {key: rows.get(key, by_text.get(str(key), _UNLISTED)) for key in ids}
    return np.fromiter(map(rows.__getitem__, ids), np.int64, len(ids))


def _first(number: Ints, distinct: list[Id | None], value: Id | None) -> int:
    return int(np.argmax(number == distinct.index(value)))


def _stated(ids: list[Id | None]) -> list[Id]:
    return [value for value in ids if value is not None]


def _flags(values: Sequence[object]) -> Bools:
    return np.fromiter(map(bool, values), np.bool_, len(values))
