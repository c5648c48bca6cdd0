"""Arrows point one way, between files as between folders. Calls are read from the build's objects."""

import re
from collections import defaultdict
from functools import cache

import pytest
from harness import BUILD, SOURCE, run

SOURCES = [str(path.relative_to(SOURCE)) for path in (SOURCE / "libinst/sources").iterdir()]

# Each folder may use those that it names here, and whatever they may use.
USES = {
    "libinst/include": [],
    "libinst/support": [],
    "libinst/format": ["libinst/support"],
    "libinst/metrics": ["libinst/format"],
    "libinst/counters": ["libinst/support"],
    "libinst/planning": ["libinst/metrics", "libinst/counters"],
    "libinst/estimator": ["libinst/support"],
    "libinst/core": ["libinst/include", "libinst/format", "libinst/planning", "libinst/estimator"],
    **{folder: ["libinst/core"] for folder in SOURCES},
    "wrappers": SOURCES,
    "tools/support": ["libinst/support"],
    "tools/store": ["tools/support", "libinst/metrics"],
    "tools/definitions": ["tools/store"],
    "tools/query": ["tools/definitions", "libinst/counters"],
    "tools/views": ["tools/query"],
    "tools/commands": ["tools/views", "libinst/planning"],
}

# The hot path's calls to two sources are static, and the core declares them.
PROBES = frozenset(re.findall(r"\w+", (SOURCE / "libinst/core/probes.h").read_text()))

# Stand-ins that define the library's names, and are never linked with it.
STAND_INS = {"wrappers/compiler/link_stub.c"}


def folder_of(file):
    """The innermost folder of USES that holds the file."""
    return max((folder for folder in USES if file.startswith(f"{folder}/")), key=len)


def reachable(arrows, start):
    seen, waiting = set(), [start]
    while waiting:
        fresh = set(arrows.get(waiting.pop(), ())) - seen
        seen |= fresh
        waiting += fresh
    return seen


def cycles(arrows):
    """The strongly connected components with more than one member."""
    reach = {start: reachable(arrows, start) for start in arrows}
    circles = {
        tuple(sorted(other for other in reach[start] if start in reach.get(other, ())))
        for start in arrows
    }
    return sorted(circle for circle in circles if len(circle) > 1)


def wrong_arrows(arrows):
    return sorted(
        f"{user} -> {used}"
        for user in arrows
        for used in arrows[user]
        if folder_of(used) not in {folder_of(user), *reachable(USES, folder_of(user))}
    )


def sources(*endings):
    return sorted(
        str(path.relative_to(SOURCE))
        for top in ("libinst", "wrappers", "tools")
        for path in (SOURCE / top).rglob("*")
        if path.suffix in endings
    )


@cache
def calls(leave_out=frozenset()):
    """For each source file, those whose functions or data its object refers to."""
    objects = {
        str(BUILD / f"{file[:-2]}.o"): file for file in sources(".c") if file not in STAND_INS
    }
    built = [path for path in objects if (BUILD / path).exists()]
    if not built:
        pytest.skip("an installation has no object files")
    homes, needs = {}, defaultdict(set)
    for line in run("nm", "-A", "-g", "-P", *built).stdout.splitlines():
        path, _, entry = line.rpartition(": ")
        symbol, kind = entry.split()[:2]
        if kind in "Uwv":
            needs[objects[path]].add(symbol)
        else:
            homes[symbol] = objects[path]
    return {
        file: {homes[name] for name in names - leave_out if name in homes}
        for file, names in needs.items()
    }


def includes():
    files = sources(".c", ".h", ".def")
    return {
        file: {
            path
            for name in re.findall(r'^#include "(.+)"', (SOURCE / file).read_text(), re.MULTILINE)
            for path in (name, f"libinst/{name}")
            if path in files
        }
        for file in files
    }


def test_the_checks_see_a_circle_and_a_wrong_arrow():
    assert cycles({"a": {"b"}, "b": {"c"}, "c": {"a", "d"}, "d": {"e"}}) == [("a", "b", "c")]
    query, view = "tools/query/query.c", "tools/views/text.c"
    assert wrong_arrows({query: {view}, view: {query}}) == [f"{query} -> {view}"]
    assert query in calls()[view]
    assert "tools/query/query.h" in includes()["tools/views/text.h"]


def test_no_files_call_each_other_in_a_circle():
    assert cycles(calls()) == []


def test_no_headers_include_each_other_in_a_circle():
    assert cycles(includes()) == []


def test_calls_between_folders_point_one_way():
    assert cycles(USES) == []
    assert wrong_arrows(calls(PROBES)) == []


def test_includes_between_folders_point_one_way():
    assert wrong_arrows(includes()) == []
