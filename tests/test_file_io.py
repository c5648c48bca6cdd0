"""File I/O by file and by region: every byte once, under the right name."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest
from harness import SOURCE, Report, compiled, finish, has, inst, measure, plain, prose, run, start
from pytest import approx

MEASURES = "io_time", "io_calls", "read_bytes", "written_bytes"


def program(*flags):
    options = {"compiler": "instcc", "env": {"INST_CC": "gcc"}}
    return compiled("programs/file_io.c", "-fopenmp", "-lrt", *flags, **options)


def by_file(name):
    """A measure of each file. Those of the current folder go by their relative names."""
    rows = Report("run", "--by", "file").select(name)
    return {row["file"].removeprefix(f"{Path.cwd()}/"): float(row["value"]) for row in rows}


def moved(only_here=False):
    """Each file's bytes, read and written. They must add up to the program's."""
    whole, read, written = Report("run"), by_file("read_bytes"), by_file("written_bytes")
    assert sum(read.values()) == whole.value("read_bytes")
    assert sum(written.values()) == whole.value("written_bytes")
    return {name: (read[name], written[name]) for name in read if not only_here or name[0] != "/"}


@pytest.mark.parametrize("checked", ["-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"])
@pytest.mark.parametrize("offsets", ["-U_FILE_OFFSET_BITS", "-D_FILE_OFFSET_BITS=64"])
def test_every_spelling(checked, offsets):
    built = program(checked, offsets)
    imports = run("nm", "-D", built).stdout
    assert ("__read_chk" in imports, "pwritev64" in imports) == ("=" in checked, "=" in offsets)
    measure(built, "spellings")
    assert moved() == {"data": (127, 63)}
    assert by_file("io_calls") == {"data": 20}


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("copies_of_descriptors", {"first": (0, 31), "second": (0, 100)}),
        ("reused_numbers", {"kept": (0, 15)}),
        ("between_files", {"from": (11, 1000), "to": (0, 7)}),
        ("asynchronous", {"data": (20, 300)}),
        ("names", {"before": (0, 1), "gone": (0, 2), "folder/inner": (0, 12), "outer": (0, 16)}),
    ],
)
def test_bytes_go_to_their_file(scene, expected):
    measure(program(), scene)
    assert moved() == expected


def test_stdio_with_what_exit_flushes():
    with open("out", "w") as out:
        measure(program(), "streams", stdout=out)
    sizes = {name: (0, Path(name).stat().st_size) for name in ("wide", "printed", "open", "out")}
    assert moved() == {"text": (110001, 110001), **sizes}
    assert sizes["out"] == (0, 5000) and [path.suffix for path in Path("run").iterdir()] == [".h5"]


def test_ranks_that_end_together_keep_their_last_bytes():
    measure(program(), "leaves_open", ranks=3)
    assert moved() == {"open": (0, 3 * 12)}


@pytest.mark.parametrize(
    ("source", "compiler", "expected"),
    [
        ("file_streams.cpp", "g++", {"data": (110000, 110000)}),
        ("file_units.f90", "gfortran", {"data": (80000, 80000), "text": (0, 10000)}),
    ],
)
def test_other_languages(source, compiler, expected):
    with open("out", "w") as out:
        measure(compiled(f"programs/{source}", compiler=compiler), stdout=out)
    assert moved() == {**expected, "out": (0, 7)}


def test_python():
    script = (
        "import shutil, subprocess; open('a', 'w').write('x' * 12345); shutil.copy('a', 'b');"
        "subprocess.run(['echo'], stdout=open('c', 'w')); open('b').read()"
    )
    measure(sys.executable, "-c", script)
    assert moved(only_here=True) == {"a": (12345, 12345), "b": (12345, 12345), "c": (0, 0)}


def test_what_is_no_file_of_the_users():
    measure(program(), "no_files")
    assert moved() == {}
    assert [Report("run").value(name) for name in MEASURES] == [0] * 4
    assert "saw no file I/O" in inst("report", "run", "--by", "file").stdout


def test_a_shell_stays_unmeasured():
    measure("sh", "-c", "echo text >file; read line <file")
    assert not list(Path().glob("run/*"))


def test_regions_include_their_children_and_threads():
    measure(program(), "regions")
    report = Report("run")
    assert moved() == {"data": (0, 60021)}
    assert [report.value("written_bytes", name) for name in ("outer", "inner")] == [21, 20]
    assert report.value("io_calls", "outer") == 2 and report.value("io_calls", "idle") == 0
    assert 0 < report.value("io_time", "inner") < report.value("time", "inner")
    assert report.value("io_time") == approx(by_file("io_time")["data"])
    assert Report("run", "--by", "thread").value("written_bytes", thread=1) == 30000


def test_files_past_a_thousand_go_by_folder():
    measure(program(), "many", 1500)
    files = moved()
    assert (len(files), files["out/0"], files["out/"]) == (1001, (0, 15), (0, 5000))
    text = inst("report", "run", "--by", "file", "--sort", "written", "--top", 2).stdout
    assert "/out/* " in text and "and 999 more" in text and "15.0 kB" in text


def test_and_too_many_folders_by_the_one_above():
    measure(program(), "many", 1500, "apart")
    files = moved()
    assert len(files) < 1100 and files["out/1000/"] == (0, 10) and files["out/"][1] > 4000
    assert sum(written for _, written in files.values()) == 15005


def test_odd_names_stay_text():
    names = ['a,"b";c', "line\nbreak", "\x1b[31mred", "<b>é", "%s%n", "kept (deleted)", "x" * 255]
    measure(program(), "named", *names, os.fsdecode(b"raw\xff"))
    expected = {*names, "raw\\xff"}
    assert set(moved()) == expected
    rows = json.loads(inst("report", "run", "--by", "file", "--format", "json").stdout)["rows"]
    assert {(Path(row["file"]).name, row["name"]) for row in rows} == {
        (file, name) for file in expected for name in MEASURES
    }
    text = inst("report", "run", "--by", "file").stdout
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 80


def test_a_run_that_is_killed_in_a_call_keeps_the_time_so_far():
    process = start(program(), "hangs", env={"INST_OUTPUT": "run"})
    for _ in range(1200):
        if sum(float(row["value"]) for row in Report("run", status=None).select("io_time")) > 0.2:
            break
        time.sleep(0.05)
    process.kill()
    finish(process, -signal.SIGKILL)
    (row,) = Report("run", "--by", "file").select("written_bytes")
    assert (row["value"], row["quality"]) == ("77", "partial")
    assert by_file("io_calls") == {"data": 3} and by_file("io_time")["data"] > 0.2


def test_without_proc_the_bytes_have_no_name():
    if run("unshare", "-rm", "mount", "-t", "tmpfs", "none", "/proc", status=None).returncode:
        pytest.skip("there are no user namespaces here")
    hide = 'mount -t tmpfs none /proc/$$/fd && mount -t tmpfs none /proc/$$/task/$$/fd && exec "$@"'
    built = plain("programs/file_io.c", "-fopenmp", "-lrt")
    run("unshare", "-rm", "sh", "-c", hide, "-", "inst", "run", "-o", "run", built, "named", "a")
    assert moved() == {"/": (0, 10)}
    assert "could not be read from /proc" in prose(inst("report", "run", "--by", "file").stdout)


def test_requests_that_have_no_answer():
    measure(program(), "regions")
    asked = inst("report", "run", "--by", "file", "--region", "outer", status=1)
    assert "only known for the whole program" in prose(asked.stderr)
    old = inst("report", SOURCE / "tests/data/format-1.h5", "--by", "file", status=1)
    assert "no record of files" in prose(old.stderr)


def run_mpi(source, compiler, library):
    if not has(f"{compiler}.{library}"):
        pytest.skip(f"{library} is not installed")
    built = compiled(f"programs/{source}", compiler=f"{compiler}.{library}")
    run(f"mpirun.{library}", "-np", 2, "inst", "run", "-o", "run", built)


@pytest.mark.parametrize("library", ["openmpi", "mpich"])
def test_mpi_io_counts_once(library):
    run_mpi("mpi_files.c", "mpicc", library)
    assert moved(only_here=True) == {"shared": (600, 2222), "own0": (0, 40), "own1": (0, 48)}
    assert by_file("io_calls")["shared"] == 16
    report, call = Report("run", "--by", "rank"), "MPI_File_write_at_all"
    for rank in 0, 1:
        assert report.value("written_bytes", call, rank=rank) == 1000
        assert 0 < report.value("io_time", call, rank=rank) <= report.value("time", call, rank=rank)


@pytest.mark.parametrize("library", ["openmpi", "mpich"])
def test_mpi_io_from_fortran(library):
    run_mpi("mpi_files.f90", "mpif90", library)
    assert moved(only_here=True) == {"shared": (0, 800)}
    assert by_file("io_calls")["shared"] == 7
