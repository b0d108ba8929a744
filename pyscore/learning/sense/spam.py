"""Spam: a linear model of a text's hashed words and word pairs, and of its shape."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyscore.learning.sense.columns import beginnings, lengths, matching

BITS = 18
CHARACTERS = 1000
# A text's row and a hash share 32 bits, which sort quickest.
BLOCK = 1000

_ADDRESS = r"[a-z]*://\S*|[a-z0-9_@-]+(?:\.[a-z0-9_-]+)*\.[a-z][a-z]+(?:/\S*)?"
_LINK = r"://|www\.|\w@\w"
_PHONE = r"(?:\d[ ()._~-]{0,3}){10}"
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
# Every digit becomes 0, and what is no part of a word becomes a space.
_PLAIN = bytes(
    ord("0") if chr(byte) in "0123456789" else byte if byte > 127 or chr(byte).isalpha() else 32
    for byte in range(256)
)


class Features(NamedTuple):
    rows: np.ndarray
    hashes: np.ndarray
    """Each text's distinct hashes, beside `rows`."""
    scale: np.ndarray
    """The value of each hash in a text, which is less in a long one."""
    shape: np.ndarray
    is_slight: np.ndarray


def features(texts: pa.Array, links: np.ndarray, has_code: np.ndarray) -> Features:
    """Of at most `BLOCK` texts. `links` counts those that the words need not show, or is NaN."""
    texts = pc.ascii_lower(beginnings(texts, CHARACTERS))
    links = np.fmax(links, pc.count_substring_regex(texts, "://").to_numpy())
    shows_link = matching(texts, _LINK)
    has_link = (links > 0) | shows_link
    # No weight may depend on the name of a host.
    texts = pc.replace_substring_regex(texts, _ADDRESS, " ")
    word_rows, words = _words(texts)
    rows, hashes = _hashes(word_rows, words)
    word_count = np.bincount(word_rows, minlength=len(texts))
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


def _words(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each word's row, and its first eight bytes as a number."""
    plain = b" ".join([b"", *texts.cast(pa.large_binary()).to_pylist(), b" " * 8]).translate(_PLAIN)
    in_word = np.frombuffer(plain, np.uint8) != 32
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    eights = np.ndarray(len(plain) - 7, "<u8", plain, strides=(1,))
    counts = np.diff(starts.searchsorted(np.cumsum(lengths(texts) + 1)), prepend=0)
    rows = np.repeat(np.arange(len(texts), dtype=np.uint32), counts)
    return rows, eights[starts] & _FIRST_BYTES[np.minimum(ends - starts, 8)]


def _hashes(rows: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's distinct words, pairs of words, and first four bytes of words."""
    is_pair = rows[1:] == rows[:-1]
    kinds = [
        (rows, words),
        (rows[1:][is_pair], (words[:-1] * _MIX + words[1:])[is_pair]),
        (rows, ~(words & _FIRST_BYTES[4])),
    ]
    keys = np.concatenate(
        [row << BITS | (value * _MIX >> 64 - BITS).astype(np.uint32) for row, value in kinds]
    )
    keys.sort()
    keys = keys[np.diff(keys, prepend=~keys[:1]) != 0]
    return (keys >> BITS).astype(np.intp), (keys & (1 << BITS) - 1).astype(np.intp)
