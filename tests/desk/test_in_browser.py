"""A day's reviewing on a real site, in Chromium, by keyboard alone."""

import shutil

import pytest
from playwright.sync_api import expect

from pyscore import Workspace
from tests.browsing import DESKTOP, PHONE, serious_findings


@pytest.fixture(scope="module")
def desk(beer, serve, tmp_path_factory):
    """It has no model, so the desk trains its own."""
    path = shutil.copytree(beer.path, tmp_path_factory.mktemp("beer") / "copy", symlinks=True)
    with serve(Workspace(path, quiet=True)) as running:
        yield running


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def tab(request, browser, desk):
    tab, events = browser.new_page(viewport=request.param), []
    tab.on("request", lambda sent: sent.url.startswith(desk.url) or events.append(sent.url))
    tab.on("pageerror", events.append)
    yield tab
    tab.close()
    assert events == []


def assert_usable(tab, picture):
    tab.screenshot(path=picture)
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_findings(tab) == []


def test_a_days_reviewing(desk, tab, tmp_path):
    def press(key, then_at):
        tab.keyboard.press(key)
        expect(tab.locator(f"#q{then_at}")).to_be_focused()

    ids = desk.ids("limit=6")
    tab.goto(desk.url)
    expect(tab.locator(f"#q{ids[0]}")).to_be_focused()
    assert len(tab.locator(".post").first.inner_text()) > 20
    assert_usable(tab, tmp_path / "queue.png")
    for key, following in zip("kcnd", ids[1:], strict=False):
        press(key, following)
    press("u", ids[3])
    press("s", ids[4])
    press("p", ids[2])
    chosen = dict(desk.workspace.query("select question_id, decision from decisions").to_numpy())
    assert [chosen.get(each) for each in ids[:5]] == ["keep", "close", None, "skip", None]

    tab.keyboard.press("/")
    tab.keyboard.type("skunked [storage]\n")
    tab.wait_for_url("**q=skunked*")
    assert 0 < tab.locator(".entry").count() < 10
    for entry in tab.locator(".entry").all():
        assert "skunk" in entry.inner_text().lower()
        assert "storage" in entry.locator(".tag").all_inner_texts()
    assert_usable(tab, tmp_path / "search.png")

    tab.get_by_role("link", name="Record").press("Enter")
    expect(tab.locator(".outcomes tr", has_text="skip")).to_be_visible()
    assert_usable(tab, tmp_path / "record.png")


def test_advice_comes_as_an_asker_types(desk, tab, tmp_path):
    tab.goto(f"{desk.url}/draft")
    tab.get_by_label("Title").press_sequentially("help plz")
    tab.keyboard.press("Tab")
    tab.keyboard.type("<img src=//example.com/x> beer bad")
    expect(tab.locator("#advice li").first).to_be_visible(timeout=30_000)
    assert_usable(tab, tmp_path / "draft.png")
