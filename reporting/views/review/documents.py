"""A comparison and a weekly summary for each medium: the sections that they have, and their order."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from layout_report.metrics.comparison.changes import GROUP_METRICS
from layout_report.metrics.content.fates import INTACT
from layout_report.reporting import palette
from layout_report.reporting.blocks.document import Document
from layout_report.reporting.blocks.layout import Blocks, Section
from layout_report.reporting.blocks.pages import PageSet
from layout_report.reporting.blocks.text import Text
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import Review
from layout_report.reporting.findings.faults import CAUSES
from layout_report.reporting.history.weekly import WeeklyReview
from layout_report.reporting.views.fields import pairs_table
from layout_report.reporting.views.review import verdict
from layout_report.reporting.views.review.boxes import boxes_on_screen, boxes_sheet, changed_pages_sheet
from layout_report.reporting.views.review.changes import (
    benchmark_in_sheet,
    changes_on_screen,
    changes_sheet,
    counted_changes,
    scope_note,
)
from layout_report.reporting.views.review.confusion import confusion_on_screen, confusion_sheet
from layout_report.reporting.views.review.ledger import current_lines, ledger_on_screen, ledger_sheet
from layout_report.reporting.views.review.pages import ReviewPages
from layout_report.reporting.views.review.trends import runs_sheet, trends_in_brief, trends_section, trends_sheet
from layout_report.reporting.wording import counted, sentences, shortened

_METHOD = (
    "mAP, F1 and COTe decide, and a class's AP and F1; Intact and Order only by such an overall change. Pixel F1, "
    "COTe's parts and a class's COTe, which is taken over the area of its regions, are not part of the verdict. For a "
    "drop, chance is measured from what the model gained on other pages and documents, and for a rise from what it "
    "lost."
)
_TERMS = (*GROUP_METRICS, "read", "ap", "least_fall", "least_rise", "broken", "fixed", "new_faults", "gone_faults")
_WHY = "What changed, and why"


class ReviewDocuments:
    """A weekly summary adds to these."""

    def __init__(self, review: Review) -> None:
        self.review = review

    def html_versions(self, images: Path | None) -> list[Callable[[], Document]]:
        """From the fullest to the smallest."""
        review, shown = self.review, ReviewPages(self.review, images)

        def document(sections: Blocks, pages: PageSet | None) -> Document:
            first = Section("", self._first_screen(shown), name="Verdict")
            title, workbook = f"{review.title}: {review.verdict}", f"{review.kind}.xlsx"
            heading, subtitle = self._heading()
            return Document(title, review.date, [first, *sections], review.title, heading, subtitle, pages, workbook)

        rest = Text(f"The rest is left out, to keep to --max-html-mb. {review.kind}.xlsx has every figure.", "note")
        return [
            lambda: document([*self._history_sections(), *self._pair_sections(shown), self._about()], shown.page_set()),
            lambda: document([rest], None),
        ]

    def workbook(self) -> Document:
        review = self.review
        findings = verdict.findings(review, most=30)
        link = Text("See the pages side by side", link=f"{review.kind}.html") if review.entries else None
        why = [self._ledger(15), Section("Findings", [*findings, link]) if review.pairs else None]
        if pair := self._only_pair:
            body: Blocks = [*why, benchmark_in_sheet(review, pair), verdict.fates_before_and_after(pair)]
        else:
            body = self._with_standings(why)
        first = [verdict.banner(review), *body, *verdict.cautions(review)]
        sheets = [Section(f"{review.title}, {review.date}", first, name="Summary"), *self._history_sheets()]
        if review.pairs:
            sheets += [changes_sheet(review), confusion_sheet(review), boxes_sheet(review), changed_pages_sheet(review)]
        return Document(review.title, review.date, [*sheets, self._about()])

    def brief(self) -> Document:
        """For a review's comment, a mail or a notebook."""
        review = self.review
        why = [self._ledger(12), Section(_WHY, verdict.findings(review, most=10)) if review.pairs else None]
        blocks = [
            verdict.banner(review),
            *self._with_standings(why, 15),
            *self._charts(),
            *verdict.cautions(review, 8),
            counted_changes(review, 25),
            Text(sentences(review.rule * bool(review.pairs), f"{review.date}, {review.signature}"), "note"),
        ]
        title = f"{verdict.mark_of(review.verdict)} {review.title}: {review.verdict}"
        return Document(title, review.date, blocks, review.title, fuller_file=f"{review.kind}.html")

    def in_terminal(self) -> Blocks:
        review = self.review
        return [
            verdict.banner(review),
            *verdict.findings(review, most=5),
            *verdict.cautions(review),
            self._ledger(sys.maxsize),
        ]

    @property
    def _only_pair(self) -> Pair | None:
        return self.review.pairs[0] if len(self.review.pairs) == 1 and not self.review.pair_keys else None

    def _heading(self) -> tuple[str, str]:
        """With its subtitle."""
        pairs = self.review.pairs
        first = pairs[0]
        heading = f"{counted(len(pairs), 'candidate') if len(pairs) > 1 else first.model} against {first.against}"
        return heading, f"{first.candidate.inputs.truth_name} · {scope_note(first)} · {self.review.date}"

    def _first_screen(self, shown: ReviewPages) -> Blocks:
        review = self.review
        why = self._findings(shown)
        body = [*why, *verdict.tiles(review, pair)] if (pair := self._only_pair) else self._with_standings(why)
        return [verdict.banner(review), *body, *verdict.cautions(review)]

    def _findings(self, shown: ReviewPages) -> Blocks:
        findings = verdict.findings(self.review, shown)
        return findings if self._only_pair else [Section(_WHY, findings)]

    def _with_standings(self, why: Blocks, most: int | None = None) -> Blocks:
        return [verdict.standings(self.review, most), *why]

    def _pair_sections(self, shown: ReviewPages) -> Iterator[Section]:
        """With only one pair, each of its parts is in the menu."""
        review = self.review
        for number, pair in enumerate(review.pairs, 1):
            title = "What changed" if self._only_pair else f"{pair.model} against {pair.against}"
            changes = changes_on_screen(review, pair)
            parts = [confusion_on_screen(pair), boxes_on_screen(review, pair), shown.section(pair)]
            if len(review.pairs) == 1:
                yield from (Section(title, changes, name="Changes"), *parts)
            else:
                name = shortened(pair.model, 24) + f", {pair.against}" * ("against" in review.pair_keys)
                yield Section(title, [*changes, *parts], name=name, anchor=f"pair-{number}")

    def _about(self) -> Section:
        review = self.review
        terms = [(review.columns[key].label, review.columns[key].meaning) for key in _TERMS]
        terms += [(f"{fate.label} (fate)", fate.meaning) for fate in palette.FATES[:INTACT]]
        terms += [(words.label, words.meaning) for words in CAUSES.values()]
        definitions = Section("Definitions", [pairs_table(("Term", "Meaning"), terms)], is_folded=True)
        blocks = [Text(_METHOD, "note"), Text(f"Signature: {review.signature}", "note"), definitions]
        return Section("About", blocks, review.rule, "About")

    def _ledger(self, most: int) -> Section | None:
        return None

    def _charts(self) -> Iterable[Section]:
        return ()

    def _history_sections(self) -> Blocks:
        return ()

    def _history_sheets(self) -> Blocks:
        return ()


class WeeklyDocuments(ReviewDocuments):
    review: WeeklyReview

    def _heading(self) -> tuple[str, str]:
        year, week, _ = self.review.date.isocalendar()
        return (
            f"Week {week} of {year}",
            f"{counted(len(self.review.trends), 'model')} · latest run on {self.review.date}",
        )

    def _findings(self, shown: ReviewPages) -> Blocks:
        ledger, findings = ledger_on_screen(self.review), verdict.findings(self.review, shown)
        return [ledger, Section(_WHY, findings)] if ledger and self.review.entries else [ledger, *findings]

    def _with_standings(self, why: Blocks, most: int | None = None) -> Blocks:
        """What is open comes first: the models are not rivals."""
        return [*why, verdict.standings(self.review, most)]

    def _ledger(self, most: int) -> Section | None:
        return current_lines(self.review, most)

    def _charts(self) -> Iterable[Section]:
        return trends_in_brief(self.review)

    def _history_sections(self) -> Blocks:
        return [trends_section(self.review)]

    def _history_sheets(self) -> Blocks:
        return [ledger_sheet(self.review), trends_sheet(self.review), runs_sheet(self.review)]
