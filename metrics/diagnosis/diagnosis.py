"""Everything that explains a model's scores. Each part is computed when first asked for, once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, number_distinct, ratio, sum_by, take_or
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause, Causes, find_causes
from layout_report.metrics.diagnosis.class_cote import ClassCote, ClassCoteAreas
from layout_report.metrics.diagnosis.costs import Costs, costs_of
from layout_report.metrics.diagnosis.faults import Faults, find_faults
from layout_report.metrics.diagnosis.fixes import Fixes, find_fixes
from layout_report.metrics.diagnosis.statistics import DiagnosisStatistics, ErrorCounts
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import GroupMatrices
from layout_report.metrics.resampling import Intervals


@dataclass(frozen=True)
class CauseTotals:
    """A row per cause, or per cause and class that occur. The two counts add up to those of the matching."""

    cause: Ints
    label: Ints  # the truth's class where there is one; -1 in a row for all classes
    faults: Ints
    false_positives: Ints
    false_negatives: Ints
    costs: Costs


@dataclass(frozen=True)
class _AllCosts:
    by_cause: Costs
    by_class: Costs


class Diagnosis:
    """Where the two sides' classes are mostly different, boxes are judged without regard to class."""

    def __init__(self, evaluation: Evaluation, ignores_class: bool | None = None) -> None:
        dataset, settings = evaluation.dataset, evaluation.settings
        self.evaluation = self.judged = evaluation
        self.ignores_class = not dataset.classes_mostly_agree if ignores_class is None else ignores_class
        if self.ignores_class:
            self.judged = Evaluation(dataset.as_one_class(), replace(settings, capped=False))

    def statistics(self) -> DiagnosisStatistics:
        """To be merged with those of other pages."""
        other = Diagnosis(self.evaluation, not self.ignores_class)
        by_class, any_class = (other, self) if self.ignores_class else (self, other)
        errors = (ErrorCounts(each.cause_counts, each.box_confusion) for each in (by_class, any_class))
        return DiagnosisStatistics(self.evaluation.statistics(), self._class_cote_areas, *errors)

    @cached_property
    def causes(self) -> Causes:
        return self.evaluation.dataset.for_keeping(find_causes(self.judged))

    @cached_property
    def faults(self) -> Faults:
        return self.evaluation.dataset.for_keeping(find_faults(self.evaluation, self.causes))

    @cached_property
    def cause_counts(self) -> Ints:
        """(3, causes, classes): faults, false positives and false negatives."""
        faults, classes = self.faults, len(self.evaluation.dataset.classes)
        key = faults.cause * classes + faults.label
        false = faults.of_prediction[self.causes.predictions.cause != NO_CAUSE]
        unfound = faults.of_truth[self.causes.truth.cause != NO_CAUSE]
        counts = [np.bincount(keys, minlength=len(Cause) * classes) for keys in (key, key[false], key[unfound])]
        return np.reshape(counts, (3, len(Cause), classes))

    @cached_property
    def by_cause(self) -> CauseTotals:
        faults, false, unfound = self.cause_counts.sum(axis=2)
        return CauseTotals(np.arange(len(Cause)), np.full(len(Cause), -1), faults, false, unfound, self._costs.by_cause)

    @cached_property
    def by_cause_and_class(self) -> CauseTotals:
        cause, label = np.nonzero(self.cause_counts[0])
        faults, false, unfound = self.cause_counts[:, cause, label]
        return CauseTotals(cause, label, faults, false, unfound, self._costs.by_class)

    @cached_property
    def fault_cost(self) -> Floats:
        """Each fault's rough part of its class's cost, for ranking: mAP shared evenly, and COTe by share of page."""
        group, first = self._cause_and_class
        costs, faults = self._costs.by_class, self.faults
        size = np.nan_to_num(ratio(faults.area, self.evaluation.cote_areas.units[faults.page]))
        of_map = (costs.map / np.bincount(group, minlength=len(first)))[group]
        of_cote = size * ratio(costs.cote, sum_by(group, size, len(first)))[group]
        cost: Floats = np.nan_to_num(of_map).clip(0) + np.nan_to_num(of_cote).clip(0)
        return cost

    @cached_property
    def box_confusion(self) -> GroupMatrices:
        """Per page: hits and wrong classes by class; any other false or unfound box goes to Background."""
        truth, predictions = self.evaluation.dataset.truth, self.evaluation.dataset.predictions
        regions = np.flatnonzero(self.evaluation.is_counted)
        is_paired = np.isin(self.causes.truth.cause[regions], [NO_CAUSE, Cause.WRONG_CLASS])
        called = take_or(predictions.label, np.where(is_paired, self.causes.truth.partner[regions], -1))
        is_false = ~np.isin(self.causes.predictions.cause, [NO_CAUSE, Cause.WRONG_CLASS])
        unpaired = np.flatnonzero(is_false | self.causes.is_unlabelled)
        return GroupMatrices.added_up(
            len(self.evaluation.dataset.classes) + 1,
            np.concatenate([truth.page[regions], predictions.page[unpaired]]),
            np.concatenate([truth.label[regions] + 1, 0 * unpaired]),
            np.concatenate([called, predictions.label[unpaired]]) + 1,
            np.ones(len(regions) + len(unpaired)),
        )

    @cached_property
    def class_cote(self) -> ClassCote:
        return self._class_cote_areas.shares()

    @cached_property
    def fixes(self) -> Fixes | None:
        return find_fixes(self.judged)

    @cached_property
    def intervals(self) -> Intervals:
        return self.evaluation.own_statistics.intervals()

    @cached_property
    def _class_cote_areas(self) -> ClassCoteAreas:
        return ClassCoteAreas.of(self.evaluation)

    @cached_property
    def _cause_and_class(self) -> tuple[Ints, Ints]:
        return number_distinct(self.faults.cause * len(self.evaluation.dataset.classes) + self.faults.label)

    @cached_property
    def _costs(self) -> _AllCosts:
        group, first = self._cause_and_class
        by_cause = [np.flatnonzero(self.faults.cause == cause) for cause in Cause]
        by_class = [np.flatnonzero(group == number) for number in range(len(first))]
        costs = costs_of(self.judged, self.faults, [*by_cause, *by_class])
        return _AllCosts(costs.take(slice(len(Cause))), costs.take(slice(len(Cause), None)))
