"""What one model loses against another, box by box: by its harms, in fit, and in rank."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    count_by,
    narrowed,
    number_distinct,
    ratio,
    sum_by,
    take_or,
)
from layout_report.metrics.comparison.harm_table import REGROUPING, WAYS, HarmTable
from layout_report.metrics.comparison.ranking import RankedBoxes
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.turnover import Turnover
from layout_report.metrics.diagnosis.harms import Way

RANK = -2  # the source of a loss in rank
REGIONS_PER_IOU = 2  # over COCO's ten thresholds, losing 0.5 of IoU loses the region


@dataclass(frozen=True)
class Losses:
    """A row per box that the worse model loses something by or, negative, gains."""

    source: Ints  # the box, or whatever else is behind the loss
    page: Ints
    label: Ints
    amount: Floats

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    def where(self, is_chosen: Bools) -> Self:
        rows = np.flatnonzero(is_chosen)
        return type(self)(self.source[rows], self.page[rows], self.label[rows], self.amount[rows])


class BoxLosses(NamedTuple):
    """In regions not found, in false boxes, and in a page's COTe."""

    unfound: Losses | None = None
    false: Losses | None = None
    cote: Losses | None = None


def harm_losses(turnover: Turnover[HarmTable], is_chosen: Bools) -> Losses:
    """1 for each chosen harm that only the worse model has, and -1 for each that only the better one has."""
    rows = np.flatnonzero(is_chosen & turnover.is_changed)
    return Losses(rows, turnover.page[rows], turnover.label[rows], np.where(turnover.is_new[rows], 1.0, -1.0))


def fit_losses(better: Run, worse: Run) -> Losses:
    """For each region that both find with a box of its own, in regions."""
    truth, loss = worse.dataset.truth, better.diagnosis.causes.truth.iou - worse.diagnosis.causes.truth.iou
    is_fitted = ~better.is_unfound & ~worse.is_unfound & ~np.isnan(loss)
    for harms in (better.harms, worse.harms):
        is_fitted[harms.region[np.isin(harms.cause, REGROUPING)]] = False
    regions = np.flatnonzero(is_fitted)
    return Losses(regions, truth.page[regions], truth.label[regions], REGIONS_PER_IOU * loss[regions].round(9))


def weak_losses(better: Run, worse: Run, new_harms: Ints) -> Losses:
    """For each region that neither finds, and that just one of them matches below the score threshold.

    Where a new wrong box took the place of that match, the loss is that harm's, and is left out.
    """
    truth, harms = worse.dataset.truth, worse.harms
    is_replaced = np.isin(harms.of_truth, new_harms[harms.cause[new_harms] != Way.MISSED])
    loss = (better.match >= 0) * 1.0 - (worse.match >= 0)
    regions = np.flatnonzero(better.is_unfound & worse.is_unfound & ~is_replaced & (loss != 0))
    return Losses(regions, truth.page[regions], truth.label[regions], loss[regions])


def missing_class_losses(turnover: Turnover[HarmTable], better: Run, worse: Run) -> Losses:
    """For each region that the better model matches, of a class that the worse one gives to no box at all.

    Where a region is newly missed or under a wrong name, that is the more telling cause. It is left out, and so is a
    class of mostly such regions.
    """
    truth, harms = worse.dataset.truth, worse.harms
    is_given = count_by(worse.dataset.predictions.label, len(worse.dataset.classes)) > 0
    telling = turnover.came[np.isin(harms.cause[turnover.came], (Way.MISSED, Way.CALLED, Way.MISNAMED))]
    is_lost = ~is_given[truth.label] & (better.match >= 0) & (not worse.diagnosis.ignores_class)
    had = sum_by(truth.label, is_lost, len(is_given))
    is_lost[harms.region[telling]] = False
    regions = np.flatnonzero(is_lost & (2 * sum_by(truth.label, is_lost, len(is_given)) > had)[truth.label])
    return Losses(regions, truth.page[regions], truth.label[regions], np.ones(len(regions)))


def rank_losses(better: Run, worse: Run, page_group: Ints | None = None) -> Losses:
    """For each page and class: how much higher its wrong boxes rank, beside others that are wrong in the same way.

    So more boxes of one kind are no loss here, but only higher ones. Ranks are within groups of pages, if given.
    """
    runs, classes = (better, worse), len(worse.dataset.classes)
    rankings = [
        run.ranking if page_group is None else RankedBoxes.of(run.diagnosis.judged.detection, page_group)
        for run in runs
    ]
    kinds, count = [_way_and_class(run) for run in runs], (len(WAYS) + 2) * classes
    heights, weights = np.zeros((2, count))
    for kind, ranking in zip(kinds, rankings, strict=True):
        heights += sum_by(kind, ranking.wrong * ranking.outranks, count)
        weights += sum_by(kind, ranking.wrong, count)
    usual = ratio(heights, weights)
    parts = []
    for run, ranking, kind, sign in zip(runs, rankings, kinds, (-1, 1), strict=True):
        boxes, rows = run.dataset.predictions, np.flatnonzero(ranking.wrong)
        amount = sign * ranking.wrong[rows] * (ranking.outranks[rows] - usual[kind[rows]])
        parts.append(_by_page_and_class(boxes.page[rows], boxes.label[rows], amount, classes))
    both = Losses.joined(*parts)
    net = _by_page_and_class(both.page, both.label, both.amount, classes)
    return replace(net, amount=net.amount.round(9))


def _way_and_class(run: Run) -> Ints:
    """Per prediction, a number for the two together. Being right, or below the threshold, is a way too."""
    harm = np.where(run.is_false, take_or(run.harms.cause, run.harms.of_prediction), -1)
    way = np.where(run.evaluation.is_kept, harm + 1, len(WAYS) + 1)
    return narrowed(way * len(run.dataset.classes) + run.dataset.predictions.label)


def _by_page_and_class(page: Ints, label: Ints, amount: Floats, classes: int) -> Losses:
    row, first = number_distinct(page.astype(np.int64) * classes + label)
    return Losses(np.full(len(first), RANK), page[first], label[first], sum_by(row, amount, 0))
