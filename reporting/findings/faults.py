"""The words for each cause of a wrong box. Every finding, table and page view takes them from here."""

from functools import lru_cache
from typing import NamedTuple


class CauseWords(NamedTuple):
    """A cause is told either of regions, by their `state`, or of boxes, by a `verb` and its `target`."""

    label: str
    meaning: str
    state: str = ""  # "3 regions are …"; its {} is the predicted class
    verb: str = ""  # "3 boxes …"
    target: str = ""  # its {} is the truth's class


CAUSES = {
    "wrong_class": CauseWords(
        "Wrong class", "The box fits a region, but gives it another class.", state="given the wrong class"
    ),
    "duplicate": CauseWords(
        "Duplicate",
        "A further box on a region that already has one.",
        verb="repeat",
        target="{}regions that already have a box",
    ),
    "merge": CauseWords(
        "Merge", "One box covers several regions.", verb="merge", target="{}regions with their neighbours"
    ),
    "split": CauseWords("Split", "One region is divided among several boxes.", state="cut into several {}boxes"),
    "loose_fit": CauseWords(
        "Loose fit",
        "The box is too large, too small or shifted to match its region.",
        state="given a box that fits too loosely to match",
    ),
    "spurious": CauseWords(
        "Spurious",
        "A box where the truth has no such region.",
        verb="mark",
        target="nothing that the truth has as a region",
    ),
    "missed": CauseWords("Missed", "A region with no box.", state="missed"),
}
"""In the order of `Cause`."""


@lru_cache(4096)
def one_fault(cause: str, truth: str, predicted: str, regions: tuple[str, ...], boxes: int) -> str:
    """To follow its cause's label: "Table called Picture". `regions` has the class of each region that it concerns."""
    is_same_class = truth == predicted
    return {
        "wrong_class": f"{truth} called {predicted}",
        "duplicate": f"extra {predicted} box{'' if is_same_class else f' on {truth}'}",
        "merge": f"{_merged(truth, regions)} in one box",
        "split": f"{truth} in {boxes if boxes > 1 else 'several'} boxes",
        "loose_fit": truth if is_same_class else f"{truth}, called {predicted}",
        "spurious": f"{predicted} box",
        "missed": truth,
    }[cause]


def _merged(truth: str, regions: tuple[str, ...]) -> str:
    """Regions that other boxes find are no part of a merge, so one or none may be left."""
    if len(regions) < 2:
        return f"{truth} and more"
    if len(set(regions)) == 1:
        return f"{len(regions)} {truth} regions"
    return " and ".join(regions) if len(regions) == 2 else f"{len(regions)} regions"
