"""The program behaves as it would without inst, and the right process is measured."""

import os
import resource
import sys
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    SANITIZER,
    Report,
    compiled,
    has,
    inst,
    measure,
    plain,
    plain_scenes,
    prose,
    ranks_program,
    run,
    scenes,
    summary_of,
    unharmed,
)
from pytest import approx


def same_as_unmeasured(*words, **options):
    return unharmed(scenes(), *words, baseline=plain_scenes(), **options)


@pytest.mark.parametrize("flag", ["-lpapi", "-DLATE"])
def test_a_program_with_its_own_papi(flag):
    build = "programs/own_papi.c", "-fopenmp", flag
    unharmed(compiled(*build, compiler="instcc"), baseline=plain(*build))
    report = Report("run")
    assert report.value(FAULTS, "during") == approx(3000, rel=0.01)
    assert report.value(FAULTS, "main@") == approx(4000, rel=0.01)


def test_a_program_with_its_own_hdf5():
    flags = run("pkg-config", "--cflags", "--libs", "hdf5").stdout.split()
    # Merely preloaded, the sanitizer hangs in a library that Debian's HDF5 brings along.
    flags += ["-fsanitize=address"] if SANITIZER else []
    measure(compiled("programs/own_hdf5.c", "-DOWN", *flags, compiler="instcc"))
    assert Path("own.h5").exists() and Report("run").value("calls") == 1


def test_children_get_no_descriptors_and_the_parent_no_signal():
    assert "child" not in same_as_unmeasured("forks")
    report = Report("run")
    assert report.value(FAULTS, "after") == approx(2000, rel=0.01)
    assert not report.select("calls", "child")


@pytest.mark.parametrize("way", "execv execvpe fexecve execl execlp execle".split())
def test_exec_keeps_what_came_before(way):
    who = "given" if way.endswith("e") else "inherited"
    assert same_as_unmeasured("execs", way) == f"2 {who} replaced\n"
    assert Report("run").value(FAULTS, "after a failure") == approx(500, rel=0.01)
    assert Report("run").value(FAULTS, "before") == approx(1000, rel=0.01)


def test_mpi_and_libgomp_loaded_late_by_python():
    library = compiled("programs/late_library.c", "-shared", "-fPIC", "-fopenmp")
    script = f"import ctypes; ctypes.CDLL('{library}').late_work()"
    measure(sys.executable, "-c", script, ranks=2)
    report = Report("run")
    assert report.value(FAULTS, "late_work@") == approx(8000, rel=0.01)
    assert report.value("calls", "MPI_Barrier") == 2


def test_a_thousand_short_lived_threads():
    assert measure(scenes(), "many_threads").stdout == "leaked 0\n"
    report = Report("run", "--by", "thread")
    assert sum(float(row["value"]) for row in report.select("calls", "thread work")) == 1000
    assert len(report.select("calls", "thread work")) <= 8


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer cannot vfork on a thread that has ended")
def test_the_process_ends_when_its_last_thread_does():
    measure(scenes(), "main_thread_leaves", timeout=30)
    assert Report("run").value("calls", "thread work") == 1


def test_a_low_descriptor_limit():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    assert same_as_unmeasured("few_descriptors", preexec_fn=limit) == "opened 20\n"
    rows = Report("run", "--by", "thread").select(FAULTS, "few_descriptors@")
    lacking = [row for row in rows if row["quality"] == "unavailable"]
    assert len(rows) == 16 and 0 < len(lacking) < 16
    assert all("ulimit -n" in row["note"] for row in lacking)


def test_a_german_locale(tmp_path):
    if not has("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the package locales is missing")
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {"LOCPATH": tmp_path, "LC_ALL": "de_DE.UTF-8"}
    assert same_as_unmeasured("german", env=german) == "de 1,5\n"
    assert 0 < Report("run", env=german).value("time", "work") < 60


def test_misnested_regions_are_reported():
    measure(scenes(), "misnested")
    assert Report("run").value(FAULTS, "outer") == approx(10000, rel=0.01)
    assert any("never begun" in note for note in summary_of("run")["notes"])


def test_the_program_sees_its_own_signal_dispositions():
    assert "15:1" in same_as_unmeasured("dispositions")


def test_an_unwritable_folder_warns_once():
    Path("file").touch()
    job = measure(scenes(), "forks", output="file/run", ranks=2)
    assert job.stderr.count("cannot write") == 1


def test_the_exit_status_is_the_commands():
    measure("sh", "-c", "exit 9", status=9)
    assert "cannot run" in measure("./absent", status=127).stderr


def test_a_launcher_is_not_measured_but_its_ranks_are():
    measure("mpirun", "-np", 2, ranks_program(), "pages")
    launch = summary_of("run")
    assert (launch["program"], launch["ranks"]) == ("ranks", 2)


def test_shells_and_pipes_add_no_noise():
    measure("sh", "-c", f"{scenes()} pages 1000 | tee log | cat", ranks=2)
    assert summary_of("run")["program"] == "scenes"
    assert Report("run").value(FAULTS, "work") == approx(2000, rel=0.01)


def test_ssh_is_refused_with_the_right_command():
    refused = inst("run", "-a", "os", "--", "ssh", "host", "./a.out", status=2)
    assert "inst run -a os --target host -- ./a.out" in refused.stderr


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer's start is work")
def test_a_run_with_next_to_no_work_says_so():
    measure("sleep", "0.1")
    assert "next to no work" in prose(inst("merge", "run").stdout)


def test_an_ordinary_user_can_measure(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("every test runs as an ordinary user here")
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("perf_event_paranoid allows users nothing")
    folder = scenes().parent / "user"
    folder.mkdir(mode=0o777)
    folder.chmod(0o777)
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    if run(*nobody, "inst", "--version", status=None).returncode:
        pytest.skip("the build tree is closed to other users")
    run(*nobody, "inst", "run", "-a", "os", "-o", "run", "--", scenes(), "pages", 1000, cwd=folder)
    assert Report(folder / "run").value("Page Faults", "work") == approx(1000, rel=0.01)


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer needs a limited stack")
def test_large_thread_private_data():
    def unlimited_stack():
        resource.setrlimit(
            resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2
        )

    Path("app.c").write_text("""#include <dlfcn.h>
        #include <unistd.h>
        __thread double data[400000];
        int main(void) { data[1] = !dlopen("libgomp.so.1", RTLD_NOW); usleep(300000); return data[1]; }""")
    run("gcc", "app.c", "-o", "app")
    measure("./app", what=("--sample", "task-clock"), preexec_fn=unlimited_stack)
    assert not summary_of("run")["partial"]
