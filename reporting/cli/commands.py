"""The commands. Each only passes its options on, and prints."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from layout_report.reporting.cli import options as opt
from layout_report.reporting.cli.agree import agree
from layout_report.reporting.cli.audit import audit
from layout_report.reporting.cli.compare import compare
from layout_report.reporting.cli.exit_status import BAD_INPUT
from layout_report.reporting.cli.rank import rank
from layout_report.reporting.cli.terminal import Terminal
from layout_report.reporting.cli.weekly import weekly
from layout_report.reporting.options import InputOptions
from layout_report.reporting.paths import user_path
from layout_report.reporting.version import VERSION


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Carries past Click what it would turn into exit status 1, which means a regression."""
        try:
            return super().invoke(ctx)
        except (typer.Abort, EOFError, BrokenPipeError, SystemExit) as error:
            raise RuntimeError("the command did not finish") from error


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"layout-report {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Shows why a document-layout model is wrong. Start with: layout-report demo --open"""


@app.command()
def demo(output: opt.Output = Path("demo"), open_: opt.Open = False, quiet: opt.Quiet = False) -> None:
    """Write a report, a comparison and a weekly summary of synthetic pages."""
    from layout_report.reporting.api.demo import write_demo

    terminal = Terminal(quiet)
    with terminal.working() as progress:
        result, written = write_demo(user_path(output), progress)
    terminal.show_report(result.report)
    terminal.show_written(written, open_)


@app.command()
@opt.with_reading_options
def evaluate(
    truth: opt.Truth,
    predictions: Annotated[Path, Argument(metavar="PREDICTIONS", help="The model's output, in any known format.")],
    output: opt.Output = Path("report"),
    name: Annotated[str | None, Option(metavar="TEXT", help="The model's name.  [default: its file's name]")] = None,
    min_score: opt.MinScore = "0.25",
    pages: Annotated[str, Option(metavar="all|none|N", help="Which pages get a view; N means the N worst.")] = "all",
    formats: Annotated[str, Option(metavar="LIST", help="Any of xlsx, html, json, csv and md.")] = "xlsx,html,json",
    max_html_mb: Annotated[float, Option(metavar="N", help="The size budget of report.html.")] = 10,
    protocol: opt.ProtocolChoice = None,
    iou: opt.Iou = 0.5,
    iou_type: opt.IouTypeChoice = "bbox",
    write_fixed: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the predictions after the recommended post-processing.")
    ] = None,
    train: opt.Train = None,
    agreement: Annotated[
        Path | None, Option(metavar="FILE", help="From agree: shows what people reach beside each AP.")
    ] = None,
    history: Annotated[Path | None, Option(metavar="DIR", help="Also store this run for weekly.")] = None,
    date: opt.Date = None,
    open_: opt.Open = False,
    quiet: opt.Quiet = False,
    **reading: Any,
) -> None:
    """Score one model, and write its workbook, HTML and JSON."""
    from layout_report.reporting.api import evaluate as api
    from layout_report.reporting.api.overwriting import check_apart_from_report

    terminal = Terminal(quiet)
    if write_fixed is not None:
        write_fixed = user_path(write_fixed)
        check_apart_from_report(write_fixed, user_path(output))
    with terminal.working() as progress:
        progress("Reading and scoring")
        result = api.evaluate(
            truth,
            predictions,
            min_score=min_score,
            protocol=protocol,
            iou_type=iou_type,
            iou=iou,
            name=name,
            train=train,
            agreement=agreement,
            pages=pages,
            formats=formats,
            max_html_mb=max_html_mb,
            write_fixed=write_fixed,
            date=date,
            **reading,
        )
        written = result.write(output, progress=progress)
        # Stored last, so that running again after a failure does not store the run twice.
        written += [path for path in (write_fixed, history and result.store(history)) if path]
    terminal.show_report(result.report, fixed=write_fixed)
    terminal.show_written(written, open_)


app.command()(compare)
app.command()(rank)
app.command()(weekly)
app.command()(audit)
app.command()(agree)


@app.command()
@opt.with_reading_options
def check(
    truth: opt.Truth,
    predictions: Annotated[Path | None, Argument(metavar="[PREDICTIONS]", help="The model's output.")] = None,
    train: opt.Train = None,
    **reading: Any,
) -> None:
    """Print what was read, and every problem found, without writing a report."""
    from layout_report.reporting.cli.inspection import print_inspection
    from layout_report.reporting.inputs.inspection import inspect_inputs

    inspection = inspect_inputs(truth, predictions, InputOptions(train=train, **reading))
    print_inspection(inspection)
    raise typer.Exit(BAD_INPUT if inspection.problems else 0)
