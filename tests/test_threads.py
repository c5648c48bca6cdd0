"""Every thread is counted, whoever made it."""

import pytest
from accounts import plain_program, played, program
from harness import (
    FAULTS,
    SANITIZER,
    Report,
    compiled,
    inst,
    is_task_clock_of,
    measure,
    summary_of,
    unharmed,
)
from pytest import approx

# A sanitizer takes faults of its own for each thread.
SLACK = 1.5 if SANITIZER else 0.02


def faults_by_name():
    rows = Report("run", "--by", "thread").select(FAULTS, kind="program")
    return {row["thread_name"]: float(row["value"]) for row in rows}


def test_threads_are_named_for_their_start_function_and_keep_their_results():
    assert unharmed(program(), "every_kind", baseline=plain_program()) == "7 5000\n"
    faults = faults_by_name()
    assert (faults["c11_toucher"], faults["toucher"]) == approx((3000, 5000), rel=SLACK)
    assert Report("run").row(FAULTS)["quality"] == "exact"
    assert Report("run").value("calls") == 1
    assert "toucher" in inst("report", "run", "--by", "thread").stdout


def test_a_std_thread_is_named_for_what_it_runs():
    measure(compiled("programs/std_threads.cpp", "-pthread", compiler="g++"))
    assert faults_by_name()["std::thread(Solver)"] == approx(4000, rel=SLACK)


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitized inst cannot start that early")
def test_a_thread_from_a_librarys_constructor():
    library = compiled("programs/early_thread.c", "-shared", "-fPIC", "-pthread", compiler="gcc")
    flags = ("-fopenmp", "-DINST_DISABLE", "-Wl,--no-as-needed", library)
    measure(compiled("programs/accounts.c", *flags, compiler="instcc"), "every_kind")
    assert faults_by_name()["work_early"] == approx(6000, rel=SLACK)
    assert "every_kind" in summary_of("run")["command"]


def test_brief_threads_fold_into_one_row():
    report = played("brief_threads")
    assert report.value("started_threads") == 2001
    assert faults_by_name()["toucher"] >= 20000 and report.row(FAULTS)["quality"] == "exact"
    assert len(Report("run", "--by", "thread").select("calls")) == 2


def test_threads_that_outlive_the_program_are_counted_to_its_end():
    report = played("pool")
    assert report.value(FAULTS) == approx(12000, rel=SLACK)
    assert report.row(FAULTS)["quality"] == "exact" and summary_of("run")["endings"] == []


def test_idle_helpers_dilute_nothing():
    report = played("beside_helpers", what=("-a", "efficiency,os"))
    assert summary_of("run")["threads"] == 2 and report.value("started_threads") == 8
    assert report.value("thread_time") <= 2 * report.value("time") * 1.01
    assert report.value("Load Balance") >= 0.5
    assert is_task_clock_of(0.6, report.value("CPU Time"), report)
    assert inst("report", "run", "--by", "thread").stdout.count("(idle)") == 6


def test_each_thread_has_its_cpu_time():
    report = played("beside_helpers")
    rows = Report("run", "--by", "thread").select("cpu_time", thread_name="burner")
    assert [float(row["value"]) for row in rows] == [approx(0.3, abs=0.03)]
    assert 0.6 <= report.value("cpu_time") < 0.6 + report.value("unwatched_time") + 0.06


def test_threads_keep_no_low_descriptor():
    assert unharmed(program(), "lowest_numbers", baseline=plain_program()) == "3\n"


def test_many_small_workers_are_all_in_the_split():
    report = played("many_workers")
    assert report.value("split_computing") + report.value("split_kernel") > 0.49
    assert report.value("overhead_time") > 0


def test_a_sleeping_main_thread_is_no_serial_section():
    played("works_late")
    assert "Serial Section" not in {finding["name"] for finding in summary_of("run")["findings"]}
