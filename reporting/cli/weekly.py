"""The `weekly` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from layout_report.metrics.comparison.thresholds import MAX_DROP, MIN_CHANGE
from layout_report.reporting.blocks.text import Text
from layout_report.reporting.cli import options as opt
from layout_report.reporting.cli.exit_status import REGRESSION
from layout_report.reporting.cli.terminal import Terminal
from layout_report.reporting.errors import InputError


def weekly(
    history: Annotated[Path, Argument(metavar="HISTORY", help="The folder that evaluate --history fills.")],
    output: opt.Output = Path("weekly"),
    fail_on_regression: opt.FailOnRegression = False,
    accept: Annotated[
        list[str] | None, Option(metavar="NAME", help="Accept this model's open regressions. Adds a file to HISTORY.")
    ] = None,
    min_change: opt.MinChange = MIN_CHANGE,
    max_drop: opt.MaxDrop = MAX_DROP,
    images: Annotated[Path | None, Option(metavar="PATH", help="Folder of page images or PDFs.")] = None,
    max_html_mb: opt.MaxHtmlMb = 10,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
) -> None:
    """Say what each model's latest stored run changed, and which regressions are still open."""
    from layout_report.reporting.api import weekly as summaries
    from layout_report.reporting.views.review.documents import WeeklyDocuments

    terminal = Terminal(quiet)
    with terminal.working() as progress:
        progress("Comparing the stored runs")
        summary = summaries.weekly(
            history, images=images, min_change=min_change, max_drop=max_drop, accept=accept or ()
        )
        progress("Writing the summary")
        written = summary.write(output, max_html_mb=max_html_mb)
    terminal.show(WeeklyDocuments(summary.review).in_terminal())
    if any(line["status"] == "open" for line in summary.ledger):
        terminal.show([Text("Each stays open until it is mended, or accepted with --accept and the model's name.")])
    terminal.show_written(written, open_)
    if fail_on_regression and summary.unchecked:
        raise InputError("\n".join(summary.unchecked))
    raise typer.Exit(REGRESSION if fail_on_regression and summary.regressed else 0)
