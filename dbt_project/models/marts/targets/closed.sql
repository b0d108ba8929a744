with labels as (
    select * from {{ ref('question_labels') }}
    where is_fit_for_closed
),

closures as (
    select * from {{ ref('int_post_events') }}
    where kind = 'closed'
)

select
    labels.site,
    labels.question_id,
    labels.is_closed as label,
    case when labels.is_closed then coalesce(closures.known_at, labels.closed_at) end as known_at
from labels
left join closures on labels.site = closures.site and labels.question_id = closures.post_id
