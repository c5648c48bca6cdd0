"""Runs the manual's benchmark commands at a small size. Their figures are the machine's, so only
the rows are checked."""

import re

import pytest
from harness import BUILD, run
from manual.pages import commands

RATIO = r" +\S+ \w+ +\d+\.\d{3}"
STATED = rf"\n.*\n.*\n  inst{RATIO}.*\n.*% measured, .*% in its reports"
ROWS = {
    "cost": [
        rf"ping-pong, 2 ranks{STATED}",
        rf"MPI_Allreduce, 2 ranks{STATED}",
        rf"Empty MPI_Iprobe{STATED}",
        rf"write to a cached file{STATED}",
        rf"inst --exact{RATIO}|since PAPI does not count here",
        rf"Start-up and sealing\n.*\n  inst{RATIO}",
        r"Memory for .*\d MB",
        rf"CSV export .*\n.*\n  inst report{RATIO}",
    ],
    "rotation": [r"within two errors +\d+%"],
    "sampling": [rf"inst -a hotspots{RATIO}"],
    "waiting": [r"allreduce .* fixed \d.* alternating \d.* random \d"],
    "merge": [rf"bare HDF5 read and rewrite{RATIO}", rf"mpirun -np 2 inst merge{RATIO}"],
    "page": [r"The page of \d+ ranks", r"chromium: (usable after|not timed)"],
}


@pytest.mark.parametrize("command", commands("bench"), ids=lambda command: command.text)
def test_the_manuals_commands(command):
    printed = run("sh", "-c", command.script, env={"BENCH_TRIAL": 1}, cwd=BUILD, timeout=600).stdout
    for part in command.text.partition("BENCH=")[2].strip('"').split() or ROWS:
        for row in ROWS[part]:
            assert re.search(row, printed), printed
