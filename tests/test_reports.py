"""Findings, efficiency, the formats and inst diff."""

import json
import os
import pty
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    SANITIZER,
    Report,
    inst,
    measure,
    prose,
    ranks_program,
    run,
    scenes,
    summary_of,
)
from pytest import approx

ONE_THREAD = {"OMP_NUM_THREADS": 1}


def findings(scene, ranks, env=None, prefix=()):
    measure(*prefix, ranks_program(), scene, ranks=ranks, env=env, what=())
    return summary_of("run")["findings"]


@pytest.mark.parametrize(
    "scene, ranks, env, name, region",
    [
        ("threads", 1, {}, "Thread Imbalance", "team@ranks.c"),
        ("ranks", 2, ONE_THREAD, "Rank Imbalance", "team@ranks.c"),
        ("serial", 1, {}, "Serial Section", "scene"),
        ("turns", 2, ONE_THREAD, "MPI Waiting", "MPI_Barrier"),
        ("fine", 1, {}, "Fine-grained Region", "play@ranks.c"),
        ("faults", 1, ONE_THREAD, "Page-fault Storm", ""),
    ],
)
def test_a_planted_fault_is_the_first_finding(scene, ranks, env, name, region):
    first = findings(scene, ranks, env)[0]
    assert first["name"] == name and first["region"].startswith(region)
    assert first["advice"] and first["stake"] > 0


def test_oversubscription_is_found():
    cpu = min(os.sched_getaffinity(0))
    first = findings("crowded", 1, {"OMP_NUM_THREADS": 4}, ("taskset", "-c", cpu))[0]
    assert first["name"] == "Oversubscription"


def test_a_balanced_program_has_no_findings():
    assert findings("balanced", 2) == []


@pytest.mark.parametrize("scene, ranks, threads", [("ranks", 4, 1), ("threads", 1, 4)])
def test_load_balance_of_one_to_four(scene, ranks, threads):
    measure(ranks_program(), scene, ranks=ranks, env={"OMP_NUM_THREADS": threads})
    report = Report("run", "-a", "efficiency")
    assert report.value("Load Balance", "scene") == approx(0.625, abs=0.03)
    part = "MPI " if ranks > 1 else "OpenMP "
    assert report.value(part + "Load Balance", "scene") == approx(0.625, abs=0.03)
    for model in ("", "MPI ", "OpenMP "):
        product = report.value(model + "Load Balance") * report.value(
            model + "Communication Efficiency"
        )
        assert report.value(model + "Parallel Efficiency") == approx(product)


HOSTILE = ["</script><img src=x>", "\x1b[31mred", "=1+2", 'a/b%c,"d"\ne', "größe" * 30]


def test_names_stay_text_everywhere():
    measure(scenes(), "names", *HOSTILE, os.fsdecode(b"bad\xff"))
    text = inst("report", "run").stdout
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 80
    rows = Report("run").select("calls", kind="user")
    assert [row["region"] for row in rows] == [*HOSTILE[:2], "'=1+2", *HOSTILE[3:], "bad\\xff"]
    assert rows[3]["path"] == 'scenes/a%2Fb%25c,"d"%0Ae'
    parsed = json.loads(inst("report", "run", "--format", "json").stdout)
    assert set(HOSTILE) <= {row["region"] for row in parsed["rows"]}
    assert "<img" not in inst("report", "run", "--format", "html").stdout


def test_colour_only_on_a_terminal():
    measure(scenes(), "pages", 10)
    for env, has_colour in [({"NO_COLOR": ""}, True), ({"NO_COLOR": 1}, False)]:
        ours, theirs = pty.openpty()
        inst("report", "run", stdout=theirs, env={"TERM": "xterm", **env})
        assert (b"\x1b[" in os.read(ours, 4096)) == has_colour


def test_sort_top_and_filter():
    measure(scenes(), "names", "beta", "alpha", "gamma", "gamma")
    text = inst("report", "run", "--sort", "name").stdout
    assert text.index("alpha") < text.index("beta")
    top = inst("report", "run", "--sort", "calls", "--top", 1).stdout
    assert "gamma" in top and "alpha" not in top
    assert "alpha" not in inst("report", "run", "--region", "bet*").stdout


def imported(name, **counts):
    rows = "".join(f"{region},cycles,{count}\n" for region, count in counts.items())
    Path(f"{name}.csv").write_text("region,event,count\n" + rows)
    inst("import", f"{name}.csv", "-o", f"{name}.h5")
    return f"{name}.h5"


def test_diff_ranks_changes_and_gates():
    old = imported("old", solve=1000, halo=500, gone=10)
    new = imported("new", solve=1500, halo=500, fresh=10)
    text = prose(inst("diff", old, new).stdout)
    assert "+50.0%" in text and "halo" not in text
    assert "New regions fresh" in text and "Vanished regions gone" in text
    inst("diff", old, new, "--fail-above", "cycles=5", status=3)
    inst("diff", old, new, "--fail-above", "cycles=40")
    inst("diff", old, new, "--fail-above", "cycles=40", "--region", "solve", status=3)
    assert "cannot check" in inst("diff", old, new, "--fail-above", "time=5", status=1).stderr


def test_diff_follows_shifted_lines_and_finds_a_slower_run():
    loop = "#pragma omp parallel\n    usleep({});\n"
    for name, lead, micros in [("old", "", 100000), ("new", "\n\n", 600000)]:
        body = loop.format(micros) + loop.format(1000)
        Path("app.c").write_text(f"#include <unistd.h>\n{lead}int main(void) {{\n{body}}}\n")
        run("gcc", "-g", "-fopenmp", "app.c", "-o", "app")
        measure("./app", output=name)
    text = inst("diff", "old", "new", "--fail-above", "time=5", status=3).stdout
    assert "main@app.c:5" in text and "New regions" not in text and "Vanished" not in text


@pytest.mark.skipif(bool(SANITIZER), reason="slow, and covered without")
def test_diff_calls_nothing_within_the_error_a_change():
    measure(scenes(), "fine_grained", output="old")
    measure(scenes(), "fine_grained", output="new")
    inst("diff", "old", "new", "--fail-above", f"{FAULTS}=10", "--region", "tiny")


def test_diff_gives_speed_up_for_other_rank_counts():
    measure(scenes(), "pages", 1000, output="old", ranks=1)
    measure(scenes(), "pages", 1000, output="new", ranks=2)
    assert "speed-up efficiency" in inst("diff", "old", "new").stdout


@pytest.mark.parametrize("command", "run merge report diff list plan import doctor".split())
def test_help_and_version(command):
    assert "Example: " in inst(command, "--help").stdout
    assert inst(command, "--version").stdout == inst("--version").stdout
    assert "no option" in inst(command, "--nonsense", status=2).stderr
