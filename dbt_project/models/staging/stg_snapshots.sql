select
    site,
    snapshot_date,
    greatest(coalesce(fetched_at, snapshot_date + interval 1 day), newest_at) as moment,
    newest_at,
    is_whole,
    lists_deletions,
    is_synthetic,
    host,
    tables,
    "columns",  -- noqa: RF06
    posts_rows,
    users_rows,
    votes_rows,
    comments_rows,
    badges_rows,
    post_history_rows,
    post_links_rows,
    tags_rows,
    is_undated,
    is_copy,
    cut_tables
from {{ ref('raw_snapshots') }}
