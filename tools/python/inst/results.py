"""Results as DataFrames. The `inst` command computes every value, so there is one set of rules."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    import pandas

PathLike = Union[str, "os.PathLike[str]"]

# Given, so that a column has its type even where every cell is empty.
WHOLE_NUMBERS = ("rank", "thread", "issue", "size", "peer")
NUMBERS = ("value", "coverage", "error", "sample_after", "start", "end")


class ReportError(RuntimeError):
    """`inst report` failed; the text is its message."""


class ReportWarning(UserWarning):
    """`inst report` gave its values, but had something to say, such as that a file is damaged."""


def _command() -> str:
    """The one on PATH, or else that of PREFIX, if this is PREFIX/lib/python3/site-packages/inst."""
    beside = os.path.normpath(os.path.join(__file__, "../../../../../bin"))
    found = shutil.which("inst") or shutil.which("inst", path=beside)
    if not found:
        raise FileNotFoundError("the inst command is not on PATH; load its module, or install it")
    return found


def _report(words: list[str]) -> subprocess.CompletedProcess[str]:
    report = subprocess.run(
        [_command(), "report", *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
    )
    if report.returncode:
        raise ReportError(report.stderr.strip() or f"inst ended with status {report.returncode}")
    return report


def _each(given: PathLike | Iterable[PathLike] | None) -> list[str]:
    items = [given] if isinstance(given, (str, os.PathLike)) else given or []
    return [os.fspath(item) for item in items]


def load(
    run: PathLike | Iterable[PathLike],
    by: str = "region",
    *,
    analyses: str | Iterable[str] | None = None,
    metrics: str | Iterable[str] | None = None,
    events: str | Iterable[str] | None = None,
    defs: PathLike | Iterable[PathLike] | None = None,
    constants: Mapping[str, float] | None = None,
    region: str | None = None,
    launch: str | None = None,
) -> pandas.DataFrame:
    """The rows of `inst report RUN --by BY --format csv`, with the same columns.

    The other arguments are that command's -a, -m, -e, --defs, --set, --region and --launch.
    A value that is unavailable is NaN, and its `note` says why. `attrs["launches"]` has each
    launch's facts and findings.
    """
    import pandas

    settings = [f"{name}={float(value)!r}" for name, value in (constants or {}).items()]
    options = {"by": by, "analysis": analyses, "metric": metrics, "event": events, "set": settings}
    options |= {"region": region, "launch": launch, "defs": _each(defs)}
    words = [f"--{option}={value}" for option, given in options.items() for value in _each(given)]
    words += ["--", *_each(run)]
    # Not CSV, which changes text that a spreadsheet would run.
    report = _report(["--format=json", *words])
    if report.stderr:
        warnings.warn(report.stderr.strip(), ReportWarning, stacklevel=2)
    document = json.loads(report.stdout)
    columns = (
        None if document["rows"] else _report(["--format=csv", *words]).stdout.strip().split(",")
    )
    frame = pandas.DataFrame(document["rows"], columns=columns)
    types = dict.fromkeys(WHOLE_NUMBERS, "Int64") | dict.fromkeys(NUMBERS, "float64")
    frame = frame.astype({name: kind for name, kind in types.items() if name in frame})
    frame.attrs["launches"] = document["launches"]
    return frame
