"""Puts pages into documents: as the truth states, else as their file names say, else each page alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.model import Grouping
from layout_report.reporting.images.names import SUFFIXES, stem, with_slashes
from layout_report.reporting.inputs.page_names import (
    distinct_names,
    numbered_apart,
    original_names,
    plain_names,
    without_shared_folder,
)
from layout_report.reporting.readers.source import Source, SourcePages
from layout_report.reporting.readers.values import number_in_order

_EXTENSION = "|".join((*SUFFIXES, "xml", "txt", "json"))
_ENDING = re.compile(rf"\.(?:{_EXTENSION})$", re.IGNORECASE)
_PAGE_WORD = re.compile(r"(?:^|[-_. #]+)(?:page|pg|p)[-_. =]?$", re.IGNORECASE)
# What cameras, scanners and splitting scripts call their files, and a year as in Pascal VOC's 2007_000027.
_NO_DOCUMENT = re.compile(
    r"(?:19|20)\d\d|(?:.*[-_. ])?(?:im|img|image|pic|picture|photo|dsc|scan|frame|sample|file|doc|document"
    r"|train|val|valid|test|dev)s?(?:20\d\d)?",
    re.IGNORECASE,
)
_HIGHEST_PAGE_NUMBER = 5000


@dataclass(frozen=True)
class Documents:
    grouping: Grouping
    page_no: Ints
    rule: str
    examples: Ints  # the pages whose names give their documents

    def described(self, names: Sequence[str], pages: Ints | None = None) -> str:
        """The rule, with an example from among `pages`."""
        examples = self.examples if pages is None else np.intersect1d(self.examples, pages)
        if not len(examples):
            return self.rule
        document = self.grouping.names[self.grouping.index[examples[0]]]
        return f"{self.rule} ({names[examples[0]]} is a page of {document})"


@dataclass(frozen=True)
class _NamedPage:
    folder: str
    document: str
    number: int
    is_explicit: bool  # does the name say "page"?


def find_documents(source: Source, names: Sequence[str]) -> Documents:
    """`names` are the pages' distinct names, which a page without a document goes by."""
    pages = source.pages
    numbers: Sequence[int | None] = pages.page_no or [None] * len(names)
    documents: Sequence[str | None]
    examples = []
    if pages.documents is not None and any(pages.documents):
        documents = pages.documents
        field = source.format.document_field
        rule = f"the truth's {field}" if field else "the documents that the truth names"
    elif named := _from_file_names(pages):
        documents = _with_folders_if_needed(named)
        numbers = [
            page.number if page and number is None else number for page, number in zip(named, numbers, strict=True)
        ]
        rule, examples = "the file names", [row for row, page in enumerate(named) if page]
    else:
        documents, rule = names, "each page on its own"
    index, distinct = number_in_order([document or name for document, name in zip(documents, names, strict=True)])
    page_no = [number if number is not None and 0 <= number < 2**31 else -1 for number in numbers]
    grouping = Grouping(index, numbered_apart(without_shared_folder(distinct)))
    return Documents(grouping, np.array(page_no, np.int64), rule, np.array(examples, np.int64))


def shared_with(documents: Grouping, training: Source) -> Bools:
    """Per page: is its document in the training split, under any rule and without regard to folder or extension?"""
    pages = training.pages
    seen = set(find_documents(training, distinct_names(pages)).grouping.names)
    for name, stated in zip(original_names(plain_names(pages)), pages.documents or repeat(None), strict=False):
        if not stated:
            named = _read_name(name)
            seen |= {name, named.document} if named else {name}
    keys = {stem(name) for name in original_names(list(seen))}
    is_shared = np.array([stem(name) in keys for name in original_names(documents.names)], bool)
    return is_shared[documents.index]


def _from_file_names(pages: SourcePages) -> list[_NamedPage | None]:
    """Nothing, unless most names read as a document and a page number."""
    named = list(map(_read_name, original_names(pages.names or ())))
    # Without the word "page", one name before every number is the data set's, not a document's.
    if len(named) > 1 and len({page.document for page in named if page}) == 1:
        named = [page if page and page.is_explicit else None for page in named]
    return named if 2 * named.count(None) <= len(named) else []


def _read_name(name: str) -> _NamedPage | None:
    if name.isdecimal():  # pages that go by their ids, which need none of the rest
        return None
    folder, _, base = with_slashes(name).rpartition("/")
    ending = _ENDING.search(base, max(base.rfind("."), 0))
    base = base[: ending.start()] if ending else base
    prefix = base.rstrip("0123456789")
    digits = base[len(prefix) :]
    if not 0 < len(digits) <= 6 or int(digits) > _HIGHEST_PAGE_NUMBER:
        return None
    if word := _PAGE_WORD.search(prefix, max(len(prefix) - 9, 0)):
        document = prefix[: word.start()]
        if not document:
            folder, _, document = folder.rpartition("/")
            if _NO_DOCUMENT.fullmatch(document):
                return None
        return _NamedPage(folder, document, int(digits), is_explicit=True) if document else None
    document = prefix.rstrip("-_ #")
    if document in (prefix, "") or _NO_DOCUMENT.fullmatch(document):
        return None
    return _NamedPage(folder, document, int(digits), is_explicit=False)


def _with_folders_if_needed(named: list[_NamedPage | None]) -> list[str | None]:
    """Two folders that both have page 1 of "report" hold two documents."""
    uses = Counter((page.document, page.number) for page in named if page)
    repeated = {document for (document, _), count in uses.items() if count > 1}

    def name(page: _NamedPage) -> str:
        return f"{page.folder}/{page.document}" if page.folder and page.document in repeated else page.document

    return [name(page) if page else None for page in named]
