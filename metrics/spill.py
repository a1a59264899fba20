"""Keeps the columns of a vast data set in temporary files, so that only those which a step reads take memory."""

import mmap
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from tempfile import TemporaryFile
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

Columns = TypeVar("Columns")

BOXES_IN_MEMORY = 1_000_000  # of both sides
_SMALL = 1 << 19  # bytes
_ALIGNMENT = 64

_files: WeakSet[mmap.mmap] = WeakSet()


def spilled(columns: Columns) -> Columns:
    """The same values, with their large arrays mapped from one nameless file, which goes when they do."""
    large: dict[int, NDArray[Any]] = {}
    with_arrays(columns, lambda array: large.setdefault(id(array), array) if _takes_memory(array) else array)
    try:
        mapped = dict(zip(large, _mapped(list(large.values())), strict=True)) if large else {}
    except OSError:  # a full or read-only disk must not stop a run that fits in memory
        return columns
    page_out()
    same: Columns = with_arrays(columns, lambda array: mapped.get(id(array), array))
    return same


def page_out(rows: int = BOXES_IN_MEMORY) -> None:
    """Before a step over many rows: gives back the memory of all that was read. It is read again when needed."""
    if 4 * rows >= BOXES_IN_MEMORY and hasattr(mmap, "MADV_DONTNEED"):
        for file in list(_files):
            file.madvise(mmap.MADV_DONTNEED)


def with_arrays(value: Any, change: Callable[[Any], Any]) -> Any:
    """An array, or dataclasses, dicts and tuples of them, with each array changed."""
    if isinstance(value, np.ndarray):
        return change(value)
    if isinstance(value, dict):
        return {key: with_arrays(each, change) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(with_arrays(each, change) for each in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: with_arrays(getattr(value, each.name), change) for each in fields(value)})
    return value


def _takes_memory(array: NDArray[Any]) -> bool:
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return array.nbytes > _SMALL and all(array.strides) and not (array.dtype.hasobject or isinstance(owner, mmap.mmap))


def _mapped(arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
    # The file is written, not filled through the map, where a full disk would kill the process.
    with TemporaryFile() as file:
        starts = []
        for array in arrays:
            starts.append(file.seek(-file.tell() % _ALIGNMENT, 1))
            file.write(np.ascontiguousarray(array).data)
        file.flush()
        whole = mmap.mmap(file.fileno(), 0)
    _files.add(whole)
    return [np.ndarray(each.shape, each.dtype, whole, start) for each, start in zip(arrays, starts, strict=True)]
