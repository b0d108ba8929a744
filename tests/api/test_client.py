import gzip
import json
import traceback

import pytest

from pyscore import PyscoreError
from pyscore.api.client import Client, ids_on

KEY = "s3cret*key(("


def error(number, name, message, status=400):
    reply = {"error_id": number, "error_name": name, "error_message": message}
    return {"status": status, "content": json.dumps(reply).encode()}


FAILURES = {
    "throttled": error(502, "throttle_violation", "too many requests from this IP"),
    "error sent as success": error(500, "internal_error", "oops", status=200),
    "key echoed": error(400, "bad_parameter", f"key {KEY} is not valid"),
    "maintenance page": {"status": 503, "content": b"<html>Offline</html>"},
    "login page": {"content": b"<html>Sign in to the network</html>"},
    "page with a bad status": {"status": 500},
    "redirect": {"status": 302},
    "cut short": {"is_cut": True},
    "no items": {"content": b'{"has_more": false}'},
    "no has_more": {"content": b'{"items": []}'},
    "items without ids": {"fields": {"items": [{"title": "x"}]}},
    "too large": {"content": b" " * 51_000_000},
    "unmarked gzip cut short": {"is_unmarked": True, "pack": lambda raw: gzip.compress(raw)[:-9]},
    "unmarked gzip too large": {"is_unmarked": True, "fields": {"pad": " " * 51_000_000}},
}


@pytest.fixture
def said():
    return []


@pytest.fixture
def client(api, tmp_path, said):
    api.questions = [{"question_id": n, "creation_date": n} for n in range(1, 251)]
    return lambda: Client("beer", api.url, tmp_path / "backoff", said.append)


def test_newest_pages_until_there_is_no_more(api, client):
    assert ids_on(list(client().newest(1000, "stout"))) == set(range(1, 251))
    assert [call.query["page"] for call in api.calls] == ["1", "2", "3"]
    expected = {"site": "beer", "tagged": "stout", "sort": "creation", "filter": "withbody"}
    assert expected.items() < api.calls[0].query.items()
    assert "Authorization" not in api.calls[0].headers


def test_key_goes_in_a_header_and_not_in_the_address(api, client, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("PYSCORE_API_KEY", KEY)
    list(client().newest(1))
    assert api.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in api.calls[0].query.values()


@pytest.mark.parametrize("key", ["s3cret\nmore", "s3cret…"])
def test_key_that_no_header_can_hold_is_refused_unseen(client, monkeypatch, key):
    monkeypatch.setenv("PYSCORE_API_KEY", key)
    with pytest.raises(PyscoreError, match="Copy it again") as raised:
        list(client().newest(1))
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_reply_with_no_content_encoding_is_read(api, client, pack):
    api.mishaps = {1: {"is_unmarked": True, "pack": pack}}
    assert ids_on(list(client().newest(2))) == {249, 250}


def test_newest_stops_at_the_limit(api, client):
    assert ids_on(list(client().newest(130))) == set(range(121, 251))
    assert len(api.calls) == 2


def test_paging_ends_at_25_without_a_key_however_much_is_offered(api, client, said):
    api.questions = [{"question_id": n, "creation_date": n} for n in range(3000)]
    assert len(list(client().newest(3000))) == len(api.calls) == 25
    assert "PYSCORE_API_KEY" in said[0]


def test_backoff_is_obeyed_with_a_margin_by_the_next_call_and_the_next_command(api, client):
    api.mishaps = {1: {"fields": {"backoff": 1}}, 2: {"fields": {"backoff": 1}}}
    list(client().newest(200))
    list(client().newest(1))
    first, second, third = (call.at for call in api.calls)
    assert min(second - first, third - second) > 2.5


def test_a_very_long_backoff_ends_the_fetch_without_another_call(api, client):
    api.mishaps = {1: {"fields": {"backoff": 3600}}}
    with pytest.raises(PyscoreError, match="asked for a pause"):
        list(client().newest(200))
    assert len(api.calls) == 1


def test_no_call_is_made_once_the_quota_is_spent(api, client, said):
    api.mishaps = {1: {"fields": {"quota_remaining": 0}}}
    [page] = client().recheck(range(1, 251))
    assert page["asked_ids"] == list(range(1, 101))
    assert len(api.calls) == 1
    assert "quota" in said[0]


def test_recheck_asks_for_100_ids_a_call_and_gets_them_all(api, client):
    pages = list(client().recheck(range(101, 302)))
    assert [len(call.ids) for call in api.calls] == [100, 100, 1, 51]  # The missing ones again.
    missing = {n for page in pages for n in page["asked_ids"]} - ids_on(pages)
    assert missing == set(range(251, 302))


@pytest.mark.parametrize("fields", [{"has_more": True}, {"items": [{"question_id": 77}]}])
def test_an_incomplete_reply_proves_no_absence(api, client, fields):
    api.mishaps = {1: {"fields": fields}}
    [page] = client().recheck([1, 999])
    assert "asked_ids" not in page


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_call_gives_no_page_and_never_shows_the_key(api, client, monkeypatch, failure):
    monkeypatch.setenv("PYSCORE_API_KEY", KEY)
    api.mishaps = {1: FAILURES[failure]}
    with pytest.raises(PyscoreError) as raised:
        next(client().recheck([1, 2]))
    assert [call.headers["Authorization"] for call in api.calls] == [f"Bearer {KEY}"]
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))
