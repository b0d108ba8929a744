"""What the report says, read without a browser."""

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy.stats import binomtest

from pyscore.learning import catalog
from pyscore.pages import meanings
from pyscore.reporting.report import queues
from tests import sites
from tests.reporting.reading import charts, held_questions, numbers, text_of


@pytest.fixture(scope="module")
def page(north_report):
    return html.parse(north_report)


@pytest.fixture(scope="module")
def articles(every_site):
    return {part.findtext("h1"): part for part in html.parse(every_site).findall(".//article")}


def bar_totals(page):
    [chart] = (each for title, each in charts(page).items() if title.startswith("Questions by"))
    return {bar["name"]: sum(bar["y"]) for bar in chart["data"]}


def test_the_area_under_each_curve_is_the_figure_in_the_table(trained, page):
    results = trained.query("from evaluation_results").set_index("model")
    drawn = {title: chart["data"] for title, chart in charts(page).items()}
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
    [tenth] = (row for row in rows if row[0].strip() == "10%")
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
    bars = bar_totals(page)
    expected = sites.questions(dumps / "north")
    assert sum(bars.values()) == len(expected)
    assert bars["deleted"] == expected.is_deleted.sum()


def test_sites_without_a_model_say_what_is_missing(articles):
    texts = {name: text_of(article) for name, article in articles.items()}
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
    assert "In this run outlook is better than chance" in text_of(apart)
    assert "a day" not in text_of(apart)
    apart.drop_tree()
    rest = page.find(".//main").text_content()
    assert "ROC AUC" not in rest
    assert "No held-out figures yet" in rest
    assert "This site is synthetic" in rest


def test_it_says_what_the_names_mean_and_whether_the_model_beats_chance(trained, page, copy_of):
    text = text_of(page.find(".//main"))
    assert "low quality means closed, deleted, or with a score below zero" in text
    for name in trained.query("from evaluation_results")["model"]:
        assert f"{name} {meanings.of_model(name)}" in text
    assert "It is better than chance" in text
    workspace = copy_of(trained)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update saved_models set verdict = 'chance'")
    assert "It is no better than chance" in text_of(html.parse(workspace.report()).find(".//main"))


def test_every_built_in_name_has_a_meaning():
    assert meanings.of_model("mine") not in map(meanings.of_model, catalog.recipes())
    assert meanings.of_target("mine") not in map(meanings.of_target, catalog.TARGETS)


def test_the_tiles_give_one_overall_rate(page):
    assert text_of(page.find(".//article/div[@class='tiles']")).count("%") == 1
    assert text_of(page.find(".//section/div[@class='tiles']")).count("%") == 1  # of the riskiest


def test_budgets_are_in_questions_a_day_at_the_recent_rate(page, dumps):
    asked = sites.questions(dumps / "north").CreationDate
    a_day = (asked > asked.max() - pd.Timedelta(days=90)).sum() / 90
    budgets = numbers(page, "By the share reviewed").set_index("budget_percent")
    assert budgets["reviewed_a_day"][10] == pytest.approx(a_day / 10, abs=1e-5)
    [cell] = page.xpath("//table[@class='costs']/tbody/tr[1]/td[2]")
    assert text_of(cell) == f"1 in {100 / a_day:.0f} days 10 in 1,000"


def test_rates_by_tag_are_those_of_the_labels(trained, page):
    tagged = trained.query(
        "select unnest(tags) as tag, label "
        "from question_text inner join low_quality using (site, question_id)"
    )
    expected = tagged.groupby("tag")["label"].agg(["sum", "size"]).query("size >= 20")
    found = numbers(page, "Low quality by tag").set_index("tag")
    assert sorted(found.index) == sorted(expected.index) != []
    for tag, (bad, size) in expected.iterrows():
        interval = binomtest(bad, size).proportion_ci(method="wilson")
        shown = found.loc[tag, ["low_quality_rate", "low_quality_low", "low_quality_high"]]
        assert shown.tolist() == pytest.approx([bad / size, *interval], abs=1e-4)
    assert len(page.xpath("//table[@class='by-tag']/tbody/tr")) == len(expected)


def test_survivors_and_thin_periods_make_no_trend(north, copy_of):
    workspace = copy_of(north)
    with workspace.connect(read_only=False) as connection:
        # Three months of survivors, four seen young, and a last one of 15 questions, all deleted.
        connection.execute("""
            create or replace table question_labels as
            select * exclude (n, month) replace (
                timestamp '2020-01-15' + to_months(month) as asked_at,
                date '2020-02-01' + to_months(if(month < 3, 24, month)) as first_seen_on,
                month = 7 or month >= 3 and n % 5 = 0 as is_deleted,
                month = 7 or month >= 3 and n % 5 = 0 as is_low_quality,
                month >= 3 as is_fit_for_deleted,
                true as is_fit_for_low_quality
            )
            from (select *, row_number() over () - 1 as n, n // 100 as month from question_labels)
            where n < 715
        """)
    page = html.parse(workspace.report())
    chart = charts(page)["Outcome rates"]
    lines = {(line["name"], line["line"]["dash"]): line["y"] for line in chart["data"]}
    assert lines["deleted", "solid"] == [None] * 3 + [0.2] * 4 + [None]
    assert lines["low quality", "solid"] == lines["deleted", "solid"]
    assert lines["low quality", "dot"] == [0] * 3 + [None] * 5
    assert ("deleted", "dot") not in lines
    [shade] = chart["layout"]["shapes"]
    assert (shade["x0"], shade["x1"]) == ("2020-01-01", "2020-04-01")
    assert "Do not compare the shaded periods" in text_of(page.find(".//main"))


def test_unknown_outcomes_are_not_drawn_as_none(articles, dumps):
    questions = sites.questions(dumps / "north")
    is_bad = questions.ClosedDate.notna() | (questions.Score < 0)
    unwatched = (questions.first_day == sites.LATEST) & ~is_bad
    assert bar_totals(articles["north"])["not known yet"] == unwatched.sum() > 0
    assert "none of these" not in bar_totals(articles["once"])
    assert "not closed or negative" in bar_totals(articles["once"])
    assert "Deletions are not known" in text_of(articles["once"])
    assert "no trend to show" in text_of(articles["tiny"])


def test_every_axis_has_a_title(page):
    for chart in charts(page).values():
        assert chart["layout"]["xaxis"]["title"]["text"]
        assert chart["layout"]["yaxis"]["title"]["text"]


def test_a_models_colour_does_not_follow_its_rank(trained, page, copy_of):
    workspace = copy_of(trained)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update evaluation_results set roc_auc = 1 - roc_auc")
    before, after = (
        {line["name"]: line["line"]["color"] for line in charts(each)["ROC"]["data"]}
        for each in (page, html.parse(workspace.report()))
    )
    assert list(before) != list(after)
    assert before == after
    assert len(set(before.values())) == len(before)


def test_in_sample_risks_are_nowhere_in_the_file(trained, page):
    ranked = trained.queue(limit=None)
    honest, learned = ranked[~ranked.is_in_sample], ranked[ranked.is_in_sample]
    assert len(honest) and len(learned)
    held = held_questions(page)
    first, rest = held[: len(honest)], held[len(honest) :]
    assert first.question_id.tolist() == honest.question_id.tolist()
    assert first.probability.tolist() == pytest.approx(honest.probability.tolist(), abs=1e-5)
    assert set(rest.question_id) == set(learned.question_id)
    assert rest.age_days.is_monotonic_increasing
    assert rest.probability.isna().all() and not rest.is_flagged.any() and not any(rest.reasons)
    assert f"learned from {len(learned)} of these questions" in text_of(page.find(".//main"))


def test_triage_ranks_the_queue_with_each_questions_latest_text(trained, copy_of, dumps):
    workspace = copy_of(trained)
    workspace.train("triage")
    workspace.predict()
    page = html.parse(workspace.report())
    held = held_questions(page)
    assert held.question_id.tolist() == workspace.queue(limit=None).question_id.tolist()
    assert held.probability.notna().all()
    assert "Ranked by triage" in text_of(page.find(".//main"))
    bodies = sites.questions(dumps / "north").Body
    for question in held.itertuples():
        expected = "".join(html.fromstring(bodies[question.question_id]).text_content().split())
        assert expected.startswith("".join(question.text.removesuffix("…").split()))
        assert question.text


@pytest.mark.parametrize(("bound", "value"), [("MAX_QUESTIONS", 50), ("MAX_BYTES", 20_000)])
def test_a_queue_past_the_files_bounds_is_cut_and_says_so(
    trained, page, bound, value, monkeypatch, tmp_path
):
    monkeypatch.setattr(queues, bound, value)
    cut = html.parse(trained.report(output=tmp_path / "cut.html"))
    held, every = (held_questions(each).question_id.tolist() for each in (cut, page))
    assert held == every[: len(held)]
    assert 20 < len(held) <= queues.MAX_QUESTIONS
    assert len(cut.xpath("//@data-questions")[0]) <= queues.MAX_BYTES
    assert f"the first {len(held)} of the {len(every)} open" in text_of(cut.find(".//main"))


def test_a_run_of_flag_all_alone_has_no_budgets(north, copy_of):
    workspace = copy_of(north)
    workspace.evaluate("flag-all")
    text = text_of(html.parse(workspace.report()).find(".//main"))
    assert "not shown to be better than chance" in text
    assert "review budget" not in text
