"""A comparison's findings: regressions first, the most harmful on top, and then improvements."""

import math
from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, count_by, ratio
from layout_report.metrics.comparison.box_shifts import SPECK
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.explanations import FAIR_PART, FEW, MOST, Explanation
from layout_report.metrics.comparison.harm_table import CUT_OFF, NAMING
from layout_report.metrics.comparison.moves import Moves, moves_of, swapped_for_worse
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scopes import EVERY, KINDS, Scope
from layout_report.metrics.comparison.scorecard import COTE, F1, INTACT, MAP, ORDER, READ
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    HANDFUL,
    MISSING_CLASS,
    SCORES,
    STACKED,
    WEAK_BOXES,
    Shift,
)
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.costs import costs_of
from layout_report.metrics.diagnosis.habits import Habit
from layout_report.metrics.diagnosis.harms import IN_DOUBT, Way, mishaps
from layout_report.reporting.blocks.text import Outcome
from layout_report.reporting.comparison.move_words import fates_in_words, moves_in_words
from layout_report.reporting.comparison.sentences import UNEXPLAINED, Wording
from layout_report.reporting.findings.evidence import Evidence
from layout_report.reporting.findings.finding import GAINS, Finding
from layout_report.reporting.wording import sentences

_LESSER_HARM = 0.1  # what any wrong region or false box weighs, beside a region that is no longer intact
_QUOTED: dict[int | None, tuple[int, ...]] = {  # the figures that show a way best come first
    **dict.fromkeys((Way.MERGED, Way.DOUBLED), (COTE, INTACT, F1, MAP, READ, ORDER)),
    **dict.fromkeys(CUT_OFF, (INTACT, MAP, F1, COTE, READ, ORDER)),
    **dict.fromkeys((Way.MISSED, Way.CALLED), (READ, MAP, F1, INTACT, COTE, ORDER)),
    Way.JUMP: (ORDER, INTACT, MAP, F1, COTE, READ),
}
_PUBLIC_KINDS = {WEAK_BOXES: SCORES, STACKED: Cause.DUPLICATE.key}


@dataclass(frozen=True, eq=False)
class Change:
    """What a finding says of two models. Its `count` is then the net number of regions, or of false boxes."""

    is_worse: bool
    harm: float  # in regions whose content is spoilt
    harms_content: bool  # of more than one or two regions
    is_change_of_fault: bool  # most of its regions are no better off in the other model
    is_slight: bool  # so that it is told only for want of another
    summary: str  # the cause in a few words
    in_retrospect: str  # its sentence without "now", for a run that is not the latest
    lead: int  # the row of the changes that the sentence quotes
    why: dict[int, str]  # the rows of which it is the main cause, and what a table says of each
    scopes: frozenset[Scope]  # of the changes of which it accounts for a fair part
    shift: Shift | None
    place: Ints | None  # the pages of its slices or documents

    @property
    def outcome(self) -> Outcome:
        return "worse" if self.is_worse else "better"


ChangeFinding = Finding[Change]


def rank_of(finding: ChangeFinding) -> tuple[bool, float, float]:
    return not finding.change.is_worse, -finding.change.harm, -abs(finding.cost)


def change_findings(difference: Difference, wording: Wording) -> list[ChangeFinding]:
    findings: list[ChangeFinding] = []
    for is_worse in (True, False):
        explanations = difference.explanations(worse=is_worse)
        worse = difference.ordered(worse=is_worse)[1]
        cases = [_evidence(each.shift, worse) for each in explanations]
        for explanation, case, gains in zip(explanations, cases, _gains(worse, explanations, cases), strict=True):
            lead = _lead(difference, explanation, [each.change.lead for each in findings])
            findings.append(_finding(difference, wording, explanation, lead, case, gains))
    return sorted(findings, key=rank_of)


def evidence_of(shift: Shift, worse: Run) -> Evidence:
    """The harms that only the worse model does, as a habit of its own."""
    table, way = worse.harms, Way(shift.way or Way.MISSED)
    habit = Habit(way, table.harms.take(shift.came), table.page[shift.came], shift.label, shift.other_label)
    return Evidence(worse.diagnosis, habit, of_content=worse.of_content)


def _evidence(shift: Shift | None, worse: Run) -> Evidence | None:
    if shift is None or shift.way == NAMING or shift.kind == MISSING_CLASS or not len(shift.came):
        return None
    return evidence_of(shift, worse)


def _gains(worse: Run, explanations: list[Explanation], cases: list[Evidence | None]) -> list[dict[str, float]]:
    """Measured by mending the net number of faults, in the model that has them."""
    scenarios = [_surplus(each.shift, case) for each, case in zip(explanations, cases, strict=True)]
    if not any(map(len, scenarios)):
        return [{} for _ in scenarios]
    costs = costs_of(worse.diagnosis.judged, worse.diagnosis.faults, scenarios)
    rows = np.array([costs.map, costs.cote, costs.f1]).T.tolist()
    return [
        {key: gain for key, gain in zip(GAINS, row, strict=True) if len(faults) and not np.isnan(gain)}
        for row, faults in zip(rows, scenarios, strict=True)
    ]


def _count(shift: Shift | None) -> int:
    if shift is None or not (len(shift.came) or shift.box_losses or shift.kind == MISSING_CLASS):
        return 0
    return len(shift.came) if shift.kind == EMPTY_PAGES else round(shift.size)


def _surplus(shift: Shift | None, case: Evidence | None) -> Ints:
    """As many of the faults behind the new harms as make up the net loss, evenly spread."""
    # A clipped region whose box is a hit has no fault, so mending the others would tell only part of the cost.
    if shift is None or case is None or (case.way in CUT_OFF and len(case.faults) < len(case.regions)):
        return np.zeros(0, np.int64)
    faults = case.faults
    count = math.ceil(len(faults) * _count(shift) / len(shift.came))
    return faults[np.linspace(0, len(faults) - 1, count, dtype=np.int64)]


def _finding(
    difference: Difference,
    wording: Wording,
    explanation: Explanation,
    lead: int,
    case: Evidence | None,
    gains: dict[str, float],
) -> ChangeFinding:
    changes, shift, classes = difference.changes, explanation.shift, difference.dataset.classes
    is_worse, scopes = bool(changes.change[lead] < 0), changes.scopes
    sign, share = 1 if is_worse else -1, dict(zip(explanation.rows.tolist(), explanation.shares, strict=True))
    summary, (better, worse) = wording.summary(shift), difference.ordered(worse=is_worse)
    moves = moves_of(shift, better, worse) if shift else Moves()
    has_other_harms = moves.sunk >= FAIR_PART * moves.came > 0
    is_sure = lead in explanation.leads and not (has_other_harms or _is_shaky(difference, shift, lead))
    told_share = share[lead] if is_sure else min(share[lead], FAIR_PART)
    mended = [gains[key] for key in GAINS[:2] if key in gains]
    if shift is None:
        scope, inside = scopes.names[changes.scope[lead]], scopes.pages(changes.scope[lead])
        class_name, other_class = scope.class_name, None
        slices, documents = (tuple(filter(None, [name])) for name in (scope.slice, scope.document))
        pages, place = _most_first(sign * difference.page_loss, inside), inside if slices or documents else None
    else:
        class_name, other_class = (None if each is None else classes[each] for each in (shift.label, shift.other_label))
        slices, documents = _place_names(difference, shift)
        pages = _clearest_first(shift, better, worse)
        place = shift.place.pages if shift.place else None
    worth = moves_in_words(shift, moves, is_worse=is_worse)
    if shift and shift.box_losses and worse.of_content:
        fate, other_fate = (run.evaluation.fates.fate[shift.regions] for run in (better, worse))
        worth = fates_in_words(fate, other_fate, moves, is_worse=is_worse)
    with_fate = (worse.evaluation.fates.fate != NO_FATE).sum()
    change = Change(
        is_worse=is_worse,
        harm=_content_harm(shift, moves) + _LESSER_HARM * (shift.size if shift and not shift.is_harmless else 0),
        harms_content=_content_harm(shift, moves) > FEW,
        is_change_of_fault=moves.is_change_of_fault,
        is_slight=shift is None or _is_slight(difference, shift, moves, explanation, lead),
        summary=summary,
        lead=lead,
        why={row: summary + " (in part)" * bool(shift and share[row] < MOST) for row in explanation.leads.tolist()},
        scopes=frozenset(scopes.names[scope] for scope in changes.scope[explanation.rows].tolist()),
        shift=shift,
        place=place,
        in_retrospect=sentences(wording.in_retrospect.finding(shift, lead, told_share), worth),
    )
    return Finding(
        kind=_kind(shift, case),
        change=change,
        what=wording.finding(shift, lead, told_share),
        worth=worth,
        regions=np.setdiff1d(np.append(worse.harms.region[shift.came], shift.regions), -1) if shift else pages[:0],
        boxes=np.flatnonzero(np.isin(worse.harms.of_prediction, shift.came)) if shift else pages[:0],
        faults=case.faults if case else pages[:0],
        fate=case.fate if case else None,
        intact_gain=sign * float(ratio(moves.spoilt, with_fate)) if shift and worse.of_content else math.nan,
        cost=sign * max(0.0, *(mended or [float(explanation.benchmark_drop)])),
        count=_count(shift),
        pages=pages,
        gains={key: sign * gain for key, gain in gains.items()},
        class_name=class_name,
        other_class=other_class,
        slices=slices,
        documents=documents,
    )


def _content_harm(shift: Shift | None, moves: Moves) -> float:
    """In regions that are worse off, net."""
    if shift is None or shift.is_harmless or shift.way in IN_DOUBT:
        return 0
    return max(moves.spoilt, moves.worse_off, 0)


def _is_slight(difference: Difference, shift: Shift, moves: Moves, explanation: Explanation, lead: int) -> bool:
    """Of one or two mishaps, a matter of names, or a swap; or else neither much harm nor the main cause of much."""
    better, worse = difference.ordered(worse=bool(difference.changes.change[lead] < 0))
    if shift.way == NAMING or (shift.is_harmless and 2 * max(moves.sunk, moves.from_as_bad) > moves.came):
        return True
    if shift.kind == SCORES and (_is_shaky(difference, shift, lead) or not difference.has_scores):
        return True
    if (
        shift.kind != SCORES
        and max(len(shift.regions), mishaps(worse.harms.harms.box[shift.came]), len(shift.boxes)) <= FEW
    ):
        return True
    if shift.kind == MISSING_CLASS:
        label = difference.dataset.truth.label
        if better.is_unfound[np.isin(label, label[shift.regions])].mean() > 1 - FAIR_PART:
            return True  # the other model has the class, but hardly finds it either
    scope, is_main = np.array(KINDS)[difference.changes.kind[explanation.rows]], explanation.shares >= MOST
    if shift.is_harmless or shift.box_losses:
        return not (is_main & (scope == "benchmark")).any()
    if shift.kind == WEAK_BOXES or (better.of_content and _content_harm(shift, moves) <= FEW):
        return not (is_main & (scope != "document") & ((scope != "class in slice") | (shift.size >= HANDFUL))).any()
    return not (is_main | np.isin(scope, ("benchmark", "class"))).any()


def _kind(shift: Shift | None, case: Evidence | None) -> str:
    """That of a single model's finding, where there can be one."""
    if shift is None:
        return UNEXPLAINED
    if shift.sort is not None:
        return Cause(Cause.SPURIOUS if shift.sort == SPECK else shift.sort).key
    return case.kind if case and shift.kind != EMPTY_PAGES else _PUBLIC_KINDS.get(shift.kind, shift.kind)


def _place_names(difference: Difference, shift: Shift) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Its slices, and its documents."""
    place, documents = shift.place, difference.dataset.pages.documents
    if shift.kind == EMPTY_PAGES:
        return (), tuple(documents.names[each] for each in np.unique(documents.index[shift.per_page > 0]))
    if place is None or place.key == DOCUMENT:
        return (), place.values if place else ()
    return tuple(f"{place.key}={value}" for value in place.values), ()


def _lead(difference: Difference, explanation: Explanation, quoted: list[int]) -> int:
    """The change to quote: one that it mostly accounts for, in the scope that is most like its own."""
    changes, shift = difference.changes, explanation.shift
    scopes, label = changes.scopes, EVERY if shift is None or shift.label is None else shift.label
    slices, documents = ((), ()) if shift is None else _place_names(difference, shift)
    own_place = {*slices, *documents} if len(slices + documents) == 1 else {None}
    order = _QUOTED.get(shift.way if shift else None, (MAP, F1, COTE, INTACT, READ, ORDER))
    if not difference.has_scores:
        order = (*(figure for figure in order if figure != MAP), MAP)  # without scores, AP means little

    concerned = {EVERY, *_main_labels(difference, explanation)}

    def rank(row: int, share: float) -> tuple[float, ...]:
        scope = changes.scope[row]
        place = scopes.names[scope].slice or scopes.names[scope].document
        is_elsewhere = place not in {None, *slices, *documents}
        figure, is_shaky = order.index(changes.figure[row]), _is_shaky(difference, shift, row)
        is_its_own = changes.figure[row] == order[0] and order[0] in (INTACT, ORDER) and share >= MOST
        is_other = (scopes.label[scope] not in (label, EVERY), scopes.label[scope] != label, place not in own_place)
        is_partial = share < MOST and scope != 0
        is_narrower = is_other[0] or (place is not None and is_other[2])
        is_weak = (
            not is_its_own,
            scopes.label[scope] not in concerned,
            is_partial or is_elsewhere,
            is_shaky,
            is_narrower,
            row in quoted,
            share < MOST,
        )
        return *is_weak, *is_other, figure, -changes.evidence[row]

    ranks = list(map(rank, explanation.rows.tolist(), explanation.shares))
    return int(explanation.rows[ranks.index(min(ranks))])


def _main_labels(difference: Difference, explanation: Explanation) -> list[int]:
    """The classes of a fair part of its regions or of its boxes. The score of any other is beside its point."""
    shift, changes = explanation.shift, difference.changes
    if shift is None or not len(shift.came):
        return list(range(len(difference.dataset.classes)))
    harms = difference.ordered(worse=bool(changes.change[explanation.rows[0]] < 0))[1].harms
    counts = (np.bincount(labels[shift.came] + 1)[1:] for labels in (harms.label, harms.predicted_label))
    return [label for count in counts for label in np.flatnonzero(count >= FAIR_PART * len(shift.came)).tolist()]


def _is_shaky(difference: Difference, shift: Shift | None, row: int) -> bool:
    """A habit's part in mAP is an estimate, and a poor one where a class of one region carries the mean.

    So is the ranking's part in any AP, where the boxes themselves changed enough to be a fair part of it.
    """
    changes = difference.changes
    is_of_document = changes.scopes.document[changes.scope[row]] != EVERY
    if shift is not None and shift.kind == SCORES:
        was, now = (np.nansum(run.scorecard.region_fit) for run in (difference.baseline, difference.candidate))
        if abs(now - was) > FAIR_PART * abs(changes.change[row]) * len(difference.dataset.truth):
            return True
    return changes.metric[row] == "map" and bool(is_of_document or (shift is not None and shift.way is not None))


def _clearest_first(shift: Shift, better: Run, worse: Run) -> Ints:
    """A page on which the other model does something worse to the same regions is no example."""
    swapped = count_by(worse.dataset.truth.page[swapped_for_worse(shift, better, worse)], len(shift.per_page))
    everywhere = np.arange(len(shift.per_page))
    clear = _most_first(shift.per_page - swapped, everywhere)
    return clear if len(clear) else _most_first(shift.per_page, everywhere)


def _most_first(per_page: Floats, pages: Ints) -> Ints:
    pages = pages[per_page[pages] > 0]
    return pages[np.argsort(-per_page[pages], kind="stable")]
