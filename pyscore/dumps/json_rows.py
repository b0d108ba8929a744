"""A table that was converted to JSON: one object a line, or one array of objects."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pyscore.dumps import names
from pyscore.dumps.members import Member
from pyscore.dumps.pages import MAX_PAGE_BYTES, flat, line
from pyscore.dumps.streams import MAX_ROW_BYTES, ROW_TOO_LONG, ChunkReader, Chunks, as_utf8
from pyscore.errors import PyscoreError


def holds_rows(member: Member) -> bool:
    """As opposed to an API page, or a description of the tables beside it."""
    head = next(as_utf8(member.chunks()))
    first_object = re.match(rb"\s*(?:\[\s*)?\{(.*)", head, re.DOTALL)
    keys = re.findall(rb'"([^"\\]+)"\s*:', first_object[1])[:100] if first_object else []
    spelled = {names.squeeze(key.decode(errors="replace")) for key in keys}
    is_table = {"id", "postid", "questionid"} & spelled or names.table_of(member.name)
    return bool(is_table and spelled and not {"items", "errorid"} & spelled)


def rows(member: Member) -> tuple[list[str], Chunks]:
    """Every name that any row has, and the rows as JSON Lines."""
    header = dict.fromkeys(name for row in _objects(member) for name in row)
    return list(header), map(line, _objects(member))


def _objects(member: Member) -> Iterator[dict[str, Any]]:
    is_array = next(as_utf8(member.chunks())).lstrip().startswith(b"[")
    number = 0
    try:
        for value in _array(member) if is_array else _values(member):
            if not isinstance(value, dict):
                raise ValueError("it is no object")
            number += 1
            value = flat(value) if "question_id" in value else value
            yield {names.squeeze(name): each for name, each in value.items()}
    except (ValueError, RecursionError) as error:
        raise PyscoreError(
            f"{member.label} is cut short or broken at row {number + 1:,}: {error}. "
            "Convert it again."
        ) from None


def _array(member: Member) -> list[Any]:
    content = ChunkReader(as_utf8(member.chunks())).read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        raise PyscoreError(
            f"{member.label} is over the limit of {MAX_PAGE_BYTES:,} bytes for one JSON array. "
            "Write one object a line."
        )
    return list(json.loads(content))


def _values(member: Member) -> Iterator[Any]:
    """Objects that follow each other, each on one line or on several."""
    decoder, held, space = json.JSONDecoder(), "", re.compile(r"\s*")
    for text in codecs.iterdecode(as_utf8(member.chunks()), "utf-8"):
        held, start = held + text, 0
        with suppress(json.JSONDecodeError):  # The rest may come with the next chunk.
            while True:
                value, start = decoder.raw_decode(held, space.match(held, start).end())  # type: ignore[union-attr]
                yield value
        if len(held := held[start:]) > MAX_ROW_BYTES:
            raise ValueError(f"it is not JSON, or {ROW_TOO_LONG}")
    if held.strip():
        yield json.loads(held)
