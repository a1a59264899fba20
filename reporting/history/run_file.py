"""A stored run: a zip archive of run.json, names.json and packed columns. docs/weekly.md describes it.

Histories outlive versions of this package. Whatever changes what these files hold or mean needs a new FORMAT, and the
earlier ones must stay readable.
"""

import contextlib
import datetime
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Floats, Ints
from layout_report.metrics.comparison.alignment import Hashes, page_hashes
from layout_report.metrics.content.roles import ROLES
from layout_report.metrics.meanings import Meanings
from layout_report.metrics.model import Boxes, Dataset, Grouping, Outlines, Pages
from layout_report.metrics.settings import Protocol
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.history.packing import pack_floats, pack_integers, unpack_floats, unpack_integers
from layout_report.reporting.history.record import Columns, RunRecord
from layout_report.reporting.images.search import ImageSearch
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.page_names import without_shared_folder
from layout_report.reporting.taxonomy.naming import meanings_of_joined

FORMAT = 2
_LARGEST_MEMBER = 1 << 29  # a column of 60 million boxes
_PAGE_COTE, _RECORD = "pages/cote", "record.json"  # these only save time, and not every run has them
_TRUTH_ORDER = "truth/order"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_EDGES = ("left", "top", "right", "bottom")
_Count = Annotated[int, msgspec.Meta(ge=0, le=_LARGEST_MEMBER // 8)]


class Header(msgspec.Struct, frozen=True):
    """run.json: all that a trend needs of a run whose truth and settings still hold."""

    format: int
    model: str
    date: datetime.date
    stored: Annotated[datetime.datetime, msgspec.Meta(tz=True)]  # orders the runs of one day
    signature: str
    min_score: float
    iou: Annotated[float, msgspec.Meta(gt=0, le=1)]
    protocol: Protocol
    choices: dict[str, str]
    pages: _Count
    figures: list[tuple[str, str | None, str | None, float]]  # metric, class, slice, value
    class_min_scores: tuple[tuple[str, float], ...] = ()  # format 1 has none


class _Meanings(msgspec.Struct):
    roles: dict[str, Literal[ROLES]]  # type: ignore[valid-type]
    alike: list[tuple[str, str]]
    unlabelled: list[str]


class _Names(msgspec.Struct):
    """names.json: the text of the pages, classes and inputs, and the lengths of the columns."""

    pages: tuple[str, ...]
    page_ids: tuple[int | str, ...]
    documents: tuple[str, ...]
    slices: dict[str, tuple[str, ...]]
    classes: tuple[str, ...]
    class_ids: tuple[int | str, ...]
    poses: tuple[str, ...]
    scored: bool
    lengths: dict[str, _Count]
    sources: tuple[str, str, str, str]  # the truth's and the predictions' file names, and then their formats
    document_rule: str
    checks: list[tuple[str, int, str, bool]]
    image_names: tuple[str, ...] | None  # None where they are the pages' names
    other_image_names: tuple[str | None, ...]
    image_documents: tuple[str | None, ...]
    image_page_no: tuple[int | None, ...]
    meanings: _Meanings | None = None  # format 1 has neither
    optional_members: tuple[str, ...] = ()  # those that the boxes' order and ids are in, so that a lost one shows


class _Record(msgspec.Struct):
    """record.json: what the columns under record/ hold for, and their lengths."""

    basis: str
    floats: dict[str, _Count]
    integers: dict[str, _Count]


class _Classes(msgspec.Struct):
    classes: tuple[str, ...]
    meanings: _Meanings | None = None


@dataclass(frozen=True)
class RunClasses:
    names: tuple[str, ...]
    truth_has: Bools
    model_has: Bools
    meanings: Meanings


class _Format(msgspec.Struct):
    format: int


class DamagedRunError(Exception):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self.path = path


def encode_run(header: Header, inputs: Inputs, record: RunRecord, basis: str) -> bytes:
    dataset, images = inputs.dataset, inputs.images
    pages, sides = dataset.pages, {"truth": dataset.truth, "predictions": dataset.predictions}
    optional = {f"{key}/{name}": data for key, boxes in sides.items() for name, data in _packed_if_stated(boxes)}
    meanings = dataset.meanings
    names = _Names(
        pages=pages.names,
        page_ids=_without_folders(inputs.page_ids),
        documents=pages.documents.names,
        slices={key: grouping.names for key, grouping in pages.attributes.items()},
        classes=dataset.classes,
        class_ids=inputs.class_ids,
        poses=dataset.poses,
        scored=dataset.scored,
        lengths={key: len(boxes) for key, boxes in sides.items()}
        | {f"{key}/rings": len(boxes.outlines) for key, boxes in sides.items()},
        sources=(inputs.truth_name, inputs.predictions_name, inputs.truth_format, inputs.predictions_format),
        document_rule=inputs.document_rule,
        checks=[(check.kind, int(check.count), check.text, bool(check.prominent)) for check in inputs.checks],
        image_names=None if images.names == pages.names else images.names,
        other_image_names=images.other_names,
        image_documents=images.documents,
        image_page_no=images.page_no,
        meanings=_Meanings(meanings.roles, sorted(meanings.alike), sorted(meanings.unlabelled)),
        optional_members=tuple(optional),
    )
    integers = {
        "pages/print": page_hashes(dataset),
        "pages/sized": pages.sized,
        "pages/tie_rank": pages.tie_rank,
        "pages/page_no": pages.page_no,
        "pages/document": pages.documents.index,
        **{f"pages/slice{number}": each.index for number, each in enumerate(pages.attributes.values())},
        "classes/truth_has": dataset.truth_has,
        "classes/model_has": dataset.model_has,
    }
    members = {"run.json": msgspec.json.encode(header), "names.json": msgspec.json.encode(names)}
    members |= {name: pack_integers(column) for name, column in integers.items()}
    members |= {"pages/width": pack_floats(pages.size[0]), "pages/height": pack_floats(pages.size[1])}
    members[_PAGE_COTE] = pack_floats(record.card.page_cote)
    members |= _packed_record(record.columns, basis)
    members |= {f"{key}/{name}": data for key, boxes in sides.items() for name, data in _packed(boxes).items()}
    members |= optional
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def _packed_record(columns: Columns, basis: str) -> dict[str, bytes]:
    index, members = _Record(basis, {}, {}), {}
    for name, column in columns.items():
        is_float = column.dtype.kind == "f"
        (index.floats if is_float else index.integers)[name] = len(column)
        members[f"record/{name}"] = pack_floats(column.astype(float)) if is_float else pack_integers(column)
    return members | {_RECORD: msgspec.json.encode(index)}


def _without_folders(ids: tuple[int | str, ...]) -> tuple[int | str, ...]:
    """An id can be a path on someone's machine."""
    texts = iter(without_shared_folder([each for each in ids if isinstance(each, str)]))
    return tuple(next(texts) if isinstance(each, str) else each for each in ids)


def _packed(boxes: Boxes) -> dict[str, bytes]:
    outlines = boxes.outlines
    integers = {key: getattr(boxes, key) for key in ("page", "label", "position", "crowd", "difficult", "unit", "pose")}
    integers |= {"ring_box": outlines.box, "ring_length": outlines.length}
    floats = dict(zip((*_EDGES, "score", "x", "y"), (*boxes.corners, boxes.score, *outlines.points), strict=True))
    return {
        **{key: pack_integers(column) for key, column in integers.items()},
        **{key: pack_floats(column) for key, column in floats.items()},
        "area": pack_floats(boxes.area, _area(boxes.corners)),
        "stated_area": pack_floats(boxes.stated_area, boxes.area),
    }


def _packed_if_stated(boxes: Boxes) -> Iterator[tuple[str, bytes]]:
    if boxes.order is not None:
        yield "order", pack_integers(boxes.order)
    if boxes.ids is not None:
        ids = boxes.ids.tolist()
        if set(map(type, ids)) == {int} and max(map(abs, ids)) < 2**63:
            yield "ids", pack_integers(boxes.ids)
        else:
            yield "ids.json", json.dumps(ids).encode()


def read_header(path: Path) -> tuple[Header, Hashes, RunClasses, int | None]:
    """With the hash of each page's truth, the classes, and a checksum of the truth's reading order if it has one.

    The whole file's checksums are verified, but no box is decoded.
    """
    with _opened(path) as archive:
        header = _header(archive, path)
        if archive.zip.testzip() is not None:
            raise DamagedRunError(path)
        classes = msgspec.json.decode(archive.zip.read("names.json"), type=_Classes)
        hashes = archive.integers("pages/print", header.pages).view(np.uint64)
        order = archive.zip.getinfo(_TRUTH_ORDER).CRC if _TRUTH_ORDER in archive.zip.namelist() else None
        return header, hashes, _classes(archive, classes), order


def read_record(path: Path, basis: str) -> Columns | None:
    """None unless the run has one on that basis."""
    with _opened(path) as archive:
        if _RECORD not in archive.zip.namelist():
            return None
        index = msgspec.json.decode(archive.zip.read(_RECORD), type=_Record)
        if index.basis != basis:
            return None
        columns: Columns = {name: archive.floats(f"record/{name}", count) for name, count in index.floats.items()}
        return columns | {name: archive.integers(f"record/{name}", count) for name, count in index.integers.items()}


def read_page_cote(path: Path, pages: int) -> Floats | None:
    """Under the run's own settings. It is the dearest part of scoring a run again."""
    with _opened(path) as archive:
        return archive.floats(_PAGE_COTE, pages) if _PAGE_COTE in archive.zip.namelist() else None


def read_inputs(path: Path, *, with_truth: bool = True) -> Inputs:
    """Half of the time goes to the truth's boxes, which a caller may have from another run."""
    with _opened(path) as archive:
        header = _header(archive, path)
        names = msgspec.json.decode(archive.zip.read("names.json"), type=_Names)
        count, classes = header.pages, _classes(archive, names)
        if len(names.pages) != count:
            raise DamagedRunError(path)
        pages = Pages(
            names=names.pages,
            size=np.array([archive.floats(f"pages/{side}", count) for side in ("width", "height")]),
            sized=archive.integers("pages/sized", count) > 0,
            tie_rank=archive.integers("pages/tie_rank", count),
            page_no=archive.integers("pages/page_no", count),
            documents=Grouping(archive.indices("pages/document", count, len(names.documents)), names.documents),
            attributes={
                key: Grouping(archive.indices(f"pages/slice{number}", count, len(values), lowest=-1), values)
                for number, (key, values) in enumerate(names.slices.items())
            },
        )
        predictions = _boxes(archive, "predictions", names)
        truth = _boxes(archive, "truth", names) if with_truth else predictions.take(np.zeros(0, np.int64))
    dataset = Dataset(
        pages,
        truth,
        predictions,
        names.classes,
        classes.truth_has,
        classes.model_has,
        names.scored,
        names.poses,
        classes.meanings,
    )
    image_names = (names.image_names or names.pages, names.other_image_names, names.image_documents)
    return Inputs(
        dataset,
        header.model,
        *names.sources,
        protocol=header.protocol,
        document_rule=names.document_rule,
        choices=header.choices,
        checks=tuple(Check(*check) for check in names.checks),
        images=ImageSearch(None, None, *image_names, names.image_page_no),
        page_ids=names.page_ids,
        class_ids=names.class_ids,
    )


@dataclass(frozen=True)
class _Archive:
    zip: zipfile.ZipFile

    def integers(self, name: str, count: int) -> Ints:
        return unpack_integers(self.zip.read(name), count)

    def indices(self, name: str, count: int, among: int, lowest: int = 0) -> Ints:
        values = self.integers(name, count)
        if ((values < lowest) | (values >= among)).any():
            raise ValueError(name)
        return values

    def floats(self, name: str, count: int, guess: Floats | None = None) -> Floats:
        return unpack_floats(self.zip.read(name), count, guess)


def _classes(archive: _Archive, names: _Names | _Classes) -> RunClasses:
    """In format 1, the names mean what the vocabulary says."""
    classes, stored = names.classes, names.meanings
    truth_has, model_has = (archive.integers(f"classes/{key}", len(classes)) > 0 for key in ("truth_has", "model_has"))
    if stored is None:
        return RunClasses(classes, truth_has, model_has, meanings_of_joined(classes, truth_has, model_has))
    meanings = Meanings(stored.roles, frozenset(stored.alike), frozenset(stored.unlabelled))
    return RunClasses(classes, truth_has, model_has, meanings)


def _boxes(archive: _Archive, side: str, names: _Names) -> Boxes:
    count, rings = names.lengths[side], names.lengths[f"{side}/rings"]
    corners = np.array([archive.floats(f"{side}/{edge}", count) for edge in _EDGES])
    area = archive.floats(f"{side}/area", count, _area(corners))
    length = archive.integers(f"{side}/ring_length", rings)
    points = np.array([archive.floats(f"{side}/{axis}", int(length.sum())) for axis in "xy"])
    return Boxes(
        page=archive.indices(f"{side}/page", count, len(names.pages)),
        label=archive.indices(f"{side}/label", count, len(names.classes)),
        corners=corners,
        area=area,
        stated_area=archive.floats(f"{side}/stated_area", count, area),
        score=archive.floats(f"{side}/score", count),
        position=archive.integers(f"{side}/position", count),
        crowd=archive.integers(f"{side}/crowd", count) > 0,
        difficult=archive.integers(f"{side}/difficult", count) > 0,
        unit=archive.integers(f"{side}/unit", count),
        pose=archive.indices(f"{side}/pose", count, len(names.poses), lowest=-1),
        outlines=Outlines(archive.indices(f"{side}/ring_box", rings, count), length, points),
        order=archive.integers(f"{side}/order", count) if f"{side}/order" in names.optional_members else None,
        ids=_ids(archive, side, names),
    )


def _ids(archive: _Archive, side: str, names: _Names) -> NDArray[np.object_] | Ints | None:
    count = names.lengths[side]
    if f"{side}/ids" in names.optional_members:
        return archive.integers(f"{side}/ids", count)
    if f"{side}/ids.json" in names.optional_members:
        return np.array(json.loads(archive.zip.read(f"{side}/ids.json")), object).reshape(count)
    return None


def _area(corners: Floats) -> Floats:
    area: Floats = (corners[2] - corners[0]) * (corners[3] - corners[1])
    return area


def _header(archive: _Archive, path: Path) -> Header:
    text = archive.zip.read("run.json")
    if (found := msgspec.json.decode(text, type=_Format).format) > FORMAT:
        raise InputError(
            f"{path.name} is in history format {found}, which is newer than this version reads ({FORMAT}). "
            "Upgrade layout-report."
        )
    return msgspec.json.decode(text, type=Header)


_DAMAGE: tuple[type[Any], ...] = (
    *(zipfile.BadZipFile, zlib.error, msgspec.DecodeError),
    *(OSError, EOFError, LookupError, ValueError, RuntimeError),
)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[_Archive]:
    try:
        with zipfile.ZipFile(path) as archive:
            # Any other method is damage, and its decompressor would raise errors of its own.
            if any(m.compress_type not in _METHODS or m.file_size > _LARGEST_MEMBER for m in archive.infolist()):
                raise DamagedRunError(path)
            yield _Archive(archive)
    except InputError:  # a ValueError too
        raise
    except _DAMAGE as error:
        raise DamagedRunError(path) from error
