"""mpirun over several nodes."""

import shlex
from pathlib import Path

import pytest
from cluster.machines import NODES, launches, pages_program
from harness import FAULTS, Report, inst, prose

MPIRUN = ["mpirun", "--host", ",".join(f"{node}:2" for node in NODES)]
MEASURE = ["inst", "run", "-e", FAULTS, "-o", "run", "--"]


def check_every_rank(run="run"):
    (launch,) = launches(run)
    assert (launch["nodes"], launch["ranks"], launch["partial"]) == (NODES, 4, False)
    assert sorted(file.name for file in Path(run).iterdir()) == [f"{node}.h5" for node in NODES]
    report = Report(run, "--by", "node")
    for node in NODES:
        assert report.value(FAULTS, "touch", node=node) == pytest.approx(2000, abs=10)


def test_each_node_leaves_one_file(cluster):
    cluster.run(*MPIRUN, "-x", "PATH", *MEASURE, pages_program(), 1000)
    check_every_rank()


def test_in_front_of_mpirun_the_ranks_on_every_node_are_measured(cluster):
    done = cluster.run("inst", "run", "-e", FAULTS, "--", *MPIRUN, pages_program(), 1000)
    (run,) = Path().glob("inst-pages-*")
    check_every_rank(run)
    assert done.stderr.count("results are in") == 1


def test_each_program_of_an_mpmd_launch_is_measured(cluster):
    first, second = (["--host", f"{node}:2", "-np", 2, pages_program(), 1000] for node in NODES)
    cluster.run(*MEASURE, "mpirun", *first, ":", *second)
    check_every_rank()


@pytest.mark.parametrize("way", ["-x", "variable", "--mca"])
@pytest.mark.parametrize("in_script", [False, True])
def test_the_users_own_forwarding_still_works(cluster, way, in_script):
    options = {"-x": ["-x", "PAGES"], "--mca": ["--mca", "mca_base_env_list", "PAGES"]}
    listed = {"OMPI_MCA_mca_base_env_list": "PAGES"} if way == "variable" else {}
    command = [*MPIRUN, *options.get(way, []), "sh", "-c", f"exec {pages_program()} $PAGES"]
    if in_script:
        Path("job.sh").write_text(f"#!/bin/sh\n{shlex.join(command)} | cat\n")
        Path("job.sh").chmod(0o755)
        command = ["./job.sh"]
    cluster.run(*MEASURE, *command, env={"PAGES": 1000, **listed})
    check_every_rank()


def test_a_program_run_twice_by_each_rank(cluster):
    once = f"{' '.join(MEASURE)} true"
    cluster.run(*MPIRUN, "-x", "PATH", "sh", "-c", f"{once}; {once}")
    assert [(launch["ranks"], launch["partial"]) for launch in launches("run")] == [(4, False)] * 2


def test_nodes_with_different_processors(cluster):
    for node, model in zip(NODES, ["snb", "skx"], strict=True):
        Path(f"{node}.env").write_text(f"export LIBPFM_FORCE_PMU={model}\n")
    cluster.run("inst", "run", "-a", "memory", "-o", "run", "--", *MPIRUN, pages_program(), 1000)
    (launch,) = launches("run")
    assert "snb" in launch["processor"] and "skx" in launch["processor"]
    inst("merge", "run", "-o", "job.h5")
    assert Report("job.h5").value("calls", "touch") == 4


@pytest.mark.parametrize("lost", NODES)
def test_a_missing_node_is_named(cluster, lost):
    cluster.run(*MEASURE, *MPIRUN, pages_program(), 1000)
    next(Path("run").glob(f"{lost}.*")).unlink()
    summary = prose(inst("merge", "run", "-o", "job.h5").stdout)
    assert f"no results from node {lost}" in summary
    assert f"no results from node {lost}" in prose(inst("report", "job.h5").stdout)
    assert launches("job.h5")[0]["partial"]
