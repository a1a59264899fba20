"""Says where the sizes of a finding's boxes or regions change what it means: columns, whole pages, or mere numbers."""

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.diagnosis.placement import is_tag, spans_columns
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset

_MOST_OF_A_PAGE = 0.5
_MANY = 1 / 3  # of the regions


def is_page_sized(dataset: Dataset, box: Ints) -> Bools:
    boxes = dataset.predictions
    is_huge: Bools = boxes.area[box] >= _MOST_OF_A_PAGE * dataset.pages.size.prod(axis=0)[boxes.page[box]]
    return is_huge


def reach_of_boxes(evaluation: Evaluation, box: Ints) -> str:
    """ "5 of the 9 boxes span columns of text." `box` has a row for each region."""
    boxes, parts = len(np.unique(box)), []
    for is_so, verb, what in (
        (spans_columns(evaluation, box), "span", "columns of text"),
        (is_page_sized(evaluation.dataset, box), "cover", "most of a page"),
    ):
        if is_so.mean() >= _MANY:
            count = len(np.unique(box[is_so]))
            some = f"{count:,} of the {boxes:,} boxes" if count < boxes else "The boxes" if boxes > 1 else "The box"
            parts.append(f"{some} {verb}{'s' * (count == 1)} {what}.")
    return " ".join(parts)


def small_as_numbers(evaluation: Evaluation, regions: Ints, what: str = "them") -> str:
    """Or "13 regions are missed" would read as lost paragraphs."""
    tags = int(is_tag(evaluation, regions).sum())
    some = f"{tags:,} of {what} are" if tags < len(regions) else f"All of {what} are"
    return f"{some} as small as a page number." * (tags >= max(_MANY * len(regions), 2))
