"""What the commands print. Users' names go through `printable`, so none can move the cursor."""

import contextlib
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from layout_report.reporting.blocks.layout import Blocks
from layout_report.reporting.cli.exit_status import INTERRUPTED
from layout_report.reporting.progress import Progress, silent
from layout_report.reporting.wording import counted, printable

if TYPE_CHECKING:
    from layout_report.reporting.report import Report


class Terminal:
    """The views are imported when they are shown, so that --help does not wait for them."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet

    @contextlib.contextmanager
    def working(self) -> Iterator[Progress]:
        try:
            if self.quiet or not sys.stderr.isatty():
                yield silent
            else:
                from rich.console import Console

                with Console(stderr=True).status("") as status:
                    yield status.update
        except KeyboardInterrupt:
            typer.echo("Stopped. Nothing was left half written.", err=True)
            raise typer.Exit(INTERRUPTED) from None

    def show(self, blocks: Blocks) -> None:
        from layout_report.reporting.render.plain_text import lines_of

        for line in () if self.quiet else lines_of(blocks):
            if line.is_heading:
                self._heading(line.text)
            else:
                self._paragraph(line.text, f"  {line.start}")

    def show_report(self, report: "Report", fixed: Path | None = None) -> None:
        from layout_report.reporting.findings.advice import promise
        from layout_report.reporting.views.model.documents import brief

        if self.quiet:
            return
        totals = report.benchmark
        self._heading(
            f"{report.name} on {counted(totals['pages'], 'page')} in {counted(totals['documents'], 'document')}"
        )
        self.show(brief(report).blocks)
        if fixed and (fixes := report.diagnosis.fixes):
            shapes = " --shapes polygon" * (len(report.dataset.predictions.outlines) > 0)
            shapes = " --iou-type segm" if report.settings.iou_type == "segm" else shapes
            self._paragraph(promise(fixes, report.diagnosis.ignores_class, shapes, fixed.name))

    def show_written(self, paths: list[Path], open_first: bool) -> None:
        if not self.quiet:
            self._heading("Written")
            for path in paths:
                typer.echo(f"  {printable(str(path))}")
        if open_first and (pages := [path for path in paths if path.suffix == ".html"]):
            import webbrowser

            webbrowser.open(pages[0].resolve().as_uri())

    def _heading(self, text: str) -> None:
        typer.secho(f"\n{printable(text)}", bold=True)

    def _paragraph(self, text: str, start: str = "  ") -> None:
        # In a log or a pipe, a sentence stays on one line for grep.
        width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
        for line in textwrap.wrap(printable(text), width, initial_indent=start, subsequent_indent=" " * len(start)):
            typer.echo(line)
