"""What `layout-report check` shows: what was read, and every problem where loading would stop at the first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.ignored_regions import ignored_checks
from layout_report.images.page_images import PageImages
from layout_report.inputs import stated
from layout_report.inputs.class_join import class_names, join_classes
from layout_report.inputs.class_map import ClassMap, read_class_map
from layout_report.inputs.coordinates import Reading
from layout_report.inputs.documents import find_documents
from layout_report.inputs.load import assemble, find_in_training
from layout_report.inputs.loaded import Inputs
from layout_report.inputs.page_join import join_pages
from layout_report.inputs.page_names import distinct_names
from layout_report.inputs.search.class_ids import as_ultralytics_counts, with_fitting_class_ids
from layout_report.inputs.search.settle import settle
from layout_report.inputs.truth import Truth, read_side
from layout_report.inputs.validity import negative_sizes, side_problems
from layout_report.options import InputOptions
from layout_report.readers.class_list import read_class_list
from layout_report.readers.source import Fields, Id, Source, SourceBoxes, SourceClasses, SourcePages

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

_ABOUT_PREDICTIONS = ("no_predictions", "unused_class_map_names")


@dataclass(frozen=True)
class ClassCount:
    name: str | None  # None for a bare id that nothing names
    id: Id | None
    boxes: int


@dataclass(frozen=True)
class Side:
    """One side as its file has it, before --class-map and --only."""

    name: str
    format: str
    pages: int
    documents: int
    boxes: int
    classes: tuple[ClassCount, ...]
    fields: Fields
    skipped_files: tuple[str, ...]


@dataclass(frozen=True)
class Inspection:
    truth: Side | None  # None if it could not be read
    predictions: Side | None  # or was not given
    document_rule: str | None
    slices: dict[str, tuple[str, ...]]  # each key's values
    images_found: int | None  # of the truth's pages; None if they could not be looked for
    checks: tuple[Check, ...]
    problems: tuple[str, ...]  # each would stop `evaluate`


class _Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    def attempt(
        self, step: Callable[Arguments, Outcome], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Outcome | None:
        try:
            return step(*args, **kwargs)
        except InputError as error:
            self.found.append(str(error))
            return None

    def validate(self, source: Source | None, *, is_truth: bool) -> bool:
        found = [] if source is None else list(side_problems(source, is_truth=is_truth))
        self.found += found
        return source is not None and not found


def inspect_inputs(truth: Any, predictions: Any | None, options: InputOptions) -> Inspection:
    """Only an option that makes no sense raises `InputError`. What is wrong with the files is in `problems`."""
    stated.check_options(options)
    problems = _Problems()
    source = problems.attempt(read_side, truth, options, is_truth=True)
    is_valid = problems.validate(source, is_truth=True)
    model = (
        _no_predictions() if predictions is None else problems.attempt(read_side, predictions, options, is_truth=False)
    )
    is_valid &= problems.validate(model, is_truth=False)
    listed = None if options.classes is None else problems.attempt(read_class_list, options.classes)
    class_map = None if options.class_map is None else problems.attempt(read_class_map, options.class_map)

    prepared = None if source is None else Truth.of(source, truth, options)
    images = None if prepared is None else problems.attempt(prepared.images.find)
    checks = [check for side in (source, model) if side is not None for check in side.checks]
    inputs = None
    if prepared is not None and model is not None:
        model, inputs = _join(prepared, model, listed, class_map or ClassMap(), options, problems, is_valid=is_valid)
    if model is not None and inputs is None:
        problems.found += negative_sizes(model, Reading.stated(model, options))
    naming = listed
    if inputs is not None:
        checks = [check for check in inputs.checks if predictions is not None or check.kind not in _ABOUT_PREDICTIONS]
        checks += [*ignored_checks(inputs.dataset, inputs.protocol), *(_image_checks(inputs) if images else ())]
        if listed is None and source is not None and model is not None and model.classes.names is None:
            naming = source.classes

    return Inspection(
        truth=None if source is None else _side(source, None),
        predictions=None if model is None or predictions is None else _side(model, naming),
        document_rule=None if prepared is None else prepared.documents.described(prepared.names),
        slices={} if prepared is None else {key: grouping.names for key, grouping in prepared.slices.items()},
        images_found=None if images is None else len(images) - images.count(None),
        checks=tuple(checks),
        problems=tuple(dict.fromkeys(problems.found)),
    )


def _join(
    truth: Truth,
    model: Source,
    listed: SourceClasses | None,
    class_map: ClassMap,
    options: InputOptions,
    problems: _Problems,
    *,
    is_valid: bool,
) -> tuple[Source, Inputs | None]:
    """Take each step of loading that does not depend on one that failed. Gives the model as it will be scored."""
    pages = join_pages(truth.source, model, names_pages=truth.only is None)
    settled = problems.attempt(settle, truth, [(model, pages)], options) if is_valid else None
    if not is_valid and pages.refusal:
        problems.found.append(pages.refusal)
    in_training = problems.attempt(find_in_training, truth, options)
    if listed is None and options.classes is not None:
        return model, None
    if settled is None:
        model = as_ultralytics_counts(model, truth.source, options)
        problems.attempt(join_classes, truth.source, model, listed, class_map)
        return model, None
    (one,) = settled
    renumbered = problems.attempt(with_fitting_class_ids, one.overlaid, one.sample, listed, class_map, options)
    return renumbered or model, problems.attempt(assemble, one, listed, class_map, in_training, options)


def _image_checks(inputs: Inputs) -> list[Check]:
    """Missing images have a line of their own."""
    return [check for check in PageImages(inputs.images, inputs.dataset).checks if check.kind != "missing_images"]


def _no_predictions() -> Source:
    """Lets the truth alone go through every step."""
    nothing = np.zeros(0, np.int64)
    boxes = SourceBoxes(nothing, nothing, np.zeros((4, 0)), "xywh", str)
    return Source("", "", SourcePages(np.zeros((2, 0)), ids=[]), SourceClasses(names=[]), boxes)


def _side(source: Source, naming: SourceClasses | None) -> Side:
    """`naming` is the list that gives this side's class ids their names, if its own does not."""
    classes = source.classes
    unknown = (None,) * len(classes)
    ids: Sequence[Id | None] = classes.ids or unknown
    names: Sequence[str | None] = classes.names or unknown
    if naming is not None and naming.names is not None and classes.ids is not None:
        name_of = dict(zip(map(str, naming.ids or ()), class_names(naming), strict=False))
        names = [name_of.get(str(class_id)) for class_id in ids]
    boxes = np.bincount(source.boxes.label, minlength=len(classes)).tolist()
    return Side(
        name=source.name,
        format=source.format,
        pages=len(source.pages),
        documents=len(find_documents(source, distinct_names(source.pages)).grouping.names),
        boxes=len(source.boxes),
        classes=tuple(map(ClassCount, names, ids, boxes)),
        fields=source.fields(),
        skipped_files=source.skipped_files,
    )
