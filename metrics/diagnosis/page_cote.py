"""Each page's Overlap and Trespass, divided among the pairs of a truth class and a predicted class.

A page's matrix adds up to its figure. Class c is row and column c + 1, as in the matrices that have Background.
"""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import GroupMatrices
from layout_report.metrics.pairs import Overlaps, map_overlaps
from layout_report.metrics.shards import FirstRows


def overlap_and_trespass(evaluation: Evaluation) -> tuple[GroupMatrices, GroupMatrices]:
    def of_shard(shard: Evaluation, first: FirstRows) -> tuple[GroupMatrices, GroupMatrices]:
        overlap, trespass = (
            replace(each, group=each.group + first.page) for each in (_overlap(shard), _trespass(shard))
        )
        return overlap, trespass

    return evaluation.in_shards(of_shard)


def _overlap(evaluation: Evaluation) -> GroupMatrices:
    """The boxes on an area have even parts of its overlap."""
    dataset, classes = evaluation.dataset, len(evaluation.dataset.classes)
    has_overlap = evaluation.cote_areas.overlap > 0
    pieces = evaluation.units.pieces.of_sources(has_overlap[dataset.truth.page])
    boxes = evaluation.kept_on_page.of_sources(has_overlap[dataset.predictions.page])

    # Numbering each page's classes anew takes a pass for each class of a page, and not of the data set.
    page_classes, of_region = np.unique(dataset.truth.page * classes + dataset.truth.label, return_inverse=True)
    first_class = np.searchsorted(page_classes, np.arange(len(dataset.pages)) * classes)
    number_from_one = of_region - first_class[dataset.truth.page] + 1

    def parts(cells: Cells) -> list[GroupMatrices]:
        is_box = cells.per_rectangle(0, 1)
        depth = cells.depth(is_box)
        number = cells.depth(cells.per_rectangle(number_from_one, 0))
        shared = np.flatnonzero((depth > 1) & (number > 0) & (cells.area > 0))
        even_part = cells.area[shared] * (depth[shared] - 1) / depth[shared]
        sum_under, found = cells.summing_under(shared), []
        for one in np.flatnonzero(np.bincount(number[shared])[1:]):
            is_on_class = number[shared] == one + 1
            # Counts are exact, where a sum of areas can leave a trace of rounding.
            rows = np.flatnonzero((sum_under(is_on_class.astype(float)) > 0) & (is_box == 1))
            box = cells.source[rows]
            label = page_classes[first_class[dataset.predictions.page[box]] + one] % classes
            found.append(_shares(evaluation, box, label, sum_under(even_part * is_on_class)[rows]))
        return found

    return GroupMatrices.summed(classes + 1, [part for found in map_cells([pieces, boxes], parts) for part in found])


def _trespass(evaluation: Evaluation) -> GroupMatrices:
    truth, claims = evaluation.dataset.truth, evaluation.claims

    def parts(pairs: Overlaps) -> GroupMatrices:
        trespasses = claims.owner[pairs.first] != truth.unit[pairs.second]
        return _shares(evaluation, pairs.first, truth.label[pairs.second], pairs.area * trespasses)

    boxes = evaluation.kept_on_page.of_sources(claims.trespass > 0)
    side = len(evaluation.dataset.classes) + 1
    return GroupMatrices.summed(side, map_overlaps(boxes, evaluation.units.pieces, parts))


def _shares(evaluation: Evaluation, box: Ints, truth_label: Ints, area: Floats) -> GroupMatrices:
    predictions, side = evaluation.dataset.predictions, len(evaluation.dataset.classes) + 1
    page = predictions.page[box]
    share = area / evaluation.units.area[page]
    return GroupMatrices.added_up(side, page, truth_label + 1, predictions.label[box] + 1, share)
