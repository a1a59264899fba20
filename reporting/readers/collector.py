"""Gathers the pages and boxes that a reader finds, file after file, and makes the columns of a `Source`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, concat_columns
from layout_report.metrics.model import Outlines
from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.files import as_text
from layout_report.reporting.readers.formats import Format
from layout_report.reporting.readers.json_pieces import SparseColumns, shared
from layout_report.reporting.readers.shapes import corners_and_outlines, joined
from layout_report.reporting.readers.source import (
    Id,
    Note,
    Request,
    Source,
    SourceBoxes,
    SourceClasses,
    SourcePages,
)
from layout_report.reporting.readers.values import (
    Number,
    as_flag,
    as_id,
    as_numbers,
    as_order,
    as_pose,
    attribute_columns,
    is_pdf,
    number_in_order,
    quoted,
    to_floats,
    unless_all_none,
)
from layout_report.reporting.readers.vocabulary import PAGE_INDEX, spelling_of

_BATCH = 20_000  # numbers


RENAMED = Note(
    "repeated_page_names",
    "Pages in {name} that share their image's name with another, and are named after their own file instead: {count}.",
)
UNSCORED = Note("regions_without_score", "Regions in {name} that state no confidence, and count as certain: {count}.")
FROM_ZERO = Note(
    "page_index_from_zero", "Pages in {name} whose index was taken to count from 0, and was raised by 1: {count}."
)
PLACEHOLDERS = Note(
    "placeholder_scores", "Boxes in {name} whose confidence is 0 or −1 throughout, which was read as none: {count}."
)


class Page(NamedTuple):
    name: str
    width: Number = None
    height: Number = None
    other_name: str | None = None
    document: str | None = None
    page_no: int | None = None
    attributes: Mapping[str, object] = {}
    spare_name: str | None = None  # distinct within the folder, for when `name` turns out not to be
    frame: int | None = None  # its number in the file called `name`, if that turns out to have several pages


class Collector:
    """Only the latest batch of boxes is kept as Python's objects, which take ten times the memory of columns."""

    def __init__(self, format: Format, request: Request) -> None:
        self.name, self.format = request.name, format
        self.polygons, self.as_predictions = request.polygons is not False, request.as_predictions
        self.normalised = False
        self.missing_score = np.nan  # for a box without one, among boxes that have
        self.has_scores = False  # as written, once `finish` has been called
        self.score_field: str | None = None  # what the first boxes call their score, if they have one
        self.file, self._request = request.name, request
        self.notes: Counter[Note] = Counter()
        self.classes: dict[str, Id | None] = {}  # those that the files declare, used or not
        self.pages: list[Page] = []
        self._page_files: list[str] = []
        self._page_starts: list[int] = []
        self._labels: list[Any] = []
        self._places: list[object] = []
        self._texts: dict[str, str] = {}
        self._columns = SparseColumns()  # it has a row for each box that is converted
        self._numbers: list[tuple[Floats, Floats, Floats, Bools]] = []  # corners, orders, scores, and which have one
        self._outlines: list[Outlines] = []
        self._written: list[Number] = []
        self._ring_boxes: list[int] = []
        self._ring_sizes: list[int] = []
        self._masks: list[Outlines] = []
        self._scales: dict[int, tuple[float, float]] = {}  # by page
        # By box, for the few boxes or formats that have them. Only those of the latest page may be set.
        self.scores: dict[int, Number] = {}
        self.score_kinds: dict[int, str] = {}  # where an engine may score some kinds of region and not others
        self.units: dict[int, Id] = {}
        self.poses: dict[int, str] = {}
        self.order: dict[int, object] = {}
        self.ids: dict[int, Id | None] = {}
        self.difficult: list[int] = []
        self.crowd: list[int] = []

    def __len__(self) -> int:
        return len(self._labels)

    @property
    def folder_name(self) -> str:
        """Of the folder that the file is in, for engines that name that after the document."""
        path = self._request.path
        return as_text((path / self.file if self._request.given_as == "folder" else path).parent.name) or self.name

    def add_page(self, page: Page) -> None:
        """The boxes that are added next belong to this page."""
        if len(self._written) > _BATCH:
            self._convert()
        self.pages.append(page)
        self._page_files.append(self.file)
        self._page_starts.append(len(self._labels))

    def scale_page(self, across: float, down: float) -> None:
        """What the coordinates of the latest page are to be multiplied by, which is quicker done all at once."""
        self._scales[len(self.pages) - 1] = across, down

    def add_box(self, label: str | None, corners: Sequence[Number], place: object, score: Number = None) -> int:
        """Returns the box's row. `corners` are left, top, right and bottom, and `place` goes into RECORD."""
        box = len(self._labels)
        self._labels.append(label)
        self._places.append(place)
        self._written += corners
        if score is not None:
            self.scores[box] = score
        return box

    def add_polygon(self, label: str | None, ring: Sequence[Number], place: object, score: Number = None) -> int:
        box = self.add_box(label, ring, place, score)
        self._ring_boxes.append(box)
        self._ring_sizes.append(len(ring))
        return box

    def add_region(
        self,
        label: str,
        shape: Sequence[Number],
        score: Number = None,
        order: float | None = None,
        own_id: Id | None = None,
    ) -> None:
        """`shape` is four corners or a longer ring, and `order` any number that grows along the reading order."""
        box = len(self._labels)
        self._labels.append(label)
        self._places.append(box - self._page_starts[-1] + 1)
        self._written += shape
        if len(shape) != 4:
            self._ring_boxes.append(box)
            self._ring_sizes.append(len(shape))
        if score is not None:
            self.scores[box] = score
        if order is not None:
            self.order[box] = order
        if own_id is not None:
            self.ids[box] = own_id

    def add_mask(self, rectangles: Outlines) -> None:
        self._masks.append(rectangles)

    def describe(self, box: int, fields: Mapping[Any, str | None]) -> None:
        """Take a box's score, pose, unit, order and difficulty from the free-form fields that XML formats allow."""
        if score := fields.get(self.score_field) or fields.get("score") or fields.get("confidence"):
            self.scores[box] = score
        if (pose := fields.get("pose")) != "Unspecified" and (pose := as_pose(pose)):
            self.poses[box] = pose
        if (unit := fields.get("ssu_id")) and unit.strip():
            self.units[box] = as_id(unit.strip())
        if place := fields.get("reading_order") or fields.get("order"):
            self.order[box] = place
        if (difficult := fields.get("difficult")) and difficult != "0":
            if (flag := as_flag(difficult)) is None:
                raise InputError(f"{self.locate(box)}: difficult is {quoted(difficult)}. It must be 0 or 1.")
            if flag:
                self.difficult.append(box)

    def locate(self, box: int) -> str:
        page = bisect_right(self._page_starts, box) - 1
        record = getattr(self.format.reader, "RECORD", "box {} of {page}").format(
            self._places[box], page=self.pages[page].name
        )
        return f"{self._page_files[page]}, {record}"

    def farthest_coordinate(self) -> float:
        self._convert()
        return float(np.max([np.abs(corners).max(initial=0) for corners, *_ in self._numbers]))

    def finish(self) -> Source:
        pages = self._page_columns()
        label, classes = self._class_columns()
        self._convert()
        corners, order, score, has_score = concat_columns(self._numbers)
        outlines = joined(self._outlines + self._masks)
        self._numbers, self._outlines, self._masks, self.has_scores = [], [], [], bool(has_score.any())
        page = np.repeat(np.arange(len(self.pages)), np.diff([*self._page_starts, len(self)]))
        if self._scales:
            scale = np.array([self._scales.get(at, (1, 1)) for at in range(len(self.pages))], np.float64).T[:, page]
            corners *= np.tile(scale, (2, 1))
            outlines = replace(outlines, points=outlines.points * scale[:, np.repeat(outlines.box, outlines.length)])
        boxes = SourceBoxes(
            page=page,
            label=label,
            coordinates=corners,
            box_format="xyxy",
            locate=self.locate,
            normalised=self.normalised,
            score=self._score_column(score, has_score),
            crowd=self._flags(self.crowd),
            difficult=self._flags(self.difficult),
            unit=self._column("unit"),
            pose=self._column("pose"),
            outlines=outlines,
            order=as_order(order),
            ids=self._column("id"),
        )
        # `locate` keeps this object alive, but has no use for the bulk of it.
        self._labels, self._texts, self._columns = [], {}, SparseColumns()
        checks = tuple(note.check(self.name, count) for note, count in self.notes.items() if count)
        return Source(self.name, self.format, pages, classes, boxes, checks)

    def _column(self, key: str) -> list[Any] | None:
        return unless_all_none(self._columns.get(key))

    def _page_columns(self) -> SourcePages:
        self._settle_names()
        pages = self.pages
        stated = [value or 0 for page in pages for value in (page.width, page.height)]
        size = to_floats(stated, lambda at: f"{self._page_files[at // 2]}, {pages[at // 2].name}", "the page's size")
        size = size.reshape(-1, 2).T.copy()
        size[:, (size == 0).any(axis=0)] = np.nan  # labelling tools write 0 when they could not open the image
        keys = dict.fromkeys(key for page in pages for key in page.attributes)
        attributes = [attribute_columns(key, [page.attributes.get(key) for page in pages]) for key in keys]
        return SourcePages(
            size=size,
            names=[page.name for page in pages],
            other_names=unless_all_none([page.other_name for page in pages]),
            documents=unless_all_none([page.document for page in pages]),
            page_no=unless_all_none([page.page_no for page in pages]),
            attributes={key: values for columns in attributes for key, values in columns.items()},
        )

    def _settle_names(self) -> None:
        """Two files that describe one page would have its boxes counted twice, or half of them missed."""
        uses = Counter(page.name for page in self.pages)
        first_file: dict[str, str] = {}
        frames = Counter((page.name, page.frame) for page in self.pages if page.frame is not None)
        for at, page in enumerate(self.pages):
            has_own_frame = page.frame is not None and frames[page.name, page.frame] == 1
            if has_own_frame and (uses[page.name] > 1 or is_pdf(page.name)):
                page = self.pages[at] = page._replace(document=page.name, page_no=page.frame)
            if uses[page.name] == 1:
                continue
            if page.spare_name:
                self.pages[at] = page._replace(name=page.spare_name, other_name=page.name)
                self.notes[RENAMED] += 1
            elif first_file.setdefault(page.name, self._page_files[at]) != self._page_files[at]:
                raise page_in_two_files(page.name, first_file[page.name], self._page_files[at])

    def _class_columns(self) -> tuple[Ints, SourceClasses]:
        label, written = number_in_order(self._labels, list(self.classes))
        stripped = [(name or "").strip() for name in written]
        if "" in stripped:
            unnamed = np.flatnonzero(label == stripped.index(""))
            where = self.locate(int(unnamed[0])) if len(unnamed) else self.name
            raise InputError(f"{where}: the class has no name. Give it one.")
        merged, names = number_in_order(stripped)
        ids = [class_id for name in names if (class_id := self.classes.get(name)) is not None]
        return merged[label], SourceClasses(names, ids if ids and len(ids) == len(names) else None)

    def _convert(self) -> None:
        first, boxes = self._columns.count, range(self._columns.count, len(self))
        self._labels[first:] = shared(self._labels[first:], self._texts)
        self._places[first:] = shared(self._places[first:], self._texts)
        corners, scored = self._corners(first), np.fromiter(self.scores, np.int64, len(self.scores))
        order, score = np.full((2, len(boxes)), np.nan)
        order[np.fromiter(self.order, np.int64) - first] = as_numbers(list(self.order.values()))
        score[scored - first] = to_floats([*self.scores.values()], lambda at: self.locate(int(scored[at])), "the score")
        self._numbers.append((corners, order, score, np.bincount(scored - first, minlength=len(boxes)) > 0))
        sparse: dict[str, Mapping[int, Any]]
        sparse = {"unit": self.units, "pose": self.poses, "id": self.ids, "score_kind": self.score_kinds}
        self._columns.add(len(boxes), {key: list(map(each.get, boxes)) for key, each in sparse.items() if each})
        self._written, self._ring_boxes, self._ring_sizes = [], [], []
        self.scores, self.score_kinds, self.units, self.poses, self.order, self.ids = {}, {}, {}, {}, {}, {}

    def _corners(self, first: int) -> Floats:
        """Of the boxes from `first` on. It keeps their outlines."""
        size, rings = np.full(len(self) - first, 4), np.array(self._ring_boxes, np.int64) - first
        size[rings] = self._ring_sizes

        def locate(coordinate: int) -> str:
            return self.locate(first + int(np.searchsorted(np.cumsum(size), coordinate, "right")))

        numbers = to_floats(self._written, locate, "a coordinate")
        if not len(rings):
            return numbers.reshape(-1, 4).T.copy()
        if len(broken := np.flatnonzero((size == 0) | (size % 2 == 1))):
            raise InputError(
                f"{self.locate(first + int(broken[0]))}: the outline is not a list of x and y pairs. "
                "Mend that record, or export again."
            )
        is_ring = np.bincount(rings, minlength=len(size)) > 0
        in_ring = np.repeat(is_ring, size)
        corners, points = np.empty((4, len(size))), numbers[in_ring].reshape(-1, 2).T.copy()
        corners[:, ~is_ring] = numbers[~in_ring].reshape(-1, 4).T
        corners[:, rings], outlines = corners_and_outlines(rings + first, size[rings] // 2, points)
        self._outlines += [outlines] * self.polygons
        return corners

    def _score_column(self, score: Floats, is_stated: Bools) -> Floats | None:
        kind, kinds = number_in_order(self._columns.get("score_kind"), [None])
        for rows in (np.flatnonzero(kind == number) for number in range(1, len(kinds))):
            if is_placeholder(score[rows]):
                is_stated[rows] = False
                self.notes[PLACEHOLDERS] += len(rows)
        if not is_stated.any():
            return None
        if self.missing_score == 1:
            self.notes[UNSCORED] += int(np.count_nonzero(~is_stated))
        return np.where(is_stated, score, self.missing_score)

    def _flags(self, boxes: list[int]) -> Bools | None:
        return np.bincount(boxes, minlength=len(self)) > 0 if boxes else None


def is_placeholder(score: Floats) -> bool:
    """Some engines fill in a confidence that they do not have. Taken at its word, it would drop every box."""
    values = np.unique(score[~np.isnan(score)]).tolist() if len(score) and not score[0] > 0 else []
    return values in ([0], [-1])


def noting_page_index(source: Source, keys_read: Iterable[str]) -> Source:
    numbers = source.pages.page_no if spelling_of(PAGE_INDEX, keys_read) else None
    return source.noting(FROM_ZERO, sum(number is not None for number in numbers or ()))


def page_in_two_files(page: str, one: str, other: str) -> InputError:
    return InputError(f"{one} and {other} both describe the page {page}. Give one of them, not their folder.")
