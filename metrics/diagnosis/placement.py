"""What the place of a box or a region on its page says about how much a mistake matters."""

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, ratio
from layout_report.metrics.content import roles
from layout_report.metrics.content.beside import row_beside
from layout_report.metrics.content.contacts import MOSTLY
from layout_report.metrics.content.cores import LINE_HEIGHT, MARGIN
from layout_report.metrics.content.extents import area_of, common_part
from layout_report.metrics.content.fates import INTACT, MIXED, NO_FATE
from layout_report.metrics.content.tags import are_tags
from layout_report.metrics.content.white_space import TALLEST_LINE
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Causes
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Boxes, Dataset
from layout_report.metrics.pairs import Overlaps, map_overlaps, overlapping_pairs
from layout_report.metrics.rectangles import Rectangles
from layout_report.metrics.spill import page_out

_SHORT_LINE = 1 / 3  # of the page's width
_TWO_LINES = 2 * TALLEST_LINE  # margins, which one line of a small book's running head can take too


def is_outlying(evaluation: Evaluation, box: Ints) -> Bools:
    """Is it text, or no taller than a line, and above or below all that is labelled, as a running head is?"""
    dataset, boxes = evaluation.dataset, evaluation.dataset.predictions
    first, last = _labelled_span(dataset)[:, boxes.page[box]]
    middle = boxes.corners[1::2, box].mean(axis=0)
    is_text = np.isin(evaluation.role[boxes.label[box]], (roles.TEXT, roles.ANY)) | _is_line(dataset, boxes, box)
    outlying: Bools = is_text & np.isfinite(first) & ((middle < first) | (middle > last))
    return outlying


def is_like_a_page_number(dataset: Dataset, region: Ints) -> Bools:
    """Is it a short line or two at the head or the foot of its page? Such a label often takes in dashes or white."""
    page, (left, top, right, bottom) = dataset.truth.page[region], dataset.truth.corners[:, region]
    first, last = _labelled_span(dataset)[:, page]
    is_at_an_end = np.minimum(top - first, last - bottom) < bottom - top
    is_short = right - left < _SHORT_LINE * dataset.pages.size[0, page]
    is_like: Bools = is_at_an_end & is_short & (bottom - top <= _TWO_LINES * _margin(dataset, page))
    return is_like


def touches_the_edge(dataset: Dataset, box: Ints) -> Bools:
    page, corners = dataset.predictions.page[box], dataset.predictions.corners[:, box]
    nearest = np.vstack([corners[:2], dataset.pages.size[:, page] - corners[2:]]).min(axis=0)
    touches: Bools = (nearest <= _margin(dataset, page)) & dataset.pages.sized[page]
    return touches


def is_tag(evaluation: Evaluation, region: Ints) -> Bools:
    truth = evaluation.dataset.truth
    margin = _margin(evaluation.dataset, truth.page[region])
    return are_tags(truth.corners[:, region], margin, evaluation.role[truth.label[region]])


def spans_columns(evaluation: Evaluation, box: Ints) -> Bools:
    """Does it hold text side by side that is taller than any two lines?"""
    dataset, truth = evaluation.dataset, evaluation.dataset.truth
    near = np.flatnonzero(np.isin(truth.page, dataset.predictions.page[box]))
    is_tall = truth.corners[3, near] - truth.corners[1, near] > _TWO_LINES * _margin(dataset, truth.page[near])
    region, over = boxes_over(evaluation, near[is_tall & (evaluation.role[truth.label[near]] == roles.TEXT)])
    rows = np.flatnonzero(np.isin(over, box))
    rows = rows[np.argsort(over[rows], kind="stable")]
    region, over = region[rows], over[rows]
    beside = row_beside(over, truth.corners[:, region], _margin(dataset, truth.page[region]), region, rows >= 0)
    return np.isin(box, over[beside >= 0])


def is_narrowly_cut(dataset: Dataset, region: Ints, box: Ints) -> Bools:
    """Is it cut by no more than a line is high, and mainly one way? A label may take in that much white."""
    cuts, corners = _cuts(dataset, region, box), dataset.truth.corners[:, region]
    across, down = (cuts[:2] + cuts[2:]) / (corners[2:] - corners[:2])
    side, end = side_cut(dataset, region, box), cuts[1::2].max(axis=0) / _margin(dataset, dataset.truth.page[region])
    is_narrow: Bools = ((side <= TALLEST_LINE) & (across > down)) | ((side <= 1) & (end <= LINE_HEIGHT))
    return is_narrow


def side_cut(dataset: Dataset, region: Ints, box: Ints) -> Floats:
    """How far the box stops short of the region's left or right edge, in margins."""
    cut: Floats = _cuts(dataset, region, box)[::2].max(axis=0) / _margin(dataset, dataset.truth.page[region])
    return cut


def covered_share(dataset: Dataset, region: Ints, box: Ints) -> Floats:
    shared = area_of(common_part(dataset.truth.corners[:, region], dataset.predictions.corners[:, box]))
    return ratio(shared, dataset.truth.area[region])


def boxes_over(evaluation: Evaluation, regions: Ints) -> tuple[Ints, Ints]:
    """The pairs of one of these regions and a kept box that covers most of it."""
    region, box, shared = _overlaps(evaluation, regions)
    covers = shared > MOSTLY * evaluation.dataset.truth.area[region]
    return region[covers], box[covers]


def boxes_inside(evaluation: Evaluation, regions: Ints) -> tuple[Ints, Ints]:
    """The pairs of one of these regions and a kept box that lies mostly in it."""
    region, box, shared = _overlaps(evaluation, regions)
    is_inside = shared > MOSTLY * evaluation.dataset.predictions.area[box]
    return region[is_inside], box[is_inside]


def harmed_table_around(evaluation: Evaluation) -> Ints:
    """Per intact or mixed region, or -1. A cell may be read, and yet be no use without its rows and columns."""
    truth, fate = evaluation.dataset.truth, evaluation.fates.fate
    is_harmed_table = (evaluation.role[truth.label] == roles.TABLE) & ~np.isin(fate, (INTACT, NO_FATE))
    is_cell = np.isin(fate, (INTACT, MIXED)) & ~is_harmed_table
    shapes, table = Rectangles.of_boxes(truth), np.full(len(truth), -1)

    def record(pairs: Overlaps) -> None:
        is_inside = pairs.area > MOSTLY * truth.area[pairs.first]
        np.maximum.at(table, pairs.first[is_inside], pairs.second[is_inside])

    map_overlaps(shapes.of_sources(is_cell), shapes.of_sources(is_harmed_table), record)
    return table


def speckled_text(evaluation: Evaluation, causes: Causes) -> Ints:
    """Per prediction: for a wrong picture's or table's box on a lesser part of a text region, that region; else -1."""
    truth, boxes, role = evaluation.dataset.truth, evaluation.dataset.predictions, evaluation.role
    host = np.where(causes.host >= 0, causes.host, causes.predictions.partner)
    is_wrong = (causes.predictions.cause != NO_CAUSE) & (host >= 0)
    box = np.flatnonzero(is_wrong & np.isin(role[boxes.label], (roles.PICTURE, roles.TABLE)))
    shared = area_of(common_part(boxes.corners[:, box], truth.corners[:, host[box]]))
    is_speck = (shared >= MOSTLY * boxes.area[box]) & (shared < MOSTLY * truth.area[host[box]])
    box = box[is_speck & (role[truth.label[host[box]]] == roles.TEXT)]
    speckled = np.full(len(boxes), -1)
    speckled[box] = host[box]
    return speckled


def _overlaps(evaluation: Evaluation, regions: Ints) -> tuple[Ints, Ints, Floats]:
    """Each pair's region, kept box and shared area."""
    truth, boxes = evaluation.dataset.truth, evaluation.dataset.predictions
    page_out(len(truth))
    is_chosen = np.bincount(regions, minlength=len(truth)) > 0
    is_near = evaluation.is_kept & np.isin(boxes.page, truth.page[regions])
    shapes = Rectangles.of_boxes(truth).of_sources(is_chosen), Rectangles.of_boxes(boxes).of_sources(is_near)
    page_out(len(truth))
    pairs = overlapping_pairs(*shapes)
    return pairs.first, pairs.second, pairs.area


def _cuts(dataset: Dataset, region: Ints, box: Ints) -> Floats:
    """(4, regions): how far the box stops short of the left, top, right and bottom edge."""
    offset = dataset.predictions.corners[:, box] - dataset.truth.corners[:, region]
    cuts: Floats = (offset * np.array([[1], [1], [-1], [-1]])).clip(0)
    return cuts


def _labelled_span(dataset: Dataset) -> Floats:
    """(2, pages): where the labels begin and end, from the top."""
    first, last = np.full(len(dataset.pages), np.inf), np.full(len(dataset.pages), -np.inf)
    np.minimum.at(first, dataset.truth.page, dataset.truth.corners[1])
    np.maximum.at(last, dataset.truth.page, dataset.truth.corners[3])
    return np.array([first, last])


def _is_line(dataset: Dataset, boxes: Boxes, rows: Ints) -> Bools:
    height = boxes.corners[3, rows] - boxes.corners[1, rows]
    is_line: Bools = height <= TALLEST_LINE * _margin(dataset, boxes.page[rows])
    return is_line


def _margin(dataset: Dataset, page: Ints) -> Floats:
    margin: Floats = MARGIN * dataset.pages.size[:, page].max(axis=0)
    return margin
