"""The JSON routes, and who may use them."""

import re
from urllib.parse import urlencode

import pytest

from pyscore import PyscoreError
from pyscore.desk.guard import MAX_REQUEST_BYTES
from pyscore.desk.shelf import Search, searchable
from pyscore.desk.views import cleaned
from pyscore.warehouse import decisions

DRAFT = {"title": "help plz", "body": "<p>it does not work</p>", "tags": ["beer"]}


def test_the_queue_is_the_warehouses(desk):
    rows, expected = (
        desk.ask("/queue?site=north&limit=10000").json,
        desk.workspace.queue(limit=None),
    )
    assert len(rows) > 100
    for name in ("question_id", "probability", "title", "is_flagged"):
        assert [row[name] for row in rows] == expected[name].tolist()
    assert [row["reasons"] for row in rows] == expected["reasons"].map(list).tolist()
    assert [row["age_days"] for row in rows] == pytest.approx(
        expected["age_days"].tolist(), abs=0.06
    )
    assert desk.ids("limit=3&offset=2") == expected["question_id"][2:5].tolist()


def test_search_reaches_the_least_risky_question(desk):
    rows = desk.ask("/queue").json
    last, tag = rows[-1], rows[-1]["tags"][0]
    words = "+".join(re.findall(r"[A-Za-z]+", last["title"])).upper()
    assert last["question_id"] in desk.ids(f"q={words}")
    assert len(desk.ids(f"q={words}")) < len(rows) / 2
    tagged = [row["question_id"] for row in rows if tag in row["tags"]]
    assert desk.ids(f"tag={tag}") == desk.ids(f"q=[{tag}]") == tagged
    assert desk.ids("q=%22zzzz+OR+*+NEAR(") == desk.ids("q=???") == []


def test_a_score_is_the_workspaces(desk):
    found, expected = desk.ask("/score", DRAFT).json, desk.workspace.score([DRAFT]).iloc[0]
    assert found["probability"] == pytest.approx(expected["probability"])
    assert found["advice"] == list(expected["advice"]) != []


def test_the_routes_are_described(desk):
    assert set(desk.ask("/openapi.json").json["paths"]) == {"/score", "/queue", "/decisions"}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/queue?site=south", None, 404, "no site 'south'"),
        ("/queue?limit=0", None, 422, "limit"),
        ("/score", {}, 400, "title"),
        ("/score", '{"title": "Why?"}', 422, "Content-Type: application/json"),
        ("/decisions", '{"site": "north"}', 422, "Content-Type: application/json"),
        ("/decisions", {"site": "north", "question_id": 1, "decision": "ban"}, 422, "decision"),
        ("/decisions", {"site": "north", "question_id": 10**9, "decision": "keep"}, 404, "no q"),
    ],
)
def test_a_bad_request_is_told_the_cause(desk, path, body, status, cause):
    reply = desk.ask(path, body)
    assert reply.status == status
    assert cause in reply.json["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://example.com"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "same-site"}, 403),
        ({"host": "example.com"}, 403),
        ({"content_length": str(MAX_REQUEST_BYTES + 1)}, 413),
    ],
)
def test_other_sites_and_huge_requests_are_refused(desk, headers, status):
    first = desk.ids()[0]
    decision = {"site": "north", "question_id": first, "decision": "delete"}
    assert desk.ask("/decisions", decision, **headers).status == status
    assert desk.ask("/queue", **headers).status == status
    assert desk.ids()[0] == first


def test_only_loopback_goes_without_a_token(desk, monkeypatch):
    monkeypatch.delenv("PYSCORE_TOKEN", raising=False)
    with pytest.raises(PyscoreError, match="needs a token"):
        desk.workspace.serve(host="0.0.0.0")
    with pytest.raises(PyscoreError, match="another --port"):
        desk.workspace.serve(port=desk.port)


def test_a_post_runs_nothing_and_loads_nothing():
    html = cleaned(
        '<p onclick="x()" style="background:url(//example.com)">Hi <script>x()</script>'
        '<img src="https://example.com/a.png"><a href="javascript:x()">a</a><a href="/undo">b</a>'
        '<iframe src="//example.com"></iframe><form action="/undo"><code>1 &lt; 2</code></div>'
    )
    assert not re.search(r"x\(\)|example|undo|</div", html)
    assert "<code>1 &lt; 2</code>" in html


def test_signs_tell_languages_apart():
    words = [Search(text).condition()[1]["words"] for text in ("c", "c++", "c#")]
    assert len({*words}) == 3
    assert words[1].strip('"') in searchable("In c++11, why?").split()


def test_a_decision_holds_for_the_question_as_it_was_seen(desk):
    def delete(state):
        form = urlencode(
            {"site": "north", "question_id": first, "decision": "delete", "state": state}
        )
        desk.ask("/decide", form, content_type="application/x-www-form-urlencoded")

    [first], before = desk.ids("limit=1"), len(desk.ids("limit=10000"))
    delete("answers 99")
    page = desk.ask("/").text
    assert desk.ids("limit=1") == [first]
    assert "changed since you chose delete" in page
    delete(re.search('name="state" value="(.*?)"', page)[1])
    assert f"{before - 1} of {before} open" in desk.ask("/").text
    assert ">you chose delete" in desk.ask(f"/?q={first}").text
    for number in (1, 2):
        decisions.undo(desk.workspace.path, number)
