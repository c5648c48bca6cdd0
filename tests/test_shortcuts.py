"""Calls too short and frequent for the budget: counted exactly, and timed on a subset."""

import pytest
from harness import FAULTS, Report, compiled, measure, summary_of
from mpis import each_mpi
from pytest import approx

CALLS = 300000


def played(scene, what=("-e", FAULTS), **more):
    program = compiled("programs/brief_calls.c", compiler="instcc")
    env = {"OMPI_MCA_mpi_yield_when_idle": 0}
    printed = measure(program, scene, ranks=2, what=what, env=env, **more).stdout
    return printed, Report("run", "--by", "rank")


def upper_bound(row):
    return float(row["value"]) + 3 * float(row["error"] or 0)


def need_estimate(row):
    if row["quality"] == "exact":
        pytest.skip("this machine's pauses kept every call timed")


def test_polls_are_counted_exactly_and_their_time_is_an_estimate():
    _, report = played("polls")
    assert report.value("calls", "MPI_Iprobe", rank=0) == 10 * CALLS
    row = report.row("time", "MPI_Iprobe", rank=0)
    need_estimate(row)
    assert row["quality"] == "estimated" and float(row["error"]) > 0 and "--exact" in row["note"]
    around = report.row("time", "polling", rank=0)
    assert around["quality"] == "exact"
    assert 0 < float(row["value"]) < float(around["value"]) + float(row["error"])
    assert report.row("time", "polling", "self", rank=0)["quality"] == "estimated"
    assert report.row("max_call_time", "MPI_Iprobe", rank=0)["quality"] == "estimated"
    assert report.row(FAULTS, "MPI_Iprobe", rank=0)["quality"] == "estimated"
    sites = Report("run", "--by", "site").select("time", "MPI_Iprobe")
    assert sorted(site["quality"] for site in sites) == ["estimated", "exact"]
    axis = Report("run", "--by", "interval").select("time", path="brief_calls/polling/MPI_Iprobe")
    assert all(row["quality"] != "exact" for row in axis if float(row["value"]))


def test_exact_times_every_call():
    _, report = played("messages", ("-a", "efficiency", "--exact"))
    assert {row["quality"] for row in report.select("time")} == {"exact"}


def test_bytes_sizes_and_peers_stay_exact():
    _, report = played("messages")
    large = CALLS // 3 + 1
    small = CALLS + 1 - large
    for call in "MPI_Isend", "MPI_Recv":
        assert report.value("calls", call, rank=0) == CALLS + 1
        assert report.value("bytes", call, rank=0) == 100 * large + 8 * small
    sizes = Report("run", "--by", "size")
    assert [sizes.value("calls", "MPI_Isend", size=size) for size in (8, 64)] == [small, large]
    peers = Report("run", "--by", "peer")
    assert peers.value("calls", path="", rank=0, peer=0) == CALLS + 1


@each_mpi
def test_fortran_calls_count_once(mpi):
    mpi.measure(mpi.build("programs/brief_calls.f90", language="mpifort"), ranks=1)
    report, sites = Report("run"), Report("run", "--by", "site")
    for call in "MPI_Irecv", "MPI_Send":
        assert report.value("calls", call) == sites.value("calls", call) == 200000
        assert report.value("bytes", call) == 1600000


def test_one_long_wait_among_them_is_not_missed():
    printed, report = played("late")
    row = report.row("time", "MPI_Recv", rank=0)
    assert upper_bound(row) > 0.65 and float(row["value"]) > 0.3
    assert report.value("max_call_time", "MPI_Recv", rank=0) == approx(float(printed), rel=0.6)
    assert report.value("mpi_wait_time", "MPI_Recv", rank=0) > 0.3


def test_a_job_that_hangs_in_one_says_where():
    _, report = played("hangs", status=None)
    row = report.row("time", "MPI_Recv", rank=0)
    assert "still open" in row["note"] and float(row["value"]) > 0.3
    assert report.value("split_mpi", rank=0) + report.value("split_queued", rank=0) > 0.3


def test_measuring_goes_on_after_a_jump_out_of_one():
    _, report = played("jumps", status=None)
    assert report.value("calls", path="brief_calls/polling/MPI_Iprobe", rank=0) == 10 * CALLS
    assert report.value("time", "MPI_Recv", rank=0) > 0.3


def test_small_writes_are_counted_exactly_by_region_and_file():
    _, report = played("writes")
    for region in "first", "second":
        assert report.value("io_calls", region, rank=0) == CALLS / 2
        assert report.value("written_bytes", region, rank=0) == 13 * CALLS / 4
        row = report.row("io_time", region, rank=0)
        assert 0 < float(row["value"]) < report.value("time", region, rank=0) + 0.002
    files = Report("run", "--by", "file").select("written_bytes")
    assert sorted(float(row["value"]) for row in files) == [3 * CALLS / 2, 10 * CALLS / 2]
    assert summary_of("run")["overhead"] > 0
