import json
import random

import pytest

from layout_report import evaluate
from support.planting import PLANTERS, plant
from support.scenes import coco, messy_scene, results, tidy_scene

TABLE = 2


def planted(cause, seed, where, label=TABLE, rate=0.7):
    truth, predictions = tidy_scene(seed, documents=48)
    rng = random.Random(seed)

    def chosen(box, image):
        return label in (None, box["category_id"]) and where.items() <= image.items() and rng.random() < rate

    return truth, *plant(cause, truth, predictions, chosen)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cause", PLANTERS)
def test_a_planted_fault_is_the_only_finding(cause, seed):
    truth, predictions, count = planted(cause, seed, {"doc_category": "patents"}, rate=1 if cause == "merge" else 0.7)
    (finding,) = evaluate(truth, predictions).findings
    expected = {"kind": cause, "class": "Table", "slice": "doc_category=patents", "count": count}
    assert {key: finding[key] for key in expected} == expected
    assert finding["other_class"] == ("Picture" if cause == "wrong_class" else None)
    assert all(word in finding["text"] for word in ("patents", "Table", str(count)))
    patents = {image["file_name"] for image in truth["images"] if image["doc_category"] == "patents"}
    assert set() < set(finding["pages"]) <= patents


@pytest.mark.parametrize("cause", [cause for cause in PLANTERS if cause != "merge"])
def test_a_planted_fault_comes_first_amid_noise(cause):
    truth, predictions, _ = planted(cause, 0, {"doc_category": "patents"})
    rng = random.Random(0)
    for noise in PLANTERS:
        predictions, _ = plant(noise, truth, predictions, lambda box, image: rng.random() < 0.006)
    first = evaluate(truth, predictions).findings[0]
    assert (first["kind"], first["class"], first["slice"]) == (cause, "Table", "doc_category=patents")


@pytest.mark.parametrize(
    ("where", "place"),
    [
        ({}, (None, None)),
        ({"collection": "laws_1"}, ("collection=laws_1", None)),
        ({"doc_name": "doc7.pdf"}, (None, "doc7.pdf")),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_place_is_named_only_as_widely_as_the_fault_goes(where, place, seed):
    (finding,) = evaluate(*planted("missed", seed, where, rate=0.9 if where else 0.2)[:2]).findings
    assert (finding["slice"], finding["document"]) == place


def test_a_fault_in_every_class_is_one_finding():
    truth, predictions, count = planted("missed", 0, {"doc_category": "laws"}, label=None, rate=0.4)
    (finding,) = evaluate(truth, predictions).findings
    assert (finding["class"], finding["slice"], finding["count"]) == (None, "doc_category=laws", count)


def test_a_perfect_model_has_no_finding_even_on_stacked_truth():
    truth, _ = messy_scene(0)
    assert evaluate(truth, [box | {"score": 1} for box in truth["annotations"]]).findings == []


def test_there_are_at_most_ten_findings_ranked_by_cost():
    truth, predictions = tidy_scene(0, documents=48)
    rng = random.Random(0)
    for number, cause in enumerate(PLANTERS):
        picks = lambda box, image, label=number % 4 + 1: rng.random() < (0.3 if box["category_id"] == label else 0.03)  # noqa: E731
        predictions, _ = plant(cause, truth, predictions, picks)
    costs = [round(finding["cost"], 6) for finding in evaluate(truth, predictions).findings]
    assert len(costs) == 10
    assert costs == sorted(costs, reverse=True)


@pytest.mark.parametrize(("cause", "is_granularity"), [("split", True), ("wrong_class", False), ("missed", False)])
def test_low_f1_with_the_content_captured_is_called_granularity(cause, is_granularity):
    findings = evaluate(*planted(cause, 0, {}, label=None)[:2]).findings
    assert ("differ in granularity, and the content is captured" in findings[0]["text"]) == is_granularity


def test_documents_shared_with_training_are_a_finding(tmp_path):
    truth, predictions, _ = planted("missed", 0, {"doc_category": "laws"}, label=None)
    seen = [
        image | {"file_name": f"other-{image['id']}.png"}
        for image in truth["images"]
        if image["doc_category"] != "laws"
    ]
    (tmp_path / "train.json").write_text(json.dumps(truth | {"images": seen, "annotations": []}))
    result = evaluate(truth, predictions, train=tmp_path / "train.json")
    (finding,) = [finding for finding in result.findings if finding["kind"] == "shared_documents"]
    unseen = evaluate(truth, predictions, only="doc_category=laws").benchmark["map"]
    assert finding["count"] == 32
    assert finding["cost"] == pytest.approx(result.benchmark["map"] - unseen)
    assert "mAP 1.000" in finding["text"]
    assert f"mAP {unseen:.3f}" in finding["text"]


def test_misses_that_are_only_doubted_say_so():
    truth, predictions = tidy_scene(0)
    doubted = [box | {"score": 0.2} if box["category_id"] == TABLE else box for box in predictions]
    result = evaluate(truth, doubted)
    assert "Each has a right box that scores below 0.25" in result.findings[0]["text"]
    assert result.report.diagnosis.fixes.best.recipe == {"threshold": 0.2}
    assert "below" not in evaluate(*planted("missed", 0, {})[:2]).findings[0]["text"]


def test_boxes_of_one_class_that_take_in_their_neighbours_are_one_finding():
    pages = [[("Table", 10, 10, 40, 20), (below, 10, 34, 40, 24)] for below in ["Text", "Text", "Picture"] * 8]
    (finding,) = evaluate(coco(pages), results([[("Table", 10, 10, 40, 54)]] * 24)).findings
    assert (finding["kind"], finding["class"], finding["count"]) == ("merge", "Table", 24)
    assert "leaving 48 regions without a box of their own, all of them Table, Text or Picture" in finding["text"]


@pytest.mark.parametrize("seed", range(3))
def test_wrong_names_that_agree_by_chance_stay_in_the_one_finding(seed):
    rng = random.Random(seed)
    labels = [*range(11), *range(11), *[0, 1] * 100]
    boxes = [{"image_id": page, "category_id": label, "bbox": [0, 0, 50, 50]} for page, label in enumerate(labels)]
    called = [box | {"category_id": (box["category_id"] + rng.randrange(1, 11)) % 11} for box in boxes]
    called[10]["category_id"] = called[21]["category_id"] = 3
    assert [finding["other_class"] for finding in evaluate(boxes, called).findings] == [None]


@pytest.mark.parametrize(
    ("rename", "warned"), [({1: 3, 2: 1, 3: 4, 4: 2}, True), ({1: 2, 3: 2, 4: 2}, False), ({2: 3}, False), ({}, False)]
)
def test_classes_in_another_order_are_pointed_out(rename, warned):
    truth, predictions = tidy_scene(0)
    renamed = [box | {"category_id": rename.get(box["category_id"], box["category_id"])} for box in predictions]
    assert any("--classes" in caution for caution in evaluate(truth, renamed).report.cautions) == warned
