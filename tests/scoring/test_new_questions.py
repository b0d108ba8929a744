import io
import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from pyscore import PyscoreError
from pyscore.scoring.new_questions import MAX_LINE, checked, read_json, typed

QUESTIONS = [{"title": "Caffè \u2028?", "body": "<p>a\nb</p>"}, {"title": "Two", "body": None}]
LINES = [json.dumps(question, ensure_ascii=False) for question in QUESTIONS]


def read(content):
    placed = read_json(io.BufferedReader(io.BytesIO(content)), "in.jsonl")
    return list(typed([checked(place, given, set()) for place, given in placed]))


def one(**fields):
    return next(typed([checked("here", {"title": "t", **fields}, set())]))


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode(),
        "\r\n\r\n".join(["", *LINES, ""]).encode("utf-8-sig"),
        "\r\n".join(LINES).encode("utf-16"),
        json.dumps(QUESTIONS).encode(),
        json.dumps(QUESTIONS, indent=2).encode(),
    ],
    ids=["plain", "notepad", "powershell", "array", "indented"],
)
def test_files_as_people_save_them_give_the_same_questions(content):
    assert [{"title": q.title, "body": q.body} for q in read(content)] == QUESTIONS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": "cut', "not valid JSON"),
        (b"[1, 2]", "not an object"),
        (b'{"text": "a"}', "no title or body"),
        (b'{"title": 3}', "must be text"),
        (b'{"title": "caf\xe9"}', "UTF-8"),
        (b'{"title": "a", "tags": [{}]}', "must be text"),
        (b'{"title": "a", "owner_user_id": 1.5}', "whole number"),
        (b'{"title": "a", "asked_at": "01/02/2024"}', "asked_at"),
        (b'{"title": "a", "asked_at": "May 5"}', "asked_at"),
        (b'{"title": "a", "asked_at": "2024-05-31 10:00 CST"}', "asked_at"),
        pytest.param(b'{"title": "%s"}' % (b"a" * 1001), "Shorten it", id="title"),
        pytest.param(b"[" * 100_000, "too large", id="nesting"),
        pytest.param(b"a" * (MAX_LINE + 1), "8,000,000 characters", id="line"),
    ],
)
def test_a_bad_line_is_named_by_its_number(line, cause):
    with pytest.raises(PyscoreError, match=f"in.jsonl, line 3.*{cause}"):
        read(LINES[0].encode() + b"\n\n" + line)


@pytest.mark.parametrize(
    "tags", [["c#", "c++"], np.array(["c#", "c++"]), "<c#><c++>", "|c#|c++|", "C#, C++", "c# c++"]
)
def test_spellings_of_tags(tags):
    assert one(tags=tags).tags == ["c#", "c++"]


@pytest.mark.parametrize(
    "moment",
    [
        "2024-05-31T14:30:00.000",
        "2024-05-31 14:30",
        "2024-05-31T16:30:00+02:00",
        "2024-05-31 14:30:00 UTC",
        "31/05/2024 14:30",
        "2024/05/31 14:30",
        "Fri, 31 May 2024 14:30:00 GMT",
        1717165800,
        1717165800000,
        pd.Timestamp("2024-05-31T14:30Z"),
    ],
)
def test_spellings_of_a_time(moment):
    assert one(asked_at=moment).asked_at == datetime(2024, 5, 31, 14, 30)


def test_names_and_blanks_as_exports_have_them():
    question = one(OwnerUserId=7.0, CreationDate=pd.NaT, Body=np.nan)
    assert (question.owner_user_id, question.asked_at, question.body) == (7, None, None)
    assert one(owner_user_id="").owner_user_id is None
