import pytest

from pyscore.learning.reasons import describe
from pyscore.warehouse import frames


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("account_age_minutes", 0.2, "an account less than a minute old"),
        ("account_age_minutes", 4.7, "an account 4 minutes old"),
        ("account_age_minutes", 60, "an account 1 hour old"),
        ("account_age_days", 800, "an account 2 years old"),
        ("previous_questions", 0, "the asker's first question"),
        ("previous_closed_questions", 1, "1 earlier question closed"),
        ("previous_answers", 0, "no earlier answers"),
        ("up_votes", 12345, "12,345 up votes on earlier posts"),
        ("average_question_score", -0.666, "earlier questions scored -0.67 on average"),
        ("highest_tag_bad_rate", 0.314, "an estimated risk of 31% for its riskiest tag"),
        ("my_own_{feature}", 2.5, "my own {feature} is 2.5"),
    ],
)
def test_a_value_is_put_in_plain_words(column, value, words):
    assert describe(column, value) == words


def test_every_feature_of_the_warehouse_has_words_of_its_own(north):
    with north.connect() as connection:
        groups = frames.feature_groups(connection)
    for column in (column for columns in groups.values() for column in columns):
        assert describe(column, 2) != f"{column.replace('_', ' ')} is 2"
