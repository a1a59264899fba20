"""Writes some files on other cores. Threads would not do: writing is mostly Python, which runs one thread at a time."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, NoReturn, Self, TypeVar

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Item = TypeVar("Item")
Job = Callable[[], object]

_MOST_CORES = 4
_CORES = ContextVar("cores", default=1)


@contextlib.contextmanager
def forks_allowed() -> Iterator[None]:
    """For the command alone, and on Linux. A fork is not safe on macOS, or within someone else's program."""
    token = _CORES.set(min(len(os.sched_getaffinity(0)), _MOST_CORES) if sys.platform == "linux" else 1)
    try:
        yield
    finally:
        _CORES.reset(token)


class Writers:
    """Jobs that only write files. Each runs in a fork where that is allowed, and else at once.

    By the end of the `with`, all are done, or after an error stopped. One that failed in a fork, for whatever reason,
    has then been run again here, so that its error is raised like any other.
    """

    def __init__(self) -> None:
        self._forks: list[tuple[BaseProcess, Job]] = []

    def start(self, job: Job) -> None:
        if _CORES.get() > 1:
            import multiprocessing

            fork = multiprocessing.get_context("fork").Process(target=_quietly, args=[job], daemon=True)
            with contextlib.suppress(OSError):  # the system has no room for another process
                fork.start()
                self._forks.append((fork, job))
                return
        job()

    def share(self, write: Callable[[Sequence[Item]], object], items: Sequence[Item]) -> None:
        """A job for each core. A single item is not worth a fork."""
        if (jobs := min(_CORES.get(), len(items))) < 2:
            write(items)
            return
        for first in range(jobs):
            self.start(partial(write, items[first::jobs]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            for fork, job in () if error else self._forks:
                fork.join()
                if fork.exitcode != 0:
                    job()
        finally:
            for fork, _job in self._forks:
                fork.kill()
                fork.join()


def _quietly(job: Job) -> NoReturn:
    """A fork prints nothing and tidies nothing: the streams, and their locks, are its parent's."""
    status = 1
    try:
        with contextlib.redirect_stderr(None):  # a warning would wait for ever if the spinner held the lock
            job()
        status = 0
    finally:
        os._exit(status)
