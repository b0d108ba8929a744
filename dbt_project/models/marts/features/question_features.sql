{{ config(materialized='view', meta={
    'feature_models': var('feature_models'),
    'target_models': var('target_models', []),
    'settling_days': var('settling_days')
}) }}

select
    labels.site,
    labels.question_id,
    labels.asked_at,
    labels.is_deleted,
    labels.is_closed,
    labels.is_low_quality,
    labels.quality_class,
    labels.is_fit_for_deleted,
    labels.is_fit_for_closed,
    labels.is_fit_for_low_quality,
    labels.is_fit_for_quality_class,
    history.is_owner_unknown,
    {{ var('feature_models') | join('.* exclude (site, question_id), ') }}.*
    exclude (site, question_id)
from {{ ref('question_labels') }} as labels
inner join {{ ref('int_asker_history') }} as history using (site, question_id)
{%- for model in var('feature_models') %}
left join {{ ref(model) }} as {{ model }} using (site, question_id)
{%- endfor %}
