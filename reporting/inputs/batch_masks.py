"""Masks from a training loop, which come as a picture each, as the rectangles that make them up.

They are the rectangles that the same masks give as RLE, so that both count as the same truth.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Ints, ratio, sum_by
from layout_report.metrics.content.extents import area_of, extents_of
from layout_report.metrics.rectangles import Rectangles
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.batch_values import array_of
from layout_report.reporting.readers.rle import joined_across

_INSIDE = 0.5  # torchvision's Mask R-CNN gives each pixel a probability


@dataclass(frozen=True)
class PageMasks:
    size: tuple[int, int]  # width and height
    parts: Ints  # per mask: its number of rectangles, at least 1
    rectangles: NDArray[np.int32]  # (4, rectangles), mask after mask

    @classmethod
    def of(cls, page: Mapping[str, Any], where: str) -> Self:
        pictures = _pictures(page, where)
        each = [_runs(picture) for picture in pictures]
        mask = np.repeat(np.arange(len(each)), [own.shape[1] for own in each])
        mask, rectangles = joined_across(mask, *np.hstack([np.zeros((4, 0), np.int64), *each]))
        return cls((pictures.shape[2], pictures.shape[1]), np.bincount(mask), rectangles.astype(np.int32))

    def columns(self) -> dict[str, NDArray[Any]]:
        """The box around each mask, the share of that which the mask fills, and its `parts`."""
        mask, edges = np.repeat(np.arange(len(self.parts)), self.parts), self.rectangles.astype(np.float64)
        around = extents_of(Rectangles(mask, 0 * mask, edges), len(self.parts))
        fill = ratio(sum_by(mask, area_of(edges), len(self.parts)), area_of(around))
        return {"boxes": around.T, "mask_fill": np.nan_to_num(fill, nan=1), "parts": self.parts}


def page_size(
    predicted: PageMasks, truth: PageMasks, stated: tuple[float, ...] | None, at: int
) -> tuple[float, ...] | None:
    """Masks have the size of their page. Nothing is resized, since that could be done in several ways."""
    sides = {"the target's masks": truth, "the predicted masks": predicted}
    known: dict[str, tuple[float, ...]] = {name: side.size for name, side in sides.items() if len(side.parts)}
    known |= {"its 'size'": stated} if stated else {}
    if len(set(known.values())) > 1:
        listed = "; ".join(f"{name}, {width:g} × {height:g}" for name, (width, height) in known.items())
        raise InputError(
            f"Page {at} of the batch has several sizes, as width × height: {listed}. Give them all the same size."
        )
    return next(iter(known.values()), truth.size if all(truth.size) else None)


def _pictures(page: Mapping[str, Any], where: str) -> Bools:
    """(masks, height, width)"""
    pictures = array_of(page, "masks", where, _is_inside)
    if pictures.ndim == 4 and pictures.shape[1] == 1:
        return pictures[:, 0]
    if pictures.ndim != 3 and pictures.size:
        raise InputError(f"{where}: 'masks' has the shape {pictures.shape}. Give them as (masks, height, width).")
    return pictures if pictures.ndim == 3 else np.zeros((0, 0, 0), bool)


def _is_inside(given: Any) -> Bools:
    if hasattr(given, "detach"):  # compared on its own device, a tensor has a quarter of the bytes to fetch
        given = (given > _INSIDE if given.is_floating_point() else given).cpu()
    values = np.asarray(given)
    return values if values.dtype == bool else values > (0 if values.dtype.kind in "iu" else _INSIDE)


def _runs(picture: Bools) -> Ints:
    """(4, runs) from the left: a column's runs of pixels, as wide as it repeats. An empty mask has one of zeros."""
    if not len(rows := np.flatnonzero(picture.any(axis=1))):
        return np.zeros((4, 1), np.int64)
    strip = picture[rows[0] : rows[-1] + 1]
    lefts = np.flatnonzero(np.append(True, (strip[:, 1:] != strip[:, :-1]).any(axis=0)))
    turns = np.flatnonzero(np.diff(strip.T[lefts], prepend=False, append=False))
    band, row = np.divmod(turns, len(strip) + 1)
    edges = np.append(lefts, picture.shape[1])
    return np.array([edges[band[::2]], rows[0] + row[::2], edges[band[::2] + 1], rows[0] + row[1::2]])
