"""Stops, or cautions, where the boxes fit another reading, on all pages or on some, or fit none."""

from dataclasses import replace

import numpy as np

from layout_report.checks import Check
from layout_report.errors import InputError
from layout_report.inputs import stated
from layout_report.inputs.coordinates import Reading
from layout_report.inputs.overlaid import Overlaid
from layout_report.inputs.search import advice
from layout_report.inputs.search.geometry import changed_fields
from layout_report.inputs.search.pages import find_misfits, unfitting_pages
from layout_report.inputs.search.sample import iou_of
from layout_report.inputs.search.trial import Trial
from layout_report.metrics.arrays import Ints
from layout_report.options import InputOptions

_SLIGHT_MOVE = 0.02  # of the page's longer side


def judge_boxes(trial: Trial, options: InputOptions, *, is_alone: bool) -> list[Check]:
    overlaid, better = trial.overlaid, trial.better_reading
    chosen = overlaid.truth.chosen
    pages = overlaid.shared_pages if chosen is None else np.intersect1d(overlaid.shared_pages, chosen)
    if better is not None and _suits_all(better, trial, pages):
        return [_misread(trial, better, options, is_alone)]
    suspects = np.intersect1d(trial.unfitting_pages, pages)
    misfits = find_misfits(overlaid, pages, suspects, [better] if better else [])
    # Many pages fit as well in a mirror, so a reading that is right for all may show on some only.
    if better is None and misfits.readings and _suits_all(misfits.readings[0], trial, pages):
        return [_misread(trial, misfits.readings[0], options, is_alone)]
    checks = [_no_fit(overlaid)] if not misfits.are_many and trial.is_chance else []
    if len(misfits.pages):
        text = advice.misfit_pages(overlaid.model.name, misfits, overlaid.truth.names, overlaid.reading)
        if misfits.are_many and not is_overridden(options):
            raise InputError(f"{text} Or pass {advice.AS_THEY_ARE}.")
        checks.append(Check("misfit_pages", len(misfits.pages), text, prominent=True))
    return checks


def is_overridden(options: InputOptions) -> bool:
    return options.offset is not None and not any(stated.offset(options))


def _suits_all(reading: Reading, trial: Trial, pages: Ints) -> bool:
    """Does it fit better overall, and leave no more than a few pages that need another?"""
    if trial.sample.fit(reading) <= trial.sample.fits(trial.corners).sum():
        return False
    other = replace(trial.overlaid, reading=reading)
    return not find_misfits(other, pages, unfitting_pages(other, pages), [trial.overlaid.reading]).are_many


def _misread(trial: Trial, better: Reading, options: InputOptions, is_alone: bool) -> Check:
    overlaid, sample = trial.overlaid, trial.sample
    changes = advice.changes(overlaid.reading, better, truth_in_pixels=not overlaid.truth.boxes.normalised)
    fix = advice.options(changes)
    if better.needs_page_size and not overlaid.sizes.sized[sample.pages].all():
        # The rest of the reading was fitted to a size that is only a guess.
        turned = replace(better, frame=overlaid.reading.frame, offset=overlaid.reading.offset)
        changes = advice.changes(overlaid.reading, turned, truth_in_pixels=False)
        fix = f"{advice.options(changes)} with the pages' size, by --images or --page-size WxH".removeprefix(" with ")
        changes = changes or [advice.Change("from resized images", "")]
    corners = sample.corners(better)
    before, after = (np.mean(sample.best_iou(each) >= 0.75) for each in (trial.corners, corners))
    text = (
        f"{overlaid.model.name}: the boxes seem to be {advice.meaning(changes)}. "
        f"Read that way, {after:.0%} of a sample fit the truth closely, against {before:.0%}."
    )
    if _is_slight(trial, better):
        return Check("other_reading", len(changes), f"{text} Unless that is the model's own fault, pass {fix}.", True)
    is_stated = _is_stated(changed_fields(overlaid.reading, better), options)
    if is_overridden(options) or (is_stated and is_alone):
        return Check("other_reading", len(changes), f"{text} They were scored as the options say; try {fix}.", True)
    if is_stated:
        raise InputError(
            f"{text} It needs {fix}, and the models share their options. Convert its file, or score each model with "
            f"evaluate() in Python and compare() the results. Or pass {advice.AS_THEY_ARE}."
        )
    raise InputError(f"{text} Pass {fix}, or {advice.AS_THEY_ARE}.")


def _is_slight(trial: Trial, better: Reading) -> bool:
    """Is it only a nudge, which leaves most boxes on the same region? Then it may be the model that is off."""
    sample, corners = trial.sample, trial.sample.corners(better)
    move = np.abs(corners - trial.corners).max(axis=0) / sample.page_size.max(axis=0)[sample.page]
    is_nudge = set(changed_fields(trial.overlaid.reading, better)) <= {"frame", "offset"}
    return bool(is_nudge and np.median(move) <= _SLIGHT_MOVE and np.median(iou_of(corners, trial.corners)) >= 0.5)


def _is_stated(fields: list[str], options: InputOptions) -> bool:
    frame = stated.prediction_frame(options)
    return any((frame if field == "frame" else getattr(options, field)) is not None for field in fields)


def _no_fit(overlaid: Overlaid) -> Check:
    text = (
        f"The boxes of {overlaid.model.name} fit their pages no better than they would fit other pages, and no other "
        "reading of the file helps. Check that they were made for these pages before trusting any figure."
    )
    return Check("no_fit", len(overlaid.shared_pages), text, prominent=True)
