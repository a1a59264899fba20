"""The columnar model that every format becomes and every metric reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain, compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics import spill
from layout_report.metrics.arrays import Bools, Floats, Ints, concat_columns, first_rows, members_of, rows_with, take_or
from layout_report.metrics.meanings import Meanings
from layout_report.metrics.settings import Settings


def renumbering(names: Sequence[str], among: Sequence[str]) -> Ints:
    """Each name's place in a longer list."""
    place = {name: number for number, name in enumerate(among)}
    return np.array([place[name] for name in names], np.int64)


def _union(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(lists)))


def _one_after_another(numbers: Sequence[Ints]) -> Ints:
    """The parts' numbers, each part's raised above those before it."""
    offsets = first_rows([int(part.max(initial=-1)) + 1 for part in numbers])
    return np.concatenate([part + offset for part, offset in zip(numbers, offsets, strict=True)])


def _one_ranking(ranks: Sequence[Ints]) -> Ints:
    """Parts that were cut from one whole keep its ranks. Parts that were ranked apart follow each other."""
    together = np.concatenate(ranks)
    return together if np.diff(np.sort(together)).all() else _one_after_another(ranks)


@dataclass(frozen=True)
class Grouping:
    """Pages sorted into named groups: documents, or the values of one page attribute."""

    index: Ints  # each page's group, or -1 for none
    names: tuple[str, ...]

    @classmethod
    def concat(cls, parts: Sequence["Grouping"]) -> Self:
        """Groups of one name become one group."""
        place = {name: number for number, name in enumerate(_union(part.names for part in parts))}
        index = [take_or(np.array([place[name] for name in part.names], np.int64), part.index) for part in parts]
        return cls(np.concatenate(index), tuple(place))

    def take(self, pages: Ints) -> Self:
        """The grouping of some pages, without the groups that this leaves empty."""
        index = self.index[pages]
        used = np.unique(index[index >= 0])
        renumbered = np.where(index >= 0, np.searchsorted(used, index), -1)
        return type(self)(renumbered, tuple(self.names[group] for group in used))


@dataclass(frozen=True)
class Pages:
    """A row per page, in the truth's order."""

    names: tuple[str, ...]  # distinct
    size: Floats  # (2, pages): width and height, always positive
    sized: Bools  # False where nothing gave a size, so that `size` only encloses the boxes
    tie_rank: Ints  # distinct; equal scores rank by this, as COCO ranks them by image id
    page_no: Ints  # within the document, or -1
    documents: Grouping  # every page has one
    attributes: dict[str, Grouping]  # the slices, by key

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def concat(cls, parts: Sequence["Pages"]) -> Self:
        names = tuple(chain.from_iterable(part.names for part in parts))
        if len(set(names)) < len(names):
            raise ValueError(f"The page {Counter(names).most_common(1)[0][0]!r} is in more than one part.")

        def slices(key: str) -> Grouping:
            return Grouping.concat([part.attributes.get(key, Grouping(np.full(len(part), -1), ())) for part in parts])

        return cls(
            names=names,
            size=np.hstack([part.size for part in parts]),
            sized=np.concatenate([part.sized for part in parts]),
            tie_rank=_one_ranking([part.tie_rank for part in parts]),
            page_no=np.concatenate([part.page_no for part in parts]),
            documents=Grouping.concat([part.documents for part in parts]),
            attributes={key: slices(key) for key in _union(part.attributes for part in parts)},
        )

    def take(self, pages: Ints) -> Self:
        attributes = {key: grouping.take(pages) for key, grouping in self.attributes.items()}
        return type(self)(
            names=tuple(map(self.names.__getitem__, pages.tolist())),
            size=self.size[:, pages],
            sized=self.sized[pages],
            tie_rank=self.tie_rank[pages],
            page_no=self.page_no[pages],
            documents=self.documents.take(pages),
            attributes={key: grouping for key, grouping in attributes.items() if grouping.names},
        )


@dataclass(frozen=True)
class Outlines:
    """Polygons, as closed rings of points. A box's shape is the union of its rings, or the box if it has none.

    A mask is held as the upright rectangles that make it up, a ring each.
    """

    box: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # each ring's box
    length: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # each ring's points, at least 3
    points: Floats = field(default_factory=lambda: np.zeros((2, 0)))  # (2, points): x and y, ring after ring

    def __len__(self) -> int:
        return len(self.box)

    @classmethod
    def concat(cls, parts: Sequence["Outlines"], boxes: Sequence[int]) -> Self:
        """`boxes` has the number of them in each part."""
        rings = [
            (part.box + first, part.length, part.points) for part, first in zip(parts, first_rows(boxes), strict=True)
        ]
        return cls(*concat_columns(rings))

    @property
    def start(self) -> Ints:
        """Each ring's first point."""
        return first_rows(self.length)

    def take(self, boxes: Ints) -> Self:
        """The rings of `boxes`, renumbered to follow them."""
        if not len(self):
            return self
        by_box = np.argsort(self.box, kind="stable")
        new_box, place = rows_with(self.box[by_box], boxes)
        rings = by_box[place]
        _, points = members_of(self.length, rings)
        return type(self)(new_box, self.length[rings], self.points[:, points])


@dataclass(frozen=True)
class BoxRows:
    """The columns of `Boxes` that figures need once the geometry is done."""

    page: Ints
    label: Ints
    stated_area: Floats
    score: Floats
    position: Ints
    crowd: Bools
    difficult: Bools
    pose: Ints

    def __len__(self) -> int:
        return len(self.page)


@dataclass(frozen=True)
class Boxes:
    """A row per box of one side, ordered by page and then as in the file. Coordinates are not clipped.

    Columns can share their memory, so none may be written to.
    """

    page: Ints
    label: Ints  # into `Dataset.classes`
    corners: Floats  # (4, boxes): left, top, right, bottom in the truth's pixels, from the top left
    area: Floats  # width × height as written: right − left can differ in the last bit, which moves an IoU of 0.5
    stated_area: Floats  # what COCO's size bands use: the truth's `area`, or a lone mask's, else `area`
    score: Floats  # 1 where there is none
    position: Ints  # the row in the file
    crowd: Bools
    difficult: Bools
    unit: Ints  # the SSU, from 0, never shared between pages; within a page, in the order of the ids
    pose: Ints  # into `Dataset.poses`, or -1
    outlines: Outlines
    order: Ints | None = None  # of reading, within its page, or -1; None where the side states none
    ids: NDArray[Any] | None = None  # the annotations' own, where the format has them: integers, or objects

    def __len__(self) -> int:
        return len(self.page)

    def without_geometry(self) -> BoxRows:
        return BoxRows(**{column.name: getattr(self, column.name) for column in fields(BoxRows)})

    def take(self, rows: Ints) -> Self:
        """Some of the boxes. `rows` must keep them ordered by page."""
        columns = {
            name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray) and each.ndim == 1
        }
        return replace(self, **columns, corners=self.corners.take(rows, axis=1), outlines=self.outlines.take(rows))

    def on_pages(self, pages: Ints) -> Self:
        """The boxes of `pages`, which are renumbered from 0 in the order given."""
        page, rows = rows_with(self.page, pages)
        boxes = replace(self.take(rows), page=page)
        spill.page_out(len(self))  # reading one row of a file brings in its neighbours too
        return boxes


def _concat_boxes(parts: Sequence[BoxRows | Boxes]) -> BoxRows | Boxes:
    """The parts' pages, labels and poses must already be numbered as in the whole."""
    columns: dict[str, Any] = {}
    for column in fields(parts[0]):
        values = [getattr(part, column.name) for part in parts]
        match column.name:
            case "position":
                columns["position"] = _one_ranking(values)
            case "unit":
                columns["unit"] = _one_after_another(values)
            case "outlines":
                columns["outlines"] = Outlines.concat(values, [len(part) for part in parts])
            case "order" | "ids" as name if any(own is not None for own in values):
                unstated = np.array(-1 if name == "order" else None)
                filled = (
                    unstated.repeat(len(part)) if own is None else own for part, own in zip(parts, values, strict=True)
                )
                columns[name] = np.concatenate(list(filled))
            case "order" | "ids":
                pass
            case name:
                columns[name] = np.concatenate(values, axis=-1)
    return replace(parts[0], **columns)


@dataclass(frozen=True)
class Manifest:
    """The pages, classes and boxes that a data set has, without the boxes' coordinates."""

    pages: Pages
    truth: BoxRows | Boxes
    predictions: BoxRows | Boxes
    classes: tuple[str, ...]  # the truth's, then those that only the model has
    truth_has: Bools  # per class: is it in the truth's taxonomy?
    model_has: Bools  # per class: is it in the model's?
    scored: bool = True  # do the predictions have scores?
    poses: tuple[str, ...] = ()
    meanings: Meanings = field(default_factory=Meanings)
    erased_from: Self | None = None  # what `as_one_class` was made of; thresholds still go by its classes

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """The parts' pages, one part after another. Classes, poses, documents and slices are joined by name."""
        if not parts:
            raise ValueError("There are no parts to join.")
        if len({part.scored for part in parts if len(part.predictions)}) > 1:
            raise ValueError("Some parts' predictions have scores, and others' have none.")
        of_truth = _union(compress(part.classes, part.truth_has) for part in parts)
        of_model = {name for part in parts for name in compress(part.classes, part.model_has)}
        classes = _union([of_truth, *(part.classes for part in parts)])
        poses = tuple(sorted(_union(part.poses for part in parts), key=str.casefold))

        truth: list[BoxRows | Boxes] = []
        predictions: list[BoxRows | Boxes] = []
        for part, first_page in zip(parts, first_rows([len(part.pages) for part in parts]), strict=True):
            label, pose = renumbering(part.classes, classes), renumbering(part.poses, poses)
            for side, boxes in ((truth, part.truth), (predictions, part.predictions)):
                side.append(
                    replace(
                        boxes, page=boxes.page + first_page, label=label[boxes.label], pose=take_or(pose, boxes.pose)
                    )
                )
        return cls(
            pages=Pages.concat([part.pages for part in parts]),
            truth=_concat_boxes(truth),
            predictions=_concat_boxes(predictions),
            classes=classes,
            truth_has=np.arange(len(classes)) < len(of_truth),
            model_has=np.array([name in of_model for name in classes], bool),
            scored=all(part.scored for part in parts if len(part.predictions)),
            poses=poses,
            meanings=Meanings.joined([part.meanings for part in parts]),
        )

    @property
    def shares_classes(self) -> bool:
        """Without a class in common, class-aware figures are undefined."""
        return bool((self.truth_has & self.model_has).any())

    @property
    def classes_mostly_agree(self) -> bool:
        """Does the model have a class for most of the truth? If not, a shared name or two is only chance."""
        return self.shares_classes and 2 * int(self.model_has[self.truth.label].sum()) >= len(self.truth)

    @property
    def scores_rank(self) -> bool:
        """Absent scores, or a filled-in 1 for all, say nothing about which boxes are surest."""
        return not len(self.predictions) or bool((self.predictions.score != 1).any())

    @property
    def is_vast(self) -> bool:
        """Then memory counts for more than time."""
        return len(self.truth) + len(self.predictions) > spill.BOXES_IN_MEMORY

    def for_keeping(self, columns: spill.Columns) -> spill.Columns:
        """Some columns that were worked out for it. Those of a vast one go to disk."""
        return spill.spilled(columns) if self.is_vast else columns

    def page_and_class(self, boxes: BoxRows | Boxes) -> Ints:
        """A number that the boxes of one class on one page share."""
        return boxes.page * len(self.classes) + boxes.label

    def is_kept(self, settings: Settings) -> Bools:
        """Per prediction: does it reach the threshold of the class that the model gave it?"""
        named = self.erased_from or self
        return settings.keeps(named.classes, named.predictions.label, named.predictions.score)

    def as_one_class(self) -> Self:
        truth, predictions = (
            replace(side, label=np.broadcast_to(0, len(side))) for side in (self.truth, self.predictions)
        )
        has = np.ones(1, bool)
        erased = replace(self, truth=truth, predictions=predictions, classes=("",), truth_has=has, model_has=has)
        return replace(erased, erased_from=self.erased_from or self)


@dataclass(frozen=True)
class Dataset(Manifest):
    """Truth and predictions, joined on the same pages and classes."""

    truth: Boxes
    predictions: Boxes

    def manifest(self) -> Manifest:
        parts = {column.name: getattr(self, column.name) for column in fields(Manifest)}
        return replace(
            Manifest(**parts), truth=self.truth.without_geometry(), predictions=self.predictions.without_geometry()
        )

    def on_pages(self, pages: Ints) -> Self:
        return replace(
            self,
            pages=self.pages.take(pages),
            truth=self.truth.on_pages(pages),
            predictions=self.predictions.on_pages(pages),
            erased_from=self.erased_from and self.erased_from.on_pages(pages),
        )
