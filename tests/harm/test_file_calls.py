"""Calls on files behave as without inst, and those that never return leave its figures right."""

import errno
from pathlib import Path

import pytest
from harness import Report
from trials import play


def written():
    rows = Report("run", "--by", "file").select("written_bytes")
    return {Path(row["file"]).name: int(row["value"]) for row in rows}


def assert_no_call_ran_on():
    """Had one been left open, it would have lasted through the region that came after it."""
    report = Report("run")
    assert report.value("io_time") <= report.value("time") - report.value("time", "after")


@pytest.mark.parametrize("source", ["file", "stream", "pipe"])
def test_cancellation_in_read(source):
    assert play("file_calls", "cancels", source) == "cleaned up 5\ncancelled 1\n"
    assert written() == {"data": 5}
    assert_no_call_ran_on()


def test_an_interrupted_call_fails():
    calls = "read", "getc", "open"
    assert play("file_calls", "interrupted") == "".join(f"{c} -1 {errno.EINTR}\n" for c in calls)
    assert Report("run").value("io_time") == 0


def test_errno_and_descriptor_numbers():
    assert f"copy 10 {errno.EDOM}\nno memory -1 {errno.EFAULT}" in play("file_calls", "keeps_errno")
    assert written() == {"data": 20, "other": 0}


def test_a_handler_that_jumps_out_of_a_write():
    assert play("file_calls", "jumps_out") == "jumped\n"
    assert written() == {"data": 9}
    assert_no_call_ran_on()


def test_a_handler_that_writes_during_a_write():
    play("file_calls", "handler_writes_too")
    assert written() == {"data": Path("data").stat().st_size}
    assert Report("run").value("io_time") < Report("run").value("time")


@pytest.mark.parametrize("way", ["fork", "vfork"])
def test_a_childs_files_are_not_the_parents(way):
    assert play("file_calls", "has_children", way) == "3\n"
    assert written() == {"parent": 7}
