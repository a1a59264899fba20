"""One engine's figures, each as a sum of terms, so that a gap between two engines can be traced to documents."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args

import numpy as np

from layout_report.metrics.arrays import Floats, Ints, PageRatio, count_by, ratio, sum_by
from layout_report.metrics.comparison.ap_credit import ap_credit
from layout_report.metrics.content.fates import INTACT, NO_FATE, count_fates
from layout_report.metrics.content.roles import ANY, ARTIFACT, ROLES
from layout_report.metrics.detection import Detection
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.settings import Figure

FIGURES: tuple[Figure, ...] = get_args(Figure)
_NO_CLASS = "\0"  # a name that no class of a user's has


@dataclass(frozen=True)
class Terms:
    """The figure of any pages or classes is the sum of their rows' numerators over that of their denominators."""

    page: Ints
    label: Ints
    numerator: Floats
    denominator: Floats

    @classmethod
    def of_pages(cls, figure: PageRatio) -> Self:
        page = np.arange(len(figure.numerator))
        return cls(page, np.full(len(page), -1), figure.numerator, figure.denominator)


_UNDEFINED = Terms(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros(0))


class Entrant:
    def __init__(self, held_out: Evaluation, whole: Evaluation) -> None:
        """`held_out` has each page at a threshold that it did not choose, and `whole` every box, which AP needs."""
        self.held_out, self._whole, self.dataset = held_out, whole, whole.dataset
        self._terms: dict[Figure, Terms] = {}

    @classmethod
    def of(cls, whole: Evaluation, page_min_score: Floats | None = None) -> Self:
        """With each page at its own threshold, if they are given."""
        boxes = whole.dataset.predictions
        is_kept = whole.is_kept if page_min_score is None else boxes.score >= page_min_score[boxes.page]
        if np.array_equal(is_kept, whole.is_kept):
            return cls(whole, whole)
        kept = replace(whole.dataset, predictions=boxes.take(np.flatnonzero(is_kept)))
        return cls(Evaluation(kept, replace(whole.settings, min_score=-np.inf)), whole)

    def value(self, figure: Figure) -> float:
        """NaN where it is undefined."""
        if figure == "map" and self.dataset.shares_classes:
            return float(self._whole.detection.benchmark_ap.mean_over_classes(1)[0])
        terms = self.terms(figure)
        return float(ratio(terms.numerator.sum(), terms.denominator.sum()))

    def terms(self, figure: Figure) -> Terms:
        """There are none where the engine cannot have the figure. Those of mAP add up to it only nearly."""
        if figure not in self._terms:
            self._terms[figure] = self._terms_of(figure)
        return self._terms[figure]

    def by_page(self, figure: Figure) -> PageRatio:
        terms, pages = self.terms(figure), len(self.dataset.pages)
        return PageRatio(sum_by(terms.page, terms.numerator, pages), sum_by(terms.page, terms.denominator, pages))

    @cached_property
    def fates_by_class(self) -> Ints:
        """(classes, fates): the number of regions."""
        return count_fates(self.held_out.fates.fate, self.dataset.truth.label, len(self.dataset.classes))

    @cached_property
    def pages_without_output(self) -> Ints:
        """Those that have regions, and no box at any score."""
        return np.setdiff1d(self.dataset.truth.page, self.dataset.predictions.page)

    @cached_property
    def unnamed_share(self) -> float:
        """Of the kept boxes: those that do not say what they hold, and so can make no region `mistaken`."""
        role, dataset = self.held_out.role, self.held_out.dataset
        of_boxes = role[dataset.predictions.label[self.held_out.is_kept]]
        if (role[dataset.truth.label] == ANY).all():
            return 0  # nor can any other engine's
        return float(np.nan_to_num(ratio(np.sum(of_boxes == ANY), np.sum(of_boxes != ARTIFACT))))

    @property
    def is_classless(self) -> bool:
        return self.unnamed_share > 0.5

    @cached_property
    def without_classes(self) -> "Entrant":
        """As if its boxes did not say what they hold."""
        dataset, settings = self.held_out.dataset, self.held_out.settings
        label, role = dataset.predictions.label, self.held_out.role
        roles = {name: ROLES[own] for name, own in zip(dataset.classes, role.tolist(), strict=True) if own < len(ROLES)}
        unnamed = replace(
            dataset,
            predictions=replace(dataset.predictions, label=np.where(role[label] == ARTIFACT, label, len(role))),
            classes=(*dataset.classes, _NO_CLASS),
            truth_has=np.append(dataset.truth_has, False),
            model_has=np.append(dataset.model_has, True),
            meanings=replace(dataset.meanings, roles=roles | {_NO_CLASS: ROLES[ANY]}),
        )
        return Entrant(Evaluation(unnamed, settings), self._whole)

    def against(self, other: "Entrant", figure: Figure) -> "Entrant":
        """Like for like: an engine without classes is never `mistaken`, so beside it classes count against no other."""
        if figure != "intact" or self.is_classless or not other.is_classless:
            return self
        return max(self, self.without_classes, key=lambda entrant: entrant.value("intact"))

    def _terms_of(self, figure: Figure) -> Terms:
        evaluation, truth = self.held_out, self.dataset.truth
        match figure:
            case "intact":
                fate = evaluation.fates.fate
                return Terms(truth.page, truth.label, 1.0 * (fate == INTACT), 1.0 * (fate != NO_FATE))
            case "cote":
                return Terms.of_pages(PageRatio.mean_of(evaluation.page_cote["cote"]))
            case "order":
                return _order_terms(evaluation)
            case "f1":
                return _f1_terms(evaluation.detection) if self.dataset.shares_classes else _UNDEFINED
            case "map":
                return _map_terms(self._whole.detection) if self.dataset.shares_classes else _UNDEFINED


def _order_terms(evaluation: Evaluation) -> Terms:
    """A page on which the truth has a pair and the engine found none counts as 0, or dropping it would help."""
    truth, pages = evaluation.dataset.truth, len(evaluation.dataset.pages)
    if evaluation.order is None or truth.order is None:
        return _UNDEFINED
    is_placed = (truth.order >= 0) & (evaluation.fates.fate != NO_FATE)
    places = int(truth.order.max(initial=0)) + 1
    page_of_place = np.unique(truth.page[is_placed] * places + truth.order[is_placed]) // places
    has_pair = count_by(page_of_place, pages) > 1
    return Terms.of_pages(PageRatio(np.nan_to_num(evaluation.order.page_order) * has_pair, has_pair.astype(float)))


def _f1_terms(detection: Detection) -> Terms:
    hit, false = (
        1.0 * (each & detection.is_kept) for each in (detection.matches.is_hit(), detection.matches.is_false())
    )
    return _of_both_sides(detection, 2 * hit, hit + false, detection.counted.astype(float))


def _map_terms(detection: Detection) -> Terms:
    truth, predictions = detection.dataset.truth, detection.dataset.predictions
    regions = sum_by(truth.label, detection.counted, len(detection.dataset.classes))
    weight = np.nan_to_num(ratio(1, regions))  # so that every class counts alike
    credit = ap_credit(detection) * weight[predictions.label]
    return _of_both_sides(detection, credit, 0 * credit, detection.counted * weight[truth.label])


def _of_both_sides(detection: Detection, numerator: Floats, denominator: Floats, of_regions: Floats) -> Terms:
    """The predictions' terms, and then the regions', which are only in the denominator."""
    truth, predictions = detection.dataset.truth, detection.dataset.predictions
    page, label = np.append(predictions.page, truth.page), np.append(predictions.label, truth.label)
    return Terms(page, label, np.append(numerator, 0 * of_regions), np.append(denominator, of_regions))
