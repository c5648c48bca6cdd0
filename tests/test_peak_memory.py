"""peak_memory, from its source to the report."""

import os
import signal
import sys

from harness import TESTS, Report, inst, measure, run, scenes
from pytest import approx

MB = 2**20
PAGES_PER_MB = MB // os.sysconf("SC_PAGESIZE")


def peak(megabytes, output):
    measure(scenes(), "pages", megabytes * PAGES_PER_MB, output=output)
    return Report(output).value("peak_memory")


def test_memory_that_was_freed_again_counts():
    assert peak(300, "large") - peak(100, "small") == approx(200 * MB, abs=4 * MB)


def test_ranks_have_their_own_and_the_job_the_largest():
    script = f"exec {scenes()} pages $(((1 + OMPI_COMM_WORLD_RANK) * {100 * PAGES_PER_MB}))"
    measure("sh", "-c", script, ranks=2, what=("-a", "os"))
    inst("merge", "run", "-o", "job.h5")
    first, second = (Report("job.h5", "--by", "rank").value("peak_memory", rank=r) for r in (0, 1))
    assert second - first == approx(100 * MB, abs=4 * MB)
    assert Report("job.h5").value("peak_memory") == second == Report("job.h5").value("Peak Memory")


def test_a_large_launcher_is_not_taken_for_the_program():
    launcher = f"import os, sys; held = b'x' * {400 * MB}; os.execvp(sys.argv[1], sys.argv[1:])"
    run(sys.executable, "-c", launcher, "inst", "run", "-o", "run", "--", scenes(), "pages", 10)
    assert 0 < Report("run").value("peak_memory") < 200 * MB


def test_a_signal_keeps_it():
    program = f"import os; held = b'x' * {400 * MB}; os.kill(os.getpid(), {signal.SIGTERM:d})"
    measure(sys.executable, "-c", program, status=-signal.SIGTERM)
    assert Report("run").value("peak_memory") > 400 * MB


def test_a_file_from_before_it_has_none():
    row = Report(TESTS / "data/format-1.h5", "-m", "Peak Memory").row("Peak Memory")
    assert (row["value"], row["quality"]) == ("", "unavailable")
