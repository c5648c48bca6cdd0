"""Every ending in which code can run keeps everything, and is named rightly."""

import signal
from pathlib import Path

import pytest
from harness import FAULTS, SANITIZER, Report, measure, summary_of
from pytest import approx
from trials import built, limited, play

HARMLESS = "CHLD CONT KILL STOP TSTP TTIN TTOU URG WINCH".split()
DEADLY = [n for n in range(1, 32) if signal.Signals(n).name[3:] not in HARMLESS]


def ends(*words, status, named):
    play("endings", *words, status=status, preexec_fn=limited(CORE=(0, 0)))
    assert Report("run").value(FAULTS, "finished") == approx(1000, rel=0.01)
    endings = " ".join(summary_of("run")["endings"])
    assert named in endings if named else not endings


@pytest.mark.parametrize("number", DEADLY)
def test_every_deadly_signal(number):
    if SANITIZER and number in (signal.SIGBUS, signal.SIGFPE):
        pytest.skip("the sanitizer handles it")
    name = signal.Signals(number).name.replace("SIGIO", "SIGPOLL")
    ends("by_signal", number, status=-number, named=f"signal {number} ({name})")


@pytest.mark.parametrize("above", [0, 1, signal.SIGRTMAX - signal.SIGRTMIN])
def test_real_time_signals(above):
    number = signal.SIGRTMIN + above
    ends("by_signal", number, status=-number, named=f"signal {number} (SIGRTMIN+{above})")


@pytest.mark.parametrize(
    "scene, name",
    [
        ("after_a_handler", "SIGTERM"),
        ("after_a_fault_handler", "SIGSEGV"),
        ("by_abort handled", "SIGABRT"),
        ("by_abort ignored", "SIGABRT"),
        ("while_suspended", "SIGTERM"),
        ("by_overflow_after_a_recovery", "SIGSEGV"),
        ("by_overflow_despite_a_handler", "SIGSEGV"),
        ("by_overflow_despite_a_handler on_a_stack_it_lacks", "SIGSEGV"),
    ],
)
def test_signals_with_a_history(scene, name):
    if SANITIZER and "overflow" in scene:
        pytest.skip("the sanitizer has its own stack handling")
    ends(*scene.split(), status=-getattr(signal, name), named=name)


@pytest.mark.parametrize("way", ["quick", "syscall", "thread", "_Exit"])
def test_exits_without_handlers(way):
    ends("by_exit", way, status=3, named="exited with status 3")


@pytest.mark.parametrize(
    "scene", ["as_a_daemon", "survives_an_abort_signal", "as_another_user_elsewhere"]
)
def test_endings_that_are_normal_after_all(scene):
    ends(scene, status=0, named="")


@pytest.mark.skipif(bool(SANITIZER), reason="the harness takes any report for a failure")
def test_a_sanitizers_report():
    program = built("endings", "-fsanitize=address")
    measure(program, "by_a_sanitizers_report", status=1, env={"ASAN_OPTIONS": "log_path=log"})
    assert Report("run").value(FAULTS, "finished") >= 1000
    assert any("a sanitizer ended" in note for note in summary_of("run")["notes"])


def test_a_crash_during_the_sealing_does_not_count():
    """Without inst the process would have been gone."""
    sealed = Path("run") / f"{Path('/proc/sys/kernel/hostname').read_text().strip()}.h5"
    measure(built("endings"), "with_a_thread_left", sealed)
    assert sealed.exists() and not summary_of("run")["partial"]
