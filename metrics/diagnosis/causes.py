"""Gives every false prediction and every unfound truth box one cause.

The rules, in order. "Most of" is half the area or more; a region is a truth box that counts.

1. merge        A prediction covers most of two or more regions that do not lie inside one another,
                unless it is just the loose box of one of them and the smaller others have their own.
2. split        Two or more predictions lie side by side within one region.
3. wrong_class  A false prediction reaches the IoU threshold with an unfound region of another class.
4. loose_fit    The closest prediction to an unfound region is too large, too small or shifted.
5. duplicate    A further prediction on a region that already has one.
6. spurious     A prediction on no region.
7. missed       A region with none of the above.

A difference of naming is no fault. A box that fits a region under another name for its class has no cause, and neither
has one on something that the truth does not label at all.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    best_in_group,
    concat_columns,
    narrowed,
    ratio,
    stable_order,
    sum_by,
)
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matching import reachable
from layout_report.metrics.pairs import Overlaps
from layout_report.metrics.shards import FirstRows, in_whole

_MOST = 0.5
_NEAR_IOU = 0.1  # below this, a box that is not inside a region has nothing to do with it
NO_CAUSE = -1


class Cause(IntEnum):
    WRONG_CLASS = 0
    DUPLICATE = 1
    MERGE = 2
    SPLIT = 3
    LOOSE_FIT = 4
    SPURIOUS = 5
    MISSED = 6

    @property
    def key(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class BoxCauses:
    """A row per box of one side."""

    cause: Ints  # NO_CAUSE for a box that is right, ignored or below the score threshold
    partner: Ints  # the box of the other side that it matches or that explains its cause, or -1
    iou: Floats  # with that partner, or NaN


@dataclass(frozen=True)
class Causes:
    truth: BoxCauses
    predictions: BoxCauses
    is_split: Bools  # per truth box. A split region counts as found if one of its parts is large enough.
    host: Ints  # per prediction: the region that a spurious one lies mostly in, or -1
    is_unlabelled: Bools  # per prediction: does it match nothing only because the truth leaves such things out?


@dataclass(frozen=True)
class _NearPairs:
    """A row per kept prediction and region that have a fair share of either's area in common, in their order."""

    prediction: Ints
    truth: Ints
    iou: Floats
    is_inside: Bools  # most of the prediction is in the region
    covers: Bools  # most of the region is in the prediction


def find_causes(evaluation: Evaluation) -> Causes:
    return evaluation.in_shards(lambda shard, first: _Rules(shard).apply(first))


class _Rules:
    """`cause` and `region` have a row per prediction; `truth_cause` and `partner` have one per truth box."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.dataset = evaluation.dataset
        named = self.dataset.erased_from or self.dataset
        self.may_be_unlabelled = named.meanings.is_unlabelled(named.classes)[named.predictions.label]
        self.pairs, self.is_counted, self.settings = evaluation.pairs, evaluation.is_counted, evaluation.settings
        self.truth, self.predictions = evaluation.dataset.truth, evaluation.dataset.predictions
        self.regions, self.predicted = self.pairs.regions, self.pairs.predicted
        self.truth_area, self.predicted_area = self.regions.area, self.predicted.area
        self.near = self._near_pairs(evaluation.is_kept)

        matches = evaluation.detection.matches
        self.unexplained = matches.is_false() & evaluation.is_kept
        self.cause, self.region = np.full(len(self.predictions), NO_CAUSE), np.full(len(self.predictions), -1)
        self.truth_cause, self.partner = np.full(len(self.truth), NO_CAUSE), np.full(len(self.truth), -1)
        hits = np.flatnonzero(matches.is_hit() & evaluation.is_kept)
        self.region[hits], self.partner[matches.truth[hits]] = matches.truth[hits], hits

    def apply(self, first: FirstRows) -> Causes:
        self._other_names()
        merger = self._merges()
        self._wrong_classes()
        is_near = sum_by(self.near.prediction, self.near.iou >= _NEAR_IOU, len(self.predictions)) > 0
        was_unexplained = self.unexplained.copy()
        self.unexplained &= is_near | ~self.may_be_unlabelled
        is_split = self._splits_loose_fits_and_duplicates()
        self.cause[self.unexplained & ~self.may_be_unlabelled] = Cause.SPURIOUS
        unfound = np.flatnonzero(self.is_counted & (self.partner < 0))
        self.truth_cause[unfound] = np.where(merger[unfound] >= 0, Cause.MERGE, Cause.MISSED)
        self.partner[unfound] = merger[unfound]
        truth_iou = self._iou(self.partner, np.arange(len(self.truth)))
        predicted_iou = self._iou(np.arange(len(self.predictions)), self.region)
        return Causes(
            BoxCauses(narrowed(self.truth_cause, np.int8), in_whole(self.partner, first.prediction), truth_iou),
            BoxCauses(narrowed(self.cause, np.int8), in_whole(self.region, first.region), predicted_iou),
            is_split,
            in_whole(self._hosts(), first.region),
            was_unexplained & (self.cause == NO_CAUSE),
        )

    def _explain(self, predictions: Ints, regions: Ints, cause: Ints | int) -> None:
        self.cause[predictions], self.region[predictions], self.unexplained[predictions] = cause, regions, False

    def _agree(self, prediction: Ints, truth: Ints) -> Bools:
        label, called = self.truth.label[truth], self.predictions.label[prediction]
        agree: Bools = (label == called) | self.dataset.meanings.are_alike(self.dataset.classes, label, called)
        return agree

    def _other_names(self) -> None:
        if self.dataset.meanings.alike:
            self._match_across_classes(NO_CAUSE, agreeing=True)

    def _wrong_classes(self) -> None:
        self._match_across_classes(Cause.WRONG_CLASS, agreeing=False)

    def _match_across_classes(self, cause: int, *, agreeing: bool) -> None:
        pairs, is_unfound = self.pairs.candidates, self.is_counted & (self.partner < 0)
        pairs = pairs.take(np.flatnonzero(self.unexplained[pairs.prediction] & is_unfound[pairs.truth]))
        other_class = self.predictions.label[pairs.prediction] != self.truth.label[pairs.truth]
        is_wanted = other_class & (self._agree(pairs.prediction, pairs.truth) == agreeing)
        matches = self.pairs.match_any_class(pairs.take(np.flatnonzero(is_wanted)))
        matched = np.flatnonzero(matches.is_hit())
        regions = matches.truth[matched]
        self._explain(matched, regions, cause)
        self.truth_cause[regions], self.partner[regions] = cause, matched

    def _hosts(self) -> Ints:
        near, host = self.near, np.full(len(self.predictions), -1)
        rows = np.flatnonzero(near.is_inside & (self.cause[near.prediction] == Cause.SPURIOUS))
        rows = rows[best_in_group(near.prediction[rows], near.iou[rows])]
        host[near.prediction[rows]] = near.truth[rows]
        return host

    def _merges(self) -> Ints:
        """Returns the merging prediction, or -1, over each region. It can be a hit on the largest of them."""
        rows = np.flatnonzero(self.near.covers)
        prediction, truth, iou = self.near.prediction[rows], self.near.truth[rows], self.near.iou[rows]
        main = np.full(len(self.predictions), -1)
        closest = best_in_group(prediction, iou)
        main[prediction[closest]] = truth[closest]
        shared = self.regions.shared(truth, self.regions, main[prediction])
        is_beside = shared < _MOST * np.minimum(self.truth_area[truth], self.truth_area[main[prediction]])
        is_merger = np.zeros(len(self.predictions), bool)
        is_merger[prediction[is_beside]] = True
        is_merger &= ~self._only_overshoots(prediction, truth, iou, is_beside, main)
        false_mergers = np.flatnonzero(is_merger & self.unexplained)
        self._explain(false_mergers, main[false_mergers], Cause.MERGE)

        merged = np.flatnonzero(is_merger[prediction] & (is_beside | (truth == main[prediction])))
        merged = merged[best_in_group(truth[merged], iou[merged])]
        merger = np.full(len(self.truth), -1)
        merger[truth[merged]] = prediction[merged]
        return merger

    def _only_overshoots(self, prediction: Ints, truth: Ints, iou: Floats, is_beside: Bools, main: Ints) -> Bools:
        """Per prediction: is it one region's own box, which reaches over smaller neighbours that have theirs?"""
        closest = np.zeros(len(self.truth))
        np.maximum.at(closest, self.near.truth, self.near.iou)
        is_depended_on = (self.partner[truth] < 0) & (iou == closest[truth])
        is_own = (truth == main[prediction]) & self._agree(prediction, truth)
        count = len(self.predictions)
        own_area = sum_by(prediction, self.truth_area[truth] * (is_own & is_depended_on), count)
        leaves_none_without = sum_by(prediction, is_beside & is_depended_on, count) == 0
        overshoots: Bools = leaves_none_without & (
            sum_by(prediction, self.truth_area[truth] * is_beside, count) < own_area
        )
        return overshoots

    def _splits_loose_fits_and_duplicates(self) -> Bools:
        prediction, truth, iou, is_inside = self._intended_regions()
        was_unfound = self.partner < 0
        new_partner = np.flatnonzero(was_unfound[truth])
        new_partner = new_partner[best_in_group(truth[new_partner], iou[new_partner])]
        self.partner[truth[new_partner]] = prediction[new_partner]

        partner = self.partner[truth]
        on_partner = (
            self.predicted.shared(prediction, self.predicted, partner) >= _MOST * self.predicted_area[prediction]
        )
        is_split = np.zeros(len(self.truth), bool)
        is_split[truth[is_inside & ~on_partner]] = True
        is_part = is_split[truth] & ((is_inside & ~on_partner) | was_unfound[truth])
        cause = np.where(is_part, Cause.SPLIT, np.where(prediction == partner, Cause.LOOSE_FIT, Cause.DUPLICATE))
        self.truth_cause[truth[new_partner]] = cause[new_partner]
        misnamed_parts = np.flatnonzero(is_split & (self.truth_cause == Cause.WRONG_CLASS))
        self.truth_cause[misnamed_parts] = self.cause[self.partner[misnamed_parts]] = Cause.SPLIT

        # A small box of another class within a found region, such as a word in a figure, repeats nothing.
        is_stray = (iou < _NEAR_IOU) & ~self._agree(prediction, truth)
        explained = np.flatnonzero(~(is_stray & (cause == Cause.DUPLICATE)))
        self._explain(prediction[explained], truth[explained], cause[explained])
        return is_split

    def _intended_regions(self) -> tuple[Ints, Ints, Floats, Bools]:
        """The region that each unexplained prediction was probably meant for."""
        near = self.near
        rows = np.flatnonzero(self.unexplained[near.prediction] & (near.is_inside | (near.iou >= _NEAR_IOU)))
        prediction, truth, iou = near.prediction[rows], near.truth[rows], near.iou[rows]
        is_wanted = (self.partner[truth] < 0) & self._agree(prediction, truth)
        intended = best_in_group(prediction, iou + is_wanted + 2 * (iou >= reachable(self.settings.iou)))
        # A few specks in a region, such as the labels of a chart, are no attempt at it.
        attempted = (sum_by(truth[intended], iou[intended], len(self.truth)) >= _NEAR_IOU) | (self.partner >= 0)
        intended = intended[attempted[truth[intended]]]
        return prediction[intended], truth[intended], iou[intended], near.is_inside[rows[intended]]

    def _near_pairs(self, is_kept: Bools) -> _NearPairs:
        def notable(pairs: Overlaps) -> tuple[Ints, Ints, Floats, Bools, Bools]:
            predicted, actual = self.predicted_area[pairs.first], self.truth_area[pairs.second]
            iou = pairs.area / (predicted + actual - pairs.area)
            is_inside, covers = pairs.area >= _MOST * predicted, pairs.area >= _MOST * actual
            rows = np.flatnonzero(is_inside | covers | (iou >= _NEAR_IOU))
            return pairs.first[rows], pairs.second[rows], iou[rows], is_inside[rows], covers[rows]

        parts = self.predicted.among(is_kept).map_overlaps(self.regions.among(self.is_counted), notable)
        columns = concat_columns(parts)
        # Ties go to the earliest pair, which must not depend on the other pages that were searched with this one.
        order = stable_order(columns[0] * len(self.truth) + columns[1])
        return _NearPairs(*(column[order] for column in columns))

    def _iou(self, prediction: Ints, truth: Ints) -> Floats:
        iou = np.full(len(prediction), np.nan)
        both = np.flatnonzero((prediction >= 0) & (truth >= 0))
        prediction, truth = prediction[both], truth[both]
        shared = self.predicted.shared(prediction, self.regions, truth)
        iou[both] = np.minimum(ratio(shared, self.predicted_area[prediction] + self.truth_area[truth] - shared), 1)
        return iou
