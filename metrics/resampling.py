"""The bootstrap. Pages of one document are alike, so documents are what is resampled."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, ratio, sum_by
from layout_report.metrics.model import Pages

RESAMPLES = 1000
FEWEST_DOCUMENTS = 10
# Beyond this, documents are dealt at random into this many lots. That leaves the variance as it is and bounds the work.
_MOST_LOTS = 2000


@dataclass(frozen=True)
class Resampling:
    unit: Literal["documents", "pages"]
    lot: Ints  # per page: what it is drawn with
    draws: Floats  # (resamples, lots): how often each lot is drawn

    @classmethod
    def of(cls, pages: Pages, seed: int = 0) -> Self:
        random = np.random.default_rng(seed)
        by_document = len(pages.documents.names) >= FEWEST_DOCUMENTS
        lot = pages.documents.index if by_document else np.arange(len(pages))
        lots = int(lot.max()) + 1
        if lots > _MOST_LOTS:
            lot, lots = random.permutation(lots)[lot] % _MOST_LOTS, _MOST_LOTS
        drawn = random.integers(lots, size=(RESAMPLES, lots)) + lots * np.arange(RESAMPLES)[:, None]
        draws = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)
        return cls("documents" if by_document else "pages", lot, draws)

    @property
    def lots(self) -> int:
        return int(self.draws.shape[1])

    def sums(self, per_page: Floats) -> Floats:
        """The sum of a per-page count in each resample."""
        return self.draws @ sum_by(self.lot, per_page, self.lots)

    def means(self, per_page: Floats) -> Floats:
        """The mean, over the pages where it is defined, in each resample."""
        return ratio(self.sums(np.nan_to_num(per_page)), self.sums(1.0 - np.isnan(per_page)))


def interval(resampled: Floats) -> tuple[float, float]:
    """The middle 95% of the resamples in which a figure is defined."""
    defined = resampled[~np.isnan(resampled)]
    if not len(defined):
        return np.nan, np.nan
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)
