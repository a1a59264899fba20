"""Slow and obvious versions of the metrics, to test the fast ones against."""

import contextlib
import copy
import io
import math
from collections import Counter

import numpy as np


def pycocotools_evaluation(truth, predictions, cap=100, ious=None):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        labelled = COCO()
        labelled.dataset = copy.deepcopy(truth) | {"info": {}}
        labelled.createIndex()
        evaluation = COCOeval(labelled, labelled.loadRes(copy.deepcopy(predictions)), "bbox")
        evaluation.params.maxDets = [1, 10, cap]
        if ious:
            evaluation.params.iouThrs = np.array(ious)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation


def pycocotools_ap(evaluation):
    """(thresholds, classes), with NaN for a class without truth."""
    ap = evaluation.eval["precision"][:, :, :, 0, -1].mean(axis=1)
    return np.where(ap < 0, np.nan, ap)


def on_page(boxes, image, min_score=0.25):
    return [box for box in boxes if box["image_id"] == image["id"] and box.get("score", 1) >= min_score]


def mask_of(box, image, zoom=1):
    """The pixels that a box touches, or those whose centres its polygons hold."""
    mask = np.zeros((image["height"] * zoom, image["width"] * zoom), bool)
    if "segmentation" not in box:
        x, y, width, height = (value * zoom for value in box["bbox"])
        rows, columns = (slice(max(math.floor(a), 0), max(math.ceil(a + b), 0)) for a, b in ((y, height), (x, width)))
        mask[rows, columns] = True
        return mask
    y, x = np.indices(mask.shape) + 0.5
    for ring in box["segmentation"]:
        points, inside = list(zip(ring[::2], ring[1::2], strict=True)), np.zeros_like(mask)
        for (x0, y0), (x1, y1) in zip(points, points[1:] + points[:1], strict=True):
            if y0 != y1:
                inside ^= ((y0 <= y) != (y1 <= y)) & (x >= x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        mask |= inside
    return mask


def raster_confusion(image, truth, predictions, class_ids):
    sets = []
    for boxes in (truth, predictions):
        bits = np.zeros((image["height"], image["width"]), object)
        for box in boxes:
            bits[mask_of(box, image)] |= 2 << class_ids.index(box["category_id"])
        sets.append(bits.ravel().tolist())
    matrix = np.zeros((len(class_ids) + 1,) * 2)
    for pair, pixels in Counter(zip(*sets, strict=True)).items():
        actual, predicted = ({c for c in range(len(matrix)) if bits >> c & 1} or {0} for bits in pair)
        missed, extra = actual - predicted, predicted - actual
        for shared in actual & predicted:
            matrix[shared, shared] += pixels * (len(actual) / len(predicted) if extra and not missed else 1)
        if missed and extra:
            rows, columns, part = missed, extra, 1 / len(extra)
        else:
            rows, columns, part = (
                (missed, predicted, 1 / len(predicted)) if missed else (actual, extra, 1 / len(predicted))
            )
        for row in rows:
            for column in columns:
                matrix[row, column] += pixels * part
    return matrix


class RasterCote:
    """One page's COTe from masks. It is exact where coordinates are multiples of 1 / zoom."""

    def __init__(self, image, truth, predictions, zoom=1):
        self.unit = np.zeros((image["height"] * zoom, image["width"] * zoom), int)
        self.truth_class = np.full(self.unit.shape, -1)
        for number, box in reversed(list(enumerate(truth, start=1))):
            mask = mask_of(box, image, zoom)
            self.unit[mask], self.truth_class[mask] = box.get("ssu_id", number), box["category_id"]
        self.on_unit = self.unit > 0
        self.masks = [mask_of(box, image, zoom) for box in predictions]
        self.count = sum(self.masks, np.zeros_like(self.unit))
        owners = [np.bincount(self.unit[mask & self.on_unit], minlength=1).argmax() for mask in self.masks]
        self.trespasses = [
            mask & self.on_unit & (self.unit != owner) for mask, owner in zip(self.masks, owners, strict=True)
        ]

    def figures(self):
        area, background = self.on_unit.sum() or math.nan, (~self.on_unit).sum() or math.nan
        coverage = (self.count[self.on_unit] > 0).sum() / area
        overlap = (self.count[self.on_unit] - 1).clip(0).sum() / area
        trespass = sum(mask.sum() for mask in self.trespasses) / area
        excess = (self.count[~self.on_unit] > 0).sum() / background
        parts = {"coverage": coverage, "overlap": overlap, "trespass": trespass, "excess": excess}
        return {"cote": coverage - overlap - trespass, **parts}

    def states(self):
        """Numbered as the product's `State`, and -1 for untouched background."""
        trespassed = sum(self.trespasses, np.zeros_like(self.unit)) > 0
        on_unit = np.where(self.count == 0, 5, (self.count > 1) + 2 * trespassed)
        return np.where(self.on_unit, on_unit, np.where(self.count > 0, 4, -1))


def plain_voc_ap(truth, predictions, label, threshold, eleven_points):
    """One class's AP by the devkit's loop. A crowd stands for a difficult box."""

    def iou(one, other):
        (x, y, w, h), (a, b, c, d) = one["bbox"], other["bbox"]
        shared = max(min(x + w, a + c) - max(x, a) + 1, 0) * max(min(y + h, b + d) - max(y, b) + 1, 0)
        return shared / ((w + 1) * (h + 1) + (c + 1) * (d + 1) - shared)

    regions = [box for box in truth["annotations"] if box["category_id"] == label]
    wanted = sum(not box["iscrowd"] for box in regions)
    if not wanted:
        return math.nan
    taken, outcomes = set(), []
    for box in sorted(predictions, key=lambda box: (-box["score"], box["image_id"])):
        if box["category_id"] != label:
            continue
        here = [region for region in regions if region["image_id"] == box["image_id"]]
        best = max(here, key=lambda region: iou(box, region), default=None)
        if best is None or iou(box, best) < threshold:
            outcomes.append(False)
        elif not best["iscrowd"]:
            outcomes.append(best["id"] not in taken)
            taken.add(best["id"])
    hits = np.cumsum(outcomes)
    recall, precision = hits / wanted, hits / np.arange(1, len(hits) + 1)
    levels = np.linspace(0, 1, 11) if eleven_points else np.arange(1, wanted + 1) / wanted
    return np.mean([precision[recall >= level].max(initial=0) for level in levels])
