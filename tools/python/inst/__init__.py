"""Marks regions in a Python program for inst, and loads inst's results as pandas DataFrames."""

from .regions import region
from .results import ReportError, ReportWarning, load

__all__ = ["ReportError", "ReportWarning", "load", "region"]
