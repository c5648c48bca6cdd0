"""inst compare, on runs whose times are set here, so that no verdict depends on the machine."""

import csv
import io
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy
import pytest
from harness import BUILD, SANITIZER, TESTS, Report, inst, measure, prose, run, start, summary_of

DAY = 86400
KINDS = {"program": 0, "user": 1, "omp": 2, "mpi": 3}


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    """Writes NAME.h5. `times` has the seconds of each region in the program, for all ranks or by
    rank; a name like a/b is of a region in another, whose time it must fit into."""
    templates = tmp_path_factory.mktemp("templates")

    def write(name, times, ranks=1, day=1, killed=False, **facts):
        template = templates / f"{ranks}-{len(times)}"
        if not template.exists():
            run(BUILD / "tests/bench/synthetic_job", template, 1, ranks, 1, len(times) + 1)
        shutil.copyfile(template / "node0.h5", f"{name}.h5")
        with h5py.File(f"{name}.h5", "r+") as file:
            part = file["parts/0"]
            part.attrs.update({"launch": name, "program": "app", **facts})
            regions, rows, processes = (part[key][:] for key in ("regions", "rows", "processes"))
            regions["name"][0] = part.attrs["program"]
            rows["time"] = 0
            for region, (path, seconds) in enumerate(times.items(), 1):
                outer, _, own = path.rpartition("/")
                kind = "mpi" if own.startswith("MPI_") else "omp" if "@" in own else "user"
                parent = list(times).index(outer) + 1 if outer else 0
                regions[region] = parent, KINDS[kind], own, own.partition("@")[2]
                rows["time"][rows["region"] == region] = seconds
                rows["time"][rows["region"] == 0] += 0 if outer else numpy.array(seconds)
            processes["started"] = processes["updated"] = day * DAY
            processes["ending"] = 0 if killed else 1
            part["regions"][:], part["rows"][:], part["processes"][:] = regions, rows, processes
        return f"{name}.h5"

    return write


def compare(*words, **options):
    return prose(inst("compare", *words, **options).stdout)


def as_json(*words, **options):
    return json.loads(inst("compare", *words, "--format", "json", **options).stdout)


class Table(Report):
    """The rows of inst compare --format csv."""

    def __init__(self, *words):
        self.rows = list(
            csv.DictReader(io.StringIO(inst("compare", *words, "--format", "csv").stdout))
        )


def scaling_runs(make):
    """`solve` scales, `mesh` only up to 2 ranks, and rank 0 does all of `output`."""
    return [
        make(
            f"np{ranks}",
            {
                "MPI_Init": 1,
                "solve": 80 / ranks,
                "mesh": max(16 / ranks, 8),
                "output": [4] + [0] * (ranks - 1),
                "MPI_Barrier": [0] + [4] * (ranks - 1),
            },
            ranks=ranks,
        )
        for ranks in (4, 1, 2)
    ]


def test_strong_scaling(make):
    runs = scaling_runs(make)
    table = Table(*runs)
    assert list(dict.fromkeys(row["run"] for row in table.rows)) == ["np1.h5", "np2.h5", "np4.h5"]
    assert table.value("Speed-up", "solve", run="np4.h5") == 4
    assert table.value("Scaling Efficiency", "mesh", run="np4.h5") == 0.5
    assert table.value("Speed-up", run="np4.h5") == pytest.approx(101 / 33)
    assert table.value("Load Balance", run="np4.h5") == pytest.approx(29 / 32)
    assert table.value("Computation Scaling", run="np4.h5") == pytest.approx(100 / 116)
    reported = Report("np2.h5").rows
    assert all({**row, "run": "np2.h5"} in table.rows for row in reported)
    assert list(table.rows[0]) == [*reported[0], "run"]

    text = compare(*runs)
    assert "output stops scaling first, at 2 ranks x 1 thread: it takes 4.00 s where 2.00 s" in text
    assert "mesh stops scaling at 4 ranks" in text and "solve stops" not in text
    assert "solve 1.00 2.00 4.00" in text and "Load Balance 100.0% 96.2% 90.6%" in text
    assert "MPI_Init stops" not in text


def test_weak_scaling(make):
    runs = [make(f"np{n}", {"solve": 8, "sum": n}, ranks=n) for n in (1, 4)]
    table = Table(*runs, "--weak")
    assert table.value("Scaling Efficiency", "solve", run="np4.h5") == 1
    assert table.value("Speed-up", "solve", run="np4.h5") == 4
    assert table.value("Scaling Efficiency", "sum", run="np4.h5") == 0.25
    study = as_json(*runs, "--weak")["comparison"]
    assert study["kind"] == "weak"
    assert [stall["region"] for stall in study["stops_scaling"]] == ["sum"]


def test_the_median_stands_for_a_size_and_a_killed_run_for_nothing(make):
    runs = [make(f"one{i}", {"solve": time}, day=i + 1) for i, time in enumerate((9, 8, 7))]
    runs += [make("two", {"solve": 4}, ranks=2), make("cut", {"solve": 9}, ranks=4, killed=True)]
    table = Table(*runs)
    assert table.value("Speed-up", run="two.h5") == 2
    assert table.row("Speed-up", run="two.h5")["quality"] == "exact"
    assert table.row("Speed-up", run="cut.h5")["quality"] == "partial"
    text = compare(*runs)
    assert "No region stops scaling" in text and "(9.00 s) (0.889)" in text
    assert "Partial: cut.h5" in text


NOISE = [1, 1.02, 0.98, 1.01, 0.99, 1.03, 0.97, 1]


def test_a_history_is_by_date_and_names_the_run_and_the_region_that_changed(make):
    runs = []
    for i, noise in enumerate(NOISE):
        solve = noise * (4 if i < 5 else 6)
        # An edit shifts the loop's line in each run.
        times = {"step": solve + 2, f"step/loop@a.c:{10 + i}": solve, "MPI_Init": 1 + 3 * (i > 2)}
        times["log" if i > 5 else "check"] = 0.5
        runs.insert(0, make(f"r{i}", times, day=i + 1, label=f"v{i}"))
    result = as_json(*runs)
    assert [launch["run"] for launch in result["launches"]] == [f"v{i}" for i in range(8)]
    assert not [row for row in result["rows"] if row["name"] == "Speed-up"]
    changes = {c["region"]: c["run"] for c in result["comparison"]["changes"] if not c["inherited"]}
    assert changes == {"loop@a.c:17": "v5", "log": "v6", "check": "v6"}
    text = compare(*runs)
    assert "loop@a.c:17 became slower at run 6, v5: from 4.00 s to 6.00 s (+50.0%)" in text
    assert "log is new at run 7" in text and "check is gone at run 7" in text


def test_the_gate(make):
    def night(day, solve, start_up=1, **more):
        return make(f"n{day}", {"MPI_Init": start_up, "solve": solve, "io": 1}, day=day, **more)

    earlier = [night(i + 1, 9 * noise) for i, noise in enumerate(NOISE[:5])]
    gate = ["--fail-above", "time=5"]
    text = compare(*earlier, night(6, 9.1, start_up=9), *gate)
    assert "Passed" in text and "5 earlier runs" in text and "start-up and end are left out" in text

    # Neither a killed run nor the last one's copy widens the spread, and the newest is judged.
    slow, killed = night(8, 10.5), night(7, 1, killed=True)
    text = compare(slow, slow, killed, *earlier, *gate, status=3)
    assert "Regression: time of app is 11.5 s in the last run, n8.h5, 15.0% above" in text
    assert "Passed: time of io" in compare(*earlier[3:], slow, *gate, "--region", "io")

    result = inst("compare", earlier[0], slow, *gate, "-o", "out.csv", status=3)
    assert "One earlier run shows no spread" in result.stderr
    assert Path("out.csv").read_text().startswith("launch,")
    assert "partial" in inst("compare", earlier[0], killed, *gate, status=1).stderr
    other_size = night(9, 1, ranks=2)
    assert "no earlier run" in inst("compare", earlier[0], other_size, *gate, status=1).stderr


def test_noise_is_no_regression(make):
    runs = [make(f"n{i}", {"solve": t}, day=i + 1) for i, t in enumerate((10, 12, 9, 11, 13))]
    text = compare(*runs, "--fail-above", "time=5")
    assert "cannot be told from noise" in text and "So few earlier runs" in text


def test_the_gate_allows_for_the_error_of_an_estimate():
    runs = [TESTS / f"data/estimates/{name}.h5" for name in ("low", "high")]
    limit = ["--fail-above", "perf::PAGE-FAULTS=0", "--region", "tiny"]
    (verdict,) = as_json(*runs, *limit)["comparison"]["verdicts"]
    assert verdict["ceiling"] > verdict["mean"] and "estimates" in verdict["text"]


def test_different_programs_are_compared_only_where_regions_match(make):
    one = make("one", {"solve": 8, "ice": 1}, program="ocean")
    two = make("two", {"solve": 4, "rain": 1}, ranks=2, program="air")
    text = compare(one, two)
    assert "different programs: ocean, air" in text and "1 of 3" in text
    assert "rain stops" not in text
    table = Table(one, two)
    assert table.value("Speed-up", "solve", run=two) == 2
    assert table.row("Speed-up", "rain", run=two)["quality"] == "unavailable"
    assert "different program" in table.row("Speed-up", run=two)["note"]
    later = make("later", {"solve": 16, "rain": 1}, day=2, program="air")
    inst("compare", one, later, "--fail-above", "time=5", status=1)
    inst("compare", one, later, "--fail-above", "time=5", "--region", "solve", status=3)


def test_imported_counts_have_no_times_but_can_be_judged():
    for name, count in [("old", 1000), ("new", 1100)]:
        Path(f"{name}.txt").write_text(f"cycles {count}\n")
        inst("import", f"{name}.txt", "-o", f"{name}.h5")
    text = compare("old.h5", "new.h5", "--fail-above", "cycles=5", status=3)
    assert "Nothing can be said of time" in text and "10.0% above" in text


def test_old_and_undated_runs(make):
    old = [TESTS / "data/format-2.h5", TESTS / "data/format-1.h5"]
    result = as_json(*old)
    assert [launch["run"] for launch in result["launches"]] == [str(old[1]), str(old[0])]
    assert "ordered by date" in result["comparison"]["method"]
    runs = [make("c", {"a": 1}, day=2), make("b", {"a": 2}, day=0), make("a", {"a": 3}, day=1)]
    text = compare(*runs)
    assert "in the order given" in text and "No date: b.h5" in text
    assert text.index("1 c.h5") < text.index("2 b.h5") < text.index("3 a.h5")


def test_a_label_outlives_sealing_and_merging():
    Path("app.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "app.c", "-o", "app")
    measure("./app", what=("--label", "größer, 2"), output="first", env={"INST_LABEL": "unused"})
    inst("merge", "first")
    assert summary_of("first.h5")["label"] == "größer, 2"
    measure("./app", output="rest", env={"INST_LABEL": "second"})
    measure("./app", output="rest")
    names = [launch["run"] for launch in as_json("rest/", "first.h5")["launches"]]
    assert names == ["größer, 2", "second", "rest"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("ranks", [1, 2], ids=["history", "scaling"])
def test_names_stay_text(make, ranks):
    label, region = '=1+1"><script>x()</script>\x1b[2J', '<img src=x onerror="x()">'
    runs = [make("a", {region: 8}, label=label), make("b", {region: 5}, ranks=ranks, day=2)]
    assert "\x1b" not in compare(*runs)
    assert Table(*runs).rows[0]["run"] == "'" + label
    inst("compare", *runs, "-o", "page.html")
    page = Page("page.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert region in page.texts and any("<script>x()</script>" in text for text in page.texts)
    assert any(text.startswith(region) and text.endswith(": 5.00 s") for text in page.texts)
    assert page.tags.count("polyline") >= 4 and "nan" not in Path("page.html").read_text()


def test_bad_usage(make):
    runs = [make(name, {"solve": 1}) for name in "ab"]
    for words, status, complaint in [
        (runs[:1], 2, "two runs or more"),
        ([*runs, "missing"], 1, "missing"),
        ([*runs, "--format", "folded"], 2, "one of text, csv, json, html"),
        ([*runs, "--fail-above", "time"], 2, "METRIC=PERCENT"),
        ([*runs, "--fail-above", "cpj=5"], 2, "did you mean"),
        ([*runs, "--region", "slove"], 1, "solve"),
        ([*runs, "-o", runs[0]], 2, "must not replace"),
    ]:
        result = inst("compare", *words, status=status)
        assert complaint in result.stderr and not result.stdout


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer holds on to freed memory")
def test_memory_does_not_grow_by_a_whole_run_for_each():
    run(BUILD / "tests/bench/synthetic_job", "job", 1, 16, 4, 200)
    inst("merge", "job")

    def kilobytes(runs):
        """Once output starts, every run has been read; a full pipe then holds the process."""
        with start("inst", "compare", *["job.h5"] * runs, "--format", "csv") as process:
            assert process.stdout.readline().startswith("launch,")
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.kill()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    assert kilobytes(40) - kilobytes(2) < 38 * 60
