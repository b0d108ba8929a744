"""A text's words and pairs of words as hashes. scikit-learn's vectoriser takes 20 times as long."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

BITS = 18
# A text's row and a hash share 32 bits, which sort quickest.
BLOCK = 1000

_MIX = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
# Every digit becomes 0, and what is no part of a word becomes a space.
_PLAIN = bytes(
    ord("0") if chr(byte) in "0123456789" else byte if byte > 127 or chr(byte).isalpha() else 32
    for byte in range(256)
)
_MARKS = ".?!,"
_WITH_MARKS = bytes(byte if chr(byte) in _MARKS else _PLAIN[byte] for byte in range(256))


class Words(NamedTuple):
    rows: np.ndarray
    codes: np.ndarray  # each word's first eight bytes, as a number


def words_of(texts: pa.Array, *, with_marks: bool = False) -> Words:
    """Of at most `BLOCK` texts. `with_marks` makes a word of each mark of punctuation."""
    for mark in _MARKS if with_marks else ():
        texts = pc.replace_substring(texts, mark, f" {mark} ")
    plain = b" ".join([b"", *texts.cast(pa.large_binary()).to_pylist(), b" " * 8])
    plain = plain.translate(_WITH_MARKS if with_marks else _PLAIN)
    in_word = np.frombuffer(plain, np.uint8) != 32
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    eights = np.ndarray(len(plain) - 7, "<u8", plain, strides=(1,))
    sizes = pc.binary_length(texts).to_numpy() + 1
    counts = np.diff(starts.searchsorted(np.cumsum(sizes)), prepend=0)
    rows = np.repeat(np.arange(len(texts), dtype=np.uint32), counts)
    return Words(rows, eights[starts] & _FIRST_BYTES[np.minimum(ends - starts, 8)])


def hashes_of(words: Words, *, with_stems: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and their distinct hashes. A stem is a word's first four bytes."""
    rows, codes = words
    is_pair = rows[1:] == rows[:-1]
    kinds = [(rows, codes), (rows[1:][is_pair], (codes[:-1] * _MIX + codes[1:])[is_pair])]
    kinds += [(rows, ~(codes & _FIRST_BYTES[4]))] if with_stems else []
    keys = np.concatenate(
        [row << BITS | (value * _MIX >> 64 - BITS).astype(np.uint32) for row, value in kinds]
    )
    keys.sort()
    keys = keys[np.diff(keys, prepend=~keys[:1]) != 0]
    return (keys >> BITS).astype(np.intp), (keys & (1 << BITS) - 1).astype(np.intp)


def matrix(texts: pa.Array, characters: int) -> sparse.csr_matrix:
    """Which hashes the beginning of each text has. A long text's count for less each."""
    blocks = [sparse.csr_matrix((0, 1 << BITS), dtype=np.float32)]
    for start in range(0, len(texts), BLOCK):
        part = pc.ascii_lower(pc.utf8_slice_codeunits(texts[start : start + BLOCK], 0, characters))
        rows, hashes = hashes_of(words_of(part, with_marks=True))
        counts = np.bincount(rows, minlength=len(part))
        values = ((counts + 20.0) ** -0.5).astype(np.float32)[rows]
        shape = (len(part), 1 << BITS)
        blocks.append(sparse.csr_matrix((values, hashes, np.r_[0, counts.cumsum()]), shape=shape))
    return sparse.vstack(blocks, format="csr")
