"""Tables as text, and a run's tables, figures and sources as files for a paper."""

import json
from collections.abc import Iterator
from pathlib import Path

from pyscore.evaluation import records, runs
from pyscore.evaluation.licence import attribution
from pyscore.formatting.tables import render
from pyscore.formatting.terminal import inert
from pyscore.learning.evaluation.replay import Replay
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.tables import Table, header_of, tables_of
from pyscore.querying.output import output_folder, replacing
from pyscore.warehouse.folder import Folder

SUFFIXES = {"table": "txt", "csv": "csv", "json": "json", "markdown": "md", "latex": "tex"}
TITLES = {"table": "{}\n", "markdown": "### {}\n\n", "latex": "% {}\n"}


def text_of(table: Table, format: str) -> str:
    if format not in TITLES:
        return render(table.rows, format)
    title, rows = table.title, table.rows if table.condensed is None else table.condensed
    if format == "table":
        # To fit a terminal, a site or target that all rows share moves to the title.
        shared = [key for key in ("site", "target") if key in rows and rows[key].nunique() == 1]
        title += f" ({', '.join(rows[shared].iloc[0])})" if shared else ""
        rows = rows.drop(columns=shared)
    elif format == "latex":
        if "target" in rows:
            rows = rows.assign(target=rows["target"].str.replace("_", " "))
        rows = rows.rename(columns=header_of)
    return TITLES[format].format(inert(" ".join(title.split()))) + render(rows, format)


def export(folder: Folder, evaluation: Evaluation | Replay, output: str | Path) -> list[Path]:
    contents = dict(_files(folder, evaluation))
    path = output_folder(folder, output)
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
    yield "run.json", json.dumps(records.as_document(saved), indent=2).encode()
