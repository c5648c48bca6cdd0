"""Runs inst import on a text."""

from pathlib import Path

from harness import Report, inst, prose


def remarks(text, *words, status=0):
    """What the import says on standard error."""
    Path("counts.txt").write_bytes(text.encode())
    return prose(inst("import", "counts.txt", *words, "-o", "counts.h5", status=status).stderr)


def imported(text, *words, report=()):
    remarks(text, *words)
    return Report("counts.h5", *report)


def refusal(text, *words):
    message = remarks(text, *words, status=1)
    assert not Path("counts.h5").exists()
    return message


def estimate(report, name, region=None):
    """The value and its coverage."""
    return report.value(name, region), float(report.row(name, region)["coverage"])
