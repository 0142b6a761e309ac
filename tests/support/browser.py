"""Check a built site in Chromium, from disk."""

import base64
import gzip
import os
import re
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
    # Without a graphics card, drawing on an emulated one costs several times as much.
    "--disable-gpu",
]
DESK, PHONE = 1200, 360
OPEN_DETAILS = "document.querySelectorAll('details').forEach(each => each.open = true)"
KEEP_FIRST_ROWS = """rows => document
    .querySelectorAll(`:is(tbody, .dots) > :nth-child(n + ${rows + 1})`)
    .forEach(each => each.remove())"""
AUDIT = """async rules => {
    const found = await axe.run({resultTypes: ["violations"], preload: false, ...rules});
    return found.violations.map(each => `${each.id}: ${each.nodes[0].html.slice(0, 160)}`);
}"""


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


def page_problems(browser, root, paths, *, home=None, rows=5):
    """Axe violations in light and dark, script errors, outside requests and sideways scroll.

    `home` is the address at which `root` is served, if not from disk. Axe is slow, so it sees
    only the first `rows` of each table and chart; None shows it all.
    """
    from axe_playwright_python.sync_playwright import Axe

    script, problems = Axe().axe_script, []
    home = home or f"{Path(root).resolve().as_uri()}/"

    def refuse(route):
        problems.append(f"{path}: outside request to {route.request.url}")
        route.abort()

    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        context.route(lambda address: not address.startswith(home), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"{path}: script error: {error}"))
        page.on("requestfailed", lambda request: problems.append(f"{path}: no {request.url}"))
        for path in paths:
            page.goto(f"{home}{path}")
            problems += [f"{path}: {problem}" for problem in _audit(page, script, rows)]
    return problems


def _audit(page, script, rows):
    page.evaluate("window.unpacked")
    page.evaluate(OPEN_DETAILS)
    for width in (DESK, PHONE):
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            yield f"scrolls sideways at {width} px"
    if rows:
        page.evaluate(KEEP_FIRST_ROWS, rows)
    page.add_script_tag(content=script)
    # Only colours differ in the dark, so the full audit runs once.
    for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        yield from (f"({scheme}) {found}" for found in page.evaluate(AUDIT, rules))


def screenshot(browser, file, target, *, width=DESK, scheme="light", height=None, top=0):
    """Save the whole page, or `height` pixels of it from `top`."""
    size = {"width": width, "height": 800}
    with browser.new_context(viewport=size, color_scheme=scheme) as context:
        page = context.new_page()
        page.goto(Path(file).resolve().as_uri())
        clip = {"x": 0, "y": top, "width": width, "height": height} if height else None
        page.screenshot(path=target, full_page=True, clip=clip)


def unpacked(file):
    """A page's HTML, with its compressed parts put back."""
    return re.sub(
        '<template data-packed="([^"]*)"></template>',
        lambda packed: gzip.decompress(base64.b64decode(packed[1])).decode(),
        file.read_text(encoding="utf-8"),
    )


class _Links(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.loads = [], set(), set()
        self.feed(unpacked(file))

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
