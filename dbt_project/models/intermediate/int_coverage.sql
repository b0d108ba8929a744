{{ config(materialized='incremental', meta={
    'grows_by': 'snapshot_date',
    'limits_time': 'Each row says only what one snapshot supplies.'
}) }}

{%- set needs = {
    'has_owners': ['posts.owner_user_id'],
    'has_bodies': ['posts.body'],
    'has_tags': ['posts.tags'],
    'has_closures': ['posts.closed_date'],
    'has_acceptance': ['posts.accepted_answer_id'],
    'has_edit_dates': ['posts.last_edit_date'],
    'has_locks': ['posts.locked_date'],
    'has_accounts': ['users.creation_date'],
    'has_account_ids': ['users.creation_date', 'users.account_id'],
    'has_votes': ['votes.post_id', 'votes.vote_type_id', 'votes.creation_date'],
    'has_voters': ['votes.user_id', 'votes.vote_type_id', 'votes.creation_date'],
    'has_badges': ['badges.user_id', 'badges.date'],
    'has_badge_names': ['badges.user_id', 'badges.date', 'badges.name'],
    'has_comments': ['comments.post_id', 'comments.creation_date'],
    'has_commenters': ['comments.user_id', 'comments.creation_date'],
    'has_comment_texts': ['comments.user_id', 'comments.creation_date', 'comments.text'],
    'has_links': [
        'post_links.post_id', 'post_links.related_post_id', 'post_links.link_type_id',
        'post_links.creation_date'
    ],
    'has_history': [
        'post_history.post_id', 'post_history.post_history_type_id', 'post_history.creation_date'
    ],
} -%}

with snapshots as (
    select
        *,
        list_contains(tables, 'lookups') and not is_whole as is_fetch,
        -- A fetch has the further rows of some questions and users only, so it supplies no table.
        list_filter(
            "columns",  -- noqa: RF06
            lambda name: not list_contains(cut_tables, split_part(name, '.', 1))
            and (not is_fetch or starts_with(name, 'posts.'))
        ) as supplied,
        count_if(is_whole and not is_copy) over (partition by site order by snapshot_date) as wholes
    from {{ ref('stg_snapshots') }}
),

with_answers as (
    select distinct
        site,
        snapshot_date
    from {{ ref('stg_posts') }}
    where post_type_id = 2
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
),

-- Newer dumps have a Votes table, but no favourites in it.
favorites as (
    select
        site,
        snapshot_date,
        min(creation_date) + interval 1 day as first_known_at
    from {{ ref('stg_votes') }}
    where vote_type_id = 5
    {% call for_batch() %}and {{ in_batch_snapshots() }}{% endcall %}
    group by site, snapshot_date
)

select
    snapshots.site,
    snapshots.snapshot_date,
    snapshots.moment,
    snapshots.newest_at,
    snapshots.is_whole,
    snapshots.is_copy,
    snapshots.is_fetch,
    snapshots.lists_deletions,
    snapshots.is_whole and not snapshots.is_copy and snapshots.wholes = 1 as is_first_whole,
    case when snapshots.wholes = 0 then 1 else 2 end as series,
    max(snapshots.moment) over (
        partition by snapshots.site order by snapshots.snapshot_date
        rows between unbounded preceding and 1 preceding
    ) as previous_moment,
    {%- for flag, columns in needs.items() %}
    list_has_all(snapshots.supplied, {{ columns }}) as {{ flag }},
    {%- endfor %}
    -- The views of an undated export may be from years after its newest question.
    list_has_all(snapshots.supplied, ['posts.view_count', 'posts.owner_user_id'])
    and not snapshots.is_undated as has_view_counts,
    with_answers.site is not null and not snapshots.is_fetch as has_answers,
    case when has_votes then favorites.first_known_at end as first_favorite_at
from snapshots
left join with_answers
    on
        snapshots.site = with_answers.site
        and snapshots.snapshot_date = with_answers.snapshot_date
left join favorites
    on snapshots.site = favorites.site and snapshots.snapshot_date = favorites.snapshot_date
{% call for_batch() -%}
qualify {{ in_batch_snapshots('snapshots.snapshot_date', 'snapshots.site') }}
{%- endcall %}
