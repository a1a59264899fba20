import copy
import json
import random

import numpy as np
import pytest
from pycocotools import mask

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers import coco, detect, json_files, json_pieces
from layout_report.reporting.readers.detect import read_source
from layout_report.reporting.readers.files import File
from layout_report.reporting.readers.json_files import json_in_memory
from layout_report.reporting.readers.source import Request
from support.coco_data import box, data_set, laid_out, load, predict

# pycocotools' own decoding warns under NumPy 2.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


def read_coco(content, name, polygons):
    return coco.read([json_in_memory(name, content)], Request(name, polygons))


def read(data, polygons=False):
    return read_coco(json.dumps(data).encode(), "f.json", polygons=polygons)


def page_ids(source):
    return [source.pages.ids[page] for page in source.boxes.page]


def test_a_data_set_keeps_its_order_its_unused_classes_and_its_exact_numbers():
    page = {"file_name": "b.png", "doc_name": "d.pdf", "page_no": 3, "language": "de", "extra": {"scanned": True}}
    source = read(data_set(["a.png", page], [box(2, 4, (0.1, 0.2, 1 / 3, 7), area=5, iscrowd=1), box(1, 2, ssu_id=9)]))
    assert source.pages.names == ["a.png", "b.png"]
    assert (source.pages.documents, source.pages.page_no) == ([None, "d.pdf"], [None, 3])
    assert source.pages.attributes == {"language": [None, "de"], "scanned": [None, "True"]}
    assert source.classes.names == ["Text", "Title", "List-item", "Table"]
    boxes = source.boxes
    assert boxes.coordinates.T.tolist() == [[0.1, 0.2, 1 / 3, 7], [10, 20, 30, 40]]
    assert (boxes.page.tolist(), boxes.label.tolist(), boxes.crowd.tolist()) == ([1, 0], [3, 1], [True, False])
    np.testing.assert_equal(boxes.stated_area, [5, np.nan])
    assert (boxes.unit, boxes.score) == ([None, 9], None)


def test_a_bbox_that_stops_short_takes_no_number_from_the_next():
    source = read([box(bbox=(1, 2)), box(bbox=()), box(bbox=(3, 4, 5, 6))])
    np.testing.assert_equal(source.boxes.coordinates.T, [[1, 2, np.nan, np.nan], [np.nan] * 4, [3, 4, 5, 6]])


@pytest.mark.parametrize("ids", [[0, 7], [2**31 + 5, 3], [2**63 + 1, -4], ["b", "a"], ["x", 1]])
def test_any_ids_serve(ids):
    data = data_set([{"id": page_id} for page_id in ids], [box(ids[1], id=0), box(ids[0], id=0)])
    assert page_ids(read(data)) == page_ids(read(data["annotations"])) == ids[::-1]


def test_numbers_written_as_text_or_as_floats_are_numbers():
    source = read(data_set([{"width": "600"}], [box("1", 2.0, ("10", "20", "30.5", "40"), score="0.5", iscrowd=False)]))
    assert (source.boxes.coordinates[2, 0], source.boxes.label[0], source.boxes.score[0]) == (30.5, 1, 0.5)


@pytest.mark.parametrize("key", ["category_name", "category", "label"])
def test_results_can_name_their_pages_and_classes(key):
    source = read([{"file_name": name, key: "Table", "bbox": [1, 2, 3, 4]} for name in ("a.png", "b.png", "a.png")])
    assert (source.pages.names, source.boxes.page.tolist()) == (["a.png", "b.png"], [0, 1, 0])
    assert source.classes.names == ["Table"]


def test_voc_fields_are_read_beside_the_box_or_under_attributes():
    boxes = read([box(difficult=1, pose="Left"), box(attributes={"difficult": True, "pose": "sit"}), box()]).boxes
    assert (boxes.difficult.tolist(), boxes.pose) == ([True, True, False], ["Left", "sit", None])


def test_redundant_and_stray_annotations_are_left_out_and_counted():
    pages = ["a.png", {"file_name": "a.png", "precedence": 1}]
    source = read(data_set(pages, [box(2), box(1, precedence=2), box(5), box(1)]))
    assert (source.pages.ids, source.boxes.position.tolist()) == ([1], [3])
    assert source.boxes.locate(0) == "f.json, annotations[3]"
    counts = {check.kind: check.count for check in source.checks}
    assert counts == {"redundant_annotations": 2, "redundant_pages": 1, "unlisted_pages": 1}


def test_numpy_values_are_read_and_the_given_data_is_not_changed():
    page = {"file_name": "a.png", "id": np.int64(1), "width": np.int32(600), "fold": np.int8(2)}
    record = {"image_id": np.int64(1), "category_id": np.uint8(2), "bbox": np.arange(4.0), "score": np.float32(0.5)}
    data = data_set([page], [record])
    before = copy.deepcopy(data)
    source = read_coco(data, "data", polygons=False)
    assert (source.boxes.coordinates[:, 0].tolist(), source.boxes.score[0]) == ([0, 1, 2, 3], 0.5)
    assert source.pages.attributes == {"fold": ["2"]}
    assert repr(data) == repr(before)


def test_nan_in_a_field_that_is_not_used_does_no_harm():
    assert len(read([box(loss=float("nan"))]).boxes) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"info": {}}, "neither 'images' nor 'annotations'"),
        ([box(), {"category_id": 1, "bbox": [1, 2, 3, 4]}], r"\[1\]: there is no image_id"),
        ([box(), {"image_id": 1, "bbox": [1, 2, 3, 4]}], r"\[1\]: there is no category_id"),
        ([box(), box(bbox=(1, 2, 3, 4, 5))], r"\[1\]\.bbox"),
        ([box(score=0.5), box(score=float("nan"))], r"\[1\]: the score is NaN"),
        (data_set(boxes=[box(), box(category_id=9)]), r"annotations\[1\]: the category_id 9"),
        (data_set(boxes=[box(7)]), "the image_id 7 is not in 'images'"),
        (data_set(["a.png", {"id": 1, "file_name": "b.png"}]), r"images\[1\]: another image has the id 1"),
        (data_set() | {"categories": [{"id": 1, "name": "a"}, {"id": 1, "name": "b"}]}, r"categories\[1\]"),
    ],
)
def test_errors_name_the_file_and_the_record(data, message):
    with pytest.raises(InputError, match=f"^f.json.*{message}"):
        read(data)


def test_polygons_are_read_only_when_asked_for():
    triangle = [0, 0, 10, 0, 0, 10]
    forms = [[triangle, [1, 1, 2, 2]], [], triangle, [[0, 0], [10, 0], [0, 10]]]
    results = [box(segmentation=form) for form in forms]
    assert len(read(results).boxes.outlines) == 0
    outlines = read(results, polygons=True).boxes.outlines
    assert outlines.box.tolist() == [0, 2, 3]
    assert outlines.points.T.ravel().tolist() == triangle * 3


def test_a_box_is_taken_from_the_segmentation_where_there_is_none():
    source = read([{"image_id": 1, "category_id": 1, "segmentation": [[5, 6, 15, 6, 5, 26]]}])
    assert source.boxes.coordinates[:, 0].tolist() == [5, 6, 10, 20]


@pytest.mark.parametrize("form", ["text", "bytes", "list"])
@pytest.mark.parametrize("density", [0, 0.3, 0.95, 1])
def test_a_mask_becomes_rectangles_that_cover_each_of_its_pixels_once(form, density):
    pixels = np.asfortranarray(np.random.default_rng(0).random((17, 23)) < density, np.uint8)
    counts = mask.encode(pixels)["counts"]
    edges = np.flatnonzero(np.diff(pixels.ravel("F"), prepend=0))
    counts = {"text": counts.decode(), "bytes": counts, "list": np.diff([0, *edges, pixels.size]).tolist()}[form]
    source = read_coco([box(segmentation={"size": [17, 23], "counts": counts})], "data", polygons=True)
    painted = np.zeros_like(pixels)
    for left, top, _, _, right, bottom, _, _ in source.boxes.outlines.points.T.reshape(-1, 8).astype(int):
        painted[top:bottom, left:right] += 1
    np.testing.assert_array_equal(painted, pixels)


@pytest.mark.parametrize(
    "segmentation",
    [
        [[1, 2, 3, 4, 5, 6, 7]],
        {"size": [4, 4], "counts": [3, 4]},
        {"size": [4, 4], "counts": "9999"},
        {"size": [4, 4], "counts": "12o"},
        {"size": [100_000, 100_000], "counts": "0"},
    ],
)
def test_a_damaged_segmentation_is_an_error(segmentation):
    with pytest.raises(InputError, match=r"f.json, record \[0\]"):
        read([box(segmentation=segmentation)], polygons=True)


def test_a_mask_whose_counts_stop_short_never_shows_what_was_in_memory():
    try:
        outlines = read([box(segmentation={"size": [40, 40], "counts": "12"})], polygons=True).boxes.outlines
    except InputError as error:
        assert "counts do not make a picture" in str(error)
    else:
        assert outlines.points.tolist() == [[0, 1, 1, 0], [1, 1, 3, 3]]


def test_a_file_cut_short_anywhere_is_an_error():
    content = json.dumps(data_set()).encode()
    for end in range(len(content)):
        with pytest.raises(InputError, match=r"^f\.json"):
            read_coco(content[:end], "f.json", polygons=False)


def awkward(truth, key_order):
    """With text and nested lists that look like the places where a file is cut into pieces."""
    boxes = copy.deepcopy(truth["annotations"])
    boxes[25] |= {"iscrowd": 1, "area": 5}
    for annotation in boxes[40:]:
        annotation |= {"note": '}, {"', "words": [{"bbox": [1, 1, 1, 1]}, {"bbox": [2, 2, 2, 2]}]}
    parts = truth | {"annotations": boxes, "info": {"annotations": [box(), box()] * 20}}
    return {key: parts[key] for key in key_order.split()}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("piece_bytes", [30, 130, 900])
@pytest.mark.parametrize(
    "data",
    [
        predict(laid_out(4)),
        dict(reversed(laid_out(4).items())),
        awkward(laid_out(4), "annotations images categories"),
        awkward(laid_out(4), "categories images annotations info"),
        awkward(laid_out(4), "info images annotations categories"),
    ],
)
def test_a_file_read_in_pieces_gives_what_it_gives_whole(data, piece_bytes, indent, monkeypatch):
    whole = read_coco(data, "f.json", polygons=False)
    monkeypatch.setattr(json_files, "_CHUNK_BYTES", piece_bytes)
    monkeypatch.setattr(json_pieces, "_FIRST_PIECE_BYTES", piece_bytes)
    pieced = read_coco(json.dumps(data, indent=indent).encode(), "f.json", polygons=False)
    for column in ("page", "label", "coordinates", "score", "stated_area", "crowd"):
        np.testing.assert_array_equal(getattr(pieced.boxes, column), getattr(whole.boxes, column))
    assert (pieced.pages.ids, pieced.classes) == (whole.pages.ids, whole.classes)


def test_a_key_that_recurs_further_down_is_checked_once(monkeypatch):
    """Each check reads the file from its start."""
    data, checked = laid_out(4), []
    data["images"] = [image | {"annotations": []} for image in data["images"]]
    is_at_top_level = json_pieces._is_at_top_level
    monkeypatch.setattr(json_pieces, "_is_at_top_level", lambda text: checked.append(text) or is_at_top_level(text))
    assert len(read_coco(json.dumps(data).encode(), "f.json", polygons=False).boxes) == len(data["annotations"])
    assert len(checked) == 2


def saved_in_some_way(way, path):
    data = laid_out(1500)
    results = predict(data)
    for number, record in enumerate(results):
        record |= {"words": [{"at": 1}, {"at": 2}], "iscrowd": number == 2000, "note": float("nan")}
    data["annotations"] = [dict(reversed(record.items())) for record in data["annotations"]]
    texts = {
        "data set": lambda: "\ufeff" + json.dumps(data),
        "images last": lambda: json.dumps(dict(reversed(data.items())), indent=1),
        "results": lambda: json.dumps(results),
        "lines": lambda: "".join(json.dumps(record) + "\r\n" * (1 + at % 7 // 6) for at, record in enumerate(results)),
    }
    path.write_bytes(texts[way]().encode())
    return results if way in ("results", "lines") else data


@pytest.mark.slow
@pytest.mark.parametrize("way", ["data set", "images last", "results", "lines"])
def test_a_large_file_is_never_read_whole(way, tmp_path, monkeypatch):
    expected = read_source(saved_in_some_way(way, tmp_path / "f.json"))
    monkeypatch.setattr(json_files, "_CHUNK_BYTES", 5_000)
    monkeypatch.setattr(detect, "LARGE_BYTES", 70_000)
    monkeypatch.setattr(File, "read", None)
    longest, decode = [], json_files.decode

    def watched(content, name, schema):
        longest.append(len(content))
        return decode(content, name, schema)

    monkeypatch.setattr(json_files, "decode", watched)
    found = read_source(tmp_path / "f.json")
    assert max(longest) < 80_000 < (tmp_path / "f.json").stat().st_size / 3
    np.testing.assert_equal(vars(found.pages), vars(expected.pages))
    for column in ("page", "label", "coordinates", "score", "crowd", "ids"):
        np.testing.assert_equal(getattr(found.boxes, column), getattr(expected.boxes, column))


@pytest.mark.parametrize("fault", [{"bbox": "none"}, {"score": float("nan")}, {"image_id": None}])
def test_an_error_deep_in_a_large_file_names_its_record(fault, tmp_path):
    results = [box(score=0.5)] * 9000 + [box(score=0.5) | fault] + [box(score=0.5)] * 3000
    (tmp_path / "list.json").write_text(json.dumps(results))
    (tmp_path / "lines.json").write_text("\n".join(map(json.dumps, results)))
    for name, place in (("list.json", r"\[9000\]"), ("lines.json", "line 9001")):
        with pytest.raises(InputError, match=place):
            read_source(tmp_path / name)


def assert_sound(dataset):
    assert len(set(dataset.pages.names)) == len(dataset.pages) == len(set(dataset.pages.tie_rank))
    assert (dataset.pages.size > 0).all()
    for side in (dataset.truth, dataset.predictions):
        assert np.isfinite([*side.corners, side.score, side.stated_area]).all()
        assert (side.corners[2:] >= side.corners[:2]).all()
        assert (np.diff(side.page) >= 0).all()
        assert set(side.page) <= set(range(len(dataset.pages)))
        assert set(side.label) <= set(range(len(dataset.classes)))


ODD_VALUES = [None, True, -1, 0, 2**70, 1e308, 1e-300, float("nan"), float("inf"), "", "x", "²", "\ud800", "9" * 5000]
ODD_VALUES += [[], [[]], [1], {}, {"a": None}]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_value_gives_an_error_or_a_sound_dataset(seed, tmp_path):
    rng = random.Random(seed)
    truth = laid_out(2)
    truth["annotations"] = [
        annotation | {"area": 9, "iscrowd": 0, "ssu_id": 1, "pose": "up", "segmentation": [[1, 1, 5, 1, 1, 5]]}
        for annotation in truth["annotations"][::4]
    ]
    truth["images"][0] |= {"doc_name": "d.pdf", "page_no": 1, "language": "en"}
    outcomes = set()
    for _ in range(150):
        sides = copy.deepcopy([truth, predict(truth)])
        parent, key = sides, rng.choice([0, 0, 1])
        while isinstance(child := parent[key], dict | list) and rng.random() < 0.93:
            parent, key = child, rng.choice(list(child) if isinstance(child, dict) else range(len(child)))
        if parent is not sides and rng.random() < 0.15:
            del parent[key]
        else:
            parent[key] = rng.choice(ODD_VALUES)
        paths = [tmp_path / "truth.json", tmp_path / "results.json"]
        for path, side in zip(paths, sides, strict=True):
            path.write_text(json.dumps(side))
        for given in (paths, sides) if parent is not sides else (paths,):
            try:
                assert_sound(load(*given, shapes=rng.choice(["box", "polygon"])).dataset)
                outcomes.add("loaded")
            except InputError:
                outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}


def test_a_damaged_byte_gives_an_error_or_what_the_standard_library_reads():
    rng = random.Random(0)
    content = json.dumps(predict(laid_out(1))[:4]).encode()
    compared = 0
    for _ in range(1500):
        damaged = bytearray(content)
        damaged[rng.randrange(len(damaged))] = rng.choice(b'0123456789.,-e"[]{}: \x00\xff')
        try:
            found = read_coco(bytes(damaged), "f.json", polygons=False).boxes.coordinates.T
        except InputError:
            continue
        if np.isfinite(found).all():
            assert found.tolist() == [
                record["bbox"] for record in json.loads(damaged.decode(errors="replace"), parse_int=float)
            ]
            compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    "path", ["publaynet/samples.json", "coco-val2014/instances_val2014_100.json", "doclaynet/val_2pages.coco.json"]
)
def test_real_files_give_every_box_and_an_outline_for_each(real_data, path):
    content = (real_data / path).read_bytes()
    boxes = read_coco(content, "f.json", polygons=True).boxes
    assert boxes.coordinates.T.tolist() == [record["bbox"] for record in json.loads(content)["annotations"]]
    assert set(boxes.outlines.box) == set(range(len(boxes)))


def test_a_score_may_be_called_confidence():
    results = [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 1, 1], "confidence": value} for value in (1, 0.5)]
    assert read_coco(results, "a.json", polygons=False).boxes.score.tolist() == [1, 0.5]


def test_a_wrong_value_of_an_image_is_named_with_its_place():
    with pytest.raises(InputError, match=r"images\[1\]\.width: Expected"):
        read(data_set(["a.png", {"file_name": "b.png", "width": "wide"}], [box()]))
