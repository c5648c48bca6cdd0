"""More events than counters: general exploration on a stand-in PMU that has four."""

import platform
from pathlib import Path

import pytest
from budgets import until_some_go_unread
from harness import Report, compiled, measure, standin
from pytest import approx

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="forces x86 models")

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
            expected = whole.value(name, path=path)
            assert rotated.value(name, path=path) == approx(expected, rel=0.03), (path, name)
    return rotated


@pytest.mark.parametrize("options", [(), ("--exact",)])
def test_every_metric_comes_from_one_run(options):
    report = rotated_like_whole("serial", 1500, 2, options=options)
    assert len(report.select("calls")) == 6
    assert 0 < float(report.row("DIV Active", "first")["coverage"]) < 0.5
    assert report.row("DIV Active", "first")["quality"] == "estimated"
    once = [row for row in report.select("DIV Active", "set-up") if row["value"] == ""]
    assert once and all("--join" in row["note"] for row in once)


@pytest.mark.parametrize("shape, steps", [("serial", 7000), ("parallel", 30000)])
def test_phases_cancel_where_only_some_entries_are_read(shape, steps):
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


def test_a_large_part_that_ran_once_makes_the_whole_doubtful():
    for steps, is_doubtful in [(60, True), (3000, False)]:
        measure(phases(), "seldom", steps, 10**6, what=EXPLORE, output=steps, env=four_counters())
        notes = [row["note"] for row in Report(steps).rows if row["kind"] == "program"]
        assert any("taken to be like the rest" in note for note in notes) == is_doubtful


@pytest.mark.parametrize("cycle", [3, 4])
def test_longer_cycles_of_phases(cycle):
    rotated_like_whole("serial", 2400, cycle)


@pytest.mark.parametrize("steps", [900, 4000])
def test_the_outer_loop_sets_the_pace(steps):
    rotated_like_whole("nested", steps, 2)


def test_pairs_fall_on_every_part_of_a_step():
    measure(phases(), "triangular", 3000, 2, what=EXPLORE, env=four_counters())
    cycles = [Report("run").value("CPU_CLK_UNHALTED.THREAD", name) for name in ("inner", "step")]
    assert cycles[0] == approx(cycles[1], rel=0.1)


def test_a_few_long_entries_get_their_groups_in_pairs():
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
