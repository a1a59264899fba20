"""When a figure began to fall."""

import numpy as np

from layout_report.metrics.arrays import Floats


def onset(values: Floats) -> int:
    """The first of the values, after a good first one, that belongs to the fall at their end.

    It is where a level line turns into a lower one, or into a steady slope, with the least squared error.
    """
    time = np.flatnonzero(~np.isnan(values))
    known = values[time] - (values[time].mean() if len(time) else 0)
    best, most_explained = len(values) - 1, 0.0
    for place in range(1, len(time)):
        for shape in (time >= time[place], (time - time[place - 1]).clip(0)):
            centred = shape - shape.mean()
            explained = -(centred @ known) / np.sqrt(centred @ centred)
            if explained > most_explained + 1e-12:
                best, most_explained = int(time[place]), explained
    return best
