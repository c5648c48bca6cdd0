"""Reading counters on a subset of entries, and the limits on regions."""

import pytest
from budgets import until_some_go_unread
from harness import FAULTS, Report, compiled, measure, run, scenes, summary_of
from pytest import approx


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")

    def measure_with(options, output):
        measure(scenes(), "fine_grained", what=("-e", FAULTS, *options), output=folder / output)
        return Report(folder / output)

    def coverage_of(report):
        return max(float(report.row(FAULTS, name)["coverage"]) for name in ("tiny", "around"))

    return until_some_go_unread(measure_with, coverage_of)


def test_calls_stay_exact_and_counts_carry_their_error(report):
    assert report.value("calls", "tiny") == 30000
    row = report.row(FAULTS, "tiny")
    assert row["quality"] == "estimated" and float(row["coverage"]) < 0.9
    assert abs(float(row["value"]) - 60000) < max(5 * float(row["error"]), 3000)


def test_a_cheap_region_is_exact(report):
    assert report.row(FAULTS, "cheap")["quality"] == "exact"


def test_the_error_covers_rare_long_entries(report):
    """How sure their counts are depends on the time since the last read, and so on the machine.
    The unit tests, whose clock is simulated, show that they are not missed."""
    row = report.row(FAULTS, "mostly idle")
    assert abs(float(row["value"]) - 60000) < max(3 * float(row["error"] or 0), 3000)


def test_an_enclosing_region_inherits_its_workers_estimate(report):
    assert report.row(FAULTS, "around")["quality"] == "estimated"
    assert report.value(FAULTS, "around") == approx(32000, rel=0.1)


def test_an_entry_after_a_pause_stands_for_itself_alone():
    measure(scenes(), "bursts")
    row = Report("run").row(FAULTS, "burst")
    assert abs(float(row["value"]) - 1000) < max(3 * float(row["error"] or 0), 100)


def irregular(shape):
    """The truth, and a report in which some entries went unread."""
    program = compiled("programs/irregular.c", compiler="instcc", env={"INST_CC": "gcc"})
    printed = []

    def measure_with(options, output):
        printed.append(measure(program, shape, what=("-e", FAULTS, *options), output=output).stdout)
        return Report(output)

    report = until_some_go_unread(measure_with, lambda r: float(r.row(FAULTS, "work")["coverage"]))
    return int(printed[-1]), report


def test_a_region_gets_no_counts_from_before_it():
    _, report = irregular("after")
    assert report.value(FAULTS, "work") < 10 and report.value(FAULTS) >= 2000


@pytest.mark.parametrize("one_in", [10, 100, 1000, 10000])
def test_the_error_covers_bursts(one_in):
    truth, report = irregular(one_in)
    row = report.row(FAULTS, "work")
    assert abs(float(row["value"]) - truth) <= 5 * float(row["error"]) + 10
    assert report.value(FAULTS, "neighbour") < 10
    assert float(row["error"]) <= report.value(FAULTS), "no part is in more doubt than the whole"


def test_exact_reads_every_entry():
    measure(scenes(), "fine_grained", what=("-e", FAULTS, "--exact"))
    row = Report("run").row(FAULTS, "tiny")
    assert row["quality"] == "exact" and float(row["value"]) == approx(60000, rel=0.001)
    assert summary_of("run")["overhead"] > 0


def test_empty_regions_are_too_short_to_trust_and_a_sleeping_one_is_not():
    exact = ("-e", FAULTS, "--exact")
    measure(scenes(), "limits", what=exact, output="empty")
    notes = [row["note"] for row in Report("empty").select(FAULTS, "generated")]
    # Each is entered once, and a few of them may have been interrupted.
    assert sum("too short" in note for note in notes) > len(notes) / 2
    measure(scenes(), "contended", what=exact, output="sleeping")
    assert "too short" not in Report("sleeping").row(FAULTS, "contended@")["note"]


def test_recursion_and_generated_names_fold():
    measure(scenes(), "limits")
    report = Report("run")
    assert report.value("calls", "(deeper regions)") == 400
    assert (
        report.value("calls", "(other regions)") + len(report.select("calls", "generated")) == 5000
    )


def test_disabled_leaves_nothing(tmp_path):
    assert run(scenes(), "pages", 10, env={"INST_DISABLE": 1}).stderr == ""
    assert not list(tmp_path.iterdir())
