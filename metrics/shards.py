"""Cuts a large data set into shards of whole pages, and joins what is worked out on each.

Geometry takes several times the memory of the boxes, so it is made for one shard at a time and then let go.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from layout_report.metrics.arrays import Ints, narrowed
from layout_report.metrics.batches import cut_by_work
from layout_report.metrics.model import Boxes, Dataset
from layout_report.metrics.polygons import in_box_order, of_boxes
from layout_report.metrics.spill import page_out, with_arrays

Columns = TypeVar("Columns")

BOXES_A_SHARD = 160_000  # of both sides


class FirstRows(NamedTuple):
    """Where a shard starts in the whole."""

    page: int = 0
    region: int = 0
    prediction: int = 0


def shards_of(dataset: Dataset) -> Iterator[tuple[Dataset, FirstRows]]:
    """Each numbers its pages and boxes from 0, as a data set of its own does."""
    sides = dataset.truth, dataset.predictions
    boxes = sum(np.bincount(side.page, minlength=len(dataset.pages)) for side in sides)
    cut = _cutter(dataset)
    for pages in cut_by_work(np.asarray(boxes), BOXES_A_SHARD):
        page_out()
        yield cut(pages), FirstRows(pages.start, *(int(side.page.searchsorted(pages.start)) for side in sides))


def in_whole(rows: Ints, first: int) -> Ints:
    """A shard's rows as the whole numbers them. -1 stays."""
    return narrowed(np.where(rows >= 0, rows + first, -1) if first else rows)


def joined(parts: Iterable[Columns]) -> Columns:
    """One or more parts, end to end. Each is a flat array, or dataclasses, dicts and tuples of them, all of one form.

    The columns grow as the parts come, so that the parts and the whole are never held together.
    """
    grown: defaultdict[int, bytearray] = defaultdict(bytearray)
    for part in parts:
        place = count()
        with_arrays(part, lambda array: grown[next(place)].extend(np.ascontiguousarray(array).data))  # noqa: B023
    columns = iter(grown.values())
    whole: Columns = with_arrays(part, lambda array: np.frombuffer(next(columns), array.dtype))
    return whole


def _cutter(dataset: Dataset) -> Callable[[slice], Dataset]:
    truth, predictions = _side_cutter(dataset.truth), _side_cutter(dataset.predictions)
    erased_from = _cutter(dataset.erased_from) if dataset.erased_from else lambda _: None
    return lambda pages: replace(
        dataset,
        pages=dataset.pages.take(np.arange(pages.start, pages.stop)),
        truth=truth(pages),
        predictions=predictions(pages),
        erased_from=erased_from(pages),
    )


def _side_cutter(boxes: Boxes) -> Callable[[slice], Boxes]:
    rings = of_boxes(in_box_order(boxes.outlines, len(boxes)))

    def cut(pages: slice) -> Boxes:
        rows = slice(*boxes.page.searchsorted([pages.start, pages.stop]).tolist())
        columns = {name: each for name, each in vars(boxes).items() if isinstance(each, np.ndarray)}
        columns = {name: np.ascontiguousarray(each[..., rows]) for name, each in columns.items()}
        return replace(boxes, **columns | {"page": boxes.page[rows] - pages.start}, outlines=rings(rows))

    return cut
