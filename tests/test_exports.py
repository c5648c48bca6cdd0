"""The libraries' symbols and sonames, which programs linked today rely on."""

import platform
import re

from harness import BUILD, SANITIZER, SOURCE, run

API = {"inst_region_begin", "inst_region_end", "inst_region_begin_", "inst_region_end_"}
HOOKS = {"__cyg_profile_func_enter", "__cyg_profile_func_exit", "ompt_start_tool"}
if platform.machine() in ("x86_64", "aarch64"):
    HOOKS.add("__kmpc_fork_call")
LIBC = set("_Exit _exit __sysv_signal dlclose sigaction signal".split())
LIBC |= set("execl execle execlp execv execve execvp execvpe fexecve".split())
GOMP = """
    barrier barrier_cancel barrier_cancel_ext barrier_ext critical_name_start critical_start
    loop_end loop_end_cancel ordered_start parallel parallel_end parallel_loop_dynamic
    parallel_loop_dynamic_start parallel_loop_guided parallel_loop_guided_start
    parallel_loop_maybe_nonmonotonic_runtime parallel_loop_nonmonotonic_dynamic
    parallel_loop_nonmonotonic_guided parallel_loop_nonmonotonic_runtime parallel_loop_runtime
    parallel_loop_runtime_start parallel_loop_static parallel_loop_static_start parallel_reductions
    parallel_sections parallel_sections_start parallel_start sections_end sections_end_cancel
    single_copy_end single_copy_start task taskgroup_end taskloop taskloop_ull taskwait
    taskwait_depend workshare_task_reduction_unregister
"""

RUNTIME = BUILD / "lib/libinst.so.1"
STUB = BUILD / "lib/inst/libinst-link.so"


def symbols(library, which="--defined-only"):
    return {line.split()[-1] for line in run("nm", "-D", which, library).stdout.splitlines()}


def dynamic(library, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "-d", library).stdout)


def test_runtime_exports_only_the_api_and_what_it_wraps():
    table = (SOURCE / "wrappers/mpi/calls.def").read_text()
    mpi = {
        symbol
        for name in re.findall(r"^CALL\((\w+),", table, re.MULTILINE)
        for symbol in (f"MPI_{name}", f"mpi_{name.lower()}_", f"mpi_{name.lower()}_f08_")
    }
    mpi |= {"mpi_win_allocate_cptr_", "mpi_win_allocate_shared_cptr_"}
    gomp = {f"GOMP_{name}" for name in GOMP.split()}
    gomp |= {"omp_set_lock", "omp_set_lock_", "omp_set_nest_lock", "omp_set_nest_lock_"}
    assert symbols(RUNTIME) == API | HOOKS | LIBC | gomp | mpi


def test_stub_exports_only_the_api():
    assert symbols(STUB) == API


def test_soname():
    assert dynamic(RUNTIME, "SONAME") == dynamic(STUB, "SONAME") == ["libinst.so.1"]


def test_runtime_needs_only_the_c_library():
    allowed = r"lib(c|m|dl|rt|pthread)\.so|ld-" + ("|lib(a|ub)san" if SANITIZER else "")
    assert [name for name in dynamic(RUNTIME, "NEEDED") if not re.match(allowed, name)] == []
    foreign = r"(p?mpi|ompi|g?omp|papi|pfm)_|h5"
    assert [s for s in symbols(RUNTIME, "--undefined-only") if re.match(foreign, s.lower())] == []
