"""The agreement between sets of labels, for each medium."""

from collections.abc import Callable
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.labels.agreement import FIGURES
from layout_report.reporting.blocks.column import Column, format_value, text_column
from layout_report.reporting.blocks.document import Document
from layout_report.reporting.blocks.layout import Blocks, Section
from layout_report.reporting.blocks.pages import Mark, PageSet, PageView, Spreads, ViewSide
from layout_report.reporting.blocks.table import Table
from layout_report.reporting.blocks.text import Cautions, Figure, Figures, Text
from layout_report.reporting.images.page_images import PageImages
from layout_report.reporting.labels.agreement import LabelAgreement
from layout_report.reporting.tables import TableData, rows_of
from layout_report.reporting.views.fields import SELECT_A_HEADING, fields_of
from layout_report.reporting.views.labels.pages import PlainPage, page_set
from layout_report.reporting.wording import counted, listed, sentences

_SPREADS, _ROWS_ON_SCREEN = 12, 200
_BOTH_WAYS = "Each set is scored against each other, both ways round, on the pages that both have."
_COLUMNS = {
    "first": text_column("Labels", "One set of labels."),
    "second": text_column("Other labels", "The set that it is compared with."),
    "class": text_column("Class", "A class of the labels."),
    "other_class": text_column("Other class", "What another set calls the same region."),
    "page": text_column("Page", "The page's name."),
    "document": text_column("Document", "The document that the page comes from."),
    "example": text_column("Most on", "The page on which it happens most."),
    "pages": Column("pages", "Pages", "The number of pages.", "count", None),
    "labels": Column("labels", "Labels", "In all the sets together, on the shared pages.", "count", None),
    "times": Column("times", "Times", "A region counts once for each pair of sets that differ on it.", "count", None),
    "unmatched": Column(
        "unmatched", "Unmatched", "Labels without a match, in an average pair of sets.", "length", None
    ),
    "map": Column("map", "mAP", "How alike the boxes and classes are: the classes' mean AP, over IoU 0.5 to 0.95."),
    "ap": Column("ap", "AP", "Of one set against another, over IoU 0.5 to 0.95: the mean of the pairs."),
    "ap_low": Column("ap_low", "Lowest AP", "Of the pair that agrees least."),
    "ap_high": Column("ap_high", "Highest AP", "Of the pair that agrees most."),
    "f1": Column("f1", "F1", "The share of the labels that the other set matches, in place and class."),
    "cote_ceiling": Column("cote_ceiling", "COTe ceiling", "COTe at full agreement: below 1 where labels overlap."),
    "cote": Column("cote", "COTe", "How cleanly one set's boxes capture the other's content, however they are cut."),
}


def html_versions(agreement: LabelAgreement) -> list[Callable[[], Document]]:
    def document(has_pages: bool) -> Document:
        shown = agreement.page_order[np.asarray(agreement.pages["unmatched"]) > 0][:_SPREADS]
        note = "A red frame is a label that another set does not match."
        spreads = Section("The pages that differ most", [Spreads(shown.tolist())], note, "Pages")
        sections = [
            Section("How far do the labels agree?", [*_summary(agreement), _pairs(agreement)], name="Summary"),
            Section("Which classes are unclear?", [_classes(agreement).first(_ROWS_ON_SCREEN)], name="Classes"),
            Section("Which classes are confused?", [_confusions(agreement, _ROWS_ON_SCREEN)], name="Confusions"),
        ]
        if not (has_pages and len(shown)):
            return _document(agreement, sections)
        return _document(agreement, [*sections, spreads], _page_set(agreement, shown))

    return [lambda: document(True), lambda: document(False)]


def workbook(agreement: LabelAgreement) -> Document:
    pages = _table("Pages", agreement.pages, pinned=1)
    sheets = [
        Section("Agreement between labels", [*_summary(agreement), _pairs(agreement)], _scope(agreement), "Summary"),
        Section("Classes", [_classes(agreement, pinned=1)], f"The least agreed first. {SELECT_A_HEADING}", "Classes"),
        Section("Confused classes", [_confusions(agreement)], "The commonest first.", "Confusions"),
        Section("Pages", [pages], f"Those that differ most come first. {SELECT_A_HEADING}", "Pages"),
    ]
    return _document(agreement, sheets)


def brief(agreement: LabelAgreement) -> Document:
    return _document(agreement, [Section(_scope(agreement), _summary(agreement))])


def agreement_json(agreement: LabelAgreement) -> dict[str, Any]:
    tables = {key: list(rows_of(getattr(agreement, key))) for key in ("pairs", "classes", "confusions", "pages")}
    return {
        "format_version": 1,
        "date": agreement.date.isoformat(),
        "sets": agreement.labels.names,
        "iou": agreement.iou,
        "cautions": agreement.cautions,
        "overall": agreement.overall,
        **tables,
    }


def _summary(agreement: LabelAgreement) -> Blocks:
    keys = [key for key in FIGURES if key != "cote_ceiling" or agreement.overall[key] < 0.9995]
    figures = [Figure(_COLUMNS[key], value) for key in keys if not np.isnan(value := agreement.overall[key])]
    weakest = confused = ""
    if (row := next(rows_of(agreement.classes), None)) and row["ap"] < 1:
        ap = format_value(row["ap"], "score")
        weakest = f"They agree least on {row['class']} (AP {ap}, over {counted(row['labels'], 'label')})."
    if row := next(rows_of(agreement.confusions), None):
        times = counted(row["times"], "time")
        confused = f"The classes most often confused are {row['class']} and {row['other_class']} ({times})."
    return [
        Figures(figures),
        Text(_BOTH_WAYS, "note"),
        Text(sentences(weakest, confused), "advice"),
        Cautions("Before you read these figures", agreement.cautions),
    ]


def _pairs(agreement: LabelAgreement) -> Section | None:
    return Section("Pair by pair", [_table("Pairs", agreement.pairs)]) if len(agreement.labels.sets) > 2 else None


def _classes(agreement: LabelAgreement, pinned: int | None = None) -> Table:
    has_range = len(agreement.pair_agreements) > 1
    table = {key: values for key, values in agreement.classes.items() if has_range or not key.startswith("ap_")}
    return _table("Classes", table, pinned)


def _confusions(agreement: LabelAgreement, most: int | None = None) -> Table | Text:
    if not agreement.confusions["class"]:
        return Text("None: no region has one class in one set and another in the next.")
    table = _table("Confused classes", agreement.confusions, None if most else 1)
    return table.first(most) if most else table


def _table(title: str, table: TableData, pinned: int | None = None) -> Table:
    return Table(title, fields_of(table, _COLUMNS, table, bars=("ap", "map")), pinned)


def _page_set(agreement: LabelAgreement, shown: Ints) -> PageSet:
    labels, images = agreement.labels, dict[int, tuple[PageImages, int]]()
    for origin in reversed(labels.origins):
        own = PageImages(origin.inputs.images, origin.inputs.dataset)
        rows = np.flatnonzero(np.isin(origin.page, shown)).tolist()
        images |= {int(origin.page[row]): (own, row) for row in rows if own.found[row]}
    f1 = dict(zip(agreement.page_order.tolist(), agreement.pages["f1"], strict=True))

    def view(page: int) -> PageView:
        plain = PlainPage(labels.pages, page, labels.classes)
        sides = [_side(agreement, number, plain) for number, each in enumerate(labels.sets) if each.has_page[page]]
        return plain.view(f"F1 {format_value(f1[page], 'score')}", sides)

    return page_set(labels.pages, shown, view, images)


def _side(agreement: LabelAgreement, number: int, plain: PlainPage) -> ViewSide:
    labels, boxes, marks = agreement.labels, agreement.labels.sets[number].boxes, []
    for place, row in enumerate(plain.rows(boxes).tolist()):
        others = []
        for pair in (pair for pair in agreement.pair_agreements if number in pair.sets):
            own = pair.sets.index(number)
            if pair.is_unmatched[own][row]:
                other = pair.sets[1 - own]
                called = labels.sets[other].boxes.label[pair.renamed[1 - own][pair.renamed[own] == row]]
                others.append(f"{labels.classes[called[0]] if len(called) else 'no match'} in {labels.names[other]}")
        if others:
            name, corners = labels.classes[boxes.label[row]], plain.in_units(boxes.corners[:, row])
            marks.append(Mark(name, listed(others), corners, outcome="worse", regions=[place]))
    return plain.side(labels.names[number], boxes, marks)


def _scope(agreement: LabelAgreement) -> str:
    return f"{listed(agreement.labels.names)}, on {counted(agreement.overall['pages'], 'shared page')}"


def _document(agreement: LabelAgreement, blocks: Blocks, pages: PageSet | None = None) -> Document:
    heading, date = f"{len(agreement.labels.sets)} sets of labels", agreement.date
    subtitle = f"{_scope(agreement)}  ·  {date.isoformat()}"
    return Document("Agreement between labels", date, blocks, "Agreement", heading, subtitle, pages, "agreement.xlsx")
