"""The pages that a document draws, with their images, as many as fit."""

import math
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from layout_report.metrics.arrays import Ints
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.reporting.blocks.pages import Lists, PageSet, PageView
from layout_report.reporting.render.html.packing import Packed, pack

# A page without an image takes so little room that, on a large benchmark, time would run out before the budget does.
_LARGE_BENCHMARK, _MOST_BLANK = 1000, 250
_BOXES_A_BATCH = 10_000
_IMAGES_A_BATCH = 16
_SMALLEST_ZOOM = 0.3
_MARKUP = 300  # bytes around each page, without its name


@dataclass(frozen=True, eq=False)
class DrawnPage:
    page: int
    view: PageView
    packed: Packed
    image: str | None  # a data URI

    @property
    def size(self) -> int:
        return len(str(self.packed["json"])) + len(self.image or "") + len(self.view.name.encode()) + _MARKUP


class Gallery:
    def __init__(self, pages: PageSet) -> None:
        self.pages = pages
        self.most_blank = _MOST_BLANK if len(pages.names) > _LARGE_BENCHMARK else len(pages.names)
        self.zoom = 1.0  # of the images, against their legible size; 0 leaves them out
        self.drawn: list[DrawnPage] = []  # the most needed first

    @property
    def size(self) -> int:
        return sum(each.size for each in self.drawn)

    @property
    def blank(self) -> int:
        return sum(each.image is None for each in self.drawn)

    def add(self, pages: Ints) -> None:
        self.drawn += self._draw(pages)

    def squeeze_into(self, room: int) -> None:
        """The images shrink first. Then the heaviest page gives way: a spread keeps its frames, if it can."""
        while self.size > room and (images := sum(len(each.image or "") for each in self.drawn)):
            zoom = 0.95 * self.zoom * math.sqrt(max(0, room - self.size + images) / images)
            self.zoom = max(zoom, _SMALLEST_ZOOM) if self.zoom > _SMALLEST_ZOOM else 0
            previews = self._previews([each.page for each in self.drawn])
            self.drawn = [replace(each, image=image) for each, image in zip(self.drawn, previews, strict=True)]
        if self.size > room:
            heaviest = max(reversed(self.drawn), key=lambda each: each.size)
            at, bare = self.drawn.index(heaviest), _bare(heaviest.view)
            can_be_bare = bare != heaviest.view and len(bare.sides) > 1
            self.drawn[at : at + 1] = [replace(heaviest, view=bare, packed=pack(bare))] * can_be_bare

    def fill(self, pages: Ints, room: int) -> None:
        """Add pages in order until one does not fit."""
        pages = pages[~np.isin(pages, [each.page for each in self.drawn])]
        is_blank = ~self.pages.has_image[pages] | (self.zoom == 0)
        pages = pages[~is_blank | (np.cumsum(is_blank) + self.blank <= self.most_blank)]
        work = np.maximum(10 + self.pages.box_count, self.pages.has_image * (_BOXES_A_BATCH // _IMAGES_A_BATCH))
        room -= self.size
        for batch in cut_by_work(work[pages], _BOXES_A_BATCH):
            for each in self._draw(pages[batch]):
                room -= each.size
                if room < 0:
                    return
                self.drawn.append(each)

    def _draw(self, pages: Ints) -> list[DrawnPage]:
        parts = zip(pages.tolist(), self.pages.views(pages), self._previews(pages.tolist()), strict=True)
        return [DrawnPage(page, view, pack(view), image) for page, view, image in parts]

    def _previews(self, pages: list[int]) -> list[str | None]:
        tried = [page for page in pages if self.pages.has_image[page] and self.zoom]
        pictures = dict(zip(tried, in_parallel(lambda page: self.pages.preview(page, self.zoom), tried), strict=True))
        return [picture.data_uri if (picture := pictures.get(page)) else None for page in pages]


def _bare(view: PageView) -> PageView:
    nothing: Lists = {"corners": []}
    sides = [
        structs.replace(
            side,
            states=[""] * len(side.states),
            truth=nothing,
            predictions=nothing,
            near_misses=None,
            marks=[structs.replace(mark, regions=(), boxes=()) for mark in side.marks],
            cases=[],
        )
        for side in view.sides
    ]
    return structs.replace(view, sides=sides, note="Only the frames are drawn, to keep to --max-html-mb")
