"""JSON from plain values and arrays. msgspec writes NaN as null."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(type(value))


ENCODER = msgspec.json.Encoder(enc_hook=_plain)


def write_lines(rows: Iterable[Any], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(ENCODER.encode(row) + b"\n" for row in rows)


def indented(content: Any) -> bytes:
    """JSON with a list of numbers, such as a matrix's row, on one line."""
    return _laid_out(content, b"\n") + b"\n"


def _laid_out(value: Any, new_line: bytes) -> bytes:
    inner = new_line + b"  "
    if isinstance(value, dict) and value:
        members = (ENCODER.encode(str(key)) + b": " + _laid_out(member, inner) for key, member in value.items())
        return b"{" + inner + (b"," + inner).join(members) + new_line + b"}"
    if isinstance(value, list | tuple | np.ndarray) and len(value) and isinstance(value[0], dict | list | np.ndarray):
        return b"[" + inner + (b"," + inner).join(_laid_out(member, inner) for member in value) + new_line + b"]"
    return ENCODER.encode(value)
