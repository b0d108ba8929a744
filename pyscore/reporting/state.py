"""What a warehouse holds, read quickly: nothing here imports pandas."""

from typing import Any

from pyscore.warehouse.connection import Connection, has_table

Rows = list[dict[str, Any]]


def snapshots(connection: Connection) -> Rows:
    return _rows(
        connection,
        "snapshots",
        """
        select
            site,
            snapshot_date,
            concat_ws(', ', if(is_whole, 'whole', 'partial'), if(is_synthetic, 'synthetic', null))
                as kind,
            posts_rows as posts,
            len(tables) as tables
        from snapshots
        order by site, snapshot_date
        """,
    )


def label_counts(connection: Connection) -> Rows:
    """Each site's questions by outcome. An outcome that no source supplies is None, not 0."""
    return _rows(
        connection,
        "question_labels",
        """
        select
            site,
            count(*) as questions,
            sum(is_deleted::integer) as deleted,
            sum(is_closed::integer) as closed,
            sum(is_low_quality::integer) as low_quality
        from question_labels
        group by site
        order by site
        """,
    )


def edited_text_shares(connection: Connection) -> dict[str, float]:
    """For the sites that have any, the share of questions whose text may be post-edit."""
    rows = _rows(
        connection,
        "question_text",
        "select site, avg((text_source = 'first_seen')::integer) as share from question_text "
        "group by site having share > 0 order by site",
    )
    return {row["site"]: row["share"] for row in rows}


def held_out_quality(connection: Connection) -> Rows:
    """The rolling figures of each site's current model."""
    if not has_table(connection, "saved_models"):
        return []
    return _rows(
        connection,
        "evaluation_results",
        """
        select
            site, model, target, test_rows as questions, base_rate, "precision", recall, pr_auc,
            roc_auc, printf('%.2f to %.2f', roc_auc_low, roc_auc_high) as "95% interval"
        from evaluation_results
        semi join (from saved_models where is_current and trained_on = site)
            using (site, model, target)
        where protocol = 'rolling'
        order by site
        """,
    )


def evaluated_before_training(connection: Connection) -> list[str]:
    """The sites whose figures in `held_out_quality` may be of other questions or features."""
    if not has_table(connection, "saved_models"):
        return []
    rows = _rows(
        connection,
        "evaluation_results",
        """
        select site from saved_models
        inner join evaluation_results using (site, model, target)
        inner join evaluation_datasets using (site, target, protocol, is_outlook)
        where is_current and trained_on = site and protocol = 'rolling'
            and evaluated_at < trained_at
        order by site
        """,
    )
    return [row["site"] for row in rows]


def _rows(connection: Connection, table: str, sql: str) -> Rows:
    return connection.sql(sql).to_dicts() if has_table(connection, table) else []
