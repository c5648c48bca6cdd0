"""make bench [BENCH="overhead rotation sampling merge"]. Contenders take turns, and figures are ratios."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, Report, compiled, has, inst, measure, run, standin, start

EVENTS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
OFF = {"INST_DISABLE": 1}
DEFAULT = {"INST_EVENTS": EVENTS, "INST_OUTPUT": "discarded"}
EXACT = {**DEFAULT, "INST_EXACT": 1}
NO_COUNTERS = {"INST_ANALYSIS": "efficiency", "INST_OUTPUT": "discarded"}
PINNED = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true", "OMPI_MCA_mpi_yield_when_idle": 0}
ROTATED = [("serial", steps, 2) for steps in (100, 1500, 20000)]
ROTATED += [("serial", 20000, cycle) for cycle in (3, 4, 5)]
ROTATED += [("parallel", 30000, 2), ("slow", 30, 2)]
ROTATED += [("nested", steps, 2) for steps in (900, 3000, 30000)]


def compare(title, unit, contenders, rounds=5):
    """Prints each contender's best, and the median of its ratios to the first within a round."""
    results = [[take() for take in contenders.values()] for _ in range(rounds)]
    print(title)
    for i, name in enumerate(contenders):
        ratio = statistics.median(row[i] / row[0] for row in results)
        print(f"  {name:32}{min(row[i] for row in results):10.4g} {unit:3}{ratio:7.3f}", flush=True)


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
        return names, {(row["path"], row["name"]): float(row["value"]) for row in rows}

    print("General exploration on 4 stand-in counters: the worst ratio's error, in 5 runs")
    for arguments in ROTATED:
        names, whole = ratios(arguments, "--exact")
        kept = [key for key in whole if key[1] in names and not key[0].endswith("set-up")]
        runs = [ratios(arguments, COUNTERS=4)[1] for _ in range(5)]
        worst = [max(abs(rotated[key] / whole[key] - 1) for key in kept) for rotated in runs]
        shape = "{}, {} steps, cycle of {}".format(*arguments)
        print(f"  {shape:40}median {statistics.median(worst):5.1%}  most {max(worst):5.1%}")


def sampling():
    hotspots = {**NO_COUNTERS, "INST_SAMPLE": "task-clock"}
    contenders = {
        "inst, not sampling": lambda: loop_time(env=NO_COUNTERS),
        "inst --sample": lambda: loop_time(env=hotspots),
    }
    if has("perf"):
        record = "perf record -q -o perf.data -e task-clock:u -c 1000000 --".split()
        contenders["perf record"] = lambda: loop_time(*record, env=NO_COUNTERS)
    compare("Sampling examples/particles.c at 1000 Hz", "s", contenders, 21)


def merge():
    for name, nodes in [("job", 256), ("tenth", 26)]:
        seconds(BUILD / "tests/bench/synthetic_job", name, nodes, 64, 4, 100)
    flags = run("pkg-config", "--cflags", "--libs", "hdf5").stdout.split()
    bare = compiled("bench/rewrite.c", *flags, compiler="gcc")
    files = sorted(Path("job").iterdir())
    compare("Merging a synthetic job of 16,384 ranks", "s", {
        "inst merge": lambda: seconds("inst", "merge", "job"),
        "mpirun -np 2 inst merge": lambda: seconds("mpirun", "-np", 2, "inst", "merge", "job"),
        "a tenth, scaled to full size": lambda: seconds("inst", "merge", "tenth") * 256 / 26,
        "summary of the merged file": lambda: seconds("inst", "report", "job.h5"),
        "bare HDF5 read and rewrite": lambda: seconds(bare, "bare.h5", *files),
    }, 2)  # fmt: skip
    usage = os.wait4(start("inst", "merge", "job").pid, 0)[2]
    inst("report", "job.h5", "-o", "job.html", timeout=600)
    sizes = [Path(name).stat().st_size / 2**20 for name in ("job.h5", "job.html")]
    print(
        f"  peak memory {usage.ru_maxrss / 1024:.0f} MB; file {sizes[0]:.0f} MB; page {sizes[1]:.1f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="inst-bench-") as folder:
        os.chdir(folder)
        for part in (overhead, rotation, sampling, merge):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
