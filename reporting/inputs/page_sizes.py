"""Gives every page of the truth a size, from the first source that has one and that the truth's boxes lie within."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Bools, Floats
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.images.search import ImageSearch
from layout_report.reporting.inputs import stated
from layout_report.reporting.inputs.coordinates import Placement, to_corners
from layout_report.reporting.inputs.frames import Frame
from layout_report.reporting.inputs.limits import LONGEST_PAGE_SIDE
from layout_report.reporting.inputs.page_join import Model
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.source import Source
from layout_report.reporting.wording import counted, first_few

SizeSource = Literal["truth", "images", "option", "predictions"]

OVERRUN = 1.05  # times the page's side: people draw a little over the edge, but not this far
_MOST_OVERRUNNING = 0.25
_FEWEST_OVERRUNNING = 3
_ASSUMED_SIDE = 1000.0


@dataclass(frozen=True)
class PageSizes:
    size: Floats  # (2, pages)
    sized: Bools
    checks: tuple[Check, ...] = ()
    sources: tuple[SizeSource, ...] = ()  # those that gave any


@dataclass(frozen=True)
class SizeCorrections:
    """What the predictions' fit has shown."""

    passed_over: tuple[SizeSource, ...] = ()
    swapped: tuple[int, ...] = ()  # pages


def find_page_sizes(
    truth: Source, models: Sequence[Model], images: ImageSearch, options: InputOptions, corrections: SizeCorrections
) -> PageSizes:
    """All the models get the same pages, to be comparable."""
    size, is_swapped = np.full_like(truth.pages.size, np.nan), np.zeros(len(truth.pages), bool)
    reach, option = _Reach(truth), stated.page_size(options)
    checks, sources, set_aside = [], [], []
    for source, origin, offered in _offers(truth, models, images, option, size):
        # Tools write 0 for a size that they do not know.
        is_offered = (offered > 0).all(axis=0) & np.isnan(size[0])
        if not (count := int(is_offered.sum())):
            continue
        offered = np.where(is_offered, offered, np.nan)
        is_users_word = source == "option"
        if option is not None and option.kind == "factor" and source != "predictions":
            offered, is_users_word = option.sides(offered), True
        swaps = np.zeros_like(is_offered) if is_users_word else reach.swapped_pages(offered)
        offered[:, swaps] = offered[::-1, swaps]
        if source in corrections.passed_over:
            set_aside.append(_set_aside(origin, count, "the two sides fit far better without it"))
        elif not is_users_word and reach.refutes(offered, is_own=source == "truth"):
            set_aside.append(_set_aside(origin, count, "over a quarter of the truth's boxes lie outside it"))
        else:
            size[:, is_offered], is_swapped[is_offered] = offered[:, is_offered], swaps[is_offered]
            sources += [source, "option"] if is_users_word else [source]
            if source != "truth":
                text = f"The truth gives no usable size for {counted(count, 'page')}; used {origin}."
                checks.append(Check(f"size_from_{source}", count, text))
        if not np.isnan(size).any():
            break
    swapped = list(corrections.swapped)
    size[:, swapped], is_swapped[swapped] = size[::-1, swapped], ~is_swapped[swapped]
    if count := int(is_swapped.sum()):
        text = f"The width and height of {counted(count, 'page')} were swapped, as the boxes show, and were put right."
        checks.append(Check("swapped_page_sizes", count, text, prominent=True))
    unsized = np.isnan(size[0])
    if unsized.any():
        _refuse_unrelated_units(truth, models, unsized, images.names, set_aside)
        checks.append(_fill_in(truth, models, size, unsized))
    # Fractions of a page give the right Excess at any size.
    return PageSizes(size, ~unsized | truth.boxes.normalised, (*set_aside, *checks), tuple(sources))


def _offers(
    truth: Source, models: Sequence[Model], images: ImageSearch, option: Frame | None, so_far: Floats
) -> Iterator[tuple[SizeSource, str, Floats]]:
    """(the source, its words, its sizes). Only the images of pages that `so_far` still lacks are opened."""
    yield "truth", f"the size in {truth.name}", truth.pages.size
    yield "images", "the size of the image", _image_sizes(images, np.isnan(so_far[0]))
    if option is not None and option.kind == "size":
        yield "option", "--page-size", option.sides(truth.pages.size)
    for model in models:
        offered = model.stated_sizes(len(truth.pages))
        yield (
            "predictions",
            f"the size in {model.source.name}",
            offered[::-1] if model.reading.rotation % 180 else offered,
        )


def _set_aside(origin: str, pages: int, reason: str) -> Check:
    return Check("size_set_aside", pages, f"Set aside {origin} for {counted(pages, 'page')}, since {reason}.", True)


class _Reach:
    """What the far edges of the truth's boxes say of its pages' sizes. Fractions of a page say nothing."""

    def __init__(self, truth: Source) -> None:
        boxes = truth.boxes
        self.page = boxes.page[:0] if boxes.normalised else boxes.page
        corners = to_corners(boxes.coordinates, boxes.box_format)[:, : len(self.page)]
        self.starts, self.edges = corners[:2], corners[2:]

    def overruns(self, size: Floats) -> Bools:
        """For each box."""
        width, height = size * OVERRUN
        overruns: Bools = (self.edges[0] > width[self.page]) | (self.edges[1] > height[self.page])
        return overruns

    def refutes(self, size: Floats, *, is_own: bool) -> bool:
        """Some truth is drawn well over its edges, so its own size falls only to boxes that miss the page."""
        count = np.count_nonzero(self.overruns(size))
        if count < _FEWEST_OVERRUNNING or count <= _MOST_OVERRUNNING * np.isfinite(size[0, self.page]).sum():
            return False
        return not is_own or bool((self.starts > size[:, self.page]).any(axis=0).sum() >= _FEWEST_OVERRUNNING)

    def swapped_pages(self, size: Floats) -> Bools:
        """Sizes that some page's boxes fit only the other way round, and no page's only this way.

        A photograph's header states its size before its EXIF rotation, and labelling tools copy that.
        """
        too_small = np.bincount(self.page[self.overruns(size)], minlength=size.shape[1]) > 0
        if not too_small.any():
            return too_small
        too_small_swapped = np.bincount(self.page[self.overruns(size[::-1])], minlength=size.shape[1]) > 0
        only_swapped = too_small & ~too_small_swapped
        if 2 * only_swapped.sum() <= too_small.sum():
            return np.zeros_like(too_small)  # the boxes run over for some other reason
        key = size[0] + 1j * size[1]  # one number for each size
        is_unanimous = np.isin(key, key[only_swapped]) & ~np.isin(key, key[too_small_swapped])
        return only_swapped | is_unanimous


def _image_sizes(images: ImageSearch, wanted: Bools) -> Floats:
    size = np.full((2, len(wanted)), np.nan)
    for page, image in enumerate(images.find()):
        if image is not None and wanted[page]:
            from layout_report.reporting.images.prepare import image_size

            size[:, page] = image_size(image) or np.nan
    return size


def _refuse_unrelated_units(
    truth: Source, models: Sequence[Model], unsized: Bools, names: Sequence[str], set_aside: list[Check]
) -> None:
    """Without a page's size, boxes can be compared only if both sides count in pixels, or both in fractions."""
    for model in models:
        is_comparable = model.reading.is_relative if truth.boxes.normalised else not model.reading.needs_page_size
        if is_comparable:
            continue
        if len(pages := np.intersect1d(model.join.truth_page[model.source.boxes.page], np.flatnonzero(unsized))):
            advice = "Pass --images, or --page-size WxH."
            if set_aside:
                advice = (
                    f"{set_aside[0].text} Pass the size that they were drawn on: --page-size WxH, or a percentage "
                    "of that size, such as --page-size 200%."
                )
            raise InputError(
                f"{truth.name} gives no usable size for {first_few([names[page] for page in pages])}, so the boxes "
                f"of {model.source.name} cannot be placed. {advice}"
            )


def _fill_in(truth: Source, models: Sequence[Model], size: Floats, unsized: Bools) -> Check:
    count = int(unsized.sum())
    if truth.boxes.normalised:
        width, height = (_ASSUMED_SIDE,) * 2 if unsized.all() else np.ceil(np.nanmedian(size, axis=1))
        size[:, unsized] = [[width], [height]]
        kind = "size_assumed"
        outcome = f"so {width:g} × {height:g} was assumed. That affects pixel counts and COCO's size bands"
    else:
        size[:, unsized] = _enclosing_sizes(truth, models)[:, unsized]
        kind, outcome = (
            "size_unknown",
            "which end where their boxes do. That affects Excess and the Background's pixels",
        )
    text = f"Nothing gives a size for {counted(count, 'page')}, {outcome}; pass --images or --page-size."
    return Check(kind, count, text, prominent=2 * count > len(unsized))


def _enclosing_sizes(truth: Source, models: Sequence[Model]) -> Floats:
    extent = np.ones((2, len(truth.pages) + 1))  # the last column takes the boxes of unknown pages
    sides = [(truth.boxes.page, to_corners(truth.boxes.coordinates, truth.boxes.box_format))]
    for model in models:
        # On pages without a size a reading cannot depend on it, so any will do.
        placement = Placement(model.reading, extent.copy(), np.full_like(extent, np.nan))
        page = model.join.truth_page[model.source.boxes.page]
        sides.append((page, placement.corners(model.source.boxes.coordinates, page)))
    for page, corners in sides:
        for axis in range(2):
            np.maximum.at(extent[axis], page, corners[2 + axis])
    return np.minimum(np.ceil(extent[:, :-1]), LONGEST_PAGE_SIDE)
