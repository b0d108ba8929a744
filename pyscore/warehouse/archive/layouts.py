"""Which table a file holds, and which of its columns is which. `layouts.sql` lists the layouts."""

import re
from dataclasses import dataclass, field

from pyscore.dumps import names
from pyscore.dumps.parts import Part
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.tables import Table


@dataclass(frozen=True)
class Layout:
    tables: dict[str, dict[str, str]]
    signs: list[str] = field(default_factory=list)
    any: list[str] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    named: str | None = None  # the table after which its file may be named, if not its own
    date_order: str | None = None
    about: str = ""

    def fits(self, part: Part) -> bool:
        header = set(map(names.squeeze, part.header))
        return (
            header.issuperset(self.signs)
            and not header.isdisjoint(self.any or self.signs)
            and header.isdisjoint(self.lacks)
            and part.table in (None, self.named, next(iter(self.tables), None))
        )


def layout_of(part: Part, layouts: list[Layout]) -> Layout:
    """The first that fits; else the plain one of the table that the file is named after."""
    fitting = (each for each in layouts if part.format not in (None, "xml") and each.fits(part))
    return next(fitting, Layout({part.table: {}} if part.table else {}))


def mapped_columns(part: Part, layout: Layout, table: Table) -> dict[str, str]:
    """SQL for the text of each standard column that a file supplies. Its own are c0, c1, ..."""
    header = [names.squeeze(name) for name in part.header]
    cells = {name: f"c{number}" for number, name in enumerate(header)}
    mapping = layout.tables[table.name]
    texts = {}
    for column in mapping if table.name in layout.only else table.types:
        own = "id" if column == table.key and "id" in cells else names.squeeze(column)
        source = mapping.get(column, own)
        if header.count(source) > 1:
            raise PyscoreError(f"{part.label} has two columns for {column}. Delete or rename one.")
        needed = [source] if source.isalnum() else re.findall(r"{(\w+)}", source)
        if all(name in cells for name in needed):
            texts[column] = cells.get(source) or source.format(**cells)
    for column in table.required:
        if column not in texts:
            raise PyscoreError(
                f"{part.label} has no {'id' if column == table.key else column} column, which "
                f"{table.name} need. Export it again with that column."
            )
    if part.has_markdown_bodies and "body_markdown" not in texts:
        texts["body_markdown"] = texts.pop("body")
    if table.name == "posts" and "post_type_id" not in texts:
        texts["post_type_id"] = _inferred_post_type(part, texts)
    return texts


def _inferred_post_type(part: Part, texts: dict[str, str]) -> str:
    """Whether a post is a question or an answer, for a file that does not say."""

    def lacks(column: str) -> str:
        return f"coalesce(is_blank({texts[column]}), true)" if column in texts else "true"

    if part.name in ("answers", "postsanswers"):
        return "'2'"
    is_untitled = f"{texts['title']} is null" if "title" in texts else "false"
    # With neither a parent nor a title, it is a wiki.
    untitled_type = 3 if "parent_id" in texts else 2
    return f"""
        case
            when not {lacks("parent_id")} then '2'
            when {is_untitled} and {lacks("deletion_date")} then '{untitled_type}'
            else '1'
        end
    """
