"""Tidy tables of boxes: a row for each region, for each prediction, or for each wrong box."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Floats, Ints, take_or
from layout_report.metrics.content.fates import FATES
from layout_report.metrics.content.roles import ROLES
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.model import Boxes, Dataset
from layout_report.reporting.findings.finding import Finding
from layout_report.reporting.tables import TableData

_CAUSE_KEYS = [cause.key for cause in Cause]
_OTHER_KEYS = ("other_class", "score", "iou", "cause", "role", "fate", "order", "ignored", "kept", "finding")


def region_table(diagnosis: Diagnosis, findings: Sequence[Finding[None]]) -> TableData:
    """`other_class`, `score` and `iou` are of the prediction that matches it, or that explains its cause."""
    evaluation, causes = diagnosis.evaluation, diagnosis.causes.truth
    dataset = evaluation.dataset
    roles = [
        ROLES[role] if role < len(ROLES) else name for name, role in zip(dataset.classes, evaluation.role, strict=True)
    ]
    return _placed(dataset, dataset.truth, np.arange(len(dataset.truth)), with_slices=True) | {
        "other_class": _named(dataset.classes, take_or(dataset.predictions.label, causes.partner)),
        "score": _scores(dataset, causes.partner),
        "iou": causes.iou,
        "cause": _named(_CAUSE_KEYS, causes.cause),
        "role": _named(roles, dataset.truth.label),
        "fate": _named(FATES, evaluation.fates.fate),
        "order": _order(dataset.truth),
        "ignored": ~evaluation.is_counted,
        "finding": _first_finding([finding.regions for finding in findings], len(dataset.truth)),
    }


def prediction_table(diagnosis: Diagnosis, findings: Sequence[Finding[None]]) -> TableData:
    """`other_class` and `iou` are of the region that it matches, or that explains its cause."""
    dataset, causes = diagnosis.evaluation.dataset, diagnosis.causes.predictions
    every = np.arange(len(dataset.predictions))
    return _placed(dataset, dataset.predictions, every, with_slices=True) | {
        "other_class": _named(dataset.classes, take_or(dataset.truth.label, causes.partner)),
        "score": _scores(dataset, every),
        "iou": causes.iou,
        "cause": _named(_CAUSE_KEYS, causes.cause),
        "order": _order(dataset.predictions),
        "kept": diagnosis.evaluation.is_kept,
        "finding": _first_finding([finding.boxes for finding in findings], len(every)),
    }


def error_table(diagnosis: Diagnosis, limit: int | None = None) -> TableData:
    """A row per wrong box, costliest first; the boxes of one fault are adjacent. `page_index` is into the pages."""
    dataset, causes, faults = diagnosis.evaluation.dataset, diagnosis.causes, diagnosis.faults
    false, unfound = (np.flatnonzero(side.cause != NO_CAUSE) for side in (causes.predictions, causes.truth))
    fault = np.concatenate([faults.of_prediction[false], faults.of_truth[unfound]])
    order = np.lexsort((fault, -diagnosis.fault_cost[fault]))[:limit]

    def column(of_false: Any, of_unfound: Any) -> NDArray[Any]:
        return np.concatenate([of_false, of_unfound])[order]

    is_false = order < len(false)
    shown = np.concatenate([false, unfound])[order]
    sides = _placed(dataset, dataset.predictions, shown[is_false]), _placed(dataset, dataset.truth, shown[~is_false])
    place_in_sides = np.argsort(np.argsort(~is_false, kind="stable"))
    placed = {key: np.concatenate([sides[0][key], sides[1][key]])[place_in_sides] for key in sides[0]}
    region = column(causes.predictions.partner[false], unfound)
    prediction = column(false, causes.truth.partner[unfound])
    return {
        "page_index": faults.page[fault[order]],
        "page": placed["page"],
        "side": np.where(is_false, "prediction", "truth").tolist(),
        "cause": _named(_CAUSE_KEYS, column(causes.predictions.cause[false], causes.truth.cause[unfound])),
        "class": _named(dataset.classes, take_or(dataset.truth.label, region)),
        "other_class": _named(dataset.classes, take_or(dataset.predictions.label, prediction)),
        "score": _scores(dataset, prediction),
        "iou": column(causes.predictions.iou[false], causes.truth.iou[unfound]),
        **{key: placed[key] for key in ("document", "annotation_id", "x", "y", "width", "height")},
    }


def _placed(dataset: Dataset, boxes: Boxes, rows: Ints, *, with_slices: bool = False) -> TableData:
    """Where some boxes are, in the truth's pixels. A slice that has a column's name is called slice_NAME."""
    pages, page = dataset.pages, boxes.page[rows]
    left, top, right, bottom = boxes.corners[:, rows]
    place: TableData = {
        "page": _named(pages.names, page),
        "document": _named(pages.documents.names, pages.documents.index[page]),
    }
    box: TableData = {
        "annotation_id": np.full(len(rows), None) if boxes.ids is None else boxes.ids[rows].astype(object),
        "class": _named(dataset.classes, boxes.label[rows]),
        "x": left,
        "y": top,
        "width": (right - left).round(9),
        "height": (bottom - top).round(9),
    }
    for key, grouping in pages.attributes.items() if with_slices else ():
        name = key
        while name in place or name in box or name in _OTHER_KEYS:
            name = f"slice_{name}"
        place[name] = _named(grouping.names, grouping.index[page])
    return place | box


def _named(names: Sequence[str], numbers: Ints) -> NDArray[np.object_]:
    """None for -1."""
    return np.array([*names, None], object)[numbers]


def _scores(dataset: Dataset, predictions: Ints) -> Floats:
    scores: Floats = np.append(dataset.predictions.score, np.nan)[predictions]
    return scores if dataset.scored else np.full(len(predictions), np.nan)


def _first_finding(rows_of_each: list[Ints], rows: int) -> NDArray[np.object_]:
    """Its number, from 1, or None."""
    numbers = np.full(rows, None)
    for number, own in reversed(list(enumerate(rows_of_each, 1))):
        numbers[own] = number
    return numbers


def _order(boxes: Boxes) -> NDArray[np.object_]:
    stated = np.full(len(boxes), -1) if boxes.order is None else boxes.order
    return np.where(stated >= 0, stated, np.array(None))
