"""A labelled matrix: truth down, predicted across."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.reporting.blocks.layout import Block, Section
from layout_report.reporting.blocks.shading import Scale

CellKind = Literal["pixels", "count", "share", "score", "change"]
Reading = Literal["values", "precision", "recall", "f1"]

DOT_BELOW = 0.005  # in a large matrix, a smaller rate is a dot
MOST_CHOICES = 32_767  # what Excel's drop-down holds
_MOST_ROOMY = 16  # columns


@dataclass(frozen=True)
class Axes:
    """An id says which class a row or column is. One that stands for several classes has -1."""

    rows: Sequence[str]
    columns: Sequence[str]
    row_ids: Ints
    column_ids: Ints

    @property
    def diagonal(self) -> Bools:
        """It is not straight where the two sides' classes differ."""
        same: Bools = (self.row_ids[:, None] == self.column_ids) & (self.column_ids >= 0)
        return same

    @property
    def is_large(self) -> bool:
        """Its columns are then narrow, and their labels stand upright."""
        return len(self.columns) > _MOST_ROOMY

    @property
    def dot_note(self) -> str:
        return f"An empty cell is 0, and a dot is a rate under {DOT_BELOW:.1%}." if self.is_large else ""


@dataclass(frozen=True)
class Margin:
    label: str
    values: Floats
    kind: CellKind


@dataclass(frozen=True)
class Matrix(Block):
    title: str  # for a screen reader
    axes: Axes
    values: Floats
    kind: CellKind
    shades: Ints
    legend: Mapping[str, Scale]
    beside: Sequence[Margin] = ()
    below: Sequence[Margin] = ()  # one may run on under those beside
    query: str = ""  # with the ids of a cell's row and column, it names the pages behind the cell


@dataclass(frozen=True)
class DrillDown(Block):
    """The pixel matrices of whichever choice is picked. Only a workbook shows it. The first choice is all pages."""

    matrices: Mapping[Reading, tuple[Section, Matrix]]  # of the first choice, each under its heading
    neutral: Bools  # the cells that are neither right nor wrong
    choices: Sequence[str]
    figures: Sequence[str]  # a line for each choice
    files: Sequence[str | None]
    choice: Ints  # rising: a row per cell that is not 0, as are the next three
    row: Ints
    column: Ints
    pixels: Floats
