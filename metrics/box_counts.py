"""Box precision, recall and F1."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, ratio


@dataclass(frozen=True)
class BoxCounts:
    """Boxes at the score threshold, for each of some groups. Ignored boxes are in no count."""

    hits: Floats
    false: Floats
    truth: Floats

    def of_pages(self, pages: Bools | slice) -> "BoxCounts":
        """Per-page counts, pooled."""
        return BoxCounts(*(np.asarray(count[pages].sum()) for count in (self.hits, self.false, self.truth)))

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.hits + self.false)

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.truth)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.hits, self.hits + self.false + self.truth)
