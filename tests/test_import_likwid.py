"""inst import, on the tables of likwid-perfctr and likwid-mpirun."""

import pytest
from harness import Report
from importing import estimate, imported, refusal, remarks
from pytest import approx

CYCLES, INSTRUCTIONS = "CPU_CLK_UNHALTED_CORE", "INSTR_RETIRED_ANY"
RUNTIME = "Runtime (RDTSC) [s]"
READS = "uncore_imc/cas_count_read/"
ARCH = "--arch=skx"


def boxed(*rows):
    lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in rows]
    rule = "+------+------+\n"
    return "".join([rule, lines[0], rule, *lines[1:], rule, "\n"])


def separated(*rows):
    return "".join(",".join(map(str, row)) + ",,\n" for row in rows)


def statistics(values):
    numbers = [value for value in values if not isinstance(value, str)] or [0]
    return [sum(numbers), min(numbers), max(numbers), sum(numbers) / len(numbers)]


def group(rows, times, *, number=1, region=None, table=boxed, columns=None, statistics_only=False):
    """A group's output, from rows of an event, its counter and each thread's count."""
    columns = columns or [f"HWThread {4 + 2 * i}" for i in range(len(times))]
    summary = ["Sum", "Min", "Max", "Avg"]

    def title(kind):
        return f"TABLE,{f'Region {region},' if region else ''}Group {number} {kind},MEM,3\n"

    text = f"{f'Region {region}, ' if region else ''}Group {number}: MEM\n"
    if table is separated:
        text = "STRUCT,Info,3\nCPU clock:,2.4 GHz,\n" + title("Raw")
    if region:
        calls = ["call count", *[7] * len(times)]
        text += table(["Region Info", *columns], ["RDTSC Runtime [s]", *times], calls)
    tables = {
        "": table(["Event", "Counter", *columns], *rows),
        "Raw STAT": table(
            ["Event", "Counter", *summary],
            *([f"{row[0]} STAT", row[1], *statistics(row[2:])] for row in rows),
        ),
        "Metric": table(["Metric", *columns], [RUNTIME, *(f"{time:.4f}" for time in times)]),
        "Metric STAT": table(["Metric", *summary], [f"{RUNTIME} STAT", *statistics(times)]),
    }
    for kind, lines in tables.items():
        if "STAT" in kind or not statistics_only:
            text += (title(kind) if kind and table is separated else "") + lines
    return text


ROWS = [
    [INSTRUCTIONS, "FIXC0", 5000, 1000],
    [CYCLES, "FIXC1", 1000, 2000],
    ["CAS_COUNT_RD", "MBOX0C0", 100, 0],
    ["CAS_COUNT_WR", "MBOX0C1", 50, 0],
    ["CAS_COUNT_RD", "MBOX1C0", 200, 150],
    ["CAS_COUNT_RD", "MBOX2C0", "-", 0],
    ["PWR_PKG_ENERGY", "PWR0", 12.25, 0],
    ["TEMP_CORE", "TMP0", 50, 60],
]
PREAMBLE = "CPU name:\tXeon\nRegion: the program's own\nCycles: 99\n" + "-" * 80 + "\n"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"table": separated},
        {"columns": ["Core 0", "Core 1"]},
        {"columns": ["node1:0:0", "node1:1:1"]},
        {"statistics_only": True},
        {"region": "solve"},
        {"region": "solve", "statistics_only": True},
        {"region": "solve", "table": separated},
    ],
    ids=" ".join,
)
def test_layouts_give_the_same_counts(options):
    result = imported(PREAMBLE + group(ROWS, [1.5, 2.0], **options), ARCH)
    names = ("CPI", "time", READS, "Memory Bandwidth", "power/energy-pkg/")
    assert [result.value(name) for name in names] == [0.5, 2, 450, 64 * 500 / 2, 12.25]
    assert {row["region"] for row in result.rows} == {
        "counts.txt",
        *filter(None, [options.get("region")]),
    }
    assert not result.select("TEMP_CORE")


def test_columns_are_threads_and_ranks():
    remarks(group(ROWS, [2, 2]), ARCH)
    assert Report("counts.h5", "--by", "thread").value("CPI", thread=1) == 2
    remarks(group(ROWS, [2, 2], columns=["a:0:3", "b:5:3"]), ARCH)
    assert Report("counts.h5", "--by", "rank").value("CPI", rank=5) == 2


@pytest.mark.parametrize("table", [boxed, separated])
def test_marker_regions_have_their_own_counts_times_and_calls(table):
    first = group([[CYCLES, "FIXC1", "1.5e+03"]], [0.000123], region="a, b", table=table)
    text = first + group([[CYCLES, "FIXC1", 500]], [1.0], region="in/out", table=table)
    result = imported(text, ARCH)
    assert [result.value(name, "a, b") for name in (CYCLES, "time", "calls")] == [1500, 0.000123, 7]
    assert result.value(CYCLES) == 2000 and len({row["path"] for row in result.rows}) == 3
    assert "in it twice" in remarks(text)


def test_a_region_whose_title_was_cut_is_named():
    untitled = group(ROWS, [1, 1], region="solve").split("\n", 1)[1]
    assert "line 2: no title names this region" in remarks(untitled)


def test_a_set_of_events_has_its_runtime_among_them():
    rows = [RUNTIME, "TSC", "2.500000e-01"], ["L1D_REPLACEMENT", "PMC0:EDGEDETECT", 9]
    result = imported(boxed(["Event", "Counter", "Core 0"], *rows))
    assert (result.value("time"), result.value("L1D_REPLACEMENT:EDGEDETECT")) == (0.25, 9)


def test_groups_take_turns():
    result = imported(
        group([[CYCLES, "FIXC1", 300], ["L1D_REPLACEMENT", "PMC0", 30]], [3.0])
        + group([[CYCLES, "FIXC1", 150], ["L2_LINES_IN_ALL", "PMC0", 5]], [1.0], number=2)
        + group([[CYCLES, "FIXC1", 0], ["ICACHE_MISSES", "PMC0", 0]], [0.0], number=3),
        ARCH,
    )
    assert (result.value("time"), estimate(result, CYCLES)) == (4, (450, 1))
    assert estimate(result, "L1D_REPLACEMENT") == (40, 0.75)
    assert estimate(result, "L2_LINES_IN_ALL") == (20, 0.25)
    assert "a turn" in result.row("ICACHE_MISSES")["note"]


def test_high_bandwidth_memory_stays_apart():
    result = imported(group([["CAS_COUNT_RD", "MBOX0C0", 5], ["CAS_COUNT_RD", "HBM0C0", 7]], [1]))
    assert (result.value(READS), result.value("UNC_MCHBM_CAS_COUNT.RD")) == (5, 7)


def test_shares_of_slots_become_counts():
    rows = [["TOPDOWN_SLOTS", "FIXC3", 1000, 3000], ["RETIRING", "TMA0", 0.5, 0.1]]
    assert imported(group(rows, [1, 1])).value("topdown-retiring") == approx(800)


@pytest.mark.parametrize("cell", ["-", "nan", "1.844674e+19"])
def test_a_counter_that_failed_is_missing_not_zero(cell):
    row = imported(group([["CAS_COUNT_RD", "MBOX0C0", cell, 0]], [1, 1])).row(READS)
    assert (row["value"], row["quality"]) == ("", "unavailable")


HEADER = ["Event", "Counter", "Core 0", "Core 1"]
TABLE = boxed(HEADER, [CYCLES, "FIXC1", 1, 2])


@pytest.mark.parametrize(
    "text, cause",
    [
        (TABLE * 2, ":8: this table is of another run than the one on line 2"),
        ("Group 1: A\n" + TABLE + "Group 2: B\n" + TABLE, ":10: groups take turns"),
        (boxed(HEADER, [CYCLES, "FIXC1", 1]), ":4: 3 cells under a header of 4"),
        (boxed(HEADER, [CYCLES, "FIXC1", 1, "2 M"]), ":4: '2 M' is not a count"),
        (boxed(["Event", "Counter", "GPU 0"], ["SMSP_FADD", "GPU0", 1]), ":2: these are a GPU's"),
        ("# HWThreads: 0|1\n1 3 2 1.0 5.0 6.0\n", ":1: LIKWID's timeline"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    assert cause in refusal(text)


def test_amds_own_cycles_come_before_the_clock_with_the_kernels():
    text = "event,count\nACTUAL_CPU_CLOCK,1040\nCPU_CLOCKS_UNHALTED,1000\ninstructions,2000\n"
    assert imported(text, "--arch=zen2").value("CPI") == 0.5
