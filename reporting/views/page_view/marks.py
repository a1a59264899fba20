"""A mark for each fault, and for each case of a finding, with the regions and boxes that it is about."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from layout_report.metrics.arrays import Ints, number_distinct
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.pairs import overlapping_pairs
from layout_report.reporting.blocks.pages import Mark
from layout_report.reporting.findings.faults import CAUSES, one_fault
from layout_report.reporting.findings.finding import Finding
from layout_report.reporting.findings.ranking import tag_of
from layout_report.reporting.report import Report
from layout_report.reporting.views.page_view.boxes import ShownBoxes, spans

_MOST = 0.5  # of a region: what a box must cover to merge it


class _Members(NamedTuple):
    """A row for each box of one side in each mark."""

    mark: Ints
    rows: Ints  # in the data set


_Group = tuple[int, list[int], list[int], list[int]]
"""A mark's page, its corners, and its regions and boxes by their numbers on that page."""


class Marker:
    """`names` has, for the truth and then for the predictions, the classes of each page's boxes."""

    def __init__(
        self, report: Report, truth: ShownBoxes, predictions: ShownBoxes, names: tuple[list[list[str]], list[list[str]]]
    ) -> None:
        self.report, self.truth, self.predictions = report, truth, predictions
        self.region_names, self.box_names = names

    def faults(self, *, by_cost: bool) -> list[list[Mark]]:
        """Per page, the costliest first, or else the largest."""
        diagnosis, classes = self.report.diagnosis, self.report.dataset.classes
        faults, truth, predictions = diagnosis.faults, self.truth, self.predictions
        regions = truth.rows[faults.of_truth[truth.rows] >= 0]
        boxes = predictions.rows[faults.of_prediction[predictions.rows] >= 0]
        covered, mergers = self._merges(regions, boxes)
        region_fault = np.append(faults.of_truth[regions], covered.mark)
        box_fault = np.append(faults.of_prediction[boxes], mergers.mark)
        found, place = np.unique(np.append(region_fault, box_fault), return_inverse=True)
        groups = self._groups(
            _Members(place[: len(region_fault)], np.append(regions, covered.rows)),
            _Members(place[len(region_fault) :], np.append(boxes, mergers.rows)),
        )
        about = [found, *(each[found] for each in (faults.cause, faults.label, faults.predicted_label))]
        order = np.lexsort((found, -faults.area[found], -diagnosis.fault_cost[found] if by_cost else 0 * found))
        marks: list[list[Mark]] = [[] for _ in self.region_names]
        causes = [(key, words.label) for key, words in CAUSES.items()]
        for at, fault, cause, label, called in np.array([np.arange(len(found)), *about]).T[order].tolist():
            page, corners, own_regions, own_boxes = groups[at]
            names, (key, tag) = self.region_names[page], causes[cause]
            merged = tuple([names[region] for region in own_regions])
            text = one_fault(key, classes[label], classes[called], merged, len(own_boxes))
            marks[page].append(Mark(tag, text, corners, fault, -1, None, cause, label, called, own_regions, own_boxes))
        return marks

    def cases(self) -> list[list[Mark]]:
        """Per page, finding after finding, the clearest first."""
        marks: list[list[Mark]] = [[] for _ in self.region_names]
        for number, finding in enumerate(self.report.findings):
            tag = tag_of(finding)
            for page, corners, regions, boxes in self._cases_of(finding):
                names = [self.region_names[page][at] for at in regions], [self.box_names[page][at] for at in boxes]
                marks[page].append(Mark(tag, _in_words(*names), corners, -1, number, None, -1, -1, -1, regions, boxes))
        return marks

    def _merges(self, regions: Ints, boxes: Ints) -> tuple[_Members, _Members]:
        """By fault: all that a merging box covers, and that box, even where they belong to a match or another fault."""
        diagnosis, truth = self.report.diagnosis, self.truth
        faults, causes = diagnosis.faults, diagnosis.causes
        merged = regions[causes.truth.cause[regions] == Cause.MERGE]
        false = boxes[causes.predictions.cause[boxes] == Cause.MERGE]
        merger = self.predictions.entries(np.append(causes.truth.partner[merged], false))
        entries, first = np.unique(merger, return_index=True)
        fault = np.append(faults.of_truth[merged], faults.of_prediction[false])[first]
        counted = np.flatnonzero(self.report.evaluation.is_counted[truth.rows])
        pairs = overlapping_pairs(self.predictions.rectangles(entries), truth.rectangles(counted))
        covers = pairs.area >= _MOST * truth.boxes.area[truth.rows[pairs.second]]
        covered = _Members(fault[np.searchsorted(entries, pairs.first[covers])], truth.rows[pairs.second[covers]])
        return covered, _Members(fault, self.predictions.rows[entries])

    def _cases_of(self, finding: Finding[None]) -> Iterator[_Group]:
        """A case is a blamed box with the regions that it harms, or a region or box that has no such link."""
        regions, boxes = self.truth.among(finding.regions), self.predictions.among(finding.boxes)
        if not len(regions) + len(boxes):
            return
        causes, blamed = self.report.diagnosis.causes, self.report.evaluation.fates.box[regions]
        blamed = np.where(np.isin(blamed, boxes), blamed, causes.truth.partner[regions])
        is_linked = np.isin(blamed, boxes)
        region_key = np.where(is_linked, blamed, len(self.predictions.boxes) + regions)
        # A region's further boxes, such as its other pieces, join its case.
        key_of_region = dict(zip(regions.tolist(), region_key.tolist(), strict=True))
        partners = np.where(np.isin(boxes, blamed), -1, causes.predictions.partner[boxes]).tolist()
        box_key = np.fromiter(map(key_of_region.get, partners, boxes.tolist()), np.int64)
        mark, first = number_distinct(np.append(region_key, box_key))
        groups = self._groups(_Members(mark[: len(regions)], regions), _Members(mark[len(regions) :], boxes))
        yield from (groups[at] for at in np.argsort(first).tolist())

    def _groups(self, regions: _Members, boxes: _Members) -> list[_Group]:
        """Marks are numbered from 0, and each has a member. One that is given twice counts once."""
        count = int(np.append(regions.mark, boxes.mark).max(initial=-1)) + 1
        page, low = np.zeros(count, np.int64), np.full((count, 2), np.iinfo(np.int64).max)
        high, numbers = -low, []
        for shown, (mark, rows) in ((self.truth, regions), (self.predictions, boxes)):
            entries = shown.entries(rows)
            distinct = number_distinct(mark * len(shown.rows) + entries)[1]
            mark, entries = mark[distinct], entries[distinct]
            page[mark] = shown.page[entries]
            np.minimum.at(low, mark, shown.corners[:2, entries].T)
            np.maximum.at(high, mark, shown.corners[2:, entries].T)
            listed = shown.number[entries].tolist()
            numbers.append([listed[start:stop] for start, stop in spans(mark, count)])
        return list(zip(page.tolist(), np.hstack([low, high]).tolist(), numbers[0], numbers[1], strict=True))


def _in_words(regions: list[str], boxes: list[str]) -> str:
    """From their classes: "Table", "Text region, Title box", "3 Text regions in one Figure box"."""
    if len(regions) == 1 and boxes in ([], regions):
        return regions[0]
    sides = [_counted(regions, "region", "regions"), _counted(boxes, "box", "boxes")]
    link = ", " if len(regions) == 1 else " in one " if len(boxes) == 1 else " in "
    return link.join(filter(None, sides))


def _counted(names: list[str], one: str, many: str) -> str:
    if len(names) < 2:
        return "".join(f"{name} {one}" for name in names)
    return f"{len(names)} {names[0]} {many}" if len(set(names)) == 1 else f"{len(names)} {many}"
