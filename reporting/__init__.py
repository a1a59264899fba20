"""Shows why a document-layout model is wrong."""

from layout_report.api import evaluate
from layout_report.comparison.api import compare
from layout_report.errors import InputError, LayoutReportError, OutputError
from layout_report.history.weekly import weekly
from layout_report.result import Result
from layout_report.version import VERSION as __version__

__all__ = ["InputError", "LayoutReportError", "OutputError", "Result", "__version__", "compare", "evaluate", "weekly"]
