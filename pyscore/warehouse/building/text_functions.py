"""What the feature SQL cannot do itself: render Markdown, look up HTML entities, and stem."""

import html
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from threading import Lock

import pyarrow as pa
import pyromark
import Stemmer
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from pyscore.warehouse.connection import Connection

_ENTITY = re.compile(r"&#?\w{1,32};")
# The site's editor indents the addresses that it adds at the end. They are no part of a list above.
_INDENT_OF_LINKS = re.compile(r"\n\r?\n  (?=\[\d+\]: )")
_RULE_UNDER_HEADER = re.compile(r"[\s>|:-]+")
# Rendering pads each short row of a table to the header's width. A cell that is written out
# takes a character, so only padding gives more cells than characters.
_SPARE_CELLS = 10_000
# cmarkgfm never frees what it renders, which on a large site is gigabytes.
_PLAIN = pyromark.Markdown()
_WITH_TABLES = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
# It is 30 times as quick as NLTK's. It keeps the kk of "trekking", and the published rules do not.
_SNOWBALL = Stemmer.Stemmer("porter", 0)
_RARELY_DOUBLED = re.compile(r"([^aeioubdfglmnprstz])\1(?:ed|ing)s?$")
_IMPORTING = Lock()


def render_markdown(markdown: str) -> str:
    """Posts may hold HTML of their own. The result is only ever measured, never shown."""
    if "\n  [" in markdown:
        markdown = _INDENT_OF_LINKS.sub("\n\n", markdown)
    has_tables = "|" in markdown and _most_cells(markdown) <= len(markdown) + _SPARE_CELLS
    return (_WITH_TABLES if has_tables else _PLAIN).html(markdown)


def _most_cells(markdown: str) -> int:
    """An upper bound on the cells of all tables. Each ends at a blank line, if not before."""
    cells = columns = 0
    for line in re.split(r"\r\n?|\n", markdown):
        if not line.strip(" \t"):
            columns = 0
        elif _RULE_UNDER_HEADER.fullmatch(line):
            columns = max(columns, len(re.findall("-+", line)))
        cells += columns
    return cells


def decode_entities(markup: str) -> str:
    """`markup` with no entity but `&amp;`, `&lt;` and `&gt;`."""
    return _ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0]), False), markup)


@cache
def _nltk_stemmer() -> Callable[[str], str]:
    # NLTK's packages import nearly all of NLTK and SciPy, which takes a second. The stemmer needs
    # none of that, so empty packages stand in for them while it is imported.
    empty = [] if "nltk" in sys.modules else ["nltk", "nltk.stem"]
    for package in empty:
        sys.modules[package] = module_from_spec(find_spec(package))  # type: ignore[arg-type]
    try:
        return import_module("nltk.stem.porter").PorterStemmer("ORIGINAL_ALGORITHM").stem
    finally:
        for name in empty and [*empty, "nltk.stem.api", "nltk.stem.porter"]:
            sys.modules.pop(name, None)


def porter_stem(word: str) -> str:
    """As Porter published it in 1980, which would leave nothing of "s"."""
    if not _RARELY_DOUBLED.search(word):
        return _SNOWBALL.stemWord(word) or word
    with _IMPORTING:
        return _nltk_stemmer()(word)


FUNCTIONS = (render_markdown, decode_entities, porter_stem)


def register(connection: Connection) -> None:
    for function in FUNCTIONS:
        connection.create_function(
            function.__name__, _over_column(function), [VARCHAR], VARCHAR, type=PythonUDFType.ARROW
        )


def _over_column(function: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([function(text) for text in texts.to_pylist()], pa.string())
