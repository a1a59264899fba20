"""Files are the same wherever they are written, and no fork outlives its run."""

import errno
import os
import signal
import sys
import time
from contextlib import nullcontext

import pytest

from layout_report import evaluate
from layout_report.reporting.files.writers import Writers
from layout_report.reporting.forks import forks_allowed
from layout_report.reporting.render.html import page_files
from support.scenes import messy_scene

pytestmark = pytest.mark.usefixtures("forking")


def who_writes(path):
    with Writers() as writers:
        writers.start(lambda: path.write_text(str(os.getpid())))
    return int(path.read_text())


def test_only_the_command_forks(tmp_path):
    with forks_allowed():
        assert who_writes(tmp_path / "id") != os.getpid()
    assert who_writes(tmp_path / "id") == os.getpid()


def test_without_room_for_a_process_the_job_is_still_done(tmp_path, monkeypatch):
    def refuse():
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(os, "fork", refuse)
    with forks_allowed():
        assert who_writes(tmp_path / "id") == os.getpid()


def test_an_error_in_a_fork_is_raised_as_itself_and_not_printed(tmp_path, capfd):
    with pytest.raises(FileNotFoundError), forks_allowed():
        who_writes(tmp_path / "gone" / "id")
    assert capfd.readouterr() == ("", "")


def test_a_fork_has_no_stream_for_warnings(tmp_path):
    with forks_allowed(), Writers() as writers:
        writers.start(lambda: (tmp_path / "stream").write_text(repr(sys.stderr)))
    assert (tmp_path / "stream").read_text() == "None"


def test_the_job_of_a_killed_fork_is_done_again(tmp_path):
    parent = os.getpid()

    def job():
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        (tmp_path / "done").touch()

    with forks_allowed(), Writers() as writers:
        writers.start(job)
    assert (tmp_path / "done").exists()


def test_an_interruption_does_not_wait_for_the_forks(tmp_path):
    with pytest.raises(KeyboardInterrupt), forks_allowed(), Writers() as writers:
        writers.start(lambda: (time.sleep(30), (tmp_path / "late").touch()))
        raise KeyboardInterrupt
    assert not (tmp_path / "late").exists()


@pytest.mark.slow
def test_a_report_is_the_same_with_forks(tmp_path, monkeypatch):
    monkeypatch.setattr(page_files, "_BOXES_A_BATCH", 1)
    files = {}
    for name, context in {"alone": nullcontext(), "forked": forks_allowed()}.items():
        with context:
            evaluate(*messy_scene(1)).write(folder := tmp_path / name)
        files[name] = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
    assert files["alone"] == files["forked"]
    assert sum(path.suffix == ".html" for path in files["forked"]) > 3
