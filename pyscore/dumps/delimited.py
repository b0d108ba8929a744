"""Finding the header of a CSV or TSV file. DuckDB reads the rows beneath it."""

import csv
import re
from itertools import chain, islice

from pyscore.dumps import names
from pyscore.dumps.members import Member
from pyscore.dumps.streams import MAX_ROW_BYTES, Chunks, as_utf8

_KEYS = {"id", "postid", "questionid"}
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|$)")
_ROW_END = re.compile(rb"[\r\n](?:[ \t\r\n]*[\r\n])?")
# Spreadsheets may put a title, notes or `sep=;` above the header.
_LINES_SEARCHED = 20


def rows(member: Member) -> tuple[list[str], str, Chunks] | None:
    """The header, the delimiter and the text from the header on; None if there is no header."""
    chunks = as_utf8(member.chunks())
    head = next(chunks, b"")
    for line in islice(_LINE.finditer(head), _LINES_SEARCHED):
        delimiter, header = split_header(line[0].decode(errors="replace"))
        if _KEYS & set(map(names.squeeze, header)):
            ending = b"\r\n" if line[0].endswith(b"\r\n") else b"\n"
            text_rows = _evenly_ended(chain([head[line.start() :]], chunks), ending)
            # DuckDB drops a quoted value that is open at the end of the file, and says nothing.
            # This last row, which the SQL takes for a blank one, makes it an error.
            last_row = f'"\x1e"{delimiter * (len(header) - 1)}'.encode() + ending
            return header, delimiter, chain(text_rows, [last_row])
    return None


def split_header(line: str) -> tuple[str, list[str]]:
    """The delimiter that cuts a line into the most cells, and those cells."""
    text = line[: csv.field_size_limit()]
    headers = {d: next(csv.reader([text], delimiter=d), []) for d in ",\t;|"}
    return max(headers.items(), key=lambda found: len(found[1]))


def _evenly_ended(chunks: Chunks, ending: bytes) -> Chunks:
    """One ending for every row, and no blank lines: DuckDB's strict reader takes nothing else."""
    held, first_outside = b"", 0
    for chunk in chunks:
        text = (held + chunk).rstrip(b" \t\r\n")
        held = (held + chunk)[len(text) :][:MAX_ROW_BYTES]
        pieces = text.split(b'"')
        if outside := pieces[first_outside::2]:
            pieces[first_outside::2] = _ROW_END.sub(ending, b'"'.join(outside)).split(b'"')
        first_outside ^= (len(pieces) - 1) % 2
        yield b'"'.join(pieces)
    yield re.split(rb"[\r\n]", held)[0] + ending
