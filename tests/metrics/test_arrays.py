import numpy as np

from layout_report.metrics.arrays import narrowed, take_or


def test_taking_from_a_narrow_column_gives_numbers_that_can_make_a_key():
    """NumPy 2.6 warns that appending a plain number will keep the column's own type."""
    taken = take_or(narrowed(np.array([3, 100]), np.int8), np.array([1, -1]))
    assert (taken * 2000).tolist() == [200_000, -2000]
