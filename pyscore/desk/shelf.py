"""The desk's copy of the queue, in `desk/`. It is safe to delete."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyscore.warehouse import decisions

Row = dict[str, Any]

# Its name changes with its tables, so that no release need read another's copy.
FILE = Path("desk", "queue-1.sqlite")
MOST_SEARCH_WORDS = 20

_TABLES = """
pragma shelf.journal_mode = wal;
create table if not exists shelf.questions (
    number integer primary key, site text, question_id integer, outcome text, probability real,
    asked_at text, tags text, state text, is_flagged integer, is_junk integer, score integer,
    title text, link text, reasons text, version integer, text_version integer,
    unique (site, question_id)
);
create index if not exists shelf.by_risk
    on questions (site, outcome, probability desc, asked_at desc, question_id, state, tags);
create table if not exists shelf.texts (number integer primary key, body text, comments text);
create virtual table if not exists shelf.words
    using fts5(text, tokenize = 'porter', detail = 'none');
create table if not exists shelf.sites (site text primary key, facts text);
"""

_IS_DECIDED = "(question_id, state) in (select question_id, state from latest where site = :site)"


def searchable(text: str) -> str:
    """The index drops signs, and would take C++ and C# for C."""
    return re.sub(r"#(?<=\w#)", "sharp ", text.replace("++", "plusplus "))


@dataclass(frozen=True)
class Search:
    """A question needs every word, and every tag. `[name]` among the words is a tag."""

    words: str = ""
    tag: str = ""

    def condition(self) -> tuple[str, dict[str, str]]:
        tags = [*re.findall(r"\[([^\s\[\]]+)\]", self.words), *self.tag.split()][:MOST_SEARCH_WORDS]
        text = re.sub(r"\[[^\s\[\]]+\]", " ", self.words).strip()
        words = re.findall(r"[^\W_]+", searchable(text))[:MOST_SEARCH_WORDS]
        values = {f"tag{i}": f" {tag.lower()} " for i, tag in enumerate(tags)}
        sql = "".join(f" and instr(lower(tags), :{name})" for name in values)
        if words:
            # The + keeps SQLite to the order of risk, where it can stop at the end of a page.
            sql += " and +number in (select rowid from words where words match :words)"
            values["words"] = " ".join(f'"{word}"' for word in words)
        return (" and false" if text and not words else sql), values


class Shelf:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        """With the decisions' tables beside its own."""
        with decisions.opened(self.workspace) as store:
            store.execute("attach ? as shelf", [str(self.workspace / FILE)])
            if not store.execute(
                "select 1 from shelf.sqlite_master where name = 'sites'"
            ).fetchall():
                store.executescript(_TABLES)
            yield store

    def sites(self) -> dict[str, Row]:
        with self.opened() as store:
            rows = store.execute("select site, facts from sites order by site")
            return {site: json.loads(facts) for site, facts in rows}

    def count_decided(self, site: str) -> int:
        """Of the open questions."""
        with self.opened() as store:
            query = """
                select count(*) from latest cross join questions using (site, question_id, state)
                where site = ? and outcome = 'open'
            """
            return int(store.execute(query, [site]).fetchone()[0])

    def waiting(
        self, site: str, search: Search, limit: int, offset: int = 0, *, with_decided: bool = False
    ) -> list[Row]:
        """Open questions that are undecided, or have changed since, the riskiest first."""
        matching, values = search.condition()
        matching += "" if with_decided else f" and not {_IS_DECIDED}"
        with self.opened() as store:
            rows = store.execute(
                f"""
                select
                    number, site, question_id, probability, is_flagged, is_junk, title, tags,
                    asked_at, score, reasons, link, state, {_IS_DECIDED} as is_decided,
                    (
                        select julianday(json_extract(facts, '$.now_at'))
                        from sites where site = :site
                    ) - julianday(asked_at) as age_days
                from questions indexed by by_risk
                where site = :site and outcome = 'open' {matching}
                order by probability desc, asked_at desc, question_id
                limit :limit offset :offset
                """,
                values | {"site": site, "limit": limit, "offset": offset},
            )
            return [
                dict(row)
                | {"tags": row["tags"].split(), "reasons": json.loads(row["reasons"])}
                | {name: bool(row[name]) for name in ("is_flagged", "is_junk")}
                for row in rows
            ]

    def for_reading(self, questions: list[Row]) -> list[Row]:
        """With their text and comments. They count as shown from now on."""
        found = []
        with self.opened() as store:
            for question in questions:
                key = question["site"], question["question_id"]
                text = "select body, comments from texts where number = ?"
                body, comments = store.execute(text, [question["number"]]).fetchone() or (
                    None,
                    None,
                )
                earlier = "select decision from latest where site = ? and question_id = ?"
                seen = "select shown_at from shown where site = ? and question_id = ?"
                [shown_at] = store.execute(seen, key).fetchone() or [decisions.now()]
                found.append(
                    question
                    | {"body": body, "comments": json.loads(comments or "[]")}
                    | {"earlier_decision": (store.execute(earlier, key).fetchone() or [None])[0]}
                    | {"is_new": shown_at[:10] == decisions.now()[:10]}
                )
        with self.opened() as store:
            store.executemany(
                "insert or ignore into shown values (:site, :question_id, :now, :probability)",
                [question | {"now": decisions.now()} for question in questions],
            )
        return found

    def state_of(self, site: str, question_id: int) -> str | None:
        with self.opened() as store:
            query = "select state from questions where site = ? and question_id = ?"
            return (store.execute(query, [site, question_id]).fetchone() or [None])[0]

    def last_decision(self, site: str) -> Row | None:
        with self.opened() as store:
            row = store.execute(
                """
                select log.number, decision, question_id, title
                from log left join questions using (site, question_id)
                where site = ? order by log.number desc limit 1
                """,
                [site],
            ).fetchone()
            return row and dict(row)
