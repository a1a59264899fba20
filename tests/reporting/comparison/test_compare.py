import copy
import datetime
import json
import random
from dataclasses import replace

import numpy as np
import pytest

from layout_report import InputError, evaluate
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.settings import Settings
from layout_report.reporting.api.compare import compare, compare_files
from layout_report.reporting.options import InputOptions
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

TABLE = 4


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
    moved[2, rows] = left + (right - left) * {"loose_fit": 0.3, "clipped": 0.75, "split": 0.4}[kind]
    narrower = replace(model, predictions=boxes_of(boxes.page, boxes.label, moved, boxes.score))
    return (
        with_more(narrower, rows, np.array([right - 0.45 * (right - left), top, right, bottom]))
        if kind == "split"
        else narrower
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["missed", "duplicate", "spurious", "loose_fit", "split", "clipped"])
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


def test_a_real_model_that_only_loses_its_weak_boxes_has_gained_nothing(real_data):
    truth = real_data / "publaynet/samples.json"
    boxes = json.loads((real_data / "publaynet/predictions.json").read_text())
    whole, cut = evaluate(truth, boxes), evaluate(truth, [box for box in boxes if box["score"] >= 0.25])
    assert (compare(whole, cut).verdict, compare(cut, whole).verdict) == ("regressed", "improved")


def test_a_model_against_itself_is_unchanged(model):
    comparison = compared(model, model, min_change=0)
    assert (comparison.verdict, comparison.findings) == ("unchanged", [])
    assert not comparison.changes.change.any()


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0.01, 1, 8])
def test_slightly_smaller_boxes_count_at_any_scale(model, scale):
    def scaled(boxes, inset=0):
        corners = (boxes.corners + np.array([[inset], [inset], [-inset], [-inset]])) * scale
        return boxes_of(boxes.page, boxes.label, corners, boxes.score)

    truth = replace(model, pages=replace(model.pages, size=model.pages.size * scale), truth=scaled(model.truth))
    comparison = compared(*(replace(truth, predictions=scaled(model.predictions, inset)) for inset in (0, 0.95)))
    assert (comparison.verdict, comparison.findings[0]["kind"]) == ("regressed", "fit")
    assert "shorter" in comparison.findings[0]["text"]


def test_the_jitter_of_an_export_is_unchanged(model, rng):
    corners = model.predictions.corners + rng.normal(0, 0.05, model.predictions.corners.shape)
    boxes = boxes_of(model.predictions.page, model.predictions.label, corners, model.predictions.score)
    assert compared(model, replace(model, predictions=boxes)).verdict == "unchanged"


def test_one_emptied_page_fails_the_gate(model):
    comparison = compared(model, without(model, model.predictions.page == 7))
    (finding,) = comparison.findings
    assert comparison.regressed and finding["text"].endswith("1 page lost all its predictions (page_7.png).")


def test_an_emptied_page_that_does_not_count_is_still_named(model):
    comparison = compared(model, without(model, model.predictions.page == 7), min_change=0.9)
    assert comparison.cautions == ["In new 1, 1 page lost all its predictions (page_7.png)."]


def test_losing_a_false_box_on_a_blank_page_is_no_breakage(model):
    blank = replace(model, truth=model.truth.take(np.flatnonzero(model.truth.page != 7)))
    assert not compared(blank, without(blank, blank.predictions.page == 7)).regressed


@pytest.mark.parametrize("retrained", [False, True])
def test_one_ruined_document_fails_the_gate(model, rng, retrained):
    candidate, documents = draw_model(rng, model) if retrained else model, model.pages.documents
    longest = np.bincount(documents.index).argmax()
    inside = documents.index[candidate.predictions.page] == longest
    comparison = compared(model, with_boxes(candidate, label=np.where(inside, 3, candidate.predictions.label)))
    (finding,) = comparison.findings
    assert comparison.regressed and (finding["kind"], finding["other_class"]) == ("wrong_class", "Picture")
    assert finding["document"] == documents.names[longest]


def test_a_model_with_no_predictions_is_reported(model):
    (finding,) = compared(model, without(model, model.predictions.score >= 0)).findings
    assert "to 0.000: 500 pages lost all their predictions" in finding["text"]


def test_a_page_whose_scores_sank_is_not_said_to_have_no_boxes(model):
    boxes = model.predictions
    comparison = compared(model, with_boxes(model, score=np.where(boxes.page == 7, 0.1, boxes.score)))
    assert "1 page lost all its predictions with a score of 0.25 or more" in comparison.findings[0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize("retrained", [False, True])
def test_a_fault_in_two_slices_names_both(model, rng, retrained):
    candidate = draw_model(rng, model) if retrained else model
    boxes = candidate.predictions
    is_hit = (model.pages.attributes["category"].index[boxes.page] < 2) & (boxes.label == LIST_ITEM)
    comparison = compared(model, with_boxes(candidate, label=np.where(is_hit, 0, boxes.label)))
    (finding,) = comparison.findings
    assert set(finding["slices"]) == {"category=manuals", "category=patents"}
    assert all("manuals" in text and "patents" in text for text in (finding["text"], *comparison.changes.why.dropna()))


def test_a_cause_is_given_only_where_it_is_at_work(model, rng):
    category = model.pages.attributes["category"].index[model.predictions.page]
    renamed = relabelled(rng, model, 1)
    changes = compared(model, without(renamed, (category == 1) & (rng.random(len(category)) < 0.2))).changes
    why = changes[changes.counts & changes["class"].isna()].groupby("slice").why.agg(set)
    assert why["category=manuals"] == {"Wrong class: List-item as Text, in manuals"}
    assert why["category=patents"] == {"Missed, in patents"}
    assert changes[~changes.counts].why.isna().all()


def test_losing_the_boxes_below_the_threshold_is_told_from_a_worse_ranking(model, rng):
    boxes = model.predictions
    is_weak = rng.random(len(boxes)) < 0.2
    baseline = with_boxes(model, score=np.where(is_weak, 0.1, boxes.score))
    (finding,) = compared(baseline, without(baseline, is_weak)).findings
    assert finding["kind"] == "scores"
    assert "regions no longer have a matching box that scores below 0.25" in finding["text"]


def test_boxes_below_the_threshold_are_charged_with_what_they_were_worth(model, rng):
    boxes = model.predictions
    is_weak, is_lost = (rng.random(len(boxes)) < share for share in (0.15, 0.08))
    baseline = with_boxes(model, score=np.where(is_weak, 0.1, boxes.score))
    worth = -compared(baseline, without(baseline, is_weak)).review.pairs[0].benchmark["map"]["change"]
    findings = compared(baseline, without(baseline, is_weak | is_lost)).findings
    assert next(each["cost"] for each in findings if each["kind"] == "scores") == pytest.approx(worth, rel=0.15)


def test_a_class_that_is_renamed_is_not_blamed_on_its_low_scores(model):
    label = model.predictions.label
    faint = with_boxes(model, score=model.predictions.score / 10)
    findings = compared(faint, with_boxes(model, label=np.where(label == LIST_ITEM, 0, label))).findings
    assert [named(each)[:3] for each in findings if each["outcome"] == "worse"] == [
        ("wrong_class", "List-item", "Text")
    ]


def test_the_luck_of_retraining_is_not_given_as_a_cause():
    for seed in (8, 9, 17, 18, 19):  # each has a run of bad luck that is a fair part of the drop
        random = np.random.default_rng(seed)
        truth = draw_truth(random, 150, (10, 10))
        baseline, retrained = draw_model(random, truth), draw_model(random, truth)
        narrower = spoiled(retrained, "clipped", np.flatnonzero(retrained.predictions.label == TABLE))
        findings = compared(baseline, narrower).findings
        causes = {each["class"] for each in findings if each["outcome"] == "worse" and each["kind"] != "unexplained"}
        assert causes == {"Table"}, seed


def test_a_class_that_is_renamed_with_its_false_boxes_is_named(model, rng):
    label = model.predictions.label
    label = np.where(rng.random(len(label)) < 0.012, TABLE, label)
    baseline = without(model, label == TABLE)
    candidate = with_boxes(model, label=np.where(label == TABLE, 3, label))
    told = [named(each)[:3] for each in compared(baseline, candidate).findings if each["outcome"] == "worse"]
    assert told[0] == ("wrong_class", "Table", "Picture")


def test_a_class_that_vanishes_with_too_few_regions_to_count_is_named(model, rng):
    is_rare = model.truth.label == 8
    is_spare = is_rare & (np.cumsum(is_rare) > 1)
    truth = replace(model, truth=model.truth.take(np.flatnonzero(~is_spare)))
    baseline, retrained = (without_some(rng, replace(truth, predictions=truth.truth), 0.1) for _ in range(2))
    comparison = compared(baseline, without(retrained, retrained.predictions.label == 8), max_drop=0.1)
    assert comparison.verdict == "unchanged"
    assert comparison.cautions[-1].startswith("new 1 no longer finds any region of Title (1 of 1 before).")


def test_a_model_without_the_truths_classes_is_judged_on_any_class(model, rng):
    classes, has = (*model.classes, "block"), np.arange(len(model.classes) + 1) < len(model.classes)
    plain = replace(model, classes=classes, truth_has=has, model_has=~has)
    plain = with_boxes(plain, label=0 * plain.predictions.label + len(model.classes))
    comparison = compared(plain, spoiled(plain, "spurious", np.arange(0, len(plain.predictions), 10)))
    assert comparison.regressed and comparison.findings[0]["metric"].endswith("_any_class")


def test_findings_have_every_key_of_a_single_models(model, rng):
    perfect = replace(model, predictions=model.truth)
    result = result_of(without_some(rng, perfect, 0.2))
    (finding,) = compare(result_of(perfect, "old"), result).findings
    assert finding.keys() >= result.findings[0].keys()
    assert finding["f1_gain"] == pytest.approx(1 - result.benchmark["f1"])


def test_no_interval_is_impossible_and_none_of_equal_models_leaves_out_zero(model, rng):
    equal, ruined = (compared(model, each).changes for each in (draw_model(rng, model), without_some(rng, model, 0.97)))
    assert not ((equal.low > 0) | (equal.high < 0)).any()
    rows = ruined[ruined.metric.isin(["ap", "map", "f1"])]
    assert (rows.baseline + rows.low >= -1e-9).all() and (rows.baseline + rows.high <= 1 + 1e-9).all()


@pytest.mark.slow
def test_unchanged_states_a_drop_that_is_caught(model, rng):
    retrained = draw_model(rng, model)
    comparison = compared(model, retrained)
    least = comparison.review.pairs[0].smallest_drops["f1"]
    assert comparison.verdict == "unchanged" and f"{least:.3f} in F1" in comparison.headline
    assert f"{comparison.review.pairs[0].benchmark['f1']['least_fall']:.3f} in F1" in comparison.headline
    assert least >= comparison.review.pairs[0].difference.falls.least[1, 0]
    planted = (compared(model, without_some(rng, retrained, share)) for share in np.arange(0.02, 0.2, 0.02))
    assert next(each for each in planted if each.review.pairs[0].benchmark["f1"]["change"] <= -least).regressed


def test_a_rare_class_that_is_no_longer_predicted_counts():
    truth, boxes = demo("truth"), demo("model_a")
    (table,) = (each["id"] for each in truth["categories"] if each["name"] == "Table")
    rare = [each for each in boxes if each["category_id"] == table]
    pages = {each["image_id"] for each in rare}
    truth["annotations"] = [a for a in truth["annotations"] if a["category_id"] != table or a["image_id"] in pages]
    assert sum(each["category_id"] == table for each in truth["annotations"]) < 10
    comparison = compare(evaluate(truth, boxes), evaluate(truth, [each for each in boxes if each not in rare]))
    assert comparison.regressed and named(comparison.findings[0])[:2] == ("missed", "Table")


def test_the_demos_models_each_have_faults_of_their_own():
    comparison = compare(*(evaluate(demo("truth"), demo(name)) for name in ("model_a", "model_b")))
    told = {(each["kind"], each["class"], each["outcome"]) for each in comparison.findings}
    assert told >= {("missed", "Footnote", "worse"), ("wrong_class", "Table", "better")}
    assert comparison.verdict == "mixed" and "only 7 documents" in comparison.cautions[0]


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
    assert [(each.model, each.verdict) for each in comparison.review.standings] == [
        ("new 2", "improved"),
        ("old", None),
        ("new 1", "regressed"),
    ]
    assert comparison.regressed and comparison.findings[0]["model"] == "new 1"
    assert [each["text"].partition(": ")[0] for each in comparison.findings] == ["new 1", "new 2"]


def test_files_of_one_name_are_told_apart(tmp_path):
    truth = laid_out()
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "results.json").write_text(json.dumps(predict(truth)))
    files = [tmp_path / folder / "results.json" for folder in ("a", "b")]
    comparison = compare_files(
        truth, files[0], files[1:], InputOptions(), Settings(), datetime.date.today(), Thresholds()
    )
    assert comparison.headline.startswith("Against a/results.json: b/results.json did not change measurably.")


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
    dataset = baseline.report.dataset
    with pytest.raises(InputError, match=r"different min_score for Table \(0.25 and 0.6\)"):
        compare(result_of(dataset), result_of(dataset, class_min_scores=(("Table", 0.6),)))
    with pytest.raises(InputError, match="at least one candidate"):
        compare(baseline)
    with pytest.raises(InputError, match="results of evaluate"):
        compare(baseline, "model.json")
    with pytest.raises(InputError, match="--min-change"):
        compare(baseline, baseline, min_change=float("nan"))
    with pytest.raises(InputError, match="--max-drop takes a number from 0 to 1"):
        compare(baseline, baseline, max_drop=5)


def test_results_whose_pages_and_classes_are_spelt_differently_are_joined():
    truth = laid_out()
    images = [each | {"file_name": f"PNG/{each['file_name']}"} for each in truth["images"]]
    respelt = truth | {"images": images, "categories": [c | {"name": c["name"].upper()} for c in truth["categories"]]}
    assert compare(evaluate(truth, predict(truth)), evaluate(respelt, predict(truth)[::2])).regressed


def test_one_class_map_that_two_models_use_differently_gets_no_caution(tmp_path):
    truth = laid_out()
    first = truth["categories"][0]
    (tmp_path / "map.toml").write_text(f'[predictions]\nother = "{first["name"]}"\n')
    renamed = [first | {"name": "other"}, *truth["categories"][1:]]
    models = (truth | {"annotations": predict(truth), "categories": each} for each in (truth["categories"], renamed))
    comparison = compare(*(evaluate(truth, model, class_map=tmp_path / "map.toml") for model in models))
    assert comparison.verdict == "unchanged" and not any("different" in text for text in comparison.cautions)
