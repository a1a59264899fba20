"""The check for a truth that was made from the predictions."""

import math

import numpy as np

from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.labels.copies import EXACT, find_copies
from layout_report.reporting.checks import Check
from layout_report.reporting.columns import columns_for
from layout_report.reporting.wording import counted, listed, sentences


def copied_truth_checks(evaluation: Evaluation) -> list[Check]:
    """The boxes cannot tell which side came first, so neither does the sentence."""
    dataset = evaluation.dataset
    if (copies := find_copies(evaluation)) is None:
        return []
    total, edited = len(dataset.truth), int(copies.is_edited.sum())
    how_many = f"All {total:,}" if copies.count == total else f"{copies.count:,} of the {total:,}"
    how = "rounded to whole pixels" if copies.are_rounded else f"to within {EXACT:g} px"
    text = sentences(
        f"{how_many} truth boxes equal a prediction, {how}. Boxes that are drawn separately seldom do, so one side was "
        "probably made from the other. If the model pre-annotated the truth, these figures flatter it.",
        "No page shows an edit." * (not edited),
        "Every page shows an edit." * (edited == len(dataset.pages)),
    )
    if 0 < edited < len(dataset.pages):
        figures, columns = evaluation.figures(np.where(copies.is_edited, 0, -1)), columns_for(evaluation.settings)
        values = {columns[key]: float(figures[key][0]) for key in ("f1", "map", "cote")}
        shown = [f"{column.label} is {column.text(value)}" for column, value in values.items() if not math.isnan(value)]
        pages = counted(edited, "page that shows", "pages that show")
        text += f" On the {pages} an edit, {listed(shown)}." * bool(shown)
    return [Check("truth_from_predictions", copies.count, text, prominent=True)]
