"""Slurm, with a controller on the head node and a slurmd on each of the others."""

import os
import time
from pathlib import Path

import harness
import pytest
from cluster.machines import NODES, launches, need, pages_program, wait_for
from harness import FAULTS, SOURCE, Report, inst, prose
from manual.pages import commands
from manual.stage import set_stage

CONFIGURATION = """
ClusterName=test
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=/run/slurm-state
SlurmdSpoolDir=/run/slurm-%n
# PMIx must not share its folder between nodes.
TmpFS=/run/slurm-%n
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
LaunchParameters=use_interactive_step
InteractiveStepOptions="--interactive --preserve-env sh typed"
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
SlurmdParameters=config_overrides
NodeName={nodes} CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""
# Each node needs its own munged: a shared one takes a message to two nodes for a replay.
WITH_MUNGE = 'munged --force --key-file="$0" --seed-file=/run/munge/seed --log-file=/run/munge/log; exec "$@"'
MEASURE = f"inst run -e {FAULTS} -o run --"
FOUR_RANKS = ["--nodes=2", "--ntasks-per-node=2"]


@pytest.fixture(scope="module", autouse=True)
def slurm(cluster):
    need("slurmctld", "slurm-wlm")
    need("munged", "munge")
    key, settings = cluster.folder / "munge.key", cluster.folder / "slurm.conf"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    settings.write_text(CONFIGURATION.format(nodes=",".join(NODES)))
    cluster.environment["SLURM_CONF"] = settings
    cluster.serve("sh", "-ec", WITH_MUNGE, key, "slurmctld", "-D")
    for node in NODES:
        own_munge = [
            "unshare",
            "--mount",
            "sh",
            "-ec",
            f"mount -t tmpfs munge /run/munge; {WITH_MUNGE}",
        ]
        cluster.serve(*own_munge, key, "slurmd", "-D", "-N", node, node=node)
    wait_for(lambda: cluster.run("munge", "-n", status=None).returncode == 0, cluster.log)
    states = ["sinfo", "--noheader", "--format=%t %D"]
    wait_for(
        lambda: cluster.run(*states, status=None).stdout == f"idle {len(NODES)}\n", cluster.log
    )


def submit(cluster, *words):
    return cluster.run("sbatch", "--parsable", *words).stdout.strip()


def output():
    return "".join(file.read_text() for file in Path().glob("slurm-*.out"))


def wait_for_jobs(cluster):
    wait_for(lambda: not cluster.run("squeue", "--noheader").stdout, output)


def cancel_lingering_jobs(cluster):
    """Returns whether there were any."""
    deadline = time.monotonic() + 5
    while jobs := cluster.run("squeue", "--noheader", "--format=%A").stdout.split():
        if time.monotonic() > deadline:
            cluster.run("scancel", *jobs, status=None)
            return True
        time.sleep(0.1)
    return False


def batch(cluster, script, *options):
    """Runs a job to its end, and returns its id."""
    job = submit(cluster, *options, "--wrap", script)
    wait_for_jobs(cluster)
    print(output())
    return job


def test_example_script(cluster):
    job = submit(cluster, *FOUR_RANKS, SOURCE / "examples/job.sbatch", pages_program(), 1000)
    wait_for_jobs(cluster)
    assert "touch" in output()
    assert [file.suffix for file in Path(f"inst-job-{job}").iterdir()] == [".h5", ".h5"]
    (launch,) = launches(f"inst-job-{job}.h5")
    assert (launch["job"], launch["nodes"], launch["ranks"]) == (job, NODES, 4)
    assert launch["command"] == f"{pages_program()} 1000"
    assert not launch["partial"]


@pytest.mark.parametrize("command", commands("slurm"), ids=lambda command: command.text.split()[0])
def test_the_manuals_commands(cluster, command):
    set_stage()
    harness.run("instcc", "-O2", "-fopenmp", "examples/stencil.c", "-o", "stencil")
    if command.text.startswith("sbatch"):
        cluster.run("sh", "-ec", command.script)
        wait_for_jobs(cluster)
    else:
        batch(cluster, f"set -e\n{command.script}", *FOUR_RANKS)
    (merged,) = Path().glob("*.h5")
    (launch,) = launches(merged)
    assert launch["nodes"] == NODES and not launch["partial"]
    assert "Where the time went" in output()


def test_steps_of_one_job_stay_apart(cluster):
    steps = [f"srun {MEASURE} {pages_program()} {pages}" for pages in (1000, 3000)]
    job = batch(cluster, "\n".join(steps), *FOUR_RANKS)
    report, found = Report("run"), launches("run")
    assert [(launch["job"], launch["ranks"]) for launch in found] == [(job, 4)] * 2
    counts = [report.value(FAULTS, "touch", launch=launch["launch"]) for launch in found]
    assert sorted(counts) == pytest.approx([4000, 12000], abs=20)


def test_tasks_of_a_job_array_stay_apart(cluster):
    job = batch(cluster, f"srun inst run -- {pages_program()} $SLURM_ARRAY_TASK_ID", "--array=1-3")
    found = [launch for run in Path().glob("inst-pages-*") for launch in launches(run)]
    tasks = {launch["job"]: launch["command"].split()[-1] for launch in found}
    assert tasks == {f"{job}_{task}": task for task in "123"}


@pytest.mark.parametrize("command", ["{measure} srun", "{measure} mpirun", "mpirun {measure}"])
def test_launchers_inside_a_job(cluster, command):
    job = batch(cluster, f"{command.format(measure=MEASURE)} {pages_program()} 1000", *FOUR_RANKS)
    (launch,) = launches("run")
    assert (launch["job"], launch["nodes"], launch["ranks"]) == (job, NODES, 4)
    assert Report("run").value(FAULTS, "touch") == pytest.approx(4000, abs=20)


def test_in_front_of_srun_outside_a_job(cluster):
    cluster.run(*MEASURE.split(), "srun", "--nodes=2", "--ntasks=3", pages_program(), 1000)
    (launch,) = launches("run")
    assert (launch["nodes"], launch["ranks"], launch["partial"]) == (NODES, 3, False)
    assert [file.suffix for file in Path("run").iterdir()] == [".h5", ".h5"]


def test_commands_without_srun_stay_apart(cluster):
    job = batch(cluster, f"{MEASURE} true; {MEASURE} true", "--ntasks=2")
    found = [(launch["job"], launch["ranks"], launch["partial"]) for launch in launches("run")]
    assert found == [(job, 1, False)] * 2


def on_terminal(cluster, command):
    need("script", "bsdutils")
    cluster.run("script", "-qec", command, "/dev/null")


@pytest.mark.parametrize("shell", ["salloc -n2", "srun -n2 --pty sh typed", "srun -n1 sh typed"])
def test_commands_in_an_interactive_shell_stay_apart(cluster, shell):
    # As with a real shell, job control is on, and the second task has nothing to do.
    Path("typed").write_text(
        f'[ "$SLURM_PROCID" = 0 ] || exit 0; set -m; {MEASURE} true; {MEASURE} true'
    )
    on_terminal(cluster, shell)
    assert [(launch["ranks"], launch["partial"]) for launch in launches("run")] == [(1, False)] * 2


@pytest.mark.parametrize("inner", ["", "sh typed"])
def test_ranks_started_from_a_terminal_stay_together(cluster, inner):
    Path("typed").write_text('[ "$SLURM_PROCID" = 0 ] || exit 0; set -m; srun --overlap "$@"; exit')
    on_terminal(cluster, f"srun --nodes=2 --ntasks=4 --pty {inner} {MEASURE} true")
    (launch,) = launches("run")
    assert (launch["nodes"], launch["ranks"], launch["partial"]) == (NODES, 4, False)


def test_a_missing_node_is_named_without_mpi(cluster):
    cluster.run("srun", *FOUR_RANKS, "--mpi=none", *MEASURE.split(), "true")
    next(Path("run").glob("node02.*")).unlink()
    assert "no results from node node02" in prose(inst("report", "run").stdout)


def test_time_limit(cluster):
    script = f"srun {MEASURE} {pages_program()} 1000 waiting"
    job = submit(cluster, *FOUR_RANKS, "--time=1", "--wrap", script)
    wait_for(Path("waiting").exists, output)
    # Slurm looks at limits twice a minute; this saves the minute before that.
    cluster.run("scontrol", "update", f"JobId={job}", "EndTime=now+1")
    wait_for_jobs(cluster)
    assert "DUE TO TIME LIMIT" in output()
    (launch,) = launches("run")
    assert (launch["nodes"], launch["ranks"], launch["partial"]) == (NODES, 4, True)
    assert "SIGTERM" in " ".join(launch["endings"])
    assert "in wait" in " ".join(launch["endings"])
    assert Report("run").value(FAULTS, "touch") == pytest.approx(4000, abs=20)


def check_coupled(run):
    (launch,) = launches(run)
    assert (launch["program"], launch["nodes"]) == ("ocean+atmos", NODES)
    assert (launch["ranks"], launch["partial"]) == (4, False)
    assert sorted(file.name for file in Path(run).iterdir()) == [f"{node}.h5" for node in NODES]
    counts = [Report(run).value(FAULTS, path=f"{name}/touch") for name in ("ocean", "atmos")]
    assert counts == pytest.approx([2000, 6000], abs=20)


@pytest.mark.parametrize(
    "options, command",
    [
        (FOUR_RANKS, "srun --multi-prog programs"),
        (FOUR_RANKS, "srun -N1 -n2 {ocean} : -N1 -n2 {atmos}"),
        ([], "salloc -wnode01 -n2 : -wnode02 -n2 srun {ocean} : {atmos}"),
    ],
    ids=["multi-prog", "heterogeneous-step", "heterogeneous-job"],
)
def test_several_programs_give_one_result(cluster, options, command):
    words = {}
    for name, pages in [("ocean", 1000), ("atmos", 3000)]:
        Path(name).symlink_to(pages_program())
        words[name] = f"inst run -e {FAULTS} -- ./{name} {pages}"
    Path("programs").write_text("0-1 {ocean}\n2-3 {atmos}\n".format(**words))
    script = command.format(**words) + "; echo $? >status"
    if options:
        submit(cluster, *options, "--wrap", script)
    else:
        cluster.serve("sh", "-c", script)
    wait_for(lambda: [file.suffix for file in Path().glob("*inst-*/*")] == [".h5", ".h5"], output)
    # Slurm 22.05's srun sometimes hangs once all tasks of a heterogeneous step have ended.
    if " : " not in command or not cancel_lingering_jobs(cluster):
        wait_for(lambda: Path("status").exists() and Path("status").read_text(), output)
        assert Path("status").read_text() == "0\n"
    wait_for_jobs(cluster)
    (run,) = Path().glob("*inst-*")
    check_coupled(run)
