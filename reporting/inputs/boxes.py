"""Builds one side's `Boxes` from what its reader found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, number_distinct, row_numbers, stable_order
from layout_report.metrics.model import Boxes, Outlines
from layout_report.reporting.inputs.class_map import fold
from layout_report.reporting.inputs.coordinates import Placement
from layout_report.reporting.inputs.page_names import rank_ids
from layout_report.reporting.readers.source import Id, SourceBoxes
from layout_report.reporting.readers.values import number_in_order

_NO_POSE = ("", "unspecified")


def on_truth_pages(boxes: SourceBoxes, truth_page: Ints) -> SourceBoxes:
    """The boxes whose pages the truth has, with the truth's page numbers, in the order of those pages."""
    page = boxes.page if np.array_equal(truth_page, np.arange(len(truth_page))) else truth_page[boxes.page]
    boxes = replace(boxes, page=page)
    if page.min(initial=0) >= 0 and (page[1:] >= page[:-1]).all():
        return boxes
    return boxes.take(stable_order(page + 1)[np.count_nonzero(page < 0) :])


def pose_names(*sides: SourceBoxes) -> tuple[str, ...]:
    """In the truth's spelling, where it has one."""
    spelling: dict[str, str] = {}
    for side in sides:
        for pose in dict.fromkeys(side.pose or ()):
            if pose and fold(pose.strip()) not in _NO_POSE:
                spelling.setdefault(fold(pose), pose.strip())
    return tuple(spelling[key] for key in sorted(spelling))


def build_boxes(
    boxes: SourceBoxes, placement: Placement, label: Ints, poses: Sequence[str], *, is_truth: bool, outlined: bool
) -> Boxes:
    """`boxes` come from `on_truth_pages`. `label` gives each of their classes its place, or -1 to drop it."""
    if (label < 0).any():
        boxes = boxes.take(np.flatnonzero(label[boxes.label] >= 0))
    count = len(boxes)
    corners, area = placement.boxes(boxes.coordinates, boxes.page)

    def truth_flag(column: Bools | None) -> Bools:
        return column if is_truth and column is not None else np.zeros(count, bool)

    stated_area = boxes.stated_area if is_truth else None
    shape_area = area if boxes.mask_fill is None else np.round(area * boxes.mask_fill, 6)
    if stated_area is not None and np.isnan(stated_area).any():
        stated_area = np.where(np.isnan(stated_area), shape_area, stated_area)
    elif stated_area is not None and np.array_equal(stated_area, area):
        stated_area = area
    is_scored = not is_truth and has_scores(boxes)
    return Boxes(
        page=boxes.page,
        label=boxes.label if np.array_equal(label, np.arange(len(label))) else label[boxes.label],
        corners=corners,
        area=area,
        stated_area=shape_area if stated_area is None else stated_area,
        score=boxes.score if boxes.score is not None and is_scored else np.broadcast_to(1.0, count),
        position=row_numbers(count) if boxes.position is None else boxes.position,
        crowd=truth_flag(boxes.crowd),
        difficult=truth_flag(boxes.difficult),
        unit=_units(boxes.unit, boxes.page) if is_truth and boxes.unit else row_numbers(count),
        pose=_poses(boxes.pose, poses) if boxes.pose else np.broadcast_to(-1, count),
        outlines=placement.outlines(boxes.outlines, boxes.page) if outlined else Outlines(),
        order=boxes.order,
        ids=boxes.ids if boxes.ids is None or isinstance(boxes.ids, np.ndarray) else np.array(boxes.ids, object),
    )


def has_scores(boxes: SourceBoxes) -> bool:
    """Either every box has a score or none has, since a mixture is refused."""
    return boxes.score is not None and not np.isnan(boxes.score[:1]).any()


def _units(ids: Sequence[Id | None], page: Ints) -> Ints:
    """A box without an id is a unit of its own, after those with one."""
    number, distinct = number_in_order(ids)
    # A table may hold 2 and 10 as text.
    plain = [int(unit) if isinstance(unit, str) and unit.isdecimal() and len(unit) < 20 else unit for unit in distinct]
    same, plain = number_in_order(plain)
    rank = rank_ids(["" if unit is None else unit for unit in plain])[same][number]
    is_alone = np.array([unit in (None, "") for unit in distinct], bool)[number]
    rank = np.where(is_alone, len(plain) + np.arange(len(page)), rank)
    return number_distinct(page * (len(plain) + len(page)) + rank)[0]


def _poses(stated: Sequence[str | None], poses: Sequence[str]) -> Ints:
    place = {fold(pose): row for row, pose in enumerate(poses)}
    number, distinct = number_in_order(stated)
    return np.array([place.get(fold(pose or ""), -1) for pose in distinct], np.int64)[number]
