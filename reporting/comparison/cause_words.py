"""The words for a shift: what one model does more or less often than the other."""

from collections import Counter

import numpy as np

from layout_report.metrics.arrays import Ints, take_or
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.harm_table import COUNTED_IN_BOXES, CUT_OFF, NAMING
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    FIT,
    MISSING_CLASS,
    SCORES,
    WEAK_BOXES,
    Shift,
)
from layout_report.metrics.content.fates import LOST, MISTAKEN
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import SLIGHT, Way
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.comparison.box_words import box_shift_in_words
from layout_report.reporting.comparison.way_words import WAY_WORDS
from layout_report.reporting.findings.box_sizes import is_page_sized, reach_of_boxes, small_as_numbers
from layout_report.reporting.min_score import threshold_text
from layout_report.reporting.wording import counted, first_few, listed, percent

_FEW_PAGES, MOST_NAMED = 3, 6
_FEW = 20  # regions: fewer are counted, not given as a share
_RESHAPED = (("narrower", "wider"), ("shorter", "taller"), ("further left", "further right"), ("higher", "lower"))
_NEARLY_ALL = 0.9
VISIBLE = 0.005  # of a box's width or height, or of a figure


class CauseWording:
    def __init__(self, difference: Difference, now: str) -> None:
        self.difference, self.dataset, self.now = difference, difference.dataset, now

    def of(self, shift: Shift, row: int) -> str:
        """As the cause of one of the changes."""
        is_worse, of_class = bool(self.difference.changes.change[row] < 0), self._of_class(shift)
        before, after = (shift.before, shift.after) if is_worse else (shift.after, shift.before)
        if shift.kind == EMPTY_PAGES:
            return self.emptied_pages(is_worse=is_worse)
        if shift.kind == MISSING_CLASS:
            return self._missing_classes(shift, is_worse=is_worse)
        if shift.kind == FIT:
            closely = f"{'less' if is_worse else 'more'} closely"
            if len(shift.regions) == 1:
                return f"1 {of_class}box{self.now} fits {closely} (its IoU {moved(before, after)})"
            some = f"{len(shift.regions):,} " * (len(shift.regions) < _NEARLY_ALL * shift.chances)
            how = f"{self._reshaped(shift.regions) or self.now} fit {closely}"
            return f"{some}{of_class}boxes{how} (their mean IoU {moved(before, after)})"
        if shift.kind == SCORES:
            was, now = (f"{each:.1%}" if abs(after - before) < 0.05 else percent(each) for each in (before, after))
            how = f"the scores{self.now} rank {of_class}boxes {'worse' if is_worse else 'better'}"
            how = how if self.dataset.scores_rank else f"the boxes have no scores{self.now}"
            return (
                f"{how}. A wrong or loose box comes "
                f"before a right one of its class in {now} of such pairs, {_since(before, after)} {was}"
            )
        if shift.kind == WEAK_BOXES:
            regions = counted(round(shift.size), f"{of_class}region")
            have = f"{'no longer' if is_worse else 'newly'} {'has' if round(shift.size) == 1 else 'have'}"
            return (
                f"{regions} {have} a matching box that scores below {self._threshold(shift)}. AP credits such boxes, "
                "but they take no content from the page"
            )
        worse = self.difference.ordered(worse=is_worse)[1]
        if shift.way is None:
            return box_shift_in_words(shift, worse.dataset, self.now, is_worse=is_worse)
        claim = self._claim(shift, shift.way, int(before), int(after), worse)
        claim = f"on the pages that both have boxes for, {claim}" if shift.skips_empty_pages else claim
        claim += self._few_by_class(shift, worse) + self._lacked_class(shift, worse, is_worse=is_worse)
        if _may_be_white(worse, shift):
            return f"{claim}. What such a box leaves out may be only white space or a bullet"
        if is_worse:
            claim += self._below_threshold(shift) + self._taken_in(shift) + self._shrunk(shift) + _sizes(worse, shift)
        if shift.way == Way.PATCHY:
            claim += ". A gap may hold text, or only the white around the lines"
        return claim + _false_boxes(shift, is_worse=is_worse) + self._few_pages(shift)

    def emptied_pages(self, *, is_worse: bool = True) -> str:
        """ "2 pages lost all their predictions (a.png and b.png)"."""
        pages, model = self.dataset.pages, self.difference.ordered(worse=is_worse)[1].evaluation
        emptied = self.difference.emptied if is_worse else self.difference.filled
        documents = [pages.documents.names[each] for each in np.unique(pages.documents.index[emptied])]
        fate = f"lost all {'its' if len(emptied) == 1 else 'their'}" if is_worse else "had no"
        lost = f"{counted(len(emptied), 'page')} {fate} predictions"
        if np.isin(emptied, model.dataset.predictions.page).any():
            lost += f" with a score of {threshold_text(model.settings)} or more"
        if not is_worse:
            lost += f" before, and{self.now} {'has' if len(emptied) == 1 else 'have'} some"
        if len(emptied) > _FEW_PAGES and len(documents) < len(emptied):
            return f"{lost}, in {first_few(documents)}"
        return f"{lost} ({first_few([pages.names[page] for page in emptied])})"

    def _missing_classes(self, shift: Shift, *, is_worse: bool) -> str:
        better, worse = self.difference.ordered(worse=is_worse)
        labels = commonest_first(self.dataset.truth.label[shift.regions])
        labels = [each for each in labels if (~better.is_unfound[self.dataset.truth.label == each]).any()] or labels
        is_own = np.isin(self.dataset.truth.label, labels) & worse.diagnosis.judged.is_counted
        names = first_few([self.dataset.classes[label] for label in labels], MOST_NAMED, "or")
        found = f"{(is_own & ~better.is_unfound).sum():,} of {counted(int(is_own.sum()), 'such region')}"
        claim = f"no box is{self.now} called {names} (before, {found} were found)"
        if not is_worse:
            claim = f"the model{self.now} has boxes of class {names}, which it lacked before, and finds {found}"
        causes = worse.diagnosis.causes.truth
        fits = causes.iou[shift.regions] >= worse.evaluation.settings.iou
        given = take_or(worse.dataset.predictions.label, np.where(fits, causes.partner[shift.regions], -1))
        own, classes = self.dataset.truth.label[shift.regions], self.dataset.classes
        usual = {label: commonest_first(given[own == label])[0] for label in labels[:MOST_NAMED]}
        if min(usual.values()) < 0:
            return claim
        names = listed([f"{classes[instead]} for {classes[label]}" for label, instead in usual.items()])
        instead = f"{'It mostly says' if is_worse else 'The baseline mostly says'} {names}"
        if len(set(usual.values())) == 1:
            instead = f"Most {'are' if is_worse else 'were'} called {classes[usual[labels[0]]]}"
        has_other_name = not self.dataset.truth_has[list(usual.values())].all()
        return f"{claim}. {instead}" + "; if only the name differs, --class-map can join the classes" * has_other_name

    def _lacked_class(self, shift: Shift, worse: Run, *, is_worse: bool) -> str:
        """Or the sentence would read as a confusion that more training could mend."""
        is_of_name = shift.way in (Way.CALLED, Way.MISNAMED, Way.MISSED) and not worse.diagnosis.ignores_class
        if not is_of_name or shift.label is None or worse.dataset.model_has[shift.label]:
            return ""
        return f". The {'model' if is_worse else 'baseline'} has no class {self.dataset.classes[shift.label]}"

    def _few_pages(self, shift: Shift) -> str:
        """A share of all regions reads as a change everywhere, though one or two crowded pages can make it."""
        most = np.argsort(-shift.per_page, kind="stable")[:2]
        most = most[:1] if shift.per_page[most[0]] >= MOSTLY * shift.size else most
        if shift.size < _FEW or shift.per_page[most].sum() < MOSTLY * shift.size or len(shift.per_page) <= MOST_NAMED:
            return ""
        names = listed([self.dataset.pages.names[page] for page in most])
        if shift.per_page[most].sum() > shift.size:
            return f". All of the change is on {names}; on the other pages it went the other way"
        return f". Most of the change is on {names}"

    def _few_by_class(self, shift: Shift, worse: Run) -> str:
        if (
            shift.label is not None
            or shift.way in COUNTED_IN_BOXES
            or not shift.after - shift.before <= len(shift.came) <= MOST_NAMED
        ):
            return ""
        labels = Counter(self.dataset.truth.label[worse.harms.region[shift.came]].tolist()).most_common()
        return f". The change is in {listed([f'{count} {self.dataset.classes[label]}' for label, count in labels])}"

    def _reshaped(self, regions: Ints) -> str:
        """ " are 8% narrower, and", where most of the boxes of some regions changed in one way."""
        sides = []
        for run in (self.difference.baseline, self.difference.candidate):
            corners = run.dataset.predictions.corners[:, run.match[regions]]
            sides.append(np.vstack([corners[2:] - corners[:2], (corners[2:] + corners[:2]) / 2]))
        shifted = (sides[1] - sides[0]) / np.tile(sides[0][:2], (2, 1))
        typical = np.median(shifted, axis=1)
        size, words = np.abs(typical), [pair[int(each > 0)] for pair, each in zip(_RESHAPED, typical, strict=True)]
        if size.max() < VISIBLE:
            return ""
        # Both axes of the larger kind of change, where the second is at least half of the first.
        is_resized = size.argmax() < 2
        ways = [way for way in ((0, 1) if is_resized else (2, 3)) if size[way] >= max(size.max() / 2, VISIBLE)]
        if is_resized:
            return f" are{self.now} about {listed([f'{percent(size[way])} {words[way]}' for way in ways])}, and"
        return f"{self.now} lie {listed([words[way] for way in ways])}, and"

    def _claim(self, shift: Shift, way: int, before: int, after: int, worse: Run) -> str:
        of_class, since, words = self._of_class(shift), _since(before, after), WAY_WORDS[way]
        if way in COUNTED_IN_BOXES:
            verb, what = words.state.split(" ", 1)
            if way == NAMING and of_class:
                of_class, what = "", f"another name for the truth's {of_class}".rstrip()
            if way == Way.OUTLYING and not of_class:
                what += " while bearing one of the truth's classes"
            if not after:
                return f"{of_class}boxes no longer {verb} {what}, as {before:,} did"
            boxes = f"{after:,} {of_class}boxes{self.now} {verb}" if after > 1 else f"1 {of_class}box{self.now} {verb}s"
            return f"{boxes} {what}, {since} {f'{before:,}' if before else 'none'}"
        if way == Way.CALLED and _mostly_fit(worse, shift):
            words = WAY_WORDS[Way.MISNAMED]
        if _may_be_white(worse, shift):
            words = words._replace(state="given a box that is smaller than the label")
        called, of_class = (shift.label, "") if way == Way.MERGED else (shift.other_label, of_class)
        state = words.state if called is None else words.by_class.format(self.dataset.classes[called])
        chances = int(shift.chances)
        if shift.besides:
            state += f" (not counting {listed([self.dataset.classes[label] for label in shift.besides])})"
        if not after:
            return f"no {of_class}region is{self.now} {state}, down from {before:,}"

        def share(count: int) -> str:
            if count in (0, chances):
                return "all" if count else "none"
            rate = count / chances
            return f"{count:,}" if chances < _FEW else f"{rate:.1%}" if 0.001 <= rate < 0.1 else percent(rate)

        if after == chances:
            regions = f"all {chances:,} {of_class}regions are" if chances > 1 else f"the only {of_class}region is"
            earlier = counted(before, "was", "were") if before else "none was"
            return f"{regions}{self.now} {state}{f' (before, {earlier})' * (chances > 1)}"
        some = f"{share(after)} of{f' {chances}' if chances < _FEW else ''}"
        are = "is" if share(after) == "1" else "are"
        counts = f" ({after:,} of {chances:,}{f', from {before:,}' * bool(before)})" * (chances >= _FEW)
        return f"{some} {of_class}regions {are}{self.now} {state}, {since} {share(before)}{counts}"

    def _threshold(self, shift: Shift) -> str:
        return threshold_text(self.difference.candidate.evaluation.settings, self._of_class(shift)[:-1] or None)

    def _below_threshold(self, shift: Shift) -> str:
        """A model whose scores sank has not stopped seeing the regions."""
        model = self.difference.candidate
        if shift.way != Way.MISSED or (model.match[model.harms.region[shift.came]] >= 0).mean() <= 0.5:
            return ""
        return f". Most of the new ones still have a box, with a score below {self._threshold(shift)}"

    def _shrunk(self, shift: Shift) -> str:
        """The scores hardly show a box that cuts content off and still matches."""
        if shift.way not in CUT_OFF:
            return ""
        baseline, candidate = self.difference.baseline, self.difference.candidate
        regions = candidate.harms.region[shift.came]
        found = regions[~baseline.is_unfound[regions] & ~candidate.is_unfound[regions]]
        if 2 * len(found) < len(regions) or not (how := self._reshaped(found)):
            return ""
        some = "the new ones" if len(found) == len(regions) else f"{len(found):,} of the new ones"
        return f". The boxes of {some}{how} still count as hits"

    def _taken_in(self, shift: Shift) -> str:
        """How large the boxes of another kind are, and whether the regions have a right one too."""
        model = self.difference.candidate
        if shift.way != Way.CALLED or _mostly_fit(model, shift):
            return ""
        harms = model.harms.harms.take(shift.came)
        huge = is_page_sized(model.dataset, harms.box)
        mistaken = int(np.isin(model.evaluation.fates.fate[harms.region], (LOST, MISTAKEN)).sum())
        boxes, parts = len(np.unique(harms.box)), []
        if boxes < len(harms):
            some = f"{len(harms):,} of the" if len(harms) < shift.after - shift.before else f"the {len(harms):,}"
            under = f"{some} new ones lie under {counted(boxes, 'box', 'boxes')}"
            covering = f", of which {counted(len(np.unique(harms.box[huge])), 'covers', 'cover')} most of a page"
            covering = (
                f", which {'each ' * (boxes > 1)}cover{'s' * (boxes == 1)} most of a page" if huge.all() else covering
            )
            parts.append(under + covering * bool(huge.any()))
        if mistaken < _NEARLY_ALL * len(harms):
            parts.append(
                f"{len(harms) - mistaken:,} of {'those' if parts else f'{len(harms):,} new ones'} "
                f"{'has' if len(harms) - mistaken == 1 else 'have'} a box of the right kind as well"
            )
        text = "; ".join(parts)
        return text and f". {text[0].upper()}{text[1:]}"

    def _of_class(self, shift: Shift) -> str:
        return "" if shift.label is None else f"{self.dataset.classes[shift.label]} "


def _sizes(worse: Run, shift: Shift) -> str:
    harms, sizes = worse.harms.harms.take(shift.came), ""
    if worse.of_content and shift.way == Way.MISSED:
        sizes = small_as_numbers(worse.evaluation, harms.region, "the new ones")
    elif worse.of_content and shift.way in (Way.MERGED, Way.REGROUPED) and (harms.box >= 0).any():
        sizes = reach_of_boxes(worse.evaluation, harms.box[harms.box >= 0])
    return sizes and f". {sizes[:-1]}"


def _false_boxes(shift: Shift, *, is_worse: bool) -> str:
    """The scores go by the boxes, of which one region can have dozens."""
    fewer, more = shift.false_boxes
    if shift.way == Way.CALLED or (shift.way != Way.SPECKLED and more - fewer <= 2 * (shift.after - shift.before)):
        return ""
    before, after = (fewer, more) if is_worse else (more, fewer)
    boxes = "Such boxes" if shift.way == Way.SPECKLED else "The false boxes on such regions"
    return f". {boxes} went from {before:,} to {after:,}"


def commonest_first(labels: Ints) -> list[int]:
    return [label for label, _ in Counter(labels.tolist()).most_common()]


def _mostly_fit(run: Run, shift: Shift) -> bool:
    """Are its regions' own boxes just misnamed?"""
    causes = run.diagnosis.causes.truth.cause[run.harms.region[shift.came]]
    return bool((causes == Cause.WRONG_CLASS).sum() >= MOSTLY * len(causes))


def _may_be_white(run: Run, shift: Shift) -> bool:
    """Are most of its cuts narrow, or where labels have most slack?"""
    return shift.way in CUT_OFF and bool(2 * (run.harms.harms.weight[shift.came] <= SLIGHT).sum() > len(shift.came))


def moved(before: float, after: float) -> str:
    verb = "rose" if after > before else "fell"
    return f"{verb} from {format_value(before, 'score')} to {format_value(after, 'score')}"


def _since(before: float, after: float) -> str:
    return "up from" if after > before else "down from"
