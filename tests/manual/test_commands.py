"""Runs each page's commands as they are written, in order, in a folder of the page's own."""

import importlib.util
import json
import re
import shutil
from pathlib import Path

import pytest
from harness import TESTS, Report, compiled, has, inst, measure, prose, run
from manual.pages import PAGES, commands
from manual.stage import set_stage

# What a page's commands must print, between them. None of it depends on the machine's speed.
PRINTED = {
    "README.md": ["lmp: 2 ranks", "Where the time went", "Strong scaling of lmp"],
    "changes.md": ["New: app", "v2.4", "in the last run"],
    "clusters.md": ["app: 4 ranks", '"nodes"'],
    "counters.md": ["as calibrated", "app: 1 rank"],
    "definitions.md": ["Stores per instruction", "MEM_INST_RETIRED.ALL_STORES"],
    "file-format.md": ["0 0 solve {", "'cpu_time': "],
    "findings.md": [
        "Rank 1, thread 1",
        "omp critical (main, app.c:",
        "app.out",
        "Thread Migration",
    ],
    "import.md": ["Branch Misprediction Ratio"],
    "python.md": ["python3: 2 ranks", "rank value"],
    "recorded.md": ["MPI_Sendrecv (main, app.c:", "rank 0 to 1", "app.out"],
    "scaling.md": ["Strong scaling of app: 3 runs", "Load Balance"],
    "slow.md": ["Where the time went", "Over time", "Rank 1, on"],
    "stacks.md": ["volatile long", "app.c:"],
    "tutorial.md": ["relax@stencil.c", "New: stencil"],
}
# Verdicts that are the machine's: a regression, or hardware that is absent or miscounts.
STATUSES = {"--fail-above": (0, 3), "doctor --verify": (0, 1, 3)}
MODULES = {"python.md": ["mpi4py", "pandas"], "tutorial.md": ["pandas", "matplotlib"]}
PROGRAMS = {"README.md": ["lmp"], "import.md": ["perf"], "definitions.md": ["likwid-perfctr"]}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    app = compiled("manual/app.c", "-fopenmp", compiler="instcc")
    measure(app, what=(), ranks=2, cwd=folder)
    inst("merge", "run", cwd=folder)
    return folder


def add_props(page):
    """The files that only one page speaks of."""
    if page == "README.md":
        slab = Path("examples/slab.lmp")
        slab.write_text(slab.read_text().replace("steps index 500", "steps index 10"))
    if page == "changes.md":
        for name in "old", "new", "nightly/2000-01-01", "nightly/2000-01-02":
            Path(name).parent.mkdir(exist_ok=True)
            measure("./app", what=(), ranks=2, output=name)
    if page == "clusters.md":
        for piece in (TESTS / "data/split/early").iterdir():
            shutil.copytree(piece, piece.name)
            shutil.copytree(piece, "pieces", dirs_exist_ok=True)
            for folder in piece.name, "pieces":
                Path(folder).chmod(0o755)
    if page == "definitions.md":
        cycles = {"Name": "CPU_CLK_UNHALTED.THREAD", "Alias": "a"}
        metric = {"MetricName": "Cycles", "Formula": "a", "Events": [cycles]}
        Path("skylakex_metrics.json").write_text(json.dumps({"Header": {}, "Metrics": [metric]}))
    if page == "file-format.md":
        shutil.copyfile(TESTS / "data/format-1.h5", "old.h5")


def perform(command, environment):
    done = run("bash", "-ec", command.script, env=environment, status=None)
    allowed = next((STATUSES[word] for word in STATUSES if word in command.text), (0,))
    assert done.returncode in allowed, f"{command.text}\n{done.stdout}\n{done.stderr}"
    assert "nothing was measured" not in done.stderr, command.text
    if done.returncode == 1:
        assert "nothing can be verified" in done.stderr
    for output in re.findall(r" -o ([\w.-]+)(?=\s|$)", command.text):
        assert Path(output).stat().st_size > 0, command.text
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands("manual", [page])], ids=lambda page: page.name
)
def test_the_commands_of(page, result):
    missing = [name for name in PROGRAMS.get(page.name, []) if not has(name)]
    missing += [name for name in MODULES.get(page.name, []) if not importlib.util.find_spec(name)]
    if missing:
        pytest.skip(f"needs {', '.join(missing)}")
    environment, script = set_stage(), commands("manual", [page])
    if not any(re.search(r"(-o |INST_OUTPUT=)run ", command.text) for command in script):
        shutil.copytree(result, ".", dirs_exist_ok=True)
    add_props(page.name)

    printed = prose(" ".join(perform(command, environment) for command in script))
    for words in PRINTED.get(page.name, []):
        assert words in printed
    if page.name == "tutorial.md":
        assert Path("before.png").read_bytes().startswith(b"\x89PNG")
    if page.name == "python.md":
        assert Report("run").value("calls", "step") == 200
    if page.name == "counters.md":
        assert "+" in inst("report", "both.h5").stdout.splitlines()[1]


def test_every_expectation_is_of_a_page_with_commands():
    with_commands = {page.name for page in PAGES if commands("manual", [page])}
    assert {*PRINTED, *MODULES, *PROGRAMS} <= with_commands
