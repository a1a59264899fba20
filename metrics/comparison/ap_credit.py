"""AP as a sum over predictions, so that a change in it can be traced to pages.

Every hit adds the precision at the first supporting peak at or after it, and any prediction moves the precision of
every later peak. A prediction's credit is the first-order effect of both. A class's credits add up to the area under
its whole curve, which the protocols sample, times its regions.
"""

import numpy as np

from layout_report.metrics.arrays import Floats
from layout_report.metrics.detection import Detection


def ap_credit(detection: Detection) -> Floats:
    """Per prediction, in regions, averaged over the IoU thresholds. A false box's is negative."""
    conditions, curves = detection.ap_conditions, detection.curves()
    of_rows = sum(curves.influence(hit, ignored) for hit, ignored in detection.outcomes(curves, conditions))
    credit = np.zeros(len(detection.dataset.predictions))
    credit[curves.prediction] = of_rows / len(conditions)
    return credit
