import signal

import pytest

# These need root, an emulator, a browser, another glibc or time, and have make targets of their own.
collect_ignore = ["bench", "browser", "cluster", "endurance", "glibc", "install", "manual", "pmu"]


def pytest_configure():
    """A shell's background job ignores some signals, and the programs would inherit that."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        count = {kind: len(reports) for kind, reports in reporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        print(
            f"{count.get('passed', 0)} passed, {failed} failed, {count.get('skipped', 0)} skipped"
        )
