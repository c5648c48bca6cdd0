"""Each view of the page shows what inst report does."""

import ctypes
import json
import os
import platform
import random
import re
from pathlib import Path

import pytest
from browsers import ActionChains, Keys
from harness import (
    SOURCE,
    TESTS,
    Report,
    compiled,
    inst,
    measure,
    plain,
    ranks_program,
    scenes,
    standin,
    summary_of,
)
from pytest import approx

VIEWS = [
    "Regions",
    "Over time",
    "Call stacks",
    "Source",
    "Ranks",
    "MPI",
    "Files",
    "Metrics",
    "About",
]
HOSTILE = "</script><b id=x>"


def report(*words):
    inst("report", *words, "-o", "page.html")
    return Path("page.html").resolve()


def percent(text):
    return float(text.strip("~%+?"))


class Figure(ctypes.Structure):
    _fields_ = [("text", ctypes.c_char * 48)]


@pytest.fixture(scope="session")
def figure():
    """The command's own figure_of()."""
    support = [SOURCE / f"libinst/support/{name}.c" for name in ("text", "base")]
    flags = ["-shared", "-fPIC", f"-I{SOURCE}", f"-I{SOURCE / 'libinst'}", *support, "-lm"]
    function = ctypes.CDLL(plain("../tools/support/figure.c", *flags)).figure_of
    function.restype, function.argtypes = Figure, [ctypes.c_double, ctypes.c_char_p]
    return lambda number, unit: function(number, unit.encode()).text.decode()


def test_the_page_writes_numbers_as_the_text_does(page, synthetic, figure):
    chance = random.Random(1)
    numbers = [0, 0.125, 1.125, 112500, 0.9996, 999.7, 99999.7, -1e-7, 35999, 3e25]
    numbers += [chance.choice([1, -1]) * 10 ** chance.uniform(-11, 22) for _ in range(300)]
    numbers += [chance.randrange(4000) / 8 for _ in range(100)]
    units = list(json.loads(page.open(synthetic()).text("#data"))["figures"]["scales"])
    cases = [(number, unit) for number in numbers for unit in units]
    # As text, since geckodriver changes a number's last bit.
    script = "return JSON.parse(arguments[0]).map((pair) => figure(...pair))"
    written = page.script(script, json.dumps(cases))
    assert {"", "s", "bytes", "fraction"} < set(units)
    assert written == [figure(*case) for case in cases]


def test_it_opens_with_the_findings_and_the_split(page, recorded, figure):
    path = recorded("triangle")
    rows, (finding,) = (
        Report(path.with_suffix(".h5")),
        summary_of(path.with_suffix(".h5"))["findings"],
    )
    page.open(path)
    assert finding["evidence"] in page.text("#findings")
    assert all(page.is_in_sight(page.one(title)) for title in ("#findings h3", "#split .part-name"))
    assert page.texts("#split .part")[3].endswith(figure(rows.value("split_openmp"), "s"))
    assert sum(map(percent, page.texts("#split b"))) == approx(100, abs=0.4)


def test_shares_add_up_and_hold_the_waiting(page):
    page.open(report(TESTS / "data/findings/threads.h5"), view="regions", open="all")
    rows = page.rows("#regions")
    assert sum(percent(row["Share"]) for row in rows) == approx(100, abs=0.05 * len(rows))
    team = max(rows, key=lambda row: percent(row["Share"]))
    assert 10 < percent(team["Of it, waiting"]) < percent(team["Share"])


def test_dragging_a_range_filters_the_rest(page, recorded, figure):
    path = recorded("stiffening")
    rows = Report(path.with_suffix(".h5"), "--by", "interval")
    chart = page.open(path, view="time").one("#timeline svg")
    drag = ActionChains(page.browser, duration=0).move_to_element(chart).click_and_hold()
    drag.move_by_offset(150, 0).move_by_offset(150, 0).release().perform()
    start, end = map(float, page.state()["time"].split("-"))
    length = summary_of(path.with_suffix(".h5"))["time"]
    assert (start, end) == approx((0.5 * length, 0.76 * length), abs=0.06 * length)

    def within(name, region=None):
        own = rows.select(name, region)
        middles = [(float(row["start"]) + float(row["end"])) / 2 for row in own]
        return sum(
            float(row["value"]) for row, at in zip(own, middles, strict=True) if start <= at <= end
        )

    page.view("Overview")
    shown = page.texts("#split .part > :last-child")[0]
    assert shown in {figure(within("split_computing") * near, "s") for near in (0.9995, 1, 1.0005)}
    assert page.texts("#hottest .scope") == ["whole run"]
    page.view("Regions")
    region = page.rows("#regions")[1]
    assert region["Calls"] == figure(within("calls", region["name"]), "calls")
    page.click("#range-choice")
    assert "time" not in page.state() and "Share" in page.rows("#regions")[0]
    page.one("#course svg").send_keys(Keys.ARROW_LEFT)
    assert "computing: " in page.one("#tip").text
    page.press(Keys.SHIFT, Keys.ARROW_LEFT)
    assert page.all("#range-choice")


def test_the_flame_graph_is_to_scale_and_zooms(page, recorded):
    path = recorded("two_phases")
    rows = Report(path.with_suffix(".h5"), "--by", "stack")
    page.open(path, view="stacks")
    top = page.rows("#functions")[0]
    own = sum(float(row["value"]) for row in rows.select("CPU Time", top["name"], "self"))
    assert percent(top["Own share"]) == approx(100 * own / rows.value("CPU Time"), abs=0.11)
    whole, frame = page.one(".frame").rect["width"], page.one(".frame", top["name"])
    boxes = page.all(f".frame[aria-label='{top['name']}']")
    totals = [float(row["value"]) for row in rows.select("CPU Time", top["name"])]
    assert sum(box.rect["width"] for box in boxes) / whole == approx(
        sum(totals) / rows.value("CPU Time"), abs=0.01
    )
    assert frame.rect["width"] < 0.98 * whole and "relative standard error" in page.tip_of(frame)
    frame.click()
    assert page.one(".frame", top["name"]).rect["width"] == approx(whole, abs=1)


def test_source_stands_beside_its_hot_lines_and_stays_text(page):
    Path("<i id=x>.c").write_text(
        "#include <stdlib.h>\n"
        "__attribute__((noinline)) void hot(volatile char *at) {\n"
        f"    for (long i = 0; i < 3000; i++) at[i << 12] = 1; /* {HOSTILE} */\n"
        "}\n" + "\n" * 8 + "/* cold secret */\n" + "\n" * 8
        + "int main(void) { hot(malloc(3000 << 12)); }\n"
    )  # fmt: skip
    program = compiled(Path("<i id=x>.c").resolve(), compiler="gcc")
    measure(program, what=("--sample", "page-faults:sa=1"))
    page.open(report("run"), view="source")
    assert page.rows("#source")[0]["name"] == "hot" and "<i id=x>.c" in page.text("#listing h3")
    number, share, _, code = page.texts("#listing .hottest td")
    assert number == "3" and percent(share) > 1 and HOSTILE in code and not page.all("#x")
    assert "cold secret" not in Path("page.html").read_text()
    page.open(report("run", "--no-source"), view="source")
    assert page.texts("#listing .hottest td")[::3] == ["3", ""]
    assert "--no-source" in page.text("#listing")


def test_names_stay_text(page):
    measure(scenes(), "names", HOSTILE, "__proto__", os.fsdecode(b"bad\xff"))
    page.open(report("run"))
    for view in VIEWS:
        page.view(view)
        assert not page.all("#x")
    page.view("Regions")
    assert {HOSTILE, "__proto__", "bad\\xff"} < set(page.texts("#regions .name"))


def test_sites_sizes_and_peers(page, synthetic, figure):
    job = synthetic().with_suffix("")
    page.open(synthetic(), view="mpi")
    for level, section in ("site", "#sites"), ("size", "#sizes"):
        times = [float(row["value"]) for row in Report(job, "--by", level).select("thread_time")]
        shown = [row["Total time"] for row in page.rows(section)]
        assert shown == [figure(time, "s") for time in sorted(times, reverse=True)]
    assert page.row("#sites", "MPI_Allreduce")["Most waited for"].startswith("rank 2 ")
    assert len(page.all("#sizes .column")) == 4
    pairs = Report(job, "--by", "peer")
    page.one("#peers svg").send_keys(Keys.ARROW_UP, Keys.ARROW_DOWN)
    rank, peer, shown = re.fullmatch(
        r"Rank (\d+) to rank (\d+): (.*)\.", page.text("#peers .reading")
    ).groups()
    assert shown == figure(pairs.value("bytes", rank=rank, peer=peer, kind=""), "bytes")
    page.press(Keys.ENTER)
    assert page.state()["rank"] == rank


def test_files(page, recorded, figure):
    path = recorded("root_writes")
    written = Report(path.with_suffix(".h5"), "--by", "file").select("written_bytes")
    most = max(written, key=lambda row: float(row["value"]))
    first = page.open(path, view="files").rows("#files")[0]
    assert (first["File"], first["Written"]) == (
        most["file"],
        figure(float(most["value"]), "bytes"),
    )
    page.choose("#ranks-choice", "rank 1")
    assert most["file"] not in page.text("#files")


@pytest.mark.parametrize("per_node", [8, 60], ids=["ranks", "groups"])
def test_the_heat_map_knows_nodes_and_mpi_calls(page, synthetic, per_node):
    page.open(synthetic(per_node=per_node), view="ranks")
    assert " on node3, thread " in page.text("#heat .reading")
    assert "node4" in page.texts("#heat text") and page.rows("#nodes")[0]["name"] == "node3"
    page.choose("#heat-quantity", "CPI")
    page.choose("#heat-quantity", "Working time")
    page.choose("#region-choice", "MPI_Waitall")
    assert page.one("#heat svg").get_attribute("aria-label").startswith("Time of MPI_Waitall")
    assert re.search(r": [1-9]", page.text("#heat .reading").split(" on ")[1])


def test_a_job_of_many_nodes_is_shown_by_node(page, synthetic):
    page.open(synthetic(nodes=257, per_node=1, regions=2), view="ranks", rank=3)
    assert "ranks 2–3 on nodes node2 to node3" in page.text("#heat .reading")
    assert page.texts("#nodes .chosen .name") == ["nodes node2 to node3"]


def test_a_partial_run_lists_the_ranks_at_each_place(page):
    measure(ranks_program(), "abort", ranks=3, status=None)
    page.open(report("run"))
    assert "Rank 1: called MPI_Abort" in page.text("#ending") and page.all("#title .badge")
    was_open = [
        row for row in Report("run", "--by", "rank").select("calls") if "still open" in row["note"]
    ]
    listed = [
        (row["name"].split(" › ")[-1].split(",")[0], rank)
        for row in page.rows("#ending")
        for first, last in re.findall(r"(\d)(?:–(\d))?", row["Ranks"])
        for rank in range(int(first), int(last or first) + 1)
    ]
    assert listed and sorted(listed) == sorted(
        (row["region"], int(row["rank"])) for row in was_open
    )


def count_on_standin(analysis):
    if platform.machine() != "x86_64":
        pytest.skip("forces an x86 model")
    steps = compiled("programs/phases.c", "-fopenmp", compiler="instcc", env={"INST_CC": "gcc"})
    rig = standin("none", WEIGHTS="3c=100,c0=50,1a4=600,2a4=240", COUNTERS=7)
    what = ("--arch", "emr", "--set", "smt_on=0", "-a", analysis, "--exact")
    measure(steps, "serial", 400, 1, what=what, env=rig)


def test_the_roofline_names_its_points_and_roofs(page):
    count_on_standin("flops")
    page.open(report("run", "--set", "peak_bandwidth=2e10,peak_flops=5e10"), view="metrics")
    assert {"phases", "first", "second"} <= set(page.texts("#roofline .point-name"))
    assert page.texts("#roofline .roof-name") == ["memory: 20.0 GB/s", "arithmetic: 50.0 GF/s"]
    assert "operations per byte" in page.tip_of(page.one("#roofline a[data-tip^=first]"))
    ActionChains(page.browser).send_keys(Keys.ENTER).perform()
    assert page.texts("#metrics .scope") == ["first"]


def test_general_exploration_leads_with_its_tree(page):
    count_on_standin("general-exploration")
    page.open(report("run"))
    assert page.one("main section").get_attribute("id") == "tree"
    assert "Back-end Bound Pipeline Slots" in page.texts("#tree .label")
    assert len(page.all(".finding")) == 3
    page.click("#findings > button")
    assert len(page.all(".finding")) == len(summary_of("run")["findings"])
    page.script("[...document.querySelectorAll('.proof[href*=metrics]')].at(-1).click()")
    label = page.one("#metrics .chosen .label")
    assert label.text == page.state()["mark"] and page.is_in_sight(label)


@pytest.mark.parametrize("name", ["format-1.h5", "format-2.journal"])
def test_an_old_result_says_what_each_view_lacks(page, name):
    page.open(report(TESTS / "data" / name))
    lacks = {}
    for view in VIEWS:
        page.view(view)
        lacks[view] = page.text(".absent")
        assert all(
            section.find_elements("css selector", ".head ~ *") for section in page.all("section")
        )
    assert not lacks["Regions"].replace(lacks["Over time"], "") and not lacks["Ranks"]
    assert "floating-point operations" in lacks["Metrics"]
    if name == "format-1.h5":
        assert "no time axis" in lacks["Over time"] and "no call stacks" in lacks["Call stacks"]
        assert "no record of sites" in lacks["MPI"] and "no record of files" in lacks["Files"]
