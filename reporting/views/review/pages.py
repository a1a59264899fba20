"""The pages that a review shows side by side. They are numbered through all its pairs."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from layout_report.metrics.arrays import Ints, sum_by
from layout_report.metrics.content.fates import INTACT
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.blocks.layout import Blocks, Section
from layout_report.reporting.blocks.pages import PageSet, PageView, Picture, Spreads, ViewSide
from layout_report.reporting.blocks.text import Example, Text
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import PairFinding, Review
from layout_report.reporting.report import Report
from layout_report.reporting.tables import rows_of, take_rows
from layout_report.reporting.views.review.marks import MOST_MARKS, differing_marks
from layout_report.reporting.views.sides import page_sizes, sides_of
from layout_report.reporting.wording import counted, sentences

_PAGES_A_PAIR, _PAGES_IN_ALL = 10, 36
_FIGURES = ("cote", "intact", "coverage", "overlap", "trespass", "excess", "f1")


class ReviewPages:
    def __init__(self, review: Review, images: Path | None) -> None:
        self.review = review
        self._findings = {
            pair: {number: entry.finding for number, entry in enumerate(review.entries) if entry.pair is pair}
            for pair in review.pairs
        }
        self._images = {
            pair: (pair.candidate if images is None else pair.candidate.with_images(images)).images
            for pair in review.pairs
        }
        turns = zip_longest(*([(pair, page) for page in self._wanted(pair)] for pair in review.pairs))
        self._pages: list[tuple[Pair, int]] = [each for turn in turns for each in turn if each]

    def page_set(self) -> PageSet:
        every = np.arange(len(self._pages))
        return PageSet(
            names=[pair.dataset.pages.names[page] for pair, page in self._pages],
            order=every,
            cited=every,
            box_count=np.zeros(len(every), np.int64),
            has_image=np.array([self._images[pair].found[page] is not None for pair, page in self._pages], bool),
            views=self._views,
            preview=self._preview,
            image=lambda number: None,
            figures=[self.review.columns[key] for key in _FIGURES],
        )

    def examples(self, entry: PairFinding) -> list[Example]:
        pages = ((entry.pair, page) for page in entry.finding.examples.tolist())
        names = entry.pair.dataset.pages.names
        return [Example(names[each[1]], self._pages.index(each)) for each in pages if each in self._pages]

    def section(self, pair: Pair) -> Section:
        spreads = Spreads([number for number, (own, _) in enumerate(self._pages) if own is pair])
        lines = "The truth is outlined in black, and predictions are dashed."
        blocks: Blocks = [Text("No page changed.", "note")]
        if spreads.pages and self._findings[pair]:
            note = (
                "Examples of the findings. A red frame shows the finding on the side that is worse, and a grey one "
                "any other fault that only that side has."
            )
            blocks = [Text(sentences(note, lines), "note"), spreads]
        elif spreads.pages:
            note = sentences("A grey frame is a fault that only that side has.", lines)
            folded = Section("The page that lost most, and the page that gained most", [spreads], note, is_folded=True)
            blocks = [Text("There is no finding to show."), folded]
        return Section("Pages side by side", blocks, name="Pages")

    def _wanted(self, pair: Pair) -> list[int]:
        """An example of every finding, then more of each in turn. With none, the largest loss and the largest gain."""
        findings = self._findings[pair].values()
        wanted = [page for turn in zip_longest(*(each.examples.tolist() for each in findings)) for page in turn]
        if not findings and len(changed := pair.changed_pages):
            loss = pair.difference.page_loss[changed]
            wanted = changed[[loss.argmax(), loss.argmin()]].tolist()
        most = min(_PAGES_A_PAIR, math.ceil(_PAGES_IN_ALL / len(self.review.pairs)))
        return [page for page in dict.fromkeys(wanted) if page is not None][: max(most, len(findings))]

    def _preview(self, number: int, zoom: float) -> Picture | None:
        pair, page = self._pages[number]
        return self._images[pair].preview(page, zoom)

    def _views(self, numbers: Ints) -> list[PageView]:
        wanted = [self._pages[number] for number in numbers.tolist()]
        views: dict[tuple[Pair, int], PageView] = {}
        for pair in dict.fromkeys(pair for pair, _ in wanted):
            pages = [page for own, page in wanted if own is pair]
            views |= dict(zip(((pair, page) for page in pages), self._of_pair(pair, np.array(pages)), strict=True))
        return [views[each] for each in wanted]

    def _of_pair(self, pair: Pair, pages: Ints) -> Iterator[PageView]:
        before = _sides(pair.baseline, pages, f"Before: {pair.against}")
        after = _sides(pair.candidate, pages, f"After: {pair.model}")
        rows, sizes = rows_of(take_rows(pair.pages, pages)), page_sizes(pair.dataset, pages)
        was, now = (report.evaluation.fates.fate == INTACT for report in (pair.baseline, pair.candidate))
        intact = sum_by(pair.dataset.truth.page, 1.0 * now - was, len(pair.dataset.pages))
        for page, row, (width, height), *sides in zip(pages.tolist(), rows, sizes, before, after, strict=True):
            marks = differing_marks(pair.difference, self._findings[pair], page, [side.marks for side in sides])
            sides = [replace(side, marks=own) for side, own in zip(sides, marks, strict=True)]
            is_sampled = any(len(own) >= MOST_MARKS for own in marks)
            yield PageView(row["page"], _note(row, int(intact[page]), is_sampled), width, height, sides)


def _sides(report: Report, pages: Ints, name: str) -> list[ViewSide]:
    group = np.full(len(report.dataset.pages), -1)
    group[pages] = np.arange(len(pages))
    figures = report.evaluation.figures(group, len(pages))
    return [
        replace(side, name=name, figures=[format_value(figures[key][row], "score") for key in _FIGURES])
        for row, side in enumerate(sides_of(report, pages))
    ]


def _note(row: dict[str, Any], more_intact: int, is_sampled: bool) -> str:
    came, gone = row["new_faults"], row["gone_faults"]
    changes = {"F1": row["page_f1_change"], "COTe": row["page_cote_change"]}
    parts = [
        row["document"] * (row["document"] != row["page"]),
        f"{counted(abs(more_intact), 'more region' if more_intact > 0 else 'fewer region')} intact" * bool(more_intact),
        f"{counted(came, 'new fault')}, {gone:,} gone" if came or gone else "No fault came or went" * (not more_intact),
        *(f"{name} {format_value(change, 'change')}" for name, change in changes.items() if abs(change) >= 0.0005),
        "A sample of the faults is framed" * is_sampled,
    ]
    return " · ".join(filter(None, parts))
