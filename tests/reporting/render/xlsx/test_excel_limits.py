"""What LibreOffice forgives, but makes Excel refuse a file or offer to repair it."""

import re
import zipfile

import pytest
from lxml import etree
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from layout_report import evaluate
from layout_report.sample_data import FOLDER
from support.scenes import messy_scene
from support.workbooks import AWKWARD_NAMES, awkward_scene, written

pytestmark = pytest.mark.slow

SCENES = {
    "demo": lambda: (FOLDER / "truth.json", FOLDER / "model_a.json"),
    "awkward": lambda: awkward_scene((*AWKWARD_NAMES, "<r>&</r>", "long " * 400, "two\nlines", "\ufffe")),
    "many classes": lambda: messy_scene(4, classes=20),
}


@pytest.fixture(scope="module", params=SCENES)
def parts(request, tmp_path_factory):
    path = written(evaluate(*SCENES[request.param]()), tmp_path_factory.mktemp("book") / "book.xlsx")
    with zipfile.ZipFile(path) as archive:
        return {name: etree.fromstring(archive.read(name)) for name in archive.namelist()}


def longest(parts, tag, attribute=None):
    """As Excel counts: in UTF-16."""
    elements = [element for part in parts.values() for element in part.iter(f"{{*}}{tag}")]
    texts = [(element.get(attribute) if attribute else element.text) or "" for element in elements]
    return max(len(unescape(text).encode("utf-16-le")) // 2 for text in texts)


def test_no_text_is_longer_than_excel_allows(parts):
    limits = {
        ("t",): 32_767,
        ("f",): 8192,
        ("formula",): 255,
        ("definedName",): 8192,
        ("numFmt", "formatCode"): 255,
        ("dataValidation", "promptTitle"): 32,
        ("dataValidation", "prompt"): 255,
        ("hyperlink", "tooltip"): 255,
        ("Relationship", "Target"): 255,
        ("oddFooter",): 255,
    }
    assert [place for place, limit in limits.items() if longest(parts, *place) > limit] == []


@pytest.mark.parametrize(
    ("tag", "attribute"), [("mergeCell", "ref"), ("dataValidation", "sqref"), ("hyperlink", "ref")]
)
def test_no_two_ranges_overlap(parts, tag, attribute):
    count = 0
    for part in parts.values():
        ranges = [range_boundaries(element.get(attribute)) for element in part.iter(f"{{*}}{tag}")]
        cells = [(x, y) for x0, y0, x1, y1 in ranges for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)]
        assert len(set(cells)) == len(cells)
        count += len(cells)
    assert count


def test_every_name_in_a_formula_is_defined_and_no_rule_holds_an_array_or_another_sheet(parts):
    defined = {name.get("name") for name in parts["xl/workbook.xml"].iter("{*}definedName")}
    sheets = [part for name, part in parts.items() if re.fullmatch(r"xl/worksheets/sheet\d+\.xml", name)]
    formulas, rules = (
        " ".join(element.text for sheet in sheets for element in sheet.iter(*tags))
        for tags in (["{*}f"], ["{*}formula", "{*}formula1"])
    )
    used = set(re.findall(r"[A-Z][a-z]\w*", re.sub(r"'[^']*'|\"[^\"]*\"", "", f"{formulas} {rules}")))
    assert used == {name for name in defined if not name.startswith("_xlnm")}
    assert not re.search("[{!]", rules)


def test_a_choice_fits_the_drop_down(parts):
    strings = ["".join(item.itertext()) for item in parts["xl/sharedStrings.xml"]]
    choices = [unescape(text) for text in strings if re.match("(Page|Document|Slice): ", text)]
    assert max(len(choice.encode("utf-16-le")) // 2 for choice in choices) <= 255


def test_a_sheet_has_its_elements_and_cells_in_the_order_of_the_schema(parts):
    order = "sheetPr dimension sheetViews sheetFormatPr cols sheetData autoFilter mergeCells conditionalFormatting"
    order += " dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks ignoredErrors"
    order += " drawing extLst"
    styles = len(parts["xl/styles.xml"].find("{*}cellXfs"))
    for sheet in (part for name, part in parts.items() if re.fullmatch(r"xl/worksheets/sheet\d+\.xml", name)):
        places = [order.split().index(etree.QName(element).localname) for element in sheet]
        assert places == sorted(places)
        cells = [coordinate_to_tuple(cell.get("r")) for cell in sheet.iter("{*}c")]
        assert cells == sorted(set(cells))
        assert max(int(cell.get("s")) for cell in sheet.iter("{*}c")) < styles
