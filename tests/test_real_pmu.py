"""The known counts of make check-pmu, on this machine's own PMU."""

import ctypes
import os
import platform
import struct

import pytest
from harness import Report, compiled, inst, run
from pmu import known_counts

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}


def counts_instructions():
    """Asks the kernel, so that a fault in inst cannot turn into a skip."""
    if platform.machine() not in PERF_EVENT_OPEN:
        return False
    hardware, instructions, user_only = 0, 1, 0b1100000
    attributes = struct.pack("IIQ24xQ16x", hardware, 64, instructions, user_only)
    numbers = [ctypes.c_long(n) for n in (PERF_EVENT_OPEN[platform.machine()], 0, -1, -1, 0)]
    descriptor = ctypes.CDLL(None).syscall(numbers[0], attributes, *numbers[1:])
    if descriptor < 0:
        return False
    with os.fdopen(descriptor, "rb", buffering=0) as counter:
        return any(counter.read(8))


pytestmark = pytest.mark.skipif(not counts_instructions(), reason="this machine offers no PMU")


def launch(settings):
    program = compiled("programs/known_loops.c", "-fopenmp", compiler="instcc")
    run("mpirun", "-np", 2, program, known_counts.STEPS, env={**settings, "INST_OUTPUT": "run"})


def test_instructions_of_known_loops():
    launch(known_counts.COUNTING)
    known_counts.check_instructions("run")


def test_cycle_samples_agree_with_counted_cycles():
    launch(known_counts.SAMPLING)
    counted = Report("run")
    known_counts.check_samples("run", lambda loop: counted.value("cycles", loop), 0.1)


def test_the_shipped_metrics_pass_their_checks(tmp_path):
    verdicts = inst("doctor", "--verify", env={"XDG_CONFIG_HOME": tmp_path}, status=None)
    assert verdicts.returncode == 0, verdicts.stdout + verdicts.stderr
