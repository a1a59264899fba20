import datetime
from dataclasses import replace

import numpy as np
import pytest

from layout_report.history import trend
from layout_report.history.store import store_run
from layout_report.history.weekly import weekly
from support.simulation import draw_model, draw_truth, relabelled, report_of, with_boxes, without


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    return draw_model(random, draw_truth(random, 300, (2, 6)))


def day(week):
    return str(datetime.date(2026, 1, 5) + datetime.timedelta(weeks=week))


def store(folder, models, first=0, **options):
    for week, model in enumerate(models, first):
        store_run(report_of(model, date=day(week), **options), folder)


def renamed(model):
    return relabelled(np.random.default_rng(1), model, 0.7)


def missing(model, share):
    """A larger share loses the same boxes and more."""
    return without(model, np.random.default_rng(2).random(len(model.predictions)) < share)


def told(summary):
    return [(each["kind"], each["began"]) for each in summary.findings]


def test_a_first_run_has_nothing_to_be_compared_with(model, tmp_path):
    store(tmp_path, [model])
    summary = weekly(tmp_path)
    assert (summary.verdict, summary.findings, len(summary.changes)) == ("unchanged", [], 0)
    assert "no earlier run" in summary.headline


def test_a_new_regression_is_told_once(model, tmp_path):
    store(tmp_path, [model, missing(model, 0.001), renamed(model)])
    summary = weekly(tmp_path)
    assert len(summary.pairs) == 2 and told(summary) == [("wrong_class", day(2))]
    assert summary.findings[0]["against"] == f"the run before ({day(1)})"


def test_a_regression_stays_open_from_the_week_it_began_until_it_is_mended(model, tmp_path):
    random = np.random.default_rng(3)
    runs = [draw_model(random, model) for _ in range(7)]
    store(tmp_path, [*runs[:4], *map(renamed, runs[4:])])
    summary = weekly(tmp_path)
    assert summary.regressed and told(summary) == [("wrong_class", day(4))]
    assert summary.findings[0]["text"].endswith("It began in week 6 (2026-02-02), 2 runs ago.")
    store(tmp_path, [runs[-1]], first=7)
    assert weekly(tmp_path).verdict == "improved"


def test_slow_drift_shows_against_the_best_run(model, tmp_path):
    store(tmp_path, [missing(model, 0.004 * max(week - 2, 0)) for week in range(12)])
    summary = weekly(tmp_path)
    assert [pair.verdict for pair in summary.pairs] == ["regressed", "unchanged"]
    assert summary.findings[0]["kind"] == "missed" and day(2) < summary.findings[0]["began"] <= day(4)


def test_a_class_that_fell_is_not_hidden_by_gains_elsewhere(model, tmp_path):
    def weak_on_pictures(model):
        return without(model, np.isin(model.predictions.label, [3, 4]) & (model.predictions.page % 2 == 0))

    store(tmp_path, [weak_on_pictures(model), renamed(model), renamed(model), renamed(model)])
    assert told(weekly(tmp_path)) == [("wrong_class", day(1))]


def test_breakage_is_dated_too(model, tmp_path):
    emptied = without(model, model.predictions.page == 7)
    store(tmp_path, [model, missing(model, 0.001), emptied, emptied, emptied])
    assert told(weekly(tmp_path)) == [("empty_pages", day(2))]


def test_an_emptied_page_stays_open_in_a_model_that_got_better(model, tmp_path):
    emptied = without(model, model.predictions.page == 7)
    store(tmp_path, [missing(model, 0.05), emptied, emptied, emptied])
    assert told(weekly(tmp_path)) == [("empty_pages", day(1))]


def test_the_headline_tells_an_old_regression_from_a_new_one(model, tmp_path):
    store(tmp_path, [model, missing(model, 0.2)])
    assert weekly(tmp_path).headline == "model regressed."
    store(tmp_path, [missing(model, 0.2)], first=2)
    assert weekly(tmp_path).headline == "model did not recover from an earlier regression."
    store(tmp_path, [missing(model, 0.1)], first=3)
    assert weekly(tmp_path).headline == "model improved, but did not fully recover from an earlier regression."


@pytest.mark.parametrize("damaged", [0, 2])
def test_the_headline_says_when_the_newest_run_is_damaged(model, tmp_path, damaged):
    store(tmp_path, [model] * 3)
    sorted(tmp_path.iterdir())[damaged].write_bytes(b"")
    assert ("damaged" in weekly(tmp_path).headline) == bool(damaged)


def test_a_model_that_missed_this_week_is_named(model, tmp_path):
    store(tmp_path, [model] * 2, name="a")
    store(tmp_path, [model] * 3, name="b")
    assert weekly(tmp_path).cautions == [f"a has had no run since {day(1)}."]


def test_each_name_has_its_own_history_and_a_retired_one_no_say(model, tmp_path):
    store(tmp_path, [model, renamed(model)], name="retired")
    store(tmp_path, [renamed(model), model], first=20, name="a")
    store(tmp_path, [missing(model, 0.3)] * 2, first=20, name="b")
    summary = weekly(tmp_path)
    assert summary.headline == "b did not change measurably; a improved."
    assert not summary.regressed and "retired" in summary.cautions[0]


def test_stored_figures_are_not_scored_again(model, tmp_path, monkeypatch):
    store(tmp_path, [model] * 5)
    monkeypatch.setattr(trend, "figures_of", None)
    assert len(weekly(tmp_path).trends[0].series("map")) == 5


def test_runs_with_other_settings_are_scored_again(model, tmp_path):
    store(tmp_path, [model, model], min_score=0.1)
    store(tmp_path, [model], first=2, min_score=0.8, protocol="voc")
    summary = weekly(tmp_path)
    assert summary.verdict == "unchanged" and not summary.changes.change.any()
    latest = report_of(model, min_score=0.8, protocol="voc").benchmark
    for key in ("f1", "map"):
        assert summary.trends[0].series(key) == pytest.approx([latest[key]] * 3)
    assert "2 runs with other settings were scored again" in summary.cautions[0]


def test_where_the_truth_changed_the_other_pages_are_compared(model, tmp_path):
    relabelled_truth = replace(model.truth, label=np.where(model.truth.page < 50, 8, model.truth.label))
    store(tmp_path, [model, model, replace(model, truth=relabelled_truth).on_pages(np.arange(280)[::-1])])
    summary = weekly(tmp_path)
    assert summary.verdict == "unchanged" and summary.changes.change.abs().max() < 1e-12
    assert summary.trends[0].pages == 230 and np.ptp(summary.trends[0].series("map")) < 1e-12
    assert any("the 230 pages that did not change, of 280" in caution for caution in summary.cautions)


def test_a_run_that_cannot_be_compared_says_why(model, tmp_path):
    merged = replace(model.truth, label=model.truth.label.clip(max=7))
    store(tmp_path, [replace(model, truth=merged)], choices={"class_map": "1234"})
    store(tmp_path, [replace(model, pages=replace(model.pages, size=2 * model.pages.size))], first=1)
    store(tmp_path, [with_boxes(model, label=0 * model.predictions.label)], first=2)
    summary = weekly(tmp_path)
    assert not summary.pairs
    assert "--class-map was different" in summary.cautions[0] and "no page has the same" in summary.cautions[1]
