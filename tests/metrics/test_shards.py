"""A data set that is scored shard by shard gives what it gives whole."""

import random
from dataclasses import asdict

import numpy as np
import pytest

from layout_report import evaluate
from layout_report.metrics import shards
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import GroupMatrices
from support.scenes import messy_scene


def flat(value, path=""):
    if isinstance(value, dict):
        return {key: leaf for name, each in value.items() for key, leaf in flat(each, f"{path}.{name}").items()}
    return {path: value}


def scores_of(evaluation):
    matchings = evaluation.statistics().matchings
    parts = [evaluation.detection.matches, matchings.any_class, matchings.coco, evaluation.pixels]
    parts += [evaluation.cote_areas, evaluation.fates, evaluation.order]
    by_page = evaluation.figures(np.arange(len(evaluation.dataset.pages)), len(evaluation.dataset.pages))
    benchmark, coco = evaluation.benchmark_only_figures()
    return flat(dict(enumerate(map(asdict, parts))) | by_page | benchmark | {"coco": coco})


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.parametrize("options", [{}, {"protocol": "voc"}, {"iou_type": "segm", "min_score": {"class 3": 0.6}}])
def test_every_score_is_the_same(options, erased, monkeypatch):
    truth, predictions = messy_scene(3, pages=16)
    rng = random.Random(0)
    for box in truth["annotations"] + predictions:
        x, y, width, height = box["bbox"]
        box |= {"order": rng.randrange(9), "segmentation": [[x, y, x + width, y, x, y + height]] * rng.randrange(2)}
    report = evaluate(truth, predictions, **options).report
    dataset = report.dataset.as_one_class() if erased else report.dataset
    whole = scores_of(Evaluation(dataset, report.settings))

    monkeypatch.setattr(shards, "BOXES_A_SHARD", 60)
    evaluation = Evaluation(dataset, report.settings)
    for key, values in scores_of(evaluation).items():
        np.testing.assert_allclose(values, whole[key], atol=1e-9, err_msg=key)
    assert len(list(shards.shards_of(dataset))) > 3
    assert not {"pairs", "units", "claims", "kept_on_page", "truth_shapes"} & vars(evaluation).keys()


def test_the_narrow_columns_of_many_pages_and_classes_do_not_overflow():
    last, one = np.array([2_000]), np.ones(1)
    matrices = GroupMatrices.added_up(2_001, np.array([2_000_000]), last, last, one)
    again = GroupMatrices.added_up(2_001, matrices.group, matrices.row, matrices.column, one)
    assert (again.group.tolist(), again.mean_f1(2_000_001)[-1], again.total()[-1, -1]) == ([2_000_000], 1, 1)
