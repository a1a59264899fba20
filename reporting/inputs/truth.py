"""The truth with everything that depends on it alone, worked out once for any number of models."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from layout_report.checks import Check
from layout_report.images.search import ImageSearch
from layout_report.inputs.boxes import on_truth_pages
from layout_report.inputs.documents import Documents, find_documents
from layout_report.inputs.page_names import distinct_names, plain_names, rank_ids
from layout_report.inputs.page_sizes import PageSizes
from layout_report.inputs.slices import find_slices
from layout_report.metrics.arrays import Ints
from layout_report.metrics.model import Grouping, Pages
from layout_report.options import InputOptions
from layout_report.readers.detect import read_source
from layout_report.readers.source import Id, Source, SourceBoxes
from layout_report.wording import counted


def read_side(given: Any, options: InputOptions, *, is_truth: bool) -> Source:
    polygons = None if options.shapes is None else options.shapes == "polygon"
    source = read_source(given, polygons=polygons, as_predictions=not is_truth)
    return _as_normalised(source) if is_truth and _is_within_one_pixel(source) else source


def _is_within_one_pixel(truth: Source) -> bool:
    coordinates = truth.boxes.coordinates
    if truth.boxes.normalised or not 0 < coordinates.max(initial=0) < 1.05 or (truth.pages.size <= 2).any():
        return False
    return bool(coordinates.min() > -1 and (coordinates % 1).any())


def _as_normalised(truth: Source) -> Source:
    """No option describes the truth's coordinates, and these can mean one thing only."""
    boxes = counted(len(truth.boxes), "box", "boxes")
    text = f"Read the {boxes} of {truth.name} as fractions of the page, since every coordinate is from 0 to 1."
    return replace(
        truth,
        boxes=replace(truth.boxes, normalised=True, stated_area=None),
        checks=(*truth.checks, Check("truth_normalised", len(truth.boxes), text)),
    )


@dataclass(frozen=True)
class Truth:
    source: Source
    boxes: SourceBoxes  # in the order of the pages
    names: tuple[str, ...]
    page_ids: Sequence[Id]
    documents: Documents
    slices: dict[str, Grouping]
    images: ImageSearch

    @classmethod
    def of(cls, source: Source, given: Any, options: InputOptions) -> Self:
        pages = source.pages
        names = distinct_names(pages)
        unknown = (None,) * len(pages)
        images = ImageSearch(
            folder=None if options.images is None else Path(options.images).expanduser(),
            truth_path=Path(given).expanduser().absolute() if isinstance(given, str | os.PathLike) else None,
            names=tuple(plain_names(pages)),
            other_names=tuple(pages.other_names or unknown),
            documents=tuple(pages.documents or unknown),
            page_no=tuple(pages.page_no or unknown),
        )
        boxes = on_truth_pages(source.boxes, np.arange(len(pages)))
        documents = find_documents(source, names)
        return cls(source, boxes, names, pages.ids or names, documents, find_slices(pages.attributes), images)

    @cached_property
    def tie_rank(self) -> Ints:
        ids = self.source.pages.ids
        return np.arange(len(self.names)) if ids is None else rank_ids(ids)

    def pages(self, sizes: PageSizes) -> Pages:
        return Pages(
            names=self.names,
            size=sizes.size,
            sized=sizes.sized,
            tie_rank=self.tie_rank,
            page_no=self.documents.page_no,
            documents=self.documents.grouping,
            attributes=self.slices,
        )
