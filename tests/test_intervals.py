"""The time axis."""

import json
import signal
import time

import h5py
from accounts import PARTS, played, program
from harness import FAULTS, TESTS, Report, finish, inst, measure, standin, start
from pytest import approx

MB = 2**20


def series(name, region=None, source="run"):
    columns = {"kind": "program"} if region is None else {}
    rows = Report(source, "--by", "interval").select(name, region, **columns)
    return [(float(row["start"]), float(row["end"]), float(row["value"])) for row in rows]


def total_of(*words, **options):
    return sum(value for _, _, value in series(*words, **options))


def test_intervals_follow_each_other_and_add_up():
    measure(program(), "leaks", ranks=2)
    inst("merge", "run", "-o", "job.h5")
    report, times = Report("job.h5"), series("calls", source="job.h5")
    assert [end for _, end, _ in times[:-1]] == approx([start for start, _, _ in times[1:]])
    assert times[0][0] >= 0 and times[-1][1] >= report.value("time") and len(times) <= 201
    for name in (FAULTS, "time", "thread_time", "cpu_time", "system_time", "io_calls", *PARTS):
        assert total_of(name, source="job.h5") == approx(report.value(name), rel=1e-6), name
    for region in ("steady", "growing"):
        assert total_of("calls", region) == 200
        assert total_of("time", region) == approx(report.value("time", region), rel=1e-6)
    assert max(value for _, _, value in series("peak_memory")) == report.value("peak_memory")


def test_events_fall_when_they_happen_without_any_boundary():
    played("late_faults")
    faults = series(FAULTS)
    assert total_of(FAULTS) > 8000
    # A crowded machine may blur the edges, but not keep the counts to the very end.
    assert faults[-1][2] < 4000 and faults[0][2] < 4000


def test_the_sleep_of_a_thread_that_works_late_stays_where_it_was():
    played("works_late")
    assert total_of("split_asleep") > 0.99
    assert all(slept < 3 * (end - start) + 0.01 for start, end, slept in series("split_asleep"))


def test_a_ratio_has_a_value_in_intervals():
    measure(program(), "leaks", what=("-m", "CPI"), env=standin())
    whole = Report("run").value("CPI")
    values = [value for _, _, value in series("CPI")]
    assert len(values) > 1 and sorted(values)[len(values) // 2] == approx(whole, rel=0.05)


def test_a_killed_job_shows_its_memory_growing():
    job = start(program(), "leaks_until_killed", env={"INST_OUTPUT": "run"})
    try:
        for _ in range(600):
            time.sleep(0.1)
            if "growing" in inst("report", "run", status=None).stdout:
                if Report("run").value("calls", "growing") == 101:
                    break
    finally:
        job.kill()
    finish(job, -signal.SIGKILL)
    memory = [value for _, _, value in series("peak_memory")]
    assert memory[-1] > 100 * MB and memory[0] < memory[-1] - 20 * MB
    assert total_of("calls", "growing") >= 100
    assert "growing" in inst("report", "run", "--by", "interval").stdout


def test_text_has_sparklines_and_json_the_same_rows():
    played("leaks")
    for words in (("report", "run", "--by", "interval"), ("merge", "run")):
        (line,) = [line for line in inst(*words).stdout.splitlines() if line.startswith("memory ")]
        assert line.split()[1].endswith("█") and len(line) <= 80
    rows = json.loads(inst("report", "run", "--by", "interval", "--format", "json").stdout)["rows"]
    assert len(rows) == len(Report("run", "--by", "interval").rows)
    only = Report("run", "--by", "interval", "--region", "steady").rows
    assert {row["region"] for row in only} == {"steady"}


def test_the_file_says_where_the_intervals_lie():
    played("leaks")
    inst("merge", "run", "-o", "job.h5")
    with h5py.File("job.h5") as file:
        begins, width = file["parts/0/tables/axis/values"][0]
        assert begins % width == 0 and abs(begins - file["parts/0/processes"][0]["started"]) < 60


def test_an_old_file_has_no_axis():
    refusal = inst("report", TESTS / "data/format-1.h5", "--by", "interval", status=1)
    assert "no time axis" in refusal.stderr
