"""OmniDocBench's predictions: a flat list of corner boxes, and the model's own categories."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.formats import OMNIDOCBENCH_RESULTS
from layout_report.reporting.readers.json_files import Json, JsonFile, leading_records
from layout_report.reporting.readers.source import Fields, Request, Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.reporting.readers.unread import SAMPLE_SIZE, FieldSample, refuse_unread_fields, score_field
from layout_report.reporting.readers.values import number_in_order, unless_all_nan, without_keys

_RESULTS = re.compile(rb'"results"\s*:\s*\[')
_KNOWN = ("image_name", "bbox", "category_id")


class _Result(Struct, gc=False):
    image_name: Annotated[str, Meta(min_length=1)]
    bbox: tuple[float, float, float, float]
    category_id: int
    score: float = np.nan


class _Results(Struct):
    results: list[_Result]
    categories: dict[int, str]


def read(files: Iterable[JsonFile], request: Request) -> Source:
    (file,) = files
    name, content, reopen, _ = file
    sample = _unread_fields(content)
    score_key = (request.as_predictions and score_field(sample)) or "score"
    decoded = file.with_key_renamed(score_key, "score").decode(_Results)
    results, categories = decoded.results, decoded.categories

    def locate(box: int) -> str:
        return f"{name}, results[{box}]"

    def fields() -> Fields:
        return Fields.of((key, is_read or key == f"results.{score_key}") for key, is_read in reopen().fields(_Results))

    page, names = number_in_order([result.image_name for result in results])
    label, ids = number_in_order([result.category_id for result in results], list(categories))
    if len(ids) > len(categories):
        box = int(np.argmax(label >= len(categories)))
        raise InputError(f"{locate(box)}: category {results[box].category_id} is not in 'categories'. Add it there.")
    corners = np.fromiter(chain.from_iterable([result.bbox for result in results]), np.float64, 4 * len(results))
    score = unless_all_nan(np.array([result.score for result in results], np.float64))
    boxes = SourceBoxes(page, label, corners.reshape(-1, 4).T.copy(), "xyxy", locate, score=score)
    pages, classes = SourcePages(np.full((2, len(names)), np.nan), names), SourceClasses(list(categories.values()), ids)
    source = Source(name, OMNIDOCBENCH_RESULTS, pages, classes, boxes, fields=fields)
    refuse_unread_fields(source, sample, request.as_predictions, "Give each page its own image_name")
    return source


def _unread_fields(content: Json) -> FieldSample:
    if isinstance(content, bytes):
        key = _RESULTS.search(content)
        written = leading_records(content, key.end()) if key else iter(())
    else:
        written = leading_records(content.get("results") if isinstance(content, dict) else None)
    records = list(islice(written, SAMPLE_SIZE))
    return FieldSample.of_records([(record.get("image_name"), without_keys(record, _KNOWN)) for record in records])
