import json
import os
import shutil

import numpy as np
import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from tests import sites

HOSTILE = """</script><img src=x onerror="document.title='ran'">{{ 7*7 }}<a href='//x'>"""


def charts(page):
    return {
        card.findtext("h3"): json.loads(card.find("div[@data-chart]").get("data-chart"))["data"]
        for card in page.xpath("//div[div/@data-chart]")
    }


@pytest.fixture(scope="module")
def page(trained, tmp_path_factory):
    return html.parse(trained.report(output=tmp_path_factory.mktemp("report") / "north.html"))


@pytest.fixture(scope="module")
def every_site(all_sites, tmp_path_factory):
    return all_sites.report(output=tmp_path_factory.mktemp("report") / "all.html")


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("PYSCORE_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("Chromium is not on PATH; install it, or set PYSCORE_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def test_the_area_under_each_curve_is_the_figure_in_the_table(trained, page):
    results = trained.query("from evaluation_results").set_index("model")
    drawn = charts(page)
    assert {line["name"] for line in drawn["ROC"]} >= {"stacked", "delpredictor", "correa-sureka"}
    for roc, pr in zip(drawn["ROC"][:-1], drawn["Precision and recall"], strict=False):
        result = results.loc[roc["name"]]
        assert np.trapezoid(roc["y"], roc["x"]) == pytest.approx(result["roc_auc"], abs=0.003)
        assert np.mean(pr["y"]) == pytest.approx(result["pr_auc"], abs=0.003)


def test_the_riskiest_tenth_has_one_value(trained, page):
    [[share]] = trained.query(
        "select precision_at_top from evaluation_results where model = 'stacked'"
    ).values
    rows = [[cell.text for cell in row] for row in page.xpath("//table[@class='costs']/tbody/tr")]
    [tenth] = (row for row in rows if row[1] == "100")
    [tile] = page.xpath("//div[span='Riskiest tenth']/strong/text()")
    assert tenth[4] == tile == f"{share:.1%}"


def test_it_says_who_bears_the_mistakes(trained, page):
    groups = trained.query("from evaluation_groups where model = 'stacked'")
    [table] = page.xpath("//table[@class='groups']")
    assert len(groups) == 4
    assert all(f"{rate:.1%}" in table.text_content() for rate in groups["false_alarm_rate"])


def test_figures_of_other_features_are_not_shown_as_the_models(trained, copy_of):
    workspace = copy_of(trained)
    workspace.train(without="asker")
    assert "ROC AUC" not in html.parse(workspace.report()).find(".//main").text_content()
    assert not workspace.status().quality
    [figure, _] = workspace.evaluate("stacked", without="asker").results["roc_auc"]
    [tile] = html.parse(workspace.report()).xpath("//div[span='Held-out ROC AUC']/strong/text()")
    assert tile == f"{figure:.3f}"
    assert workspace.status().quality[0]["roc_auc"] == figure


def test_bars_hold_every_question_once(page, dumps):
    [chart] = (bars for title, bars in charts(page).items() if title.startswith("Questions by"))
    bars = {bar["name"]: sum(bar["y"]) for bar in chart}
    expected = sites.questions(dumps / "north")
    assert sum(bars.values()) == len(expected)
    assert bars["deleted"] == expected.is_deleted.sum()


def test_sites_without_a_model_say_what_is_missing(every_site):
    texts = {
        article.findtext("h1"): " ".join(article.text_content().split())
        for article in html.parse(every_site).findall(".//article")
    }
    assert "100.0% of the questions have no edit history" in texts["bare"]
    assert "No model yet. pyscore run" in texts["bare"]
    assert "post-edit" not in texts["once"]
    assert not any("synthetic" in text for text in texts.values())


def test_outlook_stands_apart_and_synthetic_data_is_named(trained, copy_of):
    workspace = copy_of(trained)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update raw.loaded_snapshots set is_synthetic = true")
        connection.execute("delete from evaluation_runs")
    workspace.evaluate("outlook")
    page = html.parse(workspace.report())
    [apart] = page.xpath("//section[@class='apart']")
    assert "ROC AUC" in apart.text_content()
    apart.drop_tree()
    rest = page.find(".//main").text_content()
    assert "ROC AUC" not in rest
    assert "No held-out figures yet" in rest
    assert "This site is synthetic" in rest


def test_choice_of_site_draws_that_site(browser, every_site):
    tab = browser.new_page()
    tab.goto(every_site.as_uri())
    tab.select_option("#site", label="bare")
    tab.wait_for_selector("article:not([hidden]):has(h1:text-is('bare')) .bars")
    assert tab.locator("h1:visible").all_inner_texts() == ["bare"]


def test_page_works_offline_on_a_phone_and_post_text_is_inert(browser, trained, copy_of):
    workspace = copy_of(trained)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update raw.raw_posts set title = $1, tags = [$1]", [HOSTILE])
        connection.execute("update predictions set reasons = [?]", [HOSTILE])
        for table in ("evaluation_results", "evaluation_predictions"):
            connection.execute(
                f"update {table} set model = ? where model = 'delpredictor'", [HOSTILE]
            )
    path = workspace.report()
    assert path == workspace.path / "reports" / "index.html"

    tab, events = browser.new_page(viewport={"width": 360, "height": 740}), []
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", events.append)
    tab.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert tab.locator(".chart:has(.trace)").count() == tab.locator(".chart").count() >= 8
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert (tab.title(), tab.locator("img, .chart a").count()) == ("north · pyscore", 0)
    assert tab.locator(".question a").first.inner_text() == HOSTILE
    assert HOSTILE in tab.locator(".legendtext").all_text_contents()

    ages = sorted(trained.queue(limit=100).age_days)
    for expected in (ages[::-1], ages):
        tab.get_by_role("button", name="Age").click()
        shown = tab.locator(".age").evaluate_all("cells => cells.map(c => +c.dataset.value)")
        assert shown == expected
    tab.get_by_role("searchbox").fill(f"#{trained.queue(limit=1).question_id[0]}")
    assert 1 <= tab.locator(".queue tbody tr:visible").count() < 20
