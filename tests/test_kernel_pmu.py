"""What a real kernel does to counters: sharing them, 48 bits, two kinds of core, and skid."""

import platform
from pathlib import Path

import pytest
from harness import FAULTS, Report, compiled, inst, measure, prose, standin
from pytest import approx

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="forces x86 models")

OTHER_CORE, PROFILER = 1, 2
WEIGHTS = "3c=3000,c0=1000,c4=200,c5=10,10d1=20,1d1=500"
FOUR = "cycles,instructions,BR_INST_RETIRED.ALL_BRANCHES,MEM_LOAD_RETIRED.L1_HIT"
MISSES = "MEM_LOAD_RETIRED.L2_MISS"
CYCLES = "cycles:sa=300000"


def region(name, pages, away=0, place=OTHER_CORE):
    return f"{name}:{pages}:{away}:{place}"


def displaced(*regions, what, model="skx", env=None, **settings):
    program = compiled("programs/displaced.c", compiler="instcc", env={"INST_CC": "gcc"})
    rig = standin(model, **{"WEIGHTS": WEIGHTS, **settings})
    return measure(program, *regions, what=what, env={**rig, **(env or {})})


def core_types(*names):
    for cpu, name in enumerate(names):
        folder = Path("kernel/sys/bus/event_source/devices", name)
        folder.mkdir(parents=True)
        (folder / "cpus").write_text(f"{cpu}\n")
    return Path("kernel").resolve()


def check_made_up(row, truth, coverage, cause):
    assert row["quality"] == "estimated" and cause in row["note"]
    assert float(row["value"]) == approx(truth, rel=0.03)
    assert float(row["coverage"]) == approx(coverage, abs=0.03)
    assert float(row["error"]) == approx(truth * (1 - coverage), rel=0.1)


def test_groups_leave_the_samplers_their_counters():
    what = ("-e", FOUR, "--sample", CYCLES)
    displaced(*[region("step", 1000)] * 10, what=what, COUNTERS=4)
    row = Report("run", "--by", "function").row("cycles", "work")
    assert float(row["value"]) == approx(3000 * 10000, rel=0.03) and row["coverage"] == "1"
    assert Report("run").value("MEM_LOAD_RETIRED.L1_HIT", "step") == approx(500 * 10000, rel=0.03)


def test_an_analysis_own_samplers_get_counters_too():
    what = ("-a", "hotspots", "-e", FOUR)
    assert "Group 2 of" in inst("plan", *what, env=standin("skx", COUNTERS=4)).stdout
    displaced(region("step", 20000), what=what, COUNTERS=4, WEIGHTS="3c=30000,c0=10000")
    assert Report("run", "--by", "function").value("CPI", "work") == approx(3, rel=0.1)


def test_what_finds_no_counter_beside_the_samplers_says_so():
    what = ("-e", MISSES, "--sample", f"{CYCLES},instructions")
    displaced(region("step", 1000), what=what, COUNTERS=1)
    assert "sampled events leave no counter" in Report("run").row(MISSES, "step")["note"]
    row = Report("run", "--by", "function").row("instructions")
    assert row["quality"] == "unavailable" and "never scheduled" in row["note"]


@pytest.mark.parametrize("place", [PROFILER, OTHER_CORE])
def test_a_sampler_that_loses_its_counter_has_no_exact_count(place):
    displaced(region("step", 20000, 10000, place), what=("-e", FAULTS, "--sample", CYCLES))
    report = Report("run", "--by", "function")
    check_made_up(report.row("cycles", "work"), 3000 * 20000, 0.5, "part of the time")
    assert "exact count" not in report.row("cycles")["note"]
    assert Report("run", "--by", "stack").value("cycles") == approx(3000 * 20000, rel=0.03)


# In turn: below 2^47, above it, above 2^48 yet small modulo that, and many times round.
@pytest.mark.parametrize("weight", [10**10, 10**11, 15 * 10**10, 10**13])
def test_counts_pass_48_bits_when_papi_reads_in_user_space(weight):
    regions = [region("first", 2000), region("brief", 10), region("second", 2000)]
    what = ("-e", "cycles,instructions,PAPI_BR_PRC")
    displaced(*regions, what=what, RDPMC=1, WEIGHTS=f"3c={weight},c0=1000,1c4={weight},c5=1")
    report = Report("run")
    for name in ("first", "second"):
        assert report.value("cycles", name) == approx(2000 * weight, rel=0.01)
        assert report.value("PAPI_BR_PRC", name) == approx(2000 * weight, rel=0.01)
        assert report.value("instructions", name) == approx(2000 * 1000, rel=0.01)
    assert report.value("cycles", "brief") == approx(10 * weight, rel=0.3)
    assert report.row("cycles", "first")["quality"] == "exact"


@pytest.mark.parametrize(
    "backend, types",
    [("PAPI", ("cpu_core", "cpu_atom")), ("kernel", ("armv8_cortex_a76", "armv8_cortex_a55"))],
)
def test_time_on_the_other_kind_of_core_is_made_up_and_marked(backend, types):
    regions = [region("mixed", 4000, 1000), region("away", 2000, 2000), region("home", 2000)]
    events = "cycles,instructions" if backend == "PAPI" else "cycles:uk,instructions:uk"
    displaced(*regions, what=("-e", events), RDPMC=1, FILES=core_types(*types))
    report, cycles = Report("run"), events.split(",")[0]
    check_made_up(report.row(cycles, "mixed"), 3000 * 4000, 0.75, "wrong core type")
    check_made_up(report.row(cycles), 3000 * 8000, 5 / 8, "wrong core type")
    assert report.row(cycles, "home")["quality"] == "exact"
    assert report.value(cycles, "home") == approx(3000 * 2000, rel=0.01)
    away = report.row(cycles, "away")
    assert away["quality"] == "unavailable" and "wrong core type" in away["note"]
    intervals = Report("run", "--by", "interval").select(cycles)
    assert intervals and all(row["quality"] != "exact" for row in intervals)


def test_a_software_event_stops_with_its_group_on_the_other_kind_of_core():
    files = core_types("cpu_core", "cpu_atom")
    displaced(region("mixed", 4000, 1000), what=("-e", f"cycles,{FAULTS}"), model="", FILES=files)
    check_made_up(Report("run").row(FAULTS, "mixed"), 4000, 0.75, "wrong core type")


def test_groups_that_take_turns_make_up_for_the_other_kind_of_core():
    files = core_types("cpu_core", "cpu_atom")
    displaced(*[region("step", 1000, 500)] * 10, what=("-e", FOUR), COUNTERS=3, FILES=files)
    for event, weight in [("cycles", 3000), ("MEM_LOAD_RETIRED.L1_HIT", 500)]:
        row = Report("run").row(event, "step")
        assert float(row["value"]) == approx(weight * 10000, rel=0.03)
        assert float(row["coverage"]) < 0.52 and "wrong core type" in row["note"]


@pytest.mark.parametrize(
    "event, modifier, most, level, is_lowered",
    [
        (MISSES, "", 3, 3, False),
        (MISSES, "", 2, 2, False),
        (MISSES, ":p", 3, 1, False),
        (MISSES, ":ppp", 2, 2, True),
        (MISSES, ":P", 0, 0, False),
        (MISSES, ":precise=2", 3, 2, False),
        ("L2_RQSTS.MISS", ":pp", 3, 0, True),
        ("branch-misses", "", 3, 3, False),
        ("cycles", "", 3, 0, False),
        ("cycles:u", "pp", 3, 2, False),
    ],
)
def test_samples_are_as_precise_as_the_event_allows(event, modifier, most, level, is_lowered):
    what = ("-e", FAULTS, "--sample", f"{event}{modifier}:sa=100000")
    log = Path("samplers").resolve()
    job = displaced(region("step", 1000), what=what, WEIGHTS="10d1=2000", PRECISE=most, LOG=log)
    assert log.read_text().split()[-2:] == [str(level), "prompt"]
    assert (f"lowered to {level}" in job.stderr) == is_lowered
    assert f"precision {level}:" in Report("run", "--by", "function").row(event)["note"]


def test_samples_stored_without_times_or_precision_read_as_they_did():
    h5py = pytest.importorskip("h5py")
    displaced(region("step", 1000), what=("--sample", CYCLES))
    before = Report("run", "--by", "function").value("cycles", "work")
    with h5py.File(next(Path("run").glob("*.h5")), "r+") as file:
        totals = file["parts/0"].pop("sample_totals")
        older = totals["process", "event", "exact_count", "lost", "throttles"]
        file["parts/0/sample_totals"] = older
    report = Report("run", "--by", "function")
    assert report.value("cycles", "work") == before
    assert "exact count" in (note := report.row("cycles")["note"]) and "precision" not in note


def test_a_software_event_has_no_precision_to_speak_of():
    displaced(region("step", 1000), what=("--sample", "page-faults:pp:sa=10"), model="")
    text = prose(inst("report", "run", "--by", "function").stdout)
    assert "exact count" in text and "precision" not in text
