"""Finds each page's image under a folder.

A page takes the first of: the picture that a Parquet truth holds for it, the file of its name, the file of its other
name, its page of a PDF or TIFF. A wrong image is worse than none, so a name that could mean two files, or a file that
could belong to two pages, finds nothing.
"""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Self, SupportsIndex

from layout_report.reporting.errors import InputError
from layout_report.reporting.images.folders import ImageFolder, folders_near, named_folder
from layout_report.reporting.images.names import (
    PAGED_SUFFIXES,
    SUFFIXES,
    document_and_number,
    stem,
    suffix,
    with_slashes,
)


@dataclass(frozen=True)
class PageImage:
    """A picture file, one page of a PDF or TIFF, or the picture in a row of a Parquet file."""

    path: Path
    frame: int = 0  # among the pages, which thumbnails are not
    row: int | None = None

    def open(self) -> IO[bytes]:
        if self.row is None:
            return self.path.open("rb")
        from layout_report.reporting.images.embedded import picture_bytes

        return io.BytesIO(picture_bytes(self.path, self.row))

    @property
    def size_in_bytes(self) -> int:
        with self.open() as file:
            return file.seek(0, io.SEEK_END)

    @property
    def is_pdf(self) -> bool:
        return suffix(self.path.name) == "pdf"


@dataclass(frozen=True)
class ImageSearch:
    """Where to look, and for what. Nothing touches the disk until an image is needed."""

    folder: Path | None  # --images
    truth_path: Path | None  # without --images, look beside this
    names: tuple[str, ...]  # a row per page, as are the next three
    other_names: tuple[str | None, ...]
    documents: tuple[str | None, ...]
    page_no: tuple[int | None, ...]
    # Set by `take`: the pages left out still decide whether a name is ambiguous.
    _taken_from: "tuple[ImageSearch, tuple[int, ...]] | None" = field(default=None, repr=False, compare=False)

    def find(self) -> list[PageImage | None]:
        """Each page's image. No file is opened, so one that is found may yet be unreadable."""
        return self._found

    def take(self, pages: Iterable[SupportsIndex]) -> Self:
        rows = tuple(map(int, pages))
        return replace(
            self,
            names=tuple(self.names[row] for row in rows),
            other_names=tuple(self.other_names[row] for row in rows),
            documents=tuple(self.documents[row] for row in rows),
            page_no=tuple(self.page_no[row] for row in rows),
            _taken_from=(self, rows),
        )

    def check_folder(self) -> None:
        """Refuses a mistyped --images. `find` does too; call this to fail before any long work."""
        if self.folder is None or self.folder.is_dir():
            return
        if not self.folder.exists():
            raise InputError(f"{self.folder}: there is no such folder. Point --images at the page images or PDFs.")
        if suffix(self.folder.name) not in SUFFIXES:
            raise InputError(f"{self.folder} is not a folder, an image or a PDF. Point --images at one of those.")

    @cached_property
    def _found(self) -> list[PageImage | None]:
        if self.folder is None and self.truth_path is None:
            return [None] * len(self.names)
        if self._taken_from is None:
            embedded = self._embedded()
            in_files = _Matcher(self).match(self._folders())
            return [embedded.get(name, file) for name, file in zip(self.names, in_files, strict=True)]
        whole, rows = self._taken_from
        if (whole.folder, whole.truth_path) != (self.folder, self.truth_path):
            whole = replace(whole, folder=self.folder, truth_path=self.truth_path)
        found = whole.find()
        return [found[row] for row in rows]

    def _embedded(self) -> dict[str, PageImage]:
        """By the name of the page. --images comes before them."""
        truth = self.truth_path
        if truth is None or self.folder is not None:
            return {}
        files = [*truth.glob("*.parquet"), *truth.glob("*/*.parquet")] if truth.is_dir() else [truth]
        if not (files := [file for file in files if suffix(file.name) in ("parquet", "pq") and file.is_file()]):
            return {}
        from layout_report.reporting.images.embedded import rows_by_name

        return {name: PageImage(file, row=row) for file in files for name, row in rows_by_name(file).items()}

    def _folders(self) -> Iterator[ImageFolder]:
        self.check_folder()
        if self.folder is not None:
            yield named_folder(self.folder)
        elif self.truth_path is not None:
            yield from folders_near(self.truth_path, [with_slashes(name) for name in self.names])


class _Matcher:
    """Pairs pages with files. Each rule takes a folder, and gives every page's image there or None."""

    def __init__(self, search: ImageSearch) -> None:
        self.search = search
        self.names = [with_slashes(name) for name in search.names]
        self.documents = list(search.documents)
        self._tell_repeated_names_apart()

    def match(self, folders: Iterable[ImageFolder]) -> list[PageImage | None]:
        found: list[PageImage | None] = [None] * len(self.names)
        for images in self._attempts(folders):
            found = [old or new for old, new in zip(found, images, strict=True)]
            if all(found):
                break
        return found

    def _attempts(self, folders: Iterable[ImageFolder]) -> Iterator[Iterable[PageImage | None]]:
        listed = []
        for folder in folders:
            if folder.files:
                listed.append(folder)
                yield self._images(folder, (name if name in folder.files else None for name in self.names))
        for rule in (self._by_similar_name, self._by_other_name, self._by_document, self._as_only_document):
            yield from map(rule, listed)

    def _tell_repeated_names_apart(self) -> None:
        """Pages share a name when it is their document's, or when each document has a folder of its own."""
        if len(set(self.names)) == len(self.names):
            return
        # DocLayNet repeats a page, document and all, for each redundant annotation.
        count = Counter(name for name, *_ in set(zip(self.names, self.documents, self.search.page_no, strict=True)))
        for page, (name, document) in enumerate(zip(self.names, self.documents, strict=True)):
            if count[name] > 1 and document is None:
                self.documents[page] = name if suffix(name) in PAGED_SUFFIXES else None
            elif count[name] > 1 and document and "/" not in name and stem(document) != stem(name):
                self.names[page] = f"{stem(document)}/{name}"

    def _by_similar_name(self, folder: ImageFolder) -> Iterator[PageImage | None]:
        return self._images(folder, map(folder.files_of(self.names).get, self.names))

    def _by_other_name(self, folder: ImageFolder) -> Iterator[PageImage | None]:
        """VOC's <filename> is often left over from another page."""
        uses, taken = Counter(self.search.other_names), set(map(stem, self.names))
        files = folder.files_of(name for name in uses if name and uses[name] == 1 and stem(name) not in taken)
        return self._images(folder, map(files.get, self.search.other_names))

    def _by_document(self, folder: ImageFolder) -> Iterator[PageImage | None]:
        documents = {document for document, _ in self._document_pages if document}
        pictures = folder.files_of(name for name in documents if suffix(name) in set(SUFFIXES) - set(PAGED_SUFFIXES))
        paged = folder.files_of(documents, PAGED_SUFFIXES)
        for document, frame in self._document_pages:
            file = pictures.get(document) if frame == 0 and document in pictures else paged.get(document)
            yield PageImage(folder.root / file, frame) if file and frame is not None else None

    def _as_only_document(self, folder: ImageFolder) -> Iterator[PageImage | None]:
        """Truth for one document goes with the one file given, or with the file that is named like the truth."""
        given, truth = self.search.folder, self.search.truth_path
        if len({document for document, _ in self._document_pages}) > 1:
            file = None
        elif given is not None and folder.root != given:
            file = given.name
        else:
            file = None if truth is None else folder.files_of([truth.name]).get(truth.name)
        is_one_page = len(self.names) == 1
        for _, frame in self._document_pages:
            if file and frame is not None and suffix(file) in (["pdf"] if is_one_page else PAGED_SUFFIXES):
                yield PageImage(folder.root / file, frame)
            else:
                yield PageImage(folder.root / file) if file and is_one_page else None

    def _images(self, folder: ImageFolder, files: Iterable[str | None]) -> Iterator[PageImage | None]:
        """A file that is named after its page holds that page alone, unless it is the whole document."""
        for page, file in enumerate(files):
            frame = None
            if file and suffix(file) in PAGED_SUFFIXES:
                document, frame = self._document_pages[page]
                frame = frame if document and stem(document) == stem(file) else None
            yield PageImage(folder.root / file, frame or 0) if file else None

    @cached_property
    def _document_pages(self) -> list[tuple[str | None, int | None]]:
        """Each page's document and frame. Pages count from 1, unless one of them is number 0."""
        numbered = list(map(_document_and_number, self.names, self.documents, self.search.page_no))
        first = 0 if any(number == 0 for _, number in numbered) else 1
        return [(document, None if number is None else number - first) for document, number in numbered]


def _document_and_number(name: str, document: str | None, number: int | None) -> tuple[str | None, int | None]:
    """What the truth states, completed from the page's name."""
    document = with_slashes(document) if document else None
    if number is not None and number < 0:
        number = None
    if number is not None and (document or suffix(name) == "pdf"):
        return document or name, number
    named_document, named_number = document_and_number(name) or (None, None)
    return document or named_document, named_number if number is None else number
