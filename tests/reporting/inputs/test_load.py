import json

import numpy as np
import pytest
from PIL import Image

from layout_report.reporting.inputs.load import load_many
from layout_report.reporting.options import InputOptions
from support.coco_data import box, counts, data_set, laid_out, load, predict, refusal


def test_corners_and_areas_are_exact_to_the_last_bit():
    truth = laid_out()
    results = predict(truth)
    dataset = load(truth, results).dataset
    for boxes, records in ((dataset.truth, truth["annotations"]), (dataset.predictions, results)):
        x, y, w, h = np.array([record["bbox"] for record in records]).T
        np.testing.assert_array_equal(boxes.corners, [x, y, x + w, y + h])
        np.testing.assert_array_equal([boxes.area, boxes.stated_area], [w * h] * 2)


def test_boxes_are_ordered_by_page_and_ties_by_image_id():
    truth = data_set([{"id": 30}, {"id": 4}, {"id": 10}], [box(10, area=7), box(30), box(10, iscrowd=1)])
    inputs = load(truth, [box(4, score=0.1, area=7), box(30, score=0.2, iscrowd=1)])
    dataset = inputs.dataset
    assert (dataset.pages.tie_rank.tolist(), inputs.page_ids) == ([2, 0, 1], (30, 4, 10))
    assert (dataset.truth.page.tolist(), dataset.truth.position.tolist()) == ([0, 2, 2], [1, 0, 2])
    assert (dataset.truth.stated_area.tolist(), dataset.truth.crowd.tolist()) == ([1200, 7, 1200], [False, False, True])
    assert (dataset.predictions.score.tolist(), dataset.predictions.stated_area.tolist()) == ([0.2, 0.1], [1200] * 2)
    assert not dataset.predictions.crowd.any()


def test_units_follow_their_ids_and_are_never_shared_between_pages():
    boxes = [box(1, ssu_id=10), box(1), box(1, ssu_id="2"), box(1, ssu_id=10), box(2, ssu_id=10), box(2), box(2)]
    assert load(data_set(["a", "b"], boxes), []).dataset.truth.unit.tolist() == [1, 2, 0, 1, 3, 4, 5]


def test_poses_join_like_classes_and_unspecified_is_none():
    truth = data_set(boxes=[box(pose="Stand up"), box(pose="Unspecified"), box()])
    dataset = load(truth, [box(pose="stand_up"), box(pose="fall")]).dataset
    assert dataset.poses == ("fall", "Stand up")
    assert (dataset.truth.pose.tolist(), dataset.predictions.pose.tolist()) == ([1, -1, -1], [1, 0])


def test_each_axis_is_rescaled_on_the_pages_whose_sizes_differ():
    polygon = {"segmentation": [[10, 20, 40, 20, 10, 60]]}
    pages = [{"file_name": "a", "width": 300, "height": 1600}, "b"]
    theirs = data_set(pages, [box(1, **polygon), box(2, bbox=(1 / 3, 0, 1, 1))])
    inputs = load(data_set(["a", "b"]), theirs, shapes="polygon")
    boxes = inputs.dataset.predictions
    assert boxes.corners.T.tolist() == [[20, 10, 80, 30], [1 / 3, 0, 1 / 3 + 1, 1]]
    assert boxes.outlines.points.tolist() == [[20, 80, 20], [10, 10, 30]]
    assert (counts(inputs)["rescaled_pages"], inputs.choices) == (1, {"shapes": "polygon"})


def test_outlines_turn_with_the_origin():
    results = [box(bbox=(1, 740, 30, 40), segmentation=[[1, 740, 31, 740, 1, 780]])]
    boxes = load(data_set(), results, origin="bottom-left", shapes="polygon").dataset.predictions
    assert (boxes.corners[:, 0].tolist(), boxes.outlines.points[1].tolist()) == ([1, 20, 31, 60], [60, 60, 20])


def test_a_clean_run_has_no_checks_and_no_choices():
    inputs = load(data_set(), [box(score=0.5)], box_format="xywh", origin="top-left", page_size="5x5")
    assert (inputs.checks, inputs.choices, inputs.dataset.scored, inputs.protocol) == ((), {}, True, "coco")


@pytest.mark.parametrize(
    ("truth", "results", "kind", "prominent"),
    [
        (data_set(), [], "no_predictions", True),
        (data_set(), [box()], "no_scores", True),
        (data_set(), [box(score=1.0)], "no_scores", True),
        (data_set(), [box(score=87)], "score_range", True),
        (data_set(score=0.5), [box()], "swapped_sides", True),
        (data_set(["a", "b"], [box()]), [box(score=0.5)], "blank_pages", False),
        (data_set(), [box(score=0.5)] * 30 + [box(bbox=(590, 0, 20, 5), score=0.5)], "clipped_predictions", False),
        (data_set(), [box(score=0.5)] * 30 + [box(bbox=(5, 5, 0, 5), score=0.5)], "zero_area_predictions", False),
        (data_set(boxes=[box(bbox=(-5, 0, 20, 20))]), [], "clipped_truth_boxes", True),
    ],
)
def test_what_a_reader_should_know_is_counted(truth, results, kind, prominent):
    (check,) = [check for check in load(truth, results).checks if check.kind == kind]
    assert (check.count, check.prominent) == (1, prominent)


def test_a_missing_size_comes_from_the_image_then_the_option_then_the_predictions(tmp_path):
    Image.new("L", (70, 90)).save(tmp_path / "a.png")
    truth, theirs = data_set(["a.png", "b.png"], size=(0, None)), data_set(["a.png", "b.png"], [], size=(300, 400))
    assert load(truth, theirs, images=tmp_path, page_size=(50, 60)).dataset.pages.size.T.tolist() == [
        [70, 90],
        [50, 60],
    ]
    pages = load(truth, theirs, images=tmp_path).dataset.pages
    assert pages.size.T.tolist() == [[70, 90], [300, 400]] and pages.sized.all()


def test_without_any_size_a_page_encloses_its_boxes():
    inputs = load(data_set(["a", "b"], [box()], size=(None, None)), [box(bbox=(0, 0, 99.5, 5))])
    assert inputs.dataset.pages.size.T.tolist() == [[100, 60], [1, 1]]
    assert not inputs.dataset.pages.sized.any() and counts(inputs)["size_unknown"] == 2


@pytest.mark.parametrize("options", [{"prediction_size": "1x1"}, {"origin": "bottom-left"}])
def test_a_size_that_would_move_the_boxes_is_never_assumed(options):
    assert "--page-size" in refusal(data_set(size=(None, None)), [box()], **options)


def test_normalised_truth_needs_a_size_only_against_pixels(tmp_path):
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    assert counts(load(tmp_path, tmp_path))["size_assumed"] == 1
    assert "--page-size" in refusal(tmp_path, [box("a", 0)])
    assert load(tmp_path, [box("a", 0)], page_size="100x50").dataset.truth.corners[:, 0].tolist() == [40, 20, 60, 30]


def test_several_models_get_the_same_pages_and_distinct_names(tmp_path):
    paths = [tmp_path / run / "results.json" for run in ("old", "new")]
    for path, width in zip(paths, (50, 500), strict=True):
        path.parent.mkdir()
        path.write_text(json.dumps([box(bbox=(0, 0, width, 5))]))
    old, new = load_many(data_set(size=(None, None)), paths, InputOptions())
    assert (old.name, new.name) == ("old/results.json", "new/results.json")
    assert old.dataset.pages.size.tolist() == new.dataset.pages.size.tolist() == [[500], [60]]
    assert old.dataset.truth is new.dataset.truth
    assert load(data_set(), paths[0], name="Mine").name == "Mine"


@pytest.mark.parametrize(
    ("truth", "protocol"),
    [("truth-coco.json", "coco"), ("truth-voc", "voc"), ("truth-yolo", "coco"), ("truth-cvat.xml", "coco")],
)
def test_real_detections_join_each_form_of_their_truth(real_data, truth, protocol):
    inputs = load(real_data / "voc2007" / truth, real_data / "voc2007/detections-coco.json")
    dataset = inputs.dataset
    assert (len(dataset.pages.documents.names), len(dataset.truth), len(dataset.predictions)) == (100, 273, 452)
    assert (len(dataset.classes), inputs.protocol, counts(inputs)["pages_without_predictions"]) == (20, protocol, 2)


def test_a_score_that_is_filled_in_does_not_hide_the_real_one():
    assert "'det_score' seems to hold them" in refusal(data_set(), [box(score=1, det_score=p) for p in (0.2, 0.9)])
