import os
import threading
import time

import pytest

from layout_report.metrics.batches import in_parallel


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_each_item_is_done_once_and_comes_back_in_order():
    done = []

    def square(item):
        time.sleep(0.002)
        done.append(item)
        return item * item

    assert in_parallel(square, range(20)) == [item * item for item in range(20)]
    assert sorted(done) == list(range(20))


def test_the_first_error_is_raised_even_if_a_later_one_came_sooner():
    has_failed = threading.Event()

    def fail(item):
        if item == 0:
            assert has_failed.wait(60)
        elif item in (2, 5):
            has_failed.set()
            raise ValueError(item)

    with pytest.raises(ValueError, match="2"):
        in_parallel(fail, range(6))
