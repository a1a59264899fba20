"""OmniDocBench's predictions: a flat list of corner boxes, and the model's own categories."""

from itertools import chain
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from layout_report.errors import InputError
from layout_report.readers.json_files import Json, decode
from layout_report.readers.source import Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.readers.values import number_in_order

FORMAT = "OmniDocBench results"


class _Result(Struct, gc=False):
    image_name: Annotated[str, Meta(min_length=1)]
    bbox: tuple[float, float, float, float]
    category_id: int
    score: float = np.nan


class _Results(Struct):
    results: list[_Result]
    categories: dict[int, str]


def read(content: Json, name: str) -> Source:
    file = decode(content, name, _Results)
    results = file.results

    def locate(box: int) -> str:
        return f"{name}, results[{box}]"

    page, names = number_in_order([result.image_name for result in results])
    label, ids = number_in_order([result.category_id for result in results], list(file.categories))
    if len(ids) > len(file.categories):
        box = int(np.argmax(label >= len(file.categories)))
        raise InputError(f"{locate(box)}: category {results[box].category_id} is not in 'categories'. Add it there.")
    corners = np.fromiter(chain.from_iterable([result.bbox for result in results]), np.float64, 4 * len(results))
    score = np.array([result.score for result in results], np.float64)
    boxes = SourceBoxes(
        page, label, corners.reshape(-1, 4).T.copy(), "xyxy", locate, score=None if np.isnan(score).all() else score
    )
    pages = SourcePages(np.full((2, len(names)), np.nan), names)
    return Source(name, FORMAT, pages, SourceClasses(list(file.categories.values()), ids), boxes)
