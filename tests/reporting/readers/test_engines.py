"""Engines' own output: recognised, placed on the truth's pages, and with what each maker does its own way."""

import codecs
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from layout_report import evaluate
from layout_report.reporting.errors import InputError
from layout_report.reporting.images.prepare import full_image, image_size
from layout_report.reporting.inputs.load import load_inputs
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.detect import read_source
from support import engines, formats
from support.engines import SCORE, WRITERS
from support.formats import HEIGHT, WIDTH, Box, make_pages
from support.sources import boxes_of, counts, write

# A document of nine pages, and one of a single page.
PAGES = {name: boxes for name, boxes in make_pages(11, boxes=4).items() if not name.endswith("_10")}
ONE = [Box("table", 100, 140, 500, 700), Box("caption", 100, 700, 500, 840)]
SCORED = {"textract", "google", "paddle_layout", "paddle_structure", "mineru_model", "surya", "unstructured"}
SCORED |= {"layout_parser", "plain_text"}
UNORDERED = {"mineru_model", "labelme", "layout_parser", "plain_text", "hugging_face"}
CLASSLESS = {"google", "tesseract_tsv"}


def labels(source):
    return [box[1] for box in boxes_of(source, (WIDTH, HEIGHT))]


@pytest.mark.parametrize("name", WRITERS)
def test_every_engine_lands_on_the_truths_pages(name, tmp_path):
    truth, given = formats.coco(PAGES, tmp_path), WRITERS[name](PAGES, tmp_path / "engine")
    dataset = load_inputs(truth, given, InputOptions()).dataset
    assert dataset.predictions.page.tolist() == dataset.truth.page.tolist()
    assert np.abs(dataset.predictions.corners - dataset.truth.corners).max() < 1.5  # half a step of the coarsest grid
    assert set(dataset.predictions.score) == {SCORE if name in SCORED else 1}
    source = read_source(given)
    assert not source.checks
    assert bool(source.fields().read) == (source.format.suffixes == () or name == "hugging_face")
    if name in UNORDERED:
        assert source.boxes.order is None
    else:
        assert (np.diff(source.boxes.order.reshape(-1, 4)) > 0).all()
    if name in CLASSLESS:
        assert source.classes.names == ["block"]
    else:
        assert len(set(zip(source.boxes.label, dataset.truth.label, strict=True))) == len(source.classes) == 6


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "hugging_face"])
def test_a_file_alone_saved_in_other_ways(name, tmp_path):
    WRITERS[name]({"memo_page_1": ONE}, tmp_path)
    (path,) = (path for path in tmp_path.rglob("*") if path.is_file())
    expected, content = boxes_of(read_source(tmp_path), (WIDTH, HEIGHT)), path.read_bytes()
    ways = [codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n") + b"\r\n"]
    if path.suffix == ".json":
        ways.append(json.dumps(json.loads(content), indent=2, sort_keys=True))
        in_memory = boxes_of(read_source(json.loads(content)), (WIDTH, HEIGHT))
        assert [box[1:] for box in in_memory] == [box[1:] for box in expected]
    for way in ways:
        assert boxes_of(read_source(write(path, way)), (WIDTH, HEIGHT)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in WRITERS if name != "hugging_face"])
def test_damage_is_an_input_error_or_is_read(name, tmp_path):
    WRITERS[name]({"memo_page_1": ONE}, tmp_path)
    (path,) = (path for path in tmp_path.rglob("*") if path.is_file())
    text = path.read_text()
    numbers = list(re.finditer(r"[\d.]+", text))[:25]
    damaged = [text[:at] for at in range(0, len(text), len(text) // 15)]
    damaged += [text[: at.start()] + other + text[at.end() :] for at in numbers for other in ("null", '"x"', "0")]
    refused = 0
    for content in damaged:
        try:
            read_source(write(path, content), as_predictions=True)
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("name", ["textract", "azure", "tesseract_tsv", "doctags", "mineru_middle", "surya"])
def test_a_file_a_page_goes_by_its_name(name, tmp_path):
    pages = {f"{image}_page_1": ONE for image in ("scan", "PMC7_00004")}
    assert set(read_source(WRITERS[name](pages, tmp_path), as_predictions=True).pages.names) == {"scan", "PMC7_00004"}


def test_textracts_parts_in_s3_are_one_document(tmp_path):
    response = engines.textract("", [ONE] * 8)
    whole = read_source(write(tmp_path / "report.json", json.dumps(response)))
    job = tmp_path / "jobs" / "report"
    write(job / ".s3_access_check", "")
    for number in range(12):  # the parts end in the middle of pages
        write(job / str(number + 1), json.dumps(response | {"Blocks": response["Blocks"][2 * number :][:2]}))
    for folder in (job, job.parent):
        assert boxes_of(read_source(folder), (1, 1)) == boxes_of(whole, (1, 1))
    write(job / "7", "{")
    with pytest.raises(InputError, match="7 is damaged"):
        read_source(job)
    (job / "7").unlink()
    with pytest.raises(InputError, match="report lacks part 7"):
        read_source(job)


@pytest.mark.parametrize("name", ["textract", "hocr", "mineru_middle", "page_xml", "voc", "omnidocbench", "yolo"])
def test_the_size_of_a_batch_changes_nothing(name, tmp_path, monkeypatch):
    path = (formats.WRITERS | WRITERS)[name](PAGES, tmp_path)
    whole = read_source(path, as_predictions=True).boxes
    monkeypatch.setattr("layout_report.reporting.readers.collector._BATCH", 20)
    monkeypatch.setattr("layout_report.reporting.readers.yolo._FILES_AT_ONCE", 3)
    batched = read_source(path, as_predictions=True).boxes
    for column in ("page", "label", "coordinates", "score", "order", "ids"):
        np.testing.assert_equal(getattr(batched, column), getattr(whole, column))
    assert batched.locate(len(whole) - 1) == whole.locate(len(whole) - 1)


def test_textracts_list_is_one_region_and_responses_are_joined(tmp_path):
    first, second = (engines.textract("", [ONE]) for _ in range(2))
    first["Blocks"][1]["Relationships"] = [{"Type": "CHILD", "Ids": ["1-1"]}]
    source = read_source(write(tmp_path / "a.json", json.dumps([first, second])))
    assert (source.boxes.page.tolist(), counts(source)) == ([0, 1, 1], {"parts_of_regions": 1})


def test_azures_cells_are_parts_and_its_captions_are_not():
    result = engines.azure("", [[*ONE, ONE[0]._replace(label=None)]])["analyzeResult"]
    table = result["paragraphs"][0] | {"spans": [{"offset": 0, "length": 2}]}
    result["tables"] = [table | {"caption": {"elements": ["/paragraphs/1"]}}]
    in_snake_case = json.loads(re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", json.dumps(result)))
    for source in map(read_source, (result, in_snake_case)):
        assert (labels(source), source.boxes.order.tolist()) == (["caption", "paragraph", "table"], [1, 2, 0])
        assert source.pages.size.ravel().tolist() == [720, 1008]


def test_googles_tables_hold_their_blocks_and_its_headings_their_sections():
    document = engines.google("", [ONE])
    document["pages"][0]["tables"] = document["pages"][0]["blocks"][:1]
    assert labels(read_source(document)) == ["table", "block"]
    place = {"boundingBox": {"normalizedVertices": engines.points(ONE[0])}, "pageSpan": {"pageStart": 1}}
    section = [place | {"textBlock": {"type": "paragraph"}}, place | {"tableBlock": {"bodyRows": []}}]
    tree = {"documentLayout": {"blocks": [place | {"textBlock": {"type": "heading-1", "blocks": section}}]}}
    assert labels(read_source(tree)) == ["heading-1", "paragraph", "table"]


def test_paddle_says_when_it_straightened_the_page():
    prepared = {"doc_preprocessor_res": {"model_settings": {"use_doc_unwarping": True}, "angle": 0}}
    assert counts(read_source({"res": engines.paddle_structure("a_page_1", ONE) | prepared})) == {
        "pages_straightened": 1
    }


def test_paddles_service_wraps_its_pages():
    page = {"prunedResult": {"parsing_res_list": engines.paddle_structure("a_page_1", ONE)["parsing_res_list"]}}
    answer = {"logId": "a", "result": {"layoutParsingResults": [page, page]}}
    assert read_source(answer).boxes.page.tolist() == [0, 0, 1, 1]


def test_of_minerus_files_the_fullest_is_read_with_its_groups_opened(tmp_path):
    for name in ("mineru_model", "mineru_content"):
        WRITERS[name]({"memo_page_1": ONE}, tmp_path)
    middle = engines.mineru_middle("", [ONE])
    page = middle["pdf_info"][0]
    page["discarded_blocks"] = [{"type": "discarded", "bbox": [1, 1, 9, 9]}]
    page["para_blocks"] = [{"type": "table", "bbox": [0, 0, 9, 9], "blocks": page["para_blocks"][::-1]}]
    write(tmp_path / "memo_middle.json", json.dumps(middle))
    source = read_source(tmp_path)
    assert (labels(source), source.boxes.order.tolist()) == (["table", "caption", "discarded"], [0, 1, -1])


def test_markers_groups_are_opened_and_its_tables_are_not():
    document = engines.marker("", [ONE])
    table, caption = document["children"][0]["children"]
    whole = table | {"children": [table | {"block_type": "TableCell"}]}
    document["children"][0]["children"] = [table | {"block_type": "TableGroup", "children": [whole, caption]}]
    chunks = {"blocks": [table, caption], "page_info": {"0": {"bbox": [0, 0, 500, 700]}}}
    assert labels(read_source(document)) == labels(read_source(chunks)) == ["table", "caption"]


def test_unstructured_counts_points_from_the_bottom():
    elements = engines.unstructured("a", [ONE[:1]])
    elements[0]["metadata"]["coordinates"]["system"] = "PointSpace"
    assert boxes_of(read_source(elements)) == [("a.pdf", "table", 100, 700, 500, 1260)]


def test_hocr_takes_the_outermost_and_doctags_leaves_a_pictures_words(tmp_path):
    inner = "<p class='ocr_par' title='bbox 1 1 2 2'><span class='ocr_line' title='bbox 1 1 2 2'></span></p></div>"
    text = engines.hocr("a", ONE).replace("</div>", inner, 1)
    assert labels(read_source(write(tmp_path / "a.html", text))) == ["ocr_table", "ocr_caption"]
    at = "<loc_1><loc_1><loc_9><loc_9>"
    text = f"<doctag><picture>{at}<text>{at}</text><caption>{at}</caption></picture><text>{at}</text></doctag>"
    assert labels(read_source(write(tmp_path / "a.txt", text))) == ["picture", "caption", "text"]


@pytest.mark.parametrize("options", [{}, {"quoting": 1, "sep": ";", "index": False}])
def test_tesseracts_rows_as_pandas_saves_them(options, tmp_path):
    pd.read_csv(io.StringIO(engines.tesseract_tsv("", [ONE])), sep="\t").to_csv(tmp_path / "a.csv", **options)
    assert boxes_of(read_source(tmp_path)) == [("a", "block", *box[1:]) for box in ONE]


def test_plain_text_takes_names_with_spaces_a_last_score_and_difficult(tmp_path):
    write(tmp_path / "a.txt", "plain text 10 20 30 40 0.5\ntitle 1 10 20 30 40 difficult\n")
    write(tmp_path / "blank.txt", "")
    source = read_source(tmp_path)
    assert boxes_of(source) == [("a", "plain text", 10, 20, 30, 40), ("a", "title", 10, 20, 30, 40)]
    assert (source.boxes.score.tolist(), source.boxes.difficult.tolist(), len(source.pages)) == ([0.5, 1], [0, 1], 2)


@pytest.mark.parametrize(
    ("name", "content", "end", "boxes"),
    [
        ("a.json", json.dumps(engines.dots_ocr("", ONE)), '"text": "', 1),
        ("a.json", json.dumps(engines.dots_ocr("", ONE)), "700, 500", 1),
        ("a.json", "```json\n" + json.dumps(engines.dots_ocr("", ONE)), '"Caption", "te', 2),
        ("a.dt", engines.doctags("", [ONE]), "<caption><loc_50>", 1),
        ("a.md", engines.deepseek_ocr("", [ONE]), "caption<|/ref|><|det|>[[100, ", 1),
    ],
    ids=range(5),
)
def test_a_language_model_that_is_cut_short_gives_its_whole_boxes(name, content, end, boxes, tmp_path):
    write(tmp_path / name, content[: content.index(end) + len(end)])
    for source in map(read_source, (tmp_path, tmp_path / name)):
        assert (len(source.boxes), counts(source)) == (boxes, {"output_cut_short": 1})


def test_one_bad_answer_of_a_language_model_does_not_refuse_the_rest(tmp_path):
    cells = engines.dots_ocr("", ONE)
    write(tmp_path / "a.json", json.dumps([*cells, {"bbox": [1, 2, 3], "category": "Text"}, {"category": "Text"}]))
    write(tmp_path / "b.json", json.dumps("Words, where boxes were asked for"))
    source = read_source(tmp_path)
    assert (len(source.boxes), counts(source)) == (len(cells), {"regions_without_outline": 2, "other_files": 1})
    with pytest.raises(InputError, match=r"b\.json is in no known format"):
        read_source(tmp_path / "b.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"Blocks": [{"BlockType": "PAGE"}, {"BlockType": "LINE"}]}, "Textract output with no boxes.*LAYOUT"),
        ({"documentLayout": {"blocks": [{"textBlock": {"text": "a"}}]}}, "Document AI output with no boxes"),
        ([{"type": "Title", "element_id": "a", "metadata": {}}], "unstructured output with no boxes"),
        ([{"type": "text", "text": "a", "page_idx": 0}], "no boxes. Give the middle.json"),
        ({"title": "Minutes", "body": []}, "in no known format"),
    ],
)
def test_a_file_without_boxes_is_not_called_damaged(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_source(write(tmp_path / "a.json", json.dumps(content)))


def picture(name):
    buffer = io.BytesIO()
    Image.new("L", (WIDTH, HEIGHT), int(name.rpartition("_")[2])).save(buffer, "PNG")
    return buffer.getvalue()


def test_a_parquet_truth_brings_its_images_and_their_sizes(tmp_path):
    pages = make_pages(3, boxes=2) | {"blank_page_9": []}
    engines.hugging_face(pages, tmp_path / "data", picture)
    inputs = load_inputs(tmp_path / "data", WRITERS["labelme"](pages, tmp_path / "model"), InputOptions())
    found = inputs.images.find()
    assert set(map(image_size, found)) == {(WIDTH, HEIGHT)} and "size_from_images" in counts(inputs)
    assert [Image.open(io.BytesIO(full_image(one, None).data)).getpixel((0, 0)) for one in found] == [1, 2, 3, 9]


def test_doclaynets_rows_in_parquet_json_lines_and_pandas(tmp_path):
    def row(name, boxes):
        about = {"page_hash": name, "coco_width": 99, "coco_height": 99, "original_filename": "a.pdf", "page_no": 4}
        lists = {
            "bboxes": [[1, 2, 3, 4]] * boxes,
            "category_id": [11, 1][:boxes],
            "pdf_cells": [[{"text": "a"}]] * boxes,
        }
        return lists | {"segmentation": [[[1, 2, 3, 4, 5, 6]]] * boxes, "metadata": about | {"doc_category": name}}

    frame = pd.DataFrame([row("f0", 2), row("e1", 0)])
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.assign(image=[{"bytes": b"x", "path": None}] * 2, pdf=b"%PDF\xff").to_parquet(tmp_path / "a.parquet")
    for given in (tmp_path / "a.parquet", tmp_path / "a.jsonl", frame):
        source = read_source(given)
        assert boxes_of(source) == [("f0", "Title", 1, 2, 4, 6), ("f0", "Caption", 1, 2, 4, 6)]
        assert (source.pages.documents, source.pages.attributes) == (["a.pdf"] * 2, {"doc_category": ["f0", "e1"]})
        assert (source.pages.size == 99).all()


@pytest.mark.parametrize(
    ("path", "regions"),
    [
        *{"textract": 20, "azure": 34, "google-document-ai": 10, "paddle": 13, "unstructured": 17}.items(),
        *{"doctags": 15, "dots-ocr": 17, "deepseek-ocr": 5, "hocr": 2, "tesseract-tsv": 26, "dp-bench": 37}.items(),
        *{"jsonl": 4, "plain-text/ground-truth": 15, "plain-text/detection-results": 15, "pymupdf4llm": 53}.items(),
    ],
)
def test_real_output(real_data, path, regions):
    assert len(read_source(real_data / "engines" / path).boxes) == regions


def test_two_real_engines_agree_on_one_pdf(real_data):
    result = evaluate(real_data / "docling/multi_page.json", real_data / "engines/pymupdf4llm")
    assert result.benchmark["coverage"] > 0.9


@pytest.mark.parametrize("kept", [{"shape_type": "rectangle"}, {"BlockType": "LINE"}, {"coordinate": [1, 2, 3, 4]}])
def test_records_that_keep_an_engines_key_are_still_records(kept):
    box = kept | {"label": "text", "bbox": [1, 2, 3, 4]}
    for records in ([box | {"image": "a.png"}], [{"image": "a.png", "boxes": [box]}], [box | {"image_id": "a"}]):
        assert boxes_of(read_source(records)) == [("a", "text", 1, 2, 4, 6)]
