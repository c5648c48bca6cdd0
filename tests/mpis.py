"""The MPI libraries that tests run under: this machine's two, or those that `make check-mpi` has
installed below INST_TEST_MPIS."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import FAULTS, Report, compiled, has, run

HYDRA = ("-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo")
SHARED_MEMORY = {"UCX_TLS": "self,sm", "UCX_LOG_LEVEL": "error"}


@dataclass
class Mpi:
    name: str
    pattern: str  # gives a compiler's command from "mpicc", "mpicxx" or "mpifort"
    launcher: tuple
    env: dict = field(default_factory=dict)

    def compiler(self, language="mpicc"):
        command = self.pattern.format(language)
        if not has(command) or language == "mpifort" and not has("gfortran"):
            pytest.skip(f"needs {command}")
        return command

    def build(self, source, *flags, language="mpicc"):
        return compiled(source, *flags, compiler=self.compiler(language), env=self.env)

    def launch(self, *command, ranks=2, env=None):
        return run(*self.launcher, "-np", ranks, *command, env={**self.env, **(env or {})})

    def measure(self, *command, ranks=2):
        return self.launch("inst", "run", "-e", FAULTS, "-o", "run", "--", *command, ranks=ranks)

    def header(self):
        Path("header.c").write_text("#include <mpi.h>\n")
        return run(self.compiler(), "-E", "header.c", env=self.env).stdout

    def need(self, function):
        if function not in self.header():
            pytest.skip(f"{self.name} has no {function}")


def installed(folder):
    """Their Fortran modules need the compiler that comes with them."""
    (fortran,) = Path(folder, "mpich/bin").glob("*-conda-linux-gnu-gfortran")
    open_mpi = {"OMPI_CC": "gcc", "OMPI_CXX": "g++", "OMPI_FC": fortran, "OMPI_MCA_osc": "sm,rdma"}
    open_mpi |= {"OMPI_MCA_btl": "self,sm", "OMPI_MCA_oob_tcp_if_include": ""}
    launcher = (f"{folder}/open-mpi/bin/mpirun", "--map-by", ":OVERSUBSCRIBE", "--bind-to", "none")
    mpich = {"MPICH_CC": "gcc", "MPICH_CXX": "g++", "MPICH_FC": fortran, "FI_PROVIDER": "shm"}
    mpich |= {**SHARED_MEMORY, "LD_RUN_PATH": f"{folder}/mpich/lib"}
    hydra = (f"{folder}/mpich/bin/mpiexec.hydra", *HYDRA)
    return [
        Mpi("Open MPI 5", f"{folder}/open-mpi/bin/{{}}", launcher, open_mpi),
        Mpi("MPICH 5", f"{folder}/mpich/bin/{{}}", hydra, mpich),
        Mpi("the standard ABI", f"{folder}/mpich/bin/{{}}_abi", hydra, mpich),
    ]


OPEN_MPI = Mpi("Open MPI", "{}", ("mpirun",))
MPICH = Mpi("MPICH", "{}.mpich", ("mpirun.mpich", *HYDRA), SHARED_MEMORY)
OTHERS = os.environ.get("INST_TEST_MPIS")
each_mpi = pytest.mark.parametrize(
    "mpi", installed(OTHERS) if OTHERS else [OPEN_MPI, MPICH], ids=lambda mpi: mpi.name
)


def by_call(name):
    """{(call, rank): value} of the run."""
    return {
        (row["region"].removeprefix("MPI_"), int(row["rank"])): float(row["value"])
        for row in Report("run", "--by", "rank").select(name, kind="mpi")
        if row["value"]
    }


def on_both(**values):
    return {(call, rank): value for call, value in values.items() for rank in (0, 1)}
