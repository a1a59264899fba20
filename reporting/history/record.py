"""All that the ledger needs of a run. A run's file keeps a copy, which saves scoring it again while nothing changed."""

import hashlib
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.comparison.scorecard import Scorecard
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.model import Dataset
from layout_report.metrics.settings import Settings

Columns = dict[str, Floats | Ints]

_OF_THE_TRUTH = ("card/scopes", "card/regions/page", "card/regions/label")
_IOU_DECIMALS = 4


@dataclass(frozen=True)
class RunFaults:
    page: Ints  # a row per fault, as are the next three
    cause: Ints
    label: Ints
    predicted_label: Ints
    iou: Floats  # per region, or NaN where it is not found

    @classmethod
    def of(cls, model: Diagnosis) -> Self:
        faults, regions = model.faults, model.causes.truth
        # One box over a whole page is worse than two merged pairs, so a merge counts for each region that it loses.
        merged = np.bincount(faults.of_truth[regions.cause == Cause.MERGE], minlength=len(faults))
        rows = np.repeat(np.arange(len(faults)), np.where(faults.cause == Cause.MERGE, merged, 1))
        iou = np.where(regions.cause == NO_CAUSE, regions.iou.round(_IOU_DECIMALS), np.nan)
        return cls(faults.page[rows], faults.cause[rows], faults.label[rows], faults.predicted_label[rows], iou)


@dataclass(frozen=True)
class Record:
    card: Scorecard
    faults: RunFaults

    @classmethod
    def of(cls, model: Diagnosis, page_cote: Floats | None = None) -> Self:
        return cls(Scorecard.of(model, page_cote), RunFaults.of(model))

    @property
    def columns(self) -> Columns:
        """Its arrays, flat, by their fields' names. What depends on the truth alone is left out."""
        return {name: array.ravel() for name, array in _arrays(self, "").items()}

    def with_columns(self, columns: Columns) -> Self:
        """Another run's record, on the same basis as this one."""
        record: Self = _filled(self, "", columns)
        return record


def basis_of(dataset: Dataset, settings: Settings) -> str:
    """A digest of all that a record depends on besides the predictions, down to the code that worked it out."""
    pages, truth = dataset.pages, dataset.truth
    groups = [grouping.index for grouping in (pages.documents, *pages.attributes.values())]
    choices = (
        settings.min_score,
        settings.iou,
        settings.protocol,
        dataset.shares_classes,
        dataset.classes_mostly_agree,
    )
    digest = hashlib.sha256(_code_digest() + repr(choices).encode())
    for column in (pages.tie_rank, *groups, truth.page, truth.label, truth.corners, truth.area, truth.unit):
        digest.update(np.asarray(column, "<f8").tobytes())
    return digest.hexdigest()[:24]


@cache
def _code_digest() -> bytes:
    digest, found = hashlib.sha256(), [files("layout_report.metrics"), files(__package__) / "record.py"]
    for each in found:
        if each.is_dir():
            found += sorted(each.iterdir(), key=lambda member: member.name)
        elif each.name.endswith(".py"):
            digest.update(each.read_text(encoding="utf-8").encode())
    return digest.digest()


def _parts(whole: Any, prefix: str) -> list[tuple[str, str, Any]]:
    """Each field's name, its path from the record, and its value."""
    parts = [(field.name, prefix + field.name, getattr(whole, field.name)) for field in fields(whole)]
    return [part for part in parts if part[1] not in _OF_THE_TRUTH]


def _arrays(whole: Any, prefix: str) -> Columns:
    arrays: Columns = {}
    for _, path, value in _parts(whole, prefix):
        arrays |= _arrays(value, f"{path}/") if is_dataclass(value) else {path: np.asarray(value)}
    return arrays


def _filled(whole: Any, prefix: str, columns: Columns) -> Any:
    values = {}
    for name, path, value in _parts(whole, prefix):
        if is_dataclass(value):
            values[name] = _filled(value, f"{path}/", columns)
        elif isinstance(value, np.ndarray):
            values[name] = columns[path].astype(value.dtype, copy=False).reshape(*value.shape[:-1], -1)
        else:
            values[name] = type(value)(columns[path].item())
    return replace(whole, **values)
