"""Runs a reader over its files, into a `Collector`.

Such a reader is a module with `collect(file, into)`, which calls `add_page`, then `add_box` or `add_polygon`, and with
RECORD, which words a box's place in its file, such as "line {}". With `add_region` it needs none. It may also have:

    SCHEMA       the type of its JSON records, from which `check` lists the fields; or its own `fields(file)`
    box_records  the boxes as written, each with its page, if they can have fields of their own
    SCORE_KEY    what its JSON calls a score
    PAGE_FIX     the advice for a file that turns out to hold several pages
    NO_BOXES     the advice for an engine's output that turns out to have no boxes
    finish       a step that judges all the files together
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any

from layout_report.reporting.errors import InputError
from layout_report.reporting.readers.collector import Collector
from layout_report.reporting.readers.formats import ENGINES, Format
from layout_report.reporting.readers.source import (
    Fields,
    Request,
    Source,
)
from layout_report.reporting.readers.unread import (
    SAMPLE_SIZE,
    BoxRecord,
    FieldSample,
    refuse_unread_page_numbers,
    refuse_unread_scores,
    score_field,
)


def collect_files(format: Format, files: Iterable[Any], request: Request) -> Source:
    reader, into = format.reader, Collector(format, request)
    sample_size = SAMPLE_SIZE if request.as_predictions and hasattr(reader, "box_records") else 0
    score_key = getattr(reader, "SCORE_KEY", None)
    lists_fields = hasattr(reader, "SCHEMA") or hasattr(reader, "fields")
    sampled: list[BoxRecord] = []
    reopeners = []
    for file in files:
        into.file = file.name
        if lists_fields:
            reopeners.append(file.reopen)
        if len(sampled) < sample_size and into.score_field is None:
            records = list(islice(reader.box_records(file), sample_size - len(sampled)))
            into.score_field = score_field(FieldSample.of_records(records))
            sampled += records
        if score_key and into.score_field:
            file = file.with_key_renamed(into.score_field.rpartition(".")[2], score_key)
        reader.collect(file, into)
    if hasattr(reader, "finish"):
        reader.finish(into)
    if not len(into) and format in ENGINES:
        advice = getattr(reader, "NO_BOXES", "Check that it is the whole file, as it was first saved.")
        raise InputError(f"{request.name} is {format.name} output with no boxes. {advice}")
    source, sample = into.finish(), FieldSample.of_records(sampled)
    if not into.has_scores:
        refuse_unread_scores(source.name, sample)
    if hasattr(reader, "PAGE_FIX"):
        refuse_unread_page_numbers(source.name, sample, reader.PAGE_FIX)
    return replace(source, fields=partial(_list_fields, reader, reopeners, into.score_field))


def _list_fields(reader: ModuleType, reopeners: list[Callable[[], Any]], score_field: str | None) -> Fields:
    is_read: dict[str, bool] = {}
    for file in (reopen() for reopen in reopeners):
        for name, is_read_here in file.fields(reader.SCHEMA) if hasattr(reader, "SCHEMA") else reader.fields(file):
            is_read[name] = is_read_here or is_read.get(name, False)
    score = f".{score_field}".casefold()
    return Fields.of((name, is_read[name] or f".{name}".casefold().endswith(score)) for name in is_read)
