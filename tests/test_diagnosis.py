"""The first finding is the cause. These judge recorded runs of the programs in diagnosis/."""

import lzma
from pathlib import Path

import pytest
from cases import CASES, RECORDINGS
from harness import Report, inst, prose, summary_of
from pytest import approx

FAULTY = [case for case in CASES if case.finding]


def recorded(name):
    path = Path(f"{name}.h5")
    path.write_bytes(lzma.decompress((RECORDINGS / f"{name}.h5.xz").read_bytes()))
    return path


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.name)
def test_a_fault_is_one_finding(case):
    launch = summary_of(recorded(case.name))
    (finding,) = launch["findings"]
    assert finding["name"] == case.finding and case.evidence in finding["evidence"]
    assert 0.15 * launch["time"] < finding["stake"] < launch["time"]
    assert finding["stake"] == approx(sum(place["stake"] for place in finding["places"]))


@pytest.mark.parametrize("name", [case.name for case in CASES if not case.finding])
def test_a_healthy_program_has_no_finding(name):
    assert summary_of(recorded(name))["findings"] == []


@pytest.mark.parametrize("name", ["even_ranks", "large_grid"])
def test_the_stake_of_starvation_is_what_an_idle_machine_gains(name):
    idle, busy = summary_of(recorded(name)), summary_of(recorded(f"{name}_starved"))
    assert busy["findings"][0]["stake"] == approx(busy["time"] - idle["time"], rel=0.25)


def test_one_cause_in_many_regions_keeps_a_row_in_each():
    assert len(Report(recorded("many_loops")).select("Thread Imbalance", issue=1)) == 12


@pytest.mark.parametrize("name", [case.name for case in CASES])
def test_the_default_summary_fits_a_screen(name):
    lines = inst("merge", recorded(name), "-o", "merged.h5").stdout.splitlines()
    assert len(lines) <= 46 and max(map(len, lines)) <= 80


def test_time_outside_regions_is_shown_by_call_path():
    assert "% main > assembly > compute" in inst("merge", recorded("assembly"), "-o", "a.h5").stdout
    assert "call paths" not in inst("merge", recorded("triangle"), "-o", "b.h5").stdout


def own_findings(name, text):
    Path("own.inst").write_text(f'M = metric("Own")\n{text}\n')
    return summary_of(recorded(name), "--defs", "own.inst", "-m", "own")["findings"]


def test_a_users_rule_on_mpi_rows_is_a_finding():
    rule = 'M.formula = measure("calls")\nM.issue_eval = kind("mpi") and formula() > 100'
    found = {finding["name"]: finding for finding in own_findings("even_ranks", rule)}
    assert {place["path"] for place in found["Own"]["places"]} == {
        "even_ranks/MPI_Sendrecv",
        "even_ranks/MPI_Allreduce",
    }
    assert found["Own"]["stake"] > 0


def test_no_second_is_at_stake_twice():
    greedy = "M.formula = 1\nM.issue_eval = kind('omp')\nM.stake = 1000"
    time = Report(recorded("triangle")).value("time", "main@")
    stakes = [finding["stake"] for finding in own_findings("triangle", greedy)]
    assert stakes == [approx(time), 0]
    report = inst("report", "triangle.h5", "--defs", "own.inst", "-m", "own").stdout
    assert "its time is at stake above" in prose(report)


def test_evidence_can_depend_on_a_sum_over_regions():
    rule = """M.formula = sum_of_regions(kind("omp"))
M.issue_eval = kind("program")
M.evidence = [(formula() > 12, "Never."), [(formula() < 12, "No."), (1, "It has {value} loops.")]]"""
    found = {finding["name"]: finding for finding in own_findings("many_loops", rule)}
    assert found["Own"]["evidence"] == "It has 12.0 loops."
