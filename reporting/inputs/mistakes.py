"""Catches predictions that are being misread, which would otherwise pass for a bad model's.

A sample of the predictions is laid over the truth as read, and then under other readings. Only a reading that fits
well, and far better, is an error: no reading makes a bad model's boxes fit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self, get_args

import numpy as np

from layout_report.errors import InputError
from layout_report.inputs.class_join import class_names
from layout_report.inputs.coordinates import NORMALISED, Placement, Reading
from layout_report.inputs.stated import Frame
from layout_report.metrics.arrays import Floats, Ints, best_in_group, expand_ranges, is_run_start, place_in_run, ratio
from layout_report.options import BoxFormat, InputOptions
from layout_report.readers.source import Source, SourceBoxes

_SAMPLE_PAGES = 40
_MOST_SAMPLED_A_PAGE = 40
_MOST_PAIRS = 30_000
_FAR_BETTER = 2.0  # times the fit as read
_LEAST_FIT = 0.2
# In boxes that fit closely. A size that was fitted to the sample needs more behind it than a fixed reading does.
_LEAST_EVIDENCE = 1.5
_LEAST_EVIDENCE_FOR_A_SIZE = 4.0
_USUAL_SIDES = np.array(
    [224, 256, 320, 384, 416, 448, 512, 608, 640, 768, 800, 960, 1000, 1024, 1280, 1333, 1600, 2048]
)
_USUAL_FACTORS = np.unique([dpi / base for dpi in (72, 96, 100, 144, 150, 200, 216, 300) for base in (72, 150, 300)])


@dataclass(frozen=True)
class Sample:
    """The surest predictions on some pages, each paired with every truth box on its page."""

    truth: SourceBoxes
    truth_corners: Floats
    predictions: SourceBoxes
    pair_truth: Ints
    pair_prediction: Ints
    page_size: Floats  # (2, the sample's pages)
    own_size: Floats  # as the predictions state it, or NaN

    @classmethod
    def draw(cls, truth: SourceBoxes, placement: Placement, predictions: SourceBoxes, own_size: Floats) -> Self:
        """Both sides come from `on_truth_pages`."""
        in_truth, predicted = (np.bincount(side.page, minlength=own_size.shape[1]) for side in (truth, predictions))
        pages = np.flatnonzero((in_truth > 0) & (predicted > 0))
        pages = pages[np.linspace(0, len(pages) - 1, min(len(pages), _SAMPLE_PAGES)).astype(np.int64)]
        # Raw output is mostly low-scoring boxes that fit nothing.
        wanted = np.minimum(np.minimum(in_truth, predicted)[pages], _MOST_SAMPLED_A_PAGE)
        pairs = wanted * in_truth[pages]
        affordable = np.cumsum(pairs) - pairs < _MOST_PAIRS
        pages, wanted = pages[affordable], wanted[affordable]

        page, rows = expand_ranges(np.searchsorted(predictions.page, pages), predicted[pages])
        if predictions.score is not None:
            rows = rows[np.lexsort((-predictions.score[rows], page))]
        is_sure = place_in_run(page) < wanted[page]
        page = page[is_sure]
        truth_page, truth_rows = expand_ranges(np.searchsorted(truth.page, pages), in_truth[pages])
        truth = _plain(truth).take(truth_rows)
        pair_prediction, pair_truth = expand_ranges(np.searchsorted(truth_page, page), in_truth[pages][page])
        return cls(
            truth=replace(truth, page=truth_page),
            truth_corners=placement.boxes(truth.coordinates, truth.page)[0],
            predictions=replace(_plain(predictions).take(rows[is_sure]), page=page),
            pair_truth=pair_truth,
            pair_prediction=pair_prediction,
            page_size=placement.page_size[:, pages],
            own_size=own_size[:, pages],
        )

    def __len__(self) -> int:
        return len(self.predictions)

    def corners(self, reading: Reading) -> Floats:
        placement = Placement(reading, reading.frames(self.page_size, self.own_size), self.page_size)
        return placement.boxes(self.predictions.coordinates, self.predictions.page)[0]

    def best_matches(self, reading: Reading) -> tuple[Ints, Floats]:
        """For each prediction, the truth box that it overlaps best, and their IoU."""
        ours, theirs = self._paired_truth, self.corners(reading).take(self.pair_prediction, axis=1)
        common = np.maximum(np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2]), 0).prod(axis=0)
        both = (ours[2:] - ours[:2]).prod(axis=0) + np.abs(theirs[2:] - theirs[:2]).prod(axis=0)
        iou = common / np.maximum(both - common, 1e-12)
        best = best_in_group(self.pair_prediction, iou)
        return self.pair_truth[best], iou[best]

    def fit(self, reading: Reading) -> float:
        """From 0 to 1. An IoU of 0.5 counts for nothing, since on a full page that much comes by chance."""
        return float(np.clip((self.best_matches(reading)[1] - 0.5) / 0.4, 0, 1).mean())

    @cached_property
    def _paired_truth(self) -> Floats:
        return self.truth_corners.take(self.pair_truth, axis=1)


def _plain(boxes: SourceBoxes) -> SourceBoxes:
    return SourceBoxes(boxes.page, boxes.label, boxes.coordinates, boxes.box_format, boxes.locate)


def refuse_misread_boxes(sample: Sample, predictions: Source, options: InputOptions) -> None:
    as_read = Reading.stated(predictions, options)
    if not len(sample) or (fit := sample.fit(as_read)) * _FAR_BETTER > 1:
        return
    fits = {}
    for reading in _other_readings(sample, as_read, options):
        is_fitted = reading.frame not in (as_read.frame, NORMALISED)
        evidence = (_LEAST_EVIDENCE_FOR_A_SIZE if is_fitted else _LEAST_EVIDENCE) / len(sample)
        if (other_fit := sample.fit(reading)) >= max(_FAR_BETTER * fit, fit + _LEAST_FIT, evidence):
            fits[reading] = other_fit
    if not fits:
        return
    # A reading must earn each further change that it asks for.
    best = max(fits, key=lambda reading: fits[reading] - 0.03 * len(_changes(as_read, reading)))
    changes = _changes(as_read, best)
    before, after = (np.mean(sample.best_matches(reading)[1] >= 0.5) for reading in (as_read, best))
    raise InputError(
        f"{predictions.name}: the boxes seem to be {' and '.join(change.meaning for change in changes)}. "
        f"Read that way, {after:.0%} of a sample match the truth, against {before:.0%}. "
        f"Pass {' '.join(change.option for change in changes)}, or "
        f"{' '.join(change.override or _own_size_option(sample) for change in changes)} to score them as they are."
    )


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
        return Frame(*(np.full(2, sides.mean()) if is_factor else sides).tolist(), is_factor)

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


def _snapped(values: Floats, usual: np.typing.NDArray[np.number], decimals: int) -> Floats:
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
        resized = "fractions of the page" if other.frame == NORMALISED else f"from images resized to {other.frame}"
        override = as_read.frame and f"--prediction-size {as_read.frame}"
        changes.append(_Change(resized, f"--prediction-size {other.frame}", override))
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
                "Pass the model's own list of classes with --classes."
            )


def _whole_numbers(source: Source) -> Ints | None:
    ids = list(map(str, source.classes.ids or class_names(source.classes)))
    is_whole = all(text.removeprefix("-").isdecimal() and len(text) < 18 for text in ids)
    return np.array(list(map(int, ids)), np.int64) if is_whole else None


def _span(ids: Ints) -> str:
    return ", ".join(map(str, np.sort(ids))) if len(ids) <= 12 else f"{ids.min()} to {ids.max()}"
