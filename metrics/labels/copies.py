"""Finds the truth boxes that are copies of predictions, as pre-annotation leaves them."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.labels.overlaps import marked
from layout_report.metrics.model import Dataset
from layout_report.metrics.shards import FirstRows, in_whole

EXACT = 0.1  # pixels: what saving with one decimal can change
_NEAR = 2.0
_MUCH, _FEWEST = 0.2, 20  # of the truth's boxes
_SMALLEST_PAGE = 100  # on a page measured in inches, a tenth of a unit is no small thing


@dataclass(frozen=True)
class Copies:
    count: int
    are_rounded: bool  # to whole pixels
    is_edited: Bools  # per page: was any box added, moved, renamed or deleted?


def find_copies(evaluation: Evaluation) -> Copies | None:
    """None unless much of the truth is copied. A model that is merely precise has many near misses too."""
    region, prediction, is_exact, is_rounded, is_cut = evaluation.in_shards(_near_pairs)
    dataset, near = evaluation.dataset, _distinct(region)
    # Chance alone rounds many near misses to the truth, so those copies must be nearly all that are near.
    for is_copy, of_near in ((is_exact, 0.5), (is_exact | is_rounded, 0.9), (is_exact | is_cut, 0.9)):
        count = _distinct(region[is_copy])
        if count >= max(_MUCH * len(dataset.truth), _FEWEST, of_near * near):
            return Copies(count, is_copy is not is_exact, _edited_pages(dataset, region[is_copy], prediction[is_copy]))
    return None


def _near_pairs(shard: Evaluation, first: FirstRows) -> tuple[Ints, Ints, Bools, Bools, Bools]:
    """Each one's region and prediction, and whether the one equals the other as it is, rounded, or cut off."""
    dataset, pairs = shard.dataset, shard.pairs.candidates
    truth, boxes = dataset.truth, dataset.predictions
    close = np.flatnonzero(np.abs(truth.corners[0][pairs.truth] - boxes.corners[0][pairs.prediction]) <= _NEAR)
    close = close[dataset.pages.size.max(axis=0)[truth.page[pairs.truth[close]]] >= _SMALLEST_PAGE]
    region, prediction = pairs.truth[close], pairs.prediction[close]
    drawn, predicted = _both_ways(truth.corners.take(region, 1)), _both_ways(boxes.corners.take(prediction, 1))
    distance = np.abs(drawn - predicted).max(axis=1).min(axis=0)
    is_exact = distance <= EXACT + 1e-9
    is_rounded, is_cut = (
        (np.abs(drawn - whole(predicted)) < 1e-6).all(axis=1).sum(axis=0) > 0 for whole in (np.rint, np.floor)
    )
    near = np.flatnonzero(distance <= _NEAR)
    rows = in_whole(region[near], first.region), in_whole(prediction[near], first.prediction)
    return *rows, is_exact[near], is_rounded[near], is_cut[near]


def _both_ways(corners: Floats) -> Floats:
    """(2, 4, boxes): as corners, and as a corner and a size. A tool rounds one or the other."""
    return np.stack([corners, np.concatenate([corners[:2], corners[2:] - corners[:2]])])


def _distinct(rows: Ints) -> int:
    return int(np.count_nonzero(np.bincount(rows)))


def _edited_pages(dataset: Dataset, region: Ints, prediction: Ints) -> Bools:
    """A box weaker than any that was copied was probably never shown to the annotators."""
    truth, boxes = dataset.truth, dataset.predictions
    is_renamed = (truth.label[region] != boxes.label[prediction]) & dataset.truth_has[boxes.label[prediction]]
    # A model can give one box under several classes, and only the surest was copied.
    source = prediction[best_in_group(region, boxes.score[prediction])]
    is_left_alone = marked(region[~is_renamed], len(truth))
    was_offered = (boxes.score >= boxes.score[source].min()) & np.isin(boxes.label, boxes.label[source])
    is_deleted = was_offered & ~marked(prediction, len(boxes))
    return marked(np.concatenate([truth.page[~is_left_alone], boxes.page[is_deleted]]), len(dataset.pages))
