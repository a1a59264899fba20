from dataclasses import replace

import numpy as np
import pytest

from layout_report.metrics.comparison.ap_credit import ap_credit
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.region_cote import region_cote
from layout_report.metrics.comparison.rule import find_drops
from layout_report.metrics.comparison.scopes import KINDS, Scope
from layout_report.metrics.comparison.scorecard import DECIDING, F1, READ, TESTED, Scorecard
from layout_report.metrics.comparison.significance import is_significant
from layout_report.metrics.comparison.thresholds import Thresholds
from layout_report.metrics.content.fates import MIXED, NO_FATE
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.meanings import Meanings
from layout_report.metrics.model import Grouping
from layout_report.metrics.settings import Settings
from support.simulation import TEXT, boxes_of, draw_model, draw_truth, relabelled, with_boxes, without, without_some

RARE = 7


def two_models(seed, pages, length=(2, 8)):
    random = np.random.default_rng(seed)
    truth = draw_truth(random, pages, length)
    return random, draw_model(random, truth), draw_model(random, truth)


def card(model):
    return Scorecard.of(Diagnosis(Evaluation(model, Settings())))


def drops(baseline, candidate, comparisons=1, **thresholds):
    return find_drops(card(baseline), card(candidate), Thresholds(**thresholds), comparisons)


def fails(baseline, candidate, **options):
    return drops(baseline, candidate, **options).counts.any()


def in_document(model, document):
    return model.pages.documents.index[model.predictions.page] == document


@pytest.mark.parametrize("protocol", ["coco", "voc", "voc07"])
def test_the_compared_figures_are_those_of_the_models_own_report(protocol):
    _, model, _ = two_models(0, 60)
    ignored = np.arange(len(model.truth)) % 17 == 0
    model = replace(model, truth=replace(model.truth, crowd=ignored, difficult=np.roll(ignored, 1)))
    model = replace(model, meanings=Meanings({"Text": "text"}))
    found = Scorecard.of(Diagnosis(evaluation := Evaluation(model, Settings(protocol=protocol))))
    figures = dict(zip(found.scopes.names, found.figures.T.tolist(), strict=True))
    category, documents = model.pages.attributes["category"], model.pages.documents
    manuals = evaluation.on_pages(np.flatnonzero(category.index == 0))
    fate = evaluation.fates.fate
    expected = {
        Scope(): [*(evaluation.totals[key][0] for key in DECIDING[:READ]), np.mean(fate[fate != NO_FATE] >= MIXED)],
        Scope(slice="category=manuals"): [manuals.totals[key][0] for key in TESTED],
        Scope(document="doc_3"): [evaluation.figures(documents.index, 30)[key][3] for key in TESTED],
        Scope("Text"): [*(evaluation.class_figures()[key][TEXT] for key in ("ap", "f1")), np.nan],
        Scope("Text", "category=manuals"): [*(manuals.class_figures()[key][TEXT] for key in ("ap", "f1")), np.nan],
    }
    for scope, values in expected.items():
        assert figures[scope] == pytest.approx(values + [np.nan] * (len(DECIDING) - len(values)), nan_ok=True), scope


def test_a_classs_credits_add_up_to_its_ap():
    _, model, _ = two_models(2, 40)
    evaluation = Evaluation(model, Settings(protocol="voc"))
    credit = np.bincount(model.predictions.label, ap_credit(evaluation.detection))
    assert credit / np.bincount(model.truth.label) == pytest.approx(evaluation.class_figures()["ap"])


@pytest.mark.parametrize("stacked", [False, True])
def test_the_regions_cote_adds_up_to_their_pages(stacked):
    random, model, _ = two_models(1, 40)
    if stacked:
        corners = model.truth.corners + random.integers(-60, 60, len(model.truth))
        model = replace(model, truth=replace(model.truth, corners=corners))
    regions = region_cote(evaluation := Evaluation(model, Settings()))
    for key in ("covered", "overlap", "trespass"):
        assert np.bincount(model.truth.page, getattr(regions, key)) == pytest.approx(
            getattr(evaluation.cote_areas, key)
        )


@pytest.mark.slow
@pytest.mark.parametrize("length", [(1, 1), (2, 8)])
def test_equally_good_models_rarely_fail(length):
    cards = [[card(model) for model in two_models(seed, 150, length)[1:]] for seed in range(40)]
    failures = [find_drops(*pair[::way], Thresholds()).counts.any() for pair in cards for way in (1, -1)]
    assert np.mean(failures) <= 0.05


@pytest.mark.parametrize("length", [1, 6, 60])
def test_a_large_drop_fails_however_the_pages_form_documents(length):
    random, baseline, retrained = two_models(3, 60, (length, length))
    found = drops(baseline, without_some(random, retrained, 0.3), comparisons=10**9, min_change=1)
    assert found.counts[F1, 0] and not found.counts[:, 1:].any()


def test_max_drop_is_of_f1_and_twice_it_of_the_others():
    random, baseline, _ = two_models(3, 20)
    candidate = without_some(random, baseline, 0.2)
    in_f1 = drops(baseline, candidate).drop[:4, 0] / [2, 1, 2, 2]
    for figure, drop in enumerate(in_f1):
        assert drops(baseline, candidate, min_change=1, max_drop=drop).counts[figure, 0]
        assert not drops(baseline, candidate, min_change=1, max_drop=drop + 1e-6).counts[figure, 0]
    assert not fails(baseline, baseline, min_change=0, max_drop=0)


def test_a_clear_drop_below_the_minimum_does_not_count():
    random, baseline, _ = two_models(4, 400)
    candidate = without_some(random, baseline, 0.01)
    assert drops(baseline, candidate, min_change=0.002).counts[F1, 0]
    assert drops(baseline, candidate).evidence[F1, 0] > 1 and not drops(baseline, candidate).counts[F1, 0]


def test_more_comparisons_need_more_evidence():
    random, baseline, retrained = two_models(5, 100)
    candidate = without_some(random, retrained, 0.06)
    assert 0 < drops(baseline, candidate, comparisons=5).evidence[F1, 0] < drops(baseline, candidate).evidence[F1, 0]


def test_where_nothing_was_gained_a_few_losses_count_and_their_return_does_not_fail():
    _, baseline, _ = two_models(6, 200)
    found = Evaluation(baseline, Settings()).detection.matches.is_hit() & (baseline.predictions.label == RARE)
    candidate = without(baseline, found & (np.cumsum(found) <= 3))
    assert fails(baseline, candidate) and not fails(candidate, baseline)


def with_false_boxes(model, rows, times):
    """Each of those boxes again, in the margin."""
    boxes, rows = model.predictions, np.repeat(rows, times)
    page, label, score = (np.append(column, column[rows]) for column in (boxes.page, boxes.label, boxes.score))
    corners = np.hstack([boxes.corners, np.outer([960.0, 10, 990, 30], rows >= 0)])
    return replace(model, predictions=boxes_of(page, label, corners, score))


@pytest.mark.parametrize("kind", ["class", "slice", "document"])
def test_false_boxes_that_go_with_a_scopes_regions_do_not_excuse_it(kind):
    _, model, _ = two_models(15, 60, (1, 1))
    category = model.pages.attributes["category"].index
    scope, is_inside = {
        "class": (Scope("Footnote"), lambda boxes: boxes.label == RARE),
        "slice": (Scope(slice="category=manuals"), lambda boxes: category[boxes.page] == 0),
        "document": (Scope(document="doc_3"), lambda boxes: boxes.page == 3),
    }[kind]
    is_hit = Evaluation(model, Settings()).detection.matches.is_hit() & (model.predictions.score >= 0.25)
    model = without(model, is_inside(model.predictions) & (np.cumsum(is_inside(model.predictions) & is_hit) > 2))
    baseline = with_false_boxes(model, np.flatnonzero(is_inside(model.predictions)), 8)
    found = drops(baseline, without(baseline, is_inside(baseline.predictions)))
    assert found.drop[F1, 0] < 0 and found.counts[F1, card(baseline).scopes.names.index(scope)]


@pytest.mark.slow
def test_a_rare_class_that_a_retrained_model_lost_counts():
    counted = []
    for seed in range(20):
        _, baseline, retrained = two_models(seed, 60, (1, 1))
        hits = Evaluation(baseline, Settings()).detection.matches.is_hit() & (baseline.predictions.label == RARE)
        if len(np.unique(baseline.predictions.page[hits])) >= 6:
            found = drops(baseline, without(retrained, retrained.predictions.label == RARE))
            counted.append(found.counts[F1, card(baseline).scopes.names.index(Scope("Footnote"))])
    assert len(counted) >= 10 and all(counted)


def test_a_mended_document_does_not_excuse_a_broken_one():
    _, baseline, retrained = two_models(7, 600, (15, 15))
    found = drops(without(baseline, in_document(baseline, 1)), without(retrained, in_document(retrained, 2)))
    assert found.counts[F1, card(baseline).scopes.names.index(Scope(document="doc_2"))]


def test_a_model_that_is_better_overall_still_fails_for_one_class_in_one_slice():
    random, baseline, retrained = two_models(8, 600)
    found = drops(without_some(random, baseline, 0.1), relabelled(random, retrained, 0.8))
    scopes = card(baseline).scopes
    assert found.drop[F1, 0] < 0 and found.counts[F1, scopes.names.index(Scope("List-item", "category=manuals"))]
    assert KINDS.index("benchmark") not in scopes.kind[found.counts.any(axis=0)]


def test_regions_that_are_traded_for_false_boxes_are_judged_by_the_balance():
    _, model, _ = two_models(9, 300)
    matches, every = Evaluation(model, Settings()).detection.matches, np.arange(len(model.predictions))
    is_weak = np.where(matches.is_hit(), every % 25 == 0, every % 5 < 2)
    weak, strong = (with_boxes(model, score=np.where(is_weak, low, model.predictions.score)) for low in (0.2, 0.26))
    found = drops(strong, weak)
    assert abs(found.drop[F1, 0]) < 0.01 and not found.counts[F1, 0]
    assert (found.drop[F1] >= 0.01).sum() > 10 * found.counts[F1].sum()


def test_swapping_the_models_swaps_every_outcome():
    random, baseline, retrained = two_models(10, 200)
    models = [without(baseline, baseline.predictions.label == 3), relabelled(random, retrained, 1)]
    diagnoses = [Diagnosis(Evaluation(model, Settings())) for model in models]
    forth, back = (Difference(*diagnoses[::way], Thresholds()) for way in (1, -1))
    assert forth.is_worse and forth.is_better
    assert np.array_equal(forth.changes.counts, back.changes.counts)
    assert forth.changes.change == pytest.approx(-back.changes.change)


def test_a_change_counts_exactly_from_the_least_that_is_shown():
    random, baseline, retrained = two_models(11, 300)
    models = (baseline, relabelled(random, without_some(random, retrained, 0.05), 0.7))
    changes = Difference(*(Diagnosis(Evaluation(model, Settings())) for model in models), Thresholds()).changes
    least = np.where(changes.change < 0, changes.least_fall, changes.least_rise)
    assert changes.counts.any() and np.array_equal(changes.counts, np.abs(changes.change) >= least - 1e-12)
    assert np.array_equal(changes.p_value <= 0.05, (changes.low > 0) | (changes.high < 0))


def test_pages_without_a_value_are_in_no_slice():
    random, model, _ = two_models(12, 60)
    some = Grouping(np.where(np.arange(60) < 20, 0, -1), ("first",))
    model = replace(model, pages=replace(model.pages, attributes={"part": some}))
    found = drops(model, without(model, (model.predictions.page >= 20) & (random.random(len(model.predictions)) < 0.5)))
    assert found.counts.any() and not found.counts[:, card(model).scopes.slice >= 0].any()


def test_any_count_can_be_tested_against_chance():
    random, model, _ = two_models(13, 300)
    chances = np.bincount(model.truth.page).astype(float)
    before, equal, worse = (random.binomial(chances.astype(int), rate) for rate in (0.1, 0.1, 0.15))
    assert not is_significant(model.pages, before - equal * 1.0, chances)
    assert is_significant(model.pages, before - worse * 1.0, chances)


def test_gains_that_no_losses_match_are_not_taken_for_noise():
    random, model, _ = two_models(14, 300, (2, 2))
    assert fails(without_some(random, model, 0.05), without(model, in_document(model, 7)))
