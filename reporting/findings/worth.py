"""The sentences that say what one habit costs."""

import numpy as np

from layout_report.metrics.diagnosis.harms import HARMLESS, SLIGHT, Way
from layout_report.reporting.findings.evidence import Evidence
from layout_report.reporting.wording import listed, percent, sentences

WORTH_SAYING = 0.005


def worth(case: Evidence, gains: dict[str, float]) -> str:
    """mAP is quoted only for faults of one class: of several, the rarest would carry it."""
    diagnosis = case.diagnosis
    any_class = " (any class)" if diagnosis.ignores_class else ""
    if case.way == Way.JUMP:
        return f"Over all pages, {percent(case.evaluation.totals['order'][0])} of pairs are read in the right order."
    if case.way in HARMLESS:
        lost = f"{gains['f1_gain']:.3f} F1{any_class}"
        return f"It costs {lost}, but no content." if gains["f1_gain"] >= WORTH_SAYING else "It costs no content."
    named = {"cote_gain": "COTe"} if case.of_content else {}
    named["f1_gain"] = f"F1{any_class}"
    if len(np.unique(diagnosis.faults.label[case.faults])) == 1:
        named["map50_gain"] = f"mAP@{case.evaluation.settings.iou:g}{any_class}"
    figures = [f"{gains[key]:.3f} {name}" for key, name in named.items() if gains[key] >= WORTH_SAYING]
    mending = f"Fixing it is worth {listed(figures)}." if figures else ""
    if case.not_intact:
        is_sure = case.way == Way.MISSED or (case.harms.weight[case.harms.decides_fate] > SLIGHT).mean() >= 1 / 2
        share = percent(case.not_intact / case.all_regions)
        harm = f"This {'harms' if is_sure else 'may harm'} {share} of all regions."
        return sentences(harm, mending)
    return mending or f"Fixing it is worth less than {WORTH_SAYING:g} F1{any_class}."
