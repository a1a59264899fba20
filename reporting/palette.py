"""The one set of colours that every output uses. Text on any of its fills has a contrast of at least 4.5:1."""

from collections.abc import Sequence
from dataclasses import dataclass

from layout_report.metrics.overlay import State

INK = "#1b2430"
MUTED = "#566070"
RULE = "#d9dee5"
WASH = "#f4f6f9"
PAPER = "#ffffff"
ACCENT = "#1f5fa8"
GOOD = "#17694a"
BAD = "#b3331d"
SERIES = ("#1f5fa8", "#d9730d", "#17805a", "#8a4fbf", "#b3331d", "#566070")

# Right and wrong are blue and orange, which colour-blind readers can tell apart. Every step takes INK as its text.
RIGHT_STEPS = ("#eef5fc", "#d6e8f8", "#b7d6f2", "#94c1ea", "#6fa9df")
WRONG_STEPS = ("#fff4e6", "#fee0bd", "#fdc58c", "#f9a45e", "#ef8043")
NEUTRAL_STEPS = ("#f4f6f9", "#e5e9ef", "#d0d7e0", "#b7c1ce", "#9caabb")  # for a share that is neither
# A step begins at each of these rates. They are fixed, so two reports can be compared by eye, and the wrong ones
# start low, so that a 2% confusion shows beside a 95% diagonal.
RIGHT_FROM = (0.0005, 0.5, 0.7, 0.85, 0.95)
WRONG_FROM = (0.0005, 0.01, 0.05, 0.15, 0.4)


@dataclass(frozen=True)
class StateStyle:
    key: str
    label: str
    meaning: str
    colour: str


STATES = {
    State.COVERAGE: StateStyle("coverage", "Coverage", "Content captured once, by its own box", "#2ea44f"),
    State.OVERLAP: StateStyle("overlap", "Overlap", "Content captured more than once", "#f5c400"),
    State.TRESPASS: StateStyle("trespass", "Trespass", "Content in a box that belongs to another unit", "#e5342b"),
    State.OVERLAP_TRESPASS: StateStyle("overlap_trespass", "Overlap and trespass", "Both at once", "#9340c9"),
    State.EXCESS: StateStyle("excess", "Excess", "Background under a prediction", "#2f81f7"),
    State.MISSED: StateStyle("missed", "Missed", "Content under no prediction", "#6e7681"),
}
STATE_OPACITY = 0.4
PREDICTED_OUTLINE = "#c2187a"  # dashed; the truth's outline is solid INK


def step_labels(starts: Sequence[float]) -> list[str]:
    """For the legend of a scale."""
    return [f"< {starts[1]:.0%}", *(f"≥ {start:.0%}" for start in starts[1:])]
