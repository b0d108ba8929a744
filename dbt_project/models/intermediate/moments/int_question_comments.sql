{{ config(materialized='view') }}

{#- Model-written: what people say when they think that a question should be closed. #}
{%- set objections = [
    'off.?topic', 'on.?topic', 'too (?:broad|vague|general|open.ended|locali[sz]ed)',
    'opinion.based', 'subjective', 'unclear', 'not clear', 'duplicate', 'dupe',
    'vot(?:e|es|ed|ing) to close', 'close.?vot(?:e|es|ed|ing)', 'vtc', 'be closed', 'on hold',
    'good fit', 'better (?:suited|fit|asked|on)', 'belongs? (?:on|here|in)', 'migrat(?:e|ed|ion)',
    '(?:out of|outside the|in) scope', 'not constructive', 'not a real question', 'narrow',
    '(?:shopping|list|poll) questions?', 'help cent(?:er|re)', 'how.to.ask', 'this site',
    'what have you tried', 'what is (?:your|the) question', 'minimal reproducible', 'homework'
] %}

with asks as not materialized (
    select * from {{ ref('int_first_sightings') }}
),

events as not materialized (
    select * from {{ ref('int_post_events') }}
),

comments as (
    select
        site,
        post_id as question_id,
        snapshot_date as seen_on,
        comment_id,
        creation_date as known_at,
        user_id,
        text
    from {{ ref('stg_comments') }}
    where {{ is_chosen('post_id') }} and creation_date is not null
    qualify row_number() over (partition by site, comment_id order by snapshot_date) = 1
),

-- Each question that one of these commenters has remarked on.
remarks as (
    select
        events.site,
        events.by_user_id as user_id,
        asks.question_id,
        min(events.seen_on) as seen_on,
        arg_min(events.known_at, (events.seen_on, events.known_at)) as known_at
    from events
    semi join comments on events.site = comments.site and events.by_user_id = comments.user_id
    inner join asks on events.site = asks.site and events.post_id = asks.question_id
    where events.kind = 'comment' and events.by_user_id is distinct from asks.owner_user_id
    group by events.site, events.by_user_id, asks.question_id
),

steps as (
    select
        site,
        user_id,
        seen_on,
        known_at,
        false as is_closure
    from remarks
    union all
    select
        remarks.site,
        remarks.user_id,
        greatest(remarks.seen_on, events.seen_on) as seen_on,
        events.known_at,
        true as is_closure
    from remarks
    inner join events on remarks.site = events.site and remarks.question_id = events.post_id
    where events.kind = 'closed' and events.known_at > remarks.known_at
),

earlier_snapshots as (
    select
        site,
        snapshot_date as seen_on,
        max(moment) filter (where has_commenters) over (
            partition by site order by snapshot_date
            rows between unbounded preceding and 1 preceding
        ) as covered_until
    from {{ ref('int_coverage') }}
),

-- A step that an earlier snapshot missed counts only from that snapshot's moment.
records as (
    select
        site,
        steps.user_id,
        greatest(steps.known_at, earlier_snapshots.covered_until) as counts_from,
        count_if(not steps.is_closure) over so_far as remarked_on,
        count_if(steps.is_closure) over so_far as then_closed
    from steps
    inner join earlier_snapshots using (site, seen_on)
    window so_far as (partition by site, steps.user_id order by counts_from)
)

select
    comments.site,
    comments.question_id,
    comments.comment_id,
    comments.seen_on,
    comments.known_at,
    comments.user_id,
    (comments.user_id is not distinct from asks.owner_user_id) as is_by_asker,
    comments.text,
    case
        when not is_by_asker
            then
                nullif(
                    regexp_extract(comments.text, '(?i)\b(?:{{ objections | join("|") }})\b'), ''
                )
    end as objection,
    coalesce(records.remarked_on, 0) as remarked_on,
    coalesce(records.then_closed, 0) as then_closed
from comments
inner join asks using (site, question_id)
asof left join records
    on
        comments.site = records.site
        and comments.user_id = records.user_id
        and comments.known_at > records.counts_from
-- A closure removes this automatic comment, so dumps keep it mostly where the closure failed.
where not regexp_matches(
    coalesce(comments.text, ''),
    '^(?i)(possible duplicate of|does this answer your question|this question is similar to)'
)
