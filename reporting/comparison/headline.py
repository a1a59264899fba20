"""What a reader needs beside one candidate's verdict, so as not to take it for more than it is."""

import numpy as np

from layout_report.metrics.arrays import ratio
from layout_report.metrics.comparison.content_shifts import LEAST_SHARE
from layout_report.metrics.comparison.scopes import Scope
from layout_report.metrics.content.fates import INTACT, LOST, MISTAKEN
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import fate_totals
from layout_report.reporting.wording import sentences

_FEWEST = 2.5  # regions: one or two are no news


def beside_the_verdict(pair: Pair) -> str:
    return sentences(_grounds(pair, is_worse=True), _grounds(pair, is_worse=False), _content(pair))


def _grounds(pair: Pair, *, is_worse: bool) -> str:
    """The widest change that counts one way, unless a finding accounts for one as wide."""
    changes = pair.difference.changes
    rows = np.flatnonzero(changes.counts & ((changes.change < 0) == is_worse))
    if not len(rows):
        return ""
    row = int(rows[np.lexsort((-np.abs(changes.change[rows]), changes.kind[rows]))[0]])
    told = {scope for each in pair.findings if each.change.is_worse == is_worse for scope in each.change.scopes}
    is_quoted = any(each.change.lead == row and each.change.scopes for each in pair.findings)
    is_told = is_quoted or (Scope() in told if changes.scope[row] == 0 else bool(told))
    return "" if is_told else f"{pair.wording.change(row)}."


def _content(pair: Pair) -> str:
    """How the content fares, wherever that is not the way of the verdict."""
    if not pair.difference.candidate.of_content:
        return ""
    was, now = (fate_totals(report) for report in (pair.baseline, pair.candidate))
    least, parts, has_moved = max(LEAST_SHARE, _FEWEST / max(now.sum(), 1)), [], False
    for fates, what, sign in (([INTACT], "come out intact", 1), ([LOST, MISTAKEN], "go unread", -1)):
        before, after = (float(ratio(each[fates].sum(), each.sum())) for each in (was, now))
        if abs(after - before) >= least:
            has_moved = True
            if pair.verdict != ("improved" if sign * (after - before) > 0 else "regressed"):
                parts.append(f"{'More' if after > before else 'Fewer'} regions {what}: {after:.1%}, from {before:.1%}.")
    if pair.verdict == "unchanged":
        return sentences(*parts, "That is too little to count." * bool(parts))
    if has_moved or not now.sum():
        return sentences(*parts)
    return f"Overall, {now[INTACT] / now.sum():.1%} of regions come out intact, from {was[INTACT] / was.sum():.1%}."
