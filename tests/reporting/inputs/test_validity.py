import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from layout_report import evaluate
from layout_report.reporting.errors import InputError
from support.coco_data import box, data_set, laid_out, load, predict, refusal

NAN, INFINITY = float("nan"), float("inf")


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("bbox", "message"),
    [
        ((1, 2, NAN, 4), "not four finite numbers"),
        ((-INFINITY, 2, 3, 4), "not four finite numbers"),
        ((1, 2, 3), "not four finite numbers"),
        ((1, 2, -3, 4), "negative width"),
        ((1, 2, 3, -4), "negative height"),
        ((1e12, 2, 3, 4), "limit of 10,000,000"),
    ],
)
def test_an_impossible_box_is_refused_with_its_record(side, bbox, message, tmp_path):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(data_set(boxes=[box(), box(bbox=bbox)])))
    error = refusal(data_set(), path) if side else refusal(path, [])
    assert error.startswith("bad.json, annotations[1]: ") and message in error


@pytest.mark.parametrize(
    ("truth", "results", "message"),
    [
        ([], [], "has no pages"),
        (data_set(size=(-600, 800)), [], "page a.png: the size is -600 × 800"),
        (data_set(size=(1e9, 800)), [], "limit of 1,000,000"),
        (data_set(area=-1), [], "the area is -1"),
        (data_set(), [box(score=0.5), box()], "[1]: there is no score"),
        (data_set(), [box(score=INFINITY)], "the score is infinite"),
        (data_set(), [box()] * 10_001, "10,001 boxes, and the limit is 10,000"),
        (data_set(classes=[f"c{n}" for n in range(2001)]), [], "2,001 classes, and the limit is 2,000"),
    ],
)
def test_what_cannot_be_scored_is_refused(truth, results, message):
    assert message in refusal(truth, results)


@pytest.mark.parametrize("side", ["truth_boxes", "predictions"])
def test_a_few_boxes_of_negative_size_are_counted_and_scored_as_pycocotools_does(side, tmp_path):
    truth = laid_out(3)
    odd = [box(bbox=bbox, score=0.995) for bbox in ((599, 10, -0.4, 20), (90, 90, -30, -30))]
    results = predict(truth) + odd * (side == "predictions")
    annotations = truth["annotations"] + odd * (side == "truth_boxes")
    truth["annotations"] = [
        one | {"id": n, "iscrowd": 0, "area": one["bbox"][2] * one["bbox"][3]} for n, one in enumerate(annotations, 1)
    ]
    result = evaluate(truth, results)
    assert sum(check["count"] for check in result.checks if check["kind"].startswith("negative_")) == 2
    reference = COCO()
    reference.dataset = truth | {"info": {}}
    reference.createIndex()
    run = COCOeval(reference, reference.loadRes(results), "bbox")
    run.evaluate(), run.accumulate(), run.summarize()
    assert np.nan_to_num(result.benchmark["coco"], nan=-1) == pytest.approx(run.stats)
    assert result.write(tmp_path) and result.store(tmp_path / "history")


def test_the_limits_themselves_are_allowed():
    dataset = load(data_set(classes=[f"c{n}" for n in range(2000)]), [box()] * 10_000).dataset
    assert (len(dataset.classes), len(dataset.predictions)) == (2000, 10_000)


def test_a_polygon_is_checked_only_when_it_is_used():
    truth = data_set(segmentation=[[0, 0, 5, NAN, 0, 5]])
    assert len(load(truth, []).dataset.truth) == 1
    assert "a point of the polygon" in refusal(truth, [], shapes="polygon")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("box_format", "corners"),
        ("origin", ["top-left"]),
        ("protocol", "COCO"),
        ("shapes", True),
        ("page_size", "600"),
        ("page_size", (600, NAN)),
        ("page_size", 600),
        ("prediction_size", "0x0"),
        ("prediction_size", "0%"),
        ("prediction_size", (1, 2, 3)),
        ("prediction_size", "longest=0"),
        ("letterbox", "640"),
        ("rotation", 45),
        ("rotation", "left"),
        ("offset", "5"),
        ("offset", (NAN, 0)),
        ("only", "document"),
        ("only", {"page": "a.png"}),
        ("classes", 3),
        ("class_map", ["truth"]),
        ("images", 3),
        ("name", ""),
    ],
)
def test_an_option_that_makes_no_sense_is_named(option, value):
    assert refusal(data_set(), [], **{option: value}).startswith(f"--{option.replace('_', '-')} ")


@pytest.mark.parametrize(("limit", "what"), [("MOST_PAGES", "pages"), ("MOST_BOXES", "boxes")])
def test_a_side_may_reach_its_limit_and_not_pass_it(limit, what, monkeypatch):
    truth = data_set(["a.png", "b.png"], [box(1), box(2)])
    monkeypatch.setattr(f"layout_report.reporting.inputs.validity.{limit}", 2)
    load(truth, [])
    monkeypatch.setattr(f"layout_report.reporting.inputs.validity.{limit}", 1)
    with pytest.raises(InputError, match=f"has 2 {what}, and the limit is 1"):
        load(truth, [])
