"""Scores post-processed predictions without scoring everything again, and says whether a change is for the better."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints, PageRatio, ratio, sum_by
from layout_report.metrics.content.fates import CLIPPED, INTACT, LOST, MISTAKEN
from layout_report.metrics.content.revised_fates import FateCodes
from layout_report.metrics.diagnosis.calibration import could_be_right
from layout_report.metrics.diagnosis.revised_matches import RevisedMatches
from layout_report.metrics.diagnosis.subsets import Subsets, key_of
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.resampling import Resampling

NOTICEABLE = 0.005  # a smaller gain is noise, and so is a smaller fall
RUINED_SHARE, FEWEST_RUINED = 1 / 3, 3  # of a class's regions
WORTH_WITHOUT_CONTENT = 0.02  # of a score, for what leaves the content as it is to be worth a mention
_PRICE_OF_UNREAD = 5  # regions that must become intact for each that goes unread
_UNREAD, _CUT = 1, 3  # their rows in `is_harmed`
_DOUBT = 5  # the percentage of resamples in which a fix may fail to gain

Objection = Literal["loses_content", "lowers_a_score", "ruins_a_class", "no_gain", "costs_map", "does_not_hold"]


@dataclass(frozen=True)
class Trial:
    """One set of kept boxes."""

    counts: Floats  # (2, figures, pages): the numerators and denominators of `figures`
    is_harmed: Bools  # (4, regions): unfound, unread, not intact, unread or clipped

    def figures(self, weights: NDArray[Any]) -> Floats:
        """Intact, unread, COTe, F1, and F1 without the boxes that could not be right. `weights` has a row per page."""
        return ratio(*np.einsum("sfp,p...->sf...", self.counts, weights.astype(float, copy=False)))


@dataclass(frozen=True)
class Harm:
    """Counts of one class's regions, of which at least one is above 0."""

    label: int
    regions: int
    more_unfound: int  # net
    newly_unread: int  # lost or mistaken. Others that are rescued do not make up for these
    fewer_intact: int  # net
    newly_clipped: int  # such as those that were repeated, and are left with the smaller box


class Trials:
    def __init__(self, judged: Evaluation, named: Evaluation, is_in_reach: Bools) -> None:
        """Boxes are matched as in `judged`, and fates need the classes of `named`."""
        self.judged, self.named = judged, named
        self.subsets, self._could_be_right = Subsets(named, is_in_reach), could_be_right(judged)
        self._known: dict[bytes, Trial] = {}
        self.matching = RevisedMatches(judged)

    def of(self, kept: list[Bools]) -> list[Trial]:
        keys = list(map(key_of, kept))
        new = {key: is_kept for key, is_kept in zip(keys, kept, strict=True) if key not in self._known}
        subsets = list(new.values())
        self.matching.prepare(subsets)
        for key, cote, fates in zip(new, self.subsets.cote(subsets), self.subsets.fates(subsets), strict=True):
            self._known[key] = self._trial(new[key], cote, fates)
        return [self._known[key] for key in keys]

    def _trial(self, is_kept: Bools, cote: Floats, fates: FateCodes) -> Trial:
        detection, is_unread = self.matching.among(is_kept), (fates == LOST) | (fates == MISTAKEN)
        boxes = detection.page_counts(is_kept)
        false = detection.matches.is_false() & is_kept & self._could_be_right
        fair = replace(boxes, false=sum_by(self.judged.dataset.predictions.page, false, len(boxes.false)))
        shares = map(self.subsets.share_of, (fates == INTACT, is_unread))
        figures = [*shares, PageRatio.mean_of(cote), boxes.ratios["f1"], fair.ratios["f1"]]
        counts = np.array([[each.numerator for each in figures], [each.denominator for each in figures]])
        is_unfound = self.judged.is_counted.copy()
        is_unfound[detection.matches.truth[detection.matches.is_hit() & is_kept]] = False
        return Trial(counts, np.array([is_unfound, is_unread, fates != INTACT, is_unread | (fates == CLIPPED)]))


@dataclass(frozen=True)
class Effect:
    """What a trial changes. Methods take the pages that count."""

    before: Trial
    after: Trial
    named: Evaluation

    def changes(self, weights: NDArray[Any]) -> Floats:
        return self.after.figures(weights) - self.before.figures(weights)

    def gain(self, weights: NDArray[Any]) -> Floats:
        """An unread region counts against it twice, since deleting doubtful boxes flatters COTe and F1."""
        intact, unread, cote, _, f1 = np.nan_to_num(self.changes(weights))
        gain: Floats = np.round(intact - unread + cote + f1, 9)
        return gain

    def is_beyond_chance(self, resampling: Resampling) -> bool:
        def by_cluster(trial: Trial) -> Trial:
            sums = [[sum_by(resampling.cluster, row, resampling.clusters) for row in rows] for rows in trial.counts]
            return replace(trial, counts=np.array(sums))

        clustered = replace(self, before=by_cluster(self.before), after=by_cluster(self.after))
        return bool(np.percentile(clustered.gain(resampling.draws.T), _DOUBT) > 0)

    def with_pages(self, pages: Ints, part: Trial) -> "Effect":
        """As if some pages, in rising order, had come out as in a trial of them alone."""
        after = Trial(self.after.counts.copy(), self.after.is_harmed.copy())
        after.counts[..., pages] = part.counts
        after.is_harmed[:, np.isin(self.named.dataset.truth.page, pages)] = part.is_harmed
        return replace(self, after=after)

    def objection(self, pages: Bools) -> Objection | None:
        intact, unread, cote, _, f1 = np.nan_to_num(self.changes(pages)).round(9)
        if min(intact, intact / _PRICE_OF_UNREAD - unread) <= -NOTICEABLE:
            return "loses_content"
        if min(cote, f1) <= -max(NOTICEABLE, intact / 10):
            return "lowers_a_score"
        regions, harmed = self._by_class(pages)
        is_ruined = harmed[:_CUT] >= np.maximum(RUINED_SHARE * regions, FEWEST_RUINED)
        return "ruins_a_class" if is_ruined.any() else None

    def harms(self, pages: Bools) -> list[Harm]:
        """The class with the largest share of its regions harmed comes first."""
        regions, harmed = self._by_class(pages)
        labels = np.flatnonzero(harmed.max(axis=0) > 0)
        labels = labels[np.argsort(-harmed.max(axis=0)[labels] / regions[labels], kind="stable")]
        return [Harm(label, int(regions[label]), *harmed[:, label].tolist()) for label in labels.tolist()]

    def _by_class(self, pages: Bools) -> tuple[Ints, Ints]:
        """Each class's regions, and (4, classes): how many more of them are harmed in each way."""
        truth, classes = self.named.dataset.truth, len(self.named.dataset.classes)
        counts = self.named.is_counted & pages[truth.page]
        differs = (self.after.is_harmed != self.before.is_harmed) & counts
        differs[_CUT] &= ~self.after.is_harmed[_UNREAD]
        way, region = np.divmod(np.flatnonzero(differs), differs.shape[1])
        change = np.where(self.after.is_harmed[way, region], 1, np.where(np.isin(way, (_UNREAD, _CUT)), 0, -1))
        harmed = sum_by(way * classes + truth.label[region], change, len(differs) * classes).reshape(-1, classes)
        return np.bincount(truth.label[counts], minlength=classes), harmed.astype(np.int64)
