"""COTe region by region, which gives a class its own COTe and traces a change in a page's to the boxes behind it."""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, best_in_group, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.shards import FirstRows, in_whole

# One running sum holds the region's number + 1 in its high bits, and the count of predictions in its low ones.
_ONE_REGION = 1 << 32


@dataclass(frozen=True)
class RegionCote:
    """A row per truth box, in square pixels, whatever class the predictions on it have."""

    area: Floats
    covered: Floats
    overlap: Floats
    trespass: Floats
    trespasser: Ints  # the prediction that trespasses most on it, or -1

    @property
    def net(self) -> Floats:
        return self.covered - self.overlap - self.trespass


def region_cote(evaluation: Evaluation) -> RegionCote:
    return evaluation.in_shards(_of_shard)


def _of_shard(evaluation: Evaluation, first: FirstRows) -> RegionCote:
    truth, pieces, shapes = evaluation.dataset.truth, evaluation.units.pieces, evaluation.kept_on_page
    owner = evaluation.claims.owner

    def trespasses(pairs: Overlaps) -> tuple[Ints, Ints, Floats]:
        rows = np.flatnonzero(owner[pairs.first] != truth.unit[pairs.second])
        return pairs.first[rows], pairs.second[rows], pairs.area[rows]

    regions = replace(pieces, source=(pieces.source.astype(np.int64) + 1) * _ONE_REGION)
    covered, overlap, trespass = np.zeros((3, len(truth)))
    for rows, once, again in map_cells([regions, replace(shapes, source=np.ones(len(shapes), np.int64))], _captured):
        covered[rows] += once
        overlap[rows] += again
    trespasser = np.full(len(truth), -1)
    for prediction, region, area in map_overlaps(shapes, pieces, trespasses):
        np.add.at(trespass, region, area)
        largest = best_in_group(region, area)
        trespasser[region[largest]] = prediction[largest]
    area = sum_by(pieces.source, pieces.area, len(truth))
    return RegionCote(area, covered, overlap, trespass, in_whole(trespasser, first.prediction))


def _captured(cells: Cells) -> tuple[Ints, Floats, Floats]:
    """A stretch of regions, with the area of each that is captured, and that is captured again."""
    number, count = np.divmod(cells.depth(cells.source), _ONE_REGION)
    # Where two regions touch, a cell of no width lies in both.
    rows = np.flatnonzero((number > 0) & (count > 0) & (cells.area > 0))
    region, area = number[rows] - 1, cells.area[rows]
    lowest = region.min() if len(region) else 0
    once, again = sum_by(region - lowest, area, 0), sum_by(region - lowest, area * (count[rows] - 1), 0)
    return lowest + np.arange(len(once)), once, again
