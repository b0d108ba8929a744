{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id',
    'looks_up': {'int_network_accounts': 'user_id', 'int_tag_series': 'tag'}
}) }}

with asks as (
    select
        site,
        question_id,
        asked_at,
        snapshot_date,
        owner_user_id,
        tags
    from {{ ref('int_first_sightings') }}
    {{ where_new_asks() }}
),

history as (
    select
        site,
        question_id,
        account_age_minutes,
        minutes_since_last_question,
        questions,
        answers,
        closed_questions,
        deleted_questions,
        comments_written
    from {{ ref('int_asker_history') }}
    {{ where_new_questions() }}
),

coverage as (
    select
        site,
        snapshot_date,
        series,
        is_fetch,
        has_account_ids
    from {{ ref('int_coverage') }}
),

texts as (
    select * from {{ ref('question_text') }}
    {{ where_new_questions() }}
),

parts as (
    select * from {{ ref('int_question_parts') }}
    {{ where_new_questions() }}
),

accounts as (
    select
        asks.site,
        asks.question_id,
        -- A guest's account is opened by their question, so it is brand new. The API's whole
        -- seconds do not tell it from an account that was opened just before.
        history.account_age_minutes = 0 and not coverage.is_fetch as is_guest,
        case when is_guest then 0 else joined.newer_accounts end as newer_accounts,
        case
            when is_guest then 1
            else joined.account_id / (joined.account_id + joined.newer_accounts)
        end as newness
    from asks
    inner join history using (site, question_id)
    inner join coverage
        on asks.site = coverage.site and asks.snapshot_date = coverage.snapshot_date
    left join {{ ref('int_network_accounts') }} as joined
        on
            asks.site = joined.site
            and asks.owner_user_id = joined.user_id
            and asks.snapshot_date >= joined.seen_on
            and asks.asked_at > joined.joined_at
    where coverage.has_account_ids or coverage.is_fetch
),

totals as not materialized (
    select * from {{ ref('int_tag_series') }}
),

site_totals as (
    select * from totals
    where tag = ''
),

site_rates as (
    select
        asks.site,
        asks.question_id,
        asks.asked_at,
        asks.tags,
        coverage.series,
        coverage.is_fetch,
        today.bad_questions / today.questions as bad_rate,
        (today.bad_questions - coalesce(earlier.bad_questions, 0))
        / nullif(today.questions - coalesce(earlier.questions, 0), 0) as recent_bad_rate
    from asks
    inner join coverage using (site, snapshot_date)
    asof left join site_totals as today
        on
            asks.site = today.site
            and coverage.series = today.series
            and asks.asked_at > today.known_at
    asof left join site_totals as earlier
        on
            asks.site = earlier.site
            and coverage.series = earlier.series
            and asks.asked_at - interval 90 day > earlier.known_at
),

tagged as (
    select
        * exclude (tags),
        unnest(tags) as tag
    from site_rates
),

tag_totals as (
    select totals.* from totals
    semi join tagged using (site, tag)
),

tag_states as (
    select
        tagged.site,
        tagged.question_id,
        coalesce(of_tag.questions, 0) as questions,
        coalesce(date_diff('day', of_tag.first_known_at, tagged.asked_at), 0) as age_days,
        -- Ten questions at the site's rate steady the rate of a rare tag.
        (coalesce(of_tag.bad_questions, 0) + 10 * tagged.bad_rate)
        / (coalesce(of_tag.questions, 0) + 10) as bad_rate
    from tagged
    asof left join tag_totals as of_tag
        on
            tagged.site = of_tag.site
            and tagged.series = of_tag.series
            and tagged.tag = of_tag.tag
            and tagged.asked_at > of_tag.known_at
),

tags as (
    select
        site,
        question_id,
        min(questions) as rarest_tag_questions,
        max(questions) as commonest_tag_questions,
        min(age_days) as newest_tag_age_days,
        min(bad_rate) as lowest_tag_bad_rate,
        max(bad_rate) as highest_tag_bad_rate,
        {{ exact_sum('bad_rate') }} / count(*) as average_tag_bad_rate
    from tag_states
    group by site, question_id
)

select
    texts.site,
    texts.question_id,

    -- The asker
    history.account_age_minutes,
    case
        when history.questions > 0 then 0
        when history.answers is not null or not site_rates.is_fetch
            then (history.questions + coalesce(history.answers, 0) = 0)::integer
    end as is_first_post,
    history.minutes_since_last_question,
    history.closed_questions as previous_closed_questions,
    history.deleted_questions as previous_deleted_questions,
    history.comments_written,
    accounts.newer_accounts as newer_network_accounts,
    accounts.newness as network_account_newness,

    -- The tags and the site
    tags.rarest_tag_questions,
    tags.commonest_tag_questions,
    tags.newest_tag_age_days,
    tags.lowest_tag_bad_rate,
    tags.highest_tag_bad_rate,
    tags.average_tag_bad_rate,
    site_rates.recent_bad_rate as site_recent_bad_rate,

    -- The question's structure
    {{ occurrences('texts.body', "'<pre>'") }} as code_blocks,
    {{ occurrences('texts.body', "'<img '") }} as images,
    {{ occurrences('texts.body', "'<li>'") }} as list_items,
    {{ occurrences('texts.body', "'<p>'") }} as paragraphs,
    {{ occurrences('parts.prose', "';'") }} + {{ occurrences('parts.prose', "'{'") }}
    + {{ occurrences('parts.prose', "'='") }}
    + {{ occurrences('parts.prose', "'()'") }} as unformatted_code_marks,
    {{ occurrences('parts.prose', "'?'") }} as question_marks,
    {{ occurrences('parts.prose', "'!'") }} as exclamation_marks,
    {{ occurrences('parts.prose', "' i '") }} as lower_case_i,
    (lower(right(parts.prose, 1)) between 'a' and 'z')::integer as ends_without_stop,
    ends_with(parts.title, '?')::integer as title_is_question,
    {{ matches('lower(parts.prose)', 'please|plz|pls|urgent|asap|help me|thanks') }} as pleas
from texts
inner join parts using (site, question_id)
inner join history using (site, question_id)
inner join site_rates using (site, question_id)
left join accounts using (site, question_id)
left join tags using (site, question_id)
