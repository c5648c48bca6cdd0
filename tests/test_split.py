"""Where the time went, and what inst did not see."""

import re
from pathlib import Path

import pytest
from accounts import PARTS, played, program
from harness import Report, has, inst, measure, prose, ranks_program, run, summary_of
from pytest import approx


def printed_shares(*words):
    section = inst(*words).stdout.partition("Where the time went")[2].partition("Peak memory")[0]
    return dict(re.findall(r"^(\D+?) +([\d.]+)% ", section, re.MULTILINE))


def check_computing(report):
    """A hypervisor's pauses count as time on a CPU, so only the sleep bounds it from above."""
    computing = report.value("split_computing") + report.value("split_kernel")
    assert 0.37 < computing < report.value("time") - 0.17
    assert computing == approx(report.value("cpu_time"), abs=0.03)


def test_computing_and_sleep_are_told_apart():
    report = played("burns_and_sleeps")
    check_computing(report)
    assert report.value("split_asleep") > 0.19
    assert sum(report.value(part) for part in PARTS) == approx(report.value("time"), rel=0.02)
    assert report.value("split_queued") == approx(report.value("queued_time"), abs=0.02)
    assert report.row("split_asleep")["quality"] == "estimated"


def test_the_summary_opens_with_shares_that_add_up():
    played("burns_and_sleeps")
    shares = printed_shares("merge", "run")
    assert len(shares) == 7 and sum(map(float, shares.values())) == approx(100, abs=1e-6)
    assert shares == printed_shares("report", "run")


def test_sleep_within_openmp_is_waiting():
    played("team_waits", env={"OMP_WAIT_POLICY": "passive"})
    threads = Report("run", "--by", "thread")
    assert threads.value("split_asleep", thread=0) > 0.39
    assert threads.value("split_asleep", thread=1) < 0.1 * threads.value("split_openmp", thread=1)


def test_a_ranks_time_in_mpi():
    measure(ranks_program(), "balanced", ranks=2)
    report = Report("run")
    in_calls = sum(float(row["value"]) for row in report.select("thread_time", kind="mpi"))
    assert in_calls - report.value("split_queued") <= report.value("split_mpi") * 1.001
    assert report.value("split_mpi") <= in_calls * 1.001


def test_children_are_declared_unseen():
    assert played("with_children").value("children_time") == approx(0.4, abs=0.1)
    assert any("child processes" in note for note in summary_of("run")["notes"])
    assert "Unseen:" in inst("report", "run").stdout


def test_writing_through_a_mapping_is_declared_unseen():
    played("writes_through_a_mapping")
    Path("own.inst").write_text('M = metric("Stored"); M.formula = measure("stored_bytes")\n')
    if Report("run", "--defs", "own.inst", "-m", "Stored").value("Stored") < 30e6:
        pytest.skip("this file system keeps no account of what is stored")
    assert any("mapped files" in note for note in summary_of("run")["notes"])


def hidden(mounts, *command):
    """Runs inst where the shell commands have changed the mounts."""
    if not has("unshare") or run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("there are no mount namespaces here")
    run("unshare", "-rm", "sh", "-c", f'{mounts} && exec "$@"', "sh", *command)
    return prose(inst("report", "run").stdout)


def test_memory_is_set_against_the_limit_of_the_cgroup():
    files = "mkdir memory && echo 2000000000 | tee memory.max >memory/memory.limit_in_bytes"
    mounts = f"mount -t tmpfs none /sys/fs/cgroup && (cd /sys/fs/cgroup && {files})"
    text = hidden(mounts, "inst", "run", "-o", "run", "--", program(), "pool")
    assert "of the job's limit of 2.00 GB" in text and Report("run").value("memory_limit") == 2e9


def test_an_unreadable_cgroup_costs_only_the_limit():
    mounts = "mount -t tmpfs none /sys/fs/cgroup"
    text = hidden(mounts, "inst", "run", "-o", "run", "--", program(), "pool")
    assert "no memory limit could be read" in text and Report("run").value("peak_memory") > 0


def test_without_the_threads_files_only_queueing_is_unknown():
    command = "env", "INST_OUTPUT=run", program(), "burns_and_sleeps"
    text = hidden("mount -t tmpfs none /proc/$$/task", *command)
    assert "queued or asleep" in text and "schedstat" in text
    report = Report("run")
    check_computing(report)
    assert not report.select("queued_time")
