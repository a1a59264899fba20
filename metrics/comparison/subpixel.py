"""Boxes that moved by less than a pixel, as they do when a model is exported or runs on other hardware.

Snapping to pixels, and an IoU of 0.95 on a small box, can turn such a move into a steady change of several points.
"""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, best_in_group
from layout_report.metrics.model import Boxes, Dataset
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.rectangles import Rectangles

_FEWEST_PIXELS = 200  # a page with a shorter long side is measured in some larger unit
_LEAST_SHARE = 0.25  # unrelated models agree this closely on far fewer of their boxes
_SAMPLED_PAGES = 200


def settled(baseline: Dataset, candidate: Dataset) -> Dataset | None:
    """The candidate with such boxes put back where the baseline has them, or None if it has few of them."""
    sample = np.unique(candidate.predictions.page)
    sample = sample[:: max(len(sample) // _SAMPLED_PAGES, 1)]
    some = candidate.on_pages(sample)
    if len(_moved(baseline.predictions.on_pages(sample), some)[0]) <= _LEAST_SHARE * len(some.predictions):
        return None
    before, after = baseline.predictions, candidate.predictions
    rows, origins = _moved(before, candidate)
    corners, area = after.corners.copy(), after.area.copy()
    corners[:, rows], area[rows] = before.corners[:, origins], before.area[origins]
    shift = np.repeat((corners - after.corners)[:2, after.outlines.box], after.outlines.length, axis=1)
    outlines = replace(after.outlines, points=(after.outlines.points + shift).round(9))
    return replace(candidate, predictions=replace(after, corners=corners, area=area, outlines=outlines))


def _moved(before: Boxes, candidate: Dataset) -> tuple[Ints, Ints]:
    """The candidate's boxes whose every edge is within a pixel of a baseline box's, but not on it, and those boxes."""
    after = candidate.predictions
    pixel = np.minimum(candidate.pages.size.max(axis=0) / _FEWEST_PIXELS, 1)

    def closest(pairs: Overlaps) -> tuple[Ints, Ints]:
        distance = np.abs(after.corners[:, pairs.first] - before.corners[:, pairs.second]).max(axis=0)
        distance /= pixel[after.page[pairs.first]]
        is_twin = (after.label[pairs.first] == before.label[pairs.second]) * 1.0
        is_twin += after.score[pairs.first] == before.score[pairs.second]
        near = np.flatnonzero(distance < 1 - 1e-6)
        near = near[best_in_group(pairs.first[near], (is_twin - distance)[near])]
        near = near[distance[near] > 0]
        return pairs.first[near], pairs.second[near]

    parts = map_overlaps(_top_left_pixels(after, pixel), _top_left_pixels(before, pixel), closest)
    rows, origins = (np.concatenate(column) for column in zip(*parts, strict=True))
    return rows, origins


def _top_left_pixels(boxes: Boxes, pixel: Floats) -> Rectangles:
    corner = boxes.corners[:2]
    return replace(Rectangles.of_boxes(boxes), corners=np.vstack([corner, corner + pixel[boxes.page]]))
