"""PAGE XML, from the schema of 2009 to that of 2024: a file a page, with a polygon for each region."""

import re
from collections import Counter
from functools import lru_cache

from layout_report.errors import InputError
from layout_report.readers.collector import Collector, Note, Page
from layout_report.readers.values import base_name
from layout_report.readers.xml_files import Element, XmlFile, child, split_points

FORMAT = "PAGE XML"
RECORD = "region {}"

NESTED = Note(
    "nested_regions",
    "Regions in {name} that lie within another, such as a table's cells, and count as regions too: {count}.",
)
NO_OUTLINE = Note("regions_without_outline", "Regions in {name} that have no points, and were left out: {count}.")

_KINDS = [
    *("Text", "Image", "LineDrawing", "Graphic", "Table", "Chart", "Map", "Separator", "Maths", "Chem", "Music"),
    *("Advert", "Form", "Noise", "Unknown", "Custom", "Frame"),
]
_SLICES = ("type", "primaryLanguage", "primaryScript")
_STRUCTURE = re.compile(r"\bstructure\s*\{([^{}]*)\}")
_ESCAPE = re.compile(r"\\u(00[0-9a-fA-F]{2})")


def collect(xml: XmlFile, into: Collector) -> None:
    space = xml.namespace
    if xml.root.tag == f"{space}pcGts":
        _modernise(xml.root, space)
    page = child(xml.root, f"{space}Page")
    if page is None:
        raise InputError(f"{xml.file.name} has no <Page>. Export it again.")
    into.missing_score = 1.0  # engines state a confidence for some kinds of region only
    into.add_page(_page(page, xml))
    articles = _articles(page, space) if xml.may_have("article") else {}
    has_structure, has_scores = xml.may_have("structure"), xml.may_have("conf")
    kinds, coords_tag = _kind_of_tag(space), f"{space}Coords"
    regions = list(page.iter(*kinds))
    if nested := len(regions) - len(set(regions).intersection(page)):
        into.notes[NESTED] += nested
    for region in regions:
        region_id, coords = region.get("id"), child(region, coords_tag)
        place = region_id or f"on line {region.sourceline}"
        if coords is None:
            raise InputError(f"{xml.file.name}, region {place}: there is no <Coords>. Add it, or remove the region.")
        points = coords.get("points")
        if not (ring := split_points(points) if points else [point.get(axis) for point in coords for axis in "xy"]):
            into.notes[NO_OUTLINE] += 1
            continue
        marked = _structure(region.get("custom", "")).get("type") if has_structure else None
        name = _class_name(kinds[region.tag], marked if marked and marked != "article" else region.get("type"))
        box = into.add_polygon(name, ring, place)
        if has_scores and (confidence := coords.get("conf")):
            into.scores[box] = confidence
        if region in articles:
            into.units[box] = articles[region]


def _page(page: Element, xml: XmlFile) -> Page:
    return Page(
        name=base_name(page.get("imageFilename") or "") or xml.file.stem,
        width=page.get("imageWidth"),
        height=page.get("imageHeight"),
        other_name=xml.file.stem,
        attributes={"page_type" if key == "type" else key: page.get(key) for key in _SLICES},
        spare_name=xml.file.name_without_suffix,
    )


@lru_cache(maxsize=32)
def _kind_of_tag(space: str) -> dict[str, str]:
    return {f"{space}{kind}Region": re.sub(r"\B(?=[A-Z])", "-", kind).lower() for kind in _KINDS}


@lru_cache(maxsize=1024)
def _class_name(kind: str, refinement: str | None) -> str:
    """Types of text stand alone, as models name them: "heading". Others keep their kind: "graphic:logo"."""
    if not refinement or refinement.lower() in ("other", kind):
        return kind
    return refinement if kind in ("text", "custom") else f"{kind}:{refinement}"


@lru_cache(maxsize=4096)
def _structure(custom: str) -> dict[str, str]:
    """The fields in Transkribus's `custom="readingOrder {index:0;} structure {id:a1; type:article;}"`."""
    fields = (field.partition(":") for found in _STRUCTURE.findall(custom) for field in found.split(";"))
    return {key.strip(): _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value.strip()) for key, _, value in fields}


def _articles(page: Element, space: str) -> dict[Element, str]:
    """Each region's article: marked on the region, on most of its marked lines, or as a group in the reading order."""
    grouped = {
        member.get("regionRef"): group.get("id") or f"line {group.sourceline}"
        for order in page.iterchildren(f"{space}ReadingOrder")
        for group in order.iter("{*}*")
        if group.get("type") == "article"
        for member in group.iter("{*}*")
        if member.get("regionRef")
    }
    articles = {}
    for region in page.iter(*_kind_of_tag(space)):
        on_lines = Counter(filter(None, map(_article, region.iterchildren(f"{space}TextLine"))))
        commonest = on_lines.most_common(1)[0][0] if on_lines else None
        if article := _article(region) or commonest or grouped.get(region.get("id")):
            articles[region] = article
    return articles


def _article(element: Element) -> str | None:
    structure = _structure(element.get("custom") or "")
    return structure.get("id") if structure.get("type") == "article" else None


def _modernise(root: Element, space: str) -> None:
    """Respell the schema of 2009, which has <text_region txt_type="Page_Number"> and <page image_width=…>."""
    for element in root.iter(f"{space}*"):
        element.tag = space + element.tag.removeprefix(space).title().replace("_", "")
        for key in ("image_filename", "image_width", "image_height"):
            if value := element.get(key):
                element.set("image" + key.removeprefix("image_").title(), value)
        if value := element.get("txt_type"):
            element.set("type", value.lower().replace("_", "-"))
