"""An experiment's questions and folds as files, for someone with other tools."""

import json
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.evaluation import earlier
from pyscore.evaluation.experiment import Dataset, Datasets, Experiment
from pyscore.evaluation.licence import attribution
from pyscore.learning.labels import joined
from pyscore.learning.own import TEXT_COLUMNS
from pyscore.querying.output import output_folder, replacing
from pyscore.tasks import DEFAULT_TASK
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import host_of, reading

_KEYS = ["site", "question_id"]
_METHOD = (
    "For each tested site and fold, fit on the rows whose role is train, in the order of asked_at, "
    "with label_as_known as their label. Put each feature's training median, or else 0, in the "
    "place of a missing value. Test on label, and average each measure over the folds whose "
    "training and test rows both have both outcomes."
)


def export(folder: Folder, experiment: Experiment, output: str | Path) -> Path:
    if experiment.study.protocol == "replay":
        raise PyscoreError("A replay has no folds to export. Choose rolling or paper.")
    with reading(folder) as connection:
        datasets = Datasets(folder, connection, experiment)
        found = [d for site in datasets.sites if (d := datasets.of(connection, site, DEFAULT_TASK))]
        if len({dataset.target.name for dataset in found}) > 1 and datasets.train_sites:
            raise TooFewPositives("The sites have different default targets. Give one --target.")
        if not found:
            raise TooFewPositives(f"No question is labelled. {datasets.remedy}")
        features = datasets.material.features
        questions = _questions(connection, found, features)
        card = {
            "targets": {dataset.site: dataset.target.name for dataset in found},
            "protocol": experiment.study.name,
            "train_sites": datasets.train_sites or None,
            "row_condition": experiment.subset.where,
            "left_out": datasets.material.left_out,
            "leaks": datasets.material.leaks,
            "counts": {dataset.site: pd.Series(dataset.counts).to_dict() for dataset in found},
            "method": _METHOD,
            "text": TEXT_COLUMNS,
            "features": features,
            "descriptions": _descriptions(connection, features),
            "attribution": attribution(connection, questions["site"].unique().tolist()),
            "pyscore": version("pyscore-toolkit"),
        }
    path = output_folder(folder, output)
    written = json.dumps(card, indent=2, default=_plain)
    is_other = earlier.differs(path / "card.json", json.loads(written))
    with ExitStack() as all_or_none:
        names = ("questions.parquet", "folds.parquet", "card.json")
        *tables, text = (all_or_none.enter_context(replacing(folder, path / n)) for n in names)
        for file, frame in zip(tables, (questions, pd.concat(map(_folds, found))), strict=True):
            # pandas' own note of its types would keep older versions from reading the lists.
            table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
            pq.write_table(table, file, compression="zstd")
        text.write_text(written, encoding="utf-8")
    if is_other:
        folder.say(f"This took the place of a different export in {output}.")
    return path


def _questions(connection: Connection, found: list[Dataset], features: list[str]) -> pd.DataFrame:
    parts = [rows for each in found for rows in (each.splits.questions, *each.splits.other_sites)]
    rows = joined(*parts).drop_duplicates(_KEYS).sort_values("site", kind="stable")
    sites = rows["site"].unique().tolist()
    owners = "select site, question_id, owner_user_id from question_labels where site in ?"
    rows = rows.merge(connection.execute(owners, [sites]).df(), on=_KEYS)
    hosts = rows["site"].map({site: host_of(connection, site) for site in sites}).astype("string")
    page, owner = (
        rows[name].astype("Int64").astype("string") for name in ("question_id", "owner_user_id")
    )
    return rows[[*_KEYS, "asked_at", "label", *TEXT_COLUMNS, *features]].assign(
        link="https://" + hosts + "/questions/" + page,
        author_link="https://" + hosts + "/users/" + owner,
    )


def _folds(dataset: Dataset) -> pd.DataFrame:
    splits = dataset.splits
    return pd.concat(
        rows[_KEYS].assign(
            fold=fold.number, role=role, label_as_known=rows["label"], tested_site=dataset.site
        )
        for fold in splits.folds
        for role, rows in (("train", splits.train(fold)), ("test", splits.test(fold)))
    )


def _descriptions(connection: Connection, features: list[str]) -> dict[str, str]:
    query = """
        select column_name, comment from duckdb_columns()
        where table_name = 'question_features' and column_name in ? and comment is not null
    """
    return {name: text.strip() for name, text in connection.execute(query, [features]).fetchall()}


def _plain(value: object) -> object:
    return value.item() if hasattr(value, "item") else str(value)
