"""A baseline against one or more candidates."""

from pathlib import Path

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.comparison.alignment import page_hashes, same_pages
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.reporting.comparison.findings import rank_of
from layout_report.reporting.comparison.headline import beside_the_verdict, verdict_in_words
from layout_report.reporting.comparison.joins import named_like
from layout_report.reporting.comparison.pair import Pair, cautions_of, on_same_pages, sensitivity
from layout_report.reporting.comparison.review import PHRASES, PairFinding, Review, Standing, fate_totals
from layout_report.reporting.errors import InputError
from layout_report.reporting.inputs.page_names import numbered_apart
from layout_report.reporting.report import Report
from layout_report.reporting.wording import counted, listed, sentences

_SETTINGS = ("min_score", "iou", "iou_type", "protocol")
_MERITS = ("intact", "cote", "map", "f1")  # the first orders the leaderboard, and the others break its ties


class CandidateReview(Review):
    kind, title = "comparison", "Comparison"

    @property
    def headline(self) -> str:
        names = {
            phrase: [each.model for each in self.standings if each.verdict == verdict]
            for verdict, phrase in PHRASES.items()
        }
        phrases = "; ".join(f"{listed(some)} {phrase}" for phrase, some in names.items() if some)
        first, besides = self.pairs[0], ""
        if len(self.pairs) == 1:
            phrases, besides = f"{first.model} {verdict_in_words(first)}", beside_the_verdict(first)
        verdicts = sentences(f"Against {first.against}: {phrases}.", besides)
        unchanged = [pair for pair in self.pairs if pair.verdict == "unchanged"]
        if len(unchanged) in (0, len(self.pairs)):
            return f"{verdicts} {sensitivity(unchanged)}" if unchanged else verdicts
        words = sensitivity(unchanged)
        return f"{verdicts} For {listed([pair.model for pair in unchanged])}, {words[0].lower()}{words[1:]}"

    @property
    def standings_heading(self) -> tuple[str, str]:
        if len(self.pairs) == 1:
            return "Both models", f"With each change from {self.pairs[0].against}."
        return "Leaderboard", f"Best first, by Intact, with each change from {self.pairs[0].against}."


def review_candidates(reports: list[Report], thresholds: Thresholds, input_files: tuple[Path, ...]) -> CandidateReview:
    if len(reports) < 2:
        raise InputError("compare needs a baseline and at least one candidate.")
    baseline, names, pairs = reports[0], numbered_apart([report.name for report in reports]), []
    for name, candidate in zip(names[1:], reports[1:], strict=True):
        _refuse_other_settings(baseline, candidate, f"{names[0]} and {name}")
        before = named_like(baseline, candidate)
        both = on_same_pages(before, candidate, _matching_pages(before, candidate, f"{names[0]} and {name}"))
        pairs.append(Pair(both, name, names[0], thresholds, tries=len(reports) - 1))
    standings = [
        Standing(names[0], None, pairs[0].figures("baseline"), fate_totals(pairs[0].baseline), None, "baseline")
    ]
    standings += [
        Standing(pair.model, pair.verdict, pair.figures("candidate"), fate_totals(pair.candidate), pair)
        for pair in pairs
    ]
    if len(pairs) > 1:
        standings.sort(key=_merit, reverse=True)
    entries = [PairFinding(pair, finding) for pair in pairs for finding in pair.findings]
    return CandidateReview(
        standings=standings,
        pairs=pairs,
        entries=sorted(entries, key=lambda entry: rank_of(entry.finding)),
        cautions=cautions_of(pairs),
        settings=baseline.settings,
        signature=baseline.signature,
        date=max(report.date for report in reports),
        thresholds=thresholds,
        input_files=input_files,
    )


def _merit(standing: Standing) -> list[float]:
    """An undefined figure is below any other."""
    merits: list[float] = np.nan_to_num([standing.figures[key] for key in _MERITS], nan=-np.inf).tolist()
    return merits


def _refuse_other_settings(baseline: Report, candidate: Report, names: str) -> None:
    values = {key: (getattr(baseline.settings, key), getattr(candidate.settings, key)) for key in _SETTINGS}
    ours, theirs = (report.settings for report in (baseline, candidate))
    for name in dict.fromkeys(name for name, _ in (*ours.class_min_scores, *theirs.class_min_scores)):
        values[f"min_score for {name}"] = ours.thresholds([name]).item(), theirs.thresholds([name]).item()
    if differences := [f"{key} ({one} and {other})" for key, (one, other) in values.items() if one != other]:
        raise InputError(f"{names} were scored with different {listed(differences)}. Evaluate both with the same.")


def _matching_pages(baseline: Report, candidate: Report, names: str) -> tuple[Ints, Ints]:
    pages = same_pages(page_hashes(baseline.dataset), page_hashes(candidate.dataset))
    most = max(len(baseline.dataset.pages), len(candidate.dataset.pages))
    if len(pages[0]) < most:
        raise InputError(
            f"{names} were scored against different truths: {counted(most - len(pages[0]), 'page')} of {most:,} "
            "differ. Evaluate both on one truth, with the same only, shapes, page_size and class_map. A built-in class "
            "map merges the truth's classes to suit each model, so give both one file or dict instead."
        )
    return pages
