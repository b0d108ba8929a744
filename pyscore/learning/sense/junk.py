"""Junk: spam, keyboard mash and repetition, which no site's labels can teach."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyscore.learning import columns, phrases
from pyscore.learning.sense import language, mash, repetition, spam

SPAM = "it reads like spam"
MASH = "it is not words in any language"
REPETITION = "it repeats the same text"

_FOREIGN_MARGIN = 0.8


class Weights(NamedTuple):
    words: np.ndarray
    shape: np.ndarray
    thresholds: np.ndarray
    """The scores above which a body and a title are spam."""
    trigrams: np.ndarray


@cache
def shipped_weights() -> Weights:
    with (
        files("pyscore.learning.sense").joinpath("junk.npz").open("rb") as file,
        np.load(file, allow_pickle=False) as stored,
    ):
        return Weights(*(stored[name] * stored[f"{name}_unit"] for name in Weights._fields))


def junk_kinds(questions: pd.DataFrame, weights: Weights | None = None) -> np.ndarray:
    """For each question, why it is junk, or ''. Reads `title`, `prose`, `code` and `urls`."""
    weights = weights or shipped_weights()
    kinds = np.full(len(questions), "", object)
    titles, bodies = columns.texts(questions, "title"), columns.texts(questions, "prose")
    code = columns.lengths(columns.texts(questions, "code"))
    links = columns.numbers(questions, "urls")
    for start in range(0, len(questions), phrases.BLOCK):
        rows = slice(start, start + phrases.BLOCK)
        kinds[rows] = _kinds(titles[rows], bodies[rows], code[rows], links[rows], weights)
    return kinds


def spam_scores(
    titles: pa.Array, bodies: pa.Array, code: np.ndarray, links: np.ndarray, weights: Weights
) -> np.ndarray:
    """Columns for the body and the title, read apart so that neither can hide the other."""
    scores = np.full((len(titles), 2), -np.inf)
    # A title is too short to go by, unless it gives a way to reach the seller.
    are_read = columns.lengths(bodies) > 0, spam.has_contact(titles)
    for part, (texts, is_read) in enumerate(zip((bodies, titles), are_read, strict=True)):
        if is_read.any():
            found = spam.features(texts.filter(is_read), links[is_read], code[is_read] > 0)
            scores[is_read, part] = spam.scores(found, weights.words, weights.shape)
    return scores


def _kinds(
    titles: pa.Array, bodies: pa.Array, code: np.ndarray, links: np.ndarray, weights: Weights
) -> np.ndarray:
    # Beside more code than prose, filler is only a way past the site's demand for more prose.
    is_prose = columns.lengths(bodies) >= code
    texts = bodies.to_pylist()
    repeats = np.array([repetition.is_repetition(text) for text in texts]) & is_prose
    repeats |= [repetition.is_repetition(title) for title in titles.to_pylist()]
    # A title alone decides only where the body is too short to.
    is_short = columns.lengths(bodies) < mash.FEWEST_LETTERS
    read = pc.if_else(is_short, columns.joined(titles, bodies), bodies)
    is_mash = mash.is_mash(read, weights.trigrams) & is_prose
    excess = (spam_scores(titles, bodies, code, links, weights) - weights.thresholds).max(axis=1)
    is_spam = excess > 0
    # The weights know English, so another language with a link comes near the threshold by chance.
    if len(near := np.flatnonzero(is_spam & (excess < _FOREIGN_MARGIN))):
        doubted = pd.DataFrame({"title": titles.take(near), "prose": bodies.take(near)})
        is_spam[near] = language.foreign_languages(doubted, ["English"]) == ""
    return np.select([repeats, is_mash, is_spam], [REPETITION, MASH, SPAM], "")
