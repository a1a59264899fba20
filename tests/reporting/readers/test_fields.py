"""One vocabulary for every format, and no field passed over in silence."""

import io
import json

import pandas as pd
import pytest
from rich.console import Console

from layout_report import evaluate
from layout_report.reporting.cli.inspection import print_inspection
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.inspection import inspect_inputs
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.detect import read_source
from support.formats import WRITERS, make_pages
from support.sources import counts, write

# Two regions, each found surely, and each repeated by a box that any threshold drops.
REGIONS = [(10, 10, 50, 30), (10, 40, 90, 80)]
SCORED = [(box, score) for box in REGIONS for score in (0.9, 0.05)]
TRUTH = {
    "images": [{"id": 1, "file_name": "a.png", "width": 100, "height": 100}],
    "categories": [{"id": 1, "name": "text"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [x, y, r - x, b - y]} for x, y, r, b in REGIONS],
}


def flat(key, boxes):
    return [
        {"image": "a.png", "label": "text", "x1": x, "y1": y, "x2": r, "y2": b, key: s} for (x, y, r, b), s in boxes
    ]


def coco(key, boxes, wrap=lambda field: field):
    return [
        {"image_id": 1, "category_id": 1, "bbox": [x, y, r - x, b - y]} | wrap({key: s}) for (x, y, r, b), s in boxes
    ]


def lines(records):
    return "\n".join(map(json.dumps, records))


def label_studio(key, boxes):
    values = [({"x": x, "y": y, "width": r - x, "height": b - y}, s) for (x, y, r, b), s in boxes]
    results = [{"type": "rectanglelabels", "value": at | {"rectanglelabels": ["text"]}, key: s} for at, s in values]
    return [{"data": {"image": "a.png"}, "predictions": [{"score": 0.5, "result": results}]}]


def omnidocbench(key, boxes):
    elements = [{"category_type": "text", "poly": [x, y, r, y, r, b, x, b], key: s} for (x, y, r, b), s in boxes]
    return [{"layout_dets": elements, "page_info": {"image_path": "a.png"}}]


def omnidocbench_results(key, boxes):
    results = [{"image_name": "a", "category_id": 0, "bbox": box, key: s} for box, s in boxes]
    return {"results": results, "categories": {"0": "text"}}


def ultralytics(key, boxes):
    corners = ("x1", "y1", "x2", "y2")
    return [{"name": "text", "class": 0, key: s, "box": dict(zip(corners, box, strict=True))} for box, s in boxes]


def xml(frame, element):
    def text(key, boxes):
        return frame.format(
            "".join(element.format(*box, key=key, s=s, w=box[2] - box[0], h=box[3] - box[1]) for box, s in boxes)
        )

    return text


VOC_BOX = "<name>text</name><bndbox><xmin>{0}</xmin><ymin>{1}</ymin><xmax>{2}</xmax><ymax>{3}</ymax></bndbox>"
CVAT, CVAT_BOX = '<annotations><image name="a.png">{}</image></annotations>', 'xtl="{0}" ytl="{1}" xbr="{2}" ybr="{3}"'
PAGE, RING = '<PcGts><Page imageFilename="a.png">{}</Page></PcGts>', 'points="{0},{1} {2},{1} {2},{3} {0},{3}"'
PREDICTIONS = {
    "table.csv": lambda *given: pd.DataFrame(flat(*given)).to_csv(index=False),
    "german.csv": lambda *given: pd.DataFrame(flat(*given)).to_csv(index=False, sep=";", decimal=","),
    "flat.json": flat,
    "flat.jsonl": lambda *given: lines(flat(*given)),
    "coco.json": coco,
    "coco.jsonl": lambda *given: lines(coco(*given)),
    "data_set.json": lambda *given: TRUTH | {"annotations": coco(*given)},
    "datumaro.json": lambda *given: TRUTH | {"annotations": coco(*given, lambda field: {"attributes": field})},
    "label_studio.json": label_studio,
    "omnidocbench.json": omnidocbench,
    "omnidocbench_results.json": omnidocbench_results,
    "a.json": ultralytics,
    "a.xml": xml("<annotation>{}</annotation>", f"<object>{VOC_BOX}<{{key}}>{{s}}</{{key}}></object>"),
    "cvat.xml": xml(CVAT, f'<box label="text" {CVAT_BOX} {{key}}="{{s}}"/>'),
    "cvat_attribute.xml": xml(CVAT, f'<box label="text" {CVAT_BOX}><attribute name="{{key}}">{{s}}</attribute></box>'),
    "page.xml": xml(PAGE, f'<TextRegion><Coords {RING} {{key}}="{{s}}"/></TextRegion>'),
    "transkribus.xml": xml(
        PAGE, f'<TextRegion custom="structure {{{{{{key}}:{{s}};}}}}"><Coords {RING}/></TextRegion>'
    ),
    "alto.xml": xml(
        "<alto><Layout><Page><PrintSpace>{}</PrintSpace></Page></Layout></alto>",
        '<TextBlock HPOS="{0}" VPOS="{1}" WIDTH="{w}" HEIGHT="{h}" {key}="{s}"/>',
    ),
}


def predictions(folder, name, key, boxes=SCORED):
    content = PREDICTIONS[name](key, boxes)
    return write(folder / name, content if isinstance(content, str) else json.dumps(content))


def f1(truth, predicted):
    return evaluate(truth, predicted).benchmark["f1"]


@pytest.mark.parametrize("key", ["conf", "Confidence", "prob"])
@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_score_has_the_same_names_in_every_format(name, key, tmp_path):
    source = read_source(predictions(tmp_path, name, key), as_predictions=True)
    assert source.boxes.score.tolist() == [0.9, 0.05, 0.9, 0.05]
    assert not any(key.lower() in field.lower() for field in source.fields().unread)


@pytest.mark.parametrize("name", PREDICTIONS)
def test_scores_under_another_name_stop_the_run_and_the_advice_mends_it(name, tmp_path):
    for key in ("det_score", "sicher"):
        with pytest.raises(InputError, match=rf"no scores, but '[\w.]*{key}' seems .*\(0.05 to 0.9\).* as 'score'"):
            evaluate(TRUTH, predictions(tmp_path, name, key))
    assert f1(TRUTH, predictions(tmp_path, name, "score")) == 1


@pytest.mark.parametrize("name", ["table.csv", "coco.json", "a.xml"])
@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("aspect_ratio", [0.5, 0.7]),
        ("iou", [0.5, 0.7]),
        ("score_threshold", [0.25, 0.25]),
        ("reading", [1, 2]),
        ("checked", [0, 1]),
        ("confidence_level", ["high", "low"]),
    ],
)
def test_other_fields_are_listed_and_not_refused(name, key, values, tmp_path):
    source = read_source(predictions(tmp_path, name, key, zip(REGIONS, values, strict=True)), as_predictions=True)
    assert source.boxes.score is None
    assert [field.rpartition(".")[2] for field in source.fields().unread] == [key]


def test_a_second_score_and_the_truths_fractions_do_no_harm():
    assert read_source(flat("ocr_conf", SCORED)).boxes.score is None
    both = [record | {"score": 0.5} for record in flat("ocr_conf", SCORED)]
    assert read_source(both, as_predictions=True).fields().unread == ("ocr_conf",)


def test_an_empty_score_column_gives_way_to_a_full_one():
    given = pd.DataFrame(flat("conf", SCORED)).assign(score=None)
    assert read_source(given).boxes.score.tolist() == [0.9, 0.05, 0.9, 0.05]


@pytest.mark.parametrize("placeholder", [0, -1])
@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_confidence_that_is_only_filled_in_is_none(name, placeholder, tmp_path):
    given = predictions(tmp_path, name, "conf", [(box, placeholder) for box in REGIONS])
    source = read_source(given, as_predictions=True)
    assert (source.boxes.score, counts(source)) == (None, {"placeholder_scores": 2})


def test_page_xml_can_score_some_kinds_of_region_and_fill_in_others(tmp_path):
    def read(*regions):
        body = "".join(
            f'<{kind}Region><Coords points="0,0 9,9" conf="{conf}"/></{kind}Region>' for kind, conf in regions
        )
        return read_source(write(tmp_path / "a.xml", PAGE.format(body))).boxes.score.tolist()

    assert read(("Text", 0.0), ("Text", 0.0), ("Image", 0.7)) == [1, 1, 0.7]
    assert read(("Text", 0.0), ("Text", 0.8), ("Image", 0.7)) == [0, 0.8, 0.7]


# Each page has its own two regions, which lie on the other page's.
LAYOUT = [(0, [10, 10, 80, 30]), (0, [10, 50, 80, 30]), (1, [10, 10, 38, 70]), (1, [52, 10, 38, 70])]
PAGED_TRUTH = TRUTH | {
    "images": [{"id": n, "file_name": f"memo_page_{n + 1}.png", "width": 100, "height": 100} for n in (0, 1)],
    "annotations": [{"image_id": page, "category_id": 1, "bbox": box} for page, box in LAYOUT],
}
PAGED = {
    "table": lambda rows: pd.DataFrame([{"file": "memo.pdf", "label": "text"} | row for row in rows]),
    "document": lambda rows: pd.DataFrame([{"document": "memo.pdf", "label": "text"} | row for row in rows]),
    "records": lambda rows: [{"path": "memo.pdf", "label": "text"} | row for row in rows],
    "coco by name": lambda rows: [{"file_name": "memo.pdf", "category_id": 1} | row for row in rows],
    "coco by id": lambda rows: [{"image_id": "memo.pdf", "category_id": 1} | row for row in rows],
}


def paged(shape, key, first=1, layout=LAYOUT):
    return PAGED[shape]([{key: page + first, "bbox": box, "score": 0.9} for page, box in layout])


@pytest.mark.parametrize("shape", PAGED)
@pytest.mark.parametrize(
    ("key", "first"), [("page", 1), ("Page Nr.", 1), ("page_number", 1.0), ("page_idx", 0), ("pageIndex", 0)]
)
def test_page_numbers_have_the_same_names_in_tables_and_json(shape, key, first):
    for layout, names in ((LAYOUT, ["memo_page_1", "memo_page_2"]), (LAYOUT[2:], ["memo_page_2"])):
        source = read_source(paged(shape, key, first, layout))
        assert (source.pages.names, set(source.pages.documents)) == (names, {"memo.pdf"})
        assert counts(source) == ({} if first else {"page_index_from_zero": len(names)})


@pytest.mark.parametrize("key", ["page", "page_idx"])
def test_a_data_sets_images_can_be_the_pages_of_a_pdf(key):
    images = [{"id": n, "filename": "memo.pdf", key: n + (key == "page"), "width": 100, "height": 100} for n in (0, 1)]
    truth = PAGED_TRUTH | {"images": images}
    assert f1(truth, paged("table", "page")) == 1
    assert read_source(truth).fields().unread == ()


def test_boxes_on_the_wrong_page_index_are_wrong():
    swapped = [(1 - page, box) for page, box in LAYOUT[:1] + LAYOUT[2:3]]
    assert f1(paged("table", "page_idx", 0, LAYOUT[:1] + LAYOUT[2:3]), paged("table", "page_idx", 0, swapped)) == 0


def test_images_need_no_page_index_beside_pdfs():
    rows = {"input_path": ["a.png", "b.pdf", "b.pdf"], "page_index": [None, 0, 1], "label": "x", "bbox": "1 2 3 4"}
    assert read_source(pd.DataFrame(rows)).pages.names == ["a.png", "b_page_1", "b_page_2"]


def test_a_folder_with_a_table_for_each_document(tmp_path):
    for name in "ab":
        write(tmp_path / f"{name}.csv", "page_idx,label,x,y,w,h\n0,text,1,2,3,4\n1,text,1,2,3,4\n")
    assert read_source(tmp_path).pages.names == ["a_page_1", "a_page_2", "b_page_1", "b_page_2"]


@pytest.mark.parametrize("shape", PAGED)
def test_page_numbers_under_another_name_stop_the_run_and_the_advice_mends_it(shape):
    for key in ("pg", "pdf_page", "SheetNo", "Blatt"):
        with pytest.raises(InputError, match=f"'{key}' seems to hold the page numbers.*'page' .* 1.*'page_index' .* 0"):
            evaluate(PAGED_TRUTH, paged(shape, key))
    assert f1(PAGED_TRUTH, paged(shape, "page")) == f1(PAGED_TRUTH, paged(shape, "page_index", 0)) == 1


def test_pages_that_are_not_numbered_or_not_listed_stop_the_run():
    with pytest.raises(InputError, match=r"'page' seems .* whole numbers"):
        read_source(PAGED["table"]([{"page": numeral, "bbox": "1 2 3 4"} for numeral in ("i", "ii")]))
    annotations = [{"image_id": 1, "category_id": 1, "bbox": box, "page": page} for page, box in LAYOUT]
    with pytest.raises(InputError, match=r"'page' seems .* own entry in 'images'"):
        read_source(TRUTH | {"images": [{"id": 1, "file_name": "memo.pdf"}], "annotations": annotations})


@pytest.mark.parametrize("key", ["block", "column", "page_count", "index_on_page", "is_first_page", "page_order"])
def test_other_whole_numbers_are_not_page_numbers(key):
    side_by_side = [(row // 2, [10, 20 * row, 80, 15]) for row in range(4)]
    assert read_source(paged("table", key, 0, side_by_side)).pages.names == ["memo.pdf"]


def test_levels_of_boxes_are_not_pages():
    cells = [(1, [10 + 20 * column, 10, 15, 15]) for column in range(4)]
    assert read_source(paged("table", "level", 0, [(0, [10, 10, 80, 80]), *cells])).pages.names == ["memo.pdf"]


def test_a_page_number_beside_ids_that_already_tell_pages_apart_changes_no_join():
    results = [{"image_id": page, "category_id": 1, "bbox": box, "page": 7 - page} for page, box in LAYOUT]
    assert f1(PAGED_TRUTH, results) == 1


@pytest.mark.parametrize(("key", "value"), [("class_name", "text"), ("class", 1), ("label", 1), ("cls_id", 1)])
def test_a_class_has_the_same_names_in_coco_results(key, value):
    assert f1(TRUTH, [{"image_id": 1, key: value, "bbox": box["bbox"]} for box in TRUTH["annotations"]]) == 1


@pytest.mark.parametrize(
    ("name", "read", "unread"),
    [
        ("coco", "annotations.bbox", None),
        ("voc", "bndbox.xmin", "object.truncated"),
        ("yolo", "class (named by classes.txt)", None),
        ("page_xml", "Coords.points", "custom.readingOrder.index"),
        ("alto", "TextBlock.TAGREFS", None),
        ("cvat", "box.xtl", "box.z_order"),
        ("docling", "texts.prov.bbox", "texts.prov.charspan"),
        ("label_studio", "annotations.result.value", "annotations.result.to_name"),
        ("omnidocbench", "layout_dets", None),
        ("omnidocbench_results", "results.score", None),
        ("xlsx", "page_width", None),
    ],
)
def test_every_reader_lists_its_fields(name, read, unread, tmp_path):
    fields = read_source(WRITERS[name](make_pages(2, boxes=2), tmp_path)).fields()
    assert any(field.startswith(read) for field in fields.read)
    assert unread in fields.unread if unread else not fields.unread


def test_check_prints_the_fields_and_counts_slices_as_read(tmp_path):
    images = [image | {"language": name, "license": 1} for image, name in zip(PAGED_TRUTH["images"], "de", strict=True)]
    paged("table", "page").assign(note=list("abcd")).to_csv(tmp_path / "pred.csv", index=False)
    write(tmp_path / "text.xml", "<TEI/>")
    stream = io.StringIO()
    print_inspection(inspect_inputs(PAGED_TRUTH | {"images": images}, tmp_path, InputOptions()), Console(file=stream))
    printed = " ".join(stream.getvalue().split())
    assert "Read images: id, file_name, width, height and language" in printed
    assert "Not read images: license" in printed
    assert "Read file, label, page, bbox and score Not read note Other files text.xml" in printed
