"""The words for a shift that is about boxes, and no one habit."""

import numpy as np

from layout_report.metrics.comparison.box_shifts import SPECK
from layout_report.metrics.comparison.shifts import Shift
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.model import Dataset

_SORTS: dict[int | None, str] = {
    Cause.WRONG_CLASS: "fit a region of another class",
    Cause.DUPLICATE: "lie on a region that has a better one",
    Cause.MERGE: "reach over several regions",
    Cause.SPLIT: "hold only a piece of a region",
    Cause.LOOSE_FIT: "fit their region too loosely to match",
    Cause.SPURIOUS: "match no region",
    SPECK: "lie on bits of text",
}


def box_shift_in_words(shift: Shift, worse: Dataset, now: str, *, is_worse: bool) -> str:
    before, after = (int(shift.before), int(shift.after))[:: 1 if is_worse else -1]
    if shift.sort is None:
        count = np.bincount(worse.truth.label[shift.regions])
        mostly = f", mostly {worse.classes[count.argmax()]}," * bool(count.max() >= MOSTLY * count.sum())
        more, fewer = ("more", "fewer")[:: 1 if is_worse else -1]
        claim = f"{len(shift.regions):,} regions{mostly}{now} lie under {more} overlapping boxes than before"
        return claim + f", and {int(shift.before):,} under {fewer}" * bool(shift.before)
    of_class = "picture or table " * (shift.sort == SPECK) if shift.label is None else f"{worse.classes[shift.label]} "
    boxes = f"{of_class}boxes that {_SORTS[shift.sort]}"
    return f"the {boxes} went from {before:,} to {after:,}{_main_class(shift, worse)}"


def _main_class(shift: Shift, worse: Dataset) -> str:
    false = shift.box_losses and shift.box_losses.false
    if not false or shift.label is not None:
        return ""
    net = np.bincount(false.label, false.amount)
    return f". The change is mostly in {worse.classes[net.argmax()]} boxes" * bool(net.max() >= MOSTLY * net.sum())
