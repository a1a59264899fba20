"""One model against one baseline: the tables, findings and verdict that the views show."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, count_by, number_distinct, sum_by
from layout_report.metrics.comparison.alignment import aligned, meanings_in, only_pages
from layout_report.metrics.comparison.changes import GROUP_METRICS
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.shifts import EMPTY_PAGES
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.comparison.turnover import kinds_of
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.model import Dataset
from layout_report.reporting.checks import Check
from layout_report.reporting.comparison.change_table import change_table
from layout_report.reporting.comparison.content_findings import content_findings
from layout_report.reporting.comparison.findings import ChangeFinding, change_findings
from layout_report.reporting.comparison.sentences import Wording
from layout_report.reporting.comparison.shortlist import shortlist
from layout_report.reporting.images.search import ImageSearch
from layout_report.reporting.report import Report
from layout_report.reporting.tables import TableData, rows_of, take_rows
from layout_report.reporting.wording import counted, listed

Verdict = Literal["regressed", "mixed", "unchanged", "improved"]
_FEW_DOCUMENTS = 10


def verdict_of(*, is_worse: bool, is_better: bool) -> Verdict:
    if is_worse:
        return "mixed" if is_better else "regressed"
    return "improved" if is_better else "unchanged"


def on_same_pages(baseline: Report, candidate: Report, pages: tuple[Ints, Ints]) -> tuple[Report, Report]:
    """Both on the given rows of their pages, with one truth and one list of classes. Scores are kept if they can be."""
    given = (baseline, candidate)
    datasets = aligned(*(only_pages(report.dataset, rows) for report, rows in zip(given, pages, strict=True)))
    images = candidate.inputs.images
    images = images if len(pages[1]) == len(images.names) else images.take(pages[1])
    return _on(baseline, datasets[0], images), _on(candidate, datasets[1], images)


def _on(report: Report, dataset: Dataset, images: ImageSearch) -> Report:
    if _is_same(report.dataset, dataset):
        return report
    checks = report.inputs.checks
    if dataset.classes_mostly_agree and not report.dataset.classes_mostly_agree:
        text = "Most of the truth's classes are missing, and count as wrong here. A class map can rename them."
        checks = (Check("missing_classes", 0, text, prominent=True),)
    return Report(replace(report.inputs, dataset=dataset, images=images, checks=checks), report.settings, report.date)


def _is_same(dataset: Dataset, other: Dataset) -> bool:
    return (
        (dataset.classes, dataset.pages.names) == (other.classes, other.pages.names)
        and meanings_in(dataset) == other.meanings
        and np.array_equal(dataset.model_has, other.model_has)
        and np.array_equal(dataset.pages.size, other.pages.size)
        and np.array_equal(dataset.truth.corners, other.truth.corners)
    )


class Pair:
    """The two reports come from `on_same_pages`. `model` and `against` are what the outputs call them."""

    def __init__(
        self, reports: tuple[Report, Report], model: str, against: str, thresholds: Thresholds, tries: int = 1
    ) -> None:
        self.baseline, self.candidate = reports
        self.model, self.against = model, against
        self.dataset, self.columns = self.candidate.dataset, self.candidate.columns
        self.difference = Difference(self.baseline.diagnosis, self.candidate.diagnosis, thresholds, tries)
        self.wording = Wording(self.difference, self.columns)

    @property
    def verdict(self) -> Verdict:
        return verdict_of(is_worse=self.difference.is_worse, is_better=self.difference.is_better)

    @cached_property
    def all_findings(self) -> list[ChangeFinding]:
        """The causes of the changes that count."""
        return change_findings(self.difference, self.wording)

    @cached_property
    def findings(self) -> list[ChangeFinding]:
        findings = shortlist(self.all_findings + content_findings(self.difference, self.wording, self.all_findings))
        # Where nothing counts, a gain that stood alone would pass for the whole story.
        return findings if self.verdict != "unchanged" or any(each.change.is_worse for each in findings) else []

    @cached_property
    def changes(self) -> TableData:
        """The rows of `difference.changes`, and after them the figures that only explain."""
        table = change_table(self.difference, self.all_findings)
        rows = len(table["metric"])
        return {"model": [self.model] * rows, "against": [self.against] * rows, **table}

    @cached_property
    def benchmark(self) -> dict[str, dict[str, Any]]:
        """The benchmark's rows of `changes`, by metric. A figure that neither model has is left out."""
        rows = np.flatnonzero(np.array(self.changes["scope"]) == "benchmark")
        return {row["metric"]: row for row in rows_of(take_rows(self.changes, rows))}

    def figures(self, side: Literal["baseline", "candidate"]) -> dict[str, float]:
        return {key: self.benchmark[key][side] if key in self.benchmark else np.nan for key in GROUP_METRICS}

    @cached_property
    def counted_changes(self) -> TableData:
        """Regressions first; within each direction the widest kind of scope, and then the largest."""
        changes = self.difference.changes
        order = np.lexsort((-np.abs(changes.change), changes.kind, changes.change > 0))
        return take_rows(self.changes, order[changes.counts[order]])

    @property
    def smallest_drops(self) -> dict[str, float]:
        """By metric: the smallest drop in the benchmark that would count, whatever its cause."""
        changes = self.difference.changes
        rows = np.flatnonzero((changes.scope == 0) & ~np.isnan(changes.least_fall))
        return {changes.metric[row]: float(changes.least_fall[row]) for row in rows}

    @property
    def sensitivity(self) -> str:
        """What `unchanged` is worth, as a sentence."""
        return sensitivity([self])

    @cached_property
    def regions(self) -> tuple[int, int]:
        """How many are newly broken, and how many newly fixed."""
        broken, fixed = self.difference.broken_and_fixed
        return int(broken.sum()), int(fixed.sum())

    @cached_property
    def faults(self) -> TableData:
        """The faults that came and went, by cause and class, the largest net change first."""
        turnover, classes = self.difference.turnover, self.dataset.classes
        sides = ((turnover.new, turnover.came), (turnover.old, turnover.gone))
        cause, label, called = (
            np.concatenate([getattr(faults, key)[rows] for faults, rows in sides])
            for key in ("cause", "label", "predicted_label")
        )
        called = np.where(cause == Cause.WRONG_CLASS, called, -1)
        kind, first = number_distinct(np.concatenate([kinds_of(each, len(classes))[rows] for each, rows in sides]))
        came, went = (count_by(part, len(first)).astype(int) for part in np.split(kind, [len(turnover.came)]))
        table: TableData = {
            "cause": [Cause(each).key for each in cause[first]],
            "class": [classes[each] for each in label[first]],
            "other_class": [classes[each] if each >= 0 else None for each in called[first]],
            "new_faults": came,
            "gone_faults": went,
            "net_faults": came - went,
        }
        return take_rows(table, np.lexsort((-came, -np.abs(came - went))))

    @cached_property
    def pages(self) -> TableData:
        """Every page, in the truth's order."""
        pages, difference = self.dataset.pages, self.difference
        broken, fixed = (sum_by(self.dataset.truth.page, each, len(pages)) for each in difference.broken_and_fixed)
        return {
            "page": pages.names,
            "document": [pages.documents.names[document] for document in pages.documents.index.tolist()],
            "broken": broken.astype(int),
            "fixed": fixed.astype(int),
            "new_faults": difference.page_faults[0].astype(int),
            "gone_faults": difference.page_faults[1].astype(int),
            "page_f1_change": difference.page_changes[0],
            "page_cote_change": difference.page_changes[1],
        }

    @cached_property
    def changed_pages(self) -> Ints:
        """The pages on which anything visible changed, the largest change first."""
        size = np.abs(np.nan_to_num(self.difference.page_changes)).sum(axis=0)
        changed = np.flatnonzero((size >= 0.0005) | np.any(self.difference.page_faults, axis=0))
        return changed[np.argsort(-size[changed], kind="stable")]

    @cached_property
    def confusion_change(self) -> Floats:
        """The change in the share of each truth class's pixels that go to each predicted class."""
        before, after = (report.evaluation.confusion().recall for report in (self.baseline, self.candidate))
        return after - before

    @cached_property
    def matrix_block(self) -> tuple[Ints, Ints]:
        """The truth's classes by those of either model."""
        rows, columns = self.candidate.matrix_block
        return rows, np.union1d(columns, self.baseline.matrix_block[1])

    @property
    def cautions(self) -> list[str]:
        return cautions_of([self])

    @cached_property
    def own_cautions(self) -> list[str]:
        """Those about the difference, and not about either model's inputs."""
        cautions = []
        if len(self.difference.emptied) and not any(
            each.kind == EMPTY_PAGES and each.change.is_worse for each in self.findings
        ):
            cautions.append(f"In {self.model}, {self.wording.causes.emptied_pages()}.")
        if len(self.difference.vanished):
            cautions.append(f"{self.model} {self.wording.vanished_classes()}.")
        documents = len(self.dataset.pages.documents.names)
        if documents < _FEW_DOCUMENTS and self.verdict != "unchanged" and min(self.regions):
            cautions.append(
                f"{self.model} was compared on only {counted(documents, 'document')}. The change is real on these "
                "pages, and more documents would tell whether it holds on others."
            )
        return cautions


def cautions_of(pairs: list[Pair]) -> list[str]:
    """Whatever changes how some pairs should be read. Each is said once, with the models that it holds for."""
    models: dict[str, dict[str, None]] = {}
    for pair in pairs:
        for name, side in ((pair.against, pair.baseline), (pair.model, pair.candidate)):
            for check in side.prominent_checks:
                models.setdefault(check.text, {})[name] = None
    about_inputs = [f"In {listed(list(names))}: {text}" for text, names in models.items()]
    return about_inputs + [caution for pair in pairs for caution in pair.own_cautions]


def sensitivity(pairs: list[Pair]) -> str:
    """The smallest drops that each of some comparisons would have caught, rounded up so that the sentence is true."""
    keys = [key for key in pairs[0].smallest_drops if all(key in pair.smallest_drops for pair in pairs)]
    figures: dict[int, list[str]] = {}  # by the drop, in thousandths
    for key in sorted(keys, key=lambda key: not key.startswith("f1")):
        drop = max(math.ceil(1000 * max(pair.smallest_drops[key] for pair in pairs) - 1e-6), 1)
        figures.setdefault(drop, []).append(pairs[0].columns[key].label.replace(", any class", " (any class)"))
    if not figures:
        return "There is no figure here that could have dropped."
    drops = [f"{drop / 1000:.3f} in {listed(names, 'or')}" for drop, names in figures.items()]
    return f"The smallest overall drop that would surely have been caught is {listed(drops)}."
