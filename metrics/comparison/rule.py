"""The rule that says which drops count. It looks one way: improvements are the drops with the runs swapped.

1. A drop in the benchmark of `max_drop` of F1, or twice that of any other deciding figure, counts.
2. A drop of `min_change` in mAP, F1 or COTe, in any scope, counts where losses outweigh gains beyond chance.

Between two models without scores, AP hangs on the order of the rows, so it counts only where F1 does, or the
fit fell beyond the chance of any training run. Where one has scores, a small drop in AP does not count if F1 rose.

For the second, read tallies.py (the paired differences), noise.py (their variance) and significance.py (the tests).
"""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, ratio, sum_by
from layout_report.metrics.comparison.noise import critical_z
from layout_report.metrics.comparison.scorecard import CONTENT, COTE, F1, INTACT, MAP, TESTED, Scorecard
from layout_report.metrics.comparison.significance import ROUNDING, TALLIES, ScopeTests
from layout_report.metrics.comparison.tallies import PARTS, tally
from layout_report.metrics.comparison.thresholds import ALPHA, ALPHA_SHARES, Thresholds

_MAX_DROPS = np.array([2.0, 1, 2, 2, 2, 2])  # of each DECIDING figure


@dataclass(frozen=True)
class Drops:
    """The matrices are (DECIDING, scopes)."""

    drop: Floats  # before less after
    margin: Floats  # of error: a drop is significant exactly where it is at least this. NaN for an untested figure
    evidence: Floats  # the clearest net loss over its critical value: from 1, it is significant
    z: Floats  # per scope: the standard deviations that an evidence of 1 stands for
    counts: Bools
    least: Floats  # the smallest drop that counts, whatever its cause


def find_drops(before: Scorecard, after: Scorecard, thresholds: Thresholds, comparisons: int = 1) -> Drops:
    """Both are of the same pages, truth and classes. `comparisons` share the chance of a false alarm."""
    drop, kind = before.figures - after.figures, after.scopes.kind
    tested, untested = drop[: len(TESTED)], ((0, len(CONTENT)), (0, 0))
    # Bonferroni: each kind of scope divides its share of alpha between the tallies of its scopes that changed.
    changed_scopes = sum_by(kind, np.nansum(np.abs(tested), axis=0) > ROUNDING, len(ALPHA_SHARES))
    alphas = ALPHA * np.array(ALPHA_SHARES) / (changed_scopes.clip(1) * TALLIES * comparisons)
    z = np.array([critical_z(alpha) for alpha in alphas])[kind]
    evidence, margin = _test(before, after, tested, z, thresholds.min_change)
    evidence, margin = np.pad(evidence, untested), np.pad(margin, untested, constant_values=np.nan)

    counts = (evidence >= 1) & (drop >= thresholds.min_change - ROUNDING)
    large = thresholds.max_drop * _MAX_DROPS
    least = margin.clip(thresholds.min_change)
    if not (before.has_scores or after.has_scores):
        large[MAP] = least[MAP] = np.nan
    counts[:, 0] |= drop[:, 0] >= np.maximum(large - ROUNDING, ROUNDING)
    least[:, 0] = np.where(np.isnan(drop[:, 0]), np.nan, np.fmin(least[:, 0], large))
    return Drops(drop, margin, evidence, z, counts, least)


def _test(before: Scorecard, after: Scorecard, drop: Floats, z: Floats, min_change: float) -> tuple[Floats, Floats]:
    """The evidence and the margin of each drop."""
    page, label, tallies = tally(before, after)
    # A model that was only patched, and regained no region, has no noise. False boxes that went are a gain too, but
    # not for a scope whose own AP and F1 both fell.
    # One that raises `intact` or COTe has gained, and its losses are tested like any other's.
    mends_content = ((after.figures - before.figures)[[INTACT, COTE], 0] >= min_change).any()
    only_lost = _has_same_boxes(before, after) and not ((tallies["found"].gain > 0).any() or mends_content)
    f1_rose, both_fell = drop[F1, 0] < -ROUNDING, (drop[[MAP, F1]] > ROUNDING).all(axis=0)
    is_noiseless = only_lost & (both_fell | ~f1_rose)
    tests = ScopeTests(after.scopes, page, label, z, is_noiseless)

    wholes = [tests.test(tallies[name]) for name in TESTED]
    loss, critical = np.array([each.loss for each in wholes]), np.array([each.critical for each in wholes])
    evidence = loss / critical
    of_parts = {}
    for name in PARTS:
        # False boxes come and go with boxes of any kind, so that all documents agree on them does not rule out noise.
        least_balance = wholes[F1].balance if name == "false" else 0
        part, figure = tests.test(tallies[name], least_balance, is_bounded=name == "found"), tallies[name].figure
        # Regions that were traded for fewer false boxes, or the reverse, are judged by the whole alone.
        is_not_offset = (drop[F1] if figure == F1 else loss[figure]) >= part.loss / 2
        of_parts[name] = part.loss / part.critical * is_not_offset
        evidence[figure] = np.fmax(evidence[figure], of_parts[name])
    evidence[F1] = np.fmax(evidence[F1], tests.share_lost_z(tallies["found"]) / z)
    if is_noiseless.all() and not (drop < -ROUNDING).any():
        evidence = np.fmax(evidence, 1)  # no figure rose anywhere, so what the tallies call gains gained nothing
    if not (before.has_scores or after.has_scores):
        fit = tests.test(tallies["fit"], is_always_noisy=True)
        by_fit = np.minimum(of_parts["fit"], fit.loss / fit.critical)
        evidence[MAP] = np.fmax(by_fit, np.minimum(evidence[MAP], evidence[F1] * (drop[F1] >= min_change - ROUNDING)))
    elif before.has_scores != after.has_scores:
        evidence[MAP] *= (drop[F1] > -min_change) & (drop[F1, 0] > -min_change)
    evidence = np.where(drop > ROUNDING, np.nan_to_num(evidence).clip(0), 0)

    # mAP weighs rare classes more than a count of regions does, and what that adds to the drop is not tested here.
    margin = critical + np.abs(drop - loss)
    return evidence, np.where(evidence >= 1, np.fmin(margin, ratio(drop, evidence)), np.maximum(margin, drop))


def _has_same_boxes(before: Scorecard, after: Scorecard) -> bool:
    """Do most regions that both find have the very same box? Where boxes jitter, a few are lost by chance."""
    moved = after.region_box - before.region_box
    return bool((moved == 0).sum() > (np.abs(moved) > 0).sum())
