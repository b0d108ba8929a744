select
    site,
    question_id,
    decision <> 'keep' as label,
    null::timestamp as known_at
from {{ source('pyscore', 'decisions') }}
where decision <> 'skip'
