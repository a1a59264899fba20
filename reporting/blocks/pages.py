"""Pages with the boxes of one or more models on them. Only a screen shows these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from msgspec import Struct, field

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.reporting.blocks.column import Column
from layout_report.reporting.blocks.layout import Block
from layout_report.reporting.blocks.table import Field
from layout_report.reporting.blocks.text import Outcome

Lists = dict[str, list[Any]]
"""Columns of equal length."""


# A report makes a view of every page, and msgspec's structs are much quicker to make than dataclasses.
class Mark(Struct, frozen=True, array_like=True, gc=False):
    """Something to point at: a fault, a case of a finding, or a box whose fit or score matters."""

    tag: str
    text: str
    corners: list[int]
    fault: int = -1
    finding: int = -1
    outcome: Outcome | None = None
    cause: int = -1  # these three are for filters
    label: int = -1
    predicted_label: int = -1
    regions: Sequence[int] = ()  # places in its side's lists; without any, its corners are drawn
    boxes: Sequence[int] = ()


class ViewSide(Struct, frozen=True):
    """One model's boxes on a page, with the truth's.

    `truth` and `predictions` have `corners`, `name`, `cause` (-1 for a match, -2 where not counted), `verdict` (the
    same in words), `partner`, `iou` and `unit` (a prediction's is its owner), and perhaps `outline` (a path, for a
    shape that is no box), `score`, `pose` and `order`. The truth also has `fate` and `blamed`. A box is referred to by
    its place in its list, or -1. Scores and IoUs are in thousandths.
    """

    name: str
    states: list[str]  # a path for each of the palette's states
    shares: list[str]  # per state: of the content, and for Excess of the background
    truth: Lists
    predictions: Lists
    below_threshold: int
    marks: list[Mark]  # costliest first
    cases: list[Mark] = field(default_factory=list)  # of findings; shown only to a reader who came for one
    near_misses: Lists | None = None  # boxes below the threshold, each with the unfound `region` that it fits
    figures: list[str] = field(default_factory=list)  # by `PageSet.figures`
    pixels: Lists | None = None  # the cells of its matrices, with their shades
    boxes: Lists | None = None


class PageView(Struct, frozen=True):
    """Lengths are whole units, of which the long side has at least 10,000."""

    name: str
    note: str
    width: int
    height: int
    sides: list[ViewSide]
    pixel: float = 1.0  # in units


class Picture(Protocol):
    @property
    def data(self) -> bytes: ...
    @property
    def suffix(self) -> str: ...
    @property
    def data_uri(self) -> str: ...


@dataclass(frozen=True)
class PageSet:
    """The pages that a document can show. They are built when asked for, since most will not fit."""

    names: Sequence[str]
    order: Ints  # worst first
    cited: Ints  # those that the document points at, the most needed first
    box_count: Ints
    has_image: Bools
    views: Callable[[Ints], list[PageView]]
    preview: Callable[[int, float], Picture | None]  # body text is legible at a zoom of 1
    image: Callable[[int], Picture | None]
    figures: Sequence[Column]
    classes: Sequence[str] = ()  # as matrices and marks number them; without them, a view has no matrices
    files: Sequence[str | None] = ()  # each page's own view, beside the report
    causes: Sequence[str] = ()  # for the filter
    poses: Sequence[str] = ()
    model_only: Sequence[int] = ()  # the classes that the truth does not have
    findings: Sequence[str] = ()  # what each says, by the numbers that marks have


@dataclass(frozen=True)
class Spreads(Block):
    """Some pages, each with its sides next to one another."""

    pages: Sequence[int]


class PageAmounts(NamedTuple):
    """How much of each cell of some matrix is on each page."""

    page: Ints
    row: Ints
    column: Ints
    amount: Floats
    are_shares: bool = False  # or else counts


@dataclass(frozen=True)
class Groups:
    names: Sequence[str]
    of_page: Ints  # -1 for none


@dataclass(frozen=True)
class DocumentRows:
    """A row for each document, or for each part of one that lies in one slice, worst first."""

    of_page: Ints
    fields: Sequence[Field]


@dataclass(frozen=True)
class PageList(Block):
    """Every page of the `PageSet`, to search, filter and sort.

    A link's query picks some: "class:3", "slice:0:2", "fault:CAUSE:CLASS", "fate:FATE:CLASS", or a key of `cells` with
    a row and a column. -1 stands for any.
    """

    fields: Sequence[Field]  # a row per page
    leading: Field
    faults: Field
    documents: Groups | None
    document_rows: Mapping[str | None, DocumentRows]  # whole under None, and by the keys of slices that cut them
    slices: Mapping[str, Groups]
    cells: Mapping[str, PageAmounts]
    still_pages: Sequence[int]  # drawn in the markup, for readers without scripts
    page_shape: float  # width over height
