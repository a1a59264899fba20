"""The entry point, where errors become one message and an exit status."""

import io
import signal
import sys

from layout_report.cli.commands import app
from layout_report.cli.exit_status import BAD_INPUT
from layout_report.errors import LayoutReportError
from layout_report.wording import printable


def main(arguments: list[str] | None = None) -> None:
    # A polite kill unwinds like Ctrl-C, so that unfinished files are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot encode every class name
    try:
        app(arguments, prog_name="layout-report")
    except LayoutReportError as error:
        print("Error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(BAD_INPUT)
