"""The findings of a model: its habits, ranked by the regions that they harm."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from layout_report.metrics.arrays import Bools, sum_by
from layout_report.metrics.content.fates import REPEATED
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.costs import costs_of, cote_changes
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.habits import Habit, by_harm, chances_of, find_habits, pooled
from layout_report.metrics.diagnosis.harms import (
    HARMLESS,
    SLIGHT,
    WITHOUT_REGION,
    Way,
    harms_to_content,
    harms_to_objects,
    mishaps,
)
from layout_report.metrics.diagnosis.placement import boxes_over
from layout_report.metrics.diagnosis.trials import WORTH_WITHOUT_CONTENT
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.objects import shows_objects
from layout_report.reporting.findings.evidence import CUT_OFF, Evidence
from layout_report.reporting.findings.finding import GAINS, Finding
from layout_report.reporting.findings.sentences import describe
from layout_report.reporting.findings.shared_documents import shared_documents
from layout_report.reporting.findings.worth import WORTH_SAYING, worth

MOST_FINDINGS = 10
_LEADING = 5
_FEW_REGIONS = 2
_FEW_PAGES, _FEW_FINDINGS = 2, 3
_NOTABLE, _MUCH = 0.005, 0.05  # of all regions
_MUCH_OF_A_CLASS, _MOST_OF_A_CLASS = 0.1, 0.5
_MUCH_OF_THE_SHORTFALL = 0.1  # of F1 from 1
_BESIDE_THE_FIRST = 0.05  # of its harm


def rank_findings(diagnosis: Diagnosis, in_training: Bools | None) -> list[Finding[None]]:
    evaluation = diagnosis.evaluation
    of_content = not shows_objects(evaluation)
    harms = (harms_to_content if of_content else harms_to_objects)(evaluation, diagnosis.causes)
    habits = find_habits(evaluation, harms)
    leak = [] if in_training is None or not in_training.any() else [shared_documents(diagnosis, in_training)]
    every = _pool_small(evaluation, [each for each in habits if each.way not in HARMLESS])
    notable = _worth_telling(evaluation, every)
    # No findings must mean that nothing is wrong.
    harmful = notable or sorted(every, key=partial(_area_harmed, evaluation))[-1:]
    harmless = [habit for habit in habits if habit.way in HARMLESS and (len(habit.harms) > _FEW_REGIONS or not harmful)]
    harmful = harmful[: MOST_FINDINGS - len(leak) - bool(harmless)]
    findings = _findings([Evidence(diagnosis, habit, of_content=of_content) for habit in harmful + harmless])
    findings, notes = findings[: len(harmful)], findings[len(harmful) :]
    if len(every) > 1 and not notable:
        findings = [
            replace(each, what=f"Of several small faults, this is the largest. {each.what}") for each in findings
        ]
    findings = [finding for finding in findings if _is_worth_mending(finding)] or findings[:1]
    shortfall = 1 - float(diagnosis.judged.page_box_counts.of_pages(slice(None)).f1)
    least_cost = max(WORTH_WITHOUT_CONTENT, _MUCH_OF_THE_SHORTFALL * shortfall)
    notes = [note for note in notes if not harmful or note.gains["f1_gain"] >= least_cost]
    notes = sorted(notes, key=lambda note: -note.gains["f1_gain"])[:1]
    return sorted(findings + leak, key=_rank) + notes


def _rank(finding: Finding[None]) -> tuple[float, float]:
    return -round(finding.cost, 6), -float(np.nan_to_num(finding.gains.get("cote_gain", 0)))


def tag_of(finding: Finding[None]) -> str:
    """What happens, in a word or two."""
    return finding.tag


def _is_worth_mending(finding: Finding[None]) -> bool:
    """Boxes on no region harm no content, so they must at least cost a score."""
    return len(finding.regions) > 0 or any(gain >= WORTH_SAYING for gain in finding.gains.values())


def _pool_small(evaluation: Evaluation, habits: list[Habit]) -> list[Habit]:
    """Habits that are too small to tell become one for each way, where that is large enough."""
    kept: list[Habit] = []
    pools: dict[Way, list[Habit]] = {}
    for habit in habits:
        is_plainly_doubled = habit.way == Way.DOUBLED and habit.called is None
        is_of_one_page = habit.way == Way.DOUBLED and (habit.page == habit.page[0]).all()
        if _stands_alone(evaluation, habit) and not (is_plainly_doubled or is_of_one_page):
            kept.append(habit)
        else:
            pools.setdefault(Way.DOUBLED if _only_repeats(evaluation, habit) else habit.way, []).append(habit)
    for way, parts in pools.items():
        whole = pooled(evaluation, parts, way)
        kept += [whole] if len(parts) > 1 and _stands_alone(evaluation, whole) else parts
    return by_harm(kept)


def _stands_alone(evaluation: Evaluation, habit: Habit) -> bool:
    return _recurs(evaluation, habit) and _is_notable(evaluation, habit) and not _is_one_surplus_box(evaluation, habit)


def _recurs(evaluation: Evaluation, habit: Habit) -> bool:
    """One box is no habit, and nor are one or two mishaps each in several classes."""
    harms, dataset = habit.harms, evaluation.dataset
    if len(harms) > 1 and mishaps(harms.box) == 1:
        return False
    label = dataset.predictions.label[harms.box] if habit.way in WITHOUT_REGION else dataset.truth.label[harms.region]
    return bool(sum_by(label, harms.weight, 0).max().round(6) > _FEW_REGIONS)


def _is_notable(evaluation: Evaluation, habit: Habit, first_harm: float = 0) -> bool:
    least = max(_NOTABLE * evaluation.is_counted.sum(), _BESIDE_THE_FIRST * first_harm)
    return bool(habit.harm >= least) or _share_of_class(evaluation, habit) >= _MUCH_OF_A_CLASS


def _share_of_class(evaluation: Evaluation, habit: Habit) -> float:
    return len(habit.harms) / max(float(chances_of(evaluation, habit).sum()), 1)


def _worth_telling(evaluation: Evaluation, habits: list[Habit]) -> list[Habit]:
    regions = int(evaluation.is_counted.sum())
    is_small = len(evaluation.dataset.pages) <= _FEW_PAGES

    told: list[Habit] = []

    def matters(habit: Habit) -> bool:
        place, is_much = len(told), habit.harm >= _MUCH * regions
        if _is_one_surplus_box(evaluation, habit) and not is_small:
            return False
        if not _recurs(evaluation, habit):
            return place < _FEW_FINDINGS and (is_small or is_much)
        if told and _may_be_only_slack(habit):
            return SLIGHT * len(habit.harms) >= _MUCH * regions
        if any(_are_akin(habit, other) for other in told):
            return is_much
        if place >= _LEADING:
            return is_much or _share_of_class(evaluation, habit) >= _MOST_OF_A_CLASS
        return _is_notable(evaluation, habit, habits[0].harm)

    for habit in habits:
        if matters(habit):
            told.append(habit)
    return told


def _area_harmed(evaluation: Evaluation, habit: Habit) -> tuple[bool, float]:
    """Sure harm to content comes before any other."""
    harms = habit.harms
    return bool(harms.weight.max() > SLIGHT), float(
        harms.weight @ np.append(evaluation.dataset.truth.area, 1)[harms.region]
    )


def _may_be_only_slack(habit: Habit) -> bool:
    return habit.way in (*CUT_OFF, Way.PATCHY) and bool((habit.harms.weight <= SLIGHT).mean() > 1 / 2)


def _are_akin(one: Habit, other: Habit) -> bool:
    """Such as Picture boxes on words and on whole paragraphs; or the further regions in the other's boxes."""
    if one.way in (Way.MERGED, Way.CALLED, Way.DOUBLED) and np.isin(one.harms.box, other.harms.box).mean() >= 1 / 2:
        return True
    return {one.way, other.way} == {Way.CALLED, Way.SPECKLED} and one.called == other.called


def _is_one_surplus_box(evaluation: Evaluation, habit: Habit) -> bool:
    """One box over regions that have their own is a mishap, and no habit."""
    box, region = habit.harms.box, habit.harms.region
    if not _only_repeats(evaluation, habit) or (habit.page != habit.page[0]).any():
        return False
    # The weaker boxes are blamed, though one confident box over them all may be the only mistake.
    return bool((box == box[0]).all() or (np.bincount(boxes_over(evaluation, region)[1]) == len(region)).any())


def _only_repeats(evaluation: Evaluation, habit: Habit) -> bool:
    return bool(habit.harms.decides_fate.all() and (evaluation.fates.fate[habit.harms.region] == REPEATED).all())


def _findings(cases: list[Evidence]) -> list[Finding[None]]:
    if not cases:
        return []
    diagnosis = cases[0].diagnosis
    costs = costs_of(diagnosis.judged, diagnosis.faults, [case.faults for case in cases])
    gains = np.array([costs.map, costs.cote, costs.f1]).T.tolist()
    return [_finding(case, dict(zip(GAINS, own, strict=True))) for case, own in zip(cases, gains, strict=True)]


def _finding(case: Evidence, gains: dict[str, float]) -> Finding[None]:
    habit, place, classes = case.habit, case.place, case.dataset.classes
    if habit.way in CUT_OFF and len(case.faults) < len(case.regions):
        gains["cote_gain"] = math.nan  # only wrong boxes are mended, and some of these are hits
    if habit.way == Way.DOUBLED and case.of_content and not case.has_only_duplicates:
        # Mending these boxes' faults would undo merges too, which deleting the boxes does not.
        (without_them,) = cote_changes(case.evaluation, [case.boxes], [case.boxes[:0]]).tolist()
        gains = dict.fromkeys(GAINS, math.nan) | {"cote_gain": without_them}
    return Finding(
        kind=case.kind,
        tag=case.tag,
        fate=case.fate,
        what=describe(case),
        worth=worth(case, gains),
        count=case.count,
        cost=habit.harm / max(case.all_regions, 1),
        faults=case.faults,
        regions=case.regions,
        boxes=case.boxes,
        pages=case.pages,
        change=None,
        gains=gains,
        intact_gain=case.not_intact / max(case.all_regions, 1) if case.of_content else math.nan,
        class_name=None if habit.label is None else classes[habit.label],
        other_class=None if habit.called is None else classes[habit.called],
        slices=(f"{place.key}={place.value}",) if place and place.key != DOCUMENT else (),
        documents=(place.value,) if place and place.key == DOCUMENT else (),
    )
