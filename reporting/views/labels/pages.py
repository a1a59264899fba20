"""Pages with labels on them and no scores: no states, no fates and no faults."""

from collections.abc import Callable, Sequence

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.model import Boxes, Pages
from layout_report.reporting import palette
from layout_report.reporting.blocks.pages import Lists, Mark, PageSet, PageView, ViewSide
from layout_report.reporting.images.page_images import PageImages
from layout_report.reporting.views.page_view.boxes import in_units
from layout_report.reporting.views.page_view.outlines import outline_paths

_LONG_SIDE = 10_000  # units


class PlainPage:
    def __init__(self, pages: Pages, page: int, classes: Sequence[str]) -> None:
        self.pages, self.page, self.classes = pages, page, classes
        self.scale = _LONG_SIDE / float(pages.size[:, page].max())

    def rows(self, boxes: Boxes) -> Ints:
        return np.arange(*np.searchsorted(boxes.page, [self.page, self.page + 1]))

    def in_units(self, pixels: Floats) -> list[int]:
        units: list[int] = in_units(pixels, np.array(self.scale)).tolist()
        return units

    def lists(self, corners: Floats, labels: Ints, verdicts: Sequence[str]) -> Lists:
        """A box with a verdict is in doubt."""
        none = [-1] * len(labels)
        return {
            "corners": [self.in_units(box) for box in corners.T],
            "name": [self.classes[label] for label in labels.tolist()],
            "cause": [0 if verdict else -1 for verdict in verdicts],
            "verdict": [verdict or "Not in doubt" for verdict in verdicts],
            **{"partner": none, "unit": none, "iou": [None] * len(labels)},
        }

    def side(self, name: str, boxes: Boxes, marks: list[Mark], proposed: Lists | None = None) -> ViewSide:
        rows, no_states = self.rows(boxes), [""] * len(palette.STATES)
        doubted = {place for mark in marks for place in mark.regions}
        labels = self.lists(
            boxes.corners[:, rows], boxes.label[rows], ["In doubt" * (at in doubted) for at in range(len(rows))]
        )
        labels["outline"] = outline_paths(boxes.outlines.take(rows), np.full(len(rows), self.scale)).tolist()
        return ViewSide(name, no_states, no_states, labels, proposed or {"corners": []}, 0, marks)

    def view(self, note: str, sides: list[ViewSide]) -> PageView:
        width, height = (max(length, 1) for length in self.in_units(self.pages.size[:, self.page]))
        return PageView(self.pages.names[self.page], note, width, height, sides, self.scale)


def page_set(
    pages: Pages, cited: Ints, view: Callable[[int], PageView], images: dict[int, tuple[PageImages, int]]
) -> PageSet:
    """`images` has, for each cited page with an image, where that is."""
    return PageSet(
        names=pages.names,
        order=np.concatenate([cited, np.setdiff1d(np.arange(len(pages)), cited)]),
        cited=cited,
        box_count=np.zeros(len(pages), np.int64),
        has_image=np.isin(np.arange(len(pages)), list(images)),
        views=lambda some: [view(page) for page in some.tolist()],
        preview=lambda page, zoom: images[page][0].preview(images[page][1], zoom),
        image=lambda page: None,
        figures=(),
    )
