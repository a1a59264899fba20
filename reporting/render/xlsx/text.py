"""How much room text takes, in pixels. Excel fits neither columns nor merged cells to their text by itself."""

import heapq
import math
import unicodedata
from collections.abc import Iterable

from xlsxwriter.utility import xl_pixel_width

from layout_report.reporting.render.xlsx.styles import Style

_MEASURED_SIZE = 11
_PADDING, _INDENT = 8, 9
_LONGEST = 30  # the widest text of a column is among this many of the longest


def _run_width(text: str, style: Style) -> float:
    pixels: int = xl_pixel_width(text)
    if not text.isascii():
        pixels += 8 * sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return pixels * style.size / _MEASURED_SIZE * (1.05 if style.bold else 1)


def width_of(text: str, style: Style) -> int:
    """Of a cell that holds `text` on one line."""
    return math.ceil(_run_width(text, style)) + _PADDING + _INDENT * style.indent


def widest(texts: Iterable[str], style: Style) -> int:
    longest = heapq.nlargest(_LONGEST, set(texts), key=lambda text: (len(text.encode(errors="replace")), text))
    return max((width_of(text, style) for text in longest), default=0)


def height_of(text: str, style: Style, width: int) -> int:
    """Of a cell of this width in which `text` wraps."""
    room, space = max(width - width_of("", style), 1), _run_width(" ", style)
    lines = 0
    for paragraph in text.split("\n"):
        used = math.inf
        for word in paragraph.split(" "):
            length = _run_width(word, style)
            if used + space + length <= room:
                used += space + length
            else:
                whole, used = divmod(length, room)
                lines += int(whole) + 1
    return math.ceil(lines * style.size * 1.72) + 3


def fitted(text: str, style: Style, width: int) -> str:
    """`text`, without its middle if it is too wide. Names tend to differ at their ends."""
    short, kept = text, min(len(text) // 2, width)
    while kept > 1 and width_of(short, style) > width:
        kept -= 1
        short = f"{text[:kept]}…{text[-kept:]}"
    return short


def popup_text(text: str, longest: int = 255) -> str:
    """For pop-ups and properties, where a control character would damage the file."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    return cut_to(text, longest)


def cut_to(text: str, longest: int) -> str:
    """Excel counts lengths in UTF-16."""
    if 2 * len(text) <= longest:
        return text
    return text.encode("utf-16-le", errors="replace")[: 2 * longest].decode("utf-16-le", errors="ignore")
