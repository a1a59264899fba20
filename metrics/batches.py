"""Cuts work into batches that fit the CPU's cache, and runs them on several cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import TypeVar

import numpy as np

from layout_report.metrics.arrays import Ints, first_rows, is_run_start

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# NumPy releases the GIL inside its loops only, so more threads than this just queue for it.
_MOST_THREADS = ContextVar("most_threads", default=4)


def cut_by_work(work: Ints, budget: int, together: Ints | None = None) -> list[slice]:
    """Cut rows into consecutive batches of about `budget` work, never within a run of equal `together`."""
    if not len(work):
        return []
    starts = np.arange(len(work)) if together is None else np.flatnonzero(is_run_start(together))
    work_before = first_rows(work)[starts]
    cuts = starts[is_run_start(work_before // budget)]
    return [slice(first, end) for first, end in pairwise([*cuts.tolist(), len(work)])]


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For work beside which the other cores are busy, or that threads would slow."""
    token = _MOST_THREADS.set(1)
    try:
        yield
    finally:
        _MOST_THREADS.reset(token)


def in_parallel(function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`map` on threads, which unlike processes are safe in a notebook and on every platform."""
    threads = min(len(items), os.cpu_count() or 1, _MOST_THREADS.get())
    if threads < 2:
        return [function(item) for item in items]
    # This thread works too, from the far end: its memory is in use already, where a new thread's must be fetched.
    pool, own = ThreadPoolExecutor(threads - 1), list[Outcome]()
    try:
        waiting = [pool.submit(function, item) for item in items]
        while waiting and waiting[-1].cancel():
            waiting.pop()
            try:
                own.append(function(items[len(waiting)]))
            except Exception:
                for future in waiting:
                    future.result()  # the first item's error comes first, however the work was shared
                raise
        return [future.result() for future in waiting] + own[::-1]
    finally:
        pool.shutdown(cancel_futures=True)
