"""A few pages on which to try how well the predictions fit the truth under some reading."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.inputs.coordinates import Placement, Reading
from layout_report.metrics.arrays import Floats, Ints, best_in_group, expand_ranges, place_in_run
from layout_report.readers.source import SourceBoxes

_SAMPLE_PAGES = 40
_MOST_SAMPLED_A_PAGE = 40
_MOST_PAIRS = 30_000


@dataclass(frozen=True)
class Sample:
    """The surest predictions on some pages, each paired with every truth box on its page."""

    truth: SourceBoxes
    truth_corners: Floats
    predictions: SourceBoxes
    pair_truth: Ints
    pair_prediction: Ints
    page_size: Floats  # (2, the sample's pages)
    own_size: Floats  # as the predictions state it, or NaN

    @classmethod
    def draw(cls, truth: SourceBoxes, placement: Placement, predictions: SourceBoxes, own_size: Floats) -> Self:
        """Both sides come from `on_truth_pages`."""
        in_truth, predicted = (np.bincount(side.page, minlength=own_size.shape[1]) for side in (truth, predictions))
        pages = np.flatnonzero((in_truth > 0) & (predicted > 0))
        pages = pages[np.linspace(0, len(pages) - 1, min(len(pages), _SAMPLE_PAGES)).astype(np.int64)]
        # Raw output is mostly low-scoring boxes that fit nothing.
        wanted = np.minimum(np.minimum(in_truth, predicted)[pages], _MOST_SAMPLED_A_PAGE)
        pairs = wanted * in_truth[pages]
        affordable = np.cumsum(pairs) - pairs < _MOST_PAIRS
        pages, wanted = pages[affordable], wanted[affordable]

        page, rows = expand_ranges(np.searchsorted(predictions.page, pages), predicted[pages])
        if predictions.score is not None:
            rows = rows[np.lexsort((-predictions.score[rows], page))]
        is_sure = place_in_run(page) < wanted[page]
        page = page[is_sure]
        truth_page, truth_rows = expand_ranges(np.searchsorted(truth.page, pages), in_truth[pages])
        truth = _plain(truth).take(truth_rows)
        pair_prediction, pair_truth = expand_ranges(np.searchsorted(truth_page, page), in_truth[pages][page])
        return cls(
            truth=replace(truth, page=truth_page),
            truth_corners=placement.boxes(truth.coordinates, truth.page)[0],
            predictions=replace(_plain(predictions).take(rows[is_sure]), page=page),
            pair_truth=pair_truth,
            pair_prediction=pair_prediction,
            page_size=placement.page_size[:, pages],
            own_size=own_size[:, pages],
        )

    def __len__(self) -> int:
        return len(self.predictions)

    def corners(self, reading: Reading) -> Floats:
        placement = Placement(reading, reading.frames(self.page_size, self.own_size), self.page_size)
        return placement.boxes(self.predictions.coordinates, self.predictions.page)[0]

    def best_matches(self, reading: Reading, offset: Floats | float = 0) -> tuple[Ints, Floats]:
        """For each prediction, the truth box that it overlaps best, and their IoU."""
        ours, theirs = self._paired_truth, (self.corners(reading) + offset).take(self.pair_prediction, axis=1)
        common = np.maximum(np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2]), 0).prod(axis=0)
        both = (ours[2:] - ours[:2]).prod(axis=0) + np.abs(theirs[2:] - theirs[:2]).prod(axis=0)
        iou = common / np.maximum(both - common, 1e-12)
        best = best_in_group(self.pair_prediction, iou)
        return self.pair_truth[best], iou[best]

    def fit(self, reading: Reading, offset: Floats | float = 0) -> float:
        """From 0 to 1. An IoU of 0.5 counts for nothing, since on a full page that much comes by chance."""
        return float(np.clip((self.best_matches(reading, offset)[1] - 0.5) / 0.4, 0, 1).sum() / max(len(self), 1))

    @cached_property
    def _paired_truth(self) -> Floats:
        return self.truth_corners.take(self.pair_truth, axis=1)


def _plain(boxes: SourceBoxes) -> SourceBoxes:
    return SourceBoxes(boxes.page, boxes.label, boxes.coordinates, boxes.box_format, boxes.locate)
