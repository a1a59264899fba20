"""`weekly`: did this week's models get worse, where, why, and since when?"""

import datetime
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from layout_report.comparison.pair import WORST_FIRST
from layout_report.comparison.review import Review, checked_thresholds
from layout_report.errors import InputError
from layout_report.history.model_week import ModelWeek
from layout_report.history.run_file import DamagedRunError
from layout_report.history.store import StoredRun, is_from, read_history
from layout_report.metrics.comparison.thresholds import MAX_DROP, MIN_CHANGE, Thresholds
from layout_report.options import PathLike
from layout_report.wording import listed

_RETIRED_AFTER = datetime.timedelta(weeks=8)


@dataclass(repr=False, eq=False)
class Weekly(Review):
    """What `weekly` returns."""

    kind, title = "weekly", "Weekly summary"

    images: PathLike | None = None
    lacks_newest: bool = False  # so the verdict may be last week's

    @property
    def headline(self) -> str:
        verdicts = self.verdicts_in_words() or "There is no earlier run that can be compared with the latest"
        return f"{verdicts}.{' One of the newest runs is damaged, and was left out.' * self.lacks_newest}"

    def write(
        self, folder: PathLike | None = None, *, images: PathLike | None = None, max_html_mb: float = 10
    ) -> list[Path]:
        return super().write(folder, images=images or self.images, max_html_mb=max_html_mb)


def weekly(
    history: PathLike, *, images: PathLike | None = None, min_change: float = MIN_CHANGE, max_drop: float = MAX_DROP
) -> Weekly:
    """For each model in a history folder, compare the latest run with the one before and with its best so far.

    Stored runs hold no images: `images` is the folder of page images to draw the changed pages on.
    """
    thresholds = checked_thresholds(min_change, max_drop)
    runs, damaged = read_history(Path(history))
    while runs:
        try:
            return _summary(runs, damaged, images, thresholds)
        except DamagedRunError as error:
            runs, damaged = [run for run in runs if run.path != error.path], [*damaged, error.path]
    raise InputError(f"Every stored run in {history} is damaged, such as {damaged[0].name}.")


def _summary(runs: list[StoredRun], damaged: list[Path], images: PathLike | None, thresholds: Thresholds) -> Weekly:
    newest, by_model = runs[-1], dict[str, list[StoredRun]]()
    for run in runs:
        by_model.setdefault(run.header.model, []).append(run)
    active = {name: own for name, own in sorted(by_model.items()) if newest.date - own[-1].date <= _RETIRED_AFTER}
    compared = max(sum(len(own) > 1 for own in active.values()), 1)
    weeks = [ModelWeek(own, newest.settings, thresholds, compared) for own in active.values()]
    weeks.sort(key=lambda week: (*WORST_FIRST, None).index(week.verdict))

    cautions = [f"{path.name} is damaged, and was left out." for path in damaged]
    if retired := sorted(by_model.keys() - active.keys()):
        cautions.append(f"Left out, with no run in the last {_RETIRED_AFTER.days // 7} weeks: {listed(retired)}.")
    cautions += [
        f"{week.name} has had no run since {week.latest.date}."
        for week in weeks
        if newest.date - week.latest.date >= datetime.timedelta(weeks=1)
    ]
    if len(weeks) > 1 and all(len(own) == 1 for own in by_model.values()):
        cautions.append(
            "Runs are compared with those of the same name. To follow one model, store each with one --name."
        )
    if any(not np.array_equal(np.sort(week.latest.prints), np.sort(newest.prints)) for week in weeks):
        cautions.append("The models were scored on different truths: compare each with its own past, not with another.")
    cautions += [caution for week in weeks for caution in week.cautions]
    cautions += [caution for week in weeks if week.previous for caution in week.previous.cautions]
    return Weekly(
        standings=[week.standing for week in weeks],
        pairs=[pair for week in weeks for pair in sorted(week.pairs, key=lambda pair: not pair.difference.is_worse)],
        entries=sorted((entry for week in weeks for entry in week.entries), key=lambda entry: entry.finding.rank),
        cautions=list(dict.fromkeys(cautions)),
        settings=newest.settings,
        signature=newest.header.signature,
        date=newest.date,
        thresholds=thresholds,
        trends=[week.trend for week in weeks],
        images=images,
        lacks_newest=any(is_from(path, newest.date) for path in damaged),
    )
