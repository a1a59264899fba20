"""Lets the command use other cores. Threads would not do: much of its work is Python, which runs one at a time."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Job = Callable[[], object]

_MOST_CORES = 4
_STOPS = (signal.SIGINT, signal.SIGTERM)
_CORES = ContextVar("cores", default=1)


@contextlib.contextmanager
def forks_allowed() -> Iterator[None]:
    """For the command alone, and on Linux. A fork is not safe on macOS, or within someone else's program."""
    token = _CORES.set(min(len(os.sched_getaffinity(0)), _MOST_CORES) if sys.platform == "linux" else 1)
    try:
        yield
    finally:
        _CORES.reset(token)


def cores() -> int:
    return _CORES.get()


def forked(job: Job) -> "BaseProcess | None":
    """None, with the job not begun, where forks are not allowed or the system has no room for another process."""
    if cores() < 2:
        return None
    import multiprocessing

    fork = multiprocessing.get_context("fork").Process(target=_quietly, args=[job], daemon=True)
    try:
        with _stops_held():
            fork.start()
    except OSError:
        return None
    except KeyboardInterrupt:
        if fork.pid:
            fork.kill()
            fork.join()
        raise
    return fork


@contextlib.contextmanager
def _stops_held() -> Iterator[None]:
    """Python ignores an exception in the hooks that it runs around a fork, so a Ctrl-C there would be lost."""
    held: list[int] = []
    usual = {stop: signal.signal(stop, lambda number, _: held.append(number)) for stop in _STOPS}
    try:
        yield
    finally:
        for stop, handler in usual.items():
            signal.signal(stop, handler)
        for number in held:
            signal.raise_signal(number)


@contextlib.contextmanager
def worked_out_aside(owner: object, *names: str) -> Iterator[bool]:
    """Has a fork work out some of `owner`'s cached properties during the `with`, and yields whether one does.

    Without one, or if it fails, they are worked out here when first asked for, so an error is raised like any other.
    """
    if cores() < 2 or not names:
        yield False
        return
    from multiprocessing import Pipe

    here, there = Pipe(duplex=False)

    def send() -> None:
        here.close()  # or, were its parent killed, it would wait for ever for a reader
        there.send({name: getattr(owner, name) for name in names})

    with there:
        fork = forked(send)
    try:
        yield fork is not None
        with contextlib.suppress(EOFError, OSError):
            vars(owner).update(here.recv())
    finally:
        here.close()
        if fork:
            fork.kill()
            fork.join()


def _quietly(job: Job) -> NoReturn:
    """A fork prints nothing and tidies nothing: the streams, and their locks, are its parent's."""
    status = 1
    try:
        for stop in _STOPS:
            signal.signal(stop, signal.SIG_DFL)
        with contextlib.redirect_stderr(None):  # a warning would wait for ever if the spinner held the lock
            job()
        status = 0
    finally:
        os._exit(status)
