"""A labelled quantity, and the one way in which its numbers are written."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Floats

Kind = Literal["text", "count", "score", "change", "share", "threshold", "length"]
"""score: 0.486. change: +0.031. share: 41.2%. count: 12,345. threshold: 0.25. length: 612.5."""


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    meaning: str
    kind: Kind = "score"
    better: Literal["higher", "lower"] | None = "higher"

    def text(self, value: float | str | None) -> str:
        return format_value(value, self.kind)


def format_value(value: float | str | None, kind: Kind) -> str:
    """An undefined value is blank. Rounding never shows a false 0 or a false 1."""
    if value is None or isinstance(value, str):
        return value or ""
    if math.isnan(value):
        return ""
    if kind in ("count", "text"):
        return f"{value:,.0f}"
    if kind == "threshold":
        return f"{value:g}".replace("-", "−")
    if kind == "length":
        return f"{value:,.1f}".replace("-", "−")
    if kind == "change":
        return f"{value:+.3f}".replace("-", "−") if round(value, 3) else "0.000"
    value = round(value, 9)
    if 0 < value < 1:
        value = min(max(value, 0.001), 0.999)
    return (f"{value:.1%}" if kind == "share" else f"{value:.3f}").replace("-", "−")


def text_column(label: str, meaning: str = "") -> Column:
    return Column(label, label, meaning, "text", None)


def format_rows(scores: Floats, kind: Literal["score", "share"]) -> list[list[str]]:
    """A table of many values, each as `format_value` writes it."""
    distinct, place = np.unique(thousandths(scores.ravel()), return_inverse=True)
    texts = np.array([_format_thousandths(each, kind) for each in distinct.tolist()], object)
    rows: list[list[str]] = texts[place].reshape(scores.shape).tolist()
    return rows


@lru_cache(4096)
def _format_thousandths(count: float, kind: Kind) -> str:
    return format_value(count / 1000 + 0.0, kind)


def thousandths(scores: Floats) -> Floats:
    """Rounded as `format_value` rounds them."""
    scores = scores.round(9)
    scores = np.where((scores > 0) & (scores < 1), scores.clip(0.001, 0.999), scores)
    rounded = np.rint(scores * 1000)
    ties = np.flatnonzero(np.abs(rounded - scores * 1000) > 0.499999)
    rounded[ties] = [round(1000 * round(score, 3)) for score in scores[ties].tolist()]
    return rounded
