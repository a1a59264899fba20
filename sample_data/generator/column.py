"""Sets headings, paragraphs, lists, tables and figures down a column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from layout_report.sample_data.generator.drawings import Drawing, render, render_formula
from layout_report.sample_data.generator.page import DOTS, INK, Page, Type
from layout_report.sample_data.generator.prose import Prose


@dataclass(frozen=True)
class Style:
    body: Type
    heading: Type
    title: Type
    small: Type  # captions, footnotes, headers and footers
    strong: Type  # a table's head
    accent: str = INK
    tint: str | None = None  # shades a table's rows; without it, tables are ruled
    justified: bool = True
    gap: float = 9


@dataclass
class Column:
    page: Page
    style: Style
    prose: Prose
    left: float
    width: float
    y: float
    bottom: float
    unit: int | None = None  # the SSU of what is set next

    @property
    def right(self) -> float:
        return self.left + self.width

    def split(self, count: int, gutter: float = 26) -> list["Column"]:
        """Columns side by side in the space that is left."""
        width = (self.width - gutter * (count - 1)) / count
        return [replace(self, left=self.left + index * (width + gutter), width=width) for index in range(count)]

    def text(self, label: str, text: str, style: Type, align: str = "l", marker: str = "", indent: float = 0) -> None:
        """`align` is l, m, or j for justified. A `marker` hangs in the `indent`."""
        lines = _wrap(text, style, self.width - indent)
        top = self._take(len(lines) * style.pitch)
        with self.page.region(label, self.unit, len(lines)):
            if marker:
                self.page.write(self.left, top + style.size, marker, style)
            for index, line in enumerate(lines):
                is_ragged = align == "j" and index == len(lines) - 1
                self._line(line, style, "l" if is_ragged else align, indent, top + style.size + index * style.pitch)

    def title(self, text: str, align: str = "l") -> None:
        self.text("Title", text, self.style.title, align)
        self.y += 6

    def heading(self, text: str, align: str = "l") -> None:
        self.y += 5
        self.text("Section-header", text, self.style.heading, align)
        self.y -= 2

    def paragraphs(self, *sentence_counts: int) -> None:
        for count in sentence_counts:
            self.text("Text", self.prose.sentences(count), self.style.body, self._body_align)

    def section(self, heading: str, *sentence_counts: int) -> None:
        self.heading(heading)
        self.paragraphs(*sentence_counts)

    def items(self, markers: Sequence[str], prose: Prose | None = None, sentences: int = 2) -> None:
        for marker in markers:
            text = (prose or self.prose).sentences(sentences)
            self.text("List-item", text, self.style.body, self._body_align, marker, indent=24)
            self.y -= 2
        self.y += 2

    def fill(self) -> None:
        """Paragraphs to the foot of the column. The last one runs on, as if to the next column."""
        body = self.style.body
        while (room := int((self.bottom - self.y) / body.pitch)) >= 2:
            text = self.prose.sentences(self.prose.random.randint(2, 4) + int(self.width / 300))
            self.text("Text", " ".join(_wrap(text, body, self.width)[:room]), body, self._body_align)

    def caption(self, text: str) -> None:
        self.text("Caption", text, self.style.small)

    def figure(self, drawing: Drawing, height: float, caption: str = "") -> None:
        picture = render(drawing, self.width, height, self.style.accent)
        self.y += 5
        with self.page.region("Picture", self.unit):
            self.page.paste(self.left + self.width / 2, self._take(picture.height / DOTS), picture)
        if caption:
            self.caption(caption)
        self.y += 4

    def formula(self, tex: str, number: int) -> None:
        picture = render_formula(tex, self.style.body.size)
        height = picture.height / DOTS
        self.y += 3
        top = self._take(height + 2)
        with self.page.region("Formula", self.unit):
            self.page.paste(self.left + self.width / 2, top, picture)
            self.page.write(self.right, top + height / 2 + 4, f"({number})", self.style.body, "r")

    def table(self, caption: str, head: str, rows: str) -> None:
        """Cells are parted by `|` and rows by `;`. A row with one cell is filled up with numbers."""
        self.y += 4
        self.caption(caption)
        heads = head.split("|")
        cells = [heads, *(self._cells(row, len(heads)) for row in rows.split(";"))]
        style, pitch = self.style, self.style.strong.size * 1.95
        top = self._take(len(cells) * pitch + 8)
        with self.page.region("Table", self.unit, len(cells)):
            for index, row in enumerate(cells):
                y = top + index * pitch
                face = replace(style.body, size=style.strong.size) if index else style.strong
                if style.tint and index % 2 == 0:
                    self.page.fill((self.left, y, self.right, y + pitch), style.tint if index else style.accent)
                elif not style.tint and index < 2:
                    self.page.rule(self.left, self.right, y)
                self._row(row, face, y + pitch * 0.68, is_numeric="|" not in rows)
            self.page.rule(self.left, self.right, top + len(cells) * pitch, style.accent if style.tint else INK)

    def footnotes(self, *notes: str) -> None:
        """Takes their room from the foot of the column, so call it before `fill`."""
        small = self.style.small
        height = sum(len(_wrap(note, small, self.width)) * small.pitch + 4 for note in notes)
        foot = replace(self, style=replace(self.style, gap=4), y=self.bottom - height)
        self.page.rule(self.left, self.left + 110, foot.y - 6)
        self.bottom = foot.y - 16
        for note in notes:
            foot.text("Footnote", note, small)

    @property
    def _body_align(self) -> str:
        return "j" if self.style.justified else "l"

    def _take(self, height: float) -> float:
        """The top of a block of this height."""
        top = self.y
        if top + height > self.bottom + 1:
            raise ValueError(f"a block overruns its column by {top + height - self.bottom:.0f}")
        self.y += height + self.style.gap
        return top

    def _line(self, line: str, style: Type, align: str, indent: float, baseline: float) -> None:
        words, x = line.split(), self.left + indent
        if align == "m":
            self.page.write(self.left + self.width / 2, baseline, line, style, "m")
        elif align == "l" or len(words) < 2:
            self.page.write(x, baseline, line, style)
        else:
            space = (self.width - indent - sum(map(style.width, words))) / (len(words) - 1)
            for word in words:
                self.page.write(x, baseline, word, style)
                x += style.width(word) + space

    def _cells(self, row: str, count: int) -> list[str]:
        if "|" in row:
            return row.split("|")
        size = 10 ** self.prose.random.uniform(1, 2.9)
        return [row, *(f"{size * self.prose.random.uniform(0.85, 1.15):.1f}" for _ in range(count - 1))]

    def _row(self, cells: list[str], style: Type, baseline: float, is_numeric: bool) -> None:
        step = self.width * 0.62 / (len(cells) - 1) if is_numeric else self.width / len(cells)
        for index, cell in enumerate(cells):
            if is_numeric and index:
                self.page.write(self.right - 6 - (len(cells) - 1 - index) * step, baseline, cell, style, "r")
            else:
                self.page.write(self.left + 6 + index * step, baseline, cell, style)


def _wrap(text: str, style: Type, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and style.width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
