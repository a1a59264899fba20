"""The list of all the pages of one model's report, with what every link needs to find its own."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Ints, number_distinct, sum_in_groups
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.diagnosis.causes import NO_CAUSE
from layout_report.metrics.diagnosis.page_cote import overlap_and_trespass
from layout_report.metrics.matrices import GroupMatrices
from layout_report.reporting.blocks.pages import DocumentRows, Groups, PageAmounts, PageList
from layout_report.reporting.blocks.table import Field
from layout_report.reporting.report import Report
from layout_report.reporting.tables import TableData, take_rows
from layout_report.reporting.views.model.figures import screen_figures

STILL_PAGES = 6
_MOST_CUTTING = 8  # attributes whose slices have documents of their own: each takes as long as scoring the documents


def page_list(report: Report) -> PageList:
    pages, figures = report.dataset.pages, screen_figures(report)
    faults = np.bincount(report.diagnosis.faults.page, minlength=len(pages))
    data = {**report.pages, "faults": faults}
    fields = {key: Field(report.columns[key], data[key]) for key in ("truth_boxes", "faults", *figures)}
    has_documents = len(pages.documents.names) < len(pages)
    return PageList(
        fields=list(fields.values()),
        leading=fields[figures[0]],
        faults=fields["faults"],
        documents=Groups(pages.documents.names, pages.documents.index) if has_documents else None,
        document_rows=_document_rows(report, faults) if has_documents else {},
        slices={key: Groups(grouping.names, grouping.index) for key, grouping in pages.attributes.items()},
        cells=_cells(report),
        still_pages=report.page_order[:STILL_PAGES].tolist(),
        page_shape=np.median(np.divide(*pages.size)).clip(0.6, 1.6).round(3),
    )


def _document_rows(report: Report, faults: Ints) -> dict[str | None, DocumentRows]:
    pages = report.dataset.pages

    def worst_first(data: TableData, of_page: Ints) -> DocumentRows:
        order = report.worst_first(data)
        data = take_rows({**data, "faults": sum_in_groups(of_page, faults, len(order))}, order)
        fields = [Field(report.columns[key], data[key]) for key in ("pages", "faults", *screen_figures(report))]
        return DocumentRows(np.argsort(order)[of_page], fields)

    rows: dict[str | None, DocumentRows] = {None: worst_first(report.documents, pages.documents.index)}
    for key, grouping in pages.attributes.items():
        part, first = number_distinct(pages.documents.index * (len(grouping.names) + 1) + grouping.index + 1)
        if len(first) > len(pages.documents.names) and len(rows) <= _MOST_CUTTING:
            rows[key] = worst_first(dict(report.evaluation.figures(part, len(first))), part)
    return rows


def _cells(report: Report) -> dict[str, PageAmounts]:
    """For each kind of link, how much of each of its cells is on each page."""
    dataset, evaluation, faults = report.dataset, report.evaluation, report.diagnosis.faults
    pixels, fate = evaluation.pixels, evaluation.fates.fate
    shares = {
        "pixel": replace(pixels, value=pixels.value / np.ceil(dataset.pages.size).prod(axis=0)[pixels.group]),
        **dict(zip(("overlap", "trespass"), overlap_and_trespass(evaluation), strict=True)),
    }
    has_fate, is_renamed = fate != NO_FATE, (faults.predicted_label >= 0) & (faults.predicted_label != faults.label)
    counts = {
        "box": report.diagnosis.box_confusion,
        "fault": _counted(faults.page, faults.cause, faults.label),
        "called": _counted(faults.page[is_renamed], faults.cause[is_renamed], faults.predicted_label[is_renamed]),
        "fate": _counted(dataset.truth.page[has_fate], fate[has_fate], dataset.truth.label[has_fate]),
    }
    if evaluation.pose:
        causes = report.diagnosis.causes.truth
        found = np.flatnonzero((causes.cause == NO_CAUSE) & (causes.partner >= 0))
        actual, predicted = dataset.truth.pose[found], dataset.predictions.pose[causes.partner[found]]
        both = (actual >= 0) & (predicted >= 0)
        counts["pose"] = _counted(dataset.truth.page[found[both]], actual[both], predicted[both])
    cells = {
        name: PageAmounts(each.group, each.row, each.column, each.value, are_shares=name in shares)
        for name, each in (shares | counts).items()
    }
    return cells | {"finding": _findings(report)}


def _findings(report: Report) -> PageAmounts:
    """A row per finding. Column 0 counts the regions that it harms, or else its boxes, and 1 ranks its examples."""
    dataset, parts = report.dataset, [np.zeros((4, 0), np.int64)]
    for number, finding in enumerate(report.findings):
        harmed, blamed = dataset.truth.page[finding.regions], dataset.predictions.page[finding.boxes]
        page = harmed if len(harmed) else blamed
        pages, amount = finding.pages, np.bincount(page, minlength=len(dataset.pages))
        parts.append(np.array([pages, np.full(len(pages), number), 0 * pages, amount[pages]]))
        lead = np.arange(len(finding.examples), 0, -1)
        parts.append(np.array([finding.examples, np.full(len(lead), number), np.ones_like(lead), lead]))
    page, row, column, amount = np.hstack(parts)
    return PageAmounts(page, row, column, amount.astype(float))


def _counted(page: Ints, row: Ints, column: Ints) -> GroupMatrices:
    side = int(max(row.max(initial=0), column.max(initial=0))) + 1
    return GroupMatrices.added_up(side, page, row, column, np.ones(len(page)))
