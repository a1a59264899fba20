"""The pages of one model's report, and the view of each."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from layout_report.metrics.arrays import Ints, rows_with
from layout_report.metrics.matrices import GroupMatrices
from layout_report.reporting.blocks.column import format_rows, thousandths
from layout_report.reporting.blocks.layout import Deferred, Section
from layout_report.reporting.blocks.matrix import Reading
from layout_report.reporting.blocks.pages import Lists, PageSet, PageView, Picture
from layout_report.reporting.blocks.shading import count_rates
from layout_report.reporting.blocks.text import Text
from layout_report.reporting.findings.faults import CAUSES
from layout_report.reporting.report import LOW_CEILING, Report
from layout_report.reporting.views.model.figures import group_figures
from layout_report.reporting.views.model.matrices import READINGS, cell_shades
from layout_report.reporting.views.model.page_list import STILL_PAGES, page_list
from layout_report.reporting.views.model.shown_classes import neutral_cells
from layout_report.reporting.views.page_view.boxes import scale_of
from layout_report.reporting.views.sides import by_page, page_sizes, sides_of

_SMALL_FILE = 100_000  # bytes: no preview would be much smaller, so such a file goes in as it is
_SMALL_PRINT_FROM, _SMALL_PRINT_ZOOM = 100, 1.8  # regions on a page, and how much larger its image then is


def page_set(report: Report, files: Sequence[str | None]) -> PageSet:
    """The most needed are each finding's first example, the worst pages, and then the other examples."""
    rounds = list(zip_longest(*(finding.examples.tolist() for finding in report.findings)))
    rounds.insert(1, tuple(report.page_order[:STILL_PAGES].tolist()))
    cited = dict.fromkeys(page for pages in rounds for page in pages if page is not None)
    return PageSet(
        names=report.dataset.pages.names,
        order=report.page_order,
        cited=np.fromiter(cited, np.int64),
        box_count=np.add(report.pages["truth_boxes"], report.pages["predictions"]),
        has_image=np.array([image is not None for image in report.images.found]),
        views=partial(_views, report),
        preview=partial(_preview, report),
        image=report.images.full,
        figures=[report.columns[key] for key in group_figures(report)],
        classes=report.dataset.classes,
        files=files,
        causes=[words.label for words in CAUSES.values()],
        poses=report.dataset.poses,
        model_only=np.flatnonzero(~report.dataset.truth_has).tolist(),
        findings=[finding.what for finding in report.findings],
    )


def pages_section(report: Report) -> Section:
    blank = Deferred(lambda: [Text(check.text, "note") for check in report.images.blank_pages])
    note = f"From worst to best: {report.worst_means}."
    return Section("Where can I see it?", [blank, page_list(report)], note, "Pages")


def _views(report: Report, pages: Ints) -> list[PageView]:
    figures = {key: np.asarray(report.pages[key])[pages] for key in group_figures(report)}
    if "cote_ceiling" in figures:
        figures["cote_ceiling"] = np.where(figures["cote_ceiling"] < LOW_CEILING, figures["cote_ceiling"], np.nan)
    texts = format_rows(np.column_stack(list(figures.values())), "score")
    pixels = _matrices(report, report.evaluation.pixels, pages, READINGS)
    boxes = _matrices(report, report.diagnosis.box_confusion, pages, ["values"])
    sides, views = sides_of(report, pages, with_cases=True), []
    sizes, scale = page_sizes(report.dataset, pages), scale_of(report.dataset, pages).tolist()
    for at, page in enumerate(pages.tolist()):
        name, document = report.pages["page"][page], report.pages["document"][page]
        side = replace(sides[at], figures=texts[at], pixels=pixels[at], boxes=boxes[at])
        views.append(PageView(name, document * (document != name), sizes[at][0], sizes[at][1], [side], scale[at]))
    return views


def _matrices(report: Report, matrices: GroupMatrices, pages: Ints, readings: Iterable[Reading]) -> list[Lists]:
    """Per page, the cells that are not 0. Rates are in thousandths."""
    place, cells = rows_with(matrices.group, pages)
    row, column, value = matrices.row[cells], matrices.column[cells], matrices.value[cells]
    lines = (np.unique(place * matrices.side + each, return_inverse=True)[1] for each in (row, column))
    in_row, in_column = (np.bincount(line, value)[line] for line in lines)
    rates = {"recall": value / in_row, "precision": value / in_column, "f1": 2 * value / (in_row + in_column)}
    rates["values"] = count_rates(rates["recall"], rates["precision"], row == 0)
    columns: dict[str, NDArray[Any]] = {"row": row, "column": column}
    is_neutral = neutral_cells(report.dataset, row, column)
    for reading in readings:
        columns[reading] = value if reading == "values" else thousandths(rates[reading]).astype(np.int64)
        columns[f"{reading}Shade"] = cell_shades(rates[reading], row, column, is_neutral)
    return by_page(columns, place, len(pages))


def _preview(report: Report, page: int, zoom: float) -> Picture | None:
    source = report.images.found[page]
    assert source
    is_for_browsers = source.path.suffix.lower() in (".png", ".jpg", ".jpeg", ".webp") and source.path.is_file()
    if zoom == 1 and is_for_browsers and source.path.stat().st_size <= _SMALL_FILE:
        image = report.images.full(page)
        if image and len(image.data) <= _SMALL_FILE:
            return image
    has_small_print = report.pages["truth_boxes"][page] >= _SMALL_PRINT_FROM
    return report.images.preview(page, zoom * (_SMALL_PRINT_ZOOM if has_small_print else 1))
