{{ config(materialized='view') }}

with predictions as (
    select * from {{ source('pyscore', 'predictions') }}
    where model = 'triage'
),

decided as (
    select decisions.* from {{ source('pyscore', 'decisions') }} as decisions
    semi join {{ ref('int_review_states') }} using (site, question_id, state)
),

latest as (
    select
        site,
        max(moment) as now_at
    from {{ ref('int_coverage') }}
    group by site
)

select
    site,
    question_id,
    predictions.probability,
    (epoch_ms(latest.now_at) - epoch_ms(labels.asked_at)) / 86400000 as age_days,
    predictions.reasons,
    predictions.is_flagged,
    predictions.is_junk
from predictions
inner join {{ ref('question_labels') }} as labels using (site, question_id)
inner join latest using (site)
anti join decided using (site, question_id)
where labels.is_deleted is not true and labels.is_closed is not true
order by predictions.probability desc, labels.asked_at desc, site asc, question_id asc
