"""The `audit` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from layout_report.reporting.cli import options as opt
from layout_report.reporting.cli.terminal import Terminal
from layout_report.reporting.errors import InputError
from layout_report.reporting.options import AUDIT_HTML_MB, AUDIT_TOP


@opt.with_reading_options
def audit(
    truth: opt.Truth,
    predictions: Annotated[
        list[Path] | None, Argument(metavar="[PREDICTIONS]...", help="The output of any number of models.")
    ] = None,
    output: opt.Output = Path("audit"),
    apply: Annotated[Path | None, Option(metavar="DECISIONS", help="The file downloaded from audit.html.")] = None,
    write_truth: Annotated[Path | None, Option(metavar="FILE", help="Where --apply writes the mended truth.")] = None,
    top: Annotated[int, Option(metavar="N", help="How many suspects audit.html shows.")] = AUDIT_TOP,
    min_score: opt.MinScore = "0.25",
    protocol: opt.ProtocolChoice = None,
    iou: opt.Iou = 0.5,
    max_html_mb: opt.MaxHtmlMb = AUDIT_HTML_MB,
    date: opt.Date = None,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
    **reading: Any,
) -> None:
    """Find likely errors in the labels, review them, and write the mended truth."""
    from layout_report.reporting.api import audit as api
    from layout_report.reporting.views.labels.audit import brief
    from layout_report.reporting.views.labels.mending import mending_blocks

    if (apply is None) != (write_truth is None):
        raise InputError("--apply and --write-truth go together: the decisions, and a file for the mended truth.")
    terminal = Terminal(quiet)
    with terminal.working() as progress:
        progress("Checking the labels")
        result = api.audit(
            truth, *predictions or (), min_score=min_score, iou=iou, date=date, protocol=protocol, **reading
        )
        if apply and write_truth:
            blocks, written = mending_blocks(result.apply(apply, write_truth)), [write_truth]
        else:
            written = result.write(output, top=top, max_html_mb=max_html_mb)
            blocks = brief(result.labels).blocks
    terminal.show(blocks)
    terminal.show_written(written, open_)
