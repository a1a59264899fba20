import numpy as np
import pytest

from layout_report.metrics.comparison.onset import onset


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.8, 0.79, 0.81, 0.7, 0.71, 0.69], 3),
        ([0.8, 0.8, 0.8, 0.79, 0.78, 0.77, 0.76], 3),
        ([0.8, 0.7, 0.7], 1),
        ([0.8, 0.8, 0.6, 0.8, 0.8, 0.8, 0.8, 0.6, 0.6], 7),
        ([0.8, np.nan, 0.8, 0.7], 3),
    ],
)
def test_onset(values, expected):
    assert onset(np.array(values)) == expected
