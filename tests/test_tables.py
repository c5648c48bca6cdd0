"""Tables that inst does not know, from a journal to a report. rigs/unknown_tables.c has the values."""

import json
import os
import re
import shutil
from pathlib import Path

import h5py
import numpy
import pytest
from harness import (
    BUILD,
    SOURCE,
    TESTS,
    Report,
    compiled,
    inst,
    measure,
    prose,
    run,
)


def job(tables=("all",) * 4, programs=("farm",) * 4, folder="job", launch="spring"):
    """Ranks 0 and 2 run on one node, and 1 and 3 on another."""
    Path(folder).mkdir()
    for rank, (which, program) in enumerate(zip(tables, programs[: len(tables)], strict=True)):
        node = f"node{rank % 2}"
        words = f"{folder}/{node}.journal", launch, node, program, rank, len(tables), which
        run(BUILD / "tests/rigs/unknown_tables", *words)
    return folder


def merged(*inputs):
    inst("merge", *inputs, "-o", "merged.h5")
    return "merged.h5"


def merged_by_mpi(folder):
    """Other ranks are only handed HDF5 files."""
    for node in "node0", "node1":
        inst("merge", f"{folder}/{node}.journal", "-o", f"{node}.h5")
    run("mpirun", "-np", 2, "inst", "merge", "node0.h5", "node1.h5", "-o", "merged.h5")
    return "merged.h5"


def without_checksum(folder):
    path = merged(folder)
    os.truncate(path, os.path.getsize(path) - 16)
    return path


def joined_after_a_bare_pass(folder):
    return merged("--join", job(("none",) * 4, folder="bare", launch="earlier"), folder)


def shown(report, name, region=None, **columns):
    row = report.row(name, region, **columns)
    return float(row["value"]), row["quality"]


def defining(formula):
    Path("own.inst").write_text(f'M = metric("Own"); M.formula = {formula}\n')
    return "--defs", "own.inst", "-m", "Own"


WAYS = [str, merged, merged_by_mpi, without_checksum, joined_after_a_bare_pass]


@pytest.mark.parametrize("way", WAYS)
def test_columns_combine_as_they_are_declared(way):
    result = way(job())
    whole = Report(result)
    assert shown(whole, "apples", "inner") == (100, "exact")
    assert shown(whole, "apples", "outer") == shown(whole, "apples") == (120, "exact")
    assert [whole.value("tallest", region) for region in ("outer", "inner")] == [44, 124]
    assert not whole.select("tallest", kind="program")
    expected = {"hay": 400, "coldest": 271, "rain": 10, "steps": 30, "seeds": 10}
    assert {name: shown(whole, name) for name in expected} == {
        name: (value, "exact") for name, value in expected.items()
    }
    assert whole.row("hay")["unit"] == "kg"
    assert not whole.select("mice") and not whole.select("crates")
    nodes, ranks, threads = (Report(result, "--by", by) for by in ("node", "rank", "thread"))
    assert shown(nodes, "rain", node="node1") == (5, "exact")
    assert shown(nodes, "hay", node="node0") == (300, "exact")
    assert shown(ranks, "steps", rank=1) == (6, "exact")
    assert shown(ranks, "seeds", "outer", rank=2) == (3, "exact")
    assert shown(threads, "steps", rank=1, thread=1) == (4, "exact")
    assert shown(threads, "apples", rank=1, thread=0) == (12, "exact")
    assert not threads.select("hay") and not threads.select("seeds")


@pytest.mark.parametrize("way", WAYS[1:])
def test_a_table_of_other_dimensions_is_kept_whole(way):
    found = {}
    with h5py.File(way(job())) as file:
        for part in file["parts"].values():
            table = part["tables/harvests"]
            assert list(table["columns"]["name"]) == [b"crates"]
            for key, values in zip(table["keys"][:], table["values"][:], strict=True):
                found[part["processes"][key["process"]]["rank"]] = (
                    part["regions"][key["region"]]["name"],
                    *(key[name] for name in ("interval", "file", "dimension_20")),
                    *values,
                )
    assert found == {rank: (b"inner", 7, 8, 9, 1 + rank) for rank in range(4)}


def test_json_has_a_listed_column():
    rows = json.loads(inst("report", merged(job()), "--format", "json").stdout)["rows"]
    assert [row["value"] for row in rows if (row["name"], row["stat"]) == ("hay", "total")] == [400]


def test_a_definition_reaches_a_column_by_name():
    report = Report(merged(job()), *defining('measure("Hay") / measure("mice")'))
    assert report.value("Own") == pytest.approx(400 / 12)
    inner = report.row("Own", "inner")
    assert (inner["quality"], inner["note"]) == ("unavailable", "only ranks have barns")
    refusal = inst("report", "merged.h5", *defining('measure("aples")'), status=2).stderr
    assert "unknown measure 'aples'" in refusal and "apples" in refusal


def test_a_column_that_the_run_lacks_is_unavailable():
    for name in "bytes", "cpu_time":
        row = Report(job(folder=name), *defining(f'measure("{name}")')).row("Own")
        assert (row["value"], row["quality"]) == ("", "unavailable")


@pytest.mark.parametrize("way", [str, merged, joined_after_a_bare_pass])
@pytest.mark.parametrize("last", ["none", "holes", "clashing"])
def test_a_value_that_some_rank_lacks_is_partial(way, last):
    result = way(job(("all", "all", "all", last)))
    whole = Report(result)
    assert shown(whole, "hay") == (300, "partial")
    assert whole.row("apples")["quality"] == whole.row("steps")["quality"] == "partial"
    assert shown(whole, "rain") == (10, "exact")
    assert whole.row("time")["quality"] == "exact"
    nodes = Report(result, "--by", "node")
    assert shown(nodes, "hay", node="node0") == (300, "exact")
    assert shown(nodes, "hay", node="node1") == (200, "partial")


def test_a_node_wide_value_that_a_node_lacks_is_partial():
    assert shown(Report(merged(job(("all", "none") * 2))), "rain") == (5, "partial")


def test_programs_that_share_a_node_count_it_once():
    report = Report(merged(job(programs=("ocean", "ocean", "air", "air"))))
    assert sorted(float(row["value"]) for row in report.select("rain")) == [10, 10, 10]
    assert sorted(float(row["value"]) for row in report.select("steps")) == [9, 21, 30]
    apples = report.select("apples", kind="program") + report.select("apples", kind="component")
    assert sorted(float(row["value"]) for row in apples) == [36, 84, 120]
    assert {row["quality"] for row in apples} == {"exact"}


def test_counts_find_their_row_and_a_row_without_has_none():
    report = Report(merged(job(("none",))))
    assert report.value("wasps", "outer") == 2 * 11
    assert report.row("wasps", "inner")["quality"] == "unavailable"


def test_an_unsound_table_is_named_and_the_others_are_kept():
    folder = job(("unsound",))
    assert "'a/b' is declared wrongly" in prose(inst("report", folder).stdout)
    assert Report(merged(folder)).value("hay") == 100


def test_a_run_declares_what_shipped_definitions_name_and_fills_the_old_fields():
    measure(compiled("programs/mpi_bytes.c"), ranks=2)
    declared = set()
    with h5py.File(merged("run")) as file:
        for part in file["parts"].values():
            for table in part["tables"].values():
                declared |= {name.decode() for name in table["columns"]["name"]}
        parts = file["parts"].values()
        cpu_time = sum(part["processes"]["cpu_time"].sum() for part in parts)
        moved = sum(numpy.nansum(part["rows"]["bytes"]) for part in parts)
    report = Report("merged.h5", *defining('measure("cpu_time")'))
    assert report.value("Own") == pytest.approx(cpu_time) and cpu_time > 0
    assert moved == sum(float(row["value"]) for row in report.select("bytes")) > 0
    derived = set(re.findall(r'\{"(\w+)"', (SOURCE / "libinst/metrics/measures.c").read_text()))
    for name in ("wait_tables.c", "causes.c"):
        derived |= set(re.findall(r'"(\w+)"', (SOURCE / "tools/store" / name).read_text()))
    shipped = "".join(path.read_text() for path in (SOURCE / "analyses").glob("*.inst"))
    assert set(re.findall(r'measure\("(\w+)"\)', shipped)) <= declared | derived


@pytest.mark.parametrize("name", ["format-1.journal", "format-1.h5"])
def test_format_1_merges_with_format_2(name):
    shutil.copy(TESTS / "data" / name, name)
    asked = "--by", "rank", *defining('measure("cpu_time")')
    old = Report(name, *asked)
    with h5py.File(TESTS / "data/format-1.h5") as file:
        recorded = {row["rank"]: row["cpu_time"] for row in file["parts/0/processes"][:]}
    assert {rank: old.value("Own", rank=rank) for rank in recorded} == pytest.approx(recorded)
    both = Report(merged(name, job()), *asked)
    launch = old.rows[0]["launch"]
    assert [row for row in both.rows if row["launch"] == launch] == old.rows
    assert both.value("hay", launch="spring", rank=3) == 400
