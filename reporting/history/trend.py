"""One model's runs on a common footing: the latest settings, and the pages whose truth they all share."""

import datetime
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from layout_report.history.figures import OF_CLASSES, Key, figures_of
from layout_report.history.run_file import read_inputs
from layout_report.history.store import StoredRun
from layout_report.metrics.arrays import Floats
from layout_report.metrics.batches import in_parallel
from layout_report.metrics.comparison.alignment import Prints, only_pages
from layout_report.metrics.comparison.changes import GROUP_METRICS
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.settings import Settings

_LEAST_SHARE = 0.5  # of the latest run's pages, for a trend to go further back


@dataclass(frozen=True)
class Trend:
    model: str
    runs: list[StoredRun]  # oldest first
    figures: list[dict[Key, float]]  # per run
    prints: Prints  # of the pages that the figures are taken over

    @classmethod
    def of(cls, runs: list[StoredRun], settings: Settings) -> Self:
        """Runs are scored again only where their stored figures are for other settings or pages."""
        shared, kept = runs[-1].prints, []
        for run in reversed(runs):
            narrower = shared if np.array_equal(shared, run.prints) else np.intersect1d(shared, run.prints)
            if len(narrower) >= _LEAST_SHARE * len(runs[-1].prints):
                shared = narrower
                kept.append(run)
        kept.reverse()

        def figures(run: StoredRun) -> dict[Key, float]:
            if run.settings == settings and len(run.prints) == len(shared):
                return run.figures
            pages = np.flatnonzero(np.isin(run.prints, shared))
            return figures_of(Evaluation(only_pages(read_inputs(run.path).dataset, pages), settings))

        return cls(runs[-1].header.model, kept, in_parallel(figures, kept), shared)

    @property
    def pages(self) -> int:
        return len(self.prints)

    @property
    def dates(self) -> list[datetime.date]:
        return [run.date for run in self.runs]

    @property
    def classes(self) -> list[str]:
        return [name for metric, name, _ in self.figures[-1] if name is not None and metric == "ap"]

    @property
    def summary(self) -> dict[str, Any]:
        """The trend's row of the JSON file. Every list has an entry per run."""
        return {
            "model": self.model,
            "pages": self.pages,
            "dates": self.dates,
            "benchmark": {key: self.series(key) for key in GROUP_METRICS},
            "classes": {name: {key: self.series(key, name) for key in OF_CLASSES} for name in self.classes},
        }

    def series(self, metric: str, class_name: str | None = None, at: str | None = None) -> Floats:
        return np.array([figures.get((metric, class_name, at), np.nan) for figures in self.figures])

    def nearest(self, metric: str, class_name: str | None, at: str | None) -> Key:
        """That figure or, if runs do not store it, the F1 of its class or slice."""
        key = (metric, class_name, at)
        return key if key in self.figures[-1] else ("f1", class_name, None if class_name else at)
