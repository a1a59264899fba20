"""What each page would score if other predictions were the kept ones."""

from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, PageRatio, sum_by
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.content.revised_fates import FateCodes, RevisedFates
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.diagnosis.cote_change import PenalisedShapes
from layout_report.metrics.diagnosis.subset_cote import cote_of_subsets
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.rectangles import Rectangles

_MOST_AT_ONCE = 30  # the bits that `cote_of_subsets` has


class Subsets:
    def __init__(self, evaluation: Evaluation, is_in_reach: Bools) -> None:
        """No subset has a prediction that is not in reach."""
        self.evaluation, self._is_in_reach = evaluation, is_in_reach
        self._cote: dict[bytes, PageRatio] = {}

    def cote(self, subsets: list[Bools]) -> list[PageRatio]:
        units, page = self.evaluation.units, self.evaluation.dataset.predictions.page
        new = {key_of(subset): subset for subset in subsets if key_of(subset) not in self._cote}
        for first in range(0, len(new), _MOST_AT_ONCE):
            keys = list(new)[first : first + _MOST_AT_ONCE]
            cote = cote_of_subsets(units, self._shapes, page, [new[key] for key in keys])
            self._cote.update(zip(keys, map(PageRatio.mean_of, cote), strict=True))
        return [self._cote[key_of(subset)] for subset in subsets]

    def fates(self, subsets: list[Bools]) -> list[FateCodes]:
        return self._fates.among(subsets)

    def share_of(self, is_wanted: Bools) -> PageRatio:
        """Of the regions that have a fate."""
        return PageRatio(sum_by(self.evaluation.dataset.truth.page, is_wanted, len(self._with_fate)), self._with_fate)

    @cached_property
    def _with_fate(self) -> Floats:
        dataset = self.evaluation.dataset
        return sum_by(dataset.truth.page, self.evaluation.fates.fate != NO_FATE, len(dataset.pages))

    @cached_property
    def _fates(self) -> RevisedFates:
        whole = self.evaluation
        scene = Scene.of(whole.dataset, whole.truth_shapes, self._in_reach, whole.is_counted, whole.role)
        return RevisedFates(scene, whole.is_kept, whole.fates.fate)

    @cached_property
    def _shapes(self) -> PenalisedShapes:
        return PenalisedShapes.of(self.evaluation.units, self._in_reach, len(self._is_in_reach))

    @cached_property
    def _in_reach(self) -> Rectangles:
        evaluation = self.evaluation
        shapes = evaluation.predicted_shapes.of_sources(self._is_in_reach | evaluation.is_kept)
        return shapes.clipped(evaluation.dataset.pages.size)


def key_of(subset: Bools) -> bytes:
    return np.packbits(subset).tobytes()


def value_on(figure: PageRatio, pages: Bools) -> float:
    """0 where it is undefined."""
    whole = float(figure.denominator[pages].sum())
    return float(figure.numerator[pages].sum()) / whole if whole else 0
