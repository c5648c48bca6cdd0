"""inst import, on the ways that tools and people write counts down."""

from pathlib import Path

import pytest
from harness import Report, inst
from importing import imported, refusal, remarks


def test_a_bare_list_gives_the_instruction_mix():
    result = imported(
        "Counts of the solver:\nINST_RETIRED.ANY 1622\nFP_COMP_OPS_EXE.X87 4\n"
        "FP_COMP_OPS_EXE.SSE_FP 753\nMEM_INST_RETIRED.STORES 197\nMEM_INST_RETIRED.LOADS 300\n",
        "--arch=corei7",
        report=("-a", "instruction-mix"),
    )
    shares = [result.value(f"{kind} Share") for kind in ("Memory", "Floating Point", "Integer")]
    assert [round(100 * share, 1) for share in shares] == [30.6, 46.7, 22.7]


SPELLINGS = {
    "bare": "cycles 1234567\ninstructions 2469134\n",
    "bare with samples": "cycles    1234567   12   100003\ninstructions  2469134  24  100003\n",
    "bare with colons": "Run 5\n\ncycles: 1,234,567\n\ninstructions = 2,469,134\n",
    "spaced thousands": "cycles 1 234 567\ninstructions 2\u202f469\u202f134\n",
    "csv": "event,count\ncycles,1234567\ninstructions,2469134\n",
    "windows": '\ufeffEvent,Count\r\ncycles,"1,234,567"\r\ninstructions,"2,469,134"\r\n',
    "semicolons": "Counts;\n\ncount;event\n1.234.567;cycles\n;\n2.469.134;instructions\n",
    "tabs": "event\tcount\ncycles\t1'234'567\ninstructions\t2.469134e6\ntotal\t3703701\n",
    "markdown": "```\n| event | count |\n|---|---|\n| cycles | 1234567 |\n"
    "| instructions | 2469134 |\n```\n",
    "perf": " Performance counter stats for 'a':\n\n  1,234,567  cycles:u  # 3.0 GHz\n"
    "  2,469,134  instructions:u  ( +- 0.10% )\n\n  0.5 +- 0.01 seconds time elapsed\n",
    "perf -x": "# started on Monday\n\n1234567,,cycles,5,100.00,,\n"
    "2469134,,instructions,5,100.00,2.00,insn per cycle\n,,,,0.1,stalled cycles per insn\n",
    "perf -A": " Performance counter stats for 'system wide':\nCPU0  1,234,000  cycles\n"
    "CPU1  567  cycles\nCPU0  2,469,000  instructions\nCPU1  134  instructions\n",
    "perf -I --summary": "1.0;1234000;;cycles;5;100.00\n1.0;2469134;;instructions;5;100.00\n"
    "2.0;567;;cycles;5;100.00\n2.0;<not counted>;;instructions;0;0\n"
    "summary;1234567;;cycles;10;100.00\nsummary;2469134;;instructions;5;100.00\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_give_the_same_counts(name):
    result = imported(SPELLINGS[name], report=("-m", "Clockticks", "-m", "CPI"))
    assert (result.value("Clockticks"), result.value("CPI")) == (1234567, 0.5)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no counts found"),
        ("event,count\n", "no counts found"),
        ("event,count\ncycles,\n", ":2: the count is empty"),
        ("event,count\ncycles,n/a\n", ":2: 'n/a' is not a count"),
        ("event,count\ncycles,-4\n", "0 or more"),
        ("event,count\ncycles,1,234\n", "quote a number"),
        ("event,count,value\ncycles,1,2\n", "column 3 repeats"),
        ("event,count\n**cycles**,5\n", "not an event's name"),
        ("event,count\ncycles.,5\n", "not an event's name"),
        ("event,count,rank\ncycles,5,first\n", "the rank 'first'"),
        ("5,,\uff43ycles,1,100.00\n", "not an event's name"),
        ("cycles 300.000\n", "decimal point or a thousands separator"),
        ("cycles 12.5\n", "not a whole number"),
        ("cycles 12 M\n", "in full"),
        ("cycles 300 150 2000003\n", "one count or several"),
        ("cycles,300,150\n", "one count or several"),
        ("cycles 5\ncpu-cycles 6\n", ":2: cpu-cycles already has a count on line 1"),
        ("1502,25,msec,task-clock,1502250000,100,00\n", "decimal comma"),
        ("c\0y\0c\0", "UTF-8"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(text, cause):
    assert cause in refusal(text)


def test_perf_in_a_german_locale_with_missing_and_scaled_counts():
    result = imported(
        " Performance counter stats for './solver':\n\n"
        "    1.502,25 msec task-clock   #  0,998 CPUs utilized\n"
        "     300.000      cycles       #  2,996 GHz     (75,00%)\n"
        "   <not counted>  instructions                  (0,00%)\n"
        " <not supported>  branches\n\n"
        " 1,505000000 seconds time elapsed\n\n 1,400000000 seconds user\n"
    )
    assert [result.value(name) for name in ("task-clock", "time")] == [1502250000, 1.505]
    cycles = result.row("cycles")
    assert [cycles[key] for key in ("value", "quality", "coverage")] == [
        "300000",
        "estimated",
        "0.75",
    ]
    for name, cause in (("instructions", "<not counted>"), ("branches", "<not supported>")):
        assert result.row(name)["value"] == "" and cause in result.row(name)["note"]
    assert result.row("CPI")["quality"] == "unavailable"


@pytest.mark.parametrize(
    "text",
    [
        "Performance counter stats for 'a':\n 5 cycles\n 6 widgets\n",
        "6,kg,widgets,1\n5,,cycles,1\n",
        "6,kg,widgets,1,100.00\n5,,cycles,1,100.00\n",
    ],
)
def test_a_line_that_is_left_out_is_named(text):
    assert "skipped '6" in remarks(text)


def test_duration_time_is_the_elapsed_time():
    assert imported("2500000000,ns,duration_time,2500000000,100.00,,\n").value("time") == 2.5


def test_regions_ranks_and_threads_add_up():
    result = imported(
        "region,rank,thread,event,count\n"
        "solve/halo,0,0,cycles,100\nsolve/halo,0,0,instructions,100\n"
        "solve/sweep,0,1,cycles,200\nsolve/sweep,0,1,instructions,800\n"
        "solve/sweep,1,0,cycles,600\nsolve/sweep,1,0,instructions,200\n"
    )
    assert result.value("cycles") == result.value("cycles", "solve") == 900
    assert result.value("CPI", "sweep") == 0.8
    assert Report("counts.h5", "--by", "rank").value("CPI", "sweep", rank=1) == 3


REGIONS = "region,event,count\nsolve,cycles,100\nsolve/halo,cycles,10\noutput,cycles,50\n"


@pytest.mark.parametrize(
    "text",
    [
        REGIONS + "Total,,150\n",
        REGIONS + "Total,cycles,150\n",
        REGIONS + "SUM,cycles,160\n",
        "region,rank,event,count\nsolve,0,cycles,100\nsolve,1,cycles,50\nTotal,,cycles,150\n",
        "note,event,count\n,cycles,150\nGrand Total:,,150\n",
        "cycles 150\nTOTAL 150\nSubtotal: 150\n",
        "150 cycles\n150 TOTAL\n",
    ],
)
def test_a_row_of_totals_is_ignored(text):
    result = imported(text)
    assert result.value("cycles") == 150
    assert not [row for row in result.rows if "total" in (row["name"] + row["region"]).lower()]


def test_a_region_may_be_called_total():
    assert imported("region,event,count\ntotal,cycles,9\ntotal/a,cycles,9\n").value("cycles") == 9
    assert imported(REGIONS + "sum,cycles,7\n").value("cycles", "sum") == 7
    assert "line 5: 'sum' is not the sum" in remarks(REGIONS + "sum,cycles,7\n")


def test_a_table_under_a_title_like_perfs_is_a_table():
    result = imported("Performance counter stats\nregion,event,count\na,L1D:S,5\nb,L1D:S,2\n")
    assert (result.value("L1D:S", "a"), result.value("L1D:S")) == (5, 7)


def test_the_input_is_never_overwritten():
    Path("counts.txt").write_text("cycles 5\n")
    inst("import", "counts.txt", "-o", "./counts.txt", status=2)
    assert Path("counts.txt").read_text() == "cycles 5\n"
