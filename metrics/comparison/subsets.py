"""Finds the slices or documents in which a net loss is concentrated, if there are some."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, ratio, sum_by
from layout_report.metrics.comparison.losses import Losses
from layout_report.metrics.diagnosis.concentration import DOCUMENT, stands_out
from layout_report.metrics.model import Grouping, Pages

_LEAST_SHARE = 2 / 3  # of the net loss
_LEAST_RATIO = 3  # of the rate inside to the rate outside
_EVIDENCE = 2  # log-likelihood that each name must add, beyond what trying many gives by chance
_AS_GOOD = 0.9  # fewer names win if they explain this share of what the best ones do


@dataclass(frozen=True)
class Subset:
    key: str  # a slice's key, or DOCUMENT
    values: tuple[str, ...]  # the largest loss first
    pages: Ints


def groupings_of(pages: Pages) -> dict[str, Grouping]:
    return {**pages.attributes, DOCUMENT: pages.documents}


def subset_of(pages: Pages, key: str, groups: Ints) -> Subset | None:
    """None for a list of places that is much of the benchmark, since to name them would narrow nothing down."""
    grouping = groupings_of(pages)[key]
    inside = np.flatnonzero(np.isin(grouping.index, groups))
    most = 1 / _LEAST_RATIO if key == DOCUMENT and len(groups) > 2 else _LEAST_SHARE
    if len(groups) > 1 and len(inside) > most * len(pages):
        return None
    return Subset(key, tuple(grouping.names[each] for each in groups), inside)


def find_subset(pages: Pages, losses: Losses, exposure: Floats) -> Subset | None:
    """By penalised likelihood. `exposure` is per page: the boxes that could have lost."""
    groupings = groupings_of(pages)
    penalty = np.log(sum(len(grouping.names) for grouping in groupings.values())) + _EVIDENCE
    per_page = [sum_by(losses.page, amount, len(pages)) for amount in (losses.amount, losses.amount**2)] + [exposure]
    fits = []
    for key, grouping in groupings.items():
        net, variance, tried = (sum_by(grouping.index + 1, each, len(grouping.names) + 1) for each in per_page)
        evidence, groups = _best_groups(net, variance, np.maximum(tried, net), penalty)
        if len(groups):
            fits.append((evidence - penalty * len(groups), key, groups))
    if not fits:
        return None
    best = max(evidence for evidence, _, _ in fits)
    _, key, groups = min((fit for fit in fits if fit[0] >= _AS_GOOD * best), key=lambda fit: len(fit[2]))
    return subset_of(pages, key, groups)


def _best_groups(net: Floats, variance: Floats, exposure: Floats, penalty: float) -> tuple[float, Ints]:
    """Row 0 is for the pages that have no group."""
    z = np.nan_to_num(ratio(net, np.sqrt(variance)))
    # Faults come in clumps, and the groups that gained show how large those are.
    gains = z[z < 0]
    dispersion = max(np.mean(gains**2), 1) if len(gains) else 1
    largest_by_chance = np.sqrt(2 * np.log(len(net)) * dispersion) if len(gains) else 0
    clear = 1 + np.flatnonzero(z[1:] > largest_by_chance)
    clear = clear[np.argsort(-net[clear] / exposure[clear], kind="stable")]
    inside, tried = np.cumsum(net[clear]), np.cumsum(exposure[clear])
    total = max(net.sum(), inside.max(initial=0))
    evidence = stands_out(inside, tried, total, exposure.sum(), _LEAST_RATIO) * (inside >= _LEAST_SHARE * net.sum())
    worth = evidence / dispersion - penalty * np.arange(1, len(clear) + 1)
    if worth.max(initial=0) <= 0:
        return 0, clear[:0]
    chosen = clear[: worth.argmax() + 1]
    return float(evidence[worth.argmax()]), chosen[np.argsort(-net[chosen], kind="stable")] - 1
