"""The definition language, inst list and inst plan."""

import re
from pathlib import Path

import pytest
from harness import FAULTS, SOURCE, Report, inst, measure, prose

# In the style of VTune's user metrics.
VTUNE = """Stalls = metric("Divider Share")
Stalls.formula["snb"] = ( event("ARITH.FPU_DIV_ACTIVE") / query("Clockticks"))
Stalls.issue_eval["snb"] = ( formula() > .25 ) * ( query("PMUHotspot") > .05 )
Look = analysis("SNB Divider Look")
Look.name = "Divider Look"
Look.long_name = "Sandy Bridge - Divider Look"
Look.description = ""
Look.valid_architectures = ["snb"]
Look.alias_name = "snb_divider"
Look.always_collect["snb"] = [ event("CPU_CLK_UNHALTED.REF_TSC") ]
Look.always_collect["snb"] = [
    event("L1D.REPLACEMENT") ]
Look.metric_tree = [
    ( "Arithmetic", set(["summary","grid"]),
        [ ( query("Divider Share"), set(["summary","grid","srcasm","collapsed"]),
            [ ( query("CPI"), set(["grid"]) ) ] ) ] )
]
"""
COUNTS = """region,event,count
hot,cycles,990
hot,ARITH.FPU_DIV_ACTIVE,495
cold,cycles,10
cold,ARITH.FPU_DIV_ACTIVE,9
"""


def report(definitions, *words):
    Path("own.inst").write_bytes(definitions.encode())
    Path("counts.csv").write_text(COUNTS)
    inst("import", "counts.csv", "--arch", "snb", "-o", "counts.h5")
    return Report("counts.h5", "--defs", "own.inst", *words)


def computed(formula, *words):
    return report(f'M = metric("X")\nM.formula = {formula}\n', "-m", "X", *words).row("X")


def refusal(definitions):
    Path("own.inst").write_text(definitions)
    return prose(inst("list", "metrics", "--defs", "own.inst", status=2).stderr)


@pytest.mark.parametrize(
    "saved",
    [VTUNE, "\ufeff" + VTUNE.replace("\n", "\r\n"), VTUNE.replace("    ", "\t").rstrip()],
    ids=["plain", "windows", "tabs"],
)
def test_only_hot_regions_are_flagged(saved):
    result = report(saved, "-a", "snb_divider")
    rows = [result.row("Divider Share", region) for region in ("hot", "cold")]
    assert [(row["value"], row["issue"]) for row in rows] == [("0.5", "1"), ("0.9", "0")]


def test_always_collect_adds_up_and_valid_architectures_hold():
    Path("own.py").write_text(VTUNE)
    words = ["plan", "--defs", "own.py", "-a", "divider-look", "--arch"]
    plan = inst(*words, "snb").stdout
    assert all(name in plan for name in ("REF_TSC", "L1D.REPLACEMENT", "FPU_DIV_ACTIVE"))
    assert "is for snb, not skx" in inst(*words, "skx", status=2).stderr


def test_a_repeated_id_extends_a_shipped_definition():
    result = report(
        'M = metric("div active")\nM.issue_eval = formula() > .6\n'
        'A = analysis("os")\nA.metric_tree = [query("DIV Active")]\n',
        "-a",
        "os",
    )
    assert [result.row("DIV Active", region)["issue"] for region in ("hot", "cold")] == ["0", "1"]
    assert result.select("Page Faults")


def test_a_metric_defined_after_a_run_applies_to_it():
    measure("true")
    inst("merge", "run", "-o", "job.h5")
    if Report("job.h5").row(FAULTS)["value"] == "":
        pytest.skip("this machine counts no page faults")
    Path("late.inst").write_text('M = metric("Touched")\nM.formula = 4096 * event("page-faults")')
    result = Report("job.h5", "--defs", "late.inst", "-m", "touched", "-e", FAULTS)
    assert result.value("Touched") == 4096 * result.value(FAULTS) > 0


@pytest.mark.parametrize(
    "formula, value",
    [
        ("1 + 2 * 3 ** 2 - -4 / 8", 19.5),
        ("-2 ** 2 + 2 ** 3 ** 2", 508),
        ("-7 % 3", 2),
        ("min(4, 2, 3) + max(1, 5) + mean(1, 2, 6) + sqrt(16)", 14),
        ("1 if 3 < 2 < 5 else 2 if not 0 else 3", 2),
        ("2 > 1 & 3 > 2", 1),
        ("5 if True else 1 / 0", 5),
        ('first_of(event("absent"), event("CPU_CLK_UNHALTED.THREAD"))', 1000),
        ('constant("width") * 2', 9),
    ],
)
def test_values(formula, value):
    assert float(computed(formula, "--set", "width=4.5")["value"]) == value


@pytest.mark.parametrize(
    "formula, cause",
    [
        ('1 / (event("cycles") - 1000)', "division by zero"),
        ("max(1, 0 / 0)", "division by zero"),
        ("1 % 0", "division by zero"),
        ("sqrt(-1)", "no finite value"),
        ("1e308 * 10", "no finite value"),
        ('event("absent") * 0', "absent"),
        ('constant("width")', "--set width=VALUE"),
        ('unavailable("not today")', "not today"),
    ],
)
def test_no_value_is_unavailable_with_a_cause(formula, cause):
    row = computed(formula)
    assert (row["value"], row["quality"]) == ("", "unavailable") and cause in row["note"]


@pytest.mark.parametrize(
    "line, column, hint",
    [
        ("M.formla = 1", 3, "formula"),
        ('M.formula = evnt("a")', 13, "event"),
        ('M.formula = query("Clocktiks")', 13, "Clockticks"),
        ('M.formula["sandybrige"] = 1', 10, "sandybridge"),
        ('M.formula = measure("thread_tim")', 13, "thread_time"),
        ("M.formula = cycles / 2", 13, 'event("cycles")'),
        ('M.formula = "a / b"', 3, "without quotes"),
        ("M.formula = (1 + 2", 19, "closes line 2, column 13"),
        ("M.formula = 1 if 2", 19, "else"),
        ("M.formula = formula()", 13, "issue_eval"),
        ("M.unit = \u201cs\u201d", 10, "plain"),
        ('M.unit = "s', 10, "close it"),
        ("import os", 1, "never executed"),
        ('A = analysis("a"); A.metric_tree = [(query("X"), ["gird"])]', 50, "grid"),
    ],
)
def test_an_error_gives_its_place_and_a_way_out(line, column, hint):
    place, _, message = refusal(f'M = metric("X")\n{line}').partition(f"own.inst:2:{column}: ")
    assert hint in message, place


def chain(count, last):
    return "".join(
        f'M = metric("m{i}"); M.formula = ' + (f'query("m{i + 1}")\n' if i < count else last)
        for i in range(count + 1)
    )


TOO_MUCH = {
    "cycle": (chain(2, 'query("m0")'), "cycle"),
    "cycle on one processor": (
        'M = metric("Clockticks"); M.formula["zen2"] = query("CPI")',
        "cycle",
    ),
    "cycle of rules": ('M = metric("CPI"); M.issue_eval = flagged("CPI")', "cycle"),
    "long chain": (chain(5000, "1"), "600"),
    "brackets": ("x = " + "(" * 100000, "100 deep"),
    "signs": ("x = " + "-" * 100000 + "1", "100 deep"),
    "long sum": ("x = 1" + " + 1" * 100000, "too large"),
    "doubling": ("x = 1\n" + "x = x + x\n" * 100, "too large"),
    "doubling list": ("x = [1]\n" + "x = x + x\n" * 100, "too large"),
    "many metrics": (chain(10000, "1"), "10000 metrics"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_cycles_and_excess_are_refused(name):
    text, cause = TOO_MUCH[name]
    message = refusal(text)
    assert cause in message and re.search(r"\.inst:\d+:\d+: ", message)


def test_a_metric_that_is_used_many_times_is_computed_once():
    text = "".join(
        f'M = metric("m{i}"); M.formula = query("m{i + 1}") + query("m{i + 1}")\n'
        for i in range(60)
    )
    result = report(text + 'M = metric("m60"); M.formula = 1', "-m", "m0")
    assert result.value("m0") == pytest.approx(2**60)


def test_list_describes_a_metric():
    text = prose(inst("list", "metrics", "l2_cache-MISS rate", "--arch", "core2").stdout)
    for part in ("Formula:", "Events: L2_LINES_IN", "Threshold: formula() > 0.01", "Advice:"):
        assert part in text


def test_list_says_what_counts_here():
    assert re.search(
        r"PAGE-FAULTS +\[.* here\]\n +\w", inst("list", "events", "page-faults").stdout
    )


@pytest.mark.parametrize(
    "words, hint",
    [
        (("plan", "-a", "memmory"), "memory"),
        (("plan", "-m", "bus-utilisation"), "Bus Utilization"),
        (("plan", "--arch", "skylak"), "skylake"),
        (("plan", "-e", "page-falts"), "page-faults"),
        (("list", "metric"), "metrics"),
    ],
)
def test_a_slip_gets_a_suggestion(words, hint):
    assert hint.lower() in inst(*words, status=2).stderr.lower()


def test_the_reference_is_whole_and_its_examples_load():
    page = (SOURCE / "docs" / "definitions.md").read_text()
    for source, pattern in (
        ("metrics/measures.c", r'= \{"(\w+)"'),
        ("metrics/expr.c", r'\{"(\w+)", OP_'),
    ):
        for name in re.findall(pattern, (SOURCE / "libinst" / source).read_text()):
            assert re.search(rf"`{name}[`(]", page), name
    Path("own.inst").write_text(
        "".join(re.findall(r"```python stores.inst\n(.*?)```", page, re.DOTALL))
    )
    assert (
        "Group 1 of" in inst("plan", "--defs", "own.inst", "-a", "stores", "--arch", "skx").stdout
    )


def test_evidence_uses_the_sentences_whose_facts_are_known():
    own = """Stalls.evidence = ["It divides for {value} of {Clockticks} cycles.", "It read {read_bytes}.",
        ["Rank {busiest_rank} is busiest.", "No rank stands out."], "Braces {} stay."]"""
    report(VTUNE + own)
    text = prose(inst("report", "counts.h5", "--defs", "own.inst", "-m", "divider-share").stdout)
    assert "It divides for 0.504 of 1000 cycles. No rank stands out. Braces {} stay." in text
