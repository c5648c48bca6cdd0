"""MPI calls: their table, their counts and their bytes, under Open MPI and MPICH."""

import re
from pathlib import Path

import pytest
from harness import FAULTS, SANITIZER, SOURCE, TESTS, Report, compiled, has, measure, run

TABLE = re.findall(
    r"^CALL\((\w+), (\w+), (\d+), (\d), (.*)\)$",
    (SOURCE / "wrappers/mpi/calls.def").read_text(),
    re.MULTILINE,
)

# The bytes of ranks 0 and 1 in mpi_bytes.c; None where the rank does not make the call.
BYTES = {
    "Send": (120, None),
    "Recv": (None, 120),
    "Ssend": (0, 0),
    "Isend": (28, 28),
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

MPICH = ("mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-np", 2)
MPICH_ENVIRONMENT = {"UCX_TLS": "self,sm", "UCX_LOG_LEVEL": "error"}
needs_mpich = pytest.mark.skipif(not has("mpicc.mpich"), reason="needs MPICH")


def measure_under_mpich(program):
    return run(
        *MPICH, "inst", "run", "-e", FAULTS, "-o", "run", "--", program, env=MPICH_ENVIRONMENT
    )


def by_call(name):
    """{(call, rank): value} of the run."""
    return {
        (row["region"].removeprefix("MPI_"), int(row["rank"])): float(row["value"])
        for row in Report("run", "--by", "rank").select(name, kind="mpi")
        if row["value"]
    }


def header_of(compiler):
    Path("header.c").write_text("#include <mpi.h>\n")
    return run(compiler, "-E", "header.c").stdout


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


def test_bytes():
    assert measure(compiled("programs/mpi_bytes.c"), ranks=2).stdout == "done\n"
    check_bytes()


@needs_mpich
def test_bytes_under_mpich():
    program = compiled("programs/mpi_bytes.c", compiler="mpicc.mpich")
    assert measure_under_mpich(program).stdout == "done\n"
    check_bytes()


@pytest.mark.parametrize("mpich", [False, pytest.param(True, marks=needs_mpich)])
@pytest.mark.parametrize("way", ["preloaded", "shared", "within", "within, bound at once"])
def test_another_tool_and_inst_each_get_every_call_once(way, mpich):
    compiler = "mpicc.mpich" if mpich else "mpicc"
    tool = compiled("programs/mpi_tool.c", "-shared", "-fPIC", compiler=compiler)
    source = TESTS / "programs/mpi_tool.c"
    flags = {"preloaded": [], "shared": [tool], "within": [source]}.get(way, [source, "-Wl,-z,now"])
    program = compiled("programs/mpi_bytes.c", *flags, compiler=compiler)
    preload = ["env", f"LD_PRELOAD={SANITIZER} {tool}"] if way == "preloaded" else []
    launcher = MPICH if mpich else ("mpirun", "-np", 2)
    job = run(*launcher, *preload, "inst", "run", "-o", "run", program, env=MPICH_ENVIRONMENT)
    assert job.stdout.count("tool saw 1 and 1") == 2
    check_bytes()
    assert Report("run", "-a", "efficiency").row("Load Balance")["quality"] == "exact"


def test_mpi_itself_may_be_preloaded():
    program = compiled("programs/mpi_bytes.c")
    library = re.search(r"/\S*/libmpi\.so\S*", run("ldd", program).stdout)[0]
    run(
        "mpirun",
        "-np",
        2,
        "env",
        f"LD_PRELOAD={SANITIZER} {library}",
        "inst",
        "run",
        "-o",
        "run",
        program,
    )
    check_bytes()


@needs_mpich
def test_large_count_calls_count_as_the_plain_ones():
    if "MPI_Allreduce_c" not in header_of("mpicc.mpich"):
        pytest.skip("needs MPI 4")
    measure_under_mpich(compiled("programs/large_counts.c", compiler="mpicc.mpich"))
    assert by_call("calls")["Allreduce", 0] == 2
    both = {"Allreduce": 20, "Reduce_scatter": 32, "Bcast": 5e9}
    assert by_call("bytes") == {
        **{(call, rank): size for call, size in both.items() for rank in (0, 1)},
        ("Send", 0): 28,
        ("Recv", 1): 28,
        ("Allgatherv", 0): 12,
        ("Allgatherv", 1): 20,
    }


@needs_mpich
def test_instcc_can_stand_in_for_mpich():
    program = compiled("programs/mpi_bytes.c", compiler="instcc", env={"INST_CC": "mpicc.mpich"})
    run(*MPICH, program, env={**MPICH_ENVIRONMENT, "INST_OUTPUT": "run"})
    check_bytes()


@pytest.mark.skipif(not has("gfortran"), reason="needs gfortran")
@pytest.mark.parametrize("mpich", [False, pytest.param(True, marks=needs_mpich)])
@pytest.mark.parametrize("binding", [77, 90, 2008])
def test_fortran_calls_count_once(binding, mpich):
    program = compiled(
        "programs/fortran_bindings.F90",
        f"-DBINDING={binding}",
        "-fallow-argument-mismatch",
        compiler="mpifort.mpich" if mpich else "mpifort",
    )
    if mpich:
        measure_under_mpich(program)
    else:
        measure(program, ranks=2)
    assert Path("a name with spaces").stat().st_size == 32

    def on_both(**values):
        return {(call, rank): value for call, value in values.items() for rank in (0, 1)}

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


@pytest.mark.parametrize(
    "compiler, ending, least",
    [
        ("mpicc", "", 170),
        pytest.param("mpicc.mpich", "", 200, marks=needs_mpich),
        pytest.param("mpicc.mpich", "_c", 120, marks=needs_mpich),
    ],
)
def test_table_agrees_with_the_header(compiler, ending, least):
    header = header_of(compiler)
    if compiler != "mpicc" and "MPI_Allreduce_c" not in header:
        pytest.skip("needs MPI 4")
    integer = "MPI_Count" if ending else "int"
    # What a rule's positions must hold, as patterns for the parameters.
    count, counts, datatype = rf"{integer} \w*count$", rf"{integer} \w*counts\[\]", "MPI_Datatype"
    peer, communicator = r"int (dest|root|target_rank)$", "MPI_Comm"
    rules = {
        "BUFFER": [count, datatype],
        "SENT": [count, datatype, peer],
        "ELEMENT": [datatype, peer],
        "RECEIVED": [datatype, "MPI_Status"],
        "TO_EACH": [count, datatype, communicator],
        "EACH_OF": [counts, datatype, communicator],
        "OWN": [counts, datatype, communicator],
        "ROOTED": [count, datatype, peer, f"{count}|{counts}", datatype],
    }
    declarations = dict(re.findall(r"\bMPI_(\w+)\s*\(([^)]*)\)", header))
    known = [call for call in TABLE if call[0] + ending in declarations]
    assert len(known) >= least
    for name, lower, number, strings, payload in known:
        declared = declarations[name + ending]
        parameters = [" ".join(text.split()) for text in declared.split(",") if text != "void"]
        assert (lower, int(number)) == (name.lower(), len(parameters)), name
        assert int(strings) == sum(
            "char" in text and "***argv" not in text for text in parameters
        ), name
        positions = [int(text) for text in re.findall(r"\d+", payload)]
        for position, pattern in zip(positions, rules.get(payload.split("(")[0], []), strict=True):
            assert re.search(pattern, parameters[position]), (name, position)
