"""Boxes from a training loop, as torchmetrics takes them: a dict for each page, with corners, labels and scores."""

import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints, number_by_value, place_in_run
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.assembly import assemble
from layout_report.reporting.inputs.class_join import mapped_names
from layout_report.reporting.inputs.class_map import MERGING, ClassMap, read_class_map, with_merges
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.limits import FARTHEST_COORDINATE, MOST_BOXES_A_PAGE
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.page_join import Model, PageJoin
from layout_report.reporting.inputs.page_names import plain_names
from layout_report.reporting.inputs.search.assumptions import Assumptions
from layout_report.reporting.inputs.truth import Truth
from layout_report.reporting.inputs.validity import refuse, side_problems
from layout_report.reporting.options import InputOptions
from layout_report.reporting.paths import user_path
from layout_report.reporting.readers.formats import Format
from layout_report.reporting.readers.source import Id, Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.reporting.wording import counted

Value = TypeVar("Value")

_FORMAT = Format("arrays", "", states_origin=True)
_OPTIONAL = ("iscrowd", "area")
_MAPPING = (dict, Mapping)  # the first is much quicker to test for
_NO_SIZE = (math.nan, math.nan)


class PageFacts(NamedTuple):
    """An entry per page, which is None where its target does not say."""

    ids: list[Id | None]
    sizes: list[tuple[float, ...] | None]  # width and height
    documents: list[str | None]
    images: list[str | None]

    @classmethod
    def of(cls, targets: Sequence[Mapping[str, Any]]) -> Self:
        """torchvision's targets call a page's id `image_id`."""

        def column(key: str, read: Callable[[Mapping[str, Any], int], Value]) -> list[Value | None]:
            return [None if target.get(key) is None else read(target, at) for at, target in enumerate(targets)]

        images = column("image", _image)
        ids = (target.get("page", target.get("image_id", image)) for target, image in zip(targets, images, strict=True))
        return cls(
            [page if page is None or type(page) is int else _id(page) for page in ids],
            column("size", _size),
            column("document", lambda target, _: str(target["document"])),
            images,
        )


@dataclass(frozen=True)
class BatchBoxes:
    """The boxes of some pages, one page after another. One batch's keep the types that they came in."""

    count: Ints  # per page
    corners: NDArray[Any]  # (4, boxes)
    columns: dict[str, NDArray[Any]]  # labels, and scores or the truth's optional ones

    @classmethod
    def of(cls, pages: Sequence[Mapping[str, Any]], side: str, keys: Sequence[str]) -> Self:
        """They are copied, since a loop may fill the same arrays again."""

        def boxes(at: int) -> Floats:
            own = _numbers(pages[at], "boxes", side, at)
            if own.shape[1:] != (4,) and own.shape != (4,) and own.size:
                raise InputError(
                    f"{side}[{at}]: 'boxes' has the shape {own.shape}. Give a row of four corners for each."
                )
            return own.reshape(-1, 4)

        corners, count = _joined(pages, "boxes", (4,), boxes)

        def column(key: str) -> NDArray[Any]:
            def of_page(at: int) -> Floats:
                is_unstated = key not in pages[at] and not (key == "labels" and count[at])
                return np.full(count[at], np.nan) if is_unstated else _numbers(pages[at], key, side, at).ravel()

            values, lengths = _joined(pages, key, (), of_page)
            if lengths != count:
                at = int(np.argmax(np.not_equal(lengths, count)))
                raise InputError(f"{side}[{at}] has {count[at]} boxes and {lengths[at]} {key}. Give one for each.")
            return values

        stated = {"labels"}.union(*pages)
        return cls(np.array(count), corners.T, {key: column(key) for key in keys if key in stated})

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
        return cls(count, corners, columns)


@dataclass(frozen=True)
class Batch:
    pages: PageFacts
    predictions: BatchBoxes
    truth: BatchBoxes

    @classmethod
    def of(cls, predictions: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]]) -> Self:
        for name, side in (("predictions", predictions), ("targets", targets)):
            if isinstance(side, Mapping) or not all(isinstance(page, _MAPPING) for page in side):
                raise InputError(f"{name} takes a list with a dict for each page.")
        if len(predictions) != len(targets):
            raise InputError(
                f"There are {len(predictions)} predictions for {len(targets)} targets. Give one for each page."
            )
        return cls(
            PageFacts.of(targets),
            BatchBoxes.of(predictions, "predictions", ("labels", "scores")),
            BatchBoxes.of(targets, "targets", ("labels", *_OPTIONAL)),
        )


def load_batches(batches: Sequence[Batch], classes: SourceClasses | None, options: InputOptions) -> Inputs:
    """The boxes are taken as they are. Nothing that a model gives is refused, however little it has learnt."""
    by_fact = zip(*(batch.pages for batch in batches), strict=True)
    every = PageFacts._make(list(itertools.chain(*parts)) for parts in by_fact)
    counts = _first_of_each(every)
    pages, folder = _pages(PageFacts._make(list(itertools.compress(column, counts)) for column in every))
    is_first = np.array(counts)
    truth = _source("targets", [batch.truth for batch in batches], is_first, pages, classes)
    refuse(side_problems(truth, is_truth=True))
    unsized = replace(pages, size=np.full_like(pages.size, np.nan))
    model = _usable(_source("predictions", [batch.predictions for batch in batches], is_first, unsized, truth.classes))
    if repeats := len(counts) - len(pages):
        check = Check(
            "repeated_pages", repeats, f"Left out {counted(repeats, 'repeat')} of pages that were sent before."
        )
        truth = replace(truth, checks=(*truth.checks, check))
    options = replace(options, images=options.images or folder)
    placed = Model(model, PageJoin(np.arange(len(pages))), Reading.as_written(model))
    overlaid = Assumptions(Truth.of(truth, None, options), (placed,), options).overlaid(0)
    class_map = ClassMap() if options.class_map is None else read_class_map(options.class_map)
    if class_map.built_in in MERGING:
        names = mapped_names(truth, model, None, class_map)
        (class_map,) = with_merges([class_map], names[0], [names[1]], class_map.built_in)
    return assemble(overlaid, (), model, None, class_map, None, options, {})


def _joined(
    pages: Sequence[Mapping[str, Any]], key: str, row_shape: tuple[int, ...], tidied: Callable[[int], Floats]
) -> tuple[NDArray[Any], list[int]]:
    """The pages' rows, and how many each has. They are `tidied` one by one only if they do not join as they are."""
    with suppress(KeyError, TypeError, ValueError, RuntimeError):  # a tensor with a gradient raises the last
        given = [page[key] for page in pages]
        lengths, rows = list(map(len, given)), np.asarray(np.concatenate(given))
        if rows.shape[1:] == row_shape and rows.dtype.kind in "fiub":
            return rows, lengths
    given = list(map(tidied, range(len(pages))))
    return np.concatenate(given), list(map(len, given))


def _numbers(page: Mapping[str, Any], key: str, side: str, place: int) -> Floats:
    try:
        value = page[key]
        return np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value, float)
    except KeyError:
        raise InputError(
            f"{side}[{place}] has no '{key}'. Its keys are: {', '.join(map(str, page)) or 'none'}."
        ) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{side}[{place}]: '{key}' is not an array of numbers ({error}).") from None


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


def _first_of_each(pages: PageFacts) -> list[bool]:
    """A page without an id cannot be told from another, and always counts."""
    if len(set(map(str, pages.ids))) == len(pages.ids):
        return [True] * len(pages.ids)
    first: dict[tuple[str | None, str], int] = {}
    named = enumerate(zip(pages.documents, pages.ids, strict=True))
    return [page is None or first.setdefault((document, str(page)), at) == at for at, (document, page) in named]


def _pages(facts: PageFacts) -> tuple[SourcePages, str | None]:
    """With the folder that has all their images."""
    images = list(filter(None, facts.images))
    folder = os.path.commonpath([Path(image).parent for image in images]) if images else None
    ids = [page for page in facts.ids if page is not None]
    pages = SourcePages(
        size=np.array([size or _NO_SIZE for size in facts.sizes]).T,
        names=[f"page {at}" if page is None else str(page) for at, page in enumerate(facts.ids, 1)],
        ids=ids if len(set(ids)) == len(facts.ids) else None,
        other_names=[image and os.path.relpath(image, folder) for image in facts.images] if images else None,
        documents=facts.documents if any(facts.documents) else None,
    )
    return pages, folder


def _source(
    name: str, batches: Sequence[BatchBoxes], is_first: Bools, pages: SourcePages, known: SourceClasses | None
) -> Source:
    """A label that is not among the `known` classes is a class of its own, named by its number."""
    rows = BatchBoxes.concat(batches)
    counts = slice(None) if is_first.all() else np.repeat(is_first, rows.count)
    page = np.repeat(np.arange(len(pages)), rows.count[is_first])
    columns = {key: values[counts] for key, values in rows.columns.items()}
    labels = columns.pop("labels")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (np.trunc(labels) == labels)).all():
        raise InputError(f"The labels of the {name} are not all whole numbers. Give each box its class's id.")
    label, used = number_by_value(labels.astype(np.int64, copy=False))
    columns = {key: values.astype(np.float64, copy=False) for key, values in columns.items()}
    name_of = dict(zip(known.ids or (), known.names or (), strict=True)) if known else {}
    name_of |= {class_id: f"class {class_id}" for class_id in used.tolist() if class_id not in name_of}
    place = {class_id: number for number, class_id in enumerate(name_of)}
    boxes = SourceBoxes(
        page=page,
        label=np.array([place[class_id] for class_id in used.tolist()], np.int64)[label],
        coordinates=np.ascontiguousarray(rows.corners[:, counts]),
        box_format="xyxy",
        locate=lambda row: f"{name}, page {plain_names(pages)[page[row]]}",
        score=columns.get("scores"),
        stated_area=columns.get("area"),
        crowd=columns["iscrowd"] > 0 if "iscrowd" in columns else None,
    )
    return Source(name, _FORMAT, pages, SourceClasses(list(name_of.values()), list(name_of)), boxes)


def _usable(model: Source) -> Source:
    """Without boxes that are no numbers, and with only the best of a page that has more than the limit."""
    boxes = model.boxes
    score = np.ones(len(boxes)) if boxes.score is None else boxes.score
    is_near = (boxes.coordinates >= -FARTHEST_COORDINATE) & (boxes.coordinates <= FARTHEST_COORDINATE)
    is_usable = is_near.all(axis=0) & np.isfinite(score)
    if np.bincount(boxes.page).max(initial=0) > MOST_BOXES_A_PAGE:
        best_first = np.lexsort((-score, ~is_usable, boxes.page))
        is_usable[best_first[place_in_run(boxes.page) >= MOST_BOXES_A_PAGE]] = False
    if is_usable.all():
        return model
    count = int(np.count_nonzero(~is_usable))
    text = (
        f"Left out {counted(count, 'prediction')} whose corners or score are not usable numbers, or that are beyond "
        f"the best {MOST_BOXES_A_PAGE:,} of a page."
    )
    checks = (Check("unusable_predictions", count, text, prominent=True),)
    return replace(model, boxes=boxes.take(np.flatnonzero(is_usable)), checks=checks)
