"""Check a built site in Chromium, from disk."""

import os
import shutil
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
DESK, PHONE = 1200, 360
OPEN_DETAILS = "document.querySelectorAll('details').forEach(each => each.open = true)"


@contextmanager
def chromium():
    """A browser. Where there is none the test is skipped, except in CI."""
    from playwright.sync_api import Error, sync_playwright

    path = os.environ.get("BAROMETER_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        except Error as error:
            if os.environ.get("CI") == "true":
                raise
            pytest.skip(f"no Chromium (`playwright install chromium`): {error.message[:80]}")
        try:
            yield browser
        finally:
            browser.close()


def page_problems(browser, root, paths, *, home=None):
    """Axe violations in light and dark, script errors, outside requests and sideways scroll.

    `home` is the address at which `root` is served, if not from disk.
    """
    from axe_playwright_python.sync_playwright import Axe

    axe, problems = Axe(), []
    home = home or f"{Path(root).resolve().as_uri()}/"

    def only_inside(route):
        if route.request.url.startswith(home):
            route.continue_()
        else:
            problems.append(f"{path}: outside request to {route.request.url}")
            route.abort()

    with browser.new_context() as context:
        context.route("**/*", only_inside)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"{path}: script error: {error}"))
        page.on("requestfailed", lambda request: problems.append(f"{path}: no {request.url}"))
        for path in paths:
            page.goto(f"{home}{path}")
            page.evaluate(OPEN_DETAILS)
            # Only colours differ in the dark, so the slow full audit runs once.
            for width, scheme, rules in (
                (PHONE, "light", {}),
                (DESK, "dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
            ):
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                place = f"{path} ({width} px, {scheme})"
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    problems.append(f"{place}: scrolls sideways")
                options = {"resultTypes": ["violations"], "preload": False, **rules}
                found = axe.run(page, options=options)
                problems += [
                    f"{place}: {each['id']}: {each['nodes'][0]['html'][:160]}"
                    for each in found.response["violations"]
                ]
    return problems


def screenshot(browser, file, target, *, width=DESK, scheme="light", height=None, top=0):
    """Save the whole page, or `height` pixels of it from `top`."""
    size = {"width": width, "height": 800}
    with browser.new_context(viewport=size, color_scheme=scheme) as context:
        page = context.new_page()
        page.goto(Path(file).resolve().as_uri())
        clip = {"x": 0, "y": top, "width": width, "height": height} if height else None
        page.screenshot(path=target, full_page=True, clip=clip)


class _Links(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.loads = [], set(), set()
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        for name, value in attrs:
            if name == "id":
                self.ids.append(value)
            elif name in ("href", "src"):
                (self.links if tag == "a" else self.loads).add(value)


def broken_links(root):
    """Over every page, with no browser: dead links and anchors, repeated ids, outside loads."""
    root = Path(root).resolve()
    files = {str(file) for file in root.rglob("*") if file.is_file()}
    pages = {file: _Links(Path(file)) for file in sorted(files) if file.endswith(".html")}
    anchors = {file: set(page.ids) for file, page in pages.items()}
    problems = []
    for file, page in pages.items():
        name, folder = Path(file).relative_to(root), Path(file).parent
        if len(page.ids) != len(anchors[file]):
            problems.append(f"{name}: repeats an id")
        for link in sorted(page.links | page.loads):
            parts = urlsplit(link)
            if parts.scheme in ("http", "https", "mailto") and link not in page.loads:
                continue
            target = os.path.normpath(folder / unquote(parts.path)) if parts.path else file
            if parts.scheme or link.startswith("/") or target not in files:
                problems.append(f"{name}: broken link {link}")
            elif parts.fragment and unquote(parts.fragment) not in anchors.get(target, ()):
                problems.append(f"{name}: no anchor {link}")
    return problems
