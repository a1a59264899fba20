"""The truth with everything that depends on it alone, worked out once for any number of models."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from layout_report.images.search import ImageSearch
from layout_report.inputs.boxes import on_truth_pages
from layout_report.inputs.documents import Documents, find_documents
from layout_report.inputs.page_names import distinct_names, plain_names, rank_ids
from layout_report.inputs.page_sizes import PageSizes
from layout_report.inputs.slices import find_slices
from layout_report.metrics.model import Grouping, Pages
from layout_report.options import InputOptions
from layout_report.readers.detect import read_source
from layout_report.readers.source import Id, Source, SourceBoxes


def read_side(given: Any, options: InputOptions) -> Source:
    return read_source(given, polygons=None if options.shapes is None else options.shapes == "polygon")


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

    def pages(self, sizes: PageSizes) -> Pages:
        ids = self.source.pages.ids
        return Pages(
            names=self.names,
            size=sizes.size,
            sized=sizes.sized,
            tie_rank=np.arange(len(self.names)) if ids is None else rank_ids(ids),
            page_no=self.documents.page_no,
            documents=self.documents.grouping,
            attributes=self.slices,
        )
