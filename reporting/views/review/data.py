"""The content of comparison.json and weekly.json."""

import math
from typing import Any

import numpy as np

from layout_report.metrics.content.fates import FATES
from layout_report.reporting.comparison.pair import Pair
from layout_report.reporting.comparison.review import PairFinding, Review, Standing
from layout_report.reporting.findings.finding import GAINS
from layout_report.reporting.history.weekly import WeeklyReview
from layout_report.reporting.tables import rows_of
from layout_report.reporting.views.model.data import FORMAT_VERSION


def review_json(review: Review) -> dict[str, Any]:
    by_class = {"class_min_scores": dict(review.settings.class_min_scores)}
    return {
        "format_version": FORMAT_VERSION,
        "verdict": review.verdict,
        "regressed": None if review.verdict == "not compared" else review.regressed,
        "headline": review.headline,
        "date": review.date,
        "signature": review.signature,
        "settings": {key: getattr(review.settings, key) for key in ("protocol", "iou", "min_score")} | by_class,
        "min_change": review.thresholds.min_change,
        "max_drop": review.thresholds.max_drop,
        "cautions": review.cautions,
        "findings": change_finding_rows(review),
        "models": [_model(each) for each in review.standings],
        "comparisons": [_pair(pair) for pair in review.pairs],
        "changes": review.change_rows,
    }


def weekly_json(week: WeeklyReview) -> dict[str, Any]:
    ledger, trends = [line.row for line in week.ledger_lines], [trend.summary for trend in week.trends]
    return review_json(week) | {"ledger": ledger, "unchecked": week.unchecked, "trends": trends}


def change_finding_rows(review: Review) -> list[dict[str, Any]]:
    return [_finding_row(entry, is_named=len(review.models) > 1) for entry in review.entries]


def _model(standing: Standing) -> dict[str, Any]:
    fates = dict(zip(FATES, standing.fates.tolist(), strict=True))
    return {"model": standing.model, "verdict": standing.verdict, **standing.figures, "fates": fates}


def _finding_row(entry: PairFinding, *, is_named: bool) -> dict[str, Any]:
    pair, finding, changes, lead = entry.pair, entry.finding, entry.pair.difference.changes, entry.finding.change.lead
    return finding.row(pair.dataset.pages.names) | {
        "text": f"{pair.model}: {entry.text}" if is_named else entry.text,
        "outcome": finding.change.outcome,
        "model": pair.model,
        "against": pair.against,
        "slices": list(finding.slices),
        "documents": list(finding.documents),
        "intact_gain": None if math.isnan(finding.intact_gain) else finding.intact_gain,
        **{key: finding.gains.get(key) for key in GAINS},
        "metric": changes.metric[lead],
        "baseline": float(changes.baseline[lead]),
        "candidate": float(changes.candidate[lead]),
        "began": entry.began and entry.began.isoformat(),
    }


def _pair(pair: Pair) -> dict[str, Any]:
    pages, difference, labels = pair.dataset.pages, pair.difference, pair.candidate.matrix_labels
    return {
        "model": pair.model,
        "against": pair.against,
        "verdict": pair.verdict,
        "pages": len(pages),
        "smallest_drop": pair.smallest_drops,
        "broken": pair.regions[0],
        "fixed": pair.regions[1],
        "empty_pages": [pages.names[page] for page in difference.emptied],
        "faults": list(rows_of(pair.faults)),
        "confusion_change": [
            {"class": labels[row], "other_class": labels[column], "change": pair.confusion_change[row, column]}
            for row, column in np.argwhere(np.abs(np.nan_to_num(pair.confusion_change)) > 1e-12).tolist()
        ],
    }
