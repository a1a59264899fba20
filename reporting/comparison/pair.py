"""One model against one baseline: the tables, findings and verdict that the writers show."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from layout_report.checks import Check
from layout_report.comparison.findings import ChangeFinding, change_findings, shortlist
from layout_report.comparison.sentences import Wording, first_names
from layout_report.images.search import ImageSearch
from layout_report.metrics.arrays import Floats, Ints, count_by, number_distinct, sum_by
from layout_report.metrics.comparison.alignment import aligned, only_pages
from layout_report.metrics.comparison.changes import EVERY
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.figure_terms import GROUP_METRICS
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.model import Dataset
from layout_report.report import Report
from layout_report.tables import Table, rows_of, take_rows
from layout_report.wording import counted

Verdict = Literal["regressed", "mixed", "unchanged", "improved"]
WORST_FIRST: tuple[Verdict, ...] = ("regressed", "mixed", "unchanged", "improved")
_FEW_DOCUMENTS = 30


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
        self.difference = Difference(self.baseline.diagnosis, self.candidate.diagnosis, thresholds.min_change, tries)
        self.wording = Wording(self.difference, self.columns)

    @property
    def verdict(self) -> Verdict:
        return verdict_of(is_worse=self.difference.is_worse, is_better=self.difference.is_better)

    @cached_property
    def all_findings(self) -> list[ChangeFinding]:
        return change_findings(self.difference, self.wording)

    @cached_property
    def findings(self) -> list[ChangeFinding]:
        return shortlist(self.all_findings)

    @cached_property
    def changes(self) -> Table:
        changes, classes = self.difference.changes, self.dataset.classes
        labels, slices = changes.label.tolist(), changes.slice.tolist()
        why = {row: finding.summary for finding in self.all_findings for row in finding.explains.tolist()}
        scope = (changes.label != EVERY) + 2 * (changes.slice != EVERY)
        return {
            "model": [self.model] * len(changes),
            "against": [self.against] * len(changes),
            "scope": [("benchmark", "class", "slice", "class in slice")[each] for each in scope],
            "class": [None if label == EVERY else classes[label] for label in labels],
            "slice": [None if at == EVERY else "=".join(self.wording.slices[at]) for at in slices],
            "metric": changes.metric.tolist(),
            "baseline": changes.baseline,
            "candidate": changes.candidate,
            "change": changes.change,
            "low": changes.low,
            "high": changes.high,
            "p_value": changes.p_value,
            "counts": changes.counts,
            "outcome": [(None, "better", "worse")[each] for each in changes.counts * (1 + (changes.gain < 0))],
            "why": [why.get(row) for row in range(len(changes))],
        }

    @cached_property
    def benchmark(self) -> dict[str, dict[str, Any]]:
        """The benchmark's rows of `changes`, by metric. A figure that neither model has is left out."""
        changes = self.difference.changes
        rows = np.flatnonzero((changes.label == EVERY) & (changes.slice == EVERY))
        return {row["metric"]: row for row in rows_of(take_rows(self.changes, rows))}

    def figures(self, side: Literal["baseline", "candidate"]) -> dict[str, float]:
        return {key: self.benchmark[key][side] if key in self.benchmark else np.nan for key in GROUP_METRICS}

    @cached_property
    def counted_changes(self) -> Table:
        """Regressions first; within each direction the benchmark's, and then the largest."""
        changes = self.difference.changes
        is_part = (changes.label != EVERY) | (changes.slice != EVERY)
        order = np.lexsort((-np.abs(changes.change), is_part, changes.gain > 0))
        return take_rows(self.changes, order[changes.counts[order]])

    @cached_property
    def regions(self) -> tuple[int, int]:
        """How many are newly broken, and how many newly fixed."""
        broken, fixed = self.difference.broken_and_fixed
        return int(broken.sum()), int(fixed.sum())

    @cached_property
    def faults(self) -> Table:
        """The faults that came and went, by cause and class, the largest net change first."""
        difference, classes = self.difference, self.dataset.classes
        new, gone = difference.turnover.new, difference.turnover.gone
        cause, label, called = (
            np.concatenate(
                [getattr(difference.settled.faults, key)[new], getattr(difference.baseline.faults, key)[gone]]
            )
            for key in ("cause", "label", "predicted_label")
        )
        called = np.where(cause == Cause.WRONG_CLASS, called, -1)
        kind, first = number_distinct((cause * len(classes) + label) * (len(classes) + 1) + called + 1)
        came, went = (count_by(part, len(first)).astype(int) for part in np.split(kind, [len(new)]))
        table: Table = {
            "cause": [Cause(each).key for each in cause[first]],
            "class": [classes[each] for each in label[first]],
            "other_class": [classes[each] if each >= 0 else None for each in called[first]],
            "new_faults": came,
            "gone_faults": went,
            "net_faults": came - went,
        }
        return take_rows(table, np.lexsort((-came, -np.abs(came - went))))

    @cached_property
    def pages(self) -> Table:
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
    def summary(self) -> dict[str, Any]:
        """The pair's row of the JSON file."""
        pages, difference, labels = self.dataset.pages, self.difference, self.candidate.matrix_labels
        return {
            "model": self.model,
            "against": self.against,
            "verdict": self.verdict,
            "pages": len(pages),
            "resampled": difference.resampling.unit,
            "broken": self.regions[0],
            "fixed": self.regions[1],
            "empty_pages": [pages.names[page] for page in difference.emptied],
            "collapsed_documents": [pages.documents.names[each] for each in difference.collapses.document],
            "doubtful_documents": [pages.documents.names[each] for each in difference.collapses.doubtful],
            "faults": list(rows_of(self.faults)),
            "confusion_change": [
                {"class": labels[row], "other_class": labels[column], "change": self.confusion_change[row, column]}
                for row, column in np.argwhere(np.abs(np.nan_to_num(self.confusion_change)) > 1e-12).tolist()
            ],
        }

    @cached_property
    def passed_over(self) -> list[str]:
        """What may look like a regression or an improvement, and why it does not count."""
        difference, changes, sentences = self.difference, self.difference.changes, []
        if len(doubtful := difference.collapses.doubtful):
            names = first_names([self.dataset.pages.documents.names[each] for each in doubtful])
            sentences.append(
                f"F1 or COTe fell by half or more in {counted(len(doubtful), 'short document')} ({names}). That does "
                f"not count, since a short document can fall so far by chance."
            )
        if len(lucky := np.flatnonzero(changes.may_be_luck)):
            is_part = (changes.label != EVERY) | (changes.slice != EVERY)
            row = min(lucky.tolist(), key=lambda row: (changes.gain[row] > 0, is_part[row], -abs(changes.gain[row])))
            others = f", as may {counted(len(lucky) - 1, 'other change')}" if len(lucky) > 1 else ""
            sentences.append(
                f"{self.wording.change(row)}. That does not count: on so few documents it may be the luck of one "
                f"training run{others}."
            )
        if difference.discounted:
            some = counted(difference.discounted, "significant change does", "significant changes do")
            sentences.append(f"{some} not count, being due to boxes that moved by less than a pixel.")
        return [f"{self.model}, against {self.against}: {sentence}" for sentence in sentences]

    @cached_property
    def cautions(self) -> list[str]:
        """Whatever changes how this pair should be read."""
        cautions, documents = self.passed_over.copy(), len(self.dataset.pages.documents.names)
        if documents < _FEW_DOCUMENTS:
            caution = f"With only {counted(documents, 'document')}, a change must be large or widespread to count."
            if self.difference.resampling.unit == "pages":
                caution += " The intervals come from resampling pages, and hold for these documents only."
            cautions.append(caution)
        before, after = (
            [each.text for each in side.inputs.checks if each.prominent] for side in (self.baseline, self.candidate)
        )
        cautions += [text if text in before else f"In {self.model}: {text}" for text in after]
        cautions += [f"In {self.against}: {text}" for text in before if text not in after]
        if self.baseline.inputs.choices.get("class_map") != self.candidate.inputs.choices.get("class_map"):
            cautions.append(f"{self.model} and {self.against} were read with different class maps.")
        return cautions
