"""The look of each kind of document."""

from layout_report.sample_data.generator.column import Style
from layout_report.sample_data.generator.page import INK, Type

_SANS, _SANS_BOLD = "DejaVuSans", "DejaVuSans-Bold"
_SERIF, _SERIF_BOLD, _SERIF_ITALIC = "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"


def corporate(accent: str, tint: str) -> Style:
    return Style(
        body=Type(_SANS, 11.5, leading=1.5),
        heading=Type(_SANS_BOLD, 15, accent),
        title=Type(_SANS_BOLD, 31, accent, leading=1.2),
        small=Type(_SANS, 10, "#555555"),
        strong=Type(_SANS_BOLD, 10.5, "#ffffff"),
        accent=accent,
        tint=tint,
        justified=False,
        gap=11,
    )


def bookish(size: float, accent: str = INK) -> Style:
    return Style(
        body=Type(_SERIF, size),
        heading=Type(_SERIF_BOLD, size + 2),
        title=Type(_SERIF_BOLD, 26, leading=1.2),
        small=Type(_SERIF_ITALIC, size - 1.5),
        strong=Type(_SERIF_BOLD, size - 1),
        accent=accent,
    )
