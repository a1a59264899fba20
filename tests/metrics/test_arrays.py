import numpy as np
import pytest

from layout_report.metrics.arrays import narrowed, number_by_value, rising_order, stable_order, take_or


def test_taking_from_a_narrow_column_gives_numbers_that_can_make_a_key():
    """NumPy 2.6 warns that appending a plain number will keep the column's own type."""
    taken = take_or(narrowed(np.array([3, 100]), np.int8), np.array([1, -1]))
    assert (taken * 2000).tolist() == [200_000, -2000]


@pytest.mark.parametrize("bits", [1, 20, 21, 22, 23, 52, 53, 54, 62])
def test_keys_of_any_size_sort_stably(bits):
    key = (1 << bits) - 1 - np.random.default_rng(bits).integers(0, 2, 1000) * (1 << bits - 1)
    assert stable_order(key).tolist() == np.argsort(key, kind="stable").tolist()


@pytest.mark.parametrize(
    "choices",
    [
        [0.25, 0.5, 0.75],
        [0.0, -0.0],
        [-np.inf, -3.5, -1e-300, 0.0, 5e-324, 2.0, np.inf],
        [sign * (0.3 + step * np.spacing(0.3)) for sign in (1, -1) for step in range(5)],
    ],
    ids=["ties", "zeros", "signs", "last bits"],
)
@pytest.mark.parametrize("count", [0, 1, 500])
def test_floats_sort_stably(choices, count):
    values = np.random.default_rng(0).choice(choices, count)
    order, rising = rising_order(values)
    assert order.tolist() == np.argsort(values, kind="stable").tolist()
    assert rising.tolist() == sorted(values)


@pytest.mark.parametrize("values", [[], [3, 1, 3, 0], [-1, 5, -1], [10**15, 2, 2]])
def test_values_are_numbered_in_rising_order(values):
    number, distinct = number_by_value(np.array(values, np.int64))
    assert distinct.tolist() == sorted(set(values))
    assert distinct[number].tolist() == values
