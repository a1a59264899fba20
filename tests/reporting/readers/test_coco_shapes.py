import copy
import json
import math

import numpy as np
import pytest
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from layout_report import evaluate
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.detect import read_source
from support.coco_data import box, data_set, load
from support.sources import boxes_of, outline_area, write

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


@pytest.mark.parametrize("degrees", [0, 30, 90, 200.5])
def test_a_rotated_box_is_the_same_in_each_export(degrees, tmp_path):
    shape = f'<box label="a" xtl="30" ytl="40" xbr="70" ybr="60" rotation="{degrees}"/>'
    cvat = read_source(write(tmp_path / "a.xml", f'<annotations><image name="a">{shape}</image></annotations>'))
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    points = [50 + 50j + corner * turn for corner in (-20 - 10j, 20 - 10j, 20 + 10j, -20 + 10j)]
    for fields in (
        {"bbox": [30, 40, 40, 20], "segmentation": [], "attributes": {"rotation": degrees}},
        {"rbox": [50, 50, 40, 20, math.radians(degrees)]},
        {"poly": [round(value, 9) for point in points for value in (point.real, point.imag)]},
    ):
        results = [{"image_id": 1, "category_id": 1} | fields]
        source = read_source(results)
        assert boxes_of(source)[0][2:] == boxes_of(cvat)[0][2:]
        assert outline_area(source, 0) == pytest.approx(800 if degrees % 90 else 0)
        assert not len(read_source(results, polygons=False).boxes.outlines)


@pytest.mark.parametrize("fields", [{"rbox": [1, 2, 3, 4]}, {"poly": [1, 2, 3]}, {"poly": "x"}])
def test_a_damaged_rotated_box_is_named(fields):
    with pytest.raises(InputError, match=r"record \[1\]"):
        read_source([box(), {"image_id": 1, "category_id": 1} | fields])


def masked_results():
    """L-shaped masks whose boxes are in a larger size band than they are, one exactly on a band's edge, and none."""
    results = []
    for score, (side, arm) in enumerate([(60, 5), (120, 20), (40, 16), (0, 0)], 1):
        pixels = np.zeros((200, 200), np.uint8, order="F")
        pixels[70 : 70 + side, 70 : 70 + arm] = pixels[70 : 70 + arm, 70 : 70 + side] = 1
        results.append({"image_id": 1, "category_id": 1, "score": score / 5, "segmentation": mask.encode(pixels)})
    return results


def test_a_mask_without_a_bbox_has_its_own_area_as_in_pycocotools():
    truth, reference = data_set(size=(200, 200), id=1), COCO()
    reference.dataset = truth
    reference.createIndex()
    expected = reference.loadRes(copy.deepcopy(masked_results())).dataset["annotations"]
    assert 32**2 in [result["area"] for result in expected]
    predictions = load(truth, masked_results()).dataset.predictions
    assert predictions.stated_area.tolist() == [result["area"] for result in expected]
    assert predictions.area.tolist() == [result["bbox"][2] * result["bbox"][3] for result in expected]
    doubled = load(data_set(size=(400, 400)), masked_results(), prediction_size=(200, 200)).dataset.predictions
    assert doubled.stated_area.tolist() == [4 * result["area"] for result in expected]
    boxed = [result | {"bbox": [1, 1, 2, 3]} for result in masked_results()]
    assert load(truth, boxed).dataset.predictions.stated_area.tolist() == [6] * 4


def test_masks_without_a_bbox_give_pycocotools_twelve_figures():
    regions = [(70, 70, 120, 120), (0, 0, 20, 20), (0, 30, 50, 50)]
    boxes = [box(bbox=bbox, id=at, area=bbox[2] * bbox[3], iscrowd=0) for at, bbox in enumerate(regions, 1)]
    truth, reference = data_set(boxes=boxes, size=(200, 200)), COCO()
    found = [box(bbox=bbox, score=0.1) for bbox in regions[1:]]
    for result in found:
        x, y, width, height = result.pop("bbox")
        ring = [x, y, x + width, y, x + width, y + height, x, y + height]
        result["segmentation"] = mask.frPyObjects([ring], 200, 200)[0]
    results = masked_results()[:3] + found
    reference.dataset = copy.deepcopy(truth)
    reference.createIndex()
    expected = COCOeval(reference, reference.loadRes(copy.deepcopy(results)), "bbox")
    expected.evaluate()
    expected.accumulate()
    expected.summarize()
    assert list(evaluate(truth, results).benchmark["coco"]) == pytest.approx(expected.stats.tolist())


def test_segmentations_keep_their_rows_in_a_file_that_is_read_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("layout_report.reporting.readers.json_files._CHUNK_BYTES", 300)
    monkeypatch.setattr("layout_report.reporting.readers.json_pieces._FIRST_PIECE_BYTES", 300)
    monkeypatch.setattr("layout_report.reporting.readers.coco_outlines._MASKS_AT_ONCE", 3)
    results = [
        box(segmentation={"size": [50, 2], "counts": [0, n, 100 - n]} if n % 3 else [[0, 0, n, 0, 0, 2]])
        for n in range(1, 40)
    ]
    source = read_source(write(tmp_path / "a.json", json.dumps(results)), polygons=True)
    assert [outline_area(source, row) for row in range(39)] == list(range(1, 40))
    for counts in ("", "0o", "0é", "11", [1, 2], None):
        results[30]["segmentation"] = {"size": [50, 2], "counts": counts}
        with pytest.raises(InputError, match=r"record \[30\].*do not make a picture of 2 × 50"):
            read_source(write(tmp_path / "a.json", json.dumps(results)), polygons=True)
