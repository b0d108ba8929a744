"""Spam: a linear model of a text's hashed words and word pairs, and of its shape."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyscore.learning import phrases
from pyscore.learning.columns import beginnings, matching

CHARACTERS = 1000

_ADDRESS = r"[a-z]*://\S*|[a-z0-9_@-]+(?:\.[a-z0-9_-]+)*\.[a-z][a-z]+(?:/\S*)?"
_LINK = r"://|www\.|\w@\w"
_PHONE = r"(?:\d[ ()._~-]{0,3}){10}"


class Features(NamedTuple):
    rows: np.ndarray
    hashes: np.ndarray
    """Each text's distinct hashes, beside `rows`."""
    scale: np.ndarray
    """The value of each hash in a text, which is less in a long one."""
    shape: np.ndarray
    is_slight: np.ndarray


def features(texts: pa.Array, links: np.ndarray, has_code: np.ndarray) -> Features:
    """Of one block of texts. `links` counts those that the words need not show, or is NaN."""
    texts = pc.ascii_lower(beginnings(texts, CHARACTERS))
    links = np.fmax(links, pc.count_substring_regex(texts, "://").to_numpy())
    shows_link = matching(texts, _LINK)
    has_link = (links > 0) | shows_link
    # No weight may depend on the name of a host.
    texts = pc.replace_substring_regex(texts, _ADDRESS, " ")
    words = phrases.words_of(texts)
    rows, hashes = phrases.hashes_of(words, with_stems=True)
    word_count = np.bincount(words.rows, minlength=len(texts))
    hash_count = np.bincount(rows, minlength=len(texts))
    asks = matching(texts, r"[^?] ?\?(?:\s|$)|？|؟")  # noqa: RUF001
    has_phone = matching(texts, _PHONE)
    # What is left of Chinese that went through the wrong encoding.
    is_garbled = matching(texts, r"(?s)(?:\?{4}[^?].*){4}|\?{40}")
    shape = [
        np.ones(len(texts)),
        has_link,
        shows_link,
        links > 1,
        has_phone,
        has_code,
        asks,
        asks & has_link,
        is_garbled,
        np.log(word_count + 5) / 2,
        hash_count / (word_count + 3),
    ]
    is_slight = (word_count < 10) & ~has_phone & ~is_garbled
    return Features(rows, hashes, (hash_count + 20.0) ** -0.5, np.array(shape, float).T, is_slight)


def scores(found: Features, word_weights: np.ndarray, shape_weights: np.ndarray) -> np.ndarray:
    sums = np.bincount(found.rows, word_weights[found.hashes], len(found.scale))
    shapes = found.shape @ shape_weights
    # A link and a few words are as often a sloppy question, so those words must decide.
    return sums * found.scale + np.where(found.is_slight, np.minimum(shapes, -0.1), shapes)


def has_contact(texts: pa.Array) -> np.ndarray:
    """Whether a text shows a link, an e-mail address or what may be a phone number."""
    return matching(texts, f"{_LINK}|{_PHONE}")
