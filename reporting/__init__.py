"""Shows why a document-layout model is wrong."""

import importlib
from typing import TYPE_CHECKING

from layout_report.errors import InputError, LayoutReportError, OutputError
from layout_report.version import VERSION as __version__

__all__ = ["InputError", "LayoutReportError", "OutputError", "Result", "__version__", "compare", "evaluate", "weekly"]

if TYPE_CHECKING:
    from layout_report.api import evaluate
    from layout_report.comparison.api import compare
    from layout_report.history.weekly import weekly
    from layout_report.result import Result
else:
    # Loaded on first use, so that the command is already running, and can say so, if a library fails to load.
    _MODULES = {"evaluate": "api", "compare": "comparison.api", "weekly": "history.weekly", "Result": "result"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
