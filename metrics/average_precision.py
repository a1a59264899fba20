"""Average precision for many groups and classes at once.

Predictions are laid out curve after curve, best first. Precision peaks only at the last hit of each run of hits, so
the envelope and its integral need those rows alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    expand_ranges,
    first_rows,
    is_run_start,
    ratio,
    stable_order,
    sum_by,
)
from layout_report.metrics.settings import Protocol

RECALL_POINTS = np.linspace(0, 1, 101)
_VOC07_RECALL_POINTS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Envelope:
    """A row per step, ordered by curve and recall: the best precision at that recall or beyond."""

    curve: Ints
    recall: Floats
    precision: Floats


@dataclass(frozen=True)
class Curves:
    """One precision-recall curve for each key that has truth. A key is a class, or a class within a group."""

    key: Ints  # per curve, rising
    truth_count: Ints
    prediction: Ints  # per row
    curve: Ints
    first_row: Ints  # per curve
    continues: Bools  # per row: does the next row follow it directly on the same curve?
    place: Ints  # per row, from 1: among its curve's predictions, even those that have no row

    @classmethod
    def of(cls, truth_key: Ints, ranked: Ints, ranked_key: Ints) -> Self:
        """`ranked` lists predictions, best first. A class with no truth has no curve."""
        return cls.of_counts(*np.unique(truth_key, return_counts=True), ranked, ranked_key)

    @classmethod
    def of_counts(cls, key: Ints, truth_count: Ints, ranked: Ints, ranked_key: Ints) -> Self:
        order = stable_order(ranked_key)
        first, end = np.searchsorted(ranked_key[order], [key, key + 1])
        rows = end - first
        curve = np.repeat(np.arange(len(key)), rows)
        first_row = first_rows(rows)
        place = np.arange(1, len(curve) + 1)
        place -= first_row[curve]
        if len(curve) < len(order):
            order = order[place + (first - 1)[curve]]
        return cls(key, truth_count, ranked[order], curve, first_row, np.roll(place > 1, -1), place)

    def only(self, curves: Ints) -> tuple[Self, Ints]:
        """Some of the curves, in rising order, and the rows that they have here."""
        length = np.diff(self.first_row, append=len(self.curve))[curves]
        curve, rows = expand_ranges(self.first_row[curves], length)
        columns = (self.prediction[rows], curve, first_rows(length), self.continues[rows], self.place[rows])
        return type(self)(self.key[curves], self.truth_count[curves], *columns), rows

    def without_false(self, is_false: Bools) -> Self:
        """The same curves from fewer rows: raw output is mostly false, and of those AP needs only the number."""
        rows = np.flatnonzero(~is_false)
        curve, first_row, place = self.curve[rows], np.searchsorted(rows, self.first_row), self.place[rows]
        continues = (self.continues & ~np.roll(is_false, -1))[rows]
        return type(self)(self.key, self.truth_count, self.prediction[rows], curve, first_row, continues, place)

    def envelope(self, hit: Bools, ignored: Bools) -> Envelope:
        """`hit` and `ignored` have an entry per row."""
        _, curve, true_positives, counted = self._steps(hit, ignored)
        return Envelope(curve, true_positives / self.truth_count[curve], true_positives / counted)

    def _steps(self, hit: Bools, ignored: Bools) -> tuple[Ints, Ints, Ints, Ints]:
        """The rows whose precision no later one reaches, with their curves, and the hits and counted rows so far."""
        joins_last = np.zeros(len(hit) + 1, bool)
        joins_last[1:-1] = hit[1:] & hit[:-1] & self.continues[:-1]
        start, peak = np.flatnonzero(hit & ~joins_last[:-1]), np.flatnonzero(hit & ~joins_last[1:])
        curve, hits_before = self.curve[peak], np.cumulative_sum(peak + 1 - start, include_initial=True)
        true_positives = hits_before[1:] - hits_before[np.searchsorted(peak, self.first_row)][curve]
        counted = self.place[peak]
        if len(skipped := np.flatnonzero(ignored)):
            counted -= np.searchsorted(skipped, peak) - np.searchsorted(skipped, self.first_row)[curve]
        precision = true_positives / counted
        step = np.flatnonzero(_beats_all_ahead(curve, precision))
        return peak[step], curve[step], true_positives[step], counted[step]

    def influence(self, hit: Bools, ignored: Bools) -> Floats:
        """Per row: how fast its curve's summed precision at the hits, which is AP × truth, grows with its weight.

        A hit brings its own precision. Any counted row also moves the precision of the envelope's steps beyond it.
        """
        peak, curve, true_positives, counted = self._steps(hit, ignored)
        precision = true_positives / counted
        hits_on_step = true_positives - np.roll(true_positives, 1) * ~is_run_start(curve)
        next_curve = np.searchsorted(curve, curve, "right")

        def from_here_on(per_step: Floats) -> Floats:
            to_the_end = np.append(np.cumsum(per_step[::-1])[::-1], 0)
            on_own_curve: Floats = to_the_end[:-1] - to_the_end[next_curve]
            return on_own_curve

        pull = hits_on_step / counted
        of_false = -from_here_on(pull * precision)
        of_hit = precision + from_here_on(pull) + of_false
        # The rows up to a step share its values, and those after a curve's last step have none.
        start = np.where(is_run_start(curve), self.first_row[curve], np.roll(peak, 1) + 1)
        lengths = np.diff(np.column_stack([start, peak + 1]).ravel(), prepend=0, append=len(hit))

        def per_row(per_step: Floats) -> Floats:
            with_gaps = np.zeros(len(lengths))
            with_gaps[1::2] = per_step
            return np.repeat(with_gaps, lengths)

        influence = per_row(of_false)
        np.copyto(influence, per_row(of_hit), where=hit)
        influence[ignored] = 0
        return influence

    def average_precision(self, hit: Bools, ignored: Bools, protocol: Protocol) -> Floats:
        """Each curve's AP."""
        envelope = self.envelope(hit, ignored)
        reached, whole = envelope.recall, 1
        if protocol != "voc":
            points = RECALL_POINTS if protocol == "coco" else _VOC07_RECALL_POINTS
            reached, whole = np.searchsorted(points, envelope.recall, "right").astype(np.float64), len(points)
        gained = reached.copy()
        gained[1:] -= reached[:-1] * (envelope.curve[1:] == envelope.curve[:-1])
        return sum_by(envelope.curve, gained * envelope.precision, len(self.key)) / whole

    def precision_at_recall_points(self, hit: Bools, ignored: Bools) -> Floats:
        """(curves, 101): what a precision-recall chart draws."""
        envelope = self.envelope(hit, ignored)
        precision = np.zeros((len(self.key), len(RECALL_POINTS)))
        last_point = np.searchsorted(RECALL_POINTS, envelope.recall, "right") - 1
        np.maximum.at(precision, (envelope.curve, last_point), envelope.precision)
        return np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]


def _beats_all_ahead(curve: Ints, precision: Floats) -> Bools:
    # Complex numbers compare by real part first, which restarts the running maximum on each curve, exactly.
    keyed = np.empty(len(curve), np.complex128)
    keyed.real, keyed.imag = -curve[::-1], precision[::-1]
    best = np.maximum.accumulate(keyed, out=keyed)
    return is_run_start(best.real, best.imag)[::-1]


@dataclass(frozen=True)
class ClassAp:
    """A row per class that has truth in a group."""

    group: Ints
    label: Ints
    ap: Floats  # (rows, thresholds)

    def mean_over_classes(self, groups: int, threshold: int | None = None) -> Floats:
        ap = self.ap.mean(axis=1) if threshold is None else self.ap[:, threshold]
        return ratio(sum_by(self.group, ap, groups), np.bincount(self.group, minlength=groups))
