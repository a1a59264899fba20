"""Pages as SVG paths: the COTe states, and the outlines of the truth and of the kept predictions."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, is_run_start, sum_by
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Boxes
from layout_report.metrics.overlay import State

_RECTANGLE = "M%d %dH%dV%dH%dz"
_FAR_OFF = 10**7  # units; browsers draw nothing of a path that goes much further


@dataclass(frozen=True)
class Drawing:
    """Lengths are whole units. A unit is a pixel over a power of ten, so that the long side has at least 10,000."""

    width: int
    height: int
    units_a_pixel: float
    states: list[str]  # a path for each `State`
    state_areas: list[float]  # in square pixels
    truth: list[str]  # a path for each box
    predictions: list[str]


def drawings(evaluation: Evaluation, pages: Ints) -> list[Drawing]:
    """Ask for a few hundred pages at a time: one call costs little more than one page does."""
    size = evaluation.dataset.pages.size[:, pages]
    scale = 10 ** (4 - np.floor(np.log10(size.max(axis=0))))
    width, height = _in_units(size, scale).clip(1).tolist()
    part = evaluation.on_pages(pages)
    overlay = part.overlay()
    layer, layers = overlay.page * len(State) + overlay.source, len(pages) * len(State)
    numbers = _rectangle_numbers(_in_units(overlay.corners, scale[overlay.page])).ravel().tolist()
    states = [_RECTANGLE * (end - first) % tuple(numbers[5 * first : 5 * end]) for first, end in spans(layer, layers)]
    areas = sum_by(layer, overlay.area, layers).reshape(-1, len(State)).tolist()
    truth, kept = (
        _outlines(side, scale) for side in (part.dataset.truth, part.dataset.predictions.take(part.kept_rows))
    )
    return [
        Drawing(width[at], height[at], unit, states[at * len(State) : (at + 1) * len(State)], areas[at], *sides)
        for at, (unit, *sides) in enumerate(zip(scale.tolist(), truth, kept, strict=True))
    ]


def spans(sorted_group: Ints, groups: int) -> list[tuple[int, int]]:
    """Each group's first row, and the row after its last."""
    return list(pairwise(np.searchsorted(sorted_group, np.arange(groups + 1)).tolist()))


def _in_units(pixels: Floats, scale: Floats) -> Ints:
    return np.rint(pixels * scale).clip(-_FAR_OFF, _FAR_OFF).astype(np.int64)


def _rectangle_numbers(corners: Ints) -> Ints:
    return corners[[0, 1, 2, 3, 0]].T


def _outlines(boxes: Boxes, scale: Floats) -> list[list[str]]:
    numbers = _rectangle_numbers(_in_units(boxes.corners, scale[boxes.page]))
    paths = ((_RECTANGLE + "\n") * len(boxes) % tuple(numbers.ravel().tolist())).splitlines()
    if len(rings := boxes.outlines):
        points = _in_units(rings.points, np.repeat(scale[boxes.page[rings.box]], rings.length)).T
        point_start = np.append(rings.start, len(points))
        for first, end in pairwise([*np.flatnonzero(is_run_start(rings.box)).tolist(), len(rings)]):
            paths[rings.box[first]] = _shape(points[point_start[first] : point_start[end]], rings.length[first:end])
    return [paths[first:end] for first, end in spans(boxes.page, len(scale))]


def _shape(points: Ints, ring_length: Ints) -> str:
    if len(ring_length) > 1 and (ring_length == 4).all():
        corners = points.reshape(-1, 4, 2)
        if (corners == np.roll(corners, 1, axis=1)).any(axis=2).all():
            return _boundary(points)
    return "".join(f"M{' '.join(['%d %d'] * length)}z" for length in ring_length.tolist()) % tuple(points.ravel())


def _boundary(corners: Ints) -> str:
    """The edge of a mask that is held as touching rectangles. Along each line, corners pair up into edges."""
    x, y = corners.T
    edges = np.concatenate([corners[np.lexsort(keys)].reshape(-1, 4) for keys in ((x, y), (y, x))])
    edges = edges[(edges[:, :2] != edges[:, 2:]).any(axis=1)]
    return "M%d %d %d %d" * len(edges) % tuple(edges.ravel().tolist())
