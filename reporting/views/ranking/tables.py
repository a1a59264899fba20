"""The leaderboard, and the engines by class, by slice, by pair and by page."""

from dataclasses import replace
from typing import Literal

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.ranking.entrant import FIGURES
from layout_report.reporting.blocks.charts import StackedBars
from layout_report.reporting.blocks.column import Column, format_value, text_column
from layout_report.reporting.blocks.layout import Section
from layout_report.reporting.blocks.table import Field, Table
from layout_report.reporting.blocks.text import Outcome
from layout_report.reporting.ranking.contest import Contest
from layout_report.reporting.views.model.fates import fate_bars
from layout_report.reporting.views.ranking.data import gap_rows, ranking_rows, scope_rows
from layout_report.reporting.wording import listed

_ENGINE = text_column("Engine")
_RANK = Column("rank", "Rank", "Engines share a rank until one of them clearly beats the next.", "count", None)
_BLIND = Column(
    "blind", "Intact, classes aside", "Intact if its boxes did not say what they hold, where that is higher."
)
_THRESHOLD = Column("min_score", "Threshold", "Boxes with a lower score are dropped.", "threshold", None)
_BY_CLASS = text_column("Except", "Classes with their own threshold.")
_EMPTY = Column("empty", "Pages without output", "All their regions count as lost.", "count", None)
_MORE = Column(
    "more", "More pages needed", "To settle the gap, four times in five, if it is as wide as it looks.", "count", None
)


def leaderboard(contest: Contest) -> Table:
    rows, entrants = ranking_rows(contest), contest.standings.entrants

    def field(column: Column) -> Field:
        return Field(column, np.array([row[column.key] for row in rows], float))

    spans = ([format_value(end, "score") for end in row["interval"]] for row in rows)
    notes = [low and f"95%: {low} to {high}" for low, high in spans]
    figures = [replace(field(contest.columns[contest.by]), shade="bar", notes=notes)]
    if contest.by == "intact" and len({row["has_classes"] for row in rows}) > 1:
        aside = [max(each.value("intact"), each.without_classes.value("intact")) for each in entrants]
        figures.append(Field(_BLIND, np.array(aside)))
    figures += [field(contest.columns[key]) for key in FIGURES if key != contest.by]
    unscored = ["no scores" * (row["min_score"] is None) for row in rows]
    figures = [replace(each, notes=unscored) if each.column.key == "map" else each for each in figures]
    empty = Field(_EMPTY, np.array([len(row["pages_without_output"]) or np.nan for row in rows]))
    by_class = [", ".join(f"{name}={value:g}" for name, value in row["class_min_scores"].items()) for row in rows]
    thresholds = [field(_THRESHOLD), *[Field(_BY_CLASS, by_class)] * any(by_class)]
    fields = [Field(_ENGINE, contest.names), field(_RANK), *figures, *thresholds, empty]
    return Table("Leaderboard", [each for each in fields if not each.is_blank])


def fates(contest: Contest) -> StackedBars:
    counts = np.array([each.entrant.fates_by_class.sum(axis=0) for each in contest.contenders])
    return fate_bars("What happens to the regions", contest.names, counts)


def by_scope(contest: Contest, kind: Literal["class", "slice"], most_rows: int, pinned: int | None) -> Section | None:
    """An engine's cell is coloured where it differs clearly from the first engine's."""
    rows, first = [row for row in scope_rows(contest) if row[kind] is not None], contest.names[0]
    if not rows:
        return None
    figure, size = contest.columns[rows[0]["figure"]], contest.columns["regions" if kind == "class" else "pages"]
    outcomes: tuple[Outcome, ...] = ("better", "worse")
    engines = [
        Field(
            replace(figure, key=name, label=name),
            np.array([row["values"][name] for row in rows]),
            outcomes=[next((outcome for outcome in outcomes if name in row[outcome]), None) for row in rows],
        )
        for name in contest.names
    ]
    clear = ["; ".join(f"{each}: {listed(row[each])}" for each in outcomes if row[each]) for row in rows]
    fields = [
        Field(contest.columns[kind], [row[kind] for row in rows]),
        Field(size, np.array([row["size"] for row in rows])),
        *engines,
        *[Field(text_column("Beyond chance", f"Better or worse than {first}."), clear)] * any(clear),
    ]
    tested = f"The last column says which are better or worse than {first}, allowing for how many are compared."
    shared = ", in the finest classes that all the engines share with the truth" * (kind == "class")
    note = f"{figure.label}{shared}. {tested if any(clear) else f'No engine differs here from {first} beyond chance.'}"
    table = Table(f"Engines by {kind}", fields, pinned).first(most_rows)
    return Section(f"By {kind}", [table], note, "Classes" if kind == "class" else "Slices")


def gaps(contest: Contest) -> Table | None:
    rows = gap_rows(contest)
    gap = Column("gap", f"Lead in {contest.columns[contest.by].label}", "Over the other engine.", "change", None)
    verdicts = ["yes" if row["clear"] else "no" if row["more_pages"] else "no, next to no gap" for row in rows]
    fields = [
        Field(_ENGINE, [row["name"] for row in rows]),
        Field(text_column("Against"), [row["against"] for row in rows]),
        Field(gap, np.array([row["gap"] for row in rows])),
        Field(text_column("Beyond chance"), verdicts),
        Field(_MORE, np.array([row["more_pages"] or np.nan for row in rows])),
    ]
    return Table("Each pair of engines", [each for each in fields if not each.is_blank]) if rows else None


def page_order(contest: Contest) -> Ints:
    """Those on which the engines differ most come first."""
    leads = [contest.standings.page_leads(engine) for engine in range(len(contest.names))]
    return np.argsort(-np.ptp(leads, axis=0), kind="stable")


def pages_sheet(contest: Contest) -> Section:
    pages, order = contest.pages, page_order(contest)
    figure = contest.columns[contest.standings.page_figure]
    lacking: list[list[str]] = [[] for _ in pages.names]
    engines = []
    for each in contest.contenders:
        values = each.entrant.by_page(contest.standings.page_figure).value
        engines.append(Field(replace(figure, key=each.name, label=each.name), values[order]))
        for page in each.entrant.pages_without_output.tolist():
            lacking[page].append(each.name)
    fields = [
        Field(contest.columns["page"], [pages.names[page] for page in order.tolist()]),
        Field(contest.columns["document"], [pages.documents.names[at] for at in pages.documents.index[order].tolist()]),
        *engines,
        *[Field(text_column("No output from"), [", ".join(lacking[page]) for page in order.tolist()])] * any(lacking),
    ]
    note = f"{figure.label}. The pages that add most to the gaps between the engines come first."
    return Section("Pages", [Table("Engines by page", fields, pinned=1)], note, "Pages")
