import json
import random
import re

import numpy as np
import pytest

from support.coco_data import box, counts, data_set, laid_out, load, predict, refusal

TRUTH = laid_out(sizes=[(600, 800), (640, 900), (700, 760)])


def corners(bbox, width, height):
    x, y, w, h = bbox
    return x, y, x + w, y + h


def centred(bbox, width, height):
    x, y, w, h = bbox
    return x + w / 2, y + h / 2, w, h


def flipped(bbox, width, height):
    x, y, w, h = bbox
    return x, height - y - h, w, h


def resized(new_width, new_height):
    return lambda bbox, width, height: np.multiply(bbox, [new_width / width, new_height / height] * 2).tolist()


def doubled(bbox, width, height):
    return [2 * number for number in bbox]


def then(first, second):
    return lambda bbox, *size: second(first(bbox, *size), *size)


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (corners, {"box_format": "xyxy"}),
        (centred, {"box_format": "cxcywh"}),
        (flipped, {"origin": "bottom-left"}),
        (resized(1, 1), {"prediction_size": "1x1"}),
        (resized(640, 640), {"prediction_size": "640x640"}),
        (resized(1000, 1000), {"prediction_size": "1000x1000"}),
        (doubled, {"prediction_size": "200%"}),
        (then(centred, resized(1, 1)), {"box_format": "cxcywh", "prediction_size": "1x1"}),
        (then(corners, resized(1024, 1024)), {"box_format": "xyxy", "prediction_size": "1024x1024"}),
        (then(flipped, corners), {"box_format": "xyxy", "origin": "bottom-left"}),
        (then(flipped, doubled), {"origin": "bottom-left", "prediction_size": "200%"}),
    ],
)
def test_misread_boxes_are_refused_with_the_options_that_mend_them(change, options):
    results = predict(TRUTH, change)
    flags = " ".join(f"--{option.replace('_', '-')} {value}" for option, value in options.items())
    assert f"Pass {flags}, or" in refusal(TRUTH, results)
    mended, clean = load(TRUTH, results, **options), load(TRUTH, predict(TRUTH))
    np.testing.assert_allclose(mended.dataset.predictions.corners, clean.dataset.predictions.corners, atol=1e-6)
    np.testing.assert_allclose(mended.dataset.predictions.area, clean.dataset.predictions.area, atol=1e-5)
    assert mended.choices == options


@pytest.mark.parametrize("change", [corners, flipped, resized(1, 1), resized(640, 640), then(corners, doubled)])
def test_the_other_options_in_the_message_override_the_check(change):
    results = predict(TRUTH, change)
    override = refusal(TRUTH, results).partition(", or ")[2]
    options = {flag.replace("-", "_"): value for flag, value in re.findall(r"--(\S+) (\S+)", override)}
    lefts = load(TRUTH, results, **options).dataset.predictions.corners[0]
    assert lefts.tolist() == [result["bbox"][0] for result in results]


def test_corners_whose_top_is_the_larger_number_are_from_the_bottom():
    results = predict(TRUTH, lambda b, width, height: (b[0], height - b[1], b[0] + b[2], height - b[1] - b[3]))
    assert "Pass --origin bottom-left" in refusal(TRUTH, results, box_format="xyxy")
    assert load(TRUTH, results, box_format="xyxy", origin="bottom-left").dataset.predictions.area.min() > 0


def test_corner_boxes_are_caught_on_one_page_with_three_boxes():
    truth = data_set(boxes=[box(bbox=(200, top, 100, 50)) for top in (100, 300, 500)])
    assert "--box-format xyxy" in refusal(truth, predict(truth, corners))


def test_corner_boxes_are_caught_among_many_unsure_ones():
    rng = random.Random(0)
    clutter = [box(rng.randint(1, 12), bbox=(5, 5, rng.uniform(6, 99), 99), score=0.01) for _ in range(3000)]
    assert "--box-format xyxy" in refusal(TRUTH, clutter + predict(TRUTH, corners))


def test_corner_boxes_in_the_truth_are_refused():
    truth = TRUTH | {"annotations": predict(TRUTH, corners, noise=0)}
    assert "seems to be two corners" in refusal(truth, predict(TRUTH))


def test_truth_in_fractions_of_the_page_is_read_so():
    inputs = load(TRUTH | {"annotations": predict(TRUTH, resized(1, 1), noise=0)}, predict(TRUTH))
    np.testing.assert_allclose(inputs.dataset.truth.corners, load(TRUTH, []).dataset.truth.corners)
    assert "truth_normalised" in counts(inputs)


def relabelled(results, label):
    return [result | {"category_id": label(result["category_id"])} for result in results]


def test_class_ids_that_the_truth_lacks_are_listed():
    message = refusal(TRUTH, relabelled(predict(TRUTH), lambda class_id: class_id - 1))
    assert "lacks (0)" in message and "1, 2, 3, 4" in message and "--classes" in message


@pytest.mark.parametrize(("step", "never", "word"), [(-1, 1, "lower"), (1, 4, "higher")])
def test_class_ids_off_by_one_are_caught_though_each_is_in_the_truth(step, never, word, tmp_path):
    results = [result for result in predict(TRUTH) if result["category_id"] != never]
    results = relabelled(results, lambda class_id: class_id + step)
    message = refusal(TRUTH, results)
    assert f"one {word}" in message and "--classes" in message
    (tmp_path / "own.txt").write_text("none\nText\nTitle\nList-item\nTable")
    assert len(load(TRUTH, results, classes=tmp_path / "own.txt").dataset.predictions) == len(results)


@pytest.mark.parametrize("step", [-1, 1])
def test_page_ids_off_by_one_are_caught(step):
    results = [result | {"image_id": result["image_id"] + step} for result in predict(TRUTH)]
    assert "page ids seem to be off by one" in refusal(TRUTH, results)


def bad_models(truth, rng):
    def anywhere(bbox, width, height):
        x, y = rng.uniform(0, width), rng.uniform(0, height)
        return x, y, rng.uniform(0, width - x), rng.uniform(0, height - y)

    fair = predict(truth, seed=rng.random())
    yield predict(truth, anywhere)
    yield predict(truth, anywhere)[:2]
    yield predict(truth, lambda bbox, *_: (bbox[0], bbox[1], 0.9, 0.9))
    yield predict(truth, lambda bbox, *_: (bbox[0], bbox[1], bbox[2] / 2, bbox[3] / 2))
    yield predict(truth, lambda bbox, width, height: (0, 0, width, height))
    yield predict(truth, lambda bbox, *_: (bbox[0] + 15, bbox[1] + 25, bbox[2], bbox[3]))
    yield predict(truth, seed=rng.random(), noise=0.3)
    yield rng.sample(predict(truth, seed=rng.random(), noise=0.3), 3)
    yield relabelled(fair, lambda _: rng.randint(1, 4))
    yield relabelled(fair, lambda _: 2)
    yield relabelled(fair, lambda class_id: 5 - class_id)
    yield predict(laid_out(len(truth["images"]), seed=rng.random()))


@pytest.mark.parametrize(("seed", "pages"), [(0, 1), (1, 1), (2, 2), (3, 5), (4, 20)])
def test_a_merely_bad_model_is_loaded(seed, pages):
    truth = laid_out(pages, seed)
    for results in bad_models(truth, random.Random(seed)):
        assert len(load(truth, results).dataset.predictions) == len(results)


@pytest.mark.parametrize(("model", "boxes"), [("tesseract", 283), ("pp_layout_cdla", 559)])
def test_real_models_need_their_class_lists_and_nothing_else(real_data, model, boxes):
    truth, results = real_data / "publaynet/samples.json", real_data / f"publaynet/{model}.results.json"
    assert "--classes" in refusal(truth, results)
    dataset = load(truth, results, classes=real_data / f"publaynet/{model}.categories.json").dataset
    assert len(dataset.predictions) == boxes


@pytest.mark.parametrize(
    ("change", "option"),
    [
        (corners, "--box-format xyxy"),
        (flipped, "--origin bottom-left"),
        (resized(640, 640), "--prediction-size 640x640"),
    ],
)
def test_a_weak_real_model_is_still_caught_when_misread(real_data, change, option):
    folder = real_data / "publaynet"
    truth, results = (json.loads((folder / name).read_text()) for name in ("samples.json", "tesseract.results.json"))
    sizes = {image["id"]: (image["width"], image["height"]) for image in truth["images"]}
    results = [result | {"bbox": change(result["bbox"], *sizes[result["image_id"]])} for result in results]
    assert f"Pass {option}," in refusal(truth, results, classes=folder / "tesseract.categories.json")


def numbered_pages(pattern, first):
    """Eight pages of one document, each with its boxes in a column of its own."""
    images = [{"id": n, "file_name": pattern.format(n + first), "width": 900, "height": 900} for n in range(8)]
    boxes = [
        {"image_id": n, "category_id": 1, "bbox": [100 * n, 40 * row + 7 * n * n, 80, 30]}
        for n in range(8)
        for row in range(5)
    ]
    return {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "Text"}]}


def test_page_numbers_from_0_against_numbers_from_1_are_refused():
    message = refusal(numbered_pages("report_page_{}.png", 0), numbered_pages("report_page_{}", 1))
    assert "the page before their own" in message and "page numbers seem to be off by one" in message


def test_a_folder_of_pages_joins_with_its_documents_pages():
    dataset = load(numbered_pages("report/page_{}.png", 1), numbered_pages("report_page_{}", 1)).dataset
    assert np.array_equal(dataset.predictions.page, dataset.truth.page)


def test_an_odd_size_comes_with_a_caution():
    truth = numbered_pages("{}.png", 1)
    for width, is_odd in ((450, False), (540, True)):
        boxes = [one | {"bbox": resized(width, 450)(one["bbox"], 900, 900)} for one in truth["annotations"]]
        assert ("padded" in refusal(truth, boxes)) == is_odd
