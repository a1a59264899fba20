"""The one state, in the address: reload, Back and a shared address all show what was on the screen."""

import pytest
from playwright.sync_api import expect

import layout_report
from layout_report.sample_data import FOLDER
from support.browser import go_back, opened
from support.coco_data import box, data_set

pytestmark = pytest.mark.slow

NAME = '[data-part="name"]'


def names(page, table="#page-table"):
    return page.locator(f"{table} tbody th").all_text_contents()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """1,100 pages, of which 250 are drawn. Odd pages are scans. p1000 is good, but a finding cites it."""
    folder, count = tmp_path_factory.mktemp("large"), 1100
    kinds = ("born digital", "scan")
    pages = [{"file_name": f"p{n}.png", "doc_name": f"d{n // 20}", "doc_category": kinds[n % 2]} for n in range(count)]
    truth = data_set(pages, [box(n + 1, bbox=(100, 100, 400, 400)) for n in range(count)])
    predictions = [
        box(n + 1, bbox=(100, 100, 400, 400 - n % 2 * (10 + n / 10) - (n < 20) * (1 - n % 2) * 300), score=0.9)
        for n in range(count)
    ]
    predictions += [box(1001, 2, (10, 100 + 4 * n, 50, 3), score=0.9) for n in range(100)]
    result = layout_report.evaluate(truth, predictions)
    result.write(folder, formats="html", pages="all")
    return result, folder / "report.html"


def test_a_reload_shows_the_page_its_layers_and_its_picked_fault(page, demo):
    page.locator("#gallery a").first.click()
    expect(page.locator(".sheet svg")).to_be_visible()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    fourth = demo.result.pages["page"][demo.result.report.page_order[3]]
    expect(page.locator(NAME)).to_have_text(fourth)
    page.get_by_label("Captured once").uncheck()
    page.locator(".faults button").nth(1).click()
    page.locator(".viewer").get_by_role("button", name="Recall").click()
    details = page.locator(".picked-details").inner_text()
    page.reload()
    expect(page.locator(NAME)).to_have_text(fourth)
    expect(page.get_by_label("Captured once")).not_to_be_checked()
    expect(page.locator('.sheet .states [data-state="coverage"]')).to_be_hidden()
    expect(page.locator(".picked-details")).to_have_text(details, use_inner_text=True)
    expect(page.locator(".viewer [data-tab]:visible")).to_have_attribute("data-tab", "Recall")


@pytest.mark.parametrize("name", ["courier_page_2.png", "courier_page_2"])
def test_an_address_opens_a_page_by_its_name_and_closing_it_stays_in_the_report(demo, name):
    with opened(demo.alone, at=f"#page={name}") as page:
        expect(page.locator(NAME)).to_have_text("courier_page_2.png")
        page.keyboard.press("Escape")
        expect(page.locator("#summary")).to_be_in_viewport()
        page.wait_for_function("!location.hash")


def test_an_awkward_name_survives_the_address(report_of):
    name = "a&b=c #1+50% é.png"
    with report_of(data_set([name, "b.png"]), []) as (page, _):
        page.locator("#page-table").get_by_role("link", name=name).click()
        page.reload()
        expect(page.locator(NAME)).to_have_text(name)


def test_an_example_s_link_is_an_address_of_its_own(page, demo):
    link = page.locator("#finding-2 .example").nth(1)
    with opened(demo.alone, at=link.get_attribute("href")) as other:
        expect(other.locator(NAME)).to_have_text(link.get_attribute("title"))
        expect(other.locator('[data-part="asked"]')).to_contain_text(demo.result.report.findings[1].what)


def test_tabs_sorting_and_filters_are_in_an_address_that_is_sent(page, demo):
    page.locator("#matrices").get_by_role("button", name="Recall").first.click()
    page.locator("#classes").get_by_role("button", name="Truth boxes").click()
    page.locator("#page-table").get_by_role("button", name="F1", exact=True).click()
    page.locator("#filters").get_by_label("Cause").select_option(label="Duplicate")
    page.get_by_label("Search").fill("page")
    page.locator("#page-table").get_by_role("button", name="Next").click()
    with opened(demo.alone, at=page.evaluate("location.hash")) as other:
        expect(other.locator("#selection")).to_be_in_viewport()
        expect(other.get_by_label("Search")).to_have_value("page")
        expect(other.locator("#matrices [data-tab]:visible")).to_have_attribute("data-tab", "Recall")
        for table in ("#page-table", "#classes"):
            assert names(other, table) == names(page, table) != []


def test_an_address_that_makes_no_sense_shows_the_whole_list(demo):
    with opened(demo.alone, at="#pages&class=99&cause=x&slice=7:7&list=no:1&sort=no&from=-4&sort.1=77&%") as page:
        expect(page.locator("#selection")).to_have_text("24 pages")
        assert len(names(page)) == 15


def test_back_in_the_page_files_shows_switches_that_match_the_picture(demo):
    first = demo.result.pages["view"][demo.result.report.page_order[0]]
    with opened(demo.folder / first, may_load=demo.folder) as page:
        name = page.locator(NAME).text_content()
        page.get_by_label("Captured once").uncheck()
        page.keyboard.press("ArrowRight")
        expect(page.locator('[data-part="place"]')).to_contain_text("2 of 24")
        go_back(page)
        expect(page.locator(NAME)).to_have_text(name)
        expect(page.get_by_label("Captured once")).not_to_be_checked()
        expect(page.locator('.sheet .states [data-state="coverage"]')).to_be_hidden()


def test_back_from_a_page_s_own_file_keeps_the_filter(large):
    _, file = large
    with opened(file, may_load=file.parent) as page:
        page.wait_for_selector("html.ready")
        page.get_by_role("combobox", name="Slice").select_option(label="scan")
        page.locator("#page-table").get_by_role("button", name="Page", exact=True).click()
        before = names(page)
        page.locator(".elsewhere").first.click()
        expect(page.locator(".whole-window")).to_be_visible()
        go_back(page)
        expect(page.locator("#selection")).to_contain_text("550 of 1,100 pages")
        assert names(page) == before


def test_a_slice_has_its_own_figures_for_each_document_and_back_returns_to_them(large):
    result, file = large
    scans = result.pages[1::2].groupby("document")["cote"].mean().sort_values()
    assert result.documents.sort_values("cote")["document"].iloc[0] != scans.index[0]
    with opened(file, at="#pages&slice=0:1") as page:
        expect(page.locator("#selection")).to_contain_text("doc_category: scan")
        page.get_by_role("button", name="Documents").click()
        for _ in range(2):
            expect(page.locator("#document-note")).to_contain_text("pages in this slice")
            cells = page.locator("#document-table tbody tr").first.locator("th, td").all_text_contents()
            assert [cells[0], cells[1], cells[3]] == [scans.index[0], "10", f"{scans.iloc[0]:.3f}"]
            page.locator("#document-table tbody a").first.click()
            expect(page.locator("#selection")).to_contain_text("10 of 1,100 pages")
            expect(page.locator("#page-table")).to_be_visible()
            go_back(page)
            expect(page.locator("#document-table")).to_be_visible()


def test_stepping_gives_the_true_rank_and_says_what_it_skips(large):
    result, file = large
    order = list(result.pages["page"][result.report.page_order])
    with opened(file, at="#page=p1000.png") as page:
        expect(page.locator('[data-part="place"]')).to_contain_text(f"{order.index('p1000.png') + 1:,} of 1,100")
        page.keyboard.press("ArrowLeft")
        expect(page.locator(NAME)).not_to_have_text("p1000.png")
        skipped = order.index("p1000.png") - order.index(page.locator(NAME).text_content()) - 1
        page.keyboard.press("ArrowRight")
        expect(page.locator('[data-part="place"]')).to_contain_text(f"the {skipped} before it are not drawn")


def test_an_address_of_a_page_that_is_not_drawn_finds_it_in_the_list(large):
    with opened(large[1], at="#page=p1098.png") as page:
        expect(page.locator("#page-table .elsewhere")).to_have_text(["p1098.png"])
        expect(page.locator("#shown")).to_contain_text("not drawn in this file")


def test_a_comparison_keeps_its_page_and_its_pick(demo, tmp_path):
    other = layout_report.evaluate(FOLDER / "truth.json", FOLDER / "model_b.json")
    layout_report.compare(demo.result, other).write(tmp_path)
    with opened(tmp_path / "comparison.html") as page:
        page.locator(".spread button").nth(1).click()
        page.locator(".faults button").last.click()
        name, details = page.locator(NAME).text_content(), page.locator(".picked-details").text_content()
        page.reload()
        expect(page.locator(NAME)).to_have_text(name)
        expect(page.locator(".picked-details")).to_have_text(details)


def test_a_chosen_colouring_holds_from_page_to_page_but_not_for_the_next_cell(page):
    page.locator("#gallery a").first.click()
    page.get_by_role("radio", name="Fate").check()
    page.keyboard.press("ArrowRight")
    expect(page.locator('[data-part="place"]')).to_contain_text("2 of 24")
    expect(page.get_by_role("radio", name="Fate")).to_be_checked()
    page.keyboard.press("Escape")
    page.wait_for_function("!location.hash.includes('page=')")
    page.locator("#matrices [data-tab]:visible td a").first.click()
    page.locator("#gallery a").first.click()
    expect(page.get_by_role("radio", name="This cell")).to_be_checked()


def test_a_step_in_the_page_files_leaves_the_list_says_so_and_can_return_to_it(large):
    with opened(large[1], at="#pages&list=pixel:1:0&slice=0:1&from=400", may_load=large[1].parent) as page:
        page.wait_for_selector("html.ready")
        before = names(page)
        page.locator(".elsewhere").first.click()
        expect(page.locator('[data-part="asked"]')).to_contain_text("Truth Text, predicted Background")
        for _ in range(2):
            with page.expect_navigation():
                page.get_by_role("button", name="Next").click()
            expect(page.locator('[data-part="place"]')).to_contain_text("go through all pages")
            expect(page.locator('[data-part="asked"]')).to_be_hidden()
        page.get_by_role("link", name="Report").click()
        expect(page.locator("#page-table tbody th")).to_have_text(before)
