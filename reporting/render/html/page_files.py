"""A small HTML file and an image for each page that has a file of its own, and one script and style sheet for all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import escape
from msgspec.structs import replace

from layout_report.metrics.arrays import Ints
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.reporting import palette
from layout_report.reporting.blocks.pages import PageSet, PageView
from layout_report.reporting.garbage import gc_paused
from layout_report.reporting.progress import Progress
from layout_report.reporting.render.html.drawing import paths_of
from layout_report.reporting.render.html.markup import VIEWER_SCRIPTS, viewer_markup, vocabulary
from layout_report.reporting.render.html.packing import script_json
from layout_report.reporting.render.templates import render, scripts, styles

_BOXES_A_BATCH = 15_000
_MOST_BATCHES = 150  # each takes some time for every box of the data set
_STATES = [state.key for state in palette.STATES]

Share = Callable[[Callable[[Sequence[slice]], None], Sequence[slice]], None]
"""Has a function write some batches, perhaps in parts and on other cores."""


def write_page_files(pages: PageSet, model: str, folder: Path, progress: Progress, share: Share = call) -> None:
    """The files are within one subfolder of `folder`. Previous and next go from worst to best."""
    order = pages.order[[pages.files[page] is not None for page in pages.order.tolist()]]
    if not len(order):
        return
    home = (folder / str(pages.files[order[0]])).parent
    names = [str(pages.files[page]).rpartition("/")[2] for page in order.tolist()]
    _write_shared_files(pages, home)
    work, images = 10 + pages.box_count, []
    budget = max(_BOXES_A_BATCH, work.sum() // _MOST_BATCHES)
    for batch in cut_by_work(work[order], budget):
        progress(f"Writing page images: {batch.start:,} of {len(order):,}")
        images += _write_images(pages, order[batch], home, names[batch])
    neighbours, labels = [None, *names, None], [escape(each.label) for each in pages.figures]
    places = np.argsort(order)  # in the pages' own order, a batch's boxes lie together in memory
    of_all = {"model": escape(model), "count": f"{len(order):,}"}

    @gc_paused()
    def write(own: Sequence[slice]) -> None:
        for batch in own:
            views = pages.views(order[places[batch]])
            for at, blanks in zip(places[batch].tolist(), _blanks(views, labels), strict=True):
                given = {"image": images[at], "previous": neighbours[at], "next": neighbours[at + 2]}
                text = _filled(_form(*map(bool, given.values())), {**blanks, **given, **of_all, "place": f"{at + 1:,}"})
                with open(f"{home}/{names[at]}", "wb") as file:  # noqa: PTH123 (a Path for each takes a tenth of the time)
                    file.write(text.encode())

    progress("Writing page views")
    pages.views(order[:1])  # what all views need is worked out once, before they are shared out
    share(write, cut_by_work(work[order[places]], budget))


def _blanks(views: Sequence[PageView], labels: Sequence[str]) -> Iterator[dict[str, Any]]:
    sides = [view.sides[0] for view in views]
    outlines = paths_of([side.truth for side in sides]), paths_of([side.predictions for side in sides])
    for view, side, truth, predictions in zip(views, sides, *outlines, strict=True):
        yield {
            "name": escape(view.name),
            "width": str(view.width),
            "height": str(view.height),
            "truth": truth,
            "predictions": predictions,
            "figures": ", ".join([f"{name} {text}" for name, text in zip(labels, side.figures, strict=True) if text]),
            # The script takes the states from the drawing that is there for readers without it.
            "data": script_json(replace(view, sides=[replace(side, states=[])])),
            **dict(zip(_STATES, side.states, strict=True)),
        }


@cache
def _form(has_image: bool, has_previous: bool, has_next: bool) -> list[str]:
    """A page's file, as its text and the names of its blanks by turns. That fills in much faster than a template."""
    given = {"image": has_image, "previous": has_previous, "next": has_next}
    names = ("name", "model", "width", "height", "truth", "predictions", "figures", "place", "count", "data")
    blanks = {name: f"\0{name}\0" if given.get(name, True) else None for name in (*names, *given, *_STATES)}
    return str(render("viewer/page.html.j2", blanks=blanks)).split("\0")


def _filled(form: list[str], blanks: Mapping[str, Any]) -> str:
    parts = form.copy()
    parts[1::2] = map(blanks.__getitem__, form[1::2])
    return "".join(parts)


def _write_shared_files(pages: PageSet, home: Path) -> None:
    home.mkdir(exist_ok=True)
    shared = script_json({"vocabulary": vocabulary(pages), "markup": str(viewer_markup(pages))})
    script = scripts(*VIEWER_SCRIPTS, "viewer/page.js")
    (home / "view.js").write_bytes(f"const SHARED = {shared};\n{script}".encode())
    (home / "view.css").write_bytes(styles("common/base.css", "viewer/viewer.css").encode())


def _write_images(pages: PageSet, some: Ints, home: Path, views: list[str]) -> list[str | None]:
    """Each image's file name, which is its view's with another suffix."""
    if not pages.has_image[some].any():
        return [None] * len(some)

    def write(at: int) -> str | None:
        image = pages.image(int(some[at]))
        if image is None:
            return None
        path = (home / views[at]).with_suffix(image.suffix)
        path.write_bytes(image.data)
        return path.name

    return in_parallel(write, range(len(some)))
