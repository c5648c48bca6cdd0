"""inst's memory, its locks and its thread."""

import os
import signal
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    SANITIZER,
    Report,
    compiled,
    finish,
    has,
    measure,
    run,
    standin,
    start,
    summary_of,
    unharmed,
)
from pytest import approx
from trials import baseline, built, limited, play, wait_until

SAMPLED = ("-e", FAULTS, "--sample", f"{FAULTS}:sa=1")
own_allocator = pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer has its own allocator")


def stalling(thread):
    rig = compiled("rigs/stalled_disk.c", "-shared", "-fPIC", compiler="gcc")
    return {"LD_PRELOAD": rig, "STALLED_THREAD": thread}


@own_allocator
@pytest.mark.parametrize("what", [(), SAMPLED, ("-a", "general-exploration")])
def test_the_heap_is_as_without_inst(what):
    before = run(baseline("memory"), "shows_its_heap").stdout
    assert measure(built("memory"), "shows_its_heap", what=what, env=standin()).stdout == before
    assert "one arena" in before


@own_allocator
def test_the_heap_is_trimmed_no_more_often():
    assert play("memory", "churns") == "0 thousand faults\n"


@own_allocator
def test_the_extra_thread_takes_little_address_space():
    limits = limited(STACK=(2_000_000 << 10,) * 2, AS=(4_000_000 << 10,) * 2)
    assert play("memory", "allocates_a_lot", preexec_fn=limits) == "allocated\n"


@own_allocator
@pytest.mark.parametrize("regions", ["few", "many"])
def test_running_out_of_memory(regions):
    assert play("memory", "runs_out", regions, what=SAMPLED) == "done\n"
    assert Report("run").value(FAULTS, "work") == approx(1000, rel=0.01)


@own_allocator
@pytest.mark.parametrize("megabytes", range(5, 40, 2))
def test_too_little_memory_to_start(megabytes):
    limits = limited(AS=(megabytes << 20,) * 2)
    job = run(
        built("streams"), "answers", preexec_fn=limits, env={"INST_OUTPUT": "run"}, status=None
    )
    # With the least, the loader has no room for libinst itself.
    assert (job.returncode, job.stdout) == (0, "42\n") or "error while loading" in job.stderr


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer cannot outlive the main thread")
def test_exit_handlers_after_the_main_thread_has_left():
    assert (
        play("memory", "main_thread_leaves", flags=("-rdynamic", "-DOWN_STRDUP"))
        == "done\nexit handler, 0\n"
    )
    assert not summary_of("run")["partial"]


@pytest.mark.parametrize("flags", [(), ("-finstrument-functions",)])
def test_regions_under_the_loaders_lock(flags):
    assert play("memory", "holds_the_loaders_lock", flags=flags, what=SAMPLED) == "done\n"
    assert Report("run").value(FAULTS, "visit", kind="user") == approx(1000, rel=0.02)


@pytest.mark.parametrize("how, status", [("returns", 0), ("killed", -signal.SIGTERM)])
def test_nobody_waits_for_a_stalled_snapshot(how, status):
    options = {"env": stalling("inst-flusher"), "what": SAMPLED, "status": status, "timeout": 60}
    measure(built("memory"), "goes_on_meanwhile", how, **options)
    assert Report("run").value("calls", "hurried") == 2000
    assert Report("run", "--by", "function", "--region", "hurried").rows


@pytest.mark.parametrize("scene", [("by_exit", "quick"), ("by_signal", signal.SIGTERM.value)])
def test_a_stalled_disk_does_not_keep_the_program_from_being_ended(scene):
    process = start(built("endings"), *scene, env={**stalling("any"), "INST_OUTPUT": "run"})
    wait_until(Path("stalled-ending").exists)
    if "quick" in scene:
        process.terminate()
    finish(process, -signal.SIGTERM, timeout=60)


def test_a_child_that_no_fork_handler_has_seen():
    assert play("memory", "forks_barely", what=SAMPLED) == "0\n"
    assert not Report("run").select("calls", "child")


@pytest.mark.parametrize("way", ["function", "syscall"])
def test_namespaces(way):
    play("memory", "unshares", way)
    assert Report("run").value(FAULTS, "after") == approx(2000, rel=0.01)


def test_snapshots_go_on_in_the_new_namespace():
    process = start(built("memory"), "unshares", "function", "waits", env={"INST_OUTPUT": "run"})
    process.stdout.readline()
    wait_until(lambda: Report("run").select("calls", "after"))
    process.kill()
    finish(process, -signal.SIGKILL)


@pytest.mark.parametrize("options", ["-r", "-r -p -f", "-r -m -n"])
def test_the_unshare_command(options):
    command = "unshare", *options.split(), "id", "-u"
    if not has("unshare") or run(*command, status=None).returncode:
        pytest.skip("this machine allows no user namespaces")
    assert unharmed(*command) == "0\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_change_of_user_that_keeps_capabilities():
    words = "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "id", "-u"
    assert measure(*words).stdout == "65534\n"
