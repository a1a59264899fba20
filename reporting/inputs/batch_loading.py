"""Joins the batches of a training loop into the inputs that files would give."""

import itertools
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from layout_report.metrics.arrays import Bools, first_rows, number_by_value, sum_by
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.assembly import assemble
from layout_report.reporting.inputs.batches import Batch, BatchBoxes, PageFacts
from layout_report.reporting.inputs.class_join import mapped_names
from layout_report.reporting.inputs.class_map import MERGING, ClassMap, read_class_map, with_merges
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.limits import FARTHEST_COORDINATE, LONGEST_OUTLINES_A_PAGE, MOST_BOXES_A_PAGE
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.page_join import Model, PageJoin
from layout_report.reporting.inputs.page_names import plain_names
from layout_report.reporting.inputs.search.assumptions import Assumptions
from layout_report.reporting.inputs.truth import Truth
from layout_report.reporting.inputs.validity import refuse, side_problems
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.formats import Format
from layout_report.reporting.readers.shapes import rectangle_outlines
from layout_report.reporting.readers.source import Source, SourceBoxes, SourceClasses, SourcePages
from layout_report.reporting.wording import counted

_FORMAT = Format("arrays", "", states_origin=True)
_NO_SIZE = (math.nan, math.nan)


def load_batches(batches: Sequence[Batch], classes: SourceClasses | None, options: InputOptions) -> Inputs:
    """The boxes are taken as they are. What an untrained model gets wrong is left out, not refused."""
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


def _first_of_each(pages: PageFacts) -> list[bool]:
    """A page without an id cannot be told from another, and always counts."""
    if set(map(type, pages.ids)) == {int} and len(set(pages.ids)) == len(pages.ids):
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
        size=np.array([size or _NO_SIZE for size in facts.sizes], float).T,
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
        mask_fill=columns.get("mask_fill"),
    )
    if rows.rectangles:
        box = np.repeat(np.arange(len(page)), rows.columns["parts"][counts])
        rectangles = np.hstack(list(itertools.compress(rows.rectangles, is_first)))
        boxes = replace(boxes, outlines=rectangle_outlines(box, [rectangles]))
    return Source(name, _FORMAT, pages, SourceClasses(list(name_of.values()), list(name_of)), boxes)


def _usable(model: Source) -> Source:
    """Without boxes that are no numbers, and with only the best of a page that is past a limit."""
    boxes = model.boxes
    score = np.ones(len(boxes)) if boxes.score is None else boxes.score
    is_near = (boxes.coordinates >= -FARTHEST_COORDINATE) & (boxes.coordinates <= FARTHEST_COORDINATE)
    is_usable = is_near.all(axis=0) & np.isfinite(score)
    amounts = [(np.ones(len(boxes)), MOST_BOXES_A_PAGE)]
    if len(boxes.outlines):
        amounts.append((sum_by(boxes.outlines.box, boxes.outlines.length, len(boxes)), LONGEST_OUTLINES_A_PAGE))
    for amount, limit in amounts:
        if (of_page := np.bincount(boxes.page, amount)).max(initial=0) > limit:
            best_first = np.lexsort((-score, ~is_usable, boxes.page))
            so_far = np.cumsum(amount[best_first]) - first_rows(of_page)[boxes.page]
            is_usable[best_first[so_far > limit]] = False
    if is_usable.all():
        return model
    count = int(np.count_nonzero(~is_usable))
    text = (
        f"Left out {counted(count, 'prediction')} whose corners or score are not usable numbers, or that are the "
        "weakest of a page with more than the limit of boxes or outlines."
    )
    checks = (Check("unusable_predictions", count, text, prominent=True),)
    return replace(model, boxes=boxes.take(np.flatnonzero(is_usable)), checks=checks)
