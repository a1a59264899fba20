"""How well a model's scores put its right boxes above its wrong ones."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio, sum_by
from layout_report.metrics.average_precision import Curves
from layout_report.metrics.detection import Detection
from layout_report.metrics.matching import as_mask


def share_of_thresholds(detection: Detection, masks: NDArray[Any]) -> Floats:
    """Of AP's, that each mask of the matches has."""
    share: Floats = np.bitwise_count(masks & as_mask(detection.ap_conditions)) / len(detection.ap_conditions)
    return share


@dataclass(frozen=True)
class RankedBoxes:
    """A row per prediction. A loose box is right at some of AP's thresholds and wrong at the others."""

    wrong: Floats  # the share of thresholds
    outranks: Floats  # the share of its class's right boxes that come after it

    @classmethod
    def of(cls, detection: Detection, page_group: Ints | None = None) -> Self:
        """Within each group of pages, if there are groups. A page of group -1 takes no part."""
        curves = detection.curves(page_group)
        right, wrong = _right_and_wrong(detection, curves)
        return cls(*(_by_box(detection, curves, each) for each in (wrong, 1 - _share_before(curves, right))))

    def misranked(self, is_chosen: Bools) -> float:
        """How often a wrong box, of those chosen, comes before a right one of its class."""
        return float(ratio(self.wrong[is_chosen] @ self.outranks[is_chosen], self.wrong[is_chosen].sum()))


def blame_for_ranking(detection: Detection, page_group: Ints) -> Floats:
    """Per prediction: high for a wrong one near the top, or a right one near the bottom. A middling one has none."""
    curves = detection.curves(page_group)
    right, wrong = _right_and_wrong(detection, curves)
    lead = right - wrong
    blame = np.where(lead > 0, _share_before(curves, wrong) / 2, _share_before(curves, right) - 1) * lead
    return _by_box(detection, curves, blame)


def _right_and_wrong(detection: Detection, curves: Curves) -> tuple[Floats, Floats]:
    hit, ignored = detection.matches.hit[curves.prediction], detection.matches.ignored[curves.prediction]
    return share_of_thresholds(detection, hit), share_of_thresholds(detection, ~(hit | ignored))


def _share_before(curves: Curves, amount: Floats) -> Floats:
    """Per row: of all that its curve has."""
    before = np.cumsum(amount) - amount
    before -= before[curves.first_row[curves.curve]]
    return ratio(before + amount / 2, sum_by(curves.curve, amount, len(curves.key))[curves.curve])


def _by_box(detection: Detection, curves: Curves, per_row: Floats) -> Floats:
    column = np.zeros(len(detection.matches.hit))
    column[curves.prediction] = np.nan_to_num(per_row)
    return column
