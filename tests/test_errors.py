"""Estimates state their standard error, in every format."""

import json
from math import hypot
from pathlib import Path

from harness import FAULTS, TESTS, Report, inst, prose
from pytest import approx

# The third thread has no count of instructions.
COUNTS = """region,rank,thread,event,count
work,0,0,cycles,1000
work,0,0,instructions,500
work,0,1,cycles,3000
work,0,1,instructions,700
work,1,0,cycles,1400
"""


def test_a_count_that_is_made_up_for_a_thread_is_wholly_uncertain():
    Path("counts.csv").write_text(COUNTS)
    inst("import", "counts.csv", "--arch", "skx", "-o", "run.h5")
    report = Report("run.h5")
    instructions, cpi = report.row("instructions", "work"), report.row("CPI", "work")
    assert (instructions["value"], instructions["error"]) == ("1800", "600")
    assert (cpi["value"], cpi["error"]) == ("3", "3"), "two errors fewer instructions give 9"
    assert report.row("cycles", "work")["error"] == ""
    rows = json.loads(inst("report", "run.h5", "--format", "json").stdout)["rows"]
    errors = [row["error"] for row in rows if row["name"] == "CPI" and row["stat"] == "total"]
    assert errors == approx([3, 3])
    text = prose(inst("report", "run.h5").stdout)
    assert "~1800# +-600" in text and "About 3.00 (standard error 3.00)" in text


def test_a_mean_over_threads_has_the_error_of_their_estimates():
    run = TESTS / "data/estimates/low.h5"
    threads = Report(run, "--by", "thread").select(FAULTS, kind="program")
    errors = [float(row["error"] or 0) for row in threads]
    mean = Report(run, "--by", "rank").row(FAULTS, stat="mean")
    assert len(errors) > 1 and max(errors) > 0
    assert float(mean["error"]) == approx(hypot(*errors) / len(errors), rel=1e-4)
