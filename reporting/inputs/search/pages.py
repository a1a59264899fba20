"""Finds the pages whose boxes fit only under another reading than the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from layout_report.metrics.arrays import Ints, best_in_group, members_of
from layout_report.metrics.batches import cut_by_work
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.frames import NORMALISED
from layout_report.reporting.inputs.overlaid import Overlaid
from layout_report.reporting.inputs.search.evidence import gain, is_clearly_better, margin
from layout_report.reporting.inputs.search.geometry import best_reading
from layout_report.reporting.inputs.search.sample import CLOSE_IOU, JUDGED_A_PAGE, Sample, iou_of
from layout_report.reporting.inputs.search.shortcuts import commonest_scales, pairs_at_some_scale

_SCREENED_BOXES = 3
_MOST_READINGS = 3
_UNKNOWNS_OF_A_PAGE = 1.5  # its own scale, and something for being picked out of many
_BOXES_AT_ONCE = 50_000
_PAIRS_AT_ONCE = 25_000
_FEW_PAGES, _FEW_SHARE = 2, 0.02


@dataclass(frozen=True)
class Misfits:
    pages: Ints
    readings: tuple[Reading, ...]  # that some of them fit under
    of: int  # how many pages were looked at
    on_neighbours: bool = False  # do they fit the page before or after? Any others fit at a scale of their own

    @property
    def are_many(self) -> bool:
        return are_many(len(self.pages), self.of)


def are_many(count: float, pages: int) -> bool:
    return count > max(_FEW_PAGES, _FEW_SHARE * pages) or 0 < pages <= 4 * count


def unfitting_pages(overlaid: Overlaid, pages: Ints) -> Ints:
    """Those on which none of the surest few predictions fits. This is all that most pages cost."""
    work = overlaid.truth_counts[pages] + overlaid.predicted_counts[pages]
    return np.concatenate(
        [pages[:0], *(_unfitting(overlaid, pages[some]) for some in cut_by_work(work, _BOXES_AT_ONCE))]
    )


def _unfitting(overlaid: Overlaid, pages: Ints) -> Ints:
    boxes = overlaid.boxes
    box_page, rows = members_of(overlaid.predicted_counts, pages)
    score = np.zeros(len(rows)) if boxes.score is None else np.nan_to_num(boxes.score[rows], copy=False)
    region_page, regions = members_of(overlaid.truth_counts, pages)
    truth, is_open = overlaid.truth_corners(regions), np.ones(len(pages), bool)
    corners = np.zeros((4, len(pages)))
    for _ in range(_SCREENED_BOXES):
        surest = best_in_group(box_page, score)
        score[surest] = -np.inf
        corners[:, is_open] = overlaid.placement.corners(boxes.coordinates.take(rows[surest], axis=1), pages[is_open])
        # Few pairs share a top edge, and the rest need no IoU.
        near = np.flatnonzero(
            np.abs(truth[1] - corners[1, region_page]) <= ((corners[3] - corners[1]) / 3)[region_page]
        )
        iou = iou_of(truth.take(near, axis=1), corners.take(region_page[near], axis=1))
        is_open[region_page[near[iou >= CLOSE_IOU]]] = False
        left, regions = np.flatnonzero(is_open[box_page]), np.flatnonzero(is_open[region_page])
        box_page, rows, score = box_page[left], rows[left], score[left]
        region_page, truth = region_page[regions], truth.take(regions, axis=1)
    return pages[is_open]


def find_misfits(overlaid: Overlaid, pages: Ints, suspects: Ints, known: Reading | None = None) -> Misfits:
    """`suspects` are the `unfitting_pages` of `pages`. A `known` reading is tried first."""
    as_read = overlaid.reading
    readings = [known] if known else []
    found = better_pages(overlaid, overlaid.with_model(reading=known), pages) if known else pages[:0]
    if len(fractions := _in_one_pixel(overlaid, np.setdiff1d(suspects, found))):
        found = np.union1d(found, fractions)
        readings.append(replace(as_read, frame=NORMALISED))
    while len(readings) < _MOST_READINGS and len(left := np.setdiff1d(suspects, found)):
        sample = Sample.spread_over(overlaid, left)
        reading = best_reading(
            sample, as_read, partial(gain, sample, sample.support_under(as_read), on_some_pages=True)
        )
        # A scale and an offset together can make a habit of the model's fit on any page of one column.
        if reading is None or (reading.frame != as_read.frame and reading.offset != as_read.offset):
            break
        readings.append(reading)
        found = np.union1d(found, better_pages(overlaid, overlaid.with_model(reading=reading), left))
    # The fullest pages show a scale best. Only if one of them does are the others worth the time.
    left = np.setdiff1d(suspects, found)
    for batch in _batches(overlaid, left[np.argsort(-overlaid.truth_counts[left], kind="stable")]):
        if not len(rescaled := _fitting_at_own_scale(Sample.of(overlaid, batch), as_read)):
            break
        found = np.union1d(found, rescaled)
    # A page may have passed the screening by one lucky box.
    for reading in readings if len(found) > _FEW_PAGES and readings != [known] else ():
        others = np.setdiff1d(pages, suspects)
        found = np.union1d(found, better_pages(overlaid, overlaid.with_model(reading=reading), others))
    if len(found):
        return Misfits(found, tuple(readings), len(pages))
    # One document may count its pages from 0, or have lost a page on the way.
    for step in (1, -1):
        with_neighbour = suspects[np.append(overlaid.truth_counts, 0)[suspects + step] > 0]
        if len(with_neighbour) > 1 and is_better_somewhere(overlaid, overlaid, with_neighbour, step):
            found = np.union1d(found, better_pages(overlaid, overlaid, with_neighbour, step))
    return Misfits(found, () if len(found) else tuple(readings), len(pages), on_neighbours=len(found) > 0)


def is_better_somewhere(as_read: Overlaid, other: Overlaid, pages: Ints, step: int = 0) -> bool:
    """Do some of `pages` fit as `other` lays them, `step` pages further on, beyond what chance would give?"""
    if not len(pages):
        return False
    before = Sample.spread_over(as_read, pages)
    after = Sample.of(other, before.pages, step)
    support = before.support_under(as_read.reading)
    return gain(after, support, after.corners(other.reading), unknowns=2 if step else 0, on_some_pages=True) > 0


def better_pages(as_read: Overlaid, other: Overlaid, pages: Ints, step: int = 0) -> Ints:
    """Those that fit clearly better as `other` lays them, `step` pages further on."""
    found = [pages[:0]]
    for batch in _batches(as_read, pages):
        before, after = Sample.of(as_read, batch), Sample.of(other, batch, step)
        supports = after.support_under(other.reading), before.support_under(as_read.reading)
        found.append(batch[is_clearly_better(after, *supports, is_proven=not step)])
    return np.concatenate(found)


def _batches(overlaid: Overlaid, pages: Ints) -> Iterator[Ints]:
    regions = overlaid.truth_counts[pages]
    return (pages[batch] for batch in cut_by_work(regions * np.minimum(regions, JUDGED_A_PAGE), _PAIRS_AT_ONCE))


def _fitting_at_own_scale(sample: Sample, reading: Reading) -> Ints:
    corners = sample.corners(reading)
    prediction, _, scale = pairs_at_some_scale(sample, corners)
    scales = commonest_scales(sample.page[prediction], scale, len(sample.pages))
    support, as_read = sample.support(corners * scales[sample.page]), sample.support(corners)
    return sample.pages[
        is_clearly_better(sample, support, as_read) & (support - as_read >= margin(_UNKNOWNS_OF_A_PAGE))
    ]


def _in_one_pixel(overlaid: Overlaid, pages: Ints) -> Ints:
    """Boxes that all lie within a page's first pixel are fractions of it, however badly they would fit."""
    if overlaid.reading.frame == NORMALISED or not len(pages):
        return pages[:0]
    counts = overlaid.predicted_counts[pages]
    page, rows = members_of(overlaid.predicted_counts, pages)
    corners = overlaid.placement.corners(overlaid.boxes.coordinates.take(rows, axis=1), pages[page])
    largest = np.maximum.reduceat(np.abs(corners).max(axis=0), np.cumsum(counts) - counts)
    in_pixels = overlaid.sizes.size[:, pages].min(axis=0) > 2
    return np.compress((largest > 0) & (largest < 1.05) & in_pixels, pages)
