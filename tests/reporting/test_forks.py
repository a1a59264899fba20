"""What a fork works out is taken over, and whatever goes wrong there is as if it had never been started."""

import errno
import os
import signal
import subprocess
import sys
import time
from functools import cached_property

import pytest

from layout_report.reporting.forks import forks_allowed, worked_out_aside

pytestmark = pytest.mark.usefixtures("forking")


class Figures:
    def __init__(self):
        self.parent = os.getpid()

    @cached_property
    def worker(self):
        return os.getpid()

    @cached_property
    def large(self):
        return bytes(5_000_000)

    @cached_property
    def fatal_to_a_fork(self):
        if os.getpid() != self.parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    @cached_property
    def wrong(self):
        raise ZeroDivisionError

    @cached_property
    def endless(self):
        time.sleep(3600)


def aside(*names):
    figures = Figures()
    with worked_out_aside(figures, *names) as is_shared:
        pass
    return figures, is_shared


def test_only_the_command_has_figures_worked_out_in_a_fork():
    with forks_allowed():
        figures, is_shared = aside("worker", "large")
    assert is_shared and figures.worker != os.getpid() and len(vars(figures)["large"]) == 5_000_000
    figures, is_shared = aside("worker")
    assert not is_shared and figures.worker == os.getpid()


def test_without_room_for_a_process_they_are_worked_out_here(monkeypatch):
    def refuse():
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(os, "fork", refuse)
    with forks_allowed():
        figures, is_shared = aside("worker")
    assert not is_shared and figures.worker == os.getpid()


def test_so_they_are_after_a_fork_was_killed():
    with forks_allowed():
        figures, _ = aside("worker", "fatal_to_a_fork")
    assert (figures.worker, figures.fatal_to_a_fork) == (os.getpid(), "done")


def test_an_error_is_raised_where_the_figure_is_asked_for(capfd):
    with forks_allowed():
        figures, _ = aside("wrong")
    with pytest.raises(ZeroDivisionError):
        _ = figures.wrong
    assert capfd.readouterr() == ("", "")


def test_an_interruption_does_not_wait_for_the_fork():
    with pytest.raises(KeyboardInterrupt), forks_allowed(), worked_out_aside(Figures(), "endless"):
        raise KeyboardInterrupt


_STOPPED_WHILE_FORKING = """
import multiprocessing, os, signal, time
from layout_report.reporting.forks import forked, forks_allowed

os.sched_getaffinity = lambda _: {0, 1}
os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGTERM))
signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    with forks_allowed():
        forked(lambda: time.sleep(60))
except KeyboardInterrupt:
    print("stopped", multiprocessing.active_children())
"""


@pytest.mark.slow
def test_a_stop_that_comes_during_the_fork_itself_is_not_lost():
    done = subprocess.run([sys.executable, "-c", _STOPPED_WHILE_FORKING], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("stopped []\n", "")
