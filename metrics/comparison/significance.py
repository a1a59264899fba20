"""Intervals and corrected p-values for many paired changes at once.

Intervals come from the bootstrap. Significance comes from swapping the two models on random documents: if they are
equally good, that changes nothing, however few documents a slice has. Each change is studentised, and judged against
the largest one that its family shows under swapping (max-T), which corrects for the number of tests without counting
related tests twice. Ten documents can be swapped in only 1,024 ways, so for overwhelming evidence, which is needed
among many comparisons, a t-test takes over.
"""

import math
from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, count_by
from layout_report.metrics.comparison.agreement import agreement
from layout_report.metrics.comparison.terms import Terms
from layout_report.metrics.resampling import Resampling

SWAPS = 2000
FEWEST_FOR_INTERVAL = 3
_FEWEST_FOR_T_TEST = 10  # fewer lots could agree exactly by chance
_Z = 1.96
# Under random signs, a studentised sum's tail is never more than this many times the normal distribution's.
_TAIL_BOUND = 3.2
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimates:
    """A row per figure."""

    baseline: Floats
    candidate: Floats
    low: Floats
    high: Floats
    statistic: Floats  # 0 where there is no evidence either way
    tail: Floats  # an uncorrected p-value that needs no swaps


class Family:
    """Tests that are corrected together."""

    def __init__(self, resampling: Resampling, signs: Floats) -> None:
        self._draws, self._signs = resampling.draws, signs
        self._pages = count_by(resampling.lot, resampling.lots)[:, None]
        self._largest = np.zeros(len(signs))
        self._tests = 0

    def add(self, baseline: Terms, candidate: Terms) -> Estimates:
        change = candidate.value - baseline.value
        has_data = baseline.has_data | candidate.has_data
        # The influences add up to 0, so drawing every lot once moves nothing.
        moved = self._draws @ (candidate.influence - baseline.influence)
        low, high = change + np.percentile(moved, [2.5, 97.5], axis=0) * _widening(has_data.sum(axis=0))

        part = candidate.part - baseline.part
        spread = np.sqrt((part**2).sum(axis=0))
        tested = np.flatnonzero((spread > _ROUNDING) & ~np.isnan(change))
        part = part[:, tested] / spread[tested]
        self._largest = np.maximum(self._largest, np.abs(self._signs @ part).max(axis=1, initial=0))
        self._tests += len(tested)
        statistic = np.zeros(len(change))
        statistic[tested] = np.maximum(part.sum(axis=0) * np.sign(change[tested]), 0)
        tail = np.array([math.erfc(value / math.sqrt(2)) for value in statistic])
        agreed = agreement(part, self._pages * has_data[:, tested], _FEWEST_FOR_T_TEST)
        tail[tested] = np.minimum(tail[tested], np.where(statistic[tested] > 0, agreed, 1))
        return Estimates(baseline.value, candidate.value, low, high, statistic, tail)

    def p_values(self, statistic: Floats, tail: Floats) -> Floats:
        """Once every test is added. The tail takes over where the swaps are too few to tell."""
        as_large = len(self._largest) - np.searchsorted(np.sort(self._largest), statistic - 1e-9)
        p: Floats = np.minimum((as_large + 1) / (len(self._largest) + 1), _TAIL_BOUND * max(self._tests, 1) * tail)
        return p


def random_signs(lots: int, seed: int = 1) -> Floats:
    """(swaps, lots): -1 where the two models are swapped."""
    return np.random.default_rng(seed).integers(2, size=(SWAPS, lots), dtype=np.int8) * 2.0 - 1


def _widening(lots: Ints) -> Floats:
    """With few lots the bootstrap is too narrow, by the bias of their variance and by Student's t over the normal."""
    freedom = np.where(lots >= FEWEST_FOR_INTERVAL, lots - 1, np.nan)
    t_over_z = 1 + (_Z**2 + 1) / (4 * freedom) + (5 * _Z**4 + 16 * _Z**2 + 3) / (96 * freedom**2)
    widening: Floats = np.sqrt(1 + 1 / freedom) * t_over_z
    return widening
