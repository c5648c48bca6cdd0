"""What inst cannot see is declared, and a run that measured nothing says so."""

import os
import shutil
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    TESTS,
    Report,
    compiled,
    has,
    inst,
    measure,
    plain,
    prose,
    run,
    summary_of,
)
from pytest import approx


def balance():
    return Report("run", "-a", "efficiency").row("Load Balance")


def notes():
    return " ".join(summary_of("run")["notes"])


def blind_spots():
    extension = compiled("programs/mpi_extension.c", "-shared", "-fPIC", compiler="gcc")
    return compiled("programs/blind_spots.c", extension)


def serial(*flags):
    Path("serial.c").write_text("int main(void) { return 3; }\n")
    run("gcc", "serial.c", *flags, "-o", "serial")
    return "./serial"


def test_ranks_without_mpi_have_no_exact_efficiency():
    measure("/bin/true", ranks=2)
    assert balance()["quality"] == "estimated" and "saw no MPI" in balance()["note"]
    assert "findings on MPI or on uneven ranks may be missing" in prose(inst("merge", "run").stdout)
    assert Report("run").row("time")["quality"] == "exact"


def test_an_old_result_without_mpi_keeps_its_numbers():
    row = Report(TESTS / "data/format-1.h5", "-a", "efficiency").row("Parallel Efficiency")
    assert (float(row["value"]), row["quality"]) == (approx(0.95750155), "estimated")


def test_a_lone_process_needs_no_mpi():
    measure("/bin/true")
    assert balance()["quality"] == "exact" and "MPI" not in notes()


def test_an_extension_that_is_only_imported_or_asked_about_hides_nothing():
    measure(blind_spots(), "plain", ranks=2)
    assert balance()["quality"] == "exact" and "MPI" not in notes()


def test_a_call_that_inst_does_not_know_is_declared():
    measure(blind_spots(), "extension", ranks=2)
    assert balance()["quality"] == "estimated" and "only in part" in balance()["note"]
    assert "MPIX_" in notes()


def test_a_tool_that_goes_round_the_imports_is_declared():
    program = compiled("programs/mpi_bytes.c", TESTS / "programs/mpi_tool.c", "-DBY_LOOKUP", "-ldl")
    assert measure(program, ranks=2).stdout.count("tool saw 1 and 1") == 2
    assert balance()["quality"] == "estimated" and "functions of its own" in notes()


def test_ranks_on_which_mpi_was_not_seen_to_start_are_counted():
    Path("hidden.c").write_text(
        "#include <dlfcn.h>\n"
        "int MPI_Init(int *count, char ***words)\n"
        '{ return ((int (*)(int *, char ***))dlsym(RTLD_NEXT, "MPI_Init"))(count, words); }\n'
    )
    seen = compiled("programs/mpi_bytes.c")
    hidden = compiled("programs/mpi_bytes.c", Path("hidden.c").resolve(), "-ldl")
    rank = ["-np", 1, "inst", "run", "-o", "run", "--"]
    run("mpirun", *rank, seen, ":", *rank, hidden)
    assert balance()["quality"] == "estimated"
    assert "did not see MPI start on 1 of 2 ranks" in notes()


def spawn_behind(*words):
    """Open MPI joins two jobs by TCP, so they get a network of their own."""
    if not has("ip") or run("unshare", "-rn", "true", status=None).returncode != 0:
        pytest.skip("needs a network namespace")
    apart = [
        "unshare",
        "-rn",
        "sh",
        "-c",
        'PATH=$PATH:/usr/sbin; ip link set lo up && exec "$@"',
        "sh",
    ]
    over_tcp = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    run(*apart, *words, blind_spots(), "spawn", env=over_tcp)


def test_spawned_processes_get_a_word():
    spawn_behind("mpirun", "-np", 1, "inst", "run", "-o", "run")
    assert "MPI_Comm_spawn started are not in this result" in notes()
    assert Report("run").value("calls", "MPI_Comm_spawn") == 1


def test_spawned_processes_are_a_launch_of_their_own_behind_inst_run():
    spawn_behind("inst", "run", "-o", "run", "--", "mpirun", "-np", 1)
    rows = Report("run").select("calls", "MPI_Comm_disconnect")
    assert len({row["launch"] for row in rows}) == 2


@pytest.mark.parametrize("events", [FAULTS, f"task-clock,{FAULTS}"])
def test_prctl_pauses_the_programs_counters_only(events):
    program = compiled("programs/paused_counters.c", compiler="instcc", env={"INST_CC": "gcc"})
    output = measure(program, what=("-e", events, "--exact")).stdout
    assert output == run(plain("programs/paused_counters.c")).stdout
    assert output == "first paused\nsecond counted\nthird paused\n"
    counts = [Report("run").value(FAULTS, name) for name in ("first", "second", "third")]
    assert counts == approx([1000, 2000, 3000], abs=5)


def said(*command, status=3, **options):
    """What inst says of a command that leaves no result."""
    lines = measure(*command, status=status, **options).stderr.splitlines()
    assert not list(Path().glob("run/*")) and len(lines) == 1
    return lines[0]


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_cleared_environment_is_named_once(ranks):
    assert "true starts without inst's LD_PRELOAD" in said(
        "env", "-i", "true", status=0, ranks=ranks
    )


@pytest.mark.parametrize(
    "command", [["./serial"], ["env", "./serial"], ["sh", "-c", "exec ./serial 1"]]
)
def test_a_static_program_is_named_once(command):
    serial("-static")
    assert "./serial is linked statically" in said(*command)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_setuid_program_is_measured_or_named():
    shutil.chown(serial(), "nobody")
    Path("serial").chmod(0o4755)
    # The file system or the container may ignore the bit.
    message = measure("./serial", status=3).stderr
    assert ("is setuid" in message) != bool(list(Path().glob("run/*")))


@pytest.mark.parametrize(
    "command, status",
    [
        (["sh", "-c", "exit 3"], 3),
        (["bash", "-c", "exec ls -d ."], 0),
        (["sh", "-c", "env -i ./serial; exit $?"], 3),
        (["mpirun", "-np", 2, "sh", "-c", "exit 0"], 0),
    ],
)
def test_a_command_of_bystanders_says_that_nothing_was_measured(command, status):
    serial()
    assert said(*command, status=status).startswith("inst: nothing was measured")


def test_only_a_new_result_counts_as_one():
    script = f"{serial()} 1; exec ls -d ."
    assert measure("bash", "-c", script).stderr == ""
    assert "nothing was measured" in measure("sh", "-c", "exit 0").stderr
    assert measure("bash", "-c", script).stderr == ""
