"""Does one job with a peer, and prints its time and figures as JSON. The time includes reading and no imports."""

import argparse
import os
import sys
from dataclasses import dataclass, replace
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import Mock

import msgspec
import numpy as np
from harness import Stopwatch, preload, sides
from training_batches import Batch, Record, by_image, training_batches

MIN_SCORE = 0.25  # layout-report's default

# docling's mAP needs PyTorch, and its package imports that module whichever part is used. Set on import, because the
# processes that docling starts may import this file afresh.
sys.modules["docling_metrics_layout.map.map_layout_evaluator"] = Mock()


@dataclass(frozen=True)
class Page:
    name: str
    width: int
    height: int
    truth: list[Record]
    predictions: list[Record]


def read_pages(folder: Path) -> tuple[dict[int, str], list[Page]]:
    """The class names by id, and the pages. docling and mote_error read no COCO, so they get our JSON library."""
    truth, predictions = (msgspec.json.decode(path.read_bytes()) for path in sides(folder))
    regions = by_image(truth["annotations"])
    confident = by_image([box for box in predictions if box["score"] >= MIN_SCORE])
    pages = [
        Page(image["file_name"], image["width"], image["height"], regions[image["id"]], confident[image["id"]])
        for image in truth["images"]
    ]
    return {category["id"]: category["name"] for category in truth["categories"]}, pages


def average_precision(
    data_module: str, evaluator_module: str, folder: Path, watch: Stopwatch, iou_type: str = "bbox"
) -> Record:
    """hotcoco and ultrafast-pycocotools have the classes of pycocotools."""
    coco, coco_eval = import_module(data_module).COCO, import_module(evaluator_module).COCOeval
    truth_file, results_file = map(str, sides(folder))
    with watch:
        truth = coco(truth_file)
        evaluator = coco_eval(truth, truth.loadRes(results_file), iou_type)
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summarize()
    precision = np.asarray(evaluator.eval["precision"])  # IoU, recall, class, size band, most boxes a page
    classes = truth.loadCats([int(number) for number in evaluator.params.catIds])
    return {
        "summary": [float(figure) for figure in evaluator.stats],
        "ap": {category["name"]: precision[:, :, at, 0, -1].mean() for at, category in enumerate(classes)},
    }


def as_coco(batch: Batch, first_id: int) -> tuple[list[Record], list[Record], np.ndarray]:
    """Images, annotations, and results as one array, which is the quickest form that the peers take."""

    def table(pages: list[Record], *columns: str) -> np.ndarray:
        corners = np.concatenate([page["boxes"] for page in pages], dtype=float)
        image = np.repeat([target["image_id"] for target in batch[1]], [len(page["boxes"]) for page in pages])
        more = [np.concatenate([page[key] for page in pages]) for key in columns]
        return np.column_stack([image, corners[:, :2], corners[:, 2:] - corners[:, :2], *more])

    annotations = [
        {"id": number, "image_id": int(row[0]), "bbox": row[1:5], "area": row[3] * row[4], "category_id": int(row[5])}
        for number, row in enumerate(table(batch[1], "labels").tolist(), first_id)
    ]
    return [{"id": target["image_id"]} for target in batch[1]], annotations, table(batch[0], "scores", "labels")


def summary_of(evaluator: Any) -> Record:
    evaluator.accumulate()
    evaluator.summarize()
    return {"map": float(evaluator.stats[0])}


def hotcoco_batches(folder: Path, watch: Stopwatch) -> Record:
    from hotcoco import StreamingEval

    classes, batches = training_batches(folder)
    with watch:
        stream, regions = StreamingEval([{"id": number, "name": name} for number, name in classes.items()]), 0
        for batch in batches:
            images, annotations, results = as_coco(batch, regions + 1)
            stream.update(images, annotations, results)
            regions += len(annotations)
        return summary_of(stream.finalize())


def ultrafast_batches(folder: Path, watch: Stopwatch) -> Record:
    """Its streaming class gives no AP, so the batches are gathered and scored at the end, as torchmetrics does."""
    from ultrafast_pycocotools import COCO, COCOeval

    classes, batches = training_batches(folder)
    with watch:
        predictions, targets = ([page for batch in batches for page in batch[side]] for side in (0, 1))
        images, annotations, results = as_coco((predictions, targets), 1)
        categories = [{"id": number, "name": name} for number, name in classes.items()]
        truth = COCO({"images": images, "annotations": annotations, "categories": categories})
        evaluator = COCOeval(truth, truth.loadRes(results), "bbox")
        evaluator.evaluate()
        return summary_of(evaluator)


def pixel_confusion(folder: Path, watch: Stopwatch) -> Record:
    """docling takes a class id for a row of its matrix, so the ids must count from 1, as the generator's do."""
    from docling_metrics_layout import BboxResolution, LayoutMetricSample
    from docling_metrics_layout.tore.tore_layout_evaluator import ToreLayoutEvaluator

    def resolution(box: Record) -> BboxResolution:
        left, top, width, height = box["bbox"]
        # docling slices an array with these, where a negative one would count from the far side.
        corners = [max(edge, 0) for edge in (left, top, left + width, top + height)]
        return BboxResolution(category_id=box["category_id"], bbox=corners)

    def sample(page: Page) -> LayoutMetricSample:
        return LayoutMetricSample(
            id=page.name,
            page_width=page.width,
            page_height=page.height,
            page_resolution_a=list(map(resolution, page.truth)),
            page_resolution_b=list(map(resolution, page.predictions)),
        )

    with watch:
        classes, pages = read_pages(folder)
        evaluation = ToreLayoutEvaluator(classes, concurrency=os.cpu_count()).evaluate_dataset(map(sample, pages))
    whole = evaluation.matrix_evaluation.detailed
    return {"classes": list(whole.class_names.values()), "matrix": whole.confusion_matrix.tolist()}


def page_cote(folder: Path, watch: Stopwatch) -> Record:
    """By mote_error's faster way, which takes boxes and draws no pixels. Each region is a unit of its own."""
    from mote_error import GTBoxes, mote

    def as_array(boxes: list[Record]) -> np.ndarray:
        return np.reshape([box["bbox"] for box in boxes], (len(boxes), 4))

    errors = {}
    with watch:
        for page in read_pages(folder)[1]:
            truth = GTBoxes(as_array(page.truth), 1 + np.arange(len(page.truth)), page.width, page.height)
            errors[page.name] = mote(truth, as_array(page.predictions))
    return {
        "pages": list(errors),
        "figures": {
            "cote": [1 - error.mote for error in errors.values()],
            "coverage": [1 - error.missing for error in errors.values()],
            "overlap": [error.overlap for error in errors.values()],
            "trespass": [error.trespass for error in errors.values()],
            "excess": [error.excess for error in errors.values()],
        },
    }


def rasters(page: Page) -> tuple[np.ndarray, list[Any]]:
    """mote_error's map of the truth's units, numbered from 1, and its mask for each prediction."""
    from mote_error.adapters import boxes_to_gt_ssu_map, boxes_to_pred_masks

    def named(box: Record) -> Record:
        left, top, width, height = box["bbox"]
        return {"x": left, "y": top, "width": width, "height": height}

    units = [named(box) | {"ssu_id": unit} for unit, box in enumerate(page.truth, 1)]
    unscaled = (page.width, page.height, page.width, page.height)
    return boxes_to_gt_ssu_map(units, *unscaled), boxes_to_pred_masks(list(map(named, page.predictions)), *unscaled)


def class_cote(folder: Path, watch: Stopwatch) -> Record:
    """mote_error's class matrices, under our names. They come from rasters, so are exact only for whole pixels."""
    from mote_error import class_confusion_counts, finalize_class_counts, sum_class_counts

    def counts(page: Page) -> object:
        units, masks = rasters(page)
        unit_classes = {unit: box["category_id"] for unit, box in enumerate(page.truth, 1)}
        instances = [replace(mask, label=box["category_id"]) for mask, box in zip(masks, page.predictions, strict=True)]
        return class_confusion_counts(units, unit_classes, instances, list(classes))

    with watch:
        classes, pages = read_pages(folder)
        result = finalize_class_counts(reduce(sum_class_counts, map(counts, pages)))
    names = {"missed_share": "missing_share", "missed_rate": "missing_rate"}
    for part in ("coverage", "overlap", "trespass"):
        names |= {part: f"{part}_matrix", f"{part}_share": f"{part}_share"}
    return {"figures": {ours: getattr(result, theirs).tolist() for ours, theirs in names.items()}}


def cote_pictures(folder: Path, watch: Stopwatch) -> Record:
    """A PNG of each page with its COTe states, at about the page's own size."""
    from matplotlib.figure import Figure
    from mote_error import compute_mote_masks, visualize_mote_states
    from PIL import Image

    preload("matplotlib.backends.backend_agg")
    Image.preinit()
    pictures = folder / "pictures"
    pictures.mkdir(exist_ok=True)
    with watch:
        for page in read_pages(folder)[1]:
            figure = Figure((page.width / 100, page.height / 100), dpi=100)
            image = np.asarray(Image.open(folder / "images" / page.name))
            visualize_mote_states(image, compute_mote_masks(*rasters(page)), figure.add_subplot())
            figure.savefig(pictures / page.name)
    return {}


JOBS = {
    "pycocotools": partial(average_precision, "pycocotools.coco", "pycocotools.cocoeval"),
    "pycocotools-masks": partial(average_precision, "pycocotools.coco", "pycocotools.cocoeval", iou_type="segm"),
    "hotcoco": partial(average_precision, "hotcoco", "hotcoco"),
    "ultrafast-pycocotools": partial(average_precision, "ultrafast_pycocotools", "ultrafast_pycocotools"),
    "hotcoco-batches": hotcoco_batches,
    "ultrafast-pycocotools-batches": ultrafast_batches,
    "docling": pixel_confusion,
    "mote": page_cote,
    "mote-by-class": class_cote,
    "mote-pictures": cote_pictures,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("folder", type=Path, help="one that generator.py wrote")
    options = parser.parse_args()
    preload("numpy.ma")
    watch = Stopwatch()
    figures = JOBS[options.job](options.folder, watch)
    watch.print_with(figures)


if __name__ == "__main__":
    main()
