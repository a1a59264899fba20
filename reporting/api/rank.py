"""`rank`: which of several engines is best on the same pages, and why."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from layout_report.metrics.ranking.entrant import FIGURES
from layout_report.metrics.settings import Figure, IouType, Settings
from layout_report.reporting.api.evaluate import checked_date, checked_settings, paths_among
from layout_report.reporting.api.min_scores import MinScore, file_named_by, parse_min_score, with_known_classes
from layout_report.reporting.api.outputs import checked_size
from layout_report.reporting.errors import InputError
from layout_report.reporting.files.folder import replacing
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.stated import check_options
from layout_report.reporting.options import InputOptions, PathLike, ReadingKeywords
from layout_report.reporting.paths import user_path
from layout_report.reporting.progress import Progress, silent
from layout_report.reporting.ranking import sentences
from layout_report.reporting.ranking.contest import Contest, hold_contest, load_engines
from layout_report.reporting.ranking.engines import Engine, engines_among
from layout_report.reporting.render.json import indented
from layout_report.reporting.render.markdown import markdown
from layout_report.reporting.views.ranking import documents
from layout_report.reporting.views.ranking.data import ranking_json, ranking_rows


class Ranking:
    """What `rank` returns. An undefined figure is NaN."""

    def __init__(self, contest: Contest, input_files: tuple[Path, ...]) -> None:
        self.contest, self._input_files = contest, input_files

    @property
    def winner(self) -> str | None:
        """The engine that beats every other beyond chance, if one does."""
        return self.contest.winner

    @property
    def headline(self) -> str:
        return sentences.headline(self.contest)

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """The rows of the JSON file's `ranking`, best first."""
        return ranking_rows(self.contest)

    @property
    def cautions(self) -> list[str]:
        return [*sentences.alerts(self.contest), *sentences.cautions(self.contest)]

    def write(self, folder: PathLike = "ranking", *, max_html_mb: float = 10) -> list[Path]:
        """Write ranking.html, .xlsx, .md and .json, and return their paths."""
        from layout_report.reporting.render.html.document import html_within
        from layout_report.reporting.render.xlsx.workbook import write_workbook

        contest, home, max_html_mb = self.contest, user_path(folder), checked_size(max_html_mb)
        with replacing(home, "ranking", self._input_files) as staging:
            (staging / "ranking.html").write_bytes(html_within(documents.html_versions(contest), max_html_mb))
            write_workbook(documents.workbook(contest), staging / "ranking.xlsx")
            (staging / "ranking.md").write_bytes(markdown(documents.brief(contest)).encode(errors="replace"))
            (staging / "ranking.json").write_bytes(indented(ranking_json(contest)))
        return [home / f"ranking.{suffix}" for suffix in ("html", "xlsx", "md", "json")]

    def __repr__(self) -> str:
        return f"<Ranking: {self.headline}>"

    def _repr_html_(self) -> str:
        from layout_report.reporting.render.html.markup import notebook_html

        return notebook_html(documents.brief(self.contest))


def rank(
    truth: Any,
    *engines: Any,
    by: Figure = "intact",
    min_score: MinScore | None = None,
    iou: float = 0.5,
    iou_type: IouType = "bbox",
    date: datetime.date | str | None = None,
    progress: Progress = silent,
    **reading: Unpack[ReadingKeywords],
) -> Ranking:
    """Put two or more engines in order of `by`, each at its own best threshold unless `min_score` is given.

    An engine is what `evaluate` takes as predictions, the path of a TOML file of its options, or a dict of those
    options with its output under "predictions". The keywords are the command's options, and hold for every engine that
    has none of its own. Raises `InputError` for anything that cannot be used as it is.
    """
    shared = replace(InputOptions.of(reading), iou_type=iou_type)
    check_options(shared)
    if by not in FIGURES:
        raise InputError(f"--by cannot be {by!r}. Choose from {', '.join(FIGURES)}.")
    settings = checked_settings(Settings.min_score, iou)
    for_all = None if min_score is None else parse_min_score(min_score)
    found, notes = engines_among(engines, shared)
    if len(found) < 2:
        raise InputError(" ".join(["rank needs two or more engines. To score one, use evaluate.", *notes]))
    day = checked_date(date)
    progress("Reading")
    loaded = load_engines(truth, found)
    for_all = for_all and with_known_classes(for_all, loaded)
    entries = [
        (each, inputs, _own_thresholds(each, inputs) or for_all) for each, inputs in zip(found, loaded, strict=True)
    ]
    contest = hold_contest(truth, entries, settings, by, day, notes, progress)
    recipes = [file_named_by(given) for given in (min_score, *(each.min_score for each in found)) if given is not None]
    files = [(each.predictions, each.file, each.options.classes, each.options.class_map) for each in found]
    return Ranking(contest, paths_among(truth, *recipes, *(path for own in files for path in own)))


def _own_thresholds(engine: Engine, inputs: Inputs) -> Settings | None:
    if engine.min_score is None:
        return None
    try:
        return with_known_classes(parse_min_score(engine.min_score), [inputs])
    except InputError as error:
        raise InputError(f"{engine.where}: {str(error).replace('--min-score', 'min_score')}") from None
