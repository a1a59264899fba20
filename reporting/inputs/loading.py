"""From what the user gave to checked inputs. `evaluate` stops at the first problem, and `check` lists them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ParamSpec, TypeVar

import numpy as np

from layout_report.metrics.arrays import Bools
from layout_report.metrics.model import Boxes
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs import stated
from layout_report.reporting.inputs.assembly import assemble
from layout_report.reporting.inputs.class_join import join_classes, mapped_names
from layout_report.reporting.inputs.class_map import MERGING, ClassMap, read_class_map, with_merges, with_one_truth
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.documents import shared_with
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.page_join import Model, join_pages
from layout_report.reporting.inputs.search.class_ids import as_ultralytics_counts, with_fitting_class_ids
from layout_report.reporting.inputs.search.find_readings import find_readings
from layout_report.reporting.inputs.search.trial import ReadingTrial
from layout_report.reporting.inputs.stated import listed_classes
from layout_report.reporting.inputs.truth import Truth, read_side
from layout_report.reporting.inputs.validity import negative_sizes, side_problems
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.detect import read_source
from layout_report.reporting.readers.source import Source, SourceClasses

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


class Loading:
    """Takes every step that does not depend on one that failed. Whatever a failed step would have given is None."""

    def __init__(self, truth: Any, models: Sequence[tuple[Any, InputOptions]], *, stops: bool, merge: str = "") -> None:
        """With `stops`, the first problem raises `InputError`. An option that makes no sense always does.

        The truth is read with the first model's options. `merge` names a built-in class map that follows their own.
        """
        self._options, self._stops = [options for _, options in models], stops
        self.problems: list[str] = []
        self._lists: list[SourceClasses | None] = []
        self._class_maps: list[ClassMap] = []
        for options in self._options:
            stated.check_options(options)
            self._lists.append(None if options.classes is None else self._attempt(listed_classes, options.classes))
            class_map = None if options.class_map is None else self._attempt(read_class_map, options.class_map)
            self._class_maps.append(class_map or ClassMap())
        self.options, self.listed = self._options[0], self._lists[0]
        self._merge = self._class_maps[0].built_in or merge
        self._is_valid = True
        source = self._read(truth, self.options, is_truth=True)
        self.truth = None if source is None else Truth.of(source, truth, self.options)
        self.has_images = self.truth is not None and self._passes(self.truth.images.check_folder)
        self.models = [
            self._read(given, options, is_truth=False) for given, options in models
        ]  # as they will be scored
        self.inputs: list[Inputs] = []  # one for each model, if there is no problem
        if self.truth is not None and all(self.models):
            self._join(self.truth, list(filter(None, self.models)))
        for model, options in zip(self.models, self._options, strict=True):
            if model and not self.inputs:
                self._report(negative_sizes(model, Reading.stated(model, options)))

    def _read(self, given: Any, options: InputOptions, *, is_truth: bool) -> Source | None:
        source = self._attempt(read_side, given, options, is_truth=is_truth)
        found = () if source is None else side_problems(source, is_truth=is_truth)
        self._is_valid &= not self._report(found) and source is not None
        return source

    def _join(self, truth: Truth, sources: list[Source]) -> None:
        models = [
            Model(source, join_pages(truth.source, source), Reading.stated(source, options))
            for source, options in zip(sources, self._options, strict=True)
        ]
        trials = None
        if self._is_valid:
            trials = self._attempt(find_readings, truth, models, self._options)
        else:
            self._report(model.join.refusal for model in models if model.join.refusal)
        in_training = self._attempt(self._find_in_training, truth)
        if self.listed is None and self.options.classes is not None:
            return
        if trials is not None:
            self._attempt(self._assemble, truth, trials, in_training)
            return
        for number, source in enumerate(sources):
            self.models[number] = source = as_ultralytics_counts(source, truth.source, self._options[number])
            self._attempt(join_classes, truth.source, source, self._lists[number], self._class_maps[number])

    def _assemble(
        self, truth: Truth, trials: list[tuple[ReadingTrial, list[Check]]], in_training: Bools | None
    ) -> None:
        lists, class_maps, options = self._lists, self._class_maps, self._options
        models = [
            with_fitting_class_ids(trial.given, trial.sample, lists[at], class_maps[at], options[at])
            for at, (trial, _) in enumerate(trials)
        ]
        self.models = [*models]
        if self._merge in MERGING:
            class_maps = with_one_truth(class_maps)
            names = [mapped_names(truth.source, model, lists[at], class_maps[at]) for at, model in enumerate(models)]
            class_maps = with_merges(class_maps, names[0][0], [own for _, own in names], self._merge)
        overlaid = [trial.given for trial, _ in trials]
        if isinstance(self.options.only, str) and self.options.only == stated.PREDICTED:
            named = np.unique(np.concatenate([each.model.join.truth_page for each in overlaid]))
            overlaid = [replace(each, truth=replace(each.truth, predicted=named[named >= 0])) for each in overlaid]
        built: dict[object, Boxes] = {}
        self.inputs = [
            assemble(overlaid[at], checks, models[at], lists[at], class_maps[at], in_training, options[at], built)
            for at, (_, checks) in enumerate(trials)
        ]

    def _find_in_training(self, truth: Truth) -> Bools | None:
        if self.options.train is None:
            return None
        return shared_with(truth.documents.grouping, read_source(self.options.train, polygons=False, split="train"))

    def _attempt(
        self, step: Callable[Arguments, Outcome], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Outcome | None:
        try:
            return step(*args, **kwargs)
        except InputError as error:
            if self._stops:
                raise
            self._report([str(error)])
            return None

    def _passes(self, test: Callable[[], None]) -> bool:
        known = len(self.problems)
        self._attempt(test)
        return len(self.problems) == known

    def _report(self, problems: Iterable[str]) -> bool:
        """Were there any?"""
        found = False
        for problem in problems:
            if self._stops:
                raise InputError(problem)
            if problem not in self.problems:
                self.problems.append(problem)
            found = True
        return found
