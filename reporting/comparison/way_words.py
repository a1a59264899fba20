"""What a comparison calls each way of going wrong."""

from typing import NamedTuple

from layout_report.metrics.comparison.harm_table import NAMING
from layout_report.metrics.diagnosis.harms import Way


class WayWords(NamedTuple):
    label: str
    state: str  # "3 regions are …", or for what is counted in boxes, "3 boxes …"
    by_class: str = ""  # the same where the boxes have one class, which fills its {}


WAY_WORDS: dict[int, WayWords] = {
    Way.MISSED: WayWords("Missed", "missed"),
    Way.CALLED: WayWords("Wrong class", "under a box of another kind", "wrongly under a box called {}"),
    Way.MERGED: WayWords("Merge", "in a box that takes in a neighbour", "in a box called {} that takes in a neighbour"),
    Way.DOUBLED: WayWords("Duplicate", "boxed twice", "also labelled {}"),
    Way.BROKEN: WayWords("Split", "harmfully cut into several boxes"),
    Way.CLIPPED: WayWords("Clipped", "partly cut off"),
    Way.TRIMMED: WayWords("Clipped", "given a box that is smaller than the label"),
    Way.PATCHY: WayWords("Split with gaps", "cut into several boxes that leave gaps"),
    Way.MISNAMED: WayWords("Wrong class", "given the wrong class", "called {}"),
    Way.LOOSE: WayWords("Loose fit", "given a box that fits too loosely to match"),
    Way.FRAGMENT: WayWords("Extra box", "given an extra box on a part"),
    Way.SPECKLED: WayWords("Extra box", "dotted with small boxes of another kind", "dotted with small {} boxes"),
    Way.STRAY: WayWords("Spurious", "lie where the truth has no region"),
    Way.JUMP: WayWords("Reading order", "read out of turn"),
    Way.REGROUPED: WayWords("Harmless regrouping", "merged or split down a column"),
    Way.OUTLYING: WayWords("Outside the labels", "lie above or below all that is labelled"),
    NAMING: WayWords("Naming only", "bear a class that the truth lacks or names otherwise"),
}
NO_FAULT: dict[int | None, str] = {
    Way.REGROUPED: "That moves the scores, but does the content no harm.",
    Way.OUTLYING: "That moves the scores, but harms no region: such boxes are often on running heads or a scan's rim.",
    NAMING: "That moves the scores, but is no fault: --class-map can join or drop such classes.",
}
