"""Call stacks, which every run samples. Shares are of the samples, so a late flusher cannot move them."""

import errno
import os
import shutil
from pathlib import Path

import h5py
import numpy
import pytest
from harness import (
    FAULTS,
    SANITIZER,
    TESTS,
    Report,
    compiled,
    inst,
    is_task_clock_of,
    measure,
    prose,
    ranks_program,
    run,
    standin,
    summary_of,
)
from pytest import approx

pytestmark = pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer adds frames and time")


def program(*flags):
    flags = ("-fopenmp", "-fomit-frame-pointer", *flags)
    return compiled("programs/call_stacks.c", *flags, compiler="instcc", env={"INST_CC": "gcc"})


def shares(*words, name="CPU Time", stat="total"):
    """By path below the program."""
    rows = Report("run", "--by", "stack", *words)
    values = {
        row["path"].partition("/")[2]: float(row["value"]) for row in rows.select(name, stat=stat)
    }
    whole = rows.value(name) - values.pop("[not sampled]", 0)
    return {path: value / whole for path, value in values.items()}


def near(share):
    return approx(share, abs=0.15)


@pytest.mark.parametrize("flags", [(), ("-gsplit-dwarf",), ("-gdwarf-4", "-gsplit-dwarf")])
def test_a_default_run_has_callers_and_inlined_functions(flags):
    measure(program(*flags), "callers", what=())
    total, own = shares(), shares(stat="self")
    assert total["main/heavy"] == near(0.75) and own["main/heavy"] == 0
    assert total["main/light/inlined/burn"] == near(0.25)
    assert is_task_clock_of(0.8, Report("run", "--by", "stack").value("CPU Time"), Report("run"))


def test_the_views_of_stacks_agree():
    measure(program(), "callers", what=())
    stacks = Report("run", "--by", "stack")
    folded = dict(
        line.rsplit(" ", 1)
        for line in inst("report", "run", "--format", "folded").stdout.splitlines()
    )
    assert sum(map(int, folded.values())) == approx(1e6 * stacks.value("CPU Time"), abs=len(folded))
    own = stacks.value("CPU Time", path="call_stacks/main/heavy/burn", stat="self")
    assert int(folded["call_stacks;main;heavy;burn"]) == approx(1e6 * own, abs=1)
    in_burn = sum(float(row["value"]) for row in stacks.select("CPU Time", "burn", "self"))
    assert Report("run", "--by", "function").value("CPU Time", "burn") == approx(in_burn)
    assert "burn from heavy" in prose(inst("report", "run", "--by", "function").stdout)
    assert "main > heavy > burn" in inst("merge", "run").stdout
    assert Report("run.h5", "--by", "stack").rows == stacks.rows
    assert shares("--region", "marked")["main/light/inlined/burn"] > 0.9
    assert (
        "leave out --by"
        in inst("report", "run", "--by", "rank", "--format=folded", status=2).stderr
    )


def without_privilege(*command, **options):
    """Where perf_event_paranoid is 2, the kernel is then not sampled."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    return run(*drop, "inst", "run", "-o", "run", "--", *command, **options)


@pytest.mark.parametrize("how", [measure, without_privilege])
def test_libc_and_the_kernel_belong_to_their_caller(how):
    how(program(), "libraries")
    own = shares(stat="self")
    assert own["main/format_numbers"] == near(0.5) and own["main/ask_the_kernel"] == near(0.5)


@pytest.mark.parametrize("how", [measure, without_privilege])
def test_file_io_between_computing_belongs_to_its_caller(how):
    how(program(), "saving")
    assert shares()["main/save"] == near(0.5)


def test_unusual_frames_are_unwound_or_said_to_be_truncated():
    measure(program(), "frames", what=())
    total = shares()
    assert total["main/realigned/with_frame/burn"] == near(1 / 3)
    assert total["main/interrupted/on_signal/burn"] == near(1 / 3)
    assert total["[truncated]/with_frame/burn"] == near(1 / 3)
    stacks = Report("run", "--by", "stack")
    share = stacks.value("CPU Time", path="call_stacks/[truncated]") / stacks.value("CPU Time")
    assert f"{share:.1%} of it is truncated" in prose(inst("report", "run", "--by", "stack").stdout)
    assert f"({share:.1%} truncated)" in inst("merge", "run").stdout


def test_recursion_leaves_room_for_what_follows():
    measure(program(), "recursion", what=())
    total = shares()
    assert total["main/descend/burn"] == near(0.5) and total["main/heavy/burn"] == near(0.5)


def test_a_tree_of_frames_that_is_too_deep_is_damage():
    measure(program(), "team", what=())
    with h5py.File(next(Path("run").glob("*.h5")), "r+") as file:
        frames = numpy.resize(file["parts/0/frames"][:], 100000)
        frames["parent"] = range(-1, len(frames) - 1)
        del file["parts/0/frames"]
        file["parts/0/frames"] = frames
    assert "is damaged" in inst("report", "run", "--by", "stack", status=1).stderr


def test_a_plain_thread_is_sampled():
    measure(program(), "thread", what=())
    assert shares()["helper/heavy/burn"] > 0.9


def test_a_sampled_event_has_stacks_of_its_own():
    measure(program(), "faults", what=("--sample", FAULTS))
    assert shares(name=FAULTS)["main/touch"] > 0.9
    assert Report("run", "--by", "stack").value(FAULTS) == approx(200000, rel=0.05)


@pytest.mark.parametrize("what", [(), ("--sample", "perf::TASK-CLOCK")])
def test_spinning_in_openmp_is_one_row(what):
    spin = {"OMP_WAIT_POLICY": "active", "GOMP_SPINCOUNT": "infinite"}
    measure(program(), "team", what=what, env=spin)
    names = {row["region"] for row in Report("run", "--by", "function").rows}
    assert "waiting in OpenMP" in names and not any("gomp" in name.lower() for name in names)
    assert shares()["main/uneven_team/burn"] > 0


def test_mpi_is_one_row():
    measure(ranks_program(), "turns", what=(), ranks=2, env={"OMP_NUM_THREADS": 1})
    paths = shares()
    assert any(path.endswith("/MPI_Barrier/in MPI") for path in paths)
    assert not any("opal_" in path or "in MPI/" in path for path in paths)


def test_the_rate_falls_as_the_run_goes_on():
    measure(program(), "late", what=())
    row = Report("run", "--by", "stack").row("perf::TASK-CLOCK", path="call_stacks/main/heavy")
    assert float(row["sample_after"]) > 7e6


@pytest.mark.parametrize("what", [(), ("--sample", "perf::TASK-CLOCK")])
def test_stripped_code_is_grouped_by_function(what):
    symbols = run("nm", program()).stdout.splitlines()
    (start,) = [int(line.split()[0], 16) for line in symbols if line.endswith(" burn")]
    run("strip", program(), "-o", "bare")
    measure("./bare", "callers", what=what)
    rows = Report("run", "--by", "function").select("perf::TASK-CLOCK", kind="function")
    times = {row["region"]: float(row["value"]) for row in rows if "+0x" in row["region"]}
    assert times[f"bare+{start:#x}"] > 0.9 * sum(times.values())


def test_without_perf_events_the_rest_is_kept():
    measure(program(), "callers", what=(), env=standin(ERRNO=errno.EACCES))
    assert any("call stacks were not sampled" in note for note in summary_of("run")["notes"])
    assert "were not sampled: " in inst("report", "run", "--by", "stack", status=1).stderr
    assert Report("run").value("calls", "marked") == 1


def test_an_older_run_says_that_it_has_no_stacks():
    shutil.copy(TESTS / "data/format-1.h5", Path())
    assert "no call stacks" in inst("report", "format-1.h5", "--by", "stack", status=1).stderr
