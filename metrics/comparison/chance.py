"""How far chance moves a sum over pages, measured from the pages and documents that gained.

Between equally good models, losses are as large as gains. So the gains give the variance that pages add, and the
better half of the documents gives what whole documents add to that. So a loss cannot excuse itself.
"""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, place_in_run, ratio, sum_by
from layout_report.metrics.comparison.thresholds import FEWEST_LESSER, LUCKY_SHARE, POOLED_REGIONS, REAL_GAIN, TAIL


@dataclass(frozen=True)
class Sums:
    """A row per set of pages, within one class or over all."""

    pool: Ints  # 0 for all classes, or the class + 1
    net: Floats  # gains less losses
    squared_gains: Floats  # of the pages that gained
    squared_losses: Floats
    exposure: Floats  # how much there is that chance could change


@dataclass(frozen=True)
class Chance:
    """A row per pool."""

    of_pages: Floats  # the variance per unit of exposure
    of_documents: Floats  # the further variance per squared unit of a document's exposure
    typical_gain: Floats  # of a document, per root of its exposure
    freedom: Floats  # the number of documents that those two rest on
    trust: Floats  # 0 where no document gained, or all did, so that their differences are no luck; at most 1

    def reach(self, scopes: Sums, squared_exposure: Floats, z: Floats, step: float) -> Floats:
        """The net loss that is as unlikely as `z` standard deviations.

        `squared_exposure` is summed over a scope's documents, and `step` is the least that chance moves at a time.
        """
        pool, trust = scopes.pool, self.trust[scopes.pool]
        by_pages = np.maximum(self.of_pages[pool] * scopes.exposure, 2 * scopes.squared_gains)
        by_documents = self.of_pages[pool] * scopes.exposure + self.of_documents[pool] * squared_exposure
        t_over_z = 1 + (z**2 + 1) / (2 * self.freedom[pool])  # squared, to first order
        of_one_document = self.typical_gain[pool] * np.sqrt(np.nan_to_num(ratio(squared_exposure, scopes.exposure)))

        def bound(variance: Floats, jump: Floats | float) -> Floats:
            """Bernstein's: the loss at which loss² / (variance + jump × loss) is z²."""
            variance = by_pages + trust * (variance - by_pages).clip(0)
            half = jump * z**2 / 2
            loss: Floats = half + np.sqrt(half**2 + z**2 * variance)
            return loss

        if_uncertain = bound(by_documents * t_over_z, step / 2)
        if_skewed = bound(by_documents, TAIL * trust * of_one_document)
        return np.maximum(if_uncertain, if_skewed)


def surprise(share: Floats, by_luck: Floats, tries: Floats) -> Floats:
    """How far a share of some tries lies above the usual one, in standard deviations, by the likelihood ratio."""
    is_above = share > by_luck
    share, by_luck, z = share[is_above], by_luck[is_above], np.zeros(len(share))
    kept = np.where(share < 1, (1 - share) / (1 - by_luck), 1)
    log_ratio = share * np.log(share / by_luck) + (1 - share) * np.log(kept)
    z[is_above] = np.sqrt(2 * tries[is_above] * log_ratio.clip(0))
    return z


def measure_chance(documents: Sums, pools: int, step: float) -> Chance:
    """`documents` has a row for each document in each pool."""
    rows = np.flatnonzero(documents.exposure > 0)
    pool, net, exposure = documents.pool[rows], documents.net[rows], documents.exposure[rows]

    def total(values: Floats | Bools) -> Floats:
        return sum_by(pool, values, pools)

    def per(top: Floats | Bools, bottom: Floats | Bools) -> Floats:
        return np.nan_to_num(ratio(total(top), total(bottom)))

    # Measured from the median document, a gain or a loss that all of them share is not taken for luck.
    lead = (net - _medians(pool, net / exposure, pools)[pool] * exposure).round(9)
    standard_lead = lead / np.sqrt(exposure)
    weight = (lead > 0) + (lead == 0) / 2
    is_lucky = ~_is_real_gain(pool, standard_lead, weight, lead > REAL_GAIN * step, pools)
    weight *= is_lucky

    # Luck goes both ways: gains that no losses match are real.
    gains, losses = documents.squared_gains[rows] * is_lucky, documents.squared_losses[rows]
    of_pages = 2 * np.minimum(per(gains, exposure * is_lucky), per(losses, exposure))
    of_documents = per(weight * (lead**2 - of_pages[pool] * exposure), weight * exposure**2).clip(0)
    freedom = np.nan_to_num(ratio(total(weight * exposure**2) ** 2, total(weight * exposure**4))).clip(1)
    gainers = per(net > 0, net != 0)
    trust = (np.minimum(gainers, 2 * (1 - gainers)) / LUCKY_SHARE).clip(max=1)
    typical_gain = per(weight * standard_lead**2, weight * standard_lead)

    # A rare class has too few gains to go by, and one that lost nearly everywhere shows only how unevenly it lost.
    # Both lean on the median class, which a real gain in some other class does not move.
    classes = 1 + np.flatnonzero(total(exposure)[1:])
    own = total(exposure) / (total(exposure) + POOLED_REGIONS)

    def leaning(measure: Floats, weight: Floats) -> Floats:
        usual = np.median(measure[classes]) if len(classes) else 0
        return np.append(measure[0], (weight * measure + (1 - weight) * usual)[1:])

    return Chance(
        of_pages=leaning(of_pages, own),
        of_documents=leaning(of_documents, own * trust),
        typical_gain=leaning(typical_gain, trust),
        freedom=np.maximum(freedom, freedom[0]),
        trust=np.maximum(trust, trust[0]),
    )


def _medians(pool: Ints, values: Floats, pools: int) -> Floats:
    ordered, count = np.append(values[np.lexsort((values, pool))], 0), np.bincount(pool, minlength=pools)
    first = np.cumsum(count) - count
    middle: Floats = (ordered[first + (count - 1) // 2] + ordered[first + count // 2]) / 2
    return middle


def _is_real_gain(pool: Ints, lead: Floats, weight: Floats, is_large: Bools, pools: int) -> Bools:
    """The leads beyond a wide gap in their pool. Left in, they would excuse as large a loss."""
    ahead = np.flatnonzero(lead > 0)
    ahead = ahead[np.lexsort((lead[ahead], pool[ahead]))]
    own_pool, place, squared = pool[ahead], place_in_run(pool[ahead]), lead[ahead] ** 2
    before = np.cumsum(squared) - squared
    lesser_squares = before - before[np.arange(len(ahead)) - place]
    half = sum_by(pool, weight, pools)
    lesser = place + (half - count_by(own_pool, pools))[own_pool]
    is_gap = (squared * lesser > REAL_GAIN**2 * lesser_squares) & is_large[ahead]
    is_gap &= lesser >= np.maximum(half[own_pool] / 2, FEWEST_LESSER)
    first_real = np.full(pools, np.inf)
    np.minimum.at(first_real, own_pool[is_gap], lead[ahead[is_gap]])
    return lead >= first_real[pool]
