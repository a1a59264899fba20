"""A model's best single score threshold for one figure, by cross-validation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, PageRatio
from layout_report.metrics.content.fates import INTACT
from layout_report.metrics.diagnosis.folds import Folds
from layout_report.metrics.diagnosis.subsets import Subsets, value_on
from layout_report.metrics.evaluation import Evaluation

Figure = Literal["intact", "cote", "f1"]
THRESHOLDS = [step / 20 for step in range(1, 20)]
AS_GOOD = 0.001  # a setting within this of the best is as good, and the milder one is taken


@dataclass(frozen=True)
class BestThreshold:
    min_score: float
    page_min_score: Floats  # per page: the threshold that the other folds chose
    held_out: PageRatio  # the figure, with each page at that threshold


def best_threshold(evaluation: Evaluation, figure: Figure = "intact") -> BestThreshold:
    """The evaluation's own `min_score` stands where no other is better, as without scores or with a single page."""
    dataset, present = evaluation.dataset, evaluation.settings.min_score
    folds = Folds.of(dataset.pages)
    thresholds = nearest_first(present) if dataset.scores_rank and len(dataset.pages) > 1 else [present]
    sample = evaluation.on_pages(folds.sample)
    tried = _figure(sample, figure, [sample.dataset.predictions.score >= threshold for threshold in thresholds])

    def chosen_on(pages: Bools) -> float:
        return thresholds[first_as_good([value_on(each, pages) for each in tried])]

    page_min_score = np.array([chosen_on(pages[folds.sample]) for pages in folds.training])[folds.fold]
    (held_out,) = _figure(evaluation, figure, [dataset.predictions.score >= page_min_score[dataset.predictions.page]])
    return BestThreshold(chosen_on(np.ones(len(folds.sample), bool)), page_min_score, held_out)


def nearest_first(present: float) -> list[float]:
    return sorted({*THRESHOLDS, present}, key=lambda threshold: (round(abs(threshold - present), 9), threshold))


def first_as_good(values: list[float]) -> int:
    return int(np.argmax(np.array(values) >= max(values) - AS_GOOD))


def _figure(evaluation: Evaluation, figure: Figure, kept: list[Bools]) -> list[PageRatio]:
    subsets = Subsets(evaluation, np.any(kept, axis=0))
    if figure == "cote":
        return list(map(PageRatio.mean_of, subsets.cote(kept)))
    if figure == "f1":
        return [evaluation.detection.page_counts(is_kept).ratios["f1"] for is_kept in kept]
    return [subsets.share_of(fate == INTACT) for fate in subsets.fates(kept)]
