"""The rule that says which drops count. It looks one way: improvements are the drops with the runs swapped.

1. A drop in the benchmark of `max_drop` of F1, or twice that of mAP or COTe, counts.
2. A drop of `min_change` in any scope counts where losses outweigh gains beyond chance.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, number_distinct, ratio, sum_by
from layout_report.metrics.comparison.chance import Sums, measure_chance, surprise
from layout_report.metrics.comparison.scopes import EVERY, Scopes
from layout_report.metrics.comparison.scorecard import F1, MAP, Scorecard
from layout_report.metrics.comparison.tallies import Tallies, Tally, tally
from layout_report.metrics.comparison.thresholds import (
    FALSE_ALARMS,
    HARDER,
    POOLED_REGIONS,
    SHARES,
    SPARE_REGIONS,
    Thresholds,
)
from layout_report.metrics.model import Pages

_MAX_DROPS = np.array([2, 1, 2])  # of each DECIDING figure
_TALLIES = 7
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Drops:
    """The matrices are (DECIDING, scopes)."""

    drop: Floats  # before less after
    margin: Floats  # how far chance reaches: a drop is beyond chance exactly where it is at least this
    evidence: Floats  # the clearest net loss, over what chance could lose: from 1, it is beyond chance
    z: Floats  # per scope: the standard deviations that an evidence of 1 stands for
    counts: Bools
    least: Floats  # the smallest drop that counts, whatever its cause


def find_drops(before: Scorecard, after: Scorecard, thresholds: Thresholds, tries: int = 1) -> Drops:
    """Both are of the same pages, truth and classes. `tries` comparisons share the chance of a false alarm."""
    tallies, scopes, drop = tally(before, after), after.scopes, before.figures - after.figures
    z = _needed(scopes.kind, np.nansum(np.abs(drop), axis=0) > _ROUNDING, tries)
    # False boxes that went are a gain, but not for a scope whose own AP and F1 both fell.
    has_lost = (drop[[MAP, F1]] > _ROUNDING).all(axis=0) | ~(drop[F1, 0] < -_ROUNDING)
    is_exact = has_lost & (_is_same_model(before, after) and not (tallies.found.gain > 0).any())
    tester = _Tester(scopes, tallies, z, is_exact)
    tests = [tester.test(each) for each in (tallies.map, tallies.f1, tallies.cote)]
    loss, reach = np.array([each.loss for each in tests]), np.array([each.reach for each in tests])
    evidence = loss / reach
    # False boxes come and go with boxes of any kind, so that all documents agree on them does not rule out luck.
    for part, least_trust in (
        (tallies.found, 0),
        (tallies.false, tests[F1].trust),
        (tallies.fit, 0),
        (tallies.ranking, 0),
    ):
        own = tester.test(part, least_trust)
        # Regions that were traded for fewer false boxes, or the reverse, are judged by the balance alone.
        balance = drop[F1] if part.figure == F1 else loss[part.figure]
        evidence[part.figure] = np.fmax(evidence[part.figure], own.loss / own.reach * (balance >= own.loss / 2))
    evidence[F1] = np.fmax(evidence[F1], tester.collapse())
    if is_exact.all() and not (drop < -_ROUNDING).any():
        evidence = np.fmax(evidence, 1)  # no figure rose anywhere, so what the tallies call gains gained nothing
    evidence = np.where(drop > _ROUNDING, np.nan_to_num(evidence).clip(0), 0)

    # mAP weighs rare classes more than a count of regions does, and what that adds to the drop is not tested here.
    margin = reach + np.abs(drop - loss)
    margin = np.where(evidence >= 1, np.fmin(margin, ratio(drop, evidence)), np.maximum(margin, drop))
    counts = (evidence >= 1) & (drop >= thresholds.min_change - _ROUNDING)
    large = thresholds.max_drop * _MAX_DROPS
    counts[:, 0] |= drop[:, 0] >= np.maximum(large - _ROUNDING, _ROUNDING)
    least = margin.clip(thresholds.min_change)
    least[:, 0] = np.minimum(least[:, 0], large)
    return Drops(drop, margin, evidence, z, counts, least)


def is_beyond_chance(pages: Pages, gain: Floats, exposure: Floats, tries: int = 1, inside: Bools | bool = True) -> bool:
    """The same test on any one count. Per page: its gain, negative for a loss, and the boxes that could change.

    All pages measure chance, and the loss is that of those `inside`.
    """
    document = pages.documents.index
    columns = (gain, gain.clip(0) ** 2, gain.clip(max=0) ** 2, np.maximum(exposure, gain != 0))
    everywhere, sums = (np.array([sum_by(document, each * some, 0) for each in columns]) for some in (True, inside))
    chance = measure_chance(Sums(np.zeros(sums.shape[1], np.int64), *everywhere), 1, 1)
    whole = Sums(np.zeros(1, np.int64), *sums.sum(axis=1, keepdims=True))
    z = _needed(whole.pool, np.ones(1, bool), tries)
    return bool(-whole.net[0] >= chance.reach(whole, (sums[-1:] ** 2).sum(axis=1), z, 1)[0])


def _needed(kind: Ints, has_changed: Bools, tries: int) -> Floats:
    """Each kind of scope divides its share of false alarms between the tallies of its scopes that changed."""
    tests = sum_by(kind, has_changed, len(SHARES)).clip(1) * _TALLIES * tries
    return np.array([-NormalDist().inv_cdf(level) for level in FALSE_ALARMS * np.array(SHARES) / tests])[kind]


def _is_same_model(before: Scorecard, after: Scorecard) -> bool:
    """Do most regions that both find have the very same box? Where boxes jitter, a few are lost by chance."""
    moved = after.regions.box - before.regions.box
    return bool((moved == 0).sum() > (np.abs(moved) > 0).sum())


@dataclass(frozen=True)
class _Test:
    """Per scope, as changes in the tally's figure."""

    loss: Floats
    reach: Floats  # of chance
    trust: float  # as in `Chance`, for all classes


class _Tester:
    """Adds cells up to documents and scopes, by way of blocks: a class's cells with the same document and slices.

    `is_exact` says, per scope, that the runs differ only where something was changed, so that where nothing was gained,
    not even the loss of one region is luck.
    """

    def __init__(self, scopes: Scopes, tallies: Tallies, z: Floats, is_exact: Bools) -> None:
        self.scopes, self.pools, self.z, self.is_exact = scopes, len(scopes.classes) + 1, z, is_exact
        self.found, self.is_finest = tallies.found, (tallies.label != EVERY) | (tallies.label == EVERY).all()
        alike = document = scopes.layout.documents.index
        for grouping in scopes.layout.attributes.values():
            alike = number_distinct(alike * (len(grouping.names) + 1) + grouping.index + 1)[0]
        self.block, first = number_distinct(alike[tallies.page] * self.pools + tallies.label + 1)
        page, label = tallies.page[first], tallies.label[first]
        self.document, first = number_distinct(document[page] * self.pools + label + 1)
        self.block_pool = label + 1
        self.document_pool = label[first] + 1

        # A block is in one scope of each partition, or in none.
        places = np.array([each.scope_of(page, label) for each in scopes.partitions])
        partition, self.member = np.nonzero(places >= 0)
        starts = np.array([each.scopes.start for each in scopes.partitions])
        self.scope = starts[partition] + places[partition, self.member]
        # A share is one document's part of one scope.
        self.share, first = number_distinct(document[page[self.member]] * len(scopes) + self.scope)
        self.share_scope = self.scope[first]

    def test(self, tally: Tally, least_trust: float = 0) -> _Test:
        columns = (
            tally.gain,
            tally.gain.clip(0) ** 2,
            tally.gain.clip(max=0) ** 2,
            tally.most,
            tally.size,
            *tally.shortfall,
        )
        net, gains, losses, most, size, *shortfalls = (sum_by(self.block, column, 0) for column in columns)
        exposure = self._exposure(most, shortfalls)
        documents = Sums(self.document_pool, *(sum_by(self.document, v, 0) for v in (net, gains, losses, exposure)))
        chance = measure_chance(documents, self.pools, tally.step)
        chance = replace(chance, trust=chance.trust.clip(least_trust))

        scopes = Sums(self.scopes.label + 1, *map(self._by_scope, (net, gains, losses, exposure)))
        of_shares = sum_by(self.share, exposure[self.member], 0)
        squared_exposure = sum_by(self.share_scope, of_shares**2, len(self.scopes))
        reach = chance.reach(scopes, squared_exposure, self.z, tally.step)
        if not (tally.gain > 0).any():
            reach[self.is_exact] = 0
        if tally is self.found:
            # Luck takes some of a scope's regions, but hardly all: its reach shrinks as it nears all that were found.
            reach /= np.hypot(1, reach / (self._by_scope(most - shortfalls[0]) + SPARE_REGIONS))
        size = self._by_scope(size)
        return _Test(ratio(-scopes.net, size), ratio(reach, size).clip(_ROUNDING), chance.trust[0])

    def collapse(self) -> Floats:
        """Per scope, as evidence: the share of its found regions that it lost, against the share lost elsewhere.

        A scope with few regions cannot lose many, but luck hardly takes nearly all of them, on page after page. It
        takes more where the scope is harder than usual, or has regained more.
        """
        gain, most, missed = self.found.gain, self.found.most, self.found.shortfall[0]
        columns = (-gain, gain.clip(0), most, missed, (most - missed) ** 2)
        lost, regained, regions, missed, squares = (self._by_scope(sum_by(self.block, each, 0)) for each in columns)
        found, all_lost = regions - missed, -gain[self.is_finest].clip(max=0).sum()
        # One more of each, since that none was lost elsewhere does not show that none can be.
        by_luck = (all_lost - lost + 1) / (found[0] - found + 1)
        usual = (missed[0] + 1) / (regions[0] + 1)
        harder = (missed / usual + POOLED_REGIONS) / (regions + POOLED_REGIONS)
        by_luck = np.fmax(by_luck * harder.clip(1), ratio(regained, found - lost))
        # A page's regions can go together, so each page is one try, and pages of unequal size are fewer.
        return surprise(ratio(lost, found), by_luck, ratio(found**2, squares)) / self.z

    def _exposure(self, most: Floats, shortfalls: list[Floats]) -> Floats:
        """A block's size, or more where both runs find it harder than usual: there is more for chance to change."""
        usual = np.minimum(*(sum_by(self.block_pool, each, 0) for each in shortfalls))
        as_if = np.minimum(*shortfalls) * ratio(sum_by(self.block_pool, most, 0), usual.clip(0))[self.block_pool]
        return np.fmax(most, as_if / HARDER)

    def _by_scope(self, of_blocks: Floats) -> Floats:
        return sum_by(self.scope, of_blocks[self.member], len(self.scopes))
