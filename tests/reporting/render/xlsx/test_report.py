"""The workbook as openpyxl reads it."""

import errno
import getpass
import json
import re
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from openpyxl.utils.escape import unescape

from layout_report import evaluate
from layout_report.reporting import palette
from layout_report.reporting.columns import COCO_FIGURE_LABELS
from layout_report.reporting.findings.faults import CAUSES
from layout_report.reporting.views.fields import FOLDER_NOTE
from layout_report.reporting.views.model import errors as errors_view
from layout_report.sample_data import FOLDER
from support.scenes import coco, messy_scene, results
from support.workbooks import (
    AWKWARD_NAMES,
    awkward_scene,
    matrix,
    matrix_cells,
    number,
    opened,
    row_of,
    table,
    texts,
    values_of,
    written,
)

SHEETS = [
    *("Summary", "Classes", "Thresholds", "Classes by threshold", "Causes"),
    *("Confusion", "Precision", "Recall", "F1", "Drill-down", "COTe"),
    *("Slices", "Slices by class", "Documents", "Pages", "Errors", "About"),
]
BOX = ("Text", 10, 10, 40, 20)


def demo_result(**options):
    return evaluate(FOLDER / "truth.json", FOLDER / "model_a.json", date="2025-03-01", **options)


@pytest.fixture(scope="module")
def result():
    return demo_result()


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result.write(folder, formats="json")
    written(result, folder / "report.xlsx")
    return folder


@pytest.fixture(scope="module")
def book(folder):
    return values_of(folder / "report.xlsx")


@pytest.fixture(scope="module")
def summary(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def same(numbers):
    return pytest.approx(np.array(numbers, float), rel=1e-14, nan_ok=True)


def assert_same_rows(shown, rows, columns, names, keys):
    shown = {tuple(row[columns[name].label] for name in names): row for row in shown}
    assert len(shown) == len(rows) > 0
    for row in rows:
        cells = shown[tuple(row[name] for name in names)]
        assert np.array([number(cells[columns[key].label]) for key in keys]) == same([row[key] for key in keys])


@pytest.mark.slow
def test_the_sheets_and_their_order(book):
    assert [sheet.title for sheet in book if sheet.sheet_state == "visible"] == SHEETS


def test_the_benchmark_has_the_numbers_of_the_json(book, result, summary):
    shown = {row["Figure"]: row for row in table(book["About"], "Figure")}
    shown |= {row["Data"]: {"Value": row["Count"]} for row in table(book["About"], "Data")}
    figures = dict(summary["benchmark"])
    coco_rows = table(book["About"], "Precision", after=row_of(book["About"], "COCO's twelve"))
    twelve = {
        row[name]: number(row[value]) for name, value in (("Precision", "AP"), ("Recall", "AR")) for row in coco_rows
    }
    assert list(twelve) == list(COCO_FIGURE_LABELS)
    assert np.array(list(twelve.values())) == same(figures.pop("coco"))
    assert figures.pop("order") is None and "Order" not in shown
    for key, value in figures.items():
        assert shown[result.report.columns[key].label]["Value"] == same(value)
    for key in ("cote", "f1", "pixel_f1"):
        row = shown[result.report.columns[key].label]
        assert np.array([row["95% from"], row["95% to"]]) == same(summary["intervals"][key])


def test_the_tables_have_the_numbers_of_the_json(book, folder, result, summary):
    columns = result.report.columns
    pages, documents = (
        [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]
        for name in ("pages.jsonl", "documents.jsonl")
    )
    keys = ["truth_boxes", "predictions", "map", "map50", "precision", "recall", "f1", "mean_iou", "pixel_f1"]
    keys += ["cote", "coverage", "overlap", "trespass", "excess"]
    assert_same_rows(table(book["Pages"], "Page"), pages, columns, ["page", "document"], [*keys, "page_no"])
    assert_same_rows(table(book["Documents"], "Document"), documents, columns, ["document"], [*keys, "pages"])
    assert_same_rows(table(book["Slices"], "Slice"), summary["slices"], columns, ["key", "value"], keys)
    keys = [key for key in summary["classes"][0] if key != "class"]
    assert_same_rows(table(book["Classes"], "Class"), summary["classes"], columns, ["class"], keys)
    causes = [row | {"cause": CAUSES[row["cause"]][0]} for row in summary["causes"] if row["faults"]]
    keys = ["faults", "false_positives", "false_negatives", "map50_gain", "cote_gain", "f1_gain"]
    assert_same_rows(table(book["Summary"], "Cause"), causes, columns, ["cause"], keys)


def test_the_causes_of_each_class(book, result, summary):
    causes = [row | {"cause": CAUSES[row["cause"]][0]} for row in summary["causes_by_class"]]
    keys = ["faults", "false_positives", "false_negatives", "map50_gain", "cote_gain", "f1_gain"]
    shown = table(book["Causes"], "Cause")
    assert_same_rows(shown, causes, result.report.columns, ["cause", "class"], keys)
    costs = [max(row["mAP@0.5 gain"], row["COTe gain"]) for row in shown]
    assert costs == sorted(costs, reverse=True)
    classes = {row["Class"]: row for row in table(book["Classes"], "Class")}
    assert [classes[row["class"]][row["cause"]] for row in causes] == [row["faults"] for row in causes]


def test_the_thresholds_and_the_calibration(book, summary):
    sheet, thresholds = book["Thresholds"], summary["thresholds"]
    assert thresholds["text"] in texts(sheet)
    shown = [(row["Class"], row["Suggested threshold"]) for row in table(sheet, "Class")]
    assert shown == [(row["class"], row["suggested_min_score"]) for row in thresholds["classes"]]
    assert [row["Boxes"] for row in table(sheet, "Scores")] == [row["boxes"] for row in summary["calibration"]["bins"]]


def test_the_fixes_and_the_curve(book, summary):
    fixes, shown = summary["fixes"], table(book["Summary"], "Fix")
    assert fixes["text"] in texts(book["Summary"])
    for fix, row in zip(fixes["rules"], shown, strict=False):
        assert (row["Best setting"], row["Use it?"] != "No") == (fix["text"], fix["helps"])
        changes = [row[f"Change in {label}"] for label in ("COTe", "F1", "mAP")]
        assert np.array(changes) == same([fix[f"{key}_change"] for key in ("cote", "f1", "map")])
    assert len(shown) >= len(fixes["rules"]) >= 4
    assert [row["Use it?"] for row in shown].count("Recommended") == 1
    curve = table(book["Summary"], "Threshold")
    assert book["Summary"].cell(row_of(book["Summary"], "Threshold") + 1, 1).number_format.startswith("0.00#")
    assert np.array([row["COTe"] for row in curve]) == same(fixes["threshold_curve"]["cote"])


@pytest.mark.parametrize("name", ["Confusion", "Precision", "Recall", "F1"])
def test_the_matrices_and_what_the_drill_down_stores(book, result, name):
    expected = result.confusion(matrix="values" if name == "Confusion" else name.lower()).to_numpy()
    for sheet in (book[name], book["Drill-down"]):
        assert matrix(sheet, f"{name}:", expected.shape) == same(expected)


def test_the_totals_the_collapse_and_the_boxes(book, summary):
    pixels = np.array(summary["confusion"]["values"])
    side = len(pixels)
    with_totals = matrix(book["Confusion"], "Confusion:", (side + 1, side + 1))
    assert with_totals[:-1, -1] == same(pixels.sum(axis=1))
    assert with_totals[-1] == same([*pixels.sum(axis=0), pixels.sum()])
    collapsed = np.array([[pixels[0, 0], pixels[0, 1:].sum()], [pixels[1:, 0].sum(), pixels[1:, 1:].sum()]])
    assert matrix(book["Confusion"], "Background and content", (2, 2)) == same(collapsed)
    assert matrix(book["Recall"], "Background and content", (2, 2)) == same(collapsed / collapsed.sum(axis=1)[:, None])
    assert matrix(book["Confusion"], "Boxes, not pixels", pixels.shape) == same(summary["box_confusion"]["values"])


def test_cote_by_class(book, summary):
    by_class = summary["cote_by_class"]
    side = len(by_class["labels"])
    for key in ("coverage", "overlap", "trespass"):
        shown = matrix(book["COTe"], f"{key.title()}:", (side + 1, side), by_class["labels"][0])
        assert shown == same([*by_class[key], by_class[f"{key}_share"]])
    missed = {row["Class"]: row["Missed"] for row in table(book["COTe"], "Class")}
    assert np.array([missed[name] for name in by_class["labels"]]) == same(by_class["missed_rate"])


def test_the_summary_leads_with_the_figures_and_links_each_finding(book, result, summary):
    sheet = book["Summary"]
    top = row_of(sheet, "COTe")
    cards = {label.value: value.value for label, value in zip(sheet[top], sheet[top + 1], strict=True) if label.value}
    assert list(cards) == [result.report.columns[key].label for key in result.report.headline]
    assert np.array(list(cards.values())) == same([summary["benchmark"][key] for key in result.report.headline])
    assert any("resamples of pages" in text for text in texts(sheet))
    views = dict(zip(result.pages["page"], result.pages["view"], strict=True))
    assert summary["findings"]
    for finding in summary["findings"]:
        row = next(cell.row for cell in sheet["B"] if cell.value == finding["text"])
        links = [cell.hyperlink.target.replace("\\", "/") for cell in sheet[row + 1] if cell.hyperlink]
        assert links == [views[page] for page in finding["pages"][:3]]
    assert len(sheet._charts) == 5


def test_pages_are_worst_first_and_link_to_their_own_views(book, result):
    rows = table(book["Pages"], "Page")
    assert [row["COTe"] for row in rows] == sorted(row["COTe"] for row in rows)
    views = dict(zip(result.pages["page"], result.pages["view"], strict=True))
    for name in ("Pages", "Errors"):
        for page, link in book[name].iter_rows(min_row=4, max_col=2):
            assert link.hyperlink.target.replace("\\", "/") == views[page.value]


@pytest.mark.slow
def test_without_views_a_finding_links_to_its_page_s_row(result, tmp_path):
    book = values_of(written(result, tmp_path / "book.xlsx", with_views=False))
    links = [cell for row in book["Summary"].iter_rows() for cell in row if cell.hyperlink]
    assert links
    for cell in links:
        sheet, place = cell.hyperlink.location.split("!")
        assert book[sheet.strip("'")][place].value == cell.value
    assert "View" not in texts(book["Pages"])
    assert not [text for sheet in book for text in texts(sheet) if FOLDER_NOTE in text]


def test_each_sheet_that_links_to_files_says_what_the_links_need(book):
    linking = [sheet for sheet in book if any(cell.hyperlink for row in sheet.iter_rows() for cell in row)]
    assert [sheet.title for sheet in linking] == ["Summary", "Pages", "Errors"]
    for sheet in linking:
        assert any(FOLDER_NOTE in text for text in texts(sheet))


@pytest.mark.slow
def test_errors_lists_every_wrong_box_or_says_how_many_it_left_out(book, result, tmp_path, monkeypatch):
    errors = result.errors
    shown = table(book["Errors"], "Page")
    assert [(row["Page"], row["Cause"]) for row in shown] == [
        (page, CAUSES[cause][0]) for page, cause in zip(errors["page"], errors["cause"], strict=True)
    ]
    monkeypatch.setattr(errors_view, "MOST_ERRORS", 10)
    sheet = values_of(written(result, tmp_path / "book.xlsx"))["Errors"]
    assert table(sheet, "Page") == shown[:10]
    assert f"The first 10 of {len(errors)} wrong boxes" in sheet["A2"].value


def test_headers_are_frozen_lists_have_filters_and_sheets_print_one_page_wide(book):
    for name in SHEETS:
        sheet = book[name]
        assert sheet.freeze_panes or name in ("Summary", "Thresholds", "About")
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        assert (sheet.page_setup.fitToWidth or 1, sheet.page_setup.fitToHeight) == (1, 0)
    for name in ("Classes", "Causes", "Slices", "Documents", "Pages", "Errors"):
        headers = [cell.value for cell in book[name][book[name].auto_filter.ref][0]]
        assert len(set(headers)) == len(headers)
        assert book[name].auto_filter.ref.endswith(str(book[name].max_row))


def test_a_small_confusion_shows_beside_a_strong_diagonal_in_another_hue(tmp_path):
    truth = coco([[("Text", 0, 0, 100, 50)]])
    predictions = results([[("Text", 0, 0, 98, 50), ("Table", 98, 0, 2, 50)]])
    sheet = values_of(written(evaluate(truth, predictions), tmp_path / "book.xlsx"))["Confusion"]
    _, background, text, as_table, *_ = matrix_cells(sheet, "Confusion:")[1]
    assert fill_of(text) == palette.RIGHT_STEPS[-1]
    assert fill_of(as_table) == palette.WRONG_STEPS[1]
    assert background.fill.fill_type is None
    assert (text.border.left.style, text.font.bold, as_table.font.bold) == ("thin", True, False)


def fill_of(cell):
    return f"#{cell.fill.fgColor.rgb[2:].lower()}"


def test_two_taxonomies_show_the_block_and_call_no_pair_wrong(tmp_path):
    predictions = coco([[("para", *BOX[1:])]], classes=("para", "image"))
    result = evaluate(coco([[BOX]]), predictions)
    book = values_of(written(result, tmp_path / "book.xlsx"))
    rows = matrix_cells(book["Recall"], "Recall:")
    assert [row[0].value for row in rows] == ["Background", "Text", "Predicted pixels"]
    assert [cell.value for cell in book["Recall"][rows[0][0].row - 1][1:4]] == ["Background", "para", "Truth pixels"]
    assert (rows[1][2].value, fill_of(rows[1][2])) == (1, palette.NEUTRAL_STEPS[-1])
    assert "mAP" not in texts(book["Pages"])
    assert result.report.cautions
    assert all(f"•  {caution}" in texts(book["Summary"]) for caution in result.report.cautions)


@pytest.mark.slow
def test_poses_get_a_sheet_and_map_leads(tmp_path):
    pairs = [("sit", "sit"), ("sit", "walk"), ("walk", "walk"), ("ride", "sit"), ("sit", "sit")]
    truth, predictions = ([[(*BOX, {"pose": pair[side]})] for pair in pairs] for side in (0, 1))
    result = evaluate(coco(truth), results(predictions))
    book, pose = values_of(written(result, tmp_path / "book.xlsx")), result.report.evaluation.pose
    shown = matrix(book["Pose"], "Pose:", (3, 7), pose.names[0])
    assert shown[:, :3] == same(pose.confusion.values)
    assert shown[:, -1] == same(pose.f1)
    assert np.array([row["Value"] for row in table(book["Pose"], "Figure")]) == same([pose.macro_f1, pose.weighted_f1])
    assert book["Summary"]["A4"].value == "mAP"
    assert book["Pages"]["C3"].value == "mAP"


@pytest.mark.slow
def test_a_huge_taxonomy_keeps_its_largest_classes_and_says_so(tmp_path):
    classes = tuple(f"class {n}" for n in range(2000))
    truth = [[(classes[n], 0, 0, 10 + n / 4, 50)] for n in range(130)]
    found = [[(classes[n if n % 2 else 129 - n], 0, 0, 30, 50)] for n in range(130)]
    result = evaluate(coco(truth, classes), results(found, classes))
    sheet = values_of(written(result, tmp_path / "book.xlsx"))["Recall"]
    *names, others, _ = (row[0].value for row in matrix_cells(sheet, "Recall:"))
    assert (len(names), others) == (101, "All other classes")
    assert "class 129" in names
    assert "30 are not" in sheet["A2"].value
    assert matrix(sheet, "Recall:", (101, 101)) == same(result.confusion(matrix="recall").loc[names, names])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("truth", "predictions"),
    [
        ([[BOX]], [[BOX]]),
        ([[BOX], [BOX]], [[], []]),
        ([[BOX], []], [[], [BOX]]),
        ([[("Text", 0, 0, 100, 100)]], [[BOX]]),
    ],
    ids=["one perfect page", "no predictions", "a blank page", "no background"],
)
def test_an_undefined_figure_is_blank_and_never_an_error(truth, predictions, tmp_path):
    result = evaluate(coco(truth), results(predictions))
    book = values_of(written(result, tmp_path / "book.xlsx"))
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "e"]
    assert matrix(book["Precision"], "Precision:", (2, 2)) == same(result.confusion(matrix="precision").iloc[:2, :2])


@pytest.mark.slow
def test_awkward_names_stay_text(tmp_path):
    result = evaluate(*awkward_scene(), name="=cmd\a()")
    path = written(result, tmp_path / "book.xlsx", with_views=False)
    with zipfile.ZipFile(path) as archive:
        parts = {name: etree.fromstring(archive.read(name)) for name in archive.namelist()}
    book = opened(path)
    for sheet in book:
        kinds = {cell.data_type for row in sheet.iter_rows() for cell in row}
        assert kinds <= ({"s", "n", "f"} if sheet.title.startswith("Drill-down") else {"s", "n"})
    for name in ("Classes", "Confusion", "Drill-down", "COTe", "Documents", "Pages", "Errors"):
        assert set(map(unescape, texts(book[name]))) >= set(AWKWARD_NAMES), name
    assert not [part for name, part in parts.items() if name.endswith(".rels") and b"External" in etree.tostring(part)]
    references = [f.text for name, part in parts.items() if "/charts/" in name for f in part.iter("{*}f")]
    assert references
    assert all(reference.startswith("'Chart data'!") for reference in references)


def test_formulas_use_only_functions_that_excel_2016_has(folder):
    with zipfile.ZipFile(folder / "report.xlsx") as archive:
        sheets = [etree.fromstring(archive.read(name)) for name in archive.namelist() if "worksheets/sheet" in name]
    formulas = " ".join(element.text for sheet in sheets for element in sheet.iter("{*}f", "{*}formula"))
    in_excel_2007 = {
        "AND",
        "COLUMNS",
        "EXACT",
        "HYPERLINK",
        "IF",
        "INDEX",
        "MAX",
        "N",
        "ROW",
        "ROWS",
        "SUM",
        "SUMPRODUCT",
    }
    assert set(re.findall(r"([\w.]+)\(", formulas)) == in_excel_2007


def test_the_same_inputs_and_date_give_the_same_bytes(folder, tmp_path, monkeypatch):
    later = time.time() + 1e6
    monkeypatch.setattr(time, "time", lambda: later)
    assert written(demo_result(), tmp_path / "other.xlsx").read_bytes() == (folder / "report.xlsx").read_bytes()


def test_it_holds_no_absolute_path_or_user_name(folder, book):
    with zipfile.ZipFile(folder / "report.xlsx") as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode()
    assert not [path for path in (folder, FOLDER, FOLDER.resolve()) if str(path) in content]
    assert not re.search(rf"file:|\b{re.escape(getpass.getuser())}\b", content)
    assert book.properties.created.isoformat() == "2025-03-01T00:00:00"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_os_error_and_leaves_nothing(tmp_path):
    path = tmp_path / "book.xlsx"
    path.symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space") as raised:
        written(evaluate(*messy_scene(1)), path)
    assert raised.value.errno == errno.ENOSPC
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
def test_it_is_whole_at_the_size_of_doclaynet(tmp_path):
    pages = 80_863
    truth = coco([[BOX]] * pages)
    for image in truth["images"]:
        image["doc_name"] = f"document {image['id'] // 30}"
    result = evaluate(truth, results([[BOX]] * pages))
    with zipfile.ZipFile(written(result, tmp_path / "book.xlsx")) as archive:
        names = re.findall(r'<sheet name="([^"]+)"', archive.read("xl/workbook.xml").decode())
        assert not {"Causes", "Slices"} & set(names)  # there is no fault, and no page attribute
        part = f"sheet{names.index('Pages') + 1}.xml"
        sheet = archive.read(f"xl/worksheets/{part}").decode()
        links = re.findall(r'Target="(pages[^"]+)"', archive.read(f"xl/worksheets/_rels/{part}.rels").decode())
    assert len(links) == 65_530
    links += re.findall(r'HYPERLINK\("([^"]+)","Open"\)</f><v>Open<', sheet)
    assert [link.replace("\\", "/") for link in links] == result.pages["view"].tolist()
    assert re.findall(r'<autoFilter ref="A3:[A-Z]+(\d+)"', sheet) == [str(pages + 3)]
