"""The parts of a benchmark in which a change is sought."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.model import Dataset, Grouping, Pages

EVERY = -1  # in place of a class, a slice or a document
KINDS = ("benchmark", "class", "slice", "class in slice", "document")


class Scope(NamedTuple):
    """`Scope()` is the benchmark."""

    class_name: str | None = None
    slice: str | None = None  # "key=value"
    document: str | None = None


@dataclass(frozen=True)
class Partition:
    """The pages as one group, by one attribute, or by document, and the scopes that those groups have."""

    group: Ints  # per page, or -1
    keys: Ints  # per scope, rising: group × width + class + 1
    width: int
    scopes: slice

    def scope_of(self, page: Ints, label: Ints) -> Ints:
        """Counted from this partition's first scope. -1 where the page has no group, or the group no such class."""
        key = self.group[page] * self.width + label + 1
        place = np.searchsorted(self.keys, key).clip(max=len(self.keys) - 1)
        return np.where(self.keys[place] == key, place, -1)

    def meets(self, pages: Ints) -> Bools:
        """Which of its scopes have any of the pages."""
        return np.isin(self.keys // self.width, self.group[pages])


@dataclass(frozen=True)
class Scopes:
    """A row per scope, the benchmark first. They depend on the truth alone: a class is one where it has regions."""

    label: Ints  # a class, or EVERY
    slice: Ints  # into `slices`, or EVERY
    document: Ints  # a document, or EVERY
    partitions: list[Partition]
    classes: tuple[str, ...]
    layout: Pages

    @classmethod
    def of(cls, dataset: Dataset, region_page: Ints, region_label: Ints) -> Self:
        """The regions are those that give their classes a scope."""
        pages, width = dataset.pages, len(dataset.classes) + 1
        whole = Grouping(np.zeros(len(pages), np.int64), ("",))
        partitions, columns, first_scope, first_slice = [], [], 0, 0
        for grouping in (whole, *pages.attributes.values(), pages.documents):
            keys = np.arange(len(grouping.names)) * width
            if grouping is not pages.documents:
                of_regions = grouping.index[region_page] * width + region_label + 1
                keys = np.union1d(keys, of_regions[of_regions >= 0])
            group, label = keys // width, keys % width - 1
            at = document = np.full(len(keys), EVERY)
            if grouping is pages.documents:
                document = group
            elif grouping is not whole:
                at, first_slice = first_slice + group, first_slice + len(grouping.names)
            partitions.append(Partition(grouping.index, keys, width, slice(first_scope, first_scope + len(keys))))
            columns.append((label, at, document))
            first_scope += len(keys)
        label, at, document = (np.concatenate(column) for column in zip(*columns, strict=True))
        return cls(label, at, document, partitions, dataset.classes, pages)

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def kind(self) -> Ints:
        """Into KINDS."""
        kind: Ints = (self.label != EVERY) + 2 * (self.slice != EVERY) + 4 * (self.document != EVERY)
        return kind

    @cached_property
    def slices(self) -> list[tuple[str, str]]:
        return [(key, value) for key, grouping in self.layout.attributes.items() for value in grouping.names]

    @cached_property
    def names(self) -> list[Scope]:
        # EVERY picks the last of each list.
        classes, documents = [*self.classes, None], [*self.layout.documents.names, None]
        slices = [*map("=".join, self.slices), None]
        rows = zip(self.label.tolist(), self.slice.tolist(), self.document.tolist(), strict=True)
        return [Scope(classes[label], slices[at], documents[document]) for label, at, document in rows]

    def group(self, scope: int) -> int:
        """Which of its attribute's values, or which document."""
        partition = self._partition(scope)
        return int(partition.keys[scope - partition.scopes.start] // partition.width)

    def pages(self, scope: int) -> Ints:
        return np.flatnonzero(self._partition(scope).group == self.group(scope))

    def _partition(self, scope: int) -> Partition:
        return next(each for each in self.partitions if scope < each.scopes.stop)
