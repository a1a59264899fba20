"""Writes one model's report folder."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Literal

import msgspec

from layout_report.metrics.arrays import Ints
from layout_report.reporting.api.recipe_file import recipe_file
from layout_report.reporting.box_tables import prediction_table, region_table
from layout_report.reporting.errors import InputError
from layout_report.reporting.files.folder import replacing
from layout_report.reporting.files.writers import Writers
from layout_report.reporting.findings.advice import RECIPE_FILE
from layout_report.reporting.forks import worked_out_aside
from layout_report.reporting.progress import Progress
from layout_report.reporting.render.csv import write_csv
from layout_report.reporting.render.json import indented, write_lines
from layout_report.reporting.render.markdown import markdown
from layout_report.reporting.render.toml import class_map_text
from layout_report.reporting.report import CLASS_MAP_FILE, Report
from layout_report.reporting.tables import VIEWS_FOLDER, rows_of, values_of, view_paths
from layout_report.reporting.views.model.data import summary_json
from layout_report.reporting.views.model.documents import brief, html_versions, workbook
from layout_report.reporting.views.model.pages import page_set

DEFAULT_FORMATS = ("xlsx", "html", "json")
FORMATS = (*DEFAULT_FORMATS, "csv", "md")
REPORT_ENTRIES = (
    *("report.html", "report.xlsx", VIEWS_FOLDER),
    *("summary.json", "pages.jsonl", "documents.jsonl", RECIPE_FILE),
    *("regions.csv", "boxes.csv", "report.md", CLASS_MAP_FILE),
)
_MOST_PAGES_AT_ONCE = 20_000  # writing the workbook beside the HTML takes 2.5 KB more for each
PageChoice = Literal["all", "none"] | int


@dataclass(frozen=True)
class OutputOptions:
    most_views: int | None  # None for all
    formats: frozenset[str]
    max_html_mb: float

    @classmethod
    def checked(cls, pages: PageChoice | str, formats: str | Sequence[str], max_html_mb: float) -> "OutputOptions":
        choice = str(pages).strip().lower()
        if choice not in ("all", "none") and not choice.isdecimal():
            raise InputError(f"--pages takes all, none or a number of pages, not {pages!r}.")
        named = {name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)} - {""}
        if not named or named - set(FORMATS):
            raise InputError(f"--formats takes one or more of {', '.join(FORMATS)}, not {formats!r}.")
        return cls(
            None if choice == "all" else 0 if choice == "none" else int(choice),
            frozenset(named),
            checked_size(max_html_mb),
        )


def checked_size(max_html_mb: float) -> float:
    if not isinstance(max_html_mb, numbers.Real) or not 0 < max_html_mb < math.inf:
        raise InputError(f"--max-html-mb takes a size above 0, not {max_html_mb!r}.")
    return float(max_html_mb)


def write_report(
    report: Report, folder: Path, options: OutputOptions, inputs: tuple[Path, ...], progress: Progress
) -> list[Path]:
    """Returns the paths written. The renderers are imported late, since scoring alone does not need their libraries."""
    images = {image.path for image in report.images.found if image}
    aside = () if report.dataset.is_vast else ("fixes", "class_cote")
    with replacing(folder, "report", (*inputs, *images)) as staging, report.images.kept_open():
        with Writers() as writers:
            with worked_out_aside(report.diagnosis, *aside) as is_shared:
                progress("Finding the causes")
                _ = report.findings
                views = _write_views(report, staging, options, progress, writers)
                progress("Trying fixes")
                if is_shared:  # rather than wait
                    _ = report.causes, report.checks, report.slices, report.documents, report.diagnosis.intervals
            _, unreadable = report.advice, report.images.blank_pages
            progress("Writing the report")
            _write_formats(report, views, staging, options, writers)
        # Drawing can show an image to be unreadable, which the files that were written meanwhile did not count.
        if report.images.blank_pages != unreadable:
            with Writers() as writers:
                _write_formats(report, views, staging, replace(options, formats=options.formats - {"html"}), writers)
        if any(report.suggested_classes.values()):
            (staging / CLASS_MAP_FILE).write_text(class_map_text(report.suggested_classes), encoding="utf-8")
        return [folder / name for name in REPORT_ENTRIES if (staging / name).exists()]


def _write_views(
    report: Report, folder: Path, options: OutputOptions, progress: Progress, writers: Writers
) -> list[str | None]:
    """Returns each page's file."""
    shown: Ints = report.page_order[: options.most_views if "html" in options.formats else 0]
    views = view_paths(report.dataset.pages, shown)
    if len(shown):
        from layout_report.reporting.render.html.page_files import write_page_files

        write_page_files(page_set(report, views), report.name, folder, progress, writers.share)
    return views


def _write_formats(
    report: Report, views: list[str | None], folder: Path, options: OutputOptions, writers: Writers
) -> None:
    """The summary comes first, since it works out the figures for all."""
    if "json" in options.formats:
        (folder / "summary.json").write_bytes(indented(summary_json(report)))
    if "xlsx" in options.formats:
        run = writers.start if len(views) <= _MOST_PAGES_AT_ONCE else call
        run(partial(_write_workbook, report, views, folder / "report.xlsx"))
    if "json" in options.formats:
        write_lines(rows_of({**report.pages, "view": views}), folder / "pages.jsonl")
        write_lines(rows_of(report.documents), folder / "documents.jsonl")
        (folder / RECIPE_FILE).write_bytes(indented(msgspec.to_builtins(recipe_file(report))))
    if "html" in options.formats:
        from layout_report.reporting.render.html.document import html_within

        versions = html_versions(report, page_set(report, views))
        (folder / "report.html").write_bytes(html_within(versions, options.max_html_mb))
    if "csv" in options.formats:
        for name, build in (("regions.csv", region_table), ("boxes.csv", prediction_table)):
            table = build(report.diagnosis, report.findings)
            write_csv(table, values_of(table), folder / name)
    if "md" in options.formats:
        (folder / "report.md").write_bytes(markdown(brief(report)).encode(errors="replace"))


def _write_workbook(report: Report, views: list[str | None], path: Path) -> None:
    from layout_report.reporting.render.xlsx.workbook import write_workbook

    write_workbook(workbook(report, views), path)
