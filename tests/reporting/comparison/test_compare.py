import copy
import datetime
import json
import random
from dataclasses import replace

import numpy as np
import pytest

from layout_report import InputError, evaluate
from layout_report.comparison.api import compare, compare_files
from layout_report.metrics.settings import Settings
from layout_report.options import InputOptions
from layout_report.sample_data import FOLDER
from support.coco_data import laid_out, predict
from support.simulation import (
    LIST_ITEM,
    boxes_of,
    draw_model,
    draw_truth,
    relabelled,
    result_of,
    with_boxes,
    without,
    without_some,
)


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    return draw_model(random, draw_truth(random, 500, (2, 6)))


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def compared(baseline, *candidates, **options):
    results = (result_of(each, f"new {number}") for number, each in enumerate(candidates, 1))
    return compare(result_of(baseline, "old"), *results, **options)


def named(finding):
    return finding["kind"], finding["class"], finding["other_class"], finding["slice"]


def demo(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@pytest.mark.parametrize("retrained", [False, True])
def test_a_renamed_class_in_one_slice_is_the_one_finding(model, rng, retrained):
    comparison = compared(model, relabelled(rng, draw_model(rng, model) if retrained else model, 0.6))
    assert (comparison.verdict, comparison.regressed) == ("regressed", True)
    assert [named(each) for each in comparison.findings] == [("wrong_class", "List-item", "Text", "category=manuals")]
    (finding,) = comparison.findings
    fall = f"fell from {finding['baseline']:.3f} to {finding['candidate']:.3f}: "
    assert finding["text"].startswith("List-item ") and fall in finding["text"]
    assert finding["metric"] == "ap" or retrained
    in_manuals = np.array(model.pages.names)[model.pages.attributes["category"].index == 0]
    assert finding["pages"] and set(finding["pages"]) <= set(in_manuals)
    counted = comparison.changes[comparison.changes.counts]
    assert set(counted.why) == {"Wrong class: List-item as Text, in manuals"}


def test_the_reverse_is_an_improvement(model, rng):
    comparison = compared(relabelled(rng, model, 0.6), model)
    assert (comparison.verdict, comparison.regressed) == ("improved", False)
    assert [(each["kind"], each["outcome"]) for each in comparison.findings] == [("wrong_class", "better")]
    assert comparison.findings[0]["cost"] < 0


def test_an_improvement_elsewhere_does_not_open_the_gate(model, rng):
    no_pictures = without(model, (model.predictions.label == 3) & (rng.random(len(model.predictions)) < 0.5))
    comparison = compared(no_pictures, relabelled(rng, model, 0.6))
    assert (comparison.verdict, comparison.regressed) == ("mixed", True)
    assert [(each["kind"], each["class"]) for each in comparison.findings] == [
        ("wrong_class", "List-item"),
        ("missed", "Picture"),
    ]


def with_more(model, rows, corners):
    boxes = model.predictions
    page, label, score = (np.append(column, column[rows]) for column in (boxes.page, boxes.label, boxes.score))
    return replace(model, predictions=boxes_of(page, label, np.hstack([boxes.corners, corners]), score))


def spoiled(model, kind, rows):
    boxes = model.predictions
    left, top, right, bottom = corners = boxes.corners[:, rows]
    moved = boxes.corners.copy()
    if kind == "missed":
        return without(model, np.isin(np.arange(len(boxes)), rows))
    if kind == "duplicate":
        return with_more(model, rows, corners + 2)
    if kind == "spurious":
        return with_more(model, rows, np.array([0 * left + 930, top, 0 * left + 990, bottom]))
    moved[2, rows] = left + (right - left) * {"loose_fit": 0.3, "fit": 0.75, "split": 0.4}[kind]
    narrower = replace(model, predictions=boxes_of(boxes.page, boxes.label, moved, boxes.score))
    return (
        with_more(narrower, rows, np.array([right - 0.45 * (right - left), top, right, bottom]))
        if kind == "split"
        else narrower
    )


@pytest.mark.parametrize("kind", ["missed", "duplicate", "spurious", "loose_fit", "split", "fit"])
def test_each_kind_of_regression_is_named(model, rng, kind):
    rows = np.flatnonzero((model.predictions.label == LIST_ITEM) & (rng.random(len(model.predictions)) < 0.3))
    findings = compared(model, spoiled(model, kind, rows)).findings
    assert [named(each) for each in findings if each["outcome"] == "worse"] == [(kind, "List-item", None, None)]


def test_sunken_scores_are_told_from_lost_boxes(model):
    score = np.where(model.predictions.label == LIST_ITEM, 0.3, 1) * model.predictions.score
    finding = compared(model, with_boxes(model, score=score)).findings[0]
    assert finding["kind"] == "missed" and "with a score below 0.25" in finding["text"]


def test_a_worse_ranking_of_the_same_boxes_is_named(model):
    score = model.predictions.score
    comparison = compared(model, with_boxes(model, score=np.where(score >= 0.25, 1.25 - score, score)))
    assert [each["kind"] for each in comparison.findings] == ["scores"]


def test_a_model_against_itself_is_unchanged(model):
    comparison = compared(model, model, min_change=0)
    assert (comparison.verdict, comparison.findings) == ("unchanged", [])
    assert not comparison.changes.change.any()


@pytest.mark.parametrize("shift", [0.01, 0.4, -0.9])
def test_a_shift_of_less_than_a_pixel_is_unchanged(model, shift):
    perfect = replace(model, predictions=model.truth)
    for baseline in (model, perfect):
        comparison = compared(baseline, with_boxes(baseline, corners=baseline.predictions.corners + shift))
        assert comparison.verdict == "unchanged"
    assert comparison.changes.change.min() < -0.01
    assert "less than a pixel" in comparison.cautions[0]


def test_a_small_shift_hides_no_regression_and_a_larger_one_counts(model, rng):
    renamed = relabelled(rng, model, 0.6)
    (finding,) = compared(model, with_boxes(renamed, corners=renamed.predictions.corners + 0.6)).findings
    assert finding["kind"] == "wrong_class"
    assert compared(model, with_boxes(model, corners=model.predictions.corners + 2)).findings[0]["kind"] == "fit"


def test_one_emptied_page_fails_the_gate(model):
    comparison = compared(model, without(model, model.predictions.page == 7))
    assert comparison.regressed and not comparison.changes.counts.any()
    assert [each["text"] for each in comparison.findings] == ["1 page lost all its predictions: page_7.png."]


def test_losing_a_false_box_on_a_blank_page_is_no_breakage(model):
    blank = replace(model, truth=model.truth.take(np.flatnonzero(model.truth.page != 7)))
    assert not compared(blank, without(blank, blank.predictions.page == 7)).regressed


@pytest.mark.parametrize("retrained", [False, True])
def test_one_collapsed_document_fails_the_gate(model, rng, retrained):
    candidate = draw_model(rng, model) if retrained else model
    inside = model.pages.documents.index[candidate.predictions.page] == 5
    comparison = compared(model, with_boxes(candidate, label=np.where(inside, 3, candidate.predictions.label)))
    (finding,) = comparison.findings
    assert comparison.regressed and (finding["kind"], finding["document"]) == ("collapsed_document", "doc_5")
    assert "Text as Picture" in finding["text"]


def test_a_model_with_no_predictions_is_reported(model):
    comparison = compared(model, without(model, model.predictions.score >= 0))
    assert comparison.findings[0]["text"].startswith("500 pages lost all their predictions")
    assert "unexplained" not in [each["kind"] for each in comparison.findings]


def test_a_page_whose_scores_sank_is_not_said_to_have_no_boxes(model):
    boxes = model.predictions
    comparison = compared(model, with_boxes(model, score=np.where(boxes.page == 7, 0.1, boxes.score)))
    assert comparison.findings[0]["text"] == "1 page lost all its predictions with a score of 0.25 or more: page_7.png."


def misnamed_in_document(model, document, share):
    inside = np.flatnonzero(model.pages.documents.index[model.predictions.page] == document)
    label = model.predictions.label.copy()
    label[inside[: round(share * len(inside))]] = 8
    return with_boxes(model, label=label)


def test_a_document_that_alone_fell_far_counts_though_it_kept_over_half(model):
    (finding,) = compared(model, misnamed_in_document(model, 5, 0.42)).findings
    assert (finding["kind"], finding["document"]) == ("collapsed_document", "doc_5")


def test_a_short_document_that_may_have_halved_by_chance_is_still_named(model, rng):
    short = int(np.bincount(model.pages.documents.index).argmin())
    comparison = compared(model, misnamed_in_document(draw_model(rng, model), short, 0.58))
    assert not comparison.regressed and f"doc_{short}" in comparison.cautions[0]
    assert f"doc_{short}" in comparison.pairs[0].summary["doubtful_documents"]


def test_a_rare_class_that_is_no_longer_predicted_counts():
    truth, boxes = demo("truth"), demo("model_a")
    (table,) = (each["id"] for each in truth["categories"] if each["name"] == "Table")
    rare = [each for each in boxes if each["category_id"] == table]
    pages = {each["image_id"] for each in rare}
    truth["annotations"] = [a for a in truth["annotations"] if a["category_id"] != table or a["image_id"] in pages]
    assert sum(each["category_id"] == table for each in truth["annotations"]) < 10
    comparison = compare(evaluate(truth, boxes), evaluate(truth, [each for each in boxes if each not in rare]))
    assert comparison.regressed and named(comparison.findings[0])[:2] == ("missed", "Table")


def test_a_change_that_may_be_luck_is_told_without_failing_the_gate():
    random = np.random.default_rng(3)
    truth = draw_truth(random, 120, (60, 60))
    comparison = compared(draw_model(random, truth), draw_model(random, truth))
    assert comparison.verdict == "unchanged" and "may be the luck of one training run" in comparison.cautions[0]


def test_no_two_of_the_demos_findings_open_with_one_figure():
    comparison = compare(*(evaluate(demo("truth"), demo(name)) for name in ("model_a", "model_b")))
    openings = [each["text"].partition(":")[0] for each in comparison.findings]
    assert len(set(openings)) == len(openings) and comparison.pairs[0].benchmark["cote"]["outcome"] == "better"


@pytest.mark.parametrize("where", ["everywhere", "manuals"])
def test_a_blatant_drop_on_the_demos_24_pages_is_caught(where):
    truth, boxes, chance = demo("truth"), demo("model_a"), random.Random(0)
    pages = {image["id"] for image in truth["images"] if where in ("everywhere", image["doc_category"])}
    fewer = [box for box in boxes if box["image_id"] not in pages or chance.random() > 0.35]
    comparison = compare(evaluate(truth, boxes), evaluate(truth, fewer))
    assert comparison.regressed and comparison.findings[0]["kind"] == "missed"


def test_a_blatant_drop_on_twenty_real_pages_is_caught(real_data):
    truth = real_data / "publaynet" / "samples.json"
    boxes = json.loads((real_data / "publaynet" / "predictions.json").read_bytes())
    fewer = [box for number, box in enumerate(boxes) if number % 3]
    assert compare(evaluate(truth, boxes), evaluate(truth, fewer)).regressed


def test_several_candidates_get_a_leaderboard_and_the_worst_verdict(model, rng):
    baseline = without_some(rng, model, 0.1)
    comparison = compared(baseline, without_some(rng, baseline, 0.1), model)
    assert [(each.model, each.verdict) for each in comparison.standings] == [
        ("new 2", "improved"),
        ("old", None),
        ("new 1", "regressed"),
    ]
    assert comparison.regressed and comparison.findings[0]["model"] == "new 1"


def test_files_of_one_name_are_told_apart(tmp_path):
    truth = laid_out()
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "results.json").write_text(json.dumps(predict(truth)))
    files = [tmp_path / folder / "results.json" for folder in ("a", "b")]
    comparison = compare_files(truth, files[0], files[1:], InputOptions(), Settings(), datetime.date.today(), 0.01)
    assert comparison.headline == "Against a/results.json, b/results.json did not change measurably."


def test_a_truth_saved_in_another_order_is_the_same_truth():
    truth = laid_out()
    turned = truth | {key: truth[key][::-1] for key in ("images", "annotations", "categories")}
    comparison = compare(evaluate(truth, predict(truth)), evaluate(turned, predict(truth)))
    assert comparison.changes.change.abs().max() < 1e-12


def test_models_with_different_classes_of_their_own():
    truth = laid_out(30)

    def calling_some(name, every):
        boxes = [box | {"category_id": 9} if at % every == 0 else box for at, box in enumerate(predict(truth))]
        return truth | {"annotations": boxes, "categories": [*truth["categories"], {"id": 9, "name": name}]}

    comparison = compare(evaluate(truth, calling_some("Stamp", 200)), evaluate(truth, calling_some("Logo", 2)))
    assert comparison.regressed and comparison.findings[0]["other_class"] == "Logo"


def test_a_model_that_lost_the_truths_classes_does_not_pass():
    truth = laid_out()
    renamed = truth | {"annotations": predict(truth), "categories": [{"id": n, "name": f"x{n}"} for n in range(1, 5)]}
    comparison = compare(evaluate(truth, predict(truth)), evaluate(truth, renamed))
    assert comparison.verdict == "regressed" and comparison.findings[0]["kind"] == "wrong_class"
    assert "count as wrong" in comparison.cautions[-1]


def test_other_truths_and_settings_are_refused():
    truth = laid_out()
    boxes, moved = predict(truth), copy.deepcopy(truth)
    moved["annotations"][0]["bbox"][0] += 1
    baseline = evaluate(truth, boxes)
    with pytest.raises(InputError, match="different truths: 1 page of 12"):
        compare(baseline, evaluate(moved, boxes))
    with pytest.raises(InputError, match=r"different min_score \(0.25 and 0.5\)"):
        compare(baseline, evaluate(truth, boxes, min_score=0.5))
    with pytest.raises(InputError, match="at least one candidate"):
        compare(baseline)
    with pytest.raises(InputError, match="results of evaluate"):
        compare(baseline, "model.json")
    with pytest.raises(InputError, match="--min-change"):
        compare(baseline, baseline, min_change=float("nan"))
