"""The pages of a TIFF file. Pillow counts thumbnails as frames, and reaches a frame by reading all before it."""

import contextlib
import functools
import os
import struct
from typing import IO

from PIL import ExifTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

_Tag = ExifTags.Base
_REDUCED_OR_MASK = 0b101  # bits of NewSubfileType
_REDUCED = 2  # a value of the older SubfileType
_WHITE_IS_ZERO, _BLACK_IS_ZERO = 0, 1
_BIG_TIFF = 43


class TiffPage(TiffImageFile):
    """One page, opened directly. Raises EOFError if the file has no such page."""

    is_negative = False  # does it load as a negative?

    def __init__(self, file: IO[bytes], page: int) -> None:
        status = os.fstat(file.fileno())
        offsets = _page_offsets(file.name, status.st_ino, status.st_size, status.st_mtime_ns)
        if page >= len(offsets):
            raise EOFError("no such page")
        self._offset = offsets[page]
        file.seek(0)
        super().__init__(file)

    def is_cut_short(self, file_size: int) -> bool:
        starts = self.tag_v2.get(_Tag.StripOffsets) or self.tag_v2.get(_Tag.TileOffsets, ())
        lengths = self.tag_v2.get(_Tag.StripByteCounts) or self.tag_v2.get(_Tag.TileByteCounts, ())
        return any(start + length > file_size for start, length in zip(starts, lengths, strict=False))

    def _seek(self, frame: int) -> None:
        # Where Pillow's first frame is. It has no public way to start anywhere else.
        self._TiffImageFile__next = self._offset
        super()._seek(frame)

    def _setup(self) -> None:
        # Pillow inverts WhiteIsZero up to 8 bits. Deeper grey it takes as it is, or refuses if big-endian.
        is_deep = self.tag_v2.get(_Tag.BitsPerSample, (1,))[0] > 8
        if is_deep and self.tag_v2.get(_Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
            self.tag_v2[_Tag.PhotometricInterpretation], self.is_negative = _BLACK_IS_ZERO, True
        super()._setup()


@functools.lru_cache(maxsize=256)
def _page_offsets(path: str, *_version: int) -> list[int]:
    """Where each page's directory of tags starts. Pages after a damaged directory are lost."""
    is_page: dict[int, bool] = {}
    with open(path, "rb") as file:  # noqa: PTH123
        header = file.read(16)
        tags = ImageFileDirectory_v2(header if header[2] == _BIG_TIFF else header[:8])
        with contextlib.suppress(OSError, ValueError, TypeError, OverflowError, struct.error):
            while (offset := tags.next) and offset not in is_page:
                file.seek(offset)
                tags.load(file)
                is_extra = tags.get(_Tag.NewSubfileType, 0) & _REDUCED_OR_MASK or tags.get(_Tag.SubfileType) == _REDUCED
                is_page[offset] = not is_extra
    # A level that was cut out of a pyramid is still marked as reduced.
    return [offset for offset, page in is_page.items() if page] or list(is_page)
