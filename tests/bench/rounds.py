"""Contenders take turns, in a random order, and are compared within each round."""

import os
import random
import statistics
import time

from harness import run

# What the C library does with freed memory otherwise depends on what else is in its heap.
PINNED = {"MALLOC_TRIM_THRESHOLD_": 1 << 30, "MALLOC_MMAP_THRESHOLD_": 1 << 25}
PINNED |= {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true", "OMPI_MCA_mpi_yield_when_idle": 0}
TWO_RANKS = ("mpirun", "-np", 2, "--bind-to", "core:overload-allowed")


def sized(full, trial):
    """BENCH_TRIAL=1 only shows that the benchmarks run: its figures mean nothing."""
    return trial if os.environ.get("BENCH_TRIAL") else full


def median_interval(values):
    """The range that holds the true median with 95% confidence, from the order of the values."""
    ordered, margin = sorted(values), len(values) ** 0.5
    low = max(0, round(len(values) / 2 - margin) - 1)
    return ordered[low], ordered[-1 - low]


def compare(title, unit, contenders, rounds=5):
    """Prints each contender's best, and the median of its ratios to the first within a round.
    Returns those medians."""
    shuffler = random.Random(1)
    results = [
        {name: contenders[name]() for name in shuffler.sample(list(contenders), len(contenders))}
        for _ in range(sized(rounds, 1))
    ]
    print(title)
    medians = {}
    for name in contenders:
        ratios = [row[name] / row[next(iter(contenders))] for row in results]
        medians[name] = statistics.median(ratios)
        best, spread = min(row[name] for row in results), median_interval(ratios)
        line = f"  {name:32}{best:10.4g} {unit:3}{medians[name]:7.3f}"
        print(
            line + ("  ({:.3f} to {:.3f})".format(*spread) if any(r != 1 for r in ratios) else ""),
            flush=True,
        )
    return medians


def seconds(*words, **options):
    begun = time.perf_counter()
    run(*words, timeout=1200, **options)
    return time.perf_counter() - begun
