"""Eight simulated weeks of both models, for the demo's weekly summary."""

import json
from dataclasses import dataclass, replace

from layout_report.sample_data import FOLDER
from layout_report.sample_data.models import MODELS, CocoResults, Faults, Relabelling, simulate

WEEKS = 8
REGRESSION = Relabelling("List-item", "Text", "manuals", 0.6)
REGRESSION_WEEKS_AGO = 2


@dataclass(frozen=True)
class WeeklyRun:
    weeks_ago: int  # 0 is the latest
    model: str
    predictions: CocoResults  # for truth.json


def simulated_weeks() -> list[WeeklyRun]:
    """Every run, oldest first.

    model_a improves each week and ends as model_a.json. model_b starts as model_b.json and holds steady, until
    `REGRESSION_WEEKS_AGO`, from when it calls most List-items in manuals Text.
    """
    truth = json.loads((FOLDER / "truth.json").read_bytes())
    runs = []
    for week, weeks_ago in enumerate(reversed(range(WEEKS))):
        improving = _worsened(MODELS["model_a"], 1 + 0.13 * weeks_ago)
        regressing = MODELS["model_b"]
        if weeks_ago <= REGRESSION_WEEKS_AGO:
            regressing = replace(regressing, relabellings=(REGRESSION,))
        runs.append(WeeklyRun(weeks_ago, "model_a", simulate(truth, improving, run=weeks_ago)))
        runs.append(WeeklyRun(weeks_ago, "model_b", simulate(truth, regressing, run=week)))
    return runs


def _worsened(faults: Faults, factor: float) -> Faults:
    return replace(
        faults,
        jitter=faults.jitter * factor,
        merged_paragraphs=faults.merged_paragraphs * factor,
        merged_columns=faults.merged_columns * factor,
        duplicates=faults.duplicates * factor,
    )
