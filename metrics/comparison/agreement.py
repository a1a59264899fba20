"""Student's t-test of whether documents, or pages, agree on a change."""

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, ratio

_MOST_FREEDOM, _STEPS = 30, 200


def agreement(part: Floats, pages: Floats, fewest: int) -> Floats:
    """The uncorrected p-value of each figure's change per page, or 1 where fewer than `fewest` lots have pages.

    Both matrices are (lots, figures): a lot's part of the change, and its pages if the figure depends on it.
    """
    change, count = np.nan_to_num(ratio(part, pages)), (pages > 0).sum(axis=0)
    cosine = np.nan_to_num(ratio(change.sum(axis=0), np.sqrt(count * (change**2).sum(axis=0))))
    tested = np.flatnonzero((count >= fewest) & (cosine * part.sum(axis=0) > 0))
    p_value = np.ones(len(count))
    p_value[tested] = _t_tail(np.abs(cosine[tested]), count[tested] - 1)
    return p_value


def _t_tail(cosine: Floats, freedom: Ints) -> Floats:
    """From the cosine between the values and a row of equal ones. By chance, that angle's density is sin^(freedom-1).

    Many degrees of freedom are counted as fewer, which is cautious.
    """
    fewer = np.minimum(freedom, _MOST_FREEDOM)
    angle = np.arctan2(np.sqrt((1 - cosine**2).clip(0) * fewer), cosine * np.sqrt(freedom))

    def mass(up_to: Floats) -> Floats:
        angles = np.outer((np.arange(_STEPS) + 0.5) / _STEPS, up_to)
        total: Floats = (np.sin(angles) ** (fewer - 1)).mean(axis=0) * up_to
        return total

    return mass(angle) / mass(np.full(len(angle), np.pi / 2))
