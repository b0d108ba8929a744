"""The report's figures for one site. Each is reduced in SQL to a bounded number of rows."""

from pyscore.querying.ad_hoc import analyses, text_of
from pyscore.registry.saved_models import SavedModel
from pyscore.reporting.report.content import Row
from pyscore.tasks import Task
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.quoting import literal

CURVE_POINTS = 200
MIN_BAND = 10  # questions; the rate in a smaller band is noise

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
    """The results of one evaluation: if it can be, a rolling one of `model`, which comes first."""
    if not has_table(connection, "evaluation_results"):
        return []
    name, target = map(literal, (model.model, model.target) if model else ("", ""))
    of_task = " and ".join(f"{key} = {value}" for key, value in task.keys.items())
    sql = f"""
        select results.*, datasets.evaluated_at, datasets.undated_positives
        from evaluation_results as results
        inner join evaluation_datasets as datasets using (site, target, protocol, is_outlook)
        where site = {literal(site)} and {of_task} and scored_folds > 0
        qualify 1 = dense_rank() over (
            order by target != {target}, protocol != 'rolling', target, protocol
        )
        order by model != {name}, model like '%flag-all', roc_auc desc, model
    """
    return connection.sql(sql).to_dicts()


def _held_out(result: Row) -> str:
    keys = " and ".join(
        f"{key} = {literal(result[key])}" for key in ("site", "target", "protocol", "model")
    )
    return f"main.evaluation_predictions where {keys}"


def _analysis(name: str, result: Row) -> str:
    """A ready analysis, of one result's predictions alone."""
    sql = text_of(analyses()[name])
    return f"with evaluation_predictions as (from {_held_out(result)}) from ({sql})"


def _operating_points(result: Row) -> str:
    """What flagging the held-out questions at or above each of their scores would do."""
    return f"""
        select
            score as threshold,
            sum(count(*)) over (order by score desc) as flagged,
            sum(count(*) filter (label)) over (order by score desc) as caught,
            sum(count(*)) over () as questions,
            sum(count(*) filter (label)) over () as positives,
            flagged / questions as flagged_share,
            caught / flagged as precision,
            caught / positives as recall,
            (flagged - caught) / (questions - positives) as false_positive_rate
        from {_held_out(result)}
        group by score
    """


def curve(connection: Connection, result: Row) -> Rows:
    """Operating points, thinned to even steps along the ROC curve."""
    sql = f"""
        from ({_operating_points(result)})
        qualify threshold = min(threshold) over (
            partition by ceil((recall + false_positive_rate) * {CURVE_POINTS / 2})
        )
        order by threshold desc
    """
    return connection.sql(sql).to_dicts()


def costs(connection: Connection, result: Row, threshold: float | None) -> Rows:
    """The operating points that fill each review budget, and that of the `threshold` in use."""
    own = "null" if threshold is None else f"cast('{threshold!r}' as double)"
    budgets = _analysis("review_budget", result)
    sql = f"""
        with points as materialized ({_operating_points(result)})
        select * replace (if(is_own, {own}, threshold) as threshold)
        from (
            select
                *,
                threshold = (select min(threshold) from points where threshold >= {own}) as is_own
            from points
        ) as marked
        where is_own or marked.threshold in (select threshold from ({budgets}))
        order by flagged
    """
    return connection.sql(sql).to_dicts()


def calibration(connection: Connection, result: Row) -> Rows:
    bands = _analysis("calibration", result)
    return connection.sql(bands).filter(f"questions >= {MIN_BAND}").order("band_from").to_dicts()
