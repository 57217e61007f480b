"""The web page, in Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

import debian
import made
from topics import essay, innocent, source, write

MARKUP = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    debian.install("chromium", "fonts-noto-core", "fonts-noto-cjk")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, place):
    """It fails the test if it asks any other host, breaks its own policy, or runs a user's text."""
    page, faults = browser.new_page(), []
    page.on(
        "request", lambda r: r.url.startswith((place[0], "blob:", "file:")) or faults.append(r.url)
    )
    page.on(
        "console",
        lambda message: "Content Security" in message.text and faults.append(message.text),
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.goto(place[0])
    yield page
    page.close()
    assert faults == []


def sign_in(page, token):
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type(token)
    page.keyboard.press("Enter")


def tab_to(page, target):
    expect(target).to_be_attached()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("the keyboard never reaches it")


def press(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def assert_accessible(page):
    for width in 360, 1200:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        found = Axe().run(page).response["violations"]
        assert [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ] == []


def test_from_upload_to_exclusion_by_keyboard(page, admin, tmp_path):
    sign_in(page, "wrong")
    expect(page.locator("#problem")).to_contain_text("unknown, expired or revoked")
    assert_accessible(page)
    sign_in(page, admin.token)
    tab_to(page, page.get_by_label("Author"))
    page.keyboard.type(MARKUP)
    files = (
        write(tmp_path / f"{MARKUP}.txt", essay("bees", "ar") + MARKUP),
        write(tmp_path / "short.txt", "Hello"),
    )
    with page.expect_file_chooser() as chooser:
        press(page, page.locator("input[type=file]"))
    chooser.value.set_files(files)
    expect(page.get_by_text("Not checked. too_short")).to_be_visible()
    expect(link := page.get_by_role("link", name=files[0].name)).to_be_visible()
    assert_accessible(page)
    (check,) = [each for each in admin.client.cases.checks() if each.figures]
    figure = f"{check.figures.similarity:.1%}"
    expect(page.get_by_role("cell", name=figure)).to_be_visible()
    press(page, link)
    expect(page.locator("#similarity")).to_have_text(figure)
    expect(page.locator(".paper")).to_contain_text(MARKUP)
    assert_accessible(page)
    press(page, page.get_by_role("button", name="Exclude match 1"))
    assert_accessible(page)
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#similarity")).to_have_text("0.0%")
    expect(page.locator("#excluded")).to_contain_text(MARKUP)
    expect(page.get_by_role("button", name="Count match 1")).to_be_focused()
    assert admin.client.report(check.id).similarity == 0
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#similarity")).to_have_text(figure)
    press(page, page.get_by_text("What is excluded by rule"))
    press(page, page.get_by_label("Quotations"), "Space")
    expect(page.locator("#about")).to_contain_text("Exclusions turned off")
    with page.expect_download() as saved:
        press(page, page.get_by_role("button", name="Download as HTML"))
    saved.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#similarity")).to_have_text(figure)
    assert_accessible(page)


def test_a_method_is_enabled_after_its_estimate_and_a_report_is_translated(
    page, admin, paper_models, tmp_path
):
    sign_in(page, admin.token)
    page.get_by_role("link", name="Library").click()
    press(page, page.get_by_role("button", name="Enable translate-first"))
    expect(page.get_by_role("dialog")).to_contain_text("4 sources, about 1 minute of one core")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Disable translate-first")).to_be_focused()
    assert_accessible(page)
    page.get_by_role("link", name="Checks").click()
    page.get_by_role("combobox", name="Method").select_option("translate-first")
    page.locator("input[type=file]").set_input_files(write(tmp_path / "a.txt", essay("bees", "es")))
    page.get_by_role("link", name="a.txt").click()
    expect(page.locator("#about")).to_contain_text("by the translate-first method")
    press(page, page.get_by_label("Machine translation"), "Space")
    expect(page.locator(".english").first).to_contain_text("winter")
    assert_accessible(page)


def test_an_export_is_dropped_and_its_assignment_shows_who_shares_text(page, admin):
    texts = {"a/essay.txt": "en", "b/essay.txt": "zh"}
    texts = {
        name: innocent("bees", each) + " " + innocent("sleep", each) for name, each in texts.items()
    }
    export = made.archive(texts | {f"c/{MARKUP}.txt": innocent("glaciers", "de")})
    sign_in(page, admin.token)
    page.get_by_label("Assignment").fill("Week 1/2 #?")
    page.get_by_label("Keep, so that").check()
    dropped = page.evaluate_handle(
        """bytes => { const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "export.zip"));
            return transfer; }""",
        list(export),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_role("link", name=".txt")).to_have_count(3)
    page.get_by_role("link", name="Week 1/2 #?").first.click()
    expect(page.locator(".group line.is-translated")).to_have_count(1)
    expect(page.locator(".group li")).to_contain_text("across languages")
    names = page.locator("tbody td:first-child")
    for order in sorted, lambda each: sorted(each, reverse=True):
        press(page, page.get_by_role("button", name="Submission"))
        expect(names).to_have_text(order([*texts, f"c/{MARKUP}.txt"]))
    assert_accessible(page)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    assert saved.value.path().read_text("utf-8-sig").count("a/essay.txt") == 2
    page.get_by_label("Blind view").check()
    expect(page.locator("#view")).not_to_contain_text("essay.txt")


def test_the_library_and_privacy_are_managed(page, admin, tmp_path):
    sign_in(page, admin.token)
    page.get_by_role("link", name="Library").click()
    page.get_by_label("Title").fill(MARKUP)
    page.get_by_label("Author").fill("a-9")
    files = write(tmp_path / "new.txt", source("bees", "es")), write(tmp_path / "empty.txt", "")
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("cell", name=f"new.txt {MARKUP}")).to_be_visible()
    expect(page.get_by_text("empty.txt was not added")).to_be_visible()
    page.get_by_role("button", name="Remove bees.txt").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("region", name="Library").get_by_role("row")).to_have_count(5)
    assert_accessible(page)
    page.get_by_role("link", name="Privacy").click()
    expect(page.get_by_role("heading", name="Erasure")).to_be_visible()
    page.get_by_label("Author").fill("a-9")
    page.keyboard.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_role("cell", name="erased").first).to_be_visible()
    assert_accessible(page)
    assert len(admin.client.sources()) == 3
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, admin.colleague("submit").token)
    expect(page.locator("#menu a")).to_have_text(["Checks"])
