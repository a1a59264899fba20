"""Rectangles as SVG paths."""

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Ints, is_run_start

_STEPS = (("M", 0), (" ", 1), ("H", 2), ("V", 3), ("H", 0))  # each with its edge: left, top, right or bottom
_RECTANGLE = "".join(f"{letter}{{{edge}}}" for letter, edge in _STEPS) + "z"


def box_path(corners: list[int]) -> str:
    return _RECTANGLE.format(*corners)


def group_paths(corners: Ints, sorted_group: Ints, groups: int) -> list[str]:
    """The `box_path`s of each group, joined. All are written at once, with a column for each character."""
    numerals, is_last = _numerals(corners), np.roll(is_run_start(sorted_group), -1)
    columns = [each for letter, edge in _STEPS for each in (ord(letter), *numerals[:, edge])]
    columns += [ord("z"), is_last * ord("\n")]
    text = np.empty((len(sorted_group), len(columns)), np.uint8)
    for place, column in enumerate(columns):
        text[:, place] = column
    paths = np.full(groups, "", object)
    paths[sorted_group[is_last]] = text.tobytes().translate(None, b"\0").decode().splitlines()
    return list(paths)


def _numerals(numbers: Ints) -> NDArray[np.uint8]:
    """Their characters along a new first axis, with a NUL where a number is shorter than the longest."""
    size = np.abs(numbers).astype(np.uint32)
    backwards = []
    for place in range(len(str(size.max(initial=0)))):
        tens = size // 10
        backwards.append((size - 10 * tens + ord("0")).astype(np.uint8) * ((size > 0) | (place == 0)))
        size = tens
    if (numbers < 0).any():
        backwards.append((numbers < 0) * np.uint8(ord("-")))
    return np.array(backwards[::-1])
