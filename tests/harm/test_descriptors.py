"""inst's file descriptors are out of the program's way, and it keeps off the program's."""

import os
from pathlib import Path

import pytest
from harness import FAULTS, Report, inst, measure, plain, run, summary_of
from pytest import approx
from trials import built, limited, play

# PAPI's own, the kernel's beside PAPI, and a sampler's.
EVERY_KIND = ("-e", f"{FAULTS},software/config=5/", "--sample", FAULTS)
LIMITS = {
    "roomy": None,
    "raisable": limited(NOFILE=(256, 1024)),
    "tight": limited(NOFILE=(256, 256)),
}


@pytest.mark.parametrize("way", ["closefrom", "close_range", "syscall", "loop"])
@pytest.mark.parametrize("room", LIMITS)
def test_closing_everything_stops_nothing(way, room):
    if way.startswith("close") and way not in run("nm", "-D", built("descriptors")).stdout:
        pytest.skip("this C library lacks the call")
    options = {"what": EVERY_KIND, "preexec_fn": LIMITS[room]}
    assert play("descriptors", "reuses", way, **options) == "3: whole\n"
    row = Report("run").row(FAULTS, "after")
    assert row["quality"] == "exact" and float(row["value"]) == approx(2000, rel=0.01)


def test_the_program_can_take_any_number():
    options = {"preexec_fn": limited(NOFILE=(256, 256)), "what": EVERY_KIND}
    assert play("descriptors", "reuses", "loop", "everywhere", **options) == "3: whole\n"
    assert Report("run").value(FAULTS, "after") == approx(2000, rel=0.01)


@pytest.mark.parametrize("room", LIMITS)
def test_counting_stops_with_the_cause_after_a_bare_close(room):
    options = {"what": EVERY_KIND, "preexec_fn": LIMITS[room]}
    assert play("descriptors", "reuses", "bare", "everywhere", **options) == "3: whole\n"
    report = Report("run")
    assert report.value(FAULTS, "before") == approx(1000, rel=0.01)
    assert report.row(FAULTS, "after")["quality"] == "unavailable"
    assert "closed the counters" in report.row(FAULTS, "after")["note"]
    assert report.value("calls", "after") == 1 and not summary_of("run")["partial"]


def test_a_reused_number_is_never_read_written_or_closed():
    options = {"what": EVERY_KIND, "preexec_fn": LIMITS["tight"]}
    assert play("descriptors", "guards", **options).startswith("0 lost, at 0, 0 blocks")


@pytest.mark.parametrize("closed", [(), (0,), (2,), (0, 2)])
def test_no_low_number_is_taken(closed):
    # The inst command has its own start, so the program is linked with inst instead.
    def close():
        for number in closed:
            os.close(number)

    settings = {"INST_EVENTS": FAULTS, "INST_SAMPLE": FAULTS, "INST_OUTPUT": "run"}
    before = run(plain("harm/descriptors.c", "-fopenmp", "-w"), "lowest", preexec_fn=close)
    assert (
        run(built("descriptors"), "lowest", preexec_fn=close, env=settings).stdout == before.stdout
    )
    assert Report("run").value(FAULTS, "lowest@") == approx(300, rel=0.1)


def test_the_program_keeps_its_whole_limit():
    assert play("descriptors", "exhausts", preexec_fn=limited(NOFILE=(64, 1024))) == "61 of 64\n"
    assert Report("run").value(FAULTS, "exhausts@") == approx(800, rel=0.1)
    assert Report("run").value(FAULTS, "full") == approx(500, rel=0.01)


def test_a_forked_child_has_none():
    assert play("descriptors", "forks", what=EVERY_KIND) == "0 open\n"
    assert Report("run").value(FAULTS, "after") == approx(2000, rel=0.01)


def test_dup2_never_meets_a_counter_that_is_being_opened():
    assert play("descriptors", "redirects_while_threads_start") == "0 failures\n"


def test_a_shells_redirections():
    script = "exec 3>a 9>b 200>c 255>d; echo 1 >&3; echo 2 >&200; cat a b c d; ls /proc/$$/fd/4"
    Path("script").write_text(f"#!/bin/bash\n{script} 2>/dev/null\n")
    job = measure("bash", "script", status=2)
    assert job.stdout == run("bash", "script", status=2).stdout == "1\n2\n"
    assert job.stderr.count("\n") == job.stderr.count("inst: nothing was measured") == 1


def test_a_file_in_place_of_standard_error_gets_no_message():
    inst("run", "--", built("descriptors"), "logs_to_two")
    assert Path("log").read_text() == "data\n"
