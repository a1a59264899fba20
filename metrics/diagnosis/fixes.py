"""Fixes that need no retraining: chosen on half of the documents, and measured on the other half."""

import zlib
from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, mean_of_defined, ratio
from layout_report.metrics.diagnosis.cote_change import Edits, Stock, net_area_changes
from layout_report.metrics.diagnosis.post_processing import SETTINGS, PostProcessor, Recipe, Rule
from layout_report.metrics.diagnosis.threshold_curve import map50_above, sweep_thresholds, thresholds_to_try
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Pages
from layout_report.metrics.polygons import shapes_of

# A gain is the change in COTe plus that in F1. Less than this is noise, and so is a fall of less than this.
NOTICEABLE = 0.005


@dataclass(frozen=True)
class Scores:
    cote: float
    f1: float
    map: float

    def __sub__(self, other: "Scores") -> "Scores":
        return Scores(self.cote - other.cote, self.f1 - other.f1, self.map - other.map)

    @property
    def helps(self) -> bool:
        """Of a change: COTe and F1 gain more than mAP loses, and neither of them falls."""
        cote, f1, map_ = np.nan_to_num([self.cote, self.f1, self.map])
        return bool(cote + f1 + min(map_, 0) >= NOTICEABLE and min(cote, f1) > -NOTICEABLE)


@dataclass(frozen=True)
class Fix:
    recipe: Recipe
    dropped: int  # boxes that it takes out of the kept ones, on all pages; negative where a lower threshold adds some
    change: Scores  # on the half that had no say in the recipe
    recommended: bool


@dataclass(frozen=True)
class Fixes:
    unit: str  # what was halved: "documents", or "pages" where there is one document
    single: dict[Rule, Fix]  # each rule at its best setting; there is no threshold without scores
    best: Fix | None  # the recommended rules together
    promised: Scores  # the whole benchmark after `best`, scored at `min_score`
    min_score: float
    survivors: Ints  # the predictions that `best` leaves
    curve: dict[str, Floats]  # on all pages: threshold, cote, f1, precision, recall, map50; empty without scores


def find_fixes(evaluation: Evaluation) -> Fixes | None:
    """None for a single page, which cannot be halved."""
    if len(evaluation.dataset.pages) < 2:
        return None
    return _Search(evaluation).run()


def choosing_half(pages: Pages) -> tuple[str, Bools]:
    """Which pages choose the settings. It follows from the names, so that the order of a file does not matter."""
    unit, names, index = "documents", pages.documents.names, pages.documents.index
    if len(names) < 2:
        unit, names, index = "pages", pages.names, np.arange(len(pages))
    shuffled = np.argsort([zlib.crc32(name.encode(errors="replace")) for name in names], kind="stable")
    chooses = np.zeros(len(names), bool)
    chooses[shuffled[::2]] = True
    return unit, chooses[index]


class _Trial:
    """One recipe, applied."""

    def __init__(self, search: "_Search", recipe: Recipe) -> None:
        evaluation = search.evaluation
        self.recipe = recipe
        self.in_file, self.is_kept = search.processor.apply(recipe)
        self._detection = evaluation.detection if self.in_file.all() else evaluation.detection.among(self.in_file)
        self._counts = self._detection.page_counts(self.is_kept)
        changed = [
            np.flatnonzero(self.is_kept & ~evaluation.is_kept),
            np.flatnonzero(~self.is_kept & evaluation.is_kept),
        ]
        edits = [Edits(search.stock, 0 * boxes, boxes, sign) for boxes, sign in zip(changed, (1, -1), strict=True)]
        _, page, change = net_area_changes(evaluation.units, evaluation.kept_on_page, edits)
        self._page_cote = evaluation.page_cote["cote"].copy()
        self._page_cote[page] += ratio(change, evaluation.units.area[page])

    def scores(self, pages: Bools, *, with_map: bool = True) -> Scores:
        map_ = self._detection.class_ap(pages - 1).mean_over_classes(1)[0] if with_map else np.nan
        return Scores(
            float(mean_of_defined(self._page_cote[pages])), float(self._counts.of_pages(pages).f1), float(map_)
        )


class _Search:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        dataset, min_score = evaluation.dataset, evaluation.settings.min_score
        self.unit, self.chooses = choosing_half(dataset.pages)
        self.processor = PostProcessor(dataset.predictions, evaluation.detection.table.rank, min_score)
        self.thresholds = thresholds_to_try(min_score)
        shapes = shapes_of(dataset.predictions, dataset.pages.size)
        shapes = shapes.take(np.flatnonzero(dataset.predictions.score[shapes.source] >= self.thresholds[0]))
        self.stock = Stock.of(evaluation.units, shapes.clipped(dataset.pages.size), len(dataset.predictions))
        self.untouched = _Trial(self, {})
        self.before = self.untouched.scores(self.chooses, with_map=False)
        self.held_out_before = self.untouched.scores(~self.chooses)

    def run(self) -> Fixes:
        trials: dict[Rule, _Trial] = {}
        curve: dict[str, Floats] = {}
        if len(np.unique(self.evaluation.dataset.predictions.score)) > 1:
            threshold, curve = self._best_threshold()
            trials["threshold"] = _Trial(self, {} if threshold is None else {"threshold": threshold})
        for rule, settings in SETTINGS.items():
            trials[rule] = max((_Trial(self, {rule: setting}) for setting in settings), key=self._gain)
        single = {rule: self._measured(trial) for rule, trial in trials.items()}
        chosen, best = self._combined([trials[rule] for rule, fix in single.items() if fix.recommended], single)
        min_score = min(chosen.recipe.get("threshold", np.inf), self.evaluation.settings.min_score)
        promised = chosen.scores(np.ones(len(self.chooses), bool))
        return Fixes(self.unit, single, best, promised, min_score, np.flatnonzero(chosen.in_file), curve)

    def _gain(self, trial: _Trial) -> float:
        change = trial.scores(self.chooses, with_map=False) - self.before
        return float(_gain(np.array(change.cote), np.array(change.f1)))

    def _measured(self, trial: _Trial) -> Fix:
        unchanged = trial.in_file.all() and np.array_equal(trial.is_kept, self.evaluation.is_kept)
        change = (self.held_out_before if unchanged else trial.scores(~self.chooses)) - self.held_out_before
        dropped = len(self.evaluation.kept_rows) - int(trial.is_kept.sum())
        return Fix(trial.recipe, dropped, change, recommended=self._gain(trial) > 0 and change.helps)

    def _best_threshold(self) -> tuple[float | None, dict[str, Floats]]:
        """The threshold, or None if the present one is as good; and the curve."""
        sweep = sweep_thresholds(self.evaluation, self.stock, self.thresholds)
        gain = _gain(sweep.mean_cote(self.chooses) - self.before.cote, sweep.counts(self.chooses).f1 - self.before.f1)
        distance = np.abs(self.thresholds - self.evaluation.settings.min_score)
        as_good = np.flatnonzero(gain >= gain.max() - NOTICEABLE / 5)
        best = as_good[distance[as_good].argmin()]
        everywhere = np.ones(len(self.chooses), bool)
        counts = sweep.counts(everywhere)
        curve = {
            "threshold": self.thresholds,
            "cote": sweep.mean_cote(everywhere),
            "f1": counts.f1,
            "precision": counts.precision,
            "recall": counts.recall,
            "map50": map50_above(self.evaluation.detection, self.thresholds),
        }
        return float(self.thresholds[best]) if distance[best] else None, curve

    def _combined(self, helpful: list[_Trial], single: dict[Rule, Fix]) -> tuple[_Trial, Fix | None]:
        """Start from the best rule, and add each other one that still gains."""
        if not helpful:
            return self.untouched, None
        first, *others = sorted(helpful, key=self._gain, reverse=True)
        combined = first
        for other in others:
            trial = _Trial(self, combined.recipe | other.recipe)
            if self._gain(trial) >= self._gain(combined) + NOTICEABLE:
                combined = trial
        if combined is not first and (fix := self._measured(combined)).recommended:
            return combined, fix
        return first, single[next(iter(first.recipe))]


def _gain(cote: Floats, f1: Floats) -> Floats:
    """The two changes together; but where one is bought with a fall in the other, just that fall."""
    cote, f1 = np.nan_to_num(cote), np.nan_to_num(f1)
    worse = np.minimum(cote, f1)
    return np.where(worse > -NOTICEABLE, cote + f1, worse)
