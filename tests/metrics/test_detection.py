import numpy as np
import pytest

from layout_report import evaluate
from layout_report.metrics import matching
from support.references import plain_voc_ap, pycocotools_ap, pycocotools_evaluation
from support.scenes import coco, messy_scene, results


def close(expected):
    return pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_coco_figures_equal_pycocotools(seed):
    truth, predictions = messy_scene(seed, classes=(1, 4, 70)[seed % 3], step=(1, 4, 0.1, 8)[seed % 4])
    reference = pycocotools_evaluation(truth, predictions)
    result = evaluate(truth, predictions, metrics=["ap"])
    assert result.benchmark["coco"] == close(np.where(reference.stats < 0, np.nan, reference.stats).tolist())
    assert result.classes["ap"].tolist() == close(pycocotools_ap(reference).mean(axis=0).tolist())
    assert result.classes["ap50"].tolist() == close(pycocotools_ap(reference)[0].tolist())


def test_matching_in_many_waves_equals_pycocotools(monkeypatch):
    monkeypatch.setattr(matching, "_PLAIN_PAIRS_A_WAVE", 3)
    truth, predictions = messy_scene(1, classes=4)
    reference = pycocotools_evaluation(truth, predictions).stats
    figures = evaluate(truth, predictions, metrics=["ap"]).benchmark["coco"]
    assert figures == close(np.where(reference < 0, np.nan, reference).tolist())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_every_level_equals_pycocotools_on_its_own_pages(seed):
    truth, predictions = messy_scene(seed, step=2)
    result = evaluate(truth, predictions, metrics=["ap"])
    levels = [(result.pages, "page", "file_name"), (result.documents, "document", "doc_name")]
    checked = 0
    for table, column, field in [*levels, (result.slices, "value", "doc_category")]:
        for row in table.to_dict("records"):
            images = [image for image in truth["images"] if image[field] == row[column]]
            ids = {image["id"] for image in images}
            regions, found = (
                [b for b in boxes if b["image_id"] in ids] for boxes in (truth["annotations"], predictions)
            )
            if found:
                stats = pycocotools_evaluation(truth | {"images": images, "annotations": regions}, found).stats[:2]
                assert [row["map"], row["map50"]] == close(np.where(stats < 0, np.nan, stats).tolist())
                checked += 1
    assert checked > 12


@pytest.mark.parametrize(("seed", "iou"), [(0, 0.5), (1, 0.3), (2, 0.72), (3, 1.0)])
def test_box_counts_follow_the_coco_matching(seed, iou):
    truth, predictions = messy_scene(seed, step=2)
    kept = [box for box in predictions if box["score"] >= 0.5]
    reference = pycocotools_evaluation(truth, kept, ious=[iou])
    pages = [page for page in reference.evalImgs if page and page["aRng"] == [0, 1e10]]
    hits = sum(((page["dtMatches"] > 0) & ~page["dtIgnore"].astype(bool)).sum() for page in pages)
    counted = sum((~page["dtIgnore"].astype(bool)).sum() for page in pages)
    regions = sum(not box["iscrowd"] for box in truth["annotations"])
    figures = evaluate(truth, predictions, iou=iou, min_score=0.5).benchmark
    assert hits
    assert [figures[key] for key in ("precision", "recall", "f1")] == close(
        [hits / counted, hits / regions, 2 * hits / (counted + regions)]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_any_class_figures_are_those_of_a_single_class(seed):
    truth, predictions = messy_scene(seed)
    one_class = truth | {"annotations": [box | {"category_id": 0} for box in truth["annotations"]]}
    renamed = [box | {"category_id": 0} for box in predictions]
    figures = evaluate(truth, predictions).benchmark
    assert figures["map_any_class"] == close(pycocotools_evaluation(one_class, renamed).stats[0])
    assert figures["f1_any_class"] == close(evaluate(one_class, renamed).benchmark["f1"])


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["voc", "voc07"])
@pytest.mark.parametrize("seed", range(6))
def test_voc_ap_equals_a_plain_loop(seed, protocol):
    truth, predictions = messy_scene(seed, classes=(3, 69)[seed % 2], step=2)
    iou = (0.5, 0.3, 0.7)[seed % 3]
    expected = [plain_voc_ap(truth, predictions, c["id"], iou, protocol == "voc07") for c in truth["categories"]]
    result = evaluate(truth, predictions, protocol=protocol, iou=iou)
    assert result.classes["ap"].tolist() == close(expected)
    assert [result.benchmark["map"], result.benchmark["map50"]] == close([np.nanmean(expected)] * 2)


def test_the_cap_of_100_applies_to_map_alone():
    page = [[("Text", 10 * (n % 15), 10 * (n // 15), 8, 8) for n in range(150)]]
    result = evaluate(coco(page, size=(150, 100)), results(page))
    assert result.benchmark["map"] == result.pages["map"][0] == close(67 / 101)
    assert [result.benchmark[key] for key in ("map_uncapped", "map_any_class", "recall", "cote")] == [1, 1, 1, 1]
    assert {"map", "map_uncapped"} <= set(result.report.headline)


def test_a_dense_stack_matches_as_in_pycocotools():
    rng = np.random.default_rng(0)
    stack = [
        [("Text", *rng.integers(10, 16, 2).tolist(), *rng.integers(28, 38, 2).tolist()) for _ in range(n)]
        for n in (60, 140)
    ]
    truth, predictions = coco(stack[:1]), [box | {"score": rng.integers(9) / 8} for box in results(stack[1:])]
    figures = evaluate(truth, predictions).benchmark
    assert figures["coco"][:5] == close(pycocotools_evaluation(truth, predictions).stats[:5].tolist())
    assert figures["map_uncapped"] == close(np.nanmean(pycocotools_ap(pycocotools_evaluation(truth, predictions, 999))))


def test_mean_iou_takes_each_regions_best_kept_box_of_any_class():
    truth = coco([[("Text", 0, 0, 10, 10), ("Text", 50, 50, 10, 10)]])
    predictions = results([[("Table", 0, 0, 10, 4), ("Text", 0, 0, 10, 2), ("Text", 50, 50, 10, 10, {"score": 0.1})]])
    assert evaluate(truth, predictions).benchmark["mean_iou"] == close(0.2)


def test_predictions_without_scores_rank_in_file_order():
    truth = coco([[("Text", 0, 0, 10, 10)], []])
    hit, false = ({"image_id": page, "category_id": 1, "bbox": [0, 0, 10, 10]} for page in (1, 2))
    assert evaluate(truth, [hit, false]).benchmark["map"] == 1
    assert evaluate(truth, [false, hit]).benchmark["map"] == 0.5


def test_a_filled_in_score_of_one_ranks_as_in_pycocotools():
    truth, predictions = messy_scene(3)
    predictions = [box | {"score": 1.0} for box in predictions]
    assert evaluate(truth, predictions).benchmark["map"] == close(pycocotools_evaluation(truth, predictions).stats[0])


def test_precision_recall_curves_equal_pycocotools():
    truth, predictions = messy_scene(5)
    expected = pycocotools_evaluation(truth, predictions).eval["precision"][0, :, :, 0, -1].T
    assert evaluate(truth, predictions).report.evaluation.detection.precision_recall_curves() == close(expected)
