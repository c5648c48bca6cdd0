"""inst doctor --verify, under a stand-in PMU that counts what a plausible processor would."""

import errno
import platform
import re
from collections import defaultdict
from pathlib import Path

import pytest
from harness import Report, inst, measure, prose, scenes, standin, summary_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="scripts x86's kernels")
ROUNDS, CACHE_LOADS, MEMORY_LOADS, OPERATIONS = 1 << 20, 1 << 22, 1 << 19, 192000000


def chase(loads, latency, misses=0, **more):
    """Loads that miss the first `misses` caches."""
    missed = {f"l{level + 1}_misses": loads for level in range(misses)}
    facts = {"instructions": 1.25 * loads, "cycles": latency * loads, "branches": loads / 8}
    return facts | {"loads": loads, "waiting": (latency - 1) * loads} | missed | more


def chain(latency, **more):
    facts = {"instructions": 10 * ROUNDS, "cycles": 8 * latency * ROUNDS, "branches": ROUNDS}
    return facts | {"one_port": 8 * ROUNDS} | more


def fma(precision, bits, lanes):
    count = OPERATIONS / 2 / lanes
    facts = {"instructions": count * 14 / 12, "cycles": count / 2, "branches": count / 12}
    return facts | {f"{precision}_{bits}": count, precision: OPERATIONS}


def jumps(**more):
    facts = {"instructions": MEMORY_LOADS, "branches": MEMORY_LOADS, "cycles": 60 * MEMORY_LOADS}
    return facts | {"starved": 55 * MEMORY_LOADS, "fetching": 30 * MEMORY_LOADS} | more


KERNELS = {
    "multiply": chain(3),
    "divide": chain(13, dividing=32 * ROUNDS, double_0=0, double=8 * ROUNDS, divisions=8 * ROUNDS),
    "branches": {"instructions": 5.5 * ROUNDS, "branches": 2 * ROUNDS, "cycles": 12 * ROUNDS}
    | {"mispredicts": ROUNDS / 2, "starved": 3 * ROUNDS},
    "chase-l1": chase(CACHE_LOADS, 5),
    "chase-l2": chase(CACHE_LOADS, 15, 1),
    "chase-l3": chase(CACHE_LOADS, 80, 2),
    "chase-memory": chase(MEMORY_LOADS, 300, 3),
    "chase-pages": chase(MEMORY_LOADS, 150, 2, walks=MEMORY_LOADS),
    "stream": chase(CACHE_LOADS, 20, 3, streaming=18 * CACHE_LOADS),
    "stores": {"instructions": 11 * ROUNDS, "cycles": 200 * ROUNDS, "storing": 170 * ROUNDS},
    "code": jumps(),
    "code-pages": jumps(code_walks=MEMORY_LOADS),
}
for bits in 0, 128, 256, 512:
    for precision, size in ("double", 64), ("single", 32):
        name = f"fma-{precision}-{bits}" if bits else f"fma-{precision}"
        KERNELS[name] = fma(precision, bits, bits // size or 1)


def slots(f, width):
    """All, and those lost to the front end, cancelled, and lost to the back end."""
    all_, front, cancelled = width * f["cycles"], width * f["starved"], 40 * f["mispredicts"]
    return all_, front, cancelled, all_ - front - cancelled - f["instructions"]


def golden_cove(f):
    all_, front, cancelled, back = slots(f, 6)
    past = [f["waiting"] if f[f"l{level}_misses"] else 0 for level in (1, 2, 3)]
    counts = {0x3C: f["cycles"], 0xC0: f["instructions"], 0xC4: f["branches"]}
    counts |= {0xC5: f["mispredicts"], 0x1A4: all_, 0x2A4: back, 0x8A4: cancelled, 0x19C: front}
    counts |= {0x10A4: min(back, 6 * (f["waiting"] + f["storing"])), 0x600019C: f["starved"]}
    counts |= {0x2C2: f["instructions"], 0x1AE: f["instructions"] + cancelled}
    counts |= {0x50021A6: f["waiting"], 0x3000347: past[0], 0x5000547: past[1], 0x9000947: past[2]}
    counts |= {0x1000820: past[1], 0xC000820: f["streaming"], 0x20040A6: f["storing"]}
    counts |= {0x40004A3: f["waiting"], 0x2A6: f["one_port"], 0x10009B0: f["dividing"]}
    counts |= {0x480: f["fetching"], 0x483: 20 * f["code_walks"], 0x40AD: f["fetching"] / 3}
    counts |= {0x151: f["l1_misses"], 0xE724: f["l1_misses"], 0x81D0: f["loads"]}
    counts |= dict.fromkeys([0x10D1, 0x2724], f["l2_misses"])
    counts |= dict.fromkeys([0x20D1, 0x412E], f["l3_misses"])
    counts |= {0x4D1: f["l2_misses"] - f["l3_misses"], 0xE11: f["code_walks"]}
    counts |= {0xE12: f["walks"], 0x1001012: 60 * f["walks"]}
    widths = [f"{p}_{bits}" for bits in (0, 128, 256, 512) for p in ("double", "single")]
    counts |= {0xC7 | 0x100 << i: 2 * f[width] for i, width in enumerate(widths)}
    counts[0x1C7] += f["divisions"]
    return counts


def zen_5(f):
    _, front, cancelled, back = slots(f, 8)
    scalar = f["double_0"] + f["single_0"] + f["divisions"]
    packed = sum(f[f"{p}_{bits}"] for bits in (128, 256, 512) for p in ("double", "single"))
    counts = {0x76: f["cycles"], 0xC0: f["instructions"], 0xC1: f["instructions"]}
    counts |= {0xC2: f["branches"], 0xC3: f["mispredicts"], 0x7AA: f["instructions"] + cancelled}
    counts |= {0x1000001A0: front, 0x1080001A0: f["starved"], 0x100001EA0: back}
    counts |= {0xA2D6: f["waiting"], 0x2D6: f["cycles"], 0x729: f["loads"], 0x5CB: scalar + packed}
    counts |= {0xE060: f["l1_misses"], 0x864: f["l2_misses"], 0x4844: f["l3_misses"]}
    counts |= {0xF064: f["l1_misses"] - f["l2_misses"], 0xF045: f["walks"], 0xF85: f["code_walks"]}
    counts |= {0xF03: f["double"] + f["single"], 0x408: scalar, 0x3808: packed}
    counts |= {0xAF03 if packed else 0x8F03: f["double"], 0x6F03 if packed else 0x4F03: f["single"]}
    return counts


def rig(arch, swap=()):
    processor = {"emr": golden_cove, "zen5": zen_5}[arch]
    renamed = dict(zip(swap, reversed(swap), strict=True))
    lines = [
        f"{kernel} {renamed.get(code, code):x} {round(count)}\n"
        for kernel, facts in KERNELS.items()
        for code, count in processor(defaultdict(int, facts)).items()
    ]
    Path("script").write_text("".join(lines))
    # Without the machine's own SMT and memory controllers.
    Path("kernel/sys/bus/event_source/devices").mkdir(parents=True, exist_ok=True)
    Path("kernel/sys/devices/system/cpu/cpu0/topology").mkdir(parents=True, exist_ok=True)
    Path("kernel/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").write_text("0\n")
    settings = standin("none", SCRIPT="script", FILES=Path("kernel").resolve())
    return settings | {"INST_ARCH": arch, "XDG_CONFIG_HOME": Path("config").resolve()}


@pytest.mark.parametrize("arch, least", [("emr", 45), ("zen5", 28)])
def test_right_counts_pass(arch, least):
    text = inst("doctor", "--verify", env=rig(arch)).stdout
    passed, checked = re.search(r"(\d+) of (\d+) metrics passed", text).groups()
    assert int(passed) == int(checked) >= least and "FAILED" not in text
    assert re.search(r"Branch Misprediction Ratio +12.0% to 35.0% +25.0% +ok", text)
    assert not Path("config").exists()


def test_a_swapped_event_fails_and_is_doubted_until_it_passes():
    verify = ("doctor", "--verify", "-m", "cpi,branch-misprediction-ratio,branch-share")
    text = inst(*verify, env=rig("emr", swap=(0xC4, 0xC5)), status=3).stdout
    assert re.search(r"Branch Misprediction Ratio +12.0% to 35.0% +400.0% +FAILED", text)
    assert "BR_MISP_RETIRED.ALL_BRANCHES (r00c5) 2097152" in prose(text)
    assert "1 of 3 metrics passed" in text

    weights = standin("none", WEIGHTS="3c=50,c0=100,c4=10,c5=1")
    measure(scenes(), "pages", 1000, what=("--arch", "emr", "-a", "branch"), env=weights)
    remembered = {"env": {"XDG_CONFIG_HOME": Path("config").resolve()}}

    def verdict():
        row = Report("run", **remembered).row("Branch Misprediction Ratio")
        findings = [finding["name"] for finding in summary_of("run", **remembered)["findings"]]
        return row["quality"], "--verify" in row["note"], "Branch Misprediction Ratio" in findings

    assert verdict() == ("estimated", True, False)
    assert "--verify" not in Report("run", **remembered).row("CPI")["note"]
    inst("doctor", "--verify", "-m", "branch-share", env=rig("emr"))
    assert verdict() == ("estimated", True, False)
    inst(*verify, env=rig("emr"))
    assert verdict()[1:] == (False, True)


def test_without_a_pmu_nothing_passes():
    refused = inst("doctor", "--verify", env=standin(ERRNO=errno.ENOENT), status=1)
    assert "no PMU" in refused.stderr and refused.stdout == ""


def test_a_user_may_say_what_their_own_metric_must_be():
    own = 'M = metric("IPC")\nM.formula = 1 / query("CPI")\nM.expected["multiply"] = (0, {})\n'
    for most, status in (0.5, 0), (0.3, 3):
        Path("own.inst").write_text(own.format(most))
        inst("doctor", "--verify", "-m", "ipc", "--defs", "own.inst", env=rig("emr"), status=status)
