"""The terms of every figure that is compared, for groups of pages and for classes."""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, number_distinct, ratio, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.comparison.ap_terms import ap_terms
from layout_report.metrics.comparison.terms import Layout, Terms
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.matrices import BACKGROUND
from layout_report.metrics.pairs import Overlaps, map_overlaps

COTE_PARTS = ("cote", "coverage", "overlap", "trespass", "excess")
GROUP_METRICS = ("map", "f1", "pixel_f1", *COTE_PARTS)
CLASS_METRICS = ("ap", "f1", "pixel_f1", *COTE_PARTS[:-1])  # Excess lies on no class
_COUNT_BITS = 32


def group_terms(evaluation: Evaluation, layout: Layout) -> dict[str, Terms]:
    counts = evaluation.page_box_counts
    terms = {
        "map": ap_terms(evaluation.detection, layout),
        "f1": _f1(*map(layout.by_group, (counts.hits, counts.false, counts.truth))),
        "pixel_f1": _pixel_f1(evaluation, layout, by_class=False),
    }
    terms = _where_classes_agree(evaluation, terms)
    for key in COTE_PARTS:
        values = evaluation.page_cote[key]
        terms[key] = Terms.of_ratio(layout.by_group(np.nan_to_num(values)), layout.by_group(1.0 - np.isnan(values)))
    return terms


def class_terms(evaluation: Evaluation, layout: Layout) -> dict[str, Terms]:
    """`layout` has all pages in one group."""
    dataset, detection, classes = evaluation.dataset, evaluation.detection, len(evaluation.dataset.classes)
    hits, false = (
        layout.table(
            layout.lot[dataset.predictions.page], dataset.predictions.label, outcome & evaluation.is_kept, classes
        )
        for outcome in (detection.matches.is_hit(), detection.matches.is_false())
    )
    truth = layout.table(layout.lot[dataset.truth.page], dataset.truth.label, detection.counted, classes)
    terms = {
        "ap": ap_terms(detection, layout, by_class=True),
        "f1": _f1(hits, false, truth),
        "pixel_f1": _pixel_f1(evaluation, layout, by_class=True),
    }
    return _where_classes_agree(evaluation, terms) | _class_cote(evaluation, layout)


def _where_classes_agree(evaluation: Evaluation, terms: dict[str, Terms]) -> dict[str, Terms]:
    return terms if evaluation.dataset.shares_classes else {key: each.undefined() for key, each in terms.items()}


def _f1(hits: Floats, false: Floats, truth: Floats) -> Terms:
    return Terms.of_ratio(2 * hits, hits + false + truth, truth)


def _pixel_f1(evaluation: Evaluation, layout: Layout, *, by_class: bool) -> Terms:
    """A mean of the classes' ratios. Each matrix cell counts for its row's class and for its column's."""
    # Pages of one lot and group are added up first, which leaves far fewer cells. The first stands for them all.
    alike, first_page = number_distinct(layout.lot * (layout.groups + 1) + layout.group + 1)
    pixels, classes = evaluation.pixels.regrouped(alike), len(evaluation.dataset.classes)
    page, index = np.tile(first_page[pixels.group], 2), np.concatenate([pixels.row, pixels.column])
    is_truth, is_right = np.arange(len(page)) < len(pixels.row), np.tile(pixels.row == pixels.column, 2)
    rows = np.flatnonzero((index != BACKGROUND) & (layout.group[page] >= 0))
    page, label, area = page[rows], index[rows] - 1, np.tile(pixels.value, 2)[rows]
    right, true_area = area * is_right[rows], area * is_truth[rows]

    entry, first = number_distinct(layout.group[page] * classes + label) if len(rows) else (rows, rows)
    column, columns = (label, classes) if by_class else (layout.group[page], layout.groups)
    total, truth = sum_by(entry, area, len(first)), sum_by(entry, true_area, len(first))
    f1, present = sum_by(entry, right, len(first)) / total, np.bincount(column[first], minlength=columns)
    value = ratio(sum_by(column[first], f1, columns), present)

    # A class that is predicted but absent scores 0 in the mean. That loss is the doing of the lots that predict it.
    real = np.bincount(column[first], truth > 0, columns)
    without_absent = np.nan_to_num(ratio(sum_by(column[first], f1, columns), real))
    loss = -(without_absent / np.maximum(present, 1))[column] * (truth == 0)[entry] * area / total[entry]
    weight = 1 / np.maximum(real, 1)[column]
    influence = weight * (right - f1[entry] * area) / total[entry]
    part = influence + weight * true_area * np.nan_to_num(ratio(f1, truth))[entry] + loss
    influence, part, area = (layout.table(layout.lot[page], column, v, columns) for v in (influence, part, area))
    return Terms(value, influence * ratio(real, np.maximum(present, 1)), part, area > 0)


def _class_cote(evaluation: Evaluation, layout: Layout) -> dict[str, Terms]:
    """COTe over the area of one class's regions, whatever class the predictions on them have."""
    truth, pieces, shapes = evaluation.dataset.truth, evaluation.units.pieces, evaluation.kept_on_page
    owner = evaluation.claims.owner

    def captured(cells: Cells) -> tuple[Ints, Floats, Floats]:
        depth = cells.depth(cells.source)
        # Where two regions touch, a cell of no width lies in both.
        rows = np.flatnonzero((depth >> _COUNT_BITS > 0) & (depth & (1 << _COUNT_BITS) - 1 > 0) & (cells.area > 0))
        region, count = np.divmod(depth[rows], 1 << _COUNT_BITS)
        return _by_region(region - 1, cells.area[rows], cells.area[rows] * (count - 1))

    def trespassed(pairs: Overlaps) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(owner[pairs.first] != truth.unit[pairs.second])
        return pairs.second[rows], pairs.area[rows]

    sides = [replace(pieces, source=pieces.source + 1 << _COUNT_BITS), replace(shapes, source=0 * shapes.source + 1)]
    covered, overlap, trespass = np.zeros((3, len(truth)))
    for regions, once, again in map_cells(sides, captured):
        covered[regions] += once
        overlap[regions] += again
    for regions, area in map_overlaps(shapes, pieces, trespassed):
        np.add.at(trespass, regions, area)

    def table(per_region: Floats) -> Floats:
        return layout.table(layout.lot[truth.page], truth.label, per_region, len(evaluation.dataset.classes))

    whole = table(sum_by(pieces.source, pieces.area, len(truth)))
    areas = (covered - overlap - trespass, covered, overlap, trespass)
    return {key: Terms.of_ratio(table(area), whole) for key, area in zip(COTE_PARTS[:-1], areas, strict=True)}


def _by_region(region: Ints, once: Floats, again: Floats) -> tuple[Ints, Floats, Floats]:
    lowest = region.min() if len(region) else 0
    once, again = sum_by(region - lowest, once, 0), sum_by(region - lowest, again, 0)
    return lowest + np.arange(len(once)), once, again
