"""The libraries' symbols and sonames, which programs linked today rely on."""

import re

from harness import BUILD, SANITIZER, run

API = {"inst_region_begin", "inst_region_end", "inst_region_begin_", "inst_region_end_"}
HOOKS = {"__asan_default_options", "__gmon_start__", "inst_catch_up", "ompt_start_tool"}

KOKKOS = {"init_library", "request_tool_settings", "push_profile_region", "pop_profile_region"} | {
    f"{edge}_parallel_{kind}" for edge in ("begin", "end") for kind in ("for", "reduce", "scan")
}

RUNTIME = BUILD / "lib/libinst.so.1"
STUB = BUILD / "lib/inst/libinst-link.so"


def symbols(library, which="--defined-only"):
    return {line.split()[-1] for line in run("nm", "-g", "-D", which, library).stdout.splitlines()}


def dynamic(library, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "-d", library).stdout)


def test_runtime_exports_none_of_the_names_that_it_wraps():
    assert symbols(RUNTIME) == API | HOOKS | {f"kokkosp_{name}" for name in KOKKOS}


def test_stub_exports_only_the_api():
    assert symbols(STUB) == API


def test_soname():
    assert dynamic(RUNTIME, "SONAME") == dynamic(STUB, "SONAME") == ["libinst.so.1"]


def test_runtime_needs_only_the_c_library():
    allowed = r"lib(c|m|dl|rt|pthread)\.so|ld-" + ("|lib(a|ub)san" if SANITIZER else "")
    assert [name for name in dynamic(RUNTIME, "NEEDED") if not re.match(allowed, name)] == []
    foreign = r"(p?mpi|ompi|g?omp|papi|pfm)_|h5"
    assert [s for s in symbols(RUNTIME, "--undefined-only") if re.match(foreign, s.lower())] == []
