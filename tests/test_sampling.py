"""Samples, reported as events."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    TESTS,
    Report,
    compiled,
    finish,
    has,
    inst,
    measure,
    prose,
    run,
    scenes,
    standin,
    start,
)
from pytest import approx

EVERY_100 = ("-e", FAULTS, "--sample", f"{FAULTS}:sa=100")
FORTRAN = """
module work
contains
  subroutine fill()
    real, save :: values(4000000)
    !$omp parallel
    values = 1
    !$omp end parallel
  end subroutine
end module
use work
call fill()
end
"""


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sampled")
    job = measure(scenes(), "sampled", what=(*EVERY_100, "--sample", "task-clock"), cwd=folder)
    assert job.stdout == "1 0\n", "the program's timer or sleep was disturbed"
    return folder / "run"


def test_functions_get_their_events(sampled):
    report = Report(sampled, "--by", "function")
    assert report.value(FAULTS, "heavy") == approx(60000, rel=0.02)
    assert report.value(FAULTS, "light") == approx(20000, rel=0.02)
    assert report.value(FAULTS, "heavy", "samples") == approx(600, rel=0.02)
    assert report.row(FAULTS, "heavy")["sample_after"] == "100"
    assert "exact count" in report.row(FAULTS)["note"]
    assert Report(sampled).value(FAULTS, "one") == approx(60000, rel=0.01)


def test_an_inlined_line_is_found(sampled):
    lines = (TESTS / "programs/work.h").read_text().splitlines()
    number = 1 + next(i for i, line in enumerate(lines) if "memory[i * page] = 1" in line)
    row = Report(sampled, "--by", "line").row(FAULTS, "touch@", source=f"work.h:{number}")
    assert float(row["value"]) == approx(80000, rel=0.02)
    assert "memory[i * page] = 1" in inst("report", sampled, "--source", "heavy").stdout
    assert "~" in inst("report", sampled, "--source", "heavy", "--asm").stdout


def test_samples_know_their_region_and_module(sampled):
    report = Report(sampled, "--by", "function", "--region", "two")
    assert report.select(FAULTS, "light") and not report.select(FAULTS, "heavy")
    assert Report(sampled, "--by", "module").value(FAULTS, "scenes") == approx(80000, rel=0.02)


def test_no_samples_is_not_zero(sampled):
    rows = Report(sampled, "--by", "line").select(FAULTS, quality="unavailable")
    assert rows and all("fewer than about 100 events" in row["note"] for row in rows)


def test_an_adapting_rate_weighs_each_sample():
    measure(scenes(), "sampled", what=("--sample", FAULTS))
    assert Report("run", "--by", "function").value(FAULTS) == approx(80000, rel=0.1)


def test_a_swamping_rate_is_raised():
    job = measure(scenes(), "pages", 10, what=("--sample", "task-clock:sa=10"))
    assert "raised to 50000" in job.stderr


def test_ratios_by_function():
    rig = standin("skx", WEIGHTS="3c=3000,c0=1000")
    what = ("-a", "hotspots", "--sample", "cycles:sa=300000,instructions:sa=100000")
    measure(scenes(), "sampled", what=what, env=rig)
    row = Report("run", "--by", "function").row("CPI", "heavy")
    assert float(row["value"]) == approx(3, rel=0.02) and row["issue"] == "1"


def test_hotspots_counts_only_what_another_analysis_asks_for():
    rig = standin("skx", WEIGHTS="3c=3000,c0=1000")
    measure(scenes(), "sampled", what=("-a", "hotspots"), env=rig)
    assert not [
        row for row in Report("run").rows if row["name"] == "CPI" or row["unit"] == "events"
    ]
    assert Report("run", "--by", "function").value("CPI", "heavy") == approx(3, rel=0.1)
    measure(scenes(), "pages", 1000, what=("-a", "hotspots,overview"), output="both", env=rig)
    assert Report("both").value("CPI", "work") == approx(3)


def test_named_events_are_sampled_beside_the_analysis_own():
    what = ("-a", "hotspots", "--sample", "cycles:sa=300000")
    measure(scenes(), "sampled", what=what, env=standin("skx", WEIGHTS="3c=3000,c0=1000"))
    report = Report("run", "--by", "function")
    assert report.row("cycles", "heavy")["sample_after"] == "300000"
    assert len({row["name"] for row in report.rows if row["stat"] == "samples"}) == 2
    assert report.value("CPI", "heavy") == approx(3, rel=0.1)


def test_hotspots_without_a_pmu_says_why_it_has_no_cpi():
    if "no PMU" not in measure(scenes(), "sampled", what=("-a", "hotspots")).stderr:
        pytest.skip("this machine has a PMU")
    assert "CPI unavailable: no PMU" in prose(inst("merge", "run").stdout)
    assert Report("run", "--by", "function").value("CPU Time") > 0


def test_samples_survive_a_kill_and_a_rebuilt_binary_is_noticed():
    shutil.copy(scenes(), "app")
    process = start("inst", "run", *EVERY_100, "-o", "run", "--", "./app", "sampled", "wait")
    process.stdout.readline()
    for _ in range(300):
        if Report("run").select("calls", "two"):
            break
        time.sleep(0.1)
    process.kill()
    finish(process, None)
    assert Report("run", "--by", "function").value(FAULTS, "heavy") == approx(60000, rel=0.02)
    shutil.copy("/bin/true", "app")
    text = prose(inst("report", "run", "--by", "function").stdout)
    assert "app+0x" in text and "was rebuilt" in text and "heavy" not in text


def test_stripped_binaries_and_separate_debug_files():
    run("objcopy", "--only-keep-debug", scenes(), "app.debug")
    run("objcopy", "--strip-all", scenes(), "bare")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", scenes(), "app")
    for name, expected in [("bare", "bare+0x"), ("app", "heavy")]:
        measure(f"./{name}", "sampled", what=EVERY_100, output=f"{name}-run")
        assert Report(f"{name}-run", "--by", "function").select(FAULTS, expected)


def test_a_library_loaded_late():
    library = compiled("programs/late_library.c", "-shared", "-fPIC", "-fopenmp")
    script = f"import ctypes; ctypes.CDLL('{library}').late_work()"
    measure(sys.executable, "-c", script, what=EVERY_100, ranks=1)
    report = Report("run", "--by", "function")
    assert report.value(FAULTS, "late_work._omp_fn") == approx(4000, rel=0.06)


def plugins(*names):
    flags = ("-shared", "-fPIC", "-fopenmp")
    return [compiled("programs/plugin.c", f"-DNAME={n}", *flags, compiler="gcc") for n in names]


def test_libraries_that_come_and_go_keep_their_samples():
    measure(scenes(), "plugins", *plugins("early", "later"), what=("--sample", f"{FAULTS}:sa=10"))
    report = Report("run", "--by", "function")
    assert report.value(FAULTS, "early") == approx(1000, rel=0.03)
    assert report.value(FAULTS, "later") == approx(2000, rel=0.03)
    assert report.value(FAULTS, "end_of_early") == approx(500, rel=0.05)


def test_closing_libraries_under_the_loaders_lock_does_not_hang():
    job = measure(scenes(), "walks_libraries", what=("-a", "hotspots"), timeout=30)
    assert job.stdout == "done\n"


def test_parallel_regions_of_libraries_at_one_address_are_never_mixed_in_silence():
    measure(scenes(), "plugins", *plugins("early", "later"))
    apart = len(Report("run").select("calls", "plugin_work@")) == 2
    assert apart or "may be mixed up" in prose(inst("report", "run").stdout)
    measure(scenes(), "plugins", *plugins("early", "early"), output="same")
    assert "may be mixed up" not in prose(inst("report", "same").stdout)


def test_samples_know_their_region_however_fast_it_changes():
    measure(scenes(), "hurried", what=("--sample", f"{FAULTS}:sa=1"))
    for region, faults in [("one", 5000), ("three", 15000)]:
        report = Report("run", "--by", "function", "--region", region)
        assert report.value(FAULTS, "hurried") == faults


def test_a_whole_region_name_or_path_matches_only_itself():
    measure(scenes(), "names", "a", "banana", what=("--sample", f"{FAULTS}:sa=1"))
    for pattern, faults in [("a", 10), ("scenes/a", 10), ("A", 20), ("ban*", 10)]:
        assert (
            Report("run", "--by", "function", "--region", pattern).value(FAULTS, "names") == faults
        )
    assert "banana" in inst("report", "run", "--by", "line", "--region", "bananna", status=1).stderr


def test_a_thread_without_regions_is_sampled():
    measure(scenes(), "plain_thread", what=("--sample", "task-clock"))
    report = Report("run", "--by", "function")
    assert report.value("task-clock", "work_alone") > 0.9 * report.value("task-clock")


@pytest.mark.skipif(not has("gfortran"), reason="no gfortran")
def test_fortran_procedures_go_by_their_own_names():
    Path("fill.f90").write_text(FORTRAN)
    run("gfortran", "-g", "-O0", "-fopenmp", "fill.f90", "-o", "fill")
    measure("./fill", what=("--sample", f"{FAULTS}:sa=10"))
    assert "values = 1" in inst("report", "run", "--source", "fill").stdout


def test_threads_without_a_ring_show_as_a_gap():
    unprivileged = ["setpriv", "--bounding-set=-ipc_lock"] if os.geteuid() == 0 else []
    command = ["inst", "run", *EVERY_100, "-o", "run", "--", scenes(), "wide_team"]
    run(*unprivileged, "prlimit", "--memlock=600000", *command)
    if "lockable memory" not in prose(inst("report", "run").stdout):
        pytest.skip("this machine lets a process lock a ring for every thread")
    row = Report("run", "--by", "function").row(FAULTS)
    assert float(row["value"]) / float(row["coverage"]) == approx(40000, rel=0.05)
