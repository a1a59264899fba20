"""The pages that a ranking shows: the first engine beside each rival, and the examples of each engine's findings."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from layout_report.metrics.arrays import Ints
from layout_report.metrics.content.fates import INTACT, NO_FATE
from layout_report.reporting import palette
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.blocks.layout import Section
from layout_report.reporting.blocks.pages import Mark, PageSet, PageView, Picture, Spreads, ViewSide
from layout_report.reporting.blocks.text import Text
from layout_report.reporting.findings.faults import CAUSES
from layout_report.reporting.ranking.contest import Contest
from layout_report.reporting.views.page_view.boxes import scale_of
from layout_report.reporting.views.ranking.data import TOP_FINDINGS
from layout_report.reporting.views.sides import page_sizes, sides_of

_MOST_RIVALS, _EXAMPLES = 4, 2
_MOST_AHEAD, _MOST_BEHIND = 3, 2  # pages on which the first engine leads a rival, and on which it trails
_MOST_MARKS = 500
_NOTE = (
    "The pages on which each leads the other most. A red frame is a region that comes out intact only with the other "
    "engine. The truth is outlined in black, and predictions are dashed."
)


class Shown(NamedTuple):
    page: int
    engines: tuple[int, ...]  # one for a finding's example


class RankingPages:
    def __init__(self, contest: Contest) -> None:
        self.contest, self._reports = contest, [each.report for each in contest.contenders]
        self._spreads = {rival: self._differing(rival) for rival in range(1, len(self._reports))[:_MOST_RIVALS]}
        examples = [
            [Shown(page, (engine,)) for page in finding.examples[:_EXAMPLES].tolist()]
            for engine, report in enumerate(self._reports)
            for finding in report.findings[:TOP_FINDINGS]
        ]
        turns = zip_longest(*self._spreads.values(), *examples)
        self._shown = list(dict.fromkeys(each for turn in turns for each in turn if each))

    def first_finding(self, engine: int) -> int:
        """Findings are numbered through all the engines."""
        return sum(len(report.findings[:TOP_FINDINGS]) for report in self._reports[:engine])

    def number_of(self, page: int, engine: int) -> int | None:
        """Of a finding's example, in the `page_set`."""
        return self._shown.index(shown) if (shown := Shown(page, (engine,))) in self._shown else None

    def page_set(self) -> PageSet:
        every, found = np.arange(len(self._shown)), self._reports[0].images.found
        return PageSet(
            names=[self.contest.pages.names[each.page] for each in self._shown],
            order=every,
            cited=every,
            box_count=np.zeros(len(every), np.int64),
            has_image=np.array([found[each.page] is not None for each in self._shown], bool),
            views=self._views,
            preview=self._preview,
            image=lambda number: None,
            figures=[self.contest.columns["cote"]],
            causes=[words.label for words in CAUSES.values()],
            findings=[
                f"{report.name}: {each.what}" for report in self._reports for each in report.findings[:TOP_FINDINGS]
            ],
        )

    def section(self) -> Section:
        names = self.contest.names
        spreads = {
            rival: Spreads(list(map(self._shown.index, pages))) for rival, pages in self._spreads.items() if pages
        }
        pairs = [
            Section(f"{names[0]} and {names[rival]}", [own], is_folded=rival > min(spreads))
            for rival, own in spreads.items()
        ]
        return Section("Where they differ most", pairs or [Text("No page differs.")], _NOTE * bool(pairs), "Pages")

    def _differing(self, rival: int) -> list[Shown]:
        """A page that one of them has no output for shows nothing, and is named elsewhere."""
        standings = self.contest.standings
        lead = standings.page_leads(rival).round(12)
        for engine in (0, rival):
            lead[standings.entrants[engine].pages_without_output] = 0
        order = np.argsort(-lead, kind="stable")
        pages = [*order[lead[order] > 0][:_MOST_AHEAD], *order[lead[order] < 0][::-1][:_MOST_BEHIND]]
        return [Shown(int(page), (0, rival)) for page in pages]

    def _preview(self, number: int, zoom: float) -> Picture | None:
        return self._reports[0].images.preview(self._shown[number].page, zoom)

    def _views(self, numbers: Ints) -> list[PageView]:
        wanted = [self._shown[number] for number in numbers.tolist()]
        sides: dict[tuple[int, int], ViewSide] = {}
        for engine in range(len(self._reports)):
            if pages := sorted({each.page for each in wanted if engine in each.engines}):
                sides |= zip(((page, engine) for page in pages), self._sides(engine, np.array(pages)), strict=True)
        return [self._view(shown, [sides[shown.page, engine] for engine in shown.engines]) for shown in wanted]

    def _view(self, shown: Shown, sides: list[ViewSide]) -> PageView:
        page, reports = shown.page, [self._reports[engine] for engine in shown.engines]
        if len(sides) > 1:
            sides = list(_by_fate(sides))
        ((width, height),) = page_sizes(reports[0].dataset, np.array([page]))
        note = reports[0].name if len(sides) == 1 else ""
        (pixel,) = scale_of(reports[0].dataset, np.array([page])).tolist()
        return PageView(self.contest.pages.names[page], note, width, height, sides, pixel)

    def _sides(self, engine: int, pages: Ints) -> Iterator[ViewSide]:
        report, first = self._reports[engine], self.first_finding(engine)
        for side, cote in zip(
            sides_of(report, pages, with_cases=True), report.evaluation.page_cote["cote"][pages], strict=True
        ):
            cases = [replace(case, finding=first + case.finding) for case in side.cases if case.finding < TOP_FINDINGS]
            yield replace(side, cases=cases, figures=[format_value(cote, "score")])


def _by_fate(sides: list[ViewSide]) -> Iterator[ViewSide]:
    """Each side marks the regions that are harmed there, and intact on the other."""
    fates = [np.array(side.truth["fate"]) for side in sides]
    for side, own, other in zip(sides, fates, fates[::-1], strict=True):
        names, corners = side.truth["name"], side.truth["corners"]
        marks = [
            Mark(palette.FATES[own[at]].label, names[at], corners[at], outcome="worse", regions=[at])
            for at in np.flatnonzero((own != INTACT) & (other == INTACT))[:_MOST_MARKS].tolist()
        ]
        intact = f"{np.sum(own == INTACT):,} of {np.sum(own != NO_FATE):,} intact"
        yield replace(side, name=f"{side.name}: {intact}", marks=marks, cases=[])
