"""The entry point, where whatever goes wrong becomes one message and an exit status. Only a regression exits 1."""

import contextlib
import gc
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import TextIO, cast

from layout_report.reporting.cli.exit_status import BAD_INPUT, CRASHED, INTERRUPTED
from layout_report.reporting.cli.native_exit import native_exit_as_crash
from layout_report.reporting.cli.streams import ForgivingStream
from layout_report.reporting.errors import LayoutReportError
from layout_report.reporting.forks import forks_allowed
from layout_report.reporting.garbage import gc_paused
from layout_report.reporting.wording import printable


def main(arguments: list[str] | None = None) -> None:
    # A polite kill unwinds like Ctrl-C, so that unfinished files are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # OpenBLAS's threads spin while they wait, on cores that the forks need, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    stdout, stderr = ForgivingStream(sys.stdout), ForgivingStream(sys.stderr)
    with contextlib.redirect_stdout(cast(TextIO, stdout)), contextlib.redirect_stderr(cast(TextIO, stderr)):
        status, message = _outcome(arguments)
    stdout.flush()
    if stdout.failure and not message:
        reason = (stdout.failure.strerror or str(stdout.failure)).lower()
        status, message = status or BAD_INPUT, f"Cannot print to standard output: {reason}."
    if message:
        stderr.write("Error: " + "\n".join(map(printable, message.split("\n"))) + "\n")
    stderr.flush()
    gc.freeze()  # or Python would search all that it holds for garbage, only to exit
    sys.exit(status)


def _outcome(arguments: list[str] | None) -> tuple[int, str]:
    """The exit status, and the message if one is still to be printed."""
    try:
        with native_exit_as_crash(), forks_allowed():
            # Imported here, since memory can run out while the libraries load.
            with gc_paused():
                from layout_report.reporting.cli.commands import app

            gc.freeze()  # the modules are never garbage
            app(arguments, prog_name="layout-report")
    except SystemExit as finished:
        return (finished.code, "") if isinstance(finished.code, int) else (CRASHED, _about_crash(finished))
    except KeyboardInterrupt:
        return INTERRUPTED, ""
    except LayoutReportError as error:
        return BAD_INPUT, str(error)
    except MemoryError:
        return CRASHED, "Ran out of memory. Give the job more, or score a part of the pages with --only."
    except BaseException as error:
        return CRASHED, _about_crash(error)
    return 0, ""


def _about_crash(error: BaseException) -> str:
    """One line, with enough for a bug report."""
    while error.__cause__ is not None:
        error = error.__cause__
    what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")
    frames = traceback.extract_tb(error.__traceback__)
    where = f", at {Path(frames[-1].filename).name} line {frames[-1].lineno}" if frames else ""
    return f"layout-report crashed ({what}{where}). This says nothing about the model."
