"""What the manual's commands take for granted: a program, its results, and the source's examples."""

import shlex
import shutil
import sys
from pathlib import Path

from harness import ENVIRONMENT, SOURCE, compiled


def set_stage():
    """Fills the current folder, and returns the environment for commands in it."""
    shutil.copytree(SOURCE / "examples", "examples", copy_function=shutil.copyfile)
    Path("examples").chmod(0o755)
    for name in "app", "ocean", "atmos":
        shutil.copy(compiled("manual/app.c", "-fopenmp", compiler="instcc"), name)
    return {
        "PATH": f"{python_commands()}:{ENVIRONMENT['PATH']}",
        "PYTHONPATH": SOURCE / "tools/python",
        "XDG_CONFIG_HOME": Path("config").resolve(),
        "MPLCONFIGDIR": Path("config").resolve(),
    }


def python_commands():
    """A folder in which python3 and pip are those of the Python that runs the tests."""
    folder = Path("python-commands").resolve()
    folder.mkdir()
    for name, words in ("python3", ""), ("pip", "-m pip"):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {words} "$@"\n')
        (folder / name).chmod(0o755)
    return folder
