import functools
import lzma

import browsers
import pytest
from harness import BUILD, TESTS, inst, run

BROWSERS = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in browsers.NEEDS]


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    if lacking := browsers.lacking(request.param):
        pytest.skip(f"{' and '.join(lacking)} could not be found")
    with browsers.launch(request.param) as driver:
        driver.set_window_size(*browsers.WIDE)
        yield driver


@pytest.fixture
def page(browser):
    page = browsers.Page(browser)
    yield page
    page.check()


@pytest.fixture
def narrow(browser):
    browser.set_window_size(*browsers.NARROW)
    yield
    browser.set_window_size(*browsers.WIDE)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The page of a recorded run of tests/diagnosis, with the run beside it as .h5."""
    folder = tmp_path_factory.mktemp("recorded")

    @functools.cache
    def page_of(name):
        packed = TESTS / f"data/diagnosis/{name}.h5.xz"
        (folder / f"{name}.h5").write_bytes(lzma.decompress(packed.read_bytes()))
        inst("report", f"{name}.h5", "-o", f"{name}.html", cwd=folder)
        return folder / f"{name}.html"

    return page_of


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    """The page of a made-up job whose fourth node is slow, with the job beside it."""
    folder = tmp_path_factory.mktemp("synthetic")

    @functools.cache
    def page_of(nodes=5, per_node=8, regions=30):
        job = folder / f"job-{nodes}-{per_node}-{regions}"
        run(BUILD / "tests/bench/synthetic_job", job, nodes, per_node, 2, regions, 4, 5)
        inst("report", job, "-a", "overview,efficiency", "-o", f"{job}.html")
        return job.with_suffix(".html")

    return page_of
