"""Checks the options, which the Python API passes on as they were typed, and parses those that have parts."""

import os
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, get_args

from layout_report.errors import InputError
from layout_report.inputs.limits import LONGEST_PAGE_SIDE
from layout_report.metrics.settings import Protocol
from layout_report.options import BoxFormat, InputOptions, Origin, ShapeKind

_CHOICES = {"protocol": Protocol, "box_format": BoxFormat, "origin": Origin, "shapes": ShapeKind}
_NUMBER = r"\s*([0-9]+(?:\.[0-9]+)?)\s*"
_WIDTH_BY_HEIGHT = re.compile(f"{_NUMBER}[xX×]{_NUMBER}")
_PERCENTAGE = re.compile(f"{_NUMBER}%")


@dataclass(frozen=True)
class Frame:
    """The image that the model saw: of one size for all pages, or each page's own size times a factor."""

    width: float
    height: float
    is_factor: bool = False

    def __str__(self) -> str:
        return f"{self.width * 100:.6g}%" if self.is_factor else f"{self.width:.7g}x{self.height:.7g}"


def check_options(options: InputOptions) -> None:
    for field, kind in _CHOICES.items():
        value = getattr(options, field)
        if value is not None and not (isinstance(value, str) and value in get_args(kind)):
            raise InputError(f"{flag(field)} cannot be {value!r}. Choose from {', '.join(get_args(kind))}.")
    for field in ("images", "classes", "class_map"):
        value = getattr(options, field)
        if not isinstance(value, str | os.PathLike | None):
            raise InputError(f"{flag(field)} takes a path, not a {type(value).__name__}.")
    if options.name is not None and not (isinstance(options.name, str) and options.name.strip()):
        raise InputError(f"--name cannot be {options.name!r}. Give the model's name as text.")
    subset(options)
    page_size(options)
    prediction_frame(options)


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def subset(options: InputOptions) -> tuple[str, str] | None:
    """The key and the value of --only."""
    if options.only is None:
        return None
    key, _, value = options.only.partition("=") if isinstance(options.only, str) else ("", "", "")
    if not (key.strip() and value.strip()):
        raise InputError(f"--only cannot be {options.only!r}. Give KEY=VALUE, such as document=annual.pdf.")
    return key.strip(), value.strip()


def page_size(options: InputOptions) -> tuple[float, float] | None:
    return None if options.page_size is None else _size(options.page_size, "--page-size", "1240x1754")


def prediction_frame(options: InputOptions) -> Frame | None:
    given = options.prediction_size
    if given is None:
        return None
    if isinstance(given, str) and (match := _PERCENTAGE.fullmatch(given)) and 0.01 <= float(match[1]) <= 10**5:
        return Frame(float(match[1]) / 100, float(match[1]) / 100, is_factor=True)
    return Frame(*_size(given, "--prediction-size", "640x640, or a percentage of each page's size, such as 200%"))


def _size(given: Any, option: str, example: str) -> tuple[float, float]:
    sides: list[float] = []
    if isinstance(given, str) and (match := _WIDTH_BY_HEIGHT.fullmatch(given)):
        sides = [float(side) for side in match.groups()]
    elif isinstance(given, tuple | list) and all(isinstance(side, Real) for side in given):
        sides = list(given)
    if len(sides) != 2 or not all(1 <= side <= LONGEST_PAGE_SIDE for side in sides):
        raise InputError(
            f"{option} cannot be {given!r}. Give a width and a height from 1 to {LONGEST_PAGE_SIDE:,}, "
            f"such as {example}."
        )
    return float(sides[0]), float(sides[1])
