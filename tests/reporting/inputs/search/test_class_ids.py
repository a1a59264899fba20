"""Class ids that are counted from another number."""

import json
import re

import pytest

from support.coco_data import CLASSES, counts, laid_out, load, predict, refusal
from support.misreadings import assert_same_boxes, cautions, write_yolo

TRUTH = laid_out()
RESULTS = predict(TRUTH)


def relabelled(boxes, label):
    return [box | {"category_id": label(box["category_id"])} for box in boxes]


def followed(message, folder):
    """The option that a message asks for, with the file that it spells out."""
    flag, content = re.search(r"Pass --(\S+) a JSON file that holds (\{.*\})", message).groups()
    (folder / "advised.json").write_text(content)
    return {flag.replace("-", "_"): folder / "advised.json"}


@pytest.mark.parametrize(
    ("step", "never", "words"),
    [(-1, 1, "one lower"), (1, 4, "one higher"), (-1, None, "one lower"), (100, None, "100 higher")],
)
def test_an_offset_is_refused_with_the_list_that_mends_it(step, never, words, tmp_path):
    clean = [result for result in RESULTS if result["category_id"] != never]
    results = relabelled(clean, lambda class_id: class_id + step)
    message = refusal(TRUTH, results)
    assert words in message
    assert_same_boxes(load(TRUTH, results, **followed(message, tmp_path)), TRUTH, clean)


def test_places_in_a_list_with_gaps_are_not_taken_for_ids(tmp_path):
    ids = {1: 1, 2: 3, 3: 4, 4: 9}
    categories = [category | {"id": ids[category["id"]]} for category in TRUTH["categories"]]
    truth = TRUTH | {"categories": categories, "annotations": relabelled(TRUTH["annotations"], ids.get)}
    assert_same_boxes(load(truth, RESULTS, **followed(refusal(truth, RESULTS), tmp_path)), TRUTH, RESULTS)


def test_an_empty_parent_class_does_not_take_the_one_real_classs_boxes(tmp_path):
    categories = [{"id": 0, "name": "all-tables"}, {"id": 1, "name": "table"}]
    truth = TRUTH | {"categories": categories, "annotations": relabelled(TRUTH["annotations"], lambda _: 1)}
    results = relabelled(RESULTS, lambda _: 0)
    mended = load(truth, results, **followed(refusal(truth, results), tmp_path))
    assert_same_boxes(mended, truth, relabelled(RESULTS, lambda _: 1))


def test_a_plain_list_counts_from_0_and_a_model_that_does_not_is_refused(tmp_path):
    (tmp_path / "names.txt").write_text("\n".join([*CLASSES, "Unused"]))
    message = refusal(TRUTH, RESULTS, classes=tmp_path / "names.txt")
    assert_same_boxes(load(TRUTH, RESULTS, **followed(message, tmp_path)), TRUTH, RESULTS)


def test_ids_that_coco_categories_state_are_obeyed_with_a_caution(tmp_path):
    (tmp_path / "own.json").write_text(json.dumps(TRUTH["categories"]))
    results = relabelled([one for one in RESULTS if one["category_id"] < 4], lambda class_id: class_id + 1)
    assert "one higher" in cautions(load(TRUTH, results, classes=tmp_path / "own.json"))["class_ids_in_doubt"]


def test_truth_without_names_is_mended_by_a_class_map(tmp_path):
    truth = write_yolo(tmp_path / "labels", TRUTH, predict(TRUTH, noise=0))
    theirs = write_yolo(tmp_path / "boxes", TRUTH, relabelled(RESULTS, lambda class_id: class_id - 1))
    dataset = load(truth, theirs, **followed(refusal(truth, theirs), tmp_path)).dataset
    assert dataset.predictions.label.tolist() == dataset.truth.label.tolist()


def from_ultralytics(results):
    return [one | {"image_id": one["image_id"], "file_name": f"{one['image_id']}.png"} for one in results]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("listed", ["names.txt", "data.yaml", None])
def test_ultralytics_counts_from_1_or_0_as_the_boxes_show(listed, first, tmp_path):
    (tmp_path / "names.txt").write_text("\n".join(CLASSES))
    (tmp_path / "data.yaml").write_text(f"names: {list(CLASSES)}")
    categories = [category | {"id": category["id"] - 1} for category in TRUTH["categories"]]
    truth = TRUTH | {"categories": categories, "annotations": relabelled(TRUTH["annotations"], lambda n: n - 1)}
    clean = [result for result in RESULTS if result["category_id"] != 1]
    results = from_ultralytics(relabelled(clean, lambda class_id: class_id - 1 + first))
    inputs = load(truth, results, classes=listed and tmp_path / listed)
    assert_same_boxes(inputs, TRUTH, clean)
    assert ("class_ids_from_one" in counts(inputs)) == first


def test_ids_that_the_truth_lacks_and_no_offset_explains_are_listed():
    message = refusal(TRUTH, relabelled(RESULTS, {1: 2, 2: 0, 3: 3, 4: 1}.get))
    assert "lacks (0)" in message and "1, 2, 3, 4" in message and "--classes" in message


def test_ids_in_another_order_get_a_caution_and_names_in_another_order_do_not():
    results = relabelled(RESULTS, {1: 2, 2: 1, 3: 4, 4: 3}.get)
    assert "--classes" in cautions(load(TRUTH, results))["class_ids_in_doubt"]
    assert not cautions(load(TRUTH, TRUTH | {"annotations": results}))
