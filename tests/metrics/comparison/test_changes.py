from dataclasses import replace

import numpy as np
import pytest

from layout_report.metrics.comparison import changes as changes_module
from layout_report.metrics.comparison.agreement import agreement
from layout_report.metrics.comparison.changes import EVERY, measure_changes
from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.comparison.figure_terms import class_terms, group_terms
from layout_report.metrics.comparison.onset import onset
from layout_report.metrics.comparison.terms import Layout
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.resampling import Resampling
from layout_report.metrics.settings import Settings
from support.simulation import LIST_ITEM, TEXT, draw_model, draw_truth, relabelled, with_boxes, without_some


def two_models(seed, pages, length=(2, 8)):
    random = np.random.default_rng(seed)
    truth = draw_truth(random, pages, length)
    return random, draw_model(random, truth), draw_model(random, truth)


def difference(baseline, candidate, min_change=0.01, tries=1, **settings):
    models = (Diagnosis(Evaluation(model, Settings(**settings))) for model in (baseline, candidate))
    return Difference(*models, min_change, tries)


def row(changes, metric, label=EVERY, at=EVERY):
    (found,) = np.flatnonzero((changes.metric == metric) & (changes.label == label) & (changes.slice == at))
    return found


@pytest.mark.parametrize("protocol", ["coco", "voc", "voc07"])
def test_the_compared_figures_are_those_of_each_models_own_report(protocol):
    _, baseline, candidate = two_models(0, 60)
    ignored = np.arange(len(baseline.truth)) % 17 == 0
    truth = replace(baseline.truth, crowd=ignored, difficult=np.roll(ignored, 1))
    found = difference(replace(baseline, truth=truth), replace(candidate, truth=truth), protocol=protocol)
    changes, evaluation, category = found.changes, found.candidate.evaluation, candidate.pages.attributes["category"]
    by_class, by_slice = evaluation.class_figures(), evaluation.figures(category.index, 6)
    for metric in ("map", "f1", "pixel_f1", "cote", "coverage", "overlap", "trespass", "excess"):
        assert changes.candidate[row(changes, metric)] == pytest.approx(evaluation.totals[metric][0])
        assert [changes.candidate[row(changes, metric, at=at)] for at in range(6)] == pytest.approx(by_slice[metric])
    for metric in ("ap", "f1", "pixel_f1"):
        assert [changes.candidate[row(changes, metric, label)] for label in range(9)] == pytest.approx(by_class[metric])


@pytest.mark.parametrize("stacked", [False, True])
def test_the_classes_cote_adds_up_to_the_pooled_one(stacked):
    random, model, _ = two_models(1, 40)
    if stacked:
        corners = model.truth.corners + random.integers(-60, 60, len(model.truth))
        model = replace(model, truth=replace(model.truth, corners=corners))
    diagnosis = Diagnosis(evaluation := Evaluation(model, Settings()))
    terms = class_terms(evaluation, Layout.whole(Resampling.of(model.pages)))
    pieces = evaluation.units.pieces
    area = np.bincount(model.truth.label[pieces.source], pieces.area)
    assert terms["cote"].value @ area / area.sum() == pytest.approx(
        evaluation.benchmark_only_figures()[0]["cote_pooled"]
    )
    assert terms["trespass"].value @ area == pytest.approx(evaluation.cote_areas.trespass.sum())
    assert terms["coverage"].value == pytest.approx(1 - diagnosis.class_cote.missed_rate)


def test_parts_add_up_to_the_figure_and_influences_to_nothing():
    _, model, _ = two_models(2, 40)
    evaluation, resampling = Evaluation(model, Settings(protocol="voc")), Resampling.of(model.pages)
    collections = model.pages.attributes["collection"]
    by_slice = Layout(resampling.lot, resampling.lots, collections.index, len(collections.names))
    every = [*group_terms(evaluation, by_slice).values(), *class_terms(evaluation, Layout.whole(resampling)).values()]
    for terms in every:
        assert terms.part.sum(axis=0) == pytest.approx(np.nan_to_num(terms.value))
        assert terms.influence.sum(axis=0) == pytest.approx(0, abs=1e-9)


def test_intervals_agree_with_scoring_every_resample_again():
    random, baseline, candidate = two_models(3, 240, (1, 3))
    candidate = relabelled(random, without_some(random, candidate, 0.05), 0.5)
    resampling = Resampling.of(baseline.pages)
    resampling = replace(resampling, draws=resampling.draws[:200])
    changes = measure_changes(
        Evaluation(baseline, Settings()), Evaluation(candidate, Settings()), resampling, 0.01, 1, 0
    )

    def figures(model, draws):
        pages = np.repeat(np.arange(len(model.pages)), draws[resampling.lot].astype(int))
        drawn = model.on_pages(pages)
        drawn = replace(drawn, truth=replace(drawn.truth, unit=np.arange(len(drawn.truth))))
        evaluation = Evaluation(drawn, Settings())
        ap = evaluation.class_figures()["ap"]
        return [*(evaluation.totals[key][0] for key in ("map", "f1", "pixel_f1", "cote")), ap[TEXT], ap[LIST_ITEM]]

    plain = [np.subtract(figures(candidate, draws), figures(baseline, draws)) for draws in resampling.draws]
    low, high = np.percentile(plain, [2.5, 97.5], axis=0)
    rows = [row(changes, key) for key in ("map", "f1", "pixel_f1", "cote")]
    rows += [row(changes, "ap", TEXT), row(changes, "ap", LIST_ITEM)]
    assert np.abs([changes.low[rows] - low, changes.high[rows] - high] / (high - low)).max() < 0.1


def test_equally_good_models_rarely_raise_an_alarm():
    pairs = (difference(*two_models(seed, 40, (1, 3))[1:]) for seed in range(100))
    assert sum(each.is_worse or each.is_better for each in pairs) <= 5


def test_a_significant_change_below_the_minimum_does_not_count():
    random, baseline, _ = two_models(4, 400)
    candidate = without_some(random, baseline, 0.01)
    strict, lenient = difference(baseline, candidate, min_change=0.002), difference(baseline, candidate, min_change=0.1)
    assert strict.changes.counts[row(strict.changes, "f1")]
    assert lenient.changes.p_value[row(lenient.changes, "f1")] < 0.05
    assert not lenient.is_worse


def test_more_comparisons_need_more_evidence():
    random, baseline, _ = two_models(5, 30, (1, 1))
    candidate = without_some(random, baseline, 0.06)
    alone, among_many = (difference(baseline, candidate, tries=tries).changes for tries in (1, 5))
    at = row(alone, "f1")
    assert 0 < 5 * alone.p_value[at] == pytest.approx(among_many.p_value[at])


def test_a_slice_of_one_document_has_no_interval_and_is_not_significant():
    _, baseline, candidate = two_models(6, 60, (5, 5))
    changes = difference(baseline, candidate).changes
    alone = changes.slice >= 6
    assert alone.any() and np.isnan(changes.low[alone]).all() and (changes.p_value[alone] > 0.05).all()


def test_one_stray_box_of_an_absent_class_is_not_significant():
    _, model, _ = two_models(7, 200)
    both = np.append(model.truth_has, True)
    baseline = replace(model, classes=(*model.classes, "Stamp"), truth_has=both, model_has=both)
    label = baseline.predictions.label.copy()
    label[baseline.predictions.score.argmax()] = len(model.classes)
    found = difference(baseline, with_boxes(baseline, label=label))
    assert found.changes.change[row(found.changes, "pixel_f1")] < -0.05
    assert not found.is_worse


def test_many_slices_are_measured_a_few_at_a_time(monkeypatch):
    _, baseline, candidate = two_models(8, 50, (1, 1))
    whole = difference(baseline, candidate).changes
    monkeypatch.setattr(changes_module, "_MOST_CELLS", 500)
    in_parts = difference(baseline, candidate).changes
    for column in ("slice", "candidate", "low", "p_value"):
        np.testing.assert_allclose(getattr(in_parts, column), getattr(whole, column), atol=1e-12)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.8, 0.79, 0.81, 0.7, 0.71, 0.69], 3),
        ([0.8, 0.8, 0.8, 0.79, 0.78, 0.77, 0.76], 3),
        ([0.8, 0.7, 0.7], 1),
        ([0.8, 0.8, 0.6, 0.8, 0.8, 0.8, 0.8, 0.6, 0.6], 7),
        ([0.8, np.nan, 0.8, 0.7], 3),
    ],
)
def test_onset(values, expected):
    assert onset(np.array(values)) == expected


def test_luck_with_a_few_long_documents_rarely_raises_an_alarm():
    pairs = [difference(*two_models(seed, 90, (30, 30))[1:]) for seed in range(40)]
    assert sum(each.changes.may_be_luck.any() for each in pairs) >= 10
    assert sum(each.is_worse or each.is_better for each in pairs) <= 3


@pytest.mark.parametrize("documents", [1, 2, 5])
def test_few_documents_still_show_a_change_of_code_and_a_blatant_retraining(documents):
    random, baseline, retrained = two_models(9, 60, (60 // documents,) * 2)
    assert difference(baseline, without_some(random, baseline, 0.08)).is_worse
    assert difference(baseline, without_some(random, retrained, 0.4)).is_worse


def test_ten_documents_that_agree_are_enough_among_many_comparisons():
    random, baseline, _ = two_models(10, 150, (15, 15))
    assert difference(baseline, without_some(random, baseline, 0.15), tries=100).is_worse


def test_pages_that_share_a_lot_share_their_document(monkeypatch):
    _, model, _ = two_models(11, 90, (30, 30))
    monkeypatch.setattr(changes_module, "_MOST_CELLS", 15 * len(model.classes))
    lot = changes_module.resampling_for(model).lot
    assert len(set(lot)) == len(set(zip(lot, model.pages.documents.index, strict=True))) == 15


@pytest.mark.parametrize(("freedom", "t", "p_value"), [(2, 4.303, 0.05), (9, 4.781, 0.001), (30, 2.75, 0.01)])
def test_agreement_is_students_t_test(freedom, t, p_value):
    noise = np.random.default_rng(0).normal(size=(freedom + 1, 1))
    change = (noise - noise.mean()) / noise.std(ddof=1) + t / np.sqrt(freedom + 1)
    pages = np.arange(1.0, freedom + 2)[:, None]
    assert agreement(change * pages, pages, 3) == pytest.approx(p_value, rel=0.002)
