"""Counts land on the right rank, thread and region."""

import h5py
import pytest
from harness import FAULTS, Report, compiled, inst, measure, ranks_program, run, scenes
from pytest import approx

CONSTRUCTS = ["static_loop", "dynamic_loop", "sections", "tasks", "tasks_in_barrier", "nested"]


@pytest.fixture(scope="module")
def attributed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attribution")
    program = compiled("programs/attribution.c", "-fopenmp", compiler="instcc")
    settings = {"INST_EVENTS": FAULTS, "INST_OUTPUT": "run"}
    printed = run("mpirun", "-np", 2, program, env=settings, cwd=folder).stdout
    return folder / "run", [line.split() for line in printed.splitlines()]


@pytest.mark.parametrize("construct", CONSTRUCTS)
def test_page_faults_by_rank_and_thread(attributed, construct):
    folder, lines = attributed
    report = Report(folder, "--by", "thread")
    expected = [line[1:] for line in lines if line[0] == construct]
    assert {rank for rank, _, _ in expected} == {"0", "1"}
    user = f"attribution/{construct}"
    for rank, thread, pages in expected:
        rows = report.select(FAULTS, rank=rank, thread=thread)
        found = [row for row in rows if row["path"] == user or row["path"].startswith(user + "/")]
        assert {row["kind"] for row in found} == {"user", "omp"}
        for row in found:
            assert float(row["value"]) == approx(int(pages), rel=0.01), row
            assert row["quality"] == "exact"


def test_calls_are_exact_and_threads_sum_to_their_rank(attributed):
    folder, _ = attributed
    job, ranks, threads = (Report(folder, "--by", by) for by in ("region", "rank", "thread"))
    assert job.value("calls") == 2
    assert job.value("calls", "sections", kind="user") == 2
    assert job.value("calls", "sections@attribution.c:") == 4
    assert [row["value"] for row in job.select("calls", "nested@")] == ["4", "8"]
    assert threads.value("calls", "static_loop", kind="user", rank=1, thread=1) == 0
    for row in ranks.select(FAULTS):
        parts = threads.select(FAULTS, path=row["path"], rank=row["rank"])
        assert sum(float(part["value"]) for part in parts) == float(row["value"])


def test_h5py_and_h5dump_read_the_file_as_documented(attributed):
    folder, _ = attributed
    (path,) = folder.iterdir()
    with h5py.File(path) as file:
        assert (file.attrs["format"], file.attrs["version"]) == ("inst", 2)
        part = file["parts/0"]
        column = [name.decode() for name in part["events"]["name"]].index(FAULTS)
        total = part["counts"][:, column][part["rows"]["region"] == 0].sum()
    assert total == Report(folder).value(FAULTS)
    assert "static_loop@attribution.c" in run("h5dump", path).stdout


def test_all_seventeen_entry_points_and_cancellation():
    program = compiled("programs/entry_points.c", "-fopenmp", compiler="instcc")
    assert measure(program, env={"OMP_CANCELLATION": "true"}).stdout == "42 0\n"
    report = Report("run")
    rows = [row for row in report.select(FAULTS, kind="omp") if "/GOMP_" in row["path"]]
    assert len(rows) == 17
    for row in rows:
        assert float(row["value"]) == approx(2000, rel=0.01)
        assert report.value("calls", path=row["path"]) == 2


def test_waiting_is_kept_apart_from_work():
    spinning = {"OMP_WAIT_POLICY": "active"}
    measure(ranks_program(), "threads", what=("-e", "task-clock"), ranks=1, env=spinning)
    report = Report("run", "--by", "thread")
    early, late = (report.value("time", "team@", "self", thread=n) for n in (0, 1))
    assert early + report.value("wait_time", "team@", thread=0) == approx(
        report.value("time", "team@", thread=0)
    )
    assert late > early
    # Both threads slept, so CPU time here could only be the first one's spinning.
    spun = report.value("task-clock", "scene", thread=0) * 1e-9
    assert spun < report.value("wait_time", "scene", thread=0) / 4


def test_the_measured_process_loads_no_hdf5():
    loaded = measure(compiled("programs/own_hdf5.c", compiler="gcc")).stdout
    assert "libinst" in loaded
    assert not [
        name for name in ("libhdf5", "libdw", "jansson", "libmpi", "gomp") if name in loaded
    ]


def test_a_misspelt_name_stops_the_run_with_the_nearest():
    for option, name, meant in [
        ("-m", "l2-cache-mis-rate", "L2 Cache Miss Rate"),
        ("-a", "memroy", "memory"),
        ("-e", "perf::PAGE-FALTS", FAULTS),
    ]:
        stopped = inst("run", option, name, "--", "echo", "started", status=2)
        assert meant in stopped.stderr and stopped.stdout == ""


def test_inside_a_job_an_uncountable_event_is_named_once():
    settings = {"INST_EVENTS": f"NO_SUCH_EVENT,{FAULTS}", "INST_OUTPUT": "run"}
    job = run("mpirun", "-np", 2, scenes(), "pages", 1000, env=settings)
    assert job.stderr.count("NO_SUCH_EVENT") == 1
    report = Report("run")
    assert report.row("NO_SUCH_EVENT", "work")["quality"] == "unavailable"
    assert report.value(FAULTS, "work") == approx(2000, rel=0.01)


def test_waiting_for_a_lock_is_not_work():
    measure(scenes(), "contended")
    report = Report("run", "--by", "thread")
    work = report.value("time", "contended@", "self", thread=1)
    assert report.value("wait_time", "contended@", thread=1) > work
