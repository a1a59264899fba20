"""A regression as the outputs show it."""

import datetime
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from layout_report.metrics.arrays import Floats
from layout_report.metrics.comparison.shifts import EMPTY_PAGES
from layout_report.reporting.blocks.column import Kind, format_value
from layout_report.reporting.history.ledger import Regression
from layout_report.reporting.history.trend import Trend
from layout_report.reporting.wording import counted, first_few

Status = Literal["open", "closed", "accepted"]


@dataclass(frozen=True)
class LedgerLine:
    model: str
    status: Status
    what: str  # "Wrong class: List-item as Text, in manuals"
    identity: dict[str, str | None]  # the finding's kind, class, other_class, slice and document
    began: datetime.date  # the first run that shows it
    opened: datetime.date  # the first run in which it counted: later, for a drift
    worsened: datetime.date | None  # the last run in which it grew again
    ended: datetime.date | None
    today: datetime.date  # of the model's latest run
    measure: str  # of its own fault: "regions", "boxes", or a figure's name
    is_count: bool
    before: float
    worst: float
    now: float  # or when it ended
    is_covered: bool  # most of its regions are lost to another fault, so `now` says little
    series: Floats  # the measure in each run of the model's trend
    began_at: int | None  # among those runs

    @classmethod
    def of(cls, regression: Regression, trend: Trend) -> Self:
        fault, finding, timeline = regression.fault, regression.finding, regression.fault.scored.timeline
        runs, last = timeline.runs, regression.ended or timeline.latest
        pages = timeline.shared(regression.reference, last)
        while_open = runs[runs.index(regression.opened) : runs.index(last) + 1]
        amounts = [fault.amount(run, pages) for run in while_open]
        is_emptied = finding.kind == EMPTY_PAGES
        ending: Status = "accepted" if regression.is_accepted else "closed"
        return cls(
            model=trend.model,
            status=ending if regression.ended else "open",
            what=finding.change.summary + (f", in {first_few(list(finding.documents))}" if is_emptied else ""),
            identity=finding.identity,
            began=regression.began.date,
            opened=regression.opened.date,
            worsened=regression.worsened.date if regression.worsened else None,
            ended=regression.ended.date if regression.ended else None,
            today=timeline.latest.date,
            measure=fault.measure,
            is_count=fault.is_count,
            before=fault.amount(regression.reference, pages),
            worst=float((np.fmax if fault.higher_is_worse else np.fmin).reduce(amounts)),
            now=amounts[-1],
            is_covered=last is not regression.opened and fault.is_covered(regression.reference, last),
            series=np.array([fault.amount(run, trend.is_shared) for run in trend.runs]),
            began_at=trend.runs.index(regression.began) if regression.began in trend.runs else None,
        )

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def is_news(self) -> bool:
        """Did it open, grow or end on the day of the latest run?"""
        return self.today in ((self.opened, self.worsened) if self.is_open else (self.ended,))

    @property
    def is_current(self) -> bool:
        return self.is_open or self.is_news

    @property
    def label(self) -> str:
        if self.is_open and self.is_news:
            return "New" if self.opened == self.today else "Worse"
        return self.status.capitalize()

    @property
    def kind(self) -> Kind:
        return "count" if self.is_count else "score"

    @property
    def dates(self) -> str:
        if self.ended:
            return f"began {self.began}, {self.status} {self.ended}"
        if self.began == self.today:
            return f"began in the latest run ({self.began})"
        began = f"began {self.began} ({_age(self.began, self.today)} ago)"
        return f"first flagged in the latest run, but {began}" if self.opened == self.today else began

    @property
    def amounts(self) -> str:
        """ "regions: 2 before, 140 now"."""
        before, worst, now = (format_value(value, self.kind) for value in (self.before, self.worst, self.now))
        steps = [f"{before} before", *[f"{worst} at worst"] * (worst != now), f"{now} {self._last_word}"]
        return f"{self.measure}: {', '.join(steps)}" + ", but most are now lost to another fault" * self.is_covered

    @property
    def history(self) -> str:
        """What follows its finding."""
        if not self.is_open:
            return f"It began on {self.began}, and is accepted."
        if self.began == self.today:
            return "It is new in the latest run."
        began = f"It began in week {self.began.isocalendar().week} ({self.began}), {_age(self.began, self.today)} ago"
        if self.opened == self.today:
            return f"{began}, and is first flagged in the latest run."
        return f"{began}, and grew in the latest run." if self.is_news else f"{began}."

    @property
    def chart_title(self) -> str:
        return f"{self.what} ({self.measure})"

    @property
    def text(self) -> str:
        return f"{self.label}, {self.dates}. {self.what} ({self.amounts})."

    @property
    def row(self) -> dict[str, Any]:
        """Of the JSON file's `ledger`."""
        dates = {"began": self.began, "opened": self.opened, "worsened": self.worsened, "ended": self.ended}
        amounts = {"before": self.before, "worst": self.worst, "now": self.now}
        return {
            "text": self.text,
            "model": self.model,
            "status": self.status,
            "is_news": self.is_news,
            **self.identity,
            **{key: date and date.isoformat() for key, date in dates.items()},
            "measure": self.measure,
            **{key: round(value) if self.is_count else value for key, value in amounts.items()},
        }

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """The open ones first, and news before the rest."""
        return not self.is_open, not self.is_news, -(self.ended or self.began).toordinal()

    @property
    def _last_word(self) -> str:
        return "now" if self.is_current else "then"


def _age(began: datetime.date, today: datetime.date) -> str:
    days = (today - began).days
    return counted(days, "day") if days < 7 else counted(round(days / 7), "week")
