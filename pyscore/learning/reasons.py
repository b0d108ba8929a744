"""Reasons that a person can check on a question's page, or one click from it.

A reason needs both a plain fact about the question, and a model that the fact's topic alarms.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyscore.learning.columns import numbers
from pyscore.learning.topics import is_built_in, topic_of

MOST = 3
MIN_WEIGHT = 0.1  # in log-odds

_UNITS = {"year": 525_960, "month": 43_830, "day": 1440, "hour": 60, "minute": 1}
_MONTH = _UNITS["month"]


class Reason(NamedTuple):
    weights: np.ndarray  # what it adds to each question's log-odds; 0 where it does not hold
    words: Callable[[int], str]  # for the question in this row


class Fact(NamedTuple):
    column: str
    holds: Callable[[np.ndarray], np.ndarray]
    phrase: str  # {n} is the value, {time} that many minutes, and (s) a plural ending


# Of the facts that hold in one topic, the first is given.
FACTS = (
    Fact(
        "previous_closed_questions", lambda n: n > 0, "{n} of the asker's earlier questions closed"
    ),
    Fact(
        "previous_negative_questions",
        lambda n: n > 0,
        "{n} of the asker's earlier questions voted below zero",
    ),
    Fact("account_age_minutes", lambda n: n < 60, "asked within an hour of joining the site"),
    Fact("account_age_minutes", lambda n: n < _MONTH, "asked from an account {time} old"),
    Fact("is_first_post", lambda n: n == 1, "no earlier post by the asker on record"),
    Fact("previous_questions", lambda n: n == 0, "no earlier question by the asker on record"),
    Fact(
        "newer_network_accounts", lambda n: n == 0, "this was the asker's first Stack Exchange site"
    ),
    Fact("rarest_tag_questions", lambda n: n == 0, "a tag with no earlier question on record"),
    Fact("tag_count", lambda n: n == 1, "asked with only one tag"),
    Fact("body_words", lambda n: n < 40, "a body of only {n} word(s)"),
    Fact("body_words", lambda n: n > 500, "a long body, of {n} words"),
    Fact("capital_title", lambda n: n == 0, "the title does not start with a capital"),
    Fact("title_words", lambda n: n <= 4, "a title of only {n} word(s)"),
    Fact("title_is_question", lambda n: n == 0, "the title is not a question"),
    Fact("unformatted_code_marks", lambda n: n >= 10, "code or formulas that are not formatted"),
    Fact("uppercase_percentage", lambda n: n > 30, "much of it is in capitals"),
    Fact("lower_case_i", lambda n: n > 0, '"i" for "I"'),
    Fact("question_marks", lambda n: n >= 4, "{n} question marks in the body"),
    Fact("exclamation_marks", lambda n: n >= 2, "{n} exclamation marks"),
    Fact("pleas", lambda n: n >= 2, 'several pleas, such as "please" or "thanks"'),
    Fact("question_marks", lambda n: n == 0, "no question mark in the body"),
)

# Other languages have scripts with no capitals, question marks of their own, or a word "i".
OF_ENGLISH = frozenset(
    fact.phrase
    for fact in FACTS
    if fact.column in ("capital_title", "title_is_question", "lower_case_i", "question_marks")
)


def of_features(questions: pd.DataFrame, added: pd.DataFrame) -> list[Reason]:
    """`added` is what each feature adds to the log-odds. Those of one topic share the credit."""
    topics: dict[str, dict[str, int]] = {}
    for place, column in enumerate(added.columns.tolist()):
        topics.setdefault(topic_of(column), {})[column] = place
    found, values = [], added.to_numpy()
    for members in topics.values():
        first = next(iter(members))
        facts = [fact for fact in FACTS if fact.column in members]
        if not is_built_in(first):
            name = first.replace("_", " ").replace("{", "{{").replace("}", "}}")
            facts = [Fact(first, np.isfinite, f"{name} is {{n}}")]
        if facts:
            found.append(first_of(facts, questions, values[:, list(members.values())].sum(axis=1)))
    return found


def first_of(facts: list[Fact], questions: pd.DataFrame, weights: np.ndarray) -> Reason:
    values = np.array([numbers(questions, fact.column) for fact in facts])
    holding = np.array([fact.holds(each) for fact, each in zip(facts, values, strict=True)])
    first = holding.argmax(axis=0)
    return Reason(
        weights * holding.any(axis=0),
        lambda row: put(facts[first[row]].phrase, values[first[row], row]),
    )


def strongest(reasons: Sequence[Reason], rows: int) -> list[list[str]]:
    """For each question, the few that weigh most; none rather than a weak one."""
    said: list[list[str]] = [[] for _ in range(rows)]
    weights = np.array([reason.weights for reason in reasons]).reshape(len(reasons), rows).T
    best = np.argsort(-weights, axis=1, kind="stable")[:, :MOST]
    for row, rank in np.argwhere(np.take_along_axis(weights, best, axis=1) >= MIN_WEIGHT).tolist():
        said[row].append(reasons[best.item(row, rank)].words(row))
    return said


def put(phrase: str, value: float) -> str:
    number = f"{value:,.0f}" if abs(value) >= 10 else f"{value + 0:.2g}"
    time = duration(value) if "{time}" in phrase else ""
    return phrase.replace("(s)", "" if number == "1" else "s").format(n=number, time=time)


def duration(minutes: float) -> str:
    for unit, size in _UNITS.items():
        if count := int(minutes // size):
            return f"{count} {unit}{'s' * (count > 1)}"
    return "less than a minute"
