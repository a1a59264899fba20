"""A document as a workbook, with a sheet for each section."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from layout_report.reporting.blocks.charts import BarChart, LineChart, Panels, StackedBars
from layout_report.reporting.blocks.document import Document
from layout_report.reporting.blocks.layout import Beside, Blocks, Deferred, Section, Tabs
from layout_report.reporting.blocks.matrix import DrillDown, Matrix
from layout_report.reporting.blocks.shading import Scale
from layout_report.reporting.blocks.table import Table
from layout_report.reporting.blocks.text import Cautions, Example, Figures, Findings, Text, Verdict
from layout_report.reporting.garbage import gc_paused
from layout_report.reporting.render.outline import in_order, unfolded
from layout_report.reporting.render.xlsx.book import Book
from layout_report.reporting.render.xlsx.charts import Chart, ChartPlace, insert_chart, least_height
from layout_report.reporting.render.xlsx.drill_down import write_drill_down
from layout_report.reporting.render.xlsx.links import link_to
from layout_report.reporting.render.xlsx.matrix import write_body, write_heads, write_legend
from layout_report.reporting.render.xlsx.prose import (
    write_cautions,
    write_figures,
    write_findings,
    write_text,
    write_verdict,
)
from layout_report.reporting.render.xlsx.sheet import GRID_COLUMNS, GRID_WIDTH
from layout_report.reporting.render.xlsx.table import write_table

_PAGES_SHEET = "Pages"
_CHART_GAP = 10


@gc_paused()
def write_workbook(document: Document, path: Path) -> None:
    book = Book(document.title, document.date)
    first, *others = (block for block in document.blocks if isinstance(block, Section))
    writers = [_SheetWriter(book, section) for section in (first, *others)]
    # The first sheet links to rows of the others, so it is filled last.
    for writer in (*writers[1:], writers[0]):
        writer.fill()
    book.save(path)


class _SheetWriter:
    """A list or a matrix sizes the columns of its sheet. Any other sheet is a grid, which its blocks span."""

    def __init__(self, book: Book, section: Section) -> None:
        self.book, self.sheet, self.section = book, book.sheet(section.name), section
        blocks = list(unfolded(section.blocks))
        self.matrices = [block for block in blocks if isinstance(block, Matrix)]
        self.is_compact = any(matrix.axes.is_large for matrix in self.matrices)
        self.is_grid = not any(
            isinstance(block, Matrix | DrillDown) or (isinstance(block, Table) and block.pinned is not None)
            for block in blocks
        )
        self.legend: Mapping[str, Scale] = {}  # the last that was written
        self.has_heading = self.has_one_header = False

    def fill(self) -> None:
        sheet, matrices = self.sheet, self.matrices
        if self.is_grid:
            sheet.grid()
        sheet.title(self.section.title, self.section.note)
        if self.is_compact and len(matrices) > 1 and all(each.axes is matrices[0].axes for each in matrices):
            sheet.pin(write_heads(sheet, matrices[0], compact=True))  # each outgrows the screen
            self.has_one_header = True
        elif matrices:
            sheet.worksheet.freeze_panes(sheet.row, 1)
        self._blocks(self.section.blocks, GRID_COLUMNS if self.is_grid else None)

    def _blocks(self, blocks: Blocks, span: int | None) -> None:
        sheet = self.sheet
        for block in blocks:
            match block:
                case Section():
                    sheet.heading(block.title, block.note, span)
                    self.has_heading = True
                    self._blocks(block.blocks, span)
                case Beside() if span:
                    self._beside(block, span)
                case Beside() | Tabs() | Deferred():
                    self._blocks(list(in_order([block])), span)
                case Text():
                    write_text(sheet, block, span)
                case Cautions():
                    write_cautions(sheet, block, span)
                case Verdict():
                    write_verdict(sheet, block, span)
                case Figures():
                    write_figures(sheet, block.figures, span or GRID_COLUMNS)
                case Findings():
                    write_findings(sheet, block, span or GRID_COLUMNS, self._link)
                case Table():
                    write_table(sheet, block, span, least_span=2 * self.is_compact)
                case Matrix():
                    self._matrix(block)
                case DrillDown():
                    write_drill_down(self.book, sheet, block)
                case Panels():
                    self._panels(block.charts)
                case BarChart() | StackedBars() | LineChart():
                    self._panels([block])

    def _link(self, example: Example) -> str | None:
        """To a page's own view, or else to its row."""
        if example.file or example.row is None:
            return example.file
        return link_to(_PAGES_SHEET, self.book.sheet(_PAGES_SHEET).list_start + example.row)

    def _matrix(self, matrix: Matrix) -> None:
        sheet = self.sheet
        if matrix.legend and matrix.legend != self.legend:
            write_legend(sheet, matrix.legend)
            self.legend = matrix.legend
        if not self.has_one_header:
            heads = write_heads(sheet, matrix, compact=self.is_compact)
            if not self.has_heading:
                sheet.pin(heads, repeat=len(matrix.axes.rows) > len(matrix.axes.columns))
        write_body(sheet, matrix, compact=self.is_compact)

    def _beside(self, beside: Beside, span: int) -> None:
        """The charts stand one above the other, and the last grows towards the height of the left side."""
        sheet, top, left = self.sheet, self.sheet.row, round(beside.left_share * span)
        charts = [block for block in unfolded(beside.right) if isinstance(block, Chart)]
        if not charts:
            self._blocks([*beside.left, *beside.right], span)
            return
        self._blocks(beside.left, left)
        down = 0
        for chart in charts:
            height = least_height(chart)
            if chart is charts[-1] and not isinstance(chart, StackedBars):
                height = min(max(sheet.height_since(top) - down, height), 2 * height)
            insert_chart(self.book, sheet, chart, ChartPlace(top, left, (span - left) * GRID_WIDTH, height, down))
            down += height + _CHART_GAP
        self._make_room(top, down)

    def _panels(self, charts: Sequence[Chart]) -> None:
        half = GRID_COLUMNS // 2
        for first in range(0, len(charts), 2):
            top, height = self.sheet.row, max(map(least_height, charts[first : first + 2]))
            for column, chart in zip((0, half), charts[first : first + 2], strict=False):
                insert_chart(self.book, self.sheet, chart, ChartPlace(top, column, half * GRID_WIDTH, height))
            self._make_room(top, height + _CHART_GAP)

    def _make_room(self, top: int, height: int) -> None:
        while self.sheet.height_since(top) < height:
            self.sheet.skip(20)
