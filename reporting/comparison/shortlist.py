"""Which of a comparison's findings are worth a reader's time."""

import numpy as np

from layout_report.metrics.comparison.explanations import MOST
from layout_report.metrics.comparison.scopes import Scope
from layout_report.metrics.comparison.shifts import (
    STACKED,
)
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.harms import Way
from layout_report.reporting.comparison.findings import Change, ChangeFinding, rank_of

_BESIDE_THE_LARGEST = 0.1  # of its harm, for an improvement that explains no change
_MOST_FINDINGS, _MOST_IMPROVEMENTS = 5, 2  # the latter beside as many regressions


def shortlist(findings: list[ChangeFinding]) -> list[ChangeFinding]:
    """The first by rank. An improvement takes no regression's place, and a slight finding is told only alone."""
    least = _BESIDE_THE_LARGEST * max((each.change.harm for each in findings), default=0)
    findings = sorted(findings, key=rank_of)
    known = [(each, each.change.shift) for each in findings if each.change.is_worse and each.change.shift]
    reasons = [each for each, _ in known if Scope() in each.change.scopes]
    harmless = [each for each, shift in known if shift and shift.is_harmless and each.change.why]
    first = [each for each in findings[:1] if each.change.is_worse]
    findings = [each for each in findings if each.change.is_worse or _is_clear_gain(each.change, least)]
    findings = [each for each in findings if not each.change.is_slight] or findings[:1]
    worse, better = (
        _worth_telling([each for each in findings if each.change.is_worse == side]) for side in (True, False)
    )
    # It helps to know that what fails the gate does no harm; and a plain regression needs pages to look at.
    worse = worse or harmless[:1] or first * (not any(each.change.scopes for each in better))
    if reasons and not any(each in reasons for each in worse[:_MOST_FINDINGS]):
        worse = [*worse[: _MOST_FINDINGS - 1], reasons[0]]  # why the benchmark fell is always told, if it is known
    return [*worse[:_MOST_FINDINGS], *better[: max(_MOST_FINDINGS - len(worse), _MOST_IMPROVEMENTS)]]


def _is_clear_gain(change: Change, least_harm: float) -> bool:
    """A score can rise because right boxes went, or because one fault took another's place."""
    is_sizeable = bool(change.scopes) or change.harm >= least_harm
    return is_sizeable and not (change.is_slight or change.is_change_of_fault)


def _worth_telling(findings: list[ChangeFinding]) -> list[ChangeFinding]:
    """One fault in place of another is told only where no other finding is as large. Stacked boxes tell of repeats."""
    shifts = [each.change.shift for each in findings if each.change.shift]
    stacked = np.concatenate([[-1], *(shift.regions for shift in shifts if shift.kind == STACKED)])
    repeats = [each for each in findings if each.change.shift and each.change.shift.way == Way.DOUBLED]
    findings = [each for each in findings if not (each in repeats and np.isin(each.regions, stacked).mean() >= MOST)]
    if any(each.change.harms_content for each in findings if each.change.shift and each.change.shift.sort is None):
        # Boxes over several regions are mostly the very ones that such a finding blames.
        findings = [each for each in findings if not (each.change.shift and each.change.shift.sort == Cause.MERGE)]
    harmless = [each for each in findings if each.change.shift and each.change.shift.way == Way.REGROUPED]
    findings = [each for each in findings if each not in harmless[1:]]
    largest = max((each.count for each in findings if not each.change.is_change_of_fault), default=0)
    return [each for each in findings if not each.change.is_change_of_fault or each.count > largest]
