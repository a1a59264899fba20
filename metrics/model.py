"""The columnar model that every format becomes and every metric reads."""

from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, members_of, rows_with


@dataclass(frozen=True)
class Grouping:
    """Pages sorted into named groups: documents, or the values of one page attribute."""

    index: Ints  # each page's group, or -1 for none
    names: tuple[str, ...]

    def take(self, pages: Ints) -> Self:
        """The grouping of some pages, without the groups that this leaves empty."""
        index = self.index[pages]
        used = np.unique(index[index >= 0])
        renumbered = np.where(index >= 0, np.searchsorted(used, index), -1)
        return type(self)(renumbered, tuple(self.names[group] for group in used))


@dataclass(frozen=True)
class Pages:
    """A row per page, in the truth's order."""

    names: tuple[str, ...]  # distinct
    size: Floats  # (2, pages): width and height, always positive
    sized: Bools  # False where nothing gave a size, so that `size` only encloses the boxes
    tie_rank: Ints  # distinct; equal scores rank by this, as COCO ranks them by image id
    page_no: Ints  # within the document, or -1
    documents: Grouping  # every page has one
    attributes: dict[str, Grouping]  # the slices, by key

    def __len__(self) -> int:
        return len(self.names)

    def take(self, pages: Ints) -> Self:
        attributes = {key: grouping.take(pages) for key, grouping in self.attributes.items()}
        return type(self)(
            names=tuple(self.names[page] for page in pages),
            size=self.size[:, pages],
            sized=self.sized[pages],
            tie_rank=self.tie_rank[pages],
            page_no=self.page_no[pages],
            documents=self.documents.take(pages),
            attributes={key: grouping for key, grouping in attributes.items() if grouping.names},
        )


@dataclass(frozen=True)
class Outlines:
    """Polygons, as closed rings of points. A box's shape is the union of its rings, or the box if it has none.

    A mask is held as the upright rectangles that make it up, a ring each.
    """

    box: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # each ring's box
    length: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # each ring's points, at least 3
    points: Floats = field(default_factory=lambda: np.zeros((2, 0)))  # (2, points): x and y, ring after ring

    def __len__(self) -> int:
        return len(self.box)

    @property
    def start(self) -> Ints:
        """Each ring's first point."""
        return np.cumsum(self.length) - self.length

    def take(self, boxes: Ints) -> Self:
        """The rings of `boxes`, renumbered to follow them."""
        if not len(self):
            return self
        by_box = np.argsort(self.box, kind="stable")
        new_box, place = rows_with(self.box[by_box], boxes)
        rings = by_box[place]
        _, points = members_of(self.length, rings)
        return type(self)(new_box, self.length[rings], self.points[:, points])


@dataclass(frozen=True)
class Boxes:
    """A row per box of one side, ordered by page and then as in the file. Coordinates are not clipped."""

    page: Ints
    label: Ints  # into `Dataset.classes`
    corners: Floats  # (4, boxes): left, top, right, bottom in the truth's pixels, from the top left
    area: Floats  # width × height as written: right − left can differ in the last bit, which moves an IoU of 0.5
    stated_area: Floats  # what COCO's size bands use: the truth's `area`, or a lone mask's, else `area`
    score: Floats  # 1 where there is none
    position: Ints  # the row in the file
    crowd: Bools
    difficult: Bools
    unit: Ints  # the SSU, from 0, never shared between pages; within a page, in the order of the ids
    pose: Ints  # into `Dataset.poses`, or -1
    outlines: Outlines

    def __len__(self) -> int:
        return len(self.page)

    def take(self, rows: Ints) -> Self:
        """Some of the boxes. `rows` must keep them ordered by page."""
        names = (column.name for column in fields(self) if column.name != "outlines")
        columns = {name: getattr(self, name).take(rows, axis=-1) for name in names}
        return type(self)(**columns, outlines=self.outlines.take(rows))

    def on_pages(self, pages: Ints) -> Self:
        """The boxes of `pages`, which are renumbered from 0 in the order given."""
        page, rows = rows_with(self.page, pages)
        return replace(self.take(rows), page=page)


@dataclass(frozen=True)
class Dataset:
    """Truth and predictions, joined on the same pages and classes."""

    pages: Pages
    truth: Boxes
    predictions: Boxes
    classes: tuple[str, ...]  # the truth's, then those that only the model has
    truth_has: Bools  # per class: is it in the truth's taxonomy?
    model_has: Bools  # per class: is it in the model's?
    scored: bool = True  # do the predictions have scores?
    poses: tuple[str, ...] = ()

    @property
    def shares_classes(self) -> bool:
        """Without a class in common, class-aware figures are undefined."""
        return bool((self.truth_has & self.model_has).any())

    @property
    def classes_mostly_agree(self) -> bool:
        """Does the model have a class for most of the truth? If not, a shared name or two is only chance."""
        return self.shares_classes and 2 * int(self.model_has[self.truth.label].sum()) >= len(self.truth)

    @property
    def scores_rank(self) -> bool:
        """Absent scores, or a filled-in 1 for all, say nothing about which boxes are surest."""
        return not len(self.predictions) or bool((self.predictions.score != 1).any())

    def on_pages(self, pages: Ints) -> Self:
        return replace(
            self,
            pages=self.pages.take(pages),
            truth=self.truth.on_pages(pages),
            predictions=self.predictions.on_pages(pages),
        )
