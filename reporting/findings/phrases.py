"""The parts that a finding's sentences are built from. In a phrase, "has|have" is a singular and a plural."""

import re

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.content.fates import LOST, MISTAKEN
from layout_report.metrics.diagnosis.habits import MOSTLY
from layout_report.metrics.diagnosis.harms import Way
from layout_report.reporting.findings.evidence import Evidence
from layout_report.reporting.wording import counted, listed

_CHOICE = re.compile(r"(\w+)\|(\w+)")
_FEW = 10  # so few are listed by class


class Phrases:
    def __init__(self, case: Evidence, *, is_part: bool = False) -> None:
        self.is_part = is_part
        self.case, self.habit, self.dataset, self.causes = case, case.habit, case.dataset, case.diagnosis.causes
        self.regions, self.count, self.blamed = case.regions, len(case.harms), case.harms.box
        self.labels = self.dataset.truth.label[self.regions]
        self.roles = case.evaluation.role[self.labels]
        self.noun = "region" if case.of_content else "object"
        self.lacks_a_box = np.isin(case.fates, (LOST, MISTAKEN))  # of the right kind
        self.on_pages = f"on {counted(len(case.pages), 'page')}"
        self.twice = ", so its|their content is repeated" * case.of_content

    def of_regions(self, predicate: str, tally: str = "", name: str = "") -> str:
        """Such as "12 of 30 Table regions are called Picture (on 9 pages)". `name` fills a {} in the predicate."""
        subject, of_class, chances = self.subject(), self.class_of(self.labels), int(self.case.chances.sum())
        chances *= not self.is_part
        if of_class and chances > self.count:
            subject = f"{self.count:,} of {chances:,} {of_class}{self.noun}s"
        elif chances == self.count:
            subject = {1: f"The only {of_class}{self.noun}", 2: f"Both {of_class}{self.noun}s"}.get(
                chances, f"All {subject}"
            )
        return f"{subject} {agreeing(predicate, self.count).format(name)} ({tally}{self.on_pages})."

    def subject(self) -> str:
        return counted(self.count, self.class_of(self.labels) + self.noun) + self.mostly(self.labels)

    def its_boxes(self) -> str:
        return self.counted_boxes(self.dataset.predictions.label[self.case.boxes])

    def counted_boxes(self, labels: Ints) -> str:
        of_class = self.class_of(labels)
        return counted(len(labels), f"{of_class}box", f"{of_class}boxes")

    def boxes_by_class(self) -> str:
        return self.its_boxes() + self.mostly(self.dataset.predictions.label[self.case.boxes])

    def class_of(self, labels: Ints) -> str:
        return f"{self.dataset.classes[labels[0]]} " if (labels == labels[0]).all() else ""

    def mostly(self, labels: Ints) -> str:
        """Names the main classes, unless there is only one or none stands out."""
        if self.class_of(labels):
            return ""
        main, share = main_classes(labels, 1)
        if share == 1 and len(labels) < _FEW:
            return f" ({', '.join(f'{(labels == label).sum()} {self.dataset.classes[label]}' for label in main)})"
        main, share = main_classes(labels, MOSTLY)
        if share < MOSTLY or (len(main) > 1 and len(labels) < _FEW):
            return ""
        return f", {'mostly ' * (share < 1)}{listed([self.dataset.classes[label] for label in main])},"

    def some(self, count: int, predicate: str, things: str = "them", total: int | None = None) -> str:
        is_all = count >= (total or self.count)
        some = {1: "It", 2: "Both"}.get(count, f"All {count:,}") if is_all else f"{count:,} of {things}"
        return f"{some} {agreeing(predicate, count)}"

    def some_boxes(self, count: int, verb: str) -> str:
        boxes = len(self.case.boxes)
        noun = agreeing("extra " * (self.habit.way == Way.DOUBLED) + "box|boxes", boxes)
        some = f"{count:,} of the {boxes:,} {noun}" if count < boxes else f"The {noun}{' all' * (count > 2)}"
        return f"{some} {agreeing(verb, count)}"


def main_classes(labels: Ints, enough: float) -> tuple[Ints, float]:
    """The fewest classes, and three at most, that make up enough of them; and their share."""
    count = np.bincount(labels)
    main = np.argsort(-count, kind="stable")[:3]
    share = np.cumsum(count[main]) / len(labels)
    last = min(int(np.searchsorted(share, enough)), len(main) - 1)
    return main[: last + 1], float(share[last])


def agreeing(phrase: str, count: int) -> str:
    return _CHOICE.sub(lambda choice: choice[1 if count == 1 else 2], phrase)
