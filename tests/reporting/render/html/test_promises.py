"""A click shows what it promised."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import layout_report
from layout_report.metrics.diagnosis.page_cote import overlap_and_trespass
from layout_report.reporting.palette import FATES
from layout_report.reporting.tables import view_paths
from support.browser import opened
from support.coco_data import box, data_set, laid_out, predict

pytestmark = pytest.mark.slow

NAME = '[data-part="name"]'
COLUMN = [box(bbox=(100, 50 + 140 * row, 400, 120)) for row in range(5)]


def go(page, fragment):
    page.evaluate("fragment => { location.hash = fragment }", fragment)


def rectangles(path):
    """(rectangles, 4), in the pixels of a page of 600 by 800."""
    return np.array(re.findall(r"-?\d+", path or ""), float).reshape(-1, 5)[:, :4] / 100


def outlined(page, layer, source):
    return rectangles(page.locator(f".sheet .{layer} .{source}").get_attribute("d")).tolist()


def corners(*boxes):
    return [[x, y, x + width, y + height] for x, y, width, height in (each["bbox"] for each in boxes)]


def shaded_area(page):
    left, top, right, bottom = rectangles(page.locator('.sheet .states [data-state="cell"]').get_attribute("d")).T
    return ((right - left) * (bottom - top)).sum()


def test_a_cell_of_tiny_areas_lists_the_most_first_and_shades_its_pixels(report_of):
    lacks = [1, 4, 2, 0, 3]
    truth = data_set([f"{lack}.png" for lack in lacks], [box(n + 1, bbox=(100, 700, 40, 10)) for n in range(5)])
    predictions = [box(n + 1, bbox=(100, 700, 40 - lack, 10), score=0.9) for n, lack in enumerate(lacks)]
    with report_of(truth, predictions) as (page, _):
        page.locator('[data-tab="Confusion"] .matrix [href$="pixel:1:0"]').click()
        assert page.locator("#page-table tbody th").all_text_contents() == ["4.png", "3.png", "2.png", "1.png"]
        expect(page.locator("#page-table tbody td").first).to_have_text("0.00833%")
        page.locator("#gallery a").first.click()
        expect(page.locator('[data-part="asked"]')).to_have_text("Truth Text, predicted Background, in pixels")
        assert (shaded_area(page), outlined(page, "marked", "truth")) == (40, [[100, 700, 140, 710]])


def test_every_cell_shades_the_area_that_it_counts(report_of):
    """Each truth pixel has one class and each predicted pixel at most one, so a cell's area is its value."""
    regions = [box(1, 1, (50.5, 50.2, 200, 300)), box(1, 2, (300, 50, 200, 100.7)), box(1, 4, (50, 500, 400, 200))]
    boxes = [box(1, 1, (40, 60, 300.3, 200), score=0.9), box(1, 3, (100, 450, 300, 200), score=0.9)]
    with report_of(data_set(boxes=regions), boxes) as (page, result):
        labels, values = result.report.matrix_labels, result.confusion().stack()
        for (actual, called), pixels in values[values > 0].items():
            go(page, f"list=pixel:{labels.index(actual)}:{labels.index(called)}&page=a.png")
            expect(page.locator('[data-part="asked"]')).to_have_text(f"Truth {actual}, predicted {called}, in pixels")
            assert shaded_area(page) == pytest.approx(pixels)


def test_a_cote_cell_lists_the_most_of_it_first_and_shades_it(report_of):
    whole, half = (50, 50, 500, 700), (50, 50, 100, 100)
    truth = data_set(["large.png", "doubled.png"], [box(1, bbox=whole), box(2, bbox=half)])
    boxes = [box(1, bbox=whole), box(1, bbox=half), box(2, bbox=half), box(2, bbox=half)]
    with report_of(truth, [each | {"score": 0.9} for each in boxes]) as (page, _):
        page.locator("#cote").get_by_role("button", name="Overlap", exact=True).click()
        page.locator('#cote [href$="overlap:1:1"]').click()
        assert page.locator("#page-table tbody th").all_text_contents() == ["doubled.png", "large.png"]
        page.locator("#gallery a").last.click()
        expect(page.locator('[data-part="asked"]')).to_have_text("Overlap of Text boxes on Text")
        assert shaded_area(page) == 100 * 100


def test_a_page_s_cote_cells_add_up_to_its_figures():
    truth = laid_out()
    result = layout_report.evaluate(truth, predict(truth, noise=0.3) + predict(truth, seed=1))
    for key, cells in zip(("overlap", "trespass"), overlap_and_trespass(result.report.evaluation), strict=True):
        assert np.bincount(cells.group, cells.value, 12) == pytest.approx(result.pages[key].to_numpy())
        assert cells.value.sum() > 0.1


def test_a_merge_outlines_all_that_it_covers_and_stays_picked(report_of):
    merger = box(1, 1, (100, 50, 400, 680), score=0.8)
    with report_of(data_set(boxes=COLUMN), [merger, COLUMN[2] | {"score": 0.9}]) as (page, _):
        go(page, "page=a.png")
        page.get_by_role("button", name="5 Text regions in one box").click()
        page.locator(".stage").hover(position={"x": 400, "y": 300})
        page.mouse.move(0, 0)
        assert outlined(page, "picked", "truth") == corners(*COLUMN)
        assert outlined(page, "picked", "predictions") == corners(merger)
        expect(page.locator(".picked-details p").first).to_contain_text(re.compile(r"Predicted: Text\s*Merge.*0\.800"))
        expect(page.locator(".picked-details p")).to_have_count(6)


def test_a_merging_box_that_is_also_a_hit_is_not_tagged_as_matched(report_of):
    regions = [box(bbox=(100, 50, 400, 500)), box(bbox=(100, 560, 400, 50))]
    with report_of(data_set(boxes=regions), [box(bbox=(100, 50, 400, 560), score=0.8)]) as (page, _):
        go(page, "page=a.png&pick=f0")
        expect(page.locator(".picked-details .tag").first).to_have_text("Merge")


def test_a_click_on_the_page_picks_the_fault_there(report_of):
    with report_of(data_set(boxes=COLUMN), []) as (page, _):
        go(page, "page=a.png")
        size = page.locator(".sheet").bounding_box()
        page.locator(".sheet").click(position={"x": size["width"] / 2, "y": size["height"] * 250 / 800})
        assert outlined(page, "picked", "truth") == corners(COLUMN[1])


def test_a_class_that_only_the_model_has_shows_its_boxes(report_of):
    stamp = box(1, 5, COLUMN[0]["bbox"], score=0.9)
    truth = data_set(["a.png", "b.png"], COLUMN)
    theirs = data_set(["a.png", "b.png"], [stamp, *(each | {"score": 0.9} for each in COLUMN[1:])])
    theirs["categories"].append({"id": 5, "name": "Wax seal"})
    with report_of(truth, theirs) as (page, _):
        page.locator("#classes table").get_by_role("link", name="Wax seal").click()
        assert page.locator("#page-table tbody tr > :nth-child(-n+2)").all_text_contents() == ["a.png", "1"]
        page.locator("#gallery a").click()
        expect(page.locator(".faults .marked")).to_have_count(1)
        assert outlined(page, "marked", "predictions") == corners(stamp)


def test_a_fate_lists_its_pages_and_outlines_its_regions_with_the_box_to_blame(report_of):
    clipper = box(2, 1, (100, 50, 330, 120), score=0.7)
    regions = [COLUMN[0], COLUMN[0] | {"image_id": 2}, COLUMN[1] | {"image_id": 2}]
    boxes = [COLUMN[0] | {"score": 0.9}, clipper]
    with report_of(data_set(["a.png", "b.png"], regions), boxes) as (page, _):
        page.locator(".tiles").get_by_role("link", name="Clipped").click()
        expect(page.get_by_role("combobox", name="Fate").locator("option:checked")).to_have_text("Clipped")
        assert page.locator("#page-table tbody th").all_text_contents() == ["b.png"]
        page.locator("#gallery a").click()
        page.locator(".faults .marked").click()
        assert outlined(page, "marked", "truth") == corners(COLUMN[0])
        assert outlined(page, "marked", "predictions") == corners(clipper)
        expect(page.locator(".picked-details")).to_contain_text("Fate: clipped, by the Text box that scores 0.700")
        fills = page.locator(".sheet .states path").evaluate_all("all => all.map(each => each.getAttribute('fill'))")
        assert fills == [fate.colour for fate in FATES if fate.key in ("lost", "clipped")]
        page.get_by_role("radio", name="COTe").check()
        expect(page.locator('.sheet .states [data-state="missed"]')).to_be_visible()


def test_a_finding_outlines_exactly_its_regions_and_boxes(tmp_path):
    boxes = [box(1, 1, (100, 50 + 140 * row, 330, 120), score=0.9) for row in range(4)]
    result = layout_report.evaluate(data_set(boxes=COLUMN), boxes)
    report, own = result.report, {"regions": np.array([2, 0]), "boxes": np.array([0, 2])}
    report.findings = [replace(report.findings[0], pages=np.array([0]), **own)]
    result.write(tmp_path, formats="html")
    with opened(tmp_path / "report.html") as page:
        close_up = page.locator("#finding-1 figure")
        assert rectangles(close_up.locator(".wanted").get_attribute("d")).tolist() == corners(COLUMN[2], COLUMN[0])
        assert rectangles(close_up.locator(".claimed").get_attribute("d")).tolist() == corners(boxes[2], boxes[0])
        close_up.locator("a").click()
        expect(page.locator(".faults .marked")).to_have_count(2)
        assert outlined(page, "marked", "truth") == corners(COLUMN[2], COLUMN[0])
        assert outlined(page, "marked", "predictions") == corners(boxes[2], boxes[0])


def test_both_reading_orders_are_drawn(report_of):
    rows = pd.DataFrame({"image": "a.png", "label": "Text", "x": 100, "y": [50, 250, 450], "width": 400, "height": 100})
    rows = rows.assign(page_width=600, page_height=800)
    with report_of(rows.assign(order=[0, 1, 2]), rows.assign(order=[0, 2, 1], score=0.9)) as (page, _):
        go(page, "page=a.png")
        for source, heights in (("truth", [100, 300, 500]), ("predictions", [100, 500, 300])):
            points = page.locator(f".order .{source} polyline").get_attribute("points")
            assert [float(point.split(",")[1]) / 100 for point in points.split()] == heights
        page.get_by_label("Reading orders").uncheck()
        expect(page.locator(".sheet .order")).to_be_hidden()


def test_numbers_never_round_across_a_threshold_and_a_miss_names_its_weak_box(report_of):
    regions = [box(bbox=(100, 50, 400, 200)), box(bbox=(100, 500, 400, 200))]
    boxes = [box(bbox=(100, 50, 199.9, 200), score=0.9), regions[1] | {"score": 0.2499}]
    with report_of(data_set(boxes=regions), boxes, min_score=0.25) as (page, _):
        go(page, "page=a.png")
        page.get_by_role("button", name="Loose fit").click()
        expect(page.locator(".picked-details")).to_contain_text("IoU 0.499 with Text")
        page.get_by_role("button", name="its box scores 0.249").click()
        expect(page.locator(".picked-details")).to_contain_text("but scores 0.249, below the threshold")
        assert outlined(page, "picked", "dropped") == corners(regions[1])


def test_labels_cover_neither_the_page_nor_one_another(page):
    go(page, "page=courier_page_2.png")
    expect(page.locator(".labels > span").nth(3)).to_be_visible()
    places = [each.bounding_box() for each in page.locator(".sheet, .labels > span:visible").all()]
    for at, one in enumerate(places):
        for other in places[:at]:
            gaps = [
                max(one[start], other[start]) - min(one[start] + one[size], other[start] + other[size])
                for start, size in (("x", "width"), ("y", "height"))
            ]
            assert max(gaps) >= 0


def test_the_legend_and_the_figures_share_no_name_and_the_slider_leaves_the_keys_alone(page):
    page.locator("#gallery a").first.click()
    expect(page.locator(".sheet svg")).to_be_visible()
    legend = page.locator('.viewer [data-legend="states"]').inner_text()
    assert [name for name in page.locator(".figures dt").all_text_contents() if name in legend] == []
    page.get_by_label("Opacity").focus()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowRight")
    expect(page.locator('[data-part="place"]')).to_contain_text("2 of 24")
    expect(page.get_by_label("Opacity")).to_have_value("0.45")


def test_a_dot_in_a_page_s_name_is_no_suffix():
    result = layout_report.evaluate(data_set(["2206.01062_page_1", "scan.v2.PNG"]), [])
    paths = view_paths(result.report.dataset.pages, np.arange(2))
    assert paths == ["pages/1-2206_01062_page_1.html", "pages/2-scan_v2.html"]


def test_a_finding_lists_the_most_of_it_first_whatever_its_examples(tmp_path):
    regions = [each | {"image_id": count} for count in (1, 2, 3) for each in COLUMN[:count]]
    result = layout_report.evaluate(data_set(["1.png", "2.png", "3.png"], regions), [])
    result.report.findings = [replace(result.report.findings[0], pages=np.array([1, 0, 2]), regions=np.arange(6))]
    result.write(tmp_path, formats="html")
    with opened(tmp_path / "report.html") as page:
        page.locator("#finding-1 .all").click()
        expect(page.locator("#page-table tbody td:nth-child(2)")).to_have_text(["3", "2", "1"])


def test_a_fate_without_regions_is_no_link(report_of):
    with report_of(data_set(boxes=COLUMN), [COLUMN[0] | {"score": 0.9}]) as (page, _):
        assert page.locator("#fates table a").all_text_contents() == ["Lost", "Intact"]
