"""What a reader needs beside one candidate's verdict, so as not to take it for more than it is."""

from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import ratio
from layout_report.metrics.comparison import scorecard
from layout_report.metrics.comparison.content_shifts import LEAST_SHARE
from layout_report.metrics.comparison.explanations import FAIR_PART
from layout_report.metrics.content.fates import INTACT, LOST, MISTAKEN, is_intact, is_read
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import PHRASES, fate_totals
from layout_report.reporting.wording import sentences

_FEWEST = 2.5  # regions: one or two are no news
_WAYS = ("improved", "regressed")
_SIGNS = dict(zip(_WAYS, (1, -1), strict=True))


class _Move(NamedTuple):
    sign: int  # 1 for the better
    is_of_intact: bool
    words: str


def verdict_in_words(pair: Pair) -> str:
    """`PHRASES`, unless the verdict holds only for some places, or only for the scores."""
    overall, content = _overall(pair), _content_signs(pair)
    if pair.verdict == "mixed" and _is_a_token_gain(pair):
        return "regressed overall, though a score rose in places"
    if pair.verdict == "mixed" and len(content) == 1 and overall != content == {_intact_sign(pair)}:
        return "{} in its content, but {} in some scores".format(*_WAYS[:: min(content)])
    if pair.verdict == "mixed" and len(overall) == 1:
        return "{} overall, but {} in places".format(*_WAYS[:: min(overall)])
    if pair.verdict == "improved" and not overall:
        return "improved in places"
    is_of_scores = (
        pair.verdict in _SIGNS and pair.difference.candidate.of_content and _SIGNS[pair.verdict] not in content
    )
    return PHRASES[pair.verdict] + " in its scores" * is_of_scores


def beside_the_verdict(pair: Pair) -> str:
    gain = "" if _is_a_token_gain(pair) else _grounds(pair, 1)
    return sentences(_grounds(pair, -1), gain, _content(pair))


def _overall(pair: Pair) -> set[int]:
    """The signs of the benchmark's changes that count. Regions that are read, but still spoilt, are no gain."""
    changes = pair.difference.changes
    is_hollow = (changes.figure == scorecard.READ) & (changes.change > 0) & _stay_spoilt(pair)
    return set(np.sign(changes.change[changes.counts & (changes.scope == 0) & ~is_hollow]).astype(int).tolist())


def _content_signs(pair: Pair) -> set[int]:
    """The ways in which the content moved: overall or, failing that, by a finding."""
    changes = pair.difference.changes
    counted = np.sign(changes.change[changes.counts & (changes.figure >= len(scorecard.TESTED))]).astype(int).tolist()
    told = (-1 if each.change.is_worse else 1 for each in pair.findings if each.change.harms_content)
    overall = {*counted, *(move.sign for move in _moves(pair))}
    return overall if overall and pair.verdict == "mixed" else {*overall, *told}


def _intact_sign(pair: Pair) -> int:
    return sum(move.sign for move in _moves(pair) if move.is_of_intact)


def _is_a_token_gain(pair: Pair) -> bool:
    """A small class's score can rise because its boxes went with all the others."""
    has_gain = any(not each.change.is_worse for each in pair.findings) or _intact_sign(pair) > 0
    return _overall(pair) == {-1} and not has_gain


def _stay_spoilt(pair: Pair) -> bool:
    """Of the regions that only the candidate reads, are hardly any intact?"""
    was, now = (report.evaluation.fates.fate for report in (pair.baseline, pair.candidate))
    return bool(ratio((is_intact(now) & ~is_read(was)).sum(), (is_read(now) & ~is_read(was)).sum()) < FAIR_PART)


def _grounds(pair: Pair, sign: int) -> str:
    """The widest change that counts one way, unless that is the only way and the share of intact regions shows it."""
    changes = pair.difference.changes
    rows = np.flatnonzero(changes.counts & (sign * changes.change > 0))
    rows = rows[~np.isin(changes.figure[rows], (scorecard.INTACT, scorecard.READ))]
    is_shown = pair.verdict != "mixed" and sign in _overall(pair) and sign == _intact_sign(pair)
    if is_shown or not len(rows):
        return ""
    size, is_ap = np.abs(changes.change[rows]), changes.figure[rows] == scorecard.MAP
    order = np.lexsort((-size, is_ap, changes.kind[rows], is_ap * (not pair.difference.has_scores)))
    return f"{pair.wording.change(int(rows[order[0]]))}."


def _content(pair: Pair) -> str:
    """How the content fares overall."""
    was, now = (fate_totals(report) for report in (pair.baseline, pair.candidate))
    if not (pair.difference.candidate.of_content and now.sum()):
        return ""
    moves = [move.words for move in _moves(pair)]
    if pair.verdict == "unchanged":
        return sentences(*moves, "That is too little to count." * bool(moves))
    before = "as before" if was[INTACT] == now[INTACT] else f"from {was[INTACT] / was.sum():.1%}"
    intact = f"{now[INTACT] / now.sum():.1%} of regions come out intact, {before}"
    return sentences(*moves) or f"Overall, {intact}."


def _moves(pair: Pair) -> list[_Move]:
    """In the shares of regions that are intact and that are unread, where they are large enough to tell."""
    was, now = (fate_totals(report) for report in (pair.baseline, pair.candidate))
    least, moves = max(LEAST_SHARE, _FEWEST / max(now.sum(), 1)), list[_Move]()
    for fates, what, sign in (([INTACT], "come out intact", 1), ([LOST, MISTAKEN], "go unread", -1)):
        before, after = (float(ratio(each[fates].sum(), each.sum())) for each in (was, now))
        if abs(after - before) >= least:
            words = f"{'More' if after > before else 'Fewer'} regions {what}: {after:.1%}, from {before:.1%}"
            is_hollow = sign < 0 and after < before and _stay_spoilt(pair) and not any(each.sign > 0 for each in moves)
            words += ", though hardly any of those that are now read is intact." if is_hollow else "."
            moves.append(_Move(sign if after > before else -sign, sign > 0, words))
    return moves
