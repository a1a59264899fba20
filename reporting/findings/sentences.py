"""The sentences that describe one habit. In a phrase, "has|have" is a singular and a plural."""

import re

import numpy as np

from layout_report.metrics.arrays import Bools, Ints, take_or
from layout_report.metrics.content import roles
from layout_report.metrics.content.fates import INTACT, LOST, MISTAKEN, MIXED, NO_FATE
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import SLIGHT, WITHOUT_REGION, Way
from layout_report.metrics.diagnosis.placement import (
    boxes_inside,
    boxes_over,
    is_like_a_page_number,
    side_cut,
    touches_the_edge,
)
from layout_report.reporting.findings.box_sizes import is_page_sized, reach_of_boxes, small_as_numbers
from layout_report.reporting.findings.evidence import Evidence, commonest
from layout_report.reporting.wording import as_field_and_value, counted, first_few, listed, sentences

_CHOICE = re.compile(r"(\w+)\|(\w+)")
_NEARLY_ALL = 0.85
_FITS = 0.5  # IoU
_WEAK_SCORE = 0.5
_FEW = 10  # so few are listed by class
_OF_SURPLUS_BOXES = (Way.CALLED, Way.MERGED, Way.DOUBLED, Way.FRAGMENT, Way.SPECKLED, Way.STRAY)


def describe(case: Evidence) -> str:
    description = _Description(case)
    where, hint = (
        description.counted_elsewhere() or description.where(),
        description.unshared_class() or description.scores(),
    )
    return sentences(description.claim(), where, description.whole_class(), hint)


def describe_part(case: Evidence) -> str:
    """For those cases of a habit that another model lacks. Nothing is said of the model as a whole."""
    description = _Description(case, is_part=True)
    return sentences(description.claim(), description.where())


class _Description:
    def __init__(self, case: Evidence, *, is_part: bool = False) -> None:
        self.is_part = is_part
        self.case, self.habit, self.dataset, self.causes = case, case.habit, case.dataset, case.diagnosis.causes
        self.regions, self.count, self.blamed = case.regions, len(case.harms), case.harms.box
        self.labels = self.dataset.truth.label[self.regions]
        self.roles = case.evaluation.role[self.labels]
        self.noun = "region" if case.of_content else "object"
        self.lacks_a_box = np.isin(case.fates, (LOST, MISTAKEN))  # of the right kind
        self.on_pages = f"on {counted(len(case.pages), 'page')}"
        self.twice = ", so its|their content is repeated" * case.of_content

    def claim(self) -> str:
        return {
            Way.MISSED: self._missed,
            Way.CALLED: self._called,
            Way.MERGED: self._merged,
            Way.DOUBLED: self._doubled,
            Way.BROKEN: self._broken,
            Way.CLIPPED: self._clipped,
            Way.TRIMMED: self._trimmed,
            Way.PATCHY: self._patchy,
            Way.MISNAMED: self._misnamed,
            Way.LOOSE: self._loose,
            Way.FRAGMENT: lambda: self._regions("has|have extra boxes on parts of it|them", f"{self._boxes()} "),
            Way.SPECKLED: self._speckled,
            Way.STRAY: self._stray,
            Way.JUMP: self._jumps,
            Way.REGROUPED: self._regrouped,
            Way.OUTLYING: self._outlying,
        }[self.habit.way]()

    def where(self) -> str:
        case, place = self.case, self.case.place
        things = "the regions" if self.habit.way in _OF_SURPLUS_BOXES and len(self.regions) else "them"
        if place:
            inside = int(case.is_in_place(case.page).sum())
            key, value = as_field_and_value(place.key, place.value)
            name = value if key == DOCUMENT else f"{value} ({key})"
            there = ""
            if case.way not in WITHOUT_REGION:
                chances = int(case.chances[place.pages].sum())
                there = f", which has {counted(chances, self._class(self.labels) + self.noun)}"
            return f"{self._some(inside, 'is|are', things)} in {name}{there}."
        page, share = commonest(case.page)
        on_it = round(share * self.count)
        if share <= 1 / 2 or len(case.pages) == 1 or on_it < 3:
            return ""
        return f"{self._some(on_it, 'is|are', things)} on {self.dataset.pages.names[page]}."

    def counted_elsewhere(self) -> str:
        """A region is counted for one wrong box, so a common habit can be left with few regions, all in one place."""
        evaluation, boxes, called = self.case.evaluation, self.dataset.predictions, self.habit.called
        if self.habit.way != Way.CALLED or called is None or not self.case.of_content:
            return ""
        is_wrong = (boxes.label == called) & (self.causes.predictions.cause != NO_CAUSE)
        truth, blamed = self.dataset.truth, evaluation.fates.box
        is_other = (blamed >= 0) & (take_or(boxes.label, blamed) != called) & np.isin(truth.page, boxes.page[is_wrong])
        is_other &= ~roles.agree(evaluation.role[truth.label], evaluation.role[called])
        region, box = boxes_over(evaluation, np.setdiff1d(np.flatnonzero(is_other), self.regions))
        others = len(np.unique(region[is_wrong[box]]))
        if others < max(self.count / 2, 3):
            return ""
        return f"{others:,} more lie under such boxes, but are counted for another box that harms them too."

    def whole_class(self) -> str:
        """A few tables or pictures would vanish among the text, and "5 of 9" would leave the other four in credit."""
        truth, evaluation = self.dataset.truth, self.case.evaluation
        if not self.case.of_content or not self.case.not_intact:
            return ""
        parts = []
        for label in np.unique(self.labels[np.isin(self.roles, (roles.TABLE, roles.PICTURE))]).tolist():
            fate, own = evaluation.fates.fate[truth.label == label], int((self.labels == label).sum())
            fate = fate[fate != NO_FATE]
            intact, regions = int((fate == INTACT).sum()), f"{len(fate):,} {self.dataset.classes[label]} regions"
            if 3 * own >= len(fate) > 2 and 4 * intact <= len(fate) and not own == self.count == len(fate) - intact:
                some = f"Only {intact:,}" if intact else "None"
                parts.append(f"{some} of the {regions} {'come' if intact > 1 else 'comes'} out intact.")
        return sentences(*parts)

    def scores(self) -> str:
        """What the model itself doubted calls for a threshold, and not for more training."""
        if self.habit.way == Way.MISSED:
            matches = self.case.diagnosis.judged.detection.matches
            doubted = int(np.isin(self.regions, matches.truth[matches.is_hit()]).sum())
            settings = self.case.evaluation.settings
            threshold = "its class's threshold" if settings.class_min_scores else f"{settings.min_score:g}"
            hint = f"{self._some(doubted, 'has|have')} a right box that scores below {threshold}."
            return hint if doubted >= self.count / 3 else ""
        score, boxes = self.dataset.predictions.score, self.case.boxes
        weak = int((score[boxes] < _WEAK_SCORE).sum())
        if self.habit.way not in _OF_SURPLUS_BOXES or weak < MOSTLY * len(boxes):
            return ""
        return f"{self._some_boxes(weak, 'scores|score')} below {_WEAK_SCORE:g}."

    def unshared_class(self) -> str:
        """Where no class of the other side is known to stand for it."""
        habit, dataset, meanings = self.habit, self.dataset, self.dataset.meanings
        if habit.way == Way.CALLED and self.case.of_content and not self.lacks_a_box.any():
            return ""
        if habit.way in (Way.CALLED, Way.MISSED) and (lacking := self._roles_that_the_model_lacks()):
            return lacking
        if self.case.diagnosis.ignores_class or habit.way not in (Way.CALLED, Way.MISNAMED, Way.STRAY, Way.MISSED):
            return ""
        called = habit.label if habit.way == Way.STRAY else habit.called
        if called is not None and not dataset.truth_has[called] and dataset.classes[called] not in meanings.roles:
            mend = "drop" if habit.way == Way.STRAY else "rename"
            return f"The truth has no class {dataset.classes[called]}; a class map can {mend} it."
        if habit.label is None or dataset.model_has[habit.label]:
            return ""
        name = dataset.classes[habit.label]
        has_other_name = habit.way != Way.CALLED and any(ours == name for ours, _ in meanings.alike)
        return "" if has_other_name else f"The model has no class {name}."

    def _roles_that_the_model_lacks(self) -> str:
        """Such as text, for a detector of tables. No more training would find it."""
        given = np.unique(self.case.evaluation.role[self.dataset.model_has])
        is_known = self.roles < roles.ARTIFACT
        lacking = self.labels[is_known & ~roles.agree(self.roles[:, None], given).any(axis=1)]
        if len(lacking) < MOSTLY * self.count:
            return ""
        names = [self.dataset.classes[label] for label in np.unique(lacking)]
        return f"The model has no class {first_few(names, 4, 'or')}."

    def _missed(self) -> str:
        is_bare = ~np.isin(self.case.page, self.dataset.predictions.page)
        pages = len(np.unique(self.case.page[is_bare]))
        bare = (
            f"{self._some(int(is_bare.sum()), 'is|are')} on {counted(pages, 'page')} with no output at all: "
            f"check that the model ran on {_agreeing('it|them', pages)}, and its own threshold."
        )
        tags = small_as_numbers(self.case.evaluation, self.regions) * self.case.of_content
        return sentences(
            self._uncovered(), tags, bare * bool(self.case.of_content and not self.is_part and is_bare.mean() >= 1 / 5)
        )

    def _uncovered(self) -> str:
        """A table with a box on each cell is lost as a table, but nobody would call it overlooked."""
        region, box = map(np.unique, boxes_inside(self.case.evaluation, self.regions))
        if not self.case.of_content or len(region) < self.count / 3:
            return self._regions("is|are missed")
        inside = f"with {self._counted_boxes(self.dataset.predictions.label[box])} inside"
        if len(region) == self.count:
            return self._regions("lies|lie mostly under no box, {}", name=inside)
        partly = f"{self._some(len(region), 'is|are')} missed only for the most part, {inside}."
        return sentences(self._regions("is|are missed"), partly)

    def _called(self) -> str:
        called = self.dataset.predictions.label[self.blamed]
        role = self.case.evaluation.role[called]
        name = listed([self.dataset.classes[label] for label in _main(called, _NEARLY_ALL)[0]], "or")
        mistaken = int(self.lacks_a_box.sum())
        of_boxes = self.causes.predictions
        fits = (of_boxes.partner[self.blamed] == self.regions) & (of_boxes.iou[self.blamed] >= _FITS)
        if (role != role[0]).any():
            is_renamed = fits.mean() >= MOSTLY and mistaken >= MOSTLY * self.count
            return self._misnamed() if is_renamed else self._regions("lies|lie under a box called {}", name=name)
        is_unread = role[0] == roles.PICTURE and (self.roles == roles.TEXT).mean() >= MOSTLY
        loss = ", so its|their text is never read" * bool(is_unread)
        tables = int(((self.roles == roles.TABLE) & self.lacks_a_box).sum()) * (role[0] == roles.TEXT)
        if tables == self.count:
            loss = ", so its|their rows and columns are lost"
            cells = int(self.case.harms.weight.sum().round() - tables)
            loss += f", with {counted(cells, 'labelled cell')}" * (cells > 0)
        if fits.mean() >= _NEARLY_ALL and mistaken in (0, self.count):
            return self._regions(
                f"is|are called {{}}{loss}" if mistaken else f"is|are also labelled {{}}{self.twice}", name=name
            )
        tally, under = f"{counted(len(self.case.boxes), 'box', 'boxes')} ", "lies|lie under a box called {}"
        if len(self.case.boxes) > self.count:
            under = "lies|lie under boxes called {}"
        if self.case.is_in_pieces:
            under = (
                "is|are cut into boxes called {}" if mistaken == self.count else "has|have boxes called {} on it|them"
            )
        if mistaken == self.count:
            claim = self._regions(f"{under}{loss}", tally, name)
        elif not mistaken:
            is_shared = (self.causes.truth.cause[self.regions] == Cause.MERGE).mean() >= MOSTLY
            right = "one of the right kind" + " that holds others too" * bool(is_shared)
            claim = self._regions(f"{under}, as well as {right}", tally, name)
        else:
            lacking = f"{self._some(mistaken, 'has|have')} no box of the right kind{_agreeing(loss, mistaken)}."
            claim = sentences(self._regions(under, tally, name), lacking)
        flattened = f"{counted(tables, 'table')} among them {_agreeing('is|are', tables)} read as plain text."
        return sentences(claim, flattened * bool(0 < tables < self.count), self._page_sized())

    def _page_sized(self) -> str:
        if is_page_sized(self.dataset, self.blamed).mean() < 1 / 3:
            return ""
        huge = int(is_page_sized(self.dataset, self.case.boxes).sum())
        return f"{self._some_boxes(huge, 'covers|cover')} most of the page."

    def _merged(self) -> str:
        case = self.case
        head = f"{self._boxes_by_class()} {_agreeing('reaches|reach', len(case.boxes))} over more than one {self.noun}"
        if not case.of_content:
            return f"{head} ({counted(self.count, self.noun)}{self._mostly(self.labels).rstrip(',')}, {self.on_pages})."
        role = case.evaluation.role[self.dataset.predictions.label[self.blamed]]
        is_foreign = ~roles.agree(self.roles, role)
        if len(np.unique(self.blamed[is_foreign])) >= _NEARLY_ALL * len(case.boxes):
            return self._taking_in(is_foreign)
        outcome = _agreeing(f"is|are mixed with {self._mixed_with()}", self.count)
        reach = reach_of_boxes(case.evaluation, self.blamed)
        marks = int(is_like_a_page_number(self.dataset, self.regions).sum())
        if 2 * marks > self.count:
            some = self._some(marks, "is|are", "the regions")
            reach = f"{some} at a page's head or foot, like a page number and its running head."
        return sentences(f"{head} ({self.on_pages}): {self._subject()} {outcome}.", reach, self._held_besides())

    def _held_besides(self) -> str:
        """A region is counted for one box only, but the reader sees all that these boxes hold."""
        evaluation = self.case.evaluation
        blamed = evaluation.fates.box
        is_theirs = (
            (blamed >= 0) & ~np.isin(blamed, self.case.boxes) & np.isin(self.dataset.truth.page, self.case.pages)
        )
        region, box = boxes_over(evaluation, np.flatnonzero(is_theirs))
        others = len(np.unique(region[np.isin(box, self.case.boxes)]))
        held = _agreeing("The box|boxes also holds|hold", len(self.case.boxes))
        return f"{held} {counted(others, 'region')} that other boxes harm as well." * (3 * others >= self.count)

    def _taking_in(self, is_foreign: Bools) -> str:
        """Such as pictures' boxes that have their captions in them."""
        labels = self.labels[is_foreign]
        of_class = self._class(labels)
        taken = counted(len(labels), f"{of_class}region") + " of another kind" * (not of_class)
        verb = _agreeing("takes|take", len(self.case.boxes))
        mistaken = int((self.case.fates == MISTAKEN).sum())
        lacking = f"{self._some(mistaken, 'has|have', total=len(labels))} no box of {_agreeing('its|their', mistaken)}"
        claim = f"{self._boxes_by_class()} also {verb} in {taken}{self._mostly(labels).rstrip(',')} ({self.on_pages})."
        others = self.count - len(labels)
        mixed = f"{counted(others, 'more region')} in {_agreeing('it|them', len(self.case.boxes))}"
        mixed += f" {_agreeing('is|are', others)} mixed with a neighbour."
        return sentences(claim, f"{lacking} own." * bool(mistaken), mixed * (others > len(labels)))

    def _mixed_with(self) -> str:
        evaluation, is_mixed = self.case.evaluation, self.case.fates == MIXED
        if not is_mixed.all():
            return "a neighbour"
        role, other = self.roles[is_mixed], self.dataset.truth.label[evaluation.fates.other[self.regions[is_mixed]]]
        is_alike, is_whole = roles.agree(role, evaluation.role[other]), np.isin(role, (roles.TABLE, roles.PICTURE))
        way, share = commonest(np.where(is_alike, is_whole, 2))
        named = ("what stands beside it|them", "another of its|their kind", "content of another kind")[way]
        return named if share >= _NEARLY_ALL else "a neighbour"

    def _doubled(self) -> str:
        classes, called = self.dataset.classes, self.dataset.predictions.label[self.blamed]
        region, box = boxes_over(self.case.evaluation, self.regions)
        has_own = region[self.dataset.predictions.label[box] == self.dataset.truth.label[region]]
        is_renamed = (called != self.labels) & np.isin(self.regions, has_own)
        has_more = len(self.case.further_copies) > 0
        if is_renamed.all() and (called == called[0]).all() and not has_more:
            return self._regions(f"is|are also labelled {{}}{self.twice}", name=classes[called[0]])
        claim = self._regions(f"is|are boxed twice{' or more' * has_more}{self.twice}")
        if not is_renamed.any():
            return claim
        usual = commonest(called[is_renamed])[0]
        count = int((called[is_renamed] == usual).sum())
        also = f"{self._some(count, 'is|are')} also labelled {classes[usual]}."
        return sentences(claim, also * (3 * count >= self.count))

    def _speckled(self) -> str:
        boxes = len(self.case.boxes)
        return (
            f"{self._boxes()} {_agreeing('lies|lie', boxes)} on bits of text "
            f"(in {counted(self.count, 'region')} {self.on_pages})."
        )

    def _broken(self) -> str:
        if self.case.of_content and (self.roles == roles.TEXT).all():
            return self._regions("is|are cut into boxes side by side, which breaks its|their lines")
        return self._regions("is|are cut into several boxes")

    def _clipped(self) -> str:
        is_narrow = self.case.harms.weight <= SLIGHT
        if is_narrow.mean() > 1 / 2:
            return self._trimmed()
        is_lost = self.case.fates == LOST
        is_cut_aside = (side_cut(self.dataset, self.regions, self.blamed) > 1) & (self.roles == roles.TEXT)
        hits = self.causes.truth.cause[self.regions] == NO_CAUSE
        ends = "is|are cut short at a side" if is_narrow.any() else "loses|lose the start or end of its|their lines"
        details = {
            "loses|lose more than half": is_lost,
            "loses|lose only a strip that may hold just white space or a bullet": is_narrow,
        }
        is_at_an_end = ~is_cut_aside & ~is_narrow & ~is_lost & (self.roles == roles.TEXT)
        details["is|are cut only above or below, which loses lines unless the label is too tall"] = is_at_an_end
        if is_cut_aside.all():
            claim = self._regions(ends)
        else:
            claim, details = self._regions("has|have a part cut off"), {ends: is_cut_aside, **details}
        told = [f"{self._some(int(is_so.sum()), what)}." for what, is_so in details.items() if is_so.any()]
        return sentences(
            claim, *told, "F1 does not show this, since the boxes still overlap enough." * bool(hits.all())
        )

    def _trimmed(self) -> str:
        claim = self._regions("has|have a box that is smaller than the label")
        return f"{claim} What is left out may be only white space or ornament."

    def _patchy(self) -> str:
        claim = self._regions("is|are cut into several boxes that leave gaps", f"{self._boxes()} ")
        return f"{claim} A gap may hold text, or only the white around the lines."

    def _misnamed(self) -> str:
        classes, called = self.dataset.classes, self.dataset.predictions.label[self.blamed]
        if (called == called[0]).all():
            return sentences(self._regions("is|are called {}", name=classes[called[0]]), self._rightly_named())
        pair, share = commonest(self.labels * len(classes) + called)
        usual = f"most often {classes[pair // len(classes)]} as {classes[pair % len(classes)]}"
        is_usual = share >= 1 / 4 and round(share * self.count) > 1
        return self._regions("is|are given the wrong class, {}", name=usual if is_usual else "in no set pattern")

    def _rightly_named(self) -> str:
        """ "10 of 51 are called Text" would leave the rest in credit, though they may be merged into Text boxes."""
        label, truth = self.labels[0], self.dataset.truth
        own = np.flatnonzero((truth.label == label) & self.case.evaluation.is_counted)
        named = int((take_or(self.dataset.predictions.label, self.causes.truth.partner[own]) == label).sum())
        if self.is_part or not self._class(self.labels) or 2 * named >= len(own) - self.count:
            return ""
        some = f"Only {named:,}" if named else "None"
        return (
            f"{some} of the {len(own):,} {'have' if named > 1 else 'has'} a box called {self.dataset.classes[label]}."
        )

    def _loose(self) -> str:
        size = self.dataset.predictions.area[self.blamed] / self.dataset.truth.area[self.regions].clip(1e-9)
        way, share = commonest(np.searchsorted([2 / 3, 3 / 2], size))
        how = ("is too small", "is too far off", "is too large")[way] if share >= MOSTLY else "fits too loosely"
        return self._regions(f"has|have a box that {how} to match")

    def _stray(self) -> str:
        what = "lies|lie where the truth has no region" if self.case.of_content else "matches|match no object"
        at_edge = int(touches_the_edge(self.dataset, self.blamed).sum())
        rim = f"{self._some(at_edge, 'touches|touch')} the page's edge, as a scan's border does."
        claim = f"{self._boxes_by_class()} {_agreeing(what, self.count)} ({self.on_pages})."
        return sentences(claim, rim * (self.case.of_content and 3 * at_edge >= max(self.count, 6)))

    def _outlying(self) -> str:
        return (
            f"{self._boxes()} {_agreeing('lies|lie', self.count)} above or below all that is labelled "
            f"({self.on_pages}). They may be on running heads that the truth leaves out, or on a scan's rim."
        )

    def _jumps(self) -> str:
        across = int((self.case.harms.weight > SLIGHT).sum())
        claim = f"The reading order jumps away from the labels' {counted(self.count, 'time')} ({self.on_pages})."
        return sentences(claim, f"{self._some(across, 'is|are', 'the jumps')} between columns." * bool(across))

    def _regrouped(self) -> str:
        split = int(self.causes.is_split[self.regions].sum())
        ways = {"shares|share a box with a neighbour": self.count - split, "is|are split over several boxes": split}
        regions = f"{self._class(self.labels)}region"
        parts = [f"{counted(count, regions)} {_agreeing(way, count)}" for way, count in ways.items() if count]
        tally = f"{counted(len(self.case.boxes), 'box', 'boxes')} " * bool((self.blamed >= 0).all()) + self.on_pages
        is_boxed = self.blamed >= 0
        is_unsegmented = is_page_sized(self.dataset, self.blamed[is_boxed]).sum() >= self.count / 3
        if self.case.of_content and is_unsegmented:
            reach = reach_of_boxes(self.case.evaluation, self.blamed[is_boxed])
            return f"{listed(parts)} ({tally}). {reach} The words come out in order, but the page's structure is lost."
        return f"{listed(parts)} ({tally}). Model and labels differ only in granularity."

    def _regions(self, predicate: str, tally: str = "", name: str = "") -> str:
        """Such as "12 of 30 Table regions are called Picture (on 9 pages)". `name` fills a {} in the predicate."""
        subject, of_class, chances = self._subject(), self._class(self.labels), int(self.case.chances.sum())
        chances *= not self.is_part
        if of_class and chances > self.count:
            subject = f"{self.count:,} of {chances:,} {of_class}{self.noun}s"
        elif chances == self.count:
            subject = {1: f"The only {of_class}{self.noun}", 2: f"Both {of_class}{self.noun}s"}.get(
                chances, f"All {subject}"
            )
        return f"{subject} {_agreeing(predicate, self.count).format(name)} ({tally}{self.on_pages})."

    def _subject(self) -> str:
        return counted(self.count, self._class(self.labels) + self.noun) + self._mostly(self.labels)

    def _boxes(self) -> str:
        return self._counted_boxes(self.dataset.predictions.label[self.case.boxes])

    def _counted_boxes(self, labels: Ints) -> str:
        of_class = self._class(labels)
        return counted(len(labels), f"{of_class}box", f"{of_class}boxes")

    def _boxes_by_class(self) -> str:
        return self._boxes() + self._mostly(self.dataset.predictions.label[self.case.boxes])

    def _class(self, labels: Ints) -> str:
        return f"{self.dataset.classes[labels[0]]} " if (labels == labels[0]).all() else ""

    def _mostly(self, labels: Ints) -> str:
        """Names the main classes, unless there is only one or none stands out."""
        if self._class(labels):
            return ""
        main, share = _main(labels, 1)
        if share == 1 and len(labels) < _FEW:
            return f" ({', '.join(f'{(labels == label).sum()} {self.dataset.classes[label]}' for label in main)})"
        main, share = _main(labels, MOSTLY)
        if share < MOSTLY or (len(main) > 1 and len(labels) < _FEW):
            return ""
        return f", {'mostly ' * (share < 1)}{listed([self.dataset.classes[label] for label in main])},"

    def _some(self, count: int, predicate: str, things: str = "them", total: int | None = None) -> str:
        is_all = count >= (total or self.count)
        some = {1: "It", 2: "Both"}.get(count, f"All {count:,}") if is_all else f"{count:,} of {things}"
        return f"{some} {_agreeing(predicate, count)}"

    def _some_boxes(self, count: int, verb: str) -> str:
        boxes = len(self.case.boxes)
        noun = _agreeing("extra " * (self.habit.way == Way.DOUBLED) + "box|boxes", boxes)
        some = f"{count:,} of the {boxes:,} {noun}" if count < boxes else f"The {noun}{' all' * (count > 2)}"
        return f"{some} {_agreeing(verb, count)}"


def _main(labels: Ints, enough: float) -> tuple[Ints, float]:
    """The fewest classes, and three at most, that make up enough of them; and their share."""
    count = np.bincount(labels)
    main = np.argsort(-count, kind="stable")[:3]
    share = np.cumsum(count[main]) / len(labels)
    last = min(int(np.searchsorted(share, enough)), len(main) - 1)
    return main[: last + 1], float(share[last])


def _agreeing(phrase: str, count: int) -> str:
    return _CHOICE.sub(lambda choice: choice[1 if count == 1 else 2], phrase)
