"""XML as one `<row ... />` a line, which is what the SQL parses."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

from pyscore.dumps.members import Member
from pyscore.dumps.streams import MAX_ROW_BYTES, ROW_TOO_LONG, Chunks, as_utf8, peek
from pyscore.errors import PyscoreError

_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w.-]+)")
# A DOCTYPE is passed over with the rest, so a DTD is never opened.
_PROLOG = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+", re.DOTALL)
_ROOT = re.compile(rb"<([\w-]+)(?:\s[^<>]*?)?(/?)>")
_FIRST_ROW = re.compile(rb'\s*<row Id="\S*"(?: \w+="[^"<\n]*")* ?/>[ \t]*\r?\n')
_TAIL_BYTES = 1 << 16
# A noncharacter, which stands in for the `&` of a numeric reference while lxml reads.
_MARK = "\ufdd0"
_ESCAPES = {"&": "&amp;", "<": "&lt;", '"': "&quot;", _MARK: "&"}


@dataclass
class Rows:
    root: str
    is_careful: bool  # lxml lays them out anew
    chunks: Chunks | None  # None where DuckDB can read the file itself, which is quicker
    lines_above: int = 0


def rows(member: Member, *, careful: bool) -> Rows:
    head, chunks = peek(_decoded(member))
    prolog = _PROLOG.match(head)
    start = prolog.end() if prolog else 0
    if b"<!ENTITY" in head[:start] or head.startswith(b"<!DOCTYPE", start):
        raise PyscoreError(
            f"{member.label} declares entities in its DOCTYPE, which no dump does. They are never "
            "expanded. Delete the DOCTYPE, or fetch the dump again."
        )
    root = _ROOT.match(head, start)
    if root is None:
        problem = "does not begin as XML does" if head.strip() else "is empty"
        raise PyscoreError(f"{member.label} {problem}. Fetch it again.")
    name = root[1].decode()
    next(chunks)
    if careful or root[2] or not _FIRST_ROW.match(head, root.end()):
        blank_prolog = b"\n" * head.count(b"\n", 0, start)
        return Rows(
            name, True, _laid_out(chain([blank_prolog, head[start:]], chunks), member.label)
        )
    above, first_rows = head[: root.end()], head[root.end() :].lstrip(b"\r\n")
    if member.path and _is_as_published(member.path, above, root[1]):
        return Rows(name, False, None, head.count(b"\n", 0, len(head) - len(first_rows)))
    return Rows(name, False, _until_closed(chain([first_rows.lstrip()], chunks), root[1], member))


def _is_as_published(path: Path, above: bytes, root: bytes) -> bool:
    """Whether the file is UTF-8, with the root's tags on lines that hold no row, and complete."""
    with path.open("rb") as file:
        start = file.read(len(above) + 5).removeprefix(codecs.BOM_UTF8)
        file.seek(max(0, path.stat().st_size - 100))
        end = file.read().rstrip(b"\r\n")
    return (
        start.startswith((above + b"\n", above + b"\r\n"))
        and above.startswith(b'<?xml version="1.0" encoding="utf-8"?>')
        and end.endswith(b"\n</" + root + b">")
    )


def _decoded(member: Member) -> Chunks:
    head, chunks = peek(member.chunks())
    declared = _DECLARED.match(head)
    try:
        encoding = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError as error:
        raise PyscoreError(f"{member.label} has an {error}. Save it as UTF-8.") from None
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return as_utf8(chunks, "utf-8" if encoding.startswith("utf") else encoding)


def _until_closed(chunks: Chunks, root: bytes, member: Member) -> Chunks:
    """All but the closing tag, which must be there."""
    held = b""
    for chunk in chunks:
        if len(chunk) >= _TAIL_BYTES:
            yield held
            held = b""
        held += chunk
    body, closing, rest = held.rpartition(b"</" + root)
    if not closing or b">" not in rest:
        pairs = pairwise(chain([b""], _decoded(member)))
        ends = sum((before[-1:] + chunk).count(b"/>") for before, chunk in pairs)
        raise _cut_short(member.label, ends)
    # Whatever follows the tag is no row, so lxml gets to judge it.
    yield body.rstrip() if rest.strip() == b">" else held


def _cut_short(label: str, whole_rows: int) -> PyscoreError:
    return PyscoreError(
        f"{label} is cut short at row {whole_rows + 1:,}, so the download is incomplete. "
        "Fetch it again."
    )


def _laid_out(chunks: Chunks, label: str) -> Chunks:
    """Slower, but takes any layout, and says exactly what is wrong with broken XML."""
    from lxml import etree

    parser = etree.XMLPullParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    count = bytes_since_row = 0
    for chunk in chain(_marked(chunks), [None]):
        failure = None
        try:
            parser.close() if chunk is None else parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            failure = error
        lines = []
        for _, row in parser.read_events():
            if (root := row.getparent()) is not None and (row.tag == "row" or not failure):
                count += 1
                if row.tag != "row" or root.getparent() is not None:
                    raise PyscoreError(
                        f"{label} has <{row.tag}> at row {count:,} (line {row.sourceline:,}), "
                        "where a dump has only <row> elements. Use the file as it was published."
                    )
                lines.append(_line(row.attrib))
                root.remove(row)
        bytes_since_row = 0 if lines else bytes_since_row + len(chunk or b"")
        if bytes_since_row > MAX_ROW_BYTES:
            raise PyscoreError(f"{label}: row {count + 1:,} {ROW_TOO_LONG}.")
        if failure and chunk is None:
            raise _cut_short(label, count)
        if failure:
            raise PyscoreError(
                f"{label} is broken at row {count + 1:,}: {failure.msg}. "
                "Fetch it again, or correct the row."
            )
        yield "".join(lines).encode()


def _marked(chunks: Chunks) -> Chunks:
    """Some dumps hold references that XML forbids, so the numeric ones are hidden from lxml."""
    held = b""
    for chunk in chunks:
        text = held + chunk
        held = b"&" if text.endswith(b"&") else b""
        yield text.removesuffix(held).replace(b"&#", f"{_MARK}#".encode())


def _line(attributes: Mapping[str, str]) -> str:
    ordered = {"Id": ""} | dict(attributes)
    usual = (name for name in ordered if name.isascii() and name.isalnum())
    return "<row" + "".join(f' {name}="{_escaped(ordered[name])}"' for name in usual) + " />\n"


def _escaped(value: str) -> str:
    escaped = value
    for character, reference in _ESCAPES.items():
        escaped = escaped.replace(character, reference)
    # A value must not look like the name of an attribute.
    return escaped[:-1] + "&#61;" if escaped.endswith("=") else escaped
