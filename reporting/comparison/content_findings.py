"""A comparison's findings about the content, in the words of one model's findings."""

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.comparison.content_shifts import content_shifts
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.scorecard import INTACT, READ
from layout_report.metrics.comparison.shifts import Shift
from layout_report.metrics.content import fates
from layout_report.metrics.diagnosis.harms import Way
from layout_report.reporting.comparison.findings import Change, ChangeFinding, evidence_of
from layout_report.reporting.comparison.sentences import Wording
from layout_report.reporting.findings.finding import Finding
from layout_report.reporting.findings.sentences import describe_part
from layout_report.reporting.wording import counted, listed, sentences


def content_findings(difference: Difference, wording: Wording, others: list[ChangeFinding]) -> list[ChangeFinding]:
    """What the `others`, which explain the figures, leave untold."""
    findings = []
    for is_worse in (True, False):
        changes = [each.change for each in others if each.change.is_worse == is_worse and not each.change.is_slight]
        told = [change.shift for change in changes if change.shift and not change.shift.is_harmless]
        shifts = content_shifts(*difference.ordered(worse=is_worse), told)
        shifts = [shift for shift in shifts if is_worse or _is_mended(difference, shift)]
        findings += [_finding(difference, wording, shift, is_worse=is_worse) for shift in shifts]
    return findings


def _is_mended(difference: Difference, shift: Shift) -> bool:
    """Its fate is rarer over all classes, and most of its regions are intact, or at least rid of it and read."""
    regions = difference.baseline.harms.region[shift.came]
    was, now = (run.evaluation.fates.fate for run in (difference.baseline, difference.candidate))
    fate = np.bincount(was[regions]).argmax()
    harms = difference.candidate.harms
    is_gone = np.isin(regions, harms.region[harms.cause == shift.way]).mean() < 1 / 2
    is_rescue = difference.rises.counts[READ, 0] and fate in (fates.LOST, fates.MISTAKEN) and is_gone
    return bool(
        (is_rescue or np.mean(now[regions] == fates.INTACT) >= 1 / 2) and (now == fate).sum() < (was == fate).sum()
    )


def _finding(difference: Difference, wording: Wording, shift: Shift, *, is_worse: bool) -> ChangeFinding:
    changes, classes, (better, worse) = (
        difference.changes,
        difference.dataset.classes,
        difference.ordered(worse=is_worse),
    )
    case, sign = evidence_of(shift, worse), 1 if is_worse else -1
    (lead,) = np.flatnonzero((changes.scope == 0) & (changes.figure == INTACT)).tolist()
    claim, net = describe_part(case), len(shift.came) - len(shift.gone)
    before, after = (int(shift.before), int(shift.after))[::sign]
    regions = counted(after, "region" if shift.label is None else f"{classes[shift.label]} region")
    total = f"{regions if after else 'no' + regions[1:]} {'is' if after == 1 else 'are'} now {case.fate}"
    total = f"In all, {total}, {'up' if is_worse else 'down'} from {f'{before:,}' if before else 'none'}."
    what = f"{'Newly harmed:' if is_worse else 'In the baseline,'} {claim}"
    fared = _fared(better.evaluation.fates.fate[case.regions], is_worse=is_worse)
    was_under = np.isin(case.regions, better.harms.region[better.harms.cause == Way.CALLED]).mean() >= 1 / 2
    if is_worse and case.way == Way.CALLED and was_under:
        fared += " Most lay under such boxes then too, but also had one of the right kind."
    counts = difference.is_worse if is_worse else difference.is_better
    worth = sentences(fared, total, "The verdict does not rest on this." * (not counts))
    was, now = (run.evaluation.fates.fate == fates.INTACT for run in (better, worse))
    spoilt = int(was[case.regions].sum() - now[better.harms.region[shift.gone]].sum())
    change = Change(
        is_worse=is_worse,
        harm=net,
        harms_content=True,
        is_change_of_fault=False,
        is_slight=False,
        summary=wording.summary(shift),
        in_retrospect=sentences(what, worth),
        lead=lead,
        why={},
        scopes=frozenset(),
        shift=shift,
        place=None,
    )
    return Finding(
        kind=case.kind,
        what=what,
        worth=worth,
        change=change,
        count=net,
        cost=0.0,
        pages=case.pages,
        regions=case.regions,
        boxes=case.boxes,
        faults=case.faults,
        fate=case.fate,
        intact_gain=sign * spoilt / case.all_regions,
        class_name=None if shift.label is None else classes[shift.label],
        other_class=None if shift.other_label is None else classes[shift.other_label],
    )


def _fared(fate: Ints, *, is_worse: bool) -> str:
    """In the better model: "Before, 8 of those regions were intact and 2 repeated."."""
    count = np.bincount(fate)
    first, *rest = [int(each) for each in np.argsort(-count, kind="stable") if count[each]]
    verb = (("is", "are"), ("was", "were"))[is_worse][int(count[first] > 1)]
    some = f"{count[first]:,} of those regions {verb}" if rest else f"all those regions {verb}"
    parts = [f"{some} {fates.FATES[first]}", *(f"{count[each]:,} {fates.FATES[each]}" for each in rest)]
    return f"{'Before,' if is_worse else 'Now'} {listed(parts)}."
