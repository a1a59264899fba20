"""Compares the names of pages with the names of files."""

import re
import unicodedata
from collections.abc import Iterable

# In order of preference, where one page is there in several formats.
SUFFIXES = ("png", "jpg", "jpeg", "webp", "gif", "bmp", "jp2", "tif", "tiff", "pdf")
PAGED_SUFFIXES = ("tif", "tiff", "pdf")
_KNOWN_SUFFIXES = frozenset((*SUFFIXES, "xml", "txt", "json"))
_NUMBERED = re.compile(r"(.+?)[-_. #]{1,3}(?:(?:page|pg|p)[-_. =]?)?([0-9]{1,6})")


def suffix(name: str) -> str:
    return name.rpartition(".")[2].lower()


def with_slashes(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def stem(name: str) -> str:
    """A name without folder, case or extension. Only known extensions go: `2305.03393v1` has none."""
    base = _fold(name.rpartition("/")[2])
    while True:
        rest, _, last = base.rpartition(".")
        if not rest or last not in _KNOWN_SUFFIXES:
            return base
        base = rest


def likeness(name: str, file: str) -> tuple[int, bool, bool]:
    """Ranks the pairs that share a stem: by folders in common, counted from the file up, then extension, then case."""
    *folders, base = name.split("/")
    *file_folders, file_base = file.split("/")
    shared = 0
    for folder, file_folder in zip(reversed(folders), reversed(file_folders), strict=False):
        if _fold(folder) != _fold(file_folder):
            break
        shared += 1
    return shared, suffix(base) == suffix(file_base), base.startswith(file_base.rpartition(".")[0])


def by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in set(names):
        groups.setdefault(stem(name), []).append(name)
    return groups


def document_and_number(name: str) -> tuple[str, int] | None:
    """What a name such as `report_page_3.png` says of its page."""
    parts = _NUMBERED.fullmatch(stem(name))
    folder, slash, _ = name.rpartition("/")
    return (folder + slash + parts[1], int(parts[2])) if parts else None


def _fold(text: str) -> str:
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", text).casefold()
