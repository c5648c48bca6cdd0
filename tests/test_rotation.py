"""More events than counters: general exploration on a stand-in PMU that has four."""

import platform
from pathlib import Path

import pytest
from budgets import until_some_go_unread
from harness import SANITIZER, Report, compiled, measure, standin
from pytest import approx

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="forces x86 models")
lengthy = pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer makes it too slow")

EXPLORE = ("-a", "general-exploration")
# Findings that are about time, and so come and go with the machine's load.
TIMED_FINDINGS = {"Page-fault Storm", "Serial Section"}


def phases():
    return compiled("programs/phases.c", "-fopenmp", compiler="instcc", env={"INST_CC": "gcc"})


def four_counters():
    return standin("snb", COUNTERS=4)


def rotated_like_whole(*arguments, options=(), output="run"):
    """Checks every metric of every region against a run that counts all events at each entry."""
    if not Path("whole").exists():
        measure(
            phases(), *arguments, what=(*EXPLORE, "--exact"), output="whole", env=standin("snb")
        )
    measure(phases(), *arguments, what=(*EXPLORE, *options), output=output, env=four_counters())
    whole, rotated = Report("whole"), Report(output)
    metrics = {row["name"] for row in whole.rows if row["issue"] and row["region"] == "set-up"}
    metrics -= TIMED_FINDINGS
    assert len(metrics) >= 26
    paths = {row["path"] for row in whole.rows if row["region"] not in ("set-up", "brief")}
    for path in paths:
        for name in metrics:
            row, expected = rotated.row(name, path=path), whole.value(name, path=path)
            assert row["error"] or row["quality"] == "exact", row
            # Hundreds of values are checked; how often two errors suffice is for the simulation.
            allowed = 5 * float(row["error"] or 0) + 0.005 * abs(expected)
            assert abs(float(row["value"]) - expected) <= allowed, (row, expected)
    return rotated


@pytest.mark.parametrize("options", [(), ("--exact",)])
def test_every_metric_comes_from_one_run(options):
    report = rotated_like_whole("serial", 1500, 2, options=options)
    assert len(report.select("calls")) == 6
    assert 0 < float(report.row("DIV Active", "first")["coverage"]) < 0.5
    assert report.row("DIV Active", "first")["quality"] == "estimated"
    once = [row for row in report.select("DIV Active", "set-up") if row["value"] == ""]
    assert once and all("--join" in row["note"] for row in once)


@pytest.mark.parametrize(
    "shape, steps", [("serial", 7000), pytest.param("parallel", 30000, marks=lengthy)]
)
def test_errors_hold_where_only_some_entries_are_read(shape, steps):
    until_some_go_unread(
        lambda options, output: rotated_like_whole(shape, steps, 2, options=options, output=output),
        lambda report: min(
            float(row["coverage"]) for row in report.select("CPU_CLK_UNHALTED.THREAD")
        ),
    )


def test_barriers_pace_one_long_parallel_region():
    rotated_like_whole("team", 1, 2)
    by_thread = Report("run", "--by", "thread").select("DIV Active", "team")
    assert len(by_thread) == 2 and all(row["value"] for row in by_thread)


def test_a_large_part_that_ran_once_widens_the_error_of_the_whole():
    measure(phases(), "seldom", 60, 10**6, what=EXPLORE, env=four_counters())
    report = Report("run")
    unseen = [row["name"] for row in report.rows if row["region"] == "set-up" and not row["value"]]
    rows = [row for name in set(unseen) for row in report.select(name, kind="program")]
    counts = [row for row in rows if row["unit"] == "events" and float(row["value"] or 0) > 0]
    # The set-up is a ninth of the work.
    assert counts and all(float(row["error"]) > 0.05 * float(row["value"]) for row in counts)


@pytest.mark.parametrize("period", [3, 7, 12])
def test_longer_periods(period):
    rotated_like_whole("serial", 2400, period)


@pytest.mark.parametrize("steps", [900, 4000])
def test_phases_that_only_the_outer_loop_shows(steps):
    rotated_like_whole("nested", steps, 2)


def test_draws_fall_on_every_part_of_a_step():
    measure(phases(), "triangular", 3000, 2, what=EXPLORE, env=four_counters())
    inner, step = (Report("run").row("CPU_CLK_UNHALTED.THREAD", name) for name in ("inner", "step"))
    error = float(inner["error"] or 0) + float(step["error"] or 0)
    assert float(inner["value"]) == approx(float(step["value"]), rel=0.005, abs=5 * error)


def test_a_few_long_entries_meet_every_group():
    rotated_like_whole("slow", 30, 2)


def test_a_seldom_entered_region_meets_every_group():
    assert rotated_like_whole("seldom", 1400, 100).value("calls", "output") == 14


@pytest.mark.parametrize(
    "events",
    [EXPLORE, ("-e", "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_MSP,PAPI_L1_DCM,PAPI_L1_ICM,PAPI_BR_CN")],
)
def test_no_counter_outlives_an_exec(events):
    listing = ["/bin/ls", "-l", "/proc/self/fd"]
    listed = measure(phases(), "serial", 500, 2, *listing, what=events, env=four_counters()).stdout
    assert "pipe" in listed and "perf_event" not in listed
    assert any(0 < float(row["coverage"] or 0) < 0.6 for row in Report("run").rows)
