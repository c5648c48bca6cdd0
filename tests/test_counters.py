"""Ratios and failures, under the real PAPI with the stand-in PMU."""

import errno
import os
import platform

import pytest
from harness import (
    FAULTS,
    Report,
    inst,
    kernel_files,
    measure,
    prose,
    ranks_program,
    run,
    scenes,
    standin,
)
from pytest import approx

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="forces x86 models")

RATIOS = ["CPI", "L2 Cache Miss Rate", "Bus Utilization", "Branch Misprediction Performance Impact"]
ASKED = [word for name in RATIOS for word in ("-m", name)]


def two_ranks(model, first, second, *what):
    """Rank 0 touches 10,000 pages and rank 1 30,000, each with its own weights."""
    settings = standin(model)
    preload = f"LD_PRELOAD={os.environ.get('INST_TEST_PRELOAD', '')}:{settings.pop('LD_PRELOAD')}"
    command = ["inst", "run", *ASKED, *what, "-o", "run", "--", ranks_program(), "pages"]
    one, other = (["-np", 1, "env", preload, *extra, *command] for extra in (first, second))
    run("mpirun", *one, ":", *other, env=settings)
    return Report("run")


def test_core2_ratios_are_ratios_of_sums():
    # Cycles, instructions, L2 lines in, bus transactions, bus cycles, misprediction stalls.
    weights = "STANDIN_WEIGHTS=3c={},c0={},7024={},6070={},13c={},10dc={}"
    report = two_ranks(
        "core",
        [weights.format(400, 100, 5, 10, 100, 40)],
        [weights.format(100, 200, 1, 20, 50, 30)],
    )
    expected = [700 / 700, 8 / 700, 2 * 70 / 250, 130 / 700]
    assert [report.value(name, "scene") for name in RATIOS] == approx(expected, rel=1e-3)
    assert report.value("CPI", "scene", "max") == approx(4)


def test_skylake_ratios_are_ratios_of_sums():
    # Cycles, instructions, L2 load misses, last-level misses, mispredicted branches.
    weights = "STANDIN_WEIGHTS=3c={},c0={},10d1={},412e={},c5={}"
    first, second = [weights.format(400, 100, 5, 3, 2)], [weights.format(200, 200, 1, 1, 1)]
    report = two_ranks("skx", first, second, "--set", "peak_bandwidth=1e9")
    traffic = 64 * (10000 * 3 + 30000 * 1) / report.value("time", "scene")
    expected = [1000 / 700, 8 / 700, traffic / 1e9, 20 * 5 / 1000]
    assert [report.value(name, "scene") for name in RATIOS] == approx(expected, rel=1e-3)
    estimate = report.row("Bus Utilization", "scene")
    assert estimate["quality"] == "estimated" and "lower bound" in estimate["note"]


def test_ranks_on_different_models_use_their_own_formulas():
    core = ["STANDIN_WEIGHTS=3c=400,c0=100,7024=5"]
    report = two_ranks(
        "core", core, ["LIBPFM_FORCE_PMU=skx", "STANDIN_WEIGHTS=3c=200,c0=200,10d1=1"]
    )
    assert report.value("CPI", "scene") == approx(1000 / 700, rel=1e-3)
    assert report.value("L2 Cache Miss Rate", "scene") == approx(8 / 700, rel=1e-3)


def test_join_makes_ratios_across_passes_without_adding():
    rig = standin("snb", WEIGHTS="3c=300,c0=100,c5=3")
    measure(scenes(), "pages", 1000, what=("-e", "cycles,instructions"), output="one", env=rig)
    measure(scenes(), "pages", 1000, what=("-e", "cycles,branch-misses"), output="two", env=rig)
    inst("merge", "one", "two", "--join", "-o", "both.h5")
    report = Report("both.h5", "-m", "cpi", "-m", "branch-impact", "-e", "cycles")
    assert report.value("cycles", "work") == approx(300000, rel=0.01)
    assert report.value("calls", "work") == 1
    assert report.value("CPI", "work") == approx(3)
    assert report.value(RATIOS[3], "work") == approx(0.2)


def cause_of(event, env):
    run(scenes(), "pages", 100, env={**env, "INST_EVENTS": event, "INST_OUTPUT": "run"})
    row = Report("run").row(event, "work")
    assert (row["value"], row["quality"]) == ("", "unavailable")
    return row["note"]


@pytest.mark.parametrize(
    "event, settings, cause",
    [
        ("cycles", {"ERRNO": errno.ENOENT}, "no PMU"),
        ("cycles", {"ERRNO": errno.EMFILE}, "ulimit -n"),
        ("cycles", {"TAKEN": 1}, "never scheduled"),
        ("BUS_TRANS_ANY.ALL_AGENTS", {}, "no such event on this model"),
    ],
)
def test_each_gap_has_its_cause(event, settings, cause):
    assert cause in cause_of(event, standin("skx", **settings))


@pytest.mark.parametrize(
    "event, level, cause", [("cycles", "3", "perf_event_paranoid is 3"), ("cs", "2", "kernel-only")]
)
def test_missing_permission_names_the_setting(event, level, cause):
    files = kernel_files({"proc/sys/kernel/perf_event_paranoid": level})
    assert cause in cause_of(event, standin("skx", ERRNO=errno.EACCES, FILES=files))


def test_a_processor_that_papi_does_not_know_counts_through_the_kernel():
    rig = standin("none", WEIGHTS="0=300,1=100") | {"INST_ARCH": "any"}
    assert "unknown processor" in cause_of("L2_RQSTS.MISS", rig)
    measure(scenes(), "pages", 1000, what=("-m", "cpi", "-e", FAULTS), output="generic", env=rig)
    assert Report("generic").value("CPI", "work") == approx(3)
    assert Report("generic").value(FAULTS, "work") == approx(1000, rel=0.01)


def test_a_constant_zero_and_an_impossible_share_are_doubted():
    rig = standin("skx", WEIGHTS="10d1=0,c4=1,c5=3")
    what = ("-m", "l2-cache-miss-rate", "-m", "branch-misprediction-ratio")
    measure(scenes(), "pages", 1000, what=what, env=rig)
    report = Report("run")
    for name, doubt in [(RATIOS[1], "stayed 0"), ("Branch Misprediction Ratio", "suspect")]:
        assert doubt in report.row(name)["note"] and report.row(name)["quality"] != "exact"


def test_memory_controllers_count_once_per_socket():
    unit = {
        "type": "40",
        "cpumask": "0,1",
        "format/event": "config:0-7",
        "format/umask": "config:8-15",
        "events/cas_count_read": "event=0x04,umask=0x03",
        "events/cas_count_write": "event=0x04,umask=0x0c",
    }
    folder = "sys/bus/event_source/devices/uncore_imc_"
    files = kernel_files({f"{folder}{n}/{k}": v for n in range(3) for k, v in unit.items()})
    what = ("-m", "memory-traffic")
    measure(scenes(), "pages", 1000, what=what, ranks=2, env=standin("skx", FILES=files))
    nodes = Report("run", "--by", "node")
    # Reads and writes, on 3 channels of 2 sockets, however many ranks there are.
    assert nodes.value("Memory Traffic") == 64 * 2 * 3 * 2 * 1000000
    assert nodes.row("Memory Traffic")["quality"] == "exact"
    assert nodes.row("Memory Traffic", "work")["quality"] == "estimated"


def test_the_default_analysis_mixes_no_software_event_with_hardware_ones():
    plan = inst("plan", env=standin("skx")).stdout
    assert "INST_RETIRED.ANY" in plan and "perf::" not in plan


def test_doctor_finds_a_miscounting_pmu_and_calibrates(tmp_path):
    settings = {**standin("skx", COUNTERS=4), "XDG_CONFIG_HOME": tmp_path}
    text = prose(inst("doctor", "--calibrate", env=settings).stdout)
    assert "4 general ones free" in text and "page-faults ok" in text
    assert "instructions WRONG" in text and "as calibrated" in text
    measure(scenes(), "pages", 1000, what=("-m", "bus-utilization"), env=settings)
    assert "peak_bandwidth" in Report("run").row("Bus Utilization")["note"]
    assert Report("run", env={"XDG_CONFIG_HOME": tmp_path}).value("Bus Utilization") > 0
