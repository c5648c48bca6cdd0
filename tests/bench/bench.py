"""make bench [BENCH="cost rotation sampling waiting merge page"]. Contenders take turns."""

import itertools
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from cost import cost
from harness import BUILD, TESTS, Report, compiled, finish, has, inst, measure, run, standin, start
from jobs import RANKS_PER_NODE, make_job
from rounds import PINNED, TWO_RANKS, compare, seconds, sized

ROTATED = [("serial", steps, 2) for steps in (100, 1500, 20000)]
ROTATED += [("serial", 20000, period) for period in (3, 7, 31)]
ROTATED += [("parallel", 30000, 2), ("slow", 30, 2)]
ROTATED += [("nested", 4000, 2), ("crowded", 100, 2), ("crowded", 1000, 2)]
NODES = sized(256, 2)
JOB = f"{NODES * RANKS_PER_NODE:,} ranks"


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
    for arguments in sized(ROTATED, ROTATED[:1]):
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

    grains = [("1 ms", 400), ("10 us", 4)]
    for grain, steps in sized(grains, grains[:1]):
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
    cases = list(itertools.product(calls.items(), (8, 1 << 20)))
    for (call, names), size in sized(cases, cases[:1]):
        line = f"  {call:10}{size:8} B"
        for late in "fixed", "alternating", "random":
            env = {**PINNED, "INST_OUTPUT": f"{call}{size}{late}"}
            words = program, call, late, size, sized(800, 50), 1000, 1000
            truth = float(run(*TWO_RANKS, *words, env=env).stdout)
            report = Report(env["INST_OUTPUT"])
            rows = [report.row("mpi_wait_time", f"MPI_{name}") for name in names.split()]
            wait, error = (sum(float(row[key] or 0) for row in rows) for key in ("value", "error"))
            line += f"  {late} {wait / truth:.2f} +-{error / truth:.2f}"
        print(line, flush=True)


def merge():
    tenth = math.ceil(NODES / 10)
    make_job("job", NODES)
    make_job("tenth", tenth)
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
    compare(f"Merging a synthetic job of {JOB}", "s", {
        "inst merge": lambda: writing(whole),
        "a tenth, scaled to full size": lambda: writing(("inst", "merge", "tenth")) * NODES / tenth,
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
    make_job("paged", NODES)
    making = seconds("inst", "report", "paged", "-o", "job.html")
    size = Path("job.html").stat().st_size / 1e6
    print(f"The page of {JOB}: {size:.1f} MB, made in {making:.0f} s")
    with_browsers = TESTS / "browser/run.sh", BUILD / "browser"
    timing = sys.executable, TESTS / "bench/page_times.py", "job.html"
    own_settings = {"XDG_CONFIG_HOME": Path("settings").resolve()}
    print(run(*with_browsers, *timing, env=own_settings, timeout=1200).stdout, end="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="inst-bench-") as folder:
        os.chdir(folder)
        for part in (cost, rotation, sampling, waiting, merge, page):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
