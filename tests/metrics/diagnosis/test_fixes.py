import json
import random

import numpy as np
import pytest

from layout_report import evaluate
from layout_report.metrics.diagnosis.fixes import choosing_half
from layout_report.metrics.diagnosis.post_processing import PostProcessor
from support.planting import plant
from support.scenes import coco, messy_scene, results, tidy_scene


def spoiled(rule, seed=0):
    truth, predictions = tidy_scene(seed)
    rng = random.Random(seed)

    def extra(box):
        x, y, width, height = box["bbox"]
        return {
            "threshold": box | {"bbox": [860 + x / 7, y, 50, 40], "score": rng.uniform(0.26, 0.45)},
            "duplicates": box | {"bbox": [x + 45, y, width, height], "category_id": 1, "score": box["score"] - 0.01},
            "wrappers": box | {"bbox": [x - 5, y - 5, 370, 290]} if y < 700 else None,
            "inner": box | {"bbox": [x + 5, y + 5, 100, 30]},
        }[rule]

    return truth, predictions + [new for box in predictions[::4] if (new := extra(box))]


@pytest.mark.parametrize("rule", ["threshold", "duplicates", "wrappers", "inner"])
def test_the_rule_that_undoes_the_damage_is_recommended(rule):
    fixes = evaluate(*spoiled(rule)).report.diagnosis.fixes
    assert list(fixes.best.recipe) == [rule]
    assert (fixes.promised.cote, fixes.promised.f1) == pytest.approx((1, 1))


def test_nothing_is_recommended_where_nothing_helps():
    truth, predictions = tidy_scene(0)
    predictions, _ = plant("missed", truth, predictions, lambda box, image: box["category_id"] == 1)
    fixes = evaluate(truth, predictions).report.diagnosis.fixes
    assert fixes.best is None
    assert not any(fix.recommended for fix in fixes.single.values())


def test_a_gain_on_the_choosing_half_alone_is_not_recommended():
    truth, damaged = spoiled("inner")
    perfect = tidy_scene(0)[1]
    _, chooses = choosing_half(evaluate(truth, perfect).report.dataset.pages)
    predictions = perfect + [box for box in damaged[len(perfect) :] if chooses[box["image_id"] - 1]]
    fix = evaluate(truth, predictions).report.diagnosis.fixes.single["inner"]
    assert fix.dropped > 0
    assert (fix.change.cote, fix.change.f1, fix.recommended) == (0, 0, False)


@pytest.mark.parametrize("seed", range(6))
def test_the_fixed_file_scores_as_promised(seed, tmp_path):
    truth, predictions = messy_scene(seed, pages=30, step=(1, 0.1)[seed % 2])
    predictions += [box | {"score": 0.3, "category_id": 0} for box in predictions[::2]]
    result = evaluate(truth, predictions, write_fixed=tmp_path / "fixed.json")
    result.write(tmp_path, formats="json")
    fixes = json.loads((tmp_path / "summary.json").read_text())["fixes"]
    promised = fixes["promised"]
    after = evaluate(truth, tmp_path / "fixed.json", min_score=promised.pop("min_score"))
    assert fixes["recommended"]
    assert promised == pytest.approx({key: after.benchmark[key] for key in promised}, abs=1e-9)

    _, chooses = choosing_half(result.report.dataset.pages)
    before, after = (side.report.evaluation.figures(-chooses.astype(int)) for side in (result, after))
    for key in promised:
        assert fixes["recommended"][f"{key}_change"] == pytest.approx(after[key][0] - before[key][0], abs=1e-9)


def test_the_curve_equals_scoring_at_each_threshold():
    truth, predictions = messy_scene(1)
    curve = evaluate(truth, predictions, min_score=0.33).report.diagnosis.fixes.curve
    assert 0.33 in curve["threshold"]
    for step, threshold in enumerate(curve.pop("threshold")):
        figures = evaluate(truth, [box for box in predictions if box["score"] >= threshold], min_score=0).benchmark
        assert {key: values[step] for key, values in curve.items()} == pytest.approx(
            {key: figures[key] for key in curve}
        )


def test_a_suppressed_box_suppresses_nothing():
    chain = [[("Text", 10 * n, 0, 40, 10, {"score": 0.9 - n / 10}) for n in range(5)]]
    boxes = evaluate(coco(chain), results(chain)).report.dataset.predictions
    _, is_kept = PostProcessor(boxes, np.arange(5), 0.25).apply({"duplicates": 0.5})
    assert is_kept.tolist() == [True, False, True, False, True]


def test_a_lower_threshold_takes_nothing_out_of_the_file():
    truth, predictions = tidy_scene(0)
    doubted = [box | {"score": (0.9, 0.12, 0.01)[row % 3]} for row, box in enumerate(predictions)]
    fixes = evaluate(truth, doubted).report.diagnosis.fixes
    assert (fixes.best.recipe, fixes.best.change.map, len(fixes.survivors)) == ({"threshold": 0.1}, 0, len(doubted))


def test_where_map_leads_no_fix_may_lower_it():
    truth, predictions = spoiled("inner")
    right = len(truth["annotations"])
    nested = [box | {"bbox": [box["bbox"][0] + 110, box["bbox"][1] + 5, 30, 30]} for box in predictions[1:400:12]]
    truth["annotations"] += [{key: box[key] for key in ("image_id", "category_id", "bbox")} for box in nested]
    predictions[right:] = [box | {"score": 0.3} for box in nested + predictions[right:]]
    assert evaluate(truth, predictions).report.diagnosis.fixes.best.change.map < -0.005
    assert evaluate(truth, predictions, protocol="voc").report.diagnosis.fixes.best is None
