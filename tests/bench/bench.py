"""make bench [BENCH="overhead rotation sampling waiting merge page"]. Contenders take turns."""

import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, Report, compiled, finish, has, inst, measure, run, standin, start
from page_times import time_page

EVENTS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
OFF = {"INST_DISABLE": 1}
DEFAULT = {"INST_EVENTS": EVENTS, "INST_OUTPUT": "discarded"}
EXACT = {**DEFAULT, "INST_EXACT": 1}
NO_COUNTERS = {"INST_ANALYSIS": "efficiency", "INST_OUTPUT": "discarded"}
PINNED = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true", "OMPI_MCA_mpi_yield_when_idle": 0}
ROTATED = [("serial", steps, 2) for steps in (100, 1500, 20000)]
ROTATED += [("serial", 20000, period) for period in (3, 7, 31)]
ROTATED += [("parallel", 30000, 2), ("slow", 30, 2)]
ROTATED += [("nested", 4000, 2), ("crowded", 100, 2), ("crowded", 1000, 2)]


def median_interval(values):
    """The range that holds the true median with 95% confidence, from the order of the values."""
    ordered, margin = sorted(values), len(values) ** 0.5
    low = max(0, round(len(values) / 2 - margin) - 1)
    return ordered[low], ordered[-1 - low]


def compare(title, unit, contenders, rounds=5):
    """Prints each contender's best, and the median of its ratios to the first within a round."""
    shuffler = random.Random(1)
    results = [
        {name: contenders[name]() for name in shuffler.sample(list(contenders), len(contenders))}
        for _ in range(rounds)
    ]
    print(title)
    for name in contenders:
        ratios = [row[name] / row[next(iter(contenders))] for row in results]
        best, spread = min(row[name] for row in results), median_interval(ratios)
        line = f"  {name:32}{best:10.4g} {unit:3}{statistics.median(ratios):7.3f}"
        print(
            line + ("  ({:.3f} to {:.3f})".format(*spread) if any(r != 1 for r in ratios) else ""),
            flush=True,
        )


def seconds(*words, **options):
    begun = time.perf_counter()
    run(*words, timeout=1200, **options)
    return time.perf_counter() - begun


def particles():
    return compiled("../examples/particles.c", "-fopenmp", "-lm", compiler="instcc")


def loop_time(*prefix, env):
    printed = run(*prefix, particles(), env={**PINNED, **env}).stdout
    return float(printed.split()[-2])


def overhead():
    program = compiled("bench/probes.c", "-fopenmp", "-lpapi", compiler="instcc")

    def probe(kind, count, env, *launcher):
        return lambda: float(run(*launcher, program, kind, count, env={**PINNED, **env}).stdout)

    def modes(*arguments, launcher=()):
        settings = {"plain": OFF, "inst --exact": EXACT, "inst": DEFAULT}
        return {name: probe(*arguments, env, *launcher) for name, env in settings.items()}

    if run(program, "papi", 20, env=OFF, status=None).returncode == 0:
        counted = {
            "two PAPI_read": probe("papi", 40000, OFF),
            "inst --exact": probe("region", 40000, EXACT),
            "PAPI high-level": probe("papi-high-level", 20000, {**OFF, "PAPI_EVENTS": EVENTS}),
            "inst": probe("region", 400000, DEFAULT),
        }
        compare("Region pair with two counters", "ns", counted)
    else:
        print("Region pair with two counters: skipped, since PAPI does not count here")
    timed = {
        "two clock_gettime": probe("clock", 2000000, OFF),
        "inst": probe("region", 2000000, NO_COUNTERS),
        "INST_DISABLE=1": probe("region", 2000000, OFF),
    }
    compare("Region pair without counters", "ns", timed)
    compare("Empty parallel region, 2 threads", "ns", modes("parallel", 40000), 3)
    compare("Making and joining a thread", "ns", modes("thread", 2000), 3)
    two_ranks = ("mpirun", "-np", 2, "--bind-to", "core")
    compare("MPI_Allreduce, 2 ranks", "ns", modes("allreduce", 40000, launcher=two_ranks), 3)
    fine = {"plain": OFF, "inst --exact": EXACT, "inst": DEFAULT}
    compare("examples/particles.c", "s", {k: lambda e=e: loop_time(env=e) for k, e in fine.items()})
    errors = {}
    for number in range(7):
        for name, env in [("exact", EXACT), ("default", DEFAULT)]:
            loop_time(env={**env, "INST_OUTPUT": f"{name}{number}"})
        exact, default = Report(f"exact{number}"), Report(f"default{number}")
        for row in exact.select("perf::TASK-CLOCK", kind="omp"):
            estimate = default.value("perf::TASK-CLOCK", path=row["path"])
            errors.setdefault(row["region"], []).append(estimate / float(row["value"]) - 1)
    for region, off in errors.items():
        span = f"{min(off):+.1%} to {max(off):+.1%}"
        print(f"  {region:32}estimate against exact run: {statistics.median(off):+.1%} ({span})")
    nothing = {"plain": OFF, "inst": DEFAULT}
    whole = {k: lambda e=e: 1e3 * seconds(particles(), 0, env=e) for k, e in nothing.items()}
    compare("Start-up and sealing", "ms", whole)
    names = f"{EVENTS},cpu-clock,minor-faults,major-faults,cs,migrations,perf::ALIGNMENT-FAULTS"
    passive = {"OMP_WAIT_POLICY": "passive"}
    used = [
        probe("memory", 0, {**passive, **e})() for e in (OFF, {**DEFAULT, "INST_EVENTS": names})
    ]
    print(f"Memory for 200 regions, 8 threads, 8 events: {(used[1] - used[0]) / 1024:.1f} MB")


def rotation():
    program = compiled("programs/phases.c", "-fopenmp", compiler="instcc")

    def ratios(arguments, *options, **rig):
        what = ("-a", "general-exploration", *options)
        with tempfile.TemporaryDirectory() as folder:
            measure(program, *arguments, what=what, output=folder, env=standin("snb", **rig))
            rows = [row for row in Report(folder).rows if row["issue"] and row["stat"] == "total"]
        names = {row["name"] for row in rows if row["region"] == "set-up"} - {"Page-fault Storm"}
        return names, {
            (row["path"], row["name"]): (float(row["value"]), float(row["error"] or 0))
            for row in rows
        }

    print("General exploration on 4 stand-in counters: all ratios of 5 runs, against exact ones")
    for arguments in ROTATED:
        names, whole = ratios(arguments, "--exact")
        kept = [
            key for key in whole if key[1] in names and not key[0].endswith(("set-up", "brief"))
        ]
        runs = [ratios(arguments, COUNTERS=4)[1] for _ in range(5)]
        found = [(whole[key][0], *rotated[key]) for key in kept for rotated in runs]
        covered = statistics.mean(
            abs(value - truth) <= 2 * error + 1e-3 * truth for truth, value, error in found
        )
        stated = statistics.median(error / truth for truth, _, error in found)
        off = statistics.median(abs(value / truth - 1) for truth, value, _ in found)
        shape = "{}, {} steps, period {}".format(*arguments)
        print(
            f"  {shape:36}within two errors {covered:4.0%}; median error {stated:5.1%}, off {off:5.1%}"
        )


def sampling():
    program = compiled("bench/sampled.c", "-fopenmp", "-lm", "-lpapi", compiler="gcc")
    by_clock = "Sampled: perf::TASK-CLOCK" in inst("plan", "-a", "hotspots").stdout
    events = "-e task-clock:u -c 1000000" if by_clock else "-e cycles:u,instructions:u -F 1000"
    record = f"perf record -q -B -N --no-bpf-event -o perf.data {events} --"
    prefixes = {
        "plain": "",
        "inst, regions only timed": "inst run -a efficiency -o discarded --",
        "inst -a hotspots": "inst run -a hotspots -o discarded --",
        **({"perf record": record} if has("perf") else {}),
    }

    def timed(prefix, *arguments):
        return lambda: float(run(*prefix.split(), program, *arguments, env=PINNED).stdout)

    for grain, steps in [("1 ms", 400), ("10 us", 4)]:
        contenders = {name: timed(prefix, steps) for name, prefix in prefixes.items()}
        if run(program, steps, "overflow", env=PINNED, status=None).returncode == 0:
            contenders["PAPI_overflow, empty handler"] = timed("", steps, "overflow")
        title = f"Sampling at 1000 Hz, 2 threads, parallel regions of {grain}"
        compare(title, "ms", contenders, 101)


def waiting():
    program = compiled("programs/mpi_waits.c", "-lm", compiler="instcc")
    calls = {"allreduce": "Allreduce", "alltoall": "Alltoall", "bcast": "Bcast"}
    calls |= {"recv": "Recv Send", "halo": "Waitall"}
    print("Estimated waiting over the truth, +- its error: 2 ranks, 1 ms of work and 1 ms more")
    for (call, names), size in itertools.product(calls.items(), (8, 1 << 20)):
        line = f"  {call:10}{size:8} B"
        for late in "fixed", "alternating", "random":
            env = {**PINNED, "INST_OUTPUT": f"{call}{size}{late}"}
            words = program, call, late, size, 800, 1000, 1000
            truth = float(run("mpirun", "-np", 2, "--bind-to", "core", *words, env=env).stdout)
            report = Report(env["INST_OUTPUT"])
            rows = [report.row("mpi_wait_time", f"MPI_{name}") for name in names.split()]
            wait, error = (sum(float(row[key] or 0) for row in rows) for key in ("value", "error"))
            line += f"  {late} {wait / truth:.2f} +-{error / truth:.2f}"
        print(line, flush=True)


def merge():
    for name, nodes in [("job", 256), ("tenth", 26)]:
        seconds(BUILD / "tests/bench/synthetic_job", name, nodes, 64, 4, 100, 26, 50)
    flags = run("pkg-config", "--cflags", "--libs", "hdf5").stdout.split()
    bare = compiled("bench/rewrite.c", *flags, compiler="gcc")
    files = sorted(Path("job").iterdir())

    def writing(*commands):
        """Times commands side by side. The results of earlier ones are out of the way first."""
        for old in Path().glob("*.h5"):
            old.unlink()
        os.sync()
        begun = time.perf_counter()
        for process in [start(*words) for words in commands]:
            finish(process, timeout=1200)
        return time.perf_counter() - begun

    whole = ("inst", "merge", "job")
    halves = [("inst", "merge", *files[half::2], "-o", f"half{half}.h5") for half in (0, 1)]
    compare("Merging a synthetic job of 16,384 ranks", "s", {
        "inst merge": lambda: writing(whole),
        "a tenth, scaled to full size": lambda: writing(("inst", "merge", "tenth")) * 256 / 26,
        "bare HDF5 read and rewrite": lambda: writing((bare, "bare.h5", *files)),
    }, 3)  # fmt: skip
    compare("The same on two ranks", "s", {
        "mpirun -np 2 inst merge": lambda: writing(("mpirun", "-np", 2, *whole)),
        "inst merge": lambda: writing(whole),
        "two halves, each on its own": lambda: writing(*halves),
    }, 15)  # fmt: skip
    usage = os.wait4(start(*whole).pid, 0)[2]
    compare("The merged file", "s", {"summary": lambda: seconds("inst", "report", "job.h5")})
    size = Path("job.h5").stat().st_size / 2**20
    print(f"  peak memory {usage.ru_maxrss / 1024:.0f} MB; file {size:.0f} MB")


def page():
    seconds(BUILD / "tests/bench/synthetic_job", "paged", 256, 64, 4, 100, 26, 50)
    making = seconds("inst", "report", "paged", "-o", "job.html")
    size = Path("job.html").stat().st_size / 1e6
    print(f"The page of 16,384 ranks: {size:.1f} MB, made in {making:.0f} s")
    time_page(Path("job.html").resolve())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="inst-bench-") as folder:
        os.chdir(folder)
        for part in (overhead, rotation, sampling, waiting, merge, page):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
