"""Runs the product as a user would. INST_BUILD names the build tree or installation under test."""

import csv
import io
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent
SOURCE = TESTS.parent
BUILD = Path(os.environ.get("INST_BUILD", SOURCE / "build")).resolve()
FAULTS = "perf::PAGE-FAULTS"

# A sanitized libinst needs the sanitizer's library to be loaded first.
SANITIZER = os.environ.get("INST_TEST_PRELOAD", "")

ENVIRONMENT = {
    **{k: v for k, v in os.environ.items() if not k.startswith(("INST_", "OMP_", "SLURM_"))},
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "XDG_CONFIG_HOME": "/proc/nonexistent",  # not even root can make it
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "passive",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm,pt2pt",
}


def start(*words, env=None, loads_inst=True, **options):
    """Starts a command in a process group of its own, with `env` added to the environment."""
    merged = {**ENVIRONMENT, **{k: str(v) for k, v in (env or {}).items()}}
    if SANITIZER and loads_inst:
        merged["LD_PRELOAD"] = ":".join(filter(None, [SANITIZER, merged.get("LD_PRELOAD")]))
    if SANITIZER:
        # Other people's programs leak, and inst's own are checked.
        own = words[0] == "inst" and words[1] != "run"
        merged["ASAN_OPTIONS"] = f"detect_leaks={int(own)}:handle_segv=0:use_sigaltstack=0"
        merged["ASAN_OPTIONS"] += f":suppressions={TESTS}/rigs/foreign.errors"
        merged["LSAN_OPTIONS"] = f"suppressions={TESTS}/rigs/foreign.leaks:print_suppressions=0"
        merged["UBSAN_OPTIONS"] = "halt_on_error=1:print_stacktrace=1"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [str(word) for word in words],
        env=merged,
        text=True,
        errors="backslashreplace",
        start_new_session=True,
        **{**pipes, **options},
    )


def finish(process, status=0, timeout=120):
    """Waits for the command, and checks its exit status unless `status` is None."""
    try:
        out, err = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    assert status in (None, process.returncode), (
        f"{process.args} gave {process.returncode}\n{out}\n{err}"
    )
    assert "Sanitizer" not in (err or "") and "runtime error" not in (err or ""), err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*words, status=0, timeout=120, **options):
    return finish(start(*words, **options), status, timeout)


def inst(*words, **options):
    return run("inst", *words, **options)


def measure(*command, what=("-e", FAULTS), ranks=0, output="run", **options):
    """inst run, under mpirun if there are ranks."""
    launcher = ["mpirun", "-np", ranks] if ranks else []
    return run(*launcher, "inst", "run", *what, "-o", output, "--", *command, **options)


def prose(text):
    """Text with its line breaks and padding taken out."""
    return " ".join(text.split())


class Report:
    """The rows of inst report --format csv. A region is given by the start of its name."""

    def __init__(self, *words, **options):
        text = inst("report", *words, "--format", "csv", **options).stdout
        self.rows = list(csv.DictReader(io.StringIO(text)))

    def select(self, name, region=None, stat="total", **columns):
        return [
            row
            for row in self.rows
            if row["name"] == name
            and row["stat"] == stat
            and (region is None or row["region"].startswith(region) and row["kind"] != "program")
            and all(row[column] == str(value) for column, value in columns.items())
        ]

    def row(self, name, region=None, stat="total", **columns):
        """The one matching row; without a region, kind or path, the program's."""
        if region is None and "path" not in columns:
            columns.setdefault("kind", "program")
        rows = self.select(name, region, stat, **columns)
        assert len(rows) == 1, f"{len(rows)} rows for {name} in {region} {columns}: {rows}"
        return rows[0]

    def value(self, name, region=None, stat="total", **columns):
        row = self.row(name, region, stat, **columns)
        assert row["value"] != "", row
        return float(row["value"])


_scratch = None
_built = {}


def compiled(source, *flags, compiler="mpicc", env=None):
    """Builds a file of tests/, once. Programs that use inst.h need compiler="instcc"."""
    global _scratch
    key = (source, flags, compiler, str(env))
    if key not in _built:
        _scratch = _scratch or tempfile.TemporaryDirectory(prefix="inst-tests-")
        os.chmod(_scratch.name, 0o755)
        folder = Path(_scratch.name) / str(len(_built))
        folder.mkdir(exist_ok=True)
        program = folder / (Path(source).stem + (".so" if "-shared" in flags else ""))
        common = ["-O2", "-g", "-D_GNU_SOURCE", f"-I{TESTS / 'programs'}", "-o", program]
        run(compiler, *common, TESTS / source, *flags, cwd=folder, env=env, loads_inst=False)
        _built[key] = program
    return _built[key]


def plain(source, *flags, compiler="gcc"):
    """Builds a file of tests/ with no part of inst in it."""
    return compiled(source, "-DINST_DISABLE", f"-I{BUILD / 'include'}", *flags, compiler=compiler)


def unharmed(program, *words, baseline=None, status=0, what=("-e", FAULTS), **options):
    """Runs a command as it is and under inst run, and returns the output, which must be the same.
    A program that has inst built in needs a `baseline` that has not."""
    before = run(baseline or program, *words, status=status, **options)
    after = measure(program, *words, what=what, status=status, **options)
    assert (after.stdout, after.stderr) == (before.stdout, before.stderr)
    return after.stdout


def has(program):
    return shutil.which(program, path=ENVIRONMENT["PATH"] + ":/usr/sbin") is not None


def scenes():
    return compiled("programs/scenes.c", "-fopenmp", compiler="instcc", env={"INST_CC": "gcc"})


def plain_scenes():
    return plain("programs/scenes.c", "-fopenmp")


def ranks_program():
    return compiled("programs/ranks.c", "-fopenmp", compiler="instcc")


def standin(model="", **settings):
    """The environment for the stand-in PMU; see rigs/standin_pmu.c for the settings."""
    library = compiled("rigs/standin_pmu.c", "-shared", "-fPIC", compiler="gcc")
    forced = {"LIBPFM_FORCE_PMU": model} if model else {}
    return {"LD_PRELOAD": library, **forced, **{f"STANDIN_{k}": v for k, v in settings.items()}}


def kernel_files(files):
    """A folder for the stand-in's FILES."""
    for name, text in files.items():
        path = Path("kernel", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    return Path("kernel").resolve()


def summary_of(*words, **options):
    """The one launch's entry in inst report --format json."""
    (launch,) = json.loads(inst("report", *words, "--format", "json", **options).stdout)["launches"]
    return launch


def is_task_clock_of(seconds, value, report):
    """The task clock runs on while a hypervisor has the CPU, which the split shows as sleep."""
    return seconds - 0.15 <= value <= seconds + 0.15 + report.value("split_asleep")
