import json

import pytest
from typer.testing import CliRunner

from layout_report import InputError, compare, evaluate, rank, weekly
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.reporting.cli.commands import app
from support.coco_data import box, counts, data_set, load, refusal
from support.sources import write

RISING, FALLING = [100, 300, 100, 260, 300, 100, 300, 140], [100, 100, 100, 140, 300, 300, 300, 260]


def slanted(ring, **more):
    """Both rings have this box, and few pixels in common."""
    return box(bbox=(100, 100, 200, 200), segmentation=[ring], **more)


TRUTH, RIGHT, CROSSED = data_set(boxes=[slanted(RISING)]), [slanted(RISING, score=0.9)], [slanted(FALLING, score=0.9)]


def test_every_iou_follows_the_masks():
    assert evaluate(TRUTH, CROSSED, shapes="polygon").benchmark["f1"] == 1
    result = evaluate(TRUTH, CROSSED, iou_type="segm")
    assert [result.benchmark[key] for key in ("map", "precision", "recall", "f1")] == [0] * 4
    assert result.benchmark["mean_iou"] == pytest.approx(1000 / 15000, abs=0.001)
    assert result.report.diagnosis.causes.truth.cause.tolist() == [Cause.MISSED]
    lower = [slanted([value + 20 * (at % 2) for at, value in enumerate(RISING)], score=0.9)]
    causes = evaluate(TRUTH, lower, iou_type="segm").report.diagnosis.causes.predictions
    assert (causes.cause.tolist(), causes.iou.tolist()) == ([Cause.LOOSE_FIT], [pytest.approx(1 / 3)])
    assert result.report.columns["map"].label == "Mask mAP"
    assert "iou_type:segm" in result.report.signature


def test_page_polygons_against_a_rotated_box(tmp_path):
    region = '<TextRegion id="r"><Coords points="200,100 300,200 200,300 100,200"/></TextRegion>'
    page = f'<Page imageFilename="a.png" imageWidth="600" imageHeight="800">{region}</Page>'
    namespace = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
    truth = write(tmp_path / "a.xml", f'<PcGts xmlns="{namespace}">{page}</PcGts>')
    side, record = 100 * 2**0.5, {"image_id": "a", "category_name": "TextRegion", "score": 0.9}
    for shape, iou in (({"rbox": [200, 200, side, side, 0.7853981634]}, 1), ({"bbox": [100, 100, 200, 200]}, 0.5)):
        assert evaluate(truth, [record | shape], iou_type="segm").benchmark["mean_iou"] == pytest.approx(iou, abs=0.01)


def test_engines_are_ranked_by_their_masks():
    engines = [{"predictions": CROSSED, "name": "a"}, {"predictions": RIGHT, "name": "b"}]
    by_boxes, by_masks = (rank(TRUTH, *engines, by="map", iou_type=each) for each in ("bbox", "segm"))
    assert [row["map"] for row in by_boxes.ranking] == pytest.approx([1, 1])
    assert [(row["name"], row["map"]) for row in by_masks.ranking] == [("b", pytest.approx(1)), ("a", 0)]
    assert "Mask mAP" in by_masks.headline


def test_masks_are_not_compared_with_boxes():
    with pytest.raises(InputError, match=r"iou_type \(bbox and segm\)"):
        compare(evaluate(TRUTH, RIGHT, shapes="polygon"), evaluate(TRUTH, RIGHT, iou_type="segm"))


@pytest.mark.slow
def test_a_stored_run_keeps_its_iou_type(tmp_path):
    evaluate(TRUTH, RIGHT, name="m", shapes="polygon", history=tmp_path, date="2026-01-05")
    evaluate(TRUTH, RIGHT, name="m", iou_type="segm", history=tmp_path, date="2026-01-12")
    assert "--iou-type was different" in weekly(tmp_path).unchecked[0]
    evaluate(TRUTH, CROSSED, name="m", iou_type="segm", history=tmp_path, date="2026-01-19")
    (pair,) = weekly(tmp_path).review.pairs
    assert (pair.baseline.benchmark["map"], pair.candidate.benchmark["map"]) == (pytest.approx(1), 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "models"), [("evaluate", [CROSSED]), ("compare", [RIGHT, CROSSED]), ("rank", [RIGHT, CROSSED])]
)
def test_the_commands(command, models, tmp_path):
    files = [str(write(tmp_path / f"{at}.json", json.dumps(each))) for at, each in enumerate([TRUTH, *models])]
    ran = CliRunner().invoke(app, [command, *files, "--iou-type", "segm", "-o", str(tmp_path / "out")])
    assert ran.exit_code == 0
    if command == "compare":  # by their boxes, the two are the same
        assert "2.json regressed" in ran.output
    assert "Mask mAP" in (ran.output if command == "evaluate" else next(tmp_path.glob("out/*.md")).read_text("utf-8"))


def test_cautions_and_refusals():
    assert not {"no_masks", "masks_apart"} & set(counts(load(TRUTH, RIGHT, iou_type="segm")))
    assert counts(load(TRUTH, [box(bbox=(100, 100, 200, 200))], iou_type="segm"))["no_masks"] == 1
    assert "masks_apart" in counts(load(TRUTH, [slanted([value / 4 for value in RISING])], iou_type="segm"))
    assert "--shapes box" in refusal(TRUTH, RIGHT, iou_type="segm", shapes="box")
    assert "bbox, segm" in refusal(TRUTH, RIGHT, iou_type="mask")
