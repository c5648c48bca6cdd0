"""Events of the kernel's other PMUs and of PAPI's other components, and energy."""

import os
import platform
import re
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    Report,
    compiled,
    inst,
    kernel_files,
    measure,
    prose,
    run,
    scenes,
    standin,
)
from pytest import approx

DEVICES = "sys/bus/event_source/devices"
STEPS, RETRIES = "sde:::solver::steps", "sde:::solver::retries"


def components():
    return prose(inst("doctor").stdout).partition("PAPI components")[2].partition(" PMU ")[0]


def own_events():
    if "sde" not in components() or not Path("/usr/include/sde_lib.h").exists():
        pytest.skip("needs PAPI's sde component")
    return compiled("programs/own_events.c", "-lsde", compiler="instcc", env={"INST_CC": "gcc"})


def test_a_programs_own_events_count_once_for_the_process():
    measure(own_events(), what=("--exact", "-e", f"{STEPS},{FAULTS},{RETRIES}"))
    report = Report("run")
    assert [report.value(STEPS, region) for region in ("first", "second")] == [1000, 5]
    assert [report.value(STEPS), report.value(RETRIES)] == [1025, 7]
    assert report.row(STEPS)["quality"] == "exact" and report.value(FAULTS) > 0


@pytest.mark.parametrize("ending", ["withdraws", "reuses", "leaves"])
def test_an_event_that_cannot_be_read_to_the_end_takes_no_other_with_it(ending):
    measure(own_events(), ending, what=("--exact", "-e", f"{STEPS},{FAULTS}"))
    report = Report("run")
    assert (report.value(STEPS), report.row(STEPS)["quality"]) == (1005, "partial")
    assert report.value(STEPS, "first") == 1000 and report.value(FAULTS) >= 1000
    assert (
        "good read" in report.row(STEPS)["note"] and "good read" not in report.row(FAULTS)["note"]
    )


@pytest.mark.skipif(os.geteuid() != 0, reason="needs privilege")
def test_a_tracepoint_counts_in_the_kernel():
    mount = "mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug"
    there = f"{mount} && ls /sys/kernel/debug/tracing/events/sched/sched_switch"
    if run("unshare", "-m", "sh", "-c", there, status=None).returncode:
        pytest.skip("needs debugfs with tracepoints")
    job = "inst run -o run -e sched:sched_switch -- sleep 0.01"
    run("unshare", "-m", "sh", "-c", f"{mount} && {job}")
    assert Report("run").value("sched:sched_switch") >= 1


def test_an_event_that_the_program_never_defines_is_doubted():
    measure(own_events(), what=("-e", "sde:::solver::stepz"))
    row = Report("run").row("sde:::solver::stepz")
    assert row["quality"] != "exact" and "stayed 0" in row["note"]


def test_a_definition_may_use_a_component():
    Path("own.inst").write_text(
        f'M = metric("Retry Share")\nM.formula = event("{RETRIES}") / event("{STEPS}")\n'
    )
    measure(own_events(), what=("--exact", "--defs", "own.inst", "-m", "retry-share"))
    assert Report("run").value("Retry Share", "first") == approx(0.007)


@pytest.mark.parametrize(
    "event, cause",
    [
        ("nothing:::such", "built without the component nothing"),
        ("nothing:such", "no such tracepoint"),
        ("nothing/such/", "no PMU named nothing"),
        ("software/such/", "PMU software has no such event"),
    ],
)
def test_a_missing_event_has_its_own_cause(event, cause):
    # Where PAPI knows the processor, inst run would refuse some of these beforehand.
    run(scenes(), "pages", 10, env={"INST_OUTPUT": "run", "INST_EVENTS": event})
    assert cause in Report("run").row(event)["note"]


def test_no_gpu_runtime_is_looked_for_unasked():
    if "rocm_smi" not in components() or platform.machine() != "x86_64":
        pytest.skip("needs PAPI's rocm_smi component, and an x86 model")

    def looks_for_it(events):
        settings = {"LD_DEBUG": "libs", "INST_OUTPUT": "run", "INST_EVENTS": events}
        return "librocm_smi" in run(scenes(), "pages", 10, env=standin("skx") | settings).stderr

    # PAPI asks every component about a name that it does not know.
    assert [looks_for_it("r1234"), looks_for_it("rocm_smi:::any")] == [False, True]


@pytest.mark.skipif(
    not Path(f"/{DEVICES}/msr/events/tsc").exists() or os.geteuid() != 0,
    reason="needs the kernel's msr PMU, and privilege",
)
def test_the_time_stamp_counter_is_each_threads():
    measure(scenes(), "pages", 20000, what=("--exact", "-e", "msr/tsc/,task-clock"))
    report = Report("run")
    cycles_per_nanosecond = report.value("msr/tsc/", "work") / report.value("task-clock", "work")
    assert 0.2 < cycles_per_nanosecond < 8 and report.row("msr/tsc/")["quality"] == "exact"


def test_energy_is_in_joules_and_once_per_socket():
    power = {"type": "41", "cpumask": "0,1", "format/event": "config:0-7"}
    for event, scale in ("pkg", "2.5e-6"), ("ram", "2.5e-7"):
        power |= {f"events/energy-{event}": "event=0x02", f"events/energy-{event}.scale": scale}
        power |= {f"events/energy-{event}.unit": "Joules"}
    files = kernel_files({f"{DEVICES}/power/{name}": text for name, text in power.items()})
    what = ("-a", "energy", "-e", "power/energy-ram/")
    rig = standin(FILES=files)
    measure(scenes(), "pages", 100, what=what, ranks=2, env=rig)
    report = Report("run")
    assert [report.value("Package Energy"), report.value("DRAM Energy")] == approx([5, 0.5])
    assert report.value("Package Power") == approx(5 / report.value("time"))
    assert report.row("power/energy-ram/")["unit"] == "Joules"
    assert report.row("power/energy-ram/", "work")["quality"] == "unavailable"
    assert re.search(r"Package Energy +5 J *\n", inst("report", "run").stdout)
    assert "power/energy-ram/  [counts here]" in inst("list", "events", env=rig).stdout
