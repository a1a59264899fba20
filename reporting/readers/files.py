"""Reading and listing the files that a user points at."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from layout_report.reporting.errors import InputError
from layout_report.reporting.images.names import SUFFIXES

IMAGE_SUFFIXES = tuple(f".{suffix}" for suffix in SUFFIXES if suffix != "pdf")
SPLITS = frozenset({"train", "val", "valid", "validation", "test"})


class File(NamedTuple):
    path: str  # not a Path, which costs more to make than a label file does to read
    name: str  # for messages: within the folder given, with forward slashes
    content: bytes | None = None  # kept only for a pipe, which cannot be read twice

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(str(path), as_text(path.name))

    @property
    def base_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def stem(self) -> str:
        base_name = self.base_name
        return base_name.rpartition(".")[0] or base_name

    @property
    def name_without_suffix(self) -> str:
        return self.name.removesuffix(self.base_name) + self.stem

    @property
    def suffix(self) -> str:
        _, dot, ending = self.base_name.rpartition(".")
        return dot and f".{ending.lower()}"

    def read(self) -> bytes:
        """The content, without a byte-order mark."""
        return b"".join(self.chunks(-1))

    def chunks(self, size: int) -> Iterator[bytes]:
        """The same, at most `size` bytes at a time."""
        if self.content is not None:
            yield self.content
            return
        try:
            with open(self.path, "rb", buffering=0) as stream:  # noqa: PTH123
                yield stream.read(size).removeprefix(codecs.BOM_UTF8)
                while size > 0 and (chunk := stream.read(size)):
                    yield chunk
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from None

    def text(self) -> str:
        content = self.read()
        try:
            return content.decode()
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{self.name}, line {line}: this is not UTF-8 text. Save the file as UTF-8 (in Excel, 'CSV UTF-8')."
            ) from None


def as_text(name: str) -> str:
    """A file name or an argument can hold bytes that are not UTF-8, which no report could."""
    return name.encode(errors="backslashreplace").decode()


def list_files(folder: str, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[File]:
    """Every file in and below a folder, by name, without what systems and editors hide there, or reports."""
    if (real := os.path.realpath(folder)) in above:
        return  # a link that leads back up
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"The folder {prefix or Path(folder).name} cannot be read: {error.strerror}.") from None
    hidden = (entry for entry in entries if entry.name.startswith(".layout-report-"))
    reported = {name.partition("/")[0] for manifest in hidden for name in _files_of_report(manifest.path)}
    for entry in entries:
        if entry.name.startswith((".", "~$", "__MACOSX")) or entry.name in reported:
            continue
        if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            yield from list_files(entry.path, f"{prefix}{as_text(entry.name)}/", (*above, real))
        elif entry.is_symlink() or entry.is_file():
            # A broken link is listed, so that a label file that is one gets its error.
            yield File(entry.path, prefix + as_text(entry.name))


def _files_of_report(manifest: str) -> list[str]:
    """A report that was written among the labels lists its own files."""
    try:
        return list(msgspec.json.decode(Path(manifest).read_bytes(), type=dict[str, object]))
    except (OSError, msgspec.DecodeError):
        return []
