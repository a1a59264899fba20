"""Finds each predicted page in the truth. A page joined wrongly is worse than one left out, so doubt is an error."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from itertools import repeat

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.images.names import document_and_number, stem, suffix, with_slashes
from layout_report.inputs.page_names import plain_names
from layout_report.metrics.arrays import Ints
from layout_report.readers.files import first_few
from layout_report.readers.source import Id, Source, SourcePages
from layout_report.wording import counted

Keys = Sequence[Hashable | None]


@dataclass(frozen=True)
class PageJoin:
    truth_page: Ints  # for each predicted page, or -1
    checks: tuple[Check, ...]


def join_pages(truth: Source, predictions: Source) -> PageJoin:
    ours, theirs = truth.pages, predictions.pages
    checks = []
    if ours.names is not None and theirs.names is not None:
        truth_page = _by_names(ours, theirs)
        _refuse_doubt(truth, predictions, truth_page)
        if (second_choice := _by_second_choice(ours, theirs, truth_page)) is not None:
            rule, truth_page = second_choice
            joined = int(np.count_nonzero(truth_page >= 0))
            text = f"The two sides name their pages differently. Joined {counted(joined, 'page')} by {rule}."
            checks.append(Check("pages_joined_otherwise", joined, text))
    else:
        truth_page = _best(_without_names(ours, theirs), ours)
        _refuse_doubt(truth, predictions, truth_page)
    if len(ours) == len(theirs) == 1 and truth_page[0] < 0:
        truth_page = np.zeros(1, np.int64)
        text = f"Each side has 1 page, so {plain_names(theirs)[0]} was taken to be {plain_names(ours)[0]}."
        checks.append(Check("single_pages_joined", 1, text))
    if (truth_page < 0).any():
        checks += _unknown_pages(truth, predictions, truth_page)
    return PageJoin(truth_page, tuple(checks))


def _by_names(ours: SourcePages, theirs: SourcePages) -> Ints:
    our_names, their_names = plain_names(ours), plain_names(theirs)
    truth_page = join_names(our_names, their_names)
    if _is_complete(truth_page, our_names) or len(uses := Counter(our_names)) == len(our_names):
        return truth_page
    repeats = np.array([*(uses[name] > 1 for name in our_names), False])
    # Where a name repeats, it must still agree, since two exports of one data set can number their pages differently.
    for our_details, their_details in (
        (ours.documents, theirs.documents),
        (ours.page_no, theirs.page_no),
        (ours.ids, theirs.ids),
    ):
        if our_details is not None and their_details is not None:
            our_keys = list(zip(map(_stem, our_names), map(str, our_details), strict=True))
            their_keys = list(zip(map(_stem, their_names), map(str, their_details), strict=True))
            found = _by_key(our_keys, their_keys)
            truth_page = _completed(truth_page, np.where(repeats[found], found, -1))
    return truth_page


def join_names(ours: Sequence[str], theirs: Sequence[str]) -> Ints:
    """Each of their rows in ours, or -1. Folders, extension and case count only where they tell pages apart."""
    truth_page = _by_key(ours, theirs)
    if _is_complete(truth_page, ours):
        return truth_page
    our_stems, their_stems = list(map(_stem, ours)), list(map(_stem, theirs))
    by_stem = _by_key(our_stems, their_stems)
    our_paths, their_paths = list(map(_parts, ours)), list(map(_parts, theirs))
    # b/1.png is not a/1.png if the truth has a folder b, too.
    our_folders = {path[:-1] for path in our_paths} - {()}
    for page in np.flatnonzero(by_stem >= 0).tolist():
        folder, our_folder = their_paths[page][:-1], our_paths[by_stem[page]][:-1]
        if folder in our_folders and our_folder not in (folder, ()):
            by_stem[page] = -1
    truth_page = _completed(truth_page, by_stem)
    if not {their_stems[page] for page in np.flatnonzero(truth_page < 0)}.isdisjoint(our_stems):
        uses = Counter(our_stems) | Counter(their_stems)
        collides = np.array([uses[name] > 1 for name in their_stems])
        for key in _finer_keys(max(map(len, our_paths))):
            found = _by_key(list(map(key, our_paths, our_stems)), list(map(key, their_paths, their_stems)))
            truth_page = _completed(truth_page, np.where(collides, found, -1))
    return truth_page


def _finer_keys(depth: int) -> Iterator[Callable[[tuple[str, ...], str], Hashable]]:
    """Ever more folders, each time alone, with the extension, and with the name's case."""

    def key(folders: int, detail: Callable[[str], str], path: tuple[str, ...], name: str) -> Hashable:
        return path[-1 - folders : -1], name, detail(path[-1])

    details = (lambda _: "", suffix, lambda name: name.rpartition(".")[0] or name)
    return (partial(key, folders, detail) for folders in range(min(depth, 8)) for detail in details)


def _by_second_choice(ours: SourcePages, theirs: SourcePages, by_name: Ints) -> tuple[str, Ints] | None:
    """Another rule, if it joins more pages than their names do. One that joins fewer is probably coincidence."""
    if _is_complete(by_name, ours):
        return None
    choices = [("document and page number", _by_document_page(ours, theirs))]
    for our_names, their_names in (
        (ours.other_names, theirs.names),
        (ours.names, theirs.other_names),
        (ours.other_names, theirs.other_names),
    ):
        if our_names is not None and their_names is not None:
            our_stems, their_stems = ([name and _stem(name) for name in side] for side in (our_names, their_names))
            choices.append(("the other name that a file gives its page", _by_key(our_stems, their_stems)))
    rule, found = max(choices, key=lambda choice: np.count_nonzero(choice[1] >= 0))
    completed = _completed(by_name, found)
    is_better = np.count_nonzero(found >= 0) > np.count_nonzero(by_name >= 0) and (completed != by_name).any()
    return (rule, completed) if is_better else None


def _by_document_page(ours: SourcePages, theirs: SourcePages) -> Ints:
    our_keys, their_keys = _document_pages(ours), _document_pages(theirs)
    ours_from_0, theirs_from_0 = (any(key and key[1] == 0 for key in keys) for keys in (our_keys, their_keys))
    return _by_key(our_keys if ours_from_0 == theirs_from_0 else [], their_keys)


def by_shifted_page_number(ours: SourcePages, theirs: SourcePages) -> Iterator[tuple[int, Ints]]:
    """The joins that would be right if one side counted each document's pages from 0, and the other from 1."""
    our_keys, their_keys = _document_pages(ours), _document_pages(theirs)
    for step in (1, -1):
        yield step, _by_key(our_keys, [key and (key[0], key[1] + step) for key in their_keys])


def _document_pages(pages: SourcePages) -> list[tuple[str, int] | None]:
    keys = []
    stated = zip(plain_names(pages), pages.documents or repeat(None), pages.page_no or repeat(None), strict=False)
    for name, document, number in stated:
        key = (document, number) if document and number is not None else document_and_number(with_slashes(name))
        if key and key[0].endswith("/page"):
            key = key[0].removesuffix("/page"), key[1]
        keys.append(key and (_stem(key[0]), key[1]))
    return keys


def _without_names(ours: SourcePages, theirs: SourcePages) -> Iterator[Ints]:
    """An id is the other side's id, or its name, or the number that its name spells: 000123.jpg, 2007_000027.jpg."""
    if ours.ids is not None and theirs.ids is not None:
        yield _by_key(ours.ids, theirs.ids)
        yield _by_key(list(map(str, ours.ids)), list(map(str, theirs.ids)))
    if ours.names is not None or theirs.names is not None:
        our_names, their_names = plain_names(ours), plain_names(theirs)
        by_name = join_names(our_names, their_names)
        yield by_name
        yield _completed(by_name, _by_key(list(map(_number, our_names)), list(map(_number, their_names))))
    if ours.other_names is not None:
        yield _by_key([name and _stem(name) for name in ours.other_names], list(map(_stem, plain_names(theirs))))


def _best(joins: Iterator[Ints], ours: SourcePages) -> Ints:
    """The first of those that join the most pages."""
    best = next(joins)
    while not _is_complete(best, ours) and (join := next(joins, None)) is not None:
        if np.count_nonzero(join >= 0) > np.count_nonzero(best >= 0):
            best = join
    return best


def _is_complete(truth_page: Ints, ours: Sized) -> bool:
    """Has either side run out of pages?"""
    return bool(np.count_nonzero(truth_page >= 0) == min(len(truth_page), len(ours)))


def _by_key(ours: Keys, theirs: Keys) -> Ints:
    """Join where a key occurs once on each side."""
    row_of: dict[Hashable, int] = dict(zip(ours, range(len(ours)), strict=True))
    if len(row_of) < len(ours) or len(set(theirs)) < len(theirs):
        uses = Counter(ours) | Counter(theirs)
        row_of = {key: row for key, row in row_of.items() if uses[key] == 1}
    row_of.pop(None, None)
    return np.fromiter(map(row_of.get, theirs, repeat(-1)), np.int64, len(theirs))


def _completed(truth_page: Ints, further: Ints) -> Ints:
    """Add the joins in `further` between pages that are both still free."""
    return np.where((truth_page < 0) & ~np.isin(further, truth_page), further, truth_page)


def _refuse_doubt(truth: Source, predictions: Source, truth_page: Ints) -> None:
    """A page that is left over only because its name fits twice must not pass for unknown."""
    left_over = np.setdiff1d(predictions.boxes.page, np.flatnonzero(truth_page >= 0)) if (truth_page < 0).any() else ()
    if not len(left_over) or truth.pages.names is None:
        return
    ours, theirs = truth.pages.names, plain_names(predictions.pages)
    free: dict[str, list[str]] = defaultdict(list)
    for page in np.setdiff1d(np.arange(len(ours)), truth_page).tolist():
        free[_stem(ours[page])].append(ours[page])
    their_folders = {(_stem(theirs[page]), _parts(theirs[page])[:-1]): theirs[page] for page in left_over}
    our_folders = {(name, _parts(our)[:-1]) for name, namesakes in free.items() for our in namesakes}
    for (name, folder), their in their_folders.items():
        if name in free and (not folder or (name, ()) in our_folders or (name, folder) in our_folders):
            rivals = [other for other in theirs if _stem(other) == name]
            raise InputError(
                f"Cannot tell which page is which: {predictions.name} has {first_few(rivals or [their])}, and "
                f"{truth.name} has {first_few([our for our in ours if _stem(our) == name])}. "
                "Give each page one name, the same on both sides."
            )


def _unknown_pages(truth: Source, predictions: Source, truth_page: Ints) -> list[Check]:
    boxes = np.bincount(predictions.boxes.page, minlength=len(truth_page))
    unknown = np.flatnonzero((truth_page < 0) & (boxes > 0))
    if not len(unknown):
        return []
    theirs = plain_names(predictions.pages)
    examples = first_few([theirs[page] for page in unknown.tolist()])
    if (truth_page < 0).all():
        ours: Sequence[Id] = plain_names(truth.pages)
        if predictions.pages.names is None and truth.pages.ids is not None:
            ours = truth.pages.ids
        raise InputError(
            f"No page of {predictions.name} is in {truth.name}: it has {examples}, and the truth has "
            f"{first_few(list(map(str, ours)))}. Check that both are for the same pages, and name them alike."
        )
    lost = int(boxes[unknown].sum())
    text = (
        f"Left out {counted(lost, 'prediction')} on {counted(len(unknown), 'page')} "
        f"that the truth does not have: {examples}."
    )
    return [Check("unknown_pages", len(unknown), text, prominent=True)]


def _stem(name: str) -> str:
    return stem(with_slashes(name.strip()))


def _parts(name: str) -> tuple[str, ...]:
    *folders, base = with_slashes(name.strip()).split("/")
    return (*(folder.casefold() for folder in folders), base)


def _number(name: str) -> str | None:
    digits = _stem(name).replace("_", "")
    return digits.lstrip("0") if digits.isdecimal() else None
