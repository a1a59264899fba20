"""How far sets of labels for the same pages agree. A pair is scored both ways round, so neither is the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    PageRatio,
    mean_of_defined,
    number_distinct,
    stable_order,
    sum_by,
)
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.labels.copies import find_copies
from layout_report.metrics.labels.overlaps import BoxPairs, best_rows, marked, rectangles
from layout_report.metrics.model import Boxes, Dataset, Pages
from layout_report.metrics.settings import Settings

FIGURES = ("map", "f1", "cote", "cote_ceiling")


@dataclass(frozen=True)
class LabelSet:
    boxes: Boxes  # on the pages and in the classes of all the sets
    has_page: Bools


@dataclass(frozen=True)
class PairAgreement:
    """On the pages that both sets have. Each tuple has an entry for the first set and one for the second."""

    sets: tuple[int, int]
    pages: Ints
    figures: Floats  # by `FIGURES`
    class_figures: Floats  # (figures, classes)
    is_unmatched: tuple[Bools, Bools]  # per box: has the other set none of its class in its place?
    renamed: tuple[Ints, Ints]  # the unmatched boxes that are in one place, under two classes
    copies: int  # the boxes that are equal in both, if those are many

    @classmethod
    def of(
        cls, sets: Sequence[LabelSet], pair: tuple[int, int], pages: Pages, classes: Sequence[str], iou: float
    ) -> Self:
        first, second = (sets[number] for number in pair)
        shared, has = np.flatnonzero(first.has_page & second.has_page), np.ones(len(classes), bool)
        figures, class_figures, is_unmatched = [], [], []
        for other, own in ((second.boxes, first.boxes), (first.boxes, second.boxes)):
            # With equal scores, as in COCO's own tool, boxes rank by page and then as in their file.
            found = replace(own, position=np.arange(len(own))).take(np.flatnonzero(~own.crowd))
            dataset = Dataset(pages, other, found, tuple(classes), has, has).on_pages(shared)
            evaluation = Evaluation(dataset, Settings(iou=iou, metrics=("ap", "cote")))
            by_class = evaluation.class_figures()
            figures.append([evaluation.totals[key][0] for key in FIGURES])
            class_figures.append([by_class["ap"], by_class["f1"], _cote_by_class(dataset)])
            is_unmatched.append(marked(dataset.predictions.position[evaluation.detection.matches.is_false()], len(own)))
        copies = find_copies(evaluation)
        unmatched = is_unmatched[0], is_unmatched[1]
        means = (mean_of_defined(np.array(both, float), axis=0) for both in (figures, class_figures))
        return cls(
            pair,
            shared,
            next(means),
            next(means),
            unmatched,
            _renamed(first.boxes, second.boxes, unmatched, iou),
            copies.count if copies else 0,
        )


def pair_agreements(sets: Sequence[LabelSet], pages: Pages, classes: Sequence[str], iou: float) -> list[PairAgreement]:
    """Of every two sets that have a page in common."""
    return [
        PairAgreement.of(sets, (first, second), pages, classes, iou)
        for first, second in combinations(range(len(sets)), 2)
        if (sets[first].has_page & sets[second].has_page).any()
    ]


def _cote_by_class(dataset: Dataset) -> Floats:
    """COTe if each class were the only one. A page of its own for each class on each page gives all at once."""
    classes, sides = len(dataset.classes), (dataset.truth, dataset.predictions)
    keys = np.unique(np.concatenate([dataset.page_and_class(side) for side in sides]))
    if not len(keys):
        return np.full(classes, np.nan)

    def apart(boxes: Boxes) -> Boxes:
        page = np.searchsorted(keys, dataset.page_and_class(boxes))
        unit = number_distinct(boxes.unit * classes + boxes.label)[0]
        return replace(boxes, page=page, unit=unit).take(stable_order(page))

    layers = replace(
        dataset, pages=dataset.pages.take(keys // classes), truth=apart(sides[0]), predictions=apart(sides[1])
    )
    cote = Evaluation(layers, Settings(metrics=("cote",))).page_cote["cote"]
    return PageRatio.mean_of(cote).over(lambda per_page: sum_by(keys % classes, per_page, classes))


def _renamed(first: Boxes, second: Boxes, is_unmatched: tuple[Bools, Bools], iou: float) -> tuple[Ints, Ints]:
    pairs = BoxPairs.of(rectangles(first, is_unmatched[0]), rectangles(second, is_unmatched[1]))
    pairs = pairs.take((pairs.iou >= iou) & (first.label[pairs.first] != second.label[pairs.second]))
    best = best_rows(pairs.first, pairs.iou, len(first)), best_rows(pairs.second, pairs.iou, len(second))
    rows = np.arange(len(pairs.iou))
    pairs = pairs.take((best[0][pairs.first] == rows) & (best[1][pairs.second] == rows))
    return pairs.first, pairs.second
