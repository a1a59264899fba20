"""One model's harms, as its diagnosis lists them, and the harm that each lost point of its scores is charged to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group, concat_columns, narrowed, take_or
from layout_report.metrics.content.roles import ARTIFACT
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.harms import (
    WITHOUT_REGION,
    Harms,
    Way,
    classes_of,
    echoes_of,
    harms_besides,
    harms_to_content,
    harms_to_objects,
    is_to_an_artifact,
)
from layout_report.metrics.diagnosis.placement import speckled_text

NAMING = 0  # in place of a `Way`: the diagnosis finds no fault, but the scores go by the names
WAYS = ("naming", *(way.name.lower() for way in Way))
GIVING_A_CLASS = (Way.CALLED, Way.DOUBLED, Way.MISNAMED, Way.SPECKLED)  # the box's class is part of what is wrong
CUT_OFF = (Way.CLIPPED, Way.TRIMMED)
REGROUPING = (Way.MERGED, Way.BROKEN, Way.PATCHY, Way.REGROUPED)  # a region's box can still be a hit
COUNTED_IN_BOXES = (NAMING, *WITHOUT_REGION)


@dataclass(frozen=True)
class HarmTable:
    harms: Harms  # and after them what only lowers the scores
    is_echo: Bools  # a row per harm, as are the next three. An echo is counted, but is the cause of nothing
    page: Ints
    label: Ints
    predicted_label: Ints  # the box's, or -1
    of_truth: Ints  # per truth box: the harm that best says why it is not found, or -1
    of_fate: Ints  # the same for why it is not intact
    of_prediction: Ints  # per prediction: the harm that it does or is part of, or -1

    def __len__(self) -> int:
        return len(self.harms)

    @property
    def cause(self) -> Ints:
        return self.harms.way

    @property
    def region(self) -> Ints:
        return self.harms.region

    @cached_property
    def share_of_mishap(self) -> Floats:
        """Per harm. One box over twenty regions is one mishap, and only that much evidence."""
        box = self.harms.box
        return np.where(box >= 0, 1 / np.bincount(box + 1)[box + 1], 1)


def harm_table(model: Diagnosis, is_unfound: Bools, is_false: Bools, *, of_content: bool) -> HarmTable:
    evaluation, faults = model.evaluation, model.faults
    truth, predictions = evaluation.dataset.truth, evaluation.dataset.predictions
    found = (harms_to_content if of_content else harms_to_objects)(evaluation, model.causes)
    parts = [
        found,
        _to_artifacts(model, found, is_unfound, is_false),
        _differences_of_naming(model, is_unfound, is_false),
    ]
    parts += harms_besides(evaluation, model.causes, found) if of_content else []
    own = sum(map(len, parts))
    parts += echoes_of(evaluation, model.causes, found) if of_content else []
    harms = Harms(*concat_columns([list(vars(part).values()) for part in parts]))
    way, region, box = harms.way[:own], harms.region[:own], harms.box[:own]
    decides_fate, weight = harms.decides_fate[:own], harms.weight[:own]

    is_of_name = np.isin(way, (NAMING, Way.MISNAMED))
    precedence = np.where(way == Way.JUMP, -1, 8 * is_of_name + 2 * decides_fate + weight.clip(max=1))
    # A region in a merged box is unfound for that reason, even if its fate is to be repeated.
    of_truth = _first(region, precedence + 4 * (way == Way.REGROUPED), len(truth))
    of_region, of_prediction = _first(region, precedence, len(truth)), _first(box, precedence, len(predictions))
    of_fate = _first(region, np.where(decides_fate, 0.0, -1), len(truth))

    # What has no harm of its own is part of another: a split region's pieces, or the figure in a box over the page.
    of_prediction = _or(of_prediction, _of_like_specks(model, harms))
    of_prediction = _or(of_prediction, take_or(of_region, take_or(faults.region, faults.of_prediction)))
    of_prediction = _or(of_prediction, take_or(of_region, model.causes.host))
    if of_content:
        of_blamed_box = take_or(of_prediction, evaluation.fates.box)
        of_truth, of_fate = _or(of_truth, of_blamed_box), _or(of_fate, of_blamed_box)
    of_truth = _or(of_truth, take_or(of_prediction, np.where(is_unfound, model.causes.truth.partner, -1)))

    page = np.where(harms.region >= 0, take_or(truth.page, harms.region), take_or(predictions.page, harms.box))
    charged = map(narrowed, (of_truth, of_fate, of_prediction))
    return HarmTable(harms, np.arange(len(harms)) >= own, page, *classes_of(harms, evaluation.dataset), *charged)


def _of_like_specks(model: Diagnosis, harms: Harms) -> Ints:
    """Per prediction. A region's specks are one harm, whatever else befalls it."""
    dataset, is_speckled = model.evaluation.dataset, np.where(harms.way == Way.SPECKLED, 0.0, -1)
    of_region = _first(harms.region, is_speckled, len(dataset.truth))
    return take_or(of_region, speckled_text(model.evaluation, model.causes))


def _to_artifacts(model: Diagnosis, listed: Harms, is_unfound: Bools, is_false: Bools) -> Harms:
    """A rule or a frame has no content to harm, but the scores count it, so it goes by its cause."""
    evaluation = model.evaluation
    if ARTIFACT not in evaluation.role:
        return listed.take(np.zeros(0, np.int64))
    harms = harms_to_objects(evaluation, model.causes)
    is_left_out = np.where(
        harms.region >= 0,
        np.append(is_unfound, False)[harms.region] & ~np.isin(harms.region, listed.region),
        np.append(is_false, False)[harms.box] & ~np.isin(harms.box, listed.box),
    )
    return harms.take(is_left_out & is_to_an_artifact(harms, evaluation))


def _differences_of_naming(model: Diagnosis, is_unfound: Bools, is_false: Bools) -> Harms:
    """The unfound regions that are no fault, each with its box, and the other false boxes that are none."""
    regions = np.flatnonzero(is_unfound & (model.faults.of_truth < 0))
    boxes = model.causes.truth.partner[regions]
    unlabelled = np.setdiff1d(np.flatnonzero(is_false & (model.faults.of_prediction < 0)), boxes)
    region, box = np.append(regions, np.full(len(unlabelled), -1)), np.append(boxes, unlabelled)
    return Harms.of(np.full(len(box), NAMING), region, box, 0)


def _first(key: Ints, precedence: Floats, keys: int) -> Ints:
    """For each key, its row of the highest precedence, or -1. A row where either is negative is passed over."""
    rows, first = np.flatnonzero((key >= 0) & (precedence >= 0)), np.full(keys, -1)
    rows = rows[best_in_group(key[rows], precedence[rows])]
    first[key[rows]] = rows
    return first


def _or(rows: Ints, fallback: Ints) -> Ints:
    return np.where(rows >= 0, rows, fallback)
