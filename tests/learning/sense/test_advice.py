"""Every text here is model-written."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.advice import risk_ratio
from pyscore.learning.sense.advice import RULES, advice

GOOD = {
    "title": "Why is my pale ale still cloudy?",
    "prose": "I brewed it last week, and I have kept it cold since.",
    "code": "",
    "title_words": 7,
    "body_words": 30,
}


def said(**changes):
    return advice(pd.DataFrame([GOOD | changes]))[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"title": "WHY IS MY ALE CLOUDY?"}, "not in capitals"),
        ({"title": "why is my ale cloudy?"}, "Start the title"),
        ({"title": "Cloudy pale ale", "title_words": 3}, "whole question"),
        ({"title": "My ale is cloudy, please help"}, "plea"),
        ({"title": "What is the best yeast?"}, "what is best"),
        ({"body_words": 29}, "Add detail"),
        ({"prose": "", "body_words": 0}, "Add detail"),
        ({"prose": "Last week i tried a new yeast."}, "Proofread"),
    ],
)
def test_one_fault_gets_one_sentence(changes, words):
    (sentence,) = said(**changes)
    assert words in sentence


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"title_words": 4},
        {"title": "iPhone shows no XML or JSON"},
        {"title": "Is asbestos a displeasure?"},
        {"prose": "Here i is the index, i.e. the row."},
        {"body_words": 10, "code": "print(1)"},
        {"title": "如何给列表排序", "prose": "我看了文档。", "title_words": 1, "body_words": 1},
        {"prose": "", "body_words": None},
        {"title": "", "title_words": None},
    ],
)
def test_sound_or_unknown_part_gets_nothing(changes):
    assert said(**changes) == []


def test_only_the_three_strongest_are_given():
    sentences = said(title="best yeast plz", title_words=3, prose="i need it", body_words=3)
    assert [sentence.split()[0] for sentence in sentences] == ["Start", "Make", "Take"]


def test_absent_columns_and_no_rows():
    assert advice(pd.DataFrame(index=[3, 3])) == [[], []]
    assert advice(pd.DataFrame([GOOD])[:0]) == []


@given(st.text(), st.text(), st.floats(), st.floats())
def test_advice_does_not_depend_on_who_asks(title, prose, age, closed):
    asker = {"account_age_days": age, "previous_closed_questions": closed}
    assert said(title=title, prose=prose, **asker) == said(title=title, prose=prose)


def test_manual_gives_the_evidence_for_every_rule():
    manual = (Path(__file__).parents[3] / "docs" / "drafts.md").read_text()
    assert [rule.trait for rule in RULES if f"| {rule.trait} |" not in manual] == []


def sample(*cells):
    """From (site, has the trait, bad questions, all questions)."""
    rows = [(site, has, n < bad) for site, has, bad, total in cells for n in range(total)]
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_risk_ratio_of_one_site_is_the_textbook_one():
    error = 1.96 * (1 / 20 - 1 / 100 + 1 / 10 - 1 / 100) ** 0.5
    found = risk_ratio(*sample(("a", True, 20, 100), ("a", False, 10, 100)))
    assert found == pytest.approx([2, 2 / np.exp(error), 2 * np.exp(error)])


def test_trait_that_is_only_common_on_a_harsh_site_shows_no_risk():
    cells = ("a", True, 45, 90), ("a", False, 5, 10), ("b", True, 1, 10), ("b", False, 9, 90)
    assert risk_ratio(*sample(*cells))[0] == pytest.approx(1)
