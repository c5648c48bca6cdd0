"""Finding one's way in the page: choices, links, the keyboard, narrow windows and paper."""

import base64
import shutil
from pathlib import Path

import pytest
from browsers import ActionChains, Keys
from harness import Report, inst, prose, run


def test_a_choice_holds_in_every_view(page, synthetic):
    job = synthetic().with_suffix("")
    page.open(synthetic(), view="ranks")
    for section, name, level in ("#nodes", "node3", "node"), ("#ranks", "rank 9", "rank"):
        page.view("Ranks")
        page.click(f"{section} .name", name)
        page.view("Regions")
        calls = Report(job, "--by", level).value(
            "calls", "MPI_Waitall", **{level: name.split()[-1]}
        )
        assert float(page.row("#regions", "MPI_Waitall")["Calls"]) == calls
        page.click("#regions .name", "MPI_Waitall")
        page.view("MPI")
        for table in "#sites", "#sizes":
            assert {row["name"] for row in page.rows(table)} == {"MPI_Waitall"}
            assert sum(float(row["Calls"]) for row in page.rows(table)) == calls
        page.view("Metrics")
        assert page.texts("#metrics .scope") == ["MPI_Waitall", name]
        page.click("#clear")
        assert page.state() == {"view": "metrics"}


def test_a_rank_has_its_own_time_axis_and_stacks(page, recorded):
    page.open(recorded("root_writes"), view="time")
    for rank, writes in ("rank 0", True), ("rank 1", False):
        page.choose("#ranks-choice", rank)
        assert ("Writing files" in page.texts(".lane-name")) == writes
    shares = []
    for rank in 0, 1:
        page.open(recorded("root_writes"), view="stacks", rank=rank)
        shares.append(float(page.row("#functions", "in MPI")["Own share"].strip("~%")))
    assert shares[0] < shares[1]


@pytest.mark.parametrize(
    "name, view, proof",
    [
        ("triangle", "ranks", "#heat .reading"),
        ("root_writes", "files", "#files .chosen .name"),
        ("scalars", "mpi", "#sizes .chosen .name"),
        ("critical", "mpi", "#sites .chosen .name"),
        ("history", "time", "#timeline .lane-name.chosen"),
        ("tiny_loops", "regions", "#regions .chosen .name"),
    ],
)
def test_a_finding_leads_to_its_proof_whatever_is_chosen(page, recorded, name, view, proof):
    page.open(recorded(name), filter="no such name", open="none", closed="r0", time="0-0.1", rank=1)
    page.click(".proof")
    assert page.state()["view"] == view and not {"filter", "time", "rank"} & set(page.state())
    assert page.is_in_sight(page.one(proof))


def test_a_link_brings_a_far_row_into_sight(page, synthetic):
    page.open(synthetic(regions=90), view="regions", open="all")
    page.click("#regions tr:last-child .name")
    name = page.one("#regions .chosen .name").text
    page.open(synthetic(regions=90), **page.state(), mark="row")
    assert page.is_in_sight(page.one("#regions .name", name))


def test_the_address_holds_the_view_for_links_reloading_and_back(page, synthetic):
    page.open(synthetic())
    page.click("nav a", "Regions")
    page.one("#filter").send_keys("k")
    page.press("e")
    page.click("#regions th button", "Region")
    page.click("#regions .name", "kernel 12")
    page.choose("#ranks-choice", "node3")
    state, shown = page.state(), page.text("main")
    page.browser.refresh()
    assert page.text("main") == shown and page.one("#filter").get_attribute("value") == "ke"
    page.browser.back()
    page.until(lambda: not page.all("#regions .scope"))
    assert page.texts("#regions .chosen .name") == ["kernel 12"]
    page.browser.back()
    page.browser.back()
    page.until(lambda: page.all("#findings"))
    assert page.open(synthetic(), **state).text("main") == shown


def test_a_mangled_address_shows_the_whole(page, recorded):
    junk = dict.fromkeys(
        "region rank node time frame quantity peers function sort-regions".split(), "<x"
    )
    page.open(recorded("slabs"), view="nothing", **junk)
    for label in page.texts("nav a"):
        page.view(label)
        assert page.all("main section") and not page.all("#choices .active")


def test_the_filter_finds_shown_names_and_branches_still_open(page, synthetic, recorded):
    page.open(synthetic(), view="regions", filter="PHASE 2")
    assert page.texts("#regions .name") == ["synthetic", "phase 21"]
    page.all("#regions button.toggle")[1].send_keys(Keys.ENTER)
    page.click("#regions .name", "kernel 29")
    assert len(page.texts("#regions .name")) == 10
    page.open(recorded("tiny_loops"), view="regions")
    shown = page.texts("#regions .name")[1]
    assert shown in page.open(recorded("tiny_loops"), view="regions", filter=shown).texts(".name")


def test_sorting_and_folding_by_keyboard(page, synthetic):
    page.open(synthetic(), view="regions").one("#collapse-all").send_keys(Keys.ENTER)
    page.one("#regions th button").send_keys(Keys.ENTER)
    assert page.texts("#regions .name")[3:] == ["phase 1", "phase 11", "phase 21"]
    page.press(Keys.ENTER)
    assert page.texts("#regions .name")[1] == "phase 21"


def test_every_column_and_missing_value_explains_itself(page, recorded):
    page.open(recorded("slabs"))
    for label in page.texts("nav a"):
        page.view(label)
        unexplained = """return [...document.querySelectorAll("th, .value")]
            .filter((e) => e.matches("th") ? e.textContent : /n\\/a|[~?]/.test(e.textContent))
            .filter((e) => !e.matches("[data-tip][tabindex], :has([data-tip])")).map((e) => e.textContent)"""
        assert page.script(unexplained) == []
        assert "division by zero" not in page.browser.page_source
        assert "A measure that this run recorded" not in page.one("main").get_attribute("innerHTML")


def test_a_ratio_to_nothing_says_what_was_missing(page):
    counts = {"busy": (100, 50), "idle": (100, 0)}
    rows = [f"{name},cycles,{a}\n{name},instructions,{b}\n" for name, (a, b) in counts.items()]
    Path("counts.csv").write_text("region,event,count\n" + "".join(rows))
    inst("import", "counts.csv", "--arch", "skx", "-o", "counts.h5")
    inst("report", "counts.h5", "-m", "cpi", "-o", "page.html")
    page.open(Path("page.html").resolve(), view="regions")
    cause = "a ratio to “Instructions Retired”, and there was none of that here"
    page.one("#regions .name", "idle").send_keys(Keys.ARROW_RIGHT)
    for _ in range(page.texts("#regions th").index("CPI") - 1):
        page.press(Keys.ARROW_RIGHT)
    cell = page.browser.switch_to.active_element
    assert cell.text == "n/a" and cause in page.one("#tip").text
    page.press(Keys.ESCAPE)
    assert not page.one("#tip").is_displayed()
    ActionChains(page.browser, duration=0).move_to_element(cell).perform()
    assert cause in page.one("#tip").text


def test_names_stay_in_sight_in_a_narrow_window(page, narrow, synthetic, recorded):
    page.open(synthetic(), view="regions")
    page.script("document.querySelector('.scroll').scrollTo(9999, 0); scrollTo(0, 150)")
    assert page.script("return document.querySelector('.scroll').scrollLeft") > 200
    assert page.is_in_sight(page.one("#regions .name")) and page.is_in_sight(
        page.all("#regions th")[-1]
    )
    page.open(recorded("slabs"))
    for label in page.texts("nav a"):
        page.view(label)
        assert page.script("return document.documentElement.scrollWidth <= innerWidth"), label


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext could not be found")
def test_printing_keeps_every_row_and_column(page, synthetic):
    rows = page.open(synthetic(), view="regions", open="all").rows("#regions")
    page.click("#collapse-all")
    Path("page.pdf").write_bytes(base64.b64decode(page.browser.print_page()))
    lines = [
        prose(line) for line in run("pdftotext", "-layout", "page.pdf", "-").stdout.splitlines()
    ]
    assert len(rows) > 30 and len(rows[0]) > 12
    for row in rows:
        own = " ".join(line for line in lines if line.startswith(row["name"] + " "))
        assert [label for label in list(row)[2:] if row[label] not in own] == [], row["name"]
    assert {"Findings", "Call sites", "Nodes", "How this was measured"} <= set(lines)
    page.until(lambda: len(page.all("#regions .name")) < len(rows))
