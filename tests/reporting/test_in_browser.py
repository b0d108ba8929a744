"""The report as it is used, in Chromium."""

import csv
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from pyscore import Workspace
from tests import sites
from tests.browsing import DESKTOP, PHONE, serious_findings

HOSTILE = """=</script><img src=x onerror="document.title='ran'">{{ 7*7 }}<a href='//x'>é"""


def opened(browser, address, **options):
    """A tab with its charts drawn, and a list of all that it requests or complains of."""
    tab, events = browser.new_page(**options), []
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", lambda error: events.append(error))
    tab.goto(address)
    expect(tab.locator(".printed")).to_have_count(
        tab.locator(".chart:visible").count(), timeout=30_000
    )
    return tab, events


@pytest.fixture(scope="module")
def desktop(browser, north_report):
    tab, events = opened(browser, north_report.as_uri(), viewport=DESKTOP, color_scheme="dark")
    yield tab
    tab.close()
    assert events == [north_report.as_uri()]


@pytest.fixture(scope="module")
def phone(browser, trained, tmp_path_factory):
    """Of a site whose every text tries to be markup or a formula."""
    folder = tmp_path_factory.mktemp("hostile") / "copy"
    workspace = Workspace(shutil.copytree(trained.path, folder, symlinks=True), quiet=True)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            "update raw.raw_posts set title = $1, tags = [$1], body = replace($1, '<', '&lt;')",
            [HOSTILE],
        )
        connection.execute("update question_text set tags = [?]", [HOSTILE])
        connection.execute("update predictions set reasons = [?]", [HOSTILE])
        for table in ("evaluation_results", "evaluation_predictions"):
            connection.execute(
                f"update {table} set model = ? where model = 'delpredictor'", [HOSTILE]
            )
    path = workspace.report()
    assert path == workspace.path / "reports" / "index.html"
    tab, events = opened(browser, path.as_uri(), viewport=PHONE)
    yield tab
    tab.close()
    assert events == [path.as_uri()]


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_an_accessibility_checker_finds_nothing_serious(screen, request):
    assert serious_findings(request.getfixturevalue(screen)) == []


def test_the_page_and_its_whole_menu_fit_a_phone(phone):
    assert phone.locator(".chart:has(.trace)").count() == phone.locator(".chart").count() >= 9
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for link in phone.locator("nav a").all():
        expect(link).to_be_in_viewport(ratio=0.99)


def test_post_text_is_inert(phone):
    def texts():
        parts = (".title", ".excerpt", ".tags span", ".reasons li")
        return {phone.locator(part).first.text_content() for part in parts}

    assert texts() == {HOSTILE}
    phone.get_by_role("searchbox").fill("onerror")
    expect(phone.get_by_role("status")).to_contain_text("onerror")
    assert texts() == {HOSTILE}
    assert phone.title() == "north · pyscore"
    assert phone.locator("img:not(.printed), .chart a").count() == 0
    assert HOSTILE in phone.locator(".legendtext").all_text_contents()


@pytest.mark.parametrize("title", ["Low quality by tag", "ROC"])
def test_text_in_a_charts_numbers_stays_text_in_a_spreadsheet(phone, title):
    with phone.expect_download() as saved:
        phone.get_by_role("link", name=f"Save CSV: {title}").click()
    with saved.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert f"'{HOSTILE}" in {row[0] for row in csv.reader(file)}


def test_every_chart_is_saved_as_an_image_on_white(desktop):
    buttons = desktop.get_by_role("button", name="Save image").all()
    assert len(buttons) == desktop.get_by_role("link", name="Save CSV").count()
    assert len(buttons) == desktop.locator(".chart").count()
    names = set()
    for button in buttons:
        with desktop.expect_download() as saved:
            button.press("Enter")
        names.add(saved.value.suggested_filename)
        with Image.open(saved.value.path()) as image:
            colours = image.crop((0, 150, *image.size)).convert("RGB").getcolors(2**24)
        assert max(colours)[1] == (255, 255, 255)
        assert any(count > 500 and max(rgb) - min(rgb) > 20 for count, rgb in colours)
    assert "north-roc.png" in names and len(names) == len(buttons)


def test_nothing_is_cropped_in_print(browser, north_report):
    tab, _ = opened(browser, north_report.as_uri(), viewport=DESKTOP)
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    assert tab.locator(".printed:visible").count() == tab.locator(".chart").count()
    assert tab.locator(".chart:visible").count() == 0
    cropped = tab.locator("html, .card, .scroll").evaluate_all(
        "parts => parts.filter(part => part.scrollWidth > part.clientWidth).map(p => p.innerText)"
    )
    assert cropped == []
    tab.close()


def test_search_covers_every_open_question_but_not_the_reasons(desktop, trained, dumps):
    ranked, status = trained.queue(limit=None), desktop.get_by_role("status")
    search, last = desktop.get_by_role("searchbox"), ranked.iloc[-1]
    search.fill(f"#{last.question_id}")
    expect(desktop.locator(".title")).to_have_text([last.title])

    tag = last.tags[0]
    search.fill(f"[{tag.upper()}]")
    expect(status).to_contain_text(f" of {sum(tag in tags for tags in ranked.tags)} that match")

    body = sites.questions(dumps / "north").Body[last.question_id]
    only_in_text = next(
        w for w in body.split() if w.isalpha() and w.lower() not in last.title.lower()
    )
    search.fill(f"{only_in_text} #{last.question_id}")
    expect(desktop.locator(".title")).to_have_text([last.title])

    search.fill(max((row[0] for row in ranked[~ranked.is_in_sample].reasons), key=len))
    expect(status).to_have_text(f"None of the {len(ranked)} questions matches.")
    search.fill("")
    expect(status).to_have_text(f"Showing 20 of {len(ranked)}.")


def test_the_queue_is_read_sorted_and_paged_by_keyboard(browser, north_report, trained):
    tab, _ = opened(browser, north_report.as_uri(), viewport=PHONE)
    entries = tab.locator(".queue ol > li")
    as_written = entries.all_inner_texts()
    written = entries.first.element_handle()
    tab.get_by_role("searchbox").press("Space")
    written.wait_for_element_state("hidden")  # the script has put its own in its place
    assert [text.split() for text in entries.all_inner_texts()] == [t.split() for t in as_written]

    unfold = tab.locator(".unfold:visible").first
    unfold.press("Enter")
    expect(unfold).to_have_attribute("aria-expanded", "true")

    tab.get_by_label("Order").press("End")
    lowest = sorted(trained.queue(limit=None).score)
    expect(tab.locator(".facts").first).to_contain_text(f"score {lowest[0]} ")
    tab.get_by_role("button", name="Show more").press("Enter")
    expect(entries.nth(20)).to_be_focused()
    assert [int(text.split()[3]) for text in tab.locator(".facts").all_inner_texts()] == lowest[:40]
    tab.close()


def test_tags_are_sorted_by_a_heading(desktop):
    desktop.locator(".by-tag").get_by_role("button", name="Low quality").press("Enter")
    cells = desktop.locator(".by-tag td:nth-child(3)").all_inner_texts()
    rates = [float(text.partition("%")[0]) for text in cells]
    assert rates == sorted(rates, reverse=True)


def test_each_site_has_an_address_and_the_menu_keeps_the_focus(browser, every_site):
    tab, _ = opened(browser, f"{every_site.as_uri()}#/north/tags", viewport=PHONE)
    heading, menu = tab.locator("h1:visible"), tab.get_by_label("Site", exact=True)
    expect(heading).to_have_text("north")
    expect(tab.locator("h2:visible", has_text="by tag")).to_be_in_viewport()
    menu.focus()
    for name in ("once", "south"):
        tab.keyboard.press("ArrowDown")
        expect(heading).to_have_text(name)
        expect(menu).to_be_focused()
        assert (tab.url.partition("#")[2], tab.title()) == (f"/{name}", f"{name} · pyscore")
    expect(tab.locator("article:visible .bars").first).to_be_visible()
    tab.go_back()
    expect(heading).to_have_text("once")
    expect(menu).to_have_value("/once")
    assert serious_findings(tab) == []
    tab.close()
