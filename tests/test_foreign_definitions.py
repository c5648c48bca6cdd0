"""LIKWID's groups and Intel's perfmon metrics, through --defs."""

import json
import platform
import re
from pathlib import Path

import pytest
from analysis_table import listed
from harness import Report, inst, prose

GROUPS = Path("/usr/share/likwid/perfgroups")
GROUP = """SHORT Work and traffic

EVENTSET
FIXC0 INSTR_RETIRED_ANY
FIXC1 CPU_CLK_UNHALTED_CORE
PMC0  L1D_REPLACEMENT
PMC1:EDGEDETECT L1D_PEND_MISS_PENDING
MBOX0C0 CAS_COUNT_RD
MBOX1C0 CAS_COUNT_RD
PWR0  PWR_PKG_ENERGY

METRICS
CPI FIXC0/FIXC1
Refills [MBytes/s] 1.0E-06*PMC0*64.0/time
Bursts PMC1:EDGEDETECT^2
Lines read MBOX0C0+MBOX1C0
Second channel MBOX1C0
Energy [J] PWR0
Slip PMC7/2

LONG
Prose, with PMC0 in it.
"""


def counts():
    Path("counts.txt").write_text(
        "1000 cycles\n3000 instructions\n500000 L1D.REPLACEMENT\n7 L1D_PEND_MISS.PENDING:e=1:c=1\n"
        "40 UNC_M_CAS_COUNT.RD\n2.0 seconds time elapsed\n"
    )
    inst("import", "counts.txt", "--arch", "skx", "-o", "counts.h5")
    return "counts.h5"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_group_is_an_analysis_and_what_cannot_be_mapped_says_why(ending):
    Path("WORK.txt").write_bytes(GROUP.replace("\n", ending).encode())
    result = Report(counts(), "--defs", "WORK.txt", "-a", "WORK")
    values = [result.value(name) for name in ("CPI", "Refills", "Bursts", "Lines read")]
    assert values == [3, 16, 49, 40]
    assert result.row("Refills")["unit"] == "MBytes/s"
    for name, why in (("Second channel", "sum"), ("Energy", "shared counter"), ("Slip", "PMC7")):
        assert result.row(name)["value"] == "" and why in result.row(name)["note"]
    # The group's upside-down CPI stays within the group.
    shipped = Report("counts.h5", "--defs", "WORK.txt", "-m", "CPI")
    assert shipped.value("CPI") == pytest.approx(1 / 3)


def test_a_broken_group_gives_the_line():
    Path("BAD.txt").write_text("SHORT x\nEVENTSET\nPMC0\n")
    assert "BAD.txt:3:1: expected a counter" in refusal("BAD.txt")


def refusal(path):
    return prose(inst("list", "metrics", "--defs", path, status=2).stderr)


@pytest.mark.skipif(not GROUPS.is_dir(), reason="likwid is not installed")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="libpfm has no x86 models here")
@pytest.mark.parametrize("folder, arch", [("skylakeX", "skx"), ("ICX", "icx"), ("zen3", "zen3")])
def test_the_groups_that_likwid_ships(folder, arch):
    reasons = []
    for path in sorted((GROUPS / folder).glob("*.txt")):
        lines = listed("analyses", path.stem, "--defs", path, "--arch", arch)[1:]
        assert lines, path
        events = path.read_text().partition("EVENTSET")[2].partition("METRICS")[0]
        if all(re.match(r"PMC|FIXC|TMA|$", line) for line in events.splitlines()):
            reasons += [reason for name, reason in lines if "clock" not in name.lower()]
    assert reasons.count(None) >= 0.85 * len(reasons) > 0


def perfmon_metric(name, formula, *events, **more):
    aliased = [{"Name": e, "Alias": alias} for e, alias in zip(events, "abc", strict=False)]
    return {
        "MetricName": name,
        "LegacyName": f"m_{name}",
        "Formula": formula,
        "Events": aliased,
    } | more


def test_perfmon_metrics():
    clock, retired = "CPU_CLK_UNHALTED.THREAD", "INST_RETIRED.ANY"
    limit = {
        "Formula": "a > 30 & b > = 7",
        "ThresholdMetrics": [
            {"Alias": "a", "Value": "m_Slow"},
            {"Alias": "b", "Value": "m_Bursts"},
        ],
    }
    constants = [{"Name": "HYPERTHREADING_ON", "Alias": "smt_on"}, {"Name": "20", "Alias": "k"}]
    metrics = [
        perfmon_metric(
            "Slow", "100 * a / b", clock, retired, UnitOfMeasure="percent", Threshold=limit
        ),
        perfmon_metric("Bursts", "a", "L1D_PEND_MISS.PENDING:e1:c1", ParentCategory="Slow"),
        perfmon_metric(
            "Shared", "b if smt_on else min(a, k)", clock, "NO.SUCH", Constants=constants
        ),
        perfmon_metric("Rate", "a / DURATIONTIMEINSECONDS", retired),
        perfmon_metric("Links", "a", "UNC_UPI_TxL_FLITS.ALL_DATA"),
        perfmon_metric("Garbled", "a +", clock),
    ]
    Path("ours.json").write_text(json.dumps({"Header": {"Info": "Ours"}, "Metrics": metrics}))
    result = Report(counts(), "--defs", "ours.json", "-a", "ours")
    values = [result.value(name) for name in ("Slow", "Bursts", "Shared", "Rate")]
    assert values == pytest.approx([1 / 3, 7, 20, 1500])
    assert result.row("Slow")["issue"] == "1"
    assert "socket-wide" in result.row("Links")["note"]
    assert "cannot be mapped" in result.row("Garbled")["note"]
    plan = inst("plan", "--defs", "ours.json", "-m", "Shared", "--arch", "skx").stdout
    assert clock in plan and "NO.SUCH" not in plan


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"Metrics": [\n{"MetricName": "a"', "m.json:2:"),
        ('[{"MetricExpr": "a"}]', "no Metrics array"),
        ('{"Metrics": [{"Formula": "1"}]}', "has no MetricName"),
    ],
)
def test_other_json_is_refused(text, cause):
    Path("m.json").write_text(text)
    assert cause in refusal("m.json")
