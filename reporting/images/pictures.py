"""Opens picture files and decodes them to 8-bit pixels that lie as the boxes do."""

import math
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import (
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from layout_report.reporting.images import tiff
from layout_report.reporting.images.icc import in_srgb
from layout_report.reporting.images.search import PageImage
from layout_report.reporting.images.shapes import Size

MAX_PIXELS = 200_000_000
_LARGE_PIXELS = 40_000_000  # over A4 at 600 dpi
_BAND_PIXELS = 2_000_000
_ONE_LARGE_PICTURE = threading.Lock()
# What Pillow raises for a damaged file, or for a frame that is not there.
UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, TypeError, struct.error, Image.DecompressionBombError)

# Pillow checks TIFFs against a limit of its own, which is below ours and can only be set for the whole process.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

_FORMATS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    GifImagePlugin.GifImageFile,
    Jpeg2KImagePlugin.Jpeg2KImageFile,
    WebPImagePlugin.WebPImageFile,
)
_ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82", "GIF": b"\0;"}
_TO_DISPLAYED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS_INVERSE = {5: 5, 6: 8, 7: 7, 8: 6}


@contextmanager
def open_picture(image: PageImage) -> Iterator[Image.Image]:
    """Reads the header only. `Image.open` would warn or refuse by its own limit before we could name ours."""
    if not image.path.is_file():  # opening a named pipe would hang
        raise FileNotFoundError(image.path)
    with image.open() as file:
        if file.read(4).startswith(tuple(TiffImagePlugin.PREFIXES)):
            file.seek(0)
            with tiff.FromPage(image.path, image.frame) if image.row is None else file as page:
                yield TiffImagePlugin.TiffImageFile(page)
            return
        for image_format in _FORMATS:
            file.seek(0)
            try:
                picture = image_format(file)
            except SyntaxError:
                continue
            picture.seek(image.frame)
            yield picture
            return
    raise OSError("not a picture")


def check_end(image: PageImage, picture: Image.Image) -> None:
    """Raises if the file is cut short. Only one that does not end as its format should is decoded."""
    if isinstance(picture, TiffImagePlugin.TiffImageFile) and tiff.end_of_pixels(picture) > image.size_in_bytes:
        raise EOFError("cut short")
    if ending := _ENDINGS.get(picture.format or ""):
        with image.open() as file:
            file.seek(-len(ending), os.SEEK_END)
            if file.read() != ending and picture.width * picture.height <= MAX_PIXELS:
                picture.draft(None, (1, 1))
                picture.load()


def orientation(picture: Image.Image) -> int:
    """The EXIF orientation; 1 is upright. `getexif` would decode a whole PNG to look for it."""
    if isinstance(picture, TiffImagePlugin.TiffImageFile):
        value = picture.tag_v2.get(ExifTags.Base.Orientation)
    elif "exif" in picture.info:
        exif = Image.Exif()
        try:
            exif.load(picture.info["exif"])
        except UNREADABLE:
            return 1
        value = exif.get(ExifTags.Base.Orientation)
    else:
        return 1
    return value if isinstance(value, int) and value in _TO_DISPLAYED else 1


def _displayed_size(picture: Image.Image) -> Size:
    # Of all formats, Pillow turns TIFF alone by itself.
    if orientation(picture) in _SIDEWAYS_INVERSE and picture.format != "TIFF":
        return picture.height, picture.width
    return picture.size


def annotated_as_displayed(picture: Image.Image, page_size: Size | None) -> bool:
    """Were the boxes drawn on the picture as its EXIF orientation shows it, or on its pixels as stored?

    The page's shape decides. Where it cannot (a square, a half turn, a mirror, no size), the answer is as
    displayed, since that is what a person sees in a browser or a labelling tool.
    """
    if page_size is None or orientation(picture) not in _SIDEWAYS_INVERSE:
        return True
    width, height = _displayed_size(picture)
    return (width - height) * (page_size[0] - page_size[1]) >= 0


def size_as_annotated(picture: Image.Image, page_size: Size | None) -> Size:
    width, height = _displayed_size(picture)
    return (width, height) if annotated_as_displayed(picture, page_size) else (height, width)


def decode(picture: Image.Image, page_size: Size | None, long_side: int | None) -> Image.Image:
    """Grey or sRGB on white, no larger than `long_side`. With None, a 1-bit picture stays 1-bit."""
    turn, profile = _remaining_turn(picture, page_size), picture.info.get("icc_profile")
    if long_side is not None:
        picture.draft(None, _fitted(picture.size, long_side))  # a JPEG decodes at 1/2, 1/4 or 1/8 for less
    if long_side is not None:
        is_large = picture.width * picture.height > _LARGE_PIXELS
        picture = _reduced(picture, max(picture.size) // long_side or 1) if is_large else _loaded(picture)
        picture = in_srgb(_shrunk(picture, long_side), profile)
    elif picture.mode != "1":
        picture = in_srgb(_loaded(picture), profile)
    else:
        picture.load()
    return picture if turn is None else picture.transpose(turn)


def _loaded(picture: Image.Image) -> Image.Image:
    picture.load()
    return _eight_bit(picture)


def _reduced(picture: Image.Image, factor: int) -> Image.Image:
    """As `_loaded`, and smaller. It goes a band at a time, since each conversion of the whole would be a copy."""
    is_deep, rows = picture.mode.startswith(("I", "F")), max(1, _BAND_PIXELS // picture.width // factor) * factor
    turn, width, height = None, picture.width, picture.height
    with _ONE_LARGE_PICTURE:
        if isinstance(picture, TiffImagePlugin.TiffImageFile) and tiff.is_stored_in_bands(picture):
            bands, turn = tiff.bands(picture, rows, factor), _TO_DISPLAYED.get(orientation(picture))
        else:
            bands = (picture.crop((0, top, width, min(top + rows, height))) for top in range(0, height, rows))
        parts = [(band.convert("F") if is_deep else _loaded(band)).reduce(factor) for band in bands]
    small, top = Image.new(parts[0].mode, (parts[0].width, sum(part.height for part in parts))), 0
    for part in parts:
        small.paste(part, (0, top))
        top += part.height
    small = _from_deep_grey(small, tiff.is_white_at_zero(picture)) if is_deep else small
    return small if turn is None else small.transpose(turn)


def _remaining_turn(picture: Image.Image, page_size: Size | None) -> Image.Transpose | None:
    tag, is_turned = orientation(picture), picture.format == "TIFF"
    if annotated_as_displayed(picture, page_size):
        return None if is_turned else _TO_DISPLAYED.get(tag)
    return _TO_DISPLAYED[_SIDEWAYS_INVERSE[tag]] if is_turned else None


def _eight_bit(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _from_deep_grey(picture, tiff.is_white_at_zero(picture))
    if picture.has_transparency_data:
        with_alpha = picture.convert("RGBA")
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(with_alpha, mask=with_alpha)
        return paper
    if picture.mode in ("L", "RGB", "CMYK"):
        return picture
    # Resized as it is, a 1-bit picture loses its thin lines.
    return picture.convert("L" if picture.mode == "1" else "RGB")


def _from_deep_grey(picture: Image.Image, is_white_at_zero: bool) -> Image.Image:
    """Pillow's `convert` clips at 255, which whitens the page. Scanners fill 10, 12 or 16 of the bits."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0).clip(0)
    white = 2 ** max(1, math.ceil(math.log2(float(values.max()) + 1))) - 1
    if is_white_at_zero:  # Pillow inverts it only up to 8 bits
        values = white - values
    return Image.fromarray((values * (255 / white) + 0.5).astype(np.uint8))


def _fitted(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    scale = min(1, long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _shrunk(picture: Image.Image, long_side: int) -> Image.Image:
    """A copy even at the same size: one that still belongs to its file needs its metadata, which will be cleared."""
    return picture.resize(_fitted(picture.size, long_side), Image.Resampling.HAMMING, reducing_gap=1.2)
