"""C++, Fortran and Clang; function regions; and the names that regions get."""

import platform
import re
import shutil
from pathlib import Path

import pytest
from harness import FAULTS, TESTS, Report, compiled, has, measure, run

EXACT = ("-e", FAULTS, "--exact")
needs_clang = pytest.mark.skipif(not has("clang"), reason="needs Clang and libomp")
C_COMPILERS = ["gcc", pytest.param("clang", marks=needs_clang)]
CXX_COMPILERS = ["g++", pytest.param("clang++", marks=needs_clang)]


def paths(report, *kinds):
    """{path below the program: calls}"""
    return {
        row["path"].split("/", 1)[1]: int(row["value"])
        for row in report.select("calls")
        if row["kind"] in kinds
    }


def faults(report, path, stat="total"):
    program = report.row("calls")["path"]
    return report.value(FAULTS, stat=stat, path=f"{program}/{path}")


def line_of(source, text, after=""):
    """file:line of the first `text` that follows `after`."""
    content = (TESTS / "programs" / source).read_text()
    line = content.count("\n", 0, content.index(text, content.index(after))) + 1
    return f"{source}:{line}"


def measured(program):
    result = measure(program, what=EXACT)
    assert "warning" not in result.stderr
    return Report("run")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_compilers_give_the_same_regions_and_counts(compiler, level):
    source = "ompt_regions.c"
    report = measured(compiled(f"programs/{source}", "-fopenmp", level, compiler=compiler))

    def name(function, after=None):
        return f"{function}@{line_of(source, 'omp parallel', after or f' {function}(')}"

    # Calls and page faults, for two rounds.
    expected = {
        name("plain"): (4, 6000),
        name("loops"): (4, 8000),
        name("combined"): (4, 4000),
        name("late_tasks"): (4, 10000),
        name("awaited_tasks"): (4, 10000),
        name("many"): (2, 0),
        name("alone"): (2, 2000),
        name("nested"): (4, 10000),
        name("nested") + "/" + name("nested", "touch(500);\n#pragma omp parallel"): (8, 8000),
    }
    assert paths(report, "omp") == {path: calls for path, (calls, _) in expected.items()}
    for path, (_, pages) in expected.items():
        assert pages <= faults(report, path) <= pages + 150, path


@needs_clang
def test_gcc_program_on_llvms_runtime_counts_once():
    library = run("clang", "-print-file-name=libomp.so.5").stdout.strip()
    program = compiled("programs/ompt_regions.c", "-fopenmp", compiler="gcc")
    Path("libgomp.so.1").symlink_to(library)
    measure(program, what=EXACT, env={"LD_LIBRARY_PATH": Path.cwd()})
    report = Report("run")
    assert len(paths(report, "omp")) == 9
    assert report.value("calls", "plain@") == 4
    assert 10000 <= report.value(FAULTS, "late_tasks@") <= 10150


def cxx_report(compiler, *flags):
    return measured(
        compiled(
            "programs/cxx_regions.cpp",
            "-fopenmp",
            *flags,
            compiler="instcxx",
            env={"INST_CXX": compiler},
        )
    )


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_guard_ends_its_region_when_an_exception_passes(compiler):
    report = cxx_report(compiler)
    sweep = "long solver::sweep<long>(long)@" + line_of("cxx_regions.cpp", "omp parallel")
    assert paths(report, "user", "omp") == {"doomed attempt": 3, sweep: 2}
    assert 300 <= faults(report, "doomed attempt") < 400


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_owners_of_parallel_regions(compiler):
    report = measured(compiled("programs/cxx_owners.cpp", "-fopenmp", compiler=compiler))
    owners = {
        row["region"].split("@")[0]: row["value"] for row in report.select("calls", kind="omp")
    }
    if compiler == "clang++" and platform.machine() != "x86_64":
        pytest.skip("instances of a template are told apart on x86 only")
    assert owners == {
        "Grid::Grid()": "2",
        "void apart<1>()": "2",
        "void apart<2>()": "2",
        "(anonymous namespace)::twice()": "4",
        "in_a_task()": "2",
        "void inlined<1>()": "2",
        "void inlined<2>()": "2",
    }


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_function_regions_unwind_with_exceptions(compiler):
    report = cxx_report(compiler, "--inst-functions", "--inst-exclude=touch")
    failing = "main/solver::attempt(int)/solver::fail(int)"
    sweep = "long solver::sweep<long>(long)"
    assert paths(report, "function", "user", "omp") == {
        "main": 1,
        "main/solver::attempt(int)": 3,
        failing: 3,
        f"{failing}/doomed attempt": 3,
        "main/solver::recover(int)": 3,
        "main/solver::recover(double)": 1,
        f"main/{sweep}": 1,
        f"main/{sweep}/{sweep}@" + line_of("cxx_regions.cpp", "omp parallel"): 2,
    }
    assert 600 <= faults(report, "main/solver::recover(int)") < 610


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (
            "--inst-exclude=touch",
            "main main/solve_rows main/solve_rows/tiny_helper main/give_up main/solve_columns",
        ),
        ("--inst-exclude=t*,give", "main main/solve_rows main/solve_columns"),
        ("--inst-include=solve_*", "solve_rows solve_columns"),
    ],
)
def test_function_patterns(compiler, option, expected):
    program = compiled(
        "programs/functions_tree.c", option, compiler="instcc", env={"INST_CC": compiler}
    )
    report = measured(program)
    assert paths(report, "function") == dict.fromkeys(expected.split(), 1)
    assert 300 <= report.value(FAULTS, "solve_rows") < 310
    own = 200 if "tiny_helper" in expected else 300
    assert own <= report.value(FAULTS, "solve_rows", "self") < own + 10
    assert report.row("calls", "solve_rows")["source"].startswith("functions_tree.c:")


def test_patterns_given_only_when_compiling():
    run("instcc", "--inst-include=solve_*", "-c", TESTS / "programs/functions_tree.c")
    run("instcc", "functions_tree.o", "-o", "app")
    assert set(paths(measured("./app"), "function")) == {"solve_rows", "solve_columns"}


@pytest.mark.skipif(not has("gfortran"), reason="needs gfortran")
@pytest.mark.parametrize("flags", [(), ("--inst-functions",)])
def test_fortran_module_and_names(flags):
    source = "fortran_regions.f90"
    report = measured(compiled(f"programs/{source}", "-fopenmp", *flags, compiler="instfort"))
    assert {row["region"] for row in report.select("calls", kind="omp")} == {
        "relax@" + line_of(source, "omp parallel"),
        "regions@" + line_of(source, "omp parallel", "program regions"),
    }
    assert report.row("calls", kind="user")["region"] == "time step"
    assert not flags or "main/regions/time step/relax" in paths(report, "function")


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_names_with_symbols_only_and_with_none(compiler):
    shutil.copy(compiled("programs/ompt_regions.c", "-fopenmp", "-O2", compiler=compiler), "app")
    run("strip", "--strip-debug", "app")
    names = paths(measured("./app"), "omp")
    assert len(names) == 9
    # Before version 17, Clang's symbols do not name the owner.
    pattern = r"loops\._omp_fn\.\d+" if compiler == "gcc" else r"loops\.omp_outlined.*|app\+0x\w+"
    assert any(re.fullmatch(pattern, name) for name in names), names
    shutil.rmtree("run")
    run("strip", "app")
    names = paths(measured("./app"), "omp")
    assert len(names) == 9
    assert all(re.fullmatch(r"(/?app\+0x[0-9a-f]+)+", name) for name in names), names
