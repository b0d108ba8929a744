"""A site's held-out figures, from the saved runs."""

import pandas as pd

from pyscore.learning.evaluation import KEYS
from pyscore.querying.ad_hoc import analyses, text_of
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting.report.content import Row
from pyscore.tasks import Task
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import literal

Rows = list[Row]


def evaluation(connection: Connection, site: str, task: Task, model: SavedModel | None) -> Rows:
    """The results of the evaluation that is `model`'s own, with it first.

    With no model, they are those of the latest evaluation of the tables as they are.
    """
    if not has_table(connection, "evaluation_runs"):
        return []
    of_site = f"site = {literal(site)} and is_outlook = {task.keys['is_outlook']}"
    if model:
        of_model = f"model = {literal(model.model)} and target = {literal(model.target)}"
        found = connection.sql(f"from model_evaluations where {of_site} and {of_model}").to_dicts()
    else:
        latest = "order by protocol != 'rolling', evaluated_at desc"
        of_site += " and protocol != 'replay'"
        found = connection.sql(f"from evaluation_runs where {of_site} {latest}").to_dicts()
        built = Built(connection)
        found = [row for row in found if row["built_from"] == built.source_of(site, row["target"])]
    if not found:
        return []
    sql = f"""
        select
            results.*, runs.evaluated_at, runs.row_condition, runs.left_out, runs.leaks,
            datasets.undated_positives
        from evaluation_results as results
        inner join evaluation_datasets as datasets using ({", ".join(KEYS)})
        inner join evaluation_runs as runs using ({", ".join(KEYS)})
        where {_is_of(found[0], KEYS)} and scored_folds > 0
        order by
            model != {literal(model.model if model else "")}, model like '%flag-all', roc_auc desc,
            model
    """
    return connection.sql(sql).to_dicts()


def replay(connection: Connection, site: str) -> Rows:
    """The policies' results, in the replay that is the site's `triage` model's own."""
    if not has_table(connection, "evaluation_runs"):
        return []
    sql = """
        select results.*, coalesce(per_day, 1) as per_day
        from evaluation_replay_results as results
        semi join model_evaluations using (run, site, target, protocol)
        inner join evaluation_runs using (run, site, target, protocol)
        where site = ?
        order by results.rowid
    """
    return connection.sql(sql, params=[site]).to_dicts()


def held_out(connection: Connection, result: Row) -> pd.DataFrame:
    return connection.sql(_rows_of("predictions", result)).df()


def groups(connection: Connection, result: Row) -> Rows:
    return connection.sql(_rows_of("groups", result)).order("is_without_asker, askers").to_dicts()


def costs(connection: Connection, result: Row, asked_a_day: float | None) -> Rows:
    """The ready analysis of review budgets, of one result alone: in 1,000 questions, and a day."""
    sql = text_of(analyses()["review_budget"])
    alone = f"with evaluation_predictions as ({_rows_of('predictions', result)}) from ({sql})"
    budgets = connection.sql(alone).select("budget_percent, threshold, precision, recall")
    rows = budgets.order("budget_percent").to_dicts()
    units = {"in_1000": 1000} | ({"a_day": asked_a_day} if asked_a_day else {})
    for row in rows:
        reviewed = row["budget_percent"] / 100
        caught = reviewed * row["precision"]
        missed = max(result["base_rate"] - caught, 0)
        for unit, questions in units.items():
            row[f"reviewed_{unit}"] = questions * reviewed
            row[f"caught_{unit}"] = questions * caught
            row[f"missed_{unit}"] = questions * missed
    return rows


def _rows_of(table: str, result: Row) -> str:
    return f"from main.evaluation_{table} where {_is_of(result, [*KEYS, 'model'])}"


def _is_of(row: Row, keys: list[str]) -> str:
    return " and ".join(f"{key} = {literal(str(row[key]))}" for key in keys)
