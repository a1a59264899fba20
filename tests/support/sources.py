"""A `Source` as plain values that tests can compare."""

from pathlib import PurePath

import numpy as np


def boxes_of(source, size=None, digits=3):
    """Each box as (page name without an image's extension, class, left, top, right, bottom), in pixels."""
    boxes = source.boxes
    first, second = boxes.coordinates[:2], boxes.coordinates[2:]
    corners = {
        "xyxy": [first, second],
        "xywh": [first, first + second],
        "cxcywh": [first - second / 2, first + second / 2],
    }[boxes.box_format]
    if boxes.normalised:
        scale = source.pages.size[:, boxes.page] if size is None else np.reshape(size, (2, -1))
        corners = [corner * scale for corner in corners]
    pages = [
        PurePath(name).stem if str(name).endswith((".png", ".jpg")) else name
        for name in source.pages.names or source.pages.ids or ()
    ]
    classes = source.classes.names or source.classes.ids
    rows = zip(boxes.page, boxes.label, np.concatenate(corners).T.round(digits).tolist(), strict=True)
    return [(pages[page], classes[label], *edges) for page, label, edges in rows]


def counts(source):
    """What the reader left out or assumed, by kind."""
    return {check.kind: check.count for check in source.checks}


def outline_area(source, box):
    outlines = source.boxes.outlines
    total = 0.0
    for ring in np.flatnonzero(outlines.box == box):
        x, y = outlines.points[:, outlines.start[ring] :][:, : outlines.length[ring]]
        total += abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    return total


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
