"""The verdict, the findings and each model's figures: the first screen of every output."""

import math

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.reporting.blocks.charts import StackedBars
from layout_report.reporting.blocks.column import format_value
from layout_report.reporting.blocks.layout import Blocks, Section
from layout_report.reporting.blocks.table import Field, Table
from layout_report.reporting.blocks.text import MARKS, Card, Cautions, Figure, Figures, Findings, Outcome, Text, Verdict
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import LEADING, Review, fate_totals
from layout_report.reporting.views.model.fates import fate_bars
from layout_report.reporting.views.review.changes import NOT_JUDGED, is_unjudged, least_change
from layout_report.reporting.views.review.pages import ReviewPages
from layout_report.reporting.wording import sentences

MARKS_MEAN = "Beside a figure, ✖ marks a regression that counts, and ✔ an improvement."
_OUTCOMES: dict[str | None, Outcome] = {
    "regressed": "worse",
    "mixed": "worse",
    "not compared": "worse",
    "improved": "better",
}
_MARKS = {"unchanged": "=", "not compared": "!", "accepted": "•", "first run": "•"}


def mark_of(verdict: str) -> str:
    return _MARKS.get(verdict) or MARKS[_OUTCOMES[verdict]]


def banner(review: Review) -> Verdict:
    return Verdict(mark_of(review.verdict), review.headline, _OUTCOMES.get(review.verdict))


def more_in(review: Review, count: int) -> Text:
    return Text(f"{count:,} more in {review.kind}.html." * (count > 0), "note")


def findings(review: Review, shown: ReviewPages | None = None, most: int | None = None) -> Blocks:
    if not review.entries:
        if any(pair.verdict != "unchanged" for pair in review.pairs):
            return [Text("No one cause stands out for the changes that count.")]
        return [Text("Every difference is within chance, or too small to count." * bool(review.pairs))]
    cards = [
        Card(
            entry.finding.change.outcome.capitalize(),
            entry.statement,
            entry.history,
            review.whose(entry.pair),
            entry.finding.change.outcome,
            shown.examples(entry) if shown else (),
            finding=number,
        )
        for number, entry in enumerate(review.entries[:most])
    ]
    return [Findings(cards), more_in(review, len(review.entries) - len(cards))]


def cautions(review: Review, most: int | None = None) -> Blocks:
    shown = review.cautions[:most]
    return [Cautions("Read with care", shown), more_in(review, len(review.cautions) - len(shown))]


def leading_keys(review: Review) -> list[str]:
    return [key for key in LEADING if not all(math.isnan(each.figures[key]) for each in review.standings)]


def tiles(review: Review, pair: Pair) -> Blocks:
    """For a comparison of only two."""
    figures = []
    for key in leading_keys(review):
        row = pair.benchmark[key]
        counts = f"counts from {least}" if (least := least_change(row)) else NOT_JUDGED * is_unjudged(row)
        note = " · ".join(filter(None, [f"from {format_value(row['baseline'], 'score') or 'none'}", counts]))
        change = sentences(format_value(row["change"], "change"), MARKS[row["outcome"]])
        figures.append(Figure(review.columns[key], row["candidate"], note, change, row["outcome"]))
    return [Figures(figures), Text(MARKS_MEAN, "note"), fates_before_and_after(pair)]


def fates_before_and_after(pair: Pair) -> StackedBars | None:
    return _fates([pair.against, pair.model], [fate_totals(pair.baseline), fate_totals(pair.candidate)])


def _fates(names: list[str], totals: list[Ints]) -> StackedBars | None:
    counts = np.array(totals)
    return fate_bars("What happens to the regions", names, counts) if counts.any() else None


def standings(review: Review, most: int | None = None) -> Section:
    models, columns = review.standings[:most], review.columns
    verdicts = [sentences(*(mark_of(each.verdict), each.verdict) if each.verdict else (), each.note) for each in models]
    fields = [
        Field(columns["model"], [each.model for each in models]),
        Field(columns["verdict"], verdicts, outcomes=[_OUTCOMES.get(each.verdict) for each in models]),
    ]
    for key in leading_keys(review):
        rows = [each.pair.benchmark.get(key, {}) if each.pair else {} for each in models]
        outcomes = [row.get("outcome") for row in rows]
        change = Field(columns["change"], [row.get("change") for row in rows], outcomes=outcomes)
        fields.append(Field(columns[key], [each.figures[key] for each in models], change=change))
    title, note = review.standings_heading
    bars = _fates([each.model for each in models], [each.fates for each in models])
    blocks = [Table(title, fields), bars, more_in(review, len(review.standings) - len(models))]
    return Section(title, blocks, sentences(note, MARKS_MEAN) * bool(review.pairs))
