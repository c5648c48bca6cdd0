"""However a job ends, what it finished is kept."""

import os
import resource
import signal
import struct
import time
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    SANITIZER,
    Report,
    compiled,
    finish,
    has,
    inst,
    measure,
    plain,
    plain_scenes,
    ranks_program,
    run,
    scenes,
    standin,
    start,
    summary_of,
)
from pytest import approx


def started(*scene, output="run"):
    process = start(scenes(), *scene, env={"INST_EVENTS": FAULTS, "INST_OUTPUT": output})
    assert process.stdout.readline() == "ready\n"
    return process


def wait_for_region(name):
    for _ in range(300):
        if Report("run").select("calls", name):
            return
        time.sleep(0.1)
    raise AssertionError("no snapshot came")


def check_partial(*phrases):
    row = Report("run").row(FAULTS, "finished")
    assert float(row["value"]) == approx(1000, rel=0.01) and row["quality"] == "partial"
    endings = " ".join(summary_of("run")["endings"])
    assert all(phrase in endings for phrase in (*phrases, "thread 0 was in last")), endings


def test_sigterm():
    process = started("ends", "wait")
    process.terminate()
    finish(process, -signal.SIGTERM)
    check_partial("SIGTERM")


def test_a_running_job_is_readable_and_survives_sigkill():
    process = started("ends", "wait")
    wait_for_region("finished")
    check_partial("still running")
    process.kill()
    finish(process, -signal.SIGKILL)
    check_partial("SIGKILL")


def test_no_count_is_made_up_for_a_thread_killed_before_its_first_reading():
    process = started("ends", "in_team")
    wait_for_region("ends@")
    process.kill()
    finish(process, -signal.SIGKILL)
    assert Report("run").value(FAULTS) == approx(1000, rel=0.1)


@pytest.mark.parametrize(
    "how, name", [("segfault", "SIGSEGV"), ("overflow", "SIGSEGV"), ("abort", "SIGABRT")]
)
def test_a_crash(how, name):
    if SANITIZER and how == "overflow":
        pytest.skip("the sanitizer has its own stack handling")
    measure(scenes(), "ends", how, status=-getattr(signal, name))
    check_partial(name)


def dumped_signal(program, how, **env):
    """The signal, its code, and a fault's address, as the core dump has them."""

    def allow_dumps():
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (most, most))

    run(program, "ends", how, env=env, preexec_fn=allow_dumps, status=None)
    for core in Path().glob("core*"):
        note = core.read_bytes().split(b"IGISCORE\0\0\0\0")[1]
        core.unlink()
        number, code, address = struct.unpack_from("i4xi4xQ", note)
        return number, code, address if code > 0 else None
    return None


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer turns core dumps off")
@pytest.mark.parametrize("how", ["segfault", "abort"])
def test_the_core_dump_is_unchanged(how):
    before = dumped_signal(plain_scenes(), how)
    if not before:
        pytest.skip("this machine writes no core dumps into the working folder")
    assert dumped_signal(scenes(), how, INST_EVENTS=FAULTS, INST_OUTPUT="run") == before
    check_partial(signal.Signals(before[0]).name)


def test_the_programs_own_handler_runs():
    process = started("ends", "handler")
    process.terminate()
    assert finish(process, signal.SIGTERM + 1).stdout == "handled\n"
    assert Report("run").value(FAULTS, "finished") == approx(1000, rel=0.01)


@pytest.mark.parametrize(
    "scene, phrase",
    [
        ("abort", "rank 1: called MPI_Abort with code 7"),
        ("unfinalized", "without MPI_Finalize"),
        ("segfault", "rank 1: ended by signal 11"),
        ("killed", "rank 1: still running, or killed"),
    ],
)
def test_mpi_endings(scene, phrase):
    baseline = plain("programs/ranks.c", "-fopenmp", compiler="mpicc")
    before = run("mpirun", "-np", 2, baseline, scene, status=None)
    job = measure(ranks_program(), scene, ranks=2, status=before.returncode)
    assert ("Process received signal" in job.stderr) == ("Process received signal" in before.stderr)
    launch = summary_of("run")
    assert launch["partial"] and phrase in " ".join(launch["endings"])
    assert scene == "killed" or Report("run").value("calls", "scene") == 2


def test_a_torn_snapshot_leaves_the_one_before():
    process = started("ends", "wait")
    wait_for_region("finished")
    process.terminate()
    finish(process, None)
    (journal,) = Path("run").iterdir()
    content = bytearray(journal.read_bytes())
    blocks = [at for at in range(0, len(content), 4096) if content[at : at + 8] == b"INSTJRNL"]
    newest = max(blocks, key=lambda at: content[at + 40])
    content[newest + 200] ^= 1
    journal.write_bytes(content)
    check_partial("still running")


@pytest.mark.parametrize("limit", [0, 20000, 50000])
def test_a_file_size_limit_does_not_hurt(limit):
    def lower():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    job = measure(scenes(), "pages", 1000, preexec_fn=lower)
    if limit:
        assert Report("run").value(FAULTS, "work") == approx(1000, rel=0.01)
    else:
        assert "cannot write" in job.stderr


def test_a_full_disk_keeps_the_journal_and_leaves_no_half_file():
    Path("disk").mkdir()
    if not has("unshare") or run("unshare", "-m", "true", status=None).returncode:
        pytest.skip("needs the right to mount")
    script = f"""mount -t tmpfs -o size=40k none disk || exit 77
        inst run -e {FAULTS} -o disk/run -- {scenes()} pages 1000 || exit 1
        inst merge disk/run -o disk/job.h5 && exit 2
        cp -r disk copy"""
    assert "No space" in run("unshare", "-m", "sh", "-c", script).stderr
    assert [path.suffix for path in Path("copy").rglob("*") if path.is_file()] == [".journal"]
    assert Report("copy/run").value(FAULTS, "work") == approx(1000, rel=0.01)


def test_where_appending_is_not_atomic_each_rank_seals_its_own_file():
    device = os.stat(".").st_dev
    Path("proc/self").mkdir(parents=True)
    Path("proc/self/mountinfo").write_text(
        f"24 23 {os.major(device)}:{os.minor(device)} / /job rw,relatime - 9p job rw\n"
    )
    rig = standin(FILES=Path.cwd())
    measure(ranks_program(), "turns", ranks=2, output="not/yet/there", env=rig)
    assert [path.suffix for path in Path("not/yet/there").iterdir()] == [".h5", ".h5"]
    assert inst("merge", "not/yet/there", "-o", "run.h5").stderr == ""
    assert Report("run.h5").row("time")["quality"] == "exact"
    assert len(Report("run.h5", "--by", "rank").select("time", kind="program")) == 2
    assert len(Report("run.h5", "--by", "node").select("time", kind="program")) == 1


def test_a_file_system_without_locks():
    rig = {"LD_PRELOAD": compiled("rigs/no_flock.c", "-shared", "-fPIC", compiler="gcc")}
    measure(scenes(), "pages", 1000, env=rig)
    inst("merge", "run", env=rig)
    assert Report("run.h5", env=rig).value(FAULTS, "work") == approx(1000, rel=0.01)


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer has its own stack handling")
def test_a_workers_stack_overflow():
    measure(scenes(), "ends", "worker_overflow", status=-signal.SIGSEGV)
    assert Report("run").value(FAULTS, "finished") == approx(1000, rel=0.01)


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer's allocator cannot be interrupted")
def test_exit_from_a_handler_that_interrupted_malloc():
    for _ in range(5):
        measure(scenes(), "exits_in_handler", timeout=30)
    assert {path.suffix for path in Path("run").iterdir()} == {".h5"}
