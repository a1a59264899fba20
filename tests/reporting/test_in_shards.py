"""A report or comparison of a data set that is diagnosed shard by shard, or kept on disk, is that of the whole."""

import errno
import json
import mmap
from functools import partial
from tempfile import TemporaryFile

import numpy as np
import pytest

from layout_report import compare, evaluate
from layout_report.metrics import shards, spill
from layout_report.metrics.diagnosis.page_cote import overlap_and_trespass
from layout_report.sample_data import FOLDER
from support.scenes import messy_scene

GEOMETRY = {"pairs", "units", "claims", "kept_on_page", "truth_shapes", "predicted_shapes"}


def written(thing, folder, name, **options):
    thing.write(folder, **options)
    return json.loads((folder / name).read_text(encoding="utf-8"), parse_float=lambda text: round(float(text), 7) + 0)


def in_other_classes():
    truth, predictions = messy_scene(3, pages=24)
    names = [each | {"name": f"other {each['id']}"} for each in truth["categories"]]
    return truth, truth | {"categories": names, "annotations": predictions}


@pytest.mark.slow
@pytest.mark.parametrize(
    "sides", [(FOLDER / "truth.json", FOLDER / "model_a.json"), messy_scene(3, pages=24), in_other_classes()]
)
def test_a_report_is_the_same(sides, tmp_path, monkeypatch):
    whole = evaluate(*sides)
    expected = written(whole, tmp_path / "whole", "summary.json", formats="json")
    monkeypatch.setattr(shards, "BOXES_A_SHARD", 150)
    result = evaluate(*sides)
    assert written(result, tmp_path / "shards", "summary.json", formats="json,html") == expected
    assert result.boxes.equals(whole.boxes) and result.regions["cause"].equals(whole.regions["cause"])
    for cells, wanted in zip(*(overlap_and_trespass(each.report.evaluation) for each in (result, whole)), strict=True):
        np.testing.assert_allclose(np.bincount(cells.group, cells.value), np.bincount(wanted.group, wanted.value))
    assert not GEOMETRY & {*vars(result.report.evaluation), *vars(result.report.diagnosis.judged)}


@pytest.mark.slow
def test_a_comparison_is_the_same(tmp_path, monkeypatch):
    def compared(folder):
        results = [evaluate(FOLDER / "truth.json", FOLDER / f"model_{name}.json") for name in "ab"]
        return written(compare(*results), tmp_path / folder, "comparison.json"), results

    expected, _ = compared("whole")
    monkeypatch.setattr(shards, "BOXES_A_SHARD", 150)
    found, results = compared("shards")
    assert found == expected and found["findings"]
    assert not GEOMETRY & {key for result in results for key in vars(result.report.evaluation)}


def is_mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, mmap.mmap)


@pytest.mark.slow
@pytest.mark.parametrize("has_disk", [True, False])
def test_columns_on_disk_give_the_same_and_leave_no_file(has_disk, tmp_path, monkeypatch):
    def outputs(folder):
        results = [evaluate(FOLDER / "truth.json", FOLDER / f"model_{name}.json") for name in "ab"]
        summary = written(results[0], tmp_path / folder / "one", "summary.json")
        return (summary, written(compare(*results), tmp_path / folder / "both", "comparison.json")), results[0].report

    def full_disk():
        raise OSError(errno.ENOSPC, "No space left on device")

    expected, report = outputs("in memory")
    assert not is_mapped(report.dataset.predictions.corners)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(spill, "BOXES_IN_MEMORY", 100)
    monkeypatch.setattr(spill, "_SMALL", 0)
    monkeypatch.setattr(spill, "TemporaryFile", partial(TemporaryFile, dir=scratch) if has_disk else full_disk)
    found, report = outputs("on disk")
    assert found == expected and not list(scratch.iterdir())
    assert is_mapped(report.dataset.predictions.corners) == is_mapped(report.diagnosis.faults.of_truth) == has_disk
