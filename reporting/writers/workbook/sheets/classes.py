"""The Classes sheet: each class's scores, and what goes wrong with it."""

from dataclasses import replace

import numpy as np

from layout_report.columns import CAUSES
from layout_report.metrics.evaluation import CLASS_FIGURES
from layout_report.report import Report
from layout_report.writers.workbook.sheet import Sheet
from layout_report.writers.workbook.sheets.figures import cause_columns, with_bars
from layout_report.writers.workbook.table import Field, fields_of, has_values, write_list


def write_classes(sheet: Sheet, report: Report) -> None:
    note = "A row for each class. Select a heading to see what it means."
    if not report.dataset.shares_classes:
        note += " The two sides have no class in common, so no class has scores of its own."
    causes = _causes(report)
    if causes:
        note += " On the right is what goes wrong. Each gain is from mending that alone, so the gains do not add up."
    sheet.title("Classes", note)
    keys = [key for key in CLASS_FIGURES if key != "ap50" or report.settings.protocol == "coco"]
    counts = fields_of(report.classes, report.columns, ("class", "truth_boxes", "predictions"))
    scores = with_bars(fields_of(report.classes, report.columns, keys))
    scores = [replace(field, band="Pixels" if field.column.key.startswith("pixel") else "Boxes") for field in scores]
    write_list(sheet, [*counts, *scores, *causes])


def _causes(report: Report) -> list[Field]:
    """Three bands, with a column in each for every cause that occurs."""
    totals, columns = report.diagnosis.by_cause_and_class, cause_columns(report)
    fields = []
    for key in ("faults", "map50_gain", "cote_gain"):
        if not has_values(report.causes_by_class[key]):
            continue
        values = np.full((len(CAUSES), len(report.dataset.classes)), np.nan)
        values[totals.cause, totals.label] = report.causes_by_class[key]
        column, shade = columns[key], key != "faults"
        fields += [
            Field(
                replace(column, label=label, meaning=f"{meaning} {column.meaning}"),
                values[cause],
                shade="wrong" if shade else None,
                band=f"{column.label} if mended" if shade else "Faults, by cause",
            )
            for cause, (label, meaning) in enumerate(CAUSES.values())
            if cause in totals.cause
        ]
    return fields
