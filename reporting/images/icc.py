"""Colour profiles, which hold the names of people and devices beside the numbers that say what colours mean."""

import functools
import io
import struct

from PIL import Image

_HEADER = 128
_ENTRY = struct.Struct(">4sII")  # a tag, and its data's offset and length
# What turns a file's values into colours: primaries, curves, white point and lookup tables.
_COLOUR_TAGS = frozenset(
    b"rXYZ gXYZ bXYZ rTRC gTRC bTRC kTRC wtpt bkpt chad cicp A2B0 A2B1 A2B2 B2A0 B2A1 B2A2".split()
)
# Every profile must have a description and a copyright notice.
_DASH = b"mluc" + struct.pack(">3I4s2I", 0, 1, 12, b"enUS", 2, 28) + "-".encode("utf-16-be")
_REQUIRED = {b"desc": _DASH, b"cprt": _DASH}


@functools.lru_cache(maxsize=8)
def colours_only(profile: bytes) -> bytes | None:
    """The same colours, without text, dates or device ids. None for a damaged profile."""
    count = int.from_bytes(profile[_HEADER : _HEADER + 4])
    table = profile[_HEADER + 4 :][: count * _ENTRY.size]
    if profile[36:40] != b"acsp" or len(table) < count * _ENTRY.size:
        return None
    places = {tag: (start, length) for tag, start, length in _ENTRY.iter_unpack(table) if tag in _COLOUR_TAGS}
    tags = _REQUIRED | {tag: profile[start : start + length] for tag, (start, length) in places.items()}

    first = _HEADER + 4 + len(tags) * _ENTRY.size
    body, start_of = b"", {}
    for data in dict.fromkeys(tags.values()):  # tags often share their data
        start_of[data] = first + len(body)
        body += data + bytes(-len(data) % 4)
    header = bytearray(_HEADER)
    header[:4] = (first + len(body)).to_bytes(4)
    header[8:24] = profile[8:24]  # version, class and colour spaces
    header[36:40] = b"acsp"
    header[64:80] = profile[64:80]  # rendering intent and illuminant
    entries = b"".join(_ENTRY.pack(tag, start_of[data], len(data)) for tag, data in tags.items())
    return bytes(header) + len(tags).to_bytes(4) + entries + body


def in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """A grey, RGB or CMYK picture, as grey or RGB that needs no profile. One that does not suit it is passed over."""
    plain_mode = "L" if picture.mode == "L" else "RGB"
    if profile and (transform := _to_srgb(profile, picture.mode)):
        picture = transform.point(picture)
    return picture if picture.mode == plain_mode else picture.convert(plain_mode)


@functools.lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> Image.ImagePointHandler | None:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and "sRGB" in ImageCms.getProfileDescription(source):
            return None
        # Without its cache, a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):
        return None
