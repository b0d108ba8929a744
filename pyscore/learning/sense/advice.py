"""What an asker can change. `python -m benchmarks.advice` measures the evidence for each rule."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyscore.learning.columns import beginnings, lengths, matching, numbers, texts

FOR_JUNK = "Write a real question, or this will be deleted: {}."
FOR_LANGUAGE = "Ask in the language of the site: {}."

_MOST = 3
_CHARACTERS = 2000
# Thai, Japanese and Chinese put no spaces between words, so their counts of words mean nothing.
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u9fff]"


class Draft:
    """All that a rule may read, for many questions at once. Nothing here tells who asks."""

    def __init__(self, questions: pd.DataFrame) -> None:
        prose = texts(questions, "prose")
        self.title = texts(questions, "title")
        self.prose = beginnings(prose, _CHARACTERS)
        self.title_words = numbers(questions, "title_words")
        self.body_words = numbers(questions, "body_words")
        self.code_bytes = lengths(texts(questions, "code"))
        self.is_known = {
            "title": lengths(self.title) > 0,
            "body": (lengths(prose) > 0) | ~np.isnan(self.body_words),
        }


class Rule(NamedTuple):
    trait: str
    part: str
    """The part of a question that must be known: `title` or `body`."""
    applies: Callable[[Draft], np.ndarray]
    sentence: str


# Strongest first, by the lower end of the measured interval.
RULES = (
    Rule(
        "title in capitals",
        "title",
        lambda draft: matching(draft.title, r"^[ -`]*[A-Z]{3}[ -`]* [ -`]*[A-Z]{3}[ -`]*$"),
        "Write the title in ordinary case, not in capitals.",
    ),
    Rule(
        "title starts in lower case",
        "title",
        lambda draft: matching(draft.title, "^[a-z]+ "),
        "Start the title with a capital letter.",
    ),
    Rule(
        "title of 3 words or fewer",
        "title",
        lambda draft: (draft.title_words <= 3) & ~matching(draft.title, _UNSPACED),
        "Make the title a whole question that names your exact problem.",
    ),
    Rule(
        "plea in the title",
        "title",
        lambda draft: matching(
            draft.title, r"(?i)\b(?:please|plz|pls|urgent(?:ly)?|asap|help me|need help)\b"
        ),
        "Take the plea for help out of the title, and use the room to state the problem.",
    ),
    Rule(
        "title asks for the best or a recommendation",
        "title",
        lambda draft: matching(draft.title, r"(?i)\b(?:best|favou?rite|recommend\w*|suggest\w*)\b"),
        "Rather than ask what is best or recommended, say what you need it to do.",
    ),
    Rule(
        "body under 30 words, with no code",
        "body",
        lambda draft: (
            (draft.body_words < 30) & (draft.code_bytes == 0) & ~matching(draft.prose, _UNSPACED)
        ),
        "Add detail to the body: what you want to achieve, what you tried, and what happened.",
    ),
    Rule(
        '"i" for "I"',
        "body",
        lambda draft: matching(
            draft.prose, r"(?:^|\s)i(?:'m|'ve| am| have| want| need| was| can| tried| do| don't)\b"
        ),
        'Proofread the body, and write "I" as a capital.',
    ),
)


def advice(questions: pd.DataFrame) -> list[list[str]]:
    """For each question, up to three sentences that say what to change, strongest first."""
    draft = Draft(questions)
    sentences: list[list[str]] = [[] for _ in range(len(questions))]
    for rule in RULES:
        for row in np.flatnonzero(rule.applies(draft) & draft.is_known[rule.part]).tolist():
            if len(sentences[row]) < _MOST:
                sentences[row].append(rule.sentence)
    return sentences
