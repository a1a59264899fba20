"""Fixes that need no retraining: chosen by cross-validation, and measured on all pages."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, mean_of_defined
from layout_report.metrics.diagnosis.best_threshold import AS_GOOD, THRESHOLDS
from layout_report.metrics.diagnosis.class_thresholds import ClassCurves
from layout_report.metrics.diagnosis.folds import Folds
from layout_report.metrics.diagnosis.post_processing import SETTINGS, Filter, Recipe, drops_weak_boxes, settings_after
from layout_report.metrics.diagnosis.recipe_search import Bench, Choice, RecipeSearch
from layout_report.metrics.diagnosis.subsets import key_of
from layout_report.metrics.diagnosis.trials import NOTICEABLE, WORTH_WITHOUT_CONTENT, Harm, Objection
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.pairs import overstacked_page
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.resampling import Resampling


@dataclass(frozen=True)
class Scores:
    intact: float
    cote: float
    f1: float
    map: float

    @classmethod
    def of(cls, figures: Floats, map_: float = np.nan) -> "Scores":
        intact, _, cote, f1, _ = figures.tolist()
        return cls(intact, cote, f1, map_)


@dataclass(frozen=True)
class Fix:
    """All but `held_out` is measured on all pages."""

    recipe: Recipe
    dropped: int  # boxes that it takes out of the kept ones; negative where a lower threshold adds some
    change: Scores
    held_out: Scores  # the change under cross-validation, which has no mAP
    is_flattered: bool  # is that clearly less?
    gain: float  # less what mAP loses
    harms: list[Harm]
    objection: Objection | None

    @property
    def recommended(self) -> bool:
        return self.objection is None


@dataclass(frozen=True)
class Fixes:
    unit: str  # what the folds are made of: "documents" or "pages"
    single: dict[Filter, Fix]  # each rule at its best setting; only those that could be tried
    best: Fix | None  # the recommended rules together
    promised: Scores  # the whole benchmark after `best`, scored at `min_score`
    min_score: float
    curve: dict[str, Floats]  # on all pages: threshold, cote, f1, precision, recall, map50; empty without scores

    @property
    def by_class(self) -> Fix | None:
        """The recommendation if it has thresholds by class, or else the best of those alone."""
        return (
            self.best if self.best and "class_thresholds" in self.best.recipe else self.single.get("class_thresholds")
        )


def find_fixes(judged: Evaluation) -> Fixes | None:
    """None for a single page, which leaves no other to check a setting on."""
    if len(judged.dataset.pages) < 2:
        return None
    named = judged.dataset.erased_from
    return _Advisor(judged, judged if named is None else Evaluation(named, judged.settings)).fixes()


class _Advisor:
    def __init__(self, judged: Evaluation, named: Evaluation) -> None:
        self._judged, self._named, self._bench = judged, named, Bench(judged, named)
        self._folds = Folds.of(named.dataset.pages)
        self._resampling = Resampling.of(named.dataset.pages)
        self._search = RecipeSearch(self._bench, self._folds, ClassCurves.of(named, self._folds.fold))
        self._detection = judged.detection_by_score
        self._every_box = np.ones(len(named.is_kept), bool)
        self._maps: dict[bytes, float] = {}

    def fixes(self) -> Fixes:
        choices = {rule: self._search.choose([rule]) for rule in self._rules()}
        if "class_thresholds" in choices and not choices["class_thresholds"].recipe:
            del choices["class_thresholds"]
        processor, settings = self._bench.processor, self._named.settings
        recipes = [{}, *(choice.recipe for choice in choices.values())]
        curve = self._curve(recipes)
        # Together, they take one pass over a large data set.
        self._bench.trials.matching.prepare([*map(processor.kept, recipes), *map(processor.survivors, recipes)])
        self._bench.trials.of(list(map(processor.kept, recipes)))
        single = {rule: self._measured(choice) for rule, choice in choices.items()}
        best = self._together({rule: fix for rule, fix in single.items() if fix.recommended})
        recipe = best.recipe if best else {}
        after = settings_after(recipe, settings)
        min_score = min(settings.min_score, after.min_score, *dict(after.class_min_scores).values())
        (trial,), survives = self._bench.trials.of([processor.kept(recipe)]), processor.survivors(recipe)
        promised = Scores.of(trial.figures(self._bench.everywhere), self._map_among(survives))
        return Fixes(self._folds.unit, single, best, promised, min_score, curve)

    def _rules(self) -> list[Filter]:
        dataset = self._named.dataset
        rules: list[Filter] = ["threshold", "class_thresholds"] if dataset.scores_rank else []
        boxes = Rectangles.of_boxes(dataset.predictions).of_sources(self._bench.is_in_reach)
        return [*rules, *SETTINGS] if overstacked_page(boxes, boxes) is None else rules

    def _map_among(self, predictions: Bools) -> float:
        if (key := key_of(predictions)) not in self._maps:
            detection = self._bench.trials.matching.among(predictions)
            self._maps[key] = float(detection.benchmark_ap.mean_over_classes(1)[0])
        return self._maps[key]

    def _measured(self, choice: Choice) -> Fix:
        recipe, processor, everywhere = choice.recipe, self._bench.processor, self._bench.everywhere
        (effect,) = self._bench.effects([processor.kept(recipe)])
        map_change = self._map_among(processor.survivors(recipe)) - self._map_among(self._every_box)
        gain, objection = float(effect.gain(everywhere)), effect.objection(everywhere)
        mends_content = np.nan_to_num(effect.changes(everywhere)[0]) > 0
        least_gain = NOTICEABLE if mends_content else WORTH_WITHOUT_CONTENT
        # A small class's own threshold can mend that class, and hardly move the figures of the whole.
        least_gain = AS_GOOD if "class_thresholds" in recipe else least_gain
        if not objection and gain < least_gain:
            objection = "no_gain"
        held_out = effect.with_pages(self._folds.sample, choice.held_out)
        is_flattered = gain - float(held_out.gain(everywhere)) > max(NOTICEABLE, gain / 10)
        if not objection and (held_out.objection(everywhere) or not held_out.is_beyond_chance(self._resampling)):
            objection = "does_not_hold"
        if not objection:
            # Boxes that are below the threshold already are of no use to lose, though mAP credits them.
            before = self._named.is_kept if drops_weak_boxes(recipe, self._named.settings) else self._every_box
            map_loss = self._map_among(before) - self._map_among(processor.survivors(recipe))
            gain -= max(float(np.nan_to_num(map_loss)), 0)
            # The VOC rules are for pictures, which are judged by mAP first.
            harms_headline = self._named.settings.protocol != "coco" and map_change <= -NOTICEABLE
            objection = "costs_map" if gain < least_gain or harms_headline else None
        return Fix(
            recipe=recipe,
            dropped=len(self._named.kept_rows) - int(processor.kept(recipe).sum()),
            change=Scores.of(effect.changes(everywhere), map_change),
            held_out=Scores.of(held_out.changes(everywhere)),
            is_flattered=is_flattered,
            gain=gain,
            harms=effect.harms(everywhere),
            objection=objection,
        )

    def _together(self, helpful: dict[Filter, Fix]) -> Fix | None:
        """Rules that compare boxes come first: unlike a threshold, they leave a box where they drop one."""
        rules = sorted(helpful, key=lambda rule: (rule not in SETTINGS, -helpful[rule].gain))
        alone = max(helpful.values(), key=lambda fix: fix.gain, default=None)
        if alone is None or len(rules) == 1 or (choice := self._search.choose(rules)).recipe == alone.recipe:
            return alone
        together = self._measured(choice)
        return together if together.recommended and together.gain > alone.gain else alone

    def _curve(self, recipes: list[Recipe]) -> dict[str, Floats]:
        dataset = self._named.dataset
        if not dataset.scores_rank:
            return {}
        thresholds = sorted({*THRESHOLDS, self._named.settings.min_score})
        kept = [dataset.predictions.score >= threshold for threshold in thresholds]
        # One pass over the pages gives COTe for the curve and for the recipes.
        cote = self._bench.trials.subsets.cote([*kept, *map(self._bench.processor.kept, recipes)])
        counts = [self._detection.page_counts(is_kept).of_pages(slice(None)) for is_kept in kept]
        return {
            "threshold": np.array(thresholds),
            "cote": np.array([mean_of_defined(each) for each in cote[: len(kept)]]),
            **{key: np.array([getattr(some, key) for some in counts]) for key in ("f1", "precision", "recall")},
            "map50": self._detection.map50_above(thresholds),
        }
