"""Keyboard mash: runs of letters that are likelier from idle fingers than from a language."""

import numpy as np
import pyarrow as pa

from pyscore.learning.columns import beginnings, lengths, matching
from pyscore.learning.sense import language

SYMBOLS = 27
CHARACTERS = 300

FEWEST_LETTERS = 10
_LEAST_ODDS = 0.5
_SPACED_LETTERS = bytes(byte & 31 if bytes([byte]).isalpha() else 0 for byte in range(256))
# Common words, addresses, hashes, Base64, code, formulas, and a list of acronyms.
_NO_MASH = (
    r"\b(?i:the|and|this|that|what|how|why|with|you|does|have|for|can|not|error)\b"
    r"|://|\b[0-9a-fA-F]{32}|[A-Za-z0-9+/]{16}=|[\\_]\w|\w\(|\$.*\$"
    r"|^(?:[A-Z]{1,5}(?:[^A-Za-z]+|$))+$"
)


def trigrams(text: bytes) -> np.ndarray:
    """A number for each three characters in a row. All but the letters a to z count as a space."""
    symbols = np.frombuffer(text.translate(_SPACED_LETTERS), np.uint8).astype(np.int16)
    return (symbols[:-2] * SYMBOLS + symbols[1:-1]) * SYMBOLS + symbols[2:]


def is_mash(texts: pa.Array, log_odds: np.ndarray) -> np.ndarray:
    """`log_odds` says of each trigram how much likelier it is in mash than in words."""
    found = np.zeros(len(texts), bool)
    texts = beginnings(texts, CHARACTERS)
    rows = np.flatnonzero((lengths(texts) >= FEWEST_LETTERS) & ~matching(texts, _NO_MASH))
    if not len(rows):
        return found
    texts = texts.take(rows)
    joined = b"  ".join([b"", *texts.cast(pa.large_binary()).to_pylist(), b""])
    sizes = lengths(texts) + 2
    starts = np.cumsum(sizes) - sizes
    numbers = trigrams(joined)
    letters = np.add.reduceat(numbers % SYMBOLS > 0, starts, dtype=int)
    odds = np.add.reduceat(log_odds[numbers], starts)
    suspects = (letters >= np.maximum(FEWEST_LETTERS, 0.6 * sizes)) & (odds > _LEAST_ODDS * letters)
    # The odds were fitted on few languages, and others have runs of letters that those lack.
    for row in np.flatnonzero(suspects):
        found[rows[row]] = not language.is_some_language(texts[row].as_py())
    return found
