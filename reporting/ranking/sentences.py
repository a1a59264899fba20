"""A ranking in words. Whatever is called better was tested; the counts that explain it are of these pages."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from layout_report.metrics.arrays import mean_of_defined
from layout_report.metrics.content.fates import FATES, INTACT
from layout_report.metrics.ranking.entrant import Entrant
from layout_report.metrics.ranking.sign_flips import FEWEST_DIFFERING
from layout_report.metrics.ranking.standings import ClassOrSlice, Edge
from layout_report.metrics.settings import Figure
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.ranking.contest import NEEDS, Contest
from layout_report.reporting.wording import as_field_and_value, counted, first_few, listed, percent, sentences

_MOST_NAMED = 3
_NOTABLE_SHARE = 0.05
_SAID_OTHERWISE = ("pages_without_predictions", "no_scores", "no_shared_classes")
_HARMS = {
    "lost": "lost",
    "mistaken": "mistaken for another kind of content",
    "mixed": "mixed with a neighbour in one box",
    "repeated": "repeated in two boxes",
    "broken": "broken into pieces",
    "clipped": "clipped",
}


def headline(contest: Contest) -> str:
    standings, names = contest.standings, contest.names
    if standings.defined == 1:
        return f"Only {names[0]} has a figure for {_label(contest)}, so it is first without a contest."
    if standings.circle and standings.circle[0] == 0:
        return f"No engine is ahead of all the others. {_circle(contest, standings.circle)}"
    if rivals := standings.unbeaten_by(0):
        return sentences(_tie(contest, rivals), *_exceptions(contest))
    documents = len(contest.pages.documents.names)
    scope = f" for {_these(documents, 'document')}" * (standings.resampling.unit == "pages")
    ours, theirs = (_text(value, contest.by) for value in standings.gaps[0, 1].values)
    lead = f"{ours} of the regions come out intact" if contest.by == "intact" else f"its {_label(contest)} is {ours}"
    blind = ", with classes set aside" * _is_blind(contest, 0, 1)
    answer = f"Choose {names[0]}{scope}: {lead}, against {theirs} for {names[1]}{blind}."
    return sentences(answer, *_exceptions(contest))


def reasons(contest: Contest) -> list[str]:
    """What sets the first engine apart from the next few that it beats, and the threshold that it needs."""
    first, standings = contest.contenders[0], contest.standings
    beaten = [rival for rival in range(1, standings.defined) if standings.gaps[0, rival].is_clear]
    said = [_against(contest, rival) for rival in beaten[:_MOST_NAMED]]
    if contest.winner and first.chose_threshold and contest.by != "map":
        said.append(f"Run {first.name} with a score threshold of {first.min_score:g}.")
    return list(filter(None, said))


def cautions(contest: Contest) -> list[str]:
    """A check that every engine has is about the truth, and is said once."""
    checks = [
        (each.name, check.text)
        for each in contest.contenders
        for check in each.report.prominent_checks
        if check.kind not in _SAID_OTHERWISE and check.text not in each.report.alerts
    ]
    uses = Counter(text for _, text in checks)
    said = [text for place in range(len(contest.names)) for text in _about_engine(contest, place)]
    said += [text if uses[text] == len(contest.names) else f"{name}: {text}" for name, text in checks]
    if (circle := contest.standings.circle) and circle[0] > 0:
        said.append(f"Three of the engines have no true order. {_circle(contest, circle)}")
    if contest.standings.resampling.unit == "pages":
        said.append(
            f"With only {counted(len(contest.pages.documents.names), 'document')}, chance was measured between pages. "
            "Other documents may give another order."
        )
    return list(dict.fromkeys([*said, *contest.notes]))


def alerts(contest: Contest) -> list[str]:
    """What puts an engine's place in doubt."""
    own = [f"{each.name} is the truth itself, so it is perfect." for each in contest.contenders if each.is_the_truth]
    return own + [f"{each.name}: {alert}" for each in contest.contenders for alert in each.report.alerts]


def rounded_pages(pages: float) -> int | None:
    """Upwards, to the two figures that an estimate can bear. None if no likely number would do."""
    if math.isinf(pages):
        return None
    step: int = 10 ** max(len(str(math.ceil(pages))) - 2, 0)
    return math.ceil(pages / step) * step


def scope_name(scope: ClassOrSlice) -> str:
    return scope.name if scope.key is None else "=".join(as_field_and_value(scope.key, scope.name))


def _circle(contest: Contest, engines: tuple[int, int, int]) -> str:
    names, steps = contest.names, []
    for one, other in zip(engines, (*engines[1:], engines[0]), strict=True):
        gap = contest.standings.gaps[one, other]
        verb = "clearly ahead of" if gap.is_clear else "ahead of" if gap.lead > 0 else "level with"
        values = " against ".join(_text(value, contest.by) for value in gap.values)
        remarks = ", with classes set aside" * _is_blind(contest, one, other)
        remarks += ", which may be chance" * (gap.lead > 0 and not gap.is_clear)
        steps.append(f"{names[one]} is {verb} {names[other]} ({values}{remarks})")
    classless = listed([names[engine] for engine in engines if contest.standings.entrants[engine].is_classless])
    return (
        f"In {_label(contest)}, {listed(steps)}. If you need classes, rank again without {classless}, which has none."
    )


def _tie(contest: Contest, rivals: list[int]) -> str:
    gaps, names = {contest.names[rival]: contest.standings.gaps[0, rival] for rival in rivals}, contest.names
    tie = f"{listed([names[0], *gaps])} are tied: {_these(len(contest.pages), 'page')} cannot show which is"
    beaten = [pair for pair, gap in contest.standings.gaps.items() if gap.is_clear and pair[1] in rivals]
    if beaten or any(contest.standings.ranks[rival] > 1 for rival in rivals):
        tie = f"No engine is clearly best: {_these(len(contest.pages), 'page')} cannot tell {names[0]} from "
        tie += f"{' or '.join(gaps)}."
        tie += "".join(f" {names[one]} is clearly ahead of {names[other]}." for one, other in beaten[:_MOST_NAMED])
    elif len(rivals) == 1:
        values = listed([_text(value, contest.by) for value in gaps[names[rivals[0]]].values])
        tie += f" better ({_label(contest)} {values}{', with classes set aside' * _is_blind(contest, 0, rivals[0])})."
    else:
        tie += " best."
    level = [name for name, gap in gaps.items() if math.isinf(gap.more_pages)]
    behind = {name: gap for name, gap in gaps.items() if name not in level}
    if not behind:
        return f"{tie} They are so close that more pages are unlikely to settle it."
    closest = max(behind.values(), key=lambda gap: gap.more_pages)
    more = counted(rounded_pages(closest.more_pages) or 0, "more page")
    condition = "the gap is as wide as it looks" if len(behind) == 1 else "the gaps are as wide as they look"
    outcome = f"leave only {listed([names[0], *level])}" if level else "settle it"
    guess = ", at a rough guess" * (closest.differing < FEWEST_DIFFERING)
    return f"{tie} If {condition}, about {more} would {outcome}{guess}."


def _exceptions(contest: Contest) -> list[str]:
    """Where a rival beats the first engine and, if they are tied, the reverse."""
    standings, names, said = contest.standings, contest.names, []
    for rival in range(1, standings.defined):
        for is_ahead in [True] if standings.gaps[0, rival].is_clear else [True, False]:
            better, worse = (names[rival], names[0]) if is_ahead else (names[0], names[rival])
            if edges := _edges(contest, rival, is_ahead=is_ahead):
                than = f" than {worse}" * (len(names) > 2)
                said.append(f"{better} is better{than} {_places(edges)}.")
    return said[:_MOST_NAMED]


def _against(contest: Contest, rival: int) -> str:
    first, other = contest.standings.compared(0, rival, contest.by)
    winner, loser = contest.names[0], contest.names[rival]
    why = ""
    if contest.by == "intact":
        ours, theirs = (side.fates_by_class.sum(axis=0) for side in (first, other))
        surplus = (theirs - ours)[:INTACT]
        widest = [fate for fate in np.argsort(-surplus, kind="stable")[:2] if 4 * surplus[fate] > surplus.max()]
        harms = [f"more {_HARMS[FATES[fate]]} ({theirs[fate]:,} against {ours[fate]:,})" for fate in widest]
        why = f"Of the {counted(int(ours.sum()), 'region')}, {loser} has {listed(harms)}."
    elif parts := _parts(first, contest.by):
        own = listed([f"{key} {text}" for key, text in parts.items()])
        why = f"{winner} has {own}, against {listed(list(_parts(other, contest.by).values()))} for {loser}."
    edges = _edges(contest, rival, is_ahead=False)
    return sentences(why, f"{winner} is better than {loser} {_places(edges)}." if edges else "")


def _parts(entrant: Entrant, by: Figure) -> dict[str, str]:
    """What COTe, or F1, is made of."""
    evaluation, parts = entrant.held_out, {}
    if by == "cote":
        parts = {key.title(): mean_of_defined(evaluation.page_cote[key]) for key in ("coverage", "overlap", "trespass")}
    elif by != "order":
        counts = evaluation.page_box_counts.of_pages(slice(None))
        parts = {"precision": counts.precision, "recall": counts.recall}
    return {key: format_value(float(value), "score") or "none" for key, value in parts.items()}


def _about_engine(contest: Contest, place: int) -> Iterator[str]:
    contender, entrant = contest.contenders[place], contest.standings.entrants[place]
    name = contender.name
    if place >= contest.standings.defined:
        yield f"{name} has no figure for {_label(contest)}, which needs {NEEDS[contest.by]}. It is placed last."
    if len(entrant.pages_without_output) and len(entrant.dataset.predictions):
        yield _missing_output(contest, place)
    if contender.min_score is not None and not entrant.held_out.is_kept.any():
        threshold = "its class's threshold" if contender.class_min_scores else f"a score of {contender.min_score:g}"
        yield f"No box of {name} reaches {threshold}. Give it a min_score on its own scale."
    if entrant.is_classless:
        yield (
            f"{name} does not say what its boxes hold, so it can never mistake a table for text. "
            "Against it, other engines' Intact is taken with their classes set aside, if that is higher."
        )
    elif entrant.unnamed_share >= _NOTABLE_SHARE:
        yield (
            f"{percent(entrant.unnamed_share)} of the boxes of {name} do not say what they hold. "
            "Those cannot be mistaken, which may flatter its Intact."
        )
    if contender.min_score is None and not math.isnan(entrant.value("map")) and contest.by == "map":
        yield f"{name} gives no scores, so its mAP means little. Rank it by intact or f1."


def _missing_output(contest: Contest, place: int) -> str:
    """With how the rest compare, for a reader who would rather run the engine again."""
    standings, name, empty = (
        contest.standings,
        contest.names[place],
        contest.standings.entrants[place].pages_without_output,
    )
    pages = first_few([contest.pages.names[page] for page in empty.tolist()])
    regions = counted(int(standings.entrants[place].by_page("intact").denominator[empty].sum()), "region")
    said = f"{name} has no boxes on {counted(len(empty), 'page')}, and so loses {regions}: {pages}."
    if not 0 < place < standings.defined:
        return said
    figure, sides = standings.page_figure, standings.compared(place, 0, standings.page_figure)
    rest = (side.by_page(figure).over(lambda per_page: np.delete(per_page, empty).sum()) for side in sides)
    ours, theirs = (_text(float(value), figure) for value in rest)
    label = contest.columns[figure].label
    return sentences(
        said, ours and f"On the other pages its {label} is {ours}, against {theirs} for {contest.names[0]}."
    )


def _edges(contest: Contest, rival: int, *, is_ahead: bool) -> list[Edge]:
    return [edge for edge in contest.standings.edges if edge.engine == rival and edge.is_ahead == is_ahead]


def _places(edges: list[Edge]) -> str:
    scopes = [edge.scope for edge in edges[:_MOST_NAMED]]
    places = [f"on {scope_name(scope)} {'regions' if scope.key is None else 'pages'}" for scope in scopes]
    more = len(edges) - len(scopes)
    return listed([*places, f"on {counted(more, 'more class or slice', 'more classes or slices')}"][: len(edges)])


def _is_blind(contest: Contest, one: int, other: int) -> bool:
    """Are the figures that were compared other than those of the leaderboard?"""
    return any(side not in contest.standings.entrants for side in contest.standings.compared(one, other, contest.by))


def _label(contest: Contest) -> str:
    return contest.columns[contest.by].label


def _text(value: float, figure: Figure) -> str:
    return format_value(value, "share" if figure == "intact" else "score")


def _these(count: int, thing: str) -> str:
    return f"this {thing}" if count == 1 else f"these {count:,} {thing}s"
