"""Recognizing processors, and counting on those that PAPI does not know or takes for another."""

import platform
import re
from pathlib import Path

import pytest
from harness import (
    Report,
    compiled,
    inst,
    kernel_files,
    measure,
    prose,
    scenes,
    standin,
    summary_of,
)
from pytest import approx

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="is about x86 models")
NO_MODEL = "none"  # forced on libpfm, which then knows no processor


def plan_for(arch, *words):
    return inst("plan", "--arch", arch, *words).stdout


def groups_of(arch, *events):
    plan = plan_for(arch, *[word for event in events for word in ("-e", event)])
    return len(re.findall("^Group", plan, re.MULTILINE))


def test_ids_and_product_names_lead_to_their_models():
    models = {
        "GenuineIntel-6-55-4": "skx",
        "GenuineIntel-6-55-7": "clx",
        "GenuineIntel-6-CF-2": "emr",
        "GenuineIntel-6-AD-1": "gnr",
        "GenuineIntel-6-AF-3": "srf",
        "GenuineIntel-19-01-0": "intel",
        "AuthenticAMD-23-01-2": "amd",
        "AuthenticAMD-25-01-1": "amd64_fam19h_zen3",
        "AuthenticAMD-25-61-2": "amd64_fam19h_zen4",
        "AuthenticAMD-25-A0-2": "amd64_fam19h_zen4",
        "AuthenticAMD-26-11-0": "amd64_fam1ah_zen5",
        "AuthenticAMD-26-50-0": "amd",
        "Arm-6D-D49-r0p0": "arm_n2",
        "Arm-41-D49-r0p3": "arm_n2_r0p3",
        "Arm-41-D84-r0p1": "arm_v3",
        "Arm-46-001-r1p0": "arm_a64fx",
        "Arm-C0-AC3-r0p0": "arm",
        "grace": "arm_v2",
        "Graviton4": "arm_v2",
    }
    assert {name: plan_for(name).split()[2].rstrip(",") for name in models} == models


@on_x86
def test_cpuid_agrees_with_the_kernel():
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    own = f"{facts['vendor_id']}-{facts['cpu family']}-{int(facts['model']):02X}"
    own += f"-{int(facts['stepping']):X}"
    measure(scenes(), "pages", 10)
    assert f"({own})" in prose(inst("doctor").stdout)
    assert plan_for(own).split()[2].rstrip(",") in inst("report", "run").stdout


@on_x86
def test_another_vendors_model_is_warned_of():
    measure(scenes(), "pages", 10, what=("--arch", "grace"), env=standin(NO_MODEL))
    assert "do not trust the hardware ratios" in prose(inst("report", "run").stdout)


def test_a_wrong_arch_is_refused():
    refused = inst("run", "--arch", "zen55", "--", "true", status=2)
    assert "unknown architecture 'zen55'" in refused.stderr and "zen5" in refused.stderr[30:]
    assert "unknown architecture" in inst("plan", env={"INST_ARCH": "x"}, status=2).stderr


@on_x86
@pytest.mark.parametrize(
    ("event", "words"),
    [
        ("r1c2:c=300", "cannot take 'c=300'"),
        ("UOPS_ISSUED.ANY:c=300:i=1", "cannot take 'c=300'"),
        ("UOPS_ISSUED.ANY:c=1:zz=1", "cannot take 'zz=1'"),
        ("UOPS_ISSUET.ANY:c=1", "unknown event"),
    ],
)
def test_a_wrong_modifier_is_told_from_a_wrong_event(event, words):
    assert words in inst("plan", "--arch", "skx", "-e", event, status=2).stderr


# The weights of cycles, instructions and stalled slots, and the share of the slots that these are.
STALLED = {
    "emr": ("3c=100,c0=50,1a4=600,2a4=240", 0.4),
    "gnr": ("3c=100,c0=50,1a4=600,2a4=240", 0.4),
    "srf": ("3c=100,c0=50,74=240", 0.4),
    "zen5": ("76=100,c0=50,100001ea0=240", 0.3),
    "arm_n2": ("11=100,8=50,3d=240,10=6", 0.3),
    "arm_v3": ("11=100,8=50,3d=240", 0.24),
    "a64fx": ("11=100,8=50,24=24", 0.24),
}
NEVER_THERE = {"zen5": {"L3 Miss Ratio"}, "a64fx": {"L3 Miss Ratio", "L3 Cache Miss Rate"}}


@pytest.mark.parametrize("arch", STALLED)
def test_a_new_processor_counts_without_papi(arch):
    weights, stalled = STALLED[arch]
    what = ["--arch", arch, "--set", "peak_bandwidth=1e9,smt_on=0"]
    what += ["-a", "general-exploration,memory,flops"]
    steps = compiled("programs/phases.c", "-fopenmp", compiler="instcc", env={"INST_CC": "gcc"})
    rig = standin(NO_MODEL, WEIGHTS=weights, COUNTERS=7)
    measure(steps, "serial", 400, 1, what=(*what, "--exact"), env=rig)
    report = Report("run")
    assert "through kernel" in summary_of("run")["method"]
    assert report.value("CPI", "first") == approx(2, rel=0.02)
    name = "Back-end Stall Cycles" if arch == "a64fx" else "Back-end Bound Pipeline Slots"
    assert report.value(name, "first") == approx(stalled, rel=0.02)
    rows = [row for row in report.rows if row["kind"] == "program" and row["stat"] == "total"]
    missing = {row["name"] for row in rows if not row["value"] and row["name"][0].isupper()}
    assert {name for name in missing if "_" not in name} <= NEVER_THERE.get(arch, set())
    assert report.value("FLOPS") > 0 and report.value("Memory Bandwidth") > 0


@on_x86
def test_papi_comes_first_and_intels_codes_overrule_libpfms():
    rig = standin("snb", WEIGHTS="412e=2,4f2e=8,12e=1,22e=1")
    measure(scenes(), "pages", 1000, what=("-m", "cpi"), output="known", env=rig)
    assert "through PAPI" in summary_of("known")["method"]
    measure(scenes(), "pages", 1000, what=("-m", "l3-miss-ratio"), env=rig)
    assert Report("run").value("L3 Miss Ratio", "work") == approx(0.25)
    assert "(r04c2:config1=0x8)" in plan_for("spr", "-e", "UOPS_RETIRED.MS")


@on_x86
def test_names_of_a_model_that_libpfm_mistakes_this_one_for_are_refused():
    rig = standin("amd64_fam19h_zen3", WEIGHTS="76=300,c0=100")
    rig |= {"INST_ARCH": "zen4", "INST_METRICS": "cpi", "INST_EVENTS": "DIV_OP_COUNT"}
    assert "takes this processor for" in measure(scenes(), "pages", 1000, what=(), env=rig).stderr
    assert Report("run").value("CPI", "work") == approx(3)
    assert Report("run").row("DIV_OP_COUNT")["quality"] == "unavailable"


def test_one_event_takes_one_counter_under_any_name():
    names = ["UOPS_RETIRED.SLOTS:c1", "r10002c2", "r02c2:c=1", "topdown-retiring:c=1"]
    assert len(plan_for("emr", "-e", ",".join(names)).splitlines()) == 3


def test_a_plan_keeps_to_the_counters_that_an_event_may_use():
    first_four = [f"MEM_LOAD_RETIRED.{kind}" for kind in ("L2_MISS", "L3_HIT", "L3_MISS")]
    first_four += ["L1D.REPLACEMENT"]
    anywhere = ["UOPS_RETIRED.SLOTS", "UOPS_ISSUED.ANY", "branches", "branch-misses"]
    assert groups_of("spr", *first_four, *anywhere) == 1
    assert groups_of("spr", *first_four, "ICACHE_DATA.STALLS") == 2
    assert groups_of("spr", *first_four[1:], "r08a4") == 1
    assert groups_of("spr", "TOPDOWN.BR_MISPREDICT_SLOTS", "TOPDOWN.BAD_SPEC_SLOTS") == 2
    assert groups_of("spr", "UOPS_RETIRED.MS", "INT_MISC.UNKNOWN_BRANCH_CYCLES") == 2
    five = ["cycles", "instructions", "branches", "branch-misses", "ex_ret_ops"]
    assert groups_of("zen4", *five, "RESYNCS") == 1
    assert groups_of("zen4", *five, "RETIRED_SSE_AVX_FLOPS:ANY") == 2


@pytest.mark.parametrize("arch", ["icx", "spr", "srf", "zen5", "arm_v3"])
def test_the_first_group_has_the_top_of_the_tree(arch):
    def first_group(*what):
        return set(plan_for(arch, *what).split("Group ")[1].splitlines()[1:])

    assert first_group("-m", "cpi,retiring") <= first_group("-a", "general-exploration")


def controllers(name, count, events):
    files = {"type": "40", "cpumask": "0", "format/event": "config:0-7"}
    files |= {"format/umask": "config:8-15"}
    for event in events:
        files[f"events/{event}"] = "event=0x05,umask=0xcf"
        files |= {f"events/{event}.unit": "MiB", f"events/{event}.scale": "6.103515625e-5"}
    folder = "sys/bus/event_source/devices"
    return {f"{folder}/{name}_{n}/{k}": v for n in range(count) for k, v in files.items()}


HALVES = [f"cas_count_{way}_sch{half}" for way in ("read", "write") for half in (0, 1)]
DDR = controllers("uncore_imc", 2, ["cas_count_read", "cas_count_write"])


@pytest.mark.parametrize(
    "arch, files, bytes_per_count",
    [
        ("gnr", controllers("uncore_imc", 3, HALVES), 3 * 4 * 64),
        ("spr", DDR, 2 * 2 * 64),
        ("spr", DDR | controllers("uncore_hbm", 5, []), 2 * 2 * 64 + 5 * 2 * 32),
    ],
)
def test_memory_controllers(arch, files, bytes_per_count):
    rig = standin(NO_MODEL, FILES=kernel_files(files))
    measure(scenes(), "pages", 100, what=("--arch", arch, "-m", "memory-traffic"), env=rig)
    assert Report("run").value("Memory Traffic") == bytes_per_count * 1000000
