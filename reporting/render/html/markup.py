"""Blocks as markup. Each kind of block is drawn by the macro of its name, in one of the files of templates/blocks."""

import math
from functools import cache
from typing import Any

from markupsafe import Markup

from layout_report.reporting import palette
from layout_report.reporting.blocks.charts import CurveGrid, Panels
from layout_report.reporting.blocks.document import Document
from layout_report.reporting.blocks.layout import Block, Blocks
from layout_report.reporting.blocks.matrix import Matrix
from layout_report.reporting.blocks.pages import PageSet
from layout_report.reporting.blocks.paths import box_path
from layout_report.reporting.blocks.table import Table
from layout_report.reporting.render.html.addresses import list_address, page_address
from layout_report.reporting.render.html.cells import bar_lengths, cell_text, matrix_cells
from layout_report.reporting.render.html.charts import bar_places, curve_path, plot
from layout_report.reporting.render.html.drawing import captions, close_up, path_of, view_box
from layout_report.reporting.render.html.gallery import DrawnPage, Gallery
from layout_report.reporting.render.html.listing import Listing
from layout_report.reporting.render.templates import SHADE_NAMES, environment, render

COMMON_SCRIPTS = ("common/elements.js", "common/address.js", "common/controls.js")
VIEWER_SCRIPTS = (
    *COMMON_SCRIPTS,
    *(f"viewer/{name}.js" for name in ("drawing", "cells", "questions", "details", "matrices", "stage", "labels")),
    *(f"viewer/{name}.js" for name in ("pane", "viewer")),
)


class Markups:
    """A document is rendered several times while it is fitted to its budget. What has no page in it is kept."""

    def __init__(self, fuller_file: str, max_mb: float = math.inf, *, is_interactive: bool = True) -> None:
        self.fuller_file, self.max_mb, self.is_interactive = fuller_file, max_mb, is_interactive
        self.gallery: Gallery | None = None
        self.listing: Listing | None = None
        self.drawn: dict[int, DrawnPage] = {}
        self.page_keys: dict[int, str] = {}
        self.images_in_markup: set[int] = set()
        self._kept: dict[int, tuple[Block, Markup]] = {}

    def __call__(self, blocks: Blocks, depth: int = 2) -> Markup:
        """`depth` is that of a section's heading."""
        return Markup().join(self._markup(block, depth) for block in blocks if block is not None)

    def image_of(self, page: int) -> str | None:
        """The address of a drawn page's image, which the markup then has once for all who use it."""
        if not self.drawn[page].image:
            return None
        self.images_in_markup.add(page)
        return f"#image-{page}"

    def address_of(self, page: int, finding: int = -1) -> str:
        """Of a drawn page's view."""
        return page_address(self.page_keys[page], finding)

    def _markup(self, block: Block, depth: int) -> Markup:
        if id(block) in self._kept:
            return self._kept[id(block)][1]
        kind = type(block)
        macros = macros_in(f"blocks/{kind.__module__.rpartition('.')[2]}.html.j2")
        markup = Markup(getattr(macros, kind.__name__)(block, self, depth))
        if isinstance(block, Table | Matrix | CurveGrid | Panels):
            self._kept[id(block)] = block, markup
        return markup


@cache
def macros_in(template: str) -> Any:
    helpers = (
        bar_lengths,
        bar_places,
        box_path,
        captions,
        cell_text,
        close_up,
        curve_path,
        list_address,
        matrix_cells,
        path_of,
        plot,
        view_box,
    )
    shared = {helper.__name__: helper for helper in helpers} | {"shade_names": SHADE_NAMES}
    return environment().get_template(template, globals=shared).module


def viewer_markup(pages: PageSet) -> Markup:
    """The page view's controls and panels, which a document and the files of pages/ share."""
    return render("viewer/viewer.html.j2", pages=pages)


def vocabulary(pages: PageSet) -> dict[str, Any]:
    """What the numbers in a page's view stand for."""
    return {
        "classes": pages.classes,
        "states": [[state.key, state.colour] for state in palette.STATES],
        "fates": [vars(fate) for fate in palette.FATES],
        "causes": pages.causes,
        "poses": pages.poses,
        "modelOnly": pages.model_only,
        "findings": pages.findings,
        "opacity": palette.STATE_OPACITY,
        "shades": SHADE_NAMES,
    }


def notebook_html(document: Document) -> str:
    """No script, and no style that reaches beyond it."""
    content = Markups(document.fuller_file, is_interactive=False)(document.blocks, depth=4)
    return str(render("notebook.html.j2", document=document, content=content))
