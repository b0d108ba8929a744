"""Repetition: one piece of text, over and over, with next to nothing else."""

import re

_FEWEST_REPEATS = 8
_FEWEST_CHARACTERS = 30
_LONGEST_PROBE = 400
_PLAIN_WORDS = re.compile(r"(?:[^\W\d_]|[\s,!?'’-]|\.(?!\w))+")  # noqa: RUF001


def is_repetition(text: str) -> bool:
    if len(text) < _FEWEST_CHARACTERS:
        return False
    # In repeated text, the distance at which a stretch comes again is the length of the piece.
    text = text.replace("\n", " ")
    start = len(text) // 2
    end = text.find(text[start : start + min(len(text) // 8, _LONGEST_PROBE)], start + 1)
    if end < 0:
        return False
    piece = text[start:end]
    repeats = text.count(piece) + 1
    other_characters = len(text) - repeats * len(piece)
    if repeats < _FEWEST_REPEATS or other_characters > len(text) / 4:
        return False
    if other_characters < 10:
        return True
    # A question may quote a log, a table or its loop's output, but hardly hundreds of plain words.
    is_plain = _PLAIN_WORDS.fullmatch(piece) is not None and any(map(str.isalpha, piece))
    return is_plain and (other_characters < 25 or (repeats > 200 and len(piece.strip()) > 2))
