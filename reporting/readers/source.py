"""What a reader is asked, and what it returns: one side's pages, classes and boxes, not yet joined or checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.model import Outlines
from layout_report.reporting.checks import Check
from layout_report.reporting.options import BoxFormat, PathLike
from layout_report.reporting.readers.formats import Format

Id = int | str
Locate = Callable[[int], str]  # names a row's record for a message: "truth.json, annotation 17"
FieldUses = Iterable[tuple[str, bool]]  # each field of a file, and whether it is read


@dataclass(frozen=True)
class Request:
    """What the user gave for one side, and how it is to be read. `read_source` explains the options."""

    name: str
    polygons: bool | None = None
    as_predictions: bool = False
    class_list: PathLike | None = None
    given_as: Literal["data", "file", "folder"] = "data"
    path: Path = field(default_factory=Path)
    data_yaml: Path | None = None  # if that was given, for the folder it is in


class Note(NamedTuple):
    """A kind of thing that a reader leaves out or assumes, to be counted."""

    kind: str
    text: str  # with {name} and {count}
    prominent: bool = False

    def check(self, name: str, count: int) -> Check:
        return Check(self.kind, count, self.text.format(name=name, count=f"{count:,}"), self.prominent)


@dataclass(frozen=True)
class SourcePages:
    """A row per page. It has names, ids or both; any other column is None where the format lacks it."""

    size: Floats  # (2, pages): width and height, NaN where not stated
    names: Sequence[str] | None = None
    ids: Sequence[Id] | None = None
    other_names: Sequence[str | None] | None = None  # a second choice for joining, such as VOC's <filename>
    documents: Sequence[str | None] | None = None
    page_no: Sequence[int | None] | None = None
    attributes: dict[str, Sequence[str | None]] = field(default_factory=dict)  # candidates for slices

    def __len__(self) -> int:
        return int(self.size.shape[1])


@dataclass(frozen=True)
class SourceClasses:
    """A row per class, whether or not a box has it. It has names, ids or both."""

    names: Sequence[str] | None = None
    ids: Sequence[Id] | None = None

    def __len__(self) -> int:
        return len(self.names or self.ids or ())


@dataclass(frozen=True)
class SourceBoxes:
    """A row per box, in file order. A column is None where no box has it."""

    page: Ints  # into SourcePages
    label: Ints  # into SourceClasses
    coordinates: Floats  # (4, boxes), as `box_format` says, from the top left
    box_format: BoxFormat
    locate: Locate
    normalised: bool = False  # are coordinates and outlines fractions of the page?
    score: Floats | None = None  # NaN for a box without one
    stated_area: Floats | None = None  # NaN for a box without one
    crowd: Bools | None = None
    difficult: Bools | None = None
    unit: Sequence[Id | None] | None = None  # SSU ids, which mean something within a page only
    pose: Sequence[str | None] | None = None
    outlines: Outlines = field(default_factory=Outlines)
    position: Ints | None = None  # the row in the file, where the reader left some out
    mask_fill: Floats | None = None  # where a mask stands in for the box: its area as a share of the box's, else 1
    order: Ints | None = None  # its place in its page's reading order, -1 for a box that has none; there can be gaps
    ids: Sequence[Id | None] | Ints | None = None  # the annotation's own, which may repeat from page to page

    def __len__(self) -> int:
        return len(self.page)

    def take(self, rows: Ints) -> Self:
        """Some of the boxes, which still know their records."""
        columns: dict[str, Any] = {}
        optional = ("score", "stated_area", "mask_fill", "crowd", "difficult", "unit", "pose", "order", "ids")
        for name in ("page", "label", "coordinates", *optional):
            column = getattr(self, name)
            if isinstance(column, np.ndarray):
                columns[name] = column.take(rows, axis=-1)
            elif column is not None:
                columns[name] = [column[row] for row in rows.tolist()]
        locate = self.locate
        return replace(
            self,
            **columns,
            locate=lambda row: locate(int(rows[row])),
            outlines=self.outlines.take(rows),
            position=rows if self.position is None else self.position[rows],
        )


@dataclass(frozen=True)
class Fields:
    """The columns, keys or attributes that a file gives its boxes and pages, as it spells them."""

    read: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()

    @classmethod
    def of(cls, uses: FieldUses) -> Self:
        is_read = dict(uses)
        read = tuple(name for name in is_read if is_read[name])
        return cls(read, unread=tuple(name for name in is_read if not is_read[name]))


@dataclass(frozen=True)
class Source:
    name: str  # the file's or folder's own name, without its path
    format: Format
    pages: SourcePages
    classes: SourceClasses
    boxes: SourceBoxes
    checks: tuple[Check, ...] = ()  # what the reader left out or assumed
    fields: Callable[[], Fields] = Fields  # called by `check` alone, since listing them can take a second pass
    skipped_files: tuple[str, ...] = ()  # for `check` alone: a report must name no page that --only leaves out

    def noting(self, note: Note, count: int, name: str | None = None) -> Self:
        """With one more check, unless the count is 0."""
        return replace(self, checks=(*self.checks, note.check(name or self.name, count))) if count else self
