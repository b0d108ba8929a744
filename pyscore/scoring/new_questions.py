"""Questions to be scored, from JSON Lines or from Python, checked and put into one form."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.scoring import spellings

MAX_LENGTHS = {"site": 255, "title": 1_000, "body": 500_000, "body_markdown": 500_000}
MAX_TAGS = 50
MAX_LINE = 8_000_000  # characters
MAX_DOCUMENT = 100_000_000  # characters of JSON that is not in lines, and so is read at once

_FIELDS = ("site", "title", "body", "body_markdown", "tags", "owner_user_id", "asked_at")
_SPELLINGS = {name.replace("_", ""): name for name in _FIELDS} | {"creationdate": "asked_at"}


@dataclass(frozen=True)
class NewQuestion:
    place: str  # where it stands in the input, for messages
    given: frozenset[str]  # the fields that it has, even if null
    site: str | None
    title: str | None
    body: str | None
    body_markdown: str | None
    owner_user_id: int | None
    tags: Any  # This and the next are text until `typed` has read them.
    asked_at: Any


def read_json(stream: io.BufferedReader[Any], name: str) -> Iterator[tuple[str, Any]]:
    """Each value in JSON Lines, or in one JSON array or indented object, with its place."""
    # Undecodable bytes are kept as surrogates, so that they are refused with their line's number.
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "surrogateescape")
    is_first = True
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if not line.strip():
                continue
            if is_first and re.match(r"\s*(\[\s*(\{|$)|\[\]|\{\s*$)", line):
                whole = _parsed(line + text.read(MAX_DOCUMENT), name, number, MAX_DOCUMENT)
                values = whole if isinstance(whole, list) else [whole]
                yield from ((f"{name}, question {i}", v) for i, v in enumerate(values, 1))
                return
            is_first = False
            yield f"{name}, line {number}", _parsed(line.rstrip("\n"), name, number, MAX_LINE)
    except UnicodeError as error:
        raise PyscoreError(f"{name} is not readable text ({error}). Save it as UTF-8.") from None


def checked(place: str, given: Any, ignored: set[str]) -> NewQuestion:
    """The question in `given`. The names of fields that mean nothing here go into `ignored`."""
    try:
        fields = _fields(given, ignored)
        texts = {name: _text(name, fields.get(name)) for name in MAX_LENGTHS}
        if not fields.keys() & {"title", "body", "body_markdown"}:
            raise ValueError("there is no title or body. Give `title`, `body` and `tags`")
        tags, time = fields.get("tags"), fields.get("asked_at")
        tags = tags if isinstance(tags, list | tuple | np.ndarray) else [tags]
        return NewQuestion(
            place,
            frozenset(fields),
            tags=" ".join(_text("tags", tag) or "" for tag in tags).lower(),
            owner_user_id=_user_id(fields.get("owner_user_id")),
            asked_at=_text("asked_at", "" if time is None else str(time)),
            **texts,
        )
    except ValueError as error:
        raise PyscoreError(f"{place}: {error}.") from None


def typed(questions: list[NewQuestion]) -> Iterator[NewQuestion]:
    """The questions with `tags` as a list, and `asked_at` as a time."""
    all_tags = spellings.tags([question.tags for question in questions])
    all_times = spellings.times([question.asked_at for question in questions])
    for question, found, times in zip(questions, all_tags, all_times, strict=True):
        if len(tags := list(dict.fromkeys(found or []))) > MAX_TAGS:
            raise PyscoreError(
                f"{question.place}: there are {len(tags)} tags. Give at most {MAX_TAGS}."
            )
        if times is not None and len(times) != 1:
            raise PyscoreError(
                f"{question.place}: `asked_at` is {question.asked_at!r:.40}, which is no time or "
                "could be two. Write it like 2024-05-31T14:30:00Z."
            )
        yield replace(question, tags=tags, asked_at=times[0] if times else None)


def _parsed(text: str, name: str, first_line: int, limit: int) -> Any:
    if len(text) > limit:
        raise PyscoreError(
            f"{name}, line {first_line} holds over {limit:,} characters. Use one line a question."
        )
    try:
        return json.loads(text.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        line, cause = first_line, "a number or a nesting is too large"
        if isinstance(error, json.JSONDecodeError):
            line += error.lineno - 1
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise PyscoreError(
            f"{name}, line {line} is not valid JSON: {cause}. Write one JSON object on each line."
        ) from None


@lru_cache(maxsize=1000)
def _field_of(key: str) -> str | None:
    return _SPELLINGS.get(re.sub(r"[\s_-]", "", key).lower())


def _fields(given: Any, ignored: set[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ValueError(f"{given!r:.40} is not an object with `title`, `body` and `tags`")
    fields = {}
    for key, value in given.items():
        name = key if key in _FIELDS else _field_of(str(key))
        if name is None or (key != name and name in given):
            ignored.add(str(key))
        else:
            fields[name] = None if pd.isna(value) is True else value
    return fields


def _text(name: str, value: Any) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise ValueError(f"`{name}` must be text, not {value!r:.40}")
    if len(value) > (limit := MAX_LENGTHS.get(name, MAX_LENGTHS["title"])):
        raise ValueError(f"`{name}` has {len(value):,} characters. Shorten it to {limit:,}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"`{name}` is not valid Unicode. Save the input as UTF-8") from None
    return value


def _user_id(value: Any) -> int | None:
    text = "" if value is None else str(value).strip()
    if whole := re.fullmatch(r"(-?[0-9]{1,18})(\.0*)?", text):
        return int(whole[1])
    if text:
        raise ValueError(f"`owner_user_id` must be a whole number or null, not {value!r:.40}")
    return None
