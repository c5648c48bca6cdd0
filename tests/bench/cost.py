"""What measuring costs, with the default analysis unless a row says otherwise."""

import csv
import shutil
import statistics
import time
from itertools import pairwise
from pathlib import Path

from harness import Report, compiled, inst, run, summary_of
from jobs import make_job
from rounds import PINNED, TWO_RANKS, compare, seconds, sized

ROUNDS = 21
EVENTS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
OFF = {"INST_DISABLE": 1}
DEFAULT = {"INST_OUTPUT": "last"}
EXACT = {**DEFAULT, "INST_EXACT": 1}


def probes():
    return compiled("bench/probes.c", "-fopenmp", "-lpapi", compiler="instcc")


def probing(kind, count):
    """The command that times `count` operations; a trial has two in each of the 21 batches."""
    return probes(), kind, sized(count, 42)


def particles():
    return compiled("../examples/particles.c", "-fopenmp", "-lm", compiler="instcc")


def timer(*words, env, at=0):
    """A contender: the number that the command prints. Only the last run's result is kept."""

    def timed():
        if "INST_OUTPUT" in env:
            shutil.rmtree(env["INST_OUTPUT"], ignore_errors=True)
        return float(run(*words, env={**PINNED, **env}).stdout.split()[at])

    return timed


def compare_with_stated(title, unit, contenders):
    """Also sets the cost that inst's reports state beside the measured one."""
    stated = []

    def measured():
        result = contenders["inst"]()
        stated.append(summary_of("last")["overhead"])
        return result

    ratio = compare(title, unit, {**contenders, "inst": measured}, ROUNDS)["inst"]
    shares = f"{1 - 1 / ratio:.1%} measured, {statistics.median(stated):.1%} in its reports"
    print(f"  {'inst, share of the time':32}{shares}")


def calls():
    for title, kind, count, launcher in [
        ("8-byte ping-pong, 2 ranks", "ping-pong", 1000000, TWO_RANKS),
        ("MPI_Allreduce, 2 ranks", "allreduce", 1000000, TWO_RANKS),
        ("Empty MPI_Iprobe", "iprobe", 8000000, TWO_RANKS),
        ("64-byte write to a cached file", "write", 300000, ()),
        ("Empty parallel region, 2 threads", "parallel", 300000, ()),
    ]:
        words = *launcher, *probing(kind, count)
        contenders = {
            "plain": timer(*words, env=OFF),
            "plain, between clock readings": timer(*words, "clocked", env=OFF),
            "inst": timer(*words, env=DEFAULT),
        }
        compare_with_stated(title, "ns", contenders)
    words = probing("thread", 2000)
    contenders = {"plain": timer(*words, env=OFF), "inst": timer(*words, env=DEFAULT)}
    compare("Making and joining a thread", "ns", contenders)


def regions():
    def pairs(kind, count, env):
        return timer(*probing(kind, count), env=env)

    if run(probes(), "papi", 21, env=OFF, status=None).returncode == 0:
        counted = {
            "two bare reads of the group": pairs("read", 40000, OFF),
            "inst --exact": pairs("region", 40000, {**EXACT, "INST_EVENTS": EVENTS}),
            "two PAPI_read": pairs("papi", 40000, OFF),
            "PAPI high-level": pairs("papi-high-level", 20000, {**OFF, "PAPI_EVENTS": EVENTS}),
        }
        compare("Region pair with two counters", "ns", counted, ROUNDS)
    else:
        print("Region pair with two counters: skipped, since PAPI does not count here")
    timed = {
        "two clock_gettime": pairs("clock", 4000000, OFF),
        "inst": pairs("region", 4000000, DEFAULT),
        "INST_DISABLE=1": pairs("region", 4000000, OFF),
    }
    compare("Region pair", "ns", timed)


def whole_program():
    def loop(env):
        return timer(particles(), *sized([], [200]), env=env, at=-2)

    contenders = {"plain": loop(OFF), "inst": loop(DEFAULT)}
    compare_with_stated("examples/particles.c", "s", contenders)
    errors = {}
    for _ in range(sized(7, 1)):
        reports = []
        for env in EXACT, DEFAULT:
            loop({**env, "INST_EVENTS": EVENTS})()
            reports.append(Report("last"))
        for row in reports[0].select("perf::TASK-CLOCK", kind="omp"):
            estimate = reports[1].value("perf::TASK-CLOCK", path=row["path"])
            errors.setdefault(row["region"], []).append(estimate / float(row["value"]) - 1)
    for region, off in errors.items():
        span = f"{min(off):+.1%} to {max(off):+.1%}"
        print(f"  {region:32}estimate against exact run: {statistics.median(off):+.1%} ({span})")


def start_and_memory():
    nothing = {"plain": OFF, "inst": {"INST_OUTPUT": "discarded"}}
    whole = {k: lambda e=e: 1e3 * seconds(particles(), 0, env=e) for k, e in nothing.items()}
    compare("Start-up and sealing", "ms", whole)
    names = f"{EVENTS},cpu-clock,minor-faults,major-faults,cs,migrations,perf::ALIGNMENT-FAULTS"
    used = [
        timer(probes(), "memory", env={"OMP_WAIT_POLICY": "passive", **env})()
        for env in (OFF, {**DEFAULT, "INST_EVENTS": names})
    ]
    print(f"Memory for 200 regions, 8 threads, 8 events: {(used[1] - used[0]) / 1024:.1f} MB")


def export():
    make_job("small", 1)
    inst("merge", "small")
    exporting = "inst", "report", "small.h5", "--by", "rank", "-o", "small.csv"
    run(*exporting)
    with open("small.csv", newline="") as file:
        rows = list(csv.reader(file))

    def by_python():
        Path("python.csv").unlink(missing_ok=True)
        begun = time.perf_counter()
        with open("python.csv", "w", newline="") as file:
            csv.writer(file).writerows(rows)
        return time.perf_counter() - begun

    def by_inst():
        Path("small.csv").unlink()
        return seconds(*exporting)

    text = Path("small.csv").read_bytes()
    values = [row[rows[0].index("value")] for row in rows]
    fractions = sum("." in value and value != before for before, value in pairwise(values))

    def bare():
        Path("bare.csv").unlink(missing_ok=True)
        begun = time.perf_counter()
        Path("bare.csv").write_bytes(text)
        writing = time.perf_counter() - begun
        return writing + 1e-9 * fractions * timer(probes(), "printf", fractions, env=OFF)()

    contenders = {
        "csv.writer, given the strings": by_python,
        "inst report": by_inst,
        "printf and write alone": bare,
    }
    compare(f"CSV export of {len(rows):,} rows", "s", contenders, 9)


def cost():
    for part in calls, regions, whole_program, start_and_memory, export:
        part()
