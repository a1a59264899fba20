"""Times report.html and the page views: writing them, and opening and filtering 80,863 pages in Chromium."""

import shutil
import sys
import time
from pathlib import Path

from harness import COMMAND, Bench, run, sides, table_head, table_row
from playwright.sync_api import sync_playwright

_WRITE = """
import json, pathlib, sys, time, layout_report
from layout_report.tables import view_paths
from layout_report.writers.json_files import write_json
truth, predictions, what, folder = *sys.argv[1:4], pathlib.Path(sys.argv[4])
report = layout_report.evaluate(truth, predictions).report
views = view_paths(report.dataset.pages, report.page_order)
folder.mkdir(exist_ok=True)
write_json(report, folder, views)  # computes every score and finding
start = time.perf_counter()
from layout_report.writers.html.page_files import write_page_views
from layout_report.writers.html.report import write_html
write_html(report, folder / "report.html", views, 10) if what == "html" else write_page_views(report, folder, views, id)
print(json.dumps({"seconds": time.perf_counter() - start}))
"""
# From the event to the next painted frame.
_ACT = """async ([selector, value]) => {
    const control = document.querySelector(selector), start = performance.now();
    if (value === null) control.click();
    else control.value = value, control.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
}"""
_ACTIONS = {
    "Search": ('[name="search"]', "a"),
    "Clear the filters": ("#clear", None),
    "Filter by class": ('[name="class"]', "9"),
    "Add a cause": ('[name="cause"]', "0"),
    "Click a slice": ('[data-list^="slice"]', None),
    "Click a finding": ('[data-list^="finding"]', None),
    "Click the fullest cell": ('[data-list="content:1:1"]', None),
    "Sort by a figure": ("#page-table th:last-child button", None),
    "Sort by name": ("#page-table th:first-child button", None),
}


def time_browser(report: Path, repeat: int = 3) -> dict[str, float]:
    """The best of `repeat` fresh tabs."""
    seconds: dict[str, list[float]] = {name: [] for name in ("Open, until the filters work", *_ACTIONS)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(repeat):
            page, start = browser.new_page(), time.perf_counter()
            page.goto(report.as_uri())
            page.wait_for_selector("html.ready")
            seconds["Open, until the filters work"].append(time.perf_counter() - start)
            page.locator("#pages").scroll_into_view_if_needed()
            for name, action in _ACTIONS.items():
                page.wait_for_timeout(300)
                seconds[name].append(page.evaluate(_ACT, action))
            page.close()
    return {name: min(times) for name, times in seconds.items()}


def main() -> None:
    bench = Bench(__doc__)
    out, with_images = bench.scratch / "out", bench.inputs(500, images=True)
    html = run(sys.executable, "-c", _WRITE, *sides(bench.inputs(5000)), "html", out, repeat=3)
    view = run(sys.executable, "-c", _WRITE, *sides(with_images), "views", out, repeat=3).seconds / 500
    few = bench.inputs(20, images=True)
    peer = bench.peer("mote-overlay", few, "--images", few / "images", "--out", bench.scratch / "peer").seconds / 20
    table_head("Writing", "Time")
    table_row("report.html for 5,000 pages without images", f"{html.seconds:.2f} s")
    table_row("A page's view with its image", f"{1000 * view:.2f} ms")
    table_row("mote_error's overlay of a page", f"{1000 * peer:.0f} ms ({peer / view:.0f}x)")

    full = bench.scratch / "full"
    whole = run(*COMMAND, "evaluate", *sides(bench.inputs(80_863)), "-o", full, "--pages", 100, "--formats", "html")
    megabytes = (full / "report.html").stat().st_size / 1e6
    table_head(f"80,863 pages: report.html of {megabytes:.1f} MB, written in {whole.megabytes:.0f} MB", "Time")
    for name, seconds in time_browser(full / "report.html").items():
        table_row(name, f"{seconds:.3f} s")


if __name__ == "__main__":
    main()
