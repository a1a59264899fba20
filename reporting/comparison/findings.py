"""A comparison's findings: regressions first, the costliest on top, and then improvements."""

from dataclasses import dataclass

import numpy as np

from layout_report.comparison.sentences import KIND_LABELS, NO_CAUSE_FOUND, SCORES, UNEXPLAINED, Wording
from layout_report.findings.finding import EXAMPLE_PAGES
from layout_report.findings.ranking import MOST_FINDINGS
from layout_report.metrics.arrays import Floats, Ints, sum_by
from layout_report.metrics.comparison.changes import EVERY, slice_sums
from layout_report.metrics.comparison.difference import (
    BREAKAGE,
    COLLAPSED_DOCUMENT,
    EMPTY_PAGES,
    Difference,
    Explanation,
)
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.costs import costs_of

_FOR_BOXES = ("ap", "map", "f1", "recall", "pixel_f1", "cote", "coverage", "overlap", "trespass", "excess")
_FOR_AREAS = ("cote", *_FOR_BOXES)
_STEADY = 0.2  # of AP's change: an F1 that moves less than this has not moved
_MOST_IMPROVEMENTS = 4  # where there are regressions too


@dataclass(frozen=True)
class ChangeFinding:
    kind: str  # a key of `KIND_LABELS`
    is_worse: bool
    text: str
    summary: str  # the cause in a few words
    cost: float  # what mending it would gain in mAP or COTe; negative for an improvement
    count: int  # the net number of faults
    pages: Ints  # every page that shows it, the clearest first
    lead: int | None  # the row of the changes that the text quotes
    explains: Ints  # the rows of which it is the main cause
    class_name: str | None = None
    other_class: str | None = None
    slice: str | None = None  # "key=value"
    document: str | None = None
    place: Ints | None = None  # the pages of that slice or document

    @property
    def examples(self) -> Ints:
        return self.pages[:EXAMPLE_PAGES]

    @property
    def outcome(self) -> str:
        return "worse" if self.is_worse else "better"

    @property
    def is_breakage(self) -> bool:
        return self.kind in BREAKAGE

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.is_worse, -abs(self.cost)


def change_findings(difference: Difference, wording: Wording) -> list[ChangeFinding]:
    """Every counted change is explained by one of them."""
    findings: list[ChangeFinding] = []
    for is_worse in (True, False):
        explanations = [each for each in difference.explanations if each.is_worse == is_worse]
        costs = _costs(difference, explanations, is_worse)
        for explanation, cost in sorted(zip(explanations, costs, strict=True), key=lambda each: not len(each[0].leads)):
            findings.append(_explained(difference, wording, explanation, cost, [each.lead for each in findings]))
        explained = [row for each in explanations for row in each.leads]
        findings += _unexplained(difference, wording, np.setdiff1d(difference.counted(worse=is_worse), explained))
    return sorted(findings, key=lambda finding: finding.rank)


def shortlist(findings: list[ChangeFinding]) -> list[ChangeFinding]:
    """At most ten of the ranked findings, with all breakage and room for some improvements."""
    worse, better = ([each for each in findings if each.is_worse == side] for side in (True, False))
    better = better[: max(MOST_FINDINGS - len(worse), _MOST_IMPROVEMENTS)]
    kept = sorted(worse, key=lambda finding: not finding.is_breakage)[: MOST_FINDINGS - len(better)]
    return sorted([*kept, *better], key=lambda finding: finding.rank)


def _costs(difference: Difference, explanations: list[Explanation], is_worse: bool) -> list[float]:
    """Measured by mending the faults in the model that has them. A looser fit is no fault, so it has its change."""
    if not explanations:
        return []
    model = difference.settled if is_worse else difference.baseline
    costs = costs_of(model.judged, model.faults, [each.shift.faults for each in explanations])
    mended = np.nan_to_num(np.fmax(costs.map, costs.cote)).clip(0)
    if any(len(each.changes) for each in explanations):
        # Many collapsed documents are the symptom, and rank after its causes.
        mended[[each.shift.kind == COLLAPSED_DOCUMENT and not each.shift.place for each in explanations]] = 0
    return [
        _for_benchmark(difference, each.leads) if each.shift.kind == "fit" else float(cost)
        for each, cost in zip(explanations, mended, strict=True)
    ]


def _for_benchmark(difference: Difference, rows: Ints) -> float:
    """The largest of some changes, once each is spread over all classes and pages."""
    changes, dataset = difference.changes, difference.dataset
    of_pages = slice_sums(dataset.pages, np.full(len(dataset.pages), 1 / len(dataset.pages)))[changes.slice[rows]]
    classes = np.where(changes.label[rows] == EVERY, 1, dataset.truth_has.sum())
    return float((np.abs(changes.change[rows]) * of_pages / classes).max(initial=0))


def _explained(
    difference: Difference, wording: Wording, explanation: Explanation, cost: float, quoted: list[int | None]
) -> ChangeFinding:
    shift, dataset = explanation.shift, difference.dataset
    place, events = shift.place, shift.events
    at = (place.key, place.value) if place and place.key != DOCUMENT else None
    lead, document = None, place.value if place and not at else None
    if shift.kind in BREAKAGE:
        text = wording.breakage(shift)
    else:
        # Two findings should not open with the same figure.
        fresh = np.setdiff1d(explanation.changes, [row for row in quoted if row is not None])
        rows = fresh if len(fresh) else explanation.changes
        order = _FOR_AREAS if shift.kind in ("merge", "duplicate") else _FOR_BOXES
        lead = _lead(difference, rows, order, shift.label, wording.slices.index(at) if at else None)
        text = f"{wording.change(lead)}: {wording.cause(explanation, lead)}."
    net = sum_by(events.page, events.amount, len(dataset.pages))
    pages = _most_first(net, place.pages if place else np.arange(len(net)))
    if shift.kind == EMPTY_PAGES:
        pages = difference.emptied[np.argsort(-net[difference.emptied], kind="stable")]
        documents = np.unique(dataset.pages.documents.index[pages])
        document = dataset.pages.documents.names[documents[0]] if len(documents) == 1 else None
    return ChangeFinding(
        kind=shift.kind,
        is_worse=explanation.is_worse,
        text=text,
        summary=wording.summary(shift),
        cost=cost if explanation.is_worse else -cost,
        count=0 if shift.kind == "fit" else int(events.amount.sum()),
        pages=pages if len(pages) or not place else place.pages,
        lead=lead,
        explains=explanation.leads,
        class_name=None if shift.label is None else dataset.classes[shift.label],
        other_class=None if shift.other_label is None else dataset.classes[shift.other_label],
        slice="=".join(at) if at else None,
        document=document,
        place=place.pages if place else None,
    )


def _unexplained(difference: Difference, wording: Wording, rows: Ints) -> list[ChangeFinding]:
    """For changes in one direction that no shift accounts for. If only AP moved, the cause is in the scores."""
    changes, dataset = difference.changes, difference.dataset
    of_f1 = {(changes.label[row], changes.slice[row]): row for row in np.flatnonzero(changes.metric == "f1")}
    f1 = changes.change[[of_f1.get((changes.label[row], changes.slice[row]), row) for row in rows]]
    is_ap = np.isin(changes.metric[rows], ["ap", "map"]) & (np.abs(f1) < _STEADY * np.abs(changes.change[rows]))
    findings = []
    for kind, some in ((SCORES, rows[is_ap]), (UNEXPLAINED, rows[~is_ap])):
        if not len(some):
            continue
        lead = _lead(difference, some, _FOR_BOXES, None, None)
        label, at, sign = changes.label[lead], changes.slice[lead], 1 if changes.gain[lead] < 0 else -1
        inside = np.arange(len(dataset.pages))
        if at != EVERY:
            key, value = wording.slices[at]
            grouping = dataset.pages.attributes[key]
            inside = np.flatnonzero(grouping.index == grouping.names.index(value))
        if label != EVERY:
            inside = np.intersect1d(inside, dataset.truth.page[dataset.truth.label == label])
        finding = ChangeFinding(
            kind=kind,
            is_worse=sign > 0,
            text=f"{wording.change(lead)}: {NO_CAUSE_FOUND[kind]}.",
            summary=KIND_LABELS[kind],
            cost=sign * _for_benchmark(difference, some) if kind == SCORES else 0.0,  # nothing to mend
            count=0,
            pages=_most_first(sign * difference.page_loss, inside),
            lead=lead,
            explains=some,
            class_name=None if label == EVERY else dataset.classes[label],
            slice=None if at == EVERY else "=".join(wording.slices[at]),
        )
        findings.append(finding)
    return findings


def _lead(difference: Difference, rows: Ints, order: tuple[str, ...], label: int | None, at: int | None) -> int:
    """The change to quote: that of the cause's own class, or else the benchmark's, or else its slice's."""
    changes = difference.changes

    def rank(row: int) -> tuple[bool, bool, bool, int, float]:
        scope = (changes.label[row], changes.slice[row])
        place = order.index(changes.metric[row])
        return scope[0] != label, scope != (EVERY, EVERY), scope[1] != at and label is None, place, -abs(change[row])

    change = changes.change
    return min(map(int, rows), key=rank)


def _most_first(per_page: Floats, pages: Ints) -> Ints:
    pages = pages[per_page[pages] > 0]
    return pages[np.argsort(-per_page[pages], kind="stable")]
