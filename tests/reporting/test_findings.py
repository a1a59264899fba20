import json
import random

import numpy as np
import pytest

from layout_report import evaluate
from support.planting import PLANTERS, plant
from support.scenes import coco, messy_scene, results, tidy_scene

TEXT, TABLE = 1, 2


def planted(cause, seed, where, label=TABLE, rate=0.7):
    truth, predictions = tidy_scene(seed, documents=48)
    rng = random.Random(seed)

    def chosen(box, image):
        return label in (None, box["category_id"]) and where.items() <= image.items() and rng.random() < rate

    return truth, *plant(cause, truth, predictions, chosen)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cause", PLANTERS)
def test_a_planted_fault_is_the_only_finding(cause, seed):
    truth, predictions, count = planted(cause, seed, {"doc_category": "patents"}, rate=1 if cause == "merge" else 0.7)
    (finding,) = evaluate(truth, predictions).findings
    expected = {"kind": cause, "class": "Table", "slice": "doc_category=patents", "count": count}
    assert {key: finding[key] for key in expected} == expected
    assert finding["other_class"] == ("Picture" if cause == "wrong_class" else None)
    assert all(word in finding["text"] for word in ("patents", "Table", str(count)))
    patents = {image["file_name"] for image in truth["images"] if image["doc_category"] == "patents"}
    assert set() < set(finding["pages"]) <= patents


@pytest.mark.parametrize("cause", [cause for cause in PLANTERS if cause != "merge"])
def test_a_planted_fault_comes_first_amid_noise(cause):
    truth, predictions, _ = planted(cause, 0, {"doc_category": "patents"})
    rng = random.Random(0)
    for noise in PLANTERS:
        predictions, _ = plant(noise, truth, predictions, lambda box, image: rng.random() < 0.006)
    first = evaluate(truth, predictions).findings[0]
    assert (first["kind"], first["class"], first["slice"]) == (cause, "Table", "doc_category=patents")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "place"),
    [
        ({}, (None, None)),
        ({"collection": "laws_1"}, ("collection=laws_1", None)),
        ({"doc_name": "doc7.pdf"}, (None, "doc7.pdf")),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_place_is_named_only_as_widely_as_the_fault_goes(where, place, seed):
    (finding,) = evaluate(*planted("missed", seed, where, rate=0.9 if where else 0.2)[:2]).findings
    assert (finding["slice"], finding["document"]) == place


def test_a_fault_in_every_class_is_one_finding():
    truth, predictions, count = planted("missed", 0, {"doc_category": "laws"}, label=None, rate=0.4)
    (finding,) = evaluate(truth, predictions).findings
    assert (finding["class"], finding["slice"], finding["count"]) == (None, "doc_category=laws", count)


def test_a_perfect_model_has_no_finding_even_on_stacked_truth():
    truth, _ = messy_scene(0)
    assert evaluate(truth, [box | {"score": 1} for box in truth["annotations"]]).findings == []


def test_five_findings_lead_and_a_harmless_one_comes_last():
    truth, predictions = tidy_scene(0, documents=48)
    rng = random.Random(0)
    for number, cause in enumerate(PLANTERS):
        picks = lambda box, image, label=number % 4 + 1: rng.random() < (0.3 if box["category_id"] == label else 0.03)  # noqa: E731
        predictions, _ = plant(cause, truth, predictions, picks)
    *harmful, note = evaluate(truth, predictions).findings
    costs = [finding["cost"] for finding in harmful]
    assert len(costs) == 5
    assert costs == sorted(costs, reverse=True)
    assert (note["cost"], note["fate"]) == (0, "intact")


@pytest.mark.parametrize("cause", ["split", "merge"])
def test_text_regrouped_down_a_column_is_only_a_note(cause):
    truth, predictions, count = planted(cause, 0, {}, label=TEXT, rate=1)
    (note,) = evaluate(truth, predictions).findings
    assert (note["kind"], note["class"], note["count"], note["cost"]) == (cause, "Text", count, 0)
    assert "differ only in granularity" in note["text"]


def test_documents_shared_with_training_are_a_finding(tmp_path):
    truth, predictions, _ = planted("missed", 0, {"doc_category": "laws"}, label=None)
    seen = [
        image | {"file_name": f"other-{image['id']}.png"}
        for image in truth["images"]
        if image["doc_category"] != "laws"
    ]
    (tmp_path / "train.json").write_text(json.dumps(truth | {"images": seen, "annotations": []}))
    result = evaluate(truth, predictions, train=tmp_path / "train.json")
    (finding,) = [finding for finding in result.findings if finding["kind"] == "shared_documents"]
    unseen = evaluate(truth, predictions, only="doc_category=laws").benchmark["map"]
    assert finding["count"] == 32
    assert finding["cost"] == pytest.approx(result.benchmark["map"] - unseen)
    assert "mAP 1.000" in finding["text"]
    assert f"mAP {unseen:.3f}" in finding["text"]


def test_misses_that_are_only_doubted_say_so():
    truth, predictions = tidy_scene(0)
    doubted = [box | {"score": 0.2} if box["category_id"] == TABLE else box for box in predictions]
    result = evaluate(truth, doubted)
    assert "have a right box that scores below 0.25" in result.findings[0]["text"]
    assert result.report.diagnosis.fixes.best.recipe == {"threshold": 0.2}
    assert "below" not in evaluate(*planted("missed", 0, {})[:2]).findings[0]["text"]


@pytest.mark.slow
def test_boxes_of_one_class_that_take_in_their_neighbours_are_one_finding():
    pages = [[("Table", 10, 10, 40, 20), (below, 10, 34, 40, 24)] for below in ["Text", "Text", "Picture"] * 8]
    (finding,) = evaluate(coco(pages), results([[("Table", 10, 10, 40, 54)]] * 24)).findings
    assert (finding["kind"], finding["class"], finding["count"]) == ("merge", "Table", 24)
    assert finding["regions"] == 48
    assert "also take in 24 regions of another kind, mostly Text" in finding["text"]
    assert "All 24 have no box of their own" in finding["text"]


@pytest.mark.parametrize("seed", range(3))
def test_wrong_names_that_agree_by_chance_stay_in_the_one_finding(seed):
    rng = random.Random(seed)
    labels = [*range(11), *range(11), *[0, 1] * 100]
    boxes = [{"image_id": page, "category_id": label, "bbox": [0, 0, 50, 50]} for page, label in enumerate(labels)]
    called = [box | {"category_id": (box["category_id"] + rng.randrange(1, 11)) % 11} for box in boxes]
    called[10]["category_id"] = called[21]["category_id"] = 3
    assert [finding["other_class"] for finding in evaluate(boxes, called).findings] == [None]


@pytest.mark.parametrize(
    ("rename", "warned"), [({1: 3, 2: 1, 3: 4, 4: 2}, True), ({1: 2, 3: 2, 4: 2}, False), ({2: 3}, False), ({}, False)]
)
def test_classes_in_another_order_are_pointed_out(rename, warned):
    truth, predictions = tidy_scene(0)
    renamed = [box | {"category_id": rename.get(box["category_id"], box["category_id"])} for box in predictions]
    assert any("--classes" in caution for caution in evaluate(truth, renamed).report.cautions) == warned


CLASSES = ("Text", "Table", "Picture", "Section-header", "List-item")
COLUMNS = [("Text", x, y, 400, 200) for x in (50, 550) for y in (100, 400, 700)]
CONFIDENT = [(*box, {"score": 0.9}) for box in COLUMNS]


def scored(truth, predicted, model=CLASSES, **options):
    """Both sides have a list of boxes per page."""
    return evaluate(coco(truth, CLASSES, (1000, 1000)), coco(predicted, model, (1000, 1000)), **options)


def named(finding):
    return finding["kind"], finding["class"], finding["other_class"], finding["regions"]


def test_calling_everything_a_picture_is_one_finding_whatever_the_causes():
    whole_page, fitted = [("Picture", 0, 0, 1000, 1000)], [("Picture", *box[1:]) for box in COLUMNS]
    halves = [("Picture", x, y + half, 400, 90) for _, x, y, *_ in COLUMNS for half in (0, 110)]
    result = scored([COLUMNS] * 8, [whole_page, fitted, halves, COLUMNS + whole_page] * 2)
    assert {"merge", "wrong_class", "split"} <= set(result.errors["cause"])
    (finding,) = result.findings
    assert named(finding) == ("wrong_class", "Text", "Picture", 48)
    assert (finding["fate"], finding["intact_gain"]) == ("mistaken", 1)
    assert "36 of them have no box of the right kind, so their text is never read" in finding["text"]


def test_pages_without_any_box_are_pointed_out():
    (finding,) = scored([COLUMNS] * 5, [[], [], COLUMNS[1:], COLUMNS, COLUMNS]).findings
    assert "12 of them are on 2 pages with no output at all: check that the model ran on them" in finding["text"]


def test_a_class_of_a_few_boxes_cannot_lead():
    tables = [[*COLUMNS, ("Table", 50, 920, 400, 60)]] * 3
    result = scored(tables + [COLUMNS] * 17, [COLUMNS] * 10 + [COLUMNS[1:]] * 10)
    first, second = result.findings
    assert (named(first), named(second)) == (("missed", "Text", None, 10), ("missed", "Table", None, 3))
    assert second["map50_gain"] > first["map50_gain"]


def test_a_hit_that_cuts_off_the_ends_of_lines_comes_before_harmless_merges():
    predicted = [("Text", 50, 100, 400, 800), ("Text", 550, 100, 360, 200), *COLUMNS[4:]]
    clipped, note = scored([COLUMNS] * 4, [predicted] * 4).findings
    assert named(clipped) == ("clipped", "Text", None, 4)
    assert "lose the start or end of their lines (on 4 pages). F1 does not show this" in clipped["text"]
    assert (note["kind"], note["cost"]) == ("merge", 0)


def test_text_found_line_by_line_is_not_said_to_be_cut_off():
    lines = [("Text", 50, top, 400, 30) for top in (100, 185, 270)]
    (note,) = scored([COLUMNS] * 4, [lines + COLUMNS[1:]] * 4).findings
    assert (note["kind"], note["boxes"], note["fate"], note["cost"]) == ("split", 12, "intact", 0)


def test_a_gap_between_blocks_of_text_is_hedged():
    blocks = [("Text", 50, top, 400, 80) for top in (100, 220)]
    (finding,) = scored([COLUMNS] * 4, [blocks + COLUMNS[1:]] * 4).findings
    assert "or only the white around the lines" in finding["text"]


def test_a_column_that_is_boxed_twice_is_a_duplicate_and_the_weaker_box_is_blamed():
    column = [("Text", 50, 100, 400, 800, {"score": 0.8}), ("List-item", 50, 100, 400, 798, {"score": 0.3})]
    page = [*column, *[(*box, {"score": 0.9}) for box in COLUMNS[3:]], (*COLUMNS[3], {"score": 0.3})]
    result = scored([COLUMNS] * 4, [page] * 4)
    assert [named(finding) for finding in result.findings] == [("duplicate", "Text", "List-item", 16)]
    assert list(result.boxes.query("finding == 1")["score"]) == [0.3] * 8
    assert list(result.regions.query("finding == 1")["fate"]) == ["repeated"] * 16
    without = scored([COLUMNS] * 4, [page] * 4, min_score=0.5).benchmark["cote"]
    assert result.findings[0]["cote_gain"] == pytest.approx(without - result.benchmark["cote"])


def test_what_may_be_a_labels_slack_is_not_told_as_cut_off():
    truth = [("Text", 400, 20, 200, 25), ("Picture", 50, 100, 400, 200), *COLUMNS[1:]]
    predicted = [("Text", 470, 20, 60, 25), ("Picture", 120, 100, 260, 200), *COLUMNS[1:]]
    (finding,) = scored([truth] * 4, [predicted] * 4).findings
    assert (finding["regions"], finding["cost"]) == (8, pytest.approx(8 / 3 / 28))
    assert "may be only white space or ornament" in finding["text"]


def test_every_table_under_a_text_box_is_counted_whatever_else_the_box_holds():
    page = [("Table", *COLUMNS[0][1:]), ("Picture", 50, 310, 400, 80), *COLUMNS[1:]]
    fitted = [COLUMNS[0], *page[1:]]
    result = scored([page] * 12, [fitted] * 11 + [[("Text", 50, 100, 400, 290), *COLUMNS[1:]]])
    assert result.findings[0]["text"].startswith("All 12 Table regions")


def test_the_cells_of_a_flattened_table_are_no_harmless_merge():
    cells = [("Text", x, y, 150, 60) for x in (60, 260) for y in (110, 220)]
    page = [("Table", *COLUMNS[0][1:]), *cells, *COLUMNS[1:]]
    (finding,) = scored([page] * 2, [COLUMNS] * 2).findings
    assert named(finding) == ("wrong_class", "Table", "Text", 2)
    assert finding["cost"] == pytest.approx(10 / 20)


def test_small_picture_boxes_on_text_are_one_finding_whatever_else_befalls_it():
    specks = [("Picture", x + 20, y + down, 80, 12) for _, x, y, *_ in COLUMNS for down in (20, 60)]
    halves = [("Text", left, 100, 200, 200) for left in (50, 250)]
    findings = scored([COLUMNS] * 4, [halves + COLUMNS[1:] + specks] * 4).findings
    assert [(finding["kind"], finding["boxes"]) for finding in findings] == [("spurious", 48), ("split", 8)]


def test_one_surplus_box_missed_rules_and_a_caption_in_a_frame_are_no_findings():
    classes = (*CLASSES, "separator")
    page = [("Picture", *COLUMNS[0][1:]), ("Text", 50, 310, 400, 40), *COLUMNS[1:]]
    framed, wrapped = [("Picture", 45, 95, 410, 260), *page[1:]], [*page, ("Table", 545, 95, 410, 810)]
    truth = coco([[*page, ("separator", 50, 950, 900, 4)]] * 8, classes, (1000, 1000))
    result = evaluate(truth, coco([framed] * 3 + [wrapped] + [page[:-1]] * 4, classes, (1000, 1000)))
    assert [named(finding) for finding in result.findings] == [("missed", "Text", None, 4)]


@pytest.mark.parametrize("extra_height", [38, 40, 44])
def test_a_second_box_of_another_class_names_both_and_is_the_one_to_blame(extra_height):
    page = [("Section-header", 50, 20, 400, 40), *COLUMNS]
    predicted = [("Section-header", 50, 20, 400, 42), ("Text", 50, 20, 400, extra_height), *COLUMNS]
    result = scored([page] * 5, [predicted] * 4 + [page])
    (finding,) = result.findings
    assert named(finding) == ("duplicate", "Section-header", "Text", 4)
    assert finding["text"].startswith("4 of 5 Section-header regions are also labelled Text")
    assert set(result.boxes["class"].iloc[result.report.findings[0].boxes]) == {"Text"}


def test_a_wrong_class_within_one_role_is_found_though_the_content_is_intact():
    page = [("List-item", *COLUMNS[0][1:]), *COLUMNS[1:]]
    result = scored([page] * 6, [COLUMNS] * 5 + [page])
    assert result.benchmark["intact"] == 1
    assert [named(finding) for finding in result.findings] == [("wrong_class", "List-item", "Text", 5)]


def test_other_names_and_unlabelled_things_are_no_finding():
    predicted = [("header", 50, 10, 400, 20), ("figure_caption", *COLUMNS[0][1:]), *COLUMNS[1:]]
    assert scored([COLUMNS] * 4, [predicted] * 4, (*CLASSES, "header", "figure_caption")).findings == []


def test_one_or_two_boxes_are_a_finding_only_in_a_small_report():
    spoiled = [("Table", *COLUMNS[0][1:]), *COLUMNS[3:]]
    assert [finding["kind"] for finding in scored([COLUMNS], [spoiled]).findings] == ["missed", "wrong_class"]
    many = scored([COLUMNS] * 20, [spoiled] + [COLUMNS[1:]] * 5 + [COLUMNS] * 14)
    assert [finding["kind"] for finding in many.findings] == ["missed"]
    assert len(scored([COLUMNS] * 20, [COLUMNS[1:]] + [COLUMNS] * 19).findings) == 1


def test_reading_across_the_columns_is_a_finding(tmp_path):
    for name, order in (("truth", range(6)), ("model", (0, 2, 4, 1, 3, 5))):
        rows = [
            ",".join(map(str, (f"p{page}.png", *box, place)))
            for page in range(3)
            for box, place in zip(COLUMNS, order, strict=True)
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["image,label,x,y,width,height,order", *rows]))
    (finding,) = evaluate(tmp_path / "truth.csv", tmp_path / "model.csv").findings
    assert (finding["kind"], finding["count"], finding["intact_gain"]) == ("order", 15, 0)
    assert "12 of the jumps are between columns" in finding["text"]


def test_class_names_stay_as_they_are():
    classes = ("a|b {}", "c|d {0}")
    pages = [[(classes[0], 10, 10, 40, 20)], [(classes[1], 10, 10, 40, 20)]]
    (finding,) = evaluate(coco(pages, classes), results([pages[1]] * 2, classes)).findings
    assert finding["text"].startswith("The only a|b {} region is called c|d {0}")


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(10))
def test_findings_agree_with_the_tables_of_regions_and_boxes(seed, protocol):
    truth, predictions = messy_scene(seed, pages=2 + 3 * seed)
    for category, name in zip(truth["categories"], CLASSES, strict=False):
        category["name"] = name
    result = evaluate(truth, predictions, protocol=protocol)
    assert result.findings
    for finding, row in zip(result.report.findings, result.findings, strict=True):
        regions, boxes = result.regions.iloc[finding.regions], result.boxes.iloc[finding.boxes]
        first = regions if len(regions) else boxes
        assert row["pages"][0] == first["page"].iloc[0]
        assert first["page"].nunique() == row["page_count"]
        assert boxes["kept"].all()
        assert set(boxes["page"]) <= set(first["page"])
        assert not regions["ignored"].any()
        assert regions.index.is_unique
        assert len(boxes) or row["kind"] == "missed" or row["cost"] == 0
        assert row["fate"] is None or row["fate"] in set(regions["fate"].mode())
    harmed = np.nansum([row["intact_gain"] for row in result.findings])
    assert harmed <= 1 - result.benchmark["intact"] + 1e-9


def test_repeats_under_boxes_of_many_names_are_pooled_and_every_copy_is_blamed():
    body = COLUMNS[0][1:]
    copies = [["Picture", "List-item"], ["Table", "List-item"], ["List-item"]]
    predicted = [CONFIDENT + [(name, *body, {"score": 0.3}) for name in names] for names in copies]
    finding = scored([COLUMNS] * 3, predicted).findings[0]
    assert (finding["kind"], finding["regions"], finding["boxes"]) == ("duplicate", 3, 5)
    assert "are boxed twice or more" in finding["text"]


def test_a_narrow_cut_at_the_sides_of_text_may_be_the_labels_slack():
    (finding,) = scored([COLUMNS] * 8, [[("Text", 75, 100, 360, 200), *COLUMNS[1:]]] * 8).findings
    assert "may be only white space" in finding["text"]


def test_narrow_and_deep_cuts_are_one_finding_and_the_narrow_are_hedged():
    predicted = [("Text", 75, 100, 360, 200), ("Text", 50, 400, 340, 200), *COLUMNS[2:]]
    (finding,) = scored([COLUMNS] * 4, [predicted] * 4).findings
    assert "8 of 24 Text regions are cut short at a side (on 4 pages). 4 of them lose only a strip" in finding["text"]


def test_a_cut_that_f1_does_not_show_is_worth_no_f1():
    page = [("Text", 50, 60, 300, 30), *COLUMNS]
    findings = scored([page] * 4, [[("Text", 50, 60, 360, 240), *COLUMNS[1:]]] * 4).findings
    assert "F1 does not show this" in findings[0]["text"]
    assert findings[0]["f1_gain"] == 0


def test_a_table_with_boxes_on_its_cells_is_not_said_to_be_missed():
    cells = [("Text", x, y, 60, 20) for x in (60, 260) for y in (110, 220)]
    (finding,) = scored([[("Table", *COLUMNS[0][1:]), *COLUMNS[1:]]] * 3, [cells + COLUMNS[1:]] * 3).findings
    assert finding["text"].startswith("All 3 Table regions lie mostly under no box, with 12 Text boxes inside")


def test_classes_of_one_role_that_are_missed_alike_are_one_finding():
    classes = (*CLASSES, "graphic")
    pages = [[(name, *COLUMNS[0][1:]), *COLUMNS[1:]] for name in ["Picture"] * 15 + ["graphic"] * 3]
    result = evaluate(coco(pages, classes, (1000, 1000)), coco([COLUMNS[1:]] * 18, classes, (1000, 1000)))
    assert [finding["regions"] for finding in result.findings] == [18]


def test_a_note_needs_three_regions():
    merged = [("Text", 50, 100, 400, 500), *COLUMNS[2:]]
    findings = scored([COLUMNS] * 4, [merged] + [COLUMNS[1:]] * 3).findings
    assert [finding["kind"] for finding in findings] == ["missed"]


def test_one_confident_box_over_regions_that_have_their_own_is_one_mishap():
    wrapped = [*[(*box, {"score": 0.4}) for box in COLUMNS], ("Text", 50, 100, 400, 800, {"score": 0.9})]
    findings = scored([COLUMNS] * 4, [wrapped] + [CONFIDENT[1:]] * 3).findings
    assert [finding["kind"] for finding in findings] == ["missed"]


def test_text_under_a_picture_and_a_table_goes_with_the_commoner_habit():
    picture, table = ("Picture", 0, 0, 1000, 1000, {"score": 0.5}), ("Table", 5, 5, 990, 990, {"score": 0.3})
    (finding,) = scored([COLUMNS] * 3 + [[]], [[picture]] * 2 + [[*CONFIDENT, picture, table], [picture]]).findings[:1]
    assert named(finding) == ("wrong_class", "Text", "Picture", 18)
    assert "The boxes all cover most of the page." in finding["text"]


def test_tables_in_pieces_of_text_are_one_finding_however_much_white_they_have():
    truth = [("Table", *COLUMNS[0][1:]), *COLUMNS[1:]]
    _, left, top, width, height = truth[0]

    def rows(share):
        return [("Text", left, top + row * height / 4, width, share * height / 4) for row in range(4)]

    (finding,) = scored([truth] * 6, [rows(share) + COLUMNS[1:] for share in (0.9, 0.45) * 3]).findings
    assert finding["text"].startswith(
        "All 6 Table regions are cut into boxes called Text, so their rows and columns are lost (24 boxes on 6 pages)."
    )


def test_a_detector_of_tables_is_said_to_have_no_class_for_the_rest():
    page = [("Table", *COLUMNS[0][1:]), ("Picture", *COLUMNS[1][1:]), *COLUMNS[2:]]
    tables = coco([page[:1]] * 4, ("Table",), (1000, 1000))
    texts = [finding["text"] for finding in evaluate(coco([page] * 4, CLASSES, (1000, 1000)), tables).findings]
    assert "The model has no class Text or Picture." in texts[0]


def test_a_mishap_in_each_of_three_classes_is_no_habit():
    pages = [[(name, *COLUMNS[0][1:]), *COLUMNS[1:]] for name in ("Text", "Table", "Picture")] + [COLUMNS] * 17
    predicted = [page[1:] for page in pages[:3]] + [[*COLUMNS, COLUMNS[2]]] * 17
    assert [finding["kind"] for finding in scored(pages, predicted).findings] == ["duplicate"]


def test_the_largest_region_of_a_merge_shares_its_box_even_where_that_is_a_hit():
    page = [("Text", 50, 100, 400, 300), ("Text", 50, 410, 400, 40)]
    (note,) = scored([page] * 3, [[("Text", 50, 100, 400, 350)]] * 3).findings
    assert note["text"].startswith("6 Text regions share a box with a neighbour (3 boxes on 3 pages)")


def test_document_pages_are_judged_by_their_content_under_any_protocol():
    merged = [("Text", 50, 100, 900, 200), *COLUMNS[1:3], *COLUMNS[4:]]
    truth, boxes = (coco([page] * 4, CLASSES, (1000, 1000)) for page in (COLUMNS, merged))
    coco_rules, voc_rules = (evaluate(truth, boxes, protocol=name).findings[0] for name in ("coco", "voc"))
    assert voc_rules["fate"] == coco_rules["fate"] == "mixed"


def test_where_nothing_recurs_the_largest_fault_is_told():
    page = [("Text", 50, 20, 300, 20), ("Text", 800, 20, 100, 20), ("Table", *COLUMNS[0][1:]), *COLUMNS[1:]]
    predicted = [("Text", 50, 20, 850, 20), ("Table", 50, 100, 280, 200), *COLUMNS[1:]]
    (finding,) = scored([page] * 10, [predicted] + [page] * 9).findings
    assert finding["text"].startswith("Of several small faults, this is the largest. 1 of 10 Table regions has a part")


def test_text_is_mixed_in_a_box_of_text_that_holds_mostly_pictures():
    page = [*(("Picture", *box[1:]) for box in COLUMNS), ("Text", 50, 20, 400, 40), ("Text", 550, 20, 400, 40)]
    findings = scored([page] * 3, [[*page, ("Text", 0, 0, 1000, 1000)]] * 3).findings
    assert sorted((finding["fate"], finding["regions"]) for finding in findings) == [("mixed", 6), ("mixed", 18)]


def test_boxes_over_both_columns_are_said_to_span_them():
    (finding,) = scored([COLUMNS] * 3, [[("Text", 50, 100, 900, 800)]] * 3).findings
    assert "The boxes span columns of text. The boxes cover most of a page." in finding["text"]


def test_a_page_in_one_box_is_more_than_a_difference_of_granularity():
    page = [("Text", 50, y, 900, 200) for y in (100, 400, 700)]
    (note,) = scored([page] * 3, [[("Text", 50, 100, 900, 800)]] * 3).findings
    assert "the page's structure is lost" in note["text"] and "granularity" not in note["text"]


def test_missed_page_numbers_are_said_to_be_small_and_count_a_third():
    (finding,) = scored([[*COLUMNS, ("Text", 490, 950, 20, 15)]] * 9, [COLUMNS] * 9).findings
    assert "All of them are as small as a page number." in finding["text"]
    assert finding["cost"] == pytest.approx(9 / 3 / 63)


def test_a_class_of_which_nothing_is_intact_is_named():
    page = [("Picture", *COLUMNS[0][1:]), *COLUMNS[1:]]
    findings = scored([page] * 5, [COLUMNS[1:]] * 3 + [COLUMNS] * 2).findings
    assert findings[0]["text"].startswith("3 of 5 Picture regions are missed")
    assert "None of the 5 Picture regions comes out intact." in findings[0]["text"]


def test_one_box_is_no_habit():
    across = [("Text", 50, 100, 900, 500), COLUMNS[2], COLUMNS[5]]
    findings = scored([COLUMNS] * 30, [across] + [COLUMNS[1:]] * 10 + [COLUMNS] * 19).findings
    assert [each["kind"] for each in findings] == ["missed"]
