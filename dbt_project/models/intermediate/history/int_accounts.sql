{{ config(materialized='incremental', meta={'grows_by': 'seen_on'}) }}

with users as not materialized (
    select
        site,
        user_id,
        snapshot_date as seen_on,
        creation_date as joined_at
    from {{ ref('stg_users') }}
    where creation_date is not null
)

{{ first_shown('users', 'users') }}
order by user_id
