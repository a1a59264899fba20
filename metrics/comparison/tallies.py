"""What one run gained or lost against another, on each page and in each class, counted in several ways."""

from dataclasses import dataclass

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, number_distinct, ratio, sum_by
from layout_report.metrics.comparison.scorecard import COTE, F1, MAP, Scorecard


@dataclass(frozen=True)
class Tally:
    """A row per cell. Amounts are in regions or, for COTe, in pages."""

    figure: int  # the one that it speaks for
    gain: Floats
    most: Floats  # the points of a perfect model
    shortfall: Floats  # (2, cells): how far each run is from that
    size: Floats  # what the figure divides the gain by
    step: float  # what one region is worth


@dataclass(frozen=True)
class Tallies:
    """The cells are those of either scorecard: the whole pages first, in their order."""

    page: Ints
    label: Ints
    map: Tally
    f1: Tally
    cote: Tally
    # Parts of those. A fault of one kind shows far more clearly in its own part, which has less of the luck.
    found: Tally
    false: Tally
    fit: Tally  # of the regions that both runs find
    ranking: Tally  # of the wrong boxes, whatever their number


def tally(before: Scorecard, after: Scorecard) -> Tallies:
    pages, cards = len(before.page_cote), (before, after)
    keys = np.concatenate([(card.cells.label + 1) * pages + card.cells.page for card in cards])
    cell, first = number_distinct(keys)
    pool, page = np.divmod(keys[first], pages)
    sides = list(zip(np.split(cell, [len(before.cells.page)]), cards, strict=True))
    regions, hits, false, credit, wrong, misranked = (
        np.array([sum_by(rows, getattr(card.cells, name), len(page)) for rows, card in sides])
        for name in ("regions", "hits", "false", "credit", "wrong", "misranked")
    )
    regions = regions[0]

    def of(figure: int, points: Floats, most: Floats, size: Floats, step: float) -> Tally:
        return Tally(figure, (points[1] - points[0]).round(9), most, most - points, size, step)

    # To first order, a false box costs F1 this share of what a lost region does.
    f1 = float(np.nan_to_num(before.figures[F1, 0] + after.figures[F1, 0])) / 2
    worth = f1 / (2 - f1)
    boxes = (regions + (hits + false).mean(axis=0)) / (2 - f1)

    cote, has_cote = np.zeros((2, len(page))), np.zeros(len(page))
    cote[:, :pages], has_cote[:pages] = np.nan_to_num([before.page_cote, after.page_cote]), ~np.isnan(after.page_cote)

    moved = np.flatnonzero(np.nan_to_num(after.regions.fit - before.regions.fit))
    closer, on_page = after.regions.fit[moved] - before.regions.fit[moved], after.regions.page[moved]
    fit = sum_by(on_page, closer, len(page))
    if not after.ignores_class:
        of_class = np.searchsorted(keys[first], (after.regions.label[moved] + 1) * pages + on_page)
        fit += sum_by(of_class, closer, len(page))

    usual = np.nan_to_num(ratio(*(sum_by(pool, each.sum(axis=0), 0) for each in (misranked, wrong))))[pool]
    ranking = np.subtract(*(misranked - usual * wrong))

    return Tallies(
        page,
        pool - 1,
        map=of(MAP, credit, regions, regions, 1),
        f1=of(F1, hits - worth * false, regions, boxes, 1),
        cote=of(COTE, cote, has_cote, has_cote, after.region_share),
        found=of(F1, hits, regions, boxes, 1),
        false=of(F1, regions - worth * false, regions, boxes, worth),
        fit=Tally(MAP, fit.round(9), regions, 0 * credit, regions, 1),
        ranking=Tally(MAP, ranking.round(9), regions, 0 * credit, regions, 1),
    )
