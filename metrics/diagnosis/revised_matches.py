"""The matches that would be made without some of the predictions. Only those that change are kept."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.detection import Detection
from layout_report.metrics.diagnosis.subsets import key_of
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matching import Matches
from layout_report.metrics.shards import FirstRows, in_whole

_Changes = tuple[Ints, Matches]  # some predictions, and their new matches


class RevisedMatches:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._whole = evaluation, evaluation.detection_by_score
        self._changes: dict[bytes, _Changes | None] = {}

    def among(self, survives: Bools) -> Detection:
        whole, matches = self._whole, self._whole.matches
        if survives.all():
            return whole
        self.prepare([survives])
        if changes := self._changes[key_of(survives)]:
            rows, own = changes
            matches = Matches(matches.hit.copy(), matches.ignored.copy(), matches.truth.copy())
            matches.hit[rows], matches.ignored[rows], matches.truth[rows] = own.hit, own.ignored, own.truth
        return replace(whole, ranked=whole.ranked[survives[whole.ranked]], matches=matches)

    def prepare(self, subsets: list[Bools]) -> None:
        """Many at once take one pass over the shards."""
        new = {key: subset for subset in subsets if (key := key_of(subset)) not in self._changes}
        self._changes |= dict.fromkeys(new)
        if new := {key: subset for key, subset in new.items() if not self._goes_by_score(subset)}:
            self._changes |= self._evaluation.in_shards(
                lambda shard, first: {key: self._changed(shard, first, subset) for key, subset in new.items()}
            )

    def _goes_by_score(self, survives: Bools) -> bool:
        """A match never depends on weaker boxes, so thresholds alone leave the matches as they are."""
        dataset = self._evaluation.dataset
        boxes, weakest = dataset.predictions, np.full(len(dataset.classes), np.inf)
        np.minimum.at(weakest, boxes.label[survives], boxes.score[survives])
        return np.array_equal(survives, boxes.score >= weakest[boxes.label])

    def _changed(self, shard: Evaluation, first: FirstRows, survives: Bools) -> _Changes:
        own, was = slice(first.prediction, first.prediction + len(shard.is_kept)), self._whole.matches
        now = shard.pairs.among(survives[own]).detection().matches
        truth = in_whole(now.truth, first.region)
        differs = (now.hit != was.hit[own]) | (now.ignored != was.ignored[own]) | (truth != was.truth[own])
        rows = np.flatnonzero(differs & survives[own])
        return rows + first.prediction, Matches(now.hit[rows], now.ignored[rows], truth[rows])
