"""One thing that is wrong."""

import math
from dataclasses import dataclass, field

import numpy as np

from layout_report.metrics.arrays import Ints

EXAMPLE_PAGES = 5


@dataclass(frozen=True)
class Finding:
    kind: str  # a cause, or "shared_documents"
    what: str  # the sentence that says what happens
    worth: str  # the sentence that says what it costs
    count: int
    cost: float  # what ranks it: the larger of the two gains below, or the mAP gain where mAP leads
    pages: Ints  # every page that shows it, the clearest first
    faults: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # rows of the diagnosis's faults
    map50_gain: float = math.nan
    cote_gain: float = math.nan
    f1_gain: float = math.nan
    class_name: str | None = None
    other_class: str | None = None
    slice: str | None = None  # "key=value"
    document: str | None = None

    @property
    def text(self) -> str:
        return f"{self.what} {self.worth}"

    @property
    def examples(self) -> Ints:
        return self.pages[:EXAMPLE_PAGES]
