"""`audit`: likely errors in the labels, and the truth after a person has decided on them."""

import datetime
import numbers
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from layout_report.reporting.api.evaluate import checked_date, checked_settings, paths_among
from layout_report.reporting.api.min_scores import MinScore, file_named_by, with_known_classes
from layout_report.reporting.api.outputs import checked_size
from layout_report.reporting.api.overwriting import check_fixed_file
from layout_report.reporting.errors import InputError
from layout_report.reporting.files.folder import replacing, write_file
from layout_report.reporting.images.page_images import PageImages
from layout_report.reporting.inputs.load import load_inputs, load_many
from layout_report.reporting.inputs.truth import read_side
from layout_report.reporting.labels.audit import LabelAudit, fingerprint
from layout_report.reporting.labels.coco_truth import CocoTruth
from layout_report.reporting.labels.decisions import read_decisions
from layout_report.reporting.labels.mending import Mending, mend
from layout_report.reporting.options import AUDIT_HTML_MB, AUDIT_TOP, InputOptions, PathLike, ReadingKeywords
from layout_report.reporting.paths import user_path
from layout_report.reporting.render.json import indented
from layout_report.reporting.views.labels import audit as views

if TYPE_CHECKING:
    import pandas as pd


class Audit:
    """What `audit` returns."""

    def __init__(self, labels: LabelAudit, given: tuple[Any, ...], options: InputOptions, thresholds: Any) -> None:
        self.labels, self._options = labels, options
        self._given = tuple(next(iter(paths_among(each)), each) for each in given)
        self._input_files = paths_among(*given, options.classes, options.class_map, thresholds)

    @property
    def headline(self) -> str:
        return views.headline(self.labels)

    @property
    def cautions(self) -> list[str]:
        return self.labels.cautions

    @cached_property
    def suspects(self) -> "pd.DataFrame":
        """A row per likely error, the likeliest first."""
        import pandas as pd

        return pd.DataFrame(self.labels.table)

    @cached_property
    def pages(self) -> "pd.DataFrame":
        """The pages that have a suspect, in the order in which to relabel them."""
        import pandas as pd

        return pd.DataFrame(self.labels.pages)

    def write(
        self, folder: PathLike = "audit", *, top: int = AUDIT_TOP, max_html_mb: float = AUDIT_HTML_MB
    ) -> list[Path]:
        """Write audit.html, with the `top` suspects to review, and audit.xlsx and .json with all."""
        from layout_report.reporting.render.html.document import html_within
        from layout_report.reporting.render.xlsx.workbook import write_workbook

        if not isinstance(top, numbers.Integral) or top < 1:
            raise InputError(f"--top takes a number of suspects, from 1, not {top!r}.")
        labels, home, max_html_mb = self.labels, user_path(folder), checked_size(max_html_mb)
        images = PageImages(labels.models[0].images, labels.dataset)
        with replacing(home, "audit", self._input_files) as staging, images.kept_open():
            (staging / "audit.html").write_bytes(html_within(views.html_versions(labels, top, images), max_html_mb))
            write_workbook(views.workbook(labels), staging / "audit.xlsx")
            (staging / "audit.json").write_bytes(indented(views.audit_json(labels)))
        return [home / f"audit.{suffix}" for suffix in ("html", "xlsx", "json")]

    def apply(self, decisions: PathLike | dict[str, Any], write_truth: PathLike) -> Mending:
        """Write the whole truth as COCO, with the accepted changes. Decisions on another truth raise `InputError`."""
        file, options, (truth, *predictions) = user_path(write_truth), self._options, self._given
        check_fixed_file(file, (*self._input_files, *paths_among(decisions)), "--write-truth")
        if _fingerprint(truth, options) != self.labels.fingerprint:
            raise InputError(f"{self.labels.truth['name']} has changed since it was read. Audit it again.")
        made, whole = read_decisions(decisions, self.labels.truth), self.labels.models[0]
        if options.only is not None or options.class_map is not None:
            whole = load_inputs(truth, next(iter(predictions), []), replace(options, only=None, class_map=None))
        content, mending = mend(self.labels, made, CocoTruth.of(truth, whole))
        write_file(file, content)
        return mending

    def __repr__(self) -> str:
        return f"<Audit: {self.headline}>"

    def _repr_html_(self) -> str:
        from layout_report.reporting.render.html.markup import notebook_html

        return notebook_html(views.brief(self.labels))


def audit(
    truth: Any,
    *predictions: Any,
    min_score: MinScore = 0.25,
    iou: float = 0.5,
    date: datetime.date | str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> Audit:
    """Rank the likely errors in `truth`, on its own evidence and that of any number of models.

    The inputs are as for `evaluate`, as are the keywords that say how to read them, such as `images`, `only` and
    `class_map`. Raises `InputError` for anything that cannot be used as it is.
    """
    options, settings, day = InputOptions.of(reading), checked_settings(min_score, iou), checked_date(date)
    models = load_many(truth, predictions or [[]], options)
    settings = replace(with_known_classes(settings, models), protocol=models[0].protocol)
    labels = LabelAudit(models, bool(predictions), settings, day, _fingerprint(truth, options))
    return Audit(labels, (truth, *predictions), options, file_named_by(min_score))


def _fingerprint(truth: Any, options: InputOptions) -> str:
    return fingerprint(read_side(truth, replace(options, shapes="box"), is_truth=True))
