"""A generated benchmark as a validation loop would hand it over: lists of dicts of arrays, 16 pages at a time."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from harness import sides

Record = dict[str, Any]
Batch = tuple[list[Record], list[Record]]  # predictions and targets
BATCH_SIZE = 16


def by_image(boxes: list[Record]) -> dict[int, list[Record]]:
    groups = defaultdict(list)
    for box in boxes:
        groups[box["image_id"]].append(box)
    return groups


def training_batches(folder: Path) -> tuple[dict[int, str], list[Batch]]:
    """With the class names by id."""
    truth, results = (msgspec.json.decode(path.read_bytes()) for path in sides(folder))
    regions, boxes = by_image(truth["annotations"]), by_image(results)
    predictions, targets = [], []
    for image in truth["images"]:
        scores = np.array([box["score"] for box in boxes[image["id"]]], np.float32)
        predictions.append(_arrays(boxes[image["id"]]) | {"scores": scores})
        targets.append(_arrays(regions[image["id"]]) | {"image_id": image["id"]})
    starts = range(0, len(targets), BATCH_SIZE)
    batches = [(predictions[first : first + BATCH_SIZE], targets[first : first + BATCH_SIZE]) for first in starts]
    return {category["id"]: category["name"] for category in truth["categories"]}, batches


def _arrays(boxes: list[Record]) -> Record:
    corners = np.array([box["bbox"] for box in boxes], np.float32).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    return {"boxes": corners, "labels": np.array([box["category_id"] for box in boxes], np.int64)}
