"""How to read the two sides. Each field is an option of the command and a keyword of the API."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypedDict

from layout_report.metrics.settings import IouType, Protocol

AUDIT_TOP, AUDIT_HTML_MB = 200, 30  # a page's image takes about 0.15 MB, and a close-up must be legible

PathLike = str | os.PathLike[str]
Only = str | Collection[str | int]  # KEY=VALUE, "predicted", or a list of such choices or of pages
Classes = PathLike | Mapping[int, str] | Sequence[str]
ClassMapping = PathLike | Mapping[str, Mapping[str, str]]  # or the name of a built-in map
BoxFormat = Literal["xywh", "xyxy", "cxcywh", "xbwh", "xxyy", "yxhw", "yxyx", "cycxhw", "yyxx", "xyhw", "yxwh", "whxy"]
Origin = Literal["top-left", "bottom-left", "top-right", "bottom-right"]
ShapeKind = Literal["box", "polygon"]
Size = str | tuple[float, float]  # "640x480" or (640, 480); `prediction_size` and `page_size` also take "200%"
Point = str | tuple[float, float]  # "40,-25" or (40, -25)


class ReadingKeywords(TypedDict, total=False):
    """Those that `rank` and `audit` share with `evaluate`."""

    images: PathLike | None
    only: Only | None
    protocol: Protocol | None
    classes: Classes | None
    class_map: ClassMapping | None
    box_format: BoxFormat | None
    prediction_size: Size | None
    letterbox: Size | None
    origin: Origin | None
    rotation: int | None
    offset: Point | None
    page_size: Size | None
    shapes: ShapeKind | None


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    images: PathLike | None = None
    name: str | None = None
    only: Only | None = None
    protocol: Protocol | None = None
    iou_type: IouType = "bbox"
    classes: Classes | None = None
    class_map: ClassMapping | None = None
    box_format: BoxFormat | None = None
    prediction_size: Size | None = None
    letterbox: Size | None = None
    origin: Origin | None = None
    rotation: int | None = None
    offset: Point | None = None
    page_size: Size | None = None
    shapes: ShapeKind | None = None
    train: PathLike | None = None

    @classmethod
    def of(cls, keywords: ReadingKeywords) -> Self:
        if others := sorted(keywords.keys() - ReadingKeywords.__annotations__.keys()):
            raise TypeError(f"unexpected keyword argument {others[0]!r}")
        return cls(**keywords)
