import io
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest

from pyscore import PyscoreError, Workspace
from pyscore.learning.trained import UNKNOWN_OWNER
from pyscore.scoring import scorer, steps

REGULAR = 11  # one of the site's first users, who answer most of its questions
QUESTION = {
    "site": "north",
    "title": "Why is my loop slow?",
    "body": "<p>It runs <strong>very</strong> slowly.</p>\n\n<p>Is it safe?</p>\n",
    "tags": ["numpy", "performance"],
    "owner_user_id": REGULAR,
    "asked_at": "2024-03-01T12:00:00",
}


def known_questions(workspace):
    """200 questions of the warehouse, taken in turn from each snapshot that first showed any."""
    with workspace.connect() as connection:
        return connection.sql(
            """
            select site, title, body, tags, owner_user_id, labels.asked_at,
                probability, is_flagged, reasons, first_seen_on,
                previous_questions + previous_answers as posts
            from question_text
            join question_labels as labels using (site, question_id)
            join meta_features using (site, question_id)
            join predictions using (site, question_id)
            order by
                row_number() over (partition by first_seen_on order by hash(question_id)),
                question_id
            limit 200
            """
        ).df()


@pytest.fixture(scope="module")
def known(trained):
    return known_questions(trained)


@pytest.fixture(scope="module")
def trained_on_beer(beer, shared_workspace):
    def prepare(workspace):
        shutil.copytree(beer.path, workspace.path, symlinks=True)
        workspace.train()
        workspace.predict()

    return shared_workspace("beer-trained", prepare)


def probability(workspace, **changes):
    return workspace.score(QUESTION | changes)["probability"].item()


@pytest.mark.parametrize(("source", "snapshots"), [("trained", 6), ("trained_on_beer", 7)])
def test_known_questions_get_the_probabilities_in_predictions(
    request, source, snapshots, monkeypatch
):
    trained = request.getfixturevalue(source)
    known = known_questions(trained)
    assert known["first_seen_on"].nunique() >= snapshots and (known["posts"] > 0).sum() >= 50
    monkeypatch.setattr(scorer, "BATCH_QUESTIONS", 199)  # the last one goes alone
    scored = trained.score(known)
    assert (scored["probability"] - known["probability"]).abs().max() < 1e-6
    assert scored["is_flagged"].equals(known["is_flagged"])
    assert scored["reasons"].tolist() == known["reasons"].map(list).tolist()


@pytest.mark.parametrize("copied", [0, 10**6], ids=["from the file", "from memory"])
def test_one_at_a_time_is_the_same_as_many_at_once(trained, known, monkeypatch, copied):
    monkeypatch.setattr(steps, "_COPIED_TABLE", copied)
    workspace, others = Workspace(trained.path, quiet=True), ["ПОЧЕМУ Же?", "&Omega; École", "中"]
    # A plan is made for the first question, so that one's asker has the longest history.
    questions = known.sort_values("posts", ascending=False).iloc[::25, :6].to_dict("records")
    questions += [QUESTION | {"title": text, "body": f"<p>{text}</p>"} for text in others]
    alone = [workspace.score(question)["probability"][0] for question in questions]
    together = workspace.score(questions * 3)["probability"].tolist()
    assert alone * 3 == pytest.approx(together, abs=1e-6)


def test_the_command_works_beside_another_reader(trained, known, pyscore_cli):
    lines = known.head(5).to_json(orient="records", lines=True, date_format="iso")
    with duckdb.connect(trained.warehouse_path, read_only=True):
        result = pyscore_cli("score", "-", "-w", trained.path, input=lines)
        here = trained.score(known.head(5))["probability"].tolist()
    there = [json.loads(line)["probability"] for line in result.stdout.splitlines()]
    assert there == pytest.approx(here) == known["probability"].head(5).tolist()


def test_the_command_names_a_bad_line(trained, pyscore_cli):
    lines = [QUESTION, QUESTION | {"site": "wine"}]
    result = pyscore_cli("score", "-", "-w", trained.path, input="\n".join(map(json.dumps, lines)))
    assert (result.returncode, result.stdout) == (1, "")
    assert "standard input, line 2: the warehouse has no site 'wine'" in result.stderr


def test_bytes_in_memory_are_read_as_json_lines(trained):
    lines = io.BytesIO(json.dumps(QUESTION).encode())
    assert trained.score(lines).equals(trained.score(QUESTION))


def test_markdown_and_html_score_alike(trained):
    markdown = "It runs **very** slowly.\n\nIs it safe?"
    assert probability(trained, body=None, body_markdown=markdown) == probability(trained)


def test_history_is_the_askers_own_or_else_typical(trained):
    owners = [{"owner_user_id": owner} for owner in (REGULAR, 10**9, None)]
    scored = trained.score(QUESTION | owner for owner in owners)
    assert scored["probability"][0] not in scored["probability"][1:].tolist()
    assert [UNKNOWN_OWNER in reasons for reasons in scored["reasons"]] == [False, False, True]


def test_a_question_with_no_time_or_site_is_asked_now_on_the_only_site(trained):
    now = probability(trained, asked_at=pd.Timestamp.now("UTC"))
    assert probability(trained, asked_at=None, site=None) == pytest.approx(now, abs=1e-4)
    assert now != probability(trained)


def test_text_is_only_ever_text(trained):
    odd = "'); drop table x; -- {{ ref('a') }} \x00 \x1b[2J <script> 🍺"
    given = [{"title": odd, "body": odd, "tags": odd}, {"title": "", "body_markdown": ""}]
    assert trained.score(given)["probability"].between(0, 1).all()
    assert trained.score([]).empty


def test_a_forgotten_body_is_not_taken_for_an_unknown_one(trained):
    with pytest.raises(PyscoreError, match="Question 2: there is no `body`"):
        trained.score([QUESTION, {"title": "a", "text": "b"}])


def test_threads_can_share_a_workspace(trained, known):
    with ThreadPoolExecutor(3) as pool:
        scored = pool.map(trained.score, known.head(6).to_dict("records"))
    found = [each["probability"].item() for each in scored]
    assert found == pytest.approx(known["probability"].head(6).tolist())


def test_scoring_does_not_block_training_and_follows_it(trained, copy_of):
    workspace = copy_of(trained)
    assert workspace.score(QUESTION)["target"].item() == "low_quality"
    workspace.train(target="closed")
    assert workspace.score(QUESTION)["target"].item() == "closed"
    with workspace.connect(read_only=False), pytest.raises(PyscoreError, match="held open"):
        Workspace(workspace.path).score(QUESTION)


def test_scoring_goes_on_after_a_build(trained, known, copy_of, capsys):
    workspace = Workspace(copy_of(trained).path)
    before = workspace.score(known.head(3))
    workspace.build("--full-refresh", "--select", "int_asker_history+1")
    assert re.search("Tables and views: [1-9]", capsys.readouterr().err)
    assert workspace.score(known.head(3)).equals(before)


def test_scoring_knows_a_site_that_a_build_has_added(trained, dumps, copy_of, quick_dbt):
    workspace = copy_of(trained)
    before = probability(workspace)
    workspace.register(dumps / "south")
    workspace.build()
    assert probability(workspace) == before
    workspace.train(site="south")
    assert workspace.score(QUESTION | {"site": "south"})["site"].item() == "south"


def test_without_a_model_the_remedy_is_to_train(north):
    with pytest.raises(PyscoreError, match="pyscore train"):
        north.score(QUESTION)
