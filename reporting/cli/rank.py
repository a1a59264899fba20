"""The `rank` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from layout_report.metrics.settings import Figure
from layout_report.reporting.cli import options as opt
from layout_report.reporting.cli.terminal import Terminal


@opt.with_reading_options
def rank(
    truth: opt.Truth,
    engines: Annotated[
        list[Path], Argument(metavar="ENGINE...", help="Each engine's output, or a TOML file of its own options.")
    ],
    output: opt.Output = Path("ranking"),
    by: Annotated[Figure, Option(case_sensitive=False, help="The figure to rank by.")] = "intact",
    min_score: Annotated[
        str | None,
        Option(metavar="X", help="The score threshold for all, as evaluate takes it.  [default: each engine's best]"),
    ] = None,
    protocol: opt.ProtocolChoice = None,
    iou: opt.Iou = 0.5,
    iou_type: opt.IouTypeChoice = "bbox",
    max_html_mb: opt.MaxHtmlMb = 10,
    date: opt.Date = None,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
    **reading: Any,
) -> None:
    """Say which of several engines to choose, and why."""
    from layout_report.reporting.api import rank as api
    from layout_report.reporting.api.outputs import checked_size
    from layout_report.reporting.views.ranking.documents import in_terminal

    terminal, max_html_mb = Terminal(quiet), checked_size(max_html_mb)
    with terminal.working() as progress:
        ranking = api.rank(
            truth,
            *engines,
            by=by,
            min_score=min_score,
            protocol=protocol,
            iou=iou,
            iou_type=iou_type,
            date=date,
            progress=progress,
            **reading,
        )
        progress("Writing the ranking")
        written = ranking.write(output, max_html_mb=max_html_mb)
    terminal.show(in_terminal(ranking.contest))
    terminal.show_written(written, open_)
