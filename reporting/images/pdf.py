"""Measures and renders PDF pages."""

import functools
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2
from PIL import Image

from layout_report.images.search import PageImage
from layout_report.images.shapes import Size

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
_BOUNDLESS = (-1e6, -1e6, 1e6, 1e6)

# It would advise a rebuild for each page of an XFA form, whose fields it draws all the same.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


def page_size(image: PageImage) -> Size:
    """Of the CropBox, which viewers show: in points, after the page's own rotation."""
    status = image.path.stat()
    sizes = _page_sizes(image.path, status.st_ino, status.st_size, status.st_mtime_ns)
    if image.frame >= len(sizes) or (size := sizes[image.frame]) is None:
        raise EOFError("no such page")
    return size


def media_size_and_rotation(image: PageImage) -> tuple[Size, int]:
    """The size of the MediaBox after the page's rotation, and that rotation in degrees clockwise."""
    with _open_page(image, whole_media=True) as page:
        return page.get_size(), page.get_rotation()


def render(image: PageImage, long_side: int, *, whole_media: bool = False, rotation: int = 0) -> Image.Image:
    """`rotation` is on top of the page's own."""
    with (
        _open_page(image, whole_media=whole_media) as page,
        closing(page.render(long_side / max(page.get_size()), rotation, rev_byteorder=True)) as bitmap,
    ):
        picture: Image.Image = bitmap.to_pil().convert("RGB")  # a copy, which outlives the bitmap
    return picture


@functools.lru_cache(maxsize=256)
def _page_sizes(path: Path, *_version: int) -> list[Size | None]:
    """All at once, since opening a document takes longer the more pages it has."""

    def size_of(page: int) -> Size | None:
        try:
            width, height = document.get_page_size(page)
        except pypdfium2.PdfiumError:
            return None
        return width, height

    with _open(path) as document:
        return [size_of(page) for page in range(len(document))]


@contextmanager
def _open_page(image: PageImage, *, whole_media: bool) -> Iterator[pypdfium2.PdfPage]:
    with _open(image.path) as document:
        document.init_forms()
        with closing(document[image.frame]) as page:
            if whole_media:
                # PDFium cuts this down to the MediaBox, which it cannot be asked for where a page inherits it.
                page.set_cropbox(*_BOUNDLESS)
            yield page


@contextmanager
def _open(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """Closes everything while it holds the lock: the garbage collector would do so on any thread."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        raise OSError(str(error)) from error
