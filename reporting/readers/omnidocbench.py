"""OmniDocBench's truth: a list of pages, each with its `layout_dets` and `page_info`."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from layout_report.readers.collector import Collector, Note, Page
from layout_report.readers.json_files import Json, decode, is_list
from layout_report.readers.values import as_attribute, base_name

FORMAT = "OmniDocBench"
RECORD = "element {} of {page}"

SWAPPED = Note(
    "swapped_page_sizes", "Pages in {name} whose width and height were swapped, and were put right: {count}."
)
DOUBTFUL = Note(
    "doubtful_page_sizes",
    "Pages in {name} whose stated size was set aside, as their boxes do not show whether it is swapped: {count}.",
)
IGNORED = Note("ignored_regions", "Regions in {name} that are marked 'ignore', and count as crowd regions: {count}.")

_SLACK = 1.01  # boxes are drawn a little over the edge


class _Element(Struct, gc=False):
    category_type: str
    poly: Annotated[list[float], Meta(min_length=8)]
    ignore: bool | None = False
    score: float | None = None


class _Info(Struct, gc=False):
    image_path: str
    width: float = 0
    height: float = 0
    page_no: int | None = None
    page_attribute: dict[str, Any] = {}


class _Page(Struct, gc=False):
    layout_dets: list[_Element]
    page_info: _Info


def collect(content: Json, into: Collector) -> None:
    pages = decode(content, into.file, list[_Page]) if is_list(content) else [decode(content, into.file, _Page)]
    evidence = [_is_swapped(page) for page in pages]
    seen = set(evidence) - {None}
    for page, swapped in zip(pages, evidence, strict=True):
        info = page.page_info
        size = info.width, info.height
        if swapped or (swapped is None and seen == {True} and info.width != info.height):
            size = info.height, info.width
            into.notes[SWAPPED] += 1
        elif swapped is None and len(seen) == 2 and info.width != info.height:
            size = 0, 0
            into.notes[DOUBTFUL] += 1
        attributes = {key: as_attribute(value) for key, value in info.page_attribute.items()}
        into.add_page(Page(base_name(info.image_path), *size, page_no=info.page_no, attributes=attributes))
        for number, element in enumerate(page.layout_dets, 1):
            box = into.add_polygon(element.category_type, element.poly, number)
            if element.score is not None:
                into.scores[box] = element.score
            if element.ignore:
                # Crowd under the COCO rules and difficult under VOC's: neither missed nor a false alarm.
                into.crowd.append(box)
                into.difficult.append(box)
                into.notes[IGNORED] += 1


def _is_swapped(page: _Page) -> bool | None:
    """Do the boxes fit the page only when it is turned? None if they fit both ways, or neither."""
    values: list[float] = []
    for element in page.layout_dets:
        values += element.poly
    right, bottom = max(values[::2], default=0), max(values[1::2], default=0)
    width, height = page.page_info.width * _SLACK, page.page_info.height * _SLACK
    fits, fits_turned = right <= width and bottom <= height, right <= height and bottom <= width
    return None if fits == fits_turned else fits_turned
