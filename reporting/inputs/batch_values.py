"""Reads one value of a page's dict as an array, or says why it cannot be."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import NDArray

from layout_report.reporting.errors import InputError


def array_of(page: Mapping[str, Any], key: str, where: str, convert: Callable[[Any], NDArray[Any]]) -> NDArray[Any]:
    try:
        return convert(page[key])
    except KeyError:
        advice = ' To score masks, pass iou_type="segm".' * (key == "boxes" and "masks" in page)
        raise InputError(
            f"{where} has no '{key}'. Its keys are: {', '.join(map(str, page)) or 'none'}.{advice}"
        ) from None
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{where}: '{key}' is not an array of numbers ({error}).") from None
