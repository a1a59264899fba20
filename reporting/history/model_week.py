"""One model's latest run against the one before, and against its best so far."""

import datetime
from collections import Counter
from functools import cached_property

import numpy as np

from layout_report.comparison.findings import ChangeFinding
from layout_report.comparison.pair import Pair, Verdict, on_same_pages, verdict_of
from layout_report.comparison.review import LEADING, Entry, Standing
from layout_report.history.dating import Dating
from layout_report.history.run_file import read_inputs
from layout_report.history.store import StoredRun
from layout_report.history.trend import Trend
from layout_report.metrics.arrays import Ints, mean_of_defined
from layout_report.metrics.comparison.alignment import same_pages
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.settings import Settings
from layout_report.report import Report
from layout_report.wording import counted, listed

_MEMORY = 12  # runs: after that, a loss in one class or page of a model that is better overall is an accepted trade


class ModelWeek:
    """`runs` are the model's, oldest first. `models` is how many share the chance of a false alarm."""

    def __init__(self, runs: list[StoredRun], settings: Settings, thresholds: Thresholds, models: int) -> None:
        self.latest, self.settings, self.thresholds = runs[-1], settings, thresholds
        self.name = self.latest.header.model
        reasons = [_why_incomparable(run, self.latest) for run in runs]
        self.runs = [run for run, reason in zip(runs, reasons, strict=True) if not reason]
        self.trend = Trend.of(self.runs, settings)
        self.cautions = [
            f"{self.name}: {counted(count, 'earlier run')} cannot be compared with the latest, because {reason}."
            for reason, count in Counter(filter(None, reasons)).items()
        ]
        self.cautions += self._footing()
        self.previous: Pair | None = None
        self.drifts: list[tuple[StoredRun, Pair]] = []
        if len(self.runs) > 1:
            self._compare(models)

    @property
    def pairs(self) -> list[Pair]:
        return [*filter(None, [self.previous]), *(pair for _, pair in self.drifts)]

    @property
    def verdict(self) -> Verdict | None:
        if self.previous is None:
            return None
        is_worse = any(pair.difference.is_worse for pair in self.pairs)
        return verdict_of(is_worse=is_worse, is_better=self.previous.difference.is_better)

    @property
    def standing(self) -> Standing:
        if self.previous is None:
            figures = {key: float(self.trend.series(key)[-1]) for key in LEADING}
            return Standing(self.name, None, figures, None, "no run to compare with")
        began = [each.first_run for each in self.entries if each.first_run]
        earlier = [run.date for run in began if run is not self.latest]
        since = f"since {min(earlier)}" if earlier else ""
        note = f"(regressed {since})" if since and self.verdict == "mixed" else since
        is_old_news = bool(earlier) and self.latest not in began and not self.previous.difference.is_worse
        return Standing(self.name, self.verdict, self.previous.figures("candidate"), self.previous, note, is_old_news)

    @cached_property
    def entries(self) -> list[Entry]:
        """This week's findings, and the regressions that are still open. A fault is told once, from its beginning."""
        dating = Dating(self.trend, self.settings)
        found = [
            self._dated(pair, finding, dating.began(run, pair, finding))
            for run, pair in self.drifts
            for finding in pair.findings
            if finding.is_worse
        ]
        if self.previous:
            found += [
                self._dated(self.previous, finding, self.latest) if finding.is_worse else Entry(self.previous, finding)
                for finding in self.previous.findings
            ]
        told: dict[tuple[object, ...], Entry] = {}
        for entry in found:
            each = entry.finding
            pages = entry.pair.dataset.pages
            where = frozenset(pages.names[page] for page in each.pages) if each.kind == "empty_pages" else each.document
            key = (each.kind, each.is_worse, each.class_name, each.other_class, where)
            if key not in told or entry.first_run is self.latest is told[key].first_run:
                told[key] = entry
        return list(told.values())

    def _compare(self, models: int) -> None:
        latest = self.latest.report(self.settings)

        def against(run: StoredRun, role: str, tries: int) -> Pair:
            pages = same_pages(run.prints, self.latest.prints)
            reports = on_same_pages(run.report(self.settings), latest, pages)
            pair = Pair(reports, self.name, f"{role} ({run.date})", self.thresholds, tries)
            if more := [len(each.prints) for each in (self.latest, run) if len(each.prints) > len(pages[0])]:
                self.cautions.append(
                    f"{self.name}: the truth changed since {run.date}, so that run is compared on the "
                    f"{counted(len(pages[0]), 'page')} that did not change, of {more[0]:,}."
                )
            return pair

        # Half the chance of a false alarm goes to the run before, and half to all those that the best is picked from.
        older = len(self.runs) - 2
        self.previous = against(self.runs[-2], "the run before", models * (2 if older else 1))
        best = self._best_run()
        if best not in self.runs[-2:]:
            self.drifts.append((best, against(best, "its best run", 2 * models * older)))
        name, run = self._furthest_class(np.bincount(latest.dataset.truth.label), latest.dataset.classes)
        is_told = any(each.is_worse and each.class_name == name for pair in self.pairs for each in pair.findings)
        if run not in (best, *self.runs[-2:]) and not is_told:
            pair = against(run, f"its best run for {name}", 2 * models * older)
            if any(each.is_worse and each.class_name == name for each in pair.findings):
                self.drifts.append((run, pair))
        if not any(len(pair.difference.emptied) for _, pair in self.drifts) and (full := self._before_emptying(latest)):
            pair = against(full, "its run before pages emptied", 2 * models * older)
            if len(pair.difference.emptied):
                self.drifts.append((full, pair))

    def _before_emptying(self, latest: Report) -> StoredRun | None:
        """The last recent run with boxes on a page that has been empty for two. A better model can hide that too."""
        dataset = latest.dataset
        empty = self.latest.prints[
            np.setdiff1d(dataset.truth.page, dataset.predictions.page[latest.evaluation.is_kept])
        ]
        for run in reversed(self.trend.runs[-1 - _MEMORY : -1]):
            if not len(empty):
                break
            boxes = read_inputs(run.path).dataset.predictions
            had_boxes = np.isin(empty, run.prints[boxes.page[boxes.score >= self.settings.min_score]])
            if had_boxes.any() and run is not self.runs[-2]:
                return run
            empty = empty[~had_boxes]
        return None

    def _best_run(self) -> StoredRun:
        """By the mean of the leading figures. Of equals, the latest."""
        merit = np.nan_to_num(mean_of_defined(np.array([self.trend.series(key) for key in LEADING]), axis=0))
        return self.trend.runs[int(np.flatnonzero(merit >= merit.max() - 1e-12)[-1])]

    def _furthest_class(self, regions: Ints, classes: tuple[str, ...]) -> tuple[str, StoredRun]:
        """The class whose AP is most clearly below its recent best, and that run. Gains elsewhere can hide this."""
        furthest, clearest = ("", self.latest), 0.0
        for name, count in zip(classes, regions, strict=False):
            recent = np.nan_to_num(self.trend.series("ap", name))[::-1][: _MEMORY + 1]
            gap = recent.max() - recent[0]
            if gap >= self.thresholds.min_change and gap * np.sqrt(count) > clearest:
                furthest, clearest = (name, self.trend.runs[-1 - recent.argmax()]), gap * np.sqrt(count)
        return furthest

    def _dated(self, pair: Pair, finding: ChangeFinding, began: StoredRun) -> Entry:
        if began is self.latest:
            return Entry(pair, finding, began, "It is new in the latest run.")
        ago = counted(len(self.runs) - 1 - self.runs.index(began), "run")
        return Entry(pair, finding, began, f"It began in {_week(began.date)}, {ago} ago.")

    def _footing(self) -> list[str]:
        cautions, trend, settings = [], self.trend, self.settings
        if others := [run.settings for run in self.runs if run.settings != settings]:
            changed = [
                f"--{key.replace('_', '-')} {getattr(settings, key)}"
                for key in ("min_score", "iou", "protocol")
                if any(getattr(other, key) != getattr(settings, key) for other in others)
            ]
            runs = counted(len(others), "run with other settings was", "runs with other settings were")
            cautions.append(f"{self.name}: {runs} scored again with the latest ({listed(changed)}).")
        if any(len(run.prints) > trend.pages for run in trend.runs):
            cautions.append(
                f"{self.name}: the truth changed, so the trend is on the {counted(trend.pages, 'page')} that never did."
            )
        if left_out := len(self.runs) - len(trend.runs):
            cautions.append(
                f"{self.name}: the trend, and the search for the best run, leave out {counted(left_out, 'run')} "
                "whose truth is mostly different."
            )
        return cautions


def _why_incomparable(run: StoredRun, latest: StoredRun) -> str | None:
    shared = np.isin(run.prints, latest.prints).sum()
    if shared == min(len(run.prints), len(latest.prints)):
        return None
    for option in ("class_map", "shapes", "page_size"):
        if run.header.choices.get(option) != latest.header.choices.get(option):
            return f"--{option.replace('_', '-')} was different, and boxes are stored as it left them"
    return None if shared else "no page has the same name and truth"


def _week(date: datetime.date) -> str:
    return f"week {date.isocalendar().week} ({date})"
