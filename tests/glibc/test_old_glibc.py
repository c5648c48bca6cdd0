"""The main job on glibc 2.28. run.sh makes the build and the compilers that this needs."""

import re
import signal
from pathlib import Path

import pytest
from harness import FAULTS, SOURCE, Report, compiled, inst, measure, run, scenes, summary_of
from pytest import approx

GLIBC_FILE = re.compile(r"^(?:ld|libc|libm|libdl|librt|libpthread|libutil)[-.]\S*$", re.MULTILINE)


def test_the_measured_process_runs_on_the_old_loader_and_libraries():
    loaded = measure(compiled("programs/own_hdf5.c", compiler="gcc")).stdout
    files = set(GLIBC_FILE.findall(loaded))
    assert "libinst" in loaded and {"ld-2.28.so", "libc-2.28.so"} <= files
    assert all(name.endswith("-2.28.so") for name in files), files


def test_the_command_runs_on_them_too():
    started = re.findall(r"calling init: (\S+)", inst("--version", env={"LD_DEBUG": "libs"}).stderr)
    files = set(GLIBC_FILE.findall("\n".join(Path(path).resolve().name for path in started)))
    assert "libc-2.28.so" in files and all(name.endswith("-2.28.so") for name in files), files


@pytest.mark.parametrize("compiler", ["mpicc", "instcc"])
def test_a_job_is_counted_and_merged(compiler):
    program = compiled("glibc/hybrid.c", "-fopenmp", compiler=compiler)
    if compiler == "mpicc":
        job = measure(program, ranks=2)
    else:
        job = run("mpirun", "-np", 2, program, env={"INST_EVENTS": FAULTS, "INST_OUTPUT": "run"})
    assert job.stdout == "30000 pages on glibc 2.28\n"
    assert [path.suffix for path in Path("run").iterdir()] == [".h5"]
    assert "hybrid: 2 ranks, 4 threads" in run("mpirun", "-np", 2, "inst", "merge", "run").stdout
    launch = summary_of("run.h5")
    assert not launch["partial"] and launch["endings"] == []
    report = Report("run.h5", "--by", "thread")
    for rank in (0, 1):
        assert report.value("bytes", "MPI_Reduce", rank=rank) == 8
        for thread in (0, 1):
            where = {"region": "main@hybrid.c:", "rank": rank, "thread": thread}
            assert report.value("calls", **where) == 3
            assert report.value(FAULTS, **where) == approx(3000 * (1 + 2 * rank + thread), abs=30)


def test_the_example_gives_its_result_and_its_regions():
    stencil = compiled(SOURCE / "examples/stencil.c", "-fopenmp", compiler="instcc")
    unmeasured = run("mpirun", "-np", 2, stencil, 20, env={"INST_DISABLE": 1}).stdout
    assert "heat after 20 steps" in unmeasured
    assert measure(stencil, 20, ranks=2).stdout == unmeasured
    inst("merge", "run")
    report = Report("run.h5")
    assert [report.value("calls", name) for name in ("step", "relax@", "MPI_Sendrecv")] == [
        40,
        80,
        80,
    ]


def test_a_fatal_signal_keeps_the_run_and_is_named():
    measure(scenes(), "ends", "abort", status=-signal.SIGABRT)
    assert "SIGABRT" in " ".join(summary_of("run")["endings"])
    assert Report("run").value(FAULTS, "finished") == approx(1000, abs=10)
