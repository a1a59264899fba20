"""One model's latest run: against the run before, and against the level of each regression that is open."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from layout_report.metrics.arrays import Bools
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.settings import Settings
from layout_report.reporting.comparison.findings import ChangeFinding
from layout_report.reporting.comparison.pair import Pair, verdict_of
from layout_report.reporting.comparison.review import LEADING, ModelVerdict, PairFinding, Standing, fate_totals
from layout_report.reporting.history.fault_group import FaultGroup
from layout_report.reporting.history.ledger import Ledger, Regression
from layout_report.reporting.history.ledger_line import LedgerLine
from layout_report.reporting.history.scored_runs import ScoredRuns
from layout_report.reporting.history.store import StoredRun
from layout_report.reporting.history.timeline import Timeline
from layout_report.reporting.history.trend import Trend
from layout_report.reporting.wording import counted, listed

_MOST_PAIRS = 4  # a model's comparisons in full; a further regression is in the ledger alone


class ModelWeek:
    """`models` is how many share the chance of a false alarm."""

    def __init__(
        self, timeline: Timeline, thresholds: Thresholds, models: int, accepted: Collection[StoredRun]
    ) -> None:
        self.timeline, self.latest, self.name = timeline, timeline.latest, timeline.latest.header.model
        self.is_accepted = self.latest in accepted
        self.trend = Trend.of(timeline)
        self.previous: Pair | None = None
        self.ledger: Ledger | None = None
        self.lines: dict[Regression, LedgerLine] = {}
        self.entries: list[PairFinding] = []
        self._pairs: dict[tuple[StoredRun, StoredRun], Pair] = {}
        if len(timeline.runs) > 1:
            self._scored = ScoredRuns(timeline, thresholds, models)
            self.ledger = Ledger(self._scored, accepted)
            self.lines = {each: LedgerLine.of(each, self.trend) for each in self.ledger.regressions}
            self.previous = self._pair(timeline.runs[-2], self.latest)
            self.entries = self._regression_entries()
            self.entries += [
                PairFinding(self.previous, each) for each in self.previous.findings if not each.change.is_worse
            ]

    @property
    def pairs(self) -> list[Pair]:
        """Those with a regression to show come first."""
        with_regression = [entry.pair for entry in self.entries if entry.finding.change.is_worse]
        return list(dict.fromkeys([*with_regression, *filter(None, [self.previous])]))

    def standing(self, *, is_checked: bool, is_excused: bool) -> Standing:
        """`is_excused` where it counts as checked only because its latest run was accepted."""
        began = [line.began for line in self.lines.values() if line.is_open and line.began < self.latest.date]
        verdict = self._verdict(is_checked=is_checked, is_excused=is_excused)
        note = f"since {min(began)}" if began else ""
        every_page = self.timeline.shared(self.latest)
        figures = {key: float(self.trend.series(key)[-1]) for key in LEADING}
        return Standing(
            self.name,
            verdict,
            self.previous.figures("candidate") if self.previous else figures,
            fate_totals(self.previous.candidate if self.previous else self.timeline.report(self.latest, every_page)),
            self.previous,
            f"(open {note})" if note and verdict == "mixed" else note,
        )

    @cached_property
    def cautions(self) -> list[str]:
        timeline, trend, settings = self.timeline, self.trend, self.timeline.settings
        cautions = [
            f"{counted(count, 'earlier run')} cannot be compared with the latest, because {reason}."
            for reason, count in Counter(timeline.left_out.values()).items()
            if self.previous or self.is_accepted
        ]
        if others := [run.settings for run in timeline.runs if run.settings != settings]:
            changed = [
                f"--{option} {value}"
                for option, value in _options(settings).items()
                if any(_options(other)[option] != value for other in others)
            ]
            runs = counted(len(others), "run with other settings was", "runs with other settings were")
            cautions.append(f"{runs} scored again with the latest ({listed(changed)}).")
        if self.previous:
            before, shared = timeline.runs[-2], len(self.previous.dataset.pages)
            if more := [len(run.hashes) for run in (self.latest, before) if len(run.hashes) > shared]:
                cautions.append(
                    f"the truth changed since {before.date}, so that run is compared on the "
                    f"{counted(shared, 'page')} that did not change, of {more[0]:,}."
                )
        if not self.previous:  # a comparison says so itself
            cautions += [
                check.text for check in timeline.report(self.latest, timeline.shared(self.latest)).copied_truth
            ]
        if any(len(run.hashes) > trend.pages for run in trend.runs):
            cautions.append(f"the truth changed, so the trend is on the {counted(trend.pages, 'page')} that never did.")
        if left_out := len(timeline.runs) - len(trend.runs):
            cautions.append(f"the trend leaves out {counted(left_out, 'run')} whose truth is mostly different.")
        return [f"{self.name}: {caution}" for caution in cautions]

    def _verdict(self, *, is_checked: bool, is_excused: bool) -> ModelVerdict:
        lines, is_better = self.lines.values(), bool(self.previous and self.previous.difference.is_better)
        if any(line.is_open for line in lines):
            return verdict_of(is_worse=True, is_better=is_better)
        if not is_checked:
            return "not compared"
        if self.previous is None:
            return "accepted" if is_excused or (self.is_accepted and self.timeline.left_out) else "first run"
        if is_excused or any(line.status == "accepted" and line.is_news for line in lines):
            return "accepted"
        return self.previous.verdict

    def _regression_entries(self) -> list[PairFinding]:
        """Each as it is now or, where gains or another fault leave no drop to explain, as it was when it opened."""
        runs, entries = self.timeline.runs, list[PairFinding]()
        shown = [each for each, line in self.lines.items() if line.is_current and line.status != "closed"]
        groups = [each.fault.group for each in shown]
        # The oldest first, since its comparison usually shows the later ones too.
        for regression in sorted(shown, key=lambda each: runs.index(each.reference)):
            own, line = (regression.reference, self.latest), self.lines[regression]
            older = [key for key in self._pairs if key[1] is self.latest and key[0].date < regression.reference.date]
            choices = [own] if own in self._pairs else [*older[-1:], own]
            for key in dict.fromkeys([*choices, (regression.reference, regression.opened)]):
                if key not in self._pairs and len(self._pairs) >= _MOST_PAIRS:
                    continue
                pair = self._pair(*key)
                untold = [each for each in pair.all_findings if all(each is not told.finding for told in entries)]
                if finding := _closest(regression.fault.group, groups, untold, self.timeline.shared(*key)):
                    as_of = None if key[1] is self.latest else key[1].date
                    entries.append(PairFinding(pair, finding, line.began, line.history, as_of))
                    break
        return entries

    def _pair(self, before: StoredRun, after: StoredRun) -> Pair:
        if (before, after) not in self._pairs:
            against = (
                f"the run before ({before.date})" if before is self.timeline.runs[-2] else f"its run of {before.date}"
            )
            when = "" if after is self.latest else f", as it was on {after.date}"
            self._pairs[before, after] = self._scored.pair(before, after, against + when)
        return self._pairs[before, after]


def _options(settings: Settings) -> dict[str, str]:
    min_scores = [str(settings.min_score), *(f"{name}={score}" for name, score in settings.class_min_scores)]
    return {"min-score": ",".join(min_scores), "iou": str(settings.iou), "protocol": settings.protocol}


def _closest(
    group: FaultGroup, rivals: list[FaultGroup], findings: list[ChangeFinding], compared: Bools
) -> ChangeFinding | None:
    """The finding of that group or, failing that, of a wider or narrower one that is not a rival's own."""
    others = {each: FaultGroup.of(each, compared) for each in findings if each.change.is_worse}
    likeness = {
        each: group.likeness(other)
        for each, other in others.items()
        if all(rival.likeness(other) <= group.likeness(other) for rival in rivals)
    }
    return max(likeness, key=likeness.__getitem__) if any(likeness.values()) else None
