"""How one model's boxes fit as they are read. Each part is worked out when first asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.overlaid import Overlaid
from layout_report.reporting.inputs.search.evidence import (
    CLEARLY_BETTER,
    NOTICEABLY_BETTER,
    gain,
    is_chance,
    leaves_room,
)
from layout_report.reporting.inputs.search.geometry import Merit, best_nudge, best_reading
from layout_report.reporting.inputs.search.pages import unfitting_pages
from layout_report.reporting.inputs.search.sample import MATCH_IOU, Sample

_MANY_PAGES = 0.1


class ReadingTrial:
    def __init__(self, given: Overlaid) -> None:
        self.given, self.overlaid = given, _with_one_size_for_the_unsized(given)
        self.sample = Sample.spread_over(self.overlaid, given.shared_pages)

    @cached_property
    def corners(self) -> Floats:
        return self.sample.corners(self.overlaid.reading)

    @cached_property
    def support(self) -> Floats:
        return self.sample.support(self.corners)

    @cached_property
    def better_reading(self) -> Reading | None:
        return self._better(best_reading, CLEARLY_BETTER)

    @cached_property
    def better_nudge(self) -> Reading | None:
        return self._better(best_nudge, NOTICEABLY_BETTER)

    @cached_property
    def is_chance(self) -> bool:
        return is_chance(self.sample, self.corners)

    @cached_property
    def unfitting_pages(self) -> Ints:
        return unfitting_pages(self.overlaid, self.overlaid.shared_pages)

    @cached_property
    def may_be_on_wrong_pages(self) -> bool:
        sample = Sample.spread_over(self.overlaid, self.unfitting_pages)
        return not sample.controls or is_chance(sample, sample.corners(self.overlaid.reading))

    @property
    def has_many_unfitting_pages(self) -> bool:
        return len(self.unfitting_pages) >= _MANY_PAGES * len(self.overlaid.shared_pages)

    def _better(self, search: Callable[[Sample, Reading, Merit], Reading | None], by: float) -> Reading | None:
        if not leaves_room(self.sample, self.support, by):
            return None
        reading = search(self.sample, self.overlaid.reading, partial(gain, self.sample, self.support, by=by))
        if reading is None:
            return None
        # A reading that tightens some matches by undoing more is mending the model's habit, not the file.
        before, after = (
            np.sum(self.sample.best_iou(each) >= MATCH_IOU) for each in (self.corners, self.sample.corners(reading))
        )
        return reading if after >= 0.95 * before else None


def _with_one_size_for_the_unsized(overlaid: Overlaid) -> Overlaid:
    """A size that only encloses a page's boxes would blur any reading that depends on it."""
    sizes = overlaid.sizes
    if sizes.sized.all():
        return overlaid
    corners = overlaid.truth_corners(np.arange(len(overlaid.truth.boxes)))
    size = np.where(sizes.sized, sizes.size, corners[2:].max(axis=1, initial=1, keepdims=True))
    return replace(overlaid, sizes=replace(sizes, size=size))
