"""Pose classification over the matched boxes, as DEArt evaluates it."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, mean_of_defined, ratio
from layout_report.metrics.matrices import Confusion
from layout_report.metrics.model import Dataset


@dataclass(frozen=True)
class PoseScores:
    names: tuple[str, ...]  # the poses that occur in a matched pair
    confusion: Confusion  # boxes; there is no Background row
    unmatched: int  # posed truth boxes that no kept prediction matched
    unposed: int  # posed truth boxes whose match has no pose

    @property
    def support(self) -> Floats:
        support: Floats = self.confusion.values.sum(axis=1)
        return support

    @property
    def f1(self) -> Floats:
        return self.confusion.f1.diagonal()

    @property
    def macro_f1(self) -> float:
        return float(mean_of_defined(self.f1))

    @property
    def weighted_f1(self) -> float:
        return float(ratio(self.f1 @ self.support, self.support.sum()))


def pose_scores(dataset: Dataset, counted_truth: Ints, truth: Ints, prediction: Ints) -> PoseScores | None:
    """`truth` and `prediction` are the matched pairs. None unless both sides carry poses."""
    posed = int((dataset.truth.pose[counted_truth] >= 0).sum())
    if not posed or not (dataset.predictions.pose >= 0).any():
        return None
    actual, predicted = dataset.truth.pose[truth], dataset.predictions.pose[prediction]
    both = (actual >= 0) & (predicted >= 0)
    poses, index = np.unique(np.concatenate([actual[both], predicted[both]]), return_inverse=True)
    counts = np.zeros((len(poses), len(poses)))
    np.add.at(counts, tuple(index.reshape(2, both.sum())), 1)
    matched = int((actual >= 0).sum())
    names = tuple(dataset.poses[pose] for pose in poses)
    return PoseScores(names, Confusion(counts), posed - matched, matched - int(both.sum()))
