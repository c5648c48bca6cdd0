"""MPI calls by site, size and peer."""

import json
from collections import Counter
from pathlib import Path

import pytest
from harness import TESTS, Report, inst, prose
from mpis import OPEN_MPI, each_mpi


def line_of(source, text):
    lines = (TESTS / "programs" / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return f"{source}:{number}"


def table(by, name, *columns):
    rows = Report("run", "--by", by).select(name)
    found = {tuple(row[column] for column in columns): float(row["value"]) for row in rows}
    assert len(found) == len(rows)
    return found


def sites_program(mpi, *flags):
    return mpi.build("programs/mpi_sites.cpp", "-DOMPI_SKIP_MPICXX", *flags, language="mpicxx")


@each_mpi
def test_sites_and_sizes(mpi):
    mpi.measure(sites_program(mpi))
    norm, agree = (line_of("mpi_sites.cpp", mark) for mark in ("// norm", "// agree"))
    assert table("site", "bytes", "region", "source", "function") == {
        ("MPI_Allreduce", norm, "solver::Grid::norm(int)"): 2 * 5 * 8008,
        ("MPI_Allreduce", agree, "agree"): 2 * 6 * 8,
    }
    assert table("site", "calls", "region", "source")["MPI_Allreduce", agree] == 12
    assert table("size", "calls", "region", "size") == {
        ("MPI_Allreduce", "8"): 22,
        ("MPI_Allreduce", "4096"): 10,
    }
    whole = Report("run").value("thread_time", "MPI_Allreduce")
    for by, column in ("site", "source"), ("size", "size"):
        parts = table(by, "thread_time", "region", column)
        assert sum(v for key, v in parts.items() if "Allreduce" in key[0]) == pytest.approx(whole)
    assert f"MPI_Allreduce (solver::Grid::norm, {norm})" in inst("report", "run").stdout
    assert "MPI_Allreduce, 4 to under 8 KiB" in inst("report", "run", "--by", "size").stdout


def test_sites_without_lines_stay_apart():
    OPEN_MPI.measure(sites_program(OPEN_MPI, "-g0"))
    sites = table("site", "calls", "region", "function")
    assert sum(calls for (call, _), calls in sites.items() if call == "MPI_Allreduce") == 32
    assert [calls for key, calls in sites.items() if "Grid::norm" in key[1]] == [20]


@each_mpi
@pytest.mark.parametrize("binding", [77, 2008])
def test_fortran_sites_and_bytes_when_c_starts_mpi(mpi, binding):
    main = mpi.build("programs/mixed_main.c", "-c")
    flags = f"-DBINDING={binding}", "-fallow-argument-mismatch", main
    mpi.measure(mpi.build("programs/fortran_receive.F90", *flags, language="mpifort"))
    calls = {"Irecv(": 24, "Send(numbers, 3": 24, "Send(numbers, 7": 56, "Recv(": 56}
    assert table("site", "bytes", "region", "source", "function") == {
        ("MPI_" + call.split("(")[0], line_of("fortran_receive.F90", call), "exchange"): size
        for call, size in calls.items()
    }


@each_mpi
@pytest.mark.parametrize("threads", [[], ["with threads"]])
def test_peers_are_exact(mpi, threads):
    mpi.measure(mpi.build("programs/mpi_peers.c", "-pthread"), *threads, ranks=4)
    calls, sent = Counter(), Counter()
    for path in Path().glob("sent.*"):
        for source, target, size in map(str.split, path.read_text().splitlines()):
            calls[source, target] += 1
            sent[source, target] += int(size)
    assert table("peer", "calls", "rank", "peer") == calls
    assert table("peer", "bytes", "rank", "peer") == sent
    by_site = table("site", "bytes", "region")
    assert by_site["MPI_Irecv",] == by_site["MPI_Isend",]
    assert "100.0% stayed within a node" in prose(inst("report", "run", "--by", "peer").stdout)
    rows = json.loads(inst("report", "run", "--by", "peer", "--format", "json").stdout)["rows"]
    assert {(str(row["rank"]), str(row["peer"])) for row in rows} == set(sent)


@pytest.mark.parametrize("by", ["site", "size", "peer"])
def test_an_older_run_says_that_it_has_none(by):
    refusal = inst("report", TESTS / "data/format-1.h5", "--by", by, status=1).stderr
    assert "no record of sites, sizes or peers" in refusal
