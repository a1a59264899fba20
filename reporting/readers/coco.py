"""COCO: a whole data set, or a list of results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.coco_columns import (
    LEADING_IMAGES,
    LEADING_RECORDS,
    UNLISTED,
    Columns,
    first_row,
    look_up,
    read_columns,
    stated,
)
from layout_report.reporting.readers.coco_pages import REDUNDANT, implied_pages, listed_pages, other_image_keys
from layout_report.reporting.readers.coco_records import (
    Annotation,
    Category,
    DataSet,
    Geometry,
    Image,
    key_for,
)
from layout_report.reporting.readers.coco_shapes import with_shapes
from layout_report.reporting.readers.collector import noting_page_index
from layout_report.reporting.readers.formats import COCO, COCO_RESULTS, ULTRALYTICS_RESULTS
from layout_report.reporting.readers.json_files import JsonFile, decode_leniently, is_list, json_fields
from layout_report.reporting.readers.json_lines import place_of
from layout_report.reporting.readers.json_pieces import transposed
from layout_report.reporting.readers.source import Fields, Locate, Request, Source, SourceBoxes, SourceClasses
from layout_report.reporting.readers.unread import FieldSample, as_columns, refuse_unread_fields
from layout_report.reporting.readers.values import (
    as_number,
    as_order,
    number_in_order,
    unless_all_nan,
    without_keys,
)
from layout_report.reporting.wording import counted


def read(files: Iterable[JsonFile], request: Request) -> Source:
    """Decoded JSON is left unchanged."""
    (file,) = files
    name, content, reopen, _ = file
    categories, columns = read_columns(file, with_geometry=bool(request.polygons))
    schema, is_results = columns.schema, is_list(content)

    def locate(row: int) -> str:
        record = place_of(reopen().content, row) if is_results else f"annotations[{row}]"
        return f"{name}, {record}"

    if columns.first_nan_score is not None:
        raise InputError(f"{locate(columns.first_nan_score)}: the score is NaN. Give it a number, or remove the box.")
    if listed := columns.images.count:
        images = columns.images.by_key()
        others = other_image_keys(images, columns.first_images)
        pages, page = listed_pages(images, others, columns, name, locate)
        page_key, _ = others.get("page_no", ("page_no", ()))
        format, page_fix = COCO, "Give each page its own entry in 'images', with a page_no"
    else:
        pages, page = implied_pages(columns, locate)
        page_key = key_for(schema, "page_no")
        format, page_fix = ULTRALYTICS_RESULTS if _is_from_ultralytics(columns) else COCO_RESULTS, None
    classes, label = _classes(categories, columns, name, locate)
    boxes = SourceBoxes(
        page, label, columns.bboxes(), "xywh", locate, score=columns.scores(), stated_area=columns.areas()
    )
    boxes = replace(boxes, ids=columns.ids.values() if columns.ids else None)
    lacks_a_bbox = bool(np.isnan(boxes.coordinates[0]).any())
    boxes = _with_rare_fields(with_shapes(boxes, file, columns, request.polygons), columns)

    is_used = {
        "segmentation": bool(request.polygons) or lacks_a_bbox,
        **dict.fromkeys(("poly", "rbox"), lacks_a_bbox),
        key_for(schema, "page_no"): not listed and pages.page_no is not None,
        key_for(schema, "doc_name"): not listed and pages.documents is not None,
        key_for(schema, "file_name"): not listed,
        key_for(schema, "category_name"): classes.ids is None,
    }
    source = Source(name, format, pages, classes, boxes, fields=lambda: _fields(reopen(), schema, is_used))
    refuse_unread_fields(source, _unread_fields(columns.written, schema, source), request.as_predictions, page_fix)
    if checks := _left_out(boxes.page, listed - len(pages), name):
        source = replace(source, boxes=boxes.take(np.flatnonzero(boxes.page >= 0)), checks=checks)
    return noting_page_index(source, [page_key])


def _is_from_ultralytics(columns: Columns) -> bool:
    """Its results have a file_name, and that name's stem as their image_id."""
    if not any(names := columns.rare.get("file_name")[:1]):
        return False
    return str(columns.image_ids.values()[0]).lstrip("0") == str(names[0]).rpartition(".")[0].lstrip("0")


def _classes(categories: list[Category], columns: Columns, name: str, locate: Locate) -> tuple[SourceClasses, Ints]:
    number, ids = columns.category_ids.numbered()
    names = columns.rare.get("category_name")
    if None in ids or not categories:
        if names and all(name and isinstance(name, str) for name in names):
            declared = [str(category.name) for category in categories if category.name]
            number, distinct = number_in_order([*declared, *names])
            return SourceClasses(names=distinct), number[len(declared) :]
        if None in ids:
            row = first_row(number, ids, None)
            raise InputError(f"{locate(row)}: there is no category_id. Give each box its class.")
    if not categories:
        return SourceClasses(ids=stated(ids)), number
    categories = _distinct_categories(categories, name)
    label = look_up(ids, {category.id: row for row, category in enumerate(categories)})
    if (label < 0).any():
        stray = ids[int(label.argmin())]
        raise InputError(
            f"{locate(first_row(number, ids, stray))}: the category_id {stray} is not in the file's 'categories'. "
            "Add it there, or mend the ids."
        )
    written = [str(category.id if category.name in (None, "") else category.name) for category in categories]
    is_named = any(category.name for category in categories)
    return SourceClasses(written if is_named else None, [category.id for category in categories]), label[number]


def _distinct_categories(categories: list[Category], name: str) -> list[Category]:
    by_id: dict[str, Category] = {}
    for row, category in enumerate(categories):
        if by_id.setdefault(str(category.id), category).name != category.name:
            raise InputError(f"{name}, categories[{row}]: another class has the id {category.id}. Give each its own.")
    return list(by_id.values())


def _with_rare_fields(boxes: SourceBoxes, columns: Columns) -> SourceBoxes:
    def among(*fields: str) -> Iterator[tuple[Any, ...]]:
        return zip_longest(*map(columns.rare.get, fields))

    poses = [pose if isinstance(pose := own or inner, str) else None for own, inner in among("pose", "attributes.pose")]
    difficult = [
        str(own or inner).lower() in ("1", "true") for own, inner in among("difficult", "attributes.difficult")
    ]
    places = [
        own if own is not None else inner if reading is None else reading
        for own, reading, inner in among("order", "attributes.reading_order", "attributes.order")
    ]
    scores = columns.rare.get("attributes.score") if boxes.score is None else []
    is_redundant = _flags(columns.rare.get("precedence"))
    return replace(
        boxes,
        page=boxes.page if is_redundant is None else np.where(is_redundant, REDUNDANT, boxes.page),
        score=unless_all_nan(np.fromiter(map(as_number, scores), np.float64)) if scores else boxes.score,
        crowd=_flags(columns.rare.get("iscrowd")),
        difficult=_flags(difficult),
        unit=columns.rare.get("ssu_id") or None,
        pose=poses if any(poses) else None,
        order=as_order(places),
    )


def _unread_fields(written: list[dict[str, Any]], schema: type[Annotation], source: Source) -> FieldSample:
    known = {key_for(schema, field) for field in Annotation.__struct_fields__ if field not in ("page_no", "attributes")}
    known |= set(Geometry.__struct_fields__)
    records = [without_keys(record, known) for record in written[:LEADING_RECORDS]]
    if any(records):
        records = [without_keys(record, known) for record in written]
    rows = np.flatnonzero(source.boxes.page[: len(records)] >= 0)
    return FieldSample.of_rows(source, rows, as_columns(records[row] for row in rows))


def _fields(file: JsonFile, schema: Any, is_used: dict[str, bool]) -> Fields:
    """`is_used` has the keys of an annotation that are read in some files only."""
    value: Any = decode_leniently(file.content, file.name, object)
    if isinstance(value, list):
        return Fields.of((key, is_used.get(key, is_read)) for key, is_read in json_fields(value, schema))
    listing = dict(json_fields([value], DataSet[schema]))
    listing |= {path: is_read for key, is_read in is_used.items() if (path := f"annotations.{key}") in listing}
    if images := value.get("images"):
        others = [other for other, _ in other_image_keys(transposed(images), images[:LEADING_IMAGES]).values()]
        del listing["images"]
        of_images = {f"images.{key}": is_read or key in others for key, is_read in json_fields(images, Image)}
        listing = of_images | listing
    return Fields.of(listing.items())


def _left_out(page: Ints, pages_left_out: int, name: str) -> tuple[Check, ...]:
    checks = []
    if redundant := int(np.count_nonzero(page == REDUNDANT)):
        text = f"Left out {counted(redundant, 'redundant annotation')} of {name} (precedence above 0)."
        checks.append(Check("redundant_annotations", redundant, text))
    if pages_left_out > 0:
        text = f"Left out {counted(pages_left_out, 'page')} that {name} lists again or with a precedence above 0."
        checks.append(Check("redundant_pages", pages_left_out, text))
    if unlisted := int(np.count_nonzero(page == UNLISTED)):
        text = f"Left out {counted(unlisted, 'box', 'boxes')} of {name} whose image_id is not in its 'images'."
        checks.append(Check("unlisted_pages", unlisted, text))
    return tuple(checks)


def _flags(values: Sequence[object]) -> Bools | None:
    return np.fromiter(map(bool, values), np.bool_, len(values)) if values else None
