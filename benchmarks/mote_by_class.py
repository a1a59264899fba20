"""Prints mote_error's class matrices for TRUTH and PREDICTIONS, whose boxes are whole pixels. Run by parity.py."""

import json
import sys
import time
from functools import reduce
from pathlib import Path

import numpy as np
from mote_error.class_metrics import class_confusion_counts, finalize_class_counts, sum_class_counts
from mote_error.types import MaskInstance

truth, predictions = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
classes = [category["id"] for category in truth["categories"]]


def mask(box: dict, image: dict) -> np.ndarray:
    x, y, width, height = box["bbox"]
    pixels = np.zeros((image["height"], image["width"]), bool)
    pixels[max(y, 0) : y + height, max(x, 0) : x + width] = True
    return pixels


def page_counts(image: dict) -> object:
    regions = dict(enumerate((box for box in truth["annotations"] if box["image_id"] == image["id"]), start=1))
    units = np.zeros((image["height"], image["width"]), int)
    for unit, box in reversed(regions.items()):
        units[mask(box, image)] = unit
    kept = [box for box in predictions if box["image_id"] == image["id"] and box["score"] >= 0.25]
    masks = [MaskInstance(mask=mask(box, image), label=box["category_id"]) for box in kept]
    return class_confusion_counts(units, {unit: box["category_id"] for unit, box in regions.items()}, masks, classes)


start = time.perf_counter()
result = finalize_class_counts(reduce(sum_class_counts, map(page_counts, truth["images"])))
parts = ("coverage", "overlap", "trespass")
names = {part: f"{part}_matrix" for part in parts} | {f"{part}_share": f"{part}_share" for part in parts}
names |= {"missed_share": "missing_share", "missed_rate": "missing_rate"}
figures = {ours: getattr(result, theirs).tolist() for ours, theirs in names.items()}
print(json.dumps({"seconds": time.perf_counter() - start, **figures}))
