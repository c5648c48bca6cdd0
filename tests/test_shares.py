"""A region's share of the run includes its waiting, and the shares add up."""

import re

import pytest
from harness import BUILD, TESTS, Report, compiled, inst, measure, run
from pytest import approx

LINE = re.compile(
    r"^ *(\S.*?) +(?:[\d.]+(?: [kM])? +[\d.]+ \w+ +)?([\d.]+)%([ !+]) *(?:([\d.]+)%)?"
)


def shares(text):
    """(label, share, mark, waiting) for each line of the first table of times, in percent."""
    table = re.search(r"^region +calls.*\n((?:.+\n)+)", text, re.MULTILINE)[1]
    found = [LINE.match(line).groups() for line in table.splitlines()]
    return [(label, float(share), mark, float(wait or 0)) for label, share, mark, wait in found]


def check_sum(lines):
    total = sum(share for _, share, mark, _ in lines if mark != "+")
    assert total == approx(100, abs=0.05 * (len(lines) + 1))


@pytest.mark.parametrize("scene", ["threads", "ranks", "serial", "turns", "fine", "crowded"])
def test_the_column_adds_up(scene):
    check_sum(shares(inst("report", TESTS / f"data/findings/{scene}.h5").stdout))


def test_a_parallel_region_has_its_elapsed_time_with_the_waiting_beside_it():
    path = TESTS / "data/findings/threads.h5"
    report = Report(path)
    ((_, share, _, waiting),) = [
        line for line in shares(inst("report", path).stdout) if line[0].startswith("team@")
    ]
    run_time = report.value("time")
    assert share == approx(100 * report.value("time", "team@") / run_time, abs=0.1)
    assert waiting == approx(100 * report.value("wait_time", "team@") / 2 / run_time, abs=0.1)
    assert waiting > 10


def test_what_a_short_table_leaves_out_is_one_line():
    run(BUILD / "tests/bench/synthetic_job", "job", 2, 2, 2, 30)
    for words in (["merge", "job"], ["report", "job", "--top", 2]):
        lines = shares(inst(*words).stdout)
        assert lines[-1][0] == "the rest"
        check_sum(lines)


def test_teams_share_their_time_out_and_other_threads_stand_aside():
    flags = ("-fopenmp", "-pthread")
    measure(compiled("programs/aside.c", *flags, compiler="instcc", env={"INST_CC": "gcc"}))
    lines, report = shares(inst("report", "run").stdout), Report("run")
    check_sum(lines)

    def percent(region):
        return 100 * report.value("time", region) / report.value("time")

    by_name = {label: (share, mark) for label, share, mark, _ in lines}
    assert by_name["serial"] == (approx(percent("serial"), abs=0.1), " ")
    assert by_name["inner"] == (approx(percent("inner") / 2, abs=0.1), " ")
    assert by_name["beside"] == (approx(percent("beside"), abs=0.1), "+")
