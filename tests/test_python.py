"""The Python package."""

import math
import sys
from pathlib import Path

import pytest
from harness import (
    ENVIRONMENT,
    FAULTS,
    SANITIZER,
    SOURCE,
    Report,
    measure,
    ranks_program,
    run,
    scenes,
    unharmed,
)
from manual.pages import commands

PACKAGE = {"PYTHONPATH": SOURCE / "tools/python"}
SCRIPT = """
import sys, threading, inst

class Solver:
    @inst.region
    def step(self, depth):
        "Its own words."
        return self.step(depth - 1) + 1 if depth else 0

@inst.region("=risky/näme")
def fails():
    raise KeyError("on purpose")

with inst.region("outer"):
    print(Solver().step(1), Solver.step.__doc__)
    try:
        fails()
    except KeyError as error:
        print(error)
    with inst.region("after"):
        helper = threading.Thread(target=Solver().step, args=(0,))
        helper.start()
        helper.join()
print("pandas" in sys.modules)
"""


@pytest.fixture
def package(monkeypatch):
    pytest.importorskip("pandas")
    monkeypatch.syspath_prepend(PACKAGE["PYTHONPATH"])
    monkeypatch.setenv("PATH", ENVIRONMENT["PATH"])
    monkeypatch.setenv("XDG_CONFIG_HOME", ENVIRONMENT["XDG_CONFIG_HOME"])
    return __import__("inst")


def test_regions_change_nothing_and_nest(package):
    printed = unharmed(sys.executable, "-c", SCRIPT, env=PACKAGE)
    assert printed == "1 Its own words.\n'on purpose'\nFalse\n"
    rows = package.load("run").query("name == 'calls' and stat == 'total' and kind == 'user'")
    assert {path.partition("/")[2] for path in rows.path} == {
        "outer",
        "outer/Solver.step",
        "outer/Solver.step/Solver.step",
        "outer/=risky%2Fnäme",
        "outer/after",
        "Solver.step",
    }
    assert set(rows.value) == {1} and "=risky/näme" in set(rows.region)


def test_what_cannot_be_a_region_is_refused_unmeasured_too(package):
    def generator():
        yield

    for wrong, error in (generator, TypeError), (5, TypeError), ("a\0b", ValueError):
        with pytest.raises(error):
            package.region(wrong)


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer reports on mpi4py's own code")
def test_the_manuals_mpi4py_job(package):
    if not run(sys.executable, "-c", "import mpi4py", status=None).returncode == 0:
        pytest.skip("needs mpi4py")
    job = next(step for step in commands("manual", [SOURCE / "docs/python.md"]) if step.file)
    measure(sys.executable, "-c", job.text, ranks=2, env=PACKAGE)
    report = Report("run")
    assert report.value("calls", "step") == 200
    assert any("/solve/step/MPI_" in row["path"] for row in report.rows)


def test_every_view_has_the_rows_of_the_csv(package):
    measure(ranks_program(), "turns", ranks=2, what=("-e", FAULTS, "-m", "cpi"))
    for by in "region node rank thread interval file site size peer stack function".split():
        frame, expected = package.load("run", by=by), Report("run", "--by", by).rows
        assert len(frame) == len(expected) and "quality" in frame, by
        for row, written in zip(frame.to_dict("records"), expected, strict=True):
            assert list(row) == list(written)
            assert (row["path"], row["quality"]) == (written["path"], written["quality"])
            assert row["value"] == pytest.approx(float(written["value"] or math.nan), nan_ok=True)
    assert package.load("run", by="rank")["rank"].dtype == "Int64"


def test_options_errors_and_warnings(package):
    measure(scenes(), "pages", 1000, output="./-run")
    Path("own.inst").write_text(
        f'M = metric("Bytes Touched")\nM.formula = event("{FAULTS}") * constant("size")\n'
    )
    frame = package.load(
        Path("-run"),
        metrics=["bytes-touched"],
        defs="own.inst",
        constants={"size": 2},
        region="work",
    )
    value = frame.query("name == 'Bytes Touched' and stat == 'total' and region == 'work'").value
    assert list(value) == [pytest.approx(2000, rel=0.01)]
    assert frame.attrs["launches"][0]["ranks"] == 1
    with pytest.raises(package.ReportError, match="unknown metric 'cpj'"):
        package.load("-run", metrics="cpj")
    Path("-run/other.h5").write_text("not a result")
    with pytest.warns(package.ReportWarning, match="other.h5"):
        assert len(package.load("-run"))
