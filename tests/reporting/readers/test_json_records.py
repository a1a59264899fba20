"""JSON Lines, records in no tool's format, and Ultralytics' `Results.to_json()`."""

import json
import os
import threading

import pytest

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.detect import read_source
from support.formats import WRITERS, make_pages
from support.sources import boxes_of, counts, outline_area, write

RESULT = {"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}
CORNERS = {"x1": 1, "y1": 2, "x2": 4, "y2": 6}


def lines(*records, end="\n"):
    return "".join(json.dumps(record) + end for record in records)


@pytest.mark.parametrize("name", ["a.jsonl", "a.ndjson", "a.json", "a.txt"])
@pytest.mark.parametrize("end", ["\n", " \r\n\r\n"])
def test_coco_results_a_line_or_a_batch_at_a_time(name, end, tmp_path):
    for records in ([RESULT] * 3, [[RESULT, RESULT], [], [RESULT]]):
        source = read_source(write(tmp_path / name, "\ufeff" + lines(*records, end=end)))
        assert (source.format.name, boxes_of(source)) == ("COCO results", [(7, 1, 1, 2, 4, 6)] * 3)


def test_json_lines_with_old_macs_line_ends(tmp_path):
    assert len(read_source(write(tmp_path / "a.jsonl", lines(RESULT, RESULT, end="\r"))).boxes) == 2


def test_json_lines_with_one_line_or_none(tmp_path):
    data_set = {"images": [{"id": 7}], "annotations": [RESULT], "categories": [{"id": 1}]}
    for records in ([], [RESULT], [data_set]):
        assert len(read_source(write(tmp_path / "a.jsonl", lines(*records))).boxes) == len(records)


@pytest.mark.parametrize("name", ["label_studio", "omnidocbench", "docling"])
def test_pages_and_documents_a_line_at_a_time(name, tmp_path):
    given = WRITERS[name](make_pages(12, boxes=2), tmp_path / "whole")
    values = [json.loads(path.read_text()) for path in sorted((tmp_path / "whole").iterdir())]
    path = write(tmp_path / "lines/a.jsonl", lines(*(values if name == "docling" else values[0])))
    assert boxes_of(read_source(path)) == boxes_of(read_source(path.parent)) == boxes_of(read_source(given))


@pytest.mark.parametrize(
    ("first", "bad", "message"),
    [
        (RESULT, '{"image_id": 7, "bbox": [1, 2', "line 3.*damaged"),
        (RESULT, json.dumps(RESULT | {"bbox": "x"}), "line 3, bbox"),
        (RESULT, json.dumps(RESULT | {"score": float("nan")}), "line 3: the score is NaN"),
        ({"image": "a", "label": "x"} | CORNERS, '{"image": "a", "label": "x"}', "line 3: a coordinate is missing"),
    ],
)
def test_messages_name_the_line(first, bad, message, tmp_path):
    with pytest.raises(InputError, match=rf"a\.jsonl, {message}"):
        read_source(write(tmp_path / "a.jsonl", f"{json.dumps(first)}\n\n{bad}\n"))


@pytest.mark.parametrize(
    "record",
    [
        {"image": "a.png", "label": "text", "conf": 0.5} | CORNERS,
        {"image_id": "a.png", "class": "text", "score": 0.5, "box": {"xmin": 1, "ymin": 2, "xmax": 4, "ymax": 6}},
        {"file_name": "a.png", "category": "text", "score": 0.5, "bbox": {"x": 1, "y": 2, "w": 3, "h": 4}},
        {"image": "a.png", "name": "text", "class": 0, "confidence": 0.5, "box": CORNERS},
        {"image": "a.png", "label": "text", "score": 0.5, "xyxy": [1, 2, 4, 6]},
        {"image": "a.png", "results": [{"label": "text", "score": 0.5} | CORNERS]},
        {"image_id": "a.png", "instances": [{"category_name": "text", "score": 0.5, "bbox": [1, 2, 3, 4]}]},
        {"file_name": "a.png", "objects": {"bbox": [[1, 2, 3, 4]], "categories": ["text"], "score": [0.5]}},
        {"file_name": "a.png", "bboxes": [[1, 2, 3, 4]], "labels": ["text"], "scores": [0.5]},
    ],
)
def test_records_mean_what_a_tables_rows_do(record, tmp_path):
    for given in ([record], write(tmp_path / "lines.jsonl", lines(record)), tmp_path):
        source = read_source(given)
        assert (boxes_of(source), source.boxes.score.tolist()) == ([("a", "text", 1, 2, 4, 6)], [0.5])


@pytest.mark.parametrize("by_page", [False, True])
def test_a_large_file_is_read_in_pieces_whose_columns_differ(by_page, tmp_path, monkeypatch):
    def record(at):
        box = {"label": 3 if at < 700 else "text", "box": CORNERS | {"x2": 4 + at // 900 / 2}}
        box |= {"score": 0.5, "order": at} if at > 800 else {"score": 1}
        return {"image": f"{at}.png", **({"boxes": [box, box]} if by_page else box)}

    records = list(map(record, range(1500)))
    for name, size in (("detect.LARGE_BYTES", 9000), ("json_files._CHUNK_BYTES", 3000)):
        monkeypatch.setattr(f"layout_report.reporting.readers.{name}", size)
    path, whole = write(tmp_path / "a.jsonl", lines(*records)), read_source(records)
    with monkeypatch.context() as patch:
        patch.setattr("layout_report.reporting.readers.files.File.read", None)
        pieced = read_source(path)
    assert (boxes_of(pieced), pieced.boxes.order.tolist()) == (boxes_of(whole), whole.boxes.order.tolist())
    assert pieced.boxes.locate(1200 * (1 + by_page)) == "a.jsonl, line 1201"
    with pytest.raises(InputError, match="line 1401: the JSON is damaged"):
        read_source(write(path, lines(*records[:1400]) + "{oops}\n" + lines(*records[1400:])))


def test_a_pages_record_gives_its_size_and_can_be_blank():
    box = {"label": "text", "x": 1, "y": 2, "width": 3, "height": 4}
    pages = [{"image": name, "width": 10, "height": 20, "boxes": boxes} for name, boxes in (("a", []), ("b", [box]))]
    source = read_source(pages)
    assert (source.pages.names, boxes_of(source)) == (["a", "b"], [("b", "text", 1, 2, 4, 6)])
    assert source.pages.size.T.tolist() == [[10, 20]] * 2


def test_a_folder_with_the_records_of_a_page_in_each_file(tmp_path):
    write(tmp_path / "a.json", json.dumps([{"label": "text"} | CORNERS]))
    write(tmp_path / "b.json", "[]")
    source = read_source(tmp_path)
    assert (source.pages.names, boxes_of(source)) == (["a", "b"], [("a", "text", 1, 2, 4, 6)])


def test_a_log_in_json_lines_beside_the_labels_is_passed_over(tmp_path):
    WRITERS["voc"](make_pages(1), tmp_path)
    write(tmp_path / "log.jsonl", '{"loss": 0.5}\n{"loss": NaN}\n')
    assert read_source(tmp_path).skipped_files == ("log.jsonl",)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[lines(RESULT, RESULT)]).start()
    source = read_source(pipe)
    assert (source.boxes.locate(1), source.fields().read) == ("pipe, line 2", tuple(RESULT))


def detection(name="table", number=3, scale=1, **more):
    box = {key: value / scale for key, value in CORNERS.items()}
    return {"name": name, "class": number, "confidence": 0.5, "box": box} | more


@pytest.mark.parametrize("scale", [1, 10])
def test_a_folder_of_ultralytics_results(scale, tmp_path):
    write(tmp_path / "a blank.json", "[]")
    write(tmp_path / "b.json", json.dumps([detection(scale=scale, track_id=1)], indent=2))
    write(tmp_path / "c.png.json", json.dumps(json.dumps([detection("text", 0, scale)])))
    source = read_source(tmp_path, as_predictions=True)
    assert boxes_of(source, (10, 10)) == [("b", "table", 1, 2, 4, 6), ("c", "text", 1, 2, 4, 6)]
    assert (sorted(source.pages.names), source.classes.ids) == (["a blank", "b", "c.png"], [3, 0])
    assert counts(source) == ({"coordinates_normalised": 2} if scale == 10 else {})
    assert source.fields().unread == ("track_id",)


def test_ultralytics_rotated_boxes_segments_and_keypoints(tmp_path):
    diamond = {"x1": 5, "y1": 0, "x2": 10, "y2": 5, "x3": 5, "y3": 10, "x4": 0, "y4": 5}
    records = [
        detection(box=diamond),
        detection(segments={"x": [1, 4, 1], "y": [2, 2, 6]}),
        detection(segments={"x": [], "y": []}, keypoints={"x": [2], "y": [3], "visible": [0.9]}),
    ]
    source = read_source(write(tmp_path / "a.json", json.dumps(records)), as_predictions=True)
    assert [box[2:] for box in boxes_of(source)] == [(0, 0, 10, 10), (1, 2, 4, 6), (1, 2, 4, 6)]
    assert [outline_area(source, box) for box in range(3)] == [50, 6, 0]
    assert not len(read_source(tmp_path, polygons=False).boxes.outlines)
    named = read_source([detection(box=diamond, image="a.png")])
    assert (boxes_of(named), outline_area(named, 0)) == ([("a", "table", 0, 0, 10, 10)], 50)


def test_ultralytics_results_for_several_pages_must_name_them(tmp_path):
    for text in (lines([detection()], [detection()]), json.dumps([[], [detection()]])):
        with pytest.raises(InputError, match="nothing says which page"):
            read_source(write(tmp_path / "all.json", text))
