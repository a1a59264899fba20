"""The Jinja environment that the HTML and the mail share."""

import contextlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from layout_report.reporting import palette
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.blocks.shading import FILLS
from layout_report.reporting.blocks.text import MARKS
from layout_report.reporting.version import VERSION
from layout_report.reporting.wording import counted, shortened

SHADE_NAMES = ("", *(f"{hue}{step}" for hue in "rwn" for step in range(1, 6)))
"""In style sheets: right, wrong and neither, in five steps each."""
_NAMED = {
    name: getattr(palette, name.upper()) for name in ("ink", "muted", "rule", "wash", "paper", "accent", "good", "bad")
}
_THEMED: tuple[tuple[str, Any, str], ...] = (
    *((name, colour, palette.DARK[colour]) for name, colour in _NAMED.items()),
    *((f"series{at}", light, palette.DARK_SERIES[at]) for at, light in enumerate(palette.SERIES)),
    *zip(SHADE_NAMES[1:], FILLS[1:], palette.DARK_STEPS, strict=True),
)
"""Each custom property, with its light and its dark colour."""


def render(template: str, /, **context: Any) -> Markup:
    return Markup(environment().get_template(template).render(context))


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants takes longer than it saves
        auto_reload=False,
        bytecode_cache=_kept_templates(),
    )
    jinja.filters |= {"figure": format_value, "counted": counted, "shortened": shortened, "themed": themed}
    jinja.globals |= {"styles": styles, "scripts": scripts, "palette": palette, "marks": MARKS, "version": VERSION}
    return jinja


class _KeptTemplates(FileSystemBytecodeCache):
    """A report is written even if they cannot be kept."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


def _kept_templates() -> _KeptTemplates | None:
    """Compiling takes as long as rendering. Jinja keeps the code in a temporary folder that only this user can open."""
    try:
        return _KeptTemplates(pattern=f"layout-report-{VERSION}-jinja-{jinja2.__version__}-%s")
    except (OSError, RuntimeError):
        return None


def styles(*names: str, scope: str = ":root") -> Markup:
    """Style sheets under templates/, after the palette as custom properties of `scope`. A whole page can be dark."""
    fixed = {"truth": palette.INK, "predicted": palette.PREDICTED_OUTLINE, "asked": palette.ASKED}
    fixed |= {"framed-worse": palette.BAD, "framed-better": palette.GOOD, "framed": palette.MUTED}
    fixed |= {state.key: state.colour for state in palette.STATES}
    sheets = [_properties(scope, {name: light for name, light, _ in _THEMED} | fixed)]
    if scope == ":root":
        dark = _properties(scope, {name: dark for name, _, dark in _THEMED})
        sheets.append(f"@media screen and (prefers-color-scheme: dark){{{dark}:root{{color-scheme:dark}}}}")
    return Markup("\n".join([*sheets, *map(_bare, names)]))


def themed(colour: str) -> str:
    """A colour of the palette as CSS that follows the theme. Any other stays as it is."""
    return next((f"var(--{name})" for name, light, _ in _THEMED if light == colour), colour)


def _properties(scope: str, colours: dict[str, str]) -> str:
    return scope + "{" + "".join(f"--{name}:{colour};" for name, colour in colours.items()) + "}"


def scripts(*names: str) -> Markup:
    """Scripts under templates/, in one scope of their own."""
    return Markup("\n".join(['(() => {\n"use strict";', *map(_bare, names), "})();"]))


@cache
def _bare(name: str) -> str:
    """Without its indentation, and the lines that are only a comment: the size budget is for the reader."""
    return re.sub(r"^\s*(//.*\n|/\*.*\*/\n)?", "", _source(name), flags=re.MULTILINE)


@cache
def _source(name: str) -> str:
    return files("layout_report.templates").joinpath(name).read_text(encoding="utf-8")
