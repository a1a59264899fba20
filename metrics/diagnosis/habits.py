"""Sorts harms into habits: one way of going wrong, in the classes that are prone to it."""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, count_by, sum_by, take_or
from layout_report.metrics.diagnosis.concentration import Concentration, concentration
from layout_report.metrics.diagnosis.harms import HARMLESS, WITHOUT_REGION, Harms, Way, classes_of
from layout_report.metrics.diagnosis.prone_classes import confused_pairs, prone_classes
from layout_report.metrics.evaluation import Evaluation

_FAVOURITE = 0.2  # of the wrong names that are left
_FAR_MORE_PRONE = 5  # times; short of that, what one kind of box swallows is one habit
MOSTLY = 2 / 3
_NAMING_A_CLASS = (Way.CALLED, Way.DOUBLED, Way.MISNAMED)


@dataclass(frozen=True)
class Habit:
    way: Way
    harms: Harms
    page: Ints  # per harm
    label: int | None  # of its regions; for merges and stray boxes, of the boxes
    called: int | None  # the class of most of its boxes, where that is another

    @property
    def harm(self) -> float:
        return float(self.harms.weight.sum())


def find_habits(evaluation: Evaluation, harms: Harms) -> list[Habit]:
    """The most harmful first."""
    sorter = _Sorter(evaluation, harms)
    habits = [sorter.habit(way, rows) for way in Way for rows in sorter.groups(way) if len(rows)]
    return by_harm(habits)


def by_harm(habits: list[Habit]) -> list[Habit]:
    return sorted(habits, key=lambda habit: (-round(habit.harm, 6), habit.way))


def pooled(evaluation: Evaluation, habits: list[Habit], way: Way) -> Habit:
    harms = Harms.joined([replace(habit.harms, way=np.full(len(habit.harms), way)) for habit in habits])
    return _Sorter(evaluation, harms).habit(way, np.arange(len(harms)))


def chances_of(evaluation: Evaluation, habit: Habit) -> Floats:
    """Per page, the regions that it could have harmed. A stray box could be of any class, on any page."""
    truth, pages = evaluation.dataset.truth, len(evaluation.dataset.pages)
    if habit.way in WITHOUT_REGION:
        return sum_by(evaluation.dataset.predictions.page, evaluation.is_kept, pages)
    is_of_class = truth.label == _only(truth.label[habit.harms.region])
    return count_by(truth.page.compress(evaluation.is_counted & (is_of_class | ~is_of_class.any())), pages)


def place_of(evaluation: Evaluation, habit: Habit) -> Concentration | None:
    """It must hold most of the harm. The evidence is in boxes, since one box over twenty regions is one mishap."""
    pages, box = evaluation.dataset.pages, habit.harms.box
    mishaps = np.union1d(np.unique(box, return_index=True)[1], np.flatnonzero(box < 0))
    place = concentration(pages, count_by(habit.page[mishaps], len(pages)), chances_of(evaluation, habit))
    return place if place and 2 * np.isin(habit.page, place.pages).sum() >= len(box) else None


class _Sorter:
    def __init__(self, evaluation: Evaluation, harms: Harms) -> None:
        truth, predictions = evaluation.dataset.truth, evaluation.dataset.predictions
        self.harms, self.role = harms, evaluation.role
        self.label, self.called = classes_of(harms, evaluation.dataset)
        self.page = np.where(harms.region >= 0, take_or(truth.page, harms.region), take_or(predictions.page, harms.box))
        self.regions = sum_by(truth.label, evaluation.is_counted, len(self.role))
        self.kept = sum_by(predictions.label, evaluation.is_kept, len(self.role))

    def groups(self, way: Way) -> list[Ints]:
        rows = np.flatnonzero(self.harms.way == way)
        if way in (Way.JUMP, *HARMLESS) or not len(rows):
            return [rows]
        if way == Way.MERGED:
            favourites, rest = _favourites(rows, self.role[self.called])
            return [*favourites, rest]
        if way == Way.CALLED:
            favourites, rest = _favourites(rows, self.role[self.called])
            return [group for own in favourites for group in self._by_role_harmed(own)] + self._by_pair(rest)
        if way == Way.SPECKLED:
            return [rows[self.called[rows] == called] for called in np.unique(self.called[rows])]
        if way == Way.DOUBLED:
            return self._by_second_name(rows)
        if way == Way.MISNAMED:
            favourites, rest = _favourites(rows, self.called)
            return [group for own in favourites for group in self._by_class(own)] + self._by_pair(rest)
        return self._by_class_or_role(rows, self.kept if way == Way.STRAY else self.regions)

    def habit(self, way: Way, rows: Ints) -> Habit:
        usual, called = _usual(self.label[rows]), _usual(self.called[rows])
        label = usual if way in (*_NAMING_A_CLASS, Way.MERGED, Way.REGROUPED) else _only(self.label[rows])
        names_other = way in (*_NAMING_A_CLASS, Way.FRAGMENT, Way.SPECKLED) and called != usual
        return Habit(way, self.harms.take(rows), self.page[rows], label, called if names_other else None)

    def _by_class(self, rows: Ints) -> list[Ints]:
        return prone_classes(self.label, rows, self.regions)

    def _by_class_or_role(self, rows: Ints, chances: Floats) -> list[Ints]:
        """A prone class takes the rest of its role with it, unless it stands out from that too."""
        groups = prone_classes(self.label, rows, chances)
        role = self.role[self.label]
        for own in np.unique(role[rows]):
            kin = rows[role[rows] == own]
            is_split_off = any(len(group) < len(kin) and np.isin(group, kin).all() for group in groups)
            if is_split_off and len(prone_classes(self.label, kin, chances * (self.role == own))) == 1:
                groups = [kin, *(group[role[group] != own] for group in groups)]
                groups = [group for group in groups if len(group)]
        return groups

    def _by_second_name(self, rows: Ints) -> list[Ints]:
        """Boxing twice is one habit, but for a class that is prone to get one other name as well."""
        named = [own for own in self._by_class(rows) if self._has_second_name(own)]
        return [*named, np.setdiff1d(rows, np.concatenate([rows[:0], *named]), assume_unique=True)]

    def _has_second_name(self, rows: Ints) -> bool:
        label = _only(self.label[rows])
        return label is not None and _usual(self.called[rows]) not in (None, label)

    def _by_pair(self, rows: Ints) -> list[Ints]:
        pairs = list(confused_pairs(self.label, self.called, rows, len(self.role)))
        return pairs + self._by_class(np.setdiff1d(rows, np.concatenate([rows[:0], *pairs]), assume_unique=True))

    def _by_role_harmed(self, rows: Ints) -> list[Ints]:
        chances = sum_by(self.role, self.regions, self.role.max() + 1)
        return prone_classes(self.role[self.label], rows, chances, _FAR_MORE_PRONE)


def _favourites(rows: Ints, called: Ints) -> tuple[list[Ints], Ints]:
    """The rows of each class, or role, of box that takes a large share, and the rest."""
    groups = []
    while len(rows):
        is_commonest = called[rows] == np.bincount(called[rows]).argmax()
        if is_commonest.mean() < _FAVOURITE:
            break
        groups.append(rows[is_commonest])
        rows = rows[~is_commonest]
    return groups, rows


def _usual(labels: Ints) -> int | None:
    count = np.bincount(labels + 1)[1:]
    return int(count.argmax()) if count.max(initial=0) >= MOSTLY * len(labels) else None


def _only(labels: Ints) -> int | None:
    return int(labels[0]) if labels[0] >= 0 and (labels == labels[0]).all() else None
