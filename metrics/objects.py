"""Tells objects in pictures, which overlap and are never read, from the regions of pages."""

from layout_report.metrics.arrays import mean_of_defined
from layout_report.metrics.content.roles import ANY
from layout_report.metrics.evaluation import Evaluation

# Truth whose COTe against itself is below this is objects in a picture. Less will do if no class is known from pages.
_STACKED, _STACKED_IF_UNKNOWN = 0.7, 0.95


def shows_objects(evaluation: Evaluation) -> bool:
    ceiling = mean_of_defined(evaluation.page_cote["cote_ceiling"])
    if evaluation.dataset.poses or ceiling < _STACKED:
        return True
    has_page_classes = (evaluation.role < ANY).any()
    return not has_page_classes and bool(ceiling < _STACKED_IF_UNKNOWN or evaluation.settings.protocol != "coco")
