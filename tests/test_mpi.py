"""MPI calls: their table, their counts and their bytes, under each MPI."""

import re
from pathlib import Path

import pytest
from harness import SANITIZER, SOURCE, TESTS, Report, compiled, run, summary_of
from mpis import MPICH, OPEN_MPI, by_call, each_mpi, on_both

TABLE = re.findall(
    r'^CALL\((\w+), (\w+), "(.*)", ', (SOURCE / "wrappers/mpi/calls.def").read_text(), re.MULTILINE
)

# The bytes of ranks 0 and 1 in mpi_bytes.c; None where the rank does not make the call.
BYTES = {
    "Send": (120, None),
    "Recv": (None, 120),
    "Ssend": (0, 0),
    "Isend": (28, 28),
    "Irecv": (28, 28),
    "Sendrecv": (36, 36),
    "Bcast": (44, 44),
    "Reduce": (48, 48),
    "Allreduce": (52, 52),
    "Gather": (56, 56),
    "Scatterv": (12, 20),
    "Allgather": (60, 60),
    "Allgatherv": (12, 20),
    "Alltoall": (128, 128),
    "Alltoallv": (24, 40),
    "Reduce_scatter": (32, 32),
    "Ibcast": (84, 84),
    "Put": (68, 68),
    "Get": (72, 72),
    "Fetch_and_op": (4, 4),
    "Get_accumulate": (76, 76),
    "File_write_at_all": (80, 80),
    "File_read_at": (160, 160),
}


def check_bytes():
    expected = {
        (call, rank): size
        for call, sizes in BYTES.items()
        for rank, size in enumerate(sizes)
        if size is not None
    }
    assert by_call("bytes") == expected
    calls = by_call("calls")
    assert {calls[key] for key in expected} == {1}
    assert calls["Barrier", 0] == calls["Init", 1] == calls["Finalize", 1] == 1
    assert calls["File_open", 0] == calls["Win_fence", 1] == 2


@each_mpi
def test_bytes(mpi):
    assert mpi.measure(mpi.build("programs/mpi_bytes.c")).stdout == "done\n"
    check_bytes()


@each_mpi
def test_bytes_that_are_not_in_the_arguments(mpi):
    mpi.measure(mpi.build("programs/mpi_requests.c"))
    assert by_call("bytes") == {
        **on_both(Irecv=7 * 24, Send=7 * 24, Start=80, Startall=80, Isend=28, Recv=28),
        ("Alltoallw", 0): 24,
        ("Alltoallw", 1): 48,
    }
    assert by_call("calls")["Barrier", 0] == 1, "MPI_Pcontrol stops nothing"


@each_mpi
def test_sessions_and_partitions(mpi):
    mpi.need("MPI_Session_init")
    program = mpi.build("programs/mpi_sessions.c")
    if mpi is MPICH:
        pytest.skip("MPICH 4.0 has only the beginnings of sessions")
    mpi.measure(program)
    partitions = {} if "Open MPI" in mpi.name else {"Start": 160}
    assert by_call("bytes") == on_both(Sendrecv=20, Startall=24, **partitions)
    peers = Report("run", "--by", "peer").select("bytes")
    assert {(row["rank"], row["peer"]): row["value"] for row in peers} == {
        ("0", "1"): "180" if partitions else "20",
        ("1", "0"): "20",
    }
    assert Report("run", "-a", "efficiency").row("Load Balance")["quality"] == "exact"
    assert summary_of("run")["ranks"] == 2


@each_mpi
@pytest.mark.parametrize("way", ["preloaded", "shared", "within", "within, bound at once"])
def test_another_tool_and_inst_each_get_every_call_once(way, mpi):
    tool = mpi.build("programs/mpi_tool.c", "-shared", "-fPIC")
    source = TESTS / "programs/mpi_tool.c"
    flags = {"preloaded": [], "shared": [tool], "within": [source]}.get(way, [source, "-Wl,-z,now"])
    program = mpi.build("programs/mpi_bytes.c", *flags)
    preload = ["env", f"LD_PRELOAD={SANITIZER} {tool}"] if way == "preloaded" else []
    job = mpi.launch(*preload, "inst", "run", "-o", "run", program)
    assert job.stdout.count("tool saw 1 and 1") == 2
    check_bytes()
    assert Report("run", "-a", "efficiency").row("Load Balance")["quality"] == "exact"


def test_mpi_itself_may_be_preloaded():
    program = compiled("programs/mpi_bytes.c")
    library = re.search(r"/\S*/libmpi\.so\S*", run("ldd", program).stdout)[0]
    OPEN_MPI.launch("env", f"LD_PRELOAD={SANITIZER} {library}", "inst", "run", "-o", "run", program)
    check_bytes()


@each_mpi
def test_large_count_calls_count_as_the_plain_ones(mpi):
    mpi.need("MPI_Allreduce_c")
    mpi.measure(mpi.build("programs/large_counts.c"))
    assert by_call("calls")["Allreduce", 0] == 2
    both = {"Allreduce": 20, "Reduce_scatter": 32, "Bcast": 5e9}
    assert by_call("bytes") == {
        **{(call, rank): size for call, size in both.items() for rank in (0, 1)},
        ("Send", 0): 28,
        ("Recv", 1): 28,
        ("Allgatherv", 0): 12,
        ("Allgatherv", 1): 20,
    }


def test_instcc_can_stand_in_for_mpich():
    program = compiled("programs/mpi_bytes.c", compiler="instcc", env={"INST_CC": MPICH.compiler()})
    MPICH.launch(program, env={"INST_OUTPUT": "run"})
    check_bytes()


@each_mpi
@pytest.mark.parametrize("binding", [77, 90, 2008])
def test_fortran_calls_count_once(binding, mpi):
    flags = f"-DBINDING={binding}", "-fallow-argument-mismatch"
    mpi.measure(mpi.build("programs/fortran_bindings.F90", *flags, language="mpifort"))
    assert Path("a name with spaces").stat().st_size == 32
    once = "Init_thread Allreduce Alltoall File_open File_set_view File_write_all File_close"
    assert by_call("calls") == {
        **on_both(
            **dict.fromkeys(once.split(), 1), Barrier=3, Win_allocate=1, Win_free=1, Finalize=1
        ),
        ("Send", 0): 1,
        ("Recv", 1): 1,
    }
    assert by_call("bytes") == {
        **on_both(Allreduce=20, Alltoall=24, File_write_all=16),
        ("Send", 0): 28,
        ("Recv", 1): 28,
    }


@each_mpi
@pytest.mark.parametrize("ending, least", [("", 170), ("_c", 120)])
def test_table_agrees_with_the_header(mpi, ending, least):
    mpi.need(f"MPI_Allreduce{ending}")
    count = rf"({'MPI_Count' if ending else 'int|MPI_Count'}) \w*counts?(\[\])?$"
    patterns = {
        "nN": count,
        "tT": r"MPI_Datatype \w+(\[\])?$",
        "p": r"int (dest|source|root|target_rank)$",
        "k": r"int (count|incount|partitions)$",
        "c": r"MPI_Comm \w+$",
        "w": r"MPI_Win \w+$",
        "CX": r"MPI_Comm ?\*",
        "WY": r"MPI_Win ?\*",
        "RZ": r"MPI_Request ?\*",
        "r": r"MPI_Request( ?\*|.*\[\])",
        "s": r"MPI_Status ?\*\w*status$",
        "S": r"MPI_Status.*statuses",
        "f": r"int \*flag",
        "m": r"int \*outcount",
        "i": r"int .*(indx|index|indices)",
        "e": r"MPI_Session ?\*",
        "$": "char",
    }
    declarations = dict(re.findall(r"\bMPI_(\w+)\s*\(([^)]*)\)", mpi.header()))
    known = [call for call in TABLE if call[0] + ending in declarations]
    assert len(known) >= least
    for name, lower, letters in known:
        declared = declarations[name + ending]
        parameters = [" ".join(text.split()) for text in declared.split(",") if text != "void"]
        assert (lower, len(letters)) == (name.lower(), len(parameters)), name
        for letter, parameter in zip(letters, parameters, strict=True):
            anything = r"^(?!.*char)|\*\*\*argv"
            pattern = next((text for key, text in patterns.items() if letter in key), anything)
            assert re.search(pattern, parameter), (name, letter, parameter)
