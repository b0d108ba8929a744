{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id',
    'looks_up': {
        'int_user_events': 'user_id', 'int_accounts': 'user_id', 'int_user_views': 'user_id',
        'int_listed_posts': 'user_id'
    },
    'limits_time': 'Each event counts toward the questions asked after it was known.'
}) }}

{#- Each count: the events that add to it, and what the question's first snapshot must supply. #}
{%- set counts = {
    'questions': ("kind = 'posted' and is_question", 'knows_questions'),
    'answers': ("kind = 'posted' and not is_question", 'knows_answers'),
    'positive_questions': ("kind = 'positive' and is_question", 'has_votes'),
    'negative_questions': ("kind = 'negative' and is_question", 'has_votes'),
    'positive_answers': ("kind = 'positive' and not is_question", 'has_votes and has_answers'),
    'negative_answers': ("kind = 'negative' and not is_question", 'has_votes and has_answers'),
    'question_up_votes': ("kind = 'up' and is_question", 'has_votes'),
    'question_down_votes': ("kind = 'down' and is_question", 'has_votes'),
    'up_votes': ("kind = 'up'", 'has_votes'),
    'down_votes': ("kind = 'down'", 'has_votes'),
    'accepted_answers': ("kind = 'accepted' and not is_question", 'has_votes and has_answers'),
    'favorite_votes': ("kind = 'favorite' and is_question", 'first_favorite_at < asked_at'),
    'close_votes': ("kind = 'close_vote' and is_question", 'has_votes'),
    'reopen_votes': ("kind = 'reopen_vote' and is_question", 'has_votes'),
    'deletion_votes': ("kind = 'deletion_vote' and is_question", 'has_votes'),
    'undeletion_votes': ("kind = 'undeletion_vote' and is_question", 'has_votes'),
    'moderator_review_votes': ("kind = 'moderator_review' and is_question", 'has_votes'),
    'bounty_start_votes': ("kind = 'bounty_start'", 'has_voters'),
    'bounty_end_votes': ("kind = 'bounty_end'", 'has_votes'),
    'offensive_votes': ("kind = 'offensive'", 'has_votes'),
    'spam_votes': ("kind = 'spam'", 'has_votes'),
    'approved_edits': ("kind = 'edit_approved'", 'has_votes'),
    'closings': ("kind = 'closing'", 'has_history'),
    'reopenings': ("kind = 'reopening'", 'has_history'),
    'closed_questions': ("kind = 'closed' and is_question", 'has_history or has_closures'),
    'deleted_questions': ("kind = 'deleted'", 'true'),
    'comments_received': ("kind = 'comment'", 'has_comments'),
    'comments_written': ("kind = 'commented'", 'has_commenters'),
    'badges': ("kind in ('answer_badge', 'question_badge', 'other_badge')", 'has_badges'),
    'answer_badges': ("kind = 'answer_badge'", 'has_badge_names'),
    'question_badges': ("kind = 'question_badge'", 'has_badge_names'),
} %}

{#- Unknown for a fetched asker whom no dump has, unless they have no post for it to happen to. #}
{%- set of_any_post = [
    'up_votes', 'down_votes', 'bounty_end_votes', 'offensive_votes', 'spam_votes', 'approved_edits',
    'closings', 'reopenings', 'comments_received'
] %}

{#- What a fetch cannot count of an asker comes from the latest dump, if that has their account. #}
{%- set lent = [
    'has_votes', 'has_voters', 'has_answers', 'has_history', 'has_comments', 'has_commenters',
    'has_badges', 'has_badge_names', 'first_favorite_at'
] %}

with asks as (
    select
        site,
        question_id,
        asked_at,
        snapshot_date,
        owner_user_id as user_id,
        tags
    from {{ ref('int_first_sightings') }}
    {{ where_new_asks() }}
),

coverage as not materialized (
    select * from {{ ref('int_coverage') }}
),

-- An asker has one history for each snapshot, made of what that snapshot or an earlier one shows.
askers as (
    select
        row_number() over (order by site, user_id, snapshot_date) as asker_id,
        site,
        user_id,
        snapshot_date,
        max(asked_at) as last_asked_at
    from asks
    where user_id is not null
    group by site, user_id, snapshot_date
),

events as (
    select
        askers.asker_id,
        user_events.known_at,
        user_events.kind,
        user_events.post_id,
        user_events.is_question,
        user_events.tag
    from {{ ref('int_user_events') }} as user_events
    inner join askers using (site, user_id)
    where
        user_events.seen_on <= askers.snapshot_date and user_events.known_at < askers.last_asked_at
),

scores as (
    select
        asker_id,
        is_question,
        known_at,
        sum(case kind when 'up' then 1 else -1 end) as change,
        sum(change) over (partition by asker_id, post_id order by known_at) as score
    from events
    where kind in ('up', 'down')
    group by asker_id, post_id, is_question, known_at
),

changes as (
    select
        asker_id,
        known_at,
        kind,
        is_question,
        1 as amount
    from events
    {%- for kind, test in {'positive': '> 0', 'negative': '< 0'}.items() %}
    union all
    select
        asker_id,
        known_at,
        '{{ kind }}' as kind,
        is_question,
        case when score {{ test }} then 1 else -1 end as amount
    from scores
    where (score {{ test }}) <> (score - change {{ test }})
    {%- endfor %}
),

questions as (
    select
        asks.*,
        askers.asker_id
    from asks
    left join askers using (site, user_id, snapshot_date)
),

moments as (
    select distinct
        asker_id,
        asked_at
    from questions
    where asker_id is not null
),

-- Each change goes to the asker's next question, so running sums cover questions, not events.
steps as (
    select
        moments.asker_id,
        moments.asked_at,
        changes.kind,
        changes.is_question,
        sum(changes.amount)::integer as amount,
        max(changes.known_at) as last_known_at
    from changes
    asof inner join moments
        on changes.asker_id = moments.asker_id and changes.known_at < moments.asked_at
    group by all
),

totals as (
    select
        asker_id,
        asked_at,
        {%- for name, (counted, _) in counts.items() %}
        (sum(sum(case when {{ counted }} then amount else 0 end)::integer) over so_far)::integer
            as {{ name }},
        {%- endfor %}
        max(max(last_known_at) filter (where kind = 'posted' and is_question))
            over so_far as last_question_at
    from moments
    left join steps using (asker_id, asked_at)
    group by asker_id, asked_at
    window so_far as (partition by asker_id order by asked_at rows unbounded preceding)
),

accounts as (
    select
        askers.asker_id,
        all_accounts.joined_at
    from {{ ref('int_accounts') }} as all_accounts
    inner join askers using (site, user_id)
    where all_accounts.seen_on <= askers.snapshot_date
),

covered_tags as (
    select
        questions.site,
        questions.question_id,
        count(distinct events.tag) as covered_tags
    from questions
    inner join events using (asker_id)
    where
        events.tag is not null
        and events.known_at < questions.asked_at
        and list_contains(questions.tags, events.tag)
    group by questions.site, questions.question_id
),

view_snapshots as (
    select
        site,
        min(snapshot_date) as snapshot_date,
        greatest(moment, previous_moment) as known_at
    from coverage
    where has_view_counts and is_fetch is not true
    group by site, known_at
),

views as (
    select
        asks.site,
        asks.question_id,
        user_views.average_views
    from asks
    asof inner join view_snapshots
        on asks.site = view_snapshots.site and asks.asked_at > view_snapshots.known_at
    inner join {{ ref('int_user_views') }} as user_views
        on
            asks.site = user_views.site
            and asks.user_id = user_views.user_id
            and view_snapshots.snapshot_date = user_views.snapshot_date
),

-- A fetch knows how many posts an asker had written only where it has listed them all.
lists as (
    select
        askers.asker_id,
        max(listed.created_at) filter (where listed.has_earlier_questions) as questions_until,
        max(listed.created_at) filter (where listed.has_earlier_answers) as answers_until
    from {{ ref('int_listed_posts') }} as listed
    inner join askers using (site, user_id, snapshot_date)
    group by askers.asker_id
),

dumps as (
    select
        site,
        snapshot_date,
        newest_at,
        {{ lent | join(', ') }}
    from coverage
    where is_whole and not is_copy
),

known as (
    select
        questions.*,
        {%- for flag in lent %}
        case
            when coverage.is_fetch and accounts.joined_at <= dumps.newest_at then dumps.{{ flag }}
            else coverage.{{ flag }}
        end as {{ flag }},
        {%- endfor %}
        coverage.is_fetch,
        coverage.has_view_counts,
        coverage.has_closures and coverage.is_fetch is not true as has_closures,
        coverage.is_fetch is not true
        or questions.asked_at <= lists.questions_until as knows_questions,
        coverage.has_answers or questions.asked_at <= lists.answers_until as knows_answers,
        coverage.has_owners and questions.user_id is null as is_owner_unknown,
        case
            when not (coverage.has_accounts or coverage.is_fetch) or questions.user_id is null
                then null
            when accounts.joined_at < questions.asked_at
                then epoch_ms(questions.asked_at) - epoch_ms(accounts.joined_at)
            -- A migrated post can be older than its owner's account. Whether the account came in
            -- time for the snapshot is news from the future, so both cases give the same age.
            when
                accounts.joined_at is not null
                or (coverage.is_whole and questions.asked_at <= coverage.moment)
                then 0
        end / 60000 as account_age_minutes
    from questions
    left join lists using (asker_id)
    left join accounts using (asker_id)
    asof left join dumps
        on questions.site = dumps.site and questions.snapshot_date > dumps.snapshot_date
    inner join coverage
        on questions.site = coverage.site and questions.snapshot_date = coverage.snapshot_date
)

select
    known.site,
    known.question_id,
    known.is_owner_unknown,
    known.account_age_minutes,
    case
        when known.knows_questions
            then date_diff('millisecond', totals.last_question_at, known.asked_at)
    end / 60000 as minutes_since_last_question,
    {%- for name, (counted, supplied) in counts.items() %}
    case
        when {{ supplied }} then totals.{{ name }}
        {%- if name in of_any_post %}
        when
            is_fetch and knows_questions and knows_answers
            and totals.questions + totals.answers = 0
            then 0
        {%- elif 'and not is_question' in counted %}
        when is_fetch and knows_answers and totals.answers = 0 then 0
        {%- elif 'and is_question' in counted and name != 'favorite_votes' %}
        when is_fetch and knows_questions and totals.questions = 0 then 0
        {%- endif %}
    end as {{ name }},
    {%- endfor %}
    case when known.has_view_counts then views.average_views end as average_question_views,
    case
        when known.has_badge_names and known.user_id is not null
            then coalesce(covered_tags.covered_tags, 0) / nullif(list_unique(known.tags), 0)
    end as covered_tag_share
from known
left join covered_tags using (site, question_id)
left join views using (site, question_id)
left join totals using (asker_id, asked_at)
