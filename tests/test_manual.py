"""The manual's commands, run as they are written."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import SOURCE, measure, run, scenes


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (SOURCE / page).read_text(), re.DOTALL)


def test_the_tutorial():
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    shutil.copytree(SOURCE / "examples", "examples", copy_function=shutil.copyfile)
    printed = run("sh", "-ec", "".join(blocks("docs/tutorial.md", "sh"))).stdout
    # Which finding comes first depends on what else the machine is doing.
    assert "relax@stencil.c" in printed and "New: stencil" in printed
    (script,) = blocks("docs/tutorial.md", "python")
    settings = {"PYTHONPATH": SOURCE / "tools/python", "MPLCONFIGDIR": Path.cwd()}
    assert "relax@stencil.c" in run(sys.executable, "-c", script, env=settings).stdout
    assert Path("before.png").read_bytes().startswith(b"\x89PNG")


def test_joining_and_sampling():
    Path("app.c").write_text("int main(void) { for (volatile long i = 0; i < 1e8; i++); }\n")
    run("gcc", "-g", "app.c", "-o", "app")
    _, joining, sampling = blocks("docs/measuring.md", "sh")
    assert "+" in run("sh", "-ec", joining).stdout.splitlines()[1]
    assert "volatile long" in run("sh", "-ec", sampling).stdout


def test_reading_a_merged_file():
    measure(scenes(), "pages", 1000)
    run("inst", "merge", "run")
    script, of_tables = blocks("docs/file-format.md", "python")
    assert re.search(r"0 0 work .*PAGE-FAULTS.*100\d\.0", run(sys.executable, "-c", script).stdout)
    assert re.search(r"usage .*'cpu_time': ", run(sys.executable, "-c", of_tables).stdout)


def test_every_link_leads_somewhere():
    for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]:
        for target in re.findall(
            r"\]\(([^)#:]+)(?:#.*?)?\)", re.sub(r"`.*?`", "", page.read_text())
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
