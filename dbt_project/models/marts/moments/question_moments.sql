{{ config(materialized='view', meta={
    'limits_time': 'An event counts toward the moments after it, from the snapshot that shows it.'
}) }}

with moments as materialized (
    select * from {{ ref('int_moments') }}
),

observed as materialized (
    select * from {{ ref('int_observed_counts') }}
),

-- A fetch has the comments and answers of some questions, and not of others.
lookups as (
    select
        site,
        question_id,
        moments.moment_at,
        moments.moment_at <= observed.comments_listed_at as has_comments,
        moments.moment_at <= observed.answers_listed_at as has_answers
    from moments
    inner join observed using (site, question_id, snapshot_date)
    where observed.is_fetched
),

post_events as not materialized (
    select * from {{ ref('int_post_events') }}
),

answers as (
    select
        site,
        parent_id as question_id,
        post_id,
        snapshot_date as seen_on,
        creation_date as known_at
    from {{ ref('stg_posts') }}
    where post_type_id = 2 and {{ is_chosen('parent_id') }}
    qualify row_number() over (partition by site, post_id order by snapshot_date) = 1
),

edits as (
    select
        site,
        post_id as question_id,
        min(snapshot_date) as seen_on,
        creation_date as known_at,
        arg_min_null(user_id, (snapshot_date, post_history_id)) as user_id
    from {{ ref('stg_post_history') }}
    where post_history_type_id in (4, 5, 6) and {{ is_chosen('post_id') }}
    group by site, post_id, creation_date
),

-- A link of type 3 is made by a closure as a duplicate, and one of type 1 by a post or a comment.
all_links as not materialized (
    select * from {{ ref('stg_post_links') }}
),

links as (
    select * from all_links
    where link_type_id = 1 and {{ is_chosen('post_id') }}
    qualify
        row_number() over (
            partition by site, post_id, related_post_id order by snapshot_date, creation_date
        ) = 1
),

link_events as (
    select
        links.site,
        links.post_id as question_id,
        links.snapshot_date as seen_on,
        links.creation_date as known_at,
        case when count(duplicates.post_id) > 0 then 'link_to_original' else 'link' end as kind
    from links
    left join all_links as duplicates
        on
            links.site = duplicates.site
            and links.snapshot_date = duplicates.snapshot_date
            and links.related_post_id = duplicates.related_post_id
            and links.post_id <> duplicates.post_id
            and links.creation_date > duplicates.creation_date
            and duplicates.link_type_id = 3
    group by
        links.site, links.post_id, links.related_post_id, links.snapshot_date, links.creation_date
),

events as (
    select
        site,
        post_id as question_id,
        seen_on,
        known_at,
        kind
    from post_events
    where kind in ('up', 'down', 'closed', 'closing', 'reopening') and {{ is_chosen('post_id') }}
    union all by name
    select
        * exclude (post_id),
        'answer' as kind
    from answers
    union all by name
    select
        answers.site,
        answers.question_id,
        greatest(answers.seen_on, post_events.seen_on) as seen_on,
        greatest(answers.known_at, post_events.known_at) as known_at,
        'answer_' || post_events.kind as kind
    from answers
    inner join post_events using (site, post_id)
    where post_events.kind in ('up', 'accepted')
    union all by name
    select
        *,
        'edit' as kind
    from edits
    union all by name
    select * from link_events
),

counts as (
    select
        moments.site,
        moments.question_id,
        moments.moment_at,
        count(*) filter (where events.kind = 'up') as up_votes,
        count(*) filter (where events.kind = 'down') as down_votes,
        count(*) filter (where events.kind = 'answer') as answers,
        count(*) filter (where events.kind = 'answer_up') as answer_up_votes,
        count(*) filter (where events.kind = 'answer_accepted') > 0 as has_accepted_answer,
        count(*) filter (where events.kind = 'edit') as edits,
        count(*) filter (
            where events.kind = 'edit' and events.user_id is not distinct from moments.owner_user_id
        ) as edits_by_asker,
        -- The links of the question's own body are made within minutes.
        count(*) filter (
            where events.kind like 'link%'
            and events.known_at > moments.asked_at + interval 2 minute
        ) as links_added,
        count(*) filter (
            where
            events.kind = 'link_to_original'
            and events.known_at > moments.asked_at + interval 2 minute
        ) as links_to_originals,
        arg_max(events.kind <> 'reopening', (events.known_at, events.kind))
        filter (where events.kind in ('closed', 'closing', 'reopening')) is true as is_closed
    from moments
    left join events
        on
            moments.site = events.site
            and moments.question_id = events.question_id
            and moments.snapshot_date >= events.seen_on
            and (
                moments.moment_at > events.known_at
                -- A vote counts from the midnight after its day.
                or moments.moment_at = events.known_at
                and events.kind in ('up', 'down', 'answer_up', 'answer_accepted')
            )
    group by moments.site, moments.question_id, moments.moment_at
),

talk as (
    select
        moments.site,
        moments.question_id,
        moments.moment_at,
        count(comments.comment_id) as comments,
        count(*) filter (where comments.is_by_asker) as comments_by_asker,
        count(distinct comments.user_id) filter (where not comments.is_by_asker) as commenters,
        arg_max(not comments.is_by_asker, (comments.known_at, comments.comment_id))
        is true as awaits_reply,
        max(comments.known_at) filter (where not comments.is_by_asker) as commented_at,
        count(comments.objection) as objections,
        arg_min(comments.objection, (comments.known_at, comments.comment_id)) as objection,
        -- Twenty questions, one of them closed, steady the record of a rare commenter.
        max((comments.then_closed + 1) / (comments.remarked_on + 20))
        filter (where not comments.is_by_asker) as commenter_closure_rate,
        string_agg(comments.text, chr(10) order by comments.known_at, comments.comment_id)
        filter (where not comments.is_by_asker) as comment_text
    from moments
    left join {{ ref('int_question_comments') }} as comments
        on
            moments.site = comments.site
            and moments.question_id = comments.question_id
            and moments.snapshot_date >= comments.seen_on
            and moments.moment_at > comments.known_at
    group by moments.site, moments.question_id, moments.moment_at
)

select
    site,
    question_id,
    moment_at,
    (epoch_ms(moment_at) - epoch_ms(moments.asked_at)) / 86400000 as age_days,
    counts.is_closed,
    case
        when coverage.has_votes then counts.up_votes - counts.down_votes else observed.score
    end as score,
    case when coverage.has_votes then counts.up_votes end as up_votes,
    case when coverage.has_votes then counts.down_votes end as down_votes,
    case
        when coverage.is_whole and coverage.has_answers or lookups.has_answers
            then counts.answers
        else observed.answer_count
    end as answers,
    case when coverage.has_votes then counts.answer_up_votes end as answer_up_votes,
    case
        when coverage.has_votes then counts.has_accepted_answer else observed.has_accepted_answer
    end as has_accepted_answer,
    case when coverage.has_history then counts.edits end as edits,
    case when coverage.has_history then counts.edits_by_asker end as edits_by_asker,
    case
        when coverage.has_comments or lookups.has_comments then talk.comments
        else observed.comment_count
    end as comments,
    {%- for name in ['comments_by_asker', 'commenters', 'awaits_reply'] %}
    case
        when coverage.has_commenters or lookups.has_comments then talk.{{ name }}
    end as {{ name }},
    {%- endfor %}
    case
        when coverage.has_commenters or lookups.has_comments
            then (epoch_ms(moment_at) - epoch_ms(talk.commented_at)) / 3600000
    end as hours_since_comment,
    {%- for name in ['objections', 'objection'] %}
    case
        when coverage.has_comment_texts or lookups.has_comments then talk.{{ name }}
    end as {{ name }},
    {%- endfor %}
    case
        when coverage.has_commenters then talk.commenter_closure_rate
    end as commenter_closure_rate,
    case
        when coverage.has_comment_texts or lookups.has_comments then talk.comment_text
    end as comment_text,
    case when coverage.has_links then counts.links_added end as links_added,
    case when coverage.has_links then counts.links_to_originals end as links_to_originals
from moments
inner join counts using (site, question_id, moment_at)
inner join talk using (site, question_id, moment_at)
inner join {{ ref('int_coverage') }} as coverage using (site, snapshot_date)
left join observed using (site, question_id, moment_at, snapshot_date)
left join lookups using (site, question_id, moment_at)
