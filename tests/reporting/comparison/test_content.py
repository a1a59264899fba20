"""Comparisons go by what happens to the regions."""

import json
from dataclasses import replace

import numpy as np
import pytest

from layout_report import compare, evaluate, weekly
from layout_report.metrics.comparison.harm_table import NAMING
from layout_report.metrics.content.fates import MIXED
from layout_report.metrics.diagnosis.harms import Way
from layout_report.metrics.meanings import Meanings
from layout_report.reporting.comparison.way_words import WAY_WORDS
from layout_report.reporting.taxonomy.naming import meanings_of_joined
from support.histories import day, ledger_of, missing, store
from support.simulation import TEXT, boxes_of, draw_truth, result_of, with_boxes

PICTURE, TABLE = 3, 4


@pytest.fixture(scope="module")
def perfect():
    drawn = draw_truth(np.random.default_rng(0), 120, (2, 6))
    return replace(drawn, meanings=meanings_of_joined(drawn.classes, drawn.truth_has, drawn.model_has))


def compared(*models):
    return compare(*(result_of(model, f"model {number}") for number, model in enumerate(models)))


def called_pictures(model):
    """One habit with two causes: on most pages one box takes in everything, and on the others every box is renamed."""
    boxes, pages = model.predictions, np.arange(30, len(model.pages))
    renamed = boxes.page < 30
    page = np.append(boxes.page[renamed], pages)
    corners = np.hstack([boxes.corners[:, renamed], np.outer([50.0, 40, 950, 960], pages >= 0)])
    return replace(model, predictions=boxes_of(page, 0 * page + PICTURE, corners))


def merged_down_the_column(model):
    """Each Text box takes in the next, where that is Text too."""
    boxes, corners = model.predictions, model.predictions.corners.copy()
    is_first = (boxes.label == TEXT) & (np.roll(boxes.label, -1) == TEXT) & (np.roll(boxes.page, -1) == boxes.page)
    is_first &= np.arange(len(boxes)) % 2 == 0
    corners[2:, is_first] = np.maximum(corners[2:], np.roll(corners[2:], -1, axis=1))[:, is_first]
    kept = ~np.roll(is_first, 1)
    return replace(model, predictions=boxes_of(boxes.page[kept], boxes.label[kept], corners[:, kept]))


def with_a_class_of_its_own(model, name, is_called, meanings):
    has = np.arange(len(model.classes) + 1) < len(model.classes)
    label = np.where(is_called, len(model.classes), model.predictions.label)
    model_has = ~has if is_called.all() else np.ones_like(has)
    own = replace(model, classes=(*model.classes, name), truth_has=has, model_has=model_has, meanings=meanings)
    return with_boxes(own, label=label)


def test_one_habit_is_one_finding_across_causes_and_classes(perfect, tmp_path):
    comparison = compared(perfect, called_pictures(perfect))
    first = comparison.findings[0]
    assert (first["kind"], first["class"], first["other_class"]) == ("wrong_class", None, "Picture")
    assert first["count"] == (perfect.truth.label != PICTURE).sum()
    assert first["page_count"] == len(perfect.pages) and "now wrongly under a box called Picture" in first["text"]
    assert "of which 90 cover most of a page" in first["text"]
    assert len(comparison.findings) == 1 and (first["fate"], first["regions"]) == ("mistaken", first["count"])
    assert first["intact_gain"] == pytest.approx(first["count"] / len(perfect.truth))
    comparison.write(tmp_path)
    assert "Picture box over " in (tmp_path / "comparison.html").read_text(encoding="utf-8")


def test_objects_in_pictures_go_by_their_causes(perfect):
    posed = replace(perfect, poses=("Left",))
    kinds = {each["kind"] for each in compared(posed, merged_down_the_column(posed)).findings}
    assert kinds == {"merge"}


def test_a_real_bicycle_under_a_persons_box_is_not_called_a_person(real_data):
    truth = real_data / "voc2007/truth-coco.json"
    boxes = json.loads((real_data / "voc2007/detections-results.json").read_bytes())
    findings = compare(evaluate(truth, boxes), evaluate(truth, boxes[::2])).findings
    assert findings[0]["kind"] == "missed" and not any(each["other_class"] for each in findings)


def test_a_real_detector_that_calls_everything_a_figure_is_said_to(real_data):
    folder = real_data / "publaynet"
    runs = [folder / "series" / name for name in ("3_gray.csv", "4_half_res.csv")]
    results = [evaluate(folder / "samples.json", run, class_map=folder / "series/classes.toml") for run in runs]
    findings = compare(*results).findings
    assert (findings[0]["kind"], findings[0]["other_class"]) == ("wrong_class", "figure") and findings[0]["count"] > 150
    assert "unexplained" not in {each["kind"] for each in findings}


def test_the_ledger_follows_the_habit_whatever_its_causes(perfect, tmp_path):
    renamed = with_boxes(perfect, label=0 * perfect.predictions.label + PICTURE)
    store(tmp_path, [perfect, called_pictures(perfect), renamed])
    summary = weekly(tmp_path)
    (row,) = (row for row in summary.ledger if row["other_class"] == "Picture")
    assert (row["status"], row["kind"], row["began"]) == ("open", "wrong_class", day(1))
    assert (row["before"], row["now"]) == (0, (perfect.truth.label != PICTURE).sum())
    store(tmp_path, [perfect], 3)
    assert {status for status, *_ in ledger_of(weekly(tmp_path))} == {"closed"}


def test_a_merge_down_a_column_explains_a_drop_but_is_no_fault_and_comes_last(perfect):
    merged = merged_down_the_column(perfect)
    (finding,) = compared(perfect, merged).findings
    assert finding["kind"] == "merge" and finding["fate"] == "intact" and "does the content no harm" in finding["text"]
    findings = compared(perfect, missing(merged, 0.3, merged.predictions.label == TABLE)).findings
    assert [each["kind"] for each in findings] == ["missed", "merge"]
    assert findings[0]["count"] < findings[1]["count"]


def test_another_name_for_a_class_is_no_fault(perfect):
    meanings = Meanings(perfect.meanings.roles | {"Body": "text"}, frozenset({("Text", "Body")}))
    renamed = with_a_class_of_its_own(perfect, "Body", perfect.predictions.label == TEXT, meanings)
    (finding,) = compared(perfect, renamed).findings
    assert (finding["kind"], finding["count"]) == ("missing_class", (perfect.truth.label == TEXT).sum())
    assert "Most are called Body; if only the name differs, --class-map can join the classes" in finding["text"]


def test_a_class_that_is_gone_is_the_cause_of_its_fall_whatever_else_befalls_its_regions(perfect, tmp_path):
    meanings = Meanings(perfect.meanings.roles | {"Body": "text"}, frozenset({("Text", "Body")}))
    merged = merged_down_the_column(perfect)
    renamed = with_a_class_of_its_own(merged, "Body", merged.predictions.label == TEXT, meanings)
    worse, better = compared(perfect, renamed), compared(renamed, perfect)
    assert "no box is now called Text" in worse.findings[0]["text"]
    assert "has boxes of class Text, which it lacked before" in better.findings[0]["text"]
    changes = worse.changes
    assert set(changes[(changes["class"] == "Text") & (changes["metric"] == "ap")]["why"]) == {"Missing class: Text"}
    worse.write(tmp_path)
    store(tmp_path / "history", [perfect, renamed, renamed, perfect])
    assert ("closed", "missing_class", day(1)) in ledger_of(weekly(tmp_path / "history"))


def test_a_merge_that_is_still_a_hit_is_no_looser_fit(perfect):
    assert [each["kind"] for each in compared(perfect, merged_down_the_column(perfect)).findings] == ["merge"]


def test_content_that_is_spoilt_behind_a_gain_elsewhere_is_told(perfect, tmp_path):
    boxes, corners = perfect.predictions, perfect.predictions.corners.copy()
    is_mid_page = np.roll(boxes.page, 1) == np.roll(boxes.page, -1)  # at either end, a cut may be a label's slack
    is_cut = (np.arange(len(boxes)) % 9 == 0) & (boxes.label != PICTURE) & is_mid_page
    corners[2] -= 0.1 * (corners[2] - corners[0]) * is_cut
    narrower = replace(perfect, predictions=boxes_of(boxes.page, boxes.label, corners))
    comparison = compared(missing(perfect, 0.5, ~is_cut), narrower)
    assert comparison.verdict == "improved"
    worse, better = comparison.findings
    assert (worse["kind"], worse["outcome"], worse["count"]) == ("clipped", "worse", is_cut.sum())
    total = f"In all, {is_cut.sum()} regions are now clipped, up from none."
    assert worse["text"].startswith(f"Newly harmed: {is_cut.sum()} regions")
    assert worse["text"].endswith(f"Before, all those regions were intact. {total} The verdict does not rest on this.")
    assert (better["kind"], comparison.regressed) == ("missed", False) and "verdict" not in better["text"]
    comparison.write(tmp_path)
    assert "cut off" in (tmp_path / "comparison.html").read_text(encoding="utf-8")

    reverse = compared(narrower, missing(perfect, 0.5, ~is_cut)).findings[-1]
    assert reverse["text"].startswith(f"In the baseline, {is_cut.sum()} regions") and reverse["intact_gain"] < 0
    assert f"In all, no regions are now clipped, down from {is_cut.sum()}." in reverse["text"]


def test_the_headline_says_so_where_the_content_went_against_the_verdict(perfect):
    comparison = compared(doubled(perfect), merged_down_the_column(perfect))
    assert comparison.regressed and comparison.headline.endswith("More regions come out intact: 100.0%, from 0.0%.")


def test_regions_that_go_unread_fail_the_gate_though_every_score_rose(perfect):
    strips = doubled(with_strips_of(perfect, perfect.predictions.label >= 0, 3))
    skipping = missing(perfect, 0.2)
    comparison = compared(strips, skipping)
    (row,) = comparison.changes.query("outcome == 'worse'").itertuples()
    assert comparison.verdict == "mixed" and comparison.findings[0]["text"].startswith("Share read fell from 1.000")
    assert (row.metric, row.baseline, row.why) == ("read", 1, "Missed") and row.candidate == pytest.approx(
        0.8, abs=0.05
    )
    (row,) = compared(skipping, strips).changes.query("metric == 'read'").itertuples()
    assert row.outcome == "better"


def test_the_headline_tells_of_content_where_nothing_counts(perfect):
    comparison = compare(result_of(perfect, "a"), result_of(missing(perfect, 0.04), "b"), min_change=1)
    assert comparison.verdict == "unchanged" and "More regions go unread" in comparison.headline
    assert "too little to count" in comparison.headline and "0.100 in COTe, Intact or" in comparison.headline


def test_a_box_that_shrank_both_ways_is_said_to_have(perfect):
    corners = perfect.predictions.corners.copy()
    corners[2:] -= [[0.15], [0.1]] * (corners[2:] - corners[:2])
    smaller = replace(perfect, predictions=boxes_of(perfect.predictions.page, perfect.predictions.label, corners))
    assert "are now about 15% narrower and 10% shorter, and" in compared(perfect, smaller).findings[0]["text"]


def test_a_cause_that_is_wider_than_the_figure_comes_before_it(perfect):
    (finding,) = compare(
        result_of(perfect, "a"), result_of(missing(perfect, 0.1), "b"), min_change=0.12, max_drop=1
    ).findings
    assert finding["class"] is None and finding["text"].startswith("Overall, ") and ". As a result, " in finding["text"]


def test_boxes_that_still_match_but_cut_content_off_are_said_to(perfect):
    boxes, corners = perfect.predictions, perfect.predictions.corners.copy()
    corners[2] -= 0.2 * (corners[2] - corners[0]) * (boxes.label == TABLE)
    narrower = replace(perfect, predictions=boxes_of(boxes.page, boxes.label, corners))
    tables = (boxes.label == TABLE).sum()
    (finding,) = compared(perfect, narrower).findings
    assert (finding["kind"], finding["count"]) == ("clipped", tables)
    assert f"20% narrower, and still count as hits. That leaves {tables} fewer regions intact" in finding["text"]


def with_lines_cut_short(model):
    corners = model.predictions.corners.copy()
    corners[2] -= 0.045 * (corners[2] - corners[0]) * (model.predictions.label == TEXT)
    return with_boxes(model, corners=corners, area=np.prod(corners[2:] - corners[:2], axis=0))


def test_a_large_fall_in_intact_alone_fails_the_gate_until_it_is_mended(perfect, tmp_path):
    cut = with_lines_cut_short(perfect)
    results = [result_of(perfect, "old"), result_of(cut, "new")]
    comparison = compare(*results, min_change=0.1)
    assert comparison.verdict == "regressed"
    (row,) = comparison.changes.query("counts").itertuples()
    assert (row.metric, row.least_fall, row.why) == ("intact", 0.1, "Clipped: Text") and np.isnan(row.p_value)
    (finding,), (own,) = comparison.findings, results[1].findings
    assert finding["text"].startswith("Intact fell from 1.000") and finding["intact_gain"] == pytest.approx(-row.change)
    assert all(finding[key] == own[key] for key in ("kind", "class", "count", "fate"))
    assert compare(*results[::-1], min_change=0.1).verdict == "improved"
    store(tmp_path, [perfect, cut, cut])
    assert ledger_of(weekly(tmp_path, min_change=0.1)) == [("open", "clipped", day(1))]
    store(tmp_path, [perfect], 3)
    assert ledger_of(weekly(tmp_path, min_change=0.1)) == [("closed", "clipped", day(1))]


def test_intact_decides_nothing_for_objects_in_pictures(perfect):
    posed = replace(perfect, poses=("Left",))
    assert not compare(result_of(posed, "a"), result_of(with_lines_cut_short(posed), "b"), min_change=0.1).regressed


def with_strips_of(model, boxes, strips):
    """Some boxes are cut into strips side by side."""
    rows = np.append(np.flatnonzero(~boxes), np.repeat(np.flatnonzero(boxes), strips))
    old, corners = model.predictions, model.predictions.corners[:, rows]
    left, _, right, _ = own = corners[:, (~boxes).sum() :]
    width, place = (right - left) / strips, np.tile(np.arange(strips), boxes.sum())
    own[0], own[2] = left + place * width, left + (place + 1) * width
    return replace(model, predictions=boxes_of(old.page[rows], old.label[rows], corners))


def test_one_fault_in_place_of_another_is_said_to_be(perfect):
    is_table = perfect.predictions.label == TABLE
    finding = compared(missing(perfect, 1, is_table), with_strips_of(perfect, is_table, 4)).findings[0]
    assert (finding["kind"], finding["outcome"], finding["intact_gain"]) == ("split", "worse", 0)
    assert finding["text"].endswith(f"were not intact before either ({is_table.sum()} were missed).")


def test_more_false_boxes_on_wrong_regions_are_named_and_open_no_second_regression(perfect, tmp_path):
    is_table = perfect.predictions.label == TABLE
    few, many = (with_strips_of(perfect, is_table, strips) for strips in (3, 8))
    (finding,) = compared(few, many).findings
    tables = is_table.sum()
    assert f"only a piece of a region went from {3 * tables} to {8 * tables}." in finding["text"]
    assert "mostly in Table boxes. The content is hardly worse off for it." in finding["text"]
    assert finding["text"].endswith(f"Of the {tables} regions concerned, none is intact (as before).")
    assert finding["kind"] == "split"
    store(tmp_path, [perfect, few, many])
    summary = weekly(tmp_path)
    assert ledger_of(summary) == [("open", "split", day(1))] and summary.ledger[0]["worsened"] == day(2)


def test_two_findings_do_not_count_the_same_regions(perfect):
    label, page = perfect.predictions.label, perfect.predictions.page
    fewer = missing(perfect, np.where(label == TABLE, 1, 0.15))
    findings = compared(perfect, missing(fewer, 1, fewer.predictions.page < 10)).findings
    assert [(each["kind"], each["class"]) for each in findings if each["class"]] == [("missed", "Table")]
    (rest,) = (each for each in findings if (each["kind"], each["class"]) == ("missed", None))
    assert "on the pages that both have boxes for" in rest["text"] and "(not counting Table)" in rest["text"]
    assert f"({rest['count']} of {((label != TABLE) & (page >= 10)).sum():,})" in rest["text"]


def test_missed_rules_harm_no_content_and_still_explain_a_drop(perfect):
    ruled = replace(perfect, meanings=replace(perfect.meanings, roles=perfect.meanings.roles | {"Table": "artifact"}))
    baseline = missing(ruled, 0.05, ruled.predictions.label == TEXT)
    (finding,) = compared(baseline, missing(baseline, 1, baseline.predictions.label == TABLE)).findings
    assert (finding["kind"], finding["class"]) == ("missed", "Table")


def test_every_way_has_words():
    assert set(WAY_WORDS) == {NAMING, *Way}


def test_one_candidate_follows_its_baseline(perfect):
    standings = compared(missing(perfect, 0.2), perfect).review.standings
    assert [each.model for each in standings] == ["model 0", "model 1"]


def test_a_large_fall_in_order_counts(perfect, tmp_path):
    order = np.arange(len(perfect.truth))
    ordered = replace(perfect, truth=replace(perfect.truth, order=order))
    models = [with_boxes(ordered, order=each) for each in (order, order[::-1])]
    comparison = compared(*models)
    (finding,) = comparison.findings
    assert comparison.verdict == "regressed" and finding["kind"] == "order"
    assert finding["text"].startswith("Order fell from 1.000 to 0.000: ")
    assert set(comparison.changes.query("metric == 'order'").scope) == {"benchmark", "slice"}
    assert set(comparison.changes.query("metric == 'intact'").scope) == {"benchmark", "slice", "class"}
    store(tmp_path, models)
    summary = weekly(tmp_path)
    assert summary.review.trends[0].series("order").tolist() == [1, 0]
    assert ledger_of(summary) == [("open", "order", day(1))]


def test_the_leaderboard_is_by_intact_and_above_the_findings(perfect, tmp_path):
    fewer = missing(perfect, 0.2)
    classless = with_a_class_of_its_own(fewer, "x1", fewer.predictions.label >= 0, perfect.meanings)
    compared(missing(perfect, 0.1), classless, merged_down_the_column(perfect)).write(tmp_path)
    models = json.loads((tmp_path / "comparison.json").read_bytes())["models"]
    assert [each["model"] for each in models] == ["model 2", "model 0", "model 1"]
    assert models[2]["fates"]["mistaken"] == 0 and models[2]["intact"] == result_of(classless).benchmark["intact"]
    for suffix in ("md", "html"):
        text = (tmp_path / f"comparison.{suffix}").read_text(encoding="utf-8")
        assert text.index("Best first, by Intact") < text.index("What changed, and why")


def doubled(model):
    boxes, rows = model.predictions, np.repeat(np.arange(len(model.predictions)), 2)
    return replace(model, predictions=boxes_of(boxes.page[rows], boxes.label[rows], boxes.corners[:, rows]))


def test_merges_do_not_seem_to_come_when_another_fault_goes(perfect):
    merged = merged_down_the_column(perfect)
    comparison = compared(doubled(merged), merged)
    assert [(each["kind"], each["outcome"]) for each in comparison.findings] == [("duplicate", "better")]
    runs = comparison.review.pairs[0].difference.ordered(worse=True)
    before, after = (np.unique(run.harms.region[run.harms.cause == Way.REGROUPED]) for run in runs)
    assert len(after) > 100 and len(np.setxor1d(before, after)) < len(after) / 10


def test_merges_that_went_with_their_boxes_are_no_gain(perfect):
    merged = merged_down_the_column(perfect)
    is_merging = ~np.isin(merged.predictions.area, perfect.predictions.area)
    comparison = compared(merged, missing(merged, 1, is_merging))
    assert comparison.verdict == "mixed" and "More regions go unread" in comparison.headline
    assert {each["outcome"] for each in comparison.findings} == {"worse"}
    assert "The verdict does not rest" not in " ".join(each["text"] for each in comparison.findings)


def test_the_order_of_rows_without_scores_decides_nothing(perfect):
    """AP ranks such boxes as they come, so the false ones first cost it much."""
    boxes, pages = perfect.predictions, np.arange(len(perfect.pages))
    stray = (pages, 0 * pages + TABLE, np.outer([0.0, 0, 20, 20], pages >= 0))
    parts = list(zip((boxes.page, boxes.label, boxes.corners), stray, strict=True))
    last, first = (
        replace(perfect, predictions=boxes_of(*(np.hstack(part[::step]) for part in parts))) for step in (1, -1)
    )
    comparison = compared(last, first)
    assert comparison.changes.query("metric == 'ap' and scope == 'class'")["change"].min() < 0
    assert comparison.verdict == "unchanged" and "mAP" not in comparison.headline


def test_without_scores_one_looser_box_does_not_fail_the_gate(perfect):
    boxes, corners = perfect.predictions, perfect.predictions.corners.copy()
    rarest = np.flatnonzero(boxes.label == np.bincount(boxes.label).argmin())[0]
    corners[3, rarest] += 0.6 * (corners[3, rarest] - corners[1, rarest])
    comparison = compared(perfect, replace(perfect, predictions=boxes_of(boxes.page, boxes.label, corners)))
    of_ap = comparison.changes.query("metric in ('ap', 'map')")
    assert of_ap["change"].min() < -0.01 and not of_ap["counts"].any()


def test_each_class_of_wrong_box_over_a_mixed_region_is_counted(perfect):
    pages = np.repeat(np.arange(len(perfect.pages)), 3)
    labels, corners = np.resize([TEXT, TABLE, PICTURE], len(pages)), np.outer([50.0, 40, 950, 960], pages >= 0)
    covered = replace(perfect, predictions=boxes_of(pages, labels, corners))
    harms = compared(perfect, covered).review.pairs[0].difference.candidate.harms
    text = np.flatnonzero(perfect.truth.label == TEXT)
    for label in (TABLE, PICTURE):
        assert np.isin(text, harms.region[(harms.cause == Way.CALLED) & (harms.predicted_label == label)]).mean() > 0.9


def with_specks(model, per_region):
    boxes = model.predictions
    rows = np.repeat(np.flatnonzero(boxes.label == TEXT), per_region)
    left, top, right, bottom = boxes.corners[:, rows]
    x = left + (right - left) * (1 + np.arange(len(rows)) % per_region) / 40
    specks = np.array([x, top + (bottom - top) * 0.4, x + 3, top + (bottom - top) * 0.6])
    page, label = np.append(boxes.page, boxes.page[rows]), np.append(boxes.label, 0 * rows + PICTURE)
    return replace(model, predictions=boxes_of(page, label, np.hstack([boxes.corners, specks])))


def test_specks_on_broken_text_are_not_its_pieces_and_hide_no_break(perfect):
    is_cut = (perfect.predictions.label == TEXT) & (perfect.predictions.page < 20)
    broken = with_strips_of(perfect, is_cut, 2)
    findings = compared(perfect, with_specks(broken, 3)).findings
    by_kind = {each["kind"]: each for each in findings}
    assert f"Such boxes went from 0 to {3 * (broken.predictions.label == TEXT).sum():,}." in by_kind["spurious"]["text"]
    assert by_kind["split"]["count"] == is_cut.sum() and "pieces count" not in by_kind["split"]["text"]


def test_a_region_is_counted_as_mixed_whichever_habit_has_it(perfect):
    """The boxes over whole pages are told as wrong ones, and still mix the pictures that they take in."""
    run = compared(perfect, called_pictures(perfect)).review.pairs[0].difference.candidate
    is_mixed = run.evaluation.fates.fate == MIXED
    assert is_mixed.any() and np.isin(np.flatnonzero(is_mixed), run.harms.region[run.harms.cause == Way.MERGED]).all()


def test_a_wrong_box_counts_though_another_over_the_same_regions_is_blamed(perfect):
    def covered(*labels):
        boxes, pages = perfect.predictions, np.repeat(np.arange(len(perfect.pages)), len(labels))
        page, label = np.append(boxes.page, pages), np.append(boxes.label, np.resize(labels, len(pages)))
        corners = np.hstack([boxes.corners, np.outer([50.0, 40, 950, 960], pages >= 0)])
        order = np.argsort(page, kind="stable")
        return replace(perfect, predictions=boxes_of(page[order], label[order], corners[:, order]))

    findings = compared(covered(TABLE), covered(TABLE, PICTURE)).findings
    assert {each["outcome"] for each in findings} == {"worse"}
    assert findings[0]["other_class"] == "Picture"


def over_every_page(model, layers):
    boxes, pages = model.predictions, np.repeat(np.arange(len(model.pages)), layers)
    page, label = np.append(boxes.page, pages), np.append(boxes.label, 0 * pages + PICTURE)
    corners, order = (
        np.hstack([boxes.corners, np.outer([0.0, 0, 1000, 1000], pages >= 0)]),
        np.argsort(page, kind="stable"),
    )
    return replace(model, predictions=boxes_of(page[order], label[order], corners[:, order]))


def test_more_boxes_on_regions_that_were_spoilt_anyway_are_the_cause_of_a_drop_in_cote(perfect, tmp_path):
    comparison = compared(over_every_page(perfect, 1), over_every_page(perfect, 3))
    finding = comparison.findings[0]
    assert (finding["kind"], finding["metric"], finding["count"]) == ("duplicate", "cote", len(perfect.truth))
    assert "now lie under more overlapping boxes than before. " in finding["text"]
    assert "none is intact (as before)" in finding["text"] and "regressed in its scores." in comparison.headline
    assert "unexplained" not in {each["kind"] for each in comparison.findings}
    comparison.write(tmp_path)
    assert 'class="worse" d=' in (tmp_path / "comparison.html").read_text(encoding="utf-8")


def test_fewer_boxes_are_no_gain_where_the_right_ones_went(perfect):
    only_wrong = over_every_page(missing(perfect, 1, perfect.predictions.label != PICTURE), 1)
    comparison = compared(over_every_page(perfect, 1), only_wrong)
    assert {each["outcome"] for each in comparison.findings} == {"worse"}
    assert "so their text is never read" in comparison.findings[0]["text"]
    assert "COTe rose" in comparison.headline and "More regions go unread" in comparison.headline


def test_the_headline_tells_a_loss_in_one_place_from_one_overall(perfect):
    in_first = perfect.pages.documents.index[perfect.predictions.page] == 0
    better, worse = missing(perfect, 1, in_first), missing(perfect, 0.6, ~in_first)
    assert "improved overall, but regressed in places." in compared(worse, better).headline
    assert "regressed overall, but improved in places." in compared(better, worse).headline


def test_the_headline_tells_better_content_from_lower_scores(perfect):
    boxes, rows = perfect.predictions, np.repeat(np.arange(len(perfect.predictions)), 3)
    left, top, right, bottom = boxes.corners[:, rows]
    third, is_text = np.arange(len(rows)) % 3, boxes.label[rows] == TEXT
    ends = [
        np.where(is_text, top + (bottom - top) * (third + step) / 3, edge) for step, edge in enumerate((top, bottom))
    ]
    own = is_text | (third == 0)
    corners = np.array([left, ends[0], right, ends[1]])[:, own]
    in_lines = replace(perfect, predictions=boxes_of(boxes.page[rows][own], boxes.label[rows][own], corners))
    headline = compared(missing(perfect, 0.3, boxes.label == TEXT), in_lines).headline
    assert "improved in its content, but regressed in some scores. F1 fell" in headline
    assert "regressed in its scores. F1 fell" in compared(perfect, in_lines).headline


def test_a_change_that_two_pages_make_names_them(perfect):
    page = perfect.predictions.page
    crowded = np.argsort(-np.bincount(page), kind="stable")[:2]
    is_kept = ~np.isin(page, crowded) | (np.diff(page, prepend=-1) > 0)
    (finding,) = compared(perfect, missing(perfect, 1, ~is_kept)).findings
    assert "Most of the change is on" in finding["text"]
    assert all(perfect.pages.names[each] in finding["text"] for each in crowded)
