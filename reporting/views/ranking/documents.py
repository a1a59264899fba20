"""A ranking for each medium: the sections that it has, and their order."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from layout_report.metrics.ranking.entrant import FIGURES
from layout_report.reporting import palette
from layout_report.reporting.blocks.document import Document
from layout_report.reporting.blocks.layout import Blocks, Section
from layout_report.reporting.blocks.pages import PageSet
from layout_report.reporting.blocks.table import MOST_SHEET_ROWS
from layout_report.reporting.blocks.text import Card, Cautions, Example, Findings, Text, Verdict
from layout_report.reporting.ranking import sentences
from layout_report.reporting.ranking.contest import Contest
from layout_report.reporting.views.fields import pairs_table
from layout_report.reporting.views.model.summary import cards
from layout_report.reporting.views.ranking import tables
from layout_report.reporting.views.ranking.data import TOP_FINDINGS
from layout_report.reporting.views.ranking.pages import RankingPages
from layout_report.reporting.wording import counted

_TITLE = "Ranking of engines"
_ROWS_ON_SCREEN, _ROWS_IN_BRIEF = 300, 15
_METHOD = (
    "All engines are scored on the same pages, in the finest classes that they all share. One is called better only if "
    "a paired test over the {unit} shows it beyond chance: a 5% risk for all the pairs together, and another for all "
    "the classes and slices."
)
_THRESHOLDS = (
    "Thresholds were chosen by cross-validation, and the figures count each page at one that it did not help to "
    "choose. So they can be a little lower than evaluate gives at the threshold shown, which the findings and the "
    "drawn pages use."
)

Linked = Callable[[Card, int], Card]
"""A finding's card with the examples that a medium can link, given the engine's place."""


def html_versions(contest: Contest) -> list[Callable[[], Document]]:
    """From the fullest to the smallest."""
    shown = RankingPages(contest)

    def linked(card: Card, engine: int) -> Card:
        numbers = ((each.name, shown.number_of(each.page, engine)) for each in card.examples)
        examples = [Example(name, number) for name, number in numbers if number is not None]
        return replace(card, examples=examples, finding=shown.first_finding(engine) + card.finding)

    def document(sections: Blocks, pages: PageSet | None = None) -> Document:
        first = Section("", _first_screen(contest), name="Answer")
        heading, title = counted(len(contest.names), "engine"), f"{_TITLE} on {contest.truth_name}"
        return Document(
            title, contest.date, [first, *sections], _TITLE, heading, _scope(contest), pages, "ranking.xlsx"
        )

    def whole() -> Document:
        scopes = [tables.by_scope(contest, kind, _ROWS_ON_SCREEN, None) for kind in ("class", "slice")]
        return document([*scopes, _findings(contest, linked), shown.section(), _about(contest)], shown.page_set())

    rest = Text("The rest is left out, to keep to --max-html-mb. ranking.xlsx has every figure.", "note")
    return [whole, lambda: document([rest])]


def workbook(contest: Contest) -> Document:
    row_of_page = np.argsort(tables.page_order(contest))
    link = Text("See the pages side by side", link="ranking.html")

    def linked(card: Card, _engine: int) -> Card:
        return replace(card, examples=[replace(each, row=int(row_of_page[each.page])) for each in card.examples])

    sheets = [
        Section(_TITLE, [*_first_screen(contest), _findings(contest, linked), link], _scope(contest), "Summary"),
        *(tables.by_scope(contest, kind, MOST_SHEET_ROWS, 1) for kind in ("class", "slice")),
        tables.pages_sheet(contest),
        _about(contest),
    ]
    return Document(_TITLE, contest.date, sheets)


def brief(contest: Contest) -> Document:
    """For a review's comment, or a notebook."""
    scopes = (tables.by_scope(contest, kind, _ROWS_IN_BRIEF, None) for kind in ("class", "slice"))
    details = [*scopes, _findings(contest, lambda card, _: card)]
    blocks = [*_first_screen(contest), *(replace(each, is_folded=True) for each in details if each)]
    return Document(_TITLE, contest.date, blocks, subtitle=_scope(contest), fuller_file="ranking.html")


def in_terminal(contest: Contest) -> Blocks:
    return _first_screen(contest, with_fates=False)


def _scope(contest: Contest) -> str:
    pages = f"{counted(len(contest.pages), 'page')} in {counted(len(contest.pages.documents.names), 'document')}"
    return f"Against {contest.truth_name} · {pages} · by {contest.columns[contest.by].label} · {contest.date}"


def _first_screen(contest: Contest, *, with_fates: bool = True) -> Blocks:
    mark = "✔" if contest.winner else "="
    return [
        Cautions("This ranking may not describe the engines", sentences.alerts(contest), is_alert=True),
        Verdict(mark, sentences.headline(contest), "better" if contest.winner else None),
        *map(Text, sentences.reasons(contest)),
        Section("Leaderboard", [tables.leaderboard(contest), tables.fates(contest) if with_fates else None]),
        Cautions("Before you choose", sentences.cautions(contest)),
    ]


def _findings(contest: Contest, linked: Linked) -> Section:
    sections = []
    for engine, contender in enumerate(contest.contenders):
        own = [linked(card, engine) for card in cards(contender.report)[:TOP_FINDINGS]]
        sections.append(Section(contender.name, [Findings(own, is_numbered=False) if own else Text("No finding.")]))
    return Section("What each engine gets wrong", sections, name="Findings")


def _about(contest: Contest) -> Section:
    terms = [(contest.columns[key].label, contest.columns[key].meaning) for key in FIGURES]
    terms += [(fate.label, fate.meaning) for fate in palette.FATES[:-1]]
    checks = [(each.name, check.text) for each in contest.contenders for check in each.report.checks]
    checks += [(each.name, f"Signature: {each.report.signature}") for each in contest.contenders]
    blocks = [
        Text(_THRESHOLDS * any(each.chose_threshold for each in contest.contenders), "note"),
        tables.gaps(contest),
        Section("How the files were read", [pairs_table(("Engine", "Check"), checks)], is_folded=True),
        Section("Definitions", [pairs_table(("Term", "Meaning"), terms)], is_folded=True),
    ]
    return Section("How sure is this?", blocks, _METHOD.format(unit=contest.standings.resampling.unit), "About")
