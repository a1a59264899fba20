"""Boxes from a training loop, as torchmetrics takes them: a dict for each page, with corners, labels and scores."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.settings import IouType
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.batch_masks import PageMasks, page_size
from layout_report.reporting.inputs.batch_values import array_of
from layout_report.reporting.paths import user_path
from layout_report.reporting.readers.source import Id

Value = TypeVar("Value")
Rows = tuple[NDArray[Any], list[int]]  # those of all the pages, and how many each has

_PREDICTED_KEYS, _TARGET_KEYS = ("labels", "scores"), ("labels", "iscrowd", "area")
_MAPPING = (dict, Mapping)  # the first is much quicker to test for


class PageFacts(NamedTuple):
    """An entry per page, which is None where its target does not say."""

    ids: list[Id | None]
    sizes: list[tuple[float, ...] | None]  # width and height
    documents: list[str | None]
    images: list[str | None]

    @classmethod
    def of(cls, targets: Sequence[Mapping[str, Any]]) -> Self:
        """torchvision's targets call a page's id `image_id`."""
        images = _facts(targets, "image", _image)
        ids = [target.get("page", target.get("image_id", image)) for target, image in zip(targets, images, strict=True)]
        return cls(
            [page if page is None or type(page) is int else _id(page) for page in ids],
            _facts(targets, "size", _size),
            _facts(targets, "document", lambda target, _: str(target["document"])),
            images,
        )


@dataclass(frozen=True)
class BatchBoxes:
    """The boxes of some pages, one page after another. One batch's keep the types that they came in."""

    count: Ints  # per page
    corners: NDArray[Any]  # (4, boxes)
    columns: dict[str, NDArray[Any]]  # labels, and scores or the truth's optional ones
    rectangles: Sequence[NDArray[np.int32]] = ()  # of each page's masks, which the column `parts` counts

    @classmethod
    def of(cls, pages: Sequence[Mapping[str, Any]], side: str, keys: Sequence[str], things: str = "boxes") -> Self:
        """They are copied, since a loop may fill the same arrays again."""
        corners, count = _joined(pages, "boxes", (4,)) or _stacked([_boxes(*each, side) for each in enumerate(pages)])
        stated, columns = {"labels"}.union(*pages), {}
        for key in keys:
            if key in stated:
                columns[key], lengths = _joined(pages, key, ()) or _stacked(
                    [_column(at, page, side, key, count[at]) for at, page in enumerate(pages)]
                )
                if lengths != count:
                    at = int(np.argmax(np.not_equal(lengths, count)))
                    raise InputError(
                        f"{side}[{at}] has {count[at]} {things} and {lengths[at]} {key}. Give one for each."
                    )
        return cls(np.array(count), corners.T, columns)

    @classmethod
    def of_masks(
        cls, pages: Sequence[Mapping[str, Any]], side: str, keys: Sequence[str], masks: Sequence[PageMasks]
    ) -> Self:
        """A mask's box is the one around it, as in a results file without boxes."""
        pages = [{**page, **own.columns()} for page, own in zip(pages, masks, strict=True)]
        boxes = cls.of(pages, side, (*keys, "mask_fill", "parts"), "masks")
        return replace(boxes, rectangles=[own.rectangles for own in masks])

    @classmethod
    def concat(cls, parts: Sequence["BatchBoxes"]) -> Self:
        columns = {
            key: np.concatenate(
                [part.columns[key] if key in part.columns else np.full(part.count.sum(), np.nan) for part in parts]
            )
            for key in {key: None for part in parts for key in part.columns}
        }
        count = np.concatenate([part.count for part in parts])
        corners = np.concatenate([part.corners for part in parts], axis=1, out=np.empty((4, count.sum())))
        return cls(count, corners, columns, [page for part in parts for page in part.rectangles])


@dataclass(frozen=True)
class Batch:
    pages: PageFacts
    predictions: BatchBoxes
    truth: BatchBoxes

    @classmethod
    def of(
        cls, predictions: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]], iou_type: IouType
    ) -> Self:
        for name, side in (("predictions", predictions), ("targets", targets)):
            if isinstance(side, Mapping) or not all(map(isinstance, side, repeat(_MAPPING))):
                raise InputError(f"{name} takes a list with a dict for each page.")
        if len(predictions) != len(targets):
            raise InputError(
                f"There are {len(predictions)} predictions for {len(targets)} targets. Give one for each page."
            )
        facts = PageFacts.of(targets)
        sides = (predictions, "predictions", _PREDICTED_KEYS), (targets, "targets", _TARGET_KEYS)
        if iou_type == "bbox":
            return cls(facts, BatchBoxes.of(*sides[0]), BatchBoxes.of(*sides[1]))
        predicted, drawn = (
            [PageMasks.of(page, f"{side}[{at}]") for at, page in enumerate(pages)] for pages, side, _ in sides
        )
        facts = facts._replace(sizes=list(map(page_size, predicted, drawn, facts.sizes, range(len(targets)))))
        return cls(facts, BatchBoxes.of_masks(*sides[0], predicted), BatchBoxes.of_masks(*sides[1], drawn))


def _facts(
    targets: Sequence[Mapping[str, Any]], key: str, read: Callable[[Mapping[str, Any], int], Value]
) -> list[Value | None]:
    return [None if target.get(key) is None else read(target, at) for at, target in enumerate(targets)]


def _joined(pages: Sequence[Mapping[str, Any]], key: str, row_shape: tuple[int, ...]) -> Rows | None:
    """None unless the pages' values join as they are, which spares tidying them one by one."""
    try:
        rows, lengths = _stacked([page[key] for page in pages])
    except (KeyError, TypeError, ValueError, RuntimeError):  # a tensor with a gradient raises the last
        return None
    return (rows, lengths) if rows.shape[1:] == row_shape and rows.dtype.kind in "fiub" else None


def _stacked(values: list[Any]) -> Rows:
    return np.asarray(np.concatenate(values)), list(map(len, values))


def _boxes(place: int, page: Mapping[str, Any], side: str) -> Floats:
    boxes = _numbers(page, "boxes", side, place)
    if boxes.shape[1:] != (4,) and boxes.shape != (4,) and boxes.size:
        raise InputError(f"{side}[{place}]: 'boxes' has the shape {boxes.shape}. Give a row of four corners for each.")
    return boxes.reshape(-1, 4)


def _column(place: int, page: Mapping[str, Any], side: str, key: str, boxes: int) -> Floats:
    is_unstated = key not in page and not (key == "labels" and boxes)
    return np.full(boxes, np.nan) if is_unstated else _numbers(page, key, side, place).ravel()


def _numbers(page: Mapping[str, Any], key: str, side: str, place: int) -> Floats:
    return array_of(page, key, f"{side}[{place}]", _as_floats)


def _as_floats(value: Any) -> Floats:
    return np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value, float)


def _id(page: Any) -> Id:
    page = page.item() if hasattr(page, "item") else page
    return page if isinstance(page, int) else str(page)


def _image(target: Mapping[str, Any], place: int) -> str:
    if not isinstance(image := target["image"], str | os.PathLike):
        raise InputError(f"targets[{place}]: 'image' takes the path of the page's image, not a {type(image).__name__}.")
    return str(user_path(image).absolute())


def _size(target: Mapping[str, Any], place: int) -> tuple[float, ...]:
    size = tuple(_numbers(target, "size", "targets", place).ravel().tolist())
    if len(size) != 2:
        raise InputError(f"targets[{place}]: 'size' takes a width and a height, not {list(size)}.")
    return size
