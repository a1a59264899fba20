"""A newspaper. The paragraphs of one story in one column form a Structural Semantic Unit."""

from dataclasses import replace

from layout_report.sample_data.generator import drawings
from layout_report.sample_data.generator.column import Column
from layout_report.sample_data.generator.document import Document
from layout_report.sample_data.generator.page import Type
from layout_report.sample_data.generator.prose import Prose
from layout_report.sample_data.generator.styles import bookish

_GUTTER = 20


def newspaper() -> Document:
    style = replace(bookish(12.5, "#2f4a5e"), gap=7)
    header = "The Quillhaven Courier, Saturday edition"
    courier = Document("courier", "newspapers", header, "Local news", style, Prose("news"), margin=56)

    page = courier.new_page(header=False)
    page.y = 44
    page.text("Title", "The Quillhaven Courier", Type("STIXGeneralBol", 62, leading=1.2), "m")
    _divide(page, weight=3)
    lead, side = _wide_and_narrow(replace(page, bottom=730))
    _headline(lead, "Battery ferry makes first crossing", 34)
    lead.figure(drawings.harbour, 230, "The new ferry passes the headland on Thursday morning.")
    _story(lead, 3)
    _headline(side, "Library to open on Sundays", 20)
    _story(side, 1)
    page.y = 738
    _two_stories(page, "Reed beds spare the sea wall", "Market hall roof is mended at last")

    page = courier.new_page()
    top = replace(page, bottom=400)
    _headline(top, "Council backs a footbridge over the creek", 32)
    _story(top, 4)
    page.y = 408
    _divide(page)
    lead, side = _wide_and_narrow(replace(page, bottom=770))
    _headline(lead, "Spring tides expected all week", 24)
    lead.figure(drawings.tide, 150, "Depth at the harbour mouth, from noon on Monday.")
    _story(lead, 3)
    _headline(side, "Rowers keep the cup", 20)
    _story(side, 1)
    page.y = 778
    _two_stories(page, "School plants an orchard", "Night bus gets a second year")
    return courier


def _wide_and_narrow(area: Column) -> tuple[Column, Column]:
    first, *_, last = area.split(4, _GUTTER)
    area.page.fill((last.left - _GUTTER / 2, area.y, last.left - _GUTTER / 2, area.bottom), "#999999")
    return replace(first, width=last.left - _GUTTER - first.left), last


def _two_stories(area: Column, *headlines: str) -> None:
    _divide(area)
    for half, headline in zip(area.split(2, _GUTTER), headlines, strict=True):
        _headline(half, headline, 22)
        _story(half, 2)


def _divide(area: Column, weight: float = 0) -> None:
    area.page.rule(area.left, area.right, area.y, weight=weight)
    area.y += 12


def _headline(area: Column, text: str, size: float) -> None:
    area.text("Section-header", text, Type("STIXGeneralBol", size, leading=1.2))


def _story(area: Column, columns: int) -> None:
    for column in area.split(columns, _GUTTER):
        column.unit = len(area.page.regions)
        column.fill()
