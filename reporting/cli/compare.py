"""The `compare` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument

from layout_report.metrics.comparison.thresholds import MAX_DROP, MIN_CHANGE
from layout_report.reporting.cli import options as opt
from layout_report.reporting.cli.exit_status import REGRESSION
from layout_report.reporting.cli.terminal import Terminal
from layout_report.reporting.options import InputOptions


@opt.with_reading_options
def compare(
    truth: opt.Truth,
    baseline: Annotated[Path, Argument(metavar="BASELINE", help="The predictions to compare against.")],
    candidates: Annotated[list[Path], Argument(metavar="CANDIDATE...", help="One or more other models' predictions.")],
    output: opt.Output = Path("comparison"),
    fail_on_regression: opt.FailOnRegression = False,
    min_change: opt.MinChange = MIN_CHANGE,
    max_drop: opt.MaxDrop = MAX_DROP,
    min_score: opt.MinScore = "0.25",
    protocol: opt.ProtocolChoice = None,
    iou: opt.Iou = 0.5,
    iou_type: opt.IouTypeChoice = "bbox",
    max_html_mb: opt.MaxHtmlMb = 10,
    date: opt.Date = None,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
    **reading: Any,
) -> None:
    """Say whether candidates are worse than a baseline, where, and why."""
    from layout_report.reporting.api.compare import compare_files
    from layout_report.reporting.api.evaluate import checked_date, checked_settings
    from layout_report.reporting.api.outputs import checked_size
    from layout_report.reporting.comparison.review import checked_thresholds
    from layout_report.reporting.views.review.documents import ReviewDocuments

    options = InputOptions(protocol=protocol, iou_type=iou_type, **reading)
    settings, terminal = checked_settings(min_score, iou), Terminal(quiet)
    thresholds, max_html_mb = checked_thresholds(min_change, max_drop), checked_size(max_html_mb)
    with terminal.working() as progress:
        progress("Comparing")
        comparison = compare_files(truth, baseline, candidates, options, settings, checked_date(date), thresholds)
        progress("Writing the comparison")
        written = comparison.write(output, max_html_mb=max_html_mb)
    terminal.show(ReviewDocuments(comparison.review).in_terminal())
    terminal.show_written(written, open_)
    raise typer.Exit(REGRESSION if fail_on_regression and comparison.regressed else 0)
