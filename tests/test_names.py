"""Names that a person recognizes."""

import re
from pathlib import Path

import pytest
from harness import Report, compiled, inst, measure, plain, run, unharmed


def labels():
    text = inst("report", "run").stdout
    tree = text.split("Call tree\n")[1].split("\n\n")[0].splitlines()[2:]
    return [re.split(r"\s\s+", line.strip())[0] for line in tree]


def test_a_region_in_a_template_is_named_for_the_users_code():
    measure(plain("programs/templates.cpp", "-fopenmp", "-std=c++17", compiler="g++"))
    found = sorted(labels())
    assert [label.split("@")[0] for label in found[:2]] == ["advect::lambda#1", "advect::lambda#2"]
    assert len(found) == 4 and all("for_each_index" in label for label in found[2:])
    assert "double" in found[2] and "float" in found[3]
    assert all(
        "for_each_index<" in row["region"] for row in Report("run").select("calls", kind="omp")
    )


@pytest.mark.parametrize("flags, main", [((), "weather"), (("-g0",), "MAIN")])
def test_fortran_is_demangled_in_every_view(flags, main):
    flags = ("-fopenmp", "-fno-inline", *flags)
    measure(
        plain("programs/fortran_names.f90", *flags, compiler="gfortran"), what=("-a", "hotspots")
    )
    for view in ("region", "function", "line", "stack"):
        for form in ("text", "csv"):
            text = inst("report", "run", "--by", view, "--format", form).stdout
            assert "relax" in text and not re.search(r"_MOD_|MAIN__|solve_\b", text)
    assert f"main;{main};solve;grid::relax" in inst("report", "run", "--format", "folded").stdout


def test_a_stripped_region_is_named_for_its_nearest_named_caller():
    program = plain("programs/call_stacks.c", "-fopenmp", "-rdynamic")
    run("strip", program, "-o", "bare")
    measure("./bare", "team")
    (row,) = Report("run").select("calls", kind="omp")
    assert row["region"].startswith("bare+0x") and row["source"] == "called from uneven_team"
    assert labels() == [f"uneven_team@{row['region']}"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_split_dwarf_gives_the_names_that_whole_dwarf_does(compiler):
    names = []
    for output, flags in (("whole", ()), ("split", ("-gsplit-dwarf",))):
        program = plain("programs/call_stacks.c", "-fopenmp", "-w", *flags, compiler=compiler)
        measure(program, "team", output=output)
        names += [row["region"] for row in Report(output).select("calls", kind="omp")]
    assert names[0] == names[1] and names[0].startswith("uneven_team@call_stacks.c:")


def kokkos_program():
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("needs the package libtrilinos-kokkos-dev")
    flags = ("-I/usr/include/trilinos", "-ltrilinos_kokkoscore")
    return compiled("programs/kokkos_kernels.cpp", *flags, compiler="g++")


def test_kokkos_labels_become_regions():
    unharmed(kokkos_program())
    report = Report("run")
    assert report.value("calls", path="kokkos_kernels/solver/advect") == 7
    assert report.value("calls", path="kokkos_kernels/solver/norm") == 1


def test_a_users_own_kokkos_tool_is_left_alone():
    unharmed(kokkos_program(), env={"KOKKOS_PROFILE_LIBRARY": "libm.so.6"})
    assert not Report("run").select("calls", "advect")
