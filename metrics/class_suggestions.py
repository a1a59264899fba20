"""Suggests how two taxonomies correspond, from where their pixels coincide."""

import numpy as np

from layout_report.metrics.arrays import Floats
from layout_report.metrics.evaluation import Evaluation

_ON_NOTHING = 0.6  # a predicted class with this share on Background marks something that the truth does not label


def suggest_classes(evaluation: Evaluation) -> dict[str, dict[str, str]]:
    """Old name to new name for each side, where "" drops a class.

    A class that only the model has takes the name of the truth class that it mostly lies on. A truth class that the
    model then still lacks joins the class that the model mostly gives it.
    """
    dataset = evaluation.dataset
    suggestions: dict[str, dict[str, str]] = {"truth": {}, "predictions": {}}
    if (dataset.truth_has == dataset.model_has).all():
        return suggestions
    matrix, names = evaluation.confusion().values, dataset.classes
    becomes = np.arange(len(names))
    for label in np.flatnonzero(~dataset.truth_has & matrix[:, 1:].any(axis=0)):
        column = matrix[:, label + 1]
        becomes[label] = -1 if column[0] >= _ON_NOTHING * column.sum() else column[1:].argmax()
        suggestions["predictions"][names[label]] = names[becomes[label]] if becomes[label] >= 0 else ""
    can_predict = np.isin(np.arange(len(names)), becomes[dataset.model_has])
    for label in np.flatnonzero(dataset.truth_has & ~can_predict):
        given = np.bincount(becomes + 1, matrix[label + 1, 1:], len(names) + 1)[1:]
        if given.max() > matrix[label + 1, 0]:
            suggestions["truth"][names[label]] = names[given.argmax()]
    return suggestions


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
