"""The roundest number that an estimate allows. People resize to 640 pixels or to 150 dpi, not to 640.7 or 208.1%.

`doubt` is the estimate's standard error. The coarser a step, the further from the estimate its multiple may be.
"""

import numpy as np

from layout_report.metrics.arrays import Floats

_DECIMAL_STEPS: Floats = np.logspace(2, -6, 9)
_STRIDE = 32  # detectors' sizes are multiples of it
_PERCENT_LIKING = 4
_COMMON_DPI_MULTIPLE = 7200
_FRACTION_STEPS = 1 / np.array([n for n in range(1, 301) if _COMMON_DPI_MULTIPLE % n == 0])


def round_offset(estimate: float, doubt: float) -> float:
    return _roundest(estimate, doubt, _DECIMAL_STEPS)


def round_length(estimate: float, doubt: float) -> float:
    return _roundest(estimate, doubt, np.append(_DECIMAL_STEPS, _STRIDE)) or estimate


def round_factor(estimate: float, doubt: float) -> float:
    """One resolution over another is a simple fraction, and people also like whole percentages."""
    decimals = _DECIMAL_STEPS[2:]
    steps, liking = np.append(decimals, _FRACTION_STEPS), np.append(_PERCENT_LIKING * decimals, _FRACTION_STEPS)
    return _roundest(estimate, doubt, steps, liking) or estimate


def _roundest(estimate: float, doubt: float, steps: Floats, liking: Floats | None = None) -> float:
    candidates = np.rint(estimate / steps) * steps
    distance = (candidates - estimate) / max(doubt, 1e-6 * abs(estimate), 1e-9)
    return float(f"{candidates[np.argmax(np.log(steps if liking is None else liking) - distance**2 / 2)]:.6g}") + 0.0
