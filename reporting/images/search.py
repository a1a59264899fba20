"""Finds each page's image under a folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PageImage:
    """A picture file, or one page of a PDF or TIFF."""

    path: Path
    frame: int = 0


@dataclass(frozen=True)
class ImageSearch:
    """Where to look, and for what. Nothing touches the disk until an image is needed."""

    folder: Path | None  # --images
    truth_path: Path | None  # without --images, look beside this
    names: tuple[str, ...]  # a row per page, as are the next three
    other_names: tuple[str | None, ...]
    documents: tuple[str | None, ...]
    page_no: tuple[int | None, ...]
