"""What pages are called in messages and reports, and what they were called before an exporter renamed them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, takewhile

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.reporting.images.names import SUFFIXES, with_slashes
from layout_report.reporting.readers.source import SourcePages

# Roboflow turns a.png into a_png.rf.<hash>.jpg. Label Studio puts <hash>- before an upload, and <hash>__ before a
# file that it fetches. OCR tools keep a.gt.xml or a.gt.page.xml beside a.xml.
_ROBOFLOW = re.compile(rf"(?:_({'|'.join(SUFFIXES)}))?\.rf\.[0-9A-Za-z]+(?:\.\w+)?$", re.IGNORECASE)
_LABEL_STUDIO = re.compile(r"(?:^|(?<=[/\\]))([0-9a-f]{8}|[0-9a-f]{32})(?:-|__)(?=[^/\\]+$)")
_ROLE = re.compile(r"(?:\.(?:gt|ocr|pred|page|alto))+(?=(?:\.\w{3,4})?$)", re.IGNORECASE)
_MARK = re.compile(r"\.(?=(rf\.|gt|ocr|pred|page|alto))")
_QUERY = re.compile(r"^(\w+://[^?]*)\?.*")
_ABSOLUTE = re.compile(r"^(?:~?[/\\]|[A-Za-z]:[/\\]|[a-z][a-z0-9+]*://.*/)", re.MULTILINE)


def plain_names(pages: SourcePages) -> Sequence[str]:
    """As the file has them, so they may repeat."""
    return pages.names if pages.names is not None else [str(page_id) for page_id in pages.ids or ()]


def original_names(names: Sequence[str]) -> Sequence[str]:
    """The same object if nothing was changed."""
    everything = "\n".join(names).lower()
    if "?" in everything:
        names = list(map(_without_query, names))
    marks = set(_MARK.findall(everything))
    if "rf." in marks:
        names = [_ROBOFLOW.sub(lambda found: f".{found[1]}" if found[1] else "", name) for name in names]
    if marks - {"rf."}:
        names = [_ROLE.sub("", name) for name in names]
    return [_LABEL_STUDIO.sub("", name) for name in names] if _are_uploads(names) else names


def _without_query(name: str) -> str:
    """The end of an address can hold a token. Label Studio's `?d=` holds the file's path."""
    return _QUERY.sub(r"\1", name.replace("/?d=", "/"))


def _are_uploads(names: Sequence[str]) -> bool:
    """An upload's prefix is random. One that repeats, or is only ever digits, is a document's id or a date."""
    if not any(map(_LABEL_STUDIO.search, names[:: len(names) // 100 + 1])):
        return False
    prefixes = [found[1] for found in map(_LABEL_STUDIO.search, set(names)) if found]
    return len(set(prefixes)) >= 0.99 * len(prefixes) and not all(map(str.isdecimal, prefixes))


def without_shared_folder(names: Sequence[str]) -> Sequence[str]:
    """Absolute paths and addresses say where someone keeps their files, which is no part of a report.

    They lose the folder that they share, and all but the last of the rest, unless more is needed to tell them apart.
    Without any such name, the result is `names` itself.
    """
    everything = "\n".join(names)
    if not (("/" in everything or "\\" in everything) and _ABSOLUTE.search(everything)):
        return names
    paths = {name: with_slashes(_without_query(name)).split("/") for name in names if _ABSOLUTE.match(name)}
    levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    kept = {name: parts[len(shared) :] for name, parts in paths.items()}
    fewest = 1 if set(shared[1:]) <= {"", "home", "Users"} else 2  # below those comes a person's name
    distinct = len(set(map(tuple, kept.values())))
    depth = next(n for n in count(fewest) if len({tuple(parts[-n:]) for parts in kept.values()}) == distinct)
    return ["/".join(kept[name][-depth:]) if name in kept else name for name in names]


def distinct_names(pages: SourcePages) -> tuple[str, ...]:
    """A name that repeats gains its document, page number or id: whichever first tells those pages apart."""
    names = list(without_shared_folder(plain_names(pages)))
    if len(set(names)) == len(names):
        return tuple(names)
    uses = Counter(names)
    repeats = [row for row, name in enumerate(names) if uses[name] > 1]
    unknown = [None] * len(names)
    documents, numbers, ids = pages.documents or unknown, pages.page_no or unknown, pages.ids or unknown
    for details in (
        [name or None for name in without_shared_folder([documents[row] or "" for row in repeats])],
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
    if len(taken := set(names)) == len(names):
        return tuple(names)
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
