"""The real runtime, PAPI and kernel on QEMU's Arm PMU. It counts instructions and cycles, which
are equal there, and gives 0 for other events without any error."""

import shlex
import tempfile
from pathlib import Path

import pytest
from harness import ENVIRONMENT, FAULTS, Report, inst, prose
from pmu import guest, known_counts

CACHE_EVENTS = ["PAPI_L1_DCM", "PAPI_L1_DCA"]
LAUNCHES = {
    "counted": known_counts.COUNTING
    | {"INST_EVENTS": ",".join([known_counts.COUNTING["INST_EVENTS"], *CACHE_EVENTS])},
    # QEMU's overflow is on time only in the one counter that is kept for cycles.
    "sampled": known_counts.SAMPLING | {"INST_EVENTS": "instructions"},
    "default": {},
}
# Those that go through code of AArch64's own: program, scene, status, and a path with 1,000 faults.
SCENES = [
    ("signals", "jumps_within", 0, "signals/outer"),
    ("signals", "jumps_through_a_copy", 0, "signals/outer"),
    ("endings", "after_a_fault_handler", 139, "endings/finished"),
    ("endings", "by_overflow_after_a_recovery", 139, "endings/finished"),
]
# Debian's kernel starts at 3, where PAPI turns itself off even for root.
PERMIT_PAPI = "echo 2 >/proc/sys/kernel/perf_event_paranoid"


def command(name, settings):
    shared = {k: v for k, v in ENVIRONMENT.items() if k.startswith(("OMP_", "OMPI_"))}
    settings = {**shared, **settings, "INST_OUTPUT": name, "OMPI_MCA_plm": "isolated"}
    words = ["/bin/busybox", "env", "PATH=/usr/bin", *(f"{k}={v}" for k, v in settings.items())]
    words += ["orterun", "-np", "2", "./known_loops", str(known_counts.STEPS)]
    return f"{shlex.join(words)} && echo {name} ended well"


@pytest.fixture(scope="module")
def job():
    """Boots once for all launches, and gives the folder with their journals."""
    guest.prepare()
    # The guest can make folders only under /tmp.
    with tempfile.TemporaryDirectory(prefix="inst-pmu-", dir="/tmp") as name:
        folder = Path(name)
        guest.build_program("programs/known_loops.c", folder)
        script = [command("fallback", known_counts.COUNTING), PERMIT_PAPI]
        script += [command(*launch) for launch in LAUNCHES.items()]
        for program, scene, *_ in SCENES:
            guest.build_program(f"harm/{program}.c", folder)
            settings = f"INST_EVENTS={FAULTS} INST_OUTPUT={scene}"
            script += [f"{settings} ./{program} {scene}; echo $? >{scene}.status"]
        console = guest.boot(folder, "\n".join(script))
        for launch in "fallback", *LAUNCHES:
            assert f"{launch} ended well" in console, console
        yield folder


@pytest.mark.parametrize(("launch", "backend"), [("counted", "PAPI"), ("fallback", "kernel")])
def test_instructions_of_known_loops(job, launch, backend):
    assert f"counters through {backend}" in inst("report", job / launch, "--format", "json").stdout
    known_counts.check_instructions(job / launch)


def test_cycles_of_known_loops(job):
    known_counts.check_instructions(job / "counted", "PAPI_TOT_CYC")


@pytest.mark.parametrize("event", CACHE_EVENTS)
def test_events_that_silently_read_zero_are_flagged(job, event):
    report = Report(job / "counted")
    for row in report.row(event), report.row(event, "long_loop"):
        assert "stayed 0" in row["note"], row
    assert "stayed 0" in prose(inst("report", job / "counted").stdout)


@pytest.mark.parametrize("launch", ["fallback", *LAUNCHES])
def test_each_rank_has_a_whole_journal_on_9p(job, launch):
    assert len(list((job / launch).glob("*.journal"))) == 2
    assert inst("report", job / launch).stderr == ""


def test_the_libraries_of_another_machine_take_few_notes(job):
    text = prose(inst("report", job / "default").stdout)
    assert 1 <= text.count("cannot be read") <= 4 and text.count("more files are missing") == 1


def test_cycle_samples_estimate_each_function(job):
    known_counts.check_samples(job / "sampled", known_counts.instructions, 0.01)


def test_default_analysis_finds_one_cycle_per_instruction(job):
    assert Report(job / "default").value("CPI", "long_loop") == pytest.approx(1, rel=0.001)


@pytest.mark.parametrize(("program", "scene", "status", "path"), SCENES)
def test_jumps_and_signal_stacks(job, program, scene, status, path):
    assert (job / f"{scene}.status").read_text() == f"{status}\n"
    assert Report(job / scene).value(FAULTS, path=path) == pytest.approx(1000, rel=0.02)
    assert scene != "jumps_within" or Report(job / scene).value(FAULTS, "attempt") < 10
    assert ("SIGSEGV" in inst("report", job / scene).stdout) == (status != 0)
