import json

import pytest

from support.coco_data import box, data_set, load, refusal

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
        ("only", "document"),
        ("only", {"page": "a.png"}),
        ("classes", ["Text"]),
        ("class_map", {"truth": {}}),
        ("images", 3),
        ("name", ""),
    ],
)
def test_an_option_that_makes_no_sense_is_named(option, value):
    assert refusal(data_set(), [], **{option: value}).startswith(f"--{option.replace('_', '-')} ")
