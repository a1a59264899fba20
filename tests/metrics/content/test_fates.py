"""A small scene for each rule, on a page of 1,000 pixels, whose margin is 10."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from layout_report.metrics.content.fates import FATES, INTACT, MIXED, NO_FATE, REPEATED, count_fates, fates_of
from layout_report.metrics.content.roles import ANY, FORMULA, ROLES, TABLE, TEXT, number_roles
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.settings import Settings
from layout_report.reporting.taxonomy.vocabulary import roles
from support.coco_data import load

LEFT, RIGHT, BELOW = (100, 100, 400, 300), (450, 100, 750, 300), (100, 320, 400, 520)
ACROSS, DOWN = (100, 100, 750, 300), (100, 100, 400, 520)
TOP_HALF, BOTTOM_HALF = (100, 100, 400, 200), (100, 200, 400, 300)
TAG, LINE, BLOCK = (100, 100, 140, 120), (160, 100, 500, 120), (160, 100, 500, 300)
INNER = (150, 150, 300, 200)
L_SHAPE = (*LEFT, {"ring": [(100, 100), (400, 100), (400, 180), (200, 180), (200, 300), (100, 300)]})


def text(box):
    return ("text", *box)


def table(box):
    return ("table", *box)


def formula(box):
    return ("formula", *box)


def picture(box):
    return ("picture", *box)


SCENES = {
    "no box": ([text(LEFT)], [], "lost"),
    "under half": ([text(LEFT)], [text((100, 100, 400, 190))], "lost"),
    "text called a picture": ([text(LEFT)], [picture(LEFT)], "mistaken"),
    "an unknown class": ([text(LEFT), ("stamp", *RIGHT)], [("stamp", *LEFT), ("seal", *RIGHT)], "mistaken mistaken"),
    "a model without classes": ([text(LEFT), table(RIGHT)], [("any", *LEFT), ("any", *RIGHT)], "intact intact"),
    "two columns in a box": ([text(LEFT), text(RIGHT)], [text(ACROSS)], "mixed mixed"),
    "one column in a box": ([text(LEFT), text(BELOW)], [text(DOWN)], "intact intact"),
    "one unit in a box": ([text((*LEFT, {"unit": 1})), text((*RIGHT, {"unit": 1}))], [text(ACROSS)], "intact intact"),
    "a picture with its caption": ([picture(LEFT), text(BELOW)], [picture(DOWN)], "mixed mistaken"),
    "an ornament in text, under a picture's box": ([text(LEFT), picture(INNER)], [picture(LEFT)], "mistaken mixed"),
    "a heading with its number": ([text(TAG), text(LINE)], [text((100, 100, 500, 120))], "intact intact"),
    "a formula with its number": ([formula(TAG), formula(BLOCK)], [formula((100, 100, 500, 300))], "intact intact"),
    "a formula's number called text": ([formula(TAG), formula(BLOCK)], [text(TAG), text(BLOCK)], "intact mistaken"),
    "a hanging number with its paragraph": ([text(TAG), text(BLOCK)], [text((100, 100, 500, 300))], "intact intact"),
    "a line number with its paragraph": (
        [text((100, 200, 140, 220)), text(BLOCK)],
        [text((100, 100, 500, 300))],
        "mixed mixed",
    ),
    "a cell under a piece of its table": (
        [table(LEFT), text((110, 110, 200, 150))],
        [table((100, 100, 400, 190))],
        "lost intact",
    ),
    "two numbers in a box": ([text(TAG), text((160, 100, 200, 120))], [text((100, 100, 200, 120))], "mixed mixed"),
    "two tables in a box": ([table(LEFT), table(BELOW)], [table(DOWN)], "mixed mixed"),
    "a table's box grazes its note": (
        [table(LEFT), text((100, 302, 400, 312))],
        [table((100, 100, 400, 306.5))],
        "intact lost",
    ),
    "a rule within the box": ([text(LEFT), ("artifact", 100, 305, 400, 308)], [text(DOWN)], "intact none"),
    "a crowd within the box": ([text(LEFT), text((*RIGHT, {"crowd": True}))], [text(ACROSS)], "intact none"),
    "two boxes": ([text(LEFT)], [text(LEFT), text(LEFT)], "repeated"),
    "a block and its halves": ([text(LEFT)], [text(LEFT), text(TOP_HALF), text(BOTTOM_HALF)], "repeated"),
    "text cut down the middle": ([text(LEFT)], [text((100, 100, 250, 300)), text((250, 100, 400, 300))], "broken"),
    "text cut across": ([text(LEFT)], [text(TOP_HALF), text(BOTTOM_HALF)], "intact"),
    "text in lines, the last one short": (
        [text((100, 100, 400, 176))],
        [text((100, top, 400 if top < 160 else 200, top + 16)) for top in (100, 120, 140, 160)],
        "intact",
    ),
    "centred lines, far apart": (
        [text((100, 100, 400, 270))],
        [text((180, 100, 320, 125)), text((235, 178, 265, 192)), text((100, 245, 400, 270))],
        "intact",
    ),
    "text in lines, one of them missed": (
        [text((100, 100, 400, 196))],
        [text((100, top, 400, top + 16)) for top in (100, 120, 160, 180)],
        "clipped",
    ),
    "only the first and last lines": ([text(LEFT)], [text((100, 100, 400, 116)), text((100, 284, 400, 300))], "lost"),
    "a line left out": ([text(LEFT)], [text((100, 100, 400, 190)), text((100, 214, 400, 300))], "clipped"),
    "a table cut across": ([table(LEFT)], [table(TOP_HALF), table(BOTTOM_HALF)], "broken"),
    "a whole table and a scrap": ([table(LEFT)], [table(LEFT), table(INNER)], "intact"),
    "letters cut off every line": ([text(LEFT)], [text((100, 100, 380, 300))], "clipped"),
    "only the margin cut off": ([text(LEFT)], [text((110, 110, 390, 290))], "intact"),
    "nested, both found": ([picture(LEFT), text(INNER)], [picture(LEFT), text((148, 147, 303, 204))], "intact intact"),
    "nested, the outer found": ([picture(LEFT), text(INNER)], [picture(LEFT)], "intact mistaken"),
    "a table's cell": ([table(LEFT), text(INNER)], [table(LEFT)], "intact intact"),
    "a table's cell, in a picture": ([table(LEFT), text(INNER)], [picture(LEFT)], "mistaken mistaken"),
    "nested, the inner twice": ([picture(LEFT), text(INNER)], [picture(LEFT), *[text(INNER)] * 2], "intact repeated"),
    "twins": ([text(LEFT), text(LEFT), table(LEFT)], [table(LEFT), text(LEFT), text(LEFT)], "intact intact intact"),
    "a polygon's shape is covered": (
        [text(L_SHAPE)],
        [text((100, 100, 400, 180)), text((100, 180, 200, 300))],
        "intact",
    ),
    "a polygon has a margin all round": (
        [picture(L_SHAPE)],
        [picture((*LEFT, {"ring": [(110, 110), (390, 110), (390, 170), (190, 170), (190, 290), (110, 290)]}))],
        "intact",
    ),
    "a polygon misses what its box holds": ([picture((220, 200, 400, 300))], [picture(L_SHAPE)], "lost"),
    "no area on the page": ([text((5, 5, 5, 90)), text((1100, 0, 1200, 90))], [text(LEFT)], "none none"),
    "partly off the page": ([text((900, 100, 1400, 300))], [text((900, 100, 1000, 300))], "intact"),
    "no truth": ([], [text(LEFT)], ""),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene(scene_of, name):
    truth, predictions, expected = SCENES[name]
    assert [(*FATES, "none")[fate] for fate in fates_of(scene_of([truth], [predictions])).fate] == expected.split()


@pytest.mark.parametrize(
    ("predictions", "box", "other", "share"),
    [
        ([], -1, -1, 1),
        ([text((100, 100, 400, 155))], 0, -1, 0.75),
        ([text((100, 100, 400, 155)), picture(LEFT)], 1, -1, 0.75),
        ([text(LEFT), text(ACROSS)], 1, 1, 1),
        ([text((100, 100, 400, 245)), text(LEFT)], 0, -1, 0.75),
        ([text((100, 100, 180, 300)), text((180, 100, 400, 300))], 1, -1, 0.25),
        ([text((100, 100, 400, 245))], 0, -1, 0.25),
        ([text(LEFT)], -1, -1, 0),
    ],
)
def test_the_blame(scene_of, predictions, box, other, share):
    fates = fates_of(scene_of([[text(LEFT), text(RIGHT)]], [predictions]))
    assert (fates.box[0], fates.other[0], fates.share[0]) == (box, other, pytest.approx(share))


@pytest.mark.parametrize(
    ("predictions", "surplus"),
    [
        ([text((*DOWN, {"score": 0.9})), text((*LEFT, {"score": 0.3}))], 1),
        ([text((*DOWN, {"score": 0.3})), text((*LEFT, {"score": 0.9}))], 0),
        ([picture((*LEFT, {"score": 0.9})), text((*LEFT, {"score": 0.3}))], 0),
        ([text((*INNER, {"score": 0.1})), text((*LEFT, {"score": 0.9})), text((*LEFT, {"score": 0.5}))], 2),
    ],
)
def test_the_surplus_box_is_of_another_role_or_else_the_weakest(scene_of, predictions, surplus):
    fates = fates_of(scene_of([[text(LEFT)]], [predictions]))
    assert (fates.fate[0], fates.box[0]) == (REPEATED, surplus)


def test_a_stray_box_does_not_widen_the_margin_of_a_page_of_unknown_size(scene_of):
    sides = [[text(LEFT)]], [[text((100, 100, 380, 300)), text((0, 4000, 10, 5000))]]
    assert FATES[fates_of(scene_of(*sides, size=(400, 5000), sized=False)).fate[0]] == "clipped"
    assert FATES[fates_of(scene_of(*sides, size=(400, 5000))).fate[0]] == "intact"


def test_counts_leave_out_regions_without_a_fate(scene_of):
    scene = scene_of([[text(LEFT), text((0, 0, 0, 0))], [], [text(LEFT)]], [[text(LEFT)], [], []])
    assert count_fates(fates_of(scene).fate, scene.regions.page, 3).tolist() == [[0] * 6 + [1], [0] * 7, [1] + [0] * 6]


def test_roles_are_numbered():
    def numbered(truth, model):
        in_truth = np.arange(len(truth + model)) < len(truth)
        return number_roles(truth + model, in_truth, ~in_truth).tolist()

    assert numbered(["text", None], ["table", None]) == [TEXT, len(ROLES) + 1, TABLE, len(ROLES) + 3]
    assert numbered(["text", "table"], [None, None]) == [TEXT, TABLE, ANY, ANY]
    assert numbered([None], ["text"]) == [ANY, TEXT]
    assert numbered(["text"], ["formula"]) == [TEXT, TEXT]
    assert numbered(["formula"], ["formula"]) == [FORMULA, FORMULA]
    assert number_roles([None, None], np.ones(2, bool), np.ones(2, bool)).tolist() == [len(ROLES), len(ROLES) + 1]


@pytest.mark.slow
def test_a_crowded_page_needs_little_memory(scene_of):
    grid = [text((x, y, x + 12, y + 12)) for x in range(0, 980, 14) for y in range(0, 980, 14)]
    scene = scene_of([grid, grid], [grid * 2, [text((0, 0, 1000, 1000))] * 10])
    tracemalloc.start()
    fate = fates_of(scene).fate
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fate.tolist() == [REPEATED] * len(grid) + [MIXED] * len(grid)
    assert peak < 150e6


def fates_in(dataset, min_score=0.25):
    evaluation = Evaluation(dataset, Settings(min_score))
    role = number_roles(roles(dataset.classes), dataset.truth_has, dataset.model_has)
    return fates_of(Scene.of(dataset, evaluation.truth_shapes, evaluation.kept_on_page, evaluation.is_counted, role))


@pytest.mark.parametrize(
    ("model", "min_score", "intact"),
    [
        ("engines/rapid-layout.csv", 0.25, 0.62),
        ("engines/rapid-layout.csv", 0.5, 0.78),
        ("series/4_half_res.csv", 0.25, 0.02),
    ],
)
def test_real_engines_agree_with_a_trial_on_rasters(real_data, model, min_score, intact):
    dataset = load(real_data / "publaynet/samples.json", real_data / "publaynet" / model).dataset
    assert np.mean(fates_in(dataset, min_score).fate == INTACT) == pytest.approx(intact, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    "truth", ["page-xml/ocrd-gt", "page-xml/reichsanzeiger", "alto/gallicorpora", "doclaynet/val_2pages.coco.json"]
)
def test_real_truth_is_intact_under_itself(real_data, truth):
    dataset = load(real_data / truth, real_data / truth).dataset
    assert set(fates_in(replace(dataset, predictions=dataset.truth)).fate.tolist()) - {NO_FATE} == {INTACT}
