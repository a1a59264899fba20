"""Turns a column into bytes that deflate well, and back, bit for bit.

A column of integers is stored as its steps, a plane of bytes at a time. A column of floats is stored as a guess and the
integer distance from the guess's bits to its own. The guess is either supplied or the column rounded to a few decimals,
which is how most files wrote it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Floats, Ints

_MOST_DECIMALS = 8
_UNROUNDED = 255
_SAMPLE = 200


def pack_integers(values: NDArray[Any], *, steps: bool = True) -> bytes:
    """One byte for the number of planes, and then the planes. Signs are folded into the lowest bit."""
    signed = values.astype(np.int64)
    signed = np.diff(signed, prepend=0) if steps else signed
    folded = (signed << 1 ^ signed >> 63).astype("<u8")
    planes = (int(folded.max(initial=0)).bit_length() + 7) // 8
    return bytes([planes]) + folded.view(np.uint8).reshape(-1, 8)[:, :planes].T.tobytes()


def unpack_integers(data: bytes, count: int, *, steps: bool = True) -> Ints:
    planes = np.frombuffer(data, np.uint8, offset=1).reshape(data[0], count)
    whole = np.zeros((count, 8), np.uint8)
    for number, plane in enumerate(planes):
        whole[:, number] = plane
    folded = whole.view("<u8")[:, 0]
    signed = (folded >> 1).astype(np.int64) ^ -(folded & 1).astype(np.int64)
    return np.cumsum(signed) if steps else signed


def pack_floats(values: Floats, guess: Floats | None = None) -> bytes:
    """One byte for the decimals; the rounded values, unless there are none; the distances."""
    decimals = _UNROUNDED if guess is not None else _decimals(values)
    rounded = b""
    if decimals != _UNROUNDED:
        whole = np.rint(np.clip(np.nan_to_num(values), -1e10, 1e10) * 10.0**decimals).astype(np.int64)
        rounded, guess = pack_integers(whole, steps=False), whole / 10.0**decimals
    return bytes([decimals]) + rounded + pack_integers(_bits(values) - _bits(guess), steps=False)


def unpack_floats(data: bytes, count: int, guess: Floats | None = None) -> Floats:
    end = 1
    if data[0] != _UNROUNDED:
        end = 2 + data[1] * count
        guess = unpack_integers(data[1:end], count, steps=False) / 10.0 ** data[0]
    return (unpack_integers(data[end:], count, steps=False) + _bits(guess)).view(np.float64)


def _bits(values: Floats | None) -> Ints:
    return np.zeros(1, np.int64) if values is None else np.ascontiguousarray(values, np.float64).view(np.int64)


def _decimals(values: Floats) -> int:
    """The fewest that give nearly all of a sample, but for the last bits that adding a width leaves."""
    sample = np.nan_to_num(values[:: max(len(values) // _SAMPLE, 1)])
    for decimals in range(_MOST_DECIMALS + 1):
        if (np.abs(sample.round(decimals) - sample) <= 1e-14 * np.abs(sample)).sum() >= 0.9 * len(sample):
            return decimals
    return _UNROUNDED
