"""What pages are called, in messages and in reports."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.readers.source import SourcePages


def plain_names(pages: SourcePages) -> Sequence[str]:
    """As the file has them, so they may repeat."""
    return pages.names if pages.names is not None else [str(page_id) for page_id in pages.ids or ()]


def distinct_names(pages: SourcePages) -> tuple[str, ...]:
    """A name that repeats gains its document, page number or id: whichever first tells those pages apart."""
    names = list(plain_names(pages))
    if len(set(names)) == len(names):
        return tuple(names)
    uses = Counter(names)
    repeats = [row for row, name in enumerate(names) if uses[name] > 1]
    unknown = [None] * len(names)
    documents, numbers, ids = pages.documents or unknown, pages.page_no or unknown, pages.ids or unknown
    for details in (
        [documents[row] for row in repeats],
        [None if numbers[row] is None else f"page {numbers[row]}" for row in repeats],
        [None if ids[row] is None else f"id {ids[row]}" for row in repeats],
    ):
        longer = [f"{names[row]} ({detail})" for row, detail in zip(repeats, details, strict=True)]
        if None not in details and len(set(longer)) == len(longer) and uses.keys().isdisjoint(longer):
            for row, name in zip(repeats, longer, strict=True):
                names[row] = name
            return tuple(names)
    return numbered_apart(names)


def numbered_apart(names: Sequence[str]) -> tuple[str, ...]:
    """The second "a" becomes "a (2)"."""
    taken = set(names)
    uses: Counter[str] = Counter()
    distinct = []
    for name in names:
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
            taken.add(name)
        distinct.append(name)
    return tuple(distinct)


def rank_ids(ids: Sequence[int | str]) -> Ints:
    """Each id's place in order: numbers by value, then text."""
    try:
        order = sorted(range(len(ids)), key=ids.__getitem__)
    except TypeError:
        order = sorted(range(len(ids)), key=lambda row: (isinstance(ids[row], str), ids[row]))
    rank = np.empty(len(ids), np.int64)
    rank[order] = np.arange(len(ids))
    return rank
