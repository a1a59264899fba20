"""What the Drill-down sheet offers: the benchmark, and as many slices, documents and pages as there is room for."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.matrices import GroupMatrices
from layout_report.reporting.blocks.layout import Section
from layout_report.reporting.blocks.matrix import MOST_CHOICES, DrillDown
from layout_report.reporting.report import Report
from layout_report.reporting.tables import TableData
from layout_report.reporting.views.model.matrices import READINGS, pixel_matrix
from layout_report.reporting.views.model.shown_classes import ShownClasses
from layout_report.reporting.wording import counted, listed, sentences

WORST_PAGES = 200
MOST_VALUES = 1_000_000  # for each of slices, documents and pages
_CELLS_A_BATCH = 200_000
_EVERYTHING = "Whole benchmark"


class _Choices(NamedTuple):
    names: list[str]
    figures: list[str]
    rows: Ints  # of their table
    matrices: GroupMatrices  # a group for each name


def drill_down_sheet(report: Report, shown: ShownClasses, files: Sequence[str | None]) -> Section:
    pages, choose = report.dataset.pages, partial(_choices, report, shown)
    everything = choose([_EVERYTHING], dict(report.evaluation.totals), [np.zeros(len(pages), np.int64)], 1)
    worst = choose([f"Page: {name}" for name in pages.names], report.pages, [np.arange(len(pages))], WORST_PAGES)
    offsets = np.cumsum([0, *(len(grouping.names) for grouping in pages.attributes.values())])
    slice_of_page = [
        np.where(grouping.index >= 0, grouping.index + offset, -1)
        for grouping, offset in zip(pages.attributes.values(), offsets, strict=False)
    ]
    names = [f"Slice: {key}={value}" for key, value in zip(report.slices["key"], report.slices["value"], strict=True)]
    slices = choose(names, report.slices, slice_of_page, MOST_CHOICES // 2)
    room = MOST_CHOICES - 1 - len(worst.names) - len(slices.names)
    documents = choose(
        [f"Document: {name}" for name in pages.documents.names], report.documents, [pages.documents.index], room
    )

    parts = (everything, slices, documents, worst)
    firsts = np.cumsum([0, *(len(part.names) for part in parts)])
    block = DrillDown(
        matrices={
            reading: (
                Section(words.title, [], words.note),
                pixel_matrix(shown.pixels, shown.axes, reading, shown.neutral),
            )
            for reading, words in READINGS.items()
        },
        neutral=shown.neutral,
        choices=[name for part in parts for name in part.names],
        figures=[line for part in parts for line in part.figures],
        files=[*[None] * firsts[3], *(files[page] for page in worst.rows.tolist())],
        choice=np.concatenate([part.matrices.group + first for part, first in zip(parts, firsts, strict=False)]),
        row=np.concatenate([part.matrices.row for part in parts]),
        column=np.concatenate([part.matrices.column for part in parts]),
        pixels=np.concatenate([part.matrices.value for part in parts]),
    )
    kinds = (
        ("slice", slices, len(names)),
        ("document", documents, len(pages.documents.names)),
        ("page", worst, len(pages)),
    )
    offers = [
        f"every {kind}" if len(part.names) == every else f"the worst {len(part.names):,} of {counted(every, kind)}"
        for kind, part, every in kinds
        if every
    ]
    note = sentences(f"Select the blue cell and open its list, which has {listed(offers)}.", shown.caveats)
    return Section("Drill-down: the matrices of one slice, document or page", [block], note, "Drill-down")


def _choices(
    report: Report, shown: ShownClasses, names: list[str], data: TableData, groupings: list[Ints], most: int
) -> _Choices:
    """The worst rows of a table, as many as there is room for. A grouping gives each page a row of it, or -1."""
    rows = report.worst_first(data)[:most]
    place = _places(rows, len(names))
    matrices = _summed(report, shown, [place[grouping] for grouping in groupings])
    kept = np.flatnonzero(np.cumsum(np.bincount(matrices.group, minlength=len(rows))) <= MOST_VALUES)
    if "page" not in data:  # pages stay worst first; the others are looked for by name
        kept = np.array(sorted(kept.tolist(), key=lambda at: names[rows[at]].casefold()), np.int64)
    rows, matrices = rows[kept], matrices.regrouped(_places(kept, len(rows)))
    keys = ("cote", "map", "f1", "pixel_f1") if report.dataset.classes_mostly_agree else ("cote", "mean_iou")
    columns, lines = [report.columns[key] for key in keys], []
    for row in rows.tolist():
        figures = [f"{column.label} {text}" for column in columns if (text := column.text(data[column.key][row]))]
        lines.append("  ·  ".join([counted(data["pages"][row] if "pages" in data else 1, "page"), *figures]))
    return _Choices([names[row] for row in rows], lines, rows, matrices)


def _places(chosen: Ints, count: int) -> Ints:
    """Each of `count` rows' place among the chosen, or -1. A last entry gives -1 for -1."""
    place = np.full(count + 1, -1)
    place[chosen] = np.arange(len(chosen))
    return place


def _summed(report: Report, shown: ShownClasses, groupings: list[Ints]) -> GroupMatrices:
    """The groups' pixel matrices, in the classes that are shown."""
    cells, side = report.evaluation.pixels, max(len(shown.axes.rows), len(shown.axes.columns))
    parts: list[GroupMatrices] = []
    for first in range(0, len(cells.value), _CELLS_A_BATCH):
        some = slice(first, first + _CELLS_A_BATCH)
        row, column = shown.row_of[cells.row[some]], shown.column_of[cells.column[some]]
        parts += map(GroupMatrices(side, cells.group[some], row, column, cells.value[some]).regrouped, groupings)
    return GroupMatrices.summed(side, parts)
