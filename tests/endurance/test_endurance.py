"""Runs are ended at random moments, from their start to their sealing, by random signals."""

import collections
import json
import os
import random
import resource
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import FAULTS, compiled, finish, inst, start

RUNS = int(os.environ.get("ENDURANCE_RUNS", 10000))
HANDLED = 77
NAMES = (
    "HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM XCPU VTALRM PROF SYS RTMIN"
)
CATCHABLE = [getattr(signal, f"SIG{name}") for name in NAMES.split()]
SETTINGS = [{}, {"INST_EVENTS": FAULTS, "INST_EXACT": 1}, {"INST_SAMPLE": f"{FAULTS}:sa=1"}]


def begin(folder, *words, settings):
    program = compiled(
        "endurance/restless.c", "-fopenmp", "-ldl", compiler="instcc", env={"INST_CC": "gcc"}
    )
    return start(program, *words, env={**settings, "INST_OUTPUT": folder})


def length_of_a_run():
    begun = time.monotonic()
    finish(begin("timing", settings={}))
    return time.monotonic() - begun


def check_status(job, number, handling):
    """It is the signal's, or the handler's once that is set, or 0 once the output is out."""
    allowed = {HANDLED} if handling == "leaves" else {-number}
    allowed |= set() if "ready" in job.stdout else {-number}
    allowed |= {0} if "done" in job.stdout else set()
    assert job.returncode in allowed and job.stderr == ""


def has_content(path):
    """A journal may be sealed, by a helper that outlives the job, between two looks."""
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return True


def check_result(folder, job):
    if not any(has_content(path) for path in Path(folder).glob("[!.]*")):
        assert "ready" not in job.stdout
        return "before the first snapshot"
    report = inst("report", folder, "--format", "json")
    (launch,) = json.loads(report.stdout)["launches"]
    endings = " ".join(launch["endings"])
    assert report.stderr == ""
    if job.returncode == -signal.SIGKILL:
        return "killed"
    assert "damaged" not in endings
    if job.returncode == 0:
        assert endings == ""
        return "finished"
    assert (f"status {HANDLED}" if job.returncode > 0 else f"signal {-job.returncode} ") in endings
    return "signalled"


def trial(seed, span):
    chance = random.Random(seed)
    number = signal.SIGKILL if chance.random() < 0.2 else chance.choice(CATCHABLE)
    handling = (
        "default" if number == signal.SIGKILL else chance.choice(["default", "leaves", "repeats"])
    )
    folder = f"run-{seed}"
    process = begin(folder, handling, int(number), settings=chance.choice(SETTINGS))
    time.sleep(chance.uniform(0, span))
    chance.choice([os.kill, os.killpg])(process.pid, number)
    job = finish(process, None)
    try:
        check_status(job, number, handling)
        outcome = check_result(folder, job)
    except AssertionError as error:
        return f"FAILED {folder}, {number.name} {handling}: {job} {error}"
    shutil.rmtree(folder, ignore_errors=True)
    return outcome


def test_no_run_is_unreadable_hangs_or_changes_its_status():
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    span = 1.5 * min(length_of_a_run() for _ in range(4))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = collections.Counter(pool.map(trial, range(RUNS), [span] * RUNS))
    print(*(f"{count} {outcome}" for outcome, count in outcomes.items()), sep="\n")
    assert not [outcome for outcome in outcomes if outcome.startswith("FAILED")]
