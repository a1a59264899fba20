"""Some pages on which to try how well the predictions fit the truth under some reading."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, expand_ranges, is_run_start, place_in_run, rows_with, sum_by
from layout_report.reporting.inputs.coordinates import Placement, Reading
from layout_report.reporting.inputs.overlaid import Overlaid

_SAMPLE_PAGES = 24
JUDGED_A_PAGE = 16
_MOST_PAIRS = 20_000
# Boxes match at the first IoU, are surely a pair at the second, and fit closely at the third. Between the first, which
# comes by chance on a full page, and the last, a box counts for a part.
MATCH_IOU, PAIR_IOU, CLOSE_IOU, _FULL_IOU = 0.5, 0.6, 0.75, 0.9
_SAME_EDGE = 0.0075  # of the page's longer side


@dataclass(frozen=True)
class Sample:
    """Every truth box on some pages, and as many of the surest predictions: raw output is mostly weak boxes.

    Pages are numbered from 0. Predictions are in the order of their pages, and then the surest first.
    """

    pages: Ints  # the rows in the truth that the predictions are joined to
    page_size: Floats  # (2, pages)
    own_size: Floats  # as the predictions state it, or NaN
    truth_corners: Floats
    truth_page: Ints
    truth_label: Ints
    coordinates: Floats  # the predictions', as written
    page: Ints
    label: Ints

    @classmethod
    def of(cls, overlaid: Overlaid, pages: Ints, step: int = 0) -> Self:
        """The predictions of `pages`, on the truth's pages `step` further on. Each has boxes on both sides."""
        truth, boxes = overlaid.truth.boxes, overlaid.boxes
        truth_page, truth_rows = rows_with(truth.page, pages + step)
        page, rows = rows_with(boxes.page, pages)
        if boxes.score is not None:
            rows = rows[np.lexsort((-boxes.score[rows], page))]
        is_sure = place_in_run(page) < np.bincount(truth_page, minlength=len(pages))[page]
        page, rows = page[is_sure], rows[is_sure]
        return cls(
            pages=pages,
            page_size=overlaid.placement.page_size[:, pages + step],
            own_size=overlaid.placement.own_size[:, pages],
            truth_corners=overlaid.truth_corners(truth_rows),
            truth_page=truth_page,
            truth_label=truth.label[truth_rows],
            coordinates=boxes.coordinates.take(rows, axis=1),
            page=page,
            label=boxes.label[rows],
        )

    @classmethod
    def spread_over(cls, overlaid: Overlaid, pages: Ints) -> Self:
        """Of many pages, a few from all over. Pages of one or two boxes say little each, so more of them are taken."""
        regions = max(float(np.median(overlaid.truth_counts[pages])), 1) if len(pages) else 1
        wanted = _SAMPLE_PAGES * max(1, 4 / regions)
        affordable = max(_MOST_PAIRS / (regions * min(regions, JUDGED_A_PAGE)), 3)
        count = min(len(pages), int(min(wanted, affordable)))
        return cls.of(overlaid, pages[np.linspace(0, len(pages) - 1, count).astype(np.int64)])

    def __len__(self) -> int:
        """How many predictions are judged."""
        return len(self.judged)

    @cached_property
    def judged(self) -> Ints:
        return np.flatnonzero(place_in_run(self.page) < JUDGED_A_PAGE)

    @cached_property
    def judged_counts(self) -> Ints:
        return np.bincount(self.page[self.judged], minlength=len(self.pages))

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each judged prediction with every truth box on its page."""
        return self.pairs_among(self.judged, np.arange(len(self.truth_page)))

    def pairs_among(self, predictions: Ints, regions: Ints) -> tuple[Ints, Ints]:
        """Both are in the order of their pages."""
        count = np.bincount(self.truth_page[regions], minlength=len(self.pages))
        page = self.page[predictions]
        which, place = expand_ranges((np.cumsum(count) - count)[page], count[page])
        return predictions[which], regions[place]

    def corners(self, reading: Reading) -> Floats:
        return Placement(reading, self.page_size, self.own_size).corners(self.coordinates, self.page)

    def best_matches(self, corners: Floats) -> tuple[Ints, Floats]:
        """For each judged prediction, the truth box that it overlaps best, and their IoU."""
        iou = self._pair_iou(corners)
        best = np.maximum.reduceat(iou, self._pair_starts)
        is_best = iou == np.repeat(best, np.diff(self._pair_starts, append=len(iou)))
        return np.maximum.reduceat(np.where(is_best, self.pairs[1], -1), self._pair_starts), best

    def best_iou(self, corners: Floats) -> Floats:
        return np.maximum.reduceat(self._pair_iou(corners), self._pair_starts)

    def fits(self, corners: Floats) -> Floats:
        """Per page, how many boxes fit. A region counts once, or a reading could gain by piling boxes on it."""
        iou = self._pair_iou(corners)
        close, best = np.flatnonzero(iou > MATCH_IOU), np.zeros(len(self.truth_page))
        np.maximum.at(best, self.pairs[1][close], np.minimum((iou[close] - MATCH_IOU) / (_FULL_IOU - MATCH_IOU), 1))
        return np.minimum(sum_by(self.truth_page, best, len(self.pages)), self.judged_counts)

    def mean_iou(self, corners: Floats) -> float:
        return float(self.best_iou(corners).mean())

    def shared_corners(self, corners: Floats) -> Floats:
        """Per page, how many regions' corners are a prediction's too, in boxes. Even a merged box has its four."""
        prediction, region = self.pairs
        left, top, right, bottom = np.abs(self._paired_truth - corners.take(prediction, axis=1)) < self._paired_slack
        is_shared = np.zeros((4, len(self.truth_page)), bool)
        for corner, is_same in enumerate((left & top, right & top, left & bottom, right & bottom)):
            is_shared[corner, region[is_same]] = True
        return np.minimum(sum_by(self.truth_page, is_shared.mean(axis=0), len(self.pages)), self.judged_counts)

    def support(self, corners: Floats) -> Floats:
        """Per page, up to 2 a box. A real model has too few boxes that fit to go by those alone."""
        return self.fits(corners) + self.shared_corners(corners)

    def share_of_corners(self, corners: Floats) -> float:
        return float(self.shared_corners(corners).sum() / len(self))

    def share_inside(self, corners: Floats) -> float:
        """The share of boxes that lie within one region, as even a single line does."""
        ours, theirs = self._paired_truth, corners.take(self.pairs[0], axis=1)
        slack = self._paired_slack
        is_inside = ((theirs[:2] >= ours[:2] - slack) & (theirs[2:] <= ours[2:] + slack)).all(axis=0)
        return float(np.logical_or.reduceat(is_inside, self._pair_starts).mean())

    def support_under(self, reading: Reading) -> Floats:
        return self.support(self.corners(reading))

    def _on_other_pages(self, step: int) -> Self:
        """With each page's truth taken from the page `step` further on, and stretched to this one's size."""
        page = (self.truth_page - step) % len(self.pages)
        stretch = np.tile(self.page_size[:, page] / self.page_size[:, self.truth_page], (2, 1))
        order = np.argsort(page, kind="stable")
        corners = (self.truth_corners * stretch)[:, order]
        return replace(self, truth_corners=corners, truth_page=page[order], truth_label=self.truth_label[order])

    @cached_property
    def controls(self) -> list[Self]:
        """The same predictions on pages that they were not made for, which shows what comes by chance."""
        count = len(self.pages)
        return [
            self._on_other_pages(step) for step in sorted({count // 3, count // 2, count - count // 4} - {0, count})
        ]

    @cached_property
    def _pair_starts(self) -> Ints:
        return np.flatnonzero(is_run_start(self.pairs[0]))

    @cached_property
    def _paired_truth(self) -> Floats:
        return self.truth_corners.take(self.pairs[1], axis=1)

    @cached_property
    def _paired_slack(self) -> Floats:
        slack: Floats = _SAME_EDGE * self.page_size.max(axis=0)[self.truth_page[self.pairs[1]]]
        return slack

    def _pair_iou(self, corners: Floats) -> Floats:
        return iou_of(self._paired_truth, corners.take(self.pairs[0], axis=1))


def iou_of(ours: Floats, theirs: Floats) -> Floats:
    """Column by column."""
    width, height = np.maximum(np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2]), 0)
    common = width * height
    both = (ours[2] - ours[0]) * (ours[3] - ours[1]) + (theirs[2] - theirs[0]) * (theirs[3] - theirs[1])
    iou: Floats = common / np.maximum(both - common, 1e-12)
    return iou
