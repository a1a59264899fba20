import numpy as np
import pytest

from layout_report import Evaluator
from layout_report.metrics import pairs
from layout_report.metrics.diagnosis import cote_change
from layout_report.metrics.rectangles import Rectangles, in_longest_rows
from support.coco_data import box, data_set, load, refusal


def scattered(random, count, groups, largest):
    start, group = random.integers(0, 60, (2, count)), np.sort(random.integers(groups, size=count))
    return Rectangles(group, group, np.vstack([start, start + random.integers(1, largest, (2, count))]).astype(float))


def painted(shapes, groups):
    depth = np.zeros((groups, 100, 100), int)
    for source, (left, top, right, bottom) in zip(shapes.source, shapes.corners.T.astype(int), strict=True):
        depth[source, top:bottom, left:right] += 1
    return depth


def test_longest_rows_cover_each_shape_once_and_never_touch_sideways():
    shapes = scattered(np.random.default_rng(0), 200, 5, 20)
    rows, expected = in_longest_rows(shapes), painted(shapes, 5) > 0
    assert np.array_equal(painted(rows, 5), expected)
    assert (rows.corners[3] - rows.corners[1]).sum() == np.count_nonzero(np.diff(expected, prepend=False)) / 2


def test_lanes_find_the_same_pairs(monkeypatch):
    random = np.random.default_rng(1)
    first, second = (scattered(random, 300, 3, largest).numbered() for largest in (4, 30))

    def found():
        overlaps = pairs.overlapping_pairs(first, second)
        return sorted(zip(overlaps.first, overlaps.second, overlaps.area, strict=True))

    expected = found()
    monkeypatch.setattr(pairs, "_MOST_CANDIDATES_A_RECTANGLE", 0)
    monkeypatch.setattr(pairs, "_PAIRS_A_BATCH", 3)
    assert found() == expected != []


def test_thin_rectangles_side_by_side_are_not_all_tried():
    left, rows = np.arange(3000.0), np.arange(3000)
    teeth = Rectangles(rows, 0 * rows, np.array([left, 0 * left, left + 0.5, 0 * left + 1]))
    assert len(pairs._sharing_lane(teeth, teeth)[0]) < 4 * len(teeth)


def test_costs_on_a_pile_of_masks_pair_up_masks_and_not_their_rectangles(monkeypatch):
    sizes = []

    def watched(first, second, reduce):
        sizes.append(max(len(first), len(second)))
        return pairs.map_overlaps(first, second, reduce)

    monkeypatch.setattr(cote_change, "map_overlaps", watched)
    specks, evaluator = np.random.default_rng(0).random((7, 30, 30)), Evaluator(["a"], iou_type="segm")
    evaluator.update([{"masks": specks[1:], "labels": [0] * 6}], [{"masks": specks[:1], "labels": [0]}])
    assert len(evaluator.compute().causes)
    assert sizes and max(sizes) < 30


@pytest.mark.parametrize("options", [{"shapes": "polygon"}, {"iou_type": "segm"}])
def test_the_limit_on_outlines(options):
    def zigzag(points):
        ring = [value for point in range(points) for value in (point / 10, 5000 * (point % 2))]
        return data_set(boxes=[box(bbox=(0, 0, points / 10, 5000), segmentation=[ring])], size=(5000, 5000))

    assert len(load(zigzag(1990), [], **options).dataset.truth.outlines) == 1
    assert "page a.png: the outlines are 10,050,402 pixels long" in refusal(zigzag(2010), [], **options)
