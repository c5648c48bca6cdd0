"""Programs with one ordinary fault each, or none, and the recording of their runs.

Run this file to record them anew, on an idle machine. The tests judge the recordings, since on a
busy machine the load is rightly the first finding."""

import lzma
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import BUILD, ENVIRONMENT, TESTS, inst, measure, run, start  # noqa: E402

RECORDINGS = TESTS / "data/diagnosis"


class Case(NamedTuple):
    source: str
    finding: str = ""
    evidence: str = ""
    ranks: int = 0
    busy_loops: int = 0

    @property
    def name(self):
        return Path(self.source).stem + ("_starved" if self.busy_loops else "")


CASES = [
    Case("triangle.c", "Thread Imbalance", "Thread 1 works for"),
    Case("many_loops.c", "Thread Imbalance", "and 9 more"),
    Case("workers.c", "Thread Imbalance", "Thread 2 works for"),
    Case("alternating.c", "Thread Imbalance", "the slowest keeps changing"),
    Case("root_writes.c", "File I/O", "field.bin. The volume is", ranks=2),
    Case("logger.c", "File I/O", "trace.log. The operations are small"),
    Case("by_element.c", "Small Messages", "move only 8 B each", ranks=2),
    Case("bulk.c", "MPI Waiting", "MPI_Alltoall (main, bulk.c:", ranks=2),
    Case("relay.c", "MPI Waiting", "MPI_Recv (main, relay.c:", ranks=2),
    Case("scratch.c", "Page-fault Storm", "in the kernel"),
    Case("critical.c", "Thread Waiting", "omp critical (main, critical.c:"),
    Case("even_ranks.c", "CPU Starvation", "is queued for a CPU", ranks=2, busy_loops=3),
    Case("history.cpp", "Memory Growth", "keeps growing"),
    Case("growing_list.cpp", "Slowdown", "times as long as before"),
    Case("tiny_loops.cpp", "Fine-grained Region", "::lambda#1@tiny_loops.cpp:"),
    Case("slabs.cpp", "Rank Imbalance", "Rank 1 arrives last at MPI_Allreduce (main,", ranks=2),
    Case("crowd.cpp", "Oversubscription", "8 threads share 2 CPUs"),
    Case("records.f90", "File I/O", "particles.dat. The operations are small"),
    Case("assembly.f90", "Serial Section", "works alone"),
    Case("stiffening.f90", "Slowdown", "times as long as before", ranks=2),
    Case("scalars.f90", "Small Messages", "MPI_Allreduce (scalars, scalars.f90:", ranks=2),
    Case("large_grid.f90", "CPU Starvation", "is queued for a CPU", busy_loops=3),
    Case("even_ranks.c", ranks=2),
    Case("checkpoints.c"),
    Case("shared_norm.c", ranks=2),
    Case("two_phases.cpp"),
    Case("even_threads.cpp"),
    Case("large_grid.f90"),
]


def record(case):
    compiler = {".c": "instcc", ".cpp": "instcxx", ".f90": "instfort"}[Path(case.source).suffix]
    flags = ["-O2", "-g", "-fopenmp", "-DOMPI_SKIP_MPICXX", f"-I{BUILD / 'include'}"]
    run(compiler, *flags, TESTS / "diagnosis" / case.source, "-o", case.name)
    loops = [start("sh", "-c", "while :; do :; done") for _ in range(case.busy_loops)]
    try:
        measure(f"./{case.name}", what=(), ranks=case.ranks)
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    (sealed,) = Path("run").glob("*.h5")
    (RECORDINGS / f"{case.name}.h5.xz").write_bytes(lzma.compress(sealed.read_bytes()))
    print(inst("merge", "run").stdout)
    shutil.rmtree("run")


if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    del ENVIRONMENT["OMP_WAIT_POLICY"], ENVIRONMENT["OMPI_MCA_mpi_yield_when_idle"]
    for each in CASES:
        if each.name in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                record(each)
