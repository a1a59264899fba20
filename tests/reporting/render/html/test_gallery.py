"""The size budget, and pages without images."""

import hashlib
import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import layout_report
from layout_report.reporting.errors import InputError
from support.browser import opened
from support.coco_data import box, data_set, laid_out, predict

pytestmark = pytest.mark.slow


def drawn_pages(html):
    [data] = re.findall(r'id="data">(.*?)</script>', html)
    return [entry["page"] for entry in json.loads(data)["drawn"]]


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """60 pages whose images hardly compress."""
    folder, truth = tmp_path_factory.mktemp("images"), laid_out(60)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (400, 300), np.uint8))
    image.save(folder / "1.png", compress_level=1)
    for number in range(2, 61):
        (folder / f"{number}.png").write_bytes((folder / "1.png").read_bytes())
    return layout_report.evaluate(truth, predict(truth, noise=0.12), images=folder)


def html_of(result, folder, megabytes):
    result.write(folder, formats="html", pages="none", max_html_mb=megabytes)
    assert (folder / "report.html").stat().st_size <= megabytes * 1e6
    return (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("megabytes", "says"),
    [
        (10, "Every page is drawn"),
        (1.8, "to stay within 1.8 MB"),
        (0.3, "Images are left out"),
        (0.25, "to stay within 0.25 MB"),
        (0.05, "only the summary and the findings"),
        (0.003, "only the headline figures"),
    ],
)
def test_the_budget_holds_and_the_report_says_what_it_cost(noisy, tmp_path, megabytes, says):
    html = html_of(noisy, tmp_path, megabytes)
    assert says in html
    with opened(tmp_path / "report.html") as page:
        expect(page.locator("main")).to_contain_text(f"{noisy.benchmark['cote']:.3f}")
        if "<script" in html:
            expect(page.locator("#selection")).to_contain_text("pages")


def test_a_budget_too_small_for_anything_is_refused(noisy, tmp_path):
    with pytest.raises(InputError, match=r"Give at least 0\.003"):
        noisy.write(tmp_path, formats="html", max_html_mb=0.002)
    noisy.write(tmp_path, formats="html", max_html_mb=0.003)


def test_cited_pages_come_first_and_the_worst_fill_the_budget(noisy, tmp_path):
    html = html_of(noisy, tmp_path, 1.8)
    report, drawn = noisy.report, drawn_pages(html)
    cited = {page for finding in report.findings for page in finding.examples.tolist()}
    others = [page for page in report.page_order.tolist() if page not in cited]
    assert len(cited) < len(drawn) < 60
    assert set(drawn) == cited | set(others[: len(drawn) - len(cited)])
    assert len(html) > 0.95 * 1.8e6
    assert f"leaves out {60 - len(drawn)}," in html


@pytest.mark.parametrize("megabytes", [0.8, 1.0])
def test_images_shrink_before_a_cited_page_is_left_out(noisy, tmp_path, megabytes):
    html = html_of(noisy, tmp_path, megabytes)
    assert "Images are smaller than usual" in html
    assert {page for finding in noisy.report.findings for page in finding.examples.tolist()} <= set(drawn_pages(html))


def test_a_long_list_is_abridged_and_then_cut(tmp_path):
    names = [f"{hashlib.sha256(bytes(number)).hexdigest()}.png" for number in range(6000)]
    boxes = [box(number + 1) for number in range(6000)]
    result = layout_report.evaluate(data_set(names, boxes), [{**one, "score": 0.9} for one in boxes[9:]])
    assert "long names are shortened" in (abridged := html_of(result, tmp_path, 0.44))
    assert "tables and filters have only" not in abridged
    with opened(tmp_path / "report.html") as page:
        expect(page.locator("#selection")).to_contain_text("6,000 pages")
        for name, text in ((names[-1], names[-1]), (names[-2], names[-2][:-4]), (names[-3], names[-3][:30])):
            page.get_by_label("Search").fill(text)
            expect(page.locator("#page-table tbody th")).to_have_text([f"{name[:12]}…{name[-10:]}"])
    assert "tables and filters have only" in html_of(result, tmp_path, 0.25)


@pytest.mark.parametrize(("pages", "drawn"), [(400, 400), (1200, 250)])
def test_only_a_large_benchmark_limits_its_pages_without_images(tmp_path, pages, drawn):
    html = html_of(
        layout_report.evaluate(data_set([f"{number}.png" for number in range(pages)], [box()]), []), tmp_path, 10
    )
    assert len(drawn_pages(html)) == drawn
    assert ("at most 250 without an image" in html) == (drawn < pages)


def test_many_classes_are_cut_to_fit_and_counted(tmp_path):
    boxes = [box(1, label + 1, (label % 15 * 40, label // 15 * 40, 30, 30)) for label in range(150)]
    truth = data_set(boxes=boxes, classes=[f"class {label}" for label in range(150)])
    result = layout_report.evaluate(truth, [{**one, "score": 0.9} for one in boxes])
    assert "100 classes with the most pixels are named, and 50 are not" in html_of(result, tmp_path, 10)
    assert "15 classes with the most pixels are named, and 135 are not" in html_of(result, tmp_path, 0.4)


def test_missing_and_unreadable_images_are_blank_and_counted(report_of, tmp_path):
    Image.new("RGB", (60, 80), "white").save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:60])
    with report_of(data_set(["a.png", "b.png", "c.png", "d.png"]), [], images=tmp_path) as (page, _):
        expect(page.locator("#pages")).to_contain_text("No image was found for 2 pages")
        expect(page.locator("#pages")).to_contain_text("1 image could not be read")
        expect(page.locator("#gallery .drawing")).to_have_count(4)
        expect(page.locator("#gallery image")).to_have_count(1)
    assert [path.name for path in (tmp_path / "out/pages").glob("*.png")] == ["1-a.png"]


def test_a_page_that_is_not_drawn_links_to_its_file(noisy, tmp_path):
    noisy.write(tmp_path, formats="html", max_html_mb=1.8)
    drawn = drawn_pages((tmp_path / "report.html").read_text(encoding="utf-8"))
    name = next(name for row, name in enumerate(noisy.pages["page"]) if row not in drawn and len(name) > 5)
    with opened(tmp_path / "report.html", may_load=tmp_path) as page:
        page.wait_for_selector("html.ready")
        page.get_by_label("Search").fill(name)
        page.get_by_role("link", name=name).click()
        expect(page.locator('.whole-window [data-part="name"]')).to_have_text(name)


def test_an_image_that_the_budget_left_out_is_not_called_missing(noisy, tmp_path):
    html_of(noisy, tmp_path, 0.3)
    with opened(tmp_path / "report.html") as page:
        page.locator("#gallery a").first.click()
        expect(page.locator('[data-part="place"]')).to_contain_text("its image is left out for want of room")
