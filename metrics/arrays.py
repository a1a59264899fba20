"""Array types, and the few grouping idioms that every metric uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from layout_report.metrics.spill import page_out

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


_numbered: WeakValueDictionary[str, Ints] = WeakValueDictionary()


def row_numbers(count: int) -> Ints:
    """0, 1, 2… for keeping. Many columns are just that, so all that are alive share their memory."""
    numbers = _numbered.get("longest")
    if numbers is None or len(numbers) < count:
        numbers = _numbered["longest"] = np.arange(count)
        numbers.flags.writeable = False
    return numbers[:count]


def narrowed(values: Ints, dtype: DTypeLike = np.int32) -> Ints:
    """For keeping: 32 bits hold any row's number. Arithmetic on the result can overflow, so widen it for a key."""
    narrow: Ints = values.astype(dtype, copy=False)
    return narrow


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving NaN where the denominator is 0: the one policy for undefined figures."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    quotient: Floats = np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom != 0)
    return quotient


@dataclass(frozen=True)
class PageRatio:
    """A figure that is, for any pages, the sum of their numerators over the sum of their denominators."""

    numerator: Floats  # per page, or per group of pages
    denominator: Floats

    @classmethod
    def mean_of(cls, per_page: Floats) -> Self:
        """The mean over the pages where a figure is defined."""
        return cls(np.nan_to_num(per_page), 1.0 - np.isnan(per_page))

    @classmethod
    def concat(cls, parts: Sequence["PageRatio"]) -> Self:
        return cls(*concat_columns([(part.numerator, part.denominator) for part in parts]))

    @property
    def value(self) -> Floats:
        return ratio(self.numerator, self.denominator)

    def over(self, total: Callable[[Floats], Floats]) -> Floats:
        """The figure for each set of pages that `total` adds up: groups, or resamples."""
        return ratio(total(self.numerator), total(self.denominator))


def mean_of_defined(values: Floats, axis: int | tuple[int, ...] | None = None) -> Floats:
    """The mean of what is not NaN, and NaN if nothing is."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def sum_by(group: Ints, values: NDArray[Any], groups: int) -> Floats:
    """The sum of `values` for each of `groups` groups."""
    page_out(len(group))
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def sum_in_groups(group: Ints, values: NDArray[Any], groups: int) -> Floats:
    """`sum_by`, without the rows of group -1."""
    return sum_by(group + 1, values, groups + 1)[1:]


def count_by(group: Ints, groups: int) -> Floats:
    """The number of rows in each of `groups` groups."""
    return np.bincount(group, minlength=groups).astype(np.float64)


def take_or(values: Ints, rows: Ints, missing: int = -1) -> Ints:
    """`values[rows]`, with `missing` for a row of -1. The result is wide even if `values` are `narrowed`."""
    page_out(len(values))
    return np.append(values, [missing])[rows]


def concat_columns(parts: Sequence[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """One table from one or more tables with the same columns."""
    return [np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)]


def first_rows(sizes: Sequence[int] | Ints) -> Ints:
    """Where each of some consecutive groups starts."""
    first: Ints = np.cumsum(sizes) - sizes
    return first


def expand_ranges(start: Ints, length: Ints) -> tuple[Ints, Ints]:
    """List the members of many ranges, as (which range, member)."""
    which = np.repeat(np.arange(len(start)), length)
    shift = start - first_rows(length)
    return which, np.arange(len(which)) + shift[which]


def rows_with(sorted_key: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """List the rows that have each of `keys`, as (which key, row)."""
    first, end = np.searchsorted(sorted_key, np.array([keys, keys + 1], sorted_key.dtype))
    return expand_ranges(first, end - first)


def members_of(size: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """The same for rows that lie group after group, given every group's size."""
    return expand_ranges(first_rows(size)[groups], size[groups])


def is_run_start(*keys: NDArray[Any]) -> Bools:
    """True for the first row, and wherever a key differs from the row before."""
    starts = np.ones(len(keys[0]), bool)
    starts[1:] = keys[0][1:] != keys[0][:-1]
    for key in keys[1:]:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def place_in_run(sorted_key: NDArray[Any]) -> Ints:
    """0, 1, 2… along each run of equal keys."""
    row = np.arange(len(sorted_key))
    start = row * is_run_start(sorted_key)
    row -= np.maximum.accumulate(start, out=start)
    return row


def stable_order(key: Ints) -> Ints:
    """A stable argsort of non-negative integers.

    Sorting values with the row number in their low bits is several times faster than NumPy's stable argsort.
    """
    page_out(len(key))
    row_bits = len(key).bit_length()
    bits = int(key.max(initial=0)).bit_length() + row_bits
    if bits > 63:
        return np.argsort(key, kind="stable")
    packed: NDArray[Any] = key.astype(np.int32 if bits < 32 else np.int64)
    packed <<= row_bits
    return _sorted_rows(packed, row_bits)


def rising_order(values: Floats) -> tuple[Ints, Floats]:
    """The same for floats, with the sorted values. The rows take their last bits, so a few may need putting right."""
    page_out(len(values))
    row_bits = len(values).bit_length()
    packed = (values + 0.0).view(np.int64)  # a copy, without minus zero
    if (is_negative := packed < 0).any():
        packed ^= is_negative * np.iinfo(np.int64).max
    packed &= -1 << row_bits
    order = _sorted_rows(packed, row_bits)
    rising = values[order]
    if (rising[1:] >= rising[:-1]).all():
        return order, rising
    again = np.argsort(rising, kind="stable")
    return order[again], rising[again]


def _sorted_rows(packed: NDArray[Any], row_bits: int) -> Ints:
    """Overwrites `packed`, whose low bits must be free."""
    packed |= np.arange(len(packed), dtype=packed.dtype)
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed.astype(np.int64, copy=False)


def number_distinct(key: Ints) -> tuple[Ints, Ints]:
    """Number the distinct non-negative keys in rising order: (each row's number, each number's first row)."""
    order = stable_order(key)
    starts = is_run_start(key[order])
    number = np.empty(len(key), np.int64)
    number[order] = np.cumsum(starts) - 1
    return number, order[starts]


def number_by_value(values: Ints) -> tuple[Ints, Ints]:
    """(each row's number, the distinct values in rising order). Small integers, as most ids are, need no sorting."""
    if not len(values) or values.min() < 0 or values.max() > 4 * len(values):
        distinct, number = np.unique(values, return_inverse=True)
        return number, distinct
    is_used = np.bincount(values) > 0
    return (np.cumsum(is_used, dtype=np.int64) - 1)[values], np.flatnonzero(is_used)


def unpack_bits(masks: NDArray[Any], bits: int) -> Bools:
    """(masks, bits): is each bit set, from the lowest?"""
    is_set: Bools = (masks[:, None] & (1 << np.arange(bits))) != 0
    return is_set


def best_in_group(group: Ints, value: Floats) -> Ints:
    """The row with the highest value in each group that has rows; a tie goes to the earliest row."""
    highest = np.full(group.max(initial=-1) + 1, -np.inf)
    np.maximum.at(highest, group, value)
    rows = np.flatnonzero(value == highest[group])
    return rows[number_distinct(group[rows])[1]]
