"""How long a page takes to load, and each view to be drawn, in the browsers that are here."""

import importlib
import statistics
import sys
from pathlib import Path

from harness import TESTS

# Milliseconds from the start of loading, or from a click on a view, until the next frame is drawn.
UNTIL_DRAWN = """const [view, done] = arguments, begun = view === null ? 0 : performance.now();
    document.querySelectorAll("nav a")[view]?.click();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - begun)));"""


def time_page(path, rounds=3):
    sys.path.append(str(TESTS / "browser"))
    browsers = importlib.import_module("browsers")
    for name in browsers.NEEDS:
        if lacking := browsers.lacking(name):
            print(f"  {name}: not timed without {' and '.join(lacking)}")
            continue
        with browsers.launch(name) as browser:
            browser.set_window_size(*browsers.WIDE)
            loads = []
            for number in range(rounds):
                browser.get(f"{path.as_uri()}?{number}")
                loads.append(browser.execute_async_script(UNTIL_DRAWN, None))
            labels = browsers.Page(browser).texts("nav a")
            views = [browser.execute_async_script(UNTIL_DRAWN, at) for at in range(len(labels))]
        print(
            f"  {name}: usable after {statistics.median(loads) / 1e3:.2f} s;"
            f" the slowest view, {labels[views.index(max(views))]}, takes {max(views) / 1e3:.2f} s"
        )


if __name__ == "__main__":
    time_page(Path(sys.argv[1]).resolve())
