"""What follows a finding's claim: where the habit is, what else it touches, and what might mend it."""

import numpy as np

from layout_report.metrics.arrays import take_or
from layout_report.metrics.content import roles
from layout_report.metrics.content.fates import INTACT, NO_FATE
from layout_report.metrics.diagnosis.causes import NO_CAUSE
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import WITHOUT_REGION, Way
from layout_report.metrics.diagnosis.placement import (
    boxes_over,
)
from layout_report.reporting.findings.evidence import commonest
from layout_report.reporting.findings.phrases import Phrases
from layout_report.reporting.wording import as_field_and_value, counted, first_few, sentences

_WEAK_SCORE = 0.5
_OF_SURPLUS_BOXES = (Way.CALLED, Way.MERGED, Way.DOUBLED, Way.FRAGMENT, Way.SPECKLED, Way.STRAY)


class Remarks(Phrases):
    def all(self) -> str:
        where, hint = self.counted_elsewhere() or self.where(), self.unshared_class() or self.scores()
        return sentences(where, self.whole_class(), hint)

    def where(self) -> str:
        case, place = self.case, self.case.place
        things = "the regions" if self.habit.way in _OF_SURPLUS_BOXES and len(self.regions) else "them"
        if place:
            inside = int(case.is_in_place(case.page).sum())
            key, value = as_field_and_value(place.key, place.value)
            name = value if key == DOCUMENT else f"{value} ({key})"
            there = ""
            if case.way not in WITHOUT_REGION:
                chances = int(case.chances[place.pages].sum())
                there = f", which has {counted(chances, self.class_of(self.labels) + self.noun)}"
            return f"{self.some(inside, 'is|are', things)} in {name}{there}."
        page, share = commonest(case.page)
        on_it = round(share * self.count)
        if share <= 1 / 2 or len(case.pages) == 1 or on_it < 3:
            return ""
        return f"{self.some(on_it, 'is|are', things)} on {self.dataset.pages.names[page]}."

    def counted_elsewhere(self) -> str:
        """A region is counted for one wrong box, so a common habit can be left with few regions, all in one place."""
        evaluation, boxes, called = self.case.evaluation, self.dataset.predictions, self.habit.called
        if self.habit.way != Way.CALLED or called is None or not self.case.of_content:
            return ""
        is_wrong = (boxes.label == called) & (self.causes.predictions.cause != NO_CAUSE)
        truth, blamed = self.dataset.truth, evaluation.fates.box
        is_other = (blamed >= 0) & (take_or(boxes.label, blamed) != called) & np.isin(truth.page, boxes.page[is_wrong])
        is_other &= ~roles.agree(evaluation.role[truth.label], evaluation.role[called])
        region, box = boxes_over(evaluation, np.setdiff1d(np.flatnonzero(is_other), self.regions))
        others = len(np.unique(region[is_wrong[box]]))
        if others < max(self.count / 2, 3):
            return ""
        return f"{others:,} more lie under such boxes, but are counted for another box that harms them too."

    def whole_class(self) -> str:
        """A few tables or pictures would vanish among the text, and "5 of 9" would leave the other four in credit."""
        truth, evaluation = self.dataset.truth, self.case.evaluation
        if not self.case.of_content or not self.case.not_intact:
            return ""
        parts = []
        for label in np.unique(self.labels[np.isin(self.roles, (roles.TABLE, roles.PICTURE))]).tolist():
            fate, own = evaluation.fates.fate[truth.label == label], int((self.labels == label).sum())
            fate = fate[fate != NO_FATE]
            intact, regions = int((fate == INTACT).sum()), f"{len(fate):,} {self.dataset.classes[label]} regions"
            if 3 * own >= len(fate) > 2 and 4 * intact <= len(fate) and not own == self.count == len(fate) - intact:
                some = f"Only {intact:,}" if intact else "None"
                parts.append(f"{some} of the {regions} {'come' if intact > 1 else 'comes'} out intact.")
        return sentences(*parts)

    def scores(self) -> str:
        """What the model itself doubted calls for a threshold, and not for more training."""
        if self.habit.way == Way.MISSED:
            matches = self.case.diagnosis.judged.detection.matches
            doubted = int(np.isin(self.regions, matches.truth[matches.is_hit()]).sum())
            settings = self.case.evaluation.settings
            threshold = "its class's threshold" if settings.class_min_scores else f"{settings.min_score:g}"
            hint = f"{self.some(doubted, 'has|have')} a right box that scores below {threshold}."
            return hint if doubted >= self.count / 3 else ""
        score, boxes = self.dataset.predictions.score, self.case.boxes
        weak = int((score[boxes] < _WEAK_SCORE).sum())
        if self.habit.way not in _OF_SURPLUS_BOXES or weak < MOSTLY * len(boxes):
            return ""
        return f"{self.some_boxes(weak, 'scores|score')} below {_WEAK_SCORE:g}."

    def unshared_class(self) -> str:
        """Where no class of the other side is known to stand for it."""
        habit, dataset, meanings = self.habit, self.dataset, self.dataset.meanings
        if habit.way == Way.CALLED and self.case.of_content and not self.lacks_a_box.any():
            return ""
        if habit.way in (Way.CALLED, Way.MISSED) and (lacking := self._roles_that_the_model_lacks()):
            return lacking
        if self.case.diagnosis.ignores_class or habit.way not in (Way.CALLED, Way.MISNAMED, Way.STRAY, Way.MISSED):
            return ""
        called = habit.label if habit.way == Way.STRAY else habit.called
        if called is not None and not dataset.truth_has[called] and dataset.classes[called] not in meanings.roles:
            mend = "drop" if habit.way == Way.STRAY else "rename"
            return f"The truth has no class {dataset.classes[called]}; a class map can {mend} it."
        if habit.label is None or dataset.model_has[habit.label]:
            return ""
        name = dataset.classes[habit.label]
        has_other_name = habit.way != Way.CALLED and any(ours == name for ours, _ in meanings.alike)
        return "" if has_other_name else f"The model has no class {name}."

    def _roles_that_the_model_lacks(self) -> str:
        """Such as text, for a detector of tables. No more training would find it."""
        given = np.unique(self.case.evaluation.role[self.dataset.model_has])
        is_known = self.roles < roles.ARTIFACT
        lacking = self.labels[is_known & ~roles.agree(self.roles[:, None], given).any(axis=1)]
        if len(lacking) < MOSTLY * self.count:
            return ""
        names = [self.dataset.classes[label] for label in np.unique(lacking)]
        return f"The model has no class {first_few(names, 4, 'or')}."
