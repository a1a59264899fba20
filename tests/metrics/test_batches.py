import os
import threading
import time

import numpy as np
import pytest

from layout_report.metrics.batches import cut_by_work, in_parallel, on_one_thread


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


def test_batches_end_once_their_budget_is_spent_and_never_within_a_run():
    def ends(work, together=None):
        return [batch.stop for batch in cut_by_work(np.array(work), 10, together and np.array(together))]

    assert ends([4, 4, 4, 4, 35, 0, 0, 1]) == [3, 5, 8]
    assert ends([4, 4, 4, 4, 35, 0, 0, 1], [0, 0, 1, 1, 2, 3, 3, 3]) == [4, 5, 8]
    assert ends([30, 30, 30], [7, 7, 7]) == ends([0, 0, 0]) == [3]


def test_a_core_that_is_to_be_spared_gets_no_thread():
    def thread(_):
        time.sleep(0.01)
        return threading.get_ident()

    with on_one_thread():
        assert set(in_parallel(thread, range(6))) == {threading.get_ident()}
