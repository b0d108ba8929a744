{{ config(materialized='incremental', meta={'grows_by': 'seen_on'}) }}

with fetches as (
    select
        site,
        snapshot_date
    from {{ ref('int_coverage') }}
    where is_fetch
),

users as (
    select
        site,
        user_id,
        snapshot_date as seen_on,
        creation_date as joined_at,
        account_id,
        -- A merge can give an old user a much newer id. A short window soon forgets it.
        max(account_id) over (
            partition by site, snapshot_date order by creation_date, user_id
            rows between 100 preceding and current row
        ) - account_id as newer_accounts
    from {{ ref('stg_users') }}
    -- A fetch lacks the accounts that were opened just before.
    anti join fetches using (site, snapshot_date)
    where account_id > 0 and creation_date is not null
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
)

select * from users
{% call for_later_batch() %}anti join {{ this }} using (site, user_id){% endcall %}
{{ first_of_each('user_id') }}
order by user_id
