"""A workbook. XlsxWriter makes its package, with the styles, rules and charts, and the cells are put into that."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import xlsxwriter
from xlsxwriter.utility import xl_range

from layout_report.reporting.render.xlsx.cells import SharedTexts
from layout_report.reporting.render.xlsx.sheet import Sheet
from layout_report.reporting.render.xlsx.styles import Style
from layout_report.reporting.render.xlsx.text import popup_text

_WINDOW = (1440, 860)
_FASTEST = 1  # the usual compression takes four times as long, for a file that is a fifth smaller
_SHEET, _SHEET_LINKS = "xl/worksheets/sheet{}.xml", "xl/worksheets/_rels/sheet{}.xml.rels"
_TEXTS = "xl/sharedStrings.xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_NO_LINKS = f'{_DECLARATION}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"></Relationships>'


class Book:
    def __init__(self, title: str, date: datetime.date) -> None:
        self._package = io.BytesIO()
        self.workbook = xlsxwriter.Workbook(self._package, {"in_memory": True})
        self.workbook.set_properties(
            {"title": popup_text(title), "created": datetime.datetime.combine(date, datetime.time())}
        )
        self.workbook.set_size(*_WINDOW)
        self.workbook.set_tab_ratio(85)
        self._styles: dict[Style, int] = {}
        self._texts = SharedTexts()
        self._sheets: dict[str, Sheet] = {}

    def sheet(self, name: str) -> Sheet:
        """The sheet of this name. Tabs are in the order in which they were first asked for."""
        if name not in self._sheets:
            self._sheets[name] = Sheet(self.workbook, name, self._styles, self._texts)
        return self._sheets[name]

    def hidden_sheet(self, name: str) -> Sheet:
        """For data that formulas and charts read."""
        sheet = self.sheet(name)
        sheet.worksheet.hide()
        return sheet

    def save(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
            for name, pieces in self._parts().items():
                with archive.open(name, "w") as part:
                    for piece in pieces:
                        part.write(piece.encode())

    def _parts(self) -> dict[str, Iterable[str]]:
        sheets = list(self._sheets.values())
        for sheet in sheets:
            sheet.finish()
        # XlsxWriter numbers the styles as it saves. A cell of each, in rows that are then replaced, tells how.
        for row, style in enumerate(self._styles):
            sheets[0].worksheet.write_string(row, 0, "style", self.workbook.add_format(style.properties()))
        self.workbook.close()
        with zipfile.ZipFile(self._package) as package:
            made = {name: package.read(name).decode() for name in package.namelist()}
        style_ids = re.findall(r'<c r="A\d+" s="(\d+)"', made[_SHEET.format(1)])
        assert len(style_ids) == len(self._styles)
        parts: dict[str, Iterable[str]] = {name: [xml] for name, xml in made.items()}
        for number, sheet in enumerate(sheets, 1):
            parts[_SHEET.format(number)] = _filled(made[_SHEET.format(number)], sheet, style_ids)
            if files := sheet.links.relationships():
                others = made.get(_SHEET_LINKS.format(number), _NO_LINKS)
                parts[_SHEET_LINKS.format(number)] = [others.replace("</Relationships>", f"{files}</Relationships>")]
        return parts | {_TEXTS: self._texts_xml()}

    def _texts_xml(self) -> Iterator[str]:
        yield f'{_DECLARATION}<sst xmlns="{_SCHEMAS}/spreadsheetml/2006/main">'
        yield from self._texts.xml()
        yield "</sst>"


def _filled(xml: str, sheet: Sheet, style_ids: list[str]) -> Iterator[str]:
    """The schema fixes the order of a sheet's elements: merges follow the filter, and links precede the margins."""
    head, auto_filter, tail = re.split(r"(?:<sheetData/>|<sheetData>.*</sheetData>)(<autoFilter [^>]*/>|)", xml)
    extent = xl_range(0, 0, *sheet.cells.last_cell())
    yield re.sub(r"<dimension [^>]*/>", f'<dimension ref="{extent}"/>', head) + "<sheetData>"
    yield from sheet.cells.xml(style_ids, sheet.heights)
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in sheet.merged)
    yield f"</sheetData>{auto_filter}" + (merges and f"<mergeCells>{merges}</mergeCells>")
    yield tail.replace("<pageMargins ", f"{sheet.links.xml()}<pageMargins ")
