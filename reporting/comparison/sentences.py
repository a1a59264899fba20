"""The words for a change and for its cause."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from layout_report.metrics.arrays import Ints, mean_of_defined, sum_by, sum_in_groups
from layout_report.metrics.comparison.changes import COTE_PARTS
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.explanations import FAIR_PART
from layout_report.metrics.comparison.harm_table import COUNTED_IN_BOXES, CUT_OFF, NAMING, WAYS
from layout_report.metrics.comparison.moves import Moves
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scopes import EVERY
from layout_report.metrics.comparison.scorecard import COTE, F1, MAP
from layout_report.metrics.comparison.shifts import (
    EMPTY_PAGES,
    EXTRA_BOXES,
    FIT,
    MISSING_CLASS,
    SCORES,
    WEAK_BOXES,
    Shift,
)
from layout_report.metrics.content.fates import FATES, INTACT, LOST, MISTAKEN, count_fates
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import Way
from layout_report.reporting.blocks.column import Column, format_value
from layout_report.reporting.comparison.way_words import NO_FAULT, WAY_WORDS
from layout_report.reporting.min_score import threshold_text
from layout_report.reporting.wording import as_field_and_value, counted, first_few, listed, percent, sentences

UNEXPLAINED = "unexplained"
KIND_LABELS = {
    **{WAYS[way]: words.label for way, words in WAY_WORDS.items()},
    FIT: "Fit",
    SCORES: "Scores",
    WEAK_BOXES: "Scores",
    EXTRA_BOXES: "False boxes",
    MISSING_CLASS: "Missing class",
    UNEXPLAINED: "No main cause found",
    EMPTY_PAGES: "Empty pages",
}
_PART_OF_COTE = {
    **{WAYS[way]: "coverage" for way in (Way.MISSED, *CUT_OFF)},
    **{WAYS[way]: "trespass" for way in (Way.MERGED, Way.REGROUPED)},
    WAYS[Way.DOUBLED]: "overlap",
    EMPTY_PAGES: "coverage",
}
_VERBS = (("is", "are"), ("was", "were"))  # of the better model, in an improvement and in a regression
_NAMED, _MOST_PLACES = 3, 6
_FEW = 20  # regions: fewer are counted, not given as a share
_RESHAPED = (("narrower", "wider"), ("shorter", "taller"), ("further left", "further right"), ("higher", "lower"))
_NEARLY_ALL = 0.9
_VISIBLE = 0.005  # of a box's width or height, or of a figure


def moves_in_words(shift: Shift | None, moves: Moves, *, is_worse: bool) -> str:
    """What follows a finding's sentence. That a missed region is not intact goes without saying."""
    if shift is None or shift.kind == EMPTY_PAGES:
        return ""
    if shift.is_harmless:
        return _harmless(shift, moves, is_worse=is_worse)
    if moves.is_change_of_fault or (not is_worse and 2 * moves.from_intact <= moves.came > 0):
        return _from_other_faults(moves, is_worse=is_worse)
    if shift.way == Way.MISSED or not FAIR_PART * shift.size <= moves.spoilt <= shift.after - shift.before:
        return ""
    return f"That leaves {counted(moves.spoilt, 'fewer region' if is_worse else 'more region')} intact."


def _harmless(shift: Shift, moves: Moves, *, is_worse: bool) -> str:
    way, count = max(("merges", moves.came - moves.split), ("splits", moves.split), key=itemgetter(1))
    mainly = f"Most of the change is in {way}." * (shift.way == Way.REGROUPED and count >= MOSTLY * moves.came > 0)
    spoilt = moves.from_as_bad
    most = f" ({counted(moves.from_origin, *_VERBS[is_worse])} {WAY_WORDS[moves.origin].state})" if moves.origin else ""
    some = f"{spoilt:,} of the " if spoilt < moves.came else "the "
    have = "had" if is_worse else "has" if spoilt == 1 else "have"
    instead = f"{some}{counted(moves.came, 'region')} that changed {have} a worse fault instead{most}."
    if moves.is_change_of_fault:
        return f"That is no real {'loss' if is_worse else 'gain'}: {instead}"
    return sentences(
        mainly, NO_FAULT[shift.way], f"But {instead}" * (not is_worse and spoilt >= FAIR_PART * moves.came > 0)
    )


def _from_other_faults(moves: Moves, *, is_worse: bool) -> str:
    others, verbs = moves.came - moves.from_intact, _VERBS[is_worse]
    state = "not intact before either" if is_worse else "still not intact"
    whole = counted(moves.came, "region")
    some = f"{others:,} of the {whole}" if moves.from_intact else f"the {whole}"
    text = f"{some} that changed {verbs[others > 1]} {state}"
    if moves.origin is not None:
        text += f" ({counted(moves.from_origin, *verbs)} {WAY_WORDS[moves.origin].state})"
    return f"That is one fault in place of another: {text}." if moves.is_change_of_fault else f"But {text}."


class Wording:
    def __init__(self, difference: Difference, columns: dict[str, Column], now: str = " now") -> None:
        self.now = now
        self.difference, self.columns, self.dataset = difference, columns, difference.dataset

    @property
    def in_retrospect(self) -> "Wording":
        return Wording(self.difference, self.columns, now="")

    def finding(self, shift: Shift | None, row: int, *, is_whole: bool) -> str:
        """A change, and a shift that accounts for most of it or else for a part."""
        if shift is None:
            return sentences(f"{self._change(row)}. No main cause was found.", self._what_moved(row))
        if self._is_wider(shift, row):
            where = self._where(shift, row) or "overall, "
            result = "As a result" if is_whole else "Partly as a result"
            return f"{where[0].upper()}{where[1:]}{self._cause(shift, row)}. {result}, {self._change(row, shift)}."
        link = ": " if is_whole else ". Among the causes: "
        return f"{self._change(row, shift)}{link}{self._where(shift, row)}{self._cause(shift, row)}."

    def summary(self, shift: Shift | None) -> str:
        """The cause in a few words, for a table's cell."""
        kind = KIND_LABELS[shift.kind if shift else UNEXPLAINED]
        if shift is None:
            return kind
        names = [self.dataset.classes[label] for label in (shift.label, shift.other_label) if label is not None]
        called = " as ".join(["any class"] * (shift.label is None and bool(names)) + names)
        what = ": ".join(filter(None, [kind, called]))
        return f"{what}, in {first_few(_spoken(shift.place.key, shift.place.values)[1])}" if shift.place else what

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
        if len(emptied) > _NAMED and len(documents) < len(emptied):
            return f"{lost}, in {first_few(documents)}"
        return f"{lost} ({first_few([pages.names[page] for page in emptied])})"

    def vanished_classes(self) -> str:
        truth, names = self.dataset.truth, []
        for label in self.difference.vanished.tolist():
            own = (truth.label == label) & self.difference.baseline.diagnosis.judged.detection.counted
            found = (own & ~self.difference.baseline.is_unfound).sum()
            names.append(f"{self.dataset.classes[label]} ({found:,} of {own.sum():,} before)")
        return f"no longer finds any region of {listed(names, 'or')}"

    def grown_fate(self, fate: int, sunk: Ints) -> str:
        """ "16 regions are mixed, up from 5 (on a.png and b.png)"."""
        runs, names = (self.difference.baseline, self.difference.candidate), self.dataset.pages.names
        before, after = (int((run.evaluation.fates.fate == fate).sum()) for run in runs)
        pages = first_few([names[page] for page in _commonest_first(self.dataset.truth.page[sunk])], 2)
        return f"{after:,} regions are {FATES[fate]}, up from {f'{before:,}' if before else 'none'} (on {pages})"

    def _change(self, row: int, shift: Shift | None = None) -> str:
        """ "List-item AP in manuals fell from 0.500 to 0.463"."""
        changes = self.difference.changes
        scope, name = changes.scopes.names[changes.scope[row]], self.columns[changes.metric[row]].label
        figure = " ".join(filter(None, [scope.class_name, name.replace(", any class", " (any class)")]))
        if place := self._place_of(row):
            figure += f" in {place[1]}"
        change = f"{figure} {moved(changes.baseline[row], changes.candidate[row])}"
        return f"{change} ({self._part_of_cote(row, shift)})" if changes.metric[row] == "cote" else change

    def _part_of_cote(self, row: int, shift: Shift | None) -> str:
        """The one that the shift bears on, if that moved COTe its way, or else the one that moved it furthest."""
        changes, runs = self.difference.changes, (self.difference.baseline, self.difference.candidate)
        pages, moves = changes.scopes.pages(changes.scope[row]), []
        for key, sign in zip(COTE_PARTS, (1, -1, -1), strict=False):
            before, after = (float(mean_of_defined(run.evaluation.page_cote[key][pages])) for run in runs)
            part = sign * (after - before) * np.sign(changes.change[row])
            is_own = shift is not None and _PART_OF_COTE.get(shift.kind) == key and part >= _VISIBLE
            moves.append((is_own, part, self.columns[key].label, before, after))
        *_, name, before, after = max(moves)
        return f"{name} {moved(before, after)}"

    def _place_of(self, row: int) -> tuple[str, str] | None:
        scopes, scope = self.difference.changes.scopes, self.difference.changes.scope[row]
        if scopes.document[scope] != EVERY:
            return DOCUMENT, self.dataset.pages.documents.names[scopes.document[scope]]
        return None if scopes.slice[scope] == EVERY else scopes.slices[scopes.slice[scope]]

    def _is_wider(self, shift: Shift, row: int) -> bool:
        """Is the cause told for more classes or pages than the figure is?"""
        place, quoted = shift.place, self._place_of(row)
        is_of_any_class = shift.label is None or shift.way == Way.MERGED
        has_more_classes = is_of_any_class and self.difference.changes.label[row] != EVERY
        has_more_pages = quoted is not None and (place is None or quoted != (place.key, *place.values))
        return shift.kind != EMPTY_PAGES and bool(has_more_classes or has_more_pages)

    def _where(self, shift: Shift, row: int) -> str:
        place, quoted = shift.place, self._place_of(row)
        if place is None:
            return ""
        if quoted == (place.key, *place.values) and not self._is_wider(shift, row):
            return "there, "
        key, values = _spoken(place.key, place.values)
        return f"in {first_few(values, _MOST_PLACES)}{f' ({key})' * (key != DOCUMENT)}, "

    def _cause(self, shift: Shift, row: int) -> str:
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
            regions = counted(round(shift.size), f"more {of_class}region has", f"more {of_class}regions have")
            weak = f"scores below {self._threshold(shift)}, which AP still credits"
            if is_worse:
                return f"{regions} no matching box at all, not even one that {weak}"
            return f"{regions} a matching box, if only one that {weak}"
        if shift.way is None:
            return self._extra_boxes(shift)
        worse = self.difference.ordered(worse=is_worse)[1]
        claim = self._claim(shift, shift.way, int(before), int(after), worse)
        claim = f"on the pages that both have boxes for, {claim}" if shift.skips_empty_pages else claim
        claim += self._area(shift, row) or self._few_by_class(shift, worse)
        if not is_worse:
            return claim
        return claim + self._below_threshold(shift) + self._taken_in(shift) + self._shrunk(shift) + self._pieces(shift)

    def _missing_classes(self, shift: Shift, *, is_worse: bool) -> str:
        better, worse = self.difference.ordered(worse=is_worse)
        labels = _commonest_first(self.dataset.truth.label[shift.regions])
        is_own = np.isin(self.dataset.truth.label, labels) & worse.diagnosis.judged.is_counted
        names = first_few([self.dataset.classes[label] for label in labels], _MOST_PLACES, "or")
        found = f"{(is_own & ~better.is_unfound).sum():,} of {counted(int(is_own.sum()), 'such region')}"
        if not is_worse:
            return f"the model{self.now} has boxes of class {names}, which it lacked before, and finds {found}"
        box = worse.diagnosis.causes.truth.partner[shift.regions]
        given = worse.dataset.predictions.label[box[box >= 0]]
        claim = f"no box is{self.now} called {names} (before, {found} were found)"
        if 2 * np.bincount(given).max(initial=0) <= len(box):
            return claim
        instead = self.dataset.classes[_commonest_first(given)[0]]
        return f"{claim}. Most are called {instead}; if only the name differs, --class-map can join the classes"

    def _extra_boxes(self, shift: Shift) -> str:
        """Such as the pieces of tables that both models cut up."""
        runs, label = (self.difference.baseline, self.difference.candidate), self.dataset.truth.label[shift.regions]
        was, now = (
            sum_in_groups(run.harms.region, run.false_boxes, len(self.dataset.truth))[shift.regions] for run in runs
        )
        by_class = np.abs(sum_by(label, now - was, 0))
        main = f". Most of the change is on {self.dataset.classes[by_class.argmax()]} regions"
        is_one_class = bool((label == label[0]).all())
        regions = counted(len(label), f"{self.dataset.classes[label[0]]} " * is_one_class + "region")
        boxes = counted(int(now.sum()), "false box", "false boxes")
        return (
            f"{regions} that both models get wrong{self.now} {'has' if len(label) == 1 else 'have'} {boxes}, "
            f"{_since(was.sum(), now.sum())} {int(was.sum()):,}"
        ) + main * bool(not is_one_class and 2 * by_class.max() > by_class.sum())

    def _few_by_class(self, shift: Shift, worse: Run) -> str:
        if shift.label is not None or shift.way in COUNTED_IN_BOXES or len(shift.came) > _MOST_PLACES:
            return ""
        labels = Counter(self.dataset.truth.label[worse.harms.region[shift.came]].tolist()).most_common()
        return f". The change is in {listed([f'{count} {self.dataset.classes[label]}' for label, count in labels])}"

    def _area(self, shift: Shift, row: int) -> str:
        """COTe goes by area, and can move with the size of the regions while their number hardly does."""
        changes, area = self.difference.changes, self.dataset.truth.area
        if changes.figure[row] != COTE or shift.way in COUNTED_IN_BOXES or len(shift.gone) < len(shift.came) / 2:
            return ""
        is_worse = bool(changes.change[row] < 0)
        better, worse = self.difference.ordered(worse=is_worse)
        regions = [better.harms.region[shift.gone], worse.harms.region[shift.came]]
        mended, new = regions if is_worse else regions[::-1]
        mended_share, new_share = (percent(area[each].sum() / area.sum()) for each in (mended, new))
        return (
            f". It is gone from {counted(len(mended), 'region')}, with {mended_share} of the labelled area, "
            f"and new on {len(new):,}, with {new_share}"
        )

    def _reshaped(self, regions: Ints) -> str:
        """ " are 8% narrower, and", where most of the boxes of some regions changed in one way."""
        sides = []
        for run in (self.difference.baseline, self.difference.candidate):
            corners = run.dataset.predictions.corners[:, run.match[regions]]
            sides.append(np.vstack([corners[2:] - corners[:2], (corners[2:] + corners[:2]) / 2]))
        shifted = (sides[1] - sides[0]) / np.tile(sides[0][:2], (2, 1))
        typical = np.median(shifted, axis=1)
        way = int(np.abs(typical).argmax())
        if abs(typical[way]) < _VISIBLE:
            return ""
        word = _RESHAPED[way][int(typical[way] > 0)]
        return (
            f" are{self.now} about {percent(abs(typical[way]))} {word}, and"
            if way < 2
            else f"{self.now} lie {word}, and"
        )

    def _claim(self, shift: Shift, way: int, before: int, after: int, worse: Run) -> str:
        of_class, since, words = self._of_class(shift), _since(before, after), WAY_WORDS[way]
        if way in COUNTED_IN_BOXES:
            verb, what = words.state.split(" ", 1)
            if way == NAMING and of_class:
                of_class, what = "", f"another name for the truth's {of_class}".rstrip()
            if not after:
                return f"{of_class}boxes no longer {verb} {what}, as {before:,} did"
            boxes = f"{after:,} {of_class}boxes{self.now} {verb}" if after > 1 else f"1 {of_class}box{self.now} {verb}s"
            return f"{boxes} {what}, {since} {f'{before:,}' if before else 'none'}"
        if way == Way.CALLED and _mostly_fit(worse, shift):
            words = WAY_WORDS[Way.MISNAMED]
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

    def _pieces(self, shift: Shift) -> str:
        """A few regions in many pieces can cost much of F1."""
        false = int(self.difference.candidate.false_boxes[shift.came].sum())
        is_shredded = shift.way in (Way.BROKEN, Way.PATCHY) and false > 2 * len(shift.came)
        return f". The new pieces count as {false:,} false boxes" * is_shredded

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

    def _what_moved(self, row: int) -> str:
        """In a change's own pages and class: the fates or, for F1 and AP, the hits and false boxes."""
        changes, counts = self.difference.changes, []
        if changes.figure[row] not in (MAP, F1):
            is_inside = np.isin(self.dataset.truth.page, changes.scopes.pages(changes.scope[row]))
            return _fate_moves(
                *(run.evaluation.fates.fate[is_inside] for run in (self.difference.baseline, self.difference.candidate))
            )
        for run in (self.difference.baseline, self.difference.candidate):
            own = run.scorecard.counts
            totals = changes.scopes.totals(own.page, own.label, own.hits, own.false, own.regions)
            counts.append(totals[:, changes.scope[row]].astype(int).tolist())
        (had, was_false, _), (has, false, regions) = counts
        return (
            f"Of {counted(regions, 'region')}, {counted(has, 'is', 'are')}{self.now} found, from {had:,}; "
            f"{counted(false, 'box is', 'boxes are')} false, from {was_false:,}."
        )

    def _taken_in(self, shift: Shift) -> str:
        """How large the boxes of another kind are, and whether the regions have a right one too."""
        model = self.difference.candidate
        if shift.way != Way.CALLED or _mostly_fit(model, shift):
            return ""
        harms, page = model.harms.harms.take(shift.came), model.harms.page[shift.came]
        share = model.dataset.predictions.area[harms.box] / self.dataset.pages.size.prod(axis=0)[page]
        huge, mistaken = share > 1 / 2, int(np.isin(model.evaluation.fates.fate[harms.region], (LOST, MISTAKEN)).sum())
        boxes, parts = len(np.unique(harms.box)), []
        if boxes < len(harms):
            under = f"the {len(harms):,} new ones lie under {counted(boxes, 'box', 'boxes')}"
            covering = f", of which {counted(len(np.unique(harms.box[huge])), 'covers', 'cover')} most of a page"
            parts.append(under + covering * bool(huge.any()))
        if mistaken < _NEARLY_ALL * len(harms):
            parts.append(
                f"{counted(len(harms) - mistaken, 'region has', 'regions have')} a box of the right kind as well"
            )
        text = "; ".join(parts)
        return text and f". {text[0].upper()}{text[1:]}"

    def _of_class(self, shift: Shift) -> str:
        return "" if shift.label is None else f"{self.dataset.classes[shift.label]} "


def _fate_moves(was: Ints, now: Ints) -> str:
    """The three fates whose numbers changed most."""
    before, after = (count_fates(fate, 0 * fate, 1)[0] for fate in (was, now))
    change = np.abs(after - before)[:INTACT]
    moved_most = [fate for fate in np.argsort(-change, kind="stable")[:_NAMED] if change[fate]]
    parts = [f"{after[fate]:,} {FATES[fate]} (from {before[fate]:,})" for fate in moved_most]
    return f"Regions by fate: {listed(parts)}." * bool(parts)


def _commonest_first(labels: Ints) -> list[int]:
    return [label for label, _ in Counter(labels.tolist()).most_common()]


def _mostly_fit(run: Run, shift: Shift) -> bool:
    """Are its regions' own boxes just misnamed?"""
    causes = run.diagnosis.causes.truth.cause[run.harms.region[shift.came]]
    return bool((causes == Cause.WRONG_CLASS).sum() >= MOSTLY * len(causes))


def moved(before: float, after: float) -> str:
    verb = "rose" if after > before else "fell"
    return f"{verb} from {format_value(before, 'score')} to {format_value(after, 'score')}"


def _since(before: float, after: float) -> str:
    return "up from" if after > before else "down from"


def _spoken(key: str, values: Sequence[str]) -> tuple[str, list[str]]:
    places = [as_field_and_value(key, value) for value in values]
    return places[0][0], [value for _, value in places]
