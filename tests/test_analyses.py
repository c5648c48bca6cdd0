"""The shipped analyses: their events under libpfm's models, and their values on known counts."""

import ast
import functools
import platform
import re
from pathlib import Path
from types import SimpleNamespace

import analysis_table
import pytest
from harness import SANITIZER, SOURCE, Report, inst, prose, summary_of

X86 = "core nhm nhm_ex wsm wsm_dp snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep skl skx clx icl icx"
X86 = [*X86.split(), "spr", "knc", "zen2", "zen3", "zen4"]
NEW = "emr gnr srf zen5 arm_n1 arm_v1 arm_v2 arm_n2 arm_n2_r0p3 arm_v3 a64fx".split()
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="libpfm has no x86 models here")


@functools.cache
def shipped():
    """Reads analyses/ with Python's parser, so that no fallback of inst's can hide a bad name."""
    things = {}

    def value(node):
        if isinstance(node, ast.Constant):
            return [node.value]
        if isinstance(node, ast.Name):
            return variables.get(node.id, [])
        if isinstance(node, ast.Call) and node.func.id == "if_counted":
            return []
        if isinstance(node, ast.Call) and node.func.id == "event":
            return [("event", node.args[0].value)]
        if isinstance(node, ast.Call) and node.func.id in ("metric", "analysis", "architecture"):
            kind, name = node.func.id, node.args[0].value
            return [things.setdefault((kind, name), SimpleNamespace(name=name, fields={}))]
        return [item for child in ast.iter_child_nodes(node) for item in value(child)]

    for path in sorted((SOURCE / "analyses").glob("*.inst")):
        variables = {}
        for statement in ast.parse(path.read_text()).body:
            target, keys, given = statement.targets[0], ["any"], value(statement.value)
            if isinstance(target, ast.Name):
                variables[target.id] = given
                continue
            if isinstance(target, ast.Subscript):
                target, keys = target.value, value(target.slice)
            field = value(target.value)[0].fields.setdefault(target.attr, {})
            field.update(dict.fromkeys(keys, given))
    return things


def of_kind(wanted):
    return [thing for (kind, _), thing in shipped().items() if kind == wanted]


def lineage(arch):
    """The architecture under each of its names, then those that it is like."""
    while arch:
        alike = [
            thing
            for thing in of_kind("architecture")
            if arch in [thing.name, *thing.fields.get("alias_name", {}).get("any", [])]
        ]
        yield from alike
        arch = next((t.fields["like"]["any"][0] for t in alike if "like" in t.fields), None)
        for thing in alike:
            for alias in thing.fields.get("alias_name", {}).get("any", []):
                yield shipped().get(("architecture", alias), SimpleNamespace(name=alias, fields={}))


def own_events(arch):
    names = [thing.name for thing in lineage(arch)]
    for metric in of_kind("metric"):
        formulas = metric.fields["formula"]
        formula = next((formulas[name] for name in names if name in formulas), [])
        yield from (item[1] for item in formula if isinstance(item, tuple))


def missing_on(arch, events):
    words = [word for event in sorted(set(events)) for word in ("-e", event)]
    plan = inst("plan", "--arch", arch, *words).stdout
    if "cannot check" in plan:
        pytest.skip(f"this libpfm does not know {arch}")
    return prose(plan.partition("Not on this model:")[2])


@on_x86
@pytest.mark.parametrize("arch", X86)
def test_every_event_of_a_model_encodes_under_it(arch):
    events = list(own_events(arch))
    assert events
    assert missing_on(arch, [*events, "cycles", "instructions", "branches", "branch-misses"]) == ""


@on_x86
@pytest.mark.parametrize("arch", X86)
def test_every_spelling_leads_to_an_event(arch):
    targets = {}
    for thing in lineage(arch):
        for name, target in thing.fields.get("spelling", {}).items():
            targets.setdefault(name, target[0])
    assert missing_on(arch, targets) == ""


@pytest.mark.parametrize("arch", [arch for arch in X86 + NEW if arch not in ("core", "knc")])
def test_every_event_of_a_model_has_its_code_carried(arch):
    names = {*own_events(arch), "cycles", "instructions", "branches", "branch-misses"}
    words = [word for name in sorted(names) for word in ("-e", name)]
    plan = inst("plan", "--arch", arch, *words).stdout
    lines = [line for line in plan.splitlines() if line.startswith("  ") and "/" not in line]
    assert len(lines) > 10
    assert [line for line in lines if not re.search(r"  \(r[0-9a-f]+\S*\)$", line)] == []


@on_x86
def test_a_wrong_event_would_be_noticed():
    assert missing_on("skx", ["L1D_REPL"]) == "L1D_REPL"


def test_every_flag_has_advice_and_spares_cold_regions():
    for metric in of_kind("metric"):
        assert "description" in metric.fields, metric.name
        for rule in metric.fields.get("issue_eval", {}).values():
            assert "advice" in metric.fields, metric.name
            assert {"PMUHotspot", "active_time", "peak_memory"} & set(rule), metric.name


@on_x86
def test_bus_utilization_on_core_2_selects_its_two_events():
    plan = inst("plan", "-m", "bus-utilization", "--arch", "core2").stdout
    assert plan.splitlines()[1:] == [
        "Group 1 of 1:",
        "  BUS_TRANS_ANY.ALL_AGENTS",
        "  CPU_CLK_UNHALTED.BUS",
    ]


@pytest.mark.parametrize("arch", [*analysis_table.PROCESSORS, "any"])
def test_every_analysis_can_be_planned_anywhere(arch):
    words = [word for name in analysis_table.ANALYSES for word in ("-a", name)]
    assert "Group 1 of" in inst("plan", "--arch", arch, *words).stdout


@on_x86
@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer makes it too slow")
def test_the_documented_table_is_current():
    assert analysis_table.PAGE.read_text() == analysis_table.current_page(), (
        "run tests/analysis_table.py --write"
    )


def report(arch, analysis, counts, *more):
    """A report on 1000 cycles and 2000 instructions in 2 seconds, and EVENT=COUNT words."""
    pairs = [word.rpartition("=") for word in f"cycles=1000 instructions=2000 {counts}".split()]
    lines = [f"{count} {event}\n" for event, _, count in pairs]
    Path("counts.txt").write_text("".join(lines) + "2.0 seconds time elapsed\n")
    inst("import", "counts.txt", "--arch", arch, "-o", "counts.h5")
    return Report("counts.h5", "-a", analysis, *more)


FE, BS = "Front-end Bound Pipeline Slots", "Cancelled Pipeline Slots"
BE, RET = "Back-end Bound Pipeline Slots", "Retired Pipeline Slots"
FOUR_WIDE = """IDQ_UOPS_NOT_DELIVERED.CORE=400 UOPS_ISSUED.ANY=1700 UOPS_RETIRED.RETIRE_SLOTS=1200
    INT_MISC.RECOVERY_CYCLES=75 BR_MISP_RETIRED.ALL_BRANCHES=30 MACHINE_CLEARS.COUNT=10
    IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV_CORE=60 """
STALLS = """CYCLE_ACTIVITY.STALLS_MEM_ANY=250 EXE_ACTIVITY.BOUND_ON_STORES=50
    CYCLE_ACTIVITY.STALLS_TOTAL=300 EXE_ACTIVITY.1_PORTS_UTIL=20 EXE_ACTIVITY.2_PORTS_UTIL=100 """
SLOTS = """TOPDOWN.SLOTS=5000 IDQ_UOPS_NOT_DELIVERED.CORE=550 INT_MISC.UOP_DROPPING=50
    UOPS_RETIRED.SLOTS=1500 IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV_CORE=70 """
NEOVERSE = "STALL_SLOT=4800 OP_RETIRED=2400 OP_SPEC=3200 BR_MIS_PRED=25 "
LEVEL_2 = {"Fetch Latency": 0.06, "Fetch Bandwidth": 0.04, "Mispredicted Slots": 0.15}
LEVEL_2 |= {"Machine Clear Slots": 0.05, "Memory Bound": 0.3, "Core Bound": 0.1}
HASWELL_STALLS = """CYCLE_ACTIVITY.STALLS_LDM_PENDING=250 RESOURCE_STALLS.SB=50
    CYCLE_ACTIVITY.CYCLES_NO_EXECUTE=300 RS_EVENTS.EMPTY_CYCLES=70 """
EXECUTED = "UOPS_EXECUTED.CORE:c1=700 UOPS_EXECUTED.CORE:c2=690 UOPS_EXECUTED.CORE:c3=650"
BROADWELL_EXECUTED = """UOPS_EXECUTED.CYCLES_GE_1_UOP_EXEC=700 UOPS_EXECUTED.CYCLES_GE_2_UOPS_EXEC=690
    UOPS_EXECUTED.CYCLES_GE_3_UOPS_EXEC=650"""
N2 = "OP_RETIRED=1500 OP_SPEC=2000 BR_MIS_PRED=25 STALL_SLOT_BACKEND=2375 "

# Each is built to give 10% front end, 20% cancelled, 30% retired and 40% back end.
TOP_DOWN = {
    "snb": (FOUR_WIDE, {}),
    "ivb": (FOUR_WIDE, {}),
    "hsw": (FOUR_WIDE + HASWELL_STALLS + EXECUTED, LEVEL_2),
    "bdw": (FOUR_WIDE + HASWELL_STALLS + BROADWELL_EXECUTED, LEVEL_2),
    "skx": (FOUR_WIDE + STALLS, LEVEL_2),
    "clx": (FOUR_WIDE + STALLS, LEVEL_2),
    "icx": (
        f"""{SLOTS} {STALLS} TOPDOWN.BACKEND_BOUND_SLOTS=1900 INT_MISC.CLEARS_COUNT=20
        BR_MISP_RETIRED.ALL_BRANCHES=30 MACHINE_CLEARS.COUNT=10""",
        LEVEL_2,
    ),
    "spr": (
        f"{SLOTS} r02a4=2000 r10a4=1500 r08a4=750 UOPS_RETIRED.HEAVY=250",
        LEVEL_2 | {"Fetch Latency": 0.074, "Fetch Bandwidth": 0.026, "Light Operations": 0.25},
    ),
    "zen4": (
        """DISPATCH_STALLS_1:FE_NO_OPS=600 DISPATCH_STALLS_1:BE_STALLS=2400 RETIRED_OPS=1800
        OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER=3000 RESYNCS=10
        DISPATCH_STALLS_1:FE_NO_OPS:c=6=60 branch-misses=30 RETIRED_UCODE_OPS=300
        CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD=300
        CYCLES_NO_RETIRE:NOT_COMPLETE_LOAD_AND_ALU=400""",
        LEVEL_2 | {"Heavy Operations": 0.05},
    ),
    "srf": (
        """TOPDOWN_FE_BOUND.ALL_P=600 TOPDOWN_BAD_SPECULATION.ALL_P=1200 TOPDOWN_RETIRING.ALL_P=1800
        TOPDOWN_BE_BOUND.ALL_P=2400 TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS=600
        TOPDOWN_FE_BOUND.FRONTEND_LATENCY=360 MEM_BOUND_STALLS_LOAD.LLC_MISS=250""",
        {"Core Bound": 0.1, "Resource Bound": 0.3, "Fetch Latency": 0.06, "DRAM Bound": 0.25},
    ),
    "zen5": (
        """de_no_dispatch_per_slot.no_ops_from_frontend=800 ex_ret_ops=2400 de_src_op_disp.all=4000
        de_no_dispatch_per_slot.backend_stalls=3200 ex_ret_brn_misp=30 bp_redirects.resync=10
        de_no_dispatch_per_slot.no_ops_from_frontend:c8=60 ex_no_retire.load_not_complete=300
        ex_no_retire.not_complete=400""",
        LEVEL_2,
    ),
    "arm_n2": (N2 + "STALL_SLOT=4000 STALL_SLOT_FRONTEND=1625", {}),
    "arm_n2_r0p3": (N2 + "STALL_SLOT=3000 STALL_SLOT_FRONTEND=625", {}),
    "arm_v3": (
        """STALL_SLOT=6000 OP_RETIRED=3000 OP_SPEC=4000 STALL_FRONTEND_FLUSH=100 STALL_BACKEND=400
        STALL_SLOT_FRONTEND=2000 STALL_SLOT_BACKEND=4000 STALL_BACKEND_MEMBOUND=300""",
        {"Memory Bound": 0.3, "Core Bound": 0.1},
    ),
    "arm_v1": (NEOVERSE + "STALL_SLOT_FRONTEND=1600 STALL_SLOT_BACKEND=3200", {}),
    "arm_v2": (NEOVERSE + "STALL_SLOT_FRONTEND=1000 STALL_SLOT_BACKEND=3800", {}),
}


@pytest.mark.parametrize("arch", TOP_DOWN)
def test_top_down(arch):
    counts, level_2 = TOP_DOWN[arch]
    result = report(arch, "general-exploration", counts)
    level_1 = [result.value(name) for name in (FE, BS, RET, BE)]
    assert level_1 == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert sum(level_1) == pytest.approx(1)
    assert [result.row(name)["issue"] for name in (FE, BS, RET, BE)] == ["0", "1", "0", "1"]
    assert {name: result.value(name) for name in level_2} == pytest.approx(level_2)


def test_a_busy_sibling_thread_takes_half_of_the_slots():
    alone = "CPU_CLK_THREAD_UNHALTED.ONE_THREAD_ACTIVE=5 CPU_CLK_THREAD_UNHALTED.REF_XCLK=10"
    result = report("skx", "general-exploration", FOUR_WIDE + alone, "--set", "smt_on=1")
    assert result.value(RET) == pytest.approx(1200 / 3000)


@pytest.mark.parametrize("arch", ["snb", "ivb", "skx"])
def test_counts_of_both_threads_are_halved(arch):
    both = "CPU_CLK_UNHALTED.THREAD_ANY=1600 INT_MISC.RECOVERY_CYCLES_ANY=70"
    result = report(arch, "general-exploration", FOUR_WIDE + both, "--set", "smt_on=1")
    assert [result.value(RET), result.value(BS)] == pytest.approx([1200 / 3200, 640 / 3200])


READS = "OFFCORE_REQUESTS_OUTSTANDING"
LEVEL_3 = {
    "skx": FOUR_WIDE
    + STALLS
    + f"""CYCLE_ACTIVITY.STALLS_L1D_MISS=220 CYCLE_ACTIVITY.STALLS_L2_MISS=140
    CYCLE_ACTIVITY.STALLS_L3_MISS=100 MEM_LOAD_RETIRED.L2_HIT=40 MEM_LOAD_RETIRED.FB_HIT=25
    MEM_LOAD_RETIRED.L1_MISS=50 L1D_PEND_MISS.FB_FULL:c1=20 {READS}.ALL_DATA_RD:c4=300
    {READS}.CYCLES_WITH_DATA_RD=450 ARITH.DIVIDER_ACTIVE=40 EXE_ACTIVITY.EXE_BOUND_0_PORTS=15
    ICACHE_16B.IFDATA_STALL=20 ICACHE_16B.IFDATA_STALL:c1:e1=5 ICACHE_TAG.STALLS=12 BACLEARS.ANY=2
    INT_MISC.CLEAR_RESTEER_CYCLES=7 IDQ.MS_SWITCHES=3""",
    "gnr": SLOTS
    + f"""r02a4=2000 r10a4=1500 EXE_ACTIVITY.BOUND_ON_LOADS=250 EXE_ACTIVITY.BOUND_ON_STORES=50
    MEMORY_ACTIVITY.STALLS_L1D_MISS=220 MEMORY_ACTIVITY.STALLS_L2_MISS=160
    MEMORY_ACTIVITY.STALLS_L3_MISS=120 {READS}.DATA_RD:c12=300 {READS}.CYCLES_WITH_DATA_RD=450
    ARITH.DIV_ACTIVE=40 CYCLE_ACTIVITY.STALLS_TOTAL=300 EXE_ACTIVITY.1_PORTS_UTIL=20
    EXE_ACTIVITY.2_3_PORTS_UTIL=100 EXE_ACTIVITY.EXE_BOUND_0_PORTS=25 RESOURCE_STALLS.SCOREBOARD=10
    ICACHE_DATA.STALLS=30 ICACHE_TAG.STALLS=12 INT_MISC.CLEAR_RESTEER_CYCLES=7 UOPS_ISSUED.ANY=3000
    INT_MISC.UNKNOWN_BRANCH_CYCLES=18 UOPS_RETIRED.MS:c1:e1=1""",
}


@pytest.mark.parametrize("arch", LEVEL_3)
def test_top_down_level_3(arch):
    result = report(arch, "general-exploration", LEVEL_3[arch])
    expected = {"L1 Bound": 0.03, "L2 Bound": 0.06, "L3 Bound": 0.04, "DRAM Bound": 0.12}
    expected |= {"DRAM Bandwidth Bound": 0.3, "DRAM Latency Bound": 0.15, "Store Bound": 0.05}
    expected |= {"Divider": 0.04, "Ports Utilization": 0.065, "ICache Misses": 0.03}
    expected |= {"ITLB Overhead": 0.012, "Branch Resteers": 0.025, "MS Switches": 0.006}
    assert {name: result.value(name) for name in expected} == pytest.approx(expected)
    flagged = {name for name in expected if result.row(name)["issue"] == "1"}
    assert flagged == {"L2 Bound", "DRAM Bound", "DRAM Bandwidth Bound", "DRAM Latency Bound"}


def test_shares_that_add_up_to_far_too_much_are_suspect():
    counts = "slots=1000 topdown-retiring=600 topdown-fe-bound=600 topdown-be-bound=600"
    row = report("spr", "general-exploration", counts + " INT_MISC.UOP_DROPPING=1").row(BS)
    assert (row["value"], row["quality"]) == ("0", "estimated") and "suspect" in row["note"]


def test_an_unused_width_counts_0_but_all_of_them_are_doubted():
    some = report("skx", "flops", arithmetic(10, 0, 0, 0, 30, 0, 0, 0))
    assert [some.row(name)["quality"] for name in ("FLOPS", "SP FLOPS")] == ["exact", "exact"]
    assert "stayed 0" in report("skx", "flops", arithmetic(*[0] * 8)).row("FLOPS")["note"]


def test_no_more_is_at_stake_than_the_time_on_a_cpu():
    report("skx", "branch", "task-clock=1000000 branches=400 branch-misses=25")
    findings = summary_of("counts.h5", "-a", "branch")["findings"]
    assert max(finding["stake"] for finding in findings) == pytest.approx(0.0005)


SANDY_BRIDGE = """IDQ.MS_UOPS_CYCLES=200 MACHINE_CLEARS.MEMORY_ORDERING=1 MACHINE_CLEARS.SMC=2
    MACHINE_CLEARS.MASKMOV=3 MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS=2 MEM_LOAD_UOPS_RETIRED.L3_HIT=10
    MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HIT=2 MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HITM=3
    DTLB_LOAD_MISSES.STLB_HIT=10 DTLB_LOAD_MISSES.WALK_DURATION=50 L1D.REPLACEMENT=9
    L2_LINES_IN.ANY=8 OFFCORE_RESPONSE.ANY_REQUEST.LLC_MISS_LOCAL.DRAM_0=7
    LD_BLOCKS.STORE_FORWARD=10 MEM_UOPS_RETIRED.SPLIT_LOADS=4 MEM_UOPS_RETIRED.SPLIT_STORES=5
    MEM_UOPS_RETIRED.ALL_STORES=100 LD_BLOCKS_PARTIAL.ADDRESS_ALIAS=6 ARITH.FPU_DIV_ACTIVE=70
    PARTIAL_RAT_STALLS.CYCLES_FLAGS_MERGE_UOP=11 PARTIAL_RAT_STALLS.SLOW_LEA_WINDOW=12
    ICACHE.MISSES=5 ITLB_MISSES.STLB_HIT=2 ITLB_MISSES.WALK_DURATION=6
    DSB2MITE_SWITCHES.PENALTY_CYCLES=13"""


def test_every_node_of_the_sandy_bridge_tree():
    result = report("snb", "general-exploration", FOUR_WIDE + SANDY_BRIDGE)
    expected = {
        "CPI": 0.5,
        "Clockticks": 1000,
        "Instructions Retired": 2000,
        "Assists": 0.05,
        "Branch Mispredict": 0.6,
        "Machine Clears": 0.6,
        "LLC Miss": 0.36,
        "LLC Hit": 0.526,
        "DTLB Overhead": 0.12,
        "Contested Accesses": 0.18,
        "Data Sharing": 0.086,
        "L1D Replacement Percentage": 1,
        "L2 Replacement Percentage": 1,
        "LLC Replacement Percentage": 1,
        "Loads Blocked by Store Forwarding": 0.13,
        "Split Loads": 0.02,
        "Split Stores": 0.05,
        "4K Aliasing": 0.03,
        "DIV Active": 0.07,
        "Flags Merge Stalls": 0.011,
        "Slow LEA Stalls": 0.012,
        "ICache Misses": 0.18,
        "ITLB Overhead": 0.03,
        "DSB to MITE Switch Cost": 0.013,
    }
    assert {name: result.value(name) for name in expected} == pytest.approx(expected)
    # Both are past their limits, but only the back end is flagged as a parent.
    assert [result.row(name)["issue"] for name in ("DIV Active", "ICache Misses")] == ["1", "0"]


def arithmetic(*counts):
    kinds = ["SCALAR_", "128B_PACKED_", "256B_PACKED_", "512B_PACKED_"]
    names = [kind + precision for kind in kinds for precision in ("DOUBLE", "SINGLE")]
    return " ".join(f"FP_ARITH_INST_RETIRED.{n}={c}" for n, c in zip(names, counts, strict=False))


IMPACT, L2_RATE = "Branch Misprediction Performance Impact", "L2 Cache Miss Rate"
ZEN_L2 = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"
# A text stands for the cause of a metric being unavailable.
WORKED = {
    "core2 overview": (
        "L2_LINES_IN.SELF.ANY=40 RESOURCE_STALLS.BR_MISS_CLEAR=150",
        {"CPI": 0.5, L2_RATE: 0.02, IMPACT: 0.15},
    ),
    "skx overview": ("MEM_LOAD_RETIRED.L2_MISS=10 branch-misses=5", {L2_RATE: 0.005, IMPACT: 0.1}),
    "any overview": ("PAPI_L2_DCM=10 PAPI_BR_MSP=5", {"CPI": 0.5, L2_RATE: 0.005, IMPACT: 0.1}),
    "core2 memory": (
        """BUS_TRANS_ANY.ALL_AGENTS=70 CPU_CLK_UNHALTED.BUS=200 BUS_DRDY_CLOCKS.ALL_AGENTS=50
        L1D_REPL=100""",
        {"Bus Utilization": 0.7, "Data Bus Utilization": 0.25, "L1D Miss Rate": 0.05}
        | {"L3 Cache Miss Rate": "no L3 cache"},
    ),
    "skx memory": (
        """L1D.REPLACEMENT=200 L2_RQSTS.MISS=30 L2_RQSTS.REFERENCES=120 MEM_LOAD_RETIRED.L3_MISS=8
        MEM_LOAD_RETIRED.L3_HIT=32 LONGEST_LAT_CACHE.MISS=10""",
        {"L1D Miss Rate": 0.1, "L2 Miss Ratio": 0.25, "L3 Cache Miss Rate": 0.004}
        | {"L3 Miss Ratio": 0.2, "Memory Bandwidth": 320, "Bus Utilization": 0.32},
    ),
    "icx memory": (
        "UNC_M_CAS_COUNT.RD=15 UNC_M_CAS_COUNT.WR=5 LONGEST_LAT_CACHE.MISS=10",
        {"Memory Bandwidth": 640, "Bus Utilization": 0.64},
    ),
    "zen3 memory": (
        f"""{ZEN_L2}=20 {ZEN_L2}_S:LS_RD_BLK_L_HIT_X:LS_RD_BLK_L_HIT_S:LS_RD_BLK_X=80
        ANY_DATA_CACHE_FILLS_FROM_SYSTEM:MEM_IO_LCL:MEM_IO_RMT=4""",
        {L2_RATE: 0.01, "L2 Miss Ratio": 0.2, "Memory Bandwidth": 128, "L3 Miss Ratio": "complex"},
    ),
    "arm_n1 memory": (
        "L2D_CACHE_REFILL=20 L2D_CACHE=50 LL_CACHE_MISS_RD=6 LL_CACHE_RD=20",
        {"L2 Miss Ratio": 0.4, "L3 Miss Ratio": 0.3, "Memory Bandwidth": 192},
    ),
    "knc memory": (
        "DATA_READ_MISS_OR_WRITE_MISS=30 L1_DATA_HIT_INFLIGHT_PF1=10 DATA_READ_OR_WRITE=400",
        {"L1D Miss Ratio": 0.1, "L1D Miss Rate": 0.015},
    ),
    **{
        f"{arch} branch": (
            "branches=400 branch-misses=10",
            {"Branch Share": 0.2, "Branch Misprediction Ratio": 0.025, IMPACT: 0.2},
        )
        for arch in ("nhm", "snb", "ivb", "spr", "knc", "zen2", "arm_v2", "any")
    },
    "skx tlb": (
        """DTLB_LOAD_MISSES.WALK_COMPLETED=15 DTLB_STORE_MISSES.WALK_COMPLETED=5
        ITLB_MISSES.WALK_COMPLETED=2 DTLB_LOAD_MISSES.WALK_ACTIVE=90
        DTLB_STORE_MISSES.WALK_ACTIVE=30""",
        {"DTLB Miss Rate": 0.01, "ITLB Miss Rate": 0.001, "Page Walk Cost": 0.12},
    ),
    "zen4 tlb": ("rf045=20", {"DTLB Miss Rate": 0.01, "Page Walk Cost": "does not count"}),
    "skx flops": (
        arithmetic(10, 20, 1, 2, 3, 4, 25, 35) + " LONGEST_LAT_CACHE.MISS=10",
        {"DP FLOPS": 112, "SP FLOPS": 310, "FLOPS": 422, "Vectorization Ratio": 0.7}
        | {"Arithmetic Intensity": 844 / 640},
    ),
    "bdw flops": (arithmetic(10, 20, 1, 2, 3, 4), {"FLOPS": 42, "Vectorization Ratio": 0.25}),
    "nhm flops": (
        """FP_COMP_OPS_EXE.SSE_FP_PACKED=75 FP_COMP_OPS_EXE.SSE_FP_SCALAR=25
        FP_COMP_OPS_EXE.SSE_DOUBLE_PRECISION=100 FP_COMP_OPS_EXE.SSE_SINGLE_PRECISION=0""",
        {"FLOPS": (25 + 2 * 75) / 2, "Vectorization Ratio": 0.75},
    ),
    "hsw flops": ("PAPI_FP_OPS=5", {"FLOPS": "no event for floating-point operations"}),
    "zen3 flops": ("RETIRED_SSE_AVX_FLOPS:ANY=500", {"FLOPS": 250}),
    "arm_v1 flops": (
        "FP_FIXED_OPS_SPEC=100 FP_SCALE_OPS_SPEC=200 VFP_SPEC=50",
        {"FLOPS": 250, "Vectorization Ratio": 0.8},
    ),
    # Its SVE instructions are a copy's loads and stores.
    "grace flops": (
        "SVE_INST_SPEC=900 ASE_SPEC=0 VFP_SPEC=100 FP_HP_SPEC=0 FP_SP_SPEC=0 FP_DP_SPEC=100",
        {"Vectorization Ratio": 0},
    ),
    "a64fx flops": (
        """FP_FIXED_OPS_SPEC=100 FP_SCALE_OPS_SPEC=200 L2D_CACHE_REFILL=9 L2D_SWAP_DM=2
        L2D_CACHE_MIBMCH_PRF=1 L2D_CACHE_WB=4""",
        {"FLOPS": 450, "Arithmetic Intensity": 900 / 2560},
    ),
    "spr general-exploration": (
        "slots=1000 topdown-retiring=310 topdown-fe-bound=50 topdown-be-bound=660",
        {RET: 0.31, FE: 0.05, BE: 0.66, BS: 0},
    ),
    "snb memory": (
        "LONGEST_LAT_CACHE.MISS=5 L3_LAT_CACHE.REFERENCE=20",
        {"L3 Miss Ratio": 0.25, L2_RATE: 0.01},
    ),
    "hsw memory": ("cache-misses=5 cache-references=20", {"L3 Miss Ratio": 0.25}),
    **{
        f"{arch} memory": (
            "cache-misses=5 cache-references=20",
            dict.fromkeys(["L3 Cache Miss Rate", "L3 Miss Ratio", "Memory Bandwidth"], ""),
        )
        for arch in ("zen2", "arm_v2", "any")
    },
    "zen4 memory": (
        "L1-dcache-loads=50 L1-dcache-load-misses=5 LLC-loads=4 LLC-load-misses=2",
        {"L1D Miss Ratio": 0.1, "L3 Miss Ratio": 0.5},
    ),
    "arm_v1 memory": ("L2D_CACHE_REFILL=20 L2D_CACHE_ACCESS=50", {"L2 Miss Ratio": 0.4}),
    "knc flops": (
        "VPU_ELEMENTS_ACTIVE=600 VPU_INSTRUCTIONS_EXECUTED=100",
        {"Vectorization Intensity": 6},
    ),
    # The assists and MMX transitions are in the file, and must play no part.
    "corei7 instruction-mix": (
        """MEM_INST_RETIRED.LOADS=400 MEM_INST_RETIRED.STORES=200 FP_COMP_OPS_EXE.SSE_FP=880
        FP_COMP_OPS_EXE.X87=20 FP_ASSIST.ALL=7 FP_MMX_TRANS.ANY=9 FP_COMP_OPS_EXE.MMX=11""",
        {"Memory Share": 0.3, "Floating Point Share": 0.45, "Integer Share": 0.25},
    ),
    "spr instruction-mix": (
        arithmetic(10, 20, 1, 2, 3, 4, 25, 35)
        + " MEM_INST_RETIRED.ALL_LOADS=500 MEM_INST_RETIRED.ALL_STORES=200",
        {"Memory Share": 0.35, "Floating Point Share": 0.05, "Integer Share": 0.6},
    ),
    "arm_n1 general-exploration": (
        "STALL_FRONTEND=100 STALL_BACKEND=450",
        {"Front-end Stall Cycles": 0.1, "Back-end Stall Cycles": 0.45, RET: "pipeline slots"},
    ),
    "any os": (
        "task-clock=1500000000 faults=70 major-faults=3 cs=12 migrations=2",
        {"CPU Time": 1.5, "CPU Use": 0.75, "Page Faults": 70, "Major Page Faults": 3}
        | {"Context Switches": 12, "CPU Migrations": 2},
    ),
}


@pytest.mark.parametrize("case", WORKED)
def test_worked_example(case):
    counts, expected = WORKED[case]
    result = report(*case.split(), counts, "--set", "peak_bandwidth=1000")
    for name, value in expected.items():
        if isinstance(value, str):
            row = result.row(name)
            assert (row["value"], row["quality"]) == ("", "unavailable") and value in row["note"]
        else:
            assert result.value(name) == pytest.approx(value), name
