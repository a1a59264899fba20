"""AWS Textract: a response, or the list of those that one job gives. Its layout blocks come in reading order."""

import msgspec

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.collector import Collector
from layout_report.reporting.readers.engines.common import PARTS, Record, add_page
from layout_report.reporting.readers.files import File
from layout_report.reporting.readers.json_files import JsonFile, decode

NO_BOXES = "Ask Textract for the feature LAYOUT."


class _Box(Record, rename="pascal"):
    left: float
    top: float
    width: float
    height: float


class _Geometry(Record, rename="pascal"):
    bounding_box: _Box


class _Relationship(Record, rename="pascal"):
    type: str
    ids: list[str]


class _Block(Record, rename="pascal"):
    block_type: str
    id: str | None = None
    geometry: _Geometry | None = None
    confidence: float | None = None
    page: int | None = None
    relationships: list[_Relationship] | None = None


class _Response(Record, rename="pascal"):
    blocks: tuple[_Block, ...] = ()


SCHEMA = _Response


def joined_parts(name: str, parts: list[File]) -> JsonFile:
    """The list of a job's responses, from files that are named by their numbers."""
    by_number = {int(part.base_name): part for part in parts}
    responses = []
    for number in range(1, len(parts) + 1):
        if not (part := by_number.get(number)):
            raise InputError(f"{name} lacks part {number} of Textract's output. Download the whole folder again.")
        responses.append(decode(part.read(), part.name, msgspec.Raw))
    return JsonFile(name, msgspec.json.encode(responses), lambda: joined_parts(name, parts))


def collect(file: JsonFile, into: Collector) -> None:
    into.normalised = True
    pages: dict[int, list[_Block]] = {}
    number = 0
    for response in file.records(_Response):
        for block in response.blocks:
            if block.block_type == "PAGE":
                # Responses for a page each have no number, or all have 1.
                number = block.page if block.page and block.page not in pages else number + 1
                pages[number] = []
            elif block.block_type.startswith("LAYOUT_"):
                pages.setdefault(block.page if block.page and block.page > 1 else number or 1, []).append(block)
    for number, blocks in pages.items():
        add_page(into, number, len(pages))
        links = (link for block in blocks for link in block.relationships or () if link.type == "CHILD")
        parts = {part for link in links for part in link.ids}
        for place, block in enumerate(blocks):
            if block.id in parts:
                into.notes[PARTS] += 1
            elif block.geometry:
                box, score = block.geometry.bounding_box, block.confidence
                corners = box.left, box.top, box.left + box.width, box.top + box.height
                into.add_region(block.block_type, corners, score and score / 100, place, block.id)
