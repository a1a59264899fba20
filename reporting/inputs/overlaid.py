"""One model's boxes laid on the truth's pages, before any is converted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from layout_report.inputs.boxes import on_truth_pages
from layout_report.inputs.coordinates import Placement, Reading
from layout_report.inputs.mistakes import (
    leaves_room,
    refuse_misread_boxes,
    refuse_shifted_classes,
    refuse_shifted_pages,
)
from layout_report.inputs.page_join import PageJoin, by_shifted_page_number
from layout_report.inputs.page_sizes import PageSizes
from layout_report.inputs.sample import Sample
from layout_report.inputs.truth import Truth
from layout_report.inputs.validity import negative_sizes, refuse
from layout_report.metrics.arrays import Floats
from layout_report.options import InputOptions
from layout_report.readers.source import Source, SourceBoxes


@dataclass(frozen=True)
class Overlaid:
    truth: Truth
    truth_placement: Placement
    model: Source
    boxes: SourceBoxes  # the model's, on the truth's pages and in their order
    placement: Placement
    own_size: Floats  # (2, the truth's pages): as the model's file states it, or NaN

    def refuse_misreading(self, options: InputOptions, *, classes_by_id: bool) -> None:
        reading = self.placement.reading
        sample = Sample.draw(self.truth.boxes, self.truth_placement, self.boxes, self.own_size)
        if len(sample) and leaves_room(fit := sample.fit(reading)):
            refuse_misread_boxes(sample, fit, self.model, options)
            for step, boxes in self._on_neighbouring_pages():
                shifted = Sample.draw(self.truth.boxes, self.truth_placement, boxes, self.own_size)
                refuse_shifted_pages(shifted, step, fit, reading, self.model)
        # Only now, since a misreading would explain negative sizes, and has the better fix.
        refuse(negative_sizes(self.model, reading.box_format, upwards=reading.upwards))
        if classes_by_id:
            refuse_shifted_classes(sample, reading, self.truth.source, self.model)

    def _on_neighbouring_pages(self) -> Iterator[tuple[int, SourceBoxes]]:
        """Each prediction on the page with the next id or page number, and then on the one before."""
        if self.model.pages.names is None:
            rank = self.truth.tie_rank
            for step in (1, -1):
                yield step, on_truth_pages(self.boxes, np.append(np.argsort(rank), -1)[rank + step])
        else:
            for step, truth_page in by_shifted_page_number(self.truth.source.pages, self.model.pages):
                yield step, on_truth_pages(self.model.boxes, truth_page)


def overlay(truth: Truth, sizes: PageSizes, model: Source, pages: PageJoin, options: InputOptions) -> Overlaid:
    own_size = np.full_like(sizes.size, np.nan)
    is_known = pages.truth_page >= 0
    own_size[:, pages.truth_page[is_known]] = model.pages.size[:, is_known]
    truth_reading, reading = Reading.as_written(truth.source), Reading.stated(model, options)
    return Overlaid(
        truth=truth,
        truth_placement=Placement(truth_reading, truth_reading.frames(sizes.size, sizes.size), sizes.size),
        model=model,
        boxes=on_truth_pages(model.boxes, pages.truth_page),
        placement=Placement(reading, reading.frames(sizes.size, own_size), sizes.size),
        own_size=own_size,
    )
