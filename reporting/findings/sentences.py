"""The sentences that describe one habit."""

import numpy as np

from layout_report.metrics.arrays import Bools, take_or
from layout_report.metrics.content import roles
from layout_report.metrics.content.fates import LOST, MISTAKEN, MIXED
from layout_report.metrics.diagnosis.causes import NO_CAUSE, Cause
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import SLIGHT, Way
from layout_report.metrics.diagnosis.placement import (
    boxes_inside,
    boxes_over,
    is_like_a_page_number,
    side_cut,
    touches_the_edge,
)
from layout_report.reporting.findings.box_sizes import is_page_sized, reach_of_boxes, small_as_numbers
from layout_report.reporting.findings.evidence import Evidence, commonest
from layout_report.reporting.findings.phrases import Phrases, agreeing, main_classes
from layout_report.reporting.findings.remarks import Remarks
from layout_report.reporting.wording import counted, listed, sentences

_NEARLY_ALL = 0.85
_FITS = 0.5  # IoU


def describe(case: Evidence) -> str:
    return sentences(_Claims(case).claim(), Remarks(case).all())


def describe_part(case: Evidence) -> str:
    """For those cases of a habit that another model lacks. Nothing is said of the model as a whole."""
    return sentences(_Claims(case, is_part=True).claim(), Remarks(case, is_part=True).where())


class _Claims(Phrases):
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
            Way.FRAGMENT: lambda: self.of_regions("has|have extra boxes on parts of it|them", f"{self.its_boxes()} "),
            Way.SPECKLED: self._speckled,
            Way.STRAY: self._stray,
            Way.JUMP: self._jumps,
            Way.REGROUPED: self._regrouped,
            Way.OUTLYING: self._outlying,
        }[self.habit.way]()

    def _missed(self) -> str:
        is_bare = ~np.isin(self.case.page, self.dataset.predictions.page)
        pages = len(np.unique(self.case.page[is_bare]))
        bare = (
            f"{self.some(int(is_bare.sum()), 'is|are')} on {counted(pages, 'page')} with no output at all: "
            f"check that the model ran on {agreeing('it|them', pages)}, and its own threshold."
        )
        tags = small_as_numbers(self.case.evaluation, self.regions) * self.case.of_content
        return sentences(
            self._uncovered(), tags, bare * bool(self.case.of_content and not self.is_part and is_bare.mean() >= 1 / 5)
        )

    def _uncovered(self) -> str:
        """A table with a box on each cell is lost as a table, but nobody would call it overlooked."""
        region, box = map(np.unique, boxes_inside(self.case.evaluation, self.regions))
        if not self.case.of_content or len(region) < self.count / 3:
            return self.of_regions("is|are missed")
        inside = f"with {self.counted_boxes(self.dataset.predictions.label[box])} inside"
        if len(region) == self.count:
            return self.of_regions("lies|lie mostly under no box, {}", name=inside)
        partly = f"{self.some(len(region), 'is|are')} missed only for the most part, {inside}."
        return sentences(self.of_regions("is|are missed"), partly)

    def _called(self) -> str:
        called = self.dataset.predictions.label[self.blamed]
        role = self.case.evaluation.role[called]
        name = listed([self.dataset.classes[label] for label in main_classes(called, _NEARLY_ALL)[0]], "or")
        mistaken = int(self.lacks_a_box.sum())
        of_boxes = self.causes.predictions
        fits = (of_boxes.partner[self.blamed] == self.regions) & (of_boxes.iou[self.blamed] >= _FITS)
        if (role != role[0]).any():
            is_renamed = fits.mean() >= MOSTLY and mistaken >= MOSTLY * self.count
            return self._misnamed() if is_renamed else self.of_regions("lies|lie under a box called {}", name=name)
        is_unread = role[0] == roles.PICTURE and (self.roles == roles.TEXT).mean() >= MOSTLY
        loss = ", so its|their text is never read" * bool(is_unread)
        tables = int(((self.roles == roles.TABLE) & self.lacks_a_box).sum()) * (role[0] == roles.TEXT)
        if tables == self.count:
            loss = ", so its|their rows and columns are lost"
            cells = int(self.case.harms.weight.sum().round() - tables)
            loss += f", with {counted(cells, 'labelled cell')}" * (cells > 0)
        if fits.mean() >= _NEARLY_ALL and mistaken in (0, self.count):
            return self.of_regions(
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
            claim = self.of_regions(f"{under}{loss}", tally, name)
        elif not mistaken:
            is_shared = (self.causes.truth.cause[self.regions] == Cause.MERGE).mean() >= MOSTLY
            right = "one of the right kind" + " that holds others too" * bool(is_shared)
            claim = self.of_regions(f"{under}, as well as {right}", tally, name)
        else:
            lacking = f"{self.some(mistaken, 'has|have')} no box of the right kind{agreeing(loss, mistaken)}."
            claim = sentences(self.of_regions(under, tally, name), lacking)
        flattened = f"{counted(tables, 'table')} among them {agreeing('is|are', tables)} read as plain text."
        return sentences(claim, flattened * bool(0 < tables < self.count), self._page_sized())

    def _page_sized(self) -> str:
        if is_page_sized(self.dataset, self.blamed).mean() < 1 / 3:
            return ""
        huge = int(is_page_sized(self.dataset, self.case.boxes).sum())
        return f"{self.some_boxes(huge, 'covers|cover')} most of the page."

    def _merged(self) -> str:
        case = self.case
        head = f"{self.boxes_by_class()} {agreeing('reaches|reach', len(case.boxes))} over more than one {self.noun}"
        if not case.of_content:
            return f"{head} ({counted(self.count, self.noun)}{self.mostly(self.labels).rstrip(',')}, {self.on_pages})."
        role = case.evaluation.role[self.dataset.predictions.label[self.blamed]]
        is_foreign = ~roles.agree(self.roles, role)
        if len(np.unique(self.blamed[is_foreign])) >= _NEARLY_ALL * len(case.boxes):
            return self._taking_in(is_foreign)
        outcome = agreeing(f"is|are mixed with {self._mixed_with()}", self.count)
        reach = reach_of_boxes(case.evaluation, self.blamed)
        marks = int(is_like_a_page_number(self.dataset, self.regions).sum())
        if 2 * marks > self.count:
            some = self.some(marks, "is|are", "the regions")
            reach = f"{some} at a page's head or foot, like a page number and its running head."
        return sentences(f"{head} ({self.on_pages}): {self.subject()} {outcome}.", reach, self._held_besides())

    def _held_besides(self) -> str:
        """A region is counted for one box only, but the reader sees all that these boxes hold."""
        evaluation = self.case.evaluation
        blamed = evaluation.fates.box
        is_theirs = (
            (blamed >= 0) & ~np.isin(blamed, self.case.boxes) & np.isin(self.dataset.truth.page, self.case.pages)
        )
        region, box = boxes_over(evaluation, np.flatnonzero(is_theirs))
        others = len(np.unique(region[np.isin(box, self.case.boxes)]))
        held = agreeing("The box|boxes also holds|hold", len(self.case.boxes))
        return f"{held} {counted(others, 'region')} that other boxes harm as well." * (3 * others >= self.count)

    def _taking_in(self, is_foreign: Bools) -> str:
        """Such as pictures' boxes that have their captions in them."""
        labels = self.labels[is_foreign]
        of_class = self.class_of(labels)
        taken = counted(len(labels), f"{of_class}region") + " of another kind" * (not of_class)
        verb = agreeing("takes|take", len(self.case.boxes))
        mistaken = int((self.case.fates == MISTAKEN).sum())
        lacking = f"{self.some(mistaken, 'has|have', total=len(labels))} no box of {agreeing('its|their', mistaken)}"
        claim = f"{self.boxes_by_class()} also {verb} in {taken}{self.mostly(labels).rstrip(',')} ({self.on_pages})."
        others = self.count - len(labels)
        mixed = f"{counted(others, 'more region')} in {agreeing('it|them', len(self.case.boxes))}"
        mixed += f" {agreeing('is|are', others)} mixed with a neighbour."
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
            return self.of_regions(f"is|are also labelled {{}}{self.twice}", name=classes[called[0]])
        claim = self.of_regions(f"is|are boxed twice{' or more' * has_more}{self.twice}")
        if not is_renamed.any():
            return claim
        usual = commonest(called[is_renamed])[0]
        count = int((called[is_renamed] == usual).sum())
        also = f"{self.some(count, 'is|are')} also labelled {classes[usual]}."
        return sentences(claim, also * (3 * count >= self.count))

    def _speckled(self) -> str:
        boxes = len(self.case.boxes)
        return (
            f"{self.its_boxes()} {agreeing('lies|lie', boxes)} on bits of text "
            f"(in {counted(self.count, 'region')} {self.on_pages})."
        )

    def _broken(self) -> str:
        if self.case.of_content and (self.roles == roles.TEXT).all():
            return self.of_regions("is|are cut into boxes side by side, which breaks its|their lines")
        return self.of_regions("is|are cut into several boxes")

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
            claim = self.of_regions(ends)
        else:
            claim, details = self.of_regions("has|have a part cut off"), {ends: is_cut_aside, **details}
        told = [f"{self.some(int(is_so.sum()), what)}." for what, is_so in details.items() if is_so.any()]
        return sentences(
            claim, *told, "F1 does not show this, since the boxes still overlap enough." * bool(hits.all())
        )

    def _trimmed(self) -> str:
        claim = self.of_regions("has|have a box that is smaller than the label")
        return f"{claim} What is left out may be only white space or ornament."

    def _patchy(self) -> str:
        claim = self.of_regions("is|are cut into several boxes that leave gaps", f"{self.its_boxes()} ")
        return f"{claim} A gap may hold text, or only the white around the lines."

    def _misnamed(self) -> str:
        classes, called = self.dataset.classes, self.dataset.predictions.label[self.blamed]
        if (called == called[0]).all():
            return sentences(self.of_regions("is|are called {}", name=classes[called[0]]), self._rightly_named())
        pair, share = commonest(self.labels * len(classes) + called)
        usual = f"most often {classes[pair // len(classes)]} as {classes[pair % len(classes)]}"
        is_usual = share >= 1 / 4 and round(share * self.count) > 1
        return self.of_regions("is|are given the wrong class, {}", name=usual if is_usual else "in no set pattern")

    def _rightly_named(self) -> str:
        """ "10 of 51 are called Text" would leave the rest in credit, though they may be merged into Text boxes."""
        label, truth = self.labels[0], self.dataset.truth
        own = np.flatnonzero((truth.label == label) & self.case.evaluation.is_counted)
        named = int((take_or(self.dataset.predictions.label, self.causes.truth.partner[own]) == label).sum())
        if self.is_part or not self.class_of(self.labels) or 2 * named >= len(own) - self.count:
            return ""
        some = f"Only {named:,}" if named else "None"
        return (
            f"{some} of the {len(own):,} {'have' if named > 1 else 'has'} a box called {self.dataset.classes[label]}."
        )

    def _loose(self) -> str:
        size = self.dataset.predictions.area[self.blamed] / self.dataset.truth.area[self.regions].clip(1e-9)
        way, share = commonest(np.searchsorted([2 / 3, 3 / 2], size))
        how = ("is too small", "is too far off", "is too large")[way] if share >= MOSTLY else "fits too loosely"
        return self.of_regions(f"has|have a box that {how} to match")

    def _stray(self) -> str:
        what = "lies|lie where the truth has no region" if self.case.of_content else "matches|match no object"
        at_edge = int(touches_the_edge(self.dataset, self.blamed).sum())
        rim = f"{self.some(at_edge, 'touches|touch')} the page's edge, as a scan's border does."
        claim = f"{self.boxes_by_class()} {agreeing(what, self.count)} ({self.on_pages})."
        return sentences(claim, rim * (self.case.of_content and 3 * at_edge >= max(self.count, 6)))

    def _outlying(self) -> str:
        return (
            f"{self.its_boxes()} {agreeing('lies|lie', self.count)} above or below all that is labelled "
            f"({self.on_pages}). They may be on running heads that the truth leaves out, or on a scan's rim."
        )

    def _jumps(self) -> str:
        across = int((self.case.harms.weight > SLIGHT).sum())
        claim = f"The reading order jumps away from the labels' {counted(self.count, 'time')} ({self.on_pages})."
        return sentences(claim, f"{self.some(across, 'is|are', 'the jumps')} between columns." * bool(across))

    def _regrouped(self) -> str:
        split = int(self.causes.is_split[self.regions].sum())
        ways = {"shares|share a box with a neighbour": self.count - split, "is|are split over several boxes": split}
        regions = f"{self.class_of(self.labels)}region"
        parts = [f"{counted(count, regions)} {agreeing(way, count)}" for way, count in ways.items() if count]
        tally = f"{counted(len(self.case.boxes), 'box', 'boxes')} " * bool((self.blamed >= 0).all()) + self.on_pages
        is_boxed = self.blamed >= 0
        is_unsegmented = is_page_sized(self.dataset, self.blamed[is_boxed]).sum() >= self.count / 3
        if self.case.of_content and is_unsegmented:
            reach = reach_of_boxes(self.case.evaluation, self.blamed[is_boxed])
            return f"{listed(parts)} ({tally}). {reach} The words come out in order, but the page's structure is lost."
        return f"{listed(parts)} ({tally}). Model and labels differ only in granularity."
