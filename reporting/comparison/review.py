"""What a comparison and a weekly summary have in common."""

import datetime
import math
import numbers
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.content.fates import count_fates
from layout_report.metrics.settings import Settings
from layout_report.reporting.blocks.column import Column
from layout_report.reporting.columns import columns_for
from layout_report.reporting.comparison.findings import ChangeFinding
from layout_report.reporting.comparison.pair import Pair, Verdict
from layout_report.reporting.errors import InputError
from layout_report.reporting.report import Report
from layout_report.reporting.tables import rows_of

LEADING = ("cote", "intact", "order", "map", "f1", "pixel_f1")
ModelVerdict = Verdict | Literal["not compared", "accepted", "first run"]  # a history has these too
PHRASES: dict[ModelVerdict, str] = {
    "regressed": "regressed",
    "mixed": "improved in places and regressed in others",
    "not compared": "could not be checked",
    "accepted": "started afresh from an accepted run",
    "unchanged": "did not change measurably",
    "improved": "improved",
    "first run": "had no earlier run to be compared with",
}
VERDICTS = tuple(PHRASES)  # the most pressing first


@dataclass(frozen=True)
class PairFinding:
    """A finding, with the pair that it comes from."""

    pair: Pair
    finding: ChangeFinding
    began: datetime.date | None = None  # for a regression in a history
    history: str = ""  # the sentence that says so
    as_of: datetime.date | None = None  # of the run that the finding speaks of, if that is not the latest

    @property
    def statement(self) -> str:
        """The finding's text. That of an earlier run names the run, and does not say "now"."""
        if self.as_of is None:
            return self.finding.text
        return f"In the run of {self.as_of}, which is not the latest: {self.finding.change.in_retrospect}"

    @property
    def text(self) -> str:
        return f"{self.statement} {self.history}".rstrip()


@dataclass(frozen=True)
class Standing:
    """A model's row in the leaderboard, or in a week's overview."""

    model: str
    verdict: ModelVerdict | None  # None for the baseline
    figures: dict[str, float]  # by the keys of LEADING
    fates: Ints  # the number of regions with each
    pair: Pair | None  # against the baseline, or against the run before
    note: str = ""


@dataclass(repr=False, eq=False, kw_only=True)
class Review:
    kind: ClassVar[str]  # the stem of its files' names
    title: ClassVar[str]

    standings: list[Standing]
    pairs: list[Pair]
    entries: list[PairFinding]
    cautions: list[str]
    settings: Settings
    signature: str
    date: datetime.date
    thresholds: Thresholds
    input_files: tuple[Path, ...] = ()

    @property
    def verdict(self) -> ModelVerdict:
        """The worst of the models' verdicts."""
        verdicts = [standing.verdict for standing in self.standings if standing.verdict]
        return min(verdicts, key=VERDICTS.index)

    @property
    def regressed(self) -> bool:
        """Does any regression count? Improvements elsewhere do not make up for it."""
        return self.verdict in ("regressed", "mixed")

    @property
    def headline(self) -> str:
        """The verdict as a sentence."""
        raise NotImplementedError

    @cached_property
    def columns(self) -> dict[str, Column]:
        return columns_for(self.settings)

    @cached_property
    def change_rows(self) -> list[dict[str, Any]]:
        return [row for pair in self.pairs for row in rows_of(pair.changes)]

    @property
    def rule(self) -> str:
        """When a change counts, as a sentence."""
        least, large = self.thresholds.min_change, self.thresholds.max_drop
        return (
            f"An overall change of {large:g} in F1, or {2 * large:g} in mAP, COTe, Intact, Order or Share read, "
            f"always counts. A smaller one in F1, mAP or COTe, of at least {least:g}, counts where losses and gains "
            "differ by more than chance: overall, or in a class, a slice, a class in a slice or a document."
        )

    @property
    def models(self) -> list[str]:
        """Those that are judged."""
        return [standing.model for standing in self.standings if standing.verdict]

    @property
    def pair_keys(self) -> tuple[str, ...]:
        """Which of `model` and `against` it takes to tell its pairs apart."""
        return ("model",) * (len(self.pairs) > 1)

    @property
    def standings_heading(self) -> tuple[str, str]:
        """A title and a note."""
        raise NotImplementedError

    def whose(self, pair: Pair) -> str:
        """Empty where there is only one pair."""
        return (
            f"{pair.model}, against {pair.against}" if "against" in self.pair_keys else pair.model * len(self.pair_keys)
        )


def fate_totals(report: Report) -> Ints:
    """Whichever metrics the model was scored with."""
    fate = report.evaluation.fates.fate
    totals: Ints = count_fates(fate, np.zeros_like(fate), 1)[0]
    return totals


def checked_thresholds(min_change: float, max_drop: float) -> Thresholds:
    if not isinstance(min_change, numbers.Real) or not 0 <= min_change < math.inf:
        raise InputError(f"--min-change takes a number of 0 or more, not {min_change!r}.")
    if not isinstance(max_drop, numbers.Real) or not 0 <= max_drop <= 1:
        raise InputError(f"--max-drop takes a number from 0 to 1, such as 0.05, not {max_drop!r}.")
    return Thresholds(float(min_change), float(max_drop))
