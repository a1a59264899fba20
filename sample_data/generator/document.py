"""A document's pages, with their running headers and footers."""

from dataclasses import dataclass, field

from layout_report.sample_data.generator.column import Column, Style
from layout_report.sample_data.generator.page import HEIGHT, WIDTH, Page
from layout_report.sample_data.generator.prose import Prose


@dataclass
class Document:
    name: str
    category: str
    header: str
    footer: str
    style: Style
    prose: Prose
    margin: float = 72
    pages: list[Page] = field(default_factory=list)

    def new_page(self, *, header: bool = True) -> Column:
        page, small = Page(), self.style.small
        self.pages.append(page)
        left, right = self.margin, WIDTH - self.margin
        if header:
            with page.region("Page-header"):
                page.write(left, 54, self.header, small)
            page.rule(left, right, 63, self.style.accent)
        with page.region("Page-footer"):
            page.write(left, HEIGHT - 46, self.footer, small)
        with page.region("Page-footer"):
            page.write(right, HEIGHT - 46, f"Page {len(self.pages)}", small, "r")
        return Column(page, self.style, self.prose, left, right - left, y=84, bottom=HEIGHT - 80)


def numbered(count: int, pattern: str = "{}.", first: int = 1) -> list[str]:
    return [pattern.format(number) for number in range(first, first + count)]
