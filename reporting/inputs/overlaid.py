"""One model's boxes laid on the truth's pages, before any is converted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.reporting.inputs.boxes import on_truth_pages
from layout_report.reporting.inputs.coordinates import Placement, Reading
from layout_report.reporting.inputs.page_join import Model
from layout_report.reporting.inputs.page_sizes import PageSizes
from layout_report.reporting.inputs.truth import Truth
from layout_report.reporting.readers.source import SourceBoxes


@dataclass(frozen=True)
class Overlaid:
    """Everything that was assumed in laying them there is a field, so `replace` gives another reading."""

    truth: Truth
    sizes: PageSizes
    model: Model

    @property
    def reading(self) -> Reading:
        return self.model.reading

    def with_model(self, **changes: Any) -> Self:
        return replace(self, model=replace(self.model, **changes))

    @cached_property
    def boxes(self) -> SourceBoxes:
        """The model's, on the truth's pages and in their order."""
        return on_truth_pages(self.model.source.boxes, self.model.join.truth_page)

    @cached_property
    def placement(self) -> Placement:
        own_size = self.model.stated_sizes(len(self.truth.names))
        # Two sides that state one size count in the same pixels, even if that size has proved wrong.
        is_same = (own_size == self.truth.source.pages.size).all(axis=0) & (self.reading.rotation % 180 == 0)
        return Placement(self.reading, self.sizes.size, np.where(is_same | ~self.sizes.sized, np.nan, own_size))

    @cached_property
    def truth_placement(self) -> Placement:
        written = replace(Reading.as_written(self.truth.source), box_format=self.truth.boxes.box_format)
        return Placement(written, self.sizes.size, self.sizes.size)

    def truth_corners(self, rows: Ints) -> Floats:
        boxes = self.truth.boxes
        return self.truth_placement.corners(boxes.coordinates.take(rows, axis=1), boxes.page[rows])

    @cached_property
    def truth_counts(self) -> Ints:
        return np.bincount(self.truth.boxes.page, minlength=self.sizes.size.shape[1])

    @cached_property
    def predicted_counts(self) -> Ints:
        return np.bincount(self.boxes.page, minlength=self.sizes.size.shape[1])

    @cached_property
    def shared_pages(self) -> Ints:
        """Those with boxes on both sides."""
        return np.flatnonzero((self.truth_counts > 0) & (self.predicted_counts > 0))
