"""Findings, efficiency, the formats and inst diff."""

import functools
import json
import os
import pty
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    TESTS,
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


def recorded(scene):
    """A run of programs/ranks.c on an idle machine. On a loaded one, the load is the first finding."""
    return TESTS / f"data/findings/{scene}.h5"


@pytest.mark.parametrize(
    "scene, name, region",
    [
        ("threads", "Thread Imbalance", "team@ranks.c"),
        ("ranks", "Rank Imbalance", "team@ranks.c"),
        ("serial", "Serial Section", "scene"),
        ("turns", "MPI Waiting", "MPI_Barrier"),
        ("fine", "Fine-grained Region", "play@ranks.c"),
        ("faults", "Page-fault Storm", ""),
        ("crowded", "Oversubscription", ""),
    ],
)
def test_a_planted_fault_is_the_first_finding(scene, name, region):
    first = summary_of(recorded(scene))["findings"][0]
    assert first["name"] == name and first["region"].startswith(region)
    assert first["advice"] and first["stake"] > 0


def test_a_balanced_program_has_no_findings():
    assert summary_of(recorded("balanced"))["findings"] == []


def own_timers(scene, ranks, threads):
    """Measures the scene, and returns the program's own {(name, rank, thread): seconds}."""
    job = measure(ranks_program(), scene, "timers", ranks=ranks, env={"OMP_NUM_THREADS": threads})
    lines = [line.split() for line in job.stdout.splitlines()]
    return {(name, int(rank), int(thread)): float(time) for name, rank, thread, time in lines}


@pytest.mark.parametrize(
    "scene, ranks, threads", [("threads", 1, 2), ("ranks", 2, 1), ("serial", 1, 2), ("turns", 2, 1)]
)
def test_the_times_behind_the_findings_are_the_programs_own(scene, ranks, threads):
    timers = own_timers(scene, ranks, threads)
    report = Report("run", "--by", "thread")
    for rank in range(ranks):
        whole, teams, barriers = (timers[name, rank, 0] for name in ("scene", "teams", "barriers"))
        # Only losing the processor between inst's clock reading and the program's can part them.
        near = functools.partial(approx, abs=0.1 * whole)
        main = {"rank": rank, "thread": 0}
        assert report.value("time", "scene", **main) == near(whole)
        assert report.value("time", "scene", "self", **main) == near(whole - teams - barriers)
        if barriers:
            assert report.value("time", path="ranks/scene/MPI_Barrier", **main) == near(barriers)
        for thread in range(threads):
            work, where = timers["work", rank, thread], {"rank": rank, "thread": thread}
            assert report.value("time", "team@", "self", **where) == near(work)
            if threads > 1:
                assert report.value("wait_time", "team@", **where) == near(teams - work)


def test_the_entries_behind_a_fine_grained_region_are_counted():
    measure(ranks_program(), "fine", ranks=1, what=())
    assert Report("run").value("calls", "play@") == 2 * 5000


def test_the_faults_behind_a_storm_are_known_without_counting_them():
    measure(ranks_program(), "faults", ranks=1, env=ONE_THREAD, what=("-e", "task-clock"))
    report = Report("run", "-m", "page-fault-storm")
    faults = report.value("Page-fault Storm") * report.value("thread_time")
    assert 300000 <= faults < 400000  # MPI and the loader add theirs


def test_oversubscription_is_found():
    pinned = ("taskset", "-c", min(os.sched_getaffinity(0)), ranks_program())
    measure(*pinned, "crowded", ranks=1, env={"OMP_NUM_THREADS": 4}, what=())
    found = {finding["name"]: finding["value"] for finding in summary_of("run")["findings"]}
    assert found["Oversubscription"] == 4


@pytest.mark.parametrize(
    "scene, ranks, threads, region, part",
    [("ranks", 4, 1, "scene", "MPI "), ("threads", 1, 4, "team@", "OpenMP ")],
)
def test_load_balance_of_one_to_four(scene, ranks, threads, region, part):
    timer = "scene" if ranks > 1 else "work"
    times = [time for key, time in own_timers(scene, ranks, threads).items() if key[0] == timer]
    balance = approx(sum(times) / 4 / max(times), abs=0.03)
    report = Report("run", "-a", "efficiency")
    assert report.value("Load Balance", region) == balance
    assert report.value(part + "Load Balance", region) == balance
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


def test_the_page_has_source_only_of_hot_functions_and_only_if_wanted():
    hot = "void hot(volatile char *at) { for (long i = 0; i < 3000; i++) at[i << 12] = 1; }"
    cold = "void cold(volatile char *at) { *at = 2; }"
    main = "int main(void) { hot(malloc(3000L << 12)); cold(malloc(1 << 22) + (1 << 21)); }"
    Path("app.c").write_text(("\n" * 9).join(["void *malloc(unsigned long);", hot, cold, main]))
    run("gcc", "-g", "app.c", "-o", "app")
    measure("./app", what=("--sample", "page-faults:sa=1"))

    def page(*words):
        return inst("report", "run", "--format", "html", *words).stdout

    assert "cold@app.c" in inst("report", "run", "--by", "line", "--top", 999).stdout
    assert "12] = 1;" in page() and "*at = 2" not in page()
    assert "12] = 1;" not in page("--no-source")
    assert "--no-source" in inst("report", "run", "--no-source", "--source", "hot", status=2).stderr
    Path("app.c").unlink()
    assert "app.c: No such file" in page()
    os.mkfifo("app.c")
    assert "this is no ordinary file" in page()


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
    micros = 100000
    for name, lead in [("old", ""), ("new", "\n\n")]:
        body = loop.format(micros) + loop.format(1000)
        Path("app.c").write_text(f"#include <unistd.h>\n{lead}int main(void) {{\n{body}}}\n")
        run("gcc", "-g", "-fopenmp", "app.c", "-o", "app")
        measure("./app", output=name)
        # The new one sleeps far longer than the old one took, however long that was.
        micros = round(5e6 * Report(name).value("time"))
    text = inst("diff", "old", "new", "--fail-above", "time=5", status=3).stdout
    assert "main@app.c:5" in text and "New regions" not in text and "Vanished" not in text


def test_diff_calls_nothing_within_the_error_a_change():
    """The two are recorded runs of the scene fine_grained, with a budget of 0.02%."""
    runs = [TESTS / f"data/estimates/{name}.h5" for name in ("low", "high")]
    low, high = (Report(path).row(FAULTS, "tiny") for path in runs)
    change = float(high["value"]) - float(low["value"])
    assert 0.01 * float(low["value"]) < change < float(low["error"]) + float(high["error"])
    inst("diff", *runs, "--fail-above", f"{FAULTS}=1", "--region", "tiny")


def test_diff_gives_speed_up_for_other_rank_counts():
    measure(scenes(), "pages", 1000, output="old", ranks=1)
    measure(scenes(), "pages", 1000, output="new", ranks=2)
    assert "speed-up efficiency" in inst("diff", "old", "new").stdout


@pytest.mark.parametrize("command", "run merge report diff compare list plan import doctor".split())
def test_help_and_version(command):
    assert "Example: " in inst(command, "--help").stdout
    assert inst(command, "--version").stdout == inst("--version").stdout
    assert "no option" in inst(command, "--nonsense", status=2).stderr
