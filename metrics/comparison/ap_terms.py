"""AP as a sum over documents: its first-order change with the weight of each box.

Every hit adds the precision at the first supporting peak at or after it, over the number of regions. So a box matters
in up to three ways: a region dilutes its class's AP; a hit adds that precision; and any prediction moves the
precision of every later peak. The terms are those of the area under the whole curve, which the protocols sample.
"""

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, is_run_start, ratio, sum_by
from layout_report.metrics.average_precision import Curves, Envelope
from layout_report.metrics.comparison.terms import Layout, Terms
from layout_report.metrics.detection import Detection


def ap_terms(detection: Detection, layout: Layout, *, by_class: bool = False) -> Terms:
    """Each group's mAP or, where the layout has one group, each class's AP."""
    dataset, classes = detection.dataset, max(len(detection.dataset.classes), 1)
    curves = detection.curves(layout.group)
    ap, area, row_influence = _along_curves(detection, curves)
    column = curves.key % classes if by_class else curves.key // classes
    columns = len(dataset.classes) if by_class else layout.groups
    curves_in_column = np.bincount(column, minlength=columns)
    weight = 1 / (curves.truth_count * curves_in_column[column])

    page = dataset.predictions.page[curves.prediction]
    part = layout.table(layout.lot[page], column[curves.curve], row_influence * weight[curves.curve], columns)
    regions = np.flatnonzero(detection.counted & (layout.group[dataset.truth.page] >= 0))
    page = dataset.truth.page[regions]
    curve = np.searchsorted(curves.key, layout.group[page] * classes + dataset.truth.label[regions])
    dilution = layout.table(layout.lot[page], column[curve], (area * weight)[curve], columns)
    has_data = layout.table(layout.lot[page], column[curve], weight[curve], columns) > 0
    return Terms(ratio(sum_by(column, ap, columns), curves_in_column), part - dilution, part, has_data)


def _along_curves(detection: Detection, curves: Curves) -> tuple[Floats, Floats, Floats]:
    """Means over the IoU thresholds: each curve's AP and whole area, and each row's influence on area × regions."""
    conditions, matches = detection.ap_conditions, detection.matches
    hit_bits, ignored_bits = (
        (mask[curves.prediction] >> conditions.start).astype(np.uint16) for mask in (matches.hit, matches.ignored)
    )
    ap, area, influence = np.zeros(len(curves.key)), np.zeros(len(curves.key)), np.zeros(len(curves.prediction))
    for bit in (1 << place for place in range(len(conditions))):
        hit, ignored = hit_bits & bit != 0, ignored_bits & bit != 0
        envelope = curves.envelope(hit, ignored)
        ap += curves.area_under(envelope, detection.settings.protocol)
        area += curves.area_under(envelope, "voc")
        influence += _row_influence(curves, envelope, hit) * ~ignored
    return ap / len(conditions), area / len(conditions), influence / len(conditions)


def _row_influence(curves: Curves, envelope: Envelope, hit: Bools) -> Floats:
    supports = np.flatnonzero(np.roll(is_run_start(envelope.curve, envelope.precision), -1))
    curve, precision = envelope.curve[supports], envelope.precision[supports]
    found = np.rint(envelope.recall[supports] * curves.truth_count[curve]).astype(np.int64)
    supported = found - np.roll(found, 1) * ~is_run_start(curve)
    pull = supported * precision / found  # the hits that it supports, over the predictions up to it

    hits = np.flatnonzero(hit)
    end = hits[np.cumsum(supported) - 1] + 1
    start = np.where(is_run_start(curve), curves.first_row[curve], np.roll(end, 1))
    # Rows come in stretches: those after a curve's last hit, which move nothing, and those up to each peak.
    lengths = np.append(np.column_stack([start - np.append(0, end)[:-1], end - start]), len(hit) - end.max(initial=0))
    levels = np.append(np.column_stack([0 * pull, -_from_here_on(curve, pull * precision)]), 0)
    influence = np.repeat(levels, lengths)
    influence[hits] += np.repeat(precision + _from_here_on(curve, pull), supported)
    return influence


def _from_here_on(curve: Ints, values: Floats) -> Floats:
    """Each value plus the later ones of its curve."""
    rest = np.append(np.cumsum(values[::-1])[::-1], 0)
    total: Floats = rest[:-1] - rest[np.searchsorted(curve, curve, "right")]
    return total
