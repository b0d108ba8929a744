"""Shipped weights, verdicts, budgets, junk and advice, as a user meets them."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from pyscore import Workspace
from pyscore.learning import shipped
from pyscore.tasks.targets import Target
from pyscore.tasks.weights import weights_for

GOOD = {
    "title": "Why does sorting this list of tuples ignore the second item?",
    "body_markdown": "I have a list of pairs and I sort it with a key that returns the first item. "
    "I expected ties to be broken by the second item, but they stay in their first order. The "
    "manual says that the sort is stable. How do I break ties without sorting twice?",
}
JUNK = [
    {
        "title": "Best keto diet pills 2024 buy now",
        "body_markdown": "Lose weight fast with our natural supplement! Order now at the official "
        "website http://a.example/keto http://b.example/keto http://c.example/keto or call "
        "+1-800-555-0100 for a free trial offer.",
    },
    {
        "title": "asdfgh jkl qwerty",
        "body_markdown": "asdkjh askjdh qweoiu zxcmnb lkjhgf poiuyt sdfkjh",
    },
    GOOD | {"body_markdown": "Why does this not work?\n" * 12_000},
]


def test_junk_is_flagged_with_a_reason_and_advice(trained):
    good, *junk = trained.score([GOOD, *JUNK]).itertuples()
    assert (good.is_junk, good.advice, good.verdict) == (False, [], "proven")
    for row in junk:
        assert row.is_junk and row.is_flagged and row.probability >= 0.9
        assert row.reasons[0] in row.advice[0]


def test_another_language_is_said(trained):
    text = (
        "Ich habe eine Liste von Paaren und möchte sie sortieren. Wie kann ich das am besten tun?"
    )
    [row] = trained.score({"title": "Wie sortiere ich eine Liste?", "body": text}).itertuples()
    assert "it is in German" in row.reasons[0] and "German" in row.advice[0] and not row.is_junk


def test_advice_is_the_same_whoever_asks_and_check_gives_it(trained, pyscore_cli):
    owners = [None, 10**9, *trained.labels()["owner_user_id"].dropna()[:5]]
    draft = {"title": "help plz", "body_markdown": "it fails"}
    [advice] = {
        tuple(each)
        for each in trained.score([draft | {"owner_user_id": o} for o in owners])["advice"]
    }
    printed = pyscore_cli(
        "check", "-", "-w", trained.path, input="\ufeff# help plz\r\n\r\nit fails\r\n"
    ).stdout
    assert len(advice) == 3 and printed.splitlines() == [f"- {sentence}" for sentence in advice]
    assert trained.check("\n{title}\n===\n{body_markdown}".format(**GOOD))["advice"] == []


def scramble(workspace, outcome):
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            f"""
            update question_labels
            set is_{outcome} = hash(question_id) % 3 = 0, is_fit_for_{outcome} = is_fit
            where site = 'once'
            """
        )


def test_a_model_at_chance_gives_way_to_another_target_or_flags_only_junk(
    all_sites, copy_of, capsys
):
    workspace = Workspace(copy_of(all_sites).path)
    scramble(workspace, "deleted")
    assert workspace.train(site="once")[["target", "verdict"]].values.tolist() == [
        ["low_quality", "proven"]
    ]
    assert "the model for deleted is at chance" in capsys.readouterr().err
    assert set(workspace.evaluate("flag-all", site="once").results["target"]) == {"low_quality"}

    assert workspace.train(target="deleted", site="once")["verdict"][0] == "chance"
    assert "no better than chance" in capsys.readouterr().err
    workspace.predict("once")
    predictions = workspace.predictions("once").query("target == 'deleted'")
    assert predictions["is_flagged"].equals(predictions["is_junk"])
    assert list(workspace.score([GOOD, JUNK[0]], site="once")["is_flagged"]) == [False, True]


def test_a_budget_holds_on_later_questions_that_are_riskier(all_sites, copy_of, capsys):
    workspace, features = Workspace(copy_of(all_sites).path), all_sites.features("once")
    cut = features["asked_at"].median()
    workspace.train(site="once", budget="5%", where=f"asked_at < '{cut}'")
    with workspace.connect(read_only=False) as connection:
        later = features.query("asked_at >= @cut")["question_id"].tolist()
        connection.execute(
            "update context_features set account_age_minutes = 0, is_first_post = 1, pleas = 3 "
            "where site = 'once' and question_id in ?",
            [later],
        )
    workspace.predict("once")
    flags = workspace.predictions("once").set_index("question_id")["is_flagged"]
    assert 0.04 < flags[later].mean() <= 0.05
    assert "the threshold rises" in capsys.readouterr().err


def test_the_weights_hold_no_text_and_there_are_some_without_each_source():
    card = json.loads(files(shipped).joinpath("card.json").read_bytes())
    sources = {site["source"] for site in card["sites"].values()}
    assert set(shipped.known_rows()["source"]) == sources and "kaggle-2012" not in card["sites"]
    styles = {shipped.load(shipped.without(source)).style.tobytes() for source in sources}
    assert len(styles | {shipped.load(shipped.ALL).style.tobytes()}) == len(sources) + 1


def test_a_site_that_the_weights_saw_is_known_by_its_rows(north, copy_of):
    known, workspace = pd.DataFrame(shipped.known_rows()), copy_of(north)
    found = []
    with workspace.connect(read_only=False) as connection:
        for source in (None, "beer", "travel"):
            for row in known[known["source"] == source][-1:].itertuples():
                connection.execute(
                    "insert into question_labels (site, question_id, asked_at) "
                    "values ('north', ?, ?)",
                    [row.question_id, np.datetime64(row.minute, "m").item()],
                )
            found.append(weights_for(connection, "north", Target("closed")))
    assert found == ["all sources", "without beer", None]


@pytest.mark.parametrize("site", ["travel", "api-java-2025", "iot", "genai"])
def test_no_real_site_starts_from_weights_that_saw_it(real, site):
    with real.connect() as connection:
        source = "stackoverflow" if "java" in site else site
        assert weights_for(connection, site, Target("low_quality")) == f"without {source}"
        assert weights_for(connection, site, Target("unanswered")) is None
