"""Finds the commands in the README and docs, and says which rig runs each.

A command is a fenced block of sh or python, a line after "$ " in any other block, or inline code that
starts with a program. A block whose fence also names a file, as in "python job.py", is that file's
text. Every command runs under make check-manual, unless a pattern below takes it elsewhere."""

import re
import shlex
from typing import NamedTuple

from harness import SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*) *(\S*)\n(.*?)^ *```\n", re.MULTILINE | re.DOTALL)
CODE = re.compile(FENCE.pattern + r"|`([^`]+)`", FENCE.flags)
NOT_PROGRAMS = {"", "text", "c"}
PROGRAMS = """inst instcc instcxx instfort mpirun mpiexec mpicc srun sbatch salloc ssh make cmake
    autoreconf pip python3 perf module man git sh bash cp cd export lmp sudo apt apt-get""".split()
# After any variables: one of those, a path into the tree, or any word that is given an option.
COMMAND = re.compile(
    rf"([A-Z_]+=\S+ )*(({'|'.join(PROGRAMS)}) |(\./|build/)\S+ |[a-z][\w-]* --?[a-zA-Z])|([A-Z_]+=\S+ )+[\w./]"
)

RIGS = {
    "bench": r"^make bench\b",
    "slurm": r"^(sbatch|srun|salloc) ",
    "ssh": r"--target |^ssh ",
    "install": r"configure --prefix|^(module|pip|pkg-config) |\bCC=instcc",
}
NOT_RUN = {
    r"(\./quickstart (demo|test) .*\n)+|\./quickstart (demo|test)": ".ci/run runs both, around this test",
    r"make check(-\w+)?": ".ci/run runs each, and this test is one of them",
    r"ESTIMATOR_RUNS=\d+ build/tests/unit/unit": "make check runs it, with fewer of its long runs",
    r"perf record": "the name of another tool",
}


class Command(NamedTuple):
    text: str
    language: str = "sh"
    file: str = ""

    @property
    def rig(self):
        """A key of RIGS, "manual" for the rest, or None for one that is not run."""
        if any(re.fullmatch(pattern, self.text) for pattern in NOT_RUN):
            return None
        taken = (
            rig for rig, pattern in RIGS.items() if re.search(pattern, self.text, re.MULTILINE)
        )
        return next(taken, "manual")

    @property
    def script(self):
        """For a shell. Prose may name a subcommand alone, or inst run with only its options."""
        if self.file:
            return f"printf %s {shlex.quote(self.text)} >>{self.file}"
        if self.language == "python":
            return f"python3 -c {shlex.quote(self.text)}"
        if re.fullmatch(r"inst (?!doctor)\w+", self.text):
            return f"{self.text} --help"
        if re.fullmatch(r"inst run -.*", self.text) and " -- " not in self.text:
            return f"{self.text} -- ./app"
        return self.text


def commands_in(text):
    for language, file, block, inline in CODE.findall(text):
        if language in ("sh", "python"):
            yield Command(block, language, file)
        elif block:
            assert language in NOT_PROGRAMS, f"nothing runs a block of {language}"
            yield from map(Command, re.findall(r"^\$ (.*)", block, re.MULTILINE))
        elif COMMAND.match(line := " ".join(inline.split())):
            yield Command(line)


def commands(rig, pages=PAGES):
    """In the order of the pages. Prose often repeats one, and it is then run once."""
    found = (command for page in pages for command in commands_in(page.read_text()))
    return [command for command in dict.fromkeys(found) if command.rig == rig]
