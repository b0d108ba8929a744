-- A view, so that a build pays nothing for it.
{{ config(materialized='view') }}

with sightings as (
    select * from {{ ref('int_question_states') }}
),

snapshots as (
    select * from {{ ref('stg_snapshots') }}
),

rechecks as (
    select * from {{ ref('stg_rechecks') }}
    where not is_missing
),

rules as (
    select list(deletion_rules order by deletion_rules.position) as listed
    from {{ ref('deletion_rules') }} as deletion_rules
),

labels as (
    select * from {{ ref('question_labels') }}
),

proofs as (
    select * from {{ ref('int_deletion_proofs') }}
),

owners as (
    select
        site,
        snapshot_date,
        owner_user_id,
        count(*) as post_count,
        sum(score)::bigint as total_score,
        max(creation_date) as last_posted_at
    from {{ ref('stg_posts') }}
    where
        deletion_date is null
        and (site, snapshot_date) in (
            select
                snapshots.site,
                snapshots.snapshot_date
            from snapshots
            where snapshots.is_whole
        )
    group by site, snapshot_date, owner_user_id
),

-- A partial snapshot that merely shows a question is no check: it could not have shown it gone.
checks as (
    select
        sightings.site,
        sightings.question_id,
        sightings.snapshot_date as checked_on,
        false as is_gone
    from sightings
    inner join snapshots
        on sightings.site = snapshots.site and sightings.snapshot_date = snapshots.snapshot_date
    where snapshots.is_whole or snapshots.lists_deletions
    union all
    select
        site,
        question_id,
        snapshot_date as checked_on,
        false as is_gone
    from rechecks
    union all
    select
        site,
        question_id,
        seen_on as checked_on,
        true as is_gone
    from proofs
),

verdicts as (
    select
        site,
        question_id,
        checked_on,
        bool_or(checks.is_gone) as is_gone
    from checks
    group by site, question_id, checked_on
    -- A list of deleted questions alone would give them a horizon that no other question has.
    qualify not bool_and(bool_or(checks.is_gone)) over (partition by site, checked_on)
),

judged as (
    select
        sightings.*,
        snapshots.moment,
        verdicts.checked_on,
        verdicts.is_gone
    from sightings
    inner join snapshots
        on sightings.site = snapshots.site and sightings.snapshot_date = snapshots.snapshot_date
    asof left join verdicts
        on
            sightings.site = verdicts.site
            and sightings.question_id = verdicts.question_id
            and sightings.snapshot_date < verdicts.checked_on
    where sightings.deletion_date is null and sightings.score is not null
),

last_gaps as (
    select
        site,
        arg_max(checked_on - snapshot_date, (checked_on, snapshot_date)) as gap_days
    from judged
    group by site
),

states as (
    select
        judged.*,
        coalesce(judged.checked_on - judged.snapshot_date, last_gaps.gap_days, 90) as horizon_days
    from judged
    inner join last_gaps on judged.site = last_gaps.site
)

select
    states.site,
    states.question_id,
    states.snapshot_date,
    states.asked_at,
    (epoch(states.moment) - epoch(states.asked_at)) / 86400 as age_days,
    states.horizon_days,
    states.score,
    states.view_count,
    states.answer_count,
    states.comment_count,
    states.has_good_answer,
    states.has_accepted_answer,
    states.is_closed,
    states.is_duplicate,
    states.is_owner_deleted,
    owners.post_count as owner_posts,
    owners.total_score as owner_score,
    date_diff('day', owners.last_posted_at, states.moment) as owner_idle_days,
    {{ automatic_deletion_rule(
        'states', 'rules.listed', 'states.moment', 'states.moment + to_days(states.horizon_days::int)'
    ) }} as due_rule,
    {{ automatic_deletion_rule('states', 'rules.listed', 'states.moment', 'states.moment') }}
    is not null as is_overdue,
    due_rule is not null as is_due,
    states.score <= 0 and states.answer_count = 0 as is_ignored,
    states.checked_on,
    -- A question that returns was not deleted.
    case when states.is_gone then labels.is_deleted else states.is_gone end as is_gone,
    labels.is_deleted is not true
    and states.snapshot_date
    = max(states.snapshot_date) over (partition by states.site, states.question_id) as is_current,
    labels.first_seen_on - states.asked_at::date > {{ var('survivor_days') }} as is_survivor,
    states.is_gone is not null
    and labels.is_deleted is not null
    and labels.is_migrated is not true
    and states.asked_at + to_days({{ var('settling_days') }}) <= states.checked_on + 1 as is_fit
from states
inner join labels on states.site = labels.site and states.question_id = labels.question_id
cross join rules
left join owners
    on
        states.site = owners.site
        and states.snapshot_date = owners.snapshot_date
        and states.owner_user_id = owners.owner_user_id
