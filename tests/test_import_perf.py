"""inst import, on what perf stat prints with its many options and versions."""

import json
from pathlib import Path

import pytest
from harness import has, inst, prose, run
from importing import estimate, imported, refusal, remarks
from pytest import approx

TITLE = " Performance counter stats for './solver':\n\n"
END = "\n       2.000000000 seconds time elapsed\n\n       1.900000000 seconds user\n"


def report_of(*lines):
    return TITLE + "".join(f"   {line}\n" for line in lines) + END


def json_line(event, count, **more):
    fields = {"counter-value": count, "unit": "", "event": event, "pcnt-running": 100.0}
    return json.dumps({**fields, **more}) + "\n"


# Each has 3,000 cycles and 6,000 instructions in 2 seconds.
FORMS = {
    "the program's output": "GRID_SIZE 64\n12 input.dat\nCycles: 5\nevent,count\n"
    + "cycles: 7 8 8\n"
    + report_of("3,000  cycles", "6,000  instructions")
    + "9 seconds elapsed\n4 output.dat\n",
    "-x and the program's output": "step 1,2,3\n5 a.dat\n3000,,cycles,9,100.00,,\n"
    "6000,,instructions,9,100.00,,\n# 7,,cycles,9,100.00,,\nduration_time 2000000000\n",
    "-r --table": report_of(
        "3,000  cycles  ( +-  0.50% )",
        "6,000  instructions  #  2.00  insn per cycle  ( +-  0.10% )",
        "# Table of individual measurements:",
        "2.010 (+0.010) #",
    ),
    "--per-core": report_of(
        "S0-D0-C0   2    1,000   cycles",
        "S0-D0-C0   2    5,900   instructions",
        "S0-D0-C1   2    2,000   cycles",
        "S0-D0-C1 2 100 instructions",
    ),
    "--per-thread": report_of(
        "solver-71    1,000  cycles",
        "Web Content-72  2,000  cycles",
        "kworker/0:1-events-9    <not counted>  cycles",
        "solver-71    6,000  instructions",
    ),
    "-I --per-socket": "#  time socket cpus  counts unit events\n"
    + "".join(
        f"  {time}.000000000 S{socket}   8    750   cycles\n"
        f"  {time}.000000000 S{socket}   8  1,500   instructions\n"
        f"  {time}.000000000 S{socket}   8        #  0.10 stalled cycles per insn\n"
        for time in (1, 2)
        for socket in (0, 1)
    ),
    "-I --summary": "  1.000000000  1,000  cycles\n  1.000000000  6,000  instructions\n"
    "  2.000000000  2,000  cycles\n" + report_of("3,000  cycles", "6,000  instructions"),
    "-x -A": "CPU0,1000,,cycles,9,100.00,,\nCPU1,2000,,cycles,9,100.00,,\n"
    "CPU0,6000,,instructions,9,100.00,,\nCPU0,2000000000,ns,duration_time,9,100.00,,\n"
    "CPU1,2000000000,ns,duration_time,9,100.00,,\n",
    "-j": "solving\n"
    + json_line("cycles", "3000.000000")
    + '{"metric-value" : "0.1", "metric-unit" : "%  tma_retiring"}\n'
    + json_line("instructions", "6000.400000", variance=0.1)
    + json_line("duration_time", "2000000000.000000", unit="ns"),
    "-j -I -A": "".join(
        json_line(event, count, interval=time, cpu=cpu)
        for time in (1.0, 2.0)
        for cpu in "01"
        for event, count in (("cycles", "750.000000"), ("instructions", "1500.000000"))
    ),
    "the core's PMU": report_of("3,000  cpu/cycles/", "6,000  cpu/instructions,period=9/"),
    "Arm's PMU": report_of("3,000  armv8_pmuv3_0/cycles/", "6,000  instructions [armv8_pmuv3_0]"),
    "one core type": report_of("3,000  cpu_core/cycles/u", "6,000  cpu_core/instructions:u/"),
    "modifiers": report_of("3,000  cycles:ppp", "6,000  instructions:ukhH", "5  cycles:k"),
    "two modes": report_of("1,000  cycles:u", "3,000  cycles", "6,000  instructions"),
    "exact repeats": report_of("3,000  cycles", "6,000  instructions", "3,010  cpu-cycles"),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_give_the_same_counts(name):
    result = imported(FORMS[name], report=("-m", "Clockticks", "-m", "CPI"))
    assert [result.value(name) for name in ("Clockticks", "CPI", "time")] == [3000, 0.5, 2]
    assert result.row("CPI")["quality"] == "exact"


def test_the_programs_output_makes_no_events():
    text = FORMS["the program's output"]
    assert remarks(text) == ""
    assert "Imported 2 events" in inst("import", "counts.txt", "-o", "again.h5").stdout
    assert "line 6 is not perf's" in remarks(FORMS["-x and the program's output"])


@pytest.mark.parametrize(
    "text",
    [
        report_of("800  cycles  #  3.0 GHz  ( +- 0.10% )  (62.50%)  <== here"),
        report_of("800  cycles  #  3.0 GHz  [62.50%]"),
        report_of("800  cycles  #  3.0 M/sec  (scaled from 62.50%)"),
        report_of("800  cycles  #  10.0 %  tma_a", "#  20.0 %  tma_b  (62.50%)"),
        report_of(
            "800  cycles  (62.50%)", "TopdownL1  #  1.0 %  tma_a", "#  2.0 %  tma_b  (9.00%)"
        ),
        report_of("790  cycles  (25.00%)", "800  cycles  (62.50%)", "<not counted>  cycles"),
        "800,,cycles,0.10%,9,62.50,,\n",
        "800,,cycles,0,10%,9,62,50,,\n",
        "800;;cycles;/jobs;9;62,50;;\n",
        json_line("cycles", "800.000000", **{"pcnt-running": 62.5}),
    ],
)
def test_the_coverage_is_found(text):
    assert estimate(imported(text), "cycles") == (800, 0.625)


def test_percentages_of_top_down_are_not_the_last_events():
    text = report_of("800  cycles", "TopdownL1  #  1.0 %  tma_a", "#  2.0 %  tma_b  (9.00%)")
    assert imported(text).row("cycles")["quality"] == "exact"
    assert "-M TopdownL1" in remarks(text)


@pytest.mark.parametrize(
    "text",
    [
        report_of("1500.250000  task-clock (msec)  #  0.750 CPUs utilized"),
        report_of("1500.250000 task-clock  #  0.750 CPUs utilized"),
        report_of("1500.250000  task-clock-msecs  #  0.750 CPUs"),
        report_of("1,500,250,000  task-clock"),
        "1500.250000,task-clock\n",
        json_line("task-clock", "1500.250000", unit="msec"),
    ],
)
def test_clocks_of_every_version(text):
    assert imported(text).value("task-clock") == 1500250000


def test_terms_become_modifiers_or_stay():
    result = imported(
        report_of("5  cpu/UOPS_ISSUED.ANY,cmask=0x2,inv/", "6  cpu/event=0x3c,umask=0/", "7  slots")
    )
    names = ("UOPS_ISSUED.ANY:c=2:i=1", "cpu/event=0x3c,umask=0/", "slots")
    assert [result.value(name) for name in names] == [5, 6, 7]


def test_core_types_are_not_added_up():
    text = report_of(
        "9,000  cpu_atom/cycles/  (2.00%)",
        "4,000  cpu_core/cycles/  (98.00%)",
        "3,000  cpu_atom/instructions/  (2.00%)",
        "8,000  cpu_core/instructions/  (90.00%)",
    )
    result = imported(text)
    assert estimate(result, "CPI") == (0.5, approx(0.9))
    assert estimate(result, "cpu_atom/cycles/") == (9000, approx(0.02))
    assert "ratios are those of cpu_core" in prose(inst("report", "counts.h5").stdout)


def test_one_core_type_of_a_whole_machine_is_not_called_exact():
    text = report_of("1,000  armv8_cortex_a55/cycles/", "3,000  cycles [armv8_cortex_a76]")
    assert estimate(imported(text), "cycles") == (3000, 0.75)


@pytest.mark.parametrize(
    "lines",
    [
        ["3.00 MiB  uncore_imc/cas_count_read/", "1.00 MiB  uncore_imc/cas_count_write/"],
        [
            "1.50 MiB  uncore_imc_0/cas_count_read/",
            "1.50 MiB  uncore_imc_1/cas_count_read/",
            "1.00 MiB  cas_count_write [uncore_imc_0]",
        ],
        [
            "2.00 MiB  uncore_imc/cas_count_read_sch0/",
            "1.00 MiB  uncore_imc/cas_count_read_sch1/",
            "1.00 MiB  uncore_imc/cas_count_write_sch0/",
        ],
        [
            "3.00 MiB  uncore_imc/cas_count_read/",
            "3.00 MiB  uncore_imc_0/cas_count_read/",
            "3.01 MiB  uncore_imc_free_running/data_read/",
            "1.00 MiB  uncore_imc_free_running/data_write/",
        ],
    ],
)
def test_memory_traffic_counts_each_channel_once(lines):
    assert imported(report_of(*lines), "--arch=skx").value("Memory Bandwidth") == 2 * 2**20


def test_energy_adds_up_over_sockets():
    lines = ("S0  1  40.25 Joules power/energy-pkg/", "S1  1  2.50 Joules power/energy-pkg/")
    assert imported(report_of(*lines)).value("power/energy-pkg/") == 42.75


def intervals(*ends):
    return "".join(f"{end:.9f},100,,cycles,9,100.00,,\n" for end in ends)


@pytest.mark.parametrize("ends", [(5, 6, 7), (1, 2, 9)])
def test_intervals_that_were_cut_give_no_elapsed_time(ends):
    assert "intervals are uneven" in remarks(intervals(*ends))
    assert imported(intervals(*ends)).row("time")["value"] == ""


def test_an_interval_without_a_counter_is_not_hidden():
    text = intervals(1) + "2.000000000,<not counted>,,cycles,0,0.00,,\n"
    assert estimate(imported(text), "cycles") == (100, 0.5)
    assert "too low" in remarks(text)


def test_estimates_that_disagree_are_named():
    assert "lines 3 and 4" in remarks(report_of("100  cycles  (9.00%)", "200  cycles  (9.00%)"))


@pytest.mark.parametrize(
    "text, cause",
    [
        (report_of("5  cycles") * 2, ":10: cycles already has a count on line 3; give each run"),
        (intervals(1, 2, 1.5), ":3: cycles already has a count on line 1; give each run"),
        ("5,,cycles,9,100.00\n9,,cycles,9,100.00\n", ":2: cycles already has a count on line 1"),
        (report_of("5  cycles  a", "5  cycles  a/b"), "cgroups"),
        (report_of("retiring  bad speculation", "S0-C0  2  20.1%  3.0%"), ":3: top-down is given"),
        (report_of("GHz  insn per cycle", "3.1  2.0"), "--metric-only"),
        (
            '{"counter-value" : "1,5", "event" : "a", "pcnt-running" : 100,00}',
            ":1: this is not JSON",
        ),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    assert cause in refusal(text)


@pytest.mark.skipif(not has("perf"), reason="perf is not installed")
@pytest.mark.parametrize("form", [(), ("-x,",), ("-x;", "-r2"), ("-j",), ("-I100", "--summary")])
def test_what_the_real_perf_writes(form):
    # With -I, perf counts nothing of a program that ends before it first looks.
    until_counted = "until grep -Eq '[0-9]{2} +page-faults' perf.txt; do sleep 0.01; done"
    program = ("timeout", 60, "sh", "-c", until_counted) if "-I100" in form else ("true",)
    words = ["stat", *form, "-e", "task-clock,page-faults,page-faults", "-o", "perf.txt", *program]
    if run("perf", *words, status=None, env={"LC_ALL": "C"}).returncode:
        pytest.skip("perf cannot count here")
    result = imported(Path("perf.txt").read_text(), report=("-a", "os"))
    assert result.value("Page Faults") > 10 and result.value("CPU Time") > 0
