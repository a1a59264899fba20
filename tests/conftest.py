import multiprocessing
import os
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def real_data():
    """Other projects' files, which are kept beside the repository and not in it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED / "data"


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite tests/golden from today's outputs")


@pytest.fixture
def forking(monkeypatch):
    """Two cores, on which no fork outlives the test."""
    if sys.platform != "linux":
        pytest.skip("only Linux forks")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    yield
    assert not multiprocessing.active_children()
