{{ config(materialized='view', pre_hook='{{ load_inbox() }}') }}

-- depends_on: {{ ref('raw_rechecks') }}
-- depends_on: {{ ref('raw_lookups') }}
{%- for table in dump_tables() %}
-- depends_on: {{ ref('raw_' ~ table) }}
{%- endfor %}

with loads as (
    select
        site,
        snapshot_date,
        max(newest_at) as newest_at,
        max(fetched_at) filter (where table_name = 'posts') as fetched_at,
        max(summary) as summary,
        max(views) as views,
        bool_or(is_dump) as is_dump,
        bool_or(lists_deletions) as lists_deletions,
        list_sort(list(table_name) filter (where table_name <> 'rechecks')) as tables,
        list_sort(flatten(
            list(list_transform(supplied, lambda name: table_name || '.' || name))
            filter (where table_name <> 'rechecks')
        )) as "columns",  -- noqa: RF06
        {% for table in dump_tables() -%}
        max(row_count) filter (where table_name = '{{ table }}') as {{ table }}_rows,
        {% endfor -%}
        max(label) filter (where table_name = 'posts') as posts_file
    from {{ source('archive', 'loaded_tables') }}
    group by site, snapshot_date
)

select
    loads.* exclude (is_dump, summary, views),
    coalesce(snapshots.given_as_whole, loads.is_dump) as is_whole,
    snapshots.earliest_date is not null and not is_whole as is_undated,
    -- A fetch that finds nothing changed has still looked.
    loads.fetched_at is null and exists (
        select 1 from loads as earlier
        where
            earlier.site = loads.site
            and earlier.snapshot_date < loads.snapshot_date
            and earlier.summary = loads.summary
            and coalesce(earlier.views = loads.views, true)
            and (earlier.is_dump or not loads.is_dump)
    ) as is_copy,
    snapshots.cut_tables,
    snapshots.is_synthetic,
    snapshots.host
from {{ source('archive', 'loaded_snapshots') }} as snapshots
inner join loads using (site, snapshot_date)
