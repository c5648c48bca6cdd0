"""Installs from the tarball and from a clone, and uses what is left without the trees."""

import importlib.util
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, ENVIRONMENT, SOURCE, TESTS, has, run
from manual.pages import commands
from manual.stage import python_commands

MAKE = ("make", f"-j{min(os.cpu_count(), 8)}")
PROJECT = TESTS / "projects/mixed"
PAGES = "1/inst.1 1/instcc.1 3/inst.3 5/inst-definitions.5 5/inst-format.5".split()
SYSTEM_PATH = ":".join(f for f in ENVIRONMENT["PATH"].split(":") if not Path(f, "inst").is_file())


def needs(*programs):
    return pytest.mark.skipif(not all(map(has, programs)), reason=f"needs {', '.join(programs)}")


def shell(script, prefix=None, env=None, **options):
    """Runs with no trace of the build tree, or of the make that started the tests."""
    path = f"{prefix}/bin:{SYSTEM_PATH}" if prefix else SYSTEM_PATH
    unset = [f"--unset={name}" for name in ("LD_LIBRARY_PATH", "MAKEFLAGS", "MAKELEVEL")]
    env = {"PATH": path, **(env or {})}
    return run("env", *unset, "bash", "-ec", script, env=env, timeout=600, **options).stdout


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir())


@pytest.fixture(scope="module")
def top():
    # Not pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="inst-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def from_tarball(top):
    """Built out of tree, and staged as a packager would."""
    prefix, trees, make = top / "opt", top / "trees", " ".join(MAKE)
    trees.mkdir()
    shell(f"make dist && mv inst-*.tar.gz '{trees}'", cwd=BUILD)
    shell(
        f"""tar xf inst-*.tar.gz && mkdir build && cd build
        ../inst-*/configure --prefix={prefix} CFLAGS=-O0
        {make} install DESTDIR={trees}/stage""",
        cwd=trees,
    )
    assert not prefix.exists()
    shutil.copytree(f"{trees}/stage{prefix}", prefix, symlinks=True)
    shell(f"make uninstall DESTDIR={trees}/stage", cwd=trees / "build")
    assert files_in(trees / "stage") == []
    shutil.rmtree(trees)
    return prefix


@pytest.fixture(scope="module")
def from_clone(top):
    """Built in tree, with folders of its own choosing."""
    if not (SOURCE / ".git").exists():
        pytest.skip("the source is not a git repository")
    prefix = top / "local"
    shell(
        f"""git clone -q 'file://{SOURCE}' clone && cd clone && autoreconf -i
        ./configure --prefix={prefix} --libdir={prefix}/lib/deep/er --libexecdir={prefix}/helpers \\
            CFLAGS=-O0
        {" ".join(MAKE)} install
        test -z "$(git status --porcelain --untracked-files=no)" """,
        cwd=top,
    )
    shutil.rmtree(top / "clone")
    return prefix


@pytest.mark.parametrize("user", [None, "nobody"])
@pytest.mark.parametrize("way", ["from_tarball", "from_clone"])
def test_main_job(way, user, top, request):
    if user and os.geteuid() != 0:
        pytest.skip("only root can become another user")
    prefix = request.getfixturevalue(way)
    home = Path(tempfile.mkdtemp(dir=top))
    shutil.copy(SOURCE / "examples/stencil.c", home)
    identity = {}
    if user:
        account = pwd.getpwnam(user)
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        os.chown(home, account.pw_uid, account.pw_gid)
    output = shell(
        """instcc -O2 -g -fopenmp stencil.c -o stencil
        INST_OUTPUT=built mpirun -np 2 ./stencil 20
        mpirun -np 2 inst run -o run -- ./stencil 20
        inst merge built
        mpirun -np 2 inst merge run
        inst report run.h5 --format csv""",
        prefix,
        env={"HOME": home, "TMPDIR": home},
        cwd=home,
        **identity,
    )
    assert output.count("heat after 20 steps") == 2
    assert re.search(r"relax@stencil\.c:\d+.*,calls,total,80,", output)
    for folder in ("built", "run"):
        assert [path.suffix for path in (home / folder).iterdir()] == [".h5"]


@needs("git", "autoreconf", "libtoolize", "cmake", "gfortran", "modulecmd")
def test_the_manuals_commands():
    """Those that install run in a clone, and the others in a user's project, in the pages' order."""
    if not (SOURCE / ".git").exists():
        pytest.skip("the source is not a git repository")
    if not all(map(importlib.util.find_spec, ("pip", "setuptools", "wheel", "pandas"))):
        pytest.skip("needs pip, setuptools, wheel and pandas")
    home = Path.cwd()
    shell(f"git clone -q 'file://{SOURCE}' clone")
    shutil.copytree(PROJECT, "project", copy_function=shutil.copyfile)
    shell("chmod u+w . && autoreconf -i && cp plain.mk Makefile", cwd="project")
    script = ['module() { eval "$(modulecmd bash "$@")"; }']
    for command in commands("install"):
        folder = "clone" if re.search(r"--prefix|^pip ", command.text) else "project"
        script += [f"cd '{home / folder}'", command.script]
    offline = {"PIP_NO_INDEX": 1, "PIP_NO_BUILD_ISOLATION": 0, "PIP_PREFIX": home / "pip"}
    env = {"HOME": home, "CFLAGS": "-O0", "PATH": f"{python_commands()}:{SYSTEM_PATH}", **offline}
    printed = shell("\n".join(script), env=env)

    assert f"-I{home}/inst/include" in printed
    assert (home / "inst/share/doc/inst/docs/slow.md").exists()
    assert list(home.glob("pip/**/inst/results.py"))
    assert f"{home}/inst/bin/instcc" in (home / "project/build/CMakeCache.txt").read_text()
    assert "CC = instcc" in (home / "project/Makefile").read_text()
    check_measured("project/in_c", home / "inst")


def test_moved_installation(from_tarball):
    shutil.copytree(from_tarball, "moved", symlinks=True)
    shown = shell("instcc --inst-show; inst run -o run -- env", Path.cwd() / "moved")
    assert str(from_tarball) not in shown and "moved/lib/libinst.so.1" in shown


def check_measured(program, prefix):
    output = shell(f"INST_OUTPUT=run {program}; inst report run --format csv; rm -r run", prefix)
    assert "step/kernel/kernel@kernel.c:7" in output and "step/MPI_Barrier" in output


def test_pkg_config(from_tarball):
    flags = "$(pkg-config --cflags --libs inst)"
    env = {"PKG_CONFIG_PATH": from_tarball / "lib/pkgconfig"}
    shell(f"mpicc -g -fopenmp '{PROJECT}'/in_c.c '{PROJECT}'/kernel.c {flags}", env=env)
    check_measured("./a.out", from_tarball)


@needs("cmake", "gfortran")
def test_cmake_package(from_tarball):
    options = f"-DUSE_PACKAGE=1 -DCMAKE_PREFIX_PATH={from_tarball} -DCMAKE_BUILD_TYPE=Debug"
    shell(f"cmake -S '{PROJECT}' -B . {options} && cmake --build .")
    for program in ("./in_c", "./in_cxx", "./in_fortran"):
        check_measured(program, from_tarball)


@needs("modulecmd")
def test_module_file(from_tarball):
    script = """eval "$(modulecmd bash load inst)"
        command -v inst; pkg-config --variable=prefix inst; echo "$MANPATH" """
    env = {"MODULEPATH": from_tarball / "share/modulefiles", "MANPATH": ""}
    command, prefix, manuals = shell(script, env=env).split()
    assert (command, prefix) == (f"{from_tarball}/bin/inst", str(from_tarball))
    assert manuals.startswith(f"{from_tarball}/share/man:")


USES_THE_PACKAGE = f"""
    inst run -o run -- {sys.executable} -c 'import inst; inst.region("marked")(print)()'
    {sys.executable} -c 'import inst; print(inst.__file__, *inst.load("run").region)' """


@needs("modulecmd")
def test_the_installed_python_package(from_tarball):
    env = {"MODULEPATH": from_tarball / "share/modulefiles"}
    printed = shell('eval "$(modulecmd bash load inst)"' + USES_THE_PACKAGE, env=env).split()
    assert printed[0].startswith(f"{from_tarball}/lib/python3") and "marked" in printed


def test_pip_install(from_tarball):
    if not all(map(importlib.util.find_spec, ("pip", "setuptools", "wheel"))):
        pytest.skip("needs pip, setuptools and wheel")
    Path("tree/tools").mkdir(parents=True)
    Path("tree/build/lib").mkdir(parents=True)
    Path("tree/build/lib/libinst.so.1").touch()
    shutil.copytree(SOURCE / "tools/python", "tree/tools/python")
    for name in "pyproject.toml", "LICENSE":
        shutil.copy(SOURCE / name, "tree")
    shell(f"{sys.executable} -m pip install --no-index --no-build-isolation --target site ./tree")
    printed = shell(USES_THE_PACKAGE, from_tarball, env={"PYTHONPATH": "site"}).split()
    assert printed[0].endswith("site/inst/__init__.py") and "marked" in printed
    version = shell("inst --version", from_tarball).split()[1]
    assert sorted(os.listdir("site")) == ["inst", f"inst-{version}.dist-info"]
    assert Path("site/inst/py.typed").exists()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("inst re", "report"),
        ("inst run --ex", "--exact"),
        ("inst run --anal", "--analysis"),
        ("inst run -a overv", "overview"),
        ("inst report run -m major-", "major-page-faults"),
        ("inst report run --by th", "thread"),
        ("inst list m", "metrics"),
        ("inst run -- instfo", "instfort"),
        ("inst run -- ls --ex", ""),
    ],
)
def test_completion(from_tarball, line, offered):
    script = f""". {from_tarball}/share/bash-completion/completions/inst
        COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}
        _inst inst "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}" """
    assert shell(script, from_tarball).strip() == offered


@needs("shellcheck")
def test_completion_passes_shellcheck(from_tarball):
    run("shellcheck", "-s", "bash", from_tarball / "share/bash-completion/completions/inst")


@needs("groff")
def test_man_pages_are_well_formed(from_tarball):
    for page in [*PAGES, "1/instcxx.1", "1/instfort.1"]:
        command = ("groff", "-man", "-ww", "-Tutf8", f"man{page}")
        result = run(*command, cwd=from_tarball / "share/man", stdout=subprocess.DEVNULL)
        assert result.stderr == ""


def test_man_pages_have_every_option(from_tarball):
    pages = "".join((from_tarball / f"share/man/man{page}").read_text() for page in PAGES)
    commands = re.findall(r"^  ([a-z]+) ", shell("inst --help", from_tarball), re.MULTILINE)
    script = "instcc --help;" + ";".join(f"inst {command} --help" for command in commands)
    options = set(re.findall(r"(?m)^ +(?:-., )?(--[a-z-]+)", shell(script, from_tarball)))
    assert len(options) > 20
    assert {option for option in options if option.replace("-", r"\-") not in pages} == set()


def test_example_in_the_definitions_page(from_tarball):
    page = (from_tarball / "share/man/man5/inst-definitions.5").read_text()
    example = page.split(".nf\n")[1].split(".fi\n")[0]
    Path("own.inst").write_text(example.replace(".PP", "").replace("\\-", "-"))
    assert "PAGE-FAULTS" in shell("inst plan --defs own.inst -a buffers", from_tarball)
