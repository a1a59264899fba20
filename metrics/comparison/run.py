"""One side of a comparison. Each part is computed when first asked for, once."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, narrowed, ratio, sum_by, sum_in_groups
from layout_report.metrics.comparison.ap_credit import ap_credit
from layout_report.metrics.comparison.changes import EXPLAINING
from layout_report.metrics.comparison.harm_table import HarmTable, harm_table
from layout_report.metrics.comparison.ranking import RankedBoxes
from layout_report.metrics.comparison.region_cote import RegionCote, region_cote
from layout_report.metrics.comparison.scorecard import Scorecard, matches_of_regions
from layout_report.metrics.content.fates import is_intact, is_read
from layout_report.metrics.content.roles import PICTURE
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.diagnosis.placement import boxes_over
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.objects import shows_objects
from layout_report.metrics.settings import ALL_METRICS
from layout_report.metrics.statistics import Statistics

SOUND = 2
_MANY_TIMES = 5


def with_all_metrics(evaluation: Evaluation) -> Evaluation:
    if set(evaluation.settings.metrics) == set(ALL_METRICS):
        return evaluation
    return Evaluation(evaluation.dataset, replace(evaluation.settings, metrics=ALL_METRICS))


class Run:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis, self.evaluation, self.dataset = diagnosis, diagnosis.evaluation, diagnosis.evaluation.dataset

    @cached_property
    def scorecard(self) -> Scorecard:
        return self.dataset.for_keeping(Scorecard.of(self.diagnosis))

    @cached_property
    def is_unfound(self) -> Bools:
        """Per truth box."""
        judged = self.diagnosis.judged
        is_unfound: Bools = judged.is_counted & ~np.append(judged.is_kept, False)[self.match]
        return is_unfound

    @cached_property
    def is_false(self) -> Bools:
        """Per prediction."""
        return self.diagnosis.judged.detection.matches.is_false() & self.diagnosis.judged.is_kept

    @cached_property
    def of_content(self) -> bool:
        return not shows_objects(self.evaluation)

    @cached_property
    def soundness(self) -> Ints:
        """Per region: 0 where it is never read, 1 where it is damaged, and SOUND where it is intact.

        A picture that only lies somewhere in a box many times its size is as good as unread.
        """
        fates, truth = self.evaluation.fates, self.dataset.truth
        soundness = np.add(is_read(fates.fate), is_intact(fates.fate), dtype=np.int8)
        unfound = np.flatnonzero((self.evaluation.role[truth.label] == PICTURE) & (soundness == 1) & self.is_unfound)
        region, box = boxes_over(self.evaluation, unfound)
        is_picture = self.evaluation.role[self.dataset.predictions.label[box]] == PICTURE
        is_vast = self.dataset.predictions.area[box] > _MANY_TIMES * truth.area[region]
        soundness[np.setdiff1d(region[is_picture & is_vast], region[is_picture & ~is_vast])] = 0
        return narrowed(soundness, np.int8)

    @cached_property
    def harms(self) -> HarmTable:
        return self.dataset.for_keeping(
            harm_table(self.diagnosis, self.is_unfound, self.is_false, of_content=self.of_content)
        )

    @cached_property
    def false_boxes(self) -> Floats:
        """Per harm: how many are charged to it."""
        return sum_in_groups(self.harms.of_prediction, self.is_false, len(self.harms))

    @cached_property
    def match(self) -> Ints:
        """Per truth box: the prediction that matches it at any score, or -1."""
        return self.dataset.for_keeping(matches_of_regions(self.diagnosis.judged.detection))

    @cached_property
    def credit(self) -> Floats:
        """Per truth box: what its match adds to its class's AP, in regions."""
        return self.dataset.for_keeping(np.append(ap_credit(self.diagnosis.judged.detection), 0)[self.match])

    @cached_property
    def ranking(self) -> RankedBoxes:
        return self.dataset.for_keeping(RankedBoxes.of(self.diagnosis.judged.detection))

    @cached_property
    def region_cote(self) -> RegionCote:
        return self.dataset.for_keeping(region_cote(self.evaluation))

    @cached_property
    def statistics(self) -> Statistics:
        """Of every metric, whichever the model was scored with."""
        return with_all_metrics(self.evaluation).own_statistics

    def figures_of_groups(self, group: Ints, groups: int) -> dict[str, Floats]:
        """The EXPLAINING figures. A page of group -1 is left out."""
        figures = replace(self.statistics, matchings=None).figures(group, groups)  # AP is dear, and not among them
        return {key: figures[key].astype(float) for key in EXPLAINING}

    def figures_of_classes(self) -> dict[str, Floats]:
        """The same for each class, with its COTe over the area of its regions."""
        classes, cote = len(self.dataset.classes), self.region_cote
        of_classes = replace(self.statistics, matchings=None).class_figures()
        figures = {key: of_classes[key].astype(float) for key in ("intact", "pixel_f1")}
        areas = {"cote": cote.net, "coverage": cote.covered, "overlap": cote.overlap, "trespass": cote.trespass}
        label = self.dataset.truth.label
        whole = sum_by(label, cote.area, classes)
        return figures | {key: ratio(sum_by(label, area, classes), whole) for key, area in areas.items()}
