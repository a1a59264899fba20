"""Compares the order in which a model reads the regions that it found with the truth's."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, is_run_start, place_in_run, ratio, stable_order
from layout_report.metrics.content.extents import in_one_column
from layout_report.metrics.content.pieces import Pieces
from layout_report.metrics.model import Boxes


@dataclass(frozen=True)
class Jumps:
    """A row per step of the model's reading that the truth does not take, in the order of reading."""

    after: Ints  # the region just read
    read: Ints  # the one that the model reads next
    expected: Ints  # the truth's next among those that were found, or -1 after its last
    between_columns: Bools  # is `read` in another column than both of those?


@dataclass(frozen=True)
class ReadingOrder:
    pairs: Ints  # per page: the pairs of found regions that the truth puts one before the other
    right_pairs: Ints  # per page: those that the model reads so
    sequence: Ints  # the regions that take part, page after page, as the model reads them
    jumps: Jumps

    @property
    def page_order(self) -> Floats:
        """Undefined for a page without a pair."""
        return ratio(self.right_pairs, self.pairs)


def reading_order(truth: Boxes, truth_order: Ints, predicted_order: Ints, pieces: Pieces, pages: int) -> ReadingOrder:
    """The orders have a row per box of their side, with -1 where none is stated. They need not be consecutive."""
    sequence = _as_read(truth, truth_order, predicted_order, pieces)
    page = truth.page[sequence]
    # A step is a place in the truth's order, counted through all pages. Regions of equal order share one.
    as_labelled = np.lexsort((truth_order[sequence], page))
    opens_step = is_run_start(page[as_labelled], truth_order[sequence[as_labelled]])
    step = np.empty(len(sequence), np.int64)
    step[as_labelled] = np.cumsum(opens_step) - 1

    pairs, right_pairs = np.zeros(pages, np.int64), np.zeros(pages, np.int64)
    np.add.at(pairs, page, place_in_run(page) - place_in_run(step[as_labelled]))
    first_step = step[as_labelled][np.searchsorted(page, page)]
    np.add.at(right_pairs, page, _smaller_before(page, step - first_step))
    return ReadingOrder(pairs, right_pairs, sequence, _jumps(truth, sequence, step, sequence[as_labelled[opens_step]]))


def _as_read(truth: Boxes, truth_order: Ints, predicted_order: Ints, pieces: Pieces) -> Ints:
    """A region is read with its first piece. Those that are read at once go line by line."""
    never = np.iinfo(np.int64).max
    is_stated = predicted_order[pieces.box] >= 0
    read_at = np.full(len(truth), never)
    np.minimum.at(read_at, pieces.region[is_stated], predicted_order[pieces.box[is_stated]])
    regions = np.flatnonzero((read_at < never) & (truth_order >= 0))
    regions = regions[np.lexsort((truth.corners[1, regions], read_at[regions], truth.page[regions]))]
    left, top, _, bottom = truth.corners[:, regions]
    # A page number and a running head are on one line, whichever label begins a little higher.
    middle, opens_line = (top + bottom) / 2, is_run_start(truth.page[regions], read_at[regions])
    opens_line[1:] |= (middle[1:] > bottom[:-1]) | (middle[:-1] < top[1:])
    return regions[np.lexsort((left, np.cumsum(opens_line)))]


def _smaller_before(group: Ints, value: Ints) -> Ints:
    """For each row, the number of earlier rows of its group with a smaller value.

    Of two values that agree in all higher bits, the one with a 0 in the next is smaller. So each bit takes one sort.
    """
    smaller = np.zeros(len(value), np.int64)
    bits = int(value.max(initial=0)).bit_length()
    for bit in range(bits):
        higher_bits = (group << bits | value) >> (bit + 1)
        order = stable_order(higher_bits)
        is_one = (value[order] >> bit) & 1
        zeros_before = np.cumsum(1 - is_one) - (1 - is_one)
        run_start = np.arange(len(order)) - place_in_run(higher_bits[order])
        smaller[order] += is_one * (zeros_before - zeros_before[run_start])
    return smaller


def _jumps(truth: Boxes, sequence: Ints, step: Ints, region_of_step: Ints) -> Jumps:
    page, stride = truth.page[sequence], np.diff(step)
    place = np.flatnonzero((page[1:] == page[:-1]) & (stride != 0) & (stride != 1))
    after, read = sequence[place], sequence[place + 1]
    following = np.append(region_of_step, -1)[step[place] + 1]
    expected = np.where(truth.page[following] == page[place], following, -1)
    leaves_column = ~in_one_column(truth.corners[:, after], truth.corners[:, read])
    was_due_there = (expected >= 0) & in_one_column(truth.corners[:, expected], truth.corners[:, read])
    return Jumps(after, read, expected, leaves_column & ~was_due_there)
