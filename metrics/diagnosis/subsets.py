"""What each page would score if other predictions were the kept ones."""

from collections.abc import Callable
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
from layout_report.metrics.shards import Columns, FirstRows

_MOST_AT_ONCE = 30  # the bits that `cote_of_subsets` has


class Subsets:
    """Ask for many at once: on a large data set, each call is a pass over its shards."""

    def __init__(self, evaluation: Evaluation, is_in_reach: Bools) -> None:
        """No subset has a prediction that is not in reach."""
        self.evaluation, self._is_in_reach = evaluation, is_in_reach | evaluation.is_kept
        self._whole = _Geometry(evaluation, self._is_in_reach, evaluation)
        self._cote: dict[bytes, Floats] = {}

    def cote(self, subsets: list[Bools]) -> list[Floats]:
        """Each page's, for each subset."""
        new = {key_of(subset): subset for subset in subsets if key_of(subset) not in self._cote}
        for first in range(0, len(new), _MOST_AT_ONCE):
            keys = list(new)[first : first + _MOST_AT_ONCE]
            self._cote.update(zip(keys, self._in_shards(_Geometry.cote, [new[key] for key in keys]), strict=True))
        return [self._cote[key_of(subset)] for subset in subsets]

    def fates(self, subsets: list[Bools]) -> tuple[FateCodes, ...]:
        return self._in_shards(_Geometry.fates, subsets) if subsets else ()

    def share_of(self, is_wanted: Bools) -> PageRatio:
        """Of the regions that have a fate."""
        return PageRatio(sum_by(self.evaluation.dataset.truth.page, is_wanted, len(self._with_fate)), self._with_fate)

    @cached_property
    def _with_fate(self) -> Floats:
        dataset = self.evaluation.dataset
        return sum_by(dataset.truth.page, self.evaluation.fates.fate != NO_FATE, len(dataset.pages))

    def _in_shards(self, work: Callable[["_Geometry", list[Bools]], Columns], subsets: list[Bools]) -> Columns:
        def of_shard(shard: Evaluation, first: FirstRows) -> Columns:
            if shard is self.evaluation:
                return work(self._whole, subsets)
            rows = slice(first.prediction, first.prediction + len(shard.is_kept))
            geometry = _Geometry(shard, self._is_in_reach[rows], self.evaluation, first.region)
            return work(geometry, [subset[rows] for subset in subsets])

        return self.evaluation.in_shards(of_shard)


class _Geometry:
    """Of a shard, whose regions start at `first_region` in the whole."""

    def __init__(self, shard: Evaluation, is_in_reach: Bools, whole: Evaluation, first_region: int = 0) -> None:
        self._shard, self._is_in_reach, self._whole, self._first_region = shard, is_in_reach, whole, first_region

    def cote(self, subsets: list[Bools]) -> tuple[Floats, ...]:
        return tuple(cote_of_subsets(self._shard.units, self._penalised, self._shard.dataset.predictions.page, subsets))

    def fates(self, subsets: list[Bools]) -> tuple[FateCodes, ...]:
        return tuple(self._fates.among(subsets))

    @cached_property
    def _fates(self) -> RevisedFates:
        shard = self._shard
        scene = Scene.of(shard.dataset, shard.truth_shapes, self._shapes, shard.is_counted, shard.role)
        return RevisedFates(scene, shard.is_kept, self._whole.fates.fate[self._first_region :][: len(scene.regions)])

    @cached_property
    def _penalised(self) -> PenalisedShapes:
        return PenalisedShapes.of(self._shard.units, self._shapes, len(self._is_in_reach))

    @cached_property
    def _shapes(self) -> Rectangles:
        return self._shard.predicted_shapes.of_sources(self._is_in_reach).clipped(self._shard.dataset.pages.size)


def key_of(subset: Bools) -> bytes:
    return np.packbits(subset).tobytes()


def value_on(figure: PageRatio, pages: Bools) -> float:
    """0 where it is undefined."""
    whole = float(figure.denominator[pages].sum())
    return float(figure.numerator[pages].sum()) / whole if whole else 0
