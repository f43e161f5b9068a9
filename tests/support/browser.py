"""Opens local files in Debian's Chromium, with the network off."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PHONE_VIEWPORT = {"width": 360, "height": 740}
DESKTOP_VIEWPORT = {"width": 1280, "height": 800}


@contextmanager
def launch_chromium():
    """Yields a Playwright Browser that resolves no host name."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@contextmanager
def open_page(browser, path, viewport=DESKTOP_VIEWPORT):
    """Yields the loaded Page of `path`. Asserts that it requests no other file, and causes no error or dialog."""
    problems, url = [], path.as_uri()
    with browser.new_context(offline=True, viewport=viewport) as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog), dialog.accept()))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or problems.append(request))
        page.goto(url)
        yield page
    assert not problems
