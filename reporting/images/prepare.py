"""Measures page images, and prepares them for browsers. Every function may be called from several threads.

`page_size` is the size that the annotations state, or None. It only decides which way up an image with an EXIF
orientation goes: the caller stretches the result over the page, on white. A missing or unreadable image gives None.
"""

import base64
import io
from dataclasses import dataclass
from typing import IO

from PIL import Image

from layout_report.errors import InputError
from layout_report.images.names import suffix
from layout_report.images.pictures import (
    MAX_PIXELS,
    UNREADABLE,
    PageSize,
    annotated_as_displayed,
    decode,
    displayed_size,
    open_picture,
    orientation,
)
from layout_report.images.search import PageImage

PREVIEW_SIDE = 1100  # A4 at 94 dpi
_PREVIEW_BYTES_A_PIXEL = 0.1  # what a page of dense text takes
_CONVERTED_SIDE = 3000
_PDF_SIDE = 2000
# The formats that every browser shows, with the suffix and the bytes that end a whole file.
_SHOWN = {
    "JPEG": (".jpg", b"\xff\xd9"),
    "PNG": (".png", b"IEND\xaeB`\x82"),
    "GIF": (".gif", b";"),
    "WEBP": (".webp", b""),  # a truncated one does not open
}


@dataclass(frozen=True)
class WebImage:
    data: bytes
    suffix: str  # with its dot

    @property
    def media_type(self) -> str:
        return "image/jpeg" if self.suffix == ".jpg" else f"image/{self.suffix[1:]}"

    @property
    def data_uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


def image_size(image: PageImage) -> tuple[int, int] | None:
    """Width and height as displayed, from the header alone. A PDF page's are in points."""
    try:
        if _is_pdf(image):
            from layout_report.images import pdf

            return pdf.page_size(image)
        with _open_file(image) as file:
            return displayed_size(open_picture(file, image.frame))
    except UNREADABLE:
        return None


def full_image(image: PageImage, page_size: PageSize | None) -> WebImage | None:
    """For `pages/`: the file as it is where browsers show it rightly, else a conversion that bears zooming."""
    try:
        if _is_pdf(image):
            return _encode(_render_pdf(image, _PDF_SIDE), "JPEG", quality=85)
        with _open_file(image) as file:
            picture = _open_within_limit(file, image)
            if copy := _copy(file, picture, page_size):
                return copy
            if picture.mode == "1":
                return _encode(decode(picture, page_size, None), "PNG", compress_level=1)
            return _encode(decode(picture, page_size, _CONVERTED_SIDE), "JPEG", quality=85)
    except InputError:  # a ValueError too
        raise
    except UNREADABLE:
        return None


def preview_image(image: PageImage, page_size: PageSize | None, long_side: int = PREVIEW_SIDE) -> WebImage | None:
    """For `report.html`: small, and never enlarged. Body text is legible at the default `long_side`."""
    try:
        if _is_pdf(image):
            picture = _render_pdf(image, long_side)
        else:
            with _open_file(image) as file:
                picture = _open_within_limit(file, image)
                if _is_small(image, picture, long_side) and (copy := _copy(file, picture, page_size)):
                    return copy
                picture = decode(picture, page_size, long_side)
        # WebP is no smaller on text that reads as well, and takes four times as long.
        return _encode(picture, "JPEG", quality=30, optimize=True)
    except InputError:  # a ValueError too
        raise
    except UNREADABLE:
        return None


def _is_small(image: PageImage, picture: Image.Image, long_side: int) -> bool:
    """Would a preview of this file be blurrier, and hardly smaller?"""
    scale = min(1, long_side / max(picture.size))
    preview_bytes = picture.width * picture.height * scale**2 * _PREVIEW_BYTES_A_PIXEL
    return scale >= 0.5 and image.path.stat().st_size <= preview_bytes


def _is_pdf(image: PageImage) -> bool:
    return suffix(image.path.name) == "pdf"


def _render_pdf(image: PageImage, long_side: int) -> Image.Image:
    from layout_report.images import pdf

    return pdf.render(image, long_side)


def _open_file(image: PageImage) -> IO[bytes]:
    if not image.path.is_file():  # opening a named pipe would hang
        raise FileNotFoundError(image.path)
    return image.path.open("rb")


def _open_within_limit(file: IO[bytes], image: PageImage) -> Image.Image:
    picture = open_picture(file, image.frame)
    if picture.width * picture.height > MAX_PIXELS:
        raise InputError(
            f"{image.path.name} is {picture.width:,} × {picture.height:,} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels. Scale the image down; its boxes can stay as they are."
        )
    return picture


def _copy(file: IO[bytes], picture: Image.Image, page_size: PageSize | None) -> WebImage | None:
    if picture.format not in _SHOWN or picture.mode == "CMYK":
        return None
    # Browsers agree on the EXIF orientation of JPEG only.
    if orientation(picture) != 1 and not (picture.format == "JPEG" and annotated_as_displayed(picture, page_size)):
        return None
    file_suffix, ending = _SHOWN[picture.format]
    file.seek(0)
    data = file.read()
    # Any other ending means truncation or a harmless trailer, and decoding tells which.
    return WebImage(data, file_suffix) if data.endswith(ending) else None


def _encode(picture: Image.Image, image_format: str, **options: int) -> WebImage:
    buffer = io.BytesIO()
    # The source's colour profile may be for other channels than these.
    picture.save(buffer, image_format, icc_profile=None, **options)
    return WebImage(buffer.getvalue(), _SHOWN[image_format][0])
