"""What programs/known_loops.c must count on 2 ranks, on an emulated PMU or a real one."""

import pytest
from harness import Report

STEPS = 10_000_000
PERIOD = 200_003
WORKERS = [(rank, thread) for rank in (0, 1) for thread in (0, 1)]
LOOPS = {"long_loop": 3, "short_loop": 1}
COUNTING = {"INST_EVENTS": "PAPI_TOT_INS,PAPI_TOT_CYC", "INST_EXACT": "1"}
SAMPLING = {"INST_EVENTS": "cycles", "INST_SAMPLE": f"cycles:sa={PERIOD}", "INST_EXACT": "1"}


def instructions(loop, workers=WORKERS):
    return sum(2 * STEPS * LOOPS[loop] * (1 + 2 * rank + thread) for rank, thread in workers)


def check_instructions(run, event="PAPI_TOT_INS"):
    threads, job = Report(run, "--by", "thread"), Report(run)
    for loop in LOOPS:
        for rank, thread in WORKERS:
            row = threads.row(event, loop, rank=rank, thread=thread)
            known = instructions(loop, [(rank, thread)])
            print(f"{loop}, rank {rank}, thread {thread}: {row['value']} for {known}")
            assert row["quality"] == "exact", row
            assert float(row["value"]) == pytest.approx(known, rel=0.001)
        assert job.value(event, loop) == pytest.approx(instructions(loop), rel=0.001)


def check_samples(run, cycles, tolerance):
    """`cycles` gives the true count for a loop's name."""
    functions = Report(run, "--by", "function")
    for loop in LOOPS:
        row = functions.row("cycles", loop)
        print(f"{loop}: {row['value']} for {cycles(loop)}")
        assert row["quality"] == "estimated", row
        assert float(row["value"]) == pytest.approx(cycles(loop), rel=tolerance)
