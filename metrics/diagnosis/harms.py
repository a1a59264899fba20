"""Lists what a model does to each region, and which box does it.

On pages, a region's fate says what is wrong, and the causes add only what leaves the content whole. On pictures of
objects, which overlap and are never read, the causes say it all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum, auto
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group, number_distinct, sum_by, take_or
from layout_report.metrics.content import fates, roles
from layout_report.metrics.content.contacts import HOLDS
from layout_report.metrics.diagnosis import placement
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause, Causes
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.model import Dataset

SLIGHT = 1 / 3  # the weight of a mistake that leaves the content whole
_OWN_SHARE = 1 / 3  # a box with less than this of its own role in it was not drawn for that
_CAPTION_AND_NOTE = 2  # nor was one with more regions of other roles than these
_FRAGMENT_IOU = 0.25


class Way(IntEnum):
    MISSED = auto()
    CALLED = auto()  # under a box of another role, whether that fits it, cuts it up or covers the page
    MERGED = auto()
    DOUBLED = auto()
    BROKEN = auto()
    CLIPPED = auto()
    TRIMMED = (
        auto()
    )  # clipped where labels have most slack: at a picture's rim, above or below a formula, or around a number
    PATCHY = auto()  # text in several boxes that leave gaps, which are often only the white around its lines
    MISNAMED = auto()
    LOOSE = auto()
    FRAGMENT = auto()  # a small extra box within a region
    SPECKLED = auto()  # text with small boxes of pictures or tables on it
    STRAY = auto()
    JUMP = auto()  # of the reading order
    REGROUPED = auto()  # merged or split, and yet intact
    OUTLYING = auto()  # a stray box above or below all that is labelled, such as a running head


HARMLESS = (Way.REGROUPED, Way.OUTLYING)
IN_DOUBT = (Way.TRIMMED, Way.PATCHY)  # what the boxes leave out may be only white
WITHOUT_REGION = (Way.STRAY, Way.OUTLYING)
ABOUT_BOXES = (Way.MERGED, *WITHOUT_REGION)  # their class is that of the box


@dataclass(frozen=True)
class Harms:
    """A row per region and way, and per stray box."""

    way: Ints
    region: Ints  # -1 for a stray box
    box: Ints  # the prediction to blame, or -1
    decides_fate: Bools  # is this why the region is not intact?
    weight: Floats

    def __len__(self) -> int:
        return len(self.way)

    @classmethod
    def of(cls, way: Ints | Way, region: Ints, box: Ints, weight: Floats | float = 1) -> Self:
        rows = len(region)
        return cls(np.full(rows, way, np.int64), region, box, np.zeros(rows, bool), np.full(rows, weight, np.float64))

    @classmethod
    def joined(cls, parts: Sequence["Harms"]) -> Self:
        """Of the rows for one region and way, the first stays."""
        harms = cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))
        site = np.where(harms.region >= 0, 2 * harms.region, 2 * harms.box + 1)
        return harms.take(number_distinct(site * (len(Way) + 1) + harms.way)[1])

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(self.way[rows], self.region[rows], self.box[rows], self.decides_fate[rows], self.weight[rows])


def harms_to_objects(evaluation: Evaluation, causes: Causes) -> Harms:
    return _Finder(evaluation, causes).of_causes()


def harms_to_content(evaluation: Evaluation, causes: Causes) -> Harms:
    finder = _Finder(evaluation, causes)
    of_fates = finder.of_fates()
    harms = Harms.joined([of_fates, finder.of_order(), finder.of_specks(of_fates), finder.beyond(of_fates)])
    # A rule or a frame has no content, so what befalls it is told only if there is nothing else to tell.
    matters = ~is_to_an_artifact(harms, evaluation)
    return harms.take(matters) if matters.any() else harms


def mishaps(blamed: Ints) -> int:
    """One box over many regions is one, and so is a region with no box to blame."""
    return len(np.unique(blamed[blamed >= 0])) + int((blamed < 0).sum())


def is_to_an_artifact(harms: Harms, evaluation: Evaluation) -> Bools:
    """Is its region one or, where it has none, its box?"""
    of_box = take_or(evaluation.dataset.predictions.label, harms.box)
    label = np.where(harms.region >= 0, take_or(evaluation.dataset.truth.label, harms.region), of_box)
    is_artifact: Bools = evaluation.role[label] == roles.ARTIFACT
    return is_artifact


def classes_of(harms: Harms, dataset: Dataset) -> tuple[Ints, Ints]:
    """Each harm's own, and that of its box or -1."""
    called, is_of_box = take_or(dataset.predictions.label, harms.box), np.isin(harms.way, ABOUT_BOXES)
    return np.where(is_of_box | (harms.region < 0), called, take_or(dataset.truth.label, harms.region)), called


def harms_besides(evaluation: Evaluation, causes: Causes, listed: Harms) -> list[Harms]:
    """Harmless merges and splits, wrong boxes and second boxes that are not `listed`, since their regions have worse.

    Two models' counts need these, or they would move whenever another fault came or went.
    """
    finder = _Finder(evaluation, causes)
    called = listed.take(listed.way == Way.CALLED)
    doubled = called.take(evaluation.fates.fate[called.region] == fates.REPEATED)
    repeats = Harms.of(Way.DOUBLED, doubled.region, doubled.box, 0)
    return [finder.regrouped_besides(listed), finder.called_by_class(called.region, besides=called), repeats]


def echoes_of(evaluation: Evaluation, causes: Causes, listed: Harms) -> list[Harms]:
    """A picture's box over a caption both mixes it and miscalls it. These are the halves that are not `listed`."""
    finder, fate, box = _Finder(evaluation, causes), evaluation.fates.fate, evaluation.fates.box
    mixed = np.setdiff1d(np.flatnonzero((fate == fates.MIXED) & (box >= 0)), listed.region[listed.way == Way.MERGED])
    is_intruded = np.isin(fate, (fates.MISTAKEN, fates.MIXED, fates.REPEATED))
    is_intruded[listed.region[listed.way == Way.CALLED]] = False
    called = finder.called_by_class(np.flatnonzero(is_intruded), besides=listed.take(mixed[:0]))
    return [Harms.of(Way.MERGED, mixed, box[mixed], 0), called]


class _Finder:
    def __init__(self, evaluation: Evaluation, causes: Causes) -> None:
        self.evaluation, self.dataset, self.causes = evaluation, evaluation.dataset, causes
        self.truth, self.predictions = self.dataset.truth, self.dataset.predictions

    @cached_property
    def _speckled(self) -> Ints:
        return placement.speckled_text(self.evaluation, self.causes)

    @cached_property
    def _table_around(self) -> Ints:
        return placement.harmed_table_around(self.evaluation)

    def of_fates(self) -> Harms:
        fate, blamed = self.evaluation.fates.fate, self.evaluation.fates.box
        region = np.flatnonzero(np.isin(fate, (fates.LOST, fates.BROKEN, fates.CLIPPED)))
        fate, box, role = fate[region], blamed[region], self.evaluation.role[self.truth.label[region]]
        is_attempted = (self.causes.truth.cause[region] != Cause.MISSED) & self._share_role(region, box)
        # A table or a formula is mostly white, so boxes of text can take all of its ink and yet leave it lost.
        is_in_words = (
            (fate == fates.LOST) & np.isin(role, (roles.TABLE, roles.FORMULA)) & ~self._share_role(region, box)
        )
        is_in_words &= self.evaluation.fates.share[region] <= 1 - HOLDS
        is_in_words &= take_or(self.causes.predictions.cause, box, NO_CAUSE) != NO_CAUSE
        is_missed = (fate == fates.LOST) & ~is_attempted & ~is_in_words
        is_split_text = self.causes.is_split[region] & ~np.isin(role, roles.IN_ONE_PIECE)
        may_be_slack = (role == roles.PICTURE) & (fate == fates.CLIPPED)
        is_mark = placement.is_tag(self.evaluation, region)
        is_mark |= placement.is_like_a_page_number(self.dataset, region) & (role == roles.TEXT)
        may_be_slack |= is_mark
        formula = np.flatnonzero((role == roles.FORMULA) & (box >= 0))
        may_be_slack[formula] |= placement.side_cut(self.dataset, region[formula], box[formula]) <= 1
        way = np.select(
            [is_missed, is_in_words, fate == fates.BROKEN, is_split_text, may_be_slack],
            [Way.MISSED, Way.CALLED, Way.BROKEN, Way.PATCHY, Way.TRIMMED],
            Way.CLIPPED,
        )
        weight = np.where(np.isin(way, IN_DOUBT) | (is_missed & is_mark), SLIGHT, 1)
        text = np.flatnonzero((role == roles.TEXT) & (fate == fates.CLIPPED))
        weight[text[placement.is_narrowly_cut(self.dataset, region[text], box[text])]] = SLIGHT
        uncovered = Harms.of(way, region, np.where(is_missed, -1, box), weight)
        harms = Harms.joined([uncovered, self._of_intruding_boxes()])
        cells = np.bincount(self._table_around + 1, minlength=len(self.truth) + 1)[1:]
        is_unread = np.isin(harms.way, (Way.CALLED, Way.MISSED))
        harms = replace(
            harms, decides_fate=np.ones(len(harms), bool), weight=harms.weight + is_unread * cells[harms.region]
        )
        return harms.take(~np.isin(self._table_around[harms.region], harms.region[is_unread]))

    def of_order(self) -> Harms:
        """The regions that a jump lands on. Where a box has run regions together, their order is its doing."""
        order, none = self.evaluation.order, np.zeros(0, np.int64)
        if order is None:
            return Harms.of(Way.JUMP, none, none)
        jumps, role = order.jumps, self.evaluation.role[self.truth.label]
        is_read = ~np.isin(self.evaluation.fates.fate, (fates.MISTAKEN, fates.MIXED))
        is_read &= np.isin(role, (roles.TEXT, roles.FORMULA, roles.ANY)) | (role >= len(roles.ROLES))
        is_read &= ~placement.is_tag(self.evaluation, np.arange(len(role)))
        # Where a table, a picture or a number is read is a convention: a step to, from or past one breaks no sentence.
        counts = is_read[jumps.after] & is_read[jumps.read] & np.append(is_read, True)[jumps.expected]
        box = self.causes.truth.partner
        counts &= (box[jumps.read] != box[jumps.after]) | (box[jumps.read] < 0)  # within a box, no model states one
        weight = np.where(jumps.between_columns, 1, SLIGHT)
        return Harms.of(Way.JUMP, jumps.read, box[jumps.read], weight).take(counts)

    def of_specks(self, of_fates: Harms) -> Harms:
        """Whatever else befalls the text, unless it is already told as lying under such boxes."""
        host = self._speckled
        box = np.flatnonzero((host >= 0) & ~np.isin(host, of_fates.region[of_fates.way == Way.CALLED]))
        return Harms.of(Way.SPECKLED, host[box], box, SLIGHT)

    def of_causes(self) -> Harms:
        truth, predictions = self.causes.truth, self.causes.predictions
        way_of_cause = {Cause.MISSED: Way.MISSED, Cause.MERGE: Way.MERGED, Cause.LOOSE_FIT: Way.LOOSE}
        parts = []
        for cause, way in way_of_cause.items():
            regions = np.flatnonzero(truth.cause == cause)
            parts.append(Harms.of(way, regions, truth.partner[regions]))
        split, misnamed = np.flatnonzero(self.causes.is_split), self._misnamed()
        merging, extra, stray = (
            np.flatnonzero(predictions.cause == cause) for cause in (Cause.MERGE, Cause.DUPLICATE, Cause.SPURIOUS)
        )
        repeated = predictions.partner[extra]
        extra_way = np.where(predictions.iou[extra] < _FRAGMENT_IOU, Way.FRAGMENT, Way.DOUBLED)
        return Harms.joined(
            [
                *parts,
                Harms.of(Way.BROKEN, split, truth.partner[split]),
                Harms.of(Way.MISNAMED, misnamed, truth.partner[misnamed]),
                Harms.of(Way.MERGED, predictions.partner[merging], merging),
                Harms.of(extra_way, repeated, extra),
                Harms.of(Way.STRAY, np.full(len(stray), -1), stray),
            ]
        )

    def beyond(self, of_fates: Harms) -> Harms:
        """The wrong boxes that are not just another sign of what has befallen their regions."""
        harms = Harms.joined([self.of_causes(), self._of_merging_hits()])
        way, region, box = harms.way.copy(), harms.region.copy(), harms.box
        stray = np.flatnonzero(way == Way.STRAY)
        region[stray] = self.causes.host[box[stray]]
        way[stray[placement.is_outlying(self.evaluation, box[stray])]] = Way.OUTLYING
        way[stray[region[stray] >= 0]] = Way.FRAGMENT
        fate = take_or(self.evaluation.fates.fate, region, fates.INTACT)
        is_intact, is_blamed = fate == fates.INTACT, np.isin(box, of_fates.box[of_fates.box >= 0])
        way[(way == Way.DOUBLED) & is_intact] = Way.FRAGMENT
        way[np.isin(way, (Way.MERGED, Way.BROKEN, Way.MISSED)) & is_intact] = Way.REGROUPED
        is_news = np.where(way == Way.MISNAMED, self._share_role(region, box) | is_intact, is_intact & ~is_blamed)
        is_news &= ~((way == Way.MISNAMED) & self._is_tag_in_text(region, box))
        is_speck = take_or(self._speckled, box) >= 0
        is_news &= ~((way == Way.FRAGMENT) & is_speck)
        is_in_table = take_or(self._table_around, region) >= 0
        is_news &= ~((way == Way.REGROUPED) & is_in_table)
        # A region with no area on its page has no fate, so its cause is all that can be told.
        is_news |= (fate == fates.NO_FATE) & (way != Way.MERGED)
        return Harms.of(way, region, box, np.where(np.isin(way, HARMLESS), 0, SLIGHT)).take(is_news)

    def regrouped_besides(self, listed: Harms) -> Harms:
        harms = Harms.joined([self.of_causes(), self._of_merging_hits()])
        harms = harms.take(np.isin(harms.way, (Way.MERGED, Way.BROKEN)) & self._share_role(harms.region, harms.box))
        is_told = np.isin(listed.way, (Way.MERGED, Way.BROKEN, Way.PATCHY, Way.REGROUPED))
        mixing = listed.box[np.isin(listed.way, (Way.MERGED, Way.CALLED))]
        harms = harms.take(~np.isin(harms.region, listed.region[is_told]) & ~np.isin(harms.box, mixing))
        is_read = ~np.isin(self.evaluation.fates.fate[harms.region], (fates.LOST, fates.MISTAKEN, fates.NO_FATE))
        harms = harms.take(is_read & ~np.isin(self.evaluation.role[self.truth.label[harms.region]], roles.IN_ONE_PIECE))
        return Harms.joined([Harms.of(Way.REGROUPED, harms.region, harms.box, 0)])

    def called_by_class(self, regions: Ints, besides: Harms) -> Harms:
        """One for each class of the boxes of another role that a region lies under."""
        under, over = self.wrong_boxes_over(regions)
        region, box = np.append(besides.region, under), np.append(besides.box, over)
        first = number_distinct(region.astype(np.int64) * len(self.dataset.classes) + self.predictions.label[box])[1]
        further = first[first >= len(besides)]
        return Harms.of(Way.CALLED, region[further], box[further], 0)

    def wrong_boxes_over(self, regions: Ints) -> tuple[Ints, Ints]:
        under, over = placement.boxes_over(self.evaluation, regions)
        is_wrong = ~self._share_role(under, over) & (self.causes.predictions.cause[over] != NO_CAUSE)
        return under[is_wrong], over[is_wrong]

    def _of_merging_hits(self) -> Harms:
        """A box that merges regions can still be a hit on the largest, which shares it no less than the others do."""
        truth = self.causes.truth
        is_merging = np.isin(truth.partner, truth.partner[truth.cause == Cause.MERGE], kind="table")
        region = np.flatnonzero(is_merging & (truth.cause == NO_CAUSE))
        return Harms.of(Way.MERGED, region, truth.partner[region])

    def _of_intruding_boxes(self) -> Harms:
        """Mistaken, mixed and repeated regions. A repeated one is boxed twice, whatever else its boxes hold."""
        fate, of_boxes, boxes = self.evaluation.fates.fate, self.causes.predictions, len(self.predictions)
        region = np.flatnonzero(np.isin(fate, (fates.MISTAKEN, fates.MIXED, fates.REPEATED)))
        region = region[self.evaluation.fates.box[region] >= 0]
        fate, box = fate[region], self.evaluation.fates.box[region]
        box = np.where(fate == fates.REPEATED, self._misnamed_twin(region, box), box)
        has_role, area = self._share_role(region, box), self.truth.area[region]
        is_right = (of_boxes.cause[box] == NO_CAUSE) & self._share_role(of_boxes.partner[box], box)
        others = sum_by(box, ~has_role, boxes)[box]
        is_foreign = (sum_by(box, area * (has_role - _OWN_SHARE), boxes) < 0)[box] | (others > _CAPTION_AND_NOTE)
        is_foreign &= ~is_right
        is_foreign |= self._overreaches(region, box, is_foreign, has_role)
        # The picture in a picture's box over the page is part of that habit. Text in such a box of text is mixed.
        is_foreign &= ~has_role | np.isin(self.evaluation.role[self.truth.label[region]], roles.IN_ONE_PIECE)
        way = np.select([is_foreign, fate == fates.REPEATED], [Way.CALLED, Way.DOUBLED], Way.MERGED)

        # A picture is little the worse for a caption in its box, and so is a caption that has its own box too.
        is_picture = self.evaluation.role[self.predictions.label[box]] == roles.PICTURE
        has_caption = (way == Way.MERGED) & is_picture & (others > 0)
        # So is a running head for the page number beside it.
        is_furniture = (way == Way.MERGED) & has_role & placement.is_like_a_page_number(self.dataset, region)
        weight = np.where((has_caption | is_furniture) & (fate == fates.MIXED), SLIGHT, 1)
        harms = Harms.of(way, region, box, weight).take(~((is_foreign | has_caption) & has_role))
        called = np.flatnonzero(harms.way == Way.CALLED)
        harms.box[called] = self._most_habitual(harms.region[called], harms.box[called])
        return harms

    def _most_habitual(self, region: Ints, box: Ints) -> Ints:
        """Of wrong boxes of several other roles over one region, that of the role which covers most such regions."""
        under, over = self.wrong_boxes_over(region)
        under, over = np.append(region, under), np.append(box, over)
        role = self.evaluation.role[self.predictions.label[over]]
        covered = np.bincount(role[number_distinct(under * (role.max(initial=0) + 1) + role)[1]])
        is_blamed = np.arange(len(over)) < len(box)
        best = best_in_group(under, 2.0 * covered[role] + is_blamed)
        blamed = np.full(len(self.truth), -1)
        blamed[under[best]] = over[best]
        return blamed[region]

    def _misnamed_twin(self, region: Ints, box: Ints) -> Ints:
        """Of two boxes that fit one region, the one of the wrong class is the one too many, whatever its score."""
        of_boxes = self.causes.predictions
        extra = np.flatnonzero((of_boxes.cause == Cause.DUPLICATE) & (of_boxes.iou >= self.evaluation.settings.iou))
        extra = extra[self._disagree(of_boxes.partner[extra], extra)]
        extra = extra[best_in_group(of_boxes.partner[extra], of_boxes.iou[extra])]
        extra_on = np.full(len(self.truth), -1)
        extra_on[of_boxes.partner[extra]] = extra
        is_match = (of_boxes.cause[box] == NO_CAUSE) & (of_boxes.partner[box] == region)
        return np.where(is_match & (extra_on[region] >= 0), extra_on[region], box)

    def _overreaches(self, region: Ints, box: Ints, is_foreign: Bools, has_role: Bools) -> Bools:
        """A model that mostly takes text for pictures shows the same habit when a real picture's box takes text in."""
        role = self.evaluation.role
        wanted, given = role[self.truth.label[region]], role[self.predictions.label[box]]
        pair, examples = number_distinct(wanted * (role.max(initial=0) + 1) + given)
        is_usual = sum_by(pair, np.where(is_foreign, 1, -1), len(examples)) > 0
        overreaches: Bools = sum_by(box, is_usual[pair] & ~has_role, len(self.predictions))[box] > 0
        return overreaches

    def _misnamed(self) -> Ints:
        """Even where boxes are matched without regard to class, two classes that are known can be told apart."""
        truth = self.causes.truth
        found = np.flatnonzero((truth.cause == NO_CAUSE) & (truth.partner >= 0))
        found = found[self._disagree(found, truth.partner[found])]
        return np.union1d(found, np.flatnonzero(truth.cause == Cause.WRONG_CLASS))

    def _disagree(self, region: Ints, box: Ints) -> Bools:
        """Do the two classes differ in more than their names?"""
        dataset, role = self.dataset, self.evaluation.role
        label, called = self.truth.label[region], self.predictions.label[box]
        differ: Bools = (label != called) & ~dataset.meanings.are_alike(dataset.classes, label, called)
        if dataset.classes_mostly_agree:
            return differ
        return differ & (role[label] < roles.ANY) & (role[called] < roles.ANY)

    def _share_role(self, region: Ints, box: Ints) -> Bools:
        """False where either is -1."""
        label, called = take_or(self.truth.label, region), take_or(self.predictions.label, box)
        agree = roles.classes_agree(self.dataset, self.evaluation.role, label, called)
        return (agree | self._is_tag_in_text(region, box)) & (region >= 0) & (box >= 0)

    def _is_tag_in_text(self, region: Ints, box: Ints) -> Bools:
        """As for its fate, an equation's number is as well read as text."""
        role = self.evaluation.role
        is_so: Bools = role[take_or(self.truth.label, region)] == roles.FORMULA
        is_so &= (role[take_or(self.predictions.label, box)] == roles.TEXT) & (region >= 0)
        is_so[is_so] = placement.is_tag(self.evaluation, region[is_so])
        return is_so
