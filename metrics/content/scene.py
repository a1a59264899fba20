"""The regions and the kept boxes of some pages, with all that their fates depend on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, rows_with, sum_by
from layout_report.metrics.batches import Outcome, cut_by_work, in_parallel
from layout_report.metrics.content.cores import MARGIN, cores_of
from layout_report.metrics.content.extents import extents_of
from layout_report.metrics.content.roles import ARTIFACT, FORMULA, classes_agree
from layout_report.metrics.content.tags import are_tags
from layout_report.metrics.model import Dataset
from layout_report.metrics.rectangles import Rectangles

# A batch has about this many pairs even if everything on its pages overlaps, and at most 40,000 rectangles.
_PAIRS_A_BATCH = 2_000_000
_WORK_A_RECTANGLE = 50


@dataclass(frozen=True)
class SceneBoxes:
    """A row per region, or per prediction. One that is off the page or not kept has no rectangle in `shapes`."""

    page: Ints
    label: Ints
    role: Ints
    score: Floats
    shapes: Rectangles  # clipped; `source` is the row
    first_row: int = 0  # in the whole data set

    def __len__(self) -> int:
        return len(self.page)

    @cached_property
    def extent(self) -> Floats:
        return extents_of(self.shapes, len(self))

    @cached_property
    def area(self) -> Floats:
        return sum_by(self.shapes.source, self.shapes.area, len(self))

    def on_pages(self, pages: slice) -> Self:
        first, end = np.searchsorted(self.page, [pages.start, pages.stop]).tolist()
        rows = slice(first, end)
        some = self.shapes.take(self.shapes.rows_of_pages(pages.start, pages.stop - 1))
        shapes = Rectangles(some.source - first, some.page, some.corners)
        columns = self.page[rows], self.label[rows], self.role[rows], self.score[rows]
        return type(self)(*columns, shapes, self.first_row + first)

    def of_parts(self, parts: Sequence[Ints], pages: int) -> Self:
        """Each part's rows, one part after another, and each on `pages` pages of its own."""
        rows = np.concatenate(parts)
        page = self.page[rows] + np.repeat(np.arange(len(parts)) * pages, [len(part) for part in parts])
        source, rectangles = rows_with(self.shapes.source, rows)
        shapes = Rectangles(source, page[source], self.shapes.corners.take(rectangles, axis=1))
        return type(self)(page, self.label[rows], self.role[rows], self.score[rows], shapes)

    def in_data_set(self, rows: Ints) -> Ints:
        """Rows as the whole data set numbers them. -1 stays."""
        return np.where(rows >= 0, rows + self.first_row, -1)


@dataclass(frozen=True)
class Scene:
    regions: SceneBoxes
    boxes: SceneBoxes
    is_counted: Bools  # per region
    unit: Ints  # per region
    margin: Floats  # per region, in pixels
    agree: Callable[[Ints, Ints], Bools]  # for regions' classes and boxes': is the content taken as it should be?

    @classmethod
    def of(cls, dataset: Dataset, truth_shapes: Rectangles, kept: Rectangles, is_counted: Bools, role: Ints) -> Self:
        """`kept` has the shapes of the predictions at or above the threshold, and `role` a row per class."""
        truth, predictions, size = dataset.truth, dataset.predictions, dataset.pages.size
        regions = SceneBoxes(truth.page, truth.label, role[truth.label], truth.score, truth_shapes.clipped(size))
        boxes = SceneBoxes(
            predictions.page, predictions.label, role[predictions.label], predictions.score, kept.clipped(size)
        )
        longer_side = size.max(axis=0)
        if not dataset.pages.sized.all():
            # An assumed size encloses the predictions too, and a model must not be able to widen its own margin.
            reach = np.zeros(len(longer_side))
            np.maximum.at(reach, truth.page, regions.extent[2:].max(axis=0))
            longer_side = np.where(dataset.pages.sized, longer_side, reach)
        margin = MARGIN * longer_side[truth.page]
        return cls(regions, boxes, is_counted, truth.unit, margin, partial(classes_agree, dataset, role))

    @cached_property
    def cores(self) -> Rectangles:
        return cores_of(self.regions.shapes, self.margin)

    @cached_property
    def core_area(self) -> Floats:
        return sum_by(self.cores.source, self.cores.area, len(self.regions))

    @cached_property
    def has_fate(self) -> Bools:
        """A rule, a speck or a region without area on its page has no content to lose."""
        has_fate: Bools = self.is_counted & (self.core_area > 0) & (self.regions.role != ARTIFACT)
        return has_fate

    @cached_property
    def is_formula_tag(self) -> Bools:
        """Per region. An equation's number is as well read as text."""
        regions = self.regions
        is_formula: Bools = regions.role == FORMULA
        return is_formula & are_tags(regions.extent, self.margin, regions.role) if is_formula.any() else is_formula

    def map_batches(self, function: Callable[["Scene"], Outcome]) -> list[Outcome]:
        """Call `function` on each of at least one batch of whole pages."""
        pages = int(self.regions.page.max(initial=0)) + 1
        regions, boxes = (np.bincount(side.shapes.page, minlength=pages)[:pages] for side in (self.regions, self.boxes))
        work = regions * (regions + boxes) + _WORK_A_RECTANGLE * (regions + boxes)
        return in_parallel(lambda batch: function(self._on_pages(batch)), cut_by_work(work, _PAIRS_A_BATCH))

    def of_parts(self, parts: Sequence[tuple[Ints, Ints]]) -> "Scene":
        """Several choices of (regions, boxes) as one scene, in which they do not meet."""
        regions, boxes = zip(*parts, strict=True)
        pages, rows = int(self.regions.page.max(initial=0)) + 1, np.concatenate(regions)
        sides = self.regions.of_parts(regions, pages), self.boxes.of_parts(boxes, pages)
        return Scene(*sides, self.is_counted[rows], self.unit[rows], self.margin[rows], self.agree)

    def _on_pages(self, pages: slice) -> "Scene":
        rows = slice(*np.searchsorted(self.regions.page, [pages.start, pages.stop]).tolist())
        sides = self.regions.on_pages(pages), self.boxes.on_pages(pages)
        return Scene(*sides, self.is_counted[rows], self.unit[rows], self.margin[rows], self.agree)
