"""A question's state at a moment, as the columns of a linear model and as reasons.

A frame has the columns of `question_moments` with `now_` before their names.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from pyscore.learning import columns, phrases
from pyscore.learning.reasons import Fact, Reason, first_of

OLD_DAYS = 90  # from here on, age counts only each time it doubles, so old risks are seldom redone
AGES = (0.25, 1, 2, 4, 7, 14, 30, OLD_DAYS)
MIN_ROWS_AT_AGE = 30
COMMENT_CHARACTERS = 1500

# The signals that share the credit for a reason, and its facts.
_TOPICS = {
    ("down_votes", "is_negative"): [
        Fact("now_score", lambda n: n < 0, "a score of {n}"),
        Fact("now_down_votes", lambda n: n > 0, "{n} down vote(s)"),
    ],
    ("up_votes",): [Fact("now_up_votes", lambda n: n == 0, "no up votes")],
    ("answers", "is_unanswered", "answer_up_votes", "has_accepted_answer"): [
        Fact("now_answers", lambda n: n == 0, "no answer"),
        Fact("now_answer_up_votes", lambda n: n == 0, "no answer has an up vote"),
    ],
    (
        *("comments", "comments_by_asker", "commenters", "awaits_reply", "hours_since_comment"),
        "commenter_closure_rate",
    ): [
        Fact("now_awaits_reply", lambda n: n == 1, "the asker has not replied to the last comment"),
        Fact("now_commenters", lambda n: n > 1, "comments from {n} other people"),
        Fact("now_comments", lambda n: n > 2, "{n} comments"),
    ],
    ("links_added", "links_to_originals"): [
        Fact(
            "now_links_to_originals",
            lambda n: n > 0,
            "since linked to a question that others duplicate",
        ),
        Fact("now_links_added", lambda n: n > 0, "since linked to {n} other question(s)"),
    ],
}


def signals(moments: pd.DataFrame) -> pd.DataFrame:
    """NaN where the source does not tell."""

    def now(name: str) -> np.ndarray:
        return columns.numbers(moments, f"now_{name}")

    def or_else(name: str, other: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(now(name)), other, now(name))

    score, age = now("score"), ages(moments)
    no_comment = 0 * now("commenters")
    counts = {
        "up_votes": or_else("up_votes", np.maximum(score, 0)),
        "down_votes": or_else("down_votes", np.maximum(-score, 0)),
        "hours_since_comment": np.minimum(
            or_else("hours_since_comment", no_comment + 24 * age), 168
        ),
        **{
            name: now(name)
            for name in """answers answer_up_votes edits edits_by_asker comments comments_by_asker
                commenters objections links_added links_to_originals""".split()
        },
    }
    found = {name: np.log1p(values) for name, values in counts.items()} | {
        "is_negative": np.clip(-score, 0, 1),
        "is_unanswered": 1 - np.minimum(now("answers"), 1),
        "has_accepted_answer": now("has_accepted_answer"),
        "awaits_reply": now("awaits_reply"),
        "commenter_closure_rate": np.log(
            or_else("commenter_closure_rate", no_comment + 0.05) / 0.05
        ),
    }
    return pd.DataFrame(found)


def ages(moments: pd.DataFrame) -> np.ndarray:
    return np.clip(columns.numbers(moments, "now_age_days"), 0, OLD_DAYS)


def usual_by_age(found: pd.DataFrame, age: np.ndarray) -> pd.DataFrame:
    """Each signal's mean at each of AGES; NaN where too few rows tell."""
    nearest = np.abs(np.log1p(age)[:, None] - np.log1p(AGES)).argmin(axis=1)
    groups = found.groupby(nearest)
    return groups.mean().where(groups.count() >= MIN_ROWS_AT_AGE).reindex(range(len(AGES)))


def design(
    moments: pd.DataFrame, usual: Mapping[str, Sequence[float]], asking: np.ndarray
) -> pd.DataFrame:
    """Each signal less what is usual at that age, so that an unknown one changes nothing."""
    found, age = signals(moments), ages(moments)
    for name in found:
        found[name] -= np.interp(np.log1p(age), np.log1p(AGES), usual[name])
    doublings = np.log2(np.maximum(columns.numbers(moments, "now_age_days") / OLD_DAYS, 1)) // 1
    return found.fillna(0).assign(
        age=np.log1p(age) + np.log(2) * doublings - 1,
        age_in_first_days=np.log1p(np.minimum(age, 3)) - 1,
        at_asking=asking,
    )


def comment_words(moments: pd.DataFrame) -> sparse.csr_matrix:
    texts = columns.texts(moments, "now_comment_text").dictionary_encode()
    return phrases.matrix(texts.dictionary, COMMENT_CHARACTERS)[texts.indices.to_numpy()]


def reasons_of(moments: pd.DataFrame, added: pd.DataFrame) -> list[Reason]:
    """`added` is what each signal, and `comment_words`, adds to the log-odds."""
    found = [
        first_of(facts, moments, added[list(names)].to_numpy().sum(axis=1))
        for names, facts in _TOPICS.items()
    ]
    said = columns.texts(moments, "now_objection")
    weights = (added["objections"] + added["comment_words"]).to_numpy() * (
        columns.lengths(said) > 0
    )
    return [*found, Reason(weights, lambda row: f'a comment says "{said[row]}"')]
