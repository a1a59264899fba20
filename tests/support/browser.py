"""Real Chromium, driven by Playwright."""

import atexit
import io
import os
import shutil
from contextlib import contextmanager
from functools import cache

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import sync_playwright


@cache
def chromium():
    """One browser for the whole run."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(file, *, may_load=None, width=1280, height=900, **options):
    """The file in a new tab. Fails on any console error, and on any request but for files in the folder `may_load`."""
    context = chromium().new_context(viewport={"width": width, "height": height}, offline=True, **options)
    context.set_default_timeout(15_000)
    page, errors, requests = context.new_page(), [], []
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("request", lambda request: requests.append(request.url))
    try:
        page.goto(file.as_uri())
        yield page
    finally:
        context.close()
    allowed = ("data:", file.as_uri(), *([may_load.as_uri() + "/"] if may_load else []))
    assert errors == []
    assert [url for url in requests if not url.startswith(allowed)] == []


def copied_alone(file, folder):
    """As a mail attachment arrives: without the files that were beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(file, folder / file.name)


def serious_violations(page):
    """What axe-core rates serious or critical, each with its first element."""
    # Left to itself, axe requests the page's style sheets.
    found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]}).response["violations"]
    return [(rule["id"], rule["nodes"][0]["html"]) for rule in found if rule["impact"] in ("serious", "critical")]


def screenshot(locator):
    return Image.open(io.BytesIO(locator.screenshot())).convert("RGB")
