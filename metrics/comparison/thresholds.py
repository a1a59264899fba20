"""The two sizes of change that a user can choose."""

from dataclasses import dataclass

MIN_CHANGE = 0.01
MAX_DROP = 0.05


@dataclass(frozen=True)
class Thresholds:
    min_change: float = MIN_CHANGE  # no smaller change counts, unless it reaches `max_drop`
    max_drop: float = MAX_DROP  # of the benchmark's F1, and twice this of its mAP or COTe, counts without a test
