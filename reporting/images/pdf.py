"""Measures and renders PDF pages."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2
from PIL import Image

from layout_report.images.search import PageImage

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents


def page_size(image: PageImage) -> tuple[int, int]:
    """In points, after the page's own rotation."""
    with _open_page(image) as page:
        width, height = page.get_size()
    return max(1, round(width)), max(1, round(height))


def render(image: PageImage, long_side: int) -> Image.Image:
    with (
        _open_page(image) as page,
        closing(page.render(long_side / max(page.get_size()), rev_byteorder=True)) as bitmap,
    ):
        picture: Image.Image = bitmap.to_pil().convert("RGB")  # a copy, which outlives the bitmap
    return picture


@contextmanager
def _open_page(image: PageImage) -> Iterator[pypdfium2.PdfPage]:
    """Closes everything while it holds the lock: the garbage collector would do so on any thread."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(image.path)) as document, closing(document[image.frame]) as page:
            yield page
    except pypdfium2.PdfiumError as error:
        raise OSError(str(error)) from error
