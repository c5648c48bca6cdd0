"""Events of the kernel's other PMUs and of PAPI's other components, and energy."""

import os
import platform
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
    assert [report.value(STEPS), report.value(RETRIES)] == [1005, 7]
    assert report.row(STEPS)["quality"] == "exact" and report.value(FAULTS) > 0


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
        ("nothing/such/", "no PMU named nothing"),
        ("software/such/", "PMU software has no such event"),
    ],
)
def test_a_missing_event_has_its_own_cause(event, cause):
    measure(scenes(), "pages", 10, what=("-e", event))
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
    measure(scenes(), "pages", 100, what=what, ranks=2, env=standin(FILES=files))
    report = Report("run")
    assert [report.value("Package Energy"), report.value("DRAM Energy")] == approx([5, 0.5])
    assert report.value("Package Power") == approx(5 / report.value("time"))
    assert report.row("power/energy-ram/")["unit"] == "Joules"
    assert report.row("power/energy-ram/", "work")["quality"] == "unavailable"
    assert "5 J" in inst("report", "run").stdout
