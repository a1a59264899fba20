import itertools
import random

import numpy as np
import pytest

from layout_report.metrics.content.order import reading_order
from layout_report.metrics.content.pieces import Pieces, pieces_of

# Two columns of two paragraphs, in the order of reading
PAGE = [("text", left, top, left + 300, top + 200) for left in (100, 450) for top in (100, 320)]


@pytest.fixture
def read(scene_of, boxes_of):
    def order_of(predictions, truth_order=(0, 1, 2, 3)):
        pieces = pieces_of(scene_of([PAGE], [predictions]))
        return reading_order(boxes_of([PAGE]), np.array(truth_order), np.arange(len(predictions)), pieces, 1)

    return order_of


def test_reading_across_the_columns_jumps_between_them(read):
    order = read([PAGE[0], PAGE[2], PAGE[1], PAGE[3]])
    assert order.page_order == pytest.approx([5 / 6])
    assert np.array(list(vars(order.jumps).values())).T.tolist() == [[0, 2, 1, 1], [2, 1, 3, 1], [1, 3, 2, 0]]


def test_a_merged_box_is_read_from_top_to_bottom_whatever_its_class(read):
    assert read([("picture", 100, 100, 750, 520)]).sequence.tolist() == [0, 2, 1, 3]


def test_a_line_in_one_box_is_read_from_the_left_whichever_label_is_higher(scene_of, boxes_of):
    head_and_number = [("text", 100, 52, 600, 80), ("text", 700, 50, 750, 78)]
    pieces = pieces_of(scene_of([head_and_number], [[("text", 100, 50, 750, 80)]]))
    assert reading_order(boxes_of([head_and_number]), np.arange(2), np.arange(1), pieces, 1).page_order == [1]


def test_a_split_region_is_read_where_its_first_piece_is(read):
    assert read([("text", 100, 100, 400, 125), *PAGE[1:], ("text", 100, 125, 400, 300)]).sequence.tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_a_region_is_read_with_the_box_that_fits_it(read):
    assert read([("picture", 0, 0, 1000, 1000), *PAGE[::-1]]).sequence.tolist() == [3, 2, 1, 0]


def test_lost_regions_and_those_without_an_order_are_out(read):
    order = read([PAGE[3], PAGE[0], PAGE[2]], truth_order=(10, 20, 70, -1))
    assert (order.sequence.tolist(), order.page_order.tolist(), len(order.jumps.read)) == ([0, 2], [1], 0)
    assert np.isnan(read([PAGE[0]]).page_order).all()
    assert np.isnan(read([]).page_order).all()


@pytest.mark.parametrize("seed", range(10))
def test_against_a_plain_loop(boxes_of, seed):
    rng = random.Random(seed)
    places = [[(rng.choice([0, 60]), rng.randint(0, 20)) for _ in range(rng.choice([0, 1, 5, 40]))] for _ in range(8)]
    truth = boxes_of([[("text", x, y, x + 50, y + 5) for x, y in page] for page in places])
    on_page = [np.flatnonzero(truth.page == page).tolist() for page in range(len(places))]
    labelled, predicted = (np.array([rng.randint(-1, 30) for _ in truth.page], int) for _ in range(2))
    found = [(row, rng.choice(rows)) for rows in on_page for row in rows for _ in range(rng.choice([0, 1, 1, 2]))]
    order = reading_order(truth, labelled, predicted, Pieces(*np.array(found, int).reshape(-1, 2).T), len(places))

    jumps = []
    for page, rows in enumerate(on_page):
        read_at = {
            row: [predicted[box] for region, box in found if region == row and predicted[box] >= 0] for row in rows
        }
        sequence = [row for row in rows if read_at[row] and labelled[row] >= 0]
        sequence.sort(key=lambda row: (min(read_at[row]), truth.corners[1, row]))
        lines = []
        for last, row in itertools.pairwise([None, *sequence]):
            is_beside = last is not None and min(read_at[last]) == min(read_at[row])
            if not (is_beside and truth.corners[1, row] - truth.corners[1, last] <= 2.5):
                lines.append([])
            lines[-1].append(row)
        sequence = [row for line in lines for row in sorted(line, key=lambda row: truth.corners[0, row])]
        pairs = list(itertools.combinations(labelled[sequence], 2))
        assert order.pairs[page] == sum(a != b for a, b in pairs)
        assert order.right_pairs[page] == sum(a < b for a, b in pairs)
        for after, read in itertools.pairwise(sequence):
            due = min(
                (row for row in sequence if labelled[row] > labelled[after]), key=labelled.__getitem__, default=-1
            )
            if labelled[read] != labelled[after] and (due < 0 or labelled[read] != labelled[due]):
                columns = {truth.corners[0, row] for row in (after, due) if row >= 0}
                jumps.append([after, read, due, truth.corners[0, read] not in columns])
    assert np.array(list(vars(order.jumps).values())).T.tolist() == jumps


def test_a_page_of_5000_regions_read_backwards(boxes_of):
    rows = np.arange(5000)
    order = reading_order(boxes_of([[PAGE[0]] * len(rows)]), rows, rows[::-1], Pieces(rows, rows), 1)
    assert (order.pairs.tolist(), order.right_pairs.tolist()) == ([5000 * 4999 // 2], [0])
