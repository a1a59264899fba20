"""A report's tables as plain columns, keyed as in `columns`. NaN and None are undefined."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Ints
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.diagnosis import CauseTotals
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Pages

TableData = dict[str, NDArray[Any] | Sequence[Any]]

VIEWS_FOLDER = "pages"
_ROWS_A_BATCH = 2000
_FILE_SUFFIX = re.compile(r"\.(png|jpe?g|jp2|tiff?|webp|gif|bmp|pdf|xml|json|txt)$", re.IGNORECASE)
_UNSAFE_IN_FILE_NAME = re.compile(r"[^A-Za-z0-9_-]+")


def rows_of(table: TableData) -> Iterator[dict[str, Any]]:
    return (dict(zip(table, row, strict=True)) for row in values_of(table))


def values_of(table: TableData) -> Iterator[tuple[Any, ...]]:
    """The rows, as plain Python values. Those take much memory, so they are made a batch at a time."""
    for first in range(0, max(map(len, table.values()), default=0), _ROWS_A_BATCH):
        columns = (column[first : first + _ROWS_A_BATCH] for column in table.values())
        yield from zip(*(each.tolist() if isinstance(each, np.ndarray) else each for each in columns), strict=True)


def take_rows(table: TableData, rows: Ints) -> TableData:
    return {
        key: column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows.tolist()]
        for key, column in table.items()
    }


def view_paths(pages: Pages, shown: Ints) -> list[str | None]:
    """Each page's HTML file, or None. The number keeps two pages, and a name like CON, from clashing."""
    paths: list[str | None] = [None] * len(pages)
    digits = len(str(len(pages)))
    for page in shown.tolist():
        stem = pages.names[page].replace("\\", "/").rpartition("/")[2]
        slug = _UNSAFE_IN_FILE_NAME.sub("_", _FILE_SUFFIX.sub("", stem))[:40].strip("_")
        paths[page] = f"{VIEWS_FOLDER}/{page + 1:0{digits}}-{slug or 'page'}.html"
    return paths


def page_table(evaluation: Evaluation) -> TableData:
    pages = evaluation.dataset.pages
    figures = evaluation.figures(np.arange(len(pages)), len(pages))
    del figures["pages"]
    return {
        "page": pages.names,
        "document": [pages.documents.names[document] for document in pages.documents.index.tolist()],
        "page_no": [number if number >= 0 else None for number in pages.page_no.tolist()],
        **figures,
    }


def document_table(evaluation: Evaluation) -> TableData:
    documents = evaluation.dataset.pages.documents
    return {"document": documents.names, **evaluation.figures(documents.index, len(documents.names))}


def slice_table(evaluation: Evaluation) -> TableData:
    attributes = evaluation.dataset.pages.attributes
    parts = [evaluation.figures(grouping.index, len(grouping.names)) for grouping in attributes.values()]
    return {
        "key": [key for key, grouping in attributes.items() for _ in grouping.names],
        "value": [value for grouping in attributes.values() for value in grouping.names],
        **{
            key: np.concatenate([empty[:0], *(part[key] for part in parts)]) for key, empty in evaluation.totals.items()
        },
    }


def slice_class_table(evaluation: Evaluation) -> TableData:
    """A row for each slice and class that has a region in it."""
    dataset, statistics = evaluation.dataset, evaluation.own_statistics
    table: dict[str, list[Any]] = {"key": [], "value": [], "class": []}
    for key, grouping in dataset.pages.attributes.items():
        figures = statistics.class_figures_in_groups(grouping.index, len(grouping.names))
        table["value"] += [grouping.names[group] for group in figures.pop("group").tolist()]
        table["class"] += [dataset.classes[label] for label in figures.pop("label").tolist()]
        table["key"] += [key] * len(figures["ap"])
        for name, values in figures.items():
            table.setdefault(name, []).extend(values.tolist())
    return dict(table)


def class_table(evaluation: Evaluation) -> TableData:
    return {"class": evaluation.dataset.classes, **evaluation.class_figures()}


def cause_table(totals: CauseTotals, classes: Sequence[str]) -> TableData:
    return {
        "cause": [Cause(cause).key for cause in totals.cause],
        "class": [classes[label] if label >= 0 else None for label in totals.label],
        "faults": totals.faults,
        "false_positives": totals.false_positives,
        "false_negatives": totals.false_negatives,
        "map50_gain": totals.costs.map,
        "cote_gain": totals.costs.cote,
        "f1_gain": totals.costs.f1,
    }
