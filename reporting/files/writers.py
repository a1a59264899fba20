"""Writes some files on other cores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

from layout_report.metrics.batches import on_one_thread
from layout_report.reporting.forks import Job, cores, forked

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Item = TypeVar("Item")


class Writers:
    """Jobs that only write files. Each runs in a fork where that is allowed, and else at once.

    By the end of the `with`, all are done, or after an error stopped. One that failed in a fork, for whatever reason,
    has then been run again here, so that its error is raised like any other.
    """

    def __init__(self) -> None:
        self._forks: list[tuple[BaseProcess, Job]] = []

    def start(self, job: Job) -> None:
        if fork := forked(job):
            self._forks.append((fork, job))
        else:
            job()

    def share(self, write: Callable[[Sequence[Item]], object], items: Sequence[Item]) -> None:
        """A job for each core. A single item is not worth a fork."""
        if (jobs := min(cores(), len(items))) < 2:
            write(items)
            return
        for first in range(jobs):
            self.start(partial(on_one_thread()(write), items[first::jobs]))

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
