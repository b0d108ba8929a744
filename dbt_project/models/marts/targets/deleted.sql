select
    site,
    question_id,
    is_deleted as label,
    deleted_at as known_at
from {{ ref('question_labels') }}
where is_fit_for_deleted
