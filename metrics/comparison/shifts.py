"""Shifts: what one model does wrong more often than the other, and where.

Everything here looks one way, at what `worse` has beyond `better`; improvements are the same with the two swapped.
"""

import math
import sys
from dataclasses import dataclass, field, replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, mean_of_defined, sum_by
from layout_report.metrics.comparison.harm_table import COUNTED_IN_BOXES, CUT_OFF, NAMING, WAYS
from layout_report.metrics.comparison.losses import (
    BoxLosses,
    Losses,
    fit_losses,
    harm_losses,
    missing_class_losses,
    rank_losses,
    weak_losses,
)
from layout_report.metrics.comparison.ranking import RankedBoxes, blame_for_ranking
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scorecard import box_keys
from layout_report.metrics.comparison.selections import MINOR, NEARLY_ALL, Selection, selections_among
from layout_report.metrics.comparison.significance import is_significant
from layout_report.metrics.comparison.subsets import Subset, find_subset, groupings_of
from layout_report.metrics.comparison.turnover import turnover_of_harms
from layout_report.metrics.content.fates import NO_FATE
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import ABOUT_BOXES, HARMLESS, Way

EMPTY_PAGES, MISSING_CLASS = "empty_pages", "missing_class"
FIT, SCORES, WEAK_BOXES = "fit", "scores", "weak_boxes"
STACKED, FALSE_BOXES = "stacked", "false_boxes"
FAIR_NET = 1 / 3
_CLEAR_Z = 2.5  # standard deviations, if what came and went did so by chance
HANDFUL = _CLEAR_Z**2  # fewer than this could never be so clear


def _no_rows() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Shift:
    kind: str  # one of WAYS, or of the seven above
    per_page: Floats  # the net loss, in harms or regions
    label: int | None = None
    other_label: int | None = None
    place: Subset | None = None  # in which all of it lies
    before: float = np.nan  # in `better`: the harms, the mean IoU, or the misranked share
    after: float = np.nan
    chances: float = np.nan  # the boxes that could have had the harm
    harms: Ints = field(default_factory=_no_rows)  # rows of the turnover: those that only one model has
    came: Ints = field(default_factory=_no_rows)  # rows of `worse`'s own harms: those that only it has
    gone: Ints = field(default_factory=_no_rows)  # the same for `better`
    shared: Ints = field(default_factory=_no_rows)  # rows of the turnover that both have, though maybe not as badly
    false_boxes: tuple[int, int] = (0, 0)  # charged to all its harms, in `better` and in `worse`
    regions: Ints = field(default_factory=_no_rows)  # of a kind that is no way
    boxes: Ints = field(default_factory=_no_rows)  # those of `worse` that are misranked, the worst first, or false
    sort: int | None = None  # of its false boxes
    box_losses: BoxLosses | None = None  # of a kind that cuts across the harms
    besides: tuple[int, ...] = ()  # classes that its counts leave out, since they have shifts of their own
    skips_empty_pages: bool = False  # its counts leave those out too
    is_significant: bool = True

    @property
    def size(self) -> float:
        return float(self.per_page.sum())

    @property
    def way(self) -> int | None:
        return WAYS.index(self.kind) if self.kind in WAYS else None

    @property
    def selection(self) -> Selection:
        return Selection(WAYS.index(self.kind), self.label, self.other_label)

    @property
    def is_harmless(self) -> bool:
        return self.way in (NAMING, *HARMLESS)

    @property
    def shows_in_counts(self) -> bool:
        """Is its net change a fair part of what came and went?"""
        return len(self.came) - len(self.gone) >= FAIR_NET * len(self.came)

    def includes(self, other: "Shift") -> bool:
        """Is the other a part of this one that only its place sets apart?"""
        is_alike = (self.kind, self.label, self.other_label) == (other.kind, other.label, other.other_label)
        if self.way is None or not is_alike or other.place is None:
            return False
        return self.place is None or bool(np.isin(other.place.pages, self.place.pages).all())


class Shifts:
    def __init__(self, better: Run, worse: Run, emptied: Ints) -> None:
        """What happened on the `emptied` pages is one shift, and part of no other."""
        self.better, self.worse, self.dataset = better, worse, worse.dataset
        self._runs, self._pages = (better, worse), worse.dataset.pages
        self._is_emptied = count_by(emptied, len(self._pages)) > 0
        self.turnover = turnover_of_harms(self.dataset, better.harms, worse.harms)
        self._is_counted = worse.diagnosis.judged.is_counted
        self.fit_losses = self.dataset.for_keeping(fit_losses(better, worse))
        self.rank_losses = self.dataset.for_keeping(rank_losses(better, worse))
        self.weak_losses = weak_losses(better, worse, self.turnover.came)
        self.missing_class = self._of_missing_classes()
        self._is_echo = np.append(better.harms.is_echo, worse.harms.is_echo)
        self._false_boxes = np.append(better.false_boxes, worse.false_boxes)
        self._is_free = ~self._is_emptied[self.turnover.page] & ~self._is_echo
        self._is_free[self.missing_class.harms] = False

    def of_the_benchmark(self) -> list[Shift]:
        """Those that stand out from what came and went by chance: the largest first; the harmless and scores last."""
        shifts, is_free = [self.missing_class], self._is_free.copy()
        for selection in selections_among(self.worse, self.turnover.surplus(is_free)):
            # Narrower habits come first, and a harm belongs to the first that it fits.
            is_own = is_free & self._fits(selection)
            is_free &= ~is_own
            place = find_subset(self._pages, harm_losses(self.turnover, is_own), self._chances(selection))
            shifts.append(self._of_harms(selection, is_own, place))
        for losses, shift_of in ((self.fit_losses, self.of_fit), (self.weak_losses, self.of_weak_boxes)):
            shifts += [shift_of(label, self._place_of(losses, label)) for label in _clear_labels(losses)]
        if labels := _clear_labels(self.rank_losses):
            # One slice's scores move the ranks of every other's boxes, but not the ranks within their documents.
            local = rank_losses(self.better, self.worse, self._pages.documents.index)
            shifts += [self.of_ranking(label, self._place_of(local, label)) for label in labels]
        if self._is_emptied.any():
            harms = harm_losses(self.turnover, self._is_emptied[self.turnover.page]).source
            lost = sum_by(self.dataset.truth.page, ~self.better.is_unfound, len(self._pages)).clip(1)
            shifts.append(Shift(EMPTY_PAGES, lost * self._is_emptied, harms=harms, came=self._came(harms)))
        shifts = [shift for shift in shifts if shift.is_significant]
        return sorted(shifts, key=lambda shift: (shift.kind == SCORES, shift.is_harmless, -shift.size))

    def like(self, selection: Selection, place: Subset | None, told: list[Shift]) -> Shift:
        """The shift, in a place, of a selection. It takes none from those `told`."""
        is_free = self._is_free.copy()
        for shift in told:
            is_free[shift.harms] = is_free[shift.shared] = False
        return self._of_harms(selection, is_free & self._fits(selection), place)

    def of_fit(self, label: int | None, place: Subset | None) -> Shift:
        """Of the regions whose box changed."""
        found = self._within(self.fit_losses, label, place)
        changed = found.where(found.amount != 0)
        regions = changed.source
        before, after = (float(mean_of_defined(run.diagnosis.causes.truth.iou[regions])) for run in self._runs)
        return Shift(FIT, self._per_page(changed), label, None, place, before, after, len(found.page), regions=regions)

    def of_ranking(self, label: int | None, place: Subset | None) -> Shift:
        group = self.is_inside(place) - 1
        before, after = (
            RankedBoxes.of(run.diagnosis.judged.detection, group).misranked(
                _is_of(run.dataset.predictions.label, label)
            )
            for run in self._runs
        )
        blame = blame_for_ranking(self.worse.diagnosis.judged.detection, group)
        boxes = np.flatnonzero(blame * _is_of(self.worse.dataset.predictions.label, label))
        boxes = boxes[np.argsort(-blame[boxes], kind="stable")]
        losses = rank_losses(self.better, self.worse, group) if place else self.rank_losses
        is_by_scores = after > before and self._are_rescored(label, place)
        per_page = self._per_page(self._within(losses, label, place)) * is_by_scores
        return Shift(SCORES, per_page, label, None, place, before, after, boxes=boxes)

    def of_weak_boxes(self, label: int | None, place: Subset | None) -> Shift:
        """Regions that neither model finds at the score threshold. AP still credits a box below it."""
        own = self._within(self.weak_losses, label, place)
        return Shift(WEAK_BOXES, self._per_page(own), label, None, place, regions=own.source)

    def joined(self, wide: Shift, part: Shift) -> Shift:
        """A shift, with the harms of one that it includes."""
        is_own = (
            count_by(np.concatenate([wide.harms, wide.shared, part.harms, part.shared]), len(self.turnover.page)) > 0
        )
        return self._of_harms(wide.selection, is_own, wide.place)

    def apart_from(self, shift: Shift, others: list[Shift]) -> Shift:
        """One of every class, counted without the classes that the others tell of."""
        if shift.way in (None, NAMING, *ABOUT_BOXES) or shift.label is not None:
            return shift
        alike = [
            each
            for each in others
            if (each.kind, each.other_label, each.place) == (shift.kind, shift.other_label, None)
        ]
        besides = tuple(each.label for each in alike if each.label is not None)
        if not besides or np.isin(self.turnover.label[shift.harms], besides).any():
            return shift
        is_counted = self._is_counted_for(shift.selection, shift.place)
        fits = self._fits(shift.selection) & is_counted[self.turnover.page] & np.isin(self.turnover.label, besides)
        truth = self.dataset.truth
        regions = (self._is_counted & is_counted[truth.page] & np.isin(truth.label, besides)).sum()
        before, after = (
            shift.before - (fits & ~self.turnover.is_new).sum(),
            shift.after - (fits & self.turnover.is_new).sum(),
        )
        return replace(shift, before=before, after=after, chances=shift.chances - regions, besides=besides)

    def is_symptom(self, shift: Shift, told: list[Shift]) -> bool:
        """Is it a worse fit or ranking that mostly goes with the habits that are told?"""
        if shift.kind == FIT:
            clipped = np.concatenate([_no_rows(), *(each.came for each in told if each.way in CUT_OFF)])
            is_clipped = np.isin(
                self.fit_losses.source, np.intersect1d(shift.regions, self.worse.harms.region[clipped])
            )
            return bool(2 * self.fit_losses.amount[is_clipped].sum() > shift.size > 0)
        if shift.kind != SCORES:
            return False
        ranking = RankedBoxes.of(self.worse.diagnosis.judged.detection, self.is_inside(shift.place) - 1)
        is_told = np.isin(self.worse.harms.of_prediction, np.concatenate([_no_rows(), *(each.came for each in told)]))
        rest = ranking.misranked(_is_of(self.worse.dataset.predictions.label, shift.label) & ~is_told)
        return not rest - shift.before > (shift.after - shift.before) / 2

    def is_side_effect(self, shift: Shift, of: Shift) -> bool:
        """In a far larger shift's place: a handful of harms, or ones that were wrong before in another way.

        So is what a shift leaves of its kind of harm, where a sentence about it would be mostly about that shift.
        """
        if shift.kind == of.kind and len(shift.came) and shift.size < (shift.after - shift.before) / 2:
            return True
        is_inside = self.is_inside(of.place)[shift.per_page > 0].mean() >= MOSTLY
        if (
            of.is_harmless
            or {EMPTY_PAGES, MISSING_CLASS} & {shift.kind, of.kind}
            or shift.size > MINOR * of.size
            or not is_inside
        ):
            return False
        if shift.size < HANDFUL or not len(shift.came):
            return shift.size < HANDFUL
        region, was_wrong = self.turnover.new.region[shift.came], np.append(self.better.is_unfound, False)
        was_wrong[self.turnover.old.region] = True
        return bool(was_wrong[region[region >= 0]].sum() >= MOSTLY * len(region))

    def _of_missing_classes(self) -> Shift:
        """It takes those classes' differences of naming with it."""
        turnover, losses = self.turnover, missing_class_losses(self.turnover, self.better, self.worse)
        losses = losses.where(~self._is_emptied[losses.page])
        labels = np.unique(losses.label)
        is_own = (turnover.cause == NAMING) & (turnover.region >= 0) & np.isin(turnover.label, labels)
        harms, label = harm_losses(turnover, is_own).source, int(labels[0]) if len(labels) == 1 else None
        per_page = count_by(losses.page, len(self._pages))
        return Shift(MISSING_CLASS, per_page, label, harms=harms, came=self._came(harms), regions=losses.source)

    def _of_harms(self, selection: Selection, is_own: Bools, place: Subset | None) -> Shift:
        """Its counts are of all the harms in the place that fit the selection, even those that another shift has."""
        turnover, is_inside, chances = self.turnover, self.is_inside(place), self._chances(selection)
        is_counted = self._is_counted_for(selection, place)
        fits = self._fits(selection) & is_counted[turnover.page]
        old, new = fits & ~turnover.is_new, fits & turnover.is_new
        everywhere = harm_losses(turnover, is_own)
        losses = everywhere.where(is_inside[everywhere.page])
        return Shift(
            WAYS[selection.way],
            sum_by(losses.page, losses.amount * (new.sum() > old.sum()), len(self._pages)),
            selection.label,
            selection.predicted_label,
            place,
            before=old.sum(),
            after=new.sum(),
            chances=chances[is_counted].sum(),
            skips_empty_pages=bool((is_inside & ~is_counted).any()),
            harms=losses.source,
            came=self._came(losses.source),
            gone=losses.source[~turnover.is_new[losses.source]],
            shared=np.flatnonzero(is_own & is_inside[turnover.page] & ~turnover.is_changed),
            false_boxes=(int(self._false_boxes[old].sum()), int(self._false_boxes[new].sum())),
            is_significant=_outweighs_gains(losses) and self._is_significant(selection, everywhere, chances, place),
        )

    def _is_counted_for(self, selection: Selection, place: Subset | None) -> Bools:
        """Per page. The regions that are missed on emptied pages are that shift's."""
        return self.is_inside(place) & ~(self._is_emptied & (selection.way == Way.MISSED))

    def _is_significant(self, selection: Selection, losses: Losses, chances: Floats, place: Subset | None) -> bool:
        """By the rule's test: over all pages, or in its place, allowing for all the kinds and places there are."""
        mishaps = np.append(self.better.harms.share_of_mishap, self.worse.harms.share_of_mishap)[losses.source]
        pages, gain = self._pages, -sum_by(losses.page, losses.amount * mishaps, len(self._pages))
        kinds = len(WAYS) * (1 if selection.label is None else len(self.dataset.classes))
        if not (self.better.is_unfound & ~self.worse.is_unfound).any() or is_significant(pages, gain, chances, kinds):
            return True
        if place is None:
            return False
        places = math.comb(len(groupings_of(pages)[place.key].names), len(place.values))
        return is_significant(pages, gain, chances, min(kinds * places, sys.maxsize), self.is_inside(place))

    def _are_rescored(self, label: int | None, place: Subset | None) -> bool:
        """Adding or deleting boxes moves the others' ranks too, but is not the doing of the scores."""
        sides = (run.dataset.predictions for run in self._runs)
        was, now = (box_keys(each)[self.is_inside(place)[each.page] & _is_of(each.label, label)] for each in sides)
        return not (np.isin(was, now).all() or np.isin(now, was).all())

    def _fits(self, selection: Selection) -> Bools:
        harms = self.turnover
        is_named = _is_of(harms.label, selection.label) & _is_of(harms.predicted_label, selection.predicted_label)
        if selection.way == Way.CALLED and selection.predicted_label is None:
            # A region has such a harm for each class of box over it, of which only one has a weight.
            is_named &= np.append(harms.old.harms.weight, harms.new.harms.weight) + self._is_echo > 0
        return is_named & _is_of(harms.cause, selection.way)

    def _chances(self, selection: Selection) -> Floats:
        """Per page, the boxes that could have had the harm."""
        truth, predictions = self.dataset.truth, self.dataset.predictions
        if selection.way in COUNTED_IN_BOXES:
            return count_by(predictions.page[self.worse.evaluation.kept_rows], len(self._pages))
        label = None if selection.way == Way.MERGED else selection.label
        is_chance = self._is_counted & _is_of(truth.label, label)
        if self.worse.of_content:
            # As in one model's findings, a rule or a frame is no region, unless the harm befalls such a one.
            has_fate = self.worse.evaluation.fates.fate != NO_FATE
            is_chance &= has_fate | (not has_fate[self.turnover.region[self._fits(selection)]].all())
        return sum_by(truth.page, is_chance, len(self._pages))

    def _came(self, harms: Ints) -> Ints:
        return harms[self.turnover.is_new[harms]] - len(self.turnover.old)

    def _place_of(self, losses: Losses, label: int | None) -> Subset | None:
        own = self._within(losses, label, None)
        return find_subset(self._pages, own, count_by(own.page, len(self._pages)))

    def _within(self, losses: Losses, label: int | None, place: Subset | None) -> Losses:
        return losses.where(self.is_inside(place)[losses.page] & _is_of(losses.label, label))

    def _per_page(self, losses: Losses) -> Floats:
        """Nothing, unless the net loss stands out from the gains."""
        return sum_by(losses.page, losses.amount * _outweighs_gains(losses), len(self._pages))

    def is_inside(self, place: Subset | None) -> Bools:
        """Per page."""
        return count_by(place.pages, len(self._pages)) > 0 if place else np.ones(len(self._pages), bool)


def _outweighs_gains(losses: Losses) -> bool:
    """Is the net loss more than chance could give, if the gains among these are its doing?"""
    gains = losses.amount.clip(max=0)
    return bool(losses.amount.sum() > _CLEAR_Z * np.sqrt(2 * gains @ gains))


def _clear_labels(losses: Losses) -> list[int | None]:
    """One or two classes that have nearly all of the loss, or else None for all classes, if the loss is clear."""
    net, variance = sum_by(losses.label, losses.amount, 1), sum_by(losses.label, losses.amount**2, 1)
    clear = np.flatnonzero(net > _CLEAR_Z * np.sqrt(variance))
    largest = clear[np.argsort(-net[clear], kind="stable")][:2]
    negligible = max(_CLEAR_Z * np.sqrt(np.delete(variance, largest).sum()), (1 - NEARLY_ALL) * net.sum())
    if len(largest) and np.delete(net, largest).sum() <= negligible:
        return list(largest.tolist())
    return [None] if net.sum() > _CLEAR_Z * np.sqrt(variance.sum()) else []


def _is_of(labels: Ints, label: int | None) -> Bools:
    return np.ones(len(labels), bool) if label is None else np.equal(labels, label)
