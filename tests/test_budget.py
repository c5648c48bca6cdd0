"""Reading counters on a subset of entries, and the limits on regions."""

import pytest
from harness import FAULTS, Report, measure, run, scenes, summary_of
from pytest import approx


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")
    measure(scenes(), "fine_grained", cwd=folder)
    return Report(folder / "run")


def test_calls_stay_exact_and_counts_carry_their_error(report):
    assert report.value("calls", "tiny") == 30000
    row = report.row(FAULTS, "tiny")
    assert row["quality"] == "estimated" and float(row["coverage"]) < 0.9
    assert abs(float(row["value"]) - 60000) < max(5 * float(row["error"]), 3000)


def test_a_cheap_region_is_exact(report):
    assert report.row(FAULTS, "cheap")["quality"] == "exact"


def test_rare_long_entries_are_not_missed(report):
    assert report.value(FAULTS, "mostly idle") == approx(60000, rel=0.05)


def test_an_enclosing_region_inherits_its_workers_estimate(report):
    assert report.row(FAULTS, "around")["quality"] == "estimated"
    assert report.value(FAULTS, "around") == approx(32000, rel=0.1)


def test_an_entry_after_a_pause_stands_for_itself_alone():
    measure(scenes(), "bursts")
    row = Report("run").row(FAULTS, "burst")
    assert abs(float(row["value"]) - 1000) < max(3 * float(row["error"] or 0), 100)


def test_exact_reads_every_entry():
    measure(scenes(), "fine_grained", what=("-e", FAULTS, "--exact"))
    row = Report("run").row(FAULTS, "tiny")
    assert row["quality"] == "exact" and float(row["value"]) == approx(60000, rel=0.001)
    assert summary_of("run")["overhead"] > 0
    assert "too short" in Report("run").row(FAULTS, "mostly idle")["note"]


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
