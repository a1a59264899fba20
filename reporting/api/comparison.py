"""What `compare` returns."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from layout_report.reporting.api.outputs import checked_size
from layout_report.reporting.comparison.change_table import CHANGE_KEYS
from layout_report.reporting.comparison.review import Review
from layout_report.reporting.files.folder import replacing
from layout_report.reporting.options import PathLike
from layout_report.reporting.paths import user_path
from layout_report.reporting.render.json import indented
from layout_report.reporting.render.markdown import markdown
from layout_report.reporting.views.review.data import change_finding_rows, review_json
from layout_report.reporting.views.review.documents import ReviewDocuments

if TYPE_CHECKING:
    import pandas as pd


class Comparison:
    """The renderers are imported when they are needed: a gate alone does not need their libraries."""

    def __init__(self, review: Review) -> None:
        self.review = review

    @property
    def verdict(self) -> str:
        """The worst of the models' verdicts."""
        return self.review.verdict

    @property
    def regressed(self) -> bool:
        """Does any regression count? Improvements elsewhere do not make up for it."""
        return self.review.regressed

    @property
    def headline(self) -> str:
        """The verdict as a sentence."""
        return self.review.headline

    @property
    def cautions(self) -> list[str]:
        return self.review.cautions

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The rows of the JSON file's `findings`: regressions first, the most harmful on top."""
        return change_finding_rows(self.review)

    @cached_property
    def changes(self) -> "pd.DataFrame":
        """A row per figure of the benchmark, each class and each slice, for each pair of models or runs."""
        import pandas as pd

        return pd.DataFrame(self.review.change_rows, columns=list(CHANGE_KEYS))

    def write(
        self, folder: PathLike | None = None, *, images: PathLike | None = None, max_html_mb: float = 10
    ) -> list[Path]:
        """Write every output, by default to ./comparison or ./weekly, and return the paths."""
        from layout_report.reporting.render.html.document import html_within
        from layout_report.reporting.render.xlsx.workbook import write_workbook

        review, home = self.review, user_path(folder or self.review.kind)
        image_folder = None if images is None else user_path(images)
        if image_folder and review.pairs:
            late = review.pairs[0].candidate.with_images(image_folder).images.cautions
            review = replace(review, cautions=list(dict.fromkeys([*review.cautions, *late])))
        documents, max_html_mb = self.documents_of(review), checked_size(max_html_mb)
        with replacing(home, review.kind, review.input_files) as staging:
            write_workbook(documents.workbook(), staging / f"{review.kind}.xlsx")
            html = html_within(documents.html_versions(image_folder), max_html_mb)
            others = {"md": markdown(documents.brief()).encode(), **self._more_files(review, html)}
            for suffix, content in {"html": html, **others}.items():
                (staging / f"{review.kind}.{suffix}").write_bytes(content)
        return [home / f"{review.kind}.{suffix}" for suffix in ("html", "xlsx", *others)]

    def documents_of(self, review: Any) -> ReviewDocuments:
        return ReviewDocuments(review)

    def _more_files(self, review: Any, html: bytes) -> dict[str, bytes]:
        return {"json": indented(review_json(review))}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def _repr_html_(self) -> str:
        from layout_report.reporting.render.html.markup import notebook_html

        return notebook_html(self.documents_of(self.review).brief())
