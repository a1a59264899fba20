"""Catches predictions that are being misread, which would otherwise pass for a bad model's.

A sample of the predictions is laid over the truth as read, and then under other readings. Only a reading that fits
well, and far better, is an error: no reading makes a bad model's boxes fit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import get_args

import numpy as np

from layout_report.errors import InputError
from layout_report.inputs.class_join import LIST_IDS, class_names
from layout_report.inputs.coordinates import NORMALISED, Reading
from layout_report.inputs.sample import Sample
from layout_report.inputs.stated import Frame
from layout_report.metrics.arrays import Floats, Ints, is_run_start, ratio
from layout_report.options import BoxFormat, InputOptions
from layout_report.readers.source import Source

_FAR_BETTER = 2.0  # times the fit as read
_LARGE_GAIN, _SMALL_GAIN = 0.2, 0.07
# In boxes that fit closely. A size that was fitted to the sample needs more behind it than a fixed reading does.
_LEAST_EVIDENCE = 1.5
_STRONG_EVIDENCE = 4.0
_USUAL_SIDES = np.array(
    [224, 256, 320, 384, 416, 448, 512, 608, 640, 768, 800, 960, 1000, 1024, 1280, 1333, 1600, 2048], np.float64
)
_USUAL_FACTORS = np.unique([dpi / base for dpi in (72, 96, 100, 144, 150, 200, 216, 300) for base in (72, 150, 300)])


def leaves_room(fit: float) -> bool:
    """Could anything fit far better?"""
    return fit * _FAR_BETTER <= 1


def _is_far_better(fit: float, than: float, boxes: int, evidence: float) -> bool:
    """A weak model gains little even from the right reading, so a small gain counts if many boxes bear it out."""
    gain = fit - than
    is_large = gain >= _LARGE_GAIN and fit >= _FAR_BETTER * than and fit * boxes >= evidence
    return is_large or (gain >= _SMALL_GAIN and fit >= 2 * _FAR_BETTER * than and gain * boxes >= 3 * evidence)


def refuse_shifted_pages(shifted: Sample, step: int, fit: float, reading: Reading, predictions: Source) -> None:
    """`shifted` has each prediction `step` pages on from where it was read. Ids that count from 0, not 1, do that."""
    if len(shifted) and _is_far_better(shifted.fit(reading), fit, len(shifted), _STRONG_EVIDENCE):
        fix = "ids seem to be off by one. Use the truth's image ids, or its file names, as image_id"
        if predictions.pages.names is not None:
            fix = "numbers seem to be off by one. Count the pages from 1 in the names on both sides"
        raise InputError(
            f"{predictions.name}: the boxes fit the page {'after' if step > 0 else 'before'} their own far better, so "
            f"the page {fix}."
        )


def refuse_misread_boxes(sample: Sample, fit: float, predictions: Source, options: InputOptions) -> None:
    """`fit` is the sample's as it was read."""
    as_read = Reading.stated(predictions, options)
    fits = {}
    for reading in _other_readings(sample, as_read, options):
        other_fit, is_fitted = sample.fit(reading), reading.frame not in (as_read.frame, NORMALISED)
        if not _is_far_better(other_fit, fit, len(sample), _STRONG_EVIDENCE if is_fitted else _LEAST_EVIDENCE):
            continue
        if not is_fitted or other_fit > _fit_when_moved(sample, replace(reading, frame=as_read.frame), reading):
            fits[reading] = other_fit
    if not fits:
        return
    # A reading must earn each further change that it asks for.
    best = max(fits, key=lambda reading: fits[reading] - 0.03 * len(_changes(as_read, reading)))
    changes = _changes(as_read, best)
    before, after = (np.mean(sample.best_matches(reading)[1] >= 0.5) for reading in (as_read, best))
    frame = best.frame
    # Padding, or a resize that keeps each page's proportions, looks like a resize to some odd size.
    is_odd = frame is not None and frame != as_read.frame and not frame.is_factor and frame.width != frame.height
    caution = " If the images were padded, or not all of one size, scale the boxes back first." if is_odd else ""
    raise InputError(
        f"{predictions.name}: the boxes seem to be {' and '.join(change.meaning for change in changes)}. "
        f"Read that way, {after:.0%} of a sample match the truth, against {before:.0%}. "
        f"Pass {' '.join(change.option for change in changes)}, or "
        f"{' '.join(change.override or _own_size_option(sample) for change in changes)} to score them as they are."
        f"{caution}"
    )


def _fit_when_moved(sample: Sample, unscaled: Reading, scaled: Reading) -> float:
    """Boxes that are all a little too low also fit better when scaled, but better still when simply moved."""
    match, iou = sample.best_matches(scaled)
    gaps = (sample.truth_corners[:, match] - sample.corners(unscaled))[:, iou > 0.5]
    return sample.fit(unscaled, np.tile(np.median(gaps[:2] + gaps[2:], axis=1) / 2, 2)[:, None])


def _other_readings(sample: Sample, as_read: Reading, options: InputOptions) -> Iterator[Reading]:
    """Whatever an option states is not questioned."""
    formats: Sequence[BoxFormat] = [options.box_format] if options.box_format else get_args(BoxFormat)
    for box_format, upwards in product(formats, [as_read.upwards] if options.origin else [False, True]):
        reading = replace(as_read, box_format=box_format, upwards=upwards)
        yield reading
        if options.prediction_size is not None:
            continue
        if as_read.frame is None and np.abs(sample.predictions.coordinates).max() <= 2:
            yield replace(reading, frame=NORMALISED)
        else:
            for is_factor in (False, True):
                if frame := _likely_frame(sample, reading, is_factor):
                    yield replace(reading, frame=frame)


def _likely_frame(sample: Sample, reading: Reading, is_factor: bool) -> Frame | None:
    """Guess from where each page's boxes end, then refine from the far edges of the boxes that match."""

    def frame_of(sides: Floats) -> Frame:
        width, height = (np.full(2, sides.mean()) if is_factor else sides).tolist()
        return Frame(width, height, is_factor)

    def far_edges(corners: Floats, page: Ints) -> Floats:
        """Measured from the origin, which stays put when a page is resized."""
        return np.stack([corners[2], sample.page_size[1, page] - corners[1] if reading.upwards else corners[3]])

    ours = far_edges(sample.truth_corners, sample.truth.page)
    page = sample.predictions.page
    theirs = far_edges(sample.corners(replace(reading, frame=Frame(1, 1, is_factor))), page)
    our_ends, their_ends = (
        np.maximum.reduceat(edges, np.flatnonzero(is_run_start(pages)), axis=1)
        for edges, pages in ((ours, sample.truth.page), (theirs, page))
    )
    sides = _median_ratio(their_ends, our_ends)
    for least_iou in (0.2, 0.4, 0.6):
        if sides is None:
            return None
        match, iou = sample.best_matches(replace(reading, frame=frame_of(sides)))
        sides = _median_ratio(theirs[:, iou > least_iou], ours[:, match[iou > least_iou]])
    if sides is None:
        return None
    if is_factor:
        return frame_of(_snapped(np.full(2, sides.mean()), _USUAL_FACTORS, decimals=3))
    return frame_of(np.maximum(_snapped(sides, _USUAL_SIDES, decimals=0), 1))


def _median_ratio(theirs: Floats, ours: Floats) -> Floats | None:
    is_usable = ((theirs > 1e-6) & (ours > 1e-6)).all(axis=0)
    return np.median(ratio(theirs[:, is_usable], ours[:, is_usable]), axis=1) if is_usable.any() else None


def _snapped(values: Floats, usual: Floats, decimals: int) -> Floats:
    nearest = usual[np.abs(values[:, None] - usual).argmin(axis=1)]
    return np.where(np.abs(values / nearest - 1) < 0.006, nearest, np.maximum(np.round(values, decimals), 0.001))


@dataclass(frozen=True)
class _Change:
    meaning: str
    option: str
    override: str | None


def _changes(as_read: Reading, other: Reading) -> list[_Change]:
    changes = []
    if other.box_format != as_read.box_format:
        meaning = {"xyxy": "two corners", "xywh": "a corner and a size", "cxcywh": "a centre and a size"}
        option, override = (f"--box-format {reading.box_format}" for reading in (other, as_read))
        changes.append(_Change(meaning[other.box_format], option, override))
    if other.upwards != as_read.upwards:
        changes.append(_Change("measured from the bottom of the page", "--origin bottom-left", "--origin top-left"))
    if other.frame != as_read.frame:
        special: dict[Frame | None, str] = {
            NORMALISED: "fractions of the page",
            Frame(1, 1, is_factor=True): "in the truth's pixels",
        }
        resized = special.get(other.frame, f"from images resized to {other.frame}")
        as_it_is = f"--prediction-size {as_read.frame}" if as_read.frame else None
        changes.append(_Change(resized, f"--prediction-size {other.frame}", as_it_is))
    return changes


def _own_size_option(sample: Sample) -> str:
    is_stated = (sample.own_size > 0).all(axis=0) & (sample.own_size != sample.page_size).any(axis=0)
    return f"--prediction-size {Frame(*sample.own_size[:, is_stated.argmax()]) if is_stated.any() else '100%'}"


def refuse_shifted_classes(sample: Sample, reading: Reading, truth: Source, predictions: Source) -> None:
    """For predictions whose class ids are taken to be the truth's."""
    ours, theirs = _whole_numbers(truth), _whole_numbers(predictions)
    if not len(sample) or ours is None or theirs is None:
        return
    match, iou = sample.best_matches(reading)
    our_label = sample.truth.label[match[iou >= 0.5]]
    their_id = theirs[sample.predictions.label[iou >= 0.5]]
    agreeing = np.count_nonzero(ours[our_label] == their_id)
    place = np.argsort(np.argsort(ours))
    for meaning, expected in (
        ("one higher than the truth's", ours + 1),
        ("one lower than the truth's", ours - 1),
        ("places in the truth's list of classes, from 0", place),
        ("places in the truth's list of classes, from 1", place + 1),
    ):
        agrees = expected[our_label] == their_id
        # A model that gives everything one wrong class also agrees under some shift, but for that class alone.
        classes = np.count_nonzero(np.bincount(our_label[agrees]) >= 2)
        if classes >= 2 and agrees.sum() >= max(6, 0.6 * len(agrees), 3 * agreeing):
            raise InputError(
                f"{predictions.name}: the class ids ({_span(theirs)}) seem to be {meaning} ({_span(ours)}). Read that "
                f"way, {agrees.mean():.0%} of a sample have the right class, against {agreeing / len(agrees):.0%}. "
                f"Pass the model's own list of classes with --classes. {LIST_IDS}"
            )


def _whole_numbers(source: Source) -> Ints | None:
    ids = list(map(str, source.classes.ids or class_names(source.classes)))
    is_whole = all(text.removeprefix("-").isdecimal() and len(text) < 18 for text in ids)
    return np.array(list(map(int, ids)), np.int64) if is_whole else None


def _span(ids: Ints) -> str:
    return ", ".join(map(str, np.sort(ids))) if len(ids) <= 12 else f"{ids.min()} to {ids.max()}"
