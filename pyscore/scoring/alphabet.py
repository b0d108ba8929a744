"""Quicker regular expressions for text in the Latin alphabet.

DuckDB compiles a pattern each time that it runs it, and one class such as `\\pL` takes longer than
all else that a model does for one question. Most questions need very little of the class.
"""

import re
from functools import cache

import duckdb

# Lower case and composition lead to no character outside these.
_LATIN = "\x00-\u017f\u2000-\u206f\u20ac"
# An entity may stand for any character.
_OTHER = re.compile(f"[^{_LATIN}]|&(?!(?:amp|lt|gt|quot|nbsp|#39);)#?\\w+;")
_CLASS_IN_BRACKETS = re.compile(r"\\p(?:\{\w+\}|\w)(?=[^\[\]']*\])")


def is_latin(text: str) -> bool:
    return not _OTHER.search(text)


def for_latin(sql: str) -> str:
    """Gives the same rows as `sql`, if all that its patterns read `is_latin`."""
    return _CLASS_IN_BRACKETS.sub(lambda name: _members(name[0]), sql)


@cache
def _members(name: str) -> str:
    with duckdb.connect(config={"threads": 1}) as connection:
        [(members,)] = connection.execute(
            "select regexp_replace(?, ?, '', 'g')",
            ["".join(re.findall(f"[{_LATIN}]", "".join(map(chr, range(0x2100))))), f"[^{name}]"],
        ).fetchall()
    return "".join(f"\\x{{{ord(member):x}}}" for member in members or "\U0010ffff")
