"""The pages that a report shows side by side, each side with the faults that only it has."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from layout_report.columns import CAUSES
from layout_report.comparison.findings import ChangeFinding
from layout_report.comparison.pair import Pair
from layout_report.metrics.arrays import Ints
from layout_report.metrics.batches import in_parallel
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.tables import rows_of, take_rows
from layout_report.writers.html.drawing import Drawing, drawings

_LABELLED = 40  # with more marks on a side, their labels would hide the page
_FIRST_EXAMPLES = 3


@dataclass(frozen=True)
class Mark:
    """In the drawing's units."""

    left: int
    top: int
    width: int
    height: int
    text: str


@dataclass(frozen=True)
class Side:
    name: str
    drawing: Drawing
    marks: list[Mark]

    @property
    def is_labelled(self) -> bool:
        return len(self.marks) <= _LABELLED


@dataclass(frozen=True)
class PagePair:
    index: int
    figures: dict[str, Any]  # its row of `Pair.pages`
    image: str | None  # a data URI
    sides: tuple[Side, Side]


def page_pairs(pair: Pair, findings: list[ChangeFinding], most: int, images: Path | None) -> list[PagePair]:
    """An example of every finding, then more of each in turn, then the most changed pages."""
    turns = itertools.zip_longest(*(finding.pages[:_FIRST_EXAMPLES].tolist() for finding in findings))
    examples = [page for turn in turns for page in turn if page is not None]
    wanted = list(dict.fromkeys([*examples, *pair.changed_pages[:most].tolist()]))
    pages = np.array(wanted[: max(most, len(findings))], np.int64)
    if not len(pages):
        return []
    difference = pair.difference
    before = _sides(pair.against, difference.baseline, difference.baseline, difference.turnover.gone, pages)
    after = _sides(pair.model, difference.candidate, difference.settled, difference.turnover.new, pages)
    columns = (pages.tolist(), rows_of(take_rows(pair.pages, pages)), _images(pair, pages, images))
    return list(map(PagePair, *columns, zip(before, after, strict=True)))


def _sides(name: str, drawn: Diagnosis, judged: Diagnosis, own_faults: Ints, pages: Ints) -> list[Side]:
    return [
        Side(name, drawing, _marks(judged, own_faults[judged.faults.page[own_faults] == page], page, drawing))
        for page, drawing in zip(pages.tolist(), drawings(drawn.evaluation, pages), strict=True)
    ]


def _marks(model: Diagnosis, own_faults: Ints, page: int, drawing: Drawing) -> list[Mark]:
    """Around a fault's predictions or, where it has none, its region."""
    dataset, faults, marks = model.evaluation.dataset, model.faults, []
    boxes = np.arange(*np.searchsorted(dataset.predictions.page, [page, page + 1]))
    for fault in own_faults.tolist():
        own = boxes[faults.of_prediction[boxes] == fault]
        corners = dataset.predictions.corners[:, own] if len(own) else dataset.truth.corners[:, [faults.region[fault]]]
        scaled = (corners * drawing.units_a_pixel).clip(0, [[drawing.width], [drawing.height]] * 2).astype(int)
        (left, top), (right, bottom) = scaled[:2].min(axis=1).tolist(), scaled[2:].max(axis=1).tolist()
        cause, name = Cause(faults.cause[fault]), dataset.classes[faults.label[fault]]
        text = f"{CAUSES[cause.key][0]}: {name}"
        if cause == Cause.WRONG_CLASS:
            text = f"{name} called {dataset.classes[faults.predicted_label[fault]]}"
        marks.append(Mark(left, top, right - left, bottom - top, text))
    return marks


def _images(pair: Pair, pages: Ints, folder: Path | None) -> list[str | None]:
    report = pair.candidate if folder is None else pair.candidate.with_images(folder)
    found, size = report.inputs.images.find(), pair.dataset.pages

    def preview(page: int) -> str | None:
        if (image := found[page]) is None:
            return None
        from layout_report.images.prepare import preview_image

        width, height = size.size[:, page]
        prepared = preview_image(image, (width, height) if size.sized[page] else None)
        return prepared.data_uri if prepared else None

    return in_parallel(preview, pages.tolist())
