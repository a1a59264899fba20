import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from layout_report import InputError, weekly
from support.histories import day, ledger_of, missing, renamed, some_model, store
from support.simulation import LIST_ITEM, draw_model, with_boxes, without

pytestmark = pytest.mark.slow

TABLE = 4


@pytest.fixture(scope="module")
def model():
    return some_model()


def without_tables(model, share=0.5):
    return missing(model, share, model.predictions.label == TABLE)


def test_a_regression_opens_stays_closes_and_comes_back_with_a_new_date(model, tmp_path):
    weeks = [
        (model, "model had no earlier run to be compared with.", []),
        (renamed(model), "model regressed.", [("open", 1)]),
        (renamed(model), f"model did not recover from a regression that began on {day(1)}.", [("open", 1)]),
        (model, "model improved, and closed 1 regression.", [("closed", 1)]),
        (model, "model did not change measurably.", [("closed", 1)]),
        (renamed(model), "model regressed.", [("open", 5), ("closed", 1)]),
        (
            renamed(model),
            f"model did not recover from a regression that began on {day(5)}.",
            [("open", 5), ("closed", 1)],
        ),
    ]
    for week, (run, headline, rows) in enumerate(weeks):
        store(tmp_path, [run], week)
        summary = weekly(tmp_path)
        assert summary.headline.partition(" The smallest overall drop")[0] == headline
        assert ("smallest" in summary.headline) == (summary.verdict == "unchanged")
        assert ledger_of(summary) == [(status, "wrong_class", day(began)) for status, began in rows]
        assert summary.regressed == any(status == "open" for status, _ in rows)
    assert summary.ledger[1]["ended"] == day(3)
    assert summary.findings[0]["text"].endswith(f"It began in week 7 ({day(5)}), 1 week ago.")


@pytest.mark.parametrize("retrained", [False, True])
def test_slow_gains_do_not_hide_a_fault(model, tmp_path, retrained):
    random = np.random.default_rng(3)
    runs = [missing(draw_model(random, model) if retrained else model, 0.045 - 0.005 * week) for week in range(10)]
    store(tmp_path, [*runs[:4], *map(renamed, runs[4:])])
    summary = weekly(tmp_path)
    assert summary.regressed and day(4) in summary.headline
    assert [row for row in ledger_of(summary) if row[0] == "open"] == [("open", "wrong_class", day(4))]
    assert summary.findings[0].items() >= {"class": "List-item", "slice": "category=manuals", "began": day(4)}.items()


def test_a_fault_stays_open_when_every_score_has_recovered(model, tmp_path):
    store(tmp_path, [missing(model, 0.5), renamed(missing(model, 0.5), 0.3), renamed(model, 0.3)])
    summary = weekly(tmp_path)
    assert summary.verdict == "mixed" and ledger_of(summary) == [("open", "wrong_class", day(1))]
    assert summary.findings[0]["began"] == day(1) and f"as it was on {day(1)}" in summary.findings[0]["against"]


def test_a_partial_repair_does_not_close_it(model, tmp_path):
    store(tmp_path, [model, renamed(model), renamed(model, 0.15)])
    summary = weekly(tmp_path)
    (row,) = summary.ledger
    assert row["status"] == "open" and row["before"] < row["now"] < row["worst"] / 2
    assert summary.headline == f"model improved, but did not recover from a regression that began on {day(1)}."


def test_two_regressions_open_and_close_apart(model, tmp_path):
    store(tmp_path, [model, renamed(model), without_tables(renamed(model))])
    summary = weekly(tmp_path)
    assert ledger_of(summary) == [("open", "missed", day(2)), ("open", "wrong_class", day(1))]
    assert {row["began"] for row in summary.findings} == {day(1), day(2)}
    assert summary.headline == f"model regressed, on top of a regression that began on {day(1)}."
    store(tmp_path, [without_tables(model)], 3)
    assert ledger_of(weekly(tmp_path)) == [("open", "missed", day(2)), ("closed", "wrong_class", day(1))]


def test_a_fault_is_not_closed_by_losing_its_regions_altogether(model, tmp_path):
    in_manuals = model.pages.attributes["category"].index[model.predictions.page] == 0
    store(tmp_path, [model, renamed(model), without(model, in_manuals & (model.predictions.label == LIST_ITEM))])
    assert ledger_of(weekly(tmp_path)) == [("open", "missed", day(2)), ("open", "wrong_class", day(1))]
    store(tmp_path, [renamed(model)], 3)
    assert ledger_of(weekly(tmp_path)) == [("open", "wrong_class", day(1)), ("closed", "missed", day(2))]


def test_a_regression_that_grows_is_still_one(model, tmp_path):
    store(tmp_path, [model, renamed(model, 0.3), renamed(model, 0.9)])
    summary = weekly(tmp_path)
    (row,) = summary.ledger
    assert summary.headline == f"model regressed further, in a regression that began on {day(1)}."
    assert (row["began"], row["worsened"]) == (day(1), day(2)) and row["text"].startswith("Worse")


def test_slow_drift_is_caught_and_dated(model, tmp_path):
    store(tmp_path, [missing(model, 0.002 * max(week - 2, 0)) for week in range(16)])
    summary = weekly(tmp_path)
    assert summary.regressed and {row["kind"] for row in summary.ledger} == {"missed"}
    assert day(2) < min(row["began"] for row in summary.ledger) <= day(5)


def test_an_open_regression_does_not_hide_a_drift(model, tmp_path):
    drift = [missing(model, 0.01 * max(week - 4, 0), model.predictions.label == 2) for week in range(12)]
    store(tmp_path, [*drift[:2], *map(renamed, drift[2:])])
    assert {row["class"] for row in weekly(tmp_path).ledger} == {"List-item", "Section-header"}


def test_a_drift_counts_from_the_best_run_even_if_the_first_was_worse(model, tmp_path):
    shares = [0.06, 0.03, 0, *np.arange(1, 10) * 0.004]
    store(tmp_path, [missing(model, share) for share in shares])
    summary = weekly(tmp_path, min_change=0.015)
    assert summary.regressed and min(row["began"] for row in summary.ledger) >= day(3)


def test_an_emptied_document_stays_open_in_a_model_that_got_better(model, tmp_path):
    document = model.pages.documents.index[model.predictions.page]
    emptied = without(model, document == np.bincount(document).argmax())
    store(tmp_path, [missing(model, 0.05), emptied, emptied, emptied])
    ((status, _, began),) = ledger_of(weekly(tmp_path))
    assert (status, began) == ("open", day(1))


def narrower_tables(model, by=0.2):
    corners, is_table = model.predictions.corners.copy(), model.predictions.label == TABLE
    corners[2, is_table] -= by * (corners[2] - corners[0])[is_table]
    return with_boxes(model, corners=corners, area=np.prod(corners[2:] - corners[:2], axis=0))


def wider_tables(model):
    return narrower_tables(model, -0.1)


def spoilt_scores(model):
    score = model.predictions.score
    return with_boxes(model, score=np.where(score >= 0.25, 1.25 - score, score))


@pytest.mark.parametrize(
    ("spoil", "kind"), [(narrower_tables, "clipped"), (wider_tables, "fit"), (spoilt_scores, "scores")]
)
def test_faults_of_boxes_that_still_match_are_followed_too(model, tmp_path, spoil, kind):
    store(tmp_path, [missing(model, 0.4), spoil(missing(model, 0.4)), spoil(model)])
    summary = weekly(tmp_path)
    assert ("open", kind, day(1)) in ledger_of(summary) and summary.verdict == "mixed"
    assert summary.review.trends[0].series("map")[2] > summary.review.trends[0].series("map")[0]
    store(tmp_path, [model], 3)
    assert {row["status"] for row in weekly(tmp_path).ledger} == {"closed"}


def test_one_lucky_run_does_not_keep_a_history_red(tmp_path):
    random, truth = np.random.default_rng(5), some_model(8)
    draws = [draw_model(random, truth) for _ in range(30)]
    store(tmp_path / "all", draws)
    ranked = [draws[place] for place in np.argsort(weekly(tmp_path / "all").review.trends[0].series("f1"))]
    store(tmp_path / "history", [ranked[14], ranked[16], ranked[-1], ranked[5], ranked[15], *ranked[17:20]])
    summary = weekly(tmp_path / "history")
    assert {row["opened"] for row in summary.ledger} == {day(3)} and not summary.regressed


def test_storing_twice_in_a_day_does_not_age_a_regression(model, tmp_path):
    store(tmp_path, [model, renamed(model)])
    once = weekly(tmp_path)
    store(tmp_path, [renamed(model)], 1)
    twice = weekly(tmp_path)
    assert (twice.headline, twice.ledger, twice.findings) == (once.headline, once.ledger, once.findings)
    store(tmp_path, [renamed(missing(model, 0.0005))], 1)
    again = weekly(tmp_path)
    assert again.headline == "model regressed." and again.findings[0]["text"].endswith("It is new in the latest run.")


def test_runs_of_one_day_are_compared_with_each_other(model, tmp_path):
    for run in (model, renamed(model)):
        store(tmp_path, [run])
    assert weekly(tmp_path).headline == "model regressed."


def test_accepting_covers_what_is_open_and_nothing_later(model, tmp_path):
    store(tmp_path, [model, renamed(model)])
    store(tmp_path, [model, renamed(model)], name="other")
    summary = weekly(tmp_path, accept="model")
    assert summary.headline == "other regressed; model had 1 regression accepted."
    assert weekly(tmp_path).ledger == summary.ledger
    assert weekly(tmp_path, accept=["model", "other"]).verdict == "accepted"
    assert len(list(tmp_path.glob("*.accept.json"))) == 2
    store(tmp_path, [renamed(model)] * 3, 2)
    assert (weekly(tmp_path).verdict, weekly(tmp_path).regressed) == ("accepted", False)
    store(tmp_path, [without_tables(renamed(model))], 5)
    assert ledger_of(weekly(tmp_path))[0] == ("open", "missed", day(5))
    assert [row["status"] for row in weekly(tmp_path).ledger].count("open") == 1


def test_an_accepted_fault_that_is_mended_and_returns_is_new(model, tmp_path):
    store(tmp_path, [model, renamed(model)])
    weekly(tmp_path, accept="model")
    store(tmp_path, [model, renamed(model)], 2)
    assert ledger_of(weekly(tmp_path)) == [("open", "wrong_class", day(3)), ("accepted", "wrong_class", day(1))]


def test_a_mistyped_name_or_a_damaged_file_accepts_nothing(model, tmp_path):
    store(tmp_path, [model, renamed(model)])
    with pytest.raises(InputError, match=r"name \(model\), not 'modle'"):
        weekly(tmp_path, accept=["model", "modle"])
    assert weekly(tmp_path).regressed
    weekly(tmp_path, accept="model")
    (file,) = tmp_path.glob("*.accept.json")
    assert json.loads(file.read_bytes())["model"] == "model"
    file.write_text("{")
    summary = weekly(tmp_path)
    assert summary.regressed and f"{file.name} is damaged, and accepts nothing." in summary.cautions


def test_copying_files_merges_two_histories(model, tmp_path):
    runs = [model, renamed(model), renamed(model), without_tables(renamed(model))]
    store(tmp_path / "a", runs[3:], 3)
    store(tmp_path / "b", runs[:3])
    weekly(tmp_path / "b", accept="model")
    shutil.copytree(tmp_path / "b", tmp_path / "a", dirs_exist_ok=True)
    assert ledger_of(weekly(tmp_path / "a")) == [("open", "missed", day(3)), ("accepted", "wrong_class", day(1))]


def test_accepting_nothing_does_not_forgive_a_drift_so_far(model, tmp_path):
    store(tmp_path, [model, missing(model, 0.0003)])
    assert (
        "model has no open regression, so nothing was accepted."
        in weekly(tmp_path, accept="model", min_change=0.2).cautions
    )
    assert not list(tmp_path.glob("*.json"))


def test_a_first_run_has_nothing_to_accept(model, tmp_path):
    store(tmp_path, [model])
    summary = weekly(tmp_path, accept="model")
    assert summary.verdict == "first run"
    assert "model has no open regression, so nothing was accepted." in summary.cautions
    assert not list(tmp_path.glob("*.json"))


def open_rows(summary):
    return [(row["kind"], row["class"]) for row in summary.ledger if row["status"] == "open"]


@pytest.mark.parametrize("lost", [1, 0.6])
@pytest.mark.parametrize("is_accepted", [False, True])
def test_the_run_after_a_bad_one_is_held_to_the_last_good_one(model, tmp_path, lost, is_accepted):
    if is_accepted:
        store(tmp_path, [model, model := without_tables(model)], -2)
        weekly(tmp_path, accept="model")
    store(tmp_path, [*[model] * (not is_accepted), missing(model, lost), *[renamed(model, 0.3)] * 2])
    assert open_rows(weekly(tmp_path)) == [("wrong_class", "List-item")]


def test_a_gain_is_not_lost_behind_a_bad_run(model, tmp_path):
    store(tmp_path, [renamed(model), model, missing(model, 1), renamed(model)])
    assert open_rows(weekly(tmp_path)) == [("wrong_class", "List-item")]


def test_empty_pages_close_when_they_have_boxes_and_hide_nothing(model, tmp_path):
    store(tmp_path, [model, missing(model, 1), without_tables(model, 1)])
    summary = weekly(tmp_path)
    assert open_rows(summary) == [("missed", "Table")] and summary.findings[0]["class"] == "Table"
    assert ("closed", "empty_pages", day(1)) in ledger_of(summary)


def test_a_regression_that_is_mostly_mended_hides_no_other(model, tmp_path):
    store(tmp_path, [model, missing(model, 1), renamed(without(model, model.predictions.page < 20))])
    assert set(open_rows(weekly(tmp_path))) == {("empty_pages", None), ("wrong_class", "List-item")}


def test_what_is_left_of_a_wide_fault_is_listed_once_and_held_to_the_good_run(model, tmp_path):
    store(tmp_path, [model, missing(model, 0.3), without_tables(model, 1)])
    summary = weekly(tmp_path)
    assert open_rows(summary) == [("missed", "Table")]
    assert [row["class"] for row in summary.findings if row["outcome"] == "worse"] == ["Table"]
    store(tmp_path, [without_tables(model, 0.3)], 3)
    assert open_rows(weekly(tmp_path)) == [("missed", "Table")]
    store(tmp_path, [model], 4)
    assert not weekly(tmp_path).regressed


def test_a_finding_of_an_earlier_run_names_it_and_does_not_say_now(model, tmp_path):
    model = replace(model, classes=tuple(name.replace("List-item", "Buy now list") for name in model.classes))
    store(tmp_path, [missing(model, 0.5), renamed(missing(model, 0.5), 0.3), renamed(model, 0.3)])
    text = weekly(tmp_path).findings[0]["text"]
    assert text.startswith(f"In the run of {day(1)}, which is not the latest: ")
    assert "Buy now list regions are called Text" in text and "now" not in text.replace("Buy now", "")
