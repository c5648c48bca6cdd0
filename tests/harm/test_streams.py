"""inst leaves the program's stdio alone, and is silent in what the program starts."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import FAULTS, Report, finish, inst, measure, run, standin, start, summary_of
from pytest import approx
from trials import baseline, built, play, wait_until

NO_PMU = {"ERRNO": 2}


def ending():
    return " ".join(summary_of("run")["endings"])


@pytest.mark.parametrize(
    "command", ["%s answers 2>&1", "%s answers", "(sleep .2; %s answers 2>&1) &"]
)
def test_a_child_says_nothing(command):
    job = inst(
        "run", "-e", "cycles", "--", baseline("streams"), "asks", command, env=standin(**NO_PMU)
    )
    assert job.stdout == "[42\n]\n"
    assert job.stderr.count("cannot count") == job.stderr.count("results are in") == 1


def test_nor_does_the_child_of_a_program_that_measures_itself():
    job = run(built("streams"), "asks", "%s answers 2>&1")
    assert job.stdout == "[42\n]\n" and job.stderr.count("results are in") == 1


def test_nor_one_whose_output_a_script_takes():
    script = f'echo "[$({baseline("streams")} answers 2>&1)]"'
    assert inst("run", "--", "sh", "-c", script).stdout == "[42\n]\n".replace("\n]", "]")


def test_the_default_analysis_without_a_pmu_is_only_a_note():
    assert measure(baseline("streams"), "answers", what=(), env=standin(**NO_PMU)).stderr == ""
    assert "no PMU" in inst("report", "run").stdout


def test_the_order_of_buffered_streams():
    assert sorted(play("streams", "interleaves").split()) == ["first", "second"]


def test_what_was_never_flushed_stays_so():
    assert play("streams", "drops_its_output") == ""


def test_a_closed_pipe_ends_the_program():
    words = "inst", "run", "-e", FAULTS, "-o", "run", "--", built("streams"), "writes_when_told"
    reader, writer = os.pipe()
    process = start(*words, stdin=subprocess.PIPE, stdout=writer)
    os.close(writer)
    os.close(reader)
    finish(process, -signal.SIGPIPE)
    assert "SIGPIPE" in ending()
    assert Report("run").value(FAULTS, "work") == approx(1000, rel=0.01)


def test_a_program_that_is_stuck_in_its_last_flush_can_be_ended():
    reader, writer = os.pipe()
    process = start(built("streams"), "sticks", stdout=writer, env={"INST_OUTPUT": "run"})
    wait_until(lambda: inst("report", "run", status=None).stdout.count("work") and not ending())
    process.terminate()
    finish(process, -signal.SIGTERM)
    os.close(reader)
    os.close(writer)
    assert "SIGTERM" in ending()


def test_output_is_out_before_the_sealing_starts(tmp_path):
    """A launcher may kill a rank that lingers."""
    with open("out", "w") as out:
        trace = "strace", "-f", "-o", "trace", "-e", "trace=write,execve"
        if run(*trace, "true", status=None).returncode:
            pytest.skip("strace cannot run here")
        run(*trace, built("streams"), "answers", stdout=out, env={"INST_OUTPUT": "run"})
    calls = Path("trace").read_text()
    assert calls.index('write(1, "42') < calls.index('"seal"')
