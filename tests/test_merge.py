"""Files in, one file out."""

import shutil
from pathlib import Path

import h5py
import pytest
from harness import (
    BUILD,
    FAULTS,
    SANITIZER,
    TESTS,
    Report,
    inst,
    measure,
    prose,
    run,
    scenes,
    summary_of,
)


def synthetic(folder="job", nodes=6, ranks_per_node=4):
    run(BUILD / "tests/bench/synthetic_job", folder, nodes, ranks_per_node, 2, 12)
    return sorted(Path(folder).glob("*.h5"))


def csv_of(*words):
    return inst("report", *words, "--format", "csv").stdout


def test_merging_changes_neither_its_input_nor_the_numbers():
    before = {path: path.read_bytes() for path in synthetic()}
    assert "synthetic" in inst("merge", "job").stdout
    assert {path: path.read_bytes() for path in Path("job").iterdir()} == before
    for level in ("region", "node", "rank", "thread"):
        assert csv_of("job.h5", "--by", level) == csv_of("job", "--by", level)


def test_a_file_given_twice_counts_once():
    first = synthetic()[0]
    shutil.copy(first, "copy.h5")
    inst("merge", "job")
    assert csv_of("job", first, "copy.h5", "job.h5") == csv_of("job")


def merged_alike(ranks, *words):
    """Checks that this many ranks print and store what one process does."""
    alone = inst("merge", *words, "-o", "one.h5")
    shared = run("mpirun", "-np", ranks, "inst", "merge", *words, "-o", "two.h5")
    assert shared.stdout.replace("two.h5", "one.h5") == alone.stdout
    assert shared.stderr == alone.stderr
    assert csv_of("two.h5") == csv_of("one.h5")
    assert csv_of("two.h5", "--by", "rank") == csv_of("one.h5", "--by", "rank")
    return alone


@pytest.mark.parametrize("ranks, nodes", [(2, 60), (3, 6), (4, 1)])
def test_parallel_merge_gives_the_same_result(ranks, nodes):
    synthetic(nodes=nodes)
    merged_alike(ranks, "job")


def test_parallel_merge_of_several_launches_journals_and_damage():
    damaged = synthetic()[2]
    with h5py.File(damaged) as file:
        offset = file["parts/0/counts"].id.get_chunk_info(0).byte_offset
    with damaged.open("r+b") as file:
        file.seek(offset + 20)
        file.write(bytes(40))
    measure(scenes(), "misnested")
    result = merged_alike(3, "job", "run", TESTS / "data/format-1.journal")
    assert damaged.name in result.stderr and "partial" in result.stdout


def test_parallel_merge_joins_passes():
    measure(scenes(), "pages", 1000, output="first")
    measure(scenes(), "pages", 1000, what=("-e", "task-clock"), output="second")
    merged_alike(2, "first", "second", "--join")


@pytest.mark.parametrize("words", [["nowhere"], ["job", "-o", "nowhere/job.h5"]])
def test_parallel_merge_fails_as_a_whole(words):
    synthetic()
    assert "nowhere" in run("mpirun", "-np", 3, "inst", "merge", *words, status=1).stderr


def test_the_printed_summary_is_the_stored_one():
    synthetic()
    first = inst("merge", "job").stdout
    assert inst("merge", "job.h5", "-o", "again.h5").stdout.replace("again", "job") == first


@pytest.mark.parametrize("content", [lambda whole: whole[: len(whole) // 2], lambda _: b"text"])
def test_a_bad_file_is_named_and_the_rest_is_partial(content):
    damaged = synthetic()[1]
    damaged.write_bytes(content(damaged.read_bytes()))
    text = prose(inst("merge", "job").stdout)
    assert damaged.name in text and "partial" in text and "ranks 4-7: missing" in text
    assert "no results from node node1" in text
    assert Report("job.h5").row("time")["quality"] == "partial"
    assert damaged.name in inst("merge", damaged, status=1).stderr


@pytest.mark.skipif(bool(SANITIZER), reason="HDF5 leaks when a copy fails")
def test_a_part_that_cannot_be_copied_costs_no_other():
    damaged = synthetic()[2]
    with h5py.File(damaged) as file:
        header = h5py.h5o.get_info(file["parts/0/counts"].id).addr
    with damaged.open("r+b") as file:
        file.seek(header + 8)
        file.write(bytes(16))
    assert damaged.name in inst("merge", "job").stderr
    assert summary_of("job.h5")["ranks"] == 20
    assert len(Report("job.h5", "--by", "rank").select("time", kind="program")) == 20


def test_launches_are_neither_added_nor_overwritten():
    for pages in (1000, 3000):
        measure(scenes(), "pages", pages)
    counts = [round(float(row["value"]), -2) for row in Report("run").select(FAULTS, "work")]
    assert counts == [1000, 3000]
    assert inst("merge", "run").stdout.count(" scenes ") == 2


def test_two_programs_of_one_launch_stay_apart():
    measure("sh", "-c", f"{scenes()} pages 1000; {scenes()} pages 3000", ranks=2)
    counts = [round(float(row["value"]), -2) for row in Report("run").select(FAULTS, "work")]
    assert counts == [2000, 6000]


def test_merge_replaces_only_its_own_output():
    first = synthetic()[0]
    Path("job.h5").write_text("the user's data")
    assert "-o" in inst("merge", "job", status=1).stderr
    assert Path("job.h5").read_text() == "the user's data"
    inst("merge", "job", "-o", first, status=1)
    inst("merge", "job", "-o", "job.h5", status=1)
    assert Path("job.h5").read_text() == "the user's data"
    Path("job.h5").write_text("")
    inst("merge", "job")
    inst("merge", "job")


def test_a_mistyped_input_is_an_error():
    synthetic()
    assert "jbo" in inst("merge", "job", "jbo", "-o", "both.h5", status=1).stderr
    assert not Path("both.h5").exists()


@pytest.mark.parametrize("blocks", [2, 20, 100, 200, 300])
def test_a_file_size_limit_is_reported_and_leaves_nothing(blocks):
    synthetic(nodes=12)
    command = f"ulimit -f {blocks}; exec inst merge job"
    assert "cannot write job.h5" in run("sh", "-c", command, status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["job"]


def test_join_says_that_it_leaves_samples_out():
    for output in ("first", "second"):
        measure(scenes(), "pages", 1000, what=("--sample", FAULTS), output=output)
    assert "samples are not joined" in prose(inst("merge", "first", "second", "--join").stdout)


def test_the_summary_stays_a_screen_long_and_names_outliers():
    synthetic(nodes=40, ranks_per_node=16)
    lines = inst("merge", "job").stdout.splitlines()
    assert len(lines) <= 60 and max(map(len, lines)) <= 80
    assert "node node3: an outlier" in prose(" ".join(lines))
    assert summary_of("job.h5")["findings"][0]["name"] == "Slow Node"


@pytest.mark.parametrize(
    "name", [f"format-{n}.{kind}" for n in (1, 2) for kind in ("journal", "h5")]
)
def test_stored_formats_stay_readable(name):
    report = Report(TESTS / "data" / name)
    assert report.value("calls", "work") == 2
    assert report.value(FAULTS, "work") == 2000
    assert report.value(FAULTS, "work", "max") == 1000


def test_newer_formats_are_refused_by_name():
    shutil.copyfile(TESTS / "data/format-1.h5", "new.h5")
    with h5py.File("new.h5", "r+") as file:
        file.attrs["version"] = 4
    journal = (TESTS / "data/format-1.journal").read_bytes()
    Path("new.journal").write_bytes(journal.replace(b"INSTJRNL\x01", b"INSTJRNL\x04"))
    for name in ("new.h5", "new.journal"):
        message = inst("report", name, status=1).stderr
        assert name in message and "format 4" in message
