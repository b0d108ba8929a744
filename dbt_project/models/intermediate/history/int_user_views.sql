{{ config(materialized='incremental', meta={'grows_by': 'snapshot_date', 'reads_snapshot_time': {
    'view_count': 'A question reads it only from a snapshot taken before it was asked.'
} }) }}

select
    site,
    snapshot_date,
    owner_user_id as user_id,
    sum(view_count) / count(*) as average_views
from {{ ref('stg_posts') }}
where post_type_id = 1 and owner_user_id is not null and view_count is not null
{% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
group by site, snapshot_date, owner_user_id
order by user_id
