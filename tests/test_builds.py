"""instcc, instcxx and instfort in place of the MPI compilers."""

import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, SANITIZER, SOURCE, TESTS, Report, has, run

pytestmark = pytest.mark.skipif(bool(SANITIZER), reason="a sanitized library changes every link")

PROJECT = TESTS / "projects/mixed"
COMPILERS = {"CC": "instcc", "CXX": "instcxx", "FC": "instfort"}
LIBRARY = TESTS / "programs/ompt_library.c"
SERIAL = """#include <inst.h>
#include <stdio.h>
int main(void) { inst_region_begin("work"); puts(GREETING); inst_region_end("work"); return 0; }
"""
GREETING = '-DGREETING="hello  there"'


def needs(*programs):
    return pytest.mark.skipif(not all(map(has, programs)), reason=f"needs {', '.join(programs)}")


def quietly(*words, **options):
    result = run(*words, **options)
    assert result.stdout + result.stderr == ""


def regions(*command):
    """The regions of a program that measures itself."""
    shutil.rmtree("run", ignore_errors=True)
    run(*command, env={"INST_OUTPUT": "run"})
    rows = Report("run").select("calls")
    return {row["path"].partition("/")[2]: int(row["value"]) for row in rows}


def check_project(folder, programs=("in_c", "in_cxx", "in_fortran")):
    for program in programs:
        found = regions("mpirun", "-np", 2, f"{folder}/{program}")
        assert found["step/kernel/kernel@kernel.c:7"] == 4, program
        assert found["step/MPI_Barrier"] == 2, program


@pytest.fixture
def serial():
    Path("serial.c").write_text(SERIAL)
    return "serial.c", GREETING


@needs("gfortran")
def test_make():
    shutil.copytree(PROJECT, "project")
    quietly("make", "-s", "-C", "project", "-f", "plain.mk", env={**COMPILERS, "MAKEFLAGS": ""})
    check_project("project")


@needs("gfortran", "autoreconf", "libtoolize")
def test_autoconf_and_libtool():
    shutil.copytree(PROJECT, "project", copy_function=shutil.copyfile)
    Path("project").chmod(0o755)
    run("autoreconf", "-i", cwd="project")
    run("./configure", f"--prefix={Path.cwd()}", cwd="project", env=COMPILERS)
    run("make", "install", cwd="project", env={"MAKEFLAGS": ""})
    shutil.rmtree("project")
    check_project("bin")


@needs("gfortran", "cmake", "ninja")
def test_cmake_with_response_files():
    options = ["-GNinja", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1", "-DCMAKE_BUILD_TYPE=Debug"]
    run("cmake", "-S", PROJECT, "-B", "a build", *options, env=COMPILERS)
    output = run("ninja", "-v", "-C", "a build").stdout
    assert ".rsp" in output and "warning" not in output
    check_project("a build")


@pytest.mark.parametrize(
    "words", ["--version", "--showme", "--showme:link", "-showme:compile", "-dumpversion", "-v", ""]
)
def test_queries_answer_as_mpicc_does(words):
    ours, theirs = (run(name, *words.split(), status=None) for name in ("instcc", "mpicc"))
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert ours.stderr == theirs.stderr


@pytest.mark.parametrize("compiler", ["mpicc", pytest.param("clang", marks=needs("clang"))])
def test_steps_before_linking(serial, compiler):
    env = {"INST_CC": compiler}
    for step in ("-c", "-S", "-fsyntax-only"):
        quietly("instcc", "-Werror", step, *serial, env=env)
    assert 'puts("hello  there")' in run("instcc", "-Werror", "-E", *serial, env=env).stdout
    assert "inst.h" in run("instcc", "-Werror", "-M", *serial, env=env).stdout
    quietly("instcc", "-Werror", "serial.o", "-o", "app", env=env)
    assert regions("./app")["work"] == 1


@pytest.mark.parametrize("words", ["common.h", "-x c-header common.h", "-xc-header common.h"])
def test_precompiled_header(words):
    Path("common.h").write_text("#include <inst.h>\n")
    quietly("instcc", *words.split(), env={"INST_CC": "gcc"})
    assert Path("common.h.gch").exists()


def test_source_from_standard_input(serial):
    with open("serial.c") as source:
        quietly("instcc", GREETING, "-x", "c", "-", stdin=source)
    assert regions("./a.out")["work"] == 1


def test_spaces_and_response_files():
    Path("my files").mkdir()
    Path("my files/my.h").write_text('#define GREETING "a  b"\n')
    Path("my files/a -c b.c").write_text("#include <my.h>\n" + SERIAL)
    words = ["-I", "my files", "my files/a -c b.c", "-o", "my app"]
    Path("words").write_text(shlex.join(words))
    for given in (words, ["@words"]):
        quietly("instcc", *given)
        assert run("./my app").stdout == "a  b\n"
        assert regions("./my app")["work"] == 1
    shown = shlex.split(run("instcc", "--inst-show", *words).stdout)
    assert shown[0] == "mpicc" and shlex.join(words) in shlex.join(shown)


@pytest.mark.parametrize("flag", ["-flto", "-Wl,--as-needed", "-fuse-ld=gold", "-no-pie"])
def test_link_options(flag):
    sources = [PROJECT / "in_c.c", PROJECT / "kernel.c"]
    quietly("instcc", "-O2", "-g", "-fopenmp", flag, *sources, "-o", "in_c")
    check_project(".", ["in_c"])


@pytest.mark.parametrize(("library", "program"), [("gcc", "instcc"), ("instcc", "instcc")])
def test_openmp_only_in_a_shared_library(library, program):
    flags = ["-g", "-fopenmp", "-shared", "-fPIC", "-DLIBRARY", "-Wl,--no-undefined"]
    quietly(library, *flags, LIBRARY, "-o", "libcount.so")
    quietly(program, "-Wl,--as-needed", LIBRARY, "-L.", "-lcount", "-Wl,-rpath,$ORIGIN")
    assert regions("./a.out")["count_threads@ompt_library.c:8"] == 2


def test_plain_link_with_linst():
    sources = [PROJECT / "in_c.c", PROJECT / "kernel.c"]
    flags = [f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-linst"]
    quietly("mpicc", "-g", "-fopenmp", "-Wl,--as-needed", *sources, *flags, "-o", "in_c")
    check_project(".", ["in_c"])


def test_static_warns_and_links_without_inst(serial):
    result = run("instcc", "-static", *serial, env={"INST_CC": "gcc"})
    assert result.stderr.count("\n") == 1 and "cannot be measured" in result.stderr
    assert run("./a.out").stdout == "hello  there\n"
    assert "NEEDED" not in run("readelf", "-d", "a.out").stdout


def test_static_gives_a_working_program_even_if_mpi_has_no_static_library():
    result = run("instcc", "-static", "-fopenmp", SOURCE / "examples/stencil.c")
    assert "instcc: warning" in result.stderr
    assert "heat after 2 steps" in run("mpirun", "-np", 2, "./a.out", 2).stdout


@pytest.mark.parametrize(
    ("compiler", "source"),
    [
        ("instcc", "serial.c"),
        ("instcxx", TESTS / "programs/cxx_regions.cpp"),
        pytest.param("instfort", TESTS / "programs/fortran_regions.f90", marks=needs("gfortran")),
    ],
)
def test_inst_disable_compiles_the_api_away(serial, compiler, source):
    strict = ["-Wall", "-Wextra", "-Werror", "-fopenmp"]
    quietly(compiler, "-D", "INST_DISABLE", GREETING, *strict, source)
    assert "libinst" not in run("readelf", "-d", "a.out").stdout
    assert compiler == "instfort" or "inst_region" not in run("nm", "a.out").stdout
    assert run("./a.out").stderr == "" and not list(Path().glob("inst-*"))


@pytest.mark.parametrize("flags", ["-xc -std=c89", "-xc++ -std=c++98", "-xc++ -std=c++20"])
def test_header_suits_old_and_new_standards(serial, flags):
    strict = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-fsyntax-only"]
    quietly("instcc", *flags.split(), *strict, *serial)


def test_mistakes():
    assert "--inst-functions" in run("instcc", "--inst-function", "a.c", status=2).stderr
    assert "INST_CC" in run("instcc", "a.c", env={"INST_CC": "no-such-cc"}, status=127).stderr
    assert "INST_CC" in run("instcc", "a.c", env={"INST_CC": "instcc"}, status=2).stderr
    assert "a.c" in run("instcc", "a.c", status=1).stderr
    assert "Example: instfort" in run("instfort", "--help").stdout
