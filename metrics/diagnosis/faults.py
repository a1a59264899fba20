"""Groups wrong boxes into faults, each with the edit to the predictions that would mend it.

A fault is what a person would count as one mistake: a merge is one fault however many regions it swallows, and so is
a region in several parts.
"""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, best_in_group, narrowed, take_or
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause, Causes
from layout_report.metrics.evaluation import Evaluation


@dataclass(frozen=True)
class Faults:
    cause: Ints  # a row per fault, as are the next five
    page: Ints
    region: Ints  # the truth box that it concerns most, or -1
    label: Ints  # the truth's class; for a spurious box, the predicted one
    predicted_label: Ints  # -1 for a missed region
    area: Floats
    of_prediction: Ints  # per prediction: the fault whose mending removes it, or -1
    of_truth: Ints  # per truth box: the fault whose mending gives it a prediction, or -1
    replaced: Ints  # per truth box: the prediction whose rank the new one takes, or -1 for the lowest kept rank

    def __len__(self) -> int:
        return len(self.cause)


def find_faults(evaluation: Evaluation, causes: Causes) -> Faults:
    truth, predictions = evaluation.dataset.truth, evaluation.dataset.predictions
    # Every fault is anchored on one box: truth box t is t, and prediction p is len(truth) + p.
    truth_anchor, prediction_anchor, cause_at = _anchors(causes)
    anchors = np.flatnonzero(cause_at != NO_CAUSE)
    fault_at = np.full(len(cause_at), -1)
    fault_at[anchors] = np.arange(len(anchors))
    of_truth, of_prediction = take_or(fault_at, truth_anchor), take_or(fault_at, prediction_anchor)

    region = np.concatenate([np.arange(len(truth)), causes.predictions.partner])[anchors]
    merged = np.flatnonzero(causes.truth.cause == Cause.MERGE)
    largest_merged = merged[best_in_group(of_truth[merged], truth.area[merged])]
    region[of_truth[largest_merged]] = largest_merged
    prediction = np.concatenate([causes.truth.partner, np.arange(len(predictions))])[anchors]
    predicted_label = take_or(predictions.label, prediction)

    replaced = np.where(of_truth >= 0, causes.truth.partner, -1)
    parts = np.flatnonzero((prediction_anchor >= 0) & (prediction_anchor < len(truth)))
    strongest = parts[best_in_group(prediction_anchor[parts], predictions.score[parts])]
    replaced[prediction_anchor[strongest]] = strongest
    return Faults(
        cause=cause_at[anchors].astype(np.int64),
        page=np.concatenate([truth.page, predictions.page])[anchors],
        region=region,
        label=np.where(region >= 0, take_or(truth.label, region), predicted_label),
        predicted_label=predicted_label,
        area=np.concatenate([truth.area, predictions.area])[anchors],
        of_prediction=narrowed(of_prediction),
        of_truth=narrowed(of_truth),
        replaced=narrowed(replaced),
    )


def _anchors(causes: Causes) -> tuple[Ints, Ints, Ints]:
    """The anchor, or -1, of each truth box and of each prediction; and the cause at each anchor."""
    truth, predictions = causes.truth, causes.predictions
    truth_count = len(truth.cause)
    on_truth = np.where(truth.cause == Cause.MERGE, NO_CAUSE, truth.cause)
    on_truth[causes.is_split & (truth.cause == NO_CAUSE)] = Cause.SPLIT
    stands_alone = np.isin(predictions.cause, [Cause.DUPLICATE, Cause.MERGE, Cause.SPURIOUS])
    on_prediction = np.where(stands_alone, predictions.cause, NO_CAUSE)

    truth_anchor = np.where(on_truth != NO_CAUSE, np.arange(truth_count), -1)
    prediction_anchor = np.where(stands_alone, truth_count + np.arange(len(stands_alone)), -1)
    with_region = np.flatnonzero((predictions.cause != NO_CAUSE) & ~stands_alone)
    prediction_anchor[with_region] = predictions.partner[with_region]
    found_in_parts = np.flatnonzero(causes.is_split & (truth.cause == NO_CAUSE))
    prediction_anchor[truth.partner[found_in_parts]] = found_in_parts

    merged = np.flatnonzero(truth.cause == Cause.MERGE)
    merger = truth.partner[merged]
    truth_anchor[merged], on_prediction[merger] = truth_count + merger, Cause.MERGE
    # A merger that is a hit on one of its regions is replaced too, unless another fault already does that.
    not_false = np.unique(merger[prediction_anchor[merger] < 0])
    prediction_anchor[not_false] = truth_count + not_false
    hits = not_false[predictions.partner[not_false] >= 0]  # the others fell on an ignored region
    truth_anchor[predictions.partner[hits]] = truth_count + hits
    return truth_anchor, prediction_anchor, np.concatenate([on_truth, on_prediction])
