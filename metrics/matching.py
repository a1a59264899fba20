"""Greedy matching of predictions to truth, under every IoU threshold and size band at once.

A condition (a threshold in a size band) is one bit of a 64-bit mask, so one pass over the candidate pairs serves all
41. Most predictions have one candidate and no rival for it, and match together in the first waves. Rivals go in order
of score, one per page in each wave.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    concat_columns,
    first_rows,
    is_run_start,
    narrowed,
    place_in_run,
    stable_order,
    unpack_bits,
)

COCO_IOUS = np.linspace(0.5, 0.95, 10)
SIZE_BANDS = {"all": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
AT_IOU = len(SIZE_BANDS) * len(COCO_IOUS)  # the condition of the user's own threshold, for all sizes
EVERY_CONDITION = (2 << AT_IOU) - 1
_PLAIN_PAIRS_A_WAVE = 12_000  # so that its arrays stay in the processor's cache


def band_conditions(band: str) -> range:
    first = list(SIZE_BANDS).index(band) * len(COCO_IOUS)
    return range(first, first + len(COCO_IOUS))


def as_mask(conditions: range) -> int:
    return (1 << conditions.stop) - (1 << conditions.start)


def conditions_met(pair_iou: Floats, iou: float) -> Ints:
    """For each pair, the conditions whose threshold it reaches."""
    one_per_band = sum(1 << band_conditions(band).start for band in SIZE_BANDS)
    by_thresholds_passed = ((1 << np.arange(len(COCO_IOUS) + 1)) - 1) * one_per_band
    passed = np.zeros(len(pair_iou), np.uint8)
    for threshold in COCO_IOUS:
        passed += pair_iou >= threshold
    reaches_iou = (pair_iou >= reachable(iou)).astype(np.int64)
    met: Ints = by_thresholds_passed[passed] | (reaches_iou << AT_IOU)
    return met


def reachable(iou: float) -> float:
    """Rounding can leave the IoU of identical boxes just under 1."""
    return min(iou, 1 - 1e-10)


def outside_band(area: Floats) -> Ints:
    """For each box, the conditions whose size band it is not in. Bands include both ends."""
    combination = np.zeros(len(area), np.uint8)
    for bit, (smallest, largest) in enumerate(SIZE_BANDS.values()):
        combination += ((area < smallest) | (area > largest)) * np.uint8(1 << bit)
    masks = [as_mask(band_conditions(band)) for band in SIZE_BANDS]
    outside: Ints = (unpack_bits(np.arange(1 << len(masks)), len(masks)) @ masks).take(combination)
    return outside


@dataclass(frozen=True)
class Candidates:
    """A row per pair that could match, ordered by the prediction's rank and then by its preference."""

    prediction: Ints
    truth: Ints
    iou: Floats

    def take(self, rows: Ints) -> "Candidates":
        return Candidates(self.prediction[rows], self.truth[rows], self.iou[rows])


@dataclass(frozen=True)
class Matches:
    """A row per prediction. A match never depends on weaker predictions, so it holds at any score threshold."""

    hit: Ints  # the conditions under which it is a true positive
    ignored: Ints  # those under which it is neither true nor false
    truth: Ints  # the box that it took or fell on at AT_IOU, or -1

    @classmethod
    def concat(cls, parts: Sequence["Matches"], truth_boxes: Sequence[int]) -> Self:
        """`truth_boxes` has the number of them in each part."""
        tables = [
            (part.hit, part.ignored, np.where(part.truth >= 0, part.truth + first, -1))
            for part, first in zip(parts, first_rows(truth_boxes), strict=True)
        ]
        return cls(*concat_columns(tables))

    def is_hit(self) -> Bools:
        return self.hit >= 1 << AT_IOU

    def is_false(self) -> Bools:
        return ~self.is_hit() & (self.ignored < 1 << AT_IOU)


def match(
    candidates: Candidates, iou: float, group: Ints, outside: Ints, truth_ignored: Ints, reusable: Bools
) -> Matches:
    """Give each prediction, best first, its preferred free truth box; one that counts comes before an ignored one.

    Only predictions of one `group` can compete. `outside` has the conditions under which an unmatched
    prediction is ignored, and `truth_ignored` the same for each truth box. A `reusable` box never fills up.
    """
    hit, absorbed = np.zeros(len(group), np.int64), np.zeros(len(group), np.int64)
    matched_truth = narrowed(np.full(len(group), -1))
    truth_free = np.full(len(truth_ignored), EVERY_CONDITION)
    conditions = conditions_met(candidates.iou, iou)
    for wave, place in _waves(candidates, group, reusable):
        prediction, truth = candidates.prediction[wave], candidates.truth[wave]
        possible, ignored = conditions[wave] & truth_free[truth], truth_ignored[truth]
        counting = _first_come(possible & ~ignored, place)
        # A prediction wins each condition once, so adding the bits is the same as or-ing them, and faster.
        np.add.at(hit, prediction, counting)
        absorbing = _first_come(possible & ignored & ~hit[prediction], place)
        np.add.at(absorbed, prediction, absorbing)
        won = counting | absorbing
        truth_free[truth] &= ~(won * ~reusable[truth])
        winners = np.flatnonzero(won >= 1 << AT_IOU)
        matched_truth[prediction[winners]] = truth[winners]
    absorbed |= outside & ~hit
    return Matches(hit, absorbed, matched_truth)


def _waves(candidates: Candidates, group: Ints, reusable: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Rows among which no two predictions want the same truth box, and each row's place among its prediction's."""
    prediction, truth = candidates.prediction, candidates.truth
    is_contested = (np.bincount(truth, minlength=len(reusable)) > 1) & ~reusable
    is_first = is_run_start(prediction)
    is_plain = is_first & np.roll(is_first, -1) & ~is_contested[truth]
    plain, rest = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    for start in range(0, len(plain), _PLAIN_PAIRS_A_WAVE):
        rows = plain[start : start + _PLAIN_PAIRS_A_WAVE]
        yield rows, np.zeros_like(rows)
    turn = _turns(prediction[rest], is_contested[truth[rest]], group)
    rest = rest[stable_order(turn)]
    place = place_in_run(prediction[rest])
    for start, stop in pairwise([0, *np.cumsum(np.bincount(turn)).tolist()]):
        yield rest[start:stop], place[start:stop]


def _turns(prediction: Ints, is_contested: Bools, group: Ints) -> Ints:
    """Per pair: how many rivals of its group go before its prediction. One without a contested pair waits for none."""
    is_first = is_run_start(prediction)
    own, own_group = np.cumsum(is_first) - 1, group[prediction[is_first]]
    rivals = np.flatnonzero(np.bincount(own, is_contested))
    rivals = rivals[stable_order(own_group[rivals])]
    turn = np.zeros(len(own_group), np.int64)
    turn[rivals] = place_in_run(own_group[rivals])
    return turn.take(own)


def _first_come(conditions: Ints, place: Ints) -> Ints:
    """Leave each condition to the first pair of its prediction that has it. `place` counts a prediction's pairs."""
    deepest = place.max(initial=0)
    if not deepest:
        return conditions
    earlier = np.roll(conditions, 1) * (place > 0)
    step = 1
    while step < deepest:
        earlier[step:] |= earlier[:-step] * (place[step:] > step)
        step *= 2
    return conditions & ~earlier
