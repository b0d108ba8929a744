"""Tables as text, and a run's tables, figures and sources as files for a paper."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tabulate import LATEX_ESCAPE_RULES

from pyscore.evaluation import earlier, records, runs
from pyscore.evaluation.licence import attribution
from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert
from pyscore.learning.evaluation.replay import Replay
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.tables import Table, in_words, tables_of
from pyscore.querying.output import output_folder, replacing
from pyscore.warehouse.folder import Folder

SUFFIXES = {"table": "txt", "csv": "csv", "json": "json", "markdown": "md", "latex": "tex"}
TITLES = {"table": "{}\n", "markdown": "### {}\n\n", "latex": "% {}\n"}
_NOTE_WIDTH = 80


def text_of(table: Table, format: str) -> str:
    if format not in TITLES:
        is_unmarked = table.notes and "note" not in table.rows
        rows = table.rows.assign(note=" ".join(table.notes)) if is_unmarked else table.rows
        return render(rows, format)
    title, rows = table.title, table.rows if table.condensed is None else table.condensed
    if format == "table":
        # To fit a terminal, a site or target that all rows share moves to the title.
        shared = [key for key in ("site", "target") if key in rows and rows[key].nunique() == 1]
        title += f" ({', '.join(rows[shared].iloc[0])})" if shared else ""
        rows = rows.drop(columns=shared)
    elif format == "latex":
        rows = in_words(rows) if table.typeset is None else table.typeset
    body, notes = render(rows, format), [f"Note: {_line(note)}" for note in table.notes]
    if format == "latex":
        body = _with_foot(body, rows.shape[1], [_line(table.caption), *notes])
    elif notes:
        # Markdown would take a line right under a table for one of its rows.
        body = ("\n" if format == "table" else "\n\n").join([body, *notes])
    return TITLES[format].format(_line(title)) + body


def _line(text: str) -> str:
    return inert(" ".join(text.split()))


def _with_foot(latex: str, columns: int, notes: list[str]) -> str:
    """Within the tabular, so that they are printed wherever it is."""
    escapes = str.maketrans(LATEX_ESCAPE_RULES)
    foot = "".join(
        rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {line.translate(escapes)}}} \\" + "\n"
        for note in notes
        for line in textwrap.wrap(note, _NOTE_WIDTH)
    )
    head, end, tail = latex.rpartition(r"\end{tabular}")
    return head + foot + end + tail


def export(folder: Folder, evaluation: Evaluation | Replay, output: str | Path) -> list[Path]:
    contents = dict(_files(folder, evaluation))
    path = output_folder(folder, output)
    if earlier.differs(path / "run.json", json.loads(contents["run.json"])):
        folder.say(
            f"{output} held the results of another evaluation. Files of the same names are "
            "replaced, and the others stay."
        )
    for name, content in contents.items():
        with replacing(folder, path / name) as file:
            file.write_bytes(content)
    return [path / name for name in contents]


def _files(folder: Folder, evaluation: Evaluation | Replay) -> Iterator[tuple[str, bytes]]:
    from pyscore.evaluation import figures

    for name, table in tables_of(evaluation).items():
        for format in ("latex", "csv"):
            yield f"{name}.{SUFFIXES[format]}", f"{text_of(table, format)}\n".encode()
    if isinstance(evaluation, Evaluation):
        yield from figures.files(evaluation)
    rows = evaluation.runs
    with folder.connect() as connection:
        sites = {*rows["site"], *rows["train_sites"].explode().dropna()}
        yield "ATTRIBUTION.txt", f"{attribution(connection, sorted(sites))}\n".encode()
        saved = runs.rows(connection, rows.to_dict("records"), "runs").to_dicts()
    record = records.as_document(saved or rows.to_dict("records"))  # a control is not saved
    yield "run.json", json.dumps(record, indent=2).encode()
