"""Opens each part of a snapshot for DuckDB, and says how to read it."""

import glob
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pyscore.dumps import delimited, json_rows, lookups, names, xml
from pyscore.dumps.members import Member, Members
from pyscore.dumps.pages import Pages
from pyscore.dumps.snapshots import Snapshot
from pyscore.dumps.streams import Chunks
from pyscore.errors import PyscoreError


@dataclass
class Part:
    """One file's rows. A part with no format holds no table."""

    label: str
    format: str | None = None
    name: str = ""  # The file's name without its endings, in lower-case letters and digits.
    table: str | None = None  # The table that the file's name or root element gives.
    is_dump: bool = False  # As opposed to an export, which may hold only some of the rows.
    header: list[str] = field(default_factory=list)
    delimiter: str = ","
    root: str = ""  # The name of an XML file's root element.
    lines_above: int = 0  # The lines that DuckDB meets before the first row.
    is_careful: bool = False
    has_markdown_bodies: bool = False  # In the column that is meant for HTML.
    host: str | None = None
    fetched_at: float | None = None  # In seconds since 1970, for pages that all say when.
    path: str | None = None  # DuckDB reads either this file or the chunks.
    chunks: Chunks | None = None
    files: list[Path] = field(default_factory=list)  # The user's files that it comes from.


# Opens a part. `careful=True` asks for the slow reading that takes unusual layouts.
Opener = Callable[..., Part]


def openers(snapshot: Snapshot, members: Members) -> list[Opener]:
    """In the order of loading: where two parts have the same row, the later one wins."""
    found = members.list(snapshot.files, snapshot.label)
    files = [m for m in found if names.format_of(m.name) != "api" or json_rows.holds_rows(m)]
    _refuse_rivals(files)
    # Beside tables, a JSON file may be no more than a description of them.
    pages = [m for m in found if m not in files and (not files or b'"items"' in m.head())]
    result: list[Opener] = []
    if pages:
        read = Pages(pages)
        result.append(partial(_open_pages, read, snapshot.label))
        if read.has_rechecks:
            result.append(partial(_open_rechecks, read, snapshot.label))
        # Beside a dump's tables, the rows of a few questions would add nothing.
        for table in filter(read.further.__contains__, lookups.COLUMNS) if not files else ():
            result.append(partial(_open_further, read, table, snapshot.label))
    return result + [partial(_open_file, member, members) for member in files]


def _refuse_rivals(files: list[Member]) -> None:
    first: dict[str, Member] = {}
    for member in files:
        table = names.table_of(member.name)
        if table and first.setdefault(table, member) is not member:
            raise PyscoreError(
                f"{first[table].label} and {member.label} both hold the {table} of one snapshot. "
                "Keep one, or add them apart, each with its own --site or --date."
            )


def _open_file(member: Member, members: Members, *, careful: bool) -> Part:
    name = names.squeeze(names.stem(member.name))
    part = Part(member.label, names.format_of(member.name), name, names.table_of(member.name))
    part.is_careful, part.files = careful, member.files
    part.is_dump = part.format == "xml" or names.is_dump_name(member.name)
    if part.format == "xml":
        rows = xml.rows(member, careful=careful)
        part.is_careful, part.chunks, part.root = rows.is_careful, rows.chunks, rows.root
        part.path = None if rows.chunks else glob.escape(str(member.path))
        part.lines_above = rows.lines_above
        # A closed site's last dump has PostsWithDeleted.xml.
        part.table = names.table_of(rows.root.lower().removesuffix("withdeleted")) or part.table
        part.format = part.table and "xml"
    elif part.format == "api":
        part.format = "json"
        part.header, part.chunks = json_rows.rows(member)
    elif part.format == "parquet":
        import pyarrow.parquet as pq

        path = members.on_disk(member)
        part.path = glob.escape(str(path))
        try:
            part.header = pq.read_schema(path).names
        except (ValueError, OSError) as error:
            raise PyscoreError(
                f"{member.label} is cut short or is not Parquet ({error}). Export it again."
            ) from None
    elif found := delimited.rows(member):
        part.header, part.delimiter, part.chunks = found
        part.lines_above = 1
    elif part.table:
        raise PyscoreError(
            f"{member.label} has no header with an Id column. Export it again, with its header."
        )
    else:
        part.format = None
    return part


def _open_pages(pages: Pages, label: str, *, careful: bool) -> Part:
    header = [name for name in pages.fields if name.isascii() and name.isidentifier()]
    return _of_pages(pages, label, header, pages.questions())


def _open_rechecks(pages: Pages, label: str, *, careful: bool) -> Part:
    header = ["question_id", "checked_at", "is_missing", "missing_replies"]
    return _of_pages(pages, label, header, pages.rechecks())


def _open_further(pages: Pages, table: str, label: str, *, careful: bool) -> Part:
    return _of_pages(pages, label, lookups.COLUMNS[table], pages.further_rows(table))


def _of_pages(pages: Pages, label: str, header: list[str], chunks: Chunks) -> Part:
    part = Part(label, "api", header=header, is_careful=True, host=pages.host, chunks=chunks)
    part.files, part.fetched_at = pages.files, pages.fetched_at
    return part
