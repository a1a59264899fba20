"""Finds what no reading of a file could mend. Loading stops at the first problem; `check` lists them all."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from layout_report.metrics.arrays import sum_by
from layout_report.metrics.model import Dataset
from layout_report.metrics.pairs import MOST_NESTED_PAIRS, overstacked_page
from layout_report.metrics.polygons import outline_lengths
from layout_report.metrics.rectangles import Rectangles
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.limits import (
    FARTHEST_COORDINATE,
    LONGEST_OUTLINES_A_PAGE,
    LONGEST_PAGE_SIDE,
    MOST_BOXES,
    MOST_BOXES_A_PAGE,
    MOST_CLASSES,
    MOST_PAGES,
)
from layout_report.reporting.inputs.page_names import plain_names
from layout_report.reporting.readers.source import Source

_MOST_LISTED = 20  # of one kind
_FEW_NEGATIVE = 0.1  # of the boxes


def refuse(problems: Iterable[str]) -> None:
    for problem in problems:
        raise InputError(problem)


def side_problems(source: Source, *, is_truth: bool) -> Iterator[str]:
    if is_truth and not len(source.pages):
        yield f"{source.name} has no pages. The truth comes first, then the predictions."
    for count, limit, what, fix in (
        (len(source.classes), MOST_CLASSES, "classes", "Check its labels."),
        (len(source.pages), MOST_PAGES, "pages", "Score it in parts."),
        (len(source.boxes), MOST_BOXES, "boxes", "Leave out the weakest, or score it in parts."),
    ):
        if count > limit:
            yield f"{source.name} has {count:,} {what}, and the limit is {limit:,}. {fix}"
    yield from _page_problems(source)
    yield from _coordinate_problems(source)
    if is_truth:
        yield from negative_sizes(source, Reading.as_written(source))
        yield from _area_problems(source)
        yield from _corners_for_sizes(source)
    else:
        yield from _score_problems(source)


def stacking_problems(dataset: Dataset, name: str) -> Iterator[str]:
    page = overstacked_page(Rectangles.of_boxes(dataset.truth), Rectangles.of_boxes(dataset.predictions))
    if page is not None:
        yield (
            f"{name}, page {dataset.pages.names[page]}: more pairs of a prediction and a region lie on one another "
            f"than the limit of {MOST_NESTED_PAIRS:,}. Check that each box names its own page."
        )


def outline_problems(dataset: Dataset, truth_name: str, model_name: str) -> Iterator[str]:
    pages = dataset.pages
    for name, side in ((truth_name, dataset.truth), (model_name, dataset.predictions)):
        # No edge is longer than the page's two sides, which clears most pages unmeasured.
        at_most = sum_by(side.page[side.outlines.box], side.outlines.length, len(pages)) * pages.size.sum(axis=0)
        if not len(rows := np.flatnonzero((at_most > LONGEST_OUTLINES_A_PAGE)[side.page])):
            continue
        page = side.page[rows]
        length = sum_by(page, outline_lengths(side.outlines.take(rows), pages.size[:, page]).sum(axis=0), len(pages))
        if length.max() > LONGEST_OUTLINES_A_PAGE:
            yield (
                f"{name}, page {pages.names[length.argmax()]}: the outlines are {length.max():,.0f} pixels long, and "
                f"the limit is {LONGEST_OUTLINES_A_PAGE:,} a page. Simplify the polygons, or pass --shapes box."
            )


def negative_sizes(source: Source, reading: Reading) -> Iterator[str]:
    """A few are what clipping at a page's edge leaves, and are scored. More are a file that is misunderstood."""
    negative = reading.extents(source.boxes.coordinates) < 0
    is_wrong = negative[0] | negative[1]
    if np.count_nonzero(is_wrong) > _FEW_NEGATIVE * len(is_wrong):
        fix = "Give left, top, right, bottom." if reading.box_format == "xyxy" else "Mend the box, or remove it."
        yield from _each(
            is_wrong,
            lambda row: f"{_box(source, row)} has a negative {'width' if negative[0, row] else 'height'}. {fix}",
        )


def _page_problems(source: Source) -> Iterator[str]:
    def page(row: int) -> str:
        return f"{source.name}, page {plain_names(source.pages)[row]}"

    size = source.pages.size
    yield from _each(
        ((size < 0) | (size > LONGEST_PAGE_SIDE)).any(axis=0),
        lambda row: (
            f"{page(row)}: the size is {size[0, row]:g} × {size[1, row]:g}. "
            f"Give a width and a height from 1 up to the limit of {LONGEST_PAGE_SIDE:,}."
        ),
    )
    boxes = np.bincount(source.boxes.page)
    yield from _each(
        boxes > MOST_BOXES_A_PAGE,
        lambda row: (
            f"{page(row)}: there are {boxes[row]:,} boxes, and the limit is {MOST_BOXES_A_PAGE:,} a page. "
            "Keep those with the highest scores, or check that each box names its own page."
        ),
    )


def _coordinate_problems(source: Source) -> Iterator[str]:
    coordinates, outlines = source.boxes.coordinates, source.boxes.outlines
    # A normalised coordinate is multiplied by a page's side.
    limit = 1000 if source.boxes.normalised else FARTHEST_COORDINATE
    if not -limit <= coordinates.min(initial=0) <= coordinates.max(initial=0) <= limit:
        is_finite = np.isfinite(coordinates).all(axis=0)
        yield from _each(
            ~is_finite, lambda row: f"{_box(source, row)} is not four finite numbers. Mend the box, or remove it."
        )
        yield from _each(
            is_finite & (np.abs(coordinates) > limit).any(axis=0),
            lambda row: f"{_box(source, row)} is past the limit of {limit:,} on coordinates. Mend it, or remove it.",
        )
    if not -limit <= outlines.points.min(initial=0) <= outlines.points.max(initial=0) <= limit:
        is_wrong = np.zeros(len(source.boxes), bool)
        is_wrong[np.repeat(outlines.box, outlines.length)[~(np.abs(outlines.points) <= limit).all(axis=0)]] = True
        yield from _each(
            is_wrong,
            lambda row: (
                f"{source.boxes.locate(row)}: a point of the polygon is not a number within the limit of {limit:,}. "
                "Mend it, or pass --shapes box."
            ),
        )


def _area_problems(source: Source) -> Iterator[str]:
    if (area := source.boxes.stated_area) is not None:
        is_upright = (Reading.as_written(source).extents(source.boxes.coordinates) >= 0).all(axis=0)
        yield from _each(
            ((area < 0) & is_upright) | (area == np.inf),
            lambda row: f"{source.boxes.locate(row)}: the area is {area[row]:g}. Mend it, or leave the area out.",
        )


def _corners_for_sizes(truth: Source) -> Iterator[str]:
    """As corners, every box lies on its page. As written, many leave it, which people do not draw."""
    boxes = truth.boxes
    start, extent = boxes.coordinates[:2], boxes.coordinates[2:]
    if boxes.box_format != "xywh" or boxes.normalised or len(boxes) < 10 or not (extent >= start).all():
        return
    size = truth.pages.size[:, boxes.page] + 1
    over = (extent > size - start).any(axis=0)
    if (extent <= size).all() and over.mean() > 0.25:
        yield (
            f"{_box(truth, int(over.argmax()))} seems to be two corners, as do the others. Export the truth with "
            "x, y, width, height: --box-format xyxy applies to the predictions only."
        )


def _score_problems(source: Source) -> Iterator[str]:
    score, locate = source.boxes.score, source.boxes.locate
    if score is None or np.isfinite(score).all() or np.isnan(score).all():
        return
    yield from _each(np.isinf(score), lambda row: f"{locate(row)}: the score is infinite. Give it a number.")
    yield from _each(
        np.isnan(score), lambda row: f"{locate(row)}: there is no score, though other boxes have one. Add it."
    )


def _box(source: Source, row: int) -> str:
    numbers = ", ".join(f"{number:g}" for number in source.boxes.coordinates[:, row])
    return f"{source.boxes.locate(row)}: the box [{numbers}]"


def _each(is_wrong: ArrayLike, describe: Callable[[int], str]) -> Iterator[str]:
    rows = np.flatnonzero(is_wrong)
    for place, row in enumerate(rows[:_MOST_LISTED].tolist(), start=1):
        rest = len(rows) - place if place == _MOST_LISTED else 0
        yield describe(row) + (f" The same goes for {rest:,} more." if rest else "")
