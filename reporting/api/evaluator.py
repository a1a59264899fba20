"""`Evaluator`: scores inside a training loop."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from layout_report.metrics.settings import ALL_METRICS, IouType, Metric, Protocol
from layout_report.reporting.api.evaluate import checked_settings, paths_among
from layout_report.reporting.api.min_scores import MinScore, with_known_classes
from layout_report.reporting.api.outputs import DEFAULT_FORMATS, OutputOptions
from layout_report.reporting.api.result import Result
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.batch_loading import load_batches
from layout_report.reporting.inputs.batches import Batch
from layout_report.reporting.inputs.stated import check_options, listed_classes
from layout_report.reporting.options import Classes, ClassMapping, InputOptions, PathLike, Size
from layout_report.reporting.report import Report


class Evaluator:
    """Gathers batches with `update`, and scores them with `compute`. It pickles, so ranks can send it to be merged.

    `classes` maps each label to its name, or lists the names from label 0. The other keywords are `evaluate`'s.
    """

    def __init__(
        self,
        classes: Classes | None = None,
        *,
        metrics: Sequence[Metric] = ALL_METRICS,
        min_score: MinScore = 0.25,
        protocol: Protocol = "coco",
        iou: float = 0.5,
        iou_type: IouType = "bbox",
        name: str = "model",
        images: PathLike | None = None,
        class_map: ClassMapping | None = None,
        page_size: Size | None = None,
    ) -> None:
        self._options = InputOptions(
            name=name, images=images, class_map=class_map, page_size=page_size, protocol=protocol, iou_type=iou_type
        )
        check_options(self._options)
        self._classes = None if classes is None else listed_classes(classes)
        self._settings = replace(checked_settings(min_score, iou, metrics), protocol=protocol, iou_type=iou_type)
        self._batches: list[Batch] = []

    def update(self, predictions: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]]) -> None:
        """Add some pages, with a dict for each on both sides: `boxes` as corners, `labels`, and the model's `scores`.

        A target may add `page`, `size` (width, height), `document`, `image` (a path), `iscrowd` and `area`.
        With `iou_type="segm"`, `masks` of the shape (masks, height, width) take the place of `boxes`.
        """
        if len(predictions) or len(targets):
            self._batches.append(Batch.of(predictions, targets, self._settings.iou_type))

    def merge(self, *others: "Evaluator") -> Self:
        """Add the pages of other evaluators, which are left as they are."""
        for other in others:
            if not isinstance(other, Evaluator) or other._scoring != self._scoring:
                raise InputError("Only an Evaluator with the same classes, class map and settings can be merged.")
        self._batches += [batch for other in others if other is not self for batch in other._batches]
        return self

    def compute(self) -> Result:
        """Score all the pages so far. One that was sent twice under the same `page` counts once."""
        if not self._batches:
            raise InputError("There is nothing to score yet. Call update with some pages first.")
        inputs = load_batches(self._batches, self._classes, self._options)
        output = OutputOptions.checked("all", DEFAULT_FORMATS, 10)
        return Result(
            Report(inputs, with_known_classes(self._settings, [inputs]), datetime.date.today()),
            output,
            paths_among(self._options.class_map),
        )

    def reset(self) -> None:
        self._batches = []

    @property
    def _scoring(self) -> tuple[Any, ...]:
        return self._classes, self._settings, self._options.class_map, self._options.page_size
