"""The image that a model saw, in terms of each page's own size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Floats

Side = Literal["longest", "shortest", "width", "height"]
FrameKind = Literal["size", "factor", "letterbox"] | Side


@dataclass(frozen=True)
class Frame:
    """Pages stretched to one `size`, scaled by a `factor`, centred in a `letterbox`, or scaled until a side is right.

    For a side, `width` and `height` are both its length.
    """

    kind: FrameKind
    width: float
    height: float

    def __str__(self) -> str:
        """As its option takes it."""
        if self.kind == "factor":
            return "x".join(dict.fromkeys(f"{_plain(factor * 100)}%" for factor in (self.width, self.height)))
        if self.kind in ("size", "letterbox"):
            return f"{_plain(self.width)}x{_plain(self.height)}"
        return f"{self.kind}={_plain(self.width)}"

    def sides(self, page_size: Floats) -> Floats:
        """(2, pages): how large each page is in the image."""
        own: Floats = np.array([[self.width], [self.height]], np.float64)
        match self.kind:
            case "size":
                return np.broadcast_to(own, page_size.shape)
            case "factor":
                scale = own
            case "letterbox":
                scale = (own / page_size).min(axis=0)
            case "longest":
                scale = own / page_size.max(axis=0)
            case "shortest":
                scale = own / page_size.min(axis=0)
            case "width":
                scale = own / page_size[0]
            case "height":
                scale = own / page_size[1]
        return page_size * scale

    def margin(self, page_size: Floats) -> Floats | None:
        """(2, pages): the padding on either side of each page."""
        if self.kind != "letterbox":
            return None
        whole: Floats = np.array([[self.width], [self.height]])
        return (whole - self.sides(page_size)) / 2


def _plain(number: float) -> str:
    return np.format_float_positional(number, 7, fractional=False, trim="-")


NORMALISED = Frame("size", 1, 1)
UNSCALED = Frame("factor", 1, 1)
