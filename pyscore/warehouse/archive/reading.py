"""Reading a snapshot's files: each through its table's raw model, again with care if it must be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from pyscore.dumps.parts import Opener, Part
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive import inbox_views
from pyscore.warehouse.archive.flow import Flow
from pyscore.warehouse.archive.layouts import Layout, layout_of, mapped_columns
from pyscore.warehouse.archive.tables import Table
from pyscore.warehouse.archive.versions import Incoming
from pyscore.warehouse.building.failures import explain
from pyscore.warehouse.building.models import digest
from pyscore.warehouse.connection import Connection

_QUESTION_TAGS = Table("question_tags", "post_id", [], {"post_id": "bigint", "tags": "varchar"})
_WRITE_ISO = "Export the file again with dates written as YYYY-MM-DD."
_DAY_FIRST, _MONTH_FIRST = "day first", "month first"


@dataclass
class Parser:
    """What the dbt project says of reading, and the connection that does it."""

    connection: Connection
    tables: dict[str, Table]
    layouts: list[Layout]
    models: dict[str, str]  # the SQL of each table's raw model
    definitions: dict[str, str]  # the SQL macros that it calls: `xml`, and `quick` or `careful`
    flow: Flow
    is_refresh: bool
    _typing: str = ""

    def salt(self, table: Table) -> int:
        """Changes with the SQL that parses the table's lines."""
        return int(digest([self.models[table.name], self.definitions])[:15], 16)

    def use_typing(self, typing: str) -> None:
        if not self._typing:
            self.connection.execute(self.definitions["xml"])
        if typing != self._typing:
            self.connection.execute(self.definitions[typing])
            self._typing = typing


@dataclass
class PartRead:
    """What one file turned out to hold of one table."""

    number: int
    label: str
    columns: list[str]
    files: list[Path]
    is_pages: bool = False
    is_dump: bool = False
    lists_deletions: bool = False
    host: str | None = None
    fetched_at: datetime | None = None


class _UnsettledDates(Exception):
    """The file must wait for the others, which may show the order of its dates."""


class Reading:
    def __init__(self, parser: Parser, site: str, say: Callable[[str], None]) -> None:
        self.incoming: dict[str, Incoming] = {}
        self.parts: dict[str, list[PartRead]] = {}
        self.skipped: list[str] = []
        self.tag_files: list[Path] = []  # Their rows wait in the table `question_tags`.
        self._parser, self._connection = parser, parser.connection
        self._site, self._say = site, say
        self._date_orders: set[str] = set()

    def read(self, openers: list[Opener]) -> None:
        postponed = []
        for number, opener in enumerate(openers):
            try:
                self._read_file(number, opener, is_last_pass=False)
            except _UnsettledDates:
                postponed.append(number)
        for number in postponed:
            self._read_file(number, openers[number], is_last_pass=True)

    def _read_file(self, number: int, opener: Opener, *, is_last_pass: bool) -> None:
        part = None
        self._connection.execute("set variable date_order = 'unknown'")
        try:
            part = opener(careful=False)
            layout = layout_of(part, self._parser.layouts)
            if not layout.tables:
                self.skipped.append(part.label)
                self._say(f"Skipping {part.label}: it is no table that pyscore knows.")
            for index, name in enumerate(layout.tables):
                part = opener(careful=False) if index else part
                if name == _QUESTION_TAGS.name:
                    self._read_tags(part, layout)
                    continue
                self._read_table(
                    number, opener, part, layout, self._parser.tables[name], is_last_pass
                )
        except (duckdb.Error, UnicodeError) as error:
            if message := explain(self._parser.flow.failure or error, part):
                raise PyscoreError(message) from None
            raise

    def _read_table(
        self,
        number: int,
        opener: Opener,
        part: Part,
        layout: Layout,
        table: Table,
        is_last_pass: bool,
    ) -> None:
        def undo() -> None:
            rows = self.incoming[table.name].rows
            self._connection.execute(f"delete from {rows} and part = {number}")
            self.parts[table.name].pop()

        fault = self._insert(number, part, layout, table)
        if fault and not part.is_careful:
            undo()
            if part.format != "xml":
                self._settle_dates(opener(careful=True), layout, table, is_last_pass)
            fault = self._insert(number, part := opener(careful=True), layout, table)
        if fault:
            raise PyscoreError(f"{part.label}{fault}. Correct it, or fetch the file again.")
        if (
            table.name == "posts"
            and part.format not in ("xml", "api")
            and self._is_markdown(number)
        ):
            undo()
            self._say(f"The bodies in {part.label} are Markdown, not HTML, and are read as such.")
            part = replace(opener(careful=part.is_careful), has_markdown_bodies=True)
            self._insert(number, part, layout, table)

    def _is_markdown(self, number: int) -> bool:
        """The site's HTML begins with a tag, and has paragraphs or other blocks."""
        [(is_markdown,)] = self._connection.execute(
            rf"""
            select
                avg(regexp_matches(body, '^\s*<[a-z!]|</p>\s*$')::integer) < 0.5
                and bool_or(regexp_matches(body, '\n\s*\n|\n(    |[-*>#] )|`|\]\(|\*\*'))
            from (
                select if(text_in is null, body, '<p>') as body
                from {self.incoming["posts"].rows} and part = {number} and body_markdown is null
                    and (body <> '' or text_in is not null)
                limit 1000
            )
            """
        ).fetchall()
        return bool(is_markdown)

    def _point_at(self, part: Part, layout: Layout, table: Table) -> list[str]:
        """Gives the standard columns that the file supplies."""
        self._parser.use_typing("careful" if part.is_careful else "quick")
        path = self._parser.flow.path_of(part)
        if part.format == "xml":
            inbox_views.point_at_xml(self._connection, part, path, table, self._parser.salt(table))
            return table.xml_columns
        texts = mapped_columns(part, layout, table)
        needs_key = table.name in layout.only
        inbox_views.point_at_cells(self._connection, part, path, table, texts, needs_key=needs_key)
        return list(texts)

    def _insert(self, number: int, part: Part, layout: Layout, table: Table) -> str | None:
        """Gives the first fault, if there is one."""
        if table.name not in self.incoming:
            self.incoming[table.name] = Incoming(self._connection, table, self._site)
        incoming, is_posts = self.incoming[table.name], table.name == "posts"
        columns = self._point_at(part, layout, table)
        for name, value in {
            "load_id": incoming.load_id,
            "site": self._site,
            "part": number,
        }.items():
            self._connection.execute(f"set variable {name} = ?", [value])
        skips = part.format == "xml" and not (part.is_careful or self._parser.is_refresh)
        incoming.insert(self._parser.models[table.name], skips_known_lines=skips)
        [(fault, row, deletions)] = self._connection.execute(
            f"""
            select
                arg_min(fault, coalesce(position, 0)),
                min(position) filter (where fault is not null),
                {"count(deletion_date)" if is_posts else 0}
            from {incoming.rows} and part = {number}
            """
        ).fetchall()
        is_list = deletions > 0 or ("withdeleted" in part.name and "deletion_date" in columns)
        is_dump = is_posts and part.is_dump and not layout.tables["posts"]
        is_pages = part.format == "api"
        read = PartRead(
            number, part.label, columns, part.files, is_pages, is_dump, is_list, part.host
        )
        if part.fetched_at:
            read.fetched_at = datetime.fromtimestamp(part.fetched_at, UTC).replace(tzinfo=None)
        self.parts.setdefault(table.name, []).append(read)
        return fault and (f": {fault}" if is_pages or not row else f": in row {row:,}, {fault}")

    def _settle_dates(self, part: Part, layout: Layout, table: Table, is_last_pass: bool) -> None:
        """Whether 02/08/2016 is in August or February is decided once a file, from all of its
        dates; failing that, by the snapshot's other files.
        """
        if not (times := table.times(self._point_at(part, layout, table))):
            return
        [(day_first, month_first, unsettled)] = self._connection.execute(
            rf"""
            select
                min(text) filter (where try_cast(numbers.a as integer) > 12),
                min(text) filter (where try_cast(numbers.b as integer) > 12),
                min(text) filter (where try_cast(numbers.a as int) != try_cast(numbers.b as int))
            from (
                select
                    text,
                    regexp_extract(text, '^\s*(\d\d?)[-/.](\d\d?)[-/.]', ['a', 'b']) as numbers
                from (select unnest([{", ".join(times)}]) as text from cells)
            )
            """
        ).fetchall()
        if day_first and month_first:
            raise PyscoreError(
                f"{part.label} has dates with the day first ({day_first}) and dates with the "
                f"month first ({month_first}). {_WRITE_ISO}"
            )
        if day_first or month_first:
            self._date_orders.add(order := _DAY_FIRST if day_first else _MONTH_FIRST)
        elif layout.date_order or not unsettled:
            order = layout.date_order or _MONTH_FIRST
        elif not is_last_pass:
            raise _UnsettledDates
        elif len(self._date_orders) == 1:
            [order] = self._date_orders
        else:
            raise PyscoreError(
                f"{part.label} has dates such as {unsettled}, and none shows whether the day or "
                f"the month comes first. {_WRITE_ISO}"
            )
        self._connection.execute("set variable date_order = ?", [order])

    def _read_tags(self, part: Part, layout: Layout) -> None:
        """StackLite keeps tags in a file of their own."""
        self._point_at(part, layout, _QUESTION_TAGS)
        self._parser.use_typing("careful")
        self._connection.execute(
            f"""
            create temp table if not exists question_tags (id bigint, tag varchar, place bigint[]);
            insert into question_tags
            select as_integer(post_id), tags, [{len(self.tag_files)}, position] from cells
            """
        )
        self.tag_files += part.files
