"""The report's figures for one site."""

import pandas as pd

from pyscore.learning.evaluation import KEYS
from pyscore.querying.ad_hoc import analyses, text_of
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting.report.content import Row
from pyscore.tasks import Task
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import literal

_DAYS_IN = {"day": 1, "week": 7, "month": 30}

Rows = list[Row]


def snapshots(connection: Connection, site: str) -> Rows:
    sql = f"""
        select
            snapshot_date, is_whole, is_synthetic, tables, posts_rows,
            coalesce(arrived.questions, 0) as new_questions
        from snapshots
        left join (
            select site, first_seen_on as snapshot_date, count(*) as questions
            from question_labels where site = {literal(site)} group by all
        ) as arrived using (site, snapshot_date)
        where site = {literal(site)}
        order by snapshot_date
    """
    return connection.sql(sql).to_dicts()


def totals(connection: Connection, site: str) -> Row:
    """Each outcome's count, and the number of questions for which it is known."""
    outcomes = ", ".join(
        f"count(*) filter (is_{name}) as {name}, count(is_{name}) as {name}_known"
        for name in ("deleted", "closed", "low_quality")
    )
    sql = f"""
        select
            count(*) as questions, min(asked_at) as first_at, max(asked_at) as last_at, {outcomes}
        from question_labels where site = {literal(site)}
    """
    return connection.sql(sql).to_dicts()[0]


def timeline(connection: Connection, site: str, totals: Row) -> tuple[str, Rows]:
    """The shortest period that gives few enough bars to be read, and each one's outcomes."""
    days = (totals["last_at"] - totals["first_at"]).days if totals["questions"] else 0
    most_bars = min(max(totals["questions"] / 20, 12), 90)
    period = next((name for name, size in _DAYS_IN.items() if days / size <= most_bars), "quarter")
    sql = f"""
        select
            cast(date_trunc('{period}', asked_at) as date) as starts_on,
            count(*) filter (is_deleted) as deleted,
            count(*) filter (is_closed and is_deleted is not true) as closed,
            count(*) filter (is_low_quality and is_closed is not true and is_deleted is not true)
                as negative,
            count(*) - deleted - closed - negative as other,
            avg(is_deleted::integer) as deleted_share,
            avg(is_closed::integer) as closed_share,
            avg(is_low_quality::integer) as low_quality_share
        from question_labels where site = {literal(site)}
        group by starts_on
        order by starts_on
    """
    return period, connection.sql(sql).to_dicts()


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


def costs(connection: Connection, result: Row) -> Rows:
    """The ready analysis of review budgets, of one result's predictions alone."""
    sql = text_of(analyses()["review_budget"])
    alone = f"with evaluation_predictions as ({_rows_of('predictions', result)}) from ({sql})"
    return connection.sql(alone).order("budget_percent").to_dicts()


def _rows_of(table: str, result: Row) -> str:
    return f"from main.evaluation_{table} where {_is_of(result, [*KEYS, 'model'])}"


def _is_of(row: Row, keys: list[str]) -> str:
    return " and ".join(f"{key} = {literal(str(row[key]))}" for key in keys)
