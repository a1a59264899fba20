"""`rank`, from files to what it says and writes."""

import json
import math

import openpyxl
import pytest
import typer
from typer.testing import CliRunner

from layout_report import InputError, OutputError, evaluate
from layout_report.reporting.api.rank import rank
from layout_report.reporting.cli.rank import rank as rank_command
from support.browser import opened, serious_violations
from support.scenes import coco, results

PAGES = 12
REGIONS = [
    *(("Text", 10, 10 + 20 * row, 80, 12) for row in range(6)),
    ("Table", 10, 130, 80, 25),
    ("Picture", 10, 165, 80, 25),
]


def write_engine(path, change=lambda page, row, label: label, more=(), scale=1, columns="score"):
    """`change` gives each region's predicted class, or None for no box. `more` are boxes on every page."""
    lines = [f"image,label,x1,y1,x2,y2,{columns}"]
    for page in range(PAGES):
        boxes = [(change(page, row, label), *box, 0.9) for row, (label, *box) in enumerate(REGIONS)]
        for row, (label, x, y, width, height, score) in enumerate([*boxes, *more]):
            corners = ",".join(str(scale * side) for side in (x, y, x + width, y + height))
            lines += [f"p{page + 1}.png,{label},{corners},{row if columns == 'order' else score}"] * bool(label)
    path.write_text("\n".join(lines))
    return path


def missing(*rows):
    return lambda page, row, label: None if row in rows else label


@pytest.fixture
def truth(tmp_path):
    content = coco([[(*region, {"order": row}) for row, region in enumerate(REGIONS)]] * PAGES, size=(100, 200))
    (tmp_path / "truth.json").write_text(json.dumps(content))
    return tmp_path / "truth.json"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "engines").mkdir()
    return tmp_path / "engines"


@pytest.fixture
def good(folder):
    return write_engine(folder / "good.csv", missing(6))


@pytest.fixture
def poor(folder):
    return write_engine(folder / "poor.csv", missing(0, 1, 2))


def column(ranking, key):
    return [row[key] for row in ranking.ranking]


def test_it_names_the_better_engine_and_why_and_where_the_other_is_better(truth, good, poor):
    ranking = rank(truth, poor, good)
    assert ranking.headline == (
        "Choose good.csv: 87.5% of the regions come out intact, against 62.5% for poor.csv. "
        "poor.csv is better on Table regions."
    )
    assert (ranking.winner, column(ranking, "rank")) == ("good.csv", [1, 2])


def test_a_gap_on_few_pages_is_a_tie_with_the_pages_that_would_settle_it(truth, folder, good):
    close = write_engine(folder / "close.csv", lambda page, row, label: None if row == 6 or page < 3 > row else label)
    ranking = rank(truth, good, close)
    assert (ranking.winner, column(ranking, "rank")) == (None, [1, 1])
    assert "are tied" in ranking.headline
    assert "more pages would settle it, at a rough guess" in ranking.headline
    assert "unlikely to settle it" in rank(truth, good, good).headline


def test_each_engine_gets_its_own_threshold_unless_one_is_given(truth, folder, good):
    noisy = write_engine(folder / "noisy.csv", more=[("Text", 10, 10, 80, 112, 0.42)])
    best = rank(truth, good, noisy).ranking[0]
    assert (best["name"], best["min_score"], best["intact"]) == ("noisy.csv", 0.45, 1)
    assert rank(truth, good, noisy, min_score=0.25).winner == "good.csv"
    assert rank(truth, good, {"predictions": noisy, "min_score": 0.25}).winner == "good.csv"


def test_a_threshold_gets_no_credit_on_the_page_that_chose_it(truth, good, poor):
    poor.write_text(poor.read_text() + "\np1.png,Text,10,10,90,22,0.1")
    row = rank(truth, good, poor).ranking[1]
    assert row["min_score"] == 0.1
    assert row["intact"] == 0.625 < evaluate(truth, poor, min_score=0.1).benchmark["intact"]


def test_an_engine_without_classes_is_compared_like_for_like(truth, folder):
    named = write_engine(folder / "named.csv", lambda page, row, label: "Text")
    blocks = write_engine(folder / "blocks.csv", lambda page, row, label: "block" * (row > 0))
    ranking = rank(truth, blocks, named)
    assert column(ranking, "intact") == [0.75, 0.875]
    assert ranking.headline.startswith("Choose named.csv: 100.0% ")
    assert "with classes set aside" in ranking.headline
    assert any("blocks.csv does not say what its boxes hold" in caution for caution in ranking.cautions)


def test_an_engine_without_classes_can_still_win(truth, folder, poor):
    assert rank(truth, poor, write_engine(folder / "blocks.csv", lambda *_: "block")).winner == "blocks.csv"


@pytest.mark.parametrize("by", ["f1", "map"])
def test_an_undefined_figure_is_last(truth, folder, good, poor, by):
    ranking = rank(truth, write_engine(folder / "blocks.csv", lambda *_: "block"), poor, good, by=by)
    assert (ranking.ranking[2]["name"], ranking.ranking[2]["rank"]) == ("blocks.csv", 3)
    assert math.isnan(ranking.ranking[2][by])
    assert any("placed last" in caution for caution in ranking.cautions)


@pytest.mark.parametrize("by", ["intact", "cote", "f1", "map", "order"])
def test_pages_without_output_count_against_an_engine_and_are_named(truth, folder, by):
    whole = write_engine(folder / "whole.csv", columns="order")
    half = write_engine(folder / "half.csv", lambda page, row, label: label * (page > 7), columns="order")
    ranking = rank(truth, half, whole, by=by)
    assert ranking.winner == "whole.csv"
    assert ranking.ranking[1]["pages_without_output"] == [f"p{page}.png" for page in range(1, 9)]
    assert any("half.csv has no boxes on 8 pages" in caution and "p1.png" in caution for caution in ranking.cautions)


def test_a_figure_that_one_engine_has_or_none_makes_no_winner(truth, folder, good, poor):
    ranking = rank(truth, good, write_engine(folder / "ordered.csv", columns="order"), by="order")
    assert ranking.winner is None
    assert ranking.headline.startswith("Only ordered.csv has")
    ranking.write(folder / "out")
    with pytest.raises(InputError, match="needs a reading order"):
        rank(truth, good, poor, by="order")


def test_the_truth_among_the_engines_is_pointed_out(truth, good):
    assert rank(truth, good, truth).cautions[0] == "truth.json is the truth itself, so it is perfect."


@pytest.mark.parametrize("listed", [["big.csv"], ["big.toml"], ["big.csv", "big.toml"]])
def test_options_beside_an_engine_apply_however_it_is_listed(truth, folder, good, listed):
    write_engine(folder / "big.csv", lambda page, row, label: label.replace("Table", "Tabelle"), scale=3)
    options = "name = 'Big'\nprediction-size = '300%'\nmin_score = 0.5\n[class_map.predictions]\nTabelle = 'Table'"
    (folder / "big.toml").write_text(options, encoding="utf-8-sig")
    ranking = rank(truth, good, *(folder / name for name in listed))
    assert column(ranking, "name") == ["Big", "good.csv"]
    assert (ranking.ranking[0]["intact"], ranking.ranking[0]["min_score"]) == (1, 0.5)


def test_what_else_a_glob_lists_is_left_out_and_named(truth, folder, good, poor):
    (folder / "README.md").write_text("Two engines.")
    (folder / "classes.toml").write_text("[truth]\nTable = ''")
    (folder / "other.toml").write_text("predictions = 'poor.csv'\nname = 'Other'")
    ranking = rank(truth, sorted(folder.iterdir()))
    assert column(ranking, "name") == ["good.csv", "Other"]
    assert [caution.split()[0] for caution in ranking.cautions[-2:]] == ["README.md", "classes.toml"]
    mapped = rank(truth, sorted(folder.iterdir()), class_map=folder / "classes.toml")
    assert mapped.ranking[0]["intact"] == 1
    assert not any("not an engine, and was not used" in caution for caution in mapped.cautions)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("poor", "min_scor = 0.5", "poor.toml: an engine has no option 'min_scor'. Did you mean min_score"),
        ("poor", "name = Poor", "poor.toml is not valid TOML"),
        ("poor", "box_format = 'wxyz'", "poor.toml: --box-format cannot be 'wxyz'"),
        ("poor", "min_score = 'high'", "poor.toml: min_score takes a number"),
        ("poor", "min_score = true", "poor.toml: min_score takes a number"),
        ("poor", "min_score = { Tabel = 0.5 }", "poor.toml: min_score names 'Tabel'"),
        ("poor", "classes = 'names.txt'", "poor.toml, classes: there is no file"),
        ("poor", "predictions = 3", "poor.toml, predictions: give a path"),
        ("stray", "name = 'Stray'", "nothing beside it is named stray"),
    ],
)
def test_a_bad_file_of_options_is_named(truth, folder, good, poor, name, text, message):
    (folder / f"{name}.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        rank(truth, *folder.iterdir())


def test_one_engine_or_an_unknown_figure_is_refused(truth, good, poor):
    with pytest.raises(InputError, match="two or more"):
        rank(truth, good)
    with pytest.raises(InputError, match="Choose from intact"):
        rank(truth, good, poor, by="precision")


def test_the_command_writes_four_files_that_agree(truth, good, poor, tmp_path):
    app = typer.Typer()
    app.command()(rank_command)
    done = CliRunner().invoke(app, [*map(str, (truth, poor, good)), "-o", str(tmp_path / "out")])
    content = json.loads((tmp_path / "out/ranking.json").read_text())
    book = openpyxl.load_workbook(tmp_path / "out/ranking.xlsx")
    cells = " ".join(str(cell) for row in book["Summary"].values for cell in row)
    texts = [(tmp_path / f"out/ranking.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "md")]
    texts[0] = texts[0].replace('<span class="grounds">', "")
    assert all(content["headline"] in text for text in (done.output, cells, *texts))
    assert content["reasons"][0].startswith("Of the 96 regions, poor.csv has more lost (36 against 12).")
    assert content["ranking"][0].keys() >= {"name", "rank", "intact", "cote", "f1", "map", "order", "min_score"}
    assert content["ranking"][0]["order"] is None
    assert [row["better"] for row in content["scopes"]] == [[], ["poor.csv"], []]


def test_writing_replaces_only_an_earlier_ranking(truth, good, poor, tmp_path):
    ranking = rank(truth, good, poor)
    assert ranking.write(tmp_path) == ranking.write(tmp_path, max_html_mb=0.03)
    assert (tmp_path / "ranking.html").stat().st_size <= 30_000
    (good.parent / "ranking.md").write_text("Mine")
    with pytest.raises(OutputError):
        ranking.write(good.parent)
    assert (good.parent / "ranking.md").read_text() == "Mine"


@pytest.mark.slow
def test_the_pages_stand_side_by_side_in_a_browser(truth, good, poor, tmp_path):
    html, *_ = rank(truth, {"predictions": good, "name": "<b>Good"}, poor).write(tmp_path / "out")
    with opened(html) as page:
        captions = page.locator(".spread figcaption").all_inner_texts()
        assert captions[:2] == ["<b>Good: 7 of 8 intact", "poor.csv: 5 of 8 intact"]
        assert serious_violations(page) == []
        page.locator("a.example").last.click()
        assert "poor.csv: " in page.wait_for_selector("dialog[open]").inner_text()


def test_a_tie_of_three_says_which_of_them_more_pages_would_rule_out(truth, folder, good):
    twin = write_engine(folder / "twin.csv", missing(6))
    close = write_engine(folder / "close.csv", lambda page, row, label: None if row == 6 or page < 3 > row else label)
    assert "more pages would leave only good.csv and twin.csv" in rank(truth, close, twin, good).headline


def test_advice_to_pass_an_option_says_how_to_give_it_to_one_engine(truth, good):
    with pytest.raises(InputError, match="For one engine alone, set classes in a TOML file"):
        rank(truth, good, [{"image_id": 1, "category_id": 70, "bbox": [10, 10, 80, 12], "score": 0.9}])


def test_data_is_named_by_its_place_and_scores_out_of_reach_are_pointed_out(truth):
    boxes = results([REGIONS] * PAGES)
    ranking = rank(truth, [box | {"score": 0.001} for box in boxes], boxes)
    assert ranking.winner == "Engine 2"
    assert ranking.cautions[0].startswith("No box of Engine 1 reaches a score of 0.25.")
    assert rank(truth, [{"predictions": []}, {"predictions": boxes, "name": "Ours"}]).winner == "Ours"


def in_a_circle(folder, pages_with_wrong_classes):
    """`named` misses two regions and `blocks` one. `wrong` misses none, and on some pages mistakes four."""

    def wrong(page, row, label):
        return "Picture" if row < 4 and page < pages_with_wrong_classes else label

    return [
        write_engine(folder / "named.csv", missing(0, 1)),
        write_engine(folder / "blocks.csv", lambda page, row, label: "block" * (row > 0)),
        write_engine(folder / "wrong.csv", wrong),
    ]


@pytest.mark.parametrize(("pages", "ranks"), [(PAGES, [1, 1, 1]), (7, [1, 2, 3])])
def test_gaps_that_go_round_in_a_circle_are_told_as_they_are(truth, folder, pages, ranks):
    ranking = rank(truth, in_a_circle(folder, pages))
    assert (ranking.winner, column(ranking, "rank")) == (None, ranks)
    assert column(ranking, "name") == ["wrong.csv", "blocks.csv", "named.csv"]
    assert "tied" not in ranking.headline
    assert "wrong.csv is clearly ahead of blocks.csv (100.0% against 87.5%, with classes set aside)" in ranking.headline
    assert ("named.csv is clearly ahead of wrong.csv" in ranking.headline) == (pages == PAGES)
    gaps = json.loads(ranking.write(folder / "out")[-1].read_text())["gaps"]
    assert [gap["gap"] > 0 for gap in gaps if gap["clear"]] == [True] * (3 if pages == PAGES else 2)


def test_a_circle_further_down_leaves_the_winner(truth, folder):
    ranking = rank(truth, write_engine(folder / "whole.csv"), *in_a_circle(folder, PAGES))
    assert (ranking.winner, column(ranking, "rank")) == ("whole.csv", [1, 2, 2, 2])
    assert any("have no true order" in caution for caution in ranking.cautions)


def test_engines_with_a_clear_gap_are_not_called_tied(truth, folder):
    uneven = write_engine(folder / "uneven.csv", lambda page, row, label: None if page < 3 and row < 3 else label)
    steady = write_engine(folder / "steady.csv", missing(0))
    behind = write_engine(folder / "behind.csv", lambda page, row, label: None if row < 1 + (page < 8) else label)
    ranking = rank(truth, uneven, steady, behind)
    assert column(ranking, "rank") == [1, 1, 3]
    assert "tied" not in ranking.headline and "steady.csv is clearly ahead of behind.csv" in ranking.headline


@pytest.mark.parametrize("own", ["'0.4,table=0.95'", "{ '*' = 0.4, table = 0.95 }", "'recipe.json'"])
def test_an_engine_has_thresholds_by_class_as_in_evaluate(truth, folder, good, poor, own):
    recipe = {"format_version": 1, "min_score": 0.4, "class_min_scores": {"Table": 0.95}, "classes": {}}
    (folder / "recipe.json").write_text(json.dumps(recipe))
    (folder / "poor.toml").write_text(f"min_score = {own}")
    first, second = rank(truth, good, poor, min_score={"Picture": 0.95}).ranking
    assert (first["intact"], first["class_min_scores"]) == (0.75, {"Picture": 0.95})
    assert (second["min_score"], second["class_min_scores"]) == (0.4, {"Table": 0.95})
    assert second["intact"] == evaluate(truth, poor, min_score="0.4,table=0.95").benchmark["intact"] == 0.5


def test_the_command_takes_thresholds_by_class_and_shows_them(truth, good, poor, tmp_path):
    app = typer.Typer()
    app.command()(rank_command)
    arguments = [*map(str, (truth, poor, good)), "-o", str(tmp_path / "out"), "--min-score", "0.4,table=0.8"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert "Table=0.8" in (tmp_path / "out/ranking.md").read_text(encoding="utf-8")


def test_a_keyword_of_evaluate_that_rank_cannot_honour_is_refused():
    with pytest.raises(TypeError, match="train"):
        rank({}, [], [], train="train.json")
