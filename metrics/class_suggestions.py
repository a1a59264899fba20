"""Suggests how two taxonomies correspond, from where their pixels coincide."""

import numpy as np

from layout_report.metrics.arrays import Floats, ratio, sum_by
from layout_report.metrics.content.roles import ANY
from layout_report.metrics.evaluation import Evaluation

_ON_NOTHING = 0.6  # a predicted class with this share on Background marks something that the truth does not label
_A_SLIVER = 0.1  # so does one whose boxes cover less than this of the regions that they lie on, as rules do of a figure


def suggest_classes(evaluation: Evaluation) -> dict[str, dict[str, str]]:
    """Old name to new name for each side, where "" drops a class.

    A class that only the model has takes the name of the truth class that it mostly lies on, among those of its role if
    that is known. A truth class that the model then still lacks joins the class that the model mostly gives it.
    """
    dataset = evaluation.dataset
    suggestions: dict[str, dict[str, str]] = {"truth": {}, "predictions": {}}
    if (dataset.truth_has == dataset.model_has).all():
        return suggestions
    matrix, names = evaluation.confusion().values, dataset.classes
    becomes = np.arange(len(names))
    role, is_unlabelled, covered = evaluation.role, dataset.meanings.is_unlabelled(names), _share_covered(evaluation)
    may_join = (role[:, None] == role) | (role[:, None] >= ANY) | (role >= ANY)
    for label in np.flatnonzero(~dataset.truth_has & matrix[:, 1:].any(axis=0)):
        on_background, on_class = matrix[0, label + 1], matrix[1:, label + 1] * may_join[label]
        is_on_nothing = on_background >= _ON_NOTHING * matrix[:, label + 1].sum() or not on_class.any()
        is_dropped = is_unlabelled[label] or is_on_nothing or (role[label] > ANY and covered[label] < _A_SLIVER)
        becomes[label] = -1 if is_dropped else on_class.argmax()
        suggestions["predictions"][names[label]] = names[becomes[label]] if becomes[label] >= 0 else ""
    can_predict = np.isin(np.arange(len(names)), becomes[dataset.model_has])
    for label in np.flatnonzero(dataset.truth_has & ~can_predict):
        given = np.bincount(becomes + 1, matrix[label + 1, 1:], len(names) + 1)[1:] * may_join[label]
        if given.max() > matrix[label + 1, 0]:
            suggestions["truth"][names[label]] = names[given.argmax()]
    return suggestions


def _share_covered(evaluation: Evaluation) -> Floats:
    """Per predicted class: how much of the units that its boxes lie on is under them."""
    covered, whole = np.sum([_covered_and_whole(shard) for shard, _ in evaluation.shards()], axis=0)
    return ratio(covered, whole)


def _covered_and_whole(evaluation: Evaluation) -> Floats:
    dataset, claims, pieces = evaluation.dataset, evaluation.claims, evaluation.units.pieces
    unit_area = np.bincount(dataset.truth.unit[pieces.source], pieces.area, int(claims.owner.max(initial=0)) + 1)
    has_owner = claims.owner >= 0
    label, unit = np.unique([dataset.predictions.label[has_owner], claims.owner[has_owner]], axis=1)
    classes = len(dataset.classes)
    return np.array(
        [sum_by(dataset.predictions.label, claims.on_units, classes), sum_by(label, unit_area[unit], classes)]
    )


def looks_reordered(paired: Floats) -> bool:
    """Are boxes rarely named rightly, and yet mostly with one name for each class, different from every other's?"""
    classes = np.flatnonzero(paired.max(axis=1, initial=0) >= 2)
    if len(classes) < 2:
        return False
    called = paired[classes].argmax(axis=1)
    consistent = sum(paired[classes, name].max() for name in np.unique(called))
    return bool(
        len(np.unique(called[called != classes])) >= 2 and consistent >= max(0.7 * paired.sum(), 2 * paired.trace())
    )
