"""What follows a comparison's finding: how its regions fare in the other model."""

from operator import itemgetter

from layout_report.metrics.arrays import Ints
from layout_report.metrics.comparison.explanations import FAIR_PART, FEW
from layout_report.metrics.comparison.moves import Moves
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    Shift,
)
from layout_report.metrics.content.fates import FATES, INTACT, MISTAKEN, count_fates
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import IN_DOUBT, Way
from layout_report.reporting.comparison.way_words import NO_FAULT, WAY_WORDS
from layout_report.reporting.wording import counted, listed, sentences

_VERBS = (("is", "are"), ("was", "were"))  # of the better model, in an improvement and in a regression
_UNREAD = (Way.MISSED, Way.CALLED)  # these are worse than the damage that they replace


def moves_in_words(shift: Shift | None, moves: Moves, *, is_worse: bool) -> str:
    """What follows a finding's sentence. That a missed region is not intact goes without saying."""
    if shift is None or shift.kind == EMPTY_PAGES or shift.box_losses:
        return ""
    if shift.is_harmless:
        return _harmless(shift, moves, is_worse=is_worse)
    if shift.way in IN_DOUBT:
        return ""
    is_worse_fault = is_worse and shift.way in _UNREAD and not moves.is_change_of_fault
    if 2 * moves.from_intact <= moves.came > 0 and not is_worse_fault:
        return _from_other_faults(moves, len(shift.came), is_worse=is_worse)
    if shift.way == Way.MISSED or not max(FAIR_PART * shift.size, 2) <= moves.spoilt <= shift.after - shift.before:
        return ""
    return f"That leaves {counted(moves.spoilt, 'fewer region' if is_worse else 'more region')} intact."


def fates_in_words(better: Ints, worse: Ints, moves: Moves, *, is_worse: bool) -> str:
    """Of the regions under surplus boxes, which both models often harm anyway: `intact`, and the fate added most."""
    if not len(worse):
        return ""
    counts = [count_fates(fate, 0 * fate, 1)[0] for fate in (better, worse)]
    (before, after), added = counts[:: 1 if is_worse else -1], (counts[1] - counts[0])[:INTACT]
    is_harm = max(moves.spoilt, moves.worse_off) > FEW
    told: tuple[int, ...] = (INTACT, int(added.argmax())) if added.max() > FEW and is_harm else (INTACT,)
    if added[: MISTAKEN + 1].min() < -FEW:
        told = (*told, int(added[: MISTAKEN + 1].argmin()))  # more boxes can also have more read
    parts = [
        f"{counted(int(after[fate]), 'is', 'are') if after[fate] else 'none is'} {FATES[fate]} "
        + (f"(from {before[fate]:,})" if before[fate] != after[fate] else "(as before)")
        for fate in told
    ]
    but = f"The content is hardly {'worse' if is_worse else 'better'} off for it." * (not is_harm)
    return sentences(but, f"Of the {counted(len(worse), 'region')} concerned, {listed(parts)}.")


def _harmless(shift: Shift, moves: Moves, *, is_worse: bool) -> str:
    way, count = max(("merges", moves.came - moves.split), ("splits", moves.split), key=itemgetter(1))
    mainly = f"Most of the change is in {way}." * (shift.way == Way.REGROUPED and count >= MOSTLY * moves.came > 0)
    spoilt = moves.from_as_bad
    most = f" ({counted(moves.from_origin, *_VERBS[is_worse])} {WAY_WORDS[moves.origin].state})" if moves.origin else ""
    some = f"{spoilt:,} of the " if spoilt < moves.came else "the "
    have = "had" if is_worse else "has" if spoilt == 1 else "have"
    instead = f"{some}{counted(moves.came, 'region')} that changed {have} a worse fault instead{most}."
    if moves.is_change_of_fault:
        return f"That is no real {'loss' if is_worse else 'gain'}: {instead}"
    if 2 * moves.sunk > moves.came:
        return mainly  # the boxes that merge or split them are not harmless then
    return sentences(
        mainly, NO_FAULT[shift.way], f"But {instead}" * (not is_worse and spoilt >= FAIR_PART * moves.came > 0)
    )


def _from_other_faults(moves: Moves, changed: int, *, is_worse: bool) -> str:
    others, verbs = moves.came - moves.from_intact, _VERBS[is_worse]
    state = "not intact before either" if is_worse else "still not intact"
    text = f"{'most' if 2 * others > changed else 'some'} of the regions that changed {verbs[1]} {state}"
    if moves.origin is not None:
        text += f" ({counted(moves.from_origin, *verbs)} {WAY_WORDS[moves.origin].state})"
    return f"But {text}."
