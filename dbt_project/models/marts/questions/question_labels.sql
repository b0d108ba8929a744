{{ config(materialized='incremental', meta={'grows_by': 'site'}) }}

with states as (
    select * from {{ ref('int_question_states') }}
    {{ where_changed_sites() }}
),

coverage as (
    select * from {{ ref('int_coverage') }}
    {{ where_changed_sites() }}
),

proofs as (
    select * from {{ ref('int_deletion_proofs') }}
    {{ where_changed_sites() }}
),

rules as (
    select list(deletion_rules order by deletion_rules.position) as listed
    from {{ ref('deletion_rules') }} as deletion_rules
),

-- `arg_max` passes over NULL, so each value is the last one that a snapshot supplied.
questions as (
    select
        states.site,
        states.question_id,
        min(states.snapshot_date) as first_seen_on,
        max(states.snapshot_date) as last_seen_on,
        max(states.snapshot_date) filter (where coverage.is_whole) as last_whole_on,
        max(states.snapshot_date) filter (where coverage.lists_deletions) as last_listed_on,
        max(coverage.moment) as last_seen_at,
        max(coverage.moment) filter (where states.is_closed is not null) as closure_seen_at,
        max(coverage.moment)
        filter (where coverage.is_whole or coverage.lists_deletions) as presence_seen_at,
        max(coverage.moment)
        filter (where states.is_closed is not null or states.score is not null) as state_seen_at,
        arg_min(states.asked_at, states.snapshot_date) as asked_at,
        arg_min_null(states.owner_user_id, states.snapshot_date) as owner_user_id,
        arg_min(states.is_stripped, states.snapshot_date) as was_first_stripped,
        {%- for column in [
            'score', 'view_count', 'answer_count', 'comment_count', 'is_closed', 'is_duplicate',
            'has_good_answer', 'has_accepted_answer', 'is_answered', 'is_owner_deleted',
            'is_edited', 'is_migrated', 'is_migrated_in', 'is_locked', 'last_edit_date',
            'reopen_voted_at'
        ] %}
        arg_max(states.{{ column }}, states.snapshot_date) as {{ column }},
        {%- endfor %}
        arg_max_null(states.closed_at, states.snapshot_date)
        filter (where states.is_closed is not null) as closed_at
    from states
    inner join coverage using (site, snapshot_date)
    group by states.site, states.question_id
),

-- A proof older than the last sighting belongs to a question that came back.
deletions as (
    select
        proofs.site,
        proofs.question_id,
        min(proofs.known_at) filter (where proofs.seen_on >= questions.last_seen_on) as deleted_at,
        max(coverage.moment) as absence_seen_at
    from proofs
    inner join questions using (site, question_id)
    inner join coverage on proofs.site = coverage.site and proofs.seen_on = coverage.snapshot_date
    group by proofs.site, proofs.question_id
),

rechecked as (
    select
        site,
        question_id,
        max(checked_at) as checked_at
    from {{ ref('stg_rechecks') }}
    where not is_missing
    {% call for_batch() %}and {{ in_batch_sites() }}{% endcall %}
    group by site, question_id
),

-- Where a list has blanked all of its deleted questions, those that it shows whole are survivors.
lists_with_whole_deletions as (
    select distinct
        site,
        snapshot_date as first_seen_on
    from states
    where deletion_date is not null and not is_stripped
),

outcomes as (
    select
        questions.*,
        deletions.deleted_at,
        coalesce(
            greatest(questions.last_whole_on, questions.last_listed_on) > questions.first_seen_on,
            false
        ) or deletions.site is not null or rechecked.site is not null as was_watched,
        case
            when deletions.deleted_at is not null then true
            when was_watched or questions.last_listed_on is not null then false
        end as is_deleted,
        was_watched or lists_with_whole_deletions.site is not null as could_be_caught,
        questions.asked_at + interval {{ var('survivor_days') | int }} day
        >= coverage.moment as was_seen_young,
        questions.asked_at + interval {{ var('settling_days') | int }} day as settles_at,
        greatest(questions.presence_seen_at, deletions.absence_seen_at, rechecked.checked_at)
            as watched_until,
        -- What it was like when it was deleted is final.
        case when deletions.deleted_at is not null then watched_until end as gone_until,
        questions.is_migrated is not true
        and not questions.was_first_stripped
        and not (coverage.has_owners and questions.owner_user_id is null) as is_fit
    from questions
    left join deletions using (site, question_id)
    left join rechecked using (site, question_id)
    left join lists_with_whole_deletions using (site, first_seen_on)
    inner join coverage
        on questions.site = coverage.site and questions.first_seen_on = coverage.snapshot_date
),

judged as (
    select
        *,
        case
            when is_migrated then false
            when is_closed or is_deleted or score < 0 then true
            when coalesce(is_closed, is_deleted, score < 0) is not null then false
        end as is_low_quality,
        case
            when is_migrated or is_edited or score = 0 then null
            when is_closed or is_deleted then 'D'
            when score < 0 then 'C'
            when not coalesce(has_accepted_answer, is_answered) then null
            when score > 7 then 'A'
            when score > 0 then 'B'
        end as quality_class
    from outcomes
)

select
    site,
    question_id,
    asked_at,
    owner_user_id,
    first_seen_on,
    last_seen_on,
    is_deleted,
    deleted_at,
    case
        when is_deleted is not true then null
        when is_migrated then 'migrated'
        else coalesce(
            {{ automatic_deletion_rule(
                'judged', 'rules.listed', 'least(last_seen_at, deleted_at)', 'deleted_at'
            ) }},
            'other'
        )
    end as deletion_reason,
    is_migrated is true as is_migrated,
    is_closed,
    closed_at,
    score,
    is_low_quality,
    quality_class,
    is_fit,
    -- Whatever the outcome, it counts only once it has been seen at a settled age.
    (watched_until >= settles_at) is true
    and is_fit and is_deleted is not null and could_be_caught and was_seen_young
        as is_fit_for_deleted,
    (greatest(closure_seen_at, gone_until) >= settles_at) is true
    and is_fit and is_closed is not null as is_fit_for_closed,
    (greatest(state_seen_at, watched_until) >= settles_at) is true
    and is_fit and is_low_quality is not null as is_fit_for_low_quality,
    is_fit_for_low_quality and quality_class is not null as is_fit_for_quality_class
from judged
cross join rules
order by site, question_id
