"""A wrapped call reaches the definition that it would have reached without inst."""

from pathlib import Path

import pytest
from harness import SANITIZER, TESTS, Report, compiled, has, measure, plain, run, unharmed

HOST = "harm/linking.c", "-ldl"
not_sanitized = pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer changes how symbols bind")


@pytest.fixture(scope="module")
def renamed_runtime(tmp_path_factory):
    """A copy of libgomp under another name, as Python's wheels have."""
    original = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    copy = tmp_path_factory.mktemp("wheel") / "libgomq.so.1"
    copy.write_bytes(original.read_bytes().replace(b"libgomp.so.1", b"libgomq.so.1"))
    return copy


def module(name, runtime, *flags):
    run("gcc", "-g", "-O2", "-fopenmp", "-fPIC", *flags, "-c", TESTS / "harm/module.c")
    folder = f"-Wl,-rpath,{Path(runtime).parent}"
    run("gcc", "-shared", *flags, "module.o", runtime, folder, "-o", name)
    return f"./{name}"


def entries():
    rows = Report("run").select("calls", "count_cells")
    return sum(float(row["value"]) for row in rows)


@pytest.mark.parametrize(
    "order",
    [
        "wheel now libgomp.so.1 now,global",
        "wheel lazy libgomp.so.1 now,global",
        "libgomp.so.1 now,global wheel lazy",
        pytest.param("libgomp.so.1 now,global wheel lazy,deep", marks=not_sanitized),
        "wheel now,global system lazy",
        "wheel lazy system lazy",
    ],
)
def test_two_openmp_runtimes(renamed_runtime, order):
    paths = {"wheel": module("wheel.so", renamed_runtime), "system": module("own.so", "-lgomp")}
    words = [paths.get(word, word) for word in order.split()]
    modules = sum(word in paths for word in order.split())
    assert unharmed(plain(*HOST), "loads", *words) == "1000 0\n" * modules
    assert entries() == 4 * modules


@pytest.mark.parametrize(
    "flags",
    ["-fno-plt", "-Wl,-z,now", "-Wl,-z,noseparate-code", "-Wl,--hash-style=sysv", "-nostartfiles"],
)
def test_ways_of_linking_a_module(flags):
    assert unharmed(plain(*HOST), "loads", module("own.so", "-lgomp", flags), "lazy") == "1000 0\n"
    assert entries() == 4


@pytest.mark.parametrize(
    "flags", ["-pg", "-pg -Wl,--no-as-needed -lgomp", "-no-pie -fno-pie", "-fno-plt", "-Wl,-z,now"]
)
def test_ways_of_linking_the_program(flags):
    host = plain(*HOST, *flags.split())
    assert unharmed(host, "compares").startswith("1 1 ")
    assert unharmed(host, "loads", module("own.so", "-lgomp"), "lazy") == "1000 0\n"
    assert Report("run").select("calls", "count_cells")


def test_a_parallel_region_in_a_constructor():
    library = module("own.so", "-lgomp", "-DWORKS_AT_LOAD")
    assert unharmed(plain(*HOST), "loads", library, "lazy", timeout=60) == "1000 1000\n"
    assert entries() == 8


def test_a_module_that_is_loaded_again_and_again():
    assert unharmed(plain(*HOST), "reloads", module("own.so", "-lgomp")) == "400\n"
    assert entries() == 160


def test_weak_symbols_and_lookups_find_nothing():
    assert unharmed(plain(*HOST), "probes").startswith("0 0 0 0 0\n")


def test_a_call_that_nothing_defines_fails_as_it_would():
    run("gcc", "-fopenmp", "-fPIC", "-c", TESTS / "harm/module.c")
    run("gcc", "-shared", "module.o", "-o", "own.so")
    unharmed(plain(*HOST), "loads", "./own.so", "lazy", status=127)


def test_dlerror_is_left_alone():
    assert "nonexistent" in unharmed(plain(*HOST), "keeps_an_error")


@not_sanitized
def test_other_things_with_wrapped_names():
    library = compiled("harm/namesakes.c", "-shared", "-fPIC", compiler="gcc")
    assert unharmed(plain(*HOST), "finds_namesakes", library) == "10 4 7\n"


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_each_caller_gets_its_symbol_version(binding):
    source = TESTS / "harm/versions.c"
    Path("map").write_text("OLD { omp_set_lock; }; NEW { omp_set_lock; } OLD;")
    run("gcc", "-shared", "-fPIC", "-DLIBRARY", source, "-Wl,--version-script=map", "-o", "two.so")
    run("gcc", source, "./two.so", f"-Wl,-z,{binding}", "-o", "app")
    assert unharmed("./app") == "1 2\n"


@pytest.mark.skipif(not has("gfortran"), reason="gfortran is missing")
def test_fortran_nested_locks():
    program = compiled("harm/nested_locks.f90", "-fopenmp", compiler="gfortran")
    assert unharmed(program, timeout=60) == "3\n"


def test_another_tools_function_hooks_are_still_called():
    tool = compiled("harm/other_tool.c", "-shared", "-fPIC", compiler="gcc")
    host = plain(*HOST, "-finstrument-functions", tool)
    assert unharmed(host, "keeps_an_error").endswith("called\n")
    assert Report("run").value("calls", "keeps_an_error") == 1


def test_mpi_calls_that_are_looked_up_by_name():
    script = """import ctypes
mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
mpi.MPI_Init(None, None)
ctypes.CDLL(None).MPI_Finalize()"""
    measure("/usr/bin/python3", "-c", script, ranks=1)
    assert Report("run").value("calls", "MPI_Init") == 1
    assert Report("run").value("calls", "MPI_Finalize") == 1


@pytest.mark.parametrize("options", [{}, {"ASAN_OPTIONS": "abort_on_error=0"}])
@not_sanitized
def test_a_program_with_addresssanitizer(options):
    library = module("own.so", "-lgomp")
    host = plain(*HOST, "-fsanitize=address")
    settings = [f"{name}={value}" for name, value in options.items()]
    assert unharmed("env", *settings, host, "loads", library, "now") == "1000 0\n"
    assert entries() == 4


@pytest.mark.parametrize(
    "scene, output", [("reads_its_action", "1 1\n"), ("forks_a_thread", "0\n")]
)
@pytest.mark.parametrize(
    "compiler, checked", [("gcc", "address"), ("gcc", "thread"), ("clang", "address")]
)
@not_sanitized
def test_programs_whose_sanitizer_stands_in_for_the_c_library(compiler, checked, scene, output):
    Path("probe.c").write_text("int main(void) { return 0; }")
    probe = f"{compiler} -fsanitize={checked} probe.c && setarch -R ./a.out"
    if run("sh", "-c", f"({probe}) 2>/dev/null", status=None).returncode:
        pytest.skip("this sanitizer does not work here")
    host = plain(*HOST, "-pthread", f"-fsanitize={checked}", compiler=compiler)
    assert unharmed("setarch", "-R", host, scene) == output


@not_sanitized
def test_a_cancelled_thread_under_addresssanitizer():
    program = plain("harm/cancelled_frames.c", "-pthread", "-O0", "-fsanitize=address")
    # Taking down its own signal stack, the sanitizer would trip over them itself.
    assert unharmed(program, env={"ASAN_OPTIONS": "use_sigaltstack=0"}) == "cancelled\n"


@pytest.mark.skipif(not has("valgrind"), reason="Valgrind is missing")
@not_sanitized
def test_valgrind_is_left_to_itself():
    words = "valgrind", "-q", "--tool=none", plain(*HOST), "reads_its_action"
    job = measure(*words)
    assert job.stdout == "1 1\n" and job.stderr.count("\n") == job.stderr.count("unmeasured") == 1
