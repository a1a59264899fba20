"""Slices, documents and pages: a row each, worst first."""

from collections.abc import Sequence

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.reporting.blocks.column import text_column
from layout_report.reporting.blocks.layout import Section
from layout_report.reporting.blocks.table import Field, Table
from layout_report.reporting.report import Report
from layout_report.reporting.tables import TableData, take_rows
from layout_report.reporting.views.fields import FOLDER_NOTE, LEADING_SCORES, SELECT_A_HEADING, fields_of, linked
from layout_report.reporting.views.model.figures import group_figures, screen_figures
from layout_report.reporting.wording import counted, sentences

_MOST_ATTRIBUTES = 3
_MOST_SLICES_BY_CLASS = 10_000
_SLICE = "A slice is the pages that share a value of a page attribute, such as a category or a language."
_VIEW = text_column("View", "A link to the page's image, with the errors drawn on it.")


def slices_section(report: Report, most_rows: int) -> Section | None:
    """Attribute by attribute."""
    sizes = [len(grouping.names) for grouping in report.dataset.pages.attributes.values()]
    if not sizes:
        return None
    places = [(attribute, value) for attribute, size in enumerate(sizes) for value in range(size)]
    order = report.worst_first(report.slices)[:most_rows]
    order = order[np.argsort([places[row][0] for row in order.tolist()], kind="stable")]
    figures = screen_figures(report)
    fields = fields_of(
        take_rows(report.slices, order), report.columns, ("value", "key", "pages", *figures), figures[:1]
    )
    queries = ("slice:{}:{}".format(*places[row]) for row in order.tolist())
    table = Table("Slices", linked(fields, queries), left_out=len(places) - len(order))
    note = f"{_SLICE} Within each attribute, {report.worst_means}."
    return Section("Which kinds of page suffer?", [table], note, "Slices")


def slices_sheet(report: Report) -> Section | None:
    if not report.dataset.pages.attributes:
        return None
    data, note = _worst_first(report, report.slices, "slice", _SLICE)
    fields = fields_of(data, report.columns, ("key", "value", "pages")) + _figures(report, data)
    return Section("Slices", [Table("Slices", fields, pinned=2)], note, "Slices")


def slices_by_class_sheet(report: Report) -> Section | None:
    data = report.slices_by_class
    if not len(data["key"]):
        return None
    scores = ("ap", "precision", "recall", "f1") if report.dataset.classes_mostly_agree else ()
    fields = fields_of(
        data, report.columns, ("key", "value", "class", "truth_boxes", "intact", *scores), LEADING_SCORES
    )
    table = Table("Slices by class", fields, pinned=3).first(_MOST_SLICES_BY_CLASS)
    rest = f"The first {len(table):,} of {len(data['key']):,}; in Python, result.slices_by_class has them all."
    note = sentences(
        "A row for each slice and class that has a region in it.", rest * bool(table.left_out), SELECT_A_HEADING
    )
    return Section("Slices, by class", [table], note, "Slices by class")


def documents_sheet(report: Report) -> Section:
    data, note = _worst_first(report, report.documents, "document", f"Grouping: {report.inputs.document_rule}.")
    fields = fields_of(data, report.columns, ("document", "pages")) + _figures(report, data)
    return Section("Documents", [Table("Documents", fields, pinned=1)], note, "Documents")


def pages_sheet(report: Report, files: Sequence[str | None]) -> Section:
    count = sum(file is not None for file in files)
    about_views = sentences(f"The worst {count:,} have a view." * (count < len(files)), FOLDER_NOTE) if count else ""
    data, note = _worst_first(report, report.pages, "page", about_views)
    order = report.page_order
    fields = [
        *fields_of(data, report.columns, ["page"]),
        *view_links(files, order),
        *_figures(report, data),
        *fields_of(data, report.columns, ["document", "page_no"]),
    ]
    coarsest_first = sorted(report.dataset.pages.attributes.items(), key=lambda item: len(item[1].names))
    for key, grouping in coarsest_first[:_MOST_ATTRIBUTES]:
        values = np.array([*grouping.names, None], object)[grouping.index[order]].tolist()
        fields.append(Field(text_column(key, "A page attribute, as on the Slices sheet."), values))
    return Section("Pages", [Table("Pages", fields, pinned=1)], note, "Pages")


def view_links(files: Sequence[str | None], pages: Ints) -> list[Field]:
    """A column of its own, so that a page's name can be selected and copied without opening it."""
    links = [files[page] for page in pages.tolist()]
    return [Field(_VIEW, ["Open" if link else None for link in links], files=links)] if any(links) else []


def _worst_first(report: Report, data: TableData, thing: str, note: str) -> tuple[TableData, str]:
    """The rows to show, and the note over them."""
    order = report.worst_first(data)
    return take_rows(data, order), sentences(
        f"{counted(len(order), thing)}, {report.worst_means}.", note, SELECT_A_HEADING
    )


def _figures(report: Report, data: TableData) -> list[Field]:
    keys = group_figures(report)
    if report.map_leads and "map" in keys:
        keys = keys[keys.index("map") :] + keys[: keys.index("map")]
    return fields_of(data, report.columns, [*keys, "truth_boxes", "predictions"], LEADING_SCORES)
