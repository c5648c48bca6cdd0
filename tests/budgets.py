"""Runs in which counters are read on only some entries, on any machine."""


def until_some_go_unread(measure_with, coverage_of):
    """Tightens the budget, from the default on, until the coverage is low, and returns the report.

    The budget is a share of the elapsed time, so a slow or loaded machine can afford every read.
    `measure_with` takes options and an output folder, and returns the report."""
    for percent in (1, 0.25, 0.06, 0.015, 0.004):
        options = () if percent == 1 else ("--overhead", percent)
        report = measure_with(options, f"budget-{percent}")
        if coverage_of(report) < 0.9:
            return report
    raise AssertionError("every entry was read, however small the budget")
