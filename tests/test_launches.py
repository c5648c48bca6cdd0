"""One launch gives one result, under every launcher; and two launches never do.

Launchers that are not installed are played by their variables."""

import json
import shutil
from pathlib import Path

import h5py
import pytest
from harness import (
    FAULTS,
    SOURCE,
    TESTS,
    Report,
    compiled,
    finish,
    inst,
    measure,
    prose,
    run,
    scenes,
    start,
    summary_of,
)
from mpis import MPICH
from pytest import approx

MEASURE = ("inst", "run", "-e", FAULTS)


def launches(*inputs):
    return json.loads(inst("report", *inputs, "--format", "json").stdout)["launches"]


def shapes(*inputs):
    return sorted((launch["ranks"], launch["partial"]) for launch in launches(*inputs))


def srun(rank, size=2, **more):
    step = {"SLURM_JOB_ID": 77, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": size}
    return {**step, "SLURM_PROCID": rank, "SLURM_LOCALID": rank, "SLURM_NODEID": 0, **more}


def cray(rank, **more):
    return srun(rank, PALS_APID="77.0", PALS_RANKID=rank, PALS_LOCAL_RANKID=rank, **more)


def flux(rank, size=2):
    task = {"FLUX_TASK_RANK": rank, "FLUX_TASK_LOCAL_ID": rank}
    return {"FLUX_JOB_ID": "f2xq", "FLUX_JOB_SIZE": size, **task}


def test_the_ports_of_srun_do_not_split_a_step():
    for step in (0, 1):
        for rank in (0, 1):
            ports = {"SLURM_SRUN_COMM_PORT": 40000 + rank, "SLURM_STEP_LAUNCHER_PORT": 40000 + rank}
            run(*MEASURE, "--", scenes(), "pages", 10, env=srun(rank, SLURM_STEP_ID=step, **ports))
    assert [shapes(folder) for folder in Path().iterdir()] == [[(2, False)]] * 2


@pytest.mark.parametrize(
    "place, suffix",
    [
        (lambda rank: cray(rank, PMI_SIZE=2, PMI_LOCAL_SIZE=2), ".h5"),
        (lambda rank: cray(rank, SLURM_STEP_TASKS_PER_NODE=2), ".h5"),
        (srun, ".h5"),
        (flux, ".h5"),
        (lambda rank: {"PALS_APID": "a1", "PALS_RANKID": rank}, ".journal"),
        (lambda rank: {"PMIX_NAMESPACE": "job.1", "PMIX_RANK": rank}, ".journal"),
    ],
    ids=["cray", "older-cray", "srun", "flux", "pals", "pmix"],
)
def test_a_rank_that_starts_after_its_neighbour_ended_shares_its_file(place, suffix):
    for rank in (0, 1):
        measure(scenes(), "pages", 1000, env=place(rank))
    assert [path.suffix for path in Path("run").iterdir()] == [suffix]
    assert shapes("run") == [(2, False)]
    assert Report("run").value(FAULTS, "work") == approx(2000, abs=20)


@pytest.mark.parametrize(
    "place", [cray(0, PMI_SIZE=8, PMI_LOCAL_SIZE=1), {**flux(0, 8), "FLUX_JOB_NNODES": 8}]
)
def test_a_node_is_sealed_without_waiting_for_the_others(place):
    measure(scenes(), "pages", 10, env=place)
    assert [path.suffix for path in Path("run").iterdir()] == [".h5"]


def coupled(compiler="mpicc"):
    """The two halves of an MPMD command."""
    include = f"-I{SOURCE / 'libinst/include'}"
    for name in ("ocean", "atmos"):
        shutil.copy(compiled("programs/coupled.c", "-fopenmp", include, compiler=compiler), name)
    return ["./ocean", "ocean_step", 1000], ["./atmos", "atmos_step", 3000]


def test_mpi_tells_that_all_have_started_where_the_launcher_gives_no_sizes():
    ocean, _ = coupled()
    run(
        "mpirun", "-np", 2, "env", "-u", "OMPI_COMM_WORLD_RANK", *MEASURE, "-o", "run", "--", *ocean
    )
    assert [path.suffix for path in Path("run").iterdir()] == [".h5"]
    assert shapes("run") == [(2, False)]


def check_coupled(pattern="*inst-*"):
    """One rank of ocean and two of atmos."""
    (folder,) = Path().glob(pattern)
    assert [path.suffix for path in folder.iterdir()] == [".h5"]
    launch = summary_of(folder)
    assert (launch["program"], launch["ranks"], launch["partial"]) == ("ocean+atmos", 3, False)
    assert launch["command"] == "./ocean ocean_step 1000 : ./atmos atmos_step 3000"
    report = Report(folder)
    assert report.value(FAULTS, path="ocean/ocean_step") == approx(2000, abs=100)
    assert report.value(FAULTS, path="atmos/atmos_step") == approx(12000, abs=200)
    return folder


@pytest.mark.parametrize("output", [(), ("-o", "inst-chosen")])
def test_mpmd_with_inst_run_on_each_side(output):
    ocean, atmos = ([*MEASURE, *output, "--", *words] for words in coupled())
    job = run("mpirun", "-np", 1, *ocean, ":", "-np", 2, *atmos)
    folder = check_coupled()
    assert output or job.stderr.count(f"{folder};") == 1


def test_mpmd_with_inst_run_in_front():
    ocean, atmos = coupled()
    run(*MEASURE, "--", "mpirun", "-np", 1, *ocean, ":", "-np", 2, *atmos)
    check_coupled()


def test_mpmd_of_programs_that_measure_themselves():
    ocean, atmos = coupled("instcc")
    run("mpirun", "-np", 1, *ocean, ":", "-np", 2, *atmos, env={"INST_EVENTS": FAULTS})
    check_coupled()


def test_mpmd_under_mpich():
    ocean, atmos = ([*MEASURE, "--", *words] for words in coupled(MPICH.compiler()))
    MPICH.launch(*ocean, ":", "-np", 2, *atmos, ranks=1)
    check_coupled()


def test_each_rank_stands_under_its_own_program():
    ocean, atmos = coupled("instcc")
    settings = {"INST_EVENTS": FAULTS, "INST_SAMPLE": f"{FAULTS}:sa=10", "INST_OUTPUT": "run"}
    run("mpirun", "-np", 1, *ocean, ":", "-np", 2, *atmos, env=settings)
    assert "ocean+atmos: 3 ranks, 6 threads" in inst("merge", "run").stdout
    run("mpirun", "-np", 2, "inst", "merge", "run", "-o", "shared.h5")
    job = Report("run")
    assert Report("run.h5").rows == Report("shared.h5").rows == job.rows
    parts = {row["path"]: float(row["value"]) for row in job.select(FAULTS, kind="component")}
    assert list(parts) == ["ocean", "atmos"] and sum(parts.values()) == job.value(FAULTS)
    assert job.value(FAULTS, stat="self") == job.value("time", stat="self") == 0
    assert Report("run.h5", "--by", "node").value(FAULTS) == job.value(FAULTS)
    for level in ("rank", "thread"):
        rows = Report("run.h5", "--by", level).rows
        tops = {(row["rank"], row["path"].split("/")[0]) for row in rows}
        assert tops == {("0", "ocean"), ("1", "atmos"), ("2", "atmos")}
        assert {row["kind"] for row in rows if "/" not in row["path"]} == {"program"}
    sampled = Report("run.h5", "--by", "function", "--region", "atmos/atmos_step")
    assert sampled.value(FAULTS, "main._omp_fn") == approx(12000, rel=0.02)
    assert "atmos_step" in inst("report", "run.h5", "--format", "html").stdout
    assert "Vanished" not in inst("diff", "run", "run.h5").stdout


def test_many_programs_that_start_at_once_agree_on_one_folder():
    for rank in range(12):
        Path(f"part{rank}").symlink_to(scenes())
    ranks = [start(f"./part{rank}", "pages", 10, env=srun(rank, 12)) for rank in range(12)]
    for rank in ranks:
        finish(rank)
    (folder,) = Path().glob("*inst-*")
    launch = summary_of(folder)
    assert (launch["ranks"], launch["partial"]) == (12, False)
    assert launch["program"] == "part0+part1+part2+part3+..."
    assert len(Report(folder).select("calls", kind="component")) == 12


def test_an_ordinary_launch_keeps_the_name_of_its_folder():
    run("mpirun", "-np", 2, scenes(), "pages", 10)
    (folder,) = Path().iterdir()
    assert folder.name == f"inst-scenes-{summary_of(folder)['launch']}"


def test_the_programs_of_a_ranks_script_keep_their_own_folders():
    for name in ("first", "second"):
        Path(name).symlink_to(scenes())
    run("mpirun", "-np", 2, "sh", "-c", "./first pages 10; ./second pages 10; true")
    found = {folder.name.split("-")[1]: shapes(folder) for folder in Path().glob("*inst-*")}
    assert found == {"first": [(2, False)], "second": [(2, False)]}


def split_steps():
    """Copies default folders that inst 1.0.0 wrote, and returns each step's pair.

    They are from one job, with 2 ranks on each of 2 nodes that got different ports. Each rank of
    "early" and "twin" ran `app pages 1000`, all at the same time. "mixed" is a heterogeneous step,
    after a restart."""
    steps = {}
    for step in (TESTS / "data/split").iterdir():
        shutil.copytree(step, ".", dirs_exist_ok=True)
        steps[step.name] = [next(step.glob(f"*/node{n}.*")).parent.name for n in (1, 2)]
    return steps


@pytest.mark.parametrize("step, program", [("early", "app"), ("mixed", "ocean+atmos")])
def test_a_split_step_merges_into_one_whole_launch(step, program):
    folders = split_steps()[step]
    assert "partial" not in inst("merge", *folders, "-o", "whole.h5").stdout
    for source in (folders, ["whole.h5"], ["whole.h5", *folders]):
        launch = summary_of(*source)
        assert (launch["program"], launch["ranks"], launch["partial"]) == (program, 4, False)
        counts = [float(row["value"]) for row in Report(*source).select(FAULTS, "work")]
        assert sum(counts) == approx(4000, abs=20)
    with h5py.File("whole.h5") as file:
        assert {part.attrs["launch"] for part in file["parts"].values()} == {launch["launch"]}


def test_split_steps_in_one_folder_find_their_own_pieces():
    steps = split_steps()
    Path("run").mkdir()
    for number, file in enumerate(Path().glob("inst-*/*")):
        shutil.copy(file, f"run/{number}.{file.name}")
    run("mpirun", "-np", 2, "inst", "merge", "run")
    assert shapes("run") == shapes("run.h5") == [(4, False)] * 3
    for folders in steps.values():
        chosen = ("--launch", summary_of(*folders)["launch"], "--by", "rank")
        assert Report("run.h5", *chosen).rows == Report(*folders, *chosen).rows


def test_steps_that_only_look_like_one_are_not_added():
    steps = split_steps()
    assert shapes(steps["early"][0], steps["twin"][1]) == [(2, True)] * 2


def test_a_job_id_that_recurs_later_is_another_job():
    first, second = split_steps()["early"]
    with h5py.File(f"{second}/node2.h5", "r+") as file:
        processes = file["parts/0/processes"]
        for field in ("started", "updated"):
            processes[field] = processes[field] + 86400
    assert shapes(first, second) == [(2, True)] * 2


def test_one_piece_names_the_command_that_merges_all():
    folders = split_steps()["early"]
    for words in (["merge", folders[1]], ["report", folders[0]], ["report", f"{folders[1]}.h5"]):
        advice = prose(inst(*words).stdout).partition("run: inst merge ")[2].split()
        assert sorted(advice[:2]) == sorted(folders) and not advice[2].startswith("inst-")
    shutil.rmtree(folders[0])
    assert "other folders" not in prose(inst("report", folders[1]).stdout)
