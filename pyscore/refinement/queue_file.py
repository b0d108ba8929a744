"""A user's review queue: question ids or links, one a row, alone or in a column of a table."""

import csv
import io
import json
import re
from collections.abc import Iterator

from pyscore.dumps.delimited import split_header
from pyscore.errors import PyscoreError

MAX_BYTES = 256 * 2**20

_ID_COLUMNS = ("questionid", "postid", "postlink", "id", "ids", "questionids", "link", "url")
# A spreadsheet may add ".0", or group the digits.
_NUMBER = re.compile(r"(\d{1,18}|\d{1,3}(?:[,'\s]\d{3}){1,5})(?:[.,]00?)?", re.ASCII)
_LINK = re.compile(r"https?://[^/\s]+/(?:questions|q)/(\d{1,18})(?:[/?#]\S*)?")
_REMEDY = "Give one question id or link a line, or a table with a question_id column."

Entry = tuple[str | None, int]  # the site, if the file names it, and the question's id


def parse(content: bytes, name: str) -> list[Entry]:
    """The queue in `content`, in order. `name` is what errors call the file."""
    if len(content) > MAX_BYTES:
        raise PyscoreError(f"{name} is over the limit of {MAX_BYTES >> 20} MB. {_REMEDY}")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PyscoreError(f"{name} is a workbook or an archive. Save the queue as CSV.")
    text = content.decode(json.detect_encoding(content), errors="replace")
    try:
        entries = list(_table(text, name) or _list(text, name))
    except csv.Error as error:
        raise PyscoreError(f"{name} cannot be read as a table: {error}. {_REMEDY}") from None
    if not entries:
        raise PyscoreError(f"{name} holds no question ids. {_REMEDY}")
    return entries


def _question_id(value: object, place: str) -> int:
    text = " ".join(str(value).split()).strip("\"'")
    found = _NUMBER.fullmatch(text) or _LINK.fullmatch(text)
    if not found:
        raise PyscoreError(f"{place}: {text[:60]!r} is not a question id. {_REMEDY}")
    return int(re.sub(r"\D", "", found[1]))


def _table(text: str, name: str) -> Iterator[Entry] | None:
    """The rows under a header that names an id column, if one of the first lines is such."""
    lines = io.StringIO(text, newline=None).readlines()
    for start, line in enumerate(lines[:10]):
        delimiter, cells = split_header(line)
        header = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
        if any(column in header for column in _ID_COLUMNS):
            return _rows(lines, start + 1, delimiter, header, name)
        if _NUMBER.fullmatch(line.strip()) or _LINK.fullmatch(line.strip()):
            break
    return None


def _rows(
    lines: list[str], start: int, delimiter: str, header: list[str], name: str
) -> Iterator[Entry]:
    column = next(column for column in _ID_COLUMNS if column in header)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        place = f"{name}, line {start + reader.line_num}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise PyscoreError(f"{place} has more values than the header has names. {_REMEDY}")
        if any(cell.strip() for cell in cells):
            row = dict(zip(header, cells, strict=False))
            yield row.get("site", "").strip() or None, _question_id(row.get(column, ""), place)


def _list(text: str, name: str) -> Iterator[Entry]:
    for number, line in enumerate(text.splitlines(), start=1):
        value = line.strip(" \t,;")
        place = f"{name}, line {number}"
        # Unquoted, 12,345 may as well be two columns.
        if re.fullmatch(r"\d+[,\s].*", value):
            raise PyscoreError(f"{place} has several values and no header. {_REMEDY}")
        if value and not value.startswith("# "):
            yield None, _question_id(value, place)
