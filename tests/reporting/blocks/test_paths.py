import numpy as np
import pytest

from layout_report.reporting.blocks.paths import box_path, group_paths


def test_a_box_goes_clockwise_from_its_top_left():
    assert box_path([-1, 2, 30, 400]) == "M-1 2H30V400H-1z"


@pytest.mark.parametrize("edges", [[0], [0, 7, 10, 99, 100, 10_250], [-(10**7), -101, -10, -1, 0, 9, 10**7]])
@pytest.mark.parametrize("count", [0, 1, 60])
def test_many_at_once_are_written_as_each_alone(edges, count):
    random = np.random.default_rng(count)
    corners, group = random.choice(edges, (4, count)), np.sort(random.integers(0, 40, count))
    expected = ["".join(map(box_path, corners.T[group == each].tolist())) for each in range(41)]
    assert group_paths(corners, group, 41) == expected
