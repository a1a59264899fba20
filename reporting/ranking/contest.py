"""Several engines, scored on the same pages and in the same classes, and put in order."""

import datetime
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from layout_report.metrics.diagnosis.best_threshold import Figure as Aim
from layout_report.metrics.diagnosis.best_threshold import best_threshold
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset
from layout_report.metrics.ranking.entrant import Entrant
from layout_report.metrics.ranking.standings import Standings
from layout_report.metrics.settings import Figure, Settings
from layout_report.reporting.blocks.column import Column
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.load import load_together
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.paths import user_path
from layout_report.reporting.progress import Progress
from layout_report.reporting.ranking.engines import Engine, own_option_advice
from layout_report.reporting.report import Report
from layout_report.reporting.wording import sentences

NEEDS: dict[Figure, str] = {
    "intact": "regions in the truth",
    "cote": "regions in the truth",
    "f1": "a class in common with the truth",
    "map": "a class in common with the truth",
    "order": "a reading order, from both the engine and the truth",
}


@dataclass(frozen=True)
class Contender:
    report: Report  # at its own threshold
    entrant: Entrant
    chose_threshold: bool
    is_the_truth: bool

    @property
    def name(self) -> str:
        return self.report.name

    @property
    def min_score(self) -> float | None:
        return self.report.settings.min_score if _has_scores(self.report.dataset) else None

    @property
    def class_min_scores(self) -> dict[str, float]:
        return {} if self.min_score is None else dict(self.report.settings.class_min_scores)


class Contest:
    def __init__(self, contenders: Sequence[Contender], by: Figure, notes: Sequence[str]) -> None:
        self.by, self.notes = by, notes
        self.standings = Standings([each.entrant for each in contenders], by)
        self.contenders = [contenders[given] for given in self.standings.given_place]
        self.names = [each.name for each in self.contenders]
        first = self.contenders[0].report
        self.pages, self.date, self.truth_name = first.dataset.pages, first.date, first.inputs.truth_name
        self.columns: dict[str, Column] = first.columns
        if not self.standings.defined:
            raise InputError(f"No engine can be ranked by {by}, which needs {NEEDS[by]}.")

    @property
    def winner(self) -> str | None:
        """The engine that clearly beats every other that has the figure, if one does."""
        return self.names[0] if self.standings.defined > 1 and not self.standings.unbeaten_by(0) else None


def load_engines(truth: Any, engines: Sequence[Engine]) -> list[Inputs]:
    try:
        return load_together(truth, [(engine.predictions, engine.options) for engine in engines])
    except InputError as error:
        raise InputError(sentences(str(error), own_option_advice(str(error)))) from None


def hold_contest(
    truth: Any,
    entries: Sequence[tuple[Engine, Inputs, Settings | None]],
    settings: Settings,
    by: Figure,
    date: datetime.date,
    notes: Sequence[str],
    progress: Progress,
) -> Contest:
    """An engine's threshold is chosen, unless its entry has thresholds."""
    contenders: list[Contender] = []
    for engine, inputs, thresholds in entries:
        progress(f"Scoring engine {len(contenders) + 1} of {len(entries)}")
        own = replace(settings, protocol=inputs.protocol, iou_type=inputs.iou_type)
        if thresholds is not None:
            own = replace(own, min_score=thresholds.min_score, class_min_scores=thresholds.class_min_scores)
        is_the_truth = _is_same_file(truth, engine.predictions)
        contenders.append(_scored(inputs, own, by, date, is_fixed=thresholds is not None, is_the_truth=is_the_truth))
    # Equal engines then come out in one order, however they were listed.
    return Contest(sorted(contenders, key=lambda each: each.name), by, notes)


def _scored(
    inputs: Inputs, settings: Settings, by: Figure, date: datetime.date, *, is_fixed: bool, is_the_truth: bool
) -> Contender:
    dataset = inputs.dataset
    if is_fixed or not _has_scores(dataset):
        report = Report(inputs, settings, date)
        return Contender(report, Entrant.of(report.evaluation), False, is_the_truth)
    # mAP has no threshold, and order would gain by dropping whatever is hard.
    aim: Aim = "cote" if by == "cote" else "f1" if by == "f1" and dataset.shares_classes else "intact"
    best = best_threshold(Evaluation(dataset, settings), aim)
    report = Report(inputs, replace(settings, min_score=best.min_score), date)
    return Contender(report, Entrant.of(report.evaluation, best.page_min_score), True, is_the_truth)


def _has_scores(dataset: Dataset) -> bool:
    return dataset.scores_rank and len(dataset.predictions) > 0


def _is_same_file(*given: Any) -> bool:
    paths = [os.path.realpath(user_path(each)) for each in given if isinstance(each, str | os.PathLike)]
    return len(paths) > len(set(paths))
