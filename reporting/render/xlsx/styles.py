"""How cells look, and the number formats that match `format_value`."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from layout_report.metrics.arrays import Floats
from layout_report.reporting import palette
from layout_report.reporting.blocks.column import Kind, format_value

Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Style:
    """Vary one with `dataclasses.replace`."""

    size: float = 11
    bold: bool = False
    underline: bool = False
    colour: str = palette.INK
    fill: str | None = None
    align: Align = "left"
    valign: Literal["top", "vcenter", "bottom"] = "vcenter"
    indent: int = 0
    wrap: bool = False
    rotation: int = 0
    number: str = "General"
    rule: str | None = None  # the colour of a line below
    box: str | None = None  # the colour of a line all round
    gutter: bool = False  # a white gap on each side, between filled neighbours

    def properties(self) -> dict[str, Any]:
        """As XlsxWriter names them."""
        is_padded = self.align == "right"
        properties = {
            "font_size": self.size,
            "bold": self.bold,
            "underline": int(self.underline),
            "font_color": self.colour,
            "align": self.align,
            "valign": self.valign,
            "indent": 0 if is_padded else self.indent,
            "text_wrap": self.wrap,
            "rotation": self.rotation,
            "num_format": padded(self.number, self.indent) if is_padded else self.number,
        }
        if self.fill:
            properties["bg_color"] = self.fill
        if self.box:
            properties |= {"border": 1, "border_color": self.box}
        elif self.rule:
            properties |= {"bottom": 1, "bottom_color": self.rule}
        if self.gutter:
            properties |= {"left": 5, "right": 5, "left_color": palette.PAPER, "right_color": palette.PAPER}
        return properties


def padded(number: str, indent: int = 1) -> str:
    """A number format with room on its right. LibreOffice loses an indent on that side from one cell to the next."""
    sections = ["General", "-General", "General", "@"] if number == "General" else number.split(";")
    return ";".join(section + "_0" * indent for section in sections)


BODY = Style()
TITLE = Style(size=18, bold=True, indent=1)
HEADING = Style(size=13, bold=True, colour=palette.ACCENT, valign="bottom", indent=1)
NOTE = Style(size=10, colour=palette.MUTED, valign="top", indent=1)
CAUTION = Style(fill=palette.WRONG_STEPS[0], indent=1)
HEADER = Style(size=10, bold=True, colour=palette.PAPER, fill=palette.INK, valign="bottom")
CELL = Style(rule=palette.RULE)
OUTCOME_FILLS = {"worse": palette.WRONG_STEPS[1], "better": palette.RIGHT_STEPS[1], None: None}

NUMBER_FORMATS: dict[Kind, str] = {
    "text": "General",
    "count": "#,##0;−#,##0",
    "score": "0.000;−0.000",
    "change": "+0.000;−0.000;0.000",
    "share": "0.0%;−0.0%",
    "length": "#,##0.0;−#,##0.0",
    "threshold": "0.00##;−0.00##",
}


def as_link(style: Style) -> Style:
    return replace(style, colour=palette.ACCENT, underline=True)


def number_formats(values: Floats, kind: Kind) -> dict[int, str]:
    """A format for each value that the usual one would round to a false 0, 1 or sign."""
    if kind in ("text", "count", "threshold", "length"):
        return {}
    near_zero = (values != 0) & (np.abs(values) <= 0.0005)
    near_one = (values >= 0.9995) & (values < 1)
    rows = np.flatnonzero(near_zero if kind == "change" else near_zero | near_one).tolist()
    # The second section keeps Excel from putting a minus sign of its own in front.
    return {row: '"{0}";"{0}"'.format(format_value(values[row], kind)) for row in rows}
