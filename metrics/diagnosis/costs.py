"""What faults cost: the rise in each score when they alone are mended.

Mending removes the false boxes and gives each unfound region a right one, with the score of the box that it replaces
or, for a missed region, the lowest score that is kept. A box of the wrong class is only renamed.
"""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, count_by, members_of, ratio, stable_order, sum_by, take_or
from layout_report.metrics.average_precision import Curves
from layout_report.metrics.box_counts import BoxCounts
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.cote_change import Edits, PenalisedShapes, net_area_changes
from layout_report.metrics.diagnosis.faults import Faults
from layout_report.metrics.evaluation import Evaluation


@dataclass(frozen=True)
class Costs:
    """A row per scenario. Costs do not add up: mending one fault changes what mending another is worth."""

    map: Floats  # mAP at the IoU threshold, uncapped
    cote: Floats
    f1: Floats

    def take(self, rows: Ints | slice) -> "Costs":
        return Costs(self.map[rows], self.cote[rows], self.f1[rows])


def costs_of(evaluation: Evaluation, faults: Faults, scenarios: list[Ints]) -> Costs:
    """Each scenario lists the faults to mend."""
    removed = _boxes_by_scenario(faults.of_prediction, scenarios, len(faults))
    added = _boxes_by_scenario(faults.of_truth, scenarios, len(faults))
    return Costs(
        _map_costs(evaluation, faults, removed, added),
        _cote_costs(evaluation, faults, removed, added),
        _f1_costs(evaluation, removed, added),
    )


def _boxes_by_scenario(fault_of_box: Ints, scenarios: list[Ints], faults: int) -> list[Ints]:
    boxes = np.flatnonzero(fault_of_box >= 0)
    boxes = boxes[stable_order(fault_of_box[boxes])]
    count = np.bincount(fault_of_box[boxes], minlength=faults)
    return [boxes[members_of(count, mended)[1]] for mended in scenarios]


def _map_costs(evaluation: Evaluation, faults: Faults, removed: list[Ints], added: list[Ints]) -> Floats:
    """One table holds the real predictions and every replacement, so a scenario only changes which rows count."""
    truth, predictions = evaluation.dataset.truth, evaluation.dataset.predictions
    matches, mendable = evaluation.detection.matches, np.flatnonzero(faults.of_truth >= 0)
    curves = _curves_with_replacements(evaluation, mendable, faults.replaced[mendable])

    # -1 stands for no box, and for a box that is on no curve.
    row = np.full(len(predictions) + len(mendable) + 1, -1, np.int32)
    row[curves.prediction] = np.arange(len(curves.prediction))
    replacement, found_by = np.full((2, len(truth)), -1, np.int32)
    replacement[mendable] = len(predictions) + np.arange(len(mendable))
    found_by[matches.truth[matches.is_hit()]] = np.flatnonzero(matches.is_hit())
    unused, protocol = np.zeros(len(mendable), bool), evaluation.settings.protocol
    was_hit = np.concatenate([matches.is_hit(), unused])[curves.prediction]
    was_ignored = ~np.concatenate([matches.is_hit() | matches.is_false(), unused])[curves.prediction]
    before = curves.average_precision(was_hit, was_ignored, protocol)

    def summed_gain(gone: Ints, found: Ints) -> float:
        edits = [row[boxes][row[boxes] >= 0] for boxes in (found_by[found], gone, replacement[found])]
        affected = np.flatnonzero(np.bincount(curves.curve[np.concatenate(edits)]))
        some, rows = curves.only(affected)
        outranked, dropped, placed = (np.searchsorted(rows, edit) for edit in edits)
        hit, ignored = was_hit[rows], was_ignored[rows]
        hit[outranked] = False  # a weaker box that had found the region is now a duplicate
        hit[dropped], ignored[dropped] = False, True
        hit[placed], ignored[placed] = True, False
        return float((some.average_precision(hit, ignored, protocol) - before[affected]).sum())

    return ratio([summed_gain(*edit) for edit in zip(removed, added, strict=True)], len(before))


def _curves_with_replacements(evaluation: Evaluation, regions: Ints, replaced: Ints) -> Curves:
    """The regions' boxes are numbered after the predictions, and each ranks just behind the one that it replaces."""
    truth, predictions = evaluation.dataset.truth, evaluation.dataset.predictions
    rank = np.empty(len(predictions), np.int64)
    rank[evaluation.detection.ranked] = np.arange(len(rank))
    ranked = stable_order(np.append(rank, take_or(rank, replaced, int(evaluation.is_kept.sum()) - 1)) + 1)
    return Curves.of(
        truth.label[evaluation.is_counted], ranked, np.append(predictions.label, truth.label[regions])[ranked]
    )


def _cote_costs(evaluation: Evaluation, faults: Faults, removed: list[Ints], added: list[Ints]) -> Floats:
    def reshaping(boxes: list[Ints], fault_of_box: Ints) -> list[Ints]:
        return [some[faults.cause[fault_of_box[some]] != Cause.WRONG_CLASS] for some in boxes]

    return cote_changes(evaluation, reshaping(removed, faults.of_prediction), reshaping(added, faults.of_truth))


def cote_changes(evaluation: Evaluation, removed: list[Ints], added: list[Ints]) -> Floats:
    """For each scenario: if some predictions were removed, and some regions added as predictions."""
    total, pages, sides = np.zeros(len(removed)), 0, (_flattened(removed), _flattened(added))
    for shard, first in evaluation.shards():
        units, dataset = shard.units, shard.dataset
        gone = _within(*sides[0], first.prediction, len(dataset.predictions))
        new = _within(*sides[1], first.region, len(dataset.truth))
        shapes = shard.truth_shapes.of_sources(count_by(new[1], len(dataset.truth)) > 0).clipped(units.page_size)
        edits = [
            Edits(PenalisedShapes(shard.kept_on_page, shard.claims.penalty), *gone, -1),
            Edits(PenalisedShapes.of(units, shapes, len(dataset.truth)), *new, 1),
        ]
        scenario, page, change = net_area_changes(units, shard.kept_on_page, edits)
        total += sum_by(scenario, np.nan_to_num(ratio(change, units.area[page])), len(removed))
        pages += int(np.count_nonzero(units.area))
    return ratio(total, pages)


def _within(scenario: Ints, box: Ints, first: int, boxes: int) -> tuple[Ints, Ints]:
    """Those of a shard's boxes, as it numbers them."""
    rows = np.flatnonzero((box >= first) & (box < first + boxes))
    return scenario[rows], box[rows] - first


def _f1_costs(evaluation: Evaluation, removed: list[Ints], added: list[Ints]) -> Floats:
    before = evaluation.page_box_counts.of_pages(slice(None))
    scenario, box = _flattened(removed)
    lost_hits = sum_by(scenario, evaluation.detection.matches.is_hit()[box], len(removed))
    lost_false = np.bincount(scenario, minlength=len(removed)) - lost_hits
    hits = before.hits - lost_hits + np.array([len(boxes) for boxes in added])
    return BoxCounts(hits, before.false - lost_false, before.truth).f1 - before.f1


def _flattened(boxes: list[Ints]) -> tuple[Ints, Ints]:
    scenario = np.repeat(np.arange(len(boxes)), [len(some) for some in boxes])
    return scenario, np.concatenate([np.zeros(0, np.int64), *boxes])
