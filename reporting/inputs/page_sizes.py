"""Gives every page of the truth a size, from the best source there is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.images.search import ImageSearch
from layout_report.inputs import stated
from layout_report.inputs.coordinates import Reading, to_corners
from layout_report.inputs.limits import LONGEST_PAGE_SIDE
from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.options import InputOptions
from layout_report.readers.files import first_few
from layout_report.readers.source import Source
from layout_report.wording import counted

_ASSUMED_SIDE = 1000.0


@dataclass(frozen=True)
class PageSizes:
    size: Floats  # (2, pages)
    sized: Bools
    checks: tuple[Check, ...] = ()
    used_option: bool = False  # did --page-size give any?


def is_stated(size: Floats) -> Bools:
    """Tools write 0 for a size that they do not know."""
    stated: Bools = (size[0] > 0) & (size[1] > 0)
    return stated


def find_page_sizes(
    truth: Source, models: Sequence[tuple[Source, Ints]], images: ImageSearch, options: InputOptions
) -> PageSizes:
    """`models` are the predictions with their pages' places in the truth. All get the same pages, to be comparable."""
    size = np.where(is_stated(truth.pages.size), truth.pages.size, np.nan)
    checks = []

    def fill(offered: Floats, kind: str, origin: str) -> bool:
        pages = np.isnan(size[0]) & is_stated(offered)
        size[:, pages] = offered[:, pages]
        if count := int(pages.sum()):
            checks.append(Check(kind, count, f"The truth gives no size for {counted(count, 'page')}; used {origin}."))
        return bool(count)

    if not np.isnan(size[0]).any():
        return PageSizes(size, is_stated(size))
    fill(_image_sizes(images, np.isnan(size[0])), "size_from_images", "the size of the image")
    option = stated.page_size(options)
    used_option = option is not None and fill(
        np.repeat(np.array(option)[:, None], size.shape[1], axis=1), "size_from_option", "--page-size"
    )
    for model, truth_page in models:
        offered = np.full_like(size, np.nan)
        offered[:, truth_page[truth_page >= 0]] = model.pages.size[:, truth_page >= 0]
        fill(offered, "size_from_predictions", f"the size in {model.name}")
    sized = is_stated(size)
    if not sized.all():
        _refuse_unrelated_units(truth, models, ~sized, images.names, options)
        stand_in = _typical_size if truth.boxes.normalised else _enclosing_size
        size[:, ~sized], check = stand_in(truth, models, size, options)
        checks.append(check)
    # Fractions of a page give the right Excess at any size.
    return PageSizes(size, sized | truth.boxes.normalised, tuple(checks), used_option)


def _image_sizes(images: ImageSearch, wanted: Bools) -> Floats:
    size = np.full((2, len(wanted)), np.nan)
    for page, image in enumerate(images.find()):
        if image is not None and wanted[page]:
            from layout_report.images.prepare import image_size

            size[:, page] = image_size(image) or np.nan
    return size


def _refuse_unrelated_units(
    truth: Source, models: Sequence[tuple[Source, Ints]], unsized: Bools, names: Sequence[str], options: InputOptions
) -> None:
    """Without a page's size, boxes can be compared only if both sides count in pixels, or both in fractions."""
    frame = stated.prediction_frame(options)
    for model, truth_page in models:
        is_relative = model.boxes.normalised if frame is None else not frame.is_factor
        is_flipped_in_pixels = not is_relative and options.origin == "bottom-left"
        if is_relative == truth.boxes.normalised and not is_flipped_in_pixels:
            continue
        with_boxes = truth_page[np.unique(model.boxes.page)]
        if len(pages := np.intersect1d(with_boxes, np.flatnonzero(unsized))):
            raise InputError(
                f"{truth.name} gives no size for {first_few([names[page] for page in pages])}, so the boxes of "
                f"{model.name} cannot be placed. Pass --images, or --page-size WxH."
            )


def _typical_size(
    truth: Source, models: Sequence[tuple[Source, Ints]], size: Floats, options: InputOptions
) -> tuple[Floats, Check]:
    known = size[:, is_stated(size)]
    width, height = np.ceil(np.median(known, axis=1)) if known.size else (_ASSUMED_SIDE, _ASSUMED_SIDE)
    count = size.shape[1] - known.shape[1]
    text = (
        f"Nothing gives a size for {counted(count, 'page')}, so {width:g} × {height:g} was assumed. That affects pixel "
        "counts and COCO's size bands; pass --images or --page-size."
    )
    return np.array([[width], [height]]), Check("size_assumed", count, text, prominent=2 * count > size.shape[1])


def _enclosing_size(
    truth: Source, models: Sequence[tuple[Source, Ints]], size: Floats, options: InputOptions
) -> tuple[Floats, Check]:
    extent = np.ones((2, size.shape[1] + 1))  # the last column takes the boxes of unknown pages
    sides = [(truth.boxes.page, to_corners(truth.boxes.coordinates, truth.boxes.box_format))]
    for model, truth_page in models:
        reading = Reading.stated(model, options)
        corners = to_corners(model.boxes.coordinates, reading.box_format)
        factor = reading.frame.width if reading.frame and reading.frame.is_factor else 1
        sides.append((truth_page[model.boxes.page], corners / factor))
    for page, corners in sides:
        for axis in range(2):
            np.maximum.at(extent[axis], page, corners[2 + axis])
    unsized = ~is_stated(size)
    count = int(unsized.sum())
    text = (
        f"Nothing gives a size for {counted(count, 'page')}, which end where their boxes do. That affects Excess and "
        "the Background's pixels; pass --images or --page-size."
    )
    enclosing = np.minimum(np.ceil(extent[:, :-1][:, unsized]), LONGEST_PAGE_SIDE)
    return enclosing, Check("size_unknown", count, text, prominent=2 * count > size.shape[1])
