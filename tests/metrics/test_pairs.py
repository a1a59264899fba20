import numpy as np
import pytest

from layout_report.metrics.pairs import overlapping_pairs
from layout_report.metrics.rectangles import Rectangles


def on_a_grid(random, count, step):
    """Most edges are shared with other rectangles, or miss them by the last bit."""
    start = random.integers(-2, 6, (2, count)) * step
    start += random.integers(0, 2, start.shape) * np.spacing(start)
    corners = np.vstack([start, start + random.integers(0, 4, (2, count)) * step])
    return Rectangles(np.arange(count), np.sort(random.choice([0, 1, 40_000], count)), corners)


@pytest.mark.parametrize("counts", [(0, 5), (5, 0), (1, 1), (3, 4), (200, 6), (6, 200), (150, 150)])
@pytest.mark.parametrize("step", [1e-9, 0.1, 1e5])
def test_each_overlapping_pair_is_found_once(counts, step):
    random = np.random.default_rng(counts)
    for _ in range(10):
        first, second = (on_a_grid(random, count, step) for count in counts)
        ours, theirs = first.corners[:, :, None], second.corners[:, None]
        sides = (np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])).clip(0)
        expected = np.argwhere((sides.prod(axis=0) > 0) & (first.page[:, None] == second.page))
        pairs = overlapping_pairs(first, second)
        assert sorted(np.column_stack([pairs.first, pairs.second]).tolist()) == expected.tolist()
