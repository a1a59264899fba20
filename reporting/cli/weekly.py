"""The `weekly` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from layout_report.cli import options as opt
from layout_report.cli.exit_status import REGRESSION
from layout_report.cli.terminal import Terminal
from layout_report.history import weekly as summaries
from layout_report.metrics.comparison.thresholds import MAX_DROP, MIN_CHANGE


def weekly(
    history: Annotated[Path, Argument(metavar="HISTORY", help="The folder that evaluate --history fills.")],
    output: opt.Output = Path("weekly"),
    fail_on_regression: opt.FailOnRegression = False,
    min_change: opt.MinChange = MIN_CHANGE,
    max_drop: opt.MaxDrop = MAX_DROP,
    images: Annotated[Path | None, Option(metavar="PATH", help="Folder of page images or PDFs.")] = None,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
) -> None:
    """Summarise each model's latest stored run against the one before, and against its best."""
    terminal = Terminal(quiet)
    with terminal.working() as progress:
        progress("Comparing the stored runs")
        summary = summaries.weekly(history, images=images, min_change=min_change, max_drop=max_drop)
        progress("Writing the summary")
        written = summary.write(output)
    terminal.show_verdict(summary)
    terminal.show_written(written, open_)
    raise typer.Exit(REGRESSION if fail_on_regression and summary.regressed else 0)
