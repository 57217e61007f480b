"""Times the report of a 300-page thesis: each format, and the page in Chromium.

    python benchmarks/thesis.py COLLECTION

The thesis is the collection's suspicious texts, joined.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from running import served

from crosstrace import FORMATS, Library

_CHARACTERS = 300 * 3000
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def until_usable(page: Page, url: str) -> float:
    """Until it has been painted, and a click has led to the submission's text."""
    start = time.perf_counter()
    page.goto(url)
    page.locator("nav a[href='#submission']").click()
    page.evaluate(_PAINTED)
    return time.perf_counter() - start


def main(collection: Path, folder: Path) -> None:
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(collection.glob("susp/*.txt")))
    (folder / "thesis.txt").write_text(text[:_CHARACTERS], "utf-8")
    with Library(folder / "library") as library:
        library.add(collection / "src")
        report = library.check(folder / "thesis.txt", keep=True)
    print(f"{len(report.matches)} matches, {report.similarity:.0%} of the text")
    for name, format in FORMATS.items():
        start = time.perf_counter()
        size = (folder / f"report.{name}").write_bytes(format.encode(report))
        print(f"{name}: {time.perf_counter() - start:.2f} s, {size / 1e6:.1f} MB")
    with served(folder / "library") as (url, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page, saved = browser.new_page(), (folder / "report.html").as_uri()
        print(f"HTML file in Chromium: {until_usable(page, saved):.2f} s")
        page.goto(url)
        page.get_by_label("API key").fill(token)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="thesis.txt").wait_for()
        print(f"web page in Chromium: {until_usable(page, f'{url}/#/checks/{report.id}'):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
