"""A DoclingDocument: the items of one document, each placed on one or more of its pages."""

from typing import Literal

from msgspec import Struct, field

from layout_report.errors import InputError
from layout_report.readers.collector import Collector, Note, Page
from layout_report.readers.files import IMAGE_SUFFIXES
from layout_report.readers.json_files import Json, decode
from layout_report.readers.values import base_name, page_name

FORMAT = "Docling JSON"
RECORD = "item {}"

INSIDE = Note(
    "text_inside_pictures", "Items in {name} that are part of a picture or a table, and are not regions: {count}."
)
UNPLACED = Note("regions_without_outline", "Items in {name} that have no position, and were left out: {count}.")


class _Reference(Struct, gc=False):
    ref: str = field(name="$ref", default="")
    cref: str = ""  # the spelling of `model_dump()` without aliases


class _Box(Struct, gc=False):
    left: float = field(name="l")
    top: float = field(name="t")
    right: float = field(name="r")
    bottom: float = field(name="b")
    coord_origin: Literal["TOPLEFT", "BOTTOMLEFT"] = "TOPLEFT"


class _Place(Struct, gc=False):
    page_no: int
    bbox: _Box


class _Group(Struct, gc=False, kw_only=True):
    self_ref: str
    parent: _Reference | None = None


class _Item(_Group, gc=False):
    label: str
    prov: tuple[_Place, ...] = ()


class _Size(Struct, gc=False):
    width: float
    height: float


class _Page(Struct, gc=False):
    size: _Size
    page_no: int


class _Origin(Struct):
    filename: str = ""


class _Document(Struct):
    pages: dict[int, _Page]
    texts: list[_Item]
    tables: list[_Item] = []
    pictures: list[_Item] = []
    key_value_items: list[_Item] = []
    form_items: list[_Item] = []
    field_regions: list[_Item] = []
    field_items: list[_Item] = []
    groups: list[_Group] = []
    name: str = ""
    origin: _Origin | None = None


def collect(content: Json, into: Collector) -> None:
    document = decode(content, into.file, _Document)
    if not document.pages:
        raise InputError(f"{into.file} has no pages, so its items have no positions. Convert a PDF or an image.")
    placed: dict[int, list[tuple[_Item, _Box]]] = {page.page_no: [] for page in document.pages.values()}
    for item in _regions(document, into):
        if not item.prov:
            into.notes[UNPLACED] += 1
        for place in item.prov:
            if place.page_no not in placed:
                raise InputError(
                    f"{into.file}, item {item.self_ref}: page {place.page_no} is not among the pages. Export again."
                )
            placed[place.page_no].append((item, place.bbox))
    source = base_name(document.origin.filename if document.origin else "") or document.name or base_name(into.file)
    # The page of a converted image is that image, and goes by its name everywhere else.
    is_image = len(placed) == 1 and source.lower().endswith(IMAGE_SUFFIXES)
    for page in sorted(document.pages.values(), key=lambda page: page.page_no):
        width, height = page.size.width, page.size.height
        if is_image:
            into.add_page(Page(source, width, height))
        else:
            whole = source if len(placed) == 1 else None
            into.add_page(Page(page_name(source, page.page_no), width, height, whole, source, page.page_no))
        for item, box in placed[page.page_no]:
            top, bottom = (
                (box.top, box.bottom) if box.coord_origin == "TOPLEFT" else (height - box.top, height - box.bottom)
            )
            into.add_box(item.label, (box.left, top, box.right, bottom), item.self_ref)


def _regions(document: _Document, into: Collector) -> list[_Item]:
    """Every item but the contents of pictures and tables. Their captions and footnotes lie outside them."""
    items = [*document.texts, *document.tables, *document.pictures, *document.key_value_items, *document.form_items]
    items += document.field_regions + document.field_items
    children: dict[str, list[_Group]] = {}
    for node in (*items, *document.groups):
        if node.parent:
            children.setdefault(node.parent.ref or node.parent.cref, []).append(node)
    inside = set()
    waiting = [item.self_ref for item in (*document.pictures, *document.tables)]
    while waiting:
        for node in children.pop(waiting.pop(), ()):
            if not (isinstance(node, _Item) and node.label in ("caption", "footnote")):
                inside.add(node.self_ref)
                waiting.append(node.self_ref)
    regions = [item for item in items if item.self_ref not in inside]
    into.notes[INSIDE] += len(items) - len(regions)
    return regions
