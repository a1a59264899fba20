"""The engines in order, the gaps between them, and where one of them beats the first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, PageRatio, ratio, sum_by
from layout_report.metrics.ranking.entrant import Entrant, Terms
from layout_report.metrics.ranking.sign_flips import SignFlips
from layout_report.metrics.resampling import Resampling, interval
from layout_report.metrics.settings import Figure


@dataclass(frozen=True)
class Gap:
    """Between one engine and another."""

    values: tuple[float, float]  # as they were compared
    differing: int  # the documents, or pages, that have a part in it
    is_clear: bool  # in favour of the former
    more_pages: float  # that would settle it: 0 if it is clear either way, and infinite if there is next to no gap

    @property
    def lead(self) -> float:
        return self.values[0] - self.values[1]


@dataclass(frozen=True)
class ClassOrSlice:
    key: str | None  # of the slice
    name: str
    figure: Figure
    size: int  # a class's regions, or a slice's pages


@dataclass(frozen=True)
class Edge:
    """A clear gap in one scope, between the first engine and another."""

    scope: ClassOrSlice
    engine: int
    value: float
    first_value: float

    @property
    def is_ahead(self) -> bool:
        return self.value > self.first_value


class Standings:
    """Engines are numbered by their place, from 0. Those without the figure come last, and are in no test."""

    def __init__(self, entrants: Sequence[Entrant], by: Figure) -> None:
        self.by, self.resampling = by, Resampling.of(entrants[0].dataset.pages)
        by_merit = sorted(range(len(entrants)), key=lambda given: _merit(entrants[given], entrants, by), reverse=True)
        tested = [given for given in by_merit if not math.isnan(entrants[given].value(by))]
        gaps = self._gaps_among([entrants[given] for given in tested])
        order = _in_order(gaps, len(tested))
        self.given_place = [tested[at] for at in order] + by_merit[len(tested) :]
        self.entrants, self.defined = [entrants[given] for given in self.given_place], len(tested)
        # Each pair, both ways round
        self.gaps = {(one, other): gaps[order[one], order[other]] for one, other in permutations(range(len(order)), 2)}
        self.dataset = self.entrants[0].dataset
        self._regions = self.entrants[0].fates_by_class.sum(axis=1)
        self._labels = np.flatnonzero(self._regions)
        # Only these two figures are kept by class, and AP is no sum over a slice's pages.
        self.class_figure: Figure = "f1" if by in ("f1", "map") else "intact"
        self.page_figure: Figure = "f1" if by == "map" else by

    @cached_property
    def ranks(self) -> list[int]:
        """From 1. A rank ends before an engine that one in it clearly beats, unless clear gaps go round in a circle."""
        ranks: list[int] = []
        first = 0
        for place in range(self.defined):
            is_beaten = any(self.gaps[earlier, place].is_clear for earlier in range(first, place))
            backwards = (self.gaps[later, earlier] for later in range(place, self.defined) for earlier in range(place))
            if is_beaten and not any(gap.is_clear for gap in backwards):
                first = place
            ranks.append(first + 1)
        return ranks + [self.defined + 1] * (len(self.entrants) - self.defined)

    @cached_property
    def circle(self) -> tuple[int, int, int] | None:
        """The first three engines of which each is ahead of the next, or level with it, and the last of the first.

        It takes an engine without classes, since the others are compared with it otherwise than with each other.
        """
        for first, second, third in permutations(range(self.defined), 3):
            if (
                self.gaps[third, first].lead > 0
                and min(self.gaps[first, second].lead, self.gaps[second, third].lead) >= 0
            ):
                return first, second, third
        return None

    def compared(self, one: int, other: int, figure: Figure) -> tuple[Entrant, Entrant]:
        """Two engines, like for like."""
        ours, theirs = self.entrants[one], self.entrants[other]
        return ours.against(theirs, figure), theirs.against(ours, figure)

    def unbeaten_by(self, engine: int) -> list[int]:
        """The later engines that it does not clearly beat."""
        return [other for other in range(engine + 1, self.defined) if not self.gaps[engine, other].is_clear]

    def interval_of(self, engine: int) -> tuple[float, float]:
        """95%, of the figure that ranks. mAP has none."""
        if self.by == "map" or self.resampling.clusters < 2:
            return np.nan, np.nan
        return interval(self.entrants[engine].by_page(self.by).over(self.resampling.sums))

    @cached_property
    def scopes(self) -> list[ClassOrSlice]:
        """The truth's classes, and then the slices."""
        dataset = self.dataset
        scopes = [
            ClassOrSlice(None, dataset.classes[c], self.class_figure, int(self._regions[c])) for c in self._labels
        ]
        for key, grouping in dataset.pages.attributes.items():
            pages = np.bincount(grouping.index + 1, minlength=len(grouping.names) + 1)[1:].tolist()
            scopes += [
                ClassOrSlice(key, name, self.page_figure, size)
                for name, size in zip(grouping.names, pages, strict=True)
            ]
        return scopes

    @cached_property
    def scope_values(self) -> Floats:
        """(engines, scopes)"""
        return np.array([_total(self._in_scopes(entrant, entrant)) for entrant in self.entrants])

    @cached_property
    def edges(self) -> list[Edge]:
        """All scopes of all engines are tested together. The widest gap comes first."""
        first, others = self.entrants[0], self.entrants[1 : self.defined]
        sums = [(self._in_scopes(other, first), self._in_scopes(first, other)) for other in others]
        test = self._test(sums)
        values = np.array([[_total(side) for side in pair] for pair in sums])
        edges = [
            Edge(self.scopes[scope], other + 1, *values[other, :, scope].tolist())
            for other, scope in np.argwhere(test.is_clear.reshape(len(others), len(self.scopes))).tolist()
        ]
        return sorted(edges, key=lambda edge: -abs(edge.value - edge.first_value))

    def page_leads(self, engine: int) -> Floats:
        """Per page, its part of the first engine's lead over this one."""
        sides = self.compared(0, engine, self.page_figure)
        return _parts_of_gap(*(side.by_page(self.page_figure) for side in sides))

    def _gaps_among(self, entrants: Sequence[Entrant]) -> dict[tuple[int, int], Gap]:
        by, pages, engines = self.by, len(self.resampling.cluster), range(len(entrants))
        pairs = list(combinations(engines, 2))
        side = {(one, other): entrants[one].against(entrants[other], by) for one, other in permutations(engines, 2)}
        sums = {entrant: self._in_slices(entrant, by, np.zeros(pages, np.int64), 1) for entrant in set(side.values())}
        test = self._test([(sums[side[one, other]], sums[side[other, one]]) for one, other in pairs])
        row_of = {pair: row for row, (one, other) in enumerate(pairs) for pair in ((one, other), (other, one))}
        leads = {(one, other): test.z[row] * (other - one) > 0 for (one, other), row in row_of.items()}
        # To be chosen, an engine must pass every one of its tests, so more rivals give luck no more chances.
        passes = {pair: leads[pair] and test.is_clear_alone[row] for pair, row in row_of.items()}
        beats_all = [all(passes[one, other] for other in engines if other != one) for one in engines]
        gaps = {}
        for (one, other), row in row_of.items():
            is_settled = test.is_clear[row] or beats_all[one] or beats_all[other]
            more_pages = 0 if is_settled else (test.growth_to_settle(row) - 1) * pages
            values = side[one, other].value(by), side[other, one].value(by)
            gaps[one, other] = Gap(values, int(test.differing[row]), bool(is_settled and leads[one, other]), more_pages)
        return gaps

    def _in_scopes(self, entrant: Entrant, other: Entrant) -> PageRatio:
        """(documents, scopes), as the engine is compared with the other."""
        by_class, by_page = (entrant.against(other, figure) for figure in (self.class_figure, self.page_figure))
        terms, classes = by_class.terms(self.class_figure), len(by_class.dataset.classes)
        of_classes = self._summed(terms, terms.label, classes)
        parts = [PageRatio(of_classes.numerator[:, self._labels], of_classes.denominator[:, self._labels])]
        for grouping in self.dataset.pages.attributes.values():
            parts.append(self._in_slices(by_page, self.page_figure, grouping.index, len(grouping.names)))
        return PageRatio.concat(parts)

    def _in_slices(self, entrant: Entrant, figure: Figure, slice_of_page: Ints, slices: int) -> PageRatio:
        terms = entrant.terms(figure)
        return self._summed(terms, slice_of_page[terms.page], slices)

    def _summed(self, terms: Terms, scope: Ints, scopes: int) -> PageRatio:
        """(documents, scopes). A term of scope -1 is left out."""
        documents = self.resampling.clusters
        cell, cells = self.resampling.cluster[terms.page] * (scopes + 1) + scope + 1, documents * (scopes + 1)
        sums = (sum_by(cell, part, cells).reshape(documents, -1) for part in (terms.numerator, terms.denominator))
        return PageRatio(*(each[:, 1:] for each in sums))

    def _test(self, pairs: Sequence[Sequence[PageRatio]]) -> SignFlips:
        no_gap = np.zeros((self.resampling.clusters, 0))
        return SignFlips.of(np.hstack([no_gap, *(_parts_of_gap(*pair) for pair in pairs)]))


def _merit(entrant: Entrant, entrants: Sequence[Entrant], by: Figure) -> list[float]:
    """The figure with classes set aside, if any engine has none. Equal figures go by intact, then COTe."""
    values = [max(entrant.against(other, by).value(by) for other in entrants), entrant.value("intact")]
    return [np.nan_to_num(value, nan=-np.inf) for value in (*values, entrant.value("cote"))]


def _in_order(gaps: dict[tuple[int, int], Gap], engines: int) -> list[int]:
    """Each place goes to the first engine that none of the rest is ahead of. In a circle, clear gaps go first."""
    as_good, beats = np.eye(engines, dtype=bool), np.zeros((engines, engines), bool)
    for pair, gap in gaps.items():
        as_good[pair], beats[pair] = gap.lead >= 0, gap.is_clear
    order, rest = [], list(range(engines))
    while rest:
        among = np.ix_(rest, rest)
        demerits = ~as_good[among].all(axis=1), beats[among].any(axis=0), ~_reaches(as_good[among]).all(axis=1)
        order.append(rest.pop(int(np.lexsort(demerits)[0])))
    return order


def _reaches(steps: Bools) -> Bools:
    """In any number of steps. Each engine is one step from itself."""
    return np.linalg.matrix_power(steps, len(steps))


def _total(figure: PageRatio) -> Floats:
    return figure.over(lambda part: part.sum(axis=0))


def _parts_of_gap(one: PageRatio, other: PageRatio) -> Floats:
    """Each row's part of the gap between two ratios, to first order. With equal denominators, it is exact."""
    wholes = [side.denominator.sum(axis=0) for side in (one, other)]
    weight = (ratio(one.denominator, wholes[0]) + ratio(other.denominator, wholes[1])) / 2
    ours, theirs = (
        ratio(side.numerator - _total(side) * side.denominator, whole) + _total(side) * weight
        for side, whole in zip((one, other), wholes, strict=True)
    )
    return np.nan_to_num(ours - theirs)
