"""What a reader needs beside one candidate's verdict, so as not to take it for more than it is."""

from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import ratio
from layout_report.metrics.comparison import scorecard
from layout_report.metrics.comparison.content_shifts import LEAST_SHARE
from layout_report.metrics.comparison.scopes import Scope
from layout_report.metrics.content.fates import INTACT, LOST, MISTAKEN
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import PHRASES, fate_totals
from layout_report.reporting.wording import sentences

_FEWEST = 2.5  # regions: one or two are no news
_SIGNS = {"improved": 1, "regressed": -1}


class _Move(NamedTuple):
    sign: int  # 1 for the better
    words: str


def verdict_in_words(pair: Pair) -> str:
    """`PHRASES`, unless the verdict holds only for some places, or only for the scores."""
    changes = pair.difference.changes
    overall = _overall(pair)
    if pair.verdict == "mixed" and _is_a_token_gain(pair):
        return "regressed overall, though a score rose in places"
    if pair.verdict == "mixed" and len(overall) == 1:
        return (
            "improved overall, but regressed in places" if 1 in overall else "regressed overall, but improved in places"
        )
    if pair.verdict not in _SIGNS or not pair.difference.candidate.of_content:
        return PHRASES[pair.verdict]
    sign, moves = _SIGNS[pair.verdict], {move.sign for move in _moves(pair)}
    is_shown = any(each.change.harms_content and each.change.is_worse == (sign < 0) for each in pair.findings)
    is_of_scores = not (changes.counts & (changes.figure >= len(scorecard.TESTED))).any() and (
        moves == {-sign} or not (moves or is_shown)
    )
    return PHRASES[pair.verdict] + " in its scores" * is_of_scores


def beside_the_verdict(pair: Pair) -> str:
    gain = "" if _is_a_token_gain(pair) else _grounds(pair, is_worse=False)
    return sentences(_grounds(pair, is_worse=True), gain, _content(pair))


def _overall(pair: Pair) -> set[int]:
    """The signs of the benchmark's changes that count."""
    changes = pair.difference.changes
    return set(np.sign(changes.change[changes.counts & (changes.scope == 0)]).astype(int).tolist())


def _is_a_token_gain(pair: Pair) -> bool:
    """A small class's score can rise because its boxes went with all the others."""
    return _overall(pair) == {-1} and all(each.change.is_worse for each in pair.findings)


def _grounds(pair: Pair, *, is_worse: bool) -> str:
    """The widest change that counts one way, unless a finding accounts for one as wide."""
    changes = pair.difference.changes
    rows = np.flatnonzero(changes.counts & ((changes.change < 0) == is_worse))
    if not len(rows):
        return ""
    row = int(
        rows[np.lexsort((-np.abs(changes.change[rows]), changes.figure[rows] == scorecard.MAP, changes.kind[rows]))[0]]
    )
    told = {scope for each in pair.findings if each.change.is_worse == is_worse for scope in each.change.scopes}
    is_quoted = any(each.change.lead == row and each.change.scopes for each in pair.findings)
    is_told = is_quoted or (Scope() in told if changes.scope[row] == 0 else bool(told))
    return (
        "" if is_told or changes.figure[row] in (scorecard.INTACT, scorecard.READ) else f"{pair.wording.change(row)}."
    )


def _content(pair: Pair) -> str:
    """How the content fares overall."""
    was, now = (fate_totals(report) for report in (pair.baseline, pair.candidate))
    if not (pair.difference.candidate.of_content and now.sum()):
        return ""
    moves = [move.words for move in _moves(pair)]
    if pair.verdict == "unchanged":
        return sentences(*moves, "That is too little to count." * bool(moves))
    intact = f"{now[INTACT] / now.sum():.1%} of regions come out intact, from {was[INTACT] / was.sum():.1%}"
    return sentences(*moves) or f"Overall, {intact}."


def _moves(pair: Pair) -> list[_Move]:
    """In the shares of regions that are intact and that are unread, where they are large enough to tell."""
    was, now = (fate_totals(report) for report in (pair.baseline, pair.candidate))
    least, moves = max(LEAST_SHARE, _FEWEST / max(now.sum(), 1)), []
    for fates, what, sign in (([INTACT], "come out intact", 1), ([LOST, MISTAKEN], "go unread", -1)):
        before, after = (float(ratio(each[fates].sum(), each.sum())) for each in (was, now))
        if abs(after - before) >= least:
            words = f"{'More' if after > before else 'Fewer'} regions {what}: {after:.1%}, from {before:.1%}."
            moves.append(_Move(sign if after > before else -sign, words))
    return moves
