"""A sheet of paper that keeps the bounds of the ink in each region. Lengths are in hundredths of an inch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 850, 1100
PIXELS = 1.2  # per unit, in the saved image
_SUPERSAMPLING = 2  # small type that is drawn at its final size comes out unevenly spaced
DOTS = PIXELS * _SUPERSAMPLING
INK = "#1c1c1c"

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Type:
    face: str  # one of the fonts that come with matplotlib
    size: float
    colour: str = INK
    leading: float = 1.32

    @property
    def pitch(self) -> float:
        return self.size * self.leading

    @property
    def font(self) -> ImageFont.FreeTypeFont:
        return _load_font(self.face, self.size)

    def width(self, text: str) -> float:
        return self.font.getlength(text) / DOTS


@cache
def _load_font(face: str, size: float) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{face}.ttf")
    return ImageFont.truetype(path, size * DOTS, layout_engine=ImageFont.Layout.BASIC)


@dataclass
class Region:
    label: str
    unit: int | None = None
    lines: int = 1
    marks: list[Rectangle] = field(default_factory=list)  # in dots

    @property
    def bbox(self) -> list[float]:
        """COCO's x, y, width and height, in pixels."""
        lefts, tops, rights, bottoms = zip(*self.marks, strict=True)
        box = (min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
        return [round(value / _SUPERSAMPLING, 1) for value in box]


class Page:
    def __init__(self) -> None:
        self.regions: list[Region] = []
        self._image = Image.new("RGB", (round(WIDTH * DOTS), round(HEIGHT * DOTS)), "white")
        self._draw = ImageDraw.Draw(self._image)
        self._marks: list[Rectangle] = []

    @contextmanager
    def region(self, label: str, unit: int | None = None, lines: int = 1) -> Iterator[None]:
        """What is drawn inside belongs to one box. Anything else, such as a rule, is decoration."""
        self._marks = []
        yield
        self.regions.append(Region(label, unit, lines, self._marks))
        self._marks = []

    def write(self, x: float, baseline: float, text: str, style: Type, align: str = "l") -> None:
        """`align` is l, m or r."""
        place, anchor = (round(x * DOTS), round(baseline * DOTS)), align + "s"
        self._draw.text(place, text, style.colour, style.font, anchor)
        self._marks.append(self._draw.textbbox(place, text, style.font, anchor))

    def fill(self, area: Rectangle, colour: str) -> None:
        left, top, right, bottom = (round(edge * PIXELS) * _SUPERSAMPLING for edge in area)
        box = (left, top, max(right, left + _SUPERSAMPLING), max(bottom, top + _SUPERSAMPLING))
        self._image.paste(colour, box)
        self._marks.append(box)

    def rule(self, left: float, right: float, y: float, colour: str = INK, weight: float = 0) -> None:
        self.fill((left, y, right, y + weight), colour)

    def paste(self, centre: float, top: float, picture: Image.Image) -> None:
        x, y = round(centre * DOTS - picture.width / 2), round(top * DOTS)
        self._image.paste(picture, (x, y), picture)
        self._marks.append((x, y, x + picture.width, y + picture.height))

    def save(self, path: Path) -> None:
        """With few colours, since the pages ship in the wheel."""
        image = self._image.reduce(_SUPERSAMPLING)
        image.quantize(24, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path, optimize=True)
