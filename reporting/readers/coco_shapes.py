"""Where a COCO record's shape is not just its `bbox`: masks, rotated boxes, and outlines."""

import math
from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, sum_by
from layout_report.metrics.model import Outlines
from layout_report.metrics.polygons import next_point, upright_rings
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.coco_columns import Columns
from layout_report.reporting.readers.coco_outlines import Segmentations
from layout_report.reporting.readers.coco_records import Geometry, decode_coco
from layout_report.reporting.readers.json_files import JsonFile
from layout_report.reporting.readers.shapes import corners_and_outlines, joined, rectangle, rotated
from layout_report.reporting.readers.source import Locate, SourceBoxes
from layout_report.reporting.readers.values import to_floats

Rings = dict[int, list[float]]  # by box


def with_shapes(boxes: SourceBoxes, file: JsonFile, columns: Columns, polygons: bool | None) -> SourceBoxes:
    """A segmentation is an outline only if `polygons` is True."""
    rings = _turned_boxes(columns.rare.get("attributes.rotation"), boxes.coordinates)
    masks = Outlines()
    if polygons or np.isnan(boxes.coordinates[0]).any():
        without_bbox = np.flatnonzero(np.isnan(boxes.coordinates).all(axis=0))
        if not (found := columns.segmentations):
            shaped, found = decode_coco(file.whole().content, file.name, Geometry).annotations or [], Segmentations()
            found.add((box, shaped[box]) for box in without_bbox.tolist())
        rotated_rows = (box for box in without_bbox.tolist() if box in found.rotated)
        rings |= {box: ring for box in rotated_rows if (ring := _corners(found.rotated[box], box, boxes.locate))}
        masks = found.outlines(len(boxes), boxes.locate)
        if rings:
            unturned = np.setdiff1d(np.arange(len(boxes)), list(rings))
            masks = masks.take(unturned)
            masks = replace(masks, box=unturned[masks.box])
        if len(without_bbox) and len(masked := without_bbox[np.isin(without_bbox, masks.box)]):
            # pycocotools goes by the first record: if that has no bbox, all have their masks' areas.
            boxes = _with_boxes_of_masks(boxes, masks, masked, sizes_all=masked[0] == 0)
    outlines = masks if polygons else Outlines()
    if rings:
        box, length = np.array(list(rings)), np.array([len(ring) // 2 for ring in rings.values()])
        with np.errstate(invalid="ignore", over="ignore"):
            points = np.concatenate(list(rings.values())).reshape(-1, 2).T.round(9)
            corners, turned = corners_and_outlines(box, length, points)
            boxes.coordinates[:, box] = np.concatenate([corners[:2], corners[2:] - corners[:2]])
        if polygons is not False:
            outlines = joined([outlines, turned])
    return replace(boxes, outlines=outlines)


def _turned_boxes(rotations: list[object], coordinates: Floats) -> Rings:
    """CVAT writes a rotated box as it was before the turn, with the clockwise degrees under `attributes`."""
    rings = {}
    for box, degrees in enumerate(rotations):
        if degrees and isinstance(degrees, int | float) and not math.isnan(coordinates[0, box]):
            x, y, width, height = coordinates[:, box].tolist()
            rings[box] = _turned(x + width / 2, y + height / 2, width, height, degrees)
    return rings


def _corners(record: Geometry, box: int, locate: Locate) -> list[float] | None:
    """Ultralytics writes a rotated box as `poly`, and as `rbox`: its centre, its size and a turn in radians."""
    if stated := record.poly or record.rbox:
        parts = stated if isinstance(stated, list) else [stated]
        written = [number for part in parts for number in (part if isinstance(part, list) else [part])]
        numbers: list[float] = to_floats(written, lambda _: locate(box), "a coordinate").tolist()
        if record.poly and len(numbers) >= 6 and len(numbers) % 2 == 0:
            return numbers
        if not record.poly and len(numbers) == 5:
            x, y, width, height, radians = numbers
            return _turned(x, y, width, height, math.degrees(radians))
        raise InputError(f"{locate(box)}: a poly is three or more points, and an rbox is five numbers. Mend it.")
    return None


def _turned(x: float, y: float, width: float, height: float, degrees: float) -> list[float]:
    return rotated(rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2), degrees, x, y)


def _with_boxes_of_masks(boxes: SourceBoxes, masks: Outlines, rows: Ints, *, sizes_all: bool) -> SourceBoxes:
    """As in pycocotools, such a box has its mask's area, and an empty mask is a box of zeros."""
    coordinates, fill = boxes.coordinates, np.ones(len(boxes))
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        enclosing, area = _boxes_and_areas(masks, len(boxes))
        coordinates[:, rows] = enclosing[:, rows]
        share = area / (coordinates[2] * coordinates[3])
    share[rows] = share[rows].clip(max=1)
    sized = np.flatnonzero(~np.isnan(enclosing[0])) if sizes_all else rows
    fill[sized] = np.where(np.isfinite(share[sized]), share[sized], 1)
    return replace(boxes, mask_fill=fill)


def _boxes_and_areas(outlines: Outlines, boxes: int) -> tuple[Floats, Floats]:
    """(4, boxes) of x, y, width and height, NaN for a box with no outline; and areas, by the shoelace formula."""
    box, corners, others = upright_rings(outlines)
    (x, y), following, start = others.points, next_point(others), others.start
    twice = np.add.reduceat(x * y[following] - y * x[following], start)
    area = np.append((corners[2] - corners[0]) * (corners[3] - corners[1]), np.abs(twice) / 2)
    box = np.append(box, others.box)
    low, high = np.full((2, 2, boxes), np.nan)
    for axis, along in enumerate(others.points):
        np.fmin.at(low[axis], box, np.append(corners[axis], np.fmin.reduceat(along, start)))
        np.fmax.at(high[axis], box, np.append(corners[2 + axis], np.fmax.reduceat(along, start)))
    return np.concatenate([low, high - low]), sum_by(box, area, boxes)
