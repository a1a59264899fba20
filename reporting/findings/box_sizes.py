"""Says so where the boxes that run regions together span columns or whole pages, since that is what a user mends."""

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.content.roles import TEXT
from layout_report.metrics.diagnosis.placement import is_paragraph
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset

_MOST_OF_A_PAGE = 0.5
_MANY = 1 / 3  # of the regions


def is_page_sized(dataset: Dataset, box: Ints | slice) -> Bools:
    boxes = dataset.predictions
    is_huge: Bools = boxes.area[box] >= _MOST_OF_A_PAGE * dataset.pages.size.prod(axis=0)[boxes.page[box]]
    return is_huge


def reach_of_boxes(evaluation: Evaluation, region: Ints, box: Ints) -> str:
    """ "5 of the 9 boxes span columns of text." Each region comes with the box to blame."""
    dataset, other = evaluation.dataset, evaluation.fates.other[region]
    is_column = is_paragraph(dataset, region) & is_paragraph(dataset, other) & (other >= 0)
    is_column &= (evaluation.role[dataset.truth.label[[region, other]]] == TEXT).all(axis=0)
    boxes, parts = len(np.unique(box)), []
    for is_so, verb, what in (
        (np.isin(box, box[is_column]), "span", "columns of text"),
        (is_page_sized(dataset, box), "cover", "most of a page"),
    ):
        if is_so.mean() >= _MANY:
            count = len(np.unique(box[is_so]))
            some = f"{count:,} of the {boxes:,} boxes" if count < boxes else "The boxes" if boxes > 1 else "The box"
            parts.append(f"{some} {verb}{'s' * (count == 1)} {what}.")
    return " ".join(parts)
