"""Every text here is model-written."""

import random
import string
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyscore.learning import phrases
from pyscore.learning.sense import spam
from pyscore.learning.sense.junk import MASH, REPETITION, SPAM, junk_kinds

HONEST = "I brewed a pale ale last week and it is still cloudy. How long should I wait to bottle?"
PILLS = "Cheap viagra and cialis, no doctor needed! Call +1-800-555-0199 now. "
LINKS = "http://a.example/buy http://b.example http://c.example"

JUNK = [
    ("A question", PILLS + LINKS, SPAM),
    ("BUY CHEAP VIAGRA ONLINE call 1-800-555-0199", HONEST, SPAM),
    (f"Cheap pills 1-800-555-0199 {LINKS}", "", SPAM),
    ("", "Zorvax is a natural weight loss supplement. Get your trial: http://z.example", SPAM),
    ("asdfghjkl", "asdfghjkl qwertyuiop zxcvbnm", MASH),
    ("Beer question", "aslkdjalskdj aoiwjeoaiwje alskdjals", MASH),
    ("x", "ASDKJH QWEKJH ZXCMNB", MASH),
    ("asdkjhasd kjhqwe", "", MASH),
    ("Lines", "This is a line of text.\n" * 12_000, REPETITION),
    ("Lines", "\n".join(["How do I call foo() in v2.0?"] * 30), REPETITION),
    ("Words", " ".join(["beer"] * 30), REPETITION),
    ("Letters", "a" * 500_000, REPETITION),
    ("Padded", HONEST + " I like beer." * 12_000, REPETITION),
    ("重复", "请帮帮我" * 30, REPETITION),
    ("help " * 12, HONEST, REPETITION),
]
REAL = [
    ("Cloudy ale", HONEST),
    ("", ""),
    ("help plz", "help plz"),
    ("Site", "my site is broken http://a.example"),
    ("JDBC SQL XML HTTP", ""),
    ("nginx php-fpm mysql ssh", ""),
    ("Best price for a flight to Rome", ""),
    ("Why????????", "it does not work????????? help"),
    ("Rest days", "How many days should I rest between workouts if I want to gain muscle?"),
    ("Hash", "d41d8cd98f00b204e9800998ecf8427e"),
    ("Cipher", "XKQJZ VBNMW PLKJH GFDSA QWZXK is all I was given. Can anyone decode it?"),
    ("Solve", r"$\frac{dx}{dy} = \sqrt{xyz} + \sum_k x_k^2$"),
    ("Crash", "My app stops with this:\n" + "at com.foo.Bar.baz(Bar.java:12)\n" * 500),
    ("Log", "".join(f"12:00:{second:02} WARN retrying connection\n" for second in range(60))),
    ("Matrix", "Why is my matrix empty?\n" + "0 0 0 0 0 0\n" * 40),
    ("Loop", "My loop should stop after one turn, but it prints:\n" + "hello\n" * 40),
    ("ما الفرق؟", "ما الفرق بين هاتين الكلمتين في اللغة العربية الفصحى؟"),
    ("Congiuntivo", "Quando si usa il congiuntivo dopo un verbo di opinione? http://a.example"),
    ("如何排序", "我看了这个教程但是还是不明白怎么给列表排序。http://a.example"),
    ("Сортировка", "Как отсортировать список словарей по значению ключа?"),
    ("Sortieren", "Ich habe diese Anleitung gelesen, aber es klappt nicht: http://a.example"),
    ("Wymowa", "Chrząszcz brzmi w trzcinie, czy ktoś wytłumaczy skrzydła i zmierzch"),
]


def kind(title, prose, **columns):
    return junk_kinds(pd.DataFrame([{"title": title, "prose": prose, **columns}]))[0]


@pytest.mark.parametrize(("title", "prose", "expected"), JUNK, ids=range(len(JUNK)))
def test_junk_is_named(title, prose, expected):
    assert kind(title, prose) == expected


@pytest.mark.parametrize(("title", "prose"), REAL, ids=range(len(REAL)))
def test_real_question_is_not_junk(title, prose):
    assert kind(title, prose) == ""


@pytest.mark.parametrize("filler", ["sdkfj lksjdf qwkejh", "more details " * 10])
def test_filler_beside_more_code_is_not_junk(filler):
    assert kind("Loop never ends", filler) != ""
    assert kind("Loop never ends", filler, code="while (i < n) { total += i; }\n" * 9) == ""


def test_random_keys_are_nearly_always_mash():
    generator = random.Random(1)
    texts = ["".join(generator.choices(string.ascii_lowercase + "    ", k=50)) for _ in range(200)]
    assert (junk_kinds(pd.DataFrame({"prose": texts})) == MASH).mean() > 0.95


def test_unknown_and_absent_columns_are_no_junk():
    unknown = pd.DataFrame({"title": [None], "prose": [np.nan], "code": [pd.NA], "urls": [pd.NA]})
    assert junk_kinds(unknown).tolist() == [""]
    assert junk_kinds(pd.DataFrame(index=[7])).tolist() == [""]
    assert junk_kinds(unknown[:0]).tolist() == []


def test_verdict_does_not_depend_on_neighbours_or_blocks():
    cases = [case for case in JUNK if len(case[1]) < 2000] + [(*case, "") for case in REAL]
    frame = pd.DataFrame(cases, columns=["title", "prose", "expected"])
    frame = pd.concat([frame] * 70).sample(frac=1, random_state=0)
    assert len(frame) > 2 * phrases.BLOCK
    assert junk_kinds(frame).tolist() == frame["expected"].tolist()


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=4))
def test_any_texts_get_the_same_verdict_together_as_alone(rows):
    together = junk_kinds(pd.DataFrame(rows, columns=["title", "prose"]))
    assert together.tolist() == [kind(*row) for row in rows]


@given(st.text("abcdeé我 .,1", min_size=2, max_size=80).filter(str.strip), st.integers(30, 300))
def test_any_line_said_thirty_times_is_repetition(line, times):
    assert kind("A title", "\n".join([line] * times)) == REPETITION


@given(
    st.from_regex(r"[a-z]{1,9}\.(com|org|co\.uk)", fullmatch=True),
    st.text(string.digits, min_size=10, max_size=10),
)
def test_hosts_and_digits_reach_no_feature(host, number):
    def read(host, number):
        text = f"Call {number}, see http://{host}/a or www.{host}, or write to me@{host} now"
        return spam.features(pa.array([text]), np.array([np.nan]), np.array([False]))

    np.testing.assert_equal(tuple(read(host, number)), tuple(read("x.y.invalid", "0" * 10)))


def test_link_that_the_prose_hides_still_counts():
    prose = "Zorvax is a new product from our team, made with care, and it is on sale this week."
    assert [kind("", prose, urls=urls) for urls in (0, None, 1)] == ["", "", SPAM]


def test_shipped_weights_are_small_and_hold_only_numbers():
    path = files("pyscore.learning.sense") / "junk.npz"
    assert len(path.read_bytes()) < 300_000
    with np.load(path, allow_pickle=False) as stored:
        assert {stored[name].dtype.kind for name in stored} <= {"i", "f"}
