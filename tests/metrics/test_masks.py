import copy

import numpy as np
import pytest
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from layout_report import Evaluator, evaluate
from layout_report.metrics.comparison.alignment import page_hashes
from layout_report.metrics.masks import masks_of
from support.coco_data import box, data_set, load

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")

WIDTH, HEIGHT = 230, 170


def random_rings(random, centre=None):
    """Crossing themselves, each other and the page's edge, with points on grids where rounding has ties."""
    centre = random.uniform(0, [WIDTH, HEIGHT]) if centre is None else centre
    rings = []
    for _ in range(random.choice([1, 1, 2, 3])):
        points = centre + random.uniform(-1, 1, (random.integers(3, 9), 2)) * random.choice([3, 30, 120], 2)
        if random.random() < 0.2:
            (left, top), (right, bottom) = points[:2]
            points = np.array([[left, top], [left, bottom], [right, bottom], [right, top]])
        grid = random.choice([1, 0.5, 0.1, 1e-6])
        rings.append(((points / grid).round() * grid).ravel().tolist())
    return rings


def encoded(rings):
    return mask.merge(mask.frPyObjects(rings, HEIGHT, WIDTH))


def uncompressed(rle):
    pixels = mask.decode(rle).ravel("F")
    ends = np.flatnonzero(np.diff(pixels, prepend=0, append=2))
    return {"size": rle["size"], "counts": np.diff(ends, prepend=0).tolist()}


def noise(random):
    """Runs that pass from one column into the next, whole columns, diagonals, and nothing at all."""
    period, length = random.choice([7, HEIGHT - 1, HEIGHT, HEIGHT + 1, 3 * HEIGHT]), random.choice([0, 1, 50, 400])
    pixels = (np.arange(WIDTH * HEIGHT) + random.integers(2) * random.integers(HEIGHT)) % period < length
    return mask.encode(pixels.reshape(WIDTH, HEIGHT).T.astype(np.uint8))


@pytest.mark.parametrize("form", ["polygon", "compressed", "uncompressed"])
def test_masks_have_the_pixels_of_pycocotools(form):
    random = np.random.default_rng(1)
    shapes = [random_rings(random) for _ in range(150)]
    expected = list(map(encoded, shapes))
    if form != "polygon":
        expected += [noise(random) for _ in range(25)]
        shapes = expected if form == "compressed" else list(map(uncompressed, expected))
    truth = data_set(boxes=[box(segmentation=shape) for shape in shapes], size=(WIDTH, HEIGHT))
    dataset = load(truth, [], iou_type="segm").dataset
    masks = masks_of(dataset.truth, dataset.pages.size)
    area = np.array([mask.area(each) for each in expected])
    assert masks.area.tolist() == area.tolist()
    assert (
        np.vstack([masks.extent[:2], masks.extent[2:] - masks.extent[:2]]).T.tolist() == mask.toBbox(expected).tolist()
    )
    one, other = random.integers(len(shapes), size=(2, 1500))
    shared = [
        mask.area(mask.merge([expected[a], expected[b]], intersect=True)) for a, b in zip(one, other, strict=True)
    ]
    assert masks.shared(one, masks, other).tolist() == shared


def benchmark(form, pages=8):
    random, regions, results = np.random.default_rng(2), [], []
    for number in range(1, 8 * pages):
        page, label, rings = number % pages + 1, int(random.integers(1, 4)), random_rings(random)
        rle, is_crowd = encoded(rings), number % 9 == 0
        shape = uncompressed(rle) if is_crowd else rings
        fields = {"id": number, "area": int(mask.area(rle)), "iscrowd": int(is_crowd), "segmentation": shape}
        regions.append(box(page, label, mask.toBbox(rle).tolist(), **fields))
        for _ in range(random.integers(4)):
            near = [(ring + random.normal(0, 1, len(ring))).tolist() for ring in rings]
            rle = encoded(near)
            result = box(page, label, mask.toBbox(rle).tolist(), score=round(random.random(), 1))
            if form != "box":
                result["segmentation"] = {"polygon": near, "uncompressed": uncompressed(rle)}.get(form, rle)
            if form == "no bbox" or (form == "no bbox at first" and not results):
                del result["bbox"]
            results.append(result)
    return data_set([f"{page}.png" for page in range(pages)], regions, "abc", (WIDTH, HEIGHT)), results


@pytest.mark.slow
@pytest.mark.parametrize("form", ["polygon", "compressed", "uncompressed", "no bbox", "no bbox at first", "box"])
def test_mask_ap_equals_pycocotools(form):
    truth, results = benchmark(form)
    reference = COCO()
    reference.dataset = copy.deepcopy(truth)
    reference.createIndex()
    expected = COCOeval(reference, reference.loadRes(copy.deepcopy(results)), "segm")
    expected.evaluate()
    expected.accumulate()
    expected.summarize()
    result = evaluate(truth, results, iou_type="segm", metrics=["ap"])
    figures = np.nan_to_num(result.benchmark["coco"], nan=-1)
    assert figures.tolist() == pytest.approx(expected.stats.tolist(), abs=1e-9)
    by_class = expected.eval["precision"][:, :, :, 0, -1].mean(axis=(0, 1))
    assert result.classes["ap"].tolist() == pytest.approx(by_class.tolist(), abs=1e-9)
    assert result.benchmark["map"] != evaluate(truth, results, metrics=["ap"]).benchmark["map"]


def test_masks_from_a_training_loop_score_as_those_from_files():
    truth, results = benchmark("no bbox")
    random = np.random.default_rng(3)
    results += [
        {"image_id": page, "category_id": 1, "score": 0.35, "segmentation": noise(random)} for page in range(1, 9)
    ]

    def pictures(records, page, **keys):
        own = [each for each in records if each["image_id"] == page]
        shapes = [each["segmentation"] for each in own]
        rles = [encoded(shape) if isinstance(shape, list) else shape for shape in shapes]
        rles = [mask.frPyObjects(rle, HEIGHT, WIDTH) if isinstance(rle["counts"], list) else rle for rle in rles]
        columns = {name: [each[key] for each in own] for name, key in keys.items()}
        return {"masks": mask.decode(rles).transpose(2, 0, 1), **columns}

    evaluator = Evaluator(dict(enumerate("abc", 1)), iou_type="segm")
    for page in [1, 2, 1, *range(3, 9)]:
        evaluator.update(
            [pictures(results, page, labels="category_id", scores="score")],
            [pictures(truth["annotations"], page, labels="category_id", iscrowd="iscrowd") | {"page": page}],
        )
    found, expected = evaluator.compute().benchmark, evaluate(truth, results, iou_type="segm").benchmark
    assert 0.1 < expected["map"] < 0.9
    assert found["coco"] == pytest.approx(expected["coco"], abs=1e-12, nan_ok=True)
    assert (found["f1"], found["mean_iou"]) == pytest.approx((expected["f1"], expected["mean_iou"]))


def test_masks_from_a_training_loop_are_the_same_truth_as_their_rle():
    random = np.random.default_rng(4)
    shapes = [encoded(random_rings(random)) for _ in range(12)] + [noise(random) for _ in range(12)]
    records = [box(bbox=mask.toBbox(rle).tolist(), segmentation=rle, area=int(mask.area(rle))) for rle in shapes]
    from_files = evaluate(data_set(["a.png"], records, "a", (WIDTH, HEIGHT)), [], iou_type="segm")
    evaluator = Evaluator({1: "a"}, iou_type="segm")
    target = {"masks": mask.decode(shapes).transpose(2, 0, 1), "labels": [1] * len(shapes), "page": "a.png"}
    evaluator.update([{"masks": []}], [target])
    assert page_hashes(evaluator.compute().report.dataset) == page_hashes(from_files.report.dataset)


def test_mean_iou_counts_the_pairs_that_are_too_loose_to_match():
    truth, results = benchmark("compressed")
    best = []
    for region in (each for each in truth["annotations"] if not each["iscrowd"]):
        kept = [each for each in results if each["image_id"] == region["image_id"] and each["score"] >= 0.25]
        best.append(mask.iou([each["segmentation"] for each in kept], [encoded(region["segmentation"])], [0]).max())
    result = evaluate(truth, results, iou_type="segm", metrics=["ap"])
    assert result.benchmark["mean_iou"] == pytest.approx(np.mean(best), abs=1e-12)
