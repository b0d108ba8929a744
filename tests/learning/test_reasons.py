import pandas as pd
import pytest

from pyscore.learning import reasons, topics
from pyscore.warehouse import frames


def said(values, added):
    return reasons.strongest(reasons.of_features(pd.DataFrame([values]), pd.DataFrame([added])), 1)[
        0
    ]


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("account_age_minutes", 4.7, ["asked within an hour of joining the site"]),
        ("account_age_minutes", 60, ["asked from an account 1 hour old"]),
        ("account_age_minutes", 1e6, []),
        ("previous_closed_questions", 1, ["1 of the asker's earlier questions closed"]),
        ("previous_closed_questions", 0, []),
        ("body_words", 1, ["a body of only 1 word"]),
        ("body_words", 1234, ["a long body, of 1,234 words"]),
        ("body_words", 100, []),
        ("body_words", None, []),
        ("metric_entropy", 0.017, []),
        ("function_words", 7, []),
        ("my_own_{feature}", 2.5, ["my own {feature} is 2.5"]),
    ],
)
def test_a_reason_is_a_plain_fact_that_holds(column, value, words):
    assert said({column: value}, {column: 1.0}) == words


def test_a_topics_features_share_the_credit_and_a_weak_one_is_not_given():
    values = {"body_words": 10, "metric_entropy": 1, "title_words": 2, "tag_count": 1}
    added = {"body_words": 0.01, "metric_entropy": 0.2, "title_words": 0.5, "tag_count": 0.05}
    assert said(values, added) == ["a title of only 2 words", "a body of only 10 words"]


def test_every_feature_of_the_warehouse_has_a_topic_and_every_fact_a_feature(north):
    with north.connect() as connection:
        features = {name for names in frames.feature_groups(connection).values() for name in names}
    assert all(map(topics.is_built_in, features))
    assert {fact.column for fact in reasons.FACTS} <= features
