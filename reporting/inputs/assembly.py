"""Joins one model's classes with the truth's, and builds the `Dataset` with all that is to be said of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.model import Boxes, Dataset
from layout_report.reporting.checks import Check
from layout_report.reporting.inputs import stated
from layout_report.reporting.inputs.boxes import build_boxes, has_scores, pose_names
from layout_report.reporting.inputs.class_join import ClassJoin, class_names, join_classes
from layout_report.reporting.inputs.class_map import ClassMap
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.inputs.masks import mask_checks
from layout_report.reporting.inputs.observations import observe
from layout_report.reporting.inputs.overlaid import Overlaid
from layout_report.reporting.inputs.page_join import unknown_pages
from layout_report.reporting.inputs.slices import divides
from layout_report.reporting.inputs.validity import outline_problems, refuse, stacking_problems
from layout_report.reporting.options import InputOptions
from layout_report.reporting.readers.source import Source, SourceClasses
from layout_report.reporting.wording import counted


def assemble(
    overlaid: Overlaid,
    of_search: Sequence[Check],
    model: Source,
    listed: SourceClasses | None,
    class_map: ClassMap,
    in_training: Bools | None,
    options: InputOptions,
    built: dict[object, Boxes],
) -> Inputs:
    """`model` is the overlaid one, with the class ids that it means. Models of one truth share its boxes in `built`."""
    truth, sizes = overlaid.truth, overlaid.sizes
    classes = join_classes(truth.source, model, listed, class_map)
    dataset = _dataset(overlaid, classes, options, built)
    refuse(stacking_problems(dataset, model.name))
    refuse(outline_problems(dataset, truth.source.name, model.name))
    has_predictions = np.bincount(dataset.predictions.page, minlength=len(dataset.pages)) > 0
    is_news = not model.boxes.normalised or stated.prediction_frame(options) is not None  # else the format means it
    rescaled = overlaid.placement.is_rescaled & has_predictions & is_news
    images, page_ids = truth.images, tuple(truth.page_ids)
    if (chosen := truth.chosen) is not None:
        dataset, images, rescaled = _on_pages(dataset, chosen), images.take(chosen), rescaled[chosen]
        page_ids = tuple(page_ids[page] for page in chosen)
        in_training = None if in_training is None else in_training[chosen]
    checks = [
        *overlaid.model.join.checks,
        *unknown_pages(model, overlaid.model.join.truth_page, names_pages=chosen is None),
        *of_search,
        *_swapped_sides(truth.source, model),
        *truth.source.checks,
        *model.checks,
        *sizes.checks,
        *classes.checks,
        *observe(dataset, rescaled, class_map.dropping_predictions if _drops_boxes(overlaid, classes) else ()),
        *_shared_documents(dataset, in_training),
        *(mask_checks(dataset) if options.iou_type == "segm" else ()),
    ]
    return Inputs(
        dataset=dataset,
        name=options.name or model.name,
        truth_name=truth.source.name,
        predictions_name=model.name,
        truth_format=truth.source.format.name,
        predictions_format=model.format.name,
        protocol=options.protocol or truth.source.format.protocol,
        document_rule=truth.documents.described(truth.names, chosen),
        choices=_choices(dataset, overlaid, classes, listed, options),
        checks=tuple(sorted(dict.fromkeys(checks), key=lambda check: not check.prominent)),
        images=images,
        page_ids=page_ids,
        class_ids=classes.ids,
        model_labels=dict(
            zip(class_names(overlaid.model.source.classes), classes.predicted_label.tolist(), strict=True)
        ),
        in_training=in_training,
    )


def _dataset(overlaid: Overlaid, classes: ClassJoin, options: InputOptions, built: dict[object, Boxes]) -> Dataset:
    truth = overlaid.truth
    poses = pose_names(truth.boxes, overlaid.boxes)
    outlined = options.shapes != "box"
    predictions = build_boxes(
        overlaid.boxes, overlaid.placement, classes.predicted_label, poses, is_truth=False, outlined=outlined
    )
    key = classes.truth_label.tobytes(), overlaid.sizes.size.tobytes(), poses, outlined
    if key not in built:
        built[key] = build_boxes(
            truth.boxes, overlaid.truth_placement, classes.truth_label, poses, is_truth=True, outlined=outlined
        )
    dataset = Dataset(
        pages=truth.pages(overlaid.sizes),
        truth=built[key],
        predictions=predictions,
        classes=classes.names,
        truth_has=classes.truth_has,
        model_has=classes.model_has,
        scored=not len(predictions) or has_scores(overlaid.boxes),
        poses=poses,
        meanings=classes.meanings,
    )
    built[key] = dataset.for_keeping(built[key])
    return replace(dataset, truth=built[key], predictions=dataset.for_keeping(predictions))


def _drops_boxes(overlaid: Overlaid, classes: ClassJoin) -> bool:
    """Does the class map drop a prediction on a page that is scored?"""
    boxes, chosen = overlaid.boxes, overlaid.truth.chosen
    pages = boxes.page[classes.predicted_label[boxes.label] < 0]
    return bool(len(pages) if chosen is None else np.isin(pages, chosen).any())


def _on_pages(dataset: Dataset, pages: Ints) -> Dataset:
    some = dataset.on_pages(pages)
    slices = {key: grouping for key, grouping in some.pages.attributes.items() if divides(grouping)}
    truth, predictions = (
        replace(side, unit=np.unique(side.unit, return_inverse=True)[1]) for side in (some.truth, some.predictions)
    )
    return replace(some, pages=replace(some.pages, attributes=slices), truth=truth, predictions=predictions)


def _swapped_sides(truth: Source, model: Source) -> list[Check]:
    score = truth.boxes.score
    if score is None or not (score < 1).any() or has_scores(model.boxes) or not len(model.boxes):
        return []
    text = (
        f"The truth has scores, on {counted(int(np.isfinite(score).sum()), 'box', 'boxes')}, and the predictions have "
        "none. Were they given the wrong way round? The truth comes first."
    )
    return [Check("swapped_sides", int(np.isfinite(score).sum()), text, prominent=True)]


def _shared_documents(dataset: Dataset, in_training: Bools | None) -> list[Check]:
    if in_training is None:
        return []
    documents = dataset.pages.documents
    count = len(np.unique(documents.index[in_training]))
    text = f"The training split has pages of {count:,} of the {counted(len(documents.names), 'document')}" + (
        f", which hold {counted(int(in_training.sum()), 'page')} here." if count else "."
    )
    return [Check("documents_in_training", count, text, prominent=count > 0)]


def _choices(
    dataset: Dataset,
    overlaid: Overlaid,
    classes: ClassJoin,
    listed: SourceClasses | None,
    options: InputOptions,
) -> dict[str, str]:
    subset, page_size = sorted({"=".join(pair) for pair in overlaid.truth.only}), stated.page_size(options)
    choices = {
        "only": _digest(repr(subset))
        if subset[1:]
        else "".join(subset) or (overlaid.truth.predicted is not None and stated.PREDICTED),
        "classes": listed and _digest(repr((list(listed.ids or ()), list(listed.names or ())))),
        "class_map": classes.renames and _digest(classes.renames),
        **overlaid.reading.options_from(Reading.as_written(overlaid.model.source)),
        "page_size": "option" in overlaid.sizes.sources and str(page_size),
        "shapes": bool(len(dataset.truth.outlines) or len(dataset.predictions.outlines)) and "polygon",
        "iou_type": options.iou_type == "segm" and "segm",
    }
    return {option: value for option, value in choices.items() if isinstance(value, str) and value}


def _digest(text: str) -> str:
    import hashlib

    return f"hash-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
