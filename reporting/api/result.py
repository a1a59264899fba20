"""What `evaluate` returns."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.settings import ALL_METRICS
from layout_report.metrics.statistics import CLASS_FIGURES
from layout_report.reporting.api.fixed_predictions import fixed_predictions
from layout_report.reporting.api.outputs import OutputOptions, PageChoice, write_report
from layout_report.reporting.api.overwriting import check_fixed_file, check_spares_data_set
from layout_report.reporting.box_tables import error_table, prediction_table, region_table
from layout_report.reporting.errors import InputError
from layout_report.reporting.files.folder import write_file
from layout_report.reporting.inputs.page_names import numbered_apart
from layout_report.reporting.options import PathLike
from layout_report.reporting.paths import user_path
from layout_report.reporting.progress import Progress, silent
from layout_report.reporting.render.json import ENCODER
from layout_report.reporting.report import Report
from layout_report.reporting.tables import TableData, view_paths
from layout_report.reporting.views.model.data import check_rows, finding_rows
from layout_report.reporting.views.model.documents import brief

if TYPE_CHECKING:
    import pandas as pd


_NOT_IN_A_KEY = re.compile(r"[^\w\- ]")  # MLflow refuses most else, and takes / and . for a path


class Result:
    """One model's scores. Tables are pandas DataFrames, and an undefined value is NaN.

    Findings, errors and written reports always use every metric, whichever `metrics` were asked for.
    """

    def __init__(self, report: Report, output: OutputOptions, input_files: tuple[Path, ...]) -> None:
        self._scores, self._output, self._input_files = report, output, input_files
        self.name = report.name
        self.benchmark: dict[str, Any] = dict(report.benchmark)

    @cached_property
    def report(self) -> Report:
        """What the views read."""
        scores = self._scores
        if set(scores.settings.metrics) == set(ALL_METRICS):
            return scores
        return Report(scores.inputs, replace(scores.settings, metrics=ALL_METRICS), scores.date)

    @property
    def signature(self) -> str:
        return self._scores.signature

    @cached_property
    def pages(self) -> "pd.DataFrame":
        pages = self._scores.dataset.pages
        return _frame({**self._scores.pages, "view": view_paths(pages, np.arange(len(pages)))})

    @cached_property
    def documents(self) -> "pd.DataFrame":
        return _frame(self._scores.documents)

    @cached_property
    def classes(self) -> "pd.DataFrame":
        return _frame(self._scores.classes)

    @cached_property
    def slices(self) -> "pd.DataFrame":
        return _frame(self._scores.slices)

    @cached_property
    def slices_by_class(self) -> "pd.DataFrame":
        return _frame(self._scores.slices_by_class)

    @cached_property
    def regions(self) -> "pd.DataFrame":
        """A row per box of the truth, with its fate."""
        return _frame(region_table(self.report.diagnosis, self.report.findings))

    @cached_property
    def boxes(self) -> "pd.DataFrame":
        """A row per prediction, whatever its score."""
        return _frame(prediction_table(self.report.diagnosis, self.report.findings))

    @cached_property
    def causes(self) -> "pd.DataFrame":
        """The seven causes of wrong boxes, with what mending each alone would gain."""
        return _frame(self.report.causes).drop(columns="class")

    @cached_property
    def errors(self) -> "pd.DataFrame":
        """A row per wrong box, costliest first."""
        return _frame(error_table(self.report.diagnosis)).drop(columns="page_index")

    @cached_property
    def suspects(self) -> "pd.DataFrame":
        """A row per likely error in the truth, the likeliest first. `audit` has a review of them."""
        import pandas as pd

        from layout_report.reporting.labels.suspects import suspect_table, suspects_of

        models = [self._scores.inputs]
        return pd.DataFrame(suspect_table(suspects_of(models, self._scores.settings), models))

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The rows of summary.json's `findings`."""
        return finding_rows(self.report)

    @property
    def checks(self) -> list[dict[str, Any]]:
        """Everything that was left out, clipped, rescaled or assumed."""
        return check_rows(self._scores)

    def scalars(self) -> dict[str, float]:
        """For an experiment tracker: "map", "cote", "ap/Table" and so on. An undefined figure is left out."""
        scalars = {key: value for key, value in self.benchmark.items() if key != "coco"}
        classes = self._scores.classes
        names = numbered_apart([_NOT_IN_A_KEY.sub("_", name) for name in classes["class"]])
        for key in CLASS_FIGURES:
            scalars |= {
                f"{key}/{_NOT_IN_A_KEY.sub('_', name)}": value for name, value in zip(names, classes[key], strict=True)
            }
        return {key: float(value) for key, value in scalars.items() if math.isfinite(value)}

    def confusion(
        self,
        *,
        document: str | None = None,
        page: str | None = None,
        slice: str | None = None,
        matrix: Literal["values", "precision", "recall", "f1"] = "values",
    ) -> "pd.DataFrame":
        """The pixel matrix of the benchmark, or of one document, page or "key=value" slice. Rows are truth."""
        import pandas as pd

        if matrix not in ("values", "precision", "recall", "f1"):
            raise InputError(f"matrix takes values, precision, recall or f1, not {matrix!r}.")
        values = getattr(self._scores.evaluation.confusion(self._pages_of(document, page, slice)), matrix)
        labels = self._scores.matrix_labels
        return pd.DataFrame(values, pd.Index(labels, name="truth"), pd.Index(labels, name="predicted"))

    def write(
        self,
        folder: PathLike = "report",
        *,
        images: PathLike | None = None,
        pages: PageChoice | None = None,
        formats: str | Sequence[str] | None = None,
        max_html_mb: float | None = None,
        progress: Progress = silent,
    ) -> list[Path]:
        """Write the report, and return its paths. An option that is left out is as it was given to `evaluate`."""
        usual = self._output
        options = OutputOptions.checked(
            pages if pages is not None else "all" if usual.most_views is None else usual.most_views,
            sorted(usual.formats) if formats is None else formats,
            usual.max_html_mb if max_html_mb is None else max_html_mb,
        )
        report = self.report if images is None else self.report.with_images(images)
        return write_report(report, user_path(folder), options, self._input_files, progress)

    def write_fixed(self, file: PathLike) -> None:
        """Write the predictions after the recommended post-processing, as COCO results."""
        path = user_path(file)
        check_fixed_file(path, self._input_files)
        check_spares_data_set(path, self._scores.inputs.images)
        write_file(path, ENCODER.encode(fixed_predictions(self.report)))

    def store(self, history: PathLike) -> Path:
        """Add this run to a history folder, for `weekly`."""
        from layout_report.reporting.history.store import store_run

        return store_run(self._scores, user_path(history))

    def __repr__(self) -> str:
        columns, shown = self._scores.columns, ("cote", "intact", "map", "f1", "pixel_f1")
        figures = [f"{columns[key].label} {text}" for key in shown if (text := columns[key].text(self.benchmark[key]))]
        alerts = "".join(f"{alert} " for alert in self._scores.alerts)
        return f"<Result of {self.name!r} on {self.benchmark['pages']:,} pages: {alerts}{', '.join(figures)}>"

    def _repr_html_(self) -> str:
        from layout_report.reporting.render.html.markup import notebook_html

        return notebook_html(brief(self.report))

    def _pages_of(self, document: str | None, page: str | None, slice_: str | None) -> Ints | None:
        pages = self._scores.dataset.pages
        if [document, page, slice_].count(None) < 2:
            raise InputError("Give one of document, page and slice, not several.")
        if page is not None:
            return np.array([_index(pages.names, page, "page")])
        if document is not None:
            return np.flatnonzero(pages.documents.index == _index(pages.documents.names, document, "document"))
        if slice_ is not None:
            key, _, value = slice_.partition("=")
            grouping = list(pages.attributes.values())[_index(tuple(pages.attributes), key, "slice")]
            return np.flatnonzero(grouping.index == _index(grouping.names, value, key))
        return None


def _index(names: tuple[str, ...], name: str, kind: str) -> int:
    if name not in names:
        raise InputError(f"There is no {kind} {name!r}. The first few are: {', '.join(names[:5]) or 'none'}.")
    return names.index(name)


def _frame(table: TableData) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table).infer_objects()
