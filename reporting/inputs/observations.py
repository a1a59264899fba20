"""The checks that are counted on the joined data: what a reader of the figures should know about it."""

from collections.abc import Iterator, Sequence

import numpy as np

from layout_report.metrics.arrays import Bools
from layout_report.metrics.content.roles import ANY, ROLES, TEXT, roles_of
from layout_report.metrics.model import Boxes, Dataset
from layout_report.reporting.checks import Check
from layout_report.reporting.inputs.page_sizes import OVERRUN
from layout_report.reporting.wording import counted, first_few

_NOTABLE_SHARE = 0.05
_ROUNDING = 0.01  # pixels: a box that ends on the edge can be written as ending this far over it


def observe(dataset: Dataset, rescaled: Bools, dropped_by: Sequence[str]) -> Iterator[Check]:
    """`dropped_by` names the class maps that took predictions off these pages."""
    yield from _empty_pages(dataset, dropped_by)
    yield from _scores(dataset)
    yield from _one_sided_classes(dataset)
    yield from _unknown_roles(dataset)
    if count := int(rescaled.sum()):
        yield Check(
            "rescaled_pages", count, f"Rescaled the predictions on {counted(count, 'page')} to the truth's size."
        )
    yield from _overrun_pages(dataset)
    yield from _shapes(dataset, dataset.truth, "truth box", "truth boxes")
    yield from _shapes(dataset, dataset.predictions, "prediction", "predictions")


def _empty_pages(dataset: Dataset, dropped_by: Sequence[str]) -> Iterator[Check]:
    pages = len(dataset.pages)
    has_truth, has_predictions = (
        np.bincount(side.page, minlength=pages) > 0 for side in (dataset.truth, dataset.predictions)
    )
    missed = np.flatnonzero(has_truth & ~has_predictions)
    if not len(dataset.predictions):
        cause = "There are no predictions at all"
        if dropped_by:
            cause = f"The class map ({', then '.join(dropped_by)}) drops every prediction"
        text = f"{cause}, so everything on {counted(pages, 'page')} is scored as missed."
        yield Check("no_predictions", pages, text, prominent=True)
    elif len(missed):
        names = first_few([dataset.pages.names[page] for page in missed])
        text = f"There are no predictions on {counted(len(missed), 'page')}, where all is scored as missed: {names}."
        if len(missed) > _NOTABLE_SHARE * pages:
            text += " If the model ran only on the others, such as a validation split, pass --only predicted."
        yield Check("pages_without_predictions", len(missed), text, prominent=True)
    if blank := pages - int(has_truth.sum()):
        text = f"The truth has no boxes on {counted(blank, 'page')}, where any prediction is a false positive."
        yield Check("blank_pages", blank, text, prominent=2 * blank > pages)


def _scores(dataset: Dataset) -> Iterator[Check]:
    score = dataset.predictions.score
    if not dataset.scores_rank:
        text = (
            f"The predictions ({len(score):,}) came without scores, or with 1 for all, so their order ranks them. "
            "AP therefore means little; go by COTe and F1."
        )
        yield Check("no_scores", len(score), text, prominent=True)
    elif count := int(np.count_nonzero((score < 0) | (score > 1))):
        text = (
            f"Scores run from {score.min():g} to {score.max():g}, with {count:,} outside 0 to 1. "
            "Check that --min-score is on the same scale."
        )
        yield Check("score_range", count, text, prominent=count > _NOTABLE_SHARE * len(score))


def _one_sided_classes(dataset: Dataset) -> Iterator[Check]:
    if not len(dataset.truth) or not len(dataset.predictions):
        return
    if not dataset.shares_classes:
        text = (
            f"None of the {len(dataset.classes):,} classes is on both sides, so only the figures that ignore class are "
            "defined. Join the classes with --class-map."
        )
        yield Check("no_shared_classes", len(dataset.classes), text, prominent=True)
        return
    for kind, boxes, other_has, sentence in (
        (
            "classes_only_in_truth",
            dataset.truth,
            dataset.model_has,
            "The model lacks {}, scoring 0 wherever class counts: {}.",
        ),
        ("classes_only_in_model", dataset.predictions, dataset.truth_has, "The truth lacks {} of the model's: {}."),
    ):
        boxes_of_class = np.bincount(boxes.label, minlength=len(other_has)) * ~other_has
        if names := [dataset.classes[label] for label in np.flatnonzero(boxes_of_class)]:
            text = sentence.format(counted(len(names), "class", "classes"), first_few(names))
            # A class that the model lacks scores 0 in every mean over classes, however few its boxes.
            prominent = boxes is dataset.truth or boxes_of_class.sum() > _NOTABLE_SHARE * len(boxes)
            yield Check(kind, len(names), text, bool(prominent))


def _unknown_roles(dataset: Dataset) -> Iterator[Check]:
    """Such a class is a role of its own. Where only one side has it, no box is ever right for what it holds."""
    role, sides = roles_of(dataset), (dataset.truth, dataset.predictions)
    is_unknown = (role >= len(ROLES)) & (dataset.truth_has != dataset.model_has)
    if not (is_unknown.any() and (role == TEXT).any()) or (role[dataset.model_has] == ANY).all():
        return
    counts = [np.bincount(boxes.label, minlength=len(role)) * is_unknown for boxes in sides]
    if names := [dataset.classes[label] for label in np.flatnonzero(sum(counts))]:
        text = (
            f"No role is known for {counted(len(names), 'class', 'classes')} that only one side has: "
            f"{first_few(names)}. Their content counts as unread until a class map's [roles] table says what it is."
        )
        is_common = any(count.sum() > _NOTABLE_SHARE * len(boxes) for count, boxes in zip(counts, sides, strict=True))
        yield Check("unknown_roles", len(names), text, is_common)


def _overrun_pages(dataset: Dataset) -> Iterator[Check]:
    truth, pages = dataset.truth, dataset.pages
    width, height = pages.size * OVERRUN
    is_outside = (truth.corners[2] > width[truth.page]) | (truth.corners[3] > height[truth.page])
    outside, boxes = (np.bincount(page, minlength=len(pages)) for page in (truth.page[is_outside], truth.page))
    if names := [pages.names[page] for page in np.flatnonzero((outside > 1) & (4 * outside > boxes))]:
        text = (
            f"On {counted(len(names), 'page')}, many of the truth's boxes run far over the edge, so they were probably "
            f"drawn at another size: {first_few(names)}. The area metrics clip them; mend the boxes or the size."
        )
        yield Check("overrun_pages", len(names), text, prominent=True)


def _shapes(dataset: Dataset, boxes: Boxes, one: str, many: str) -> Iterator[Check]:
    kind = many.replace(" ", "_")
    left, top, right, bottom = boxes.corners
    width, height = dataset.pages.size + _ROUNDING
    over = (np.minimum(left, top) < -_ROUNDING) | (right > width[boxes.page]) | (bottom > height[boxes.page])
    if count := int(np.count_nonzero(over)):
        text = f"Clipped {counted(count, one, many)} at the page's edge, for the area metrics."
        is_common = count > 0.25 * len(boxes)
        advice = " With so many, check the page sizes and the order of the coordinates." if is_common else ""
        yield Check(f"clipped_{kind}", count, text + advice, prominent=is_common)
    is_flat = (left == right) | (top == bottom)
    if count := int(np.count_nonzero(is_flat & (boxes.area != 0))):
        text = f"Found {counted(count, one, many)} with a negative width or height, which can match nothing."
        yield Check(
            f"negative_{kind}", count, text, prominent=boxes is dataset.truth or count > _NOTABLE_SHARE * len(boxes)
        )
    if count := int(np.count_nonzero(boxes.area == 0)):
        text = f"Found {counted(count, one, many)} of zero area, which the area metrics cannot see."
        yield Check(f"zero_area_{kind}", count, text, prominent=count > _NOTABLE_SHARE * len(boxes))
