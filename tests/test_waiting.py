"""Who waits for whom. How close the estimates come on real ranks is for `make bench`."""

import pytest
from harness import BUILD, Report, compiled, has, inst, measure, prose, run, summary_of
from test_mpi_places import line_of, table

NODES, PER_NODE = 5, 4


@pytest.fixture
def truth():
    """What the generator says that its ranks waited."""
    printed = run(BUILD / "tests/bench/synthetic_job", "job", NODES, PER_NODE, 1, 12, 6, 20).stdout
    return {name: float(number) for name, number in map(str.split, printed.splitlines())}


def test_a_sample_of_matched_calls_gives_the_waiting_of_all(truth):
    job, ranks = Report("job"), Report("job", "--by", "rank")
    for name, call in ("collective", "MPI_Allreduce"), ("exchange", "MPI_Waitall"):
        row = job.row("mpi_wait_time", call)
        assert row["quality"] == "estimated"
        assert abs(float(row["value"]) - truth[name]) < 2 * float(row["error"]) < 0.15 * truth[name]
    caused = ranks.row("caused_wait_time", rank=2)
    assert abs(float(caused["value"]) - truth["caused_by_2"]) < 2 * float(caused["error"])
    assert job.value("caused_wait_time", "kernel 2") > 0.9 * truth["collective"]
    text = prose(inst("report", "job").stdout)
    assert "most of the extra time went to kernel 2" in text
    assert f"{truth['within_node']:.1%} stayed within a node" in text


@pytest.mark.parametrize("by", ["region", "rank", "site", "peer"])
def test_every_way_of_merging_gives_the_same(truth, by):
    inst("merge", "job", "-o", "alone.h5")
    run("mpirun", "-np", 3, "inst", "merge", "job", "-o", "shared.h5")
    rows = [Report(name, "--by", by).rows for name in ("job", "alone.h5", "shared.h5")]
    assert rows[0] == rows[1] == rows[2] != []
    assert inst("report", "alone.h5").stdout == inst("report", "shared.h5").stdout


def test_a_lost_node_leaves_no_invented_culprit(truth):
    files = [f"job/node{node}.h5" for node in range(1, NODES)]
    report = Report(*files)
    assert report.select("caused_wait_time") == []
    assert report.row("mpi_wait_time", "MPI_Allreduce")["quality"] == "partial"


def waits(*arguments, prefix=(), ranks=3):
    program = compiled("programs/mpi_waits.c", "-lm", compiler="instcc")
    run(*prefix, "mpirun", "-np", ranks, program, *arguments, env={"INST_OUTPUT": "run"})


@pytest.mark.parametrize("call", ["allreduce", "halo", "bcast"])
def test_waiting_is_part_of_the_time_in_each_call(call):
    waits(call, "random", 8, 2000, 0, 20)
    report = Report("run", "--by", "rank")
    rows = report.select("mpi_wait_time", kind="mpi")
    assert {row["rank"] for row in rows} == {"0", "1", "2"}
    for row in rows:
        time = report.value("thread_time", path=row["path"], rank=row["rank"])
        assert 0 <= float(row["value"]) <= time * 1.001 and row["quality"] == "estimated"
        assert row["region"] not in ("MPI_Init", "MPI_Finalize")
    assert sum(table("site", "mpi_wait_time", "region", "source").values()) == pytest.approx(
        Report("run").value("mpi_wait_time")
    )


def test_the_late_rank_its_region_and_the_site_are_named():
    waits("allreduce", "fixed", 8, 3, 0, -1000000)
    caused = Report("run", "--by", "rank").select("caused_wait_time", "extra")
    assert [row["rank"] for row in caused] == ["2"]
    site = f"MPI_Allreduce (communicate, {line_of('mpi_waits.c', 'MPI_Allreduce(')})"
    evidence = [finding["evidence"] for finding in summary_of("run")["findings"]]
    assert any(text.startswith(f"Rank 2 arrives last at {site}") for text in evidence)


def test_ranks_on_one_cpu_are_said_to_be_short_of_them():
    waits("allreduce", "alternating", 8, 50, 10000, 1000, prefix=("taskset", "-c", "0"))
    assert "queued for a CPU" in Report("run").row("mpi_wait_time")["note"]


def test_a_lone_rank_waits_for_nobody():
    waits("halo", "fixed", 8, 100, 0, 0, ranks=1)
    assert Report("run").value("mpi_wait_time") == 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_team_s_changing_culprit_and_its_locks(compiler, tmp_path):
    if not has(compiler):
        pytest.skip(f"needs {compiler}")
    measure(compiled("programs/team_waits.c", "-fopenmp", compiler=compiler))
    (tmp_path / "own.inst").write_text(
        'M = metric("Own")\nM.formula = measure("moving_imbalance_time")\n'
    )
    report = Report("run", "-m", "Own,Thread Imbalance", "--defs", "own.inst")
    assert report.value("Thread Imbalance", "uneven") > 0 < report.value("Own", "uneven")
    assert report.value("lock_wait_time", "uneven") == 0 < report.value("lock_wait_time", "locked")
    assert table("site", "calls", "region", "function") == {
        ("omp critical", "locked"): 12,
        ("omp_set_lock", "locked"): 12,
    }


def test_the_longest_entry_is_kept():
    waits("allreduce", "alternating", 8, 6, 0, -10000, ranks=1)
    report = Report("run")
    assert 0.01 <= report.value("max_call_time", "extra") <= report.value("time", "extra") - 0.05
