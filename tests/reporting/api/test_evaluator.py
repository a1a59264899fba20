"""Scoring inside a training loop."""

import os
import pickle
import re

import numpy as np
import pytest
from PIL import Image

from layout_report import Evaluator, InputError, evaluate
from layout_report.reporting.inputs import batch_loading
from support.scenes import coco, messy_scene, results

CLASSES = {1: "Text", 2: "Table"}
TARGET = {"boxes": [[10, 10, 50, 30]], "labels": [1]}
HIT = TARGET | {"scores": [0.9]}


class Tensor:
    """What is used of a tensor on a GPU, which NumPy cannot read as it is."""

    def __init__(self, values, is_on_cpu=False):
        self.values, self.is_on_cpu = np.asarray(values), is_on_cpu

    def detach(self):
        return self

    def cpu(self):
        return Tensor(self.values, True)

    def double(self):
        return self

    def is_floating_point(self):
        return self.values.dtype.kind == "f"

    def __gt__(self, number):
        return Tensor(self.values > number, self.is_on_cpu)

    def __array__(self, dtype=None, copy=None):
        if not self.is_on_cpu:
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        return self.values.astype(dtype)


def as_dicts(truth, predictions):
    def page(image, boxes, **keys):
        own = [box for box in boxes if box["image_id"] == image["id"]]
        corners = [[x, y, x + width, y + height] for x, y, width, height in (box["bbox"] for box in own)]
        return {"boxes": corners, **{name: [box[key] for box in own] for name, key in keys.items()}}

    return [
        (
            page(image, predictions, labels="category_id", scores="score"),
            page(image, truth["annotations"], labels="category_id", iscrowd="iscrowd", area="area")
            | {"page": image["id"], "size": (image["width"], image["height"]), "document": image["doc_name"]},
        )
        for image in truth["images"]
    ]


@pytest.fixture(scope="module")
def scene():
    truth, predictions = messy_scene(5, pages=30)
    for box in truth["annotations"]:
        del box["ssu_id"]
    classes = {category["id"]: category["name"] for category in truth["categories"]}
    return classes, as_dicts(truth, predictions), evaluate(truth, predictions)


def fed(classes, pages, **options):
    evaluator = Evaluator(classes, **options)
    for first in range(0, len(pages), 4):
        evaluator.update(*map(list, zip(*pages[first : first + 4], strict=True)))
    return evaluator


def assert_same(result, expected):
    figures, wanted = dict(result.benchmark), dict(expected.benchmark)
    assert figures.pop("coco") == pytest.approx(wanted.pop("coco"), nan_ok=True)
    assert figures == pytest.approx(wanted, nan_ok=True)
    assert list(result.classes["ap"]) == pytest.approx(list(expected.classes["ap"]), nan_ok=True)


def test_the_figures_equal_those_from_files(scene):
    classes, pages, expected = scene
    assert_same(fed(classes, pages).compute(), expected)


def test_ranks_that_share_pages_merge_through_pickles(scene):
    classes, pages, expected = scene
    ranks = [fed(classes, pages[rank::3] + pages[:2]) for rank in range(3)]
    result = ranks[2].merge(*pickle.loads(pickle.dumps(ranks[:2]))).compute()
    assert_same(result, expected)
    assert ("repeated_pages", 6) in [(check["kind"], check["count"]) for check in result.checks]
    with pytest.raises(InputError, match="same classes"):
        ranks[0].merge(Evaluator(classes, min_score=0.5))


@pytest.mark.slow
def test_shards_from_a_dask_cluster_merge_into_the_whole(scene):
    from dask.distributed import Client  # slow to import

    classes, pages, expected = scene

    def run_shard(shard):
        evaluator = Evaluator(classes)
        evaluator.update(*map(list, zip(*pages[shard], strict=True)))
        return evaluator, os.getpid()

    shards = [slice(first, first + 8) for first in range(0, len(pages), 6)]  # they overlap, as samplers' do
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        (first, *others), processes = zip(*client.gather(client.map(run_shard, shards)), strict=True)
    assert os.getpid() not in processes
    assert_same(first.merge(*others).compute(), expected)


def test_tensors_are_copied_and_reset_forgets_them():
    evaluator, boxes = Evaluator(["Background", "Text"]), np.array(TARGET["boxes"], float)
    evaluator.update([{key: Tensor(value) for key, value in HIT.items()}] * 2, [TARGET | {"boxes": boxes}] * 2)
    boxes += 100
    assert (evaluator.compute().benchmark["map"], evaluator.compute().benchmark["pages"]) == (1, 2)
    evaluator.reset()
    with pytest.raises(InputError, match="nothing to score"):
        evaluator.compute()


@pytest.mark.slow
@pytest.mark.parametrize(
    "prediction",
    [
        {"boxes": [], "labels": [], "scores": []},
        {"boxes": np.zeros((0, 4))},
        {"boxes": [[np.nan, 0, 1, 1], [0, 0, 1e30, np.inf], [1, 1, 5, 5]], "labels": [1] * 3, "scores": [1, 1, np.nan]},
        {"boxes": [[50, 30, 10, 10]] * 9, "labels": [1] * 9, "scores": [0.5] * 9},
        {"boxes": [[0.1, 0.1, 0.5, 0.3]] * 40, "labels": [0, 7] * 20, "scores": np.linspace(-3, 3, 40)},
    ],
    ids=["nothing", "only empty boxes", "no numbers", "inside out", "specks of other classes"],
)
def test_an_untrained_model_is_never_refused(prediction, tmp_path, monkeypatch):
    monkeypatch.setattr(batch_loading, "MOST_BOXES_A_PAGE", 30)
    result = fed(CLASSES, [(prediction, TARGET | {"size": (100, 100)})] * 12).compute()
    assert (result.benchmark["map"], result.benchmark["intact"]) == (0, 0)
    assert result.benchmark["predictions"] <= 12 * 30
    assert result.write(tmp_path, formats="json")


@pytest.mark.parametrize(
    ("predictions", "targets", "message"),
    [
        (HIT, TARGET, "a list with a dict"),
        ([HIT], [TARGET] * 2, "1 predictions for 2 targets"),
        ([{"labels": [1]}], [TARGET], r"predictions\[0\] has no 'boxes'"),
        ([{"masks": [[[1]]]}], [TARGET], 'pass iou_type="segm"'),
        ([HIT | {"scores": [0.9, 0.8]}], [TARGET], "1 boxes and 2 scores"),
        ([HIT], [TARGET | {"boxes": [[1, 2, 3]]}], "four corners"),
        ([HIT], [TARGET | {"labels": ["Text"]}], "not an array of numbers"),
        ([HIT], [TARGET | {"image": np.zeros((2, 2))}], "the path of the page's image"),
    ],
)
def test_a_malformed_batch_is_named_at_once(predictions, targets, message):
    with pytest.raises(InputError, match=message):
        Evaluator(CLASSES).update(predictions, targets)


def painted(left, top, right, bottom, inside=1, outside=0):
    picture = np.full((1, 40, 60), outside)
    picture[:, top:bottom, left:right] = inside
    return {"masks": picture, "labels": [1], "scores": [0.9]}


@pytest.mark.parametrize(
    "masks",
    [
        painted(10, 10, 50, 30, True, False)["masks"],
        painted(10, 10, 50, 30, 255)["masks"].tolist(),
        Tensor(painted(10, 10, 50, 30, 0.7, 0.4)["masks"][:, None]),
    ],
    ids=["truth values", "lists", "probabilities on a GPU, as torchvision has them"],
)
def test_a_mask_gives_its_box_and_its_pages_size(masks):
    nothing = {"masks": [], "labels": []}
    pages = [(HIT | {"boxes": [[0, 0, 1, 1]], "masks": masks}, painted(10, 10, 50, 20)), (nothing, nothing)]
    result = fed(CLASSES, pages, iou_type="segm").compute()
    dataset = result.report.dataset
    assert dataset.predictions.corners.T.tolist() == [[10, 10, 50, 30]]
    assert dataset.pages.size[:, 0].tolist() == [60, 40]
    assert result.benchmark["mean_iou"] == 0.5
    assert result.pages["excess"][0] == pytest.approx(400 / 2000)


def test_no_masks_have_no_size_to_refuse():
    nothing = {"masks": np.zeros((0, 1, 28, 28)), "labels": []}
    pages = [
        (nothing, painted(0, 0, 9, 9)),
        (painted(0, 0, 9, 9), nothing),
        (nothing, {"masks": np.zeros((0, 40, 60))}),
    ]
    assert fed(CLASSES, pages, iou_type="segm").compute().report.dataset.pages.size.T.tolist() == [[60, 40]] * 3


def test_the_weakest_masks_past_the_limit_are_left_out(monkeypatch):
    monkeypatch.setattr(batch_loading, "LONGEST_OUTLINES_A_PAGE", 100)
    right, specks = painted(10, 10, 50, 30), np.indices((1, 40, 60)).sum(axis=0) % 2
    predicted = {"masks": np.vstack([specks, right["masks"], 0 * specks]), "labels": [1] * 3, "scores": [0.3, 0.9, 0.5]}
    result = fed(CLASSES, [(predicted, right)] * 2, iou_type="segm").compute()
    assert result.report.dataset.predictions.score.tolist() == [0.9, 0.5] * 2
    assert ("unusable_predictions", 2) in [(check["kind"], check["count"]) for check in result.checks]


@pytest.mark.parametrize(
    ("prediction", "target", "message"),
    [
        (HIT, {}, r"predictions\[0\] has no 'masks'"),
        (HIT | {"masks": np.ones((40, 60))}, {}, r"shape \(40, 60\)"),
        (HIT | {"masks": [{"counts": "a"}]}, {}, "not an array of numbers"),
        (HIT | {"masks": np.ones((2, 40, 60))}, {}, "2 masks and 1 labels"),
        (HIT | {"masks": np.ones((1, 20, 30))}, {}, "60 × 40; the predicted masks, 30 × 20"),
        (painted(0, 0, 9, 9), {"size": (40, 60)}, "its 'size', 40 × 60"),
    ],
)
def test_malformed_masks_are_named_at_once(prediction, target, message):
    with pytest.raises(InputError, match=message):
        Evaluator(CLASSES, iou_type="segm").update([prediction], [painted(0, 0, 9, 9) | target])


def test_a_targets_image_gives_its_size_and_is_drawn(tmp_path):
    Image.new("RGB", (200, 100), "white").save(tmp_path / "scan.png")
    result = fed(CLASSES, [(HIT, TARGET | {"page": 7, "image": tmp_path / "scan.png"})]).compute()
    result.write(tmp_path / "out", formats="html")
    assert result.report.dataset.pages.size.ravel().tolist() == [200, 100]
    assert (tmp_path / "out/pages/1-7.png").exists()


def test_scalars_are_flat_and_finite_under_keys_that_trackers_take():
    classes = {1: "Text", 2: "a/b", 3: "a.b", 4: "unused"}
    target = {"boxes": [[10, 10, 50, 30]] * 3, "labels": [1, 2, 3]}
    scalars = fed(classes, [(HIT, target)], metrics=["ap"]).compute().scalars()
    assert (scalars["map"], scalars["ap/Text"]) == pytest.approx((1 / 3, 1))
    assert len([key for key in scalars if key.startswith("ap/")]) == 3 and "cote" not in scalars
    assert all(
        re.fullmatch(r"\w+(/[\w -]+)?", key) and type(value) is float and np.isfinite(value)
        for key, value in scalars.items()
    )


def test_classes_take_a_dict_and_only_a_list():
    truth = coco([[("Text", 0, 0, 9, 9)], [("Table", 0, 0, 9, 9)], [("Text", 5, 5, 9, 9)]])
    predictions = results([[("Table", 0, 0, 9, 9)], [("Text", 0, 0, 9, 9)]])
    result = evaluate(truth, predictions, classes={2: "Text", 1: "Table"}, only=["p1.png", 2])
    assert (list(result.pages["page"]), result.benchmark["f1"]) == (["p1.png", "p2.png"], 1)


def test_predictions_for_some_pages_are_told_the_way_out():
    pages = [[("Text", 0, 0, 9, 9)]] * 10
    assert "--only predicted" in " ".join(evaluate(coco(pages), results(pages[:2])).report.cautions)
    result = evaluate(coco(pages), results(pages[:2]), only="predicted")
    assert (result.benchmark["pages"], result.benchmark["f1"], result.report.cautions) == (2, 1, [])
    assert "only:predicted" in result.signature
