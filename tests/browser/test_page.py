"""The HTML report in headless Chromium."""

import json
import os
import shutil

import pytest
from harness import BUILD, TESTS, inst, measure, ranks_program, run, scenes

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="chromedriver is missing")

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,1000""".split()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in [*FLAGS, profile, *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    """Loads a report, and afterwards checks that it logged and fetched nothing."""
    address = (tmp_path / "page.html").as_uri()

    def load(*words):
        inst("report", *words, "-o", "page.html")
        browser.get(address)
        return lambda selector: browser.find_elements("css selector", selector)

    yield load
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    fetched = {r["request"]["url"] for r in requests if r["documentURL"] == address}
    assert fetched - {"data:,"} == {address}


def texts(elements):
    return [element.text for element in elements]


def test_sorts_expands_and_switches_by_keyboard(page):
    run(BUILD / "tests/bench/synthetic_job", "job", 5, 8, 4, 30)
    find = page("job", "-a", "overview", "-a", "flops", "--set", "peak_bandwidth=2e10")
    assert "Slow Node" in find("#findings")[0].text
    find("#collapse-all")[0].send_keys(webdriver.Keys.ENTER)
    find("#grid th button")[0].send_keys(webdriver.Keys.ENTER)
    assert texts(find("#grid .name")) == ["synthetic", "phase 1", "phase 11", "phase 21"]
    find("#grid th button")[0].send_keys(webdriver.Keys.ENTER)
    assert texts(find("#grid .name"))[1] == "phase 21"
    find("#grid button.toggle")[1].send_keys(webdriver.Keys.ENTER)
    assert texts(find("#grid .name"))[2] == "kernel 29"
    before = find("#heat-reading")[0].text
    find("#heat-quantity")[0].send_keys("CPI")
    assert "CPI" in find("#heat-map")[0].get_attribute("aria-label")
    assert find("#heat-reading")[0].text != before
    find("#heat-map")[0].send_keys(webdriver.Keys.ARROW_LEFT)
    assert find("#heat-reading")[0].text.startswith("rank ")
    next(button for button in find("#grid th button") if button.text == "CPI").send_keys("")
    assert 'query("Clockticks")' in find("#tip")[0].text


def test_hot_lines_and_hostile_names(page):
    measure(scenes(), "names", "</script><b id=x>", what=("--sample", "page-faults:sa=1"))
    find = page("run")
    assert "</script><b id=x>" in texts(find("#grid .name")) and not find("#x")
    assert "work.h:" in find("#hot")[0].text


def test_shares_add_up_and_hold_the_waiting(page):
    find = page(TESTS / "data/findings/threads.h5")
    find("#expand-all")[0].click()
    shares = [float(text.rstrip("%")) for text in texts(find("#grid .share"))]
    assert sum(shares) == pytest.approx(100, abs=0.05 * len(shares))
    team = shares.index(max(shares))
    assert 10 < float(find("#grid .waiting")[team].text.rstrip("%")) < shares[team]


def test_a_partial_run_says_so(page):
    measure(ranks_program(), "abort", ranks=2, status=None)
    assert "MPI_Abort" in page("run")("#ending")[0].text


def test_imported_counts_get_a_roofline_or_nothing_broken(page, tmp_path):
    counts = {
        "RETIRED_SSE_AVX_FLOPS:ANY": 8000000000,
        "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:MEM_IO_LCL:MEM_IO_RMT": 50000000,
    }
    lines = [f"{count} {event}" for event, count in counts.items()]
    (tmp_path / "perf.txt").write_text("\n".join([*lines, "2.0 seconds time elapsed"]))
    inst("import", "perf.txt", "--arch", "zen3", "-o", "perf.h5")
    find = page("perf.h5", "-a", "flops", "--set", "peak_bandwidth=2e10,peak_flops=5e10")
    assert len(find("#roofline circle")) == 1 and find("#roofline .roof")
