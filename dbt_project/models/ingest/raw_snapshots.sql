{{ config(materialized='view', pre_hook='{{ load_inbox() }}') }}

{%- for table in dump_tables() + ['rechecks'] %}
-- depends_on: {{ ref('raw_' ~ table) }}
{%- endfor %}

with loads as (
    select
        site,
        snapshot_date,
        max(newest_at) as newest_at,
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
    loads.* exclude (is_dump),
    coalesce(snapshots.given_as_whole, loads.is_dump) as is_whole,
    snapshots.is_synthetic,
    snapshots.host
from {{ source('archive', 'loaded_snapshots') }} as snapshots
inner join loads using (site, snapshot_date)
