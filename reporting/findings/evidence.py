"""What there is to show and to count for one habit: its regions, boxes, pages and faults, the clearest first."""

from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, take_or
from layout_report.metrics.content.fates import CLIPPED, FATES, INTACT, MIXED, NO_FATE, REPEATED
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.habits import Habit, chances_of, place_of
from layout_report.metrics.diagnosis.harms import HARMLESS, WITHOUT_REGION, Way
from layout_report.metrics.diagnosis.placement import boxes_inside, covered_share, speckled_text
from layout_report.reporting.findings.faults import CAUSES

_CAUSE_OF_WAY = {
    Way.MISSED: Cause.MISSED,
    Way.CALLED: Cause.WRONG_CLASS,
    Way.MERGED: Cause.MERGE,
    Way.DOUBLED: Cause.DUPLICATE,
    Way.BROKEN: Cause.SPLIT,
    Way.PATCHY: Cause.SPLIT,
    Way.MISNAMED: Cause.WRONG_CLASS,
    Way.LOOSE: Cause.LOOSE_FIT,
    Way.SPECKLED: Cause.SPURIOUS,
    Way.STRAY: Cause.SPURIOUS,
    Way.OUTLYING: Cause.SPURIOUS,
}
_TAGS = {
    Way.CALLED: CAUSES["wrong_class"].label,
    Way.CLIPPED: "Clipped",
    Way.TRIMMED: "Clipped",
    Way.FRAGMENT: "Extra box",
    Way.SPECKLED: "Extra box",
    Way.JUMP: "Reading order",
    **dict.fromkeys(HARMLESS, "Harmless"),
}
_OF_EXTRA_BOXES = (Way.DOUBLED, Way.FRAGMENT, Way.SPECKLED, *WITHOUT_REGION)
CUT_OFF = (Way.CLIPPED, Way.TRIMMED)


def commonest(values: Ints) -> tuple[int, float]:
    """The value, and its share."""
    distinct, count = np.unique(values, return_counts=True)
    return int(distinct[count.argmax()]), float(count.max() / len(values))


class Evidence:
    def __init__(self, diagnosis: Diagnosis, habit: Habit, *, of_content: bool) -> None:
        self.diagnosis, self.habit, self.way, self.of_content = diagnosis, habit, habit.way, of_content
        self.evaluation, self.dataset = diagnosis.evaluation, diagnosis.evaluation.dataset
        self.place, self.chances = place_of(self.evaluation, habit), chances_of(self.evaluation, habit)
        is_judged = self.evaluation.fates.fate != NO_FATE if of_content else self.evaluation.is_counted
        self.all_regions = int(is_judged.sum())
        order = self._clearest_first()
        self.harms, self.page = habit.harms.take(order), habit.page[order]
        self.regions = self.harms.region[self.harms.region >= 0]
        self.pages = _each_once(self.page)

    @cached_property
    def fates(self) -> Ints:
        """Of `regions`."""
        return self.evaluation.fates.fate[self.regions]

    @property
    def fate(self) -> str | None:
        judged = self.fates[self.fates != NO_FATE]
        return FATES[commonest(judged)[0]] if self.of_content and len(judged) else None

    @property
    def not_intact(self) -> int:
        """The regions whose fate is this habit's doing."""
        return int(self.harms.decides_fate.sum())

    @cached_property
    def boxes(self) -> Ints:
        """A region may have several pieces, or several extra boxes, and all are to blame."""
        blamed, causes = self.harms.box[self.harms.box >= 0], self.diagnosis.causes
        cause, partner = causes.predictions.cause, causes.predictions.partner
        if self.way in (Way.BROKEN, *CUT_OFF, Way.PATCHY, Way.REGROUPED):
            split = self.regions[causes.is_split[self.regions]]
            pieces = np.flatnonzero((cause == Cause.SPLIT) & np.isin(partner, split))
            pieces = pieces[self._speckled[pieces] < 0]
            return _each_once(np.concatenate([blamed, causes.truth.partner[split], pieces]))
        if self.way == Way.FRAGMENT:
            extra = np.flatnonzero(np.isin(causes.host, self.regions) & (self._speckled < 0))
            return _each_once(np.append(blamed, extra))
        if self.way == Way.SPECKLED:
            called = self.dataset.predictions.label
            extra = np.flatnonzero(np.isin(self._speckled, self.regions) & np.isin(called, called[blamed]))
            return _each_once(np.append(blamed, extra))
        if self.way == Way.CALLED:
            return _each_once(np.append(blamed, self._further_pieces()))
        if self.way == Way.DOUBLED:
            return _each_once(np.append(blamed, self.further_copies))
        return _each_once(blamed)

    @property
    def is_in_pieces(self) -> bool:
        """Do most of its regions lie under several of its boxes, rather than under one?"""
        if np.median(covered_share(self.dataset, self.regions, self.harms.box)) > 1 / 2:
            return False
        region, box = boxes_inside(self.evaluation, self.regions)
        pieces = np.bincount(region[np.isin(box, self.boxes)])
        return bool(2 * (pieces > 1).sum() >= len(self.regions))

    def _further_pieces(self) -> Ints:
        """The wrong boxes inside its regions that have the role of the one that is blamed, as a table's cells do."""
        region, box = boxes_inside(self.evaluation, self.regions)
        role, blamed = self.evaluation.role[self.dataset.predictions.label], np.full(len(self.dataset.truth), -1)
        blamed[self.harms.region] = self.harms.box
        is_wrong: Bools = self.diagnosis.causes.predictions.cause[box] != NO_CAUSE
        pieces: Ints = box[is_wrong & (role[box] == role[blamed[region]])]
        return pieces

    @cached_property
    def further_copies(self) -> Ints:
        """Of regions with three boxes or more: the duplicates that fit them, besides the one that is blamed."""
        of_boxes, (region, blamed) = self.diagnosis.causes.predictions, (self.harms.region, self.harms.box)
        is_copy = (of_boxes.cause == Cause.DUPLICATE) & (of_boxes.iou >= self.evaluation.settings.iou)
        copied = region[is_copy[blamed] & (of_boxes.partner[blamed] == region)]
        return np.setdiff1d(np.flatnonzero(is_copy & np.isin(of_boxes.partner, copied)), blamed)

    @property
    def has_only_duplicates(self) -> bool:
        return bool((self.diagnosis.causes.predictions.cause[self.boxes] == Cause.DUPLICATE).all())

    @cached_property
    def faults(self) -> Ints:
        """Those that mending it would mend."""
        faults = self.diagnosis.faults
        if self.way == Way.JUMP:
            return np.zeros(0, np.int64)
        is_unfound_for_it = np.full(len(self.regions), self.way not in _OF_EXTRA_BOXES)
        if self.of_content and self.way in (Way.CALLED, Way.MERGED):
            is_unfound_for_it = ~np.isin(self.fates, (MIXED, REPEATED))
        boxes = self.boxes
        if self.way in CUT_OFF:
            # What else is wrong with a box that matches its region is no cost of the cut.
            is_unfound_for_it = self.diagnosis.causes.truth.cause[self.regions] != NO_CAUSE
            boxes = self.harms.box[is_unfound_for_it & (self.harms.box >= 0)]
        own = np.union1d(faults.of_prediction[boxes], faults.of_truth[self.regions[is_unfound_for_it]])
        own = own[own >= 0]
        return own[faults.cause[own] != Cause.WRONG_CLASS] if self.way in CUT_OFF else own

    @cached_property
    def kind(self) -> str:
        causes = self.diagnosis.causes
        if self.way == Way.JUMP:
            return "order"
        if self.way in CUT_OFF:
            is_loose = causes.truth.cause[self.regions] == Cause.LOOSE_FIT
            return Cause.LOOSE_FIT.key if is_loose.mean() > 1 / 2 else FATES[CLIPPED]
        if self.way == Way.REGROUPED:
            return (Cause.SPLIT if causes.is_split[self.regions].mean() > 1 / 2 else Cause.MERGE).key
        if self.way == Way.FRAGMENT:
            return Cause(commonest(causes.predictions.cause[self.boxes])[0]).key
        if self.way == Way.CALLED and self.fate in (FATES[MIXED], FATES[REPEATED]):
            return (Cause.MERGE if self.fate == FATES[MIXED] else Cause.DUPLICATE).key
        return _CAUSE_OF_WAY[self.way].key

    @property
    def tag(self) -> str:
        return _TAGS.get(self.way) or CAUSES[self.kind].label

    @property
    def count(self) -> int:
        """Merges and extra boxes are counted in boxes, and all else in regions."""
        if self.way == Way.REGROUPED:
            return len(self.faults)
        is_of_boxes = self.way in (Way.MERGED, Way.FRAGMENT, Way.SPECKLED, *WITHOUT_REGION)
        return len(self.boxes if is_of_boxes else self.regions)

    def is_in_place(self, page: Ints) -> Bools:
        return np.isin(page, self.place.pages) if self.place else np.ones(len(page), bool)

    @cached_property
    def _speckled(self) -> Ints:
        if not self.of_content:
            return np.full(len(self.dataset.predictions), -1)
        return speckled_text(self.evaluation, self.diagnosis.causes)

    def _clearest_first(self) -> Ints:
        """What is typical of the habit comes first, and of that, what takes up most of its page."""
        harms, page, dataset = self.habit.harms, self.habit.page, self.dataset
        page_area = dataset.pages.size.prod(axis=0)[page]
        if self.way in WITHOUT_REGION:
            return np.lexsort((-dataset.predictions.area[harms.box] / page_area, ~self.is_in_place(page)))
        size, label = dataset.truth.area[harms.region] / page_area, dataset.truth.label[harms.region]
        fate = self.evaluation.fates.fate[harms.region] if self.of_content else np.full(len(harms), INTACT)
        if self.way in CUT_OFF:
            size, fate = size * self.evaluation.fates.share[harms.region], np.full(len(harms), CLIPPED)
        company = np.zeros(len(harms), np.int64)
        if self.way in (Way.CALLED, Way.MERGED, Way.REGROUPED):
            company = take_or(np.bincount(harms.box[harms.box >= 0]), harms.box, 0)
        elif self.way in (Way.JUMP, Way.DOUBLED, Way.SPECKLED):
            company = np.bincount(page)[page]
        is_odd = [column != commonest(column)[0] for column in (label, fate)]
        return np.lexsort((-size, -company, *is_odd, -harms.weight, ~self.is_in_place(page)))


def _each_once(rows: Ints) -> Ints:
    """In the order in which they first come."""
    return rows[np.sort(np.unique(rows, return_index=True)[1])]
