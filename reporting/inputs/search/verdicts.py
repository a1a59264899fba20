"""Stops, or cautions, where the boxes fit another reading, on all pages or on some, or fit none."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.reporting.checks import Check
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs import stated
from layout_report.reporting.inputs.coordinates import Reading
from layout_report.reporting.inputs.frames import UNSCALED
from layout_report.reporting.inputs.overlaid import Overlaid
from layout_report.reporting.inputs.search import advice
from layout_report.reporting.inputs.search.evidence import is_chance, is_unsupported
from layout_report.reporting.inputs.search.pages import Misfits, are_many, find_misfits, unfitting_pages
from layout_report.reporting.inputs.search.sample import CLOSE_IOU, Sample
from layout_report.reporting.inputs.search.trial import ReadingTrial
from layout_report.reporting.options import InputOptions

_SLIGHT_MOVE = 0.02  # of the page's longer side
_FRACTIONS = 0.01  # no image is scaled to less
_FEWEST_STRAY = 4


def judge_boxes(trial: ReadingTrial, options: InputOptions, *, is_alone: bool) -> list[Check]:
    overlaid, better = trial.overlaid, trial.better_reading
    chosen = overlaid.truth.chosen
    pages = overlaid.shared_pages if chosen is None else np.intersect1d(overlaid.shared_pages, chosen)
    if better is not None and (_lacks_size_for(better, trial) or _suits_all(better, trial, pages)):
        return [_misread(trial, better, options, is_alone)]
    suspects = np.intersect1d(trial.unfitting_pages, pages)
    misfits = find_misfits(overlaid, pages, suspects, better)
    # Many pages fit as well in a mirror, so a reading that is right for all may show on some only.
    if better is None and misfits.readings and _suits_all(misfits.readings[0], trial, pages):
        return [_misread(trial, misfits.readings[0], options, is_alone)]
    named = _misfit_pages(overlaid, misfits, options) if len(misfits.pages) else []
    if misfits.are_many:
        return named
    if trial.better_nudge is not None:
        return [_misread(trial, trial.better_nudge, options, is_alone)]
    if trial.is_chance:
        return [_no_fit(overlaid), *named]
    return [*_stray_pages(overlaid, pages, np.setdiff1d(suspects, misfits.pages)), *named]


def _misfit_pages(overlaid: Overlaid, misfits: Misfits, options: InputOptions) -> list[Check]:
    """Many stop the run, unless they are only nudged."""
    text = advice.misfit_pages(overlaid.model.source.name, misfits, overlaid.truth.names, overlaid.reading)
    if misfits.are_many and not is_overridden(options):
        some = Sample.spread_over(overlaid, misfits.pages)
        if not misfits.readings or not all(_is_slight(some, overlaid.reading, each) for each in misfits.readings):
            raise InputError(f"{text} Or pass {advice.AS_THEY_ARE}.")
    return [Check("misfit_pages", len(misfits.pages), text, prominent=True)]


def is_overridden(options: InputOptions) -> bool:
    return options.offset is not None and not any(stated.offset(options))


def _suits_all(reading: Reading, trial: ReadingTrial, pages: Ints) -> bool:
    """Does it fit better overall, and leave no more than a few pages that need another?"""
    if trial.sample.support_under(reading).sum() < trial.support.sum():
        return False
    other = trial.overlaid.with_model(reading=reading)
    return not find_misfits(other, pages, unfitting_pages(other, pages), trial.overlaid.reading).are_many


def _lacks_size_for(reading: Reading, trial: ReadingTrial) -> bool:
    """Numbers that are stretched on one axis, or are fractions, follow the page's size too."""
    frame = reading.frame or UNSCALED
    follows_size = reading.needs_page_size or frame.width != frame.height or frame.width < _FRACTIONS
    return follows_size and not trial.overlaid.sizes.sized[trial.sample.pages].all()


def _described(trial: ReadingTrial, better: Reading, seem: str) -> tuple[str, str]:
    """(what the boxes seem to be and why, what to pass)."""
    overlaid, sample = trial.overlaid, trial.sample
    meaning, fix = advice.described(overlaid.reading, better, truth_in_pixels=not overlaid.truth.boxes.normalised)
    if _lacks_size_for(better, trial):
        # The rest of the reading was fitted to a size that is only a guess.
        turned = replace(better, frame=overlaid.reading.frame, offset=overlaid.reading.offset)
        meaning, fix = advice.described(overlaid.reading, turned)
        meaning = meaning or "fractions of the page, or from resized images"
        fix = f"{fix} with the pages' size, by --page-size WxH or --images".removeprefix(" with ")
    before, after = (np.mean(sample.best_iou(each) >= CLOSE_IOU) for each in (trial.corners, sample.corners(better)))
    text = f"{overlaid.model.source.name}: the boxes {seem} {meaning}."
    if after > before:
        text += f" Read that way, {after:.0%} of a sample fit the truth closely, against {before:.0%}."
    return text, fix


def _misread(trial: ReadingTrial, better: Reading, options: InputOptions, is_alone: bool) -> Check:
    is_slight = _is_slight(trial.sample, trial.overlaid.reading, better)
    text, fix = _described(trial, better, "are slightly off, as if they were" if is_slight else "seem to be")
    overlaid = trial.overlaid
    if is_slight:
        return Check("other_reading", 1, f"{text} Unless that is the model's own fault, pass {fix}.", prominent=True)
    is_stated = _contradicts(options, better.options_from(overlaid.reading))
    if is_overridden(options) or (is_stated and is_alone):
        return Check("other_reading", 1, f"{text} They were scored as the options say; try {fix}.", True)
    if is_stated:
        raise InputError(
            f"{text} It needs {fix}, and the models share their options. Convert its file, or score each model with "
            f"evaluate() in Python and compare() the results. Or pass {advice.AS_THEY_ARE}."
        )
    raise InputError(f"{text} Pass {fix}, or {advice.AS_THEY_ARE}.")


def _is_slight(sample: Sample, as_read: Reading, better: Reading) -> bool:
    """Is it only a nudge? Then it may be the model that is off."""
    move = np.abs(sample.corners(better) - sample.corners(as_read)).max(axis=0)
    is_nudge = replace(better, frame=as_read.frame, offset=as_read.offset) == as_read
    return bool(is_nudge and np.quantile(move / sample.page_size.max(axis=0)[sample.page], 0.9) <= _SLIGHT_MOVE)


def _contradicts(options: InputOptions, needed: dict[str, str]) -> bool:
    changes_frame = not needed.keys().isdisjoint(("letterbox", "prediction_size"))
    is_frame_stated = stated.prediction_frame(options) is not None
    return (changes_frame and is_frame_stated) or any(getattr(options, option) is not None for option in needed)


def _no_fit(overlaid: Overlaid) -> Check:
    text = (
        f"The boxes of {overlaid.model.source.name} fit their pages no better than they would fit other pages, and "
        "no better way to read them was found. Check that they were made for these pages before trusting any figure."
    )
    return Check("no_fit", len(overlaid.shared_pages), text, prominent=True)


def _stray_pages(overlaid: Overlaid, pages: Ints, suspects: Ints) -> list[Check]:
    """Where some pages' boxes belong to them and many others' show no sign of it. A sample stands for those."""
    if not are_many(len(suspects), len(pages)):
        return []
    sample = Sample.spread_over(overlaid, suspects)
    stray = Sample.of(overlaid, sample.pages[is_unsupported(sample, sample.corners(overlaid.reading))])
    count = round(len(stray.pages) * len(suspects) / len(sample.pages))
    if len(stray.pages) < _FEWEST_STRAY or not are_many(count, len(pages)):
        return []
    if not is_chance(stray, stray.corners(overlaid.reading)):
        return []
    names = ", ".join(overlaid.truth.names[page] for page in stray.pages[:_FEWEST_STRAY])
    text = (
        f"On {'about' if len(sample.pages) < len(suspects) else 'at least'} {count:,} of {len(pages):,} pages, "
        f"such as {names}, the boxes of {overlaid.model.source.name} fit no better than they would fit other pages. "
        "The model may fail badly there, or cut them up otherwise than the labels do, or have run on other pages."
    )
    return [Check("stray_pages", count, text, prominent=True)]
