"""One model's boxes, faults and COTe states on some pages. Ask for a few hundred at a time: that costs little more."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group, ratio, sum_by
from layout_report.metrics.diagnosis.causes import NO_CAUSE, BoxCauses, Cause
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matching import reachable
from layout_report.metrics.model import Dataset
from layout_report.metrics.overlay import State
from layout_report.metrics.pairs import overlapping_pairs
from layout_report.metrics.spill import page_out
from layout_report.reporting.blocks.column import format_rows, thousandths
from layout_report.reporting.blocks.pages import Lists, ViewSide
from layout_report.reporting.blocks.paths import group_paths
from layout_report.reporting.findings.faults import CAUSES
from layout_report.reporting.report import Report
from layout_report.reporting.views.page_view.boxes import ShownBoxes, in_units, scale_of, spans
from layout_report.reporting.views.page_view.marks import Marker
from layout_report.reporting.views.page_view.outlines import outline_paths

_NOT_COUNTED = -2  # in place of a cause
_VERDICTS = np.array([*(words.label for words in CAUSES.values()), "Not counted", "Matched"], object)  # by cause


def page_sizes(dataset: Dataset, pages: Ints) -> list[list[int]]:
    """Each page's width and height, in its view's units."""
    sizes: list[list[int]] = in_units(dataset.pages.size[:, pages], scale_of(dataset, pages)).clip(1).T.tolist()
    return sizes


def by_page(columns: Mapping[str, NDArray[Any]], place: Ints, pages: int) -> list[Lists]:
    """`place` is each row's page among them, and is sorted."""
    lists = [(key, column.tolist()) for key, column in columns.items()]
    return [{key: values[start:stop] for key, values in lists} for start, stop in spans(place, pages)]


def sides_of(report: Report, pages: Ints, *, with_cases: bool = False) -> list[ViewSide]:
    """Every fault is a mark. The cases are those of the report's own findings."""
    shown = _Shown(report, pages)
    truth = by_page(shown.truth_columns(), shown.truth.page, len(pages))
    page_out()
    predictions = by_page(shown.predicted_columns(), shown.predictions.page, len(pages))
    page_out()
    names = [each["name"] for each in truth], [each["name"] for each in predictions]
    marker = Marker(report, shown.truth, shown.predictions, names)
    parts = zip(
        *_states(shown.alone, report.evaluation.page_cote["excess"][pages], shown.scale),
        truth,
        predictions,
        np.bincount(shown.dropped.page, minlength=len(pages)).tolist(),
        marker.faults(by_cost=with_cases),
        marker.cases() if with_cases else [[] for _ in truth],
        shown.near_misses(),
        strict=True,
    )
    return [ViewSide(report.name, *each) for each in parts]


class _Shown:
    """The columns that `ViewSide` describes."""

    def __init__(self, report: Report, pages: Ints) -> None:
        dataset, is_kept = report.dataset, report.evaluation.is_kept
        self.report, self.evaluation, self.causes = report, report.evaluation, report.diagnosis.causes
        self.alone = report.evaluation.on_pages(pages)  # for geometry, which a large data set does not keep
        self.scale, self.names = scale_of(dataset, pages), np.array(dataset.classes, object)
        self.truth = ShownBoxes.of(dataset.truth, pages, self.scale)
        self.predictions = ShownBoxes.of(dataset.predictions, pages, self.scale, is_kept)
        self.dropped = ShownBoxes.of(dataset.predictions, pages, self.scale, ~is_kept)

    def truth_columns(self) -> dict[str, NDArray[Any]]:
        rows, fates = self.truth.rows, self.evaluation.fates
        return self._columns(self.truth, self.predictions, self.causes.truth, ~self.evaluation.is_counted[rows]) | {
            "unit": self.truth.boxes.unit[rows],
            "fate": fates.fate[rows],
            "blamed": self.predictions.numbers(fates.box[rows]),
        }

    def predicted_columns(self) -> dict[str, NDArray[Any]]:
        rows, causes = self.predictions.rows, self.causes.predictions
        is_ignored = (causes.cause[rows] == NO_CAUSE) & (causes.partner[rows] < 0)
        columns = self._columns(self.predictions, self.truth, causes, is_ignored)
        if self.report.dataset.scored:
            columns["score"] = thousandths(self.predictions.boxes.score[rows]).astype(np.int64)
        return columns | {"unit": self.alone.claims.owner[self.alone.is_kept]}

    def near_misses(self) -> list[Lists]:
        """For each region that no kept box matches, the box below the threshold that comes closest to doing so."""
        truth, dropped = self.truth, self.dropped
        unfound = np.flatnonzero(~np.isin(self.causes.truth.cause[truth.rows], (NO_CAUSE, Cause.WRONG_CLASS)))
        pairs = overlapping_pairs(truth.rectangles(unfound), dropped.rectangles(np.arange(len(dropped.rows))))
        region, box = truth.rows[pairs.first], dropped.rows[pairs.second]
        iou = ratio(pairs.area, truth.boxes.area[region] + dropped.boxes.area[box] - pairs.area)
        if self.report.settings.iou_type == "segm":
            regions, predicted = self.evaluation.pairs.regions, self.evaluation.pairs.predicted
            shared = regions.shared(region, predicted, box)
            iou = ratio(shared, regions.area[region] + predicted.area[box] - shared)
        fitting = np.flatnonzero(iou >= reachable(self.report.settings.iou))
        best = fitting[best_in_group(pairs.first[fitting], dropped.boxes.score[box[fitting]])]
        columns = {
            "region": truth.number[pairs.first[best]],
            "corners": dropped.corners[:, pairs.second[best]].T,
            "name": self.names[dropped.boxes.label[box[best]]],
            "score": np.floor((1000 * dropped.boxes.score[box[best]]).round(9)).astype(np.int64),
            "iou": self._ious(iou[best]),
        }
        return by_page(columns, truth.page[pairs.first[best]], len(self.scale))

    def _columns(
        self, shown: ShownBoxes, others: ShownBoxes, causes: BoxCauses, is_ignored: Bools
    ) -> dict[str, NDArray[Any]]:
        boxes, rows, poses = shown.boxes, shown.rows, self.report.dataset.poses
        cause = np.where(is_ignored, _NOT_COUNTED, causes.cause[rows])
        columns: dict[str, NDArray[Any]] = {
            "corners": shown.corners.T,
            "name": self.names[boxes.label[rows]],
            "cause": cause,
            "verdict": _VERDICTS[cause],
            "partner": others.numbers(causes.partner[rows]),
            "iou": self._ious(causes.iou[rows]),
        }
        if len(boxes.outlines):
            columns["outline"] = outline_paths(boxes.outlines.take(rows), self.scale[shown.page])
        if poses:
            columns["pose"] = np.array([*poses, None], object)[boxes.pose[rows]]
        if self.evaluation.order and boxes.order is not None:
            columns["order"] = boxes.order[rows]
        return columns

    def _ious(self, iou: Floats) -> Ints:
        """In thousandths. Rounding never lifts one to the threshold that it fell short of."""
        rounded, least = thousandths(np.nan_to_num(iou)), reachable(self.report.settings.iou)
        ious: Ints = rounded.astype(np.int64) - ((iou < least) & (rounded / 1000 >= least))
        return ious


def _states(evaluation: Evaluation, excess: Floats, scale: Floats) -> tuple[list[list[str]], list[list[str]]]:
    """Per page and state: its path, and its share."""
    overlay, states = evaluation.overlay(), len(State)
    layer, layers = overlay.page * states + overlay.source, len(scale) * states
    paths = group_paths(in_units(overlay.corners, scale[overlay.page]), layer, layers)
    shares = ratio(sum_by(layer, overlay.area, layers).reshape(-1, states), evaluation.units.area[:, None])
    shares[:, State.EXCESS] = excess
    return (
        [paths[first : first + states] for first in range(0, layers, states)],
        format_rows(shares, "share"),
    )
