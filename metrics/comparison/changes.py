"""The figures that decide, each with its change and whether that counts."""

import math
from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.comparison.rule import Drops
from layout_report.metrics.comparison.scopes import EVERY, Scopes
from layout_report.metrics.comparison.scorecard import CONTENT, COTE, DECIDING, MAP, TESTED, Scorecard
from layout_report.metrics.comparison.thresholds import ALPHA

COTE_PARTS = ("coverage", "overlap", "trespass", "excess")
EXPLAINING = ("intact", "order", "pixel_f1", *COTE_PARTS)  # any of `statistics.FIGURES`: they are shown, and not tested
GROUP_METRICS = (*TESTED, *EXPLAINING)
CLASS_METRICS = ("ap", "f1", "intact", "pixel_f1", "cote", *COTE_PARTS[:-1])  # Excess lies on no class
_ANY_CLASS = ("map_any_class", "f1_any_class", "cote", *CONTENT)


@dataclass(frozen=True)
class Changes:
    """A row per figure of the benchmark, each class and each slice, and per figure of a smaller scope that counts."""

    scopes: Scopes
    scope: Ints
    figure: Ints  # into DECIDING
    metric: list[str]
    baseline: Floats
    candidate: Floats
    low: Floats  # the change, less and plus its margin of error
    high: Floats
    least_fall: Floats  # that would count; NaN where the figure has not that far to go
    least_rise: Floats
    p_value: Floats  # corrected, so that it is compared with ALPHA. NaN, like `low` and `high`, where untested
    evidence: Floats
    counts: Bools

    @property
    def change(self) -> Floats:
        return self.candidate - self.baseline

    @property
    def label(self) -> Ints:
        return self.scopes.label[self.scope]

    @property
    def kind(self) -> Ints:
        return self.scopes.kind[self.scope]


def list_changes(before: Scorecard, after: Scorecard, falls: Drops, rises: Drops) -> Changes:
    scopes, counts = after.scopes, falls.counts | rises.counts
    is_wide = (scopes.document == EVERY) & ((scopes.label == EVERY) | (scopes.slice == EVERY))
    is_listed = counts | (is_wide & ~np.isnan(falls.drop))
    scope, figure = np.nonzero(is_listed.T)
    at, names = (figure, scope), _ANY_CLASS if after.ignores_class else DECIDING
    is_ap = (figure == MAP) & (scopes.label[scope] != EVERY)
    baseline, change = before.figures[at], rises.drop[at]
    # Overlap can take COTe below 0, though hardly by more than it is worth itself.
    floor = np.where(figure == COTE, np.minimum(baseline, after.figures[at]).clip(max=0) - 1, 0) - baseline
    evidence, z = np.maximum(falls.evidence[at], rises.evidence[at]), falls.z[scope]
    p_value = np.minimum(ALPHA * _two_sided_p(evidence * z) / _two_sided_p(z), 1)

    def least(drops: Drops, room: Floats) -> Floats:
        """Rounded up to the places that are shown, so that a change of that size does count."""
        rounded = np.ceil(drops.least[at] * 1000 - 1e-6) / 1000
        rounded = np.minimum(rounded, np.where(drops.counts[at], drops.drop[at], room))
        return np.where(drops.least[at] <= room + 1e-9, rounded, np.nan)

    return Changes(
        scopes,
        scope,
        figure,
        ["ap" if of_class else names[each] for each, of_class in zip(figure.tolist(), is_ap.tolist(), strict=True)],
        baseline,
        after.figures[at],
        low=np.maximum(change - rises.margin[at], floor),
        high=np.minimum(change + falls.margin[at], 1 - baseline),
        least_fall=least(falls, -floor),
        least_rise=least(rises, 1 - baseline),
        p_value=np.where(figure < len(TESTED), p_value, np.nan),
        evidence=evidence,
        counts=counts[at],
    )


def _two_sided_p(z: Floats) -> Floats:
    return np.array([math.erfc(each / math.sqrt(2)) for each in z.tolist()])
